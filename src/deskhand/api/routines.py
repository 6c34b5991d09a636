"""Play a routine as a run, or once for each row."""

import asyncio
from pathlib import Path
from typing import Any, Unpack, overload

from deskhand.api.routine_job import Params, PlayMode, RoutineJob, bind, routine_setup
from deskhand.api.rows import Batch, BatchListener, Plan, Unattended
from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import RunResult
from deskhand.routines import Routine, load_routine
from deskhand.rows.results import RowsResult
from deskhand.rows.table import Reading, Source
from deskhand.runs.timeline import LIVE, Timeline
from deskhand.settings import Options


class PlayOptions(Options, total=False):
    strict: bool
    heal: bool
    resume: str | Path | None
    """The folder of a run of this routine that was cut short. No input is sent again."""
    from_step: int | None
    to_step: int | None
    launch: str | None


class RowOptions(PlayOptions, total=False):
    sheet: str | None
    encoding: str | None
    date_format: str | None
    results: str | Path | None
    keep_going: bool
    again: bool


async def start_routine(routine: Routine | str | Path, params: Params = None, **options: Unpack[PlayOptions]) -> Run:
    """Begin to play a routine and return at once, with a handle to follow or stop it."""
    mode, resume, rest = _split(options)

    def prepare() -> tuple[RoutineJob, Setup]:
        loaded, given = _loaded(routine), dict(params or {})
        if resume is not None:
            _require_cut_short(timeline := Timeline.read(resume))
            given = {name: value for name, value in timeline.started.values.items() if name in loaded.params} | given
        bind(loaded, given, mode)  # a fault in the routine's own use comes before one in the set-up
        setup = routine_setup(loaded, rest)
        return RoutineJob(loaded, given, setup, mode), setup

    job, setup = await asyncio.to_thread(prepare)
    return Run(job, setup, resume=resume)


@overload
async def aplay(
    routine: Routine | str | Path, params: Params = None, *, each: None = None, **options: Unpack[PlayOptions]
) -> RunResult: ...
@overload
async def aplay(
    routine: Routine | str | Path, params: Params = None, *, each: Source, **options: Unpack[RowOptions]
) -> RowsResult: ...
async def aplay(
    routine: Routine | str | Path, params: Params = None, *, each: Source | None = None, **options: Any
) -> RunResult:
    """Play a routine to its end, or once for `each` row of a file or of a list of mappings.

    A fault in it, in the rows or in the set-up raises `UsageError`. Every other ending is a result.
    """
    if each is None:
        return await (await start_routine(routine, params, **options)).finish()
    return await (await asyncio.to_thread(lambda: batch(routine, params, each, **options))).finish()


def batch(
    routine: Routine | str | Path,
    params: Params,
    each: Source,
    listener: BatchListener | None = None,
    **options: Unpack[RowOptions],
) -> Batch:
    """Return a routine with its rows, checked and ready to run. Blocks."""
    reading = Reading(options.pop("sheet", None), options.pop("encoding", None), options.pop("date_format", None))
    results, keep_going, again = (
        options.pop("results", None),
        options.pop("keep_going", False),
        options.pop("again", False),
    )
    mode, resume, rest = _split(options)
    if resume:
        raise UsageError("--each picks up where it stopped by itself. Leave out --resume.")
    if mode.from_step or mode.to_step:
        raise UsageError("A row that is played in part would count as finished. Use --set in place of --each.")
    plan = Plan(
        routine=_loaded(routine),
        rows=Path(each) if isinstance(each, str | Path) else each,
        params={name: str(value) for name, value in (params or {}).items() if value is not None},
        reading=reading,
        results=Path(results) if results else None,
        keep_going=keep_going,
        again=again,
        mode=mode,
    )
    return Batch(plan, rest, listener or Unattended())


def _split(options: PlayOptions) -> tuple[PlayMode, Path | None, Options]:
    rest: Any = dict(options)
    mode = PlayMode(
        **{name: rest.pop(name) for name in ("strict", "heal", "from_step", "to_step", "launch") if name in rest}
    )
    resume = rest.pop("resume", None)
    return mode, None if resume is None else Path(resume), rest


def _loaded(routine: Routine | str | Path) -> Routine:
    return routine if isinstance(routine, Routine) else load_routine(routine)


def _require_cut_short(timeline: Timeline) -> None:
    started, status = timeline.started, timeline.status
    if started.kind != "routine" or status in (*LIVE, "succeeded", "dry_run"):
        raise UsageError(f"The run {started.run_id} is a {started.kind} whose status is {status}: it cannot go on.")
