"""An `rdp://` address in each way in to Deskhand. `play` and stored names are in `test_rdp`."""

import json

import pytest

from deskhand.vision.encode import decode
from tests.dashboard.support import Served, next_message
from tests.fleet.support import Fleet
from tests.mcp_server.clients import serving
from tests.support.chat_server import ChatServer, text_of
from tests.support.cli import deskhand, deskhand_json
from tests.support.rdp_servers import xrdp
from tests.support.scripted import DONE, model_flags
from tests.support.vnc_servers import PASSWORD, wait_for
from tests.support.witnesses import Xev, eventually

CLICK = ["+1", "-1"]


@pytest.fixture(scope="module")
def stage():
    with xrdp() as server:
        yield f"{server.address}&timeout=30&os=windows", Xev(server)


@pytest.fixture
def address(stage, isolated, monkeypatch):
    monkeypatch.setenv("VNC_PASSWORD", PASSWORD)
    return stage[0]


@pytest.fixture
def app(stage):
    stage[1].forget()
    return stage[1]


def test_a_run_shows_on_the_dashboard_and_its_model_is_told_the_system(address, app):
    with ChatServer([{"type": "click", "x": 200, "y": 200}, DONE]) as model:
        flags = ("--desktop", address, *model_flags(model), "--dashboard")
        with Served("run", "Click", *flags, port=None) as served, served.socket() as page:
            run = wait_for(lambda: served.runs()["runs"], "the run")[0]["id"]
            page.send(json.dumps({"type": "watch", "run": run}))
            assert decode(next_message(page, "frame")[16:]).size == (800, 600)
            wait_for(lambda: deskhand("runs", "approve", run).returncode == 0, "the question")
            assert served.result()[0] == 0
    assert app.buttons() == CLICK and "The desktop runs Windows." in text_of(model.requests[0])


def test_inspect(address):
    status, seen = deskhand_json("inspect", "--desktop", address)
    assert (status, seen["width"], seen["height"]) == (0, 800, 600)


def test_json_rpc(address, app):
    call = {"jsonrpc": "2.0", "id": 1, "method": "click", "params": {"x": 200, "y": 200}}
    assert json.loads(deskhand("rpc", "--desktop", address, stdin=json.dumps(call)).stdout)["result"]["ok"]
    assert wait_for(app.buttons, "the click") == CLICK


async def test_mcp(address, app):
    async with serving(address) as call:
        assert not (await call("click", x=200, y=200))["is_error"]
    assert await eventually(app.buttons, CLICK) == CLICK


def test_the_fleet(address, app, tmp_path):
    with Fleet(tmp_path) as fleet:
        fleet.worker("--desktop", address).ready()
        work = fleet.play(
            "- {command: type, text: '{{name}}'}", "Ann", desktop=address.replace("127.0.0.1", "localhost")
        )
        assert fleet.statuses(work) == ["succeeded"]
    assert "".join(event.text for event in app.events("KeyPress")) == "Ann"
