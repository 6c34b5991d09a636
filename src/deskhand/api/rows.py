"""A routine, once for each row of a file. Each row is a run of its own; all share one connection and one claim."""

import asyncio
import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Protocol

from deskhand.api.routines import RoutineJob, routine_setup
from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.control.claim import claim
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.outcomes import Halt, RunResult, Status
from deskhand.routines import Routine
from deskhand.routines.rows.ledger import Ledger, files_for
from deskhand.routines.rows.leftovers import text_left_behind
from deskhand.routines.rows.progress import Progress, open_progress
from deskhand.routines.rows.results import ResultsFile, RowResult, RowsResult
from deskhand.routines.rows.table import Reading, Row, read_table
from deskhand.settings import Options
from deskhand.vision.marks import masked

HALTS_IN_A_ROW = 3
"""After this many, the fault is more likely the application's than the rows'."""

Verdict = Literal["again", "done", "leave"]


@dataclass(frozen=True, kw_only=True)
class Plan:
    routine: Routine
    rows: Path
    params: Mapping[str, str] = field(default_factory=dict)
    """For all rows."""
    reading: Reading = field(default_factory=Reading)
    results: Path | None = None
    keep_going: bool = False
    again: bool = False
    strict: bool = False
    heal: bool = False


class Follower(Protocol):
    """Whoever is told of the rows as they go."""

    def notice(self, message: str) -> None: ...

    def starting(self, count: int, total: int) -> None:
        """`count` of the file's `total` rows are about to run."""

    def ended(self, result: RowResult) -> None: ...

    async def ask(self, result: RowResult) -> Verdict:
        """About a row that may have been entered already."""


