"""A real application on a real TigerVNC desktop, which says what happened to it."""

import contextlib
import json
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import deskhand
from deskhand.core.geometry import Rect
from deskhand.desktops.sandbox import Sandbox


def until(condition, seconds=60):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Form:
    """Fields Name and Password; a box Agree; buttons Save, Delete, Count and Slow; and `blank`, which does nothing."""

    def __init__(self, sandbox):
        self.sandbox, self.address, self.password = sandbox, sandbox.address, sandbox.password
        self._socket = str(sandbox.home / "form")
        sandbox.launch(["/usr/bin/python3", Path(__file__).with_name("form_app.py"), self._socket])
        until(self._ready)

    @property
    def options(self):
        return {"desktop": self.address, "password": self.password}

    @property
    def flags(self):
        return ["--desktop", self.address, "--password", self.password]

    def order(self, *order):
        """One of `form_app.ORDERS`, such as `order("dialog")`. Returns the state afterwards."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(60)
            connection.connect(self._socket)
            connection.sendall(json.dumps(order).encode() + b"\n")
            return SimpleNamespace(**json.load(connection.makefile()))

    def change(self, name, *order):
        """Give an order, and return once the VNC server has sent its viewers other pixels for that control's place."""
        with deskhand.connect(**self.options) as viewer:
            before = viewer.screenshot(region=(place := self.rect(name)))
            self.order(*order)
            until(lambda: viewer.screenshot(region=place) != before)

    def cover(self, name):
        """Move the button Count over that control."""
        self.change(name, "move", "Count", *self.rect(name)[:2])

    @property
    def state(self):
        """`name`, `password`, `agreed`, `status`, `clicked` (buttons by name) and `events`."""
        return self.order("state")

    def rect(self, name):
        return Rect(*self.state.boxes[name])

    def centre(self, name):
        return self.rect(name).centre

    def click(self, name, **more):
        """The JSON dialect's click on a control."""
        x, y = self.centre(name)
        return {"type": "click", "x": x, "y": y, **more}

    def events(self, kind):
        """`[button, x, y]` for each ButtonPress or ButtonRelease; `[keysym]` for each KeyPress or KeyRelease."""
        return [event[1:] for event in self.state.events if event[0] == kind]

    def wait_for_a_key(self):
        until(Path(f"{self._socket}.typed").exists)

    def _ready(self):
        with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
            return self.state.ready


@contextlib.contextmanager
def open_form(size=(1280, 720)):
    with Sandbox(size, launcher=False) as sandbox:
        yield Form(sandbox)
