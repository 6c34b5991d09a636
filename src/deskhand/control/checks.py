"""Evidence that the task was done, apart from the model's word for it."""

import asyncio
import contextlib
import os
import re
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from time import monotonic

from deskhand.control.controller import Controller
from deskhand.core.events import Checked
from deskhand.core.threads import call_either

CHECK_SECONDS = 60
TEXT_SECONDS = 2
"""For an application that answers late, or a caret that spoils a reading until it blinks."""

Check = Callable[[], Awaitable[bool] | bool]


async def check_text(controller: Controller, text: str) -> Checked:
    seen, end, late = None, monotonic() + TEXT_SECONDS, False
    while not late:
        late = monotonic() > end
        if await controller.frame() is seen:
            await asyncio.sleep(0.1)
        elif await controller.find_text(text, seen := await controller.observe()):
            return Checked(passed=True, detail=f"The screen shows {text!r}.")
    return Checked(passed=False, detail=f"The screen does not show {text!r}.")


async def check_function(check: Check) -> Checked:
    name = getattr(check, "__name__", "The check")
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            value = await call_either(check)
    except Exception as error:
        return Checked(passed=False, detail=f"{name} raised {error!r}.")
    return Checked(passed=bool(value), detail=f"{name} returned {value!r:.200}.")


async def check_command(command: str, env: Mapping[str, str]) -> Checked:
    # A file and not a pipe: a pipe stays open for as long as anything that the command started in the background.
    with tempfile.TemporaryFile() as output:
        process = await asyncio.create_subprocess_shell(
            command, stdin=asyncio.subprocess.DEVNULL, stdout=output, stderr=output, env=env, start_new_session=True
        )
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                code = await process.wait()
        except TimeoutError:
            return Checked(passed=False, detail=f"`{command}` did not end within {CHECK_SECONDS} s.")
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
        output.seek(0)
        said = output.read(100_000).decode(errors="replace").strip()
    for name, value in env.items():  # `set -x` or `env` in a check must not put a key into the record
        if len(value) >= 4 and re.search("KEY|TOKEN|PASSWORD|SECRET", name):
            said = said.replace(value, f"${name}")
    return Checked(passed=code == 0, detail=f"`{command}` exited with {code}. {said[:2000]}".strip())
