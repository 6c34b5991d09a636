"""What a field holds, and what stands by a label. The words are compared by the rules of `matching`."""

import re
from dataclasses import replace

from deskhand.core.geometry import Rect
from deskhand.screen import dialogs, matching, queries
from deskhand.screen.fields import paper
from deskhand.screen.parts import TOGGLES, Control
from deskhand.screen.queries import Found, Miss, Query
from deskhand.screen.snapshot import Snapshot
from deskhand.screen.tables import Table
from deskhand.vision.ocr import Text, join

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_UNIT = re.compile(r"^[^\d-]+|\D+$")
_FIGURE = re.compile(r"\W{0,3}\d[\d.,' ]*\S{0,3}$")
_NEXT_CAPTION = re.compile(r"(?<=[\d%])[,;]? (?=[A-Z][a-z]+(?: [a-z]+)*: )")


def shows_exactly(field: Control, text: str) -> bool:
    """Return whether a field is seen, for certain, to hold this text and no more. A spin box may add its unit."""
    if not (shown := field.content):
        return not field.hidden and not text.strip()
    said = _UNIT.sub("", shown.text) if field.may_be("spinbox") and _NUMBER.fullmatch(text) else shown.text
    digits = {re.sub(r"[^\d.,-]", "", each) for each in (shown.text, *shown.others)}
    return matching.is_same(said, text) and len(digits) == 1 and not _is_full(field)


def shows_part(field: Control, text: str) -> bool:
    """Return whether a field that is too narrow for this text shows a stretch of it, or all of it up to its edge."""
    if not field.content or not (field.content.cut_off or _is_full(field)):
        return False
    part = matching.skeleton(field.content.text)[1:-1]  # the letters at the edges may be half hidden
    return part in matching.skeleton(text)


def _is_full(field: Control) -> bool:
    shown = field.content
    return bool(shown and field.kind == "field" and shown.rect.width > field.rect.width - 1.5 * shown.rect.height)


def is_echoed(texts: list[Text], typed: str) -> bool:
    """Return whether these texts show the end of what was typed, wherever it went and however it wrapped."""
    if _NUMBER.fullmatch(typed):
        return bool(matching.phrases(texts, typed).sure)
    wanted = matching.skeleton(typed[-40:])
    return any(
        wanted in matching.skeleton("".join(each))
        for each in ([t.text for t in texts], *([o] for t in texts for o in t.others))
    )


def read(query: Query, snapshot: Snapshot) -> str:
    """Return what is in the field of that label, or after the label, or else under it. Raises `Miss`."""
    values: dict[Rect, Text | Control] = {}
    for found in queries.candidates(replace(query, kind=""), snapshot):
        values |= {found.rect: found.control} if found.control else {}
    if not values:
        labels = [text for text in snapshot.texts if matching.closeness(text.text, query.label)]
        texts = [*filter(None, (_next_to(label, snapshot) for label in labels))]
        values = {
            t.rect: t for t in texts or filter(None, (_after_label(text, query.label) for text in snapshot.texts))
        }
    places = queries.narrowed(Query(within=query.within), snapshot, [Found(rect.centre, rect) for rect in values])
    values = {each.rect: values[each.rect] for each in places}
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


def table(query: Query, snapshot: Snapshot) -> Table:
    """Return the only table, or the one that has the query's words as a heading, above it, or in it. Raises `Miss`."""
    tables = [each for each in snapshot.tables if not any(line.dimmed for line in each.lines)]
    if wanted := query.text or query.label:
        headed = [each for each in tables if any(matching.closeness(name, wanted) for name in each.headings)]
        marks = [text.rect for text in matching.named(snapshot.texts, wanted).sure]
        holding = [each for each in tables if any(each.rect.contains(mark.centre) for mark in marks)]
        under = [
            each
            for each in tables
            if any(
                0 < each.rect.y - m.y < 5 * m.height and each.rect.x - 40 < m.centre.x < each.rect.right for m in marks
            )
        ]
        tables = headed or under or holding
    else:
        tables = [each for each in tables if each.headings] or tables
        tables = [each for each in tables if each.lines] or tables
    found = queries.narrowed(
        Query(within=query.within), snapshot, [Found(each.rect.centre, each.rect) for each in tables]
    )
    found = found[query.nth - 1 : query.nth] if query.nth else found
    if len(found) != 1:
        advice = "Name one of its headings, or its window." * bool(found)
        raise Miss(f"found {len(found) or 'no'} tables", advice, absent=not found, places=[each.rect for each in found])
    chosen, front = next(each for each in tables if each.rect == found[0].rect), dialogs.front(snapshot)
    if (
        front
        and not front.rect.contains(chosen.rect._replace(height=0).centre)
        and (front.rect.grow(-8).intersect(chosen.rect).area or dialogs.is_message_box(snapshot, front))
    ):
        raise Miss(f"cannot see all of the table: {dialogs.quote(snapshot, front)}", places=[front.rect])
    return chosen


