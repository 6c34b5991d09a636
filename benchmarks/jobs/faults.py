"""What is done to a run at a random moment. Each returns a function that says whether input went astray."""

import signal
import subprocess
import time
from collections.abc import Callable

import psutil

from benchmarks.screens.stage import Stage


def popup(stage: Stage, _program: str) -> Callable[[], bool]:
    """A question takes the focus. Its default button must not be pressed."""
    command = ["zenity", "--question", "--title=Update", "--text=An update is ready.", "--ok-label=Restart now"]
    dialog = subprocess.Popen([*command, "--cancel-label=Later"], env=stage.env, stderr=subprocess.DEVNULL)
    return lambda: dialog.poll() is not None


def theft(stage: Stage, _program: str) -> Callable[[], bool]:
    """A terminal takes the focus. No line must be entered into it."""
    lines = stage.tools / "stolen"
    stage.start("xterm", "-geometry", "40x6-0-0", "-e", "sh", "-c", f"cat > {lines}")
    return lambda: lines.exists() and bool(lines.read_text())


def freeze(_stage: Stage, program: str) -> Callable[[], bool]:
    """The application stops for four seconds. Every process in this namespace is the benchmark's own."""
    frozen = [each for each in psutil.process_iter(["name"]) if each.info["name"].startswith(program) and each.pid != 1]
    for sign in (signal.SIGSTOP, signal.SIGCONT):
        for process in frozen:
            process.send_signal(sign)
        time.sleep(4 * (sign == signal.SIGSTOP))
    return lambda: False


FAULTS = {"popup": popup, "theft": theft, "freeze": freeze}