class Batch:
    def __init__(self, plan: Plan, options: Options, follower: Follower) -> None:
        """Blocks. Whatever is wrong with the set-up or with any row raises `UsageError` here."""
        self._plan, self._follower, routine = plan, follower, plan.routine
        if plan.rows.exists() and not plan.rows.is_file():
            raise UsageError(f"{plan.rows} is not a file. Progress is kept beside the rows, so save them in one.")
        self._setup = setup = routine_setup(routine, options)
        self._table = table = read_table(plan.rows, routine.params, plan.reading, fixed=plan.params)
        for name in plan.params.keys() - routine.params.keys():
            routine.bind({name: ""})  # says which parameters there are, and is no row's fault
        for row in table.rows:
            try:
                routine.require_readable(routine.bind({**plan.params, **row.values}), setup.reader())
            except UsageError as error:
                raise UsageError(f"{plan.rows}, line {row.line}: {error} No row was run.") from None
        self._job(table.rows[0], setup)  # refuses a missing secret or extra now
        routine_file = (routine.path or Path(routine.name)).resolve()
        self._routine = _path_from(plan.rows.resolve().parent, routine_file)
        self._progress, results = files_for(plan.rows, routine_file.stem, setup.settings.env)
        results = plan.results or results
        if results.resolve() in (plan.rows.resolve(), routine_file, self._progress):
            raise UsageError(f"The results would overwrite {results}. Give them a file of their own.")
        if (results.exists() and not results.is_file()) or results.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise UsageError(f"The results are written as a CSV file, which {results} is not.")
        self._results = ResultsFile(results, table.headings, routine.reads, setup.secrets.redact)
        self._run: Run | None = None
        self._working: asyncio.Task[None] | None = None
        self._stop_reason: str | None = None

    def stop(self, reason: str = "The run was stopped.") -> None:
        if self._stop_reason is None:
            self._stop_reason = reason
            if self._run:
                self._run.stop(reason)
            elif self._working:
                self._working.cancel()

    async def finish(self) -> RowsResult:
        """Runs the rows. Cancelling stops them."""
        with self._ledger() as ledger:
            for notice in (*self._table.notices, *ledger.notices(self._setup.target.name)):
                self._follower.notice(self._setup.secrets.redact(notice))
            self._working = working = asyncio.create_task(self._work(ledger))
            try:
                await asyncio.wait([working])
            except asyncio.CancelledError:
                self.stop("The run was cancelled.")
                await asyncio.wait([working])
                raise
            finally:
                halt = self._halt(working)
                dry_run = self._setup.settings.dry_run
                summary = ledger.summary(halt, None if dry_run else self._results.path)
                if not dry_run:
                    with self._reporting():
                        self._results.write(ledger.known())
        return summary

    @contextlib.contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        plan, redact = self._plan, self._setup.secrets.redact
        if self._setup.settings.dry_run:
            progress = Progress(Path(os.devnull) if plan.again else self._progress)
            yield Ledger(self._table, progress, self._routine, plan.params, redact)
            return
        with open_progress(self._progress, afresh=plan.again) as progress:
            ledger = Ledger(self._table, progress, self._routine, plan.params, redact)
            try:
                self._results.write(ledger.known())
            except OSError as error:
                raise UsageError(f"Cannot write the results to {self._results.path}: {error.strerror}.") from None
            yield ledger

    def _halt(self, working: asyncio.Task[None]) -> tuple[Status, str | None] | None:
        if working.cancelled():
            return "cancelled", self._stop_reason
        match error := working.exception():
            case None:
                return None
            case Halt():
                return error.status, error.reason
            case DeskhandError() if not isinstance(error, UsageError):
                return "error", str(error)
        raise error

    async def _work(self, ledger: Ledger) -> None:
        if self._setup.settings.dry_run:
            await self._rehearse(ledger)
            return
        await self._settle_doubts(ledger)
        if not (rows := ledger.to_run()):
            return
        async with self._setup.open() as held:
            with claim(held[0], f"the rows of {self._plan.rows.name}"):
                setup = replace(self._setup, held=held, screen=self._setup.reader())
                await self._check_for_leftovers(ledger, setup)
                await self._play(ledger, rows, setup)

    async def _settle_doubts(self, ledger: Ledger) -> None:
        limit = self._setup.settings.approval_timeout
        for row in ledger.doubts:
            try:
                async with asyncio.timeout(limit):
                    verdict = await self._follower.ask(ledger.results[row.number])
            except TimeoutError:
                self._follower.notice(f"Nobody answered within {limit:g} s, so such rows are left unknown.")
                return
            if verdict != "leave":
                (ledger.release if verdict == "again" else ledger.confirm)(row)

    async def _rehearse(self, ledger: Ledger) -> None:
        """Every row's values have been checked. One row stands for all in listing the steps."""
        if rows := ledger.to_run():
            ledger.note(rows[0], await self._conclude(Run(self._job(rows[0], self._setup), self._setup)))
            for row in rows[1:]:
                ledger.note(row, RunResult(status="dry_run", run_id="", run_dir=""))
        if ledger.results[(rows or self._table.rows)[0].number].status == "dry_run" or not rows:
            raise Halt("dry_run", None)

    async def _check_for_leftovers(self, ledger: Ledger, setup: Setup) -> None:
        last = ledger.last_sent
        if not last or last.finished or self._plan.keep_going or not setup.held:
            return
        targets = [step.target for step in self._plan.routine.steps if step.command == "type"]
        if all(target and (target.label or target.kind == "field") for target in targets):
            return  # typing into a field replaces what it holds
        frame = masked(await setup.held[0].frame(), setup.policy.masks)
        if await asyncio.to_thread(text_left_behind, Path(last.run_dir), frame):
            raise Halt(
                "unknown",
                "What was typed for the unfinished row is still on the screen, and the next row would be added to it. "
                "Clear the form and start again, or use --keep-going if the routine copes with that.",
            )

    async def _play(self, ledger: Ledger, rows: list[Row], setup: Setup) -> None:
        self._follower.starting(len(rows), len(self._table.rows))
        halts = 0
        for row in rows:
            # Nothing is awaited between these two, so the run cannot act before its row is on disk.
            run = Run(self._job(row, setup), setup)
            try:
                ledger.begin(row, run.folder, setup.target.name)
            except DeskhandError as error:
                run.stop(str(error))
                await self._conclude(run)
                raise
            result = await self._conclude(run)
            sent = ledger.end(row, run.story)
            with self._reporting():
                self._results.append(row, result)
            self._follower.ended(ledger.results[row.number])
            halts = 0 if result.success else halts + 1
            if row is not rows[-1]:
                self._may_go_on(row, result, sent, halts)

    def _may_go_on(self, row: Row, result: RunResult, sent: bool, halts: int) -> None:
        if self._stop_reason is not None:
            raise Halt("cancelled", self._stop_reason)
        if result.success:
            return
        if result.status in ("cancelled", "error", "denied"):
            why = ""
        elif halts >= HALTS_IN_A_ROW:
            why = f", as {halts} have halted one after another"
        elif sent and not self._plan.keep_going:
            why = ", as it left the screen half-way. Put the screen right, and start again"
        else:
            return
        raise Halt(result.status, f"Row {row.number}: {result.error}\nThe rows after it were not run{why}.")

    def _job(self, row: Row, setup: Setup) -> RoutineJob:
        plan = self._plan
        params = {**plan.params, **row.values}
        return RoutineJob(plan.routine, params, setup, strict=plan.strict, heal=plan.heal)

    async def _conclude(self, run: Run) -> RunResult:
        self._run = run
        try:
            return await run.finish()
        finally:
            self._run = None

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        """The progress file is the record. Rows do not stop because somebody has the results open in Excel."""
        try:
            yield
        except OSError as error:
            self._follower.notice(f"Cannot write the results to {self._results.path}: {error.strerror}.")


def _path_from(folder: Path, file: Path) -> str:
    with contextlib.suppress(ValueError):  # on another drive
        return Path(os.path.relpath(file, folder)).as_posix()
    return str(file)
