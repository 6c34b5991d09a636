"""Evidence of where the keyboard is: a caret, a focus ring, or a list that has dropped from a field."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from deskhand.control.freshness import is_dialog_sized
from deskhand.core.actions import Click
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.locators.actor import Actor
from deskhand.screen import dialogs, fields, matching
from deskhand.screen.parts import FIELDS, Control
from deskhand.screen.queries import Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.changes import changes, clear_changes
from deskhand.vision.ocr import Text

BLINK_SECONDS = 1.4
"""Every caret that blinks has done so by then."""

_POLL = 0.01
_NO_SIGN = "clicked the field, and saw no sign that it has the focus"


async def with_caret(
    actor: Actor,
    inputs: Sequence[Control],
    since: Frame | None = None,
    seconds: float = BLINK_SECONDS,
    *,
    still: bool = True,
) -> Control | None:
    """Return the input in which a caret blinks or, with `still`, stands. `since` is a frame without it."""
    end, seen = monotonic() + seconds, since
    while True:
        late, now = monotonic() > end, await actor.controller.frame()
        if now is not seen or now is since:
            for field in inputs:
                inside = field.rect.grow(-2)._replace(x=max(0, field.rect.x - 1))  # its side is found to a pixel or two
                if (still and _stands_in(now, field)) or (
                    seen and any(each.is_caret for each in changes(seen.crop(inside), now.crop(inside)))
                ):
                    return field
        if late:
            return None
        seen = now
        await asyncio.sleep(_POLL)


def _stands_in(frame: Frame, field: Control) -> bool:
    if field.kind == "area":
        return False
    text = bounds([line.rect for line in field.lines]) if field.lines else None
    # The arrows of a spin box or a list stand behind a line of their own.
    end = (
        field.rect.right
        if field.kind == "field"
        else min(field.rect.right - field.rect.height * 3 // 4, (text.right if text else field.rect.x + 12) + 16)
    )
    return fields.has_caret(frame, field.rect._replace(width=end - field.rect.x), text)


async def require_taken(actor: Actor, before: Frame, field: Control, patience: float, *, strictly: bool) -> None:
    """Wait until a field that has been clicked shows its caret.

    Where none can be made out, a focus ring will do, unless `strictly`. A field that shows nothing at all is
    clicked once more, since a list of suggestions that is still open takes the first click to close itself.
    """
    end, again = monotonic() + patience, True
    while not await with_caret(actor, [field], before):
        changed = await asyncio.to_thread(clear_changes, before, await actor.controller.frame())
        own = [rect for rect in changed if field.rect.grow(8).holds(rect)]
        if own and not strictly:
            return
        if monotonic() > end:
            raise Miss(_NO_SIGN, places=[field.rect])
        if again and not any(rect.intersect(field.rect).area for rect in changed):
            await actor.send(Click(x=field.point.x, y=field.point.y), "to prepare", settle=False)
        again = False
    if strictly:  # the edge of something that has come up over the field could pass for a caret, but does not blink
        changed = await asyncio.to_thread(clear_changes, before, await actor.controller.frame())
        covered = any(rect.intersect(field.rect).area and not field.rect.grow(8).holds(rect) for rect in changed)
        if covered and not await with_caret(actor, [field], still=False):
            raise Miss(_NO_SIGN, places=[field.rect])
    if not _stands_in(before, field):
        actor.controller.gestures.saw_focus_move()


async def require_for_secret(actor: Actor) -> None:
    """See that a field has the caret, and that a click just before put it there, for a secret that names no field.

    A window with no fields, such as a terminal or a console, shows no sign, and is trusted.
    """
    controller, clicked = actor.controller, actor.last
    snapshot = await controller.snapshot(await controller.observe())
    window = dialogs.front(snapshot)
    inputs = [each for each in snapshot.inputs if not window or snapshot.window_at(each.rect.centre) is window]
    point = clicked.found.point if clicked and clicked.found else None
    in_area = any(each.kind == "area" and point and each.rect.contains(point) for each in inputs)
    if in_area or not any(each.kind in FIELDS for each in inputs):
        return
    field = await with_caret(actor, inputs)
    if field and clicked and point and not field.rect.contains(point):
        around = field.rect.grow(4)
        field = field if clear_changes(clicked.before.crop(around), snapshot.frame.crop(around)) else None
    if not field:
        raise Miss(
            "sees no field that has taken the focus, so the secret would go elsewhere", "Give the step a `target`."
        )


def upheaval(before: Frame, now: Frame, field: Rect) -> bool:
    """Return whether something as large as a dialog has changed, other than the field itself."""
    return any(is_dialog_sized(rect) and not field.grow(8).holds(rect) for rect in clear_changes(before, now))


def late_list(actor: Actor, now: Snapshot) -> Rect | None:
    """Return the place of a list that has dropped from the focused field since that was read back. Never a dialog's."""
    before, field = actor.unlisted, next((each.rect for each in actor.fields if each.focused), None)
    return dropped_list(before, now, field) if before and field and not dialogs.has_come(before, now) else None


def dropped_list(before: Snapshot, now: Snapshot, field: Rect) -> Rect | None:
    """Return the place of a list that hangs from a field, or stands on it.

    It has new words, and sides that begin at the field's edge. A message under the field has no such sides.
    """
    if before.frame.size != now.frame.size:
        return None
    old = {(text.text, text.rect.x) for text in before.texts}
    # The field before this one changes too, as it loses the focus.
    neighbours = [
        a for a in before.inputs if any(a.rect.is_about(b.rect, 0.7) for b in now.inputs) and a.kind != "area"
    ]
    beside = (Rect(field.x - 30, y, field.width + 500, 700) for y in (field.bottom + 4, field.y - 704))
    for side in (each.intersect(now.frame.size.rect) for each in beside if each.intersect(now.frame.size.rect).area):
        for change in changes(before.frame.crop(side), now.frame.crop(side)):
            rect = change.rect._replace(x=change.rect.x + side.x, y=change.rect.y + side.y)
            hangs = (
                min(abs(rect.y - field.bottom), abs(rect.bottom - field.y)) <= 10 and rect.x < field.x + field.height
            )
            fresh = [
                text for text in now.texts if rect.contains(text.rect.centre) and (text.text, text.rect.x) not in old
            ]
            if (
                hangs
                and fresh
                and all(_suggests(fresh[0], now, field, each) for each in neighbours if each.rect.grow(8).holds(rect))
                and rect.width >= min(0.8 * field.width, 150)
                and _is_boxed(before.frame, now.frame, rect, fresh[0].rect)
            ):
                return rect
    return None


def _suggests(text: Text, now: Snapshot, field: Rect, neighbour: Control) -> bool:
    """Return whether words at a neighbour's place repeat what was typed, and so are those of a list that covers it."""
    typed = matching.skeleton(now.field_at(field).value or "")
    return (
        bool(typed)
        and typed in matching.skeleton(text.text)
        and not matching.resembles(text.text, neighbour.value or "")
    )


def _is_boxed(before: Frame, now: Frame, rect: Rect, first: Rect) -> bool:
    """Return whether the change reaches past its words on the right, as a list's box does and bare words do not."""
    margin = Rect.between(first.right + 2, first.y, rect.right, first.bottom)
    return margin.width > 2 and not match.identical(now, before.pixels[margin.slices], margin)
