"""The real command, with other people's clients."""

import asyncio
import json
import os
import socket
import subprocess
from pathlib import Path

import httpx2
import psutil
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth

from deskhand.cli.app import main
from deskhand.runs.catalog import list_runs
from deskhand.runs.timeline import Timeline
from tests.mcp_server.clients import (
    DONE,
    PROTOCOLS,
    RISKY,
    YES,
    Caller,
    Person,
    at,
    eventually,
    mode,
    over_http,
    typing,
)
from tests.support.chat_server import ChatServer
from tests.support.cli import DESKHAND, start_deskhand
from tests.support.form import until

TOOLS = {
    "execute_vnc_task", "start_task", "task_status", "cancel_task", "list_desktops", "play_routine", "screenshot",
    "zoom", "click", "move", "drag", "scroll", "type", "press", "hotkey", "wait", "find_text", "read_screen", "fill",
    "select", "check", "uncheck", "menu", "wait_for", "read_table", "clipboard", "batch", "save_routine",
}  # fmt: skip
HELLO = {"protocolVersion": PROTOCOLS[0], "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}


def with_model(form, model):
    return [*form.flags, "--provider", "llamacpp", "--base-url", model.url]


async def test_tools_are_listed_with_no_key_and_no_desktop():
    async with Client(StdioServerParameters(command=DESKHAND, args=["mcp"], env=dict(os.environ))) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools.keys() == TOOLS
    assert (tools["screenshot"].annotations.read_only_hint, tools["click"].annotations.destructive_hint) == (True, True)
    parameters = {name for tool in tools.values() for name in tool.input_schema["properties"]}
    assert not any(word in name for name in parameters for word in ("password", "approv", "confirm"))


async def test_pythons_clients_approve_and_cancel_over_http_on_both_protocols(form):
    import fastmcp

    async def say_yes(_message, answer, *_):
        return answer(approve=True)

    slow = {"text": "a" * 2000, "interval": 0.05}
    with ChatServer([typing(form, RISKY + "\n"), DONE] * 4) as model, over_http(*with_model(form, model)) as (url, _):
        for protocol in PROTOCOLS:
            async with fastmcp.Client(url, elicitation_handler=say_yes, mode=mode(protocol)) as client:
                assert (await client.call_tool("execute_vnc_task", {"task": "Go"})).data["answer"] == "All done."
                assert (await client.call_tool("screenshot")).content[1].mime_type == "image/png"
            async with Client(url, elicitation_callback=Person(YES), mode=mode(protocol)) as client:
                assert (await Caller(client)("execute_vnc_task", task="Go"))["success"]
        assert form.state.name.count("rm -fr") == 4
        for protocol in PROTOCOLS:
            async with Client(url, mode=mode(protocol)) as client:
                await client.call_tool("screenshot")
                before, calling = form.state.name, asyncio.create_task(client.call_tool("type", slow))
                await eventually(lambda before=before: form.state.name != before)
                calling.cancel()
                await eventually(lambda: all(Timeline.read(run).result for run in list_runs(Path("runs"))))
        assert len(form.state.name) < 2000


@pytest.mark.parametrize(("sdk", "transport"), [(1, "stdio"), (2, "http")])
def test_the_typescript_client(form, sdk, transport):
    calls = [["execute_vnc_task", {"task": "Go"}], ["screenshot", {}], ["click", at(form, "Delete")]]

    def call(server):
        command = [
            "node",
            Path(__file__).with_name("typescript") / "client.mjs",
            *map(json.dumps, (sdk, server, calls)),
        ]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=170).stdout)

    with ChatServer([typing(form, RISKY), DONE]) as model:
        if transport == "stdio":
            seen = call([DESKHAND, "mcp", *with_model(form, model)])
        else:
            with over_http(*with_model(form, model)) as (url, _):
                seen = call(url)
    task, screenshot, click = seen["results"]
    assert (set(seen["tools"]), task["answer"], screenshot["kinds"]) == (TOOLS, "All done.", ["text", "image"])
    assert (click["changed"], len(seen["asked"]), form.state.name, form.state.clicked) == (True, 2, RISKY, ["Delete"])
    assert any(message.startswith("Step 1") for message in seen["progress"])


