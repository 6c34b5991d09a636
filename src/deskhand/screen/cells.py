"""The rows that one frame shows of a table whose columns are known, cell for cell.

An empty cell and a lost sign both look like good readings. So each cell's ink is held against what was read there.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deskhand.core.geometry import Rect, bounds
from deskhand.screen.parts import INPUTS, TOGGLES, Line, in_rows, words_of
from deskhand.screen.snapshot import Snapshot
from deskhand.screen.tables import column_of
from deskhand.vision.detector import Box
from deskhand.vision.ocr import Text

Span = tuple[int, int]
"""A column's left and right."""

_INK = 60


class Row(NamedTuple):
    y: int
    """Of its middle."""
    cells: tuple[Text | None, ...]


def rows_in(snapshot: Snapshot, view: Rect, columns: Sequence[Span], *, ruled: bool) -> list[Row]:
    """Return the rows in a part of the screen. With `ruled`, a column's span is its width, and not just its words'."""
    hints = [each.rect for each in snapshot.controls if each.kind in INPUTS and each.is_empty and each.lines]
    lines = [
        line
        for line in snapshot.lines
        if view.intersect(line.rect).width and view.y <= line.rect.centre.y < view.bottom
        if not any(rect.contains(line.rect.centre) for rect in hints)
    ]
    found = []
    for row in in_rows(lines):
        pieces = [piece for line in row for piece in (_parted(line, columns) if ruled else [line])]
        band, places = _band(row), [column_of(line.rect, columns) for line in pieces]
        cells = tuple(
            _cell(snapshot, [line for line, at in zip(pieces, places, strict=True) if at == number], band, span, row)
            for number, span in enumerate(columns)
        )
        if middles := sorted(cell.rect.centre.y for cell in cells if cell):  # of the ink, which is exact
            found.append(Row(middles[len(middles) // 2], cells))
    return found


def _band(row: Sequence[Line]) -> Rect:
    """Return the height of a row's words, by their middles, since some have tails and some have none."""
    middle = int(np.median([line.rect.centre.y for line in row]))
    height = max(line.rect.height for line in row)
    return Rect(0, middle - height // 2, 1, height)


def _parted(line: Line, columns: Sequence[Span]) -> list[Line]:
    """Return a line cut where one column's words end and the next one's begin."""
    own = line.rect
    edges = [left for left, _ in columns[1:] if own.x + own.height / 2 < left < own.right - own.height / 2]
    words = line.text.words if edges and line.text else ()
    gaps = [(before.rect.right, after.rect.x) for before, after in pairwise(words)]
    cuts = [
        gap for gap in gaps if gap[1] - gap[0] > 0.3 * own.height and any(gap[0] - 2 <= x <= gap[1] + 2 for x in edges)
    ]
    sides = [own.x, *(x for gap in cuts for x in gap), own.right]
    rects = [own._replace(x=left, width=right - left) for left, right in zip(sides[::2], sides[1::2], strict=True)]
    return [replace(line, box=replace(line.box, rect=rect)) for rect in rects] if cuts else [line]


def _cell(snapshot: Snapshot, own: Sequence[Line], band: Rect, span: Span, row: Sequence[Line]) -> Text | None:
    place = Rect.between(span[0], band.y, span[1], band.bottom).intersect(snapshot.frame.size.rect)
    boxes = [
        each for each in snapshot.found.controls if each.name in (*TOGGLES, "icon") and place.contains(each.rect.centre)
    ]
    marks = _unread_ink(snapshot, place, [*(line.rect for line in row), *(box.rect for box in boxes)])
    if own:
        whole = bounds([line.rect for line in own])
        for mark in sorted(marks, key=lambda each: abs(each.centre.x - whole.centre.x)):
            whole = whole.union(mark) if mark.grow(band.height // 2).intersect(whole).area else whole
        if whole != own[0].rect:
            own = [replace(own[-1], box=replace(own[-1].box, rect=whole))]
    elif marks:
        own = [Line(Box(bounds(marks), "cell"), snapshot.read)]
    if not (text := words_of(own)) and (toggle := next((box for box in boxes if box.name in TOGGLES), None)):
        chance = toggle.chance("checked")
        return Text("true" if chance > 0.5 else "false", toggle.rect, unsure=0.15 < chance < 0.85)
    # Numbers that are aligned to the right stand as near the edge as words that it cuts, but those fill the column.
    if text and text.cut_off and "..." not in text.text and text.rect.x - span[0] > 1.5 * band.height:
        return replace(text, cut_off=False)
    return text


def _unread_ink(snapshot: Snapshot, place: Rect, known: Sequence[Rect]) -> list[Rect]:
    """Return the marks in a cell that are no part of what is known there, and that keep to the height of its line."""
    around = Rect(place.x, place.y - 3, place.width, place.height + 6).intersect(snapshot.frame.size.rect)
    if around.width < 4 or around.height < 8:
        return []
    grey = snapshot.frame.pixels[around.slices][:, :, 1].astype(np.int16)
    marks = np.abs(grey - np.median(grey[::2, ::2])) > _INK
    marks[marks.mean(axis=1) > 0.7] = False  # a rule
    inked = np.asarray(marks[2:-2].any(axis=0))
    for rect in known:
        inked[max(0, rect.x - 2 - around.x) : max(0, rect.right + 2 - around.x)] = False
    found = []
    for left, right in np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist():
        rows = np.flatnonzero(marks[:, left:right].any(axis=1))
        if rows[0] > 0 and rows[-1] < around.height - 1 and left > 0 and right < around.width and right - left > 1:
            found.append(Rect.between(around.x + left, place.y, around.x + right, place.bottom))
    return found
