"""`deskhand dashboard`, and the `--dashboard` flag of the commands that start a run."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.output import print_json, print_result, say, tell
from deskhand.cli.running import finish_with_status, on_signal
from deskhand.core.errors import UsageError

if TYPE_CHECKING:
    from deskhand.api.run import Run
    from deskhand.core.outcomes import RunResult
    from deskhand.servers.dashboard.app import Dashboard
    from deskhand.settings import Options


@Parameter(name="*", group="Dashboard")
@dataclass(frozen=True, kw_only=True)
class PageFlags:
    port: int | None = None
    """On 127.0.0.1; 0 takes any free one. Default: 7860, or any if that is taken."""
    no_browser: bool = False
    """Only print the link."""
    routines_dir: Annotated[Path, Parameter(show_default=True)] = Path("routines")
    """Where the page finds routines, and saves them."""


@Parameter(name="*", group="Dashboard")
@dataclass(frozen=True, kw_only=True)
class DashboardFlags(PageFlags):
    dashboard: bool = False
    """Watch and steer the run in a browser."""


def dashboard(
    *,
    page: PageFlags | None = None,
    desktop: flags.DesktopFlags | None = None,
    model: flags.ModelFlags | None = None,
    approval: flags.ApprovalFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    limits: flags.LimitFlags | None = None,
    runs_dir: flags.RunsDir = None,
    frames: flags.Frames = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> None:
    """Watch, steer and review runs in a browser. The other flags apply to the runs that the page starts."""
    from deskhand.cli.browser import offer

    page = page or PageFlags()
    options = flags.options(
        desktop, model, approval, policy, limits, approval="always", runs_dir=runs_dir, frames=frames
    )

    async def main() -> None:
        stopped = asyncio.Event()
        with on_signal(lambda _: stopped.set()):
            async with _serving(options, page) as served:
                _announce(served, page, tell if as_json else say)
                if as_json:
                    print_json({"url": served.link(), "port": served.port})
                tell(
                    f"Showing the runs in {served.workspace.run_index.runs_dir}. Ctrl-C stops it, and its own runs.",
                    "dim",
                )
                if not page.no_browser:
                    await offer(served, None)
                await stopped.wait()

    asyncio.run(main())


def run_with_dashboard(
    begin: Callable[[], Awaitable["Run"]], options: "Options", page: DashboardFlags, as_json: bool
) -> int:
    """Like `run_to_end`, with the dashboard beside the run. `options` are those that `begin` will use."""
    from deskhand.cli.browser import offer

    if not page.dashboard:
        raise UsageError("--port, --no-browser and --routines-dir need --dashboard.")

    async def main() -> int:
        async with _serving(options, page) as served:
            run = await begin()
            served.workspace.adopt(run, featured=True)
            _announce(served, page, tell if as_json else say)
            opening = None if page.no_browser else asyncio.create_task(offer(served, run))
            result, status = await finish_with_status(own := _CommandRun(run))
            with contextlib.suppress(OSError):  # the terminal may be what went away
                print_result(result, as_json)
                sys.stdout.flush()
                if not own.signalled:
                    await _linger(served, for_pages=not as_json and sys.stdout.isatty())
            if opening:
                opening.cancel()
            return status

    return asyncio.run(main())


@dataclass
class _CommandRun:
    """Tells a signal, which ends the whole command, from the page's Stop, which ends one run."""

    run: "Run"
    signalled: bool = False

    def stop(self, reason: str) -> None:
        self.signalled = True
        self.run.stop(reason)

    async def finish(self) -> "RunResult":
        return await self.run.finish()


@contextlib.asynccontextmanager
async def _serving(options: "Options", page: PageFlags) -> AsyncIterator["Dashboard"]:
    from deskhand.servers.dashboard.app import serving
    from deskhand.servers.dashboard.workspace import Workspace

    async with serving(await asyncio.to_thread(Workspace, options, page.routines_dir), page.port) as served:
        yield served


def _announce(served: "Dashboard", page: PageFlags, write: Callable[[str, str], None]) -> None:
    from deskhand.servers.dashboard.app import PORT

    if page.port is None and served.port != PORT:
        tell(f"Port {PORT} is taken, so the dashboard is on {served.port}.", "yellow")
    write(f"Dashboard: {served.link()}", "bold")


async def _linger(served: "Dashboard", *, for_pages: bool) -> None:
    """Keep serving while the page's own runs go on; and for a person at a terminal, while a page is open."""
    workspace, unneeded = served.workspace, 0

    def needed() -> bool:
        return any(not each.run.timeline.result for each in workspace.driven.values()) or (
            for_pages and bool(workspace.pages)
        )

    if needed():
        with on_signal(lambda _: None) as received:
            tell("The dashboard is still in use. Ctrl-C closes it.", "dim")
            while not received and unneeded < 15:  # a reload closes the page for a moment
                unneeded = 0 if needed() else unneeded + 1
                await asyncio.sleep(0.2)
