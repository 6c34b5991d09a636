"""Look at a desktop until it shows what a step needs. A slow application costs time, and never a wrong click."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from time import monotonic
from typing import TypeVar

from deskhand.control.controller import Controller
from deskhand.control.freshness import is_dialog_sized
from deskhand.core.actions import Move
from deskhand.core.errors import ActionError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.routines.results import changes_at_all, effects
from deskhand.screen.queries import Miss

T = TypeVar("T")

_POLL = 0.05
_RESTLESS_POLL = 0.3
"""Every frame that is looked at is stored, so a screen that keeps moving is looked at less often."""


async def until(controller: Controller, look: Callable[[Frame], T], seconds: float) -> tuple[T, Frame]:
    """What `look` makes of the first settled frame on which it raises no `Miss`. Otherwise, its last `Miss`.

    The time runs out only on a look that began after it, so a busy machine cannot use it up in reading one old frame.
    """
    end, looks = monotonic() + seconds, 0
    seen: Frame | None = None
    miss = Miss("did not see the screen")
    while True:
        late = monotonic() >= end
        now = await controller.frame()
        # A caret can spoil one reading, so its first blinks earn another.
        if not seen or (now is not seen and (looks < 3 or await asyncio.to_thread(changes_at_all, seen, now))):
            seen = frame = await controller.observe()
            looks += 1
            try:
                return await asyncio.to_thread(look, frame), frame
            except Miss as latest:
                miss = latest
        if late:
            raise miss
        await asyncio.sleep(_POLL if looks < 4 else _RESTLESS_POLL)


async def has_moved(controller: Controller, since: Frame, places: Sequence[Rect], *, wary: bool) -> bool:
    """Whether the screen changed at these places while it was being read. If `wary`, a dialog anywhere counts too."""
    now = await controller.frame()
    changed = [] if now is since else await asyncio.to_thread(effects, since, now)
    touched = any(rect.intersect(place.grow(4)).area for rect in changed for place in places)
    return controller.pause.on or touched or (wary and any(map(is_dialog_sized, changed)))


async def uncover(controller: Controller, *, always: bool = False) -> None:
    """Move the pointer aside, once. Until a client has moved it, a VNC server paints it over the words beneath it."""
    if not always and (controller.hands.position or await controller.desktop.pointer()):
        return
    frame = await controller.observe()
    with contextlib.suppress(ActionError):  # a console may have no pointer that can be placed
        async with controller.pause.sending:
            await controller.hands.perform(Move(x=frame.size.width - 8, y=frame.size.height // 3))
        await stirs(controller, frame, 0.15)


async def stirs(controller: Controller, since: Frame, seconds: float) -> bool:
    """Waits that long for the screen to change."""
    end = monotonic() + seconds
    while monotonic() < end:
        await asyncio.sleep(_POLL)
        if (now := await controller.frame()) is not since and len(await asyncio.to_thread(effects, since, now)):
            return True
    return False
