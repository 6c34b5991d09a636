"""One reading of a frame. Routines, learning, checks, the policy and text models all go by it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.screen import fields, relations, windows
from deskhand.screen.captions import captioned
from deskhand.screen.parts import (
    INPUTS,
    TOGGLES,
    WORDED,
    Control,
    Group,
    Line,
    Window,
    in_reading_order,
    in_rows,
    smallest_at,
    words_of,
)
from deskhand.screen.tables import Table, find_tables
from deskhand.vision.detector import Box, Detections
from deskhand.vision.ink import is_underlined
from deskhand.vision.ocr import Text, join
from deskhand.vision.panes import WINDOWS, Pane

_SIGNS = {"x": "x", "X": "x", "×": "x", "+": "+", "-": "-", "–": "-", "—": "-", "=": "=", "/": "/", "?": "?"}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One reading of a frame. It never changes and does no I/O. Each part is worked out on first use, which blocks."""

    frame: Frame
    found: Detections = field(repr=False)
    read: Callable[[Rect], Text | None] = field(repr=False)

    @cached_property
    def windows(self) -> list[Window]:
        """The windows, from the front to the back."""
        return windows.windows(self._outlines, self.lines)

    @cached_property
    def lines(self) -> list[Line]:
        return in_reading_order(
            Line(box, self.read, windows.window_of(box.rect, self._outlines), box.rect in self._dimmed)
            for box in self.found.texts
        )

    @cached_property
    def controls(self) -> list[Control]:
        """The controls, in reading order."""
        found: list[Control] = []
        for window in {control.window for control in self._bare}:
            own = [control for control in self._bare if control.window == window]
            found += captioned(own, [line for line in self._loose if line.window == window])
        return in_reading_order(found)

    @cached_property
    def tables(self) -> list[Table]:
        found: list[Table] = []
        for window in dict.fromkeys(line.window for line in self.lines):
            frames = [rect for rect in self._panes("table") if windows.window_of(rect, self._outlines) == window]
            controls = [each for each in self._bare if each.window == window]
            found += find_tables(self.frame, frames, controls, [line for line in self.lines if line.window == window])
        return in_reading_order(found)

    @cached_property
    def groups(self) -> list[Group]:
        return windows.groups(self._panes("group"), self._loose, self.windows, self.frame.size.rect)

    @cached_property
    def texts(self) -> list[Text]:
        """All that is written, in reading order, but for what a dialog dims. A caption that wraps is one text."""
        return [text for text, (line, _) in self._written.items() if not line.dimmed]

    @cached_property
    def dimmed_texts(self) -> list[Text]:
        return [text for text, (line, _) in self._written.items() if line.dimmed]

    @property
    def inputs(self) -> list[Control]:
        return [control for control in self.controls if control.kind in INPUTS and not control.dimmed]

    def owner(self, text: Text) -> Control | None:
        """Return the control that one of `texts` is on, or the check box that it names."""
        return self._written[text][1] if text in self._written else None

    def links_in(self, text: Text) -> list[Text]:
        """Return the underlined stretches of a line that the detector has taken for one plain text."""
        runs = groupby(text.words, lambda word: is_underlined(self.frame.pixels, word.rect))
        links = [replace(join(list(words)), kind="link") for underlined, words in runs if underlined]
        return [link for link in links if link.text != text.text and text.kind in ("text", "link")]

    def role(self, text: Text) -> str:
        """Return the detector's word for one of `texts`, such as "title" or "cell"."""
        return self._written[text][0].role if text in self._written else "text"

    def named_by(self, text: Text) -> Control | None:
        """Return the input whose caption or placeholder this is."""
        return next(
            (each for each in self.inputs if each.caption and each.caption.rect.contains(text.rect.centre)), None
        )

    def control_at(self, point: Point, kinds: Sequence[str] = ()) -> Control | None:
        """Return the control at a point.

        A text area may run on under a dialog, and is not at the points that it covers.
        """
        window = self.window_at(point)
        own = [each for each in self.controls if not kinds or each.kind in kinds]
        own = [each for each in own if each.kind != "area" or not window or window.rect.grow(12).holds(each.rect)]
        return smallest_at(own, point, margin=2)

    def field_at(self, place: Rect) -> Control:
        """Return the input that is known to be at this place, even if the detector does not make it out now."""
        found = next((each for each in self.controls if each.kind in INPUTS and each.rect.is_about(place)), None)
        is_tall = place.height > fields.tallest([each.rect for each in self.found.texts])
        if is_tall and not (found and (found.lines or found.hidden)):
            return Control("area", Box(place, "area"), tuple(e for e in self.lines if place.contains(e.rect.centre)))
        if found and (found.kind != "field" or found.rect.x - place.x < place.height / 2):  # with its text's start
            return found
        box, texts = relations.with_its_ink(Box(place, "field"), self.found.texts, self.frame)
        return Control(
            "field",
            box,
            tuple(Line(each, self.read) for each in in_reading_order(texts) if place.contains(each.rect.centre)),
        )

    def window_at(self, point: Point) -> Window | None:
        return next((window for window in self.windows if window.rect.contains(point)), None)

    def sign_on(self, icon: Control) -> str:
        """Return the sign that an icon shows, if it is one such as the cross that closes things."""
        text = self.read(icon.rect.grow(-3 - min(icon.rect[2:]) // 12))
        readings = (text.text, *text.others) if text and text.confidence > 0.5 else ()
        return next((_SIGNS[each] for each in readings if each in _SIGNS), "")

    @cached_property
    def _outlines(self) -> list[Pane]:
        return windows.outlines(self.found, self.frame.size.rect)

    @cached_property
    def _dimmed(self) -> set[Rect]:
        return windows.dimmed([*self.found.texts, *self.found.controls], self._outlines)

    def _panes(self, kind: str) -> list[Rect]:
        return [pane.rect for pane in self.found.panes if pane.kind not in WINDOWS and self._kind_of(pane) == kind]

    def _kind_of(self, pane: Pane) -> str:
        """Return what a frame's contents show it to be. Only an empty one goes by its outline."""
        window = windows.window_of(_corner(Box(pane.rect, "area")), self._outlines)
        controls, lines = (
            [
                box
                for box in boxes
                if pane.rect.contains(box.rect.centre) and windows.window_of(box.rect, self._outlines) == window
            ]
            for boxes in (self.found.controls, self.found.texts)
        )
        kinds = [box.name for box in controls if box.name != "scrollbar"]
        if "heading" in kinds or (lines and sum(box.chance("cell") for box in lines) > len(lines) / 2):
            return "group" if sum(kind in (*INPUTS, "button", "tab") for kind in kinds) > len(lines) / 3 else "table"
        return "group" if kinds else "area" if lines and pane.kind == "table" else pane.kind

    @cached_property
    def _bare(self) -> list[Control]:
        """The controls with what is written on them, before any has a caption from beside it."""
        boxes = [*self.found.controls, *(Box(rect, "area") for rect in self._panes("area"))]
        places = {box: windows.window_of(_corner(box), self._outlines) for box in boxes}
        holders = [box for box in boxes if box.name in (*WORDED, *INPUTS, "icon")]
        written: dict[Box, list[Line]] = {box: [] for box in boxes}
        found = []
        for line in self.lines:
            middle = line.rect.centre
            holder = smallest_at(
                [box for box in holders if box.rect.contains(middle) and places[box] == line.window], middle
            )
            if line.role == "link" and (not holder or holder.name == "area"):
                found.append(Control("link", line.box, (line,), ((line,),), line.window, line.dimmed))
            elif holder:
                written[holder].append(line)
        for box, lines in written.items():
            kind = ("button" if lines else "icon") if box.name in ("button", "icon") and not box.called else box.name
            # A menu's item ends with its shortcut, which is no part of its name.
            own = in_rows(lines)[0][:1] if kind == "menuitem" and lines else lines
            captions = (tuple(own),) if kind in WORDED and own else ()
            dimmed = box.rect in self._dimmed or any(line.dimmed for line in lines)
            found.append(Control(kind, box, tuple(lines), captions, places[box], dimmed))
        return _with_menu_marks(found)

    @cached_property
    def _loose(self) -> list[Line]:
        """The lines that are on no control."""
        taken = {line for control in self._bare for line in control.lines}
        return [line for line in self.lines if line not in taken]

    @cached_property
    def _written(self) -> dict[Text, tuple[Line, Control | None]]:
        """Each text, with its first line and its control."""
        found, taken = {}, set[Line]()
        for lines, control in self._pieces():
            if not taken.intersection(lines):
                taken.update(lines)
                if text := words_of(lines, control.kind if control else "text"):
                    found[text] = lines[0], control
        return {text: found[text] for text in in_reading_order(found)}

    def _pieces(self) -> Iterator[tuple[Sequence[Line], Control | None]]:
        for control in self.controls:
            if control.kind in (*WORDED, *TOGGLES) and control.captions:
                yield control.captions[0], control
        for control in self.controls:
            for line in control.lines if control.kind != "area" else ():
                yield (line,), control
        yield from (((line,), None) for line in self.lines)


def _corner(box: Box) -> Rect:
    """Return the part of a control that says which window it is in.

    A dialog may lie over the middle of a text area, which is still in the window behind.
    """
    return Rect(box.rect.x + 4, box.rect.bottom - 6, 1, 1) if box.name == "area" else box.rect


def _with_menu_marks(controls: Sequence[Control]) -> list[Control]:
    """Return the controls with each tick in a menu as a part of its item."""
    items = [each for each in controls if each.kind == "menuitem"]
    marks = {item: each for each in controls if each.kind in TOGGLES and (item := smallest_at(items, each.rect.centre))}
    return [
        replace(each, mark=marks[each].box) if each in marks else each
        for each in controls
        if each not in marks.values()
    ]
