"""The commands `vnc-use`, `vnc-use-credentials` and `vnc-use-mcp`: Deskhand's own, with vnc-use's defaults."""

import asyncio
import sys
from typing import NoReturn

from cyclopts import App

from deskhand.cli import app as deskhand_app
from deskhand.cli import flags

_DESKTOP, _PROVIDER = "localhost::5901", "gemini"


def run(
    *,
    task: str,
    desktop: flags.DesktopFlags | None = None,
    model: flags.ModelFlags | None = None,
    approval: flags.ApprovalFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    limits: flags.LimitFlags | None = None,
    runs_dir: flags.RunsDir = None,
    verbose: flags.Verbose = False,
) -> int:
    """Give a task to a model. It asks only before risky actions.

    Parameters
    ----------
    task
        What to do, in plain words.
    """
    from deskhand.api.starting import start
    from deskhand.cli.ask import Keyboard
    from deskhand.cli.output import print_result, say
    from deskhand.cli.progress import ProgressPrinter
    from deskhand.cli.running import finish_with_status
    from deskhand.settings import load_settings

    options = flags.options(
        desktop,
        model,
        approval,
        policy,
        limits,
        runs_dir=runs_dir,
        approver=Keyboard().approve,
        on_event=ProgressPrinter(verbose),
    )
    settings = load_settings(options)
    options["desktop"], options["provider"] = settings["desktop"] or _DESKTOP, settings["provider"] or _PROVIDER

    async def run_to_end() -> int:
        result, status = await finish_with_status(await start(task, **options))
        print_result(result)
        say(f"Run ID: {result.run_id}\nArtifacts: {result.run_dir}")
        return status

    return asyncio.run(run_to_end())


def main() -> NoReturn:
    app = _app("vnc-use", "Give a task to a model, on a VNC desktop. This is Deskhand under vnc-use's name.")
    app.command(run)
    deskhand_app.main(command=app)


def credentials() -> NoReturn:
    from deskhand.cli import credentials as commands

    app = _app("vnc-use-credentials", "Store desktops and their passwords by name.")
    for command in (commands.set_, commands.get, commands.list_, commands.delete):
        app.command(command, name=command.__name__.rstrip("_"))
    deskhand_app.main(command=app)


def mcp() -> NoReturn:
    """`deskhand mcp --http`, which reads MCP_HOST and MCP_PORT itself."""
    deskhand_app.main(["mcp", "--http", *sys.argv[1:]])


def _app(name: str, about: str) -> App:
    ours = deskhand_app.app
    return App(
        name=name, help=about, help_format="plaintext", version=ours.version, default_parameter=ours.default_parameter
    )
