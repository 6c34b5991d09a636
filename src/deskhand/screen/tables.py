"""Which cells form a table's rows and columns. Trees and list boxes are tables too, often of one column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.screen.fields import is_pale
from deskhand.screen.parts import INPUTS, Control, Line, in_rows, words_of
from deskhand.vision.ocr import Text

_MAY_BE_CELL = 0.3


@dataclass(frozen=True, eq=False)
class Table:
    rect: Rect
    head: tuple[Line, ...]
    lines: tuple[Line, ...]
    """The cells."""
    spans: tuple[Rect, ...] = ()
    """The places of its headings, where they are drawn as wide as their columns."""
    framed: bool = False
    rules: tuple[int, ...] = ()
    """Where a line runs down between its cells."""

    @cached_property
    def columns(self) -> list[tuple[int, int]]:
        """The left and right of each: of the headings, and of the stretches that cells under no heading cover."""
        alone = [each for each in self.spans if sum(each.contains(line.rect.centre) for line in self.head) <= 1]
        headed = [part for each in alone for part in self._parted(each)]
        others: list[tuple[int, int]] = []
        for rect in sorted(line.rect for line in (*self.head, *self.lines)):
            if any(min(right, rect.right) - max(left, rect.x) > 0 for left, right in headed):
                continue
            if others and rect.x < others[-1][1]:
                others[-1] = others[-1][0], max(others[-1][1], rect.right)
            else:
                others.append((rect.x, rect.right))
        return self._paired(sorted(headed + others))

    def _parted(self, span: Rect) -> list[tuple[int, int]]:
        """Return a heading's span cut at each rule with cells on both sides, such as that after the rows' numbers."""
        own = [line.rect for line in self.lines if span.x <= line.rect.centre.x < span.right]
        left, right = (self._at_a_rule(x, span.height // 2) for x in (span.x, span.right))
        sides = [left]
        for x in self.rules:
            if (
                any(sides[-1] < rect.centre.x < x for rect in own)
                and x < right
                and any(x < rect.centre.x for rect in own)
            ):
                sides.append(x)
        return list(pairwise([*sides, right]))

    def _at_a_rule(self, x: int, reach: int) -> int:
        """Return the side of a heading, which is found only roughly, moved to any rule that is near."""
        return min((rule for rule in self.rules if abs(rule - x) <= reach), key=lambda rule: abs(rule - x), default=x)

    def _paired(self, columns: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Join cells that have no heading with a heading beside them that has no cells, as right-aligned numbers do."""
        named, filled = ({column_of(line.rect, columns) for line in lines} for lines in (self.head, self.lines))
        found = dict(enumerate(columns))
        for number in sorted(filled - named):
            beside = [each for each in (number - 1, number + 1) if each in named - filled]
            gaps = {
                each: max(columns[each][0] - columns[number][1], columns[number][0] - columns[each][1])
                for each in beside
            }
            if beside and (number or len(beside) == len(columns) - 1):
                other = min(beside, key=lambda each: gaps[each])
                found[other] = min(found[other][0], found[number][0]), max(found[other][1], found.pop(number)[1])
                filled.add(other)
        return sorted(found.values())

    @property
    def headings(self) -> list[str]:
        """Empty for a table that has none."""
        return [cell.text if cell else "" for cell in self._by_column(self.head)] if self.head else []

    @cached_property
    def cells(self) -> list[list[Text | None]]:
        """The cells row by row, with None for an empty one."""
        return list(filter(any, map(self._by_column, in_rows(self.lines))))

    @property
    def rows(self) -> list[list[str]]:
        return [[cell.text if cell else "" for cell in row] for row in self.cells]

    def _by_column(self, row: Sequence[Line]) -> list[Text | None]:
        places = [column_of(line.rect, self.columns) for line in row]
        return [
            words_of(line for line, at in zip(row, places, strict=True) if at == n) for n in range(len(self.columns))
        ]


