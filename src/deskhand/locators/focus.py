"""Evidence of where the keyboard is: a caret, a focus ring, or a window that has come up and taken it."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.locators.actor import Actor
from deskhand.screen import dialogs
from deskhand.screen.fields import field_at, has_caret
from deskhand.screen.parts import FIELDS, Control, Window
from deskhand.screen.queries import Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.changes import changes, clear_changes

BLINK_SECONDS = 1.4
"""Every caret that blinks has done so by then."""

_POLL = 0.01
_STEADY_SECONDS = 0.1
_NOT_TYPED = "so the keys would go elsewhere"


async def require_taken(actor: Actor, before: Frame, field: Control, patience: float) -> None:
    """Wait until a field that has been clicked shows it, by a ring or a caret. A hover's faint shade does not."""
    started, seen, around = monotonic(), before, field.rect.grow(4)
    while True:
        late, now = monotonic() - started > max(patience, BLINK_SECONDS), await actor.controller.frame()
        if now is not seen and now.size == before.size:
            if any(each.is_caret or not each.is_faint for each in changes(before.crop(around), now.crop(around))):
                return
        elif monotonic() - started > _STEADY_SECONDS and has_caret(now, field):  # it had the focus already
            return
        if late:
            raise Miss(f"clicked the field, and saw no sign that it has the focus, {_NOT_TYPED}", places=[field.rect])
        seen = now
        await asyncio.sleep(_POLL)


async def shows_caret(actor: Actor, place: Rect) -> bool:
    snapshot = await actor.controller.snapshot(await actor.controller.observe())
    return has_caret(snapshot.frame, field_at(snapshot, place))


async def require_caret(actor: Actor, place: Rect) -> None:
    """For a secret, a ring is not enough: the focus may have been passed on."""
    if not await _with_caret(
        actor, [field_at(await actor.controller.snapshot(await actor.controller.observe()), place)]
    ):
        raise Miss(f"sees no caret in the field, {_NOT_TYPED}", places=[place])


async def require_for_secret(actor: Actor) -> None:
    """Before a secret that names no field, see that one has the caret, and that a click just before put it there.

    A window with no fields, such as a terminal or a console, shows no sign, and is trusted.
    """
    controller, clicked = actor.controller, actor.last
    snapshot = await controller.snapshot(await controller.observe())
    window = dialogs.front(snapshot)
    inputs = [each for each in snapshot.inputs if not window or snapshot.window_at(each.rect.centre) is window]
    point = clicked.found.point if clicked and clicked.found else None
    if not any(each.kind in FIELDS for each in inputs) or any(
        each.kind == "area" and point and each.rect.contains(point) for each in inputs
    ):
        return
    field = await _with_caret(actor, inputs)
    if field and clicked and point and not field.rect.contains(point):
        was = changes(clicked.before.crop(field.rect.grow(4)), snapshot.frame.crop(field.rect.grow(4)))
        field = field if field.hidden or any(not each.is_caret for each in was) else None
    if not field:
        raise Miss(
            "sees no field that has taken the focus, so the secret would go elsewhere", "Give the step a `target`."
        )


async def _with_caret(actor: Actor, fields: Sequence[Control]) -> Control | None:
    end, first = monotonic() + BLINK_SECONDS, await actor.controller.frame()
    now, seen = first, None
    while True:
        if now is not seen:
            carets = [each.rect for each in await asyncio.to_thread(changes, first, now) if each.is_caret]
            for field in fields:
                if has_caret(now, field) or any(field.rect.contains(caret.centre) for caret in carets):
                    return field
        if monotonic() > end:
            return None
        await asyncio.sleep(3 * _POLL)
        seen, now = now, await actor.controller.frame()


def intruder(before: Snapshot, now: Snapshot, field: Rect) -> Window | None:
    """Return a window that has come in front of the field's own. A list of suggestions is none."""
    own = now.window_at(field.centre)
    for window in _new_windows(before, now):
        if window is own and _is_still_there(before, window, field):
            continue
        if window.heading or now.dimmed_texts or dialogs.controls_in(now, window, "button"):
            return window
    return None


def _is_still_there(before: Snapshot, window: Window, field: Rect) -> bool:
    """Return whether this is the field's own window, which has grown or is outlined a little differently."""
    was = before.window_at(field.centre)
    return not was or abs(was.rect.x - window.rect.x) + abs(was.rect.y - window.rect.y) < 16


def dropped_list(before: Snapshot, now: Snapshot, field: Rect) -> Rect | None:
    """Return the place of a list that has opened right under a field, or right over it."""
    fresh = [window.rect for window in _new_windows(before, now) if not window.heading]
    rows = [each.rect for each in now.controls if each.kind == "menuitem"] + [
        each.rect for each in now.lines if each.role == "cell"
    ]
    changed = [rect for rect in clear_changes(before.frame, now.frame) if not field.grow(6).holds(rect)]
    # A list that the detector does not take for a window still brings an outline around rows, as no message does.
    fresh += [
        rect
        for rect in changed
        if rect.height > field.height + 12 and any(rect.holds(row) and not field.intersect(row).area for row in rows)
    ]
    reach = field.grow(field.height // 2)
    touching = [
        rect
        for rect in fresh
        if rect.intersect(reach).area
        and abs(rect.x - field.x) < 3 * field.height
        and (rect.y > field.y - 8 or rect.bottom < field.bottom + 8)
    ]
    return bounds(touching) if touching else None


def _new_windows(before: Snapshot, now: Snapshot) -> list[Window]:
    """Return the windows whose top edge was not on the screen before."""

    def is_new(window: Window) -> bool:
        top = window.rect._replace(height=min(window.rect.height, 30))
        known = any(
            each.rect.intersect(window.rect).area > 0.8 * each.rect.union(window.rect).area for each in before.windows
        )
        return not known and not match.identical(now.frame, before.frame.pixels[top.slices], top)

    return [window for window in now.windows if is_new(window)]
