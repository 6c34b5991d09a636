"""From a file to each row's values. The whole file is judged here, so that a doubt stops it before any row runs."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from deskhand.core.documents import read_file
from deskhand.core.errors import UsageError
from deskhand.core.spreadsheets import heading_key
from deskhand.rows.delimited import read_delimited
from deskhand.rows.grid import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, Line, Unclear, find_header

SECRET = "(secret)"
"""What stands for a secret value in all that is written."""

Source = str | Path | Iterable[Mapping[str, object]]

_XLS = b"\xd0\xcf\x11\xe0"
_PROBLEMS_SHOWN = 5
_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|zwischensumme|gesamt|totale|totaal|average|avg|mean|median)\b\W*[\d.,]*"
    r"|\(?\d+ (rows|records)\b.*",
    re.I,
)
_RULE = re.compile(r"[-=_:+ ]{2,}")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True)
class Reading:
    """What a file cannot say about itself."""

    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """From 1, among the rows that hold values."""
    line: int
    """Where it is in the file."""
    values: dict[str, str]
    """By parameter."""
    cells: tuple[str, ...]
    """Under every heading, including those that no parameter takes."""


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: list[Row]
    notices: list[str]


def read_table(
    path: Path | Iterable[Mapping[str, object]],
    params: Mapping[str, str | None],
    reading: Reading | None = None,
    *,
    fixed: Collection[str] = (),
    secret: Collection[str] = (),
) -> Table:
    """Read and check a file of rows.

    `params` maps names to defaults. One whose default is None needs a column, and a value in every row.
    `fixed` names those that have been given one value for all rows. No message quotes a `secret` one.
    """
    params = {name: default for name, default in params.items() if name not in fixed}
    if not params:
        raise UsageError("The routine has no parameter left for a row to fill. Write {{name}} where a value goes.")
    if not isinstance(path, Path):
        return _listed(list(path), params, fixed, secret)
    data, reading, sheet, notices = _read(path), reading or Reading(), None, []
    if data.startswith((b"PK\x03\x04", _XLS)):
        sheet, lines = _read_sheet(data, path, params, reading)
    else:
        lines, guessed = read_delimited(data, str(path), params, reading.encoding)
        if guessed:
            notices.append(f"{path} is not UTF-8, and is read as Windows-1252. If it is not, give its --encoding.")
    source = str(path) if sheet is None else f"{path}, sheet {sheet}"
    if not lines:
        raise UsageError(f"{source} is empty.")
    matched, index = find_header(lines, params)
    if not matched:  # so that the message shows the headings, and not a title
        index = max(range(len(lines[:10])), key=lambda each: len(lines[each].filled))
    header = lines[index]
    columns = _columns(source, header, params, quote=bool(matched or not secret))
    if twice := [name for name in fixed if heading_key(name) in map(heading_key, header.filled)]:
        raise UsageError(f"{twice[0]} is given with --set, and is also a column of {source}. Leave one out.")
    headings = header.filled
    # Joined exports repeat their header. A lone heading could as well be a value, and `_misplaced` asks.
    body = [line for line in lines[index + 1 :] if line.filled != headings or len(headings) == 1]
    if not body or len(body) > MAX_ROWS:
        raise UsageError(f"{source} has {f'more than {MAX_ROWS:,}' if body else 'no'} rows under its header.")
    problems = [*_misplaced(header, lines[:index], body, quote=not secret), *_unclear(body, columns, params, secret)]
    if sheet is None:
        problems = [*_ragged(header, body), *problems]
    if problems:
        raise _refusal(source, problems)
    return _table(header, body, columns, secret, [*notices], params)


def _listed(
    given: Sequence[object], params: Mapping[str, str | None], fixed: Collection[str], secret: Collection[str]
) -> Table:
    """Return a program's own rows, whose values are taken as they are. A row's line is its number."""
    rows = [row for row in given if isinstance(row, Mapping)]
    if not rows or len(rows) < len(given) or len(rows) > MAX_ROWS:
        raise UsageError(f"`each` takes a file, or a list of 1 to {MAX_ROWS:,} mappings from names to values.")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if twice := [name for name in fixed if name in keys]:
        raise UsageError(f"{twice[0]} is given for all rows, and is also in one of them. Leave one out.")
    header = Line(0, list(map(str, keys)))
    columns = _columns("The list of rows", header, params, quote=True)
    defaults = {keys[column]: params[name] for name, column in columns.items()}
    values = ([row.get(key, defaults.get(key)) for key in keys] for row in rows)
    body = [Line(n, ["" if value is None else str(value) for value in row]) for n, row in enumerate(values, 1)]
    if problems := list(_unclear(body, columns, params, secret)):
        raise _refusal("The list of rows", problems)
    return _table(header, body, columns, secret, [], params)


def _table(
    header: Line,
    body: list[Line],
    columns: dict[str, int],
    secret: Collection[str],
    notices: list[str],
    params: Mapping[str, str | None],
) -> Table:
    hidden = {columns[name] for name in secret if name in columns}
    named = [column for column, heading in enumerate(header.cells) if heading]
    rows = [
        Row(
            number,
            line.number,
            {name: _text(line, column) for name, column in columns.items()},
            tuple(SECRET if column in hidden else _text(line, column) for column in named),
        )
        for number, line in enumerate(body, 1)
    ]
    return Table(tuple(_text(header, column) for column in named), rows, [*notices, *_notices(rows, params)])


def _text(line: Line, column: int) -> str:
    cell = line.cells[column] if column < len(line.cells) else ""
    return cell if isinstance(cell, str) else ""


def _read(path: Path) -> bytes:
    data = read_file(path, MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is larger than {MAX_BYTES >> 20} MiB.")
    return data


def _read_sheet(
    data: bytes, path: Path, params: Mapping[str, str | None], reading: Reading
) -> tuple[str | None, list[Line]]:
    """Return the title and lines of the one sheet that has the parameters' columns."""
    from deskhand.rows import other_workbooks, workbook

    is_ods = b"opendocument.spreadsheet" in data[:100]
    read = other_workbooks.read_ods if is_ods else other_workbooks.read_xls if data.startswith(_XLS) else None
    sheets = (read or workbook.read_workbook)(data, str(path), reading.sheet, reading.date_format)
    matched = {title: find_header(lines, params)[0] for title, lines in sheets.items() if lines}
    if not matched:
        return None, []
    enough = min(max(matched.values()), sum(default is None for default in params.values())) or 1
    if len(fitting := [title for title in matched if matched[title] >= enough]) > 1:
        raise UsageError(f"{path} has rows on several sheets: {', '.join(fitting)}. Choose one with --sheet.")
    title = max(matched, key=lambda each: matched[each])
    return title, sheets[title]


