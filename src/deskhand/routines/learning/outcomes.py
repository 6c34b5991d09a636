"""Choose what a step should lead to, from what it did lead to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from deskhand.core.geometry import Rect
from deskhand.locators import trouble
from deskhand.routines import template
from deskhand.routines.learning.wording import Wording
from deskhand.routines.steps import Expect
from deskhand.screen import matching
from deskhand.screen.parts import FIELDS, INPUTS
from deskhand.screen.queries import Found
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.ocr import Text

_GOOD_NEWS = re.compile(
    r"\b(success\w*|done|complete\w*|thanks?|welcome|sent|paid|(sav|creat|add|delet|remov|updat|submitt|regist|approv"
    r"|open|clos|finish|confirm|book|appli|copi|renam|mov|receiv|accept|record|plac|export|import)(er)?ed)\b",
    re.IGNORECASE,
)
_PASSING = re.compile(r"\b(loading|please wait)\b|^\W*\w+ing\b.*(\.\.\.|…)$", re.IGNORECASE)
"""What an application says while it is busy. Next time it may be too quick to be seen."""
_MOST_TROUBLE = 4


@dataclass
class Past:
    """What the run has shown so far."""

    lines: set[tuple[str, bool]] = field(default_factory=set)
    """Each one's skeleton, and whether it was in a field: a value that goes from a field into a list is news."""
    cells: set[str] = field(default_factory=set)
    """The other cells of the rows that parameters picked. A later message may quote them."""


@dataclass(frozen=True)
class Sign:
    """A line that came up."""

    pattern: str
    weight: int
    general: bool
    """Whether it would be there for other values too: an entry of a list would not."""
    returned: bool = False
    """The run had shown it before, so a menu or a dialog may only have been covering it."""


@dataclass(frozen=True)
class Outcome:
    came: tuple[Sign, ...] = ()
    went: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    """Parameters whose field has been emptied, and which are now nowhere."""
    changed: bool = False
    vanished: tuple[str, ...] = ()
    """Parameters that were on the screen outside any field, and are now nowhere."""

    @property
    def is_good_news(self) -> bool:
        return any(_GOOD_NEWS.search(sign.pattern) for sign in self.came)

    def expectation(self, *, shows_data: bool, sought: str = "", last: bool = False) -> Expect | None:
        """`sought` is a parameter that the next step looks for by itself, and may have to scroll to."""
        signs = sorted((sign for sign in self.came if sign.general or not shows_data), key=lambda sign: -sign.weight)
        signs = [sign for sign in signs if sign.pattern != sought]
        signs.sort(key=lambda sign: sign.returned)
        # Words of trouble halt a routine unless it expects them.
        troubled = [sign for sign in self.came if trouble.word_of_trouble(sign.pattern)][:_MOST_TROUBLE]
        best = [*signs[:1], *(sign for sign in signs[1:2] if sign.weight >= 5 and " " in sign.pattern), *troubled]
        if lines := tuple(dict.fromkeys(sign.pattern for sign in best)):
            gone = () if template.names(" ".join(lines)) else self.cleared[:1]
            if last and signs and signs[0].returned:  # that would be true with a refusal in the dialog's place too
                gone = (self.cleared or self.went)[:1]
            answers = [sign.pattern for sign in self.came if gone and trouble.is_acknowledgement(sign.pattern)]
            return Expect(line=tuple(dict.fromkeys([*lines, *answers])), gone=gone)
        if gone := self.went or self.cleared:
            return Expect(gone=gone[:1])
        return Expect(change=True) if self.changed else None


