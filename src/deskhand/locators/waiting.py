"""Look at a desktop until it shows what a step needs. A slow application costs time, and never a wrong click."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import TypeVar

from deskhand.control.controller import Controller
from deskhand.control.freshness import is_dialog_sized
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.locators.actor import Actor, Interrupted
from deskhand.locators.expectations import changes_at_all, effects
from deskhand.screen.queries import Miss, Trouble
from deskhand.vision.changes import changes

T = TypeVar("T")

_POLL = 0.02
_MOMENT = 0.08
_SLOW_POLL = 0.3
"""Every frame that is looked at is stored, so a screen that keeps moving is looked at less often."""


async def until(actor: Actor, look: Callable[[Frame], T], seconds: float, *, settled: bool = True) -> tuple[T, Frame]:
    """Return what `look` makes of the first settled frame on which it raises no `Miss`, or raise its last `Miss`.

    The time runs out only on a look that began after it, so a busy machine cannot use it up in reading one old frame.
    """
    controller, end, looks = actor.controller, monotonic() + seconds, 0
    seen: Frame | None = None
    miss = Miss("did not see the screen")
    while True:
        end += await controller.pause.wait()
        late = monotonic() >= end
        now = await controller.frame()
        # A caret can spoil one reading, so its first blinks earn another.
        if not seen or (now is not seen and (looks < 3 or await asyncio.to_thread(changes_at_all, seen, now))):
            seen = frame = await controller.observe() if settled else now
            looks += 1
            if await asyncio.to_thread(actor.is_interrupted, frame) if actor.is_interrupted else False:
                raise Interrupted
            try:
                return await asyncio.to_thread(look, frame), frame
            except Trouble:
                raise
            except Miss as latest:
                miss = latest
        if late:
            raise miss
        await asyncio.sleep(_POLL if looks < 8 else _SLOW_POLL)


async def briefly(controller: Controller, is_so: Callable[[Frame], bool]) -> None:
    """Give a quick test of pixels a moment to come true, which saves reading a screen that is about to change."""
    end = monotonic() + _MOMENT
    while not is_so(await controller.frame()) and monotonic() < end:
        await asyncio.sleep(_POLL / 4)


async def throughout(actor: Actor, look: Callable[[Frame], object], seconds: float, patience: float) -> None:
    """Look again at each change for that long. What `look` then misses has `patience` to come right again."""
    end = monotonic() + seconds
    _, frame = await until(actor, look, patience)  # the screen may have changed while the last one was read
    while await screen_changes(actor.controller, frame, end - monotonic()):
        _, frame = await until(actor, look, patience)


@contextlib.contextmanager
def unless_fatal() -> Iterator[None]:
    """Go on after a miss that looking again might mend."""
    try:
        yield
    except Trouble:
        raise
    except Miss:
        pass


async def changes_within(
    controller: Controller, since: Frame, place: Rect, seconds: float, *, carets: bool = False
) -> bool:
    """Wait that long for a part of the screen to change. A caret's blinking counts only with `carets`."""
    end = monotonic() + seconds
    while True:
        found = await asyncio.to_thread(changes, since.crop(place), (await controller.frame()).crop(place))
        if (changed := any(carets or not each.is_caret for each in found)) or monotonic() > end:
            return changed
        await asyncio.sleep(_POLL / 4)


async def has_moved(controller: Controller, since: Frame, places: Sequence[Rect], *, dialogs: bool) -> bool:
    """Return whether the screen has changed at these places or, with `dialogs`, a dialog has opened anywhere."""
    now = await controller.frame()
    changed = [] if now is since else await asyncio.to_thread(effects, since, now)
    touched = any(rect.intersect(place.grow(4)).area for rect in changed for place in places)
    return controller.pause.on or touched or (dialogs and any(map(is_dialog_sized, changed)))


async def uncover(controller: Controller, *, always: bool = False) -> None:
    """Move the pointer aside, once. Until a client has moved it, a VNC server paints it over the words beneath it."""
    if not always and (controller.gestures.position or await controller.desktop.pointer()):
        return
    frame = await controller.observe()
    if await controller.point_at(Point(frame.size.width - 8, frame.size.height // 3)):
        await screen_changes(controller, frame, 0.15)


async def screen_changes(controller: Controller, since: Frame, seconds: float) -> bool:
    """Waits that long for the screen to change."""
    end = monotonic() + seconds
    while monotonic() < end:
        await asyncio.sleep(_POLL)
        if (now := await controller.frame()) is not since and len(await asyncio.to_thread(effects, since, now)):
            return True
    return False
