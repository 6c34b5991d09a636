"""A run from start to end: its journal, its desktop, its checks, and a result and reports however it ends."""

import asyncio
import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from deskhand.api.setup import Setup
from deskhand.control import checks, failsafe
from deskhand.control.claim import claim
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.control.gate import Asking, Gate
from deskhand.control.pause import Pause
from deskhand.control.rollback import Rollback
from deskhand.core.actions import Press
from deskhand.core.errors import DeskhandError, DesktopError, UsageError
from deskhand.core.events import Acted, Event, Finished, Noted, Paused, Resumed, Started
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Halt, Proposed, Reuse, RunResult, Section, Value
from deskhand.desktops.sandbox import Sandbox
from deskhand.runs.catalog import take_stop
from deskhand.runs.files import recording
from deskhand.runs.journal import Journal, new_run_folder, read_journal
from deskhand.runs.logs import Logs
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.reports import write_reports
from deskhand.runs.timeline import Timeline
from deskhand.settings import for_journal

ROLLBACK_SECONDS = 60


class Job(ABC):
    """What a run does with its desktop: a model's task, or a routine."""

    kind: Literal["task", "routine", "session"]
    task: str
    provider: str | None = None
    model: str | None = None
    holds_desktop = True
    """False for a job that claims the desktop for each action instead."""
    reads_screen = False
    """Whether to make a first reading, which loads the networks, while the screen settles."""
    given: Mapping[str, Value] = {}
    """A routine's values, for the journal."""
    secrets: Mapping[str, str] = {}
    """Those of this run alone."""
    values: dict[str, Value] | None = None
    repair: str | None = None
    warnings: tuple[str, ...] = ()
    outcome: str | None = None
    reuse: Reuse | None = None
    halted_in: Section | None = None
    """These six go into the result."""

    def preview(self) -> str | None:
        """Return what a dry run says, if that needs no desktop."""
        return None

    async def open(self, controller: Controller, sandbox: Sandbox | None) -> None:  # noqa: B027
        """Start what is to be worked on, before the time limit does."""

    async def prepare(self, recorder: RunRecorder) -> None:  # noqa: B027 (many jobs have nothing to load)
        """Load what the job needs, before the time limit starts."""

    @abstractmethod
    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str | None:
        """Returns the answer. Every ending but success raises `Halt` or a `DeskhandError`.

        It is called again if a correction comes while the run is being checked.
        """

    async def clean_up(self, ending: Halt) -> Halt:
        """Tidy up after the checks, however the work has ended, and return the ending."""
        return ending

    def require_model(self) -> None:
        """Raise `UsageError` unless there is a model to hear a correction."""
        raise UsageError(f"A {self.kind} has no model to correct.")

    def stopped(self, reason: str, timeline: Timeline) -> Halt:
        """Return the ending of a run that was told to stop."""
        return Halt("cancelled", reason)

    async def ended(self, timeline: Timeline) -> None:  # noqa: B027
        """Learn from the run, once its result is in the timeline."""

    async def close(self) -> None:  # noqa: B027
        """Release what the job holds, however the run ends."""


