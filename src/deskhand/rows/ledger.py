"""Where each row of a table stands: finished, in doubt, or still to run. It knows nothing of how rows are run."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from deskhand.core.outcomes import RunResult, Status, Usage
from deskhand.core.paths import user_folder
from deskhand.core.text import count
from deskhand.rows.progress import Entry, ProgressFile
from deskhand.rows.results import RowResult, RowsResult
from deskhand.rows.table import SECRET, Row, Table
from deskhand.runs.timeline import Timeline


def files_for(rows: Path, routine: str, env: Mapping[str, str]) -> tuple[Path, Path]:
    """Return the progress file and the usual results file.

    Each routine has its own, so two can work through one table.
    """
    rows = rows.resolve()
    folder = rows.parent
    if not os.access(folder, os.W_OK):
        folder = user_folder("data", env) / "rows" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    name = f"{rows.stem[:100]}.{routine[:100]}"
    return folder / f"{name}.progress.jsonl", folder / f"{name}.results.csv"


class Ledger:
    def __init__(
        self,
        table: Table,
        progress: ProgressFile,
        routine: str,
        fixed: Mapping[str, str],
        redact: Callable[[str], str],
        secret: Collection[str] = (),
    ) -> None:
        """`fixed` are the values given for all rows: with other ones, the same rows are new work."""
        self._table, self._progress, self._fixed, self._redact = table, progress, fixed, redact
        self._routine, self._secret = routine, secret
        self._entries: dict[int, Entry] = {}
        self._ended: list[RowResult] = []
        self.results: dict[int, RowResult] = {}
        """By row number. A row without one is still to run."""
        self.doubts: list[Row] = []
        self.last_sent = next((entry for entry in reversed(progress.entries.values()) if entry.sent), None)
        for row, earlier in zip(table.rows, progress.match([self._values(row) for row in table.rows]), strict=True):
            if not earlier:
                continue
            entry = self._entries[row.number] = earlier.entry
            if entry.result and entry.finished and earlier.same and entry.routine == routine:
                self.results[row.number] = self._of(row, entry.result, skipped=True)
            elif entry.sent:
                self.doubts.append(row)
                self.results[row.number] = self.without_run(row, "unknown", _doubt(entry, routine), entry.run_dir)

    def to_run(self) -> list[Row]:
        return [row for row in self._table.rows if row.number not in self.results]

    def known(self) -> Iterator[tuple[Row, RowResult]]:
        return ((row, self.results[row.number]) for row in self._table.rows if row.number in self.results)

    def notices(self, desktop: str) -> Iterator[str]:
        if skipped := [self._entries[result.row] for result in self.results.values() if result.skipped]:
            others = sorted({entry.desktop for entry in skipped} - {desktop})
            where = f" (on {', '.join(others[:3])}, not this desktop)" if others else ""
            yield f"Skipping {count(len(skipped), 'row')} finished earlier{where}. To run every row anew, use --again."
        slots = {entry.slot for entry in self._entries.values()}
        if gone := sum(entry.sent for slot, entry in self._progress.entries.items() if slot not in slots):
            rows = count(gone, "row")
            yield f"The file no longer has {rows} begun earlier. A row whose values were edited is a new row."

    def release(self, row: Row) -> None:
        """Record that a person said to run a doubtful row again."""
        del self.results[row.number]

    def confirm(self, row: Row) -> None:
        """Record that a person said that a doubtful row went through."""
        entry = self._entries[row.number]
        about = {"run_id": Path(entry.run_dir).name, "run_dir": entry.run_dir}
        result = RunResult(status="succeeded", answer="A person said that it went through.", **about)
        now = {"values": self._values(row), "routine": self._routine, "result": result}
        self._progress.record(entry.model_copy(update=now))
        self.results[row.number] = self._of(row, result, skipped=True)

    def begin(self, row: Row, run_dir: Path, desktop: str) -> None:
        """Record that a row has begun. This must return before the row's run can act."""
        slot = self._entries[row.number].slot if row.number in self._entries else self._progress.new_slot()
        where = {"routine": self._routine, "desktop": desktop, "run_dir": str(run_dir.absolute())}
        entry = Entry.model_validate({"slot": slot, "values": self._values(row), **where})
        self._progress.record(entry)
        self._entries[row.number] = entry

    def end(self, row: Row, timeline: Timeline) -> bool:
        """Record how a row has ended, and return whether it may have sent input."""
        assert timeline.result
        self.note(row, timeline.result)
        entry = self._entries.pop(row.number).ended(timeline)
        self._progress.record(entry)
        return entry.sent

    def note(self, row: Row, result: RunResult) -> None:
        self.results[row.number] = self._of(row, result)
        self._ended.append(self.results[row.number])

    def without_run(self, row: Row, status: Status, error: str | None, run_dir: str = "") -> RowResult:
        return self._of(row, RunResult(status=status, error=error, run_id=Path(run_dir).name, run_dir=run_dir))

    def summary(self, halt: tuple[Status, str | None] | None, results_file: Path | None) -> RowsResult:
        """Return the result of all rows.

        `halt` is why the rows were left, if they were. Steps and usage count this start alone.
        """
        left = self.to_run()
        for row in left:
            self.results[row.number] = self.without_run(row, "cancelled", "Not run.")
        rows = tuple(result for _, result in self.known())
        bad = [row for row in (*self._ended[::-1], *rows) if row.status not in ("succeeded", "dry_run")]
        decisive = (bad or [row for row in (*self._ended[::-1], *rows[::-1]) if row.run_id] or rows)[0]
        status, error = halt or (decisive.status, f"Row {decisive.row}: {decisive.error}" if bad else None)
        unrun = {row.number for row in left}
        counts = Counter("not run" if r.row in unrun else "finished earlier" if r.skipped else r.status for r in rows)
        tally = f"{count(len(rows), 'row')}: {', '.join(f'{n:,} {what}' for what, n in counts.items())}."
        if outcomes := Counter(row.outcome for row in rows if row.outcome):
            tally += f" Outcomes: {', '.join(f'{n:,} {name}' for name, n in outcomes.items())}."
        listed = [f"Row {r.row}: {r.answer}" for r in self._ended[:1] if r.status == "dry_run"]
        verdicts = {row.verified for row in rows}
        return RowsResult(
            status=status,
            verified=False if False in verdicts else True if verdicts == {True} else None,
            answer="\n".join([*listed, tally]),
            error=error and self._redact(error),
            steps=sum(row.steps for row in self._ended),
            usage=sum((row.usage for row in self._ended), Usage()),
            run_id=decisive.run_id,
            run_dir=decisive.run_dir,
            rows=rows,
            results_file=results_file and str(results_file),
        )

    def _values(self, row: Row) -> dict[str, str]:
        return self._stored({**self._fixed, **row.values})

    def _stored(self, values: Mapping[str, str]) -> dict[str, str]:
        return {name: SECRET if name in self._secret else self._redact(value) for name, value in values.items()}

    def _of(self, row: Row, result: RunResult, *, skipped: bool = False) -> RowResult:
        own = {"row": row.number, "line": row.line, "params": self._stored(row.values), "skipped": skipped}
        return RowResult.model_validate(dict(result) | own)


def _doubt(entry: Entry, routine: str) -> str:
    if entry.routine != routine:
        return f"It was entered earlier with {entry.routine}, which may be this routine in another place."
    if entry.finished:
        return f"A row much like it was entered earlier: {describe(entry.values)}."
    ending = f"It ended as {entry.result.status}" if entry.result else "It was cut off"
    return f"{ending}, and may have been partly or wholly entered."


def describe(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value[:60]!r}" for name, value in list(values.items())[:6])
