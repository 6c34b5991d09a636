"""A desktop in namespaces of its own: it has no network but loopback, and everything ends with its first process."""

import contextlib
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.screens.looks import Look
from benchmarks.screens.stage import Stage


def run(command: Sequence[str | Path]) -> str:
    """Return what a command prints, which runs as process 1."""
    unshare = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    unshare += ["--map-root-user"] * bool(os.getuid())
    return subprocess.run([*unshare, *command], stdout=subprocess.PIPE, text=True, check=False).stdout


@contextlib.contextmanager
def stage(name: str, look: Look) -> Iterator[Stage]:
    """For process 1."""
    subprocess.run(["ip", "link", "set", "lo", "up"], env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, check=True)
    socket.sethostname("localhost")
    with tempfile.TemporaryDirectory(prefix="desk", ignore_cleanup_errors=True) as home:
        opened = Stage(name, "", look, Path(home, "ann"), Path(home))
        os.environ["DISPLAY"] = opened.env["DISPLAY"]
        yield opened
