"""A routine, once for each row of a file. Each row is a run of its own; all share one connection and one claim."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Protocol

from deskhand.api.routine_job import PlayMode, RoutineJob, routine_setup
from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.control.claim import claim
from deskhand.control.controller import Carryover
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.outcomes import Halt, RunResult, Section, Status
from deskhand.routines import Routine, flow
from deskhand.rows import rules
from deskhand.rows.ledger import Ledger, files_for
from deskhand.rows.progress import ProgressFile, open_progress
from deskhand.rows.results import ResultsFile, RowResult, RowsResult
from deskhand.rows.table import Reading, Row
from deskhand.settings import Options
from deskhand.vision.marks import masked

Verdict = Literal["again", "done", "leave"]


@dataclass(frozen=True, kw_only=True)
class Plan:
    routine: Routine
    rows: Path | Iterable[Mapping[str, object]]
    params: Mapping[str, str] = field(default_factory=dict)
    """For all rows."""
    reading: Reading = field(default_factory=Reading)
    results: Path | None = None
    keep_going: bool = False
    again: bool = False
    mode: PlayMode = field(default_factory=PlayMode)


class BatchListener(Protocol):
    """Whoever is told of the rows as they go."""

    def notice(self, message: str) -> None: ...

    def starting(self, count: int, total: int) -> None:
        """Hear that `count` of the file's `total` rows are about to run."""

    def ended(self, result: RowResult) -> None: ...

    async def ask(self, result: RowResult) -> Verdict:
        """Decide about a row that may have been entered already."""


class Unattended:
    """A program's rows have nobody to ask."""

    def notice(self, message: str) -> None:
        logging.getLogger("deskhand").info(message)

    def starting(self, count: int, total: int) -> None:
        pass

    def ended(self, result: RowResult) -> None:
        pass

    async def ask(self, result: RowResult) -> Verdict:
        return "leave"


