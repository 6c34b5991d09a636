"""Real applications that say what input reached them."""

import asyncio
import contextlib
import http.server
import itertools
import re
import string
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import NamedTuple

from deskhand.core.actions import Click, Move, Press, Type
from deskhand.desktops.base import Desktop
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from tests.support.vnc_servers import PATIENCE, Server

ASCII = string.ascii_letters + " " + string.digits + string.punctuation
TEXTS = {
    "ASCII": ASCII,
    "Accents": "Spaß ÀÉÜ € Привет “q” —",
    "300 CJK": "".join(chr(0x4E00 + 7 * index) for index in range(300)),
    "Emoji": "ok 😀 👍🏽",
    "German layout": ASCII,
    "Caps Lock on": "Hello World 1!",
}
"""The columns of the table in docs/typing.md."""

_numbers = itertools.count()


async def eventually(look: Callable[[], object], expected: object = ..., seconds: float = PATIENCE):
    """What `look` gives once that is `expected` (by default, anything true), or else what it gave last."""
    deadline = time.monotonic() + seconds
    while True:
        seen = look()
        seen = await seen if asyncio.iscoroutine(seen) else seen
        if (bool(seen) if expected is ... else seen == expected) or time.monotonic() > deadline:
            return seen
        await asyncio.sleep(0.02)


@contextlib.asynccontextmanager
async def opened(server: Server, options: str = "") -> AsyncIterator[Desktop]:
    patient = "" if server.address == "local" else ("&" if "?" in server.address else "?") + "timeout=30&"
    env = {"DESKHAND_HOME": str(server.folder)} | server.env
    desktop = await open_desktop(server.address + patient + options, password=server.password, env=env)
    try:
        yield desktop
    finally:
        await desktop.close()


class Seen(NamedTuple):
    kind: str
    detail: str
    """A button's number or a keysym's name."""
    at: tuple[int, int]
    state: int
    time: int
    text: str


class Xev:
    """A window over the whole screen, which lists its events."""

    marker = "Pause"
    """A key that no test is about, to mark the end of some input."""

    _EVENT = re.compile(
        r"(KeyPress|KeyRelease|ButtonPress|ButtonRelease|MotionNotify) event.*?time (\d+).*?root:\((-?\d+),(-?\d+)\)"
        r".*?state 0x(\w+), (?:button (\d+)|keycode \d+ \(keysym \w+, (\w+)\)|is_hint)",
        re.DOTALL,
    )

    def __init__(self, server: Server, size: str = "800x600") -> None:
        self._path, self._start = server.folder / f"xev{next(_numbers)}", 0
        with self._path.open("wb") as output:
            self.process = server.launch("stdbuf", "-oL", "xev", "-geometry", f"{size}+0+0", "-bw", 0, stdout=output)

    async def ready(self, gestures: Gestures) -> None:
        """Waits until input arrives, then forgets it."""
        jiggle = itertools.cycle((400, 401))

        async def moved() -> bool:
            self.forget()
            await gestures.perform(Move(x=next(jiggle), y=400))
            return bool(await eventually(self.events, seconds=0.5))

        assert await eventually(moved)
        self.forget()

    def forget(self) -> None:
        self._start = self._path.stat().st_size

    def events(self, *kinds: str) -> list[Seen]:
        found = []
        for block in self._path.read_bytes()[self._start :].decode(errors="replace").split("\n\n"):
            if match := self._EVENT.search(block):
                kind, when, x, y, state, button, key = match.groups()
                given = re.search(r"mbLookupString gives \d+ bytes: \(([0-9a-f ]+)\)", block)
                text = bytes.fromhex(given[1]).decode() if given else ""
                found.append(Seen(kind, button or key or "", (int(x), int(y)), int(state, 16), int(when), text))
        return [event for event in found if not kinds or event.kind in kinds]

    def buttons(self) -> list[str]:
        return [self._signed(event) for event in self.events("ButtonPress", "ButtonRelease")]

    def strokes(self) -> list[str]:
        return [self._signed(event) for event in self.events("KeyPress", "KeyRelease")]

    def text(self) -> str:
        return "".join(event.text for event in self.events("KeyPress")).replace("\r", "\n")

    @staticmethod
    def _signed(event: Seen) -> str:
        return ("+" if event.kind.endswith("Press") else "-") + event.detail


