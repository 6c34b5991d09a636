"""Which words name a control that has none of its own: those left of it, above it, right of it, or its placeholder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from deskhand.core.geometry import Rect
from deskhand.screen.parts import INPUTS, TOGGLES, WORDED, Caption, Control, Line, in_rows

_FARTHEST = 45
"""How far left of a control its caption can be, in heights of the caption."""


def captioned(controls: Sequence[Control], loose: Sequence[Line]) -> list[Control]:
    """Return the controls of one window with their captions. `loose` are its lines that are on no control."""
    layout = _Layout(controls, [line for line in loose if line.role != "title" or line.box.chance("title") < 0.9])
    named: dict[Control, tuple[Caption, ...]] = {}
    taken: set[Line] = set()
    # Each check box takes the nearest words that are still free, on whichever side they stand.
    offers = [
        (cost, n, line)
        for n, each in enumerate(controls)
        if each.kind in TOGGLES
        for cost, line in layout.for_toggle(each)
    ]
    for _, n, line in sorted(offers, key=lambda offer: offer[:2]):
        if controls[n] not in named and line not in taken:
            named[controls[n]] = (layout.wrapped(line, controls[n], {offer[2] for offer in offers if offer[1] != n}),)
            taken.update(named[controls[n]][0])
    for control in (each for each in controls if each.kind in (*INPUTS, "slider")):
        lines = [
            line for line in layout.for_input(control) if line not in taken or line.rect.is_level_with(control.rect)
        ]
        hints = [(line,) for line in control.lines if line.role == "placeholder" and control.kind != "area"]
        after = [(line,) for line in layout.right_of(control) if line not in taken and not lines and not hints]
        beside = [layout.wrapped(line, control, taken) for line in lines]
        named[control] = (
            *_floating(control),
            *beside,
            *hints,
            *(each for each in after if not layout.leads_on(each[0])),
        )
    for control in (each for each in controls if each.kind in INPUTS and not named[each]):
        # A country's code, a currency or a function is chosen before its field, and both have one caption.
        before = layout.list_before(control)
        named[control] = named[before][:1] if before and (control.kind != "list" or control.is_empty) else ()
        if not named[control] and (joined := layout.joined_before(control)):  # a unit, or a caption that is a button
            named[control] = (*((line,) for line in layout.for_input(joined)), joined.lines)
    return [replace(control, captions=named[control]) if control in named else control for control in controls]


def _floating(control: Control) -> list[Caption]:
    """Return the label that stands inside a field, over its text."""
    rows = in_rows(control.lines)
    return [tuple(rows[0])] if control.kind != "area" and len(rows) == 2 else []


class _Layout:
    def __init__(self, controls: Sequence[Control], loose: Sequence[Line]) -> None:
        self._loose = loose
        self._solid = [each for each in controls if each.kind not in ("area", "link")]

    def for_toggle(self, toggle: Control) -> Iterator[tuple[float, Line]]:
        """Yield each possible caption with its cost. After the box is usual, except for a switch."""
        box = toggle.rect
        for line in self.right_of(toggle):
            yield line.rect.x - box.right + box.height * (toggle.kind == "switch"), line
        for gap, line in self._left_of(toggle):
            yield min(gap, 1.5 * box.height + gap / 50) + 0.5 * box.height, line

    def for_input(self, control: Control) -> list[Line]:
        """Return the words left of it and above it, the nearer first.

        Left nearly always wins, because in a stacked form the text above belongs to the row before.
        """
        box = control.rect
        offers = [(gap / 20, line) for gap, line in self._left_of(control)]
        for line in self._loose:
            own = line.rect
            gap, aside = box.y - own.bottom, min(abs(own.x - box.x), abs(own.centre.x - box.centre.x))
            if -4 <= gap < 2 * max(own.height, 10) and aside <= 2 * own.height and line.role != "cell":
                way = Rect.between(max(own.x, box.x), own.bottom + 2, min(own.right, box.right), box.y - 2)
                if self._is_clear(way, control, line):
                    offers.append((1.5 * own.height + gap + aside / 2 + 20 * line.box.chance("legend"), line))
        return [line for _, line in sorted(offers, key=lambda offer: offer[0])]

    def right_of(self, control: Control) -> list[Line]:
        box = control.rect
        level = [
            line
            for line in self._level(control)
            if box.centre.x < line.rect.x < box.right + 2 * max(min(box[2:]), line.rect.height)
        ]
        line = min(level, key=lambda line: (line.rect.x // 8, line.rect.y), default=None)
        return (
            [line]
            if line
            and self._is_clear(Rect.between(box.right + 2, box.centre.y, line.rect.x, box.centre.y + 1), control, line)
            else []
        )

    def list_before(self, field: Control) -> Control | None:
        box = field.rect
        lists = [
            each for each in self._solid if each.kind == "list" and each is not field and each.rect.is_level_with(box)
        ]
        return next((each for each in lists if abs(box.x - each.rect.right) < 1.5 * box.height), None)

    def joined_before(self, field: Control) -> Control | None:
        """Return the control with words on it that touches a field's left side."""
        box = field.rect
        worded = [each for each in self._solid if each.kind in WORDED and each.lines and each.rect.is_level_with(box)]
        return next((each for each in worded if abs(box.x - each.rect.right) <= 8), None)

    def leads_on(self, line: Line) -> bool:
        """Return whether the words are the caption of an input that follows them."""
        return any(line is other for each in self._solid if each.kind in INPUTS for _, other in self._left_of(each))

    def wrapped(self, line: Line, control: Control, others: set[Line]) -> Caption:
        """Return a caption with the lines that it wraps from and onto. `others` name other controls."""
        caption = [line]
        for down in (False, True):
            while len(caption) < 4 and (more := self._carried_on(caption[-1 if down else 0], down)):
                level = [
                    each for each in self._solid if each.rect.is_level_with(more.rect) and each.rect.x > more.rect.x
                ]
                if more in others or any(not each.rect.is_level_with(control.rect) for each in level):
                    break
                caption = [*caption, more] if down else [more, *caption]
        return tuple(caption)

    def _carried_on(self, line: Line, down: bool) -> Line | None:
        own = line.rect
        for other in self._loose:
            (upper, lower), rect = (line, other) if down else (other, line), other.rect
            height = max(own.height, rect.height)
            lined_up = min(abs(own.x - rect.x), abs(own.right - rect.right)) <= 3
            if lined_up and 0 <= lower.rect.y - upper.rect.bottom < 0.9 * height and upper.text and lower.text:
                first, second = upper.text.text, lower.text.text
                if not first.endswith((":", ".", "?")) and (
                    second[0].islower()
                    or second[0] == "("
                    or (second.endswith(":") and lower.rect.y - upper.rect.bottom < 0.6 * height)
                ):
                    return other
        return None

    def _level(self, control: Control) -> list[Line]:
        box = control.rect
        return [
            line
            for line in self._loose
            if box.y - 3 <= line.rect.centre.y < min(box.bottom + 3, box.y + 4 * max(10, line.rect.height))
        ]

    def _left_of(self, control: Control) -> list[tuple[int, Line]]:
        box = control.rect
        level = [line for line in self._level(control) if line.rect.right <= box.x + 4]
        if not level:
            return []
        nearest = max(level, key=lambda line: line.rect.right).rect
        # Of a title over its explanation, the title is the name.
        line = min((each for each in level if each.rect.right > nearest.x), key=lambda each: each.rect.y)
        gap, y = box.x - nearest.right, line.rect.centre.y
        clear = self._is_clear(Rect.between(nearest.right, y, box.x - 2, y + 1), control, line)
        return [(gap, line)] if clear and gap < _FARTHEST * max(10, line.rect.height) else []

    def _is_clear(self, way: Rect, control: Control, line: Line) -> bool:
        """Return whether nothing stands between a caption and its control.

        An icon may stand between a caption and its control, as a button for help often does.
        So may the box that switches an input on.
        """
        slight = ("icon", *(TOGGLES if control.kind in INPUTS else ()))
        things: list[Control | Line] = [*(each for each in self._solid if each.kind not in slight), *self._loose]
        return not any(each.rect.intersect(way).area for each in things if each not in (control, line))
