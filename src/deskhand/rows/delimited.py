"""CSV and TSV, whatever the separator and encoding. Nothing is converted: `007` and `1,50` stay as they are written."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator

from deskhand.core.errors import UsageError
from deskhand.core.text import decode_text, encoding_of
from deskhand.rows.grid import MOST_LINES, Cell, Line, Unclear, find_header, tidy

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)")  # as it shows 12 digits or more
_FENCE = re.compile(r"\A```\w*$|^```\n?\n?\Z", re.MULTILINE)  # around a table pasted from a chat
_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|#{3,})")


def read_delimited(data: bytes, source: str, names: Collection[str], encoding: str | None) -> tuple[list[Line], bool]:
    """Return the lines, and whether their encoding was a guess."""
    text, guessed = _decode(data, source, encoding)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text, each, names, source))
    lines = itertools.islice(_lines(text, separator, source), MOST_LINES)
    return [Line(line.number, [_cell(str(cell)) for cell in line.cells]) for line in lines], guessed


def _decode(data: bytes, source: str, encoding: str | None) -> tuple[str, bool]:
    """Return the text, and whether Windows-1252 was a guess."""
    try:
        text = decode_text(data, chosen := encoding or encoding_of(data))
    except LookupError:
        raise UsageError(f"There is no encoding {encoding!r}. Some are utf-8, cp1250, cp1251 and cp932.") from None
    except UnicodeError:
        raise UsageError(
            f"{source} does not seem to be {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. Save it as CSV UTF-8, "
            "or give its --encoding: cp1252 Western, cp1250 Central European, cp1251 Cyrillic, cp932, mac-roman."
        ) from None
    if "\0" in text:
        raise UsageError(f"{source} holds a NUL character, so it is not CSV or TSV text, nor is it a workbook.")
    return _FENCE.sub("", text.removesuffix("\x1a")), chosen == "cp1252" and not encoding


def _lines(text: str, separator: str, source: str) -> Iterator[Line]:
    """Yield the lines that are not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if (line := Line(number, [tidy(cell) for cell in cells])).filled:
                yield line
            number = reader.line_num + 1
    except csv.Error as error:
        problem = "a cell is too long, or a quote" if "limit" in str(error) else "a quote"
        raise UsageError(
            f'{source}, line {number}: {problem} is left open or has text after it. In a quoted cell, write " as "".'
        ) from None


def _fit(text: str, separator: str, names: Collection[str], source: str) -> tuple[int, bool, int, int]:
    """Score a separator: larger for a likelier one. The header decides; under a lone heading, the rows do."""
    lines: list[Line] = []
    with contextlib.suppress(UsageError):  # the right separator's error is raised when the file is read in earnest
        lines.extend(itertools.islice(_lines(text, separator, source), 1000))
    if not lines:
        return 0, False, 0, 0
    matched, index = find_header(lines, names)
    width = len(lines[index].cells)
    fits = not any(any(line.cells[width:]) for line in lines[index:])
    return matched, width > 1 or fits, len(lines), sum(len(line.cells) for line in lines)


def _cell(text: str) -> Cell:
    if kept := _KEPT_AS_TEXT.fullmatch(text):
        return kept[1]
    if _ROUNDED_BY_EXCEL.fullmatch(text):
        return Unclear(f'{text} is a long number that a spreadsheet cut short. Export it as text, or write ="{text}".')
    if "\ufffd" in text:
        return Unclear(f"{text[:60]!r} lost a character in an earlier conversion. Export the file again, as CSV UTF-8.")
    if _ERROR.fullmatch(text):
        return Unclear(f'{text} is a spreadsheet\'s error. Mend the cell, or if that is its text, write ="{text}".')
    return text
