"""The emergency stop on a desktop whose mouse a person shares: the pointer in the top-left corner."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

from deskhand.core.actions import Action
from deskhand.core.errors import DeskhandError, DesktopError
from deskhand.core.geometry import Point, Rect
from deskhand.desktops.base import Desktop

CORNER = Rect(-2, -2, 5, 5)
REASON = "Stopped by the pointer in the top-left corner."


class Failsafe:
    """Trips when a person moves the pointer there: not when it starts there, nor when an action takes it there."""

    def __init__(self, desktop: Desktop) -> None:
        self._desktop = desktop
        self._was_in_corner, self._tripped = True, False
        self.aim: tuple[Point, ...] = ()
        """Where the latest pointer action goes."""

    def note(self, action: Action) -> None:
        """Take in an action that is about to be sent, which may itself go to the corner."""
        self.aim = action.points or self.aim

    async def wait(self) -> None:
        while True:
            with contextlib.suppress(DeskhandError):  # whoever uses the desktop will hear that it has gone
                if (tripped := await self._check()) is None:
                    await asyncio.Event().wait()
                if tripped:
                    return
            await asyncio.sleep(0.02)

    async def guard(self, sending: Coroutine[Any, Any, None]) -> None:
        """Send input outside a run, which has no ending: it is refused for as long as the pointer is in the corner."""
        tasks: list[asyncio.Task[None]] = []
        try:
            if (tripped := await self._check()) is None:
                return await sending
            if not tripped:
                tasks = [asyncio.create_task(sending), asyncio.create_task(self.wait())]
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                if tasks[0].done():
                    return tasks[0].result()
            raise DesktopError(REASON)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            sending.close()

    async def _check(self) -> bool | None:
        """Return whether it has tripped, or None where no person shares the pointer."""
        if (pointer := await self._desktop.pointer()) is None:
            return None
        arrived = not self._was_in_corner and not any(map(CORNER.contains, self.aim))
        self._was_in_corner = CORNER.contains(pointer)
        self._tripped = self._was_in_corner and (self._tripped or arrived)
        return self._tripped