class Run:
    """A run in progress, on the event loop that made it. It goes on whether or not anybody awaits it."""

    def __init__(self, job: Job, setup: Setup, resume: Path | None = None) -> None:
        setup = replace(setup, secrets=setup.secrets.including(job.secrets))
        self.job, self._setup, self._settings = job, setup, setup.settings
        self.folder = resume or new_run_folder(setup.settings["runs_dir"])
        self.id = self.folder.name
        self.controller: Controller | None = None
        """Set while the desktop is open."""
        self._recorder = self._begin(resumed=resume is not None)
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

    @property
    def _is_lean(self) -> bool:
        return self._settings["frames"] == "changes"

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

    def _begin(self, *, resumed: bool) -> RunRecorder:
        job, settings = self.job, self._settings
        journal = Journal(self.folder, self._setup.secrets.redact)
        journal.listeners += [Logs(self.folder), *([settings["on_event"]] if settings["on_event"] else [])]
        try:
            if not resumed:
                about: dict[str, object] = {
                    "kind": job.kind,
                    "task": job.task,
                    "provider": job.provider,
                    "model": job.model,
                }
                about |= {"run_id": self.id, "desktop": self._setup.target.name, "values": self._redacted(job.given)}
                journal.append(Started.model_validate(about | {"settings": for_journal(settings)}))
            recorder = RunRecorder(journal, Timeline.read(self.folder), self._setup.tiles if self._is_lean else None)
            if resumed:
                take_stop(self.folder)  # one that came too late for the last attempt
                if cut_off := recorder.timeline.cut_off:
                    recorder.emit(Acted(step=cut_off))
                recorder.emit(Resumed())
        except BaseException:
            journal.close()
            raise
        return recorder

    async def _supervise(self) -> RunResult:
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
        result = await self._record_end(ending)
        if fault:
            raise fault
        return result

    async def _work(self, cleanup: contextlib.AsyncExitStack) -> None:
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
        asking = Asking(
            settings["approval"], settings["approver"], settings["approval_timeout"], settings["wait_for_person"]
        )
        gate = Gate(asking, recorder, self._deadline, self._pause)
        rollback = Rollback(desktop) if settings["rollback"] else None
        policy, secrets, history = self._setup.policy, self._setup.secrets, self.timeline.history
        controller = Controller(
            desktop,
            policy,
            secrets,
            recorder,
            gate=gate,
            pause=self._pause,
            rollback=rollback,
            history=history,
            screen=self._setup.reader(),
            carryover=self._setup.carryover,
        )
        self.controller = controller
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
                await self._roll_back(controller, rollback)
            if not isinstance(error, Halt):
                raise
            ending = error
        await controller.release()
        ending = await self.job.clean_up(ending)
        await self._pause.wait()
        raise ending

    async def _work_until_checked(self, controller: Controller, sandbox: Sandbox | None) -> None:
        """Do the job and check it. A correction that the model has not heard by then puts it back to work."""
        while not self._decided:
            self._verified = None
            async with self._deadline.running():
                self._answer = await self.job.work(controller, self._recorder, self._deadline)
            await self._pause.wait()
            await controller.release()
            failures = await self._verify(controller, sandbox)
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

    async def _verify(self, controller: Controller, sandbox: Sandbox | None) -> list[str]:
        """Run the checks, and return what those that failed say."""
        settings, results = self._settings, []
        if settings["expect_text"]:
            results.append(await checks.check_text(controller, settings["expect_text"]))
        if isinstance(settings["check"], str):
            env = {**settings["env"], "DESKHAND_RUN_DIR": str(self.folder.absolute())}
            env["DESKHAND_ANSWER"] = (self._answer or "")[:30_000].replace("\0", "")
            if sandbox:
                env["DESKHAND_SANDBOX_HOME"] = str(sandbox.home)
            results.append(await checks.check_command(settings["check"], env))
        elif settings["check"]:
            results.append(await checks.check_function(settings["check"]))
        for checked in results:
            self._recorder.emit(checked)
        failures = [checked.detail for checked in results if not checked.passed]
        self._verified = not failures if results else None
        return failures

    async def _roll_back(self, controller: Controller, rollback: Rollback) -> None:
        async def press(chord: str) -> Frame:
            await controller.act(Proposed(action=Press(keys=chord), reason="Rollback"), full_wait=True)
            return await controller.frame()

        try:
            await controller.release()
            async with Deadline(ROLLBACK_SECONDS).running():
                summary = await rollback.undo(await controller.observe(), press)
        except (DeskhandError, Halt) as error:
            summary = f"Not completed. {error}"
        self._rollback_summary = f"Rollback: {summary}"
        with contextlib.suppress(DeskhandError):
            self._recorder.note(self._rollback_summary)

    def _redacted(self, values: Mapping[str, Value]) -> dict[str, Value]:
        """Return the values without secrets. A table has lost its secrets as it was read."""
        return {name: self._setup.secrets.redact(v) if isinstance(v, str) else v for name, v in values.items()}

    async def _record_end(self, ending: Halt) -> RunResult:
        redact, timeline = self._setup.secrets.redact, self.timeline
        said = self._answer if ending.answer is None else ending.answer
        answer, error = (ending.reason, None) if ending.status == "dry_run" else (said, ending.reason)
        result = RunResult(
            status=ending.status,
            verified=self._verified,
            answer=answer and redact(answer),
            error=error and redact(f"{error} {self._rollback_summary}".strip()),
            steps=timeline.steps,
            run_id=self.id,
            run_dir=str(self.folder),
            usage=timeline.usage,
            values=self.job.values and self._redacted(self.job.values),
            outcome=self.job.outcome and redact(self.job.outcome),
            halted_in=self.job.halted_in,
            reuse=self.job.reuse,
            repair=self.job.repair,
            warnings=tuple(map(redact, self.job.warnings)) or None,
        )
        try:
            finished = Finished(result=result)
            with contextlib.suppress(DeskhandError):  # on a full disk, the caller still gets the result
                self._recorder.emit(finished)
            if not timeline.result:
                timeline.add(finished)
            # Pictures in the report would take more room than the frames, so only a run that went wrong has them.
            await asyncio.to_thread(write_reports, timeline, pictures=not (self._is_lean and result.success))
            if timeline.frame and not result.success and not timeline.halted:
                await self._recorder.make_whole(timeline.frame)
            await self.job.ended(timeline)
        except Exception as failure:  # the journal and the result matter more than the reports
            why = getattr(failure, "strerror", None) or failure
            logging.getLogger("deskhand").warning("Cannot write the reports in %s: %s.", self.folder, why)
        finally:
            self._recorder.close()
        return timeline.result or result


def _as_ending(error: BaseException) -> Halt:
    if isinstance(error, Halt):
        return Halt(error.status, error.reason, error.answer)
    if isinstance(error, DeskhandError):
        return Halt("error", str(error))
    logging.getLogger("deskhand").debug("Unexpected error", exc_info=error)
    return Halt("error", f"{type(error).__name__}: {error}")
