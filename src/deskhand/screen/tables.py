"""Which cells form a table's rows and columns. Trees and list boxes are tables too, often of one column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deskhand.core.geometry import Rect, bounds
from deskhand.screen.parts import Control, Line, in_rows, words_of
from deskhand.vision.ocr import Text


@dataclass(frozen=True, eq=False)
class Table:
    rect: Rect
    heading_controls: tuple[Control, ...]
    lines: tuple[Line, ...]

    @cached_property
    def columns(self) -> list[tuple[int, int]]:
        """The left and right of each: of the headings, and of the stretches that cells under no heading cover."""
        headed = [(each.rect.x, each.rect.right) for each in self.heading_controls]
        others: list[tuple[int, int]] = []
        for rect in sorted(line.rect for line in self.lines):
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
        names = {each.rect.x: each.name for each in self.heading_controls}
        return [names.get(left, "") for left, _ in self.columns] if names else []

    @cached_property
    def cells(self) -> list[list[Text | None]]:
        """Row by row, with None for an empty cell."""
        rows = [
            [words_of(line for line in row if self._column(line.rect) == n) for n in range(len(self.columns))]
            for row in in_rows(self.lines)
        ]
        return [row for row in rows if any(row)]

    @property
    def rows(self) -> list[list[str]]:
        return [[cell.text if cell else "" for cell in row] for row in self.cells]

    def _column(self, rect: Rect) -> int:
        """A spreadsheet's text runs over into the next column, and belongs to the one where it starts."""
        start = min(rect.right, rect.x + 2 * rect.height)
        overlaps = [
            (min(right, start) - max(left, rect.x), min(right, rect.right) - max(left, rect.x))
            for left, right in self.columns
        ]
        return overlaps.index(max(overlaps))


def find_tables(frames: Sequence[Rect], headings: Sequence[Control], loose: Sequence[Line]) -> list[Table]:
    """Return the tables of one window. One with no frame is known by its row of headings."""
    places = list(frames)
    for row in _heading_rows(headings):
        top = bounds([each.rect for each in row])
        if frame := next((frame for frame in places if frame.grow(top.height).contains(top.centre)), None):
            places[places.index(frame)] = frame.union(top)
        elif len(row) > 1:
            places.append(_with_its_rows(top, loose))
    tables = []
    for place in places:
        rows = _heading_rows([each for each in headings if place.contains(each.rect.centre)])
        own = rows[0] if rows and (len(rows[0]) > 1 or len(rows) == 1) else []
        below = max((each.rect.centre.y for each in own), default=place.y - 1)
        numbers = [line for each in headings if each not in own for line in each.lines]  # of a spreadsheet's rows
        cells = [line for line in [*loose, *numbers] if place.contains(line.rect.centre) and line.rect.y > below]
        if own or any(line.role == "cell" for line in cells):
            tables.append(Table(place, tuple(own), tuple(cells)))
    return tables


def _heading_rows(headings: Sequence[Control]) -> list[list[Control]]:
    rows: list[list[Control]] = []
    for row in in_rows(headings):
        for n, each in enumerate(row):
            if not n or each.rect.x - row[n - 1].rect.right > 6 * each.rect.height:
                rows.append([])
            rows[-1].append(each)
    return rows


def _with_its_rows(top: Rect, loose: Sequence[Line]) -> Rect:
    """Return the headings' place, taken down for as long as rows of cells follow one another."""
    place = top
    for row in in_rows(
        line for line in loose if top.x <= line.rect.centre.x < top.right and line.rect.y > top.centre.y
    ):
        found = bounds([line.rect for line in row])
        if found.y - place.bottom > 3 * found.height or max(line.box.chance("cell") for line in row) < 0.2:
            break
        place = place.union(found)
    return place
