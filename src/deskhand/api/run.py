"""A run's life: open the desktop, do the job, check it, and come to a result however that ends."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from deskhand.api.checking import run_checks
from deskhand.api.job import Job
from deskhand.api.rolling_back import roll_back
from deskhand.api.run_record import close_record, open_record, redacted
from deskhand.api.setup import Setup
from deskhand.control import failsafe
from deskhand.control.claim import claim
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.control.gate import Asking, Gate
from deskhand.control.pause import Pause
from deskhand.control.rollback import Rollback
from deskhand.core.errors import DeskhandError, DesktopError, UsageError
from deskhand.core.events import Event, Noted, Paused
from deskhand.core.outcomes import Halt, RunResult
from deskhand.desktops.base import Desktop
from deskhand.desktops.sandbox import Sandbox
from deskhand.runs.catalog import take_stop
from deskhand.runs.files import recording
from deskhand.runs.journal import new_run_folder, read_journal
from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline


class Run:
    """A run in progress, on the event loop that made it. It goes on whether or not anybody awaits it."""

    def __init__(self, job: Job, setup: Setup, resume: Path | None = None) -> None:
        setup = replace(setup, secrets=setup.secrets.including(job.secrets))
        self.job, self._setup, self._settings = job, setup, setup.settings
        self.folder = resume or new_run_folder(setup.settings["runs_dir"])
        self.id = self.folder.name
        self.controller: Controller | None = None
        """Set while the desktop is open."""
        self._recorder = open_record(self.folder, job, setup, resumed=resume is not None)
        self._deadline = Deadline(setup.settings["timeout"])
        self._pause = Pause(self._deadline)
        self._answer: str | None = None
        self._verified: bool | None = None
        self._stop_reason = "The run was cancelled."
        self._stopping = self._decided = False
        self._rollback_summary = ""
        self._working: asyncio.Task[None] | None = None
        self._task = asyncio.create_task(self._supervise())

    @property
    def timeline(self) -> Timeline:
        return self._recorder.timeline

    story = timeline
    """Its name in the first release."""

    @property
    def pausing(self) -> bool:
        """Whether a pause is waiting for the action in progress."""
        return self._pause.on and not self.timeline.paused

    def stop(self, reason: str = "The run was stopped.") -> None:
        """End the run as `cancelled`. Input stops at once, and keys are released."""
        if not self._stopping:
            self._stopping, self._stop_reason = True, reason
            if self._working:
                self._working.cancel()

    async def pause(self, paused: bool = True) -> None:
        """Stop the clock, and return once the action in progress is over. No ending but a stop cuts a pause short.

        When the run goes on, it looks at the screen again.
        """
        if paused != self._pause.on:
            self._pause.set(paused)
        if paused:
            await asyncio.shield(self._hold())  # or the run would stand still, and not say so
        else:
            self._record_pause()

    def tell(self, message: str) -> None:
        """Correct the model for the rest of the run. What it decided before hearing this is not carried out."""
        if self.timeline.result or self._decided:
            raise UsageError(f"The run {self.id} has ended, so the model was not told.")
        self.job.require_model()
        self._recorder.emit(Noted(message=f"Correction: {message}", correction=message))
        self._pause.note_correction()

    async def result(self) -> RunResult:
        """Wait for the result. Cancelling the wait leaves the run going. Raises `UsageError` for a fault in set-up."""
        return await asyncio.shield(self._task)

    async def finish(self) -> RunResult:
        """Like `result`, but cancelling the wait stops the run too."""
        try:
            return await self.result()
        except asyncio.CancelledError:
            self.stop("The run was cancelled.")
            await asyncio.wait([self._task])
            raise

    async def events(self) -> AsyncIterator[Event]:
        """Yield every event from the first, and then each as it happens, until the run ends."""
        queue: asyncio.Queue[Event | None] = asyncio.Queue()
        past, listeners = read_journal(self.folder), self._recorder.journal.listeners
        listeners.append(queue.put_nowait)
        self._task.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            for event in past:
                yield event
            while new := await queue.get():
                yield new
        finally:
            listeners.remove(queue.put_nowait)

    async def _hold(self) -> None:
        async with self._pause.sending:
            if self._pause.on and self.controller:
                await self.controller.release()
            self._record_pause()

    def _record_pause(self) -> None:
        if self._pause.on != self.timeline.paused and not self.timeline.result:
            self._recorder.emit(Paused(paused=self._pause.on))

    async def _supervise(self) -> RunResult:
        """Turn however the work ends into a result, and record that."""
        ending, fault = Halt("succeeded", None), None
        try:
            async with contextlib.AsyncExitStack() as cleanup:
                # Only the work is ever cancelled, so that a stop cannot cut short the letting go of keys.
                self._working = asyncio.create_task(self._work(cleanup))
                if self._stopping:
                    self._working.cancel()
                await self._working
        except asyncio.CancelledError:
            ending = self.job.stopped(self._stop_reason, self.timeline)
        except BaseException as error:  # such as `pytest.fail` in a callback, which goes on once the run is recorded
            ending = _as_ending(error)
            fault = error if isinstance(error, UsageError) or not isinstance(error, Exception) else None
        self._working = None  # its error's traceback holds the frames
        result = await close_record(self._recorder, self._result(ending), self.job, self._settings)
        if fault:
            raise fault
        return result

    async def _work(self, cleanup: contextlib.AsyncExitStack) -> None:
        """Do the job on its desktop. Always raises: every ending, success included, is a `Halt` or an error."""
        settings, recorder = self._settings, self._recorder
        cleanup.push_async_callback(self.job.close)
        cleanup.callback(asyncio.create_task(self._hear_stops()).cancel)
        try:
            desktop, sandbox = await cleanup.enter_async_context(self._setup.open())
        except DesktopError as error:
            if settings["dry_run"] and (preview := self.job.preview()):
                raise Halt("dry_run", f"{preview}\nThe desktop was not reached. {error}") from None
            raise
        if self.job.holds_desktop and not settings["dry_run"] and not self._setup.held:
            cleanup.enter_context(claim(desktop, f"the run {self.id}"))
        rollback = Rollback(desktop) if settings["rollback"] else None
        self.controller = controller = self._new_controller(desktop, rollback)
        cleanup.callback(setattr, self, "controller", None)
        cleanup.push_async_callback(controller.release)
        cleanup.callback(asyncio.create_task(self._guard_corner(controller)).cancel)
        try:
            if self.job.reads_screen:
                reading = asyncio.gather(controller.snapshot(), return_exceptions=True)  # a fault comes up again later
                cleanup.callback(reading.cancel)
            await controller.observe()
            with recording(self.folder):  # so that even a killed run has all its files
                await asyncio.to_thread(write_reports, self.timeline, pictures=False)
            await self.job.prepare(recorder)
            await self.job.open(controller, sandbox)
            await self._work_until_checked(controller, sandbox)
            ending = Halt("succeeded", None)
        except Exception as error:
            self._decided = True
            await self._outlast_pause(error)
            if rollback and _as_ending(error).status in ("failed", "stuck", "error"):
                self._rollback_summary = await roll_back(controller, rollback)
            if not isinstance(error, Halt):
                raise
            ending = error
        await controller.release()
        ending = await self.job.clean_up(ending)
        await self._pause.wait()
        raise ending

    def _new_controller(self, desktop: Desktop, rollback: Rollback | None) -> Controller:
        setup, settings = self._setup, self._settings
        asking = Asking(
            settings["approval"], settings["approver"], settings["approval_timeout"], settings["wait_for_person"]
        )
        return Controller(
            desktop,
            setup.policy,
            setup.secrets,
            self._recorder,
            gate=Gate(asking, self._recorder, self._deadline, self._pause),
            pause=self._pause,
            rollback=rollback,
            history=self.timeline.history,
            screen=setup.reader(),
            carryover=setup.carryover,
        )

    async def _work_until_checked(self, controller: Controller, sandbox: Sandbox | None) -> None:
        """Do the job and check it. A correction that the model has not heard by then puts it back to work."""
        while not self._decided:
            self._verified = None
            async with self._deadline.running():
                self._answer = await self.job.work(controller, self._recorder, self._deadline)
            await self._pause.wait()
            await controller.release()
            checks = await run_checks(self._settings, controller, sandbox, self.folder, self._answer)
            failures = [each.detail for each in checks if not each.passed]
            self._verified = not failures if checks else None
            await self._pause.wait()
            self._decided = not self.timeline.unheard
        if failures:
            raise Halt("failed", f"The check failed: {' '.join(failures)}")

    async def _outlast_pause(self, error: Exception) -> None:
        """Keep the desktop open for as long as a person may be using it."""
        if self._pause.on:
            with contextlib.suppress(DeskhandError):
                self._recorder.note(f"The run will end when it goes on. {_as_ending(error).reason}")
            await self._pause.wait()

    async def _hear_stops(self) -> None:
        while not (reason := take_stop(self.folder)):
            await asyncio.sleep(0.2)
        self.stop(reason)

    async def _guard_corner(self, controller: Controller) -> None:
        await controller.failsafe.wait()
        self.stop(failsafe.REASON)

    def _result(self, ending: Halt) -> RunResult:
        job, redact, timeline = self.job, self._setup.secrets.redact, self.timeline
        said = self._answer if ending.answer is None else ending.answer
        answer, error = (ending.reason, None) if ending.status == "dry_run" else (said, ending.reason)
        return RunResult(
            status=ending.status,
            verified=self._verified,
            answer=answer and redact(answer),
            error=error and redact(f"{error} {self._rollback_summary}".strip()),
            steps=timeline.steps,
            run_id=self.id,
            run_dir=str(self.folder),
            usage=timeline.usage,
            values=job.values and redacted(job.values, self._setup.secrets),
            outcome=job.outcome and redact(job.outcome),
            halted_in=job.halted_in,
            reuse=job.reuse,
            repair=job.repair,
            warnings=tuple(map(redact, job.warnings)) or None,
        )


def _as_ending(error: BaseException) -> Halt:
    if isinstance(error, Halt):
        return Halt(error.status, error.reason, error.answer)
    if isinstance(error, DeskhandError):
        return Halt("error", str(error))
    logging.getLogger("deskhand").debug("Unexpected error", exc_info=error)
    return Halt("error", f"{type(error).__name__}: {error}")
