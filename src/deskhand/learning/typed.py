"""Tell which field took a text, and whether the text replaced what it held. Blocks."""

from collections.abc import Sequence

from deskhand.core.geometry import Rect
from deskhand.routines import template
from deskhand.screen import matching, values
from deskhand.screen.parts import Control
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.alphabet import READABLE


def receivers(
    pieces: Sequence[str], before: Snapshot, after: Snapshot, effects: Sequence[Rect], *, cleared: bool
) -> list[Control | None]:
    """Return the input of each piece of a text with Tabs in it. A secret is in one that no other piece shows in."""
    found: dict[int, Control | None] = {}
    for n, piece in sorted(enumerate(pieces), key=lambda pair: bool(template.secret_names(pair[1]))):
        free = [box for box in inputs_of(before) if box not in found.values()]
        found[n] = _receiver(piece, free, after, effects, cleared or n > 0)
    return [found[n] for n in range(len(pieces))]


def _receiver(
    text: str, inputs: Sequence[Control], after: Snapshot, effects: Sequence[Rect], cleared: bool
) -> Control | None:
    """Return the input that now holds this text and no other. `cleared`: its old text had been selected."""

    def holds_it(box: Control) -> bool:
        now = after.field_at(box.rect)
        if now.is_empty or not any(rect.intersect(box.rect.grow(-3)).area for rect in effects):
            return False
        if template.secret_names(text) or now.hidden or not set(text) <= READABLE:
            return box.is_empty or cleared
        shown, typed = matching.skeleton(now.value or ""), matching.skeleton(text)
        completed = (box.is_empty or cleared) and (shown.startswith(typed) or matching.likeness(shown, typed) > 0.7)
        return shown == typed or completed or values.shows_part(now, text)

    boxes = [box for box in inputs if text and holds_it(box)]
    if template.secret_names(text):  # after a quick Tab, the field before it is still changing too
        boxes = [box for box in boxes if after.field_at(box.rect).hidden] or boxes
    boxes = boxes if len(boxes) == 1 else [box for box in boxes if shows(after.field_at(box.rect), text)]
    return boxes[0] if len(boxes) == 1 else None


def inputs_of(before: Snapshot) -> list[Control]:
    """Return the inputs that a text can replace. A text area with no caption is a document or a terminal."""
    return [each for each in before.inputs if each.kind != "area" or (each.caption and _is_in_a_form(each, before))]


def shows(field: Control, text: str) -> bool:
    return not field.hidden and (values.shows_exactly(field, text) or values.shows_part(field, text))


def is_rewritten(field: Control, text: str) -> bool:
    """Return whether a field surely shows this text in another form: 12.50 for 12.5, or in capitals."""
    shown = field.content
    if not shown or shown.unsure or shows(field, text) or matching.looks_same(shown.text, text):
        return False
    seen, typed = (matching.skeleton(each).strip("o") for each in (shown.text, text))
    return seen == typed or (not text.isalpha() and seen.replace("o", "") == typed.replace("o", ""))


def _is_in_a_form(area: Control, snapshot: Snapshot) -> bool:
    window = snapshot.window_at(area.rect.centre)
    whole = window.rect if window else snapshot.frame.size.rect
    return area.rect.area < 0.5 * whole.area and len(area.name.split()) < 6
