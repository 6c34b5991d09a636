"""The parts of a snapshot: lines, controls, windows and groups.

None of them changes. Their words are read when first asked for, so a question costs only the lines that it needs.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, TypeVar

from deskhand.core.geometry import Point, Rect
from deskhand.vision.alphabet import READABLE, UNKNOWN
from deskhand.vision.detector import Box
from deskhand.vision.ocr import Text, join

TOGGLES = ("checkbox", "radio", "switch")
FIELDS = ("field", "spinbox")
INPUTS = (*FIELDS, "list", "area")
WORDED = ("button", "tab", "menuitem", "heading", "link")
"""Controls that have their name written on them."""
KINDS = (*WORDED, "icon", *INPUTS, *TOGGLES, "slider", "scrollbar")

DOUBT = 0.15
"""A state that has more than this chance cannot be ruled out."""

BUSY = re.compile(r"\W*(\w+ing|please wait)\b", re.IGNORECASE)
_ELLIPSIS = re.compile(r"\w.?\.\.\.|\.\.\.\w")


class _HasRect(Protocol):
    @property
    def rect(self) -> Rect: ...


Placed = TypeVar("Placed", bound=_HasRect)


def in_rows(things: Iterable[Placed]) -> list[list[Placed]]:
    rows: list[list[Placed]] = []
    for thing in sorted(things, key=lambda thing: thing.rect.centre.y):
        if not rows or thing.rect.centre.y > rows[-1][0].rect.centre.y + min(12, max(4, rows[-1][0].rect.height // 2)):
            rows.append([])
        rows[-1].append(thing)
    return [sorted(row, key=lambda thing: thing.rect.x) for row in rows]


def in_reading_order(things: Iterable[Placed]) -> list[Placed]:
    return [thing for row in in_rows(things) for thing in row]


@dataclass(frozen=True, eq=False)
class Line:
    """A line of text, which the detector has found."""

    box: Box
    read: Callable[[Rect], Text | None] = field(repr=False)
    window: int | None = None
    """Its window's place among the snapshot's, if it is in one."""
    dimmed: bool = False

    @property
    def rect(self) -> Rect:
        return self.box.rect

    @property
    def role(self) -> str:
        return self.box.name

    @cached_property
    def text(self) -> Text | None:
        """Its text, or None if there turn out to be no letters."""
        return self.read(self.rect)

    def text_on(self, kind: str) -> Text | None:
        """Return its text as written on a kind of control, which says what an ellipsis means.

        "Save As..." on a button is whole, and so is a "Loading..." that stands alone. Elsewhere there is more.
        """
        if not (text := self.text):
            return None
        if _ELLIPSIS.search(text.text):
            busy = kind == "text" and self.role != "cell" and BUSY.match(text.text)
            commands = kind in ("button", "menuitem") or (kind == "link" and not re.search(r"\d\.\.\.", text.text))
            cut_off = not (busy or commands or self.role == "placeholder")
        else:
            cut_off = self.box.chance("cut_off") > 0.7
        return replace(text, kind=kind, cut_off=cut_off)


def words_of(lines: Iterable[Line], kind: str = "text") -> Text | None:
    texts = [text for line in lines if (text := line.text_on(kind))]
    return join(texts) if texts else None


def as_name(text: Text | None) -> str:
    """Return a caption without its colon, the star of a required field, or an icon that was taken for a letter."""
    return re.sub(r"(?<=\S)[\s:：*]*[:：*]$", "", text.text.strip(f"{UNKNOWN} ") or text.text) if text else ""


Caption = tuple[Line, ...]
"""The lines of one caption, which may wrap."""


@dataclass(frozen=True, eq=False)
class Control:
    kind: str
    box: Box
    lines: tuple[Line, ...] = ()
    """What is written on it."""
    captions: tuple[Caption, ...] = ()
    """The words that could name it, the likeliest first."""
    window: int | None = None
    dimmed: bool = False
    mark: Box | None = None
    """The tick or the empty box of a menu's item."""

    @property
    def rect(self) -> Rect:
        return self.box.rect

    @property
    def point(self) -> Point:
        """Where to click it. A spin box may have an arrow at either end or in its middle, so its number is safest."""
        if self.kind != "spinbox":
            return self.rect.centre
        numbers = (line.rect.centre for line in self.held if line.text and re.search(r"\d", line.text.text))
        return next(numbers, Point(self.rect.x + min(self.rect.height // 2, self.rect.width // 4), self.rect.centre.y))

    def may_be(self, kind: str) -> bool:
        """Return whether it is of this kind, or the detector gives that any chance worth the name."""
        return self.kind == kind or self.box.chance(kind) > 0.03

    @property
    def hints(self) -> list[Line]:
        """The lines in it that are, or may be, a placeholder."""
        return [line for line in self.lines if line.box.chance("placeholder") > DOUBT and self.kind != "area"]

    @cached_property
    def caption(self) -> Text | None:
        """The words that name it: its own, or those beside it."""
        kind = self.kind if self.kind in (*WORDED, *TOGGLES) else "text"
        return next(filter(None, (words_of(caption, kind) for caption in self.captions)), None)

    @property
    def name(self) -> str:
        return as_name(self.caption) or self.box.called

    @cached_property
    def content(self) -> Text | None:
        """The text that an input holds. A placeholder, or a label that floats inside it, is none."""
        if self.kind not in INPUTS or self.hidden:
            return None
        return words_of(self.held, self.kind)

    @property
    def held(self) -> list[Line]:
        own = [line for line in self.lines if not any(line in caption for caption in self.captions)]
        return [line for line in own if not (line.rect.x > self.rect.centre.x and _is_icon(line))]

    @property
    def value(self) -> str | None:
        """What it holds. None for what holds no text, and for a password."""
        if self.kind == "area":
            return "\n".join(text.text for row in in_rows(self.lines) if (text := words_of(row)))
        return None if self.kind not in INPUTS or self.hidden else self.content.text if self.content else ""

    @property
    def hidden(self) -> bool:
        """Whether it shows dots or stars in place of its text."""
        if self.kind != "field":
            return False
        texts = [line.text for line in self.held if line.text]
        said = "".join(text.text for text in texts)
        if self.box.chance("hidden") > 0.5:
            return any(text.unsure for text in texts) or len(set(filter(str.isalnum, said))) < 2
        return len(said) > 1 and 3 * sum(letter in "*•+ж" for letter in said) > 2 * len(said)  # stars that run together

    @property
    def is_empty(self) -> bool:
        return not self.hidden and not self.content

    @property
    def checked(self) -> bool | None:
        return (self.mark or self.box).chance("checked") > 0.5 if self.kind in TOGGLES or self.mark else None

    @property
    def selected(self) -> bool:
        return self.kind in (*WORDED, "icon") and self.box.chance("selected") > 0.5

    @property
    def greyed(self) -> float:
        """The chance that it is disabled, going by itself and by its words."""
        own = self.captions[0] if self.kind in (*WORDED, *TOGGLES) and self.captions else self.held
        chances = [self.box.chance("disabled"), *(line.box.chance("disabled") for line in own[:1])]
        return 0 if self.kind == "area" else sum(chances) / len(chances)

    @property
    def enabled(self) -> bool:
        return self.greyed < 0.5

    @property
    def unsure(self) -> bool:
        """Whether its tick or its value cannot be told for certain."""
        if self.checked is not None:
            return _is_doubtful((self.mark or self.box).chance("checked"))
        if self.kind not in INPUTS:
            return bool(self.caption and self.caption.unsure)
        # A caption, a unit or a count may stand in it beside the value. A spin box is seldom empty.
        pieces = [line for line in self.held if line.text and self.kind != "area"]
        if len(pieces) > 1 or (self.kind == "spinbox" and not re.match(r"\W*\d|\D+$", self.value or "")):
            return True
        if self.box.chance("partly_selected") or self.crowded:
            return True
        hints = [line.box.chance("placeholder") for line in pieces or self.lines if self.kind != "area"]
        return bool(self.content and self.content.unsure) or any(map(_is_doubtful, [self.box.chance("hidden"), *hints]))

    @property
    def crowded(self) -> bool:
        """Whether its text runs up to its arrow. A longer text is cut there with no sign."""
        return bool(self.box.chance("crowded"))

    @property
    def cut_off(self) -> bool:
        text = self.content if self.kind in INPUTS else self.caption
        return bool(text and text.cut_off)


def _is_icon(line: Line) -> bool:
    """Return whether a line is an icon: an eye or a cross at the end of a field is read as one strange character."""
    return bool(
        line.text and len(line.text.text) == 1 and (line.text.text not in READABLE or line.text.text == UNKNOWN)
    )


def _is_doubtful(chance: float) -> bool:
    return DOUBT < chance < 1 - DOUBT


@dataclass(frozen=True, eq=False)
class Window:
    rect: Rect
    heading: Line | None = None
    popup: bool = False
    """A menu, or an open drop-down."""
    active: bool = False
    """In front of the others, and so the one that takes input."""
    covered: tuple[Rect, ...] = ()
    """The parts of it that other windows lie over."""
    dimmed: bool = False

    @property
    def title(self) -> str:
        return self.heading.text.text if self.heading and self.heading.text else ""


@dataclass(frozen=True, eq=False)
class Group:
    rect: Rect
    legend: Line

    @property
    def title(self) -> str:
        return as_name(self.legend.text)


def smallest_at(things: Sequence[Placed], point: Point, margin: int = 0) -> Placed | None:
    hit = (thing for thing in things if (thing.rect.grow(margin) if margin else thing.rect).contains(point))
    return min(hit, key=lambda thing: thing.rect.area, default=None)
