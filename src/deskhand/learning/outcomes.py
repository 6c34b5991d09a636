"""Choose what a step should lead to, from what it did lead to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from deskhand.core.geometry import Rect, bounds
from deskhand.learning.wording import Wording
from deskhand.locators import trouble
from deskhand.routines import template
from deskhand.routines.forms import Expect
from deskhand.screen import dialogs, matching
from deskhand.screen.parts import FIELDS, INPUTS, Window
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
_SEPARATOR = re.compile(r" [•·>›»/|→] ")
_MOST_TROUBLE = 4


@dataclass
class Past:
    """What the run has shown so far."""

    lines: set[tuple[str, bool]] = field(default_factory=set)
    """Each one's skeleton, and whether it was in a field: a value that goes from a field into a list is news."""
    cells: set[str] = field(default_factory=set)
    """The other cells of the rows that parameters picked. A later message may quote them."""
    typed: list[str] = field(default_factory=list)
    """The skeletons of what was typed into a document or a terminal, which is no news when it shows there."""


@dataclass(frozen=True)
class Sign:
    """A line that came up."""

    pattern: str
    weight: int
    general: bool
    """Whether it would be there for other values too: an entry of a list would not."""
    returned: bool = False
    """The run had shown it before, so a menu or a dialog may only have been covering it."""
    listed: bool = False
    """It is a cell of a list, which may be out of view when that has grown."""

    @property
    def is_news(self) -> bool:
        """Whether it is a message that says what has been done."""
        return not self.listed and bool(
            _GOOD_NEWS.search(self.pattern) or (template.names(self.pattern) and " " in self.pattern)
        )


@dataclass(frozen=True)
class Outcome:
    came: tuple[Sign, ...] = ()
    went: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    """Parameters whose field has been emptied, and which are now nowhere."""
    changed: bool = False
    vanished: tuple[str, ...] = ()
    """Parameters that were on the screen outside any field, and are now nowhere."""

    opened: str = ""
    """The title of a window that has come up."""
    closed: tuple[str, ...] = ()
    """The title, and then other words, of one that has gone."""

    @property
    def news(self) -> list[Sign]:
        return [sign for sign in self.came if sign.is_news and not sign.returned]

    def expectations(self, *, shows_data: bool, sought: str, last: bool, only_news: bool) -> Iterator[Expect]:
        """Yield what the step could be said to lead to, the best first.

        `sought` is a parameter that the next step looks for by itself, and may have to scroll to.
        """
        signs = sorted((sign for sign in self.came if sign.general or not shows_data), key=lambda sign: -sign.weight)
        signs = [sign for sign in signs if sign.pattern != sought]
        # Words of trouble halt a routine unless it expects them.
        fresh = [sign.pattern for sign in self.came if not sign.returned]
        troubled = tuple(filter(dialogs.word_of_trouble, fresh))[:_MOST_TROUBLE]

        def line(sign: Sign) -> Expect:
            if len(crumbs := _SEPARATOR.split(sign.pattern)) > 1:  # another look may set them further apart
                return Expect(text=(crumbs[-1],), line=troubled)
            lines = tuple(dict.fromkeys([sign.pattern, *troubled]))
            gone = () if template.names(" ".join(lines)) else self.cleared[:1]
            answers = [each.pattern for each in self.came if gone and trouble.is_acknowledgement(each.pattern)]
            return Expect(line=tuple(dict.fromkeys([*lines, *answers])), gone=gone)

        yield from (line(sign) for sign in signs if not sign.returned and (sign.is_news or sign.pattern.endswith("?")))
        if self.opened:
            yield Expect(text=(self.opened,), line=troubled)
        if only_news:
            return
        yield from (Expect(gone=(words,), line=troubled) for words in self.closed[:6])
        yield from (line(sign) for sign in signs[:4] if not sign.returned)
        yield from (Expect(gone=(words,), line=troubled) for words in (*self.went[:3], *self.cleared))
        yield from (line(sign) for sign in signs[:2] if not last)
        if self.changed and last:
            yield Expect(change=True)


