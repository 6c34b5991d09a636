"""When a browser is opened, and on which port the dashboard serves."""

import os
import socket
from pathlib import Path

import httpx2
import pytest
from websockets.sync.client import connect

from deskhand.desktops.sandbox import Sandbox
from deskhand.servers.dashboard import app
from deskhand.servers.dashboard.workspace import Workspace
from tests.dashboard.support import signed_in
from tests.support.chat_server import ChatServer
from tests.support.form import until
from tests.support.scripted import DONE, model_flags
from tests.support.terminal import Terminal

OPENED = Path("opened.txt")


def in_terminal(*arguments, display):
    """The user's browser only notes the link that it was given."""
    (browser := Path("browser").absolute()).write_text(f'#!/bin/sh\necho "$1" > link && mv link {OPENED}\n')
    browser.chmod(0o700)
    env = os.environ | {name: display.env[name] for name in ("DISPLAY", "XAUTHORITY")} | {"BROWSER": str(browser)}
    return Terminal("run", "Save", "--dashboard", "--port", 0, *arguments, env=env)


def test_a_browser_opens_on_another_display_and_its_page_keeps_the_dashboard_open(form):
    with (
        ChatServer([form.click("Save"), DONE]) as model,
        Sandbox(launcher=False) as own,
        in_terminal(*form.flags, *model_flags(model), display=own) as terminal,
    ):
        until(lambda: OPENED.exists() or b"No browser" in terminal.shown, 150)
        link = OPENED.read_text().strip()
        first, second = (httpx2.get(link, trust_env=False, timeout=60) for _ in range(2))
        assert (first.status_code, second.status_code) == (200, 401)

        origin, (cookie, key) = link.partition("/?")[0], signed_in(first)
        with connect(f"ws{origin[4:]}/ws?key={key}", origin=origin, additional_headers=cookie, proxy=None):
            terminal.wait_for("Go ahead?")
            terminal.type("y\n")
            terminal.wait_for("still in use")
            assert (
                httpx2.get(f"{origin}/api/runs?key={key}", headers=cookie, trust_env=False, timeout=60).json()["total"]
                == 1
            )
        assert terminal.process.wait(60) == 0


@pytest.mark.parametrize("way", ["local", "vnc"])
def test_no_browser_opens_on_the_display_that_is_driven(form, way):
    desktop = form.flags if way == "vnc" else ["--desktop", "local"]
    with (
        ChatServer([form.click("Save")]) as model,
        in_terminal(*desktop, *model_flags(model), display=form.sandbox) as terminal,
    ):
        terminal.wait_for("No browser was opened")
    assert not OPENED.exists()


async def test_when_the_usual_port_is_taken_another_is_used(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(app, "PORT", taken.getsockname()[1])
        async with (
            app.serving(Workspace({}, Path("routines"))) as served,
            httpx2.AsyncClient(trust_env=False) as client,
        ):
            assert served.port != app.PORT
            assert (await client.get(served.link(), timeout=60)).status_code == 200
