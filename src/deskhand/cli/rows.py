"""`deskhand play --each ROWS`."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

from deskhand.cli.output import print_json, say, tell
from deskhand.core.errors import UsageError
from deskhand.core.text import one_line

if TYPE_CHECKING:
    from deskhand.api.routines import PlayOptions
    from deskhand.api.rows import Batch, Verdict
    from deskhand.rows.results import RowResult, RowsResult

_VERDICTS: "dict[str, Verdict]" = {
    **{"y": "again", "yes": "again", "n": "leave", "no": "leave", "s": "leave", "skip": "leave"},
    **{"d": "done", "done": "done", "a": "done", "all": "done"},
}


@Parameter(name="*", group="Rows")
@dataclass(frozen=True, kw_only=True)
class RowFileFlags:
    each: Path | None = None
    """Play once for each row of this CSV, TSV, xlsx, xls or ods file."""
    sheet: str | None = None
    """Which sheet of a workbook holds the rows."""
    encoding: str | None = None
    """The encoding of a CSV file that is not Unicode or Windows-1252, such as cp1251."""
    date_format: str | None = None
    """How to type a workbook's dates where they follow the computer's region, such as dd/mm/yyyy."""
    keep_going: bool = False
    """Go on after a row that halted half-way. For routines whose first steps work from any screen."""


@Parameter(name="*", group="Rows")
@dataclass(frozen=True, kw_only=True)
class RowFlags(RowFileFlags):
    results: Path | None = None
    """The results file. Default: beside the rows."""
    again: bool = False
    """Run every row. Without it, those that an earlier start has finished are skipped."""


def play_rows(
    routine: Path, rows: RowFlags, params: Mapping[str, str], options: "PlayOptions", *, verbose: bool
) -> "Batch":
    """Return the rows, checked and ready to run, with the terminal following them."""
    from deskhand.api.routines import batch

    if not rows.each:
        raise UsageError("--sheet, --encoding, --date-format, --results, --keep-going and --again go with --each ROWS.")
    terminal = _Terminal()
    given: Any = {**options, **asdict(rows), "approver": terminal.keyboard.approve}
    if not (verbose or options.get("dry_run")):
        given["on_event"] = None
    return batch(routine, params, listener=terminal, **given)


class _Terminal:
    def __init__(self) -> None:
        from deskhand.cli.ask import Keyboard

        self.keyboard = Keyboard()
        self._for_all: Verdict | None = None
        self._count = self._total = self._ended = 0
        self._began = 0.0

    def notice(self, message: str) -> None:
        _tell(one_line(message), "yellow")

    def starting(self, count: int, total: int) -> None:
        self._count, self._total, self._began = count, total, time.monotonic()

    def ended(self, result: "RowResult") -> None:
        self._ended += 1
        seconds = (time.monotonic() - self._began) / self._ended * (self._count - self._ended)
        left = f"  (about {timedelta(seconds=round(seconds))} left)" if seconds >= 10 and result.success else ""
        ending = ": ".join(filter(None, [result.status, one_line(result.outcome or "")]))
        line = f"Row {result.row} of {self._total}  {ending}  {_values(result)}{left}"
        _tell(line, "" if result.success else "red")
        if result.error:
            _tell(f"  {one_line(result.error)}", "red")

    async def ask(self, result: "RowResult") -> "Verdict":
        from deskhand.cli.ask import discard_typeahead
        from deskhand.runs.reports import REPORT

        if self._for_all:
            return self._for_all
        discard_typeahead()
        tell(f"Row {result.row} (line {result.line}): {_values(result)}", "bold")
        tell(f"  {one_line(result.error or '')}\n  Report: {Path(result.run_dir, REPORT)}")
        question = "Run it again? [y]es, [n]o and leave it unknown, it is [d]one, [a]ll such rows are done:"
        while (line := await self.keyboard.ask(question)) is not None:
            if verdict := _VERDICTS.get(line.lower()):
                self._for_all = verdict if line.lower() in ("a", "all") else None
                return verdict
        tell("There is nobody to ask, so such rows are left unknown.", "yellow")
        self._for_all = "leave"
        return "leave"


def _values(result: "RowResult") -> str:
    from deskhand.rows.ledger import describe

    return one_line(describe(result.params), 100)


def _tell(text: str, style: str) -> None:
    with contextlib.suppress(OSError):  # a closed terminal must not stop rows that were left to run
        tell(text, style)


def print_rows(result: "RowsResult", as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
        return
    say(result.status, "bold " + ("green" if result.success else "yellow" if result.status == "dry_run" else "red"))
    say(result.answer or "")
    if result.error:
        say(result.error, "red")
    if result.results_file:
        say(f"Results: {result.results_file}")