def observe(
    before: Snapshot,
    after: Snapshot,
    effects: Sequence[Rect],
    wording: Wording,
    found: Found | None,
    past: Past,
) -> Outcome:
    """Return what an input led to, and add what the screen showed beforehand to `past`."""
    past.lines.update(map(_line, [*before.texts, *before.dimmed_texts]))

    def touched(snapshot: Snapshot) -> list[Text]:
        texts = [t for t in snapshot.texts if not (t.unsure or t.cut_off or wording.is_private(t.text))]
        texts = [text for text in texts if _is_steady(text, snapshot, past)]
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
    opened, closed = _own_window(after, before, effects), _own_window(before, after, effects)
    inside = [
        wording.steady(t.text)
        for t in touched(before)
        if closed and before.window_at(t.rect.centre) is closed and t.kind not in INPUTS
    ]
    titles = [_title(window, wording) for window in (opened, closed)]
    gone = [words for words in (titles[1], *inside) if len(words) > 3 and not _is_on(after, words)]
    return Outcome(tuple(came), tuple(went), tuple(cleared), bool(effects), tuple(vanished), titles[0], tuple(gone))


def _is_steady(text: Text, snapshot: Snapshot, past: Past) -> bool:
    """Return whether words are the application's own: no title, and nothing of a document but a message."""
    role, shape = snapshot.role(text), matching.skeleton(text.text)
    in_document = bool(snapshot.control_at(text.rect.centre, ("area",)))
    echoed = any(shape in typed or (len(typed) > 12 and typed in shape) for typed in past.typed)
    return role != "title" and not echoed and (not in_document or bool(_GOOD_NEWS.match(text.text)))


def _own_window(snapshot: Snapshot, other: Snapshot, effects: Sequence[Rect]) -> Window | None:
    """Return the window in front, if the other screen does not have it, and has other pixels there."""
    front = dialogs.front(snapshot)
    if not (front and effects) or bounds(effects).intersect(front.rect).area < front.rect.area / 3:
        return None
    same = any(
        each.rect.is_about(front.rect, 0.8) or (front.title and each.title == front.title) for each in other.windows
    )
    return None if same else front


def _title(window: Window | None, wording: Wording) -> str:
    """Return a title without the name of its document. The stump of one that is cut off is left out."""
    text = window.heading.text_on("text") if window and window.heading else None
    if not text or text.unsure or text.cut_off or wording.is_private(text.text):
        return ""
    return wording.steady(text.text.rpartition(" - ")[2])


def _line(text: Text) -> tuple[str, bool]:
    return matching.skeleton(text.text), text.kind in FIELDS


def _sign(text: Text, snapshot: Snapshot, wording: Wording, data: set[str], past: Past) -> Sign | None:
    quoted = [cell for cell in past.cells if matching.phrases([text], matching.literal(cell)).sure]
    pattern, kind = wording.outcome(text.text, data.union(*map(str.split, quoted))), text.kind
    named, good, asks = template.names(pattern), _GOOD_NEWS.search(pattern), pattern.endswith("?")
    if named and data and not (good or asks):
        # A name after the value belongs to it. Plain words say what became of it: "refunded", or "is on hold".
        pattern = re.sub(r"(?<=\}\})[^{}]*\w[^{}]*$", lambda rest: rest[0] if rest[0].islower() else " *", pattern)
    if kind in INPUTS or (not named and (len(re.findall(r"[^\W\d_]", pattern)) < 3)):
        return None
    wildcards = pattern.count("*") + pattern.count("#")
    filled = template.fill(pattern, wording.values, matching.literal)
    if wildcards > 6 or len(pattern) > 200 or not matching.lines([text], filled).sure:
        return None
    heads = kind == "button" or pattern.endswith(":") or snapshot.named_by(text)
    weight = 8 * bool(named) + 5 * bool(good) + 4 * asks + (not wildcards) + (1 < len(pattern.split()) < 7)
    weight += bool(heads) - 2 * (not (pattern[0].isalnum() or named))  # what opens with a symbol may be an icon
    return Sign(pattern, weight, bool(named or good or asks or heads), listed=snapshot.role(text) == "cell")


def _is_same(first: str, second: str) -> bool:
    """Return whether two lines are one. A line that is lit up, or has moved, is often read a little differently."""
    return matching.skeleton(first) == matching.skeleton(second)


def _was_there(text: Text, before: Snapshot) -> bool:
    """Return whether the text showed before, even if it was then read in other pieces."""
    under = sorted((each for each in before.texts if each.rect.intersect(text.rect).area), key=lambda each: each.rect.x)
    return matching.skeleton(text.text) in matching.skeleton("".join(each.text for each in under))


def _is_on(snapshot: Snapshot, text: str) -> bool:
    return any(
        matching.skeleton(text) in matching.skeleton(each.text) for each in (*snapshot.texts, *snapshot.dimmed_texts)
    )
