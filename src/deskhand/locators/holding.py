"""Whether a field or a list holds what it was set to: just afterwards, and again before that is committed."""

from dataclasses import replace

from deskhand.core.frame import Frame
from deskhand.locators.actor import Actor, SetField
from deskhand.screen import matching, values
from deskhand.screen.fields import count_marks
from deskhand.screen.parts import INPUTS, Control, words_of
from deskhand.screen.queries import Miss
from deskhand.screen.snapshot import Snapshot

REFORMATS = "If the field reformats it, say what it should show with `expect: {value: ...}`."
_ENDING = 6
"""Few letters, since each may be misread, but enough that an earlier word seldom has the same."""
_CLEARED = "Some forms save and start afresh at a Tab from their last field, so look before you play this again."


def words_in(field: Control) -> str:
    """Return what is written in a field, be that its value or its placeholder."""
    return words.text if (words := words_of(field.lines)) else ""


def as_set(record: SetField, field: Control) -> Control:
    """Return the field with what passes for its placeholder as its value, if those words have come with the setting."""
    stood = any(matching.looks_same(words_in(field), each) for each in (record.hint, record.name))
    if stood or not record.value or not field.is_empty:
        return field
    return replace(field, captions=tuple(each for each in field.captions if each[0].role != "placeholder"))


def complaint(record: SetField, field: Control, frame: Frame) -> str | None:
    """Return why a field is not seen to hold what it was set to, or None if it is."""
    if field.hidden:
        marks, all_of_them = count_marks(frame, field.rect)
        if record.typed and (marks == len(record.typed) or (not all_of_them and marks < len(record.typed))):
            return None
        return f"sees {'more' if marks > len(record.typed) else 'fewer'} marks in the field than keys were typed"
    field, allowed = as_set(record, field), [record.value, *[record.typed] * record.focused]
    if any(values.shows_exactly(field, each) for each in allowed):
        return None
    if record.reading is not None and (field.value == record.reading or values.shows_part(field, record.value)):
        return None
    if record.secret:
        return None if values.shows_part(field, record.value) else "does not see the secret arrive as it was typed"
    return f'sees the field hold "{(field.value or "")[:200]}", where it should hold "{record.value[:200]}"'


def has_arrived(typed: str, field: Control, frame: Frame) -> bool:
    """Return whether a field shows the end of what has been typed so far. Its start may have scrolled away."""
    if field.hidden:
        return count_marks(frame, field.rect)[0] == len(typed)
    return matching.skeleton(typed)[-_ENDING:] in matching.skeleton(words_in(field))


def require_held(actor: Actor, snapshot: Snapshot) -> None:
    """Raise `Miss` unless each field that was set, and is in view, still holds its value."""
    for record in actor.fields:
        field = (seen := _in_view(record, snapshot)) and as_set(record, seen)
        # It has been proved once, and no application turns a 1 into an l.
        readings = (said.text, *said.others) if field and (said := field.content) and not said.cut_off else ()
        if not field or any(matching.looks_same(each, record.value) for each in readings):
            continue
        if why := complaint(record, field, snapshot.frame):
            name = f'"{record.name}"' if record.name else f"at {field.rect.centre}"
            advice = "" if record.secret else _CLEARED if field.is_empty else REFORMATS
            raise Miss(
                why.replace("the field", f"the {'list' if field.kind == 'list' else 'field'} {name}", 1),
                advice,
                places=[field.rect],
            )


def _in_view(record: SetField, snapshot: Snapshot) -> Control | None:
    """Return the field by its name, since its window may have moved, or else by its place."""
    inputs = [each for each in snapshot.controls if each.kind in INPUTS and not each.dimmed]
    here = [each for each in inputs if each.rect.is_about(record.rect)]
    named = [each for each in inputs if record.name and matching.skeleton(each.name) == matching.skeleton(record.name)]
    moved = [each for each in named if abs(each.rect.width - record.rect.width) < 8 and len(named) == 1]
    # A placeholder that named the field has given way to its text.
    if not (found := next(iter([each for each in here if each in named or not each.name] or moved), None)):
        return None
    over = [window for window in snapshot.windows[: found.window] if found.window is not None or window.heading]
    return None if any(window.rect.grow(-3).intersect(found.rect).area for window in over) else found
