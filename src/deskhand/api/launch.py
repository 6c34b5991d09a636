"""`--launch`: start the application that a routine works."""

import asyncio
import contextlib
import subprocess
import tempfile
from pathlib import Path
from time import monotonic

from deskhand.api.setup import Setup
from deskhand.control.controller import Controller
from deskhand.control.freshness import is_dialog_sized
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Halt
from deskhand.desktops.base import Desktop
from deskhand.desktops.sandbox import Sandbox
from deskhand.vision.changes import clear_changes

LAUNCH_SECONDS = 60


def require_launchable(setup: Setup, command: str) -> None:
    if not command.strip():
        raise UsageError("--launch takes a command.")
    if isinstance(setup.target, Desktop) or setup.target.address not in ("sandbox", "local"):
        raise UsageError("--launch starts a program on this machine, so it needs --desktop sandbox or local.")


async def launch(command: str, controller: Controller, sandbox: Sandbox | None, setup: Setup) -> None:
    """Run a shell command in the working folder, and wait for a window. Raises `Halt` if it fails, or shows none."""
    before, end = await controller.observe(), monotonic() + LAUNCH_SECONDS
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log, failed = Path(folder, "log"), Path(folder, "failed")
        if sandbox:  # so that it ends with the sandbox
            sandbox.launch(
                ["sh", "-c", 'cd "$1" && sh -c "$0" >"$2" 2>&1 || touch "$3"', command, Path.cwd(), log, failed]
            )
        else:
            with log.open("wb") as file:
                streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
                process = subprocess.Popen(
                    command, shell=True, env=setup.settings["env"], start_new_session=True, **streams
                )  # type: ignore[call-overload]
        while not any(map(is_dialog_sized, await asyncio.to_thread(clear_changes, before, await controller.frame()))):
            if (ended := failed.exists() if sandbox else process.poll()) or monotonic() > end:
                said = ""
                with contextlib.suppress(OSError):
                    said = log.read_text(errors="replace")[-500:].strip()
                what = "failed" if ended else f"showed no window in {LAUNCH_SECONDS} s"
                raise Halt("error", f"The command of --launch {what}. {said}".strip())
            await asyncio.sleep(0.05)
    await controller.observe()
