"""Whether an input led to what it should. Everything here blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.locators.actor import Input
from deskhand.locators.targets import Expect
from deskhand.locators.trouble import is_acknowledgement
from deskhand.screen import dialogs, matching, queries, values
from deskhand.screen.parts import INPUTS, TOGGLES, Control, in_reading_order
from deskhand.screen.queries import Doubt, Found, Miss
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match, onnx
from deskhand.vision.alphabet import READABLE
from deskhand.vision.changes import changes, only_recoloured
from deskhand.vision.ocr import Text


def effects(before: Frame, after: Frame, pointers: Iterable[Point] = ()) -> list[Rect]:
    """Return where the screen changed by more than a caret, or than a control's shade under the pointer."""
    found = [each for each in changes(before, after) if not each.is_caret and not each.is_faint]
    hovered = [each.rect for each in found if any(each.rect.grow(4).contains(point) for point in pointers)]
    hovers = [rect for rect in hovered if rect.height <= 100 and only_recoloured(before, after, rect)]
    return [each.rect for each in found if each.rect not in hovers]


def judge(expect: Expect, frame: Frame, screen: ScreenReader, sent: Input | None) -> bool:
    """Raises `Miss` unless all of it holds. Returns whether it is news, and not just what was true already."""
    changed = effects(sent.before, frame, [sent.found.point] if sent.found else []) if sent else []
    proof = places_of(expect, frame, screen, changed)
    if sent:
        if expect.change and not changes_at_all(sent.before, frame):
            raise Miss("expected the screen to change, and it did not")
        if expect.checked is not None and sent.found:
            require_tick(expect.checked, screen.read(frame), sent.found)
        if expect.value is not None and sent.found:
            field = screen.read(frame).field_at(sent.found.rect)
            if not values.shows_exactly(field, expect.value):
                raise Miss(f'expected "{expect.value}" there, and sees "{field.value}"')
        if expect.typed:
            _require_echo(sent, screen.read(frame), changed)
    news = not sent or not proof or any(rect.intersect(place).area for rect in changed for place in proof)
    if not news and any("#" in line for line in expect.line):
        raise Miss("expected a new number, and the screen still shows the old one")
    if sent and sent.last and changed and (expect.gone or expect.change) and onnx.available():
        _refuse_message_box(expect, frame, screen, sent)
    return news


def changes_at_all(before: Frame, after: Frame) -> bool:
    return any(not each.is_caret for each in changes(before, after))


def is_ticked(snapshot: Snapshot, found: Found) -> bool | None:
    """Return the state of the box that was found at this place, or None if it cannot be told."""
    box = snapshot.control_at(found.rect.centre, (*TOGGLES, "menuitem"))
    box = box or next((each for each in snapshot.controls if each.kind in TOGGLES and _names(each, found.point)), None)
    return box.checked if box and not box.unsure else None


def _names(toggle: Control, point: Point) -> bool:
    return bool(toggle.caption and toggle.caption.rect.contains(point))


def places_of(expect: Expect, frame: Frame, screen: ScreenReader, changed: Sequence[Rect] = ()) -> list[Rect]:
    """Return where the things are that must be seen. Raises `Miss` unless the words and the image are as expected."""
    proof: list[Rect] = []
    if expect.image and not (proof := match.find(frame, expect.image.pixels)):
        raise Miss(f"expected the image {expect.image.name}, which is not on the screen")
    return proof + words_at(expect, screen.read(frame), changed) if expect.words else proof


def words_at(expect: Expect, snapshot: Snapshot, changed: Sequence[Rect] = ()) -> list[Rect]:
    """Return where the words are that must be seen. Raises `Miss` unless all the words are as expected."""
    proof: list[Rect] = []
    for wanted, search in [*((w, matching.phrases) for w in expect.text), *((w, matching.lines) for w in expect.line)]:
        if (seen := search(snapshot.texts, wanted)).doubtful and not seen.sure:
            doubt = Doubt(f'expected "{wanted}", and cannot tell whether it is there: {seen.doubt}')
            if not (seen := search(_answers(seen.doubtful, changed), wanted)).sure:
                raise doubt
        if not seen.sure:
            verdict = Doubt if search(snapshot.dimmed_texts, wanted).sure else Miss
            raise verdict(f'expected "{wanted}", which is not on the screen{queries.instead(snapshot, wanted)}')
        proof += [text.rect for text in seen.sure]
    for wanted in expect.gone:
        if (seen := matching.phrases([*snapshot.texts, *snapshot.dimmed_texts], wanted)).sure:
            raise Miss(f'expected "{wanted}" to go, and it is still at {seen.sure[0].rect.centre}')
        if seen.doubtful:
            raise Doubt(f'expected "{wanted}" to go, and cannot tell whether it has: {seen.doubt}')
    firsts = [text for wanted in expect.order for text in matching.named(snapshot.texts, wanted).sure[:1]]
    if len(firsts) < len(expect.order) or firsts != in_reading_order(firsts):
        raise Miss(f"expected {', '.join(map(repr, expect.order))} in that order")
    return proof


def _answers(doubtful: Sequence[Text], changed: Sequence[Rect]) -> list[Text]:
    """Return as certain each reading of a text that has just come, and whose only doubt is 1 against l or 0 against O.

    No application answers an input with its look-alike.
    """
    new = [text for text in doubtful if any(rect.intersect(text.rect).area for rect in changed)]
    alike = [text for text in new if all(matching.looks_same(each, text.text) for each in text.others)]
    return [replace(text, text=each, others=(), words=()) for text in alike for each in (text.text, *text.others)]


def require_tick(wanted: bool | None, snapshot: Snapshot, found: Found) -> bool:
    """Return the box's state. Raises `Miss` if that cannot be told, or is not the one `wanted`."""
    if (ticked := is_ticked(snapshot, found)) is None:
        raise Doubt("cannot make out whether a box there is ticked", places=[found.rect])
    if wanted not in (None, ticked):
        raise Miss(f"expected the box to be {'ticked' if wanted else 'empty'}, and it is not", places=[found.rect])
    return ticked


def _require_echo(sent: Input, snapshot: Snapshot, changed: Sequence[Rect]) -> None:
    box = snapshot.field_at(sent.found.rect) if sent.found and sent.found.kind in INPUTS[:-1] else None
    typed = sent.typed.strip().rpartition("\n")[2] if sent.typed and set(sent.typed.strip()) <= READABLE else None
    if sent.typed is not None and not sent.typed.strip():
        return
    if box:
        arrived = (
            values.shows_exactly(box, typed) or values.shows_part(box, typed)
            if typed and not box.hidden
            else not box.is_empty
        )
    elif typed and changed:
        arrived = values.is_echoed([t for t in snapshot.texts if any(r.intersect(t.rect).area for r in changed)], typed)
    else:
        arrived = bool(changed)
    if not arrived:
        raise Miss("does not see the text arrive")


def _refuse_message_box(expect: Expect, frame: Frame, screen: ScreenReader, sent: Input) -> None:
    """Raise `Miss` for a new message box.

    A refusal need not use a word of trouble, and it too changes the screen and covers what should go.
    """
    if expect.text or expect.image or any(map(is_acknowledgement, expect.line)):
        return
    before, now = screen.read(sent.before), screen.read(frame)
    buttons = [text for text in now.texts if is_acknowledgement(text.text) and text.kind == "button"]
    if buttons and (dialogs.new_message_box(before, now) or not any(is_acknowledgement(t.text) for t in before.texts)):
        advice = "If it belongs there, expect its `text`."
        raise Miss(f'brought up a dialog, with "{buttons[0].text}" at {buttons[0].rect.centre}', advice)
