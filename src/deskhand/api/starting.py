"""Give a task to a model, or pick one up again after it was cut short."""

import asyncio
from pathlib import Path
from typing import Unpack, cast

from deskhand.api.reusing_job import task_job
from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.api.task_job import TaskJob
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import RunResult
from deskhand.runs.timeline import LIVE, Timeline
from deskhand.settings import Options


async def start(task: str, **options: Unpack[Options]) -> Run:
    """Begin a run and return at once, with a handle to follow or stop it."""
    setup = await asyncio.to_thread(Setup.load, options)
    return Run(await asyncio.to_thread(task_job, task, setup), setup)


async def arun(task: str, **options: Unpack[Options]) -> RunResult:
    """Work a task to its end. A fault in the set-up raises `UsageError`; every other ending is a result."""
    return await (await start(task, **options)).finish()


async def restart(run_dir: str | Path, **options: Unpack[Options]) -> Run:
    """Like `start`, for a run that was cut short. `options` override the run's own settings."""
    timeline = Timeline.read(Path(run_dir))
    given = {name: value for name, value in options.items() if value is not None}
    merged = cast(Options, _own_settings(timeline, set(given)) | given)
    setup = await asyncio.to_thread(Setup.load, merged)
    return Run(await asyncio.to_thread(TaskJob, timeline.started.task, setup), setup, resume=timeline.folder)


async def aresume(run_dir: str | Path, **options: Unpack[Options]) -> RunResult:
    """Continue after a crash, an interrupt or a limit. No input is sent again: the model looks first."""
    return await (await restart(run_dir, **options)).finish()


def _own_settings(timeline: Timeline, given: set[str]) -> dict[str, object]:
    started, status = timeline.started, timeline.status
    run = f"The run {started.run_id}"
    if status in LIVE:
        raise UsageError(f"{run} is still going in another process.")
    if status in ("succeeded", "dry_run"):
        raise UsageError(f"{run} ended as {status}, so there is nothing to resume.")
    if started.kind != "task":
        raise UsageError(f"{run} is a {started.kind}. Only a model's task can be resumed.")
    if started.desktop == "sandbox":
        raise UsageError(f"{run} used a sandbox, which ended with it. To keep one across runs, use `deskhand sandbox`.")
    stored = dict(started.settings)
    if missing := set(stored.pop("not_stored", ())) - given:
        raise UsageError(
            f"{run} had settings that a journal cannot hold. Give them again: {', '.join(sorted(missing))}."
        )
    return {"desktop": started.desktop, "provider": started.provider, "model": started.model} | stored
