"""A private desktop on which one application is worked and its stills are taken.

It expects namespaces of its own, as `capture` makes them: every process in /proc is then its own, and ends with it.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import randrange

from PIL import ImageGrab
from Xlib.display import Display

from benchmarks.screens import boxes, documents, truth, windows
from benchmarks.screens.looks import Look

DISPLAY = f":{randrange(1000, 50_000)}"
"""Deskhand's lock on a display holds across namespaces, and two benchmarks may run at once."""


class Stage:
    def __init__(self, application: str, toolkit: str, look: Look, home: Path, folder: Path) -> None:
        self.application, self.toolkit, self.look, self.home, self.folder = application, toolkit, look, home, folder
        self.tools, self.shift = home.parent, (0, 0)
        self.probe: Callable[[], list[dict]] = list
        self.env = look.environment() | {
            "HOME": str(home),
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "DISPLAY": DISPLAY,
            "XDG_RUNTIME_DIR": str(home / ".run"),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/.run/bus",
            "GSETTINGS_BACKEND": "keyfile",
            "GSK_RENDERER": "cairo",
        }
        (home / ".run").mkdir(mode=0o700, parents=True)
        look.write(home)
        documents.write(home)
        # Only the abstract socket, which belongs to this network namespace.
        listen = ["-nolisten", "unix", "-nolisten", "tcp", "-noreset", "-displayfd", "1"]
        server = ["Xvfb", DISPLAY, "-screen", "0", "{}x{}x24".format(*look.size), "-dpi", str(look.dpi), *listen]
        bus = ["dbus-daemon", "--session", "--print-address", "--address", self.env["DBUS_SESSION_BUS_ADDRESS"]]
        for command in (server, bus):
            subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout.readline()
        self.display = Display(DISPLAY)
        self.run("xrdb", "-nocpp", "-merge", input=f"Xft.dpi: {look.dpi}\nXft.antialias: 1\n")
        self.run("xsetroot", "-solid", "#23272e" if look.dark else "#5b7c99")
        self.start("openbox")
        self.rest()

    def run(self, *command: str | Path, input: str | None = None) -> str:
        done = subprocess.run(
            command, input=input, env=self.env, cwd=self.home, capture_output=True, text=True, timeout=240, check=False
        )
        if done.returncode:
            raise LookupError(f"{command[0]} failed: {done.stderr[-400:]}")
        return done.stdout

    def start(self, *command: str | Path, **env: str) -> None:
        with (self.tools / "log").open("a") as log:
            subprocess.Popen(
                command, env=self.env | env, cwd=self.home, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def rest(self, seconds: float = 0.4) -> None:
        """Waits until no thread has had work for this long. Unlike a fixed pause, that holds on a busy machine."""
        deadline, calm = time.monotonic() + 15, 0.0
        while calm < seconds and time.monotonic() < deadline:
            time.sleep(0.1)
            calm = 0 if _busy() else calm + 0.1

    def window(self, title: str) -> windows.Window:
        """Waits for a window with this in its title."""
        for _ in range(160):
            if any(title in each.title and not each.popup for each in windows.stack(self.display)):
                self.rest()
                if found := [each for each in windows.stack(self.display) if title in each.title and not each.popup]:
                    return found[-1]
            time.sleep(0.25)
        raise LookupError(f"no window {title!r} among {[each.title for each in windows.stack(self.display)]}")

    def place(self, title: str, x: int, y: int, *size: int) -> None:
        """Moves and sizes a window, in pixels at 100%. It is moved further by `shift`, as far as there is room."""
        if size:
            x, y = max(x, min(x + self.shift[0], 1276 - size[0])), max(y, min(y + self.shift[1], 760 - size[1]))
        window, numbers = str(self.window(title).id), [str(round(each * self.look.scale)) for each in (x, y, *size)]
        resize = ["windowsize", window, *numbers[2:]] if size else []
        self._input(*resize, "windowmove", window, *numbers[:2])

    def key(self, *keys: str) -> None:
        for key in keys:
            self._input("key", key)

    def type(self, text: str) -> None:
        self._input("type", "--delay", "25", text)

    def click(self, name: str | int, kind: str | None = None, button: int = 1) -> None:
        """Clicks the control whose name is this, or else begins so; or with a number, that control of its kind."""
        for _ in range(3):
            stack = windows.stack(self.display)
            seen = truth.visible(self.probe(), stack, [0, 0, *self.look.size])
            seen = [each for each in seen if each["kind"] != "ignore" and kind in (None, each["kind"])]
            if found := _picked(seen, name):
                x, y, width, height = max(found[0]["pieces"], key=boxes.area)
                inset = min(width, height) if found[0].get("with_caption") else width
                return self.click_at(x + inset // 2, y + height // 2, button)
            time.sleep(1)
        raise LookupError(f"no {kind or 'control'} {name!r} among {[each.get('name') for each in seen]}")

    def click_at(self, x: int, y: int, button: int = 1) -> None:
        self._input("mousemove", str(x), str(y), "sleep", "0.1", "click", str(button))

    def fill(self, name: str | int, text: str) -> None:
        self.click(name, "field")
        self.type(text)

    def still(self, scene: str) -> None:
        """Saves the screen and its truth, once the application says the same before and after the picture."""
        self._input("mousemove", *(str(each - 1) for each in self.look.size))
        before = self._truth()
        for _ in range(4):
            picture = ImageGrab.grab(xdisplay=DISPLAY).convert("RGB")
            if (after := self._truth()) == before:
                break
            before = after
        else:
            raise LookupError(f"the scene {scene!r} does not come to rest")
        path = self.folder / f"{self.application}-{scene}-{self.look.theme}-{self.look.percent}.png"
        about = {
            "application": self.application,
            "toolkit": self.toolkit,
            "scale": self.look.scale,
            "theme": self.look.theme,
        }
        picture.save(path, compress_level=3)
        path.with_suffix(".json").write_text(json.dumps(about | after))
        print(f"{path.name}: {len(after['controls'])} controls", flush=True)

    def _truth(self) -> dict:
        return truth.describe(self.probe(), windows.stack(self.display), self.look)

    def _input(self, *arguments: str) -> None:
        self.run("xdotool", *arguments)
        self.rest()


def _picked(seen: list[dict], name: str | int) -> list[dict]:
    """Those in higher windows first, and exact names before longer ones."""
    if isinstance(name, int):
        return sorted(seen, key=lambda each: (-each["level"], each["box"][1], each["box"][0]))[name:]
    found = [each for each in seen if (each.get("name") or "").strip().startswith(name)]
    return sorted(found, key=lambda each: (-each["level"], len(each["name"])))


def _busy() -> bool:
    for path in Path("/proc").glob("[0-9]*/task/*/stat"):
        with suppress(OSError):
            if path.parts[2] != str(os.getpid()) and path.read_text().rpartition(")")[2][1] in "RD":
                return True
    return False
