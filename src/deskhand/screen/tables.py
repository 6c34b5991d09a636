"""Which cells form a table's rows and columns. Trees and list boxes are tables too, often of one column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deskhand.core.geometry import Rect, bounds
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

    @cached_property
    def columns(self) -> list[tuple[int, int]]:
        """The left and right of each: of the headings, and of the stretches that cells under no heading cover."""
        headed = [(each.x, each.right) for each in self.spans]
        others: list[tuple[int, int]] = []
        for rect in sorted(line.rect for line in (*self.head, *self.lines)):
            if any(min(right, rect.right) - max(left, rect.x) > 0 for left, right in headed):
                continue
            if others and rect.x < others[-1][1]:
                others[-1] = others[-1][0], max(others[-1][1], rect.right)
            else:
                others.append((rect.x, rect.right))
        return sorted(headed + others)

    @property
    def headings(self) -> list[str]:
        """Empty for a table that has none."""
        return [cell.text if cell else "" for cell in self._by_column(self.head)] if self.head else []

    @cached_property
    def cells(self) -> list[list[Text | None]]:
        """Row by row, with None for an empty cell."""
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


def find_tables(frames: Sequence[Rect], controls: Sequence[Control], lines: Sequence[Line]) -> list[Table]:
    """Return the tables of one window. One with no frame is known by its headings or its cells, and its columns."""
    headings, places = [each for each in controls if each.kind == "heading"], list(frames)
    # A form lines up too, but its rows have something to fill in.
    inputs = [each.rect for each in controls if each.kind in INPUTS[:-1]]
    free = [
        line
        for line in lines
        if not any(
            rect.is_level_with(line.rect) and rect.grow(8 * rect.height).contains(line.rect.centre) for rect in inputs
        )
    ]
    seeds = [line for each in headings for line in each.lines] + [
        line for line in free if line.box.chance("cell") > _MAY_BE_CELL
    ]
    for seed in seeds:
        frame = next((place for place in places if place.contains(seed.rect.centre)), None)
        if not frame and (
            grid := _grid_around(seed, [each for each in free if not any(p.contains(each.rect.centre) for p in places)])
        ):
            places.append(grid)
    tables = (_table(place, headings, lines, framed=place in frames) for place in places)
    return [table for table in tables if table]


def _table(place: Rect, headings: Sequence[Control], lines: Sequence[Line], *, framed: bool) -> Table | None:
    top = next(iter(in_rows(each for each in headings if place.grow(each.rect.height).contains(each.rect.centre))), [])
    place = bounds([place, *(each.rect for each in top)])
    rows = in_rows(line for line in lines if place.contains(line.rect.centre))
    if top:
        own = [line for each in top for line in each.lines]
        head = next((row for row in rows if any(line in own for line in row)), [])
        # The numbers of a spreadsheet's rows are headings too, but of no column.
        head = head if len(own) > 1 or len(head) == 1 else []
    else:
        unlike = not framed and len(rows) > 2 and max(line.box.chance("cell") for line in rows[0]) < _MAY_BE_CELL
        head = rows[0] if unlike else []
    cells = [line for row in rows[rows.index(head) + 1 if head else 0 :] for line in row]
    if not head and not any(line.box.chance("cell") > _MAY_BE_CELL for line in cells):
        return None
    return Table(place, tuple(head), tuple(cells), tuple(each.rect for each in top) if head else (), framed)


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
