"""Write tables that people open in a spreadsheet. Text from a screen or a file stays text, and is never a formula."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from deskhand.core.errors import ActionError
from deskhand.core.text import printable

# Also after a separator: a spreadsheet that splits on semicolons or tabs starts a cell there, whatever the quotes say.
_FORMULA = re.compile(r"""(^|[;\t\n])(?=[ "]{0,20}[=+\-@＝＋－＠])""")
_NEGATIVE = re.compile(r"-\d[\d,]*(\.\d+)?")
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_MOST_DIGITS = 15


def heading_key(name: object) -> str:
    """Return what is equal for `first_name`, `First Name` and `FIRST-NAME:`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) if isinstance(name, str) else ""


def as_text(cell: str) -> str:
    """Return a cell with an apostrophe wherever a spreadsheet would begin a formula."""
    return _FORMULA.sub(r"\1'", printable(cell.strip()))


def as_csv(lines: Iterable[Sequence[str]], encoding: str = "utf-8-sig") -> bytes:
    """Return the lines as a CSV file. The byte-order mark makes Excel read it as UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue().encode(encoding)


def write_table(path: Path, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Write CSV or xlsx, by the path's ending. `-12.50` stays a number, and `007` text. Raises `OSError`."""
    if path.suffix.lower() == ".csv":
        lines = ([cell if _NEGATIVE.fullmatch(cell) else as_text(cell) for cell in row] for row in (headings, *rows))
        path.write_bytes(as_csv(lines))
    elif path.suffix.lower() == ".xlsx":
        path.write_bytes(_as_workbook(headings, rows))
    else:
        raise ActionError(f"A table is written as .csv or .xlsx, which {path.name} is not.")


def _as_workbook(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    for down, row in enumerate((headings, *rows), 1):
        for across, text in enumerate(row, 1):
            cell = book.worksheets[0].cell(down, across)
            if down > 1 and (number := _NUMBER.fullmatch(text)) and sum(map(str.isdigit, text)) <= _MOST_DIGITS:
                cell.value = float(text) if number[2] else int(text)
                cell.number_format = "0" + re.sub(r"\d", "0", number[2] or "")
            elif text:
                cell.value = printable(text)
                cell.data_type = "s"
    book.save(file)
    return file.getvalue()
