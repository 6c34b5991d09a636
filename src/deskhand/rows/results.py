"""A result for each row, and the CSV file that people open to see them."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from deskhand.core.outcomes import RunResult
from deskhand.core.spreadsheets import as_csv, as_text
from deskhand.rows.table import Row
from deskhand.runs.files import private, write_private


class RowResult(RunResult):
    """A row that was not reached is `cancelled`, and has no run."""

    row: int
    line: int
    params: dict[str, str]
    skipped: bool = False
    """True if it had finished before this start. The rest is then the earlier run's result."""


class RowsResult(RunResult):
    """A batch's result, `succeeded` only if every row has. The run that it names decided the status."""

    rows: tuple[RowResult, ...]
    results_file: str | None = None

    def to_dict(self) -> dict[str, Any]:
        alone = self.model_copy(update={"rows": ()})
        return RunResult.to_dict(alone) | {"rows": [row.to_dict() for row in self.rows]}


class ResultsFile:
    """The CSV of results. Methods raise `OSError`. Nothing reads it back, so people may edit or delete it."""

    def __init__(
        self,
        path: Path,
        headings: Sequence[str],
        reads: Sequence[str],
        redact: Callable[[str], str],
        outcomes: bool = False,
    ) -> None:
        """`headings` are the row file's own, and `reads` names the values that the routine reads from the screen."""
        self.path, self._reads, self._redact, self._outcomes = path, reads, redact, outcomes
        first, last = ["row", "status", *["outcome"] * outcomes], ["verified", "error", "run_dir"]
        read = [f"{name} (read)" if name in (*first, *last) else name for name in reads]
        taken = {name.casefold() for name in (*first, *read, *last)}
        self._header = [*first, *(f"{h} (given)" if h.casefold() in taken else h for h in headings), *read, *last]

    def write(self, results: Iterable[tuple[Row, RunResult]]) -> None:
        write_private(self.path, as_csv(map(self._safe, [self._header, *(self._cells(*each) for each in results)])))

    def append(self, row: Row, result: RunResult) -> None:
        with open(self.path, "ab", opener=private) as file:
            file.write(as_csv([self._safe(self._cells(row, result))], "utf-8"))

    def _cells(self, row: Row, result: RunResult) -> list[str]:
        values = ((result.values or {}).get(name, "") for name in self._reads)
        read = [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values]
        first = [str(row.number), result.status, *[result.outcome or ""] * self._outcomes]
        verified = {True: "yes", False: "no", None: ""}[result.verified]
        return [*first, *row.cells, *read, verified, result.error or "", result.run_dir]

    def _safe(self, line: Sequence[str]) -> list[str]:
        return [as_text(self._redact(cell)) for cell in line]
