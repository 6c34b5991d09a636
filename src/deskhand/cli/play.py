"""`deskhand play`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.output import print_result
from deskhand.cli.rows import RowFlags, play_rows, print_rows

if TYPE_CHECKING:
    from deskhand.core.outcomes import RunResult


def play(
    file: Path,
    /,
    *,
    values: flags.Values = None,
    strict: flags.Strict = False,
    heal: bool = False,
    resume: Path | None = None,
    from_step: int | None = None,
    to_step: int | None = None,
    launch: str | None = None,
    junit: Path | None = None,
    rows: RowFlags | None = None,
    desktop: flags.DesktopFlags | None = None,
    model: flags.ModelFlags | None = None,
    approval: flags.ApprovalFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    step_limit: Annotated[int | None, Parameter(alias="--max-steps", group="Limits and checks")] = None,
    timeout: Annotated[float | None, Parameter(group="Limits and checks")] = None,
    checks: flags.CheckFlags | None = None,
    dry_run: Annotated[bool, Parameter(group="Safety")] = False,
    runs_dir: flags.RunsDir = None,
    frames: flags.Frames = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> int:
    """Repeat a routine. No model is called, and it halts when the screen is not as the routine expects.

    Parameters
    ----------
    file
        The routine, in YAML or JSON.
    heal
        Give a step whose target is gone to a model, carry on, and write the repair as a diff.
    resume
        The folder of a run of this routine that was cut short. No input is sent again.
    from_step
        Begin at this step, without `setup`.
    to_step
        End after this step, without `cleanup`.
    launch
        A shell command that starts the application, in the sandbox or on the local desktop.
    junit
        Write the result to this file as JUnit XML, with a test case for each row.
    step_limit
        The most actions. Default: no limit.
    timeout
        The most seconds for the whole routine. Default: no limit.
    dry_run
        Check the file and list its steps, and send nothing.
    """
    import asyncio

    from deskhand.api.routines import PlayOptions, start_routine
    from deskhand.cli.ask import Keyboard
    from deskhand.cli.progress import ProgressPrinter
    from deskhand.cli.running import finish_with_status
    from deskhand.rows.junit import require_own_file, write_junit
    from deskhand.rows.results import RowsResult

    params = flags.pairs(values, "--set")
    limits = {"step_limit": step_limit, "timeout": timeout, "dry_run": dry_run, "runs_dir": runs_dir}
    common = flags.options(
        desktop, model, approval, policy, checks, **limits, frames=frames, on_event=ProgressPrinter(verbose)
    )
    own = {"strict": strict, "heal": heal, "resume": resume, "from_step": from_step, "to_step": to_step}
    options = cast("PlayOptions", {**common, **own, "launch": launch})
    if junit:
        require_own_file(junit, [file, rows and rows.each, rows and rows.results])

    async def main() -> "tuple[RunResult, int]":
        if rows:
            return await finish_with_status(play_rows(file, rows, params, options, verbose=verbose))
        return await finish_with_status(await start_routine(file, params, **options | {"approver": Keyboard().approve}))

    result, status = asyncio.run(main())
    with contextlib.suppress(OSError):  # the terminal may be what went away
        print_rows(result, as_json) if isinstance(result, RowsResult) else print_result(result, as_json)
    if junit:
        write_junit(junit, file.stem, result)
    return status
