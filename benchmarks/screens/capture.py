"""Takes the stills: each application in each of its looks, in namespaces that have no network but loopback."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import ImageGrab

from benchmarks.screens.applications import APPLICATIONS
from benchmarks.screens.looks import Look
from benchmarks.screens.stage import DISPLAY, Stage


def capture(folder: Path, names: list[str]) -> bool:
    """Whether all went well. A name is an application's, or APPLICATION:THEME for one of its looks."""
    unshare = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    unshare += ["--map-root-user"] if os.getuid() else []
    failed = []
    for name, _, only in (each.partition(":") for each in names or APPLICATIONS):
        for look in (each for each in APPLICATIONS[name].looks if only in ("", each.theme)):
            with tempfile.TemporaryDirectory(prefix="desk", ignore_cleanup_errors=True) as home:
                arguments = [name, look.theme, str(look.percent), home, folder.resolve()]
                command = [*unshare, sys.executable, "-m", __name__, *arguments]
                if subprocess.run(command, cwd=Path(__file__).parents[2], check=False).returncode:
                    failed.append(f"{name}:{look.theme}")
    if failed:
        print("Failed:", *failed, file=sys.stderr)
    return not failed


def _perform(name: str, theme: str, percent: str, home: str, folder: str) -> None:
    if os.getpid() != 1:
        sys.exit("Use: python -m benchmarks.screens capture")
    subprocess.run(["ip", "link", "set", "lo", "up"], env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, check=True)
    socket.sethostname("localhost")
    application = APPLICATIONS[name]
    into = Path(folder, application.split)
    into.mkdir(parents=True, exist_ok=True)
    stage = Stage(name, application.toolkit, Look(theme, int(percent)), Path(home, "ann"), into)
    try:
        application.scenes(stage)
    except LookupError as error:
        ImageGrab.grab(xdisplay=DISPLAY).save(Path(folder, f"failed-{name}.png"))
        sys.exit(f"{name}, {theme}: {error}\n{Path(home, 'log').read_text(errors='replace')[-400:]}")


if __name__ == "__main__":
    _perform(*sys.argv[1:])
