"""ods and xls files, with each cell as it is shown."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import xlrd
from defusedxml.ElementTree import fromstring

from deskhand.core.errors import UsageError
from deskhand.rows.grid import MAX_COLUMNS, Cell, Line, Unclear, tidy
from deskhand.rows.number_formats import format_cell
from deskhand.rows.workbook import HIDDEN, MAX_UNPACKED, chosen_sheets, reading_as

_REGIONAL = {14: "mm-dd-yy", 22: "m/d/yy h:mm"}
"""Excel's built-in formats that follow the computer's region."""


def read_ods(data: bytes, source: str, sheet: str | None, date_format: str | None) -> dict[str, list[Line]]:
    """Return the lines of an ods file's sheets. The format stores the text that each cell shows."""
    with reading_as("an ods workbook with no password", source):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if archive.getinfo("content.xml").file_size > MAX_UNPACKED:
                raise UsageError(f"{source} unpacks to more than {MAX_UNPACKED >> 20} MiB.")
            tables = fromstring(archive.read("content.xml")).iterfind(".//{*}spreadsheet/{*}table")
        return chosen_sheets({_said(each, "name"): _ods_lines(each) for each in tables}, source, sheet)


def read_xls(data: bytes, source: str, sheet: str | None, date_format: str | None) -> dict[str, list[Line]]:
    with reading_as("an xls workbook with no password", source):
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
        sheets = [each for each in book.sheets() if sheet or not each.visibility]
        return chosen_sheets({each.name: _xls_lines(each, date_format) for each in sheets}, source, sheet)


def _line(number: int, cells: list[Cell], hidden: bool) -> Line:
    while cells and not cells[-1]:
        cells.pop()
    return Line(number, [cell and HIDDEN for cell in cells] if hidden else cells)


def _ods_lines(table: Element) -> Iterator[Line]:
    number = 1
    for row in table.iterfind(".//{*}table-row"):
        cells: list[Cell] = []
        for cell in row:
            text = tidy("\n".join(map(_ods_text, cell.iterfind("{*}p"))))
            failed = "error" in cell.attrib.values() or text.startswith("###")
            times = min(int(_said(cell, "number-columns-repeated") or 1), MAX_COLUMNS - len(cells))
            cells += [Unclear(f"it holds the error {text[:60]}.") if failed else text] * times
        times, hidden = int(_said(row, "number-rows-repeated") or 1), _said(row, "visibility") not in ("", "visible")
        yield from (_line(number + n, cells, hidden) for n in range(times if any(cells) else 0))
        number += times


def _ods_text(element: Element) -> str:
    own = {"s": " " * min(int(_said(element, "c") or 1), 1000), "tab": "\t", "line-break": "\n"}
    inner = "".join(_ods_text(child) + (child.tail or "") for child in element)
    return own.get(element.tag.rpartition("}")[2], (element.text or "") + inner)


def _said(element: Element, attribute: str) -> str:
    return next((value for name, value in element.attrib.items() if name.endswith(f"}}{attribute}")), "")


def _xls_lines(sheet: Any, date_format: str | None) -> Iterator[Line]:
    for index in range(sheet.nrows):
        if any(cells := [_xls_cell(cell, sheet.book, date_format) for cell in sheet.row(index)[:MAX_COLUMNS]]):
            yield _line(index + 1, cells, index in sheet.rowinfo_map and sheet.rowinfo_map[index].hidden)


def _xls_cell(cell: Any, book: Any, date_format: str | None) -> Cell:
    value, key = cell.value, book.xf_list[cell.xf_index].format_key
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return Unclear(f"it holds the error {xlrd.error_text_from_code[value]}.")
    if cell.ctype == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(value, book.datemode)
    value = bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else value
    text = format_cell(value, _REGIONAL.get(key) or book.format_map[key].format_str, date_format) if value != "" else ""
    return tidy(text) if isinstance(text, str) else text
