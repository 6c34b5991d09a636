"""`deskhand fleet submit`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.fleet.common import require_fleet
from deskhand.cli.fleet.status import report
from deskhand.cli.output import print_json, say, tell
from deskhand.cli.rows import RowFileFlags
from deskhand.core.errors import UsageError
from deskhand.core.text import count

if TYPE_CHECKING:
    from deskhand.routines import Routine


def submit(
    task: Annotated[str | None, Parameter(alias="--goal")] = None,
    *,
    desktop: Annotated[str | None, Parameter(alias="--vnc", group="Where")] = None,
    pool: Annotated[str | None, Parameter(group="Where")] = None,
    routine: Annotated[Path | None, Parameter(group="Routine")] = None,
    values: Annotated[flags.Values, Parameter(group="Routine")] = None,
    strict: Annotated[flags.Strict, Parameter(group="Routine")] = False,
    heal: Annotated[bool, Parameter(group="Routine")] = False,
    rows: RowFileFlags | None = None,
    key: Annotated[str | None, Parameter(alias="--idempotency-key")] = None,
    wait: bool = False,
    ask: bool = False,
    reuse: bool = False,
    secrets: Annotated[list[str] | None, Parameter(name="--secret")] = None,
    limits: flags.LimitFlags | None = None,
    max_cost: Annotated[flags.MaxCost, Parameter(group="Limits and checks")] = None,
    max_tokens: Annotated[flags.MaxTokens, Parameter(group="Limits and checks")] = None,
    checks: flags.CheckFlags | None = None,
    as_json: flags.Json = False,
) -> int:
    """Queue a task, a routine, or a routine for each row of a file. No worker need be running.

    Parameters
    ----------
    task
        What to do, in plain words.
    desktop
        An address, or a name that a worker has stored.
    pool
        Whichever desktop of this pool is free.
    routine
        A routine's file. Its images go with it.
    heal
        Give a step whose target is gone to the worker's model.
    key
        Submitting the same work again with this key queues nothing.
    wait
        Wait, and print the results.
    ask
        Have a person approve each of the model's actions.
    reuse
        Play the routine that the worker has kept for this wording, or else keep one.
    secrets
        A name that may be typed as {{secret:NAME}}. The worker has the value.
    """
    require_fleet()
    from deskhand.core.environment import environment
    from deskhand.fleet.database import Database
    from deskhand.fleet.submission import Submission
    from deskhand.fleet.submit import submit as enqueue

    if (routine is None) == (not task or not task.strip()) or (routine and task is not None):
        raise UsageError("Give either a task in plain words, or --routine FILE.")
    if task and re.fullmatch(r"\S+\.(ya?ml|json)", task, re.IGNORECASE):  # a model would make something of it
        raise UsageError(f"{task[:200]} looks like a routine's file, not a task. Put --routine before it.")
    rows = rows or RowFileFlags()
    if not routine and (values or rows.each or strict or heal):
        raise UsageError("--set, --each, --strict and --heal go with --routine.")
    if not rows.each and rows != RowFileFlags():
        raise UsageError("--sheet, --encoding, --date-format and --keep-going go with --each.")
    env, packed, fixed = environment(), None, flags.pairs(values, "--set")
    params: Mapping[str, str] | list[dict[str, str]] = fixed
    if routine:
        from deskhand.routines import load_routine

        loaded = load_routine(routine)
        packed = loaded.pack() | {"name": routine.name}
        params = _rows(loaded, rows.each, rows, fixed) if rows.each else loaded.bind(fixed)
    given = flags.options(limits, checks, secrets=secrets, max_cost=max_cost, max_tokens=max_tokens)
    work = Submission.of(
        task=task, routine=packed, strict=strict, heal=heal, keep_going=rows.keep_going, ask=ask, reuse=reuse, **given
    )
    with Database(env) as database:
        receipt = enqueue(database, work, params, desktop=desktop, pool=pool, key=key, env=env)
        if not receipt.served:
            tell(f"No worker is running for that {'pool' if pool else 'desktop'}. The work will wait.")
        what = count(len(receipt.tasks), "task")
        tell(f"That key has queued its {what} already." if receipt.repeated else f"Queued {what} as {receipt.id}.")
        if wait:
            return report(database, receipt.id, wait=True, as_json=as_json)
    if as_json:
        print_json({"id": receipt.id, "tasks": receipt.tasks, "repeated": receipt.repeated})
    else:
        say(receipt.id)
    return 0


def _rows(routine: "Routine", file: Path, rows: RowFileFlags, fixed: dict[str, str]) -> list[dict[str, str]]:
    """Return only the columns that fill parameters: the others stay out of the database."""
    from deskhand.rows.rules import checked_rows
    from deskhand.rows.table import Reading

    table = checked_rows(routine, file, fixed, Reading(rows.sheet, rows.encoding, rows.date_format))
    for notice in table.notices:
        tell(notice, "yellow")
    return [routine.bind(fixed | row.values) for row in table.rows]
