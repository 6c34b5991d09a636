"""A table that has been read from its top to its end: its headings and its rows, or the cells that cannot be told."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from string import ascii_uppercase

from deskhand.core.documents import suggest
from deskhand.screen import matching
from deskhand.screen.cells import Row
from deskhand.screen.queries import Doubt, Trouble
from deskhand.vision.ocr import Text, join

_MOST_NAMED = 5
_FEWEST_ALIKE = 3
_LIKE_DIGITS = "oOlI|"


@dataclass(frozen=True)
class Sheet:
    headings: list[str]
    cells: list[list[Text | None]]

    @property
    def rows(self) -> list[list[str]]:
        return [[cell.text if cell else "" for cell in row] for row in self.cells]

    def only(self, wanted: Sequence[str]) -> "Sheet":
        """Return it with just these columns. Raises `Trouble`."""
        chosen = []
        for name in wanted:
            if not (found := [n for n, each in enumerate(self.headings) if matching.closeness(each, name)]):
                raise Trouble(f'found no column "{name}"', suggest(name, self.headings))
            chosen.append(found[0])
        return Sheet([self.headings[n] for n in chosen], [[row[n] for n in chosen] for row in self.cells])

    def require_sure(self) -> None:
        """Raise `Doubt`, with its place, if any cell is cut off or cannot be read for certain."""
        doubts = [
            f'"{name}" in row {number}: "{cell.text}" {"is cut off" if cell.cut_off else "cannot be read for certain"}'
            for number, row in enumerate(self.cells, 1)
            for name, cell in zip(self.headings, row, strict=True)
            if cell and (cell.cut_off or cell.unsure)
        ]
        if doubts:
            more = f", and {len(doubts) - _MOST_NAMED:,} more" * (len(doubts) > _MOST_NAMED)
            advice = "Widen the column or enlarge the text, or name the others under `columns`."
            raise Doubt(f"cannot tell {'; '.join(doubts[:_MOST_NAMED])}{more}", advice)


def sheet_of(headings: Sequence[str], rows: Sequence[Row]) -> Sheet:
    """Return the table without its rows' numbers. Under a spreadsheet's letters, the first row is the headings."""
    cells, names = _unwrapped(rows), list(headings)
    lettered = is_lettered(names) and not any(row[-1] for row in cells)
    if len(names) > 1 and not names[0] and (lettered or _are_row_numbers([row[0] for row in cells])):
        names, cells = names[1:], [row[1:] for row in cells]
    if lettered and (cells := [row for row in cells if any(row)]):
        width = max(number for row in cells for number, cell in enumerate(row, 1) if cell)
        names, cells = _as_headings(cells[0][:width]), [row[:width] for row in cells[1:]]
    unique: list[str] = []
    for number, name in enumerate(names, 1):
        unique.append(name if name and name not in unique else f"{name} {number}".strip())
    return Sheet(unique, _borne_out(_without_false_cuts(cells)))


def _as_headings(row: Sequence[Text | None]) -> list[str]:
    """Return a row's words. Among headings that begin with capitals, a doubtful "ltem" is "Item"."""
    capitals = all(cell.text[0].isupper() for cell in row if cell and not cell.unsure)
    texts = [cell.text if cell else "" for cell in row]
    return [re.sub("^l", "I", text) if capitals else text for text in texts]


def _without_false_cuts(cells: list[list[Text | None]]) -> list[list[Text | None]]:
    """Return the cells, of which one is not cut off where most that end just there are whole, as aligned numbers do."""
    columns = [[cell for cell in column if cell] for column in zip(*cells, strict=True)]
    ends = [Counter((cell.rect.right, cell.cut_off) for cell in column) for column in columns]

    def whole(cell: Text | None, own: Counter[tuple[int, bool]]) -> Text | None:
        if not cell or not cell.cut_off or "..." in cell.text:
            return cell
        cut, uncut = (sum(own[cell.rect.right + n, state] for n in (-1, 0, 1)) for state in (True, False))
        return replace(cell, cut_off=uncut < 4 * cut)

    return [list(map(whole, row, ends)) for row in cells]


def _borne_out(cells: list[list[Text | None]]) -> list[list[Text | None]]:
    """Return the cells without the doubts that the rest of their column settles.

    A doubted word is sure if the column surely has it, and none of its rivals. A code such as "order10276" is sure if
    just one of its readings has the shape that nearly all of the column has, and the others differ only in look-alikes
    or have letters that the column has not.
    """
    columns = [[cell for cell in column if cell] for column in zip(*cells, strict=True)]
    known = [{cell.text for cell in column if not cell.unsure} for column in columns]
    shapes = [Counter(_shape(cell.text) for cell in column).most_common(1) for column in columns]
    usual = [
        s[0][0] if s and s[0][1] >= max(_FEWEST_ALIKE, 0.7 * len(c)) else ""
        for s, c in zip(shapes, columns, strict=True)
    ]

    def settled(cell: Text | None, sure: set[str], shape: str) -> Text | None:
        if not cell or not cell.unsure:
            return cell
        readings = {cell.text, *cell.others}
        if not any(map(str.isdigit, cell.text)):
            return replace(cell, unsure=readings & sure != {cell.text})
        fitting = [each for each in readings if _shape(each) == shape]
        rivals = [each for each in cell.others if set(_shape(each)) <= set(f"{shape}9-{_LIKE_DIGITS}")]
        if len(fitting) == 1 and all(matching.looks_same(each, fitting[0]) for each in (cell.text, *rivals)):
            return replace(cell, text=fitting[0], unsure=False)
        return cell

    return [list(map(settled, row, known, usual)) for row in cells]


def _shape(text: str) -> str:
    return re.sub(r"\d+", "9", text).removeprefix("-")


def is_lettered(headings: Sequence[str]) -> bool:
    """Return whether the columns are a spreadsheet's A, B and C. A lone letter is easily misread, so most will do."""
    named = [each.upper() for each in headings[bool(headings and not headings[0]) :]]
    return len(named) > 2 and sum(a == b for a, b in zip(named, ascii_uppercase, strict=False)) > 0.7 * min(
        len(named), 26
    )


def _are_row_numbers(column: Sequence[Text | None]) -> bool:
    return sum(bool(cell and cell.text == str(number)) for number, cell in enumerate(column, 1)) >= 0.8 * len(column)


def _unwrapped(rows: Sequence[Row]) -> list[list[Text | None]]:
    """Return the rows with the lines of a cell that wraps put together. They stand closer than two rows do."""
    whole = [b.y - a.y for a, b in pairwise(rows) if all(a.cells) and all(b.cells)]
    gaps = whole or [b.y - a.y for a, b in pairwise(rows)]
    least = 0.8 * (median(whole) if whole else sorted(gaps)[len(gaps) * 3 // 4]) if gaps else 0
    found: list[list[Text | None]] = []
    for before, row in zip([None, *rows], rows, strict=False):
        if before and row.y - before.y < least and not (all(before.cells) and all(row.cells)):
            pairs = zip(found[-1], row.cells, strict=True)
            found[-1] = [replace(join([a, b]), words=()) if a and b else a or b for a, b in pairs]
        else:
            found.append(list(row.cells))
    return found
