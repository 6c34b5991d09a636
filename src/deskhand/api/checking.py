"""The checks that a caller has asked for, which a run makes once its job is done."""

from pathlib import Path

from deskhand.control import checks
from deskhand.control.controller import Controller
from deskhand.core.events import Checked
from deskhand.desktops.sandbox import Sandbox
from deskhand.settings import Settings


async def run_checks(
    settings: Settings, controller: Controller, sandbox: Sandbox | None, folder: Path, answer: str | None
) -> list[Checked]:
    """Make `expect_text` and `check`, where they are set, and record and return what they found."""
    results = []
    if text := settings["expect_text"]:
        results.append(await checks.check_text(controller, text))
    if isinstance(check := settings["check"], str):
        env = {**settings["env"], "DESKHAND_RUN_DIR": str(folder.absolute())}
        env["DESKHAND_ANSWER"] = (answer or "")[:30_000].replace("\0", "")
        if sandbox:
            env["DESKHAND_SANDBOX_HOME"] = str(sandbox.home)
        results.append(await checks.check_command(check, env))
    elif check:
        results.append(await checks.check_function(check))
    for checked in results:
        controller.recorder.emit(checked)
    return results