def observe(
    before: Snapshot,
    after: Snapshot,
    effects: Sequence[Rect],
    wording: Wording,
    found: Found | None,
    past: Past,
) -> Outcome:
    """Adds what the screen showed beforehand to `past`."""
    past.lines.update(map(_line, [*before.texts, *before.dimmed_texts]))

    def touched(snapshot: Snapshot) -> list[Text]:
        texts = [t for t in snapshot.texts if not t.unsure and not wording.is_private(t.text)]
        texts = [text for text in texts if any(rect.intersect(text.rect).area for rect in effects)]
        # A focus ring goes around words that are as they were, and which OCR may now read differently.
        return [t for t in texts if not match.identical(after.frame, before.frame.pixels[t.rect.slices], t.rect)]

    old = [text.text for text in (*before.texts, *before.dimmed_texts) if text.kind not in FIELDS]
    row = [t for t in before.texts if found and t.rect.is_level_with(found.rect)]
    by_value = any(template.names(wording.seen(text.text)) for text in row)
    # The other cells of a row that a parameter picks are its data; a word that other rows have too is not.
    data = {w for t in row for w in t.text.split() if by_value and sum(w in line.split() for line in old) == 1}
    cells = [t.text for t in row if by_value and old.count(t.text) == 1 and t.kind == "text"]
    cells = [cell for cell in cells if not template.names(wording.seen(cell)) and not _GOOD_NEWS.search(cell)]
    past.cells.update(cells)
    new = [text for text in touched(after) if not any(_is_same(text.text, line) for line in old)]
    new = [t for t in new if not _was_there(t, before) and not _PASSING.search(t.text)]
    signs = [(sign, _line(t) in past.lines) for t in new if (sign := _sign(t, after, wording, data, past))]
    came = [replace(sign, returned=seen and not _GOOD_NEWS.search(sign.pattern)) for sign, seen in signs]
    values = wording.values
    left = sorted(touched(before), key=lambda text: not (found and text.rect.intersect(found.rect).area))
    steady = [wording.steady(text.text) for text in left if text.kind not in INPUTS]
    went = [text for text in steady if len(text) > 2 and not _is_on(after, text)]
    emptied = [box.rect for box in after.inputs if box.kind in FIELDS and box.is_empty]
    wiped = [text.text for text in left if any(box.contains(text.rect.centre) for box in emptied)]
    typed = [
        name for name, value in values.items() if any(matching.closeness(t, matching.literal(value)) for t in wiped)
    ]
    cleared = [template.slot(name) for name in typed if len(values[name]) > 3 and not _is_on(after, values[name])]
    outside = [text for text in before.texts if text.kind not in FIELDS]
    shown = [
        name
        for name, value in values.items()
        if len(value) > 3 and matching.phrases(outside, matching.literal(value)).sure
    ]
    vanished = [template.slot(name) for name in shown if not _is_on(after, values[name])]
    return Outcome(tuple(came), tuple(went), tuple(cleared), bool(effects), tuple(vanished))


def _line(text: Text) -> tuple[str, bool]:
    return matching.skeleton(text.text), text.kind in FIELDS


def _sign(text: Text, snapshot: Snapshot, wording: Wording, data: set[str], past: Past) -> Sign | None:
    quoted = [cell for cell in past.cells if matching.phrases([text], matching.literal(cell)).sure]
    pattern, kind = wording.outcome(text.text, data.union(*map(str.split, quoted))), text.kind
    named, good, asks = template.names(pattern), _GOOD_NEWS.search(pattern), pattern.endswith("?")
    if named and data and not (good or asks):
        # A name after the value belongs to it. Plain words say what became of it: "refunded", or "is on hold".
        pattern = re.sub(r"(?<=\}\})[^{}]*\w[^{}]*$", lambda rest: rest[0] if rest[0].islower() else " *", pattern)
    if not named and (kind in INPUTS or len(re.findall(r"[^\W\d_]", pattern)) < 3):
        return None
    wildcards = pattern.count("*") + pattern.count("#")
    filled = template.fill(pattern, wording.values, matching.literal)
    if wildcards > 6 or len(pattern) > 200 or not matching.lines([text], filled).sure:
        return None
    heads = kind == "button" or pattern.endswith(":") or snapshot.named_by(text)
    weight = 8 * bool(named) + 5 * bool(good) + 4 * asks + (not wildcards) + (1 < len(pattern.split()) < 7)
    weight += bool(heads) - 2 * (not (pattern[0].isalnum() or named))  # what opens with a symbol may be an icon
    return Sign(pattern, weight, bool(named or good or asks or heads))


def _is_same(first: str, second: str) -> bool:
    """A line that is lit up, or has moved, is often read a little differently."""
    return matching.skeleton(first) == matching.skeleton(second)


def _was_there(text: Text, before: Snapshot) -> bool:
    """Also if it was then read in other pieces."""
    under = sorted((each for each in before.texts if each.rect.intersect(text.rect).area), key=lambda each: each.rect.x)
    return matching.skeleton(text.text) in matching.skeleton("".join(each.text for each in under))


def _is_on(snapshot: Snapshot, text: str) -> bool:
    return any(
        matching.skeleton(text) in matching.skeleton(each.text) for each in (*snapshot.texts, *snapshot.dimmed_texts)
    )
