"""Who gets in, and what can be read. Every request goes to a dashboard that the test has started."""

import json
import socket
from http.client import HTTPConnection

import httpx2
import pytest
from websockets.exceptions import InvalidStatus

from tests.dashboard.support import Served, isolated_env, next_message, signed_in, write_run
from tests.support.chat_server import ChatServer
from tests.support.cli import deskhand
from tests.support.scripted import model_flags


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def served(folder):
    env = isolated_env(folder) | {"DESKHAND_TOKEN": "our-own-token"}
    with (
        ChatServer([{"type": "done"}]) as model,
        Served("dashboard", *model_flags(model), cwd=folder, env=env) as command,
    ):
        yield command


@pytest.fixture(scope="module")
def run(folder):
    return write_run(folder / "runs", "A private task")


@pytest.fixture
def stranger(served):
    with httpx2.Client(base_url=served.url, timeout=60, trust_env=False) as client:
        yield client


def test_everything_needs_the_token(served, run, stranger):
    for path in ("/", "/static/main.js", "/api/runs", "/api/routines", f"/runs/{run.name}/step_000_initial.png"):
        assert served.http.get(path).status_code == 200
        assert stranger.get(path).status_code == 401
        assert stranger.get(path, params={"token": "é"}).status_code == 401
        assert stranger.get(path, headers={"Authorization": "Bearer our-own-toke"}).status_code == 401
    assert stranger.post("/api/runs", json={"task": "x", "desktop": "sandbox"}).status_code == 401
    assert "A token is needed" in stranger.get("/", headers={"Accept": "text/html"}).text
    with pytest.raises(InvalidStatus, match="403"), served.socket(additional_headers={}):
        pass


def test_what_another_local_server_sees_of_a_browser_is_not_enough_to_act_or_to_read(served, run, stranger):
    assert served.token == "our-own-token"
    cookie, key = signed_in(stranger.get(served.link))
    assert served.token not in cookie["Cookie"] and key not in cookie["Cookie"]
    own = cookie | {"Origin": served.url}
    assert key not in stranger.get("/", headers=own).text
    for path in ("/api/runs", "/api/studio", f"/runs/{run.name}/step_000_initial.png", f"/runs/{run.name}/report.html"):
        assert stranger.get(path, headers=own).status_code == 401
        assert stranger.get(path, headers=own, params={"key": key}).status_code == 200
    assert stranger.post(f"/api/runs/{run.name}/stop", headers=own).status_code == 401
    assert stranger.get("/", params={"token": key}).headers.get("set-cookie") is None
    with pytest.raises(InvalidStatus, match="403"), served.socket(additional_headers=cookie, origin=served.url):
        pass
    stranger.cookies.clear()
    assert stranger.get("/api/runs", params={"key": key}).status_code == 401


