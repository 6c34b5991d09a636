"""`deskhand fleet worker`."""

import contextlib
import logging
import os
import signal
import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from deskhand.cli import flags
from deskhand.cli.fleet.common import require_fleet
from deskhand.cli.output import tell
from deskhand.core.errors import DeskhandError, UsageError

if TYPE_CHECKING:
    from deskhand.fleet.worker import Worker


def worker(
    *,
    desktop: Annotated[list[str] | None, Parameter(alias="--vnc", consume_multiple=True)] = None,
    password: flags.Password = None,
    pool: str | None = None,
    name: str | None = None,
    standby: bool = False,
    wait_for_desktop: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1e9))] = 10,
    allow_checks: bool = False,
    model: flags.ModelFlags | None = None,
    approval: flags.ApprovalFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    limits: flags.LimitFlags | None = None,
    runs_dir: flags.RunsDir = None,
    frames: flags.Frames = None,
    prune_older_than: str | None = None,
    prune_keep: int | None = None,
    verbose: flags.Verbose = False,
) -> None:
    """Carry out these desktops' tasks. A first SIGTERM lets runs finish; a second stops their input at once.

    Parameters
    ----------
    desktop
        Addresses or stored names.
    pool
        Put the desktops in this pool.
    name
        The worker's name. Default: the machine's, with a code for the desktops.
    standby
        Start with no desktop, and wait for a handover.
    wait_for_desktop
        Seconds that a task waits for its own desktop to answer before it fails. Default: 10.
    allow_checks
        Run the shell commands that submitters give with --check.
    prune_older_than
        Remove runs of this age, such as 30d, as `runs prune` does: at the start, and then about once a minute.
    prune_keep
        Remove all but the newest so many runs, likewise.
    """
    require_fleet()
    import asyncio

    from deskhand.fleet.worker import Worker, WorkerSetup
    from deskhand.settings import load_settings

    storage = {"frames": frames, "prune_older_than": prune_older_than, "prune_keep": prune_keep}
    options = flags.options(model, approval, policy, limits, password=password, runs_dir=runs_dir, **storage)
    if not desktop and not standby:
        if not isinstance(usual := load_settings(options)["desktop"], str):
            raise UsageError("Name the worker's desktops with --desktop, or start it with --standby.")
        desktop = [usual]
    plan = WorkerSetup(
        desktops=desktop or [], pool=pool, name=name, patience=wait_for_desktop, allow_checks=allow_checks
    )
    asyncio.run(_work(Worker(plan, options, _log)))


async def _work(worker: "Worker") -> None:
    from deskhand.cli.running import on_signal

    def react(which: signal.Signals) -> None:
        if len(received) == 1:
            worker.drain()
        else:
            worker.stop(f"The worker was stopped by {'Ctrl-C' if which == signal.SIGINT else which.name}.")

    with on_signal(react) as received:
        try:
            await worker.work()
            _log("Stopped.")
            status = 130 if signal.SIGINT in received else 0
        except Exception as error:
            logging.getLogger("deskhand").debug("The worker failed", exc_info=error)
            _log(f"Error: {error if isinstance(error, DeskhandError) else repr(error)}")
            status = 1
        # An orderly exit would wait on DBOS, which retries a lost database for ever. All that matters is on disk.
        with contextlib.suppress(OSError):
            sys.stderr.flush()
        os._exit(status)


def _log(line: str) -> None:
    with contextlib.suppress(OSError, SystemExit):  # work goes on when nobody reads the log; rich would exit
        tell(f"{datetime.now():%Y-%m-%d %H:%M:%S} {line}")