class Batch:
    def __init__(self, plan: Plan, options: Options, listener: BatchListener) -> None:
        """Read and check the rows. Blocks. Whatever is wrong with the set-up or a row raises `UsageError` here."""
        self._plan, self._listener, routine = plan, listener, plan.routine
        self._file = file = plan.rows if isinstance(plan.rows, Path) else None
        if file and file.exists() and not file.is_file():
            raise UsageError(f"{file} is not a file. Progress is kept beside the rows, so save them in one.")
        self._setup = setup = routine_setup(routine, options)
        self._table = table = rules.checked_rows(routine, plan.rows, plan.params, plan.reading, setup.reader())
        self._job(table.rows[0], setup, plan.mode)  # refuses a missing secret or extra now
        routine_file = (routine.path or Path(routine.name)).resolve()
        self._routine = _path_from(file.resolve().parent if file else Path.cwd(), routine_file)
        self._progress: Path | None
        self._progress, results = files_for(file, routine_file.stem, setup.settings["env"]) if file else (None, None)
        self._results = None
        if results := plan.results or results:
            if results.resolve() in (file and file.resolve(), routine_file, self._progress):
                raise UsageError(f"The results would overwrite {results}. Give them a file of their own.")
            if (results.exists() and not results.is_file()) or results.suffix.lower() in (".xlsx", ".xls", ".ods"):
                raise UsageError(f"The results are written as a CSV file, which {results} is not.")
            if not setup.settings["dry_run"]:
                self._results = ResultsFile(
                    results, table.headings, routine.reads, setup.secrets.redact, routine.outcomes
                )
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
        """Run the rows. Cancelling stops them."""
        with self._ledger() as ledger:
            for notice in (*self._table.notices, *ledger.notices(self._setup.target.name)):
                self._listener.notice(self._setup.secrets.redact(notice))
            self._working = working = asyncio.create_task(self._work(ledger))
            try:
                await asyncio.wait([working])
            except asyncio.CancelledError:
                self.stop("The run was cancelled.")
                await asyncio.wait([working])
                raise
            finally:
                summary = ledger.summary(self._halt(working), self._results.path if self._results else None)
                self._report(lambda results: results.write(ledger.known()))
        return summary

    @contextlib.contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        plan, path = self._plan, self._progress
        with contextlib.ExitStack() as stack:
            if path and not self._setup.settings["dry_run"]:
                progress = stack.enter_context(open_progress(path, afresh=plan.again))
            else:
                progress = ProgressFile(None if plan.again else path)
            redact, secret = self._setup.secrets.redact, plan.routine.secret_params
            ledger = Ledger(self._table, progress, self._routine, plan.params, redact, secret)
            if self._results:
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
        if self._setup.settings["dry_run"]:
            await self._rehearse(ledger)
            return
        await self._settle_doubts(ledger)
        if not (rows := ledger.to_run()):
            return
        async with self._setup.open() as held:
            with claim(held[0], f"the rows of {self._file.name if self._file else 'a program'}"):
                await self._play(
                    ledger, rows, replace(self._setup, held=held, screen=self._setup.reader(), carryover=Carryover())
                )

    async def _settle_doubts(self, ledger: Ledger) -> None:
        limit = self._setup.settings["approval_timeout"]
        for row in ledger.doubts:
            try:
                async with asyncio.timeout(limit):
                    verdict = await self._listener.ask(ledger.results[row.number])
            except TimeoutError:
                self._listener.notice(f"Nobody answered within {limit:g} s, so such rows are left unknown.")
                return
            if verdict != "leave":
                (ledger.release if verdict == "again" else ledger.confirm)(row)

    async def _rehearse(self, ledger: Ledger) -> None:
        """Do a dry run. Every row's values have been checked, so one row stands for all in listing the steps."""
        if rows := ledger.to_run():
            ledger.note(
                rows[0], await self._conclude(Run(self._job(rows[0], self._setup, self._plan.mode), self._setup))
            )
            for row in rows[1:]:
                ledger.note(row, RunResult(status="dry_run", run_id="", run_dir=""))
        if ledger.results[(rows or self._table.rows)[0].number].status == "dry_run" or not rows:
            raise Halt("dry_run", None)

    async def _play(self, ledger: Ledger, rows: list[Row], setup: Setup) -> None:
        plan, last, halts = self._plan, ledger.last_sent, 0
        unfinished = Path(last.run_dir) if last and not (last.result and rules.left_in_order(last.result)) else None
        mode = replace(plan.mode, before=await self._before(setup, unfinished, first=True))
        self._listener.starting(len(rows), len(self._table.rows))
        for row in rows:
            # Nothing is awaited between these two, so the run cannot act before its row is on disk.
            run = Run(self._job(row, setup, mode), setup)
            try:
                ledger.begin(row, run.folder, setup.target.name)
            except DeskhandError as error:
                run.stop(str(error))
                await self._conclude(run)
                raise
            result = await self._conclude(run)
            sent = ledger.end(row, run.timeline)
            self._report(lambda results: results.append(row, result))  # noqa: B023 (called at once)
            self._listener.ended(ledger.results[row.number])
            halts = 0 if rules.left_in_order(result) else halts + 1
            if result.halted_in:
                raise Halt("drift" if result.success else result.status, _not_run(row, result))
            if row is not rows[-1]:
                await self._may_go_on(row, result, sent, halts, setup)
            read = {name: v for name, v in (result.values or {}).items() if name in flow.reads(plan.routine.setup)}
            mode = replace(mode, before=(), launch=None, known=mode.known or read)

    async def _before(self, setup: Setup, unfinished: Path | None, *, first: bool) -> list[Section]:
        """Return the sections to play before a row's steps. Raises `Halt` if an unfinished row is in its way."""
        assert setup.held
        plan, frame = self._plan, masked(await setup.held[0].frame(), setup.policy.masks)
        if setup.held[1] and first:  # a new sandbox has nothing of an earlier start
            unfinished = None
        return await asyncio.to_thread(
            rules.before_row,
            plan.routine,
            unfinished,
            frame,
            setup.reader(),
            set_up=not first,
            keep_going=plan.keep_going,
        )

    async def _may_go_on(self, row: Row, result: RunResult, sent: bool, halts: int, setup: Setup) -> None:
        if self._stop_reason is not None:
            raise Halt("cancelled", self._stop_reason)
        if not halts:
            return
        cleaned = bool(self._plan.routine.cleanup)
        if result.status in ("cancelled", "error", "denied") or (cleaned and result.status not in rules.CLEANED_AFTER):
            raise Halt(result.status, _not_run(row, result))
        if halts >= rules.HALTS_IN_A_ROW:
            raise Halt(result.status, _not_run(row, result, f", as {halts} have halted one after another"))
        if sent and not cleaned:
            if not self._plan.keep_going:
                why = ", as it left the screen half-way. Put the screen right, and start again"
                raise Halt(result.status, _not_run(row, result, why))
            try:
                await self._before(setup, Path(result.run_dir), first=False)
            except Halt as halt:
                raise Halt(result.status, f"{_not_run(row, result)} {halt.reason}") from None

    def _job(self, row: Row, setup: Setup, mode: PlayMode) -> RoutineJob:
        return RoutineJob(self._plan.routine, {**self._plan.params, **row.values}, setup, replace(mode, is_row=True))

    async def _conclude(self, run: Run) -> RunResult:
        self._run = run
        try:
            return await run.finish()
        finally:
            self._run = None

    def _report(self, write: Callable[[ResultsFile], None]) -> None:
        """Write the results file if it can be: rows do not stop because somebody has it open in Excel."""
        if self._results:
            try:
                write(self._results)
            except OSError as error:
                self._listener.notice(f"Cannot write the results to {self._results.path}: {error.strerror}.")


def _not_run(row: Row, result: RunResult, why: str = "") -> str:
    return f"Row {row.number}: {result.error}\nThe rows after it were not run{why}."


def _path_from(folder: Path, file: Path) -> str:
    with contextlib.suppress(ValueError):  # on another drive
        return Path(os.path.relpath(file, folder)).as_posix()
    return str(file)
