"""Say what lies at a point, in as few words as pick it out.

Each description is tried on the screen that it came from, by the code that will play it. It gains a kind, a row, a
heading or a number only when it needs one, or when the row is what the step is about.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from deskhand.core.geometry import Point, Rect, merge_overlapping
from deskhand.learning.wording import Wording
from deskhand.locators import locate
from deskhand.locators.pictures import Legend, Picture
from deskhand.routines import template
from deskhand.routines.forms import Target
from deskhand.screen.canvas import canvases
from deskhand.screen.parts import FIELDS, INPUTS, TOGGLES, Control, smallest_at
from deskhand.screen.queries import Found, Miss
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import match
from deskhand.vision.ocr import Text

_ID = re.compile(r"(?<![\d.,:/-])\d{3,}(?![\d.,:/-])")
_ICON = 28
"""How far from a click an icon may reach."""
_FARTHEST_PICTURED = 500

UNDESCRIBED = Target()
"""Stands where nothing on the screen says what was clicked. A routine with it is refused until it is filled in."""


@dataclass(frozen=True)
class Aim:
    target: Target
    found: Found


class Describer:
    """A maker of targets for the points of one screen."""

    def __init__(self, snapshot: Snapshot, wording: Wording) -> None:
        self._snapshot, self._wording = snapshot, wording
        self._texts = [t for t in snapshot.texts if t.confidence >= 0.5 and not wording.is_private(t.text)]
        self._fixed = [text for text in self._texts if text.kind not in INPUTS]
        openings = [text.text.split()[0] for text in snapshot.texts]
        self._shared = {word for word in openings if openings.count(word) > 1}

    def point(
        self, at: Point, effects: Sequence[Rect], *, for_keys: bool = False, clicks: int = 1, tooltip: str = ""
    ) -> Aim | None:
        """Describe a click at a point.

        `for_keys`: the keyboard is used next, so a click that did nothing else was there to give the focus.
        """
        control = self._snapshot.control_at(at)
        if control and control.kind in TOGGLES and (aim := self.toggle(control)):
            return aim
        if control and control.kind in (*FIELDS, "list"):  # never by the value that it holds
            return self.input(control, at if clicks < 3 else None)
        lines = [each for each in self._texts if each.rect.grow(2).contains(at)]
        links = [link for each in lines for link in self._snapshot.links_in(each) if link.rect.grow(2).contains(at)]
        if links and (aim := self._singled_out(Target(text=self._wording.name(links[0].text)), links[0].rect)):
            return aim
        in_document = bool(control and control.kind == "area")
        for line in (line for line in lines[:1] if line.kind == "text"):
            lit = [rect for rect in effects if rect.contains(at) and rect.height < 3 * line.rect.height]
            selects = clicks == 2 and any(rect.width < line.rect.width - line.rect.height for rect in lit)
            if aim := self._word(at, line, clicks, for_keys or in_document, selects):
                return aim
        if for_keys and not control and (aim := self._blank_box(at)):
            return aim
        if control and in_document and not (lines and not for_keys):
            return self._in_area(control, at)
        if (text := self._text_at(at, control, effects)) and (aim := self._worded(text)):
            return aim
        return (
            self._pictured(at, control, tooltip)
            or (self._after_caption(at) if for_keys else None)
            or self._on_canvas(at)
        )

    def place(self, at: Point) -> Aim | None:
        """Return just this point, as for an end of a drag."""
        if not self._snapshot.control_at(at) and not any(text.rect.grow(2).contains(at) for text in self._texts):
            return self._on_canvas(at) or ((aim := self._pictured(at, None)) and _exactly(aim, at))
        return (aim := self.point(at, [])) and _exactly(aim, at)

    def scrolled(self, at: Point, moved: Sequence[Rect]) -> Aim | None:
        """Return a list by one of its headings, or else by its nearest words that stay where they are."""
        tables = [each.rect for each in self._snapshot.tables if each.framed and each.rect.contains(at)]
        if not tables:  # a page is scrolled wherever there is room
            return None
        still = [t for t in self._fixed if not any(rect.intersect(t.rect).area for rect in moved)]
        plain = [
            t
            for t in still
            if len(t.text) > 2 and not t.cut_off and self._wording.steady(t.text) == t.text.strip(" :.")
        ]
        nearest = sorted(
            plain, key=lambda text: (not tables[0].contains(text.rect.centre), math.dist(text.rect.centre, at))
        )
        return next(filter(None, (self._from(text, at, "") for text in nearest[:5])), None)

    def input(self, box: Control, at: Point | None = None) -> Aim | None:
        """Return a field, a list or an area. A click inside a date, or on a field's own button, keeps its place."""
        base = [Target(kind="field" if box.kind in FIELDS else box.kind)]
        if box.caption and self._is_caption(box.caption):
            kind = "" if box.kind in FIELDS else box.kind
            base.insert(0, Target(label=self._wording.name(box.caption.text), kind=kind))
        aim = next(filter(None, (self._singled_out(each, box.rect) for each in base)), None)
        return _exactly(aim, at) if aim and at and box.kind in FIELDS and not box.is_empty else aim

    def toggle(self, box: Control) -> Aim | None:
        name = box.caption and self._name(box.caption)
        return self._singled_out(Target(text=name, kind=box.kind), box.rect) if name else None

    def _word(self, at: Point, line: Text, clicks: int, for_caret: bool, selects: bool) -> Aim | None:
        """Return one word of a line, if it matters where in the line the click was.

        So it does if it selects the word or sets the caret, or if the line may be several things read as one: a menu
        bar, or a sentence with a link in it.
        """
        spread = any(b.rect.x - a.rect.right > 0.75 * line.rect.height for a, b in pairwise(line.words))
        prose = len(line.words) > 3 and self._snapshot.role(line) == "text"
        whole = template.names(self._wording.seen(line.text)) and not for_caret
        if not (selects and line.words) and (
            len(line.words) < 2
            or whole
            or self._snapshot.role(line) == "title"
            or not (spread or prose or (for_caret and self._snapshot.role(line) != "cell"))
        ):
            return None
        word = min(line.words, key=lambda each: max(each.rect.x - at.x, at.x - each.rect.right))
        name = self._wording.seen(word.text.strip(".,;:!?()\"'"))
        aim = self._singled_out(Target(text=name, kind="word"), word.rect) if name else None
        return _exactly(aim, at) if aim and for_caret and clicks == 1 else aim

    def _in_area(self, area: Control, at: Point) -> Aim | None:
        """Describe a click in a text area.

        The middle of an empty one will do. In another, the caret goes where the click does.
        """
        aim = self.input(area)
        return _exactly(aim, at) if aim and (area.lines or not area.caption) else aim

    def _blank_box(self, at: Point) -> Aim | None:
        """Return a field that is not made out, by the caption that leads to its box."""
        captions = sorted(filter(self._is_caption, self._fixed), key=lambda text: math.dist(text.rect.centre, at))
        targets = (Target(label=self._wording.name(text.text)) for text in captions[:6])
        aims = (Aim(each, found) for each in targets if (found := self._finds(each, Rect.around(at, 2, 2))))
        return next(aims, None)

    def _after_caption(self, at: Point) -> Aim | None:
        """Return a field that is not made out, by the words just before it."""
        row = [
            t
            for t in self._fixed
            if t.kind == "text" and abs(t.rect.centre.y - at.y) < t.rect.height and t.rect.right < at.x
        ]
        caption = max(row, key=lambda text: text.rect.right, default=None)
        near = caption and at.x - caption.rect.right < 30 * caption.rect.height and self._is_caption(caption)
        return self._from(caption, at, "area") if caption and near else None

    def _from(self, text: Text, at: Point, kind: str) -> Aim | None:
        offset = Point(at.x - text.rect.centre.x, at.y - text.rect.centre.y)
        target = Target(text=self._wording.name(text.text), kind=kind, offset=offset)
        found = self._finds(target, text.rect)
        return Aim(replace(target, at=found.rect), found) if found else None

    def _on_canvas(self, at: Point) -> Aim | None:
        window = self._snapshot.window_at(at)
        canvas = min(
            (rect for rect in canvases(self._snapshot) if rect.contains(at)), key=lambda r: r.area, default=None
        )
        if not canvas or (window and not window.rect.grow(4).holds(canvas)):
            return None
        aim = self._singled_out(Target(kind="canvas"), canvas)
        offset = Point(at.x - canvas.centre.x, at.y - canvas.centre.y)
        return aim and replace(aim, target=replace(aim.target, offset=offset, at=canvas))

    def _text_at(self, at: Point, control: Control | None, effects: Sequence[Rect]) -> Text | None:
        def distance(text: Text) -> tuple[bool, float]:
            return not text.rect.grow(2).contains(at), math.dist(text.rect.centre, at)

        if control and control.kind not in (*INPUTS, "slider", "scrollbar"):
            own = [text for text in self._texts if self._snapshot.owner(text) == control]
            return min(own, key=lambda text: (text != control.caption, distance(text)), default=None)
        # A row of a list or a menu answers a click anywhere along it, and lights up to say so.
        lit = [rect for rect in effects if rect.contains(at) and rect.height < 70]
        row = [t for t in self._texts if any(rect.grow(3).contains(t.rect.centre) for rect in lit)]
        under = [text for text in self._texts if text.rect.grow(text.rect.height // 2).contains(at)]
        level = [t for t in self._texts if t.rect.y - 3 <= at.y < t.rect.bottom + 3 and self._is_blank(t.rect, at)]
        chosen = [text for text in row if template.names(self._wording.seen(text.text))] or under
        if not chosen and not self._icon_at(at):
            chosen = row or (level if effects else [])
        return min(chosen, key=distance, default=None)

    def _is_blank(self, text: Rect, at: Point) -> bool:
        """Return whether the click is a little to the right of the words, on the same plain background."""
        way = Rect.between(text.right + 2, text.y, at.x + 1, text.bottom)
        return 0 < way.width < 20 * text.height and match.contrast(self._snapshot.frame.pixels[way.slices]) < 40

    def _worded(self, text: Text) -> Aim | None:
        owner = self._snapshot.owner(text)
        kind = owner.kind if owner else "text"
        rect = owner.rect if owner and kind in (*FIELDS, *TOGGLES) else text.rect
        name = self._name(text)
        # The value of a parameter is likely to be in a heading or a search field too.
        needs_kind = kind in TOGGLES or (template.names(name) and kind != "button")
        return self._singled_out(Target(text=name, kind=kind if needs_kind else ""), rect, kind)

    def _pictured(self, at: Point, control: Control | None, tooltip: str = "") -> Aim | None:
        rect = control.rect.grow(2) if control and control.kind in TOGGLES else self._icon_at(at)
        rect = rect or (control.rect if control and control.kind == "icon" else None)
        if not rect or any(
            self._wording.is_private(t.text) for t in self._snapshot.texts if t.rect.intersect(rect).area
        ):
            return None
        rect = rect.intersect(self._snapshot.frame.size.rect)
        legend = Legend(naming=(), parts=(rect,), subject=rect, point=rect.centre)
        aim = self._singled_out(Target(image=Picture.cut(self._snapshot.frame, legend)), rect)
        if aim and tooltip and not self._wording.is_private(tooltip) and not (aim.target.row or aim.target.nth):
            return replace(aim, target=replace(aim.target, tooltip=self._wording.name(tooltip), at=rect))
        return aim

    def _icon_at(self, at: Point) -> Rect | None:
        """Return the marks at a point that stand clear of everything else. A border that runs on is not one of them."""
        around = Rect.around(at, 2 * _ICON, 2 * _ICON).intersect(self._snapshot.frame.size.rect)
        pixels = self._snapshot.frame.pixels[around.slices].astype(np.int16)
        marks = (np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2) > 40).astype(np.uint8)
        _, _, blobs, _ = cv2.connectedComponentsWithStats(marks)
        rects = [Rect(around.x + x, around.y + y, w, h) for x, y, w, h, _ in blobs[1:].tolist()]
        free = [rect.grow(2) for rect in rects if rect.intersect(around.grow(-1)) == rect]
        hit = [rect for rect in merge_overlapping(free) if rect.grow(8).contains(at) and rect.area >= 80]
        return min(hit, key=lambda rect: math.dist(rect.centre, at), default=None)

    def _singled_out(self, base: Target, rect: Rect, kind: str = "") -> Aim | None:
        for target in self._refinements(base, rect, kind):
            if found := self._finds(target, rect):
                return Aim(self._completed(target, found), found)
        return None

    def _refinements(self, base: Target, rect: Rect, kind: str) -> Iterator[Target]:
        kinds = [base, *([replace(base, kind=kind)] if kind and not base.kind else [])]
        others = [t for t in self._fixed if not t.rect.intersect(rect).area and t.kind != "button"]
        others = [text for text in others if self._name(text) not in base.naming]
        row = sorted((t for t in others if t.rect.is_level_with(rect)), key=self._telling)
        # Even the only Delete on the screen is the wrong one in another invoice's row.
        heads = [text for text in row if text.rect.x < rect.x and abs(text.rect.centre.y - rect.centre.y) <= 4]
        about = (
            []
            if base.label or base.kind in ("canvas", "word") or template.names(base.text)
            else [t for t in heads if self._telling(t)[0] < 3]
        )
        yield from (replace(each, row=self._name(text)) for text in about[:2] for each in kinds)
        yield from kinds
        row = [] if base.kind in ("canvas", "word") else row
        row.sort(key=lambda text: (self._telling(text)[0], text.rect.x > rect.x, abs(text.rect.x - rect.x)))
        yield from (replace(each, row=self._name(text)) for text in row for each in kinds)
        holders = (smallest_at(self._snapshot.groups, rect.centre), self._snapshot.window_at(rect.centre))
        titles = [each.title.rpartition(" - ")[2] for each in holders if each and not each.title.endswith("...")]
        titles = [title for title in titles if title and self._wording.steady(title) == title]
        yield from (replace(each, within=title) for title in titles for each in kinds)
        above = sorted((t for t in others if t.rect.y < rect.y), key=lambda t: math.dist(t.rect.centre, rect.centre))
        above = sorted(above[:6], key=lambda text: self._telling(text)[0])
        yield from (replace(each, near=self._name(text)) for text in above for each in kinds)
        alike = locate.candidates(kinds[-1].filled(self._wording.values), self._snapshot)
        yield from (replace(kinds[-1], nth=n, of=len(alike)) for n in range(1, len(alike) + 1))

    def _telling(self, text: Text) -> tuple[int, int]:
        """Rank words: lowest for those most likely to say which row was meant."""
        signs = [template.names(self._wording.seen(text.text)), self._wording.in_task(text.text), _ID.search(text.text)]
        return next((rank for rank, sign in enumerate(signs) if sign), 3), text.rect.x

    def _name(self, text: Text) -> str:
        """Return the words as a target's name, with what is cut off left open."""
        name = self._wording.name(text.text.partition("...")[0] if text.cut_off else text.text, self._shared)
        return f"{name}*" if text.cut_off and not name.endswith("*") else name

    def _finds(self, target: Target, rect: Rect) -> Found | None:
        try:
            found = locate.by_reading(target.filled(self._wording.values), self._snapshot)
        except Miss:
            return None
        return found if found.rect.intersect(rect).area else None

    def _completed(self, target: Target, found: Found) -> Target:
        """Return the target with its place, its neighbours and its picture."""
        frame, naming = self._snapshot.frame, target.filled(self._wording.values).naming
        neighbours = self._neighbours(found)
        shown = [_with_margin(rect) for rect in found.evidence]
        if target.image:
            shown.append(found.rect)
        elif found.kind in (*FIELDS, "list"):  # its far end, which holds no text, shows that it is still there
            shown.append(Rect(found.rect.right - 4, found.rect.y - 2, 8, found.rect.height + 4))
        if not found.evidence and not target.image:
            shown = []
        # A parameter's value says well enough which screen this is, and its neighbours are other values.
        named = template.names(" ".join(target.naming)) or target.row or target.near or target.within
        around = () if named or target.kind == "word" else tuple(neighbours)
        first = next(iter(neighbours.values()), None)
        near = first and math.dist(first.rect.centre, found.point) < _FARTHEST_PICTURED
        picture = None
        if parts := tuple(rect.intersect(frame.size.rect) for rect in shown):
            beside = _with_margin(first.rect).intersect(frame.size.rect) if first and near else None
            legend = Legend(
                naming=naming, parts=parts, neighbour=beside, subject=found.rect, point=found.point, around=around
            )
            picture = Picture.cut(frame, legend)
            rivals = len(locate.sightings(frame, picture, picture.parts[0])) - 1
            picture = Picture.cut(frame, legend.model_copy(update={"rivals": max(0, rivals)}))
        return replace(target, image=picture, neighbours=() if picture or target.kind == "canvas" else around)

    def _neighbours(self, found: Found) -> dict[str, Text]:
        """Return the two nearest, and the nearest that the task speaks of or else the heading."""
        own = [found.rect, *found.evidence]
        own += [each.rect for each in self._snapshot.controls if each.kind == "area"]  # a document is no landmark
        texts = [
            t for t in self._fixed if not (t.unsure or t.cut_off) and not any(t.rect.intersect(r).area for r in own)
        ]
        texts = [text for text in texts if self._snapshot.role(text) != "cell"]  # nor are the entries of a list
        steady = {text: self._wording.steady(text.text) for text in texts}
        texts = [text for text in texts if len(re.findall(r"[^\W\d]", steady[text])) > 2]
        nearest = sorted(texts, key=lambda text: math.dist(text.rect.centre, found.point))
        spoken = [text for text in nearest if self._wording.in_task(steady[text])]
        chosen: dict[str, Text] = {}
        for text in [*nearest[:2], *(spoken or texts)[:1]]:
            chosen.setdefault(steady[text], text)
        return chosen

    def _is_caption(self, text: Text) -> bool:
        """Return whether the text can name a field.

        The end of a sentence that happens to stand over a field is not its name.
        """
        rect = text.rect
        above = Rect(rect.x, rect.y - rect.height, rect.width, rect.height // 2)
        wrapped = any(t.rect.intersect(above).area and len(t.text.split()) > 3 for t in self._snapshot.texts)
        prose = len(text.text.split()) > 7 or text.text.endswith(".") or (wrapped and not text.text[:1].isupper())
        stump = len(text.text) < 2 and text.text.islower()
        return not (prose or stump) and not self._wording.is_private(text.text)


def _exactly(aim: Aim, point: Point) -> Aim:
    """Return the aim at this point, and not at the middle of the thing."""
    away = Point(point.x - aim.found.point.x, point.y - aim.found.point.y)
    if aim.target.offset or max(map(abs, away)) <= 4:
        return aim
    anchor = aim.found.evidence[-1] if aim.target.text else aim.found.rect
    away = Point(point.x - anchor.centre.x, point.y - anchor.centre.y)
    return replace(aim, target=replace(aim.target, offset=away, at=anchor))


def _with_margin(words_rect: Rect) -> Rect:
    """Return the place, widened so that a further word on either side would show in it."""
    side = max(4, round(0.7 * words_rect.height))
    return Rect(words_rect.x - side, words_rect.y - 1, words_rect.width + 2 * side, words_rect.height + 2)