def test_another_origin_is_refused_even_when_signed_in(served, run, stranger):
    cookie, key = signed_in(stranger.get(served.link))
    stop = f"/api/runs/{run.name}/stop?key={key}"
    for origin in ("http://other.invalid", f"http://127.0.0.1:{served.port + 1}", "null", None):
        assert stranger.post(stop, headers={"Origin": origin} if origin else {}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"), served.socket(key, additional_headers=cookie, origin=origin):
            pass
    assert "is not going" in stranger.post(stop, headers={"Origin": served.url}).json()["error"]
    with served.socket(key, additional_headers=cookie, origin=served.url) as page:
        page.send(json.dumps({"type": "list"}))
        assert next_message(page, "list")["total"]


def test_another_host_name_is_refused_even_with_the_token(served):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade |= {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}
    for host, page, websocket in (("localhost.other.invalid", 403, 403), (f"localhost:{served.port}", 200, 101)):
        for path, headers, status in (("/", {}, page), ("/ws", upgrade, websocket)):
            assert raw_status(served, path, {"Host": host} | headers) == status


def test_the_content_policy_allows_nothing_inline_or_from_elsewhere(served):
    policy = served.http.get("/").headers["content-security-policy"]
    sources = {source for directive in policy.split(";") for source in directive.split()[1:]}
    assert sources == {"'none'", "'self'"} and "default-src 'none'" in policy and "frame-ancestors 'none'" in policy


def test_no_file_is_served_from_outside_a_run(served, folder, run):
    outside = write_run(folder / "elsewhere", "Not in the runs folder")
    picture = outside / "step_000_initial.png"
    (folder / "private.png").write_bytes(picture.read_bytes())
    (folder / "runs" / "linked").symlink_to(outside)
    (folder / "runs" / "half").mkdir()
    (folder / "runs" / "half" / "journal.jsonl").symlink_to(outside / "journal.jsonl")
    (run / "link.png").symlink_to(picture)
    for path in (
        f"/runs/{run.name}/link.png",
        f"/runs/{run.name}/../../private.png",
        f"/runs/{run.name}/..%2F..%2Fprivate.png",
        f"/runs/{run.name}/%00.png",
        f"/runs/{run.name}/{'x' * 300}.png",
        f"/runs/{run.name}/journal.jsonl",
        "/runs/../private.png",
        "/runs/%00/a.png",
        "/runs/linked/step_000_initial.png",
        "/runs/linked/report.html",
        "/runs/half/report.html",
        "/static/../access.py",
    ):
        assert raw_status(served, path) == 404, path


def test_a_journal_cannot_put_an_outside_file_in_a_report(served, folder):
    run = write_run(folder / "runs", "From somebody else")
    (run / "step_000_initial.png").rename(folder / "mine.png")
    (run / "step_000_initial.png").symlink_to(folder / "mine.png")
    journal = run / "journal.jsonl"
    journal.write_text(journal.read_text().replace("step_001_after.png", "../../mine.png"))
    report = served.http.get(f"/runs/{run.name}/report.html")
    assert "From somebody else" in report.text and "data:image" not in report.text


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/api/runs", {"task": "x", "desktop": "unix:/no/such/socket"}, 400, "not a known desktop"),
        ("/api/runs", {"task": "x", "desktop": "local"}, 400, "not a known desktop"),
        ("/api/runs", {"task": "x", "desktop": "sandbox", "approval": "never"}, 400, "--no-hitl"),
        ("/api/runs", {"task": "x", "desktop": "sandbox", "check": "true"}, 400, "takes no check"),
        ("/api/runs", {"task": " ", "desktop": "sandbox"}, 400, "A task is 1 to"),
        ("/api/runs", {"task": "x" * 300_000}, 413, "256 KiB"),
        ("/api/runs", [], 400, "The request is not valid."),
        ("/api/runs/nothing/tell", {"message": "  "}, 400, "The message is empty."),
        ("/api/studio", {"name": "../a", "new": True}, 400, "A routine's name is"),
        ("/api/studio/a.yaml/save", {}, 404, "not open"),
        ("/api/rows?name=../a.csv", {}, 400, "a plain name"),
        ("/api/runs/nothing/stop", {}, 404, "no run 'nothing'"),
        ("/api/routines", {"run": "nothing", "name": "a"}, 404, "no run"),
        ("/api/routines/play", {"file": "../a.yaml", "desktop": "sandbox"}, 404, "no routine"),
    ],
)
def test_a_bad_request_is_told_why(served, path, body, status, words):
    response = served.http.post(path, json=body)
    assert response.status_code == status and words in response.json()["error"]


def test_a_bad_message_leaves_the_socket_usable(served, run):
    with served.socket() as page:
        for text in ("{", "[" * 100_000, b"\0", '{"type": "list", "limit": -1}', '{"type": "take_over"}', "7"):
            page.send(text)
            assert next_message(page, "error")["error"]
        page.send(json.dumps({"type": "watch", "run": "../elsewhere"}))
        assert "no run" in next_message(page, "lost")["error"]
        page.send(json.dumps({"type": "watch", "run": run.name}))
        assert next_message(page, "run")["task"] == "A private task"


def test_a_port_that_was_asked_for_and_is_taken_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = deskhand("dashboard", "--port", taken.getsockname()[1])
    assert done.returncode == 2 and "another program is using it" in done.stderr


def raw_status(served, path, headers=None):
    """With the token, and with the path exactly as written."""
    connection = HTTPConnection("127.0.0.1", served.port, timeout=60)
    try:
        connection.request("GET", path, headers=served.bearer | (headers or {}))
        return connection.getresponse().status
    finally:
        connection.close()