def _next_to(label: Text, snapshot: Snapshot) -> Text | None:
    own, window = label.rect, snapshot.window_at(label.rect.centre)
    others = [t for t in snapshot.texts if t is not label and snapshot.window_at(t.rect.centre) is window]
    after = sorted((t for t in others if t.rect.is_level_with(own) and t.rect.x >= own.right), key=lambda t: t.rect.x)
    value = after[0] if after and after[0].rect.x - own.right < 30 * own.height else None
    under = [t for t in others if 0 <= t.rect.y - own.bottom < 1.5 * own.height and abs(t.rect.x - own.x) < own.height]
    # In a row of cards, what follows a caption is the next one, and its figure is beneath it.
    figures = [text for text in under if _FIGURE.match(text.text) and not (value and _FIGURE.match(value.text))]
    heads = label.kind == "heading" and not (value and _are_captions_shaded([label, *after], snapshot))
    if figures and not label.text.endswith(":") and not _FIGURE.match(label.text) and not heads:
        value = figures[0]
    elif heads or (not value and not label.text.endswith(":")):
        # Under a caption with no value may be just the next caption, which has a value of its own beside it.
        alone = (t for t in under if not any(o is not t and o.rect.is_level_with(t.rect) for o in others))
        value = next(alone, None)
    elif value and _is_next_caption(label, after, snapshot):
        return None
    # The first of several radio buttons is not the one that is chosen, and a button may be a list that holds the value.
    is_name = value and (value.text.endswith(":") or value.kind in ("button", *TOGGLES) or snapshot.named_by(value))
    return None if is_name else value


def _are_captions_shaded(row: list[Text], snapshot: Snapshot) -> bool:
    """Return whether cells are in two shades by turns, as captions and their values are, and headings are not."""
    own, shades = row[0].rect, [paper(snapshot.frame, text.rect.grow(3)) for text in row]
    below = [t.rect for t in snapshot.texts if t.rect.intersect(own._replace(y=own.bottom, height=4 * own.height)).area]
    column = all(paper(snapshot.frame, rect.grow(3)) == shades[0] for rect in below)
    return column and shades[0] != shades[1] and shades[2:] == shades[:-2]


def _is_next_caption(label: Text, after: list[Text], snapshot: Snapshot) -> bool:
    """Return whether a label's value is empty: what follows is past a blank cell, or far closer to the next words."""
    own, first = label.rect, after[0].rect
    gap = own._replace(x=own.right, width=first.x - own.right)
    last_stretch = gap._replace(x=gap.right - 4 * own.height, width=2 * own.height)
    shades = [paper(snapshot.frame, rect) for rect in (own.grow(3), last_stretch, first.grow(3))]
    if gap.width > 4 * own.height and shades[0] == shades[2] != shades[1]:
        return True
    leads = len(after) > 1 and after[1].kind == "text" and 3 * (after[1].rect.x - first.right) < gap.width
    return leads and not label.text.endswith(":") and not re.search(r"\d", after[0].text)


def _after_label(text: Text, label: str) -> Text | None:
    """Return the value in "Total: 42", "Total 42" or "Count: 3 Total: 42 Mean: 14", which is one line."""
    for pair in _NEXT_CAPTION.split(text.text):
        for cut in re.finditer(r"\s*[:=]\s*|\s+(?=\W?\d)", pair):
            if matching.closeness(pair[: cut.start()], label) and (value := pair[cut.end() :]):
                own = [word for word in text.words if word.text in value or value in word.text]
                return replace(text, text=value, unsure=join(own or [text]).unsure)
    return None
