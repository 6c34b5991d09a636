"""`--reuse`: a task is played from the routine that an earlier run of it left, and the model is there if that halts."""

import asyncio
import contextlib
import logging
from dataclasses import replace

from deskhand.api.job import Job
from deskhand.api.routine_job import PlayMode, RoutineJob
from deskhand.api.setup import Setup
from deskhand.api.task_job import TaskJob, require_task
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.errors import UsageError
from deskhand.core.events import Passed, Reached
from deskhand.core.outcomes import Halt, Reuse
from deskhand.learning import recorded, reusable, wording
from deskhand.learning.kept import Kept, KeptRoutines
from deskhand.learning.learner import study
from deskhand.routines import load_routine
from deskhand.runs.journal import read_journal
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.timeline import Timeline
from deskhand.vision import onnx


def task_job(task: str, setup: Setup) -> Job:
    """Return the job of a task in words. Blocks."""
    return ReusingJob(task, setup) if setup.settings["reuse"] else TaskJob(task, setup)


class ReusingJob(Job):
    kind = "task"

    def __init__(self, task: str, setup: Setup) -> None:
        """Look for a kept routine. With a routine at hand, no model is loaded, or needed, unless that halts."""
        require_task(task)
        onnx.require("--reuse")
        self.task, self._setup, self._store = setup.secrets.redact(task), setup, KeptRoutines(setup.settings["env"])
        self._kept: Kept | None = None
        self._routine: RoutineJob | None = None
        self._model: TaskJob | None = None
        self._said = ""
        if found := self._store.find(self.task):
            self._kept, values = found
            with contextlib.suppress(UsageError):  # edited beyond use, or it needs a secret that this run lacks
                routine = load_routine(self._store.path(self._kept))
                self._routine, self.given = RoutineJob(routine, values, setup, PlayMode(vetted=True)), values
        if not self._routine:
            self._model = TaskJob(task, setup)
            self.provider, self.model = self._model.provider, self._model.model

    def require_model(self) -> None:
        if not self._model:
            raise UsageError("A kept routine is playing, so there is no model to correct. Stop the run instead.")

    async def prepare(self, recorder: RunRecorder) -> None:
        self._recorder = recorder
        if self._model:
            await self._model.prepare(recorder)

    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str | None:
        self._controller, self.reuse = controller, self.reuse or Reuse(way="model")
        if self._routine and self._kept and not self._model:
            path = str(self._store.path(self._kept))
            self.reuse = Reuse(way="routine", kept=True, routine=path)
            recorder.note(f"Playing the routine that is kept for this task, with no model: {path}")
            try:
                await self._routine.work(controller, recorder, deadline)
                return str((self._routine.values or {}).get(self._kept.answer, "")) or None
            except Halt as halt:
                if halt.status != "drift":  # such as `unknown`, which only a person can settle
                    raise
                await self._hand_over(halt)
            finally:
                self.values, self.warnings = self._routine.values, self._routine.warnings
        assert self._model
        self._said = await self._model.work(controller, recorder, deadline)
        return self._said

    async def clean_up(self, ending: Halt) -> Halt:
        """Keep the routine only now, when the run's checks have passed too."""
        if not self.reuse:
            return ending
        timeline, kept = self._recorder.timeline, self._kept
        if ending.status == "succeeded" and self._model:
            self.reuse = await asyncio.to_thread(self._learn, self.reuse, timeline)
        elif ending.status == "succeeded" and kept:
            saved = {"saved": kept.usage, "seconds_saved": round(kept.seconds - timeline.seconds, 1)}
            self.reuse = self.reuse.model_copy(update=saved)
        elif ending.status == "failed" and kept and not self._model:
            await asyncio.to_thread(self._store.forget, kept)
            self.reuse = Reuse(way="routine", note="The check failed, so the routine is no longer kept.")
        return ending

    async def ended(self, timeline: Timeline) -> None:
        if self._model:
            await self._model.ended(timeline)

    async def close(self) -> None:
        if self._model:
            await self._model.close()

    async def _hand_over(self, halt: Halt) -> None:
        assert self.reuse
        self._recorder.note(f"The routine halted. {halt.reason}")
        events = await asyncio.to_thread(read_journal, self._recorder.folder)
        passed = {event.at for event in events if isinstance(event, Passed)}
        done = "; ".join(event.text for event in events if isinstance(event, Reached) and event.at in passed)
        begun = (
            f"A routine began this task. These steps are done, and must not be repeated: {done or 'none'}. Then it "
            f"halted: {str(halt.reason).partition(' Screen: ')[0]} Go on from the screen as it is. If that step was "
            "carried out, see whether it took effect before you send anything like it. Enter nothing twice."
        )
        try:
            self._model = await asyncio.to_thread(TaskJob, self.task, self._setup, begun)
        except UsageError as error:
            raise Halt("drift", f"{halt.reason} No model could take over. {error}") from None
        self.reuse = self.reuse.model_copy(update={"way": "routine, then model", "note": halt.reason})
        await self._model.prepare(self._recorder)

    def _learn(self, reuse: Reuse, timeline: Timeline) -> Reuse:
        """Return the outcome with what was kept. A run that has done its task never fails for want of that."""
        done = recorded.from_journal(timeline.folder, events := read_journal(timeline.folder))
        snapshots, task = recorded.Snapshots(self._controller.screen), self.task
        if self._kept:
            self._store.forget(self._kept)
        try:
            if any(event.event == "paused" for event in events):
                raise reusable.NotReusable("the run was paused, and what a person did then is not recorded")
            if timeline.corrections:
                raise reusable.NotReusable("the run was corrected, so it did more or less than its wording says")
            learned = study(done, task, redact=self._setup.secrets.redact, snapshots=snapshots)
            if fixed := reusable.derived(learned):
                params = {name: value for name, value in learned.params.items() if name not in fixed}
                learned = study(done, task, params, redact=self._setup.secrets.redact, snapshots=snapshots)
            learned, answer = reusable.checked(learned, self._said, snapshots.of(timeline.folder / str(timeline.frame)))
            usage, seconds = (
                (self._kept.usage, self._kept.seconds) if self._kept else (timeline.usage, timeline.seconds)
            )
            kept = self._store.keep(replace(learned, vetted=True), answer, usage, seconds)
        except Exception as error:
            logging.getLogger("deskhand").debug("The run was not learned", exc_info=error)
            why = str(error) if isinstance(error, reusable.NotReusable) else f"it could not be learned. {error}"
            return Reuse(way=reuse.way, note=f"No routine was kept, since {why.removesuffix('.')}.")
        same = [value for value in wording.quoted(task) if value not in learned.params.values()]
        note = f" It is only for {', '.join(map(repr, same))}, which no step took whole." * bool(same)
        note = f"A routine of {len(learned.steps)} steps is kept for this wording.{note}"
        return Reuse(way=reuse.way, kept=True, routine=str(self._store.path(kept)), note=note)
