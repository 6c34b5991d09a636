"""A frame as a text-only model knows it: a list of named things."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from deskhand.core.geometry import Rect
from deskhand.models.listing import Element, elements
from deskhand.screen.snapshot import Snapshot

_LOOK_ALIKES = str.maketrans("0i1|×✕✖÷−–—二十’", "olllxxx/---=+'")
_MENUS = {"file", "edit", "view", "help", "tools", "window", "format"}
_PLAINER = {
    "spinbox": "field",
    "switch": "checkbox",
    "icon": "button",
    "tab": "link",
    "menuitem": "text",
    "heading": "text",
}
_UNNAMED = {"field": "text box", "list": "list", "area": "document"}


def fold(text: str) -> str:
    """Without the differences that OCR cannot be trusted with: case, spacing, punctuation, and 0 against O."""
    plain = text.casefold().translate(_LOOK_ALIKES)
    signed = re.match(r"\s*-\d", text)
    return ("-" if signed else "") + re.sub(r"[\W_]+", "", plain) or re.sub(r"\s", "", plain)


class Screen:
    def __init__(self, elements: Sequence[Element], task: str = "") -> None:
        echo = _echo(elements, task)
        lines = {fold(line.label) for line in echo}
        kept = [replace(e, label="") if e.kind == "field" and fold(e.label) in lines else e for e in elements]
        self.elements = [_named(element) for element in kept if element not in echo]

    @classmethod
    def of_snapshot(cls, snapshot: Snapshot, task: str = "") -> "Screen":
        """Return the screen in the few kinds that a small model is told of."""
        return cls([replace(each, kind=_PLAINER.get(each.kind, each.kind)) for each in elements(snapshot)], task)

    def of(self, *kinds: str) -> list[Element]:
        return [element for element in self.elements if element.kind in kinds]

    @property
    def targets(self) -> list[Element]:
        """What is worth a click. A field's caption is not: the field goes by that name."""
        captions = {fold(element.label) for element in self.of("field", "list")}
        return [e for e in self.elements if e.kind != "area" and not (e.kind == "text" and fold(e.label) in captions)]

    @property
    def pane(self) -> Element | None:
        """The document or terminal that typing would go to. The desktop's own background has no title above it."""
        panes = [area for area in self.of("area") if area.rect.y > 8]
        return max(panes, key=lambda area: area.rect.area, default=None)

    @property
    def menus(self) -> list[Element]:
        titles = self.of("text", "link", "button")
        for title in titles:
            row = [other for other in titles if same_row(title.rect, other.rect) and " " not in other.label]
            if sum(other.label.lower() in _MENUS for other in row) >= 2:
                return [other for other in row if other.label.isalpha()]
        return []

    def rows(self, elements: Iterable[Element] | None = None) -> list[str]:
        """The text, a line of the screen at a time."""
        rows: list[list[Element]] = []
        for element in self.elements if elements is None else elements:
            if element.kind != "area":
                if not rows or not same_row(rows[-1][-1].rect, element.rect):
                    rows.append([])
                rows[-1].append(element)
        lines = (" ".join(e.value if e.kind in _UNNAMED else e.label for e in row).strip() for row in rows)
        return [line for line in lines if line]

    def shows(self, text: str) -> bool:
        return fold(text) in "".join(map(fold, self.rows()))

    def new_since(self, before: "Screen") -> list[Element]:
        """What was not there before. Text that has only been read again, a little differently, is not new."""
        return [
            element
            for element in self.elements
            if not any(
                fold(old.label) == fold(element.label) and old.rect.intersect(element.rect).area
                for old in before.elements
            )
        ]


def same_row(one: Rect, other: Rect) -> bool:
    return abs(one.centre.y - other.centre.y) <= max(4, min(one.height, other.height) * 0.6)


def by_name(elements: Iterable[Element]) -> dict[str, Element]:
    """Each element under a name of its own: the second "Edit" is "Edit (2)"."""
    seen: Counter[str] = Counter()
    named = {}
    for element in elements:
        name = element.label[:80]
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} ({seen[name]})"] = element
    return named


def _named(element: Element) -> Element:
    """A field with no caption goes by its placeholder, or by its kind."""
    if element.label:
        return element
    hint = element.value if element.kind == "field" and len(element.value) <= 40 else ""
    return replace(element, label=hint or _UNNAMED.get(element.kind, element.kind))


def _echo(elements: Sequence[Element], task: str) -> list[Element]:
    """The lines that only repeat the task, as the terminal that it was typed into does. They match it all too well."""
    wanted = fold(task)[:600]
    if len(task.split()) < 2:
        return []
    texts = [element for element in elements if element.kind in ("text", "link", "button")]
    for start, first in enumerate(texts):
        if wanted[:4] not in fold(first.label) and not wanted.startswith(fold(first.label) or " "):
            continue
        best, lines, said = 0.85, [], ""
        for end, text in enumerate(texts[start : start + 30], start + 1):
            said += fold(text.label)
            said = said[max(0, said.find(wanted[:4])) :]
            if (likeness := SequenceMatcher(None, said, wanted, autojunk=False).ratio()) > best:
                best, lines = likeness, texts[start:end]
        # A short task can be a label too: "Sign in" is a button, but "Click Save" is not.
        if lines and (len(task.split()) > 4 or task.split()[0].lower() in ("click", "select", "focus", "press")):
            return lines
    return []
