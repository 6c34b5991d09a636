"""What every local desktop shares: capture, the choice of monitor, and the scale between pixels and the pointer.

A frame's pixels are not always the pointer's units: on a HiDPI Mac there are two to each.
"""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Protocol, cast

import cv2
import numpy as np

from deskhand.core.actions import Button, Direction
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Point, Rect, Size, rescale
from deskhand.desktops.base import Desktop
from deskhand.desktops.local.capture import Capturer
from deskhand.desktops.local.worker import DisplayThread

WAYLAND = (
    "This is a Wayland session, where a program can neither see nor work other programs' windows. "
    "Start a VNC server for it (wayvnc on sway and Hyprland, krfb on KDE) and use --desktop localhost::5900, "
    "or log in to an X11 session, or use --desktop sandbox."
)


class Devices(Protocol):
    """A platform's screen, mouse and keyboard, in the platform's own units. Every call may block."""

    def monitors(self) -> Sequence[Rect]:
        """Return all monitors together, then each one."""

    def capturer(self) -> Capturer: ...
    def check(self, keys: Sequence[str], buttons: Sequence[Button]) -> None: ...
    def move(self, to: Point) -> None: ...
    def button(self, button: Button, down: bool) -> None: ...
    def wheel(self, direction: Direction) -> None: ...
    def key(self, key: str, down: bool) -> None: ...
    def pointer(self) -> Point: ...
    def active_window(self) -> str | None: ...

    def close(self) -> None:
        """Let go of whatever is held, and disconnect."""


class LocalDesktop(Desktop):
    def __init__(self, worker: DisplayThread, devices: Devices, monitor: int | None) -> None:
        self.name = "local" if monitor is None else f"local?monitor={monitor}"
        self._worker, self._devices, self._monitor = worker, devices, monitor
        self._capturer: Capturer | None = None
        self._monitors: Sequence[Rect] = ()
        self._raw = bytearray()
        self._frame: Frame | None = None

    async def frame(self) -> Frame:
        return await self._worker.run(self._capture)

    async def prepare(self, *, keys: Sequence[str] = (), buttons: Sequence[Button] | None = None) -> None:
        await self._worker.run(self._devices.check, keys, buttons or ())

    async def move(self, to: Point) -> None:
        area, size = self._geometry
        if not size.rect.contains(to):
            raise ActionError(f"The point {to} is outside the {size} screen.")
        x, y = rescale(to, size, Size(area.width, area.height))
        await self._worker.run(self._devices.move, Point(area.x + x, area.y + y))

    async def button(self, button: Button, down: bool) -> None:
        await self._worker.run(self._devices.button, button, down)

    async def wheel(self, direction: Direction) -> None:
        await self._worker.run(self._devices.wheel, direction)

    async def key(self, key: str, down: bool) -> None:
        await self._worker.run(self._devices.key, key, down)

    async def pointer(self) -> Point | None:
        """Return the pointer's place, which is outside the frame when it is on another monitor."""
        x, y = await self._worker.run(self._devices.pointer)
        area, size = self._geometry
        return Point((x - area.x) * size.width // area.width, (y - area.y) * size.height // area.height)

    async def active_window(self) -> str | None:
        return await self._worker.run(self._devices.active_window)

    async def close(self) -> None:
        if not self._worker.stopped:
            closing = asyncio.wrap_future(self._worker.stop(self._shut))
            await asyncio.wait([closing], timeout=0 if self._worker.frozen else 3)

    @property
    def _geometry(self) -> tuple[Rect, Size]:
        assert self._frame is not None, "a desktop is handed out only after its first frame"
        return self._monitors[self._monitor or 0], self._frame.size

    def _capture(self) -> Frame:
        monitors = self._devices.monitors()
        if (self._monitor or 0) >= len(monitors):
            raise UsageError(f"There is no monitor {self._monitor}: this display has {len(monitors) - 1}.")
        if self._capturer is None or monitors != self._monitors:  # its buffer is sized for the old screen
            self._drop_capturer()
            self._capturer, self._monitors, self._raw = self._devices.capturer(), monitors, bytearray()
        raw, size = self._capturer.grab(monitors[self._monitor or 0])
        if self._frame is None or raw != self._raw:
            bgra = np.frombuffer(raw, np.uint8).reshape(size.height, size.width, 4)
            self._raw, self._frame = raw, Frame(cast(Pixels, cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGB)))
        return self._frame

    def _drop_capturer(self) -> None:
        capturer, self._capturer = self._capturer, None
        if capturer is not None:
            capturer.close()

    def _shut(self) -> None:
        for step in (self._devices.close, self._drop_capturer):
            with contextlib.suppress(Exception):  # the display may be gone already
                step()
