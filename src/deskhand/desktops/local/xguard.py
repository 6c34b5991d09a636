"""A small process that undoes what Deskhand leaves on an X display if Deskhand is killed.

X does not release a client's keys when it disconnects: without this, `kill -9` during a chord leaves Ctrl down.
"""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from Xlib import X, protocol
from Xlib.display import Display


@contextlib.contextmanager
def authority(env: Mapping[str, str]) -> Iterator[None]:
    """Connect within this. The X libraries look for their cookie only through the process's own variables."""
    own, given = os.environ.get("XAUTHORITY"), env.get("XAUTHORITY")
    if not given or given == own:
        yield
        return
    os.environ["XAUTHORITY"] = given
    try:
        yield
    finally:
        os.environ.pop("XAUTHORITY", None)
        os.environ.update({} if own is None else {"XAUTHORITY": own})


def connect(name: str) -> Any:
    # python-xlib keeps each server's extension numbers on a class, where those of a second server would clash.
    shared = protocol.display.Display
    tables = {"event_classes": protocol.event.event_class.copy(), "extension_major_opcodes": {}}
    for table, fresh in tables.items():
        setattr(shared, table, fresh)
    with contextlib.redirect_stdout(sys.stderr):  # it also prints its warnings, and stdout may be JSON
        display = Display(name)
    vars(display.display).update(tables)
    return display


def spawn(module: str, display: str, env: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    """Start a module in a session of its own, so that a Ctrl-C meant for us does not reach it."""
    inherited = {name: env[name] for name in ("HOME", "XAUTHORITY", "PYTHONPATH", "LD_LIBRARY_PATH") if name in env}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, display],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        env=inherited, start_new_session=True,
    )  # fmt: skip


def undo(display: Any, keys: Sequence[int], buttons: Sequence[int], lent: Sequence[int]) -> None:
    for button in buttons:
        display.xtest_fake_input(X.ButtonRelease, button)
    for keycode in reversed(keys):
        display.xtest_fake_input(X.KeyRelease, keycode)
    for keycode in lent:
        display.change_keyboard_mapping(keycode, [(X.NoSymbol, X.NoSymbol)])
    display.sync()


class KeyGuard:
    def __init__(self, display: str, env: Mapping[str, str]) -> None:
        self._display, self._env = display, env
        self._process: subprocess.Popen[bytes] | None = None

    def note(self, keys: Sequence[int], buttons: Sequence[int], lent: Sequence[int]) -> None:
        self._process = self._process or spawn(__name__, self._display, self._env)
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps([keys, buttons, lent]).encode() + b"\n")
            self._process.stdin.flush()

    def dismiss(self) -> None:
        if self._process is not None:
            with self._process:
                self._process.kill()


if __name__ == "__main__":
    last = "[[], [], []]"
    for line in sys.stdin:
        last = line
    undo(connect(sys.argv[1]), *json.loads(last))