def column_of(rect: Rect, columns: Sequence[tuple[int, int]]) -> int:
    """Return which column a line is in. A spreadsheet's text runs over into the next, and belongs where it starts."""
    start = min(rect.right, rect.x + 2 * rect.height)
    overlaps = [
        (min(right, start) - max(left, rect.x), min(right, rect.right) - max(left, rect.x)) for left, right in columns
    ]
    return max(
        range(len(columns)),
        key=lambda number: overlaps[number] if overlaps[number][1] > 0 else (min(overlaps[number][1], 0) - 1000, 0),
    )


def find_tables(
    frame: Frame, frames: Sequence[Rect], controls: Sequence[Control], lines: Sequence[Line]
) -> list[Table]:
    """Return the tables of one window: under each row of headings, in each other frame, and where cells form a grid."""
    tables: list[Table] = []

    def is_free(rect: Rect) -> bool:
        return not any(each.rect.grow(min(rect.height, 30) // 2).contains(rect.centre) for each in tables)

    for run in sorted(_runs([each for each in controls if each.kind == "heading"]), key=len, reverse=True):
        if is_free(bounds([each.rect for each in run])) and (table := _headed(frame, run, frames, lines)):
            tables += [table] * all(each.rect.intersect(table.rect).area < each.rect.area / 2 for each in tables)
    for place in frames:
        own = [line for line in lines if place.contains(line.rect.centre)]
        if all(is_free(line.rect) for line in own) and (table := _plain(place, own, framed=True)):
            tables.append(table)
    # A form lines up too, but its rows have something to fill in.
    inputs = [
        each.rect.grow(8 * each.rect.height)._replace(y=each.rect.y, height=each.rect.height)
        for each in controls
        if each.kind in INPUTS[:-1]
    ]
    loose = [line for line in lines if not any(rect.contains(line.rect.centre) for rect in inputs)]
    for seed in (line for line in loose if line.box.chance("cell") > _MAY_BE_CELL and is_free(line.rect)):
        free = [line for line in loose if is_free(line.rect)]
        grid = _grid_around(seed, free)
        if grid and (table := _plain(grid, [line for line in free if grid.contains(line.rect.centre)], framed=False)):
            tables.append(table)
    return tables


def _runs(headings: Sequence[Control]) -> Iterator[list[Control]]:
    """Yield the headings that stand side by side. Those of a spreadsheet's rows are numbers, and head no column."""
    for row in in_rows(headings):
        starts = [n for n in range(1, len(row)) if row[n].rect.x - row[n - 1].rect.right > 8 * row[n].rect.height]
        for start, end in pairwise([0, *starts, len(row)]):
            if any(each.lines and not each.name.isdigit() for each in row[start:end]):
                yield row[start:end]


def _headed(frame: Frame, run: Sequence[Control], frames: Sequence[Rect], lines: Sequence[Line]) -> Table | None:
    """Return the table under a run of headings.

    A frame's sides are often misplaced, so the headings say how wide the table is.
    """
    top = bounds([each.rect for each in run])
    around = [each for each in frames if each.grow(top.height).contains(top.centre) and each.bottom > top.bottom + 10]
    outer = min(around, key=lambda each: each.area, default=None)
    right = max(top.right, outer.right) if outer else top.right + top.height
    named = next(line for each in run for line in each.lines).rect
    below = [line for line in lines if line.rect.centre.y > named.bottom + 2 and line.rect.x < right]
    below = [line for line in below if not outer or line.rect.centre.y < outer.bottom]
    rows = in_rows(line for line in below if line.rect.right > top.x + 2)
    if not outer:  # it goes on for as long as its rows follow closely, and look like rows
        rows = _until_a_gap(in_rows(line for line in below if line.rect.right > top.x - 3 * top.height), named)
    elif (last := _before_a_footer(rows)) < len(rows):
        outer, rows = outer._replace(height=rows[last][0].rect.y - rows[last][0].rect.height - outer.y), rows[:last]
    if rows and len(rows[0]) > 2 and all(is_pale(frame, line.rect) for line in rows[0]):
        top, rows = top.union(bounds([line.rect for line in rows[0]]).grow(4)), rows[1:]  # a row of filters
    # To its left may be the rows' numbers or a heading that was missed, which keep to its rows, or a side bar.
    reach = min(outer.x if outer else top.x, top.x - 3 * top.height)
    left = [line for line in below if reach <= line.rect.x and line.rect.right <= top.x + 2]
    kept = [line for line in left if any(line.rect.is_level_with(row[-1].rect) for row in rows)]
    kept = kept if len(in_rows(kept)) > 0.7 * max(len(rows), len(in_rows(left))) else []
    cells = list(dict.fromkeys([*(line for row in rows for line in row if line.rect.right > top.x + 2), *kept]))
    place = bounds([top, *(line.rect.grow(3) for line in cells)])
    place = (
        Rect.between(place.x, top.y, outer.right, outer.bottom)
        if outer and outer.right > top.right - top.height
        else place
    )
    head = [line for line in lines if line.rect.is_level_with(named) and place.x <= line.rect.centre.x < place.right]
    if len(run) == 1 and not outer and len(cells) < 2:
        return None
    spans = tuple(each.rect._replace(y=top.y, height=top.height) for each in run)
    return Table(place, tuple(head), tuple(cells), spans, bool(outer), _rules(frame, cells))


def _until_a_gap(rows: Sequence[list[Line]], heading: Rect) -> list[list[Line]]:
    kept: list[list[Line]] = []
    for row in rows:
        above = kept[-1][0].rect if kept else heading
        if row[0].rect.centre.y - above.centre.y > 4.5 * max(heading.height, row[0].rect.height):
            break
        if (
            len(row) == 1
            and row[0].box.chance("cell") < _MAY_BE_CELL
            and not (row[0].text and row[0].text.text.isdigit())
        ):
            break
        kept.append(row)
    return kept


def _before_a_footer(rows: Sequence[list[Line]]) -> int:
    """Return how many rows are the table's. A frame that is too tall takes in what is out of step, and no cells."""
    middles = [row[0].rect.centre.y for row in rows]
    for number in range(3, len(rows)):
        widest = max(b - a for a, b in pairwise(middles[:number]))
        unlike = all(line.box.chance("cell") < _MAY_BE_CELL for line in rows[number])
        if unlike and middles[number] - middles[number - 1] > 1.25 * widest:
            return number
    return len(rows)


def _rules(frame: Frame, cells: Sequence[Line]) -> tuple[int, ...]:
    if not cells:
        return ()
    place = bounds([line.rect for line in cells]).grow(4)
    grey = frame.pixels[place.slices][:, :, 1].astype(np.int16)
    return tuple((np.flatnonzero((np.abs(np.diff(grey)) > 8).mean(axis=0) > 0.85) + max(0, place.x) + 1).tolist())


def _plain(place: Rect, lines: Sequence[Line], *, framed: bool) -> Table | None:
    """Return a table with no headings that look like buttons. In a grid, a first row that is no cells heads it."""
    rows = in_rows(lines)
    unlike = not framed and len(rows) > 2 and max(line.box.chance("cell") for line in rows[0]) < _MAY_BE_CELL
    head, cells = rows[0] if unlike else [], [line for row in rows[unlike:] for line in row]
    if not any(line.box.chance("cell") > _MAY_BE_CELL for line in cells):
        return None
    return Table(place, tuple(head), tuple(cells), (), framed)


def _grid_around(seed: Line, lines: Sequence[Line]) -> Rect | None:
    """Return the place of the rows above and below a line, for as long as they follow closely and keep to columns."""
    rows = in_rows(lines)
    start = next((number for number, row in enumerate(rows) if seed in row), None)
    if start is None:
        return None
    kept = [rows[start]]
    for others in (rows[start + 1 :], rows[:start][::-1]):
        last = rows[start]
        for row in others:
            aligned = [
                line for line in row if any(_in_one_column(line.rect, each.rect) for known in kept for each in known)
            ]
            close = abs(row[0].rect.centre.y - last[0].rect.centre.y) < 4.5 * max(line.rect.height for line in last)
            if not close or len(aligned) < 2:
                break
            kept.append(last := row)
    shared = [
        line
        for row in kept
        for line in row
        if sum(any(_in_one_column(line.rect, each.rect) for each in other) for other in kept) > 1
    ]
    return bounds([line.rect for line in shared]).grow(2) if len(kept) > 1 and shared else None


def _in_one_column(one: Rect, other: Rect) -> bool:
    return min(one.right, other.right) > max(one.x, other.x)
