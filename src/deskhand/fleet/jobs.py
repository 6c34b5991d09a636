"""From stored work to a run's job, on a worker. Each job passes the fence before it may send anything."""

import functools
from collections.abc import Awaitable, Callable
from pathlib import Path, PurePath
from typing import Any, cast

from deskhand.api.job import Job
from deskhand.api.reusing_job import ReusingJob
from deskhand.api.routine_job import PlayMode, RoutineJob, routine_setup
from deskhand.api.setup import Setup
from deskhand.api.task_job import TaskJob
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.outcomes import Halt
from deskhand.fleet import sealing
from deskhand.fleet.submission import Submission
from deskhand.routines import Routine
from deskhand.rows.rules import has_acted
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.timeline import Timeline
from deskhand.settings import Options, load_settings

FILES = "files"
"""The folder, in a run's own, for the files that a routine saves."""

Fence = Callable[[Path], Awaitable[None]]
"""Is called with a run's folder once its journal exists, and before any input. Raises `Halt` to refuse."""


class Fenced(Job):
    """A job that passes a fence before it sends anything. The other arguments are for the job's own class."""

    def __init__(self, fence: Fence, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._fence = fence

    async def prepare(self, recorder: RunRecorder) -> None:
        self.folder = recorder.folder
        await self._fence(recorder.folder)
        await super().prepare(recorder)


class _Task(Fenced, TaskJob):
    pass


class _ReusingTask(Fenced, ReusingJob):
    pass


class FencedRoutine(Fenced, RoutineJob):
    def __init__(self, fence: Fence, routine: Routine, params: dict[str, str], setup: Setup, work: Submission) -> None:
        mode = PlayMode(strict=work.strict, heal=work.heal, save=self._inside, is_row=True)
        super().__init__(fence, routine, params, setup, mode)

    def stopped(self, reason: str, timeline: Timeline) -> Halt:
        return stopped_row(reason, timeline)

    def _inside(self, path: PurePath) -> Path:
        """Return a path within the run's folder, so that a submitter cannot overwrite a worker's files."""
        if not (parts := [part for part in path.parts if part not in (path.anchor, "..")]):
            raise ActionError(f"{path} is not a file's name.")
        return self.folder.joinpath(FILES, *parts)


def stopped_row(reason: str, timeline: Timeline) -> Halt:
    """Return the ending of a stopped run. "Cancelled" would invite entering again a row that may have been saved."""
    if timeline.started.kind == "routine" and has_acted(timeline):
        return Halt("unknown", f"{reason} It had sent input, so it may have been entered. Look at the application.")
    return Halt("cancelled", reason)


@functools.lru_cache(maxsize=4)
def open_submission(stored: str) -> tuple[Submission, Routine | None]:
    """Return a stored submission and its routine. Cached, so that a file's rows share one copy of the images."""
    work = Submission.read(stored)
    return work, None if work.routine is None else Routine.unpack(work.routine)


def make_job(
    stored: str, params: dict[str, Any], own: Options, fence: Fence, *, allow_checks: bool, resumed: bool = False
) -> tuple[Fenced, Setup]:
    """Return a task's job and its set-up, given the worker's `own` options.

    Blocks, and raises `UsageError` if this worker cannot do the work.
    """
    work, routine = open_submission(stored)
    if work.check and not allow_checks:
        raise UsageError("The task has a --check, which is a shell command. Start the worker with --allow-checks.")
    options: dict[str, Any] = {**own, "secrets": [*(own.get("secrets") or ()), *work.secrets]}
    options |= work.model_dump(include={"step_limit", "timeout", "expect_text", "check"}, exclude_none=True)
    standing = load_settings(own)
    for budget in ("max_cost", "max_tokens"):  # the key is the worker's, so its budget cannot be raised
        options[budget] = min(filter(None, [standing[budget], getattr(work, budget)]), default=None)
    if work.ask:
        options["approval"] = "always"
    if routine:
        setup = routine_setup(routine, cast(Options, options))
        return FencedRoutine(fence, routine, sealing.opened(params, standing["env"]), setup, work), setup
    setup = Setup.load(cast(Options, options))
    reuses = (work.reuse or setup.settings["reuse"]) and not resumed  # after a crash, the model looks first
    return (_ReusingTask if reuses else _Task)(fence, work.task or "", setup), setup
