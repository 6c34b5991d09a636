"""xlsx files. A formula gives the value that was stored with it: nothing is calculated here."""

import contextlib
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from defusedxml.ElementTree import iterparse
from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from deskhand.core.documents import suggest
from deskhand.core.errors import UsageError
from deskhand.rows.grid import MAX_COLUMNS, MAX_ROWS, MOST_LINES, Cell, Line, Unclear, tidy
from deskhand.rows.number_formats import format_cell

MAX_UNPACKED = 200 << 20
_LAST_ROW = 1 << 20
HIDDEN = Unclear("the row is hidden or filtered out. Show it to have it run, or delete it.")
_NO_VALUE = Unclear("its formula has no stored value. Open the workbook in a spreadsheet, recalculate, and save it.")


def read_workbook(data: bytes, source: str, sheet: str | None, date_format: str | None) -> dict[str, list[Line]]:
    """Return the named sheet, or else every visible one."""
    # The warnings are about features that reading values does not need.
    with reading_as("an xlsx workbook", source), warnings.catch_warnings(action="ignore"):
        never_calculated = _check_archive(data, source)
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        sheets = [each for each in book.worksheets if sheet is not None or each.sheet_state == "visible"]
        return chosen_sheets({s.title: _lines(s, never_calculated, date_format) for s in sheets}, source, sheet)


@contextlib.contextmanager
def reading_as(kind: str, source: str) -> Iterator[None]:
    """Turn whatever the zip, XML and number parsers raise into a `UsageError`."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"{source} cannot be read as {kind}: {str(error)[:200]}") from None


def chosen_sheets(sheets: Mapping[str, Iterator[Line]], source: str, sheet: str | None) -> dict[str, list[Line]]:
    """Read the named sheet, or else all of them."""
    titles = [title for title in sheets if sheet is None or title.casefold() == sheet.casefold()]
    if sheet is not None and not titles:
        raise UsageError(f"{source} has no sheet {sheet!r}. {suggest(sheet, sheets)}")
    return {title: list(itertools.islice(sheets[title], MOST_LINES)) for title in titles}


def _check_archive(data: bytes, source: str) -> bool:
    """Return whether a program wrote the workbook and left its formulas for a spreadsheet to work out."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise UsageError(f"{source} unpacks to more than {MAX_UNPACKED >> 20} MiB.")
        if "xl/workbook.xml" not in archive.namelist():
            raise UsageError(f"{source} is not a workbook. Save it as xlsx or CSV.")
        return bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))


def _lines(sheet: Any, never_calculated: bool, date_format: str | None) -> Iterator[Line]:
    hidden, uncalculated, merged = _survey(sheet, never_calculated)
    sheet.reset_dimensions()  # some exporters state a size of one cell
    above: list[Cell] = []
    for number, row in enumerate(itertools.islice(sheet.iter_rows(), _LAST_ROW), 1):
        cells = [_cell(cell, date_format) for cell in row[:MAX_COLUMNS]]
        replaced: dict[int, Cell] = dict.fromkeys(uncalculated.get(number, ()), _NO_VALUE)
        if any(cells):  # a cell that is merged downwards shows its value beside each of its rows
            replaced |= {column: above[column] for column in merged.get(number, ()) if column < len(above)}
        for column, cell in replaced.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = cell
        if any(cells):
            above = cells
            yield Line(number, [cell and HIDDEN for cell in cells] if number in hidden else cells)


def _cell(cell: Any, date_format: str | None) -> Cell:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Unclear(f"it holds the error {cell.value}.")
    value = unescape(cell.value).replace("\r\n", "\n") if isinstance(cell.value, str) else cell.value
    text = format_cell(value, cell.number_format, date_format)
    return tidy(text) if isinstance(text, str) else text


def _survey(sheet: Any, never_calculated: bool) -> tuple[set[int], dict[int, list[int]], dict[int, list[int]]]:
    """Return hidden rows; and by row, the columns of formulas without a value, and of cells merged from above.

    openpyxl tells of these only when it holds a whole workbook in memory, and then twice over for the formulas.
    """
    hidden, uncalculated, merged = set(), dict[int, list[int]](), dict[int, list[int]]()
    number, room = 0, MAX_ROWS * 10
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}row"):
                number, column = int(element.get("r", number + 1)), 0
                if element.get("hidden") in ("1", "true"):
                    hidden.add(number)
                for cell in element:
                    column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                    if cell.find("{*}f") is not None and not _has_value(cell, never_calculated):
                        uncalculated.setdefault(number, []).append(column - 1)
                element.clear()
            elif element.tag.endswith("}mergeCell"):
                left, top, _, bottom = (edge or 1 for edge in range_boundaries(element.get("ref")))
                if (room := room - abs(min(bottom, number) - top)) < 0:
                    raise ValueError("too many of its cells are merged")
                for row in range(top + 1, min(bottom, number) + 1):
                    merged.setdefault(row, []).append(left - 1)
    return hidden, uncalculated, merged


def _has_value(cell: Any, never_calculated: bool) -> bool:
    value = cell.findtext("{*}v")
    if never_calculated and value in ("0", ""):  # what such programs put in a value's place
        return False
    return bool(value) or (value == "" and cell.get("t") == "str")