def _columns(source: str, header: Line, params: Mapping[str, str | None], *, quote: bool) -> dict[str, int]:
    where, keys = f"{source}, line {header.number}", list(map(heading_key, header.cells))
    if len(keys) > MAX_COLUMNS:
        raise UsageError(f"{where}: there are more than {MAX_COLUMNS:,} columns.")
    spare = {key: cell for key, cell in zip(keys, header.cells, strict=True) if key not in map(heading_key, params)}
    columns, missing = {}, []
    for name, default in params.items():
        if keys.count(key := heading_key(name)) > 1:
            raise UsageError(f"{where}: {keys.count(key)} columns are called {name!r}. Rename all but one.")
        if key in keys:
            columns[name] = keys.index(key)
        elif default is None:
            missing.append(name)
        elif close := difflib.get_close_matches(key, spare, n=1, cutoff=0.8):
            raise UsageError(
                f"{where}: is the column {spare[close[0]]!r} meant for the parameter {name!r}? "
                f"If so, rename it. If not, give the value with --set {name}=..."
            )
    if missing or not columns:
        found = ", ".join(repr(cell[:40]) for cell in header.filled[:20] if isinstance(cell, str))
        found = found if quote else "none of them"
        raise UsageError(
            f"{source} has no column for {', '.join(missing or params)}. Line {header.number} has {found}. "
            "Name the columns after the routine's parameters, or give one value for all rows with --set."
        )
    return columns