async def test_http_checks_the_token_the_host_and_the_origin():
    with over_http("--allow-host", "desk.example", DESKHAND_TOKEN="right") as (url, _):

        def status(body=INITIALIZE, **headers):
            headers = {"Accept": "application/json, text/event-stream", "Authorization": "Bearer right"} | headers
            return httpx2.post(url, json=body, headers=headers, trust_env=False, timeout=60).status_code

        assert url.startswith("http://127.0.0.1:")
        assert [status(), status(Host="desk.example:8001"), status(Origin="http://localhost:6274")] == [200] * 3
        assert [status(Authorization=given) for given in ("", "Bearer wrong", "right", b"Bearer \xe9")] == [401] * 4
        assert status(Host="other.example") == 421
        assert [status(Origin=each) for each in ("http://other.example", "http://localhost.example", "null")] == [
            403
        ] * 3
        async with Client(url, auth=BearerAuth("right")) as client:
            assert len((await client.list_tools()).tools) == len(TOOLS)


async def test_sigterm_over_http_stops_a_task_and_tells_its_client(form):
    form.address += "?key_delay=0.05"
    with ChatServer([typing(form, "a" * 2000)]) as model, over_http(*with_model(form, model)) as (url, server):
        async with Client(url, mode="legacy") as client:
            calling = asyncio.create_task(Caller(client)("execute_vnc_task", task="Go"))
            await eventually(lambda: form.state.name)
            server.terminate()
            assert (await calling)["status"] == "cancelled"
        assert server.wait(60) == 0
    assert len(form.state.name) < 2000


def test_a_server_with_no_desktop_tells_its_operator_how_to_name_one():
    done = subprocess.run([DESKHAND, "mcp"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    assert "--desktop ADDRESS" in done.stderr


def test_a_fault_in_the_set_up_is_named_before_serving(capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        cases = {
            "DESKHAND_TOKEN": ["--http", "--host", "0.0.0.0", "--port", port],
            "in use": ["--http", "--port", port],
            "--http": ["--port", port],
            "No desktop is stored": ["--desktop", "nope"],
        }
        for cause, flags in cases.items():
            with pytest.raises(SystemExit, match="2"):
                main(["mcp", *map(str, flags)])
            out, errors = capfd.readouterr()
            assert (out, cause in errors) == ("", True), errors


@pytest.mark.parametrize("ending", ["sigterm", "closed input"])
def test_ending_the_server_stops_input_and_leaves_no_sandbox(ending):
    def send(message):
        print(message if isinstance(message, str) else json.dumps(message), file=server.stdin, flush=True)

    with start_deskhand("mcp", "--desktop", "sandbox", "-v") as server:
        try:
            send(INITIALIZE)
            assert json.loads(server.stdout.readline())["id"] == 0
            send({"jsonrpc": "2.0", "method": "notifications/initialized"})
            send("not JSON " * 600_000)
            typing_slowly = {"name": "type", "arguments": {"text": "a" * 2000, "interval": 0.1}}
            send({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": typing_slowly})
            (run,) = until(lambda: list_runs(Path("runs")))
            until(lambda: '"intended"' in (run / "journal.jsonl").read_text())
            sandbox = psutil.Process(server.pid).children(recursive=True)
            assert any("vnc" in each.name() for each in sandbox)
            server.terminate() if ending == "sigterm" else server.stdin.close()
            assert server.wait(60) == 0
        finally:
            server.kill()
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
        assert "Traceback" not in server.stderr.read()
    assert not any(each.is_running() for each in sandbox)
    timeline = Timeline.read(run)
    assert (timeline.status, timeline.history[-1].outcome) == ("cancelled", "unknown")