class Field:
    """Somewhere to type a line. Enter hands it over, and clears it for the next."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._path = server.folder / f"lines{next(_numbers)}"
        self._path.touch()
        self._path.chmod(0o666)
        self._start = 0

    def text(self) -> str:
        return self._path.read_bytes()[self._start :].decode(errors="replace")

    def forget(self) -> None:
        self._start = self._path.stat().st_size

    async def ready(self, gestures: Gestures) -> None:
        async def answers() -> bool:
            word = str(next(_numbers))
            for action in (Click(x=150, y=150), Press(keys="enter"), Type(text=f"{word}\n")):
                await gestures.perform(action)
            return await eventually(lambda: self.text().endswith(f"{word}\n"), seconds=2)

        assert await eventually(answers), self._server.log()
        self.forget()


class Guest(Field):
    """The guest of `vnc_servers.qemu`."""

    def __init__(self, server: Server) -> None:
        self._path = server.folder / "typed"
        self.forget()

    def text(self) -> str:
        return super().text().replace("\r", "\n")


@contextlib.contextmanager
def _running(server: Server, *command: object) -> Iterator[None]:
    process = server.launch(*command)
    try:
        yield
    finally:
        server.stop(process)


@contextlib.contextmanager
def terminal(server: Server) -> Iterator[Field]:
    field = Field(server)
    program = ("foot",) if "WAYLAND_DISPLAY" in server.env else ("xterm", "-u8", "-geometry", "100x40+0+0", "-e")
    with _running(server, *program, "sh", "-c", f"stty -icanon; cat >> {field._path}"):
        yield field


_GTK_FIELD = """
import ctypes, sys
gtk, objects, pointer = ctypes.CDLL("libgtk-3.so.0"), ctypes.CDLL("libgobject-2.0.so.0"), ctypes.c_void_p
gtk.gtk_window_new.restype = gtk.gtk_entry_new.restype = pointer
gtk.gtk_entry_get_text.restype = ctypes.c_char_p
gtk.gtk_init(None, None)
window, entry = pointer(gtk.gtk_window_new(0)), pointer(gtk.gtk_entry_new())

@ctypes.CFUNCTYPE(None)
def entered():
    with open(sys.argv[1], "ab") as lines:
        lines.write(gtk.gtk_entry_get_text(entry) + b"\\n")
    gtk.gtk_entry_set_text(entry, b"")

objects.g_signal_connect_data(entry, b"activate", entered, None, None, 0)
gtk.gtk_window_set_default_size(window, 780, 560)
gtk.gtk_container_add(window, entry)
gtk.gtk_widget_show_all(window)
gtk.gtk_main()
"""


@contextlib.contextmanager
def gtk_field(server: Server) -> Iterator[Field]:
    field = Field(server)
    with _running(server, "/usr/bin/python3", "-c", _GTK_FIELD, field._path):
        yield field


_PAGE = b"""<!doctype html><meta charset=utf-8><body style="margin:0">
<input autofocus style="width:600px;margin-top:135px;height:30px" onkeydown="if (event.key == 'Enter') send(this)">
<script>
let sent = Promise.resolve();
function send(input) {
  const body = input.value + '\\n';
  input.value = '';
  sent = sent.then(() => fetch('/', {method: 'POST', body}));
}
</script>"""


@contextlib.contextmanager
def browser(server: Server, page: bytes, posted: Callable[[bytes], object]) -> Iterator[None]:
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page)

        def do_POST(self) -> None:
            posted(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        command = (
            "chromium", "--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu", "--kiosk",
            "--disable-background-networking", "--disable-component-update", "--password-store=basic",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--ozone-platform=x11",
            f"--user-data-dir={server.folder}/chromium{next(_numbers)}", f"http://127.0.0.1:{site.server_port}/",
        )  # fmt: skip
        try:
            with _running(server, *command):
                yield
        finally:
            site.shutdown()


@contextlib.contextmanager
def chromium_field(server: Server) -> Iterator[Field]:
    field = Field(server)
    with field._path.open("ab", buffering=0) as lines, browser(server, _PAGE, lines.write):
        yield field


FIELDS = {"terminal": terminal, "gtk": gtk_field, "chromium": chromium_field}