def _ragged(header: Line, body: list[Line]) -> Iterator[tuple[int, str]]:
    """Yield the rows that are too wide, as when a separator inside an unquoted value moves the rest one column on."""
    lengths = {len(line.cells) for line in body}
    width = max(column for column, heading in enumerate(header.cells, 1) if heading)
    for line in body:
        longer = len(line.cells) > len(header.cells)
        if longer and (any(line.cells[width:]) or len(lengths) > 1):
            count = f"there are {len(line.cells)} cells under {len(header.cells)} headings"
            yield line.number, f"{count}. Put quotes around a value that holds the separator."


def _misplaced(header: Line, above: list[Line], body: list[Line], *, quote: bool) -> Iterator[tuple[int, str]]:
    """Yield rows that were sorted above the header, and remarks and totals that would be taken for rows."""
    width = len(header.filled)
    if above and above[-1].number == header.number - 1 and len(above[-1].filled) >= width > 1:
        yield (
            above[-1].number,
            "this looks like a row, but is above the header. Move it, or leave an empty line after it.",
        )
    closing = True
    for index, line in reversed(list(enumerate(body))):
        if (width == 1 and line.filled == header.filled) or (width > 1 and _keys(line) == _keys(header)):
            yield line.number, "this repeats the heading. Delete it, or if it is a value, put the heading in capitals."
        first, lone = str(line.filled[0]), len(line.filled) == 1 < width
        apart = 0 < index == len(body) - 1 and line.number > body[-2].number + 1 and len(body[-2].filled) > 1
        # In the middle of a file, with every cell filled, Total may well be a company.
        total = _TOTAL.fullmatch(first)
        closing = closing and bool(total and index)
        sums = closing or (total and (total[1] or len(line.filled) < width or first.endswith(":")))
        ruled = all(_RULE.fullmatch(str(cell)) for cell in line.filled) and (width > 1 or len(first) > 2)
        if sums or ruled or first.startswith("# ") or (lone and (apart or first[0] == "#")):
            said = repr(first[:60]) if quote else "this"
            yield line.number, f"{said} looks like a total or a remark. Delete it, or if it is a row, move it up."


def _keys(line: Line) -> list[str]:
    return list(map(heading_key, line.filled))


def _unclear(
    body: list[Line], columns: dict[str, int], params: Mapping[str, str | None], secret: Collection[str]
) -> Iterator[tuple[int, str]]:
    for line in body:
        if not any(line.cells[column] for column in columns.values() if column < len(line.cells)):
            yield line.number, f"there is nothing under {', '.join(columns)}. Fill the row in, or delete it."
            continue
        for name, column in columns.items():
            cell = line.cells[column] if column < len(line.cells) else ""
            if name in secret and (isinstance(cell, Unclear) or _CONTROL.search(cell)):
                yield line.number, f"{name} cannot be typed as it stands. Store it as plain text, in a row that shows."
            elif isinstance(cell, Unclear):
                yield line.number, f"{name}: {cell.why}"
            elif _CONTROL.search(cell):
                yield line.number, f"{name}: {cell[:60]!r} holds a control character."
            elif not cell and params[name] is None:
                yield (
                    line.number,
                    f'{name} is required, but empty. To allow that, give it the default "" in the routine.',
                )


def _refusal(source: str, problems: list[tuple[int, str]]) -> UsageError:
    first = dict(reversed(problems))  # of each line
    lines = [f"{source}, line {number}: {first[number]}" for number in sorted(first)[:_PROBLEMS_SHOWN]]
    more = f" {len(first):,} lines need mending; these are the first." if len(first) > len(lines) else ""
    return UsageError("\n".join([f"No row was run.{more}", *lines]))


def _notices(rows: list[Row], params: Mapping[str, str | None]) -> Iterator[str]:
    for name, default in params.items():
        if name not in rows[0].values:
            yield f"There is no column for {name}, so every row uses {default!r}."
        elif broken := next((row for row in rows if re.search("[\n\t]", row.values[name])), None):
            yield f"On line {broken.line}, {name} holds a line break or a tab, which is typed as Enter or Tab."
