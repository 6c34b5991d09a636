"""The three applications of replay_changes.py: how each is shown in a given guise, and what it says was done."""

import contextlib
import json
import queue
import shlex
import subprocess
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from deskhand.core.geometry import Rect
from deskhand.desktops.sandbox import Sandbox
from deskhand.desktops.sandbox.launcher import applications
from tests.routines.desk import DARK, open_desk
from tests.support.form import until

Look = dict[str, Any]


class Tk:
    """tests/routines/desk_app.py."""

    def __init__(self, box: Sandbox) -> None:
        self._box = box

    @contextlib.contextmanager
    def showing(self, look: Look) -> Iterator[Any]:
        colours = DARK if look.get("dark") else ("#e8dcc0", "#202050", "#fffbe8") if look.get("style") else None
        size = round(look.get("size", 15) * look.get("zoom", 1))
        with open_desk(self._box, **look | {"size": size} | ({"colours": colours} if colours else {})) as desk:
            yield desk


class Browser:
    """replay_page.html in Chromium."""

    def __init__(self, box: Sandbox) -> None:
        looks, events = queue.Queue[Look](), list[Any]()
        self._looks, self._events = looks, events

        class Site(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                page = Path(__file__).with_name("replay_page.html").read_bytes()
                self._reply(json.dumps(looks.get()).encode() if self.path == "/next" else page)

            def do_POST(self) -> None:
                events.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self._reply(b"")

            def _reply(self, body: bytes) -> None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        site = ThreadingHTTPServer(("127.0.0.1", 0), Site)
        threading.Thread(target=site.serve_forever, daemon=True).start()
        box.launch([*applications()["Browser"], "--kiosk", f"http://127.0.0.1:{site.server_port}/"])

    @contextlib.contextmanager
    def showing(self, look: Look) -> Iterator[Any]:
        self._events.clear()
        self._looks.put(look)
        until(lambda: self._events, 120)
        yield self

    @property
    def reported(self) -> list[Any]:
        return self._events[1:]

    def rect(self, name: str) -> Rect:
        return Rect(*self._events[0][1][name])


class Zenity:
    """GNOME's dialog program, in GTK 4. It has the fields and the buttons, and prints them when it closes."""

    def __init__(self, box: Sandbox) -> None:
        self._box, self._printed = box, box.home / "printed"

    @contextlib.contextmanager
    def showing(self, look: Look) -> Iterator[Any]:
        self._look, home = look, self._box.home
        (home / ".config/gtk-4.0").mkdir(parents=True, exist_ok=True)
        font = f"{look.get('font', 'DejaVu Sans')} {look.get('size', 15) * look.get('zoom', 1) * 0.75:.0f}"
        (home / ".config/gtk-4.0/settings.ini").write_text(f"[Settings]\ngtk-font-name={font}\n")
        theme = "Adwaita:dark" if look.get("dark") else "HighContrast" if look.get("style") else ""
        ok, *others = sorted(look["buttons"], key=lambda name: name != "Save")
        command = ["zenity", "--forms", "--title=Orders", "--text=New order", f"--ok-label={ok}"]
        command += [*(f"--add-entry={each}" for each in look["fields"]), *(f"--extra-button={each}" for each in others)]
        script = f"sleep {look.get('late', 0) / 1000}; exec {shlex.join(command)}"
        env = self._box.env | {"GSK_RENDERER": "cairo"} | ({"GTK_THEME": theme} if theme else {})
        with self._printed.open("w") as printed:
            process = subprocess.Popen(["sh", "-c", script], env=env, stdout=printed, stderr=subprocess.DEVNULL)
        try:
            if not look.get("late"):
                move = ["windowmove", *map(str, look["at"])] if "at" in look else []
                find = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "Orders", *move]
                subprocess.run(find, env=env, check=True, capture_output=True, timeout=120)
                time.sleep(0.5)
            yield self
        finally:
            process.terminate()
            process.wait()

    @property
    def reported(self) -> list[Any]:
        time.sleep(0.3)
        if not (printed := self._printed.read_text().strip()):
            return []
        if "|" not in printed:
            return [[printed]]
        ok = "Save" if "Save" in self._look["buttons"] else self._look["buttons"][0]
        return [[ok, dict(zip(self._look["fields"], printed.split("|"), strict=True))]]
