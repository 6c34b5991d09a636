"""What a field holds, and what stands by a label. The words are compared by the rules of `matching`."""

import re
from dataclasses import replace
from decimal import Decimal

from deskhand.core.geometry import Rect
from deskhand.screen import matching, queries
from deskhand.screen.parts import Control
from deskhand.screen.queries import Found, Miss, Query
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.ocr import Text, join

_AMOUNT = re.compile(r"([-+]?)[^\w\s-]? ?([-+]?)(\d[\d,.' ]*)(?: ?[^\d\s]{1,3})?")


def holds(field: Control, typed: str) -> bool:
    """Return whether a field shows what was typed into it, as far as it can be seen."""
    if field.hidden or not (shown := field.content):
        return field.hidden or not typed.strip()
    if shown.cut_off or shown.rect.width > field.rect.width - 3 * shown.rect.height:
        part = matching.skeleton(shown.text)[1:-1]  # the letters at the edges may be half hidden
        if len(part) + 2 < len(matching.skeleton(typed)):
            return part in matching.skeleton(typed)
    return any(agrees(each, typed) for each in (shown.text, *shown.others))


def agrees(shown: str, typed: str) -> bool:
    """Return whether this is the typed text, but for a field's formatting. An amount keeps its sign and its size."""
    if matching.closeness(shown, matching.literal(typed)):
        return True
    if (amount := _amounts(typed)) and (re.search(r"^-|[.,]", typed) or re.search(r"^-|[.,]", shown)):
        return bool(amount & _amounts(shown))
    return matching.skeleton(shown) == matching.skeleton(typed) != ""


def is_echoed(texts: list[Text], typed: str) -> bool:
    """Return whether these texts show the end of what was typed, wherever it went and however it wrapped."""
    if re.fullmatch(r"-?\d+([.,]\d+)?", typed):
        return any(agrees(word, typed) for text in texts for word in text.text.split())
    wanted = matching.skeleton(typed[-40:])
    return any(
        wanted in matching.skeleton("".join(each))
        for each in ([t.text for t in texts], *([o] for t in texts for o in t.others))
    )


def read(query: Query, snapshot: Snapshot) -> str:
    """Return what is in the field of that label, or after the label, or else under it. Raises `Miss`."""
    values: dict[Rect, Text | Control] = {}
    for found in queries.candidates(replace(query, kind=""), snapshot):
        assert found.control
        values[found.rect] = found.control
    if not values:
        labels = [text for text in snapshot.texts if matching.closeness(text.text, query.label)]
        texts = [*filter(None, (_next_to(label, snapshot) for label in labels))]
        values = {
            t.rect: t for t in texts or filter(None, (_after_label(text, query.label) for text in snapshot.texts))
        }
    if wanted := query.row or query.near:
        marks = matching.named(snapshot.texts, wanted).sure
        values = {rect: value for rect, value in values.items() if any(mark.rect.is_level_with(rect) for mark in marks)}
    value = values[queries.only(query, [Found(rect.centre, rect) for rect in values]).rect]
    said = value.text if isinstance(value, Text) else value.value
    if said is None:
        raise Miss("found a password field, whose text is hidden")
    if value.cut_off or value.unsure:
        raise Miss(f'cannot tell the value: "{said}" {"is cut off" if value.cut_off else "cannot be read for certain"}')
    return said


def _amounts(text: str) -> set[Decimal]:
    """Return what a number means with a decimal point, and with a decimal comma."""
    if not (number := _AMOUNT.fullmatch(matching.plain(text))):
        return set()
    sign, digits = number[1] or number[2], number[3].strip()
    found = set()
    for point, other in (".,", ",."):
        if re.fullmatch(rf"(\d+|\d{{1,3}}([{other}' ]\d{{3}})+)(\{point}\d*)?", digits):
            found.add(Decimal(sign + re.sub(f"[{other}' ]", "", digits).replace(point, ".")))
    return found


def _next_to(label: Text, snapshot: Snapshot) -> Text | None:
    own, window = label.rect, snapshot.window_at(label.rect.centre)
    others = [
        t
        for t in snapshot.texts
        if t is not label and t.kind != "button" and snapshot.window_at(t.rect.centre) is window
    ]
    after = [t for t in others if t.rect.is_level_with(own) and 0 <= t.rect.x - own.right < 30 * own.height]
    value = min(after, key=lambda text: text.rect.x, default=None)
    if label.kind == "heading" or (not value and not label.text.endswith(":")):
        # Under a caption with no value may be just the next caption, which has a value of its own beside it.
        under = [
            t for t in others if 0 <= t.rect.y - own.bottom < 1.5 * own.height and abs(t.rect.x - own.x) < own.height
        ]
        alone = (t for t in under if not any(o is not t and o.rect.is_level_with(t.rect) for o in others))
        value = next(alone, None)
    return None if value and (value.text.endswith(":") or snapshot.named_by(value)) else value


def _after_label(text: Text, label: str) -> Text | None:
    """Return the value in "Total: 42" or "Total 42", which is one line."""
    for cut in re.finditer(r"\s*[:=]\s*|\s+(?=\W?\d)", text.text):
        if matching.closeness(text.text[: cut.start()], label) and (value := text.text[cut.end() :]):
            unsure = join((text.words or (text,))[-len(value.split()) :]).unsure
            return replace(text, text=value, unsure=unsure)
    return None
