"""These checks run inside a Windows Python: see `scripts/wine`."""

import contextlib
import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

DESKHAND = [sys.executable, "-m", "deskhand"]

# This starts Wine's explorer now. Started by a command under test, it would keep that command's output open for ever.
ctypes.windll.user32.GetDesktopWindow()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    (folder := tmp_path / "Zoë's files").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DESKHAND_HOME", str(folder / "home"))
    monkeypatch.setenv("DESKHAND_LOOPBACK_ONLY", "1")
    for name in [name for name in os.environ if name.startswith("VNC_") or name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen([*map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def witness(*arguments):
    return running(sys.executable, Path(__file__).with_name("witness.py"), *arguments)
