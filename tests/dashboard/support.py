"""The real `deskhand` command serving its dashboard, real Chromium to look at it, and runs to look at."""

import contextlib
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from datetime import datetime, timedelta
from pathlib import Path

import httpx2
import numpy as np
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from deskhand.core import events
from deskhand.core.actions import Click
from deskhand.core.frame import Frame
from deskhand.core.geometry import Size
from deskhand.core.outcomes import Proposal, Proposed, RunResult, Step
from deskhand.vision.encode import decode, png
from tests.support.cli import start_deskhand
from tests.support.form import until

_OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "Chromium is not installed: run scripts/setup"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OFFLINE.split())
        yield browser
        browser.close()


class Served:
    """A command that serves the dashboard. Its standard input is at its end, unless `stdin` says otherwise."""

    def __init__(self, *arguments, port=0, **more):
        self._output = tempfile.NamedTemporaryFile("a+", suffix=".log")  # noqa: SIM115
        streams = {"stdin": subprocess.DEVNULL, "stderr": self._output}
        self.process = start_deskhand(
            *arguments, *(["--port", port] if port is not None else []), "--json", **streams | more
        )

    def __enter__(self):
        try:
            found = until(lambda: re.search(r"(http://\S+)/\?token=(\S+)\n", self.errors) or self.process.poll())
            assert isinstance(found, re.Match), self.errors
        except BaseException:
            self.__exit__()
            raise
        self.link, self.url, self.token = found[0].strip(), found[1], found[2]
        self.port, self.bearer = int(self.url.rpartition(":")[2]), {"Authorization": f"Bearer {self.token}"}
        self.http = httpx2.Client(base_url=self.url, headers=self.bearer, timeout=60, trust_env=False)
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
        assert "Traceback" not in self.errors, self.errors

    @property
    def errors(self):
        return Path(self._output.name).read_text()

    def result(self):
        """The exit status and the one object on standard output, once the command has ended by itself."""
        return self.process.wait(90), json.loads(self.process.stdout.read())

    def runs(self, **search):
        return self.http.get("/api/runs", params=search).json()

    def socket(self, key="", **more):
        return connect(
            f"ws{self.url[4:]}/ws?key={key}",
            **{"additional_headers": self.bearer, "proxy": None, "max_size": None} | more,
        )


def isolated_env(folder):
    """For a command that outlives one test, and so has no part in its isolation."""
    env = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    env |= {"HOME": str(folder), "DESKHAND_HOME": str(folder / "home"), "DESKHAND_LOOPBACK_ONLY": "1"}
    return env | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}


def signed_in(response):
    """The cookie's header and the key that the answer to a link gives a browser."""
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    return {"Cookie": cookie.partition(";")[0]}, re.search(r'name="key" content="(\w+)"', response.text)[1]


def journal_of(folder):
    return [json.loads(line) for line in (Path(folder) / "journal.jsonl").read_text().splitlines()]


def write_run(runs_dir, task, *, steps=1, status="succeeded", minutes_ago=0, screens=None):
    """The folder of a made-up run, which clicked at (n, n) in step n. Without a status, it was killed."""
    began = datetime.now().astimezone() - timedelta(minutes=minutes_ago)
    folder = Path(runs_dir) / f"{began:%Y%m%d_%H%M%S}_{secrets.token_hex(4)}"
    folder.mkdir(parents=True)
    names = ["step_000_initial.png", *(f"step_{number:03}_after.png" for number in range(1, steps + 1))]
    for number, name in enumerate(names):
        if screens:
            os.link(screens[number % len(screens)], folder / name)
        else:
            (folder / name).write_bytes(png(Frame(np.full((400, 640, 3), number % 256, np.uint8))))
    told = [events.Started(run_id=folder.name, task=task, desktop="lab", provider="llamacpp", model="scripted")]
    told.append(events.Observed(frame=names[0], size=Size(640, 400)))
    for number in range(1, steps + 1):
        proposed = Proposed(action=Click(x=number, y=number), reason=f"Reason {number}")
        step = Step(**dict(proposed), outcome="done", number=number, changed=True, frame=names[number])
        told += [
            events.Asked(frame=names[number - 1]),
            events.Replied(proposal=Proposal(actions=(proposed,)), seconds=1),
        ]
        told += [events.Intended(number=number, proposed=proposed, frame=names[number - 1]), events.Acted(step=step)]
    result = status and RunResult(status=status, steps=steps, run_id=folder.name, run_dir=str(folder))
    told = [*told, events.Finished(result=result)] if result else told[:-1]
    timed = (
        event.model_copy(update={"time": began + timedelta(seconds=count / 4)}) for count, event in enumerate(told)
    )
    (folder / "journal.jsonl").write_text("".join(f"{event.model_dump_json()}\n" for event in timed))
    return folder


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def asked(page, action):
    """Waits until the page asks about this action."""
    expect(page.locator(".ask h3")).to_contain_text(action)
    expect(page.locator(".ask h3")).to_be_visible()


def status_of(page):
    return page.locator(".summary .badge[data-status]")


def on_page(page, point, screen=(1280, 720)):
    """Where the page shows this pixel of the desktop."""
    box = page.locator(".stage .screen").bounding_box()
    scale = min(box["width"] / screen[0], box["height"] / screen[1])
    x, y = ((place + 0.5 - side / 2) * scale for place, side in zip(point, screen, strict=True))
    return box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y


def colour_at(page, point):
    """As a person would see it."""
    x, y = on_page(page, point)
    return tuple(decode(page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})).pixels[0, 0].tolist())


def next_message(socket, kind):
    """The next message of this type. A "frame" is bytes."""
    while True:
        data = socket.recv(60)
        message = data if isinstance(data, bytes) else json.loads(data)
        if kind == ("frame" if isinstance(data, bytes) else message["type"]):
            return message


class Relay:
    """A TCP relay on loopback that can be cut, as an SSH tunnel can."""

    def __init__(self, port):
        self._port, self._open, self.up = port, [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.up = False
        while self._open:
            with contextlib.suppress(OSError), self._open.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.up:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
