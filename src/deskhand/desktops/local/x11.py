"""An X11 display as a desktop.

Characters that the layout lacks borrow unused keycodes. When there are more of them than keycodes, the text is pasted
instead: a keycode given a second meaning in mid-text could reach a slow application as the wrong character.
"""

import asyncio
import contextlib
import time
from collections.abc import Mapping

from deskhand.core.errors import DeskhandError
from deskhand.desktops.local.desktop import LocalDesktop
from deskhand.desktops.local.worker import TIMEOUT, DisplayThread
from deskhand.desktops.local.xclipboard import XClipboard
from deskhand.desktops.local.xdevices import XDevices
from deskhand.desktops.text import bursts, check_clipboard_text, keys_of, refusal, tap_and_paste


class X11Desktop(LocalDesktop):
    system = "linux"

    def __init__(self, worker: DisplayThread, display: str, monitor: int | None, env: Mapping[str, str]) -> None:
        """Blocks, so it is called on the worker."""
        self._x, self._display = XDevices(display, env), display
        self._selections = XClipboard(worker, display, env)
        super().__init__(worker, self._x, monitor)

    @property
    def identity(self) -> str:
        host, _, number = self._display.rpartition(":")
        return f"x11 {host.removeprefix('unix')}:{number.partition('.')[0]}"

    async def type(self, text: str, *, interval: float | None = None, secret: bool = False) -> None:
        keys = keys_of(text, secret=secret)
        if not (lacking := await self._worker.run(self._x.provide, keys)):
            await self._tap(keys, interval)
        elif secret or self._x.holding_keys:
            why = "a secret is never pasted" if secret else "it cannot be pasted while keys are held"
            raise refusal(lacking, f"The keyboard has too few keycodes to spare, and {why}.", secret=secret)
        else:
            try:
                await self._selections.ask("save")
                await tap_and_paste(keys, lacking, lambda run: self._tap(run, interval), self._paste)
            finally:
                with contextlib.suppress(DeskhandError):
                    await asyncio.shield(self._selections.ask("restore"))

    async def clipboard(self) -> str | None:
        text: str | None = await self._selections.ask("read")
        return text

    async def set_clipboard(self, text: str) -> None:
        check_clipboard_text(text)
        await self._selections.ask("write", text)

    async def _tap(self, keys: list[str], interval: float | None) -> None:
        async for burst in bursts(keys, interval, self.flush):
            await self._worker.run(self._x.tap, burst)

    async def _paste(self, text: str) -> bool:
        await self._selections.ask("offer", text)
        await asyncio.sleep(0.1)  # a clipboard manager takes its copy now, and must not pass for the application
        fetches, before = await self._selections.ask("fetches"), await self.frame()
        await self._worker.run(self._x.shift_insert)
        deadline = time.monotonic() + TIMEOUT
        while await self._selections.ask("fetches") == fetches:
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(0.02)
        # An application may read the clipboard several times over, so leave it be until the text shows.
        deadline = time.monotonic() + 1
        while await self.frame() is before and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.15)
        return True

    def _shut(self) -> None:
        super()._shut()
        self._selections.close()
