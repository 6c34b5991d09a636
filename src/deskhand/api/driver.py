"""Driving a desktop from a program, with no model and no record. The policy's blocks still apply."""

import asyncio
import contextlib
import warnings
from collections import deque
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Unpack

from deskhand.api.locators import AsyncScope, failing
from deskhand.api.setup import Setup
from deskhand.control.commands import ran
from deskhand.control.controller import Controller
from deskhand.core import actions
from deskhand.core.actions import Action, Button, Direction
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.core.outcomes import Role, Step
from deskhand.locators import inputs
from deskhand.locators.actor import Actor
from deskhand.locators.targets import Target
from deskhand.runs.recorder import Recorder
from deskhand.settings import Options
from deskhand.vision import encode
from deskhand.vision.settle import Proof


class AsyncDriver(AsyncScope):
    """A desktop to drive. Each input returns once the screen has settled, with a step that says if it `changed`.

    One that cannot be sent, or that the policy blocks, raises `ActionError`.
    """

    def __init__(self, controller: Controller) -> None:
        # Were `send` to hold the driver, that cycle would keep a closed desktop's frames.
        self._sent = sent = deque[Step](maxlen=1)

        async def send(action: Action, role: Role = "", *, settle: bool | Proof = True) -> bool:
            sent.append(ran(await controller.act(action, settle=settle)))
            return bool(sent[0].changed)

        super().__init__(
            Actor(controller, send, lambda problem: warnings.warn(f"An expectation {problem}", stacklevel=1)), Target()
        )
        self.controller = controller

    async def act(self, action: Action, *, settle: bool = True) -> Step:
        """Carry out any action from `deskhand.actions`."""
        async with failing(self._actor, str(action)):
            await inputs.send(self._actor, action, settle=settle)
        return self._sent[0]

    async def click(self, x: int, y: int, button: Button = "left", clicks: int = 1) -> Step:
        return await self.act(actions.Click(x=x, y=y, button=button, clicks=clicks))

    async def move(self, x: int, y: int) -> Step:
        return await self.act(actions.Move(x=x, y=y))

    async def drag(self, *path: tuple[int, int], button: Button = "left", duration: float = 0.3) -> Step:
        return await self.act(actions.Drag(path=path, button=button, duration=duration))

    async def scroll(self, direction: Direction, clicks: int = 3, x: int | None = None, y: int | None = None) -> Step:
        return await self.act(actions.Scroll(direction=direction, clicks=clicks, x=x, y=y))

    async def type(self, text: str, interval: float | None = None) -> Step:
        return await self.act(actions.Type(text=text, interval=interval))

    async def press(self, keys: str | Sequence[str]) -> Step:
        """Press one key, or a chord such as `"ctrl+s"`."""
        return await self.act(actions.Press(keys=keys))

    async def frame(self) -> Frame:
        return await self.controller.frame()

    async def screenshot(
        self, path: str | Path | None = None, region: tuple[int, int, int, int] | None = None
    ) -> bytes:
        """Return a PNG, also written to `path` if there is one. `region` is x, y, width, height."""
        frame = await self.frame()
        image = await asyncio.to_thread(encode.png, frame.crop(Rect(*region)) if region else frame)
        if path:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            await asyncio.to_thread(Path(path).write_bytes, image)
        return image

    async def find_text(self, text: str) -> list[Rect]:
        """Return each place where the screen shows it. Needs the `ocr` extra."""
        return [each.rect for each in await self.controller.find_text(text)]

    async def clipboard(self) -> str | None:
        """Return the clipboard's text, or None where the desktop does not say."""
        return await self.controller.desktop.clipboard()

    async def set_clipboard(self, text: str) -> None:
        await self.act(actions.SetClipboard(text=text), settle=False)


def aconnect(
    address: str | None = None, /, **options: Unpack[Options]
) -> contextlib.AbstractAsyncContextManager[AsyncDriver]:
    """Open a desktop. Only the options for the desktop, the policy and secrets apply."""
    return connected(options if address is None else options | {"desktop": address})


@contextlib.asynccontextmanager
async def connected(options: Options, recorder: Recorder | None = None) -> AsyncIterator[AsyncDriver]:
    setup = await asyncio.to_thread(Setup.load, options)
    async with setup.open() as (desktop, _):
        controller = Controller(
            desktop, setup.policy, setup.secrets, recorder, holder="a program", screen=setup.reader()
        )
        try:
            yield AsyncDriver(controller)
        finally:
            await controller.release()
