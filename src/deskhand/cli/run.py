"""`deskhand run` and `deskhand resume`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.dashboard import DashboardFlags, run_with_dashboard
from deskhand.cli.voice import VoiceFlags, hear_task
from deskhand.core.errors import UsageError

if TYPE_CHECKING:
    from deskhand.api.run import Run
    from deskhand.cli.ask import Keyboard
    from deskhand.settings import Options


def run(
    task: Annotated[str | None, Parameter(alias="--goal")] = None,
    *,
    desktop: flags.DesktopFlags | None = None,
    model: flags.ModelFlags | None = None,
    approval: flags.ApprovalFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    limits: flags.LimitFlags | None = None,
    checks: flags.CheckFlags | None = None,
    dashboard: DashboardFlags | None = None,
    voice: VoiceFlags | None = None,
    dry_run: Annotated[bool, Parameter(group="Safety")] = False,
    rollback: Annotated[bool, Parameter(group="Safety")] = False,
    list_providers: Annotated[bool, Parameter(group="Model")] = False,
    runs_dir: flags.RunsDir = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> int:
    """Give a task to a model. It asks before every action, unless you say --auto.

    Parameters
    ----------
    task
        What to do, in plain words. Without it, you are asked.
    dry_run
        Show the model's first proposal, and send nothing.
    rollback
        If the run fails, undo its edits.
    list_providers
        Show the providers, and which are ready.
    """
    if list_providers:
        from deskhand.cli.providers import providers

        providers(as_json=as_json)
        return 0
    from deskhand.api.starting import start
    from deskhand.cli.ask import Keyboard
    from deskhand.cli.progress import ProgressPrinter
    from deskhand.cli.running import run_to_end

    keyboard = Keyboard()
    options = flags.options(
        *(desktop, model, approval, policy, limits, checks),
        approval="always",
        approver=keyboard.approve,
        wait_for_person=bool(dashboard),
        dry_run=dry_run,
        rollback=rollback,
        runs_dir=runs_dir,
        on_event=ProgressPrinter(verbose),
    )

    async def begin() -> "Run":
        given = await hear_task(voice, keyboard, task)
        return await start(await _ask_for_task(keyboard, options) if given is None else given, **options)

    return run_with_dashboard(begin, options, dashboard, as_json) if dashboard else run_to_end(begin, as_json)


def resume(
    run_dir: str,
    /,
    *,
    password: flags.Password = None,
    desktop: Annotated[str | None, Parameter(alias="--vnc")] = None,
    base_url: str | None = None,
    approval: flags.ApprovalFlags | None = None,
    limits: flags.LimitFlags | None = None,
    runs_dir: flags.RunsDir = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> int:
    """Continue a run after a crash, an interrupt or a limit, with its own settings.

    Parameters
    ----------
    run_dir
        The run's folder, or its id.
    desktop
        The desktop's address again, if it held a token, which is never stored.
    base_url
        The model's server, if it has moved.
    """
    from deskhand.api.starting import restart
    from deskhand.cli.ask import Keyboard
    from deskhand.cli.progress import ProgressPrinter
    from deskhand.cli.running import run_to_end
    from deskhand.cli.runs import locate

    given = {"password": password, "desktop": desktop, "base_url": base_url}
    options = flags.options(approval, limits, **given, approver=Keyboard().approve, on_event=ProgressPrinter(verbose))
    return run_to_end(lambda: restart(locate(run_dir, runs_dir), **options), as_json)


async def _ask_for_task(keyboard: "Keyboard", options: "Options") -> str:
    from deskhand.cli.providers import ask_provider
    from deskhand.settings import load_settings

    settings = load_settings(options)
    if not settings["provider"]:
        options["provider"] = await ask_provider(keyboard, settings["env"])
    if not (task := await keyboard.ask("What is the task?")):
        raise UsageError('No task was given. Try: deskhand run "Open the editor and write hello"')
    return task
