import asyncio
import base64
import re
import threading
from pathlib import Path

import pytest

from deskhand.core.environment import environment
from deskhand.runs.catalog import list_runs
from deskhand.runs.timeline import Timeline
from deskhand.safety.credentials import Store
from deskhand.servers.mcp import stream
from deskhand.vision.encode import decode
from tests.mcp_server.clients import DONE, PROTOCOLS, at, eventually, serving, typing
from tests.support.chat_server import ChatServer, text_of
from tests.support.form import open_form


@pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_task_streams_what_happens_and_returns_the_answer(form, protocol, monkeypatch):
    monkeypatch.setattr(stream, "HEARTBEAT_SECONDS", 0.2)
    logs, progress, heard = [], [], threading.Event()

    async def on_log(params):
        logs.append(params.data["msg"])

    async def on_progress(done, total, message):
        progress.append((done, total))
        if message == "Working" and any("Step 1" in log for log in logs):
            heard.set()

    # The model goes on only once the client has heard of its first step, and then a heartbeat.
    with ChatServer([form.click("Save", reasoning="I see Save."), lambda _: heard.wait(60) and DONE]) as model:
        listening = {"logging_callback": on_log, "log_level": "info"}
        async with serving(form, model=model, protocol=protocol, client=listening) as call:
            arguments = {"hostname": form.address, "task": "Save", "step_limit": 5}
            result = (await call.client.call_tool("execute_vnc_task", arguments, None, on_progress)).structured_content
    assert (result["success"], result["answer"], result["steps"]) == (True, "All done.", 1)
    assert form.state.clicked == ["Save"]
    assert heard.is_set()
    assert sorted(set(progress)) == progress
    assert progress[-1][1] == 5
    assert "Observation: I see Save." in logs
    pictures = re.findall(r"data:image/png;base64,(\S+)", " ".join(logs))
    assert len(pictures) >= 2
    assert {decode(base64.b64decode(picture)).size for picture in pictures} == {(256, 144)}


async def test_the_operators_limit_holds_and_is_not_a_success(form):
    with ChatServer([form.click("Count")]) as model:
        async with serving(form, model=model, step_limit=2) as call:
            result = await call("execute_vnc_task", task="Count", step_limit=40)
    assert (result["success"], result["status"], form.state.clicked) == (False, "step_limit", ["Count"] * 2)


@pytest.mark.parametrize("how", ["cancel_task", *PROTOCOLS])
async def test_cancelling_stops_input(form, how):
    form.address += "?key_delay=0.05"
    with ChatServer([typing(form, "a" * 2000)]) as model:
        async with serving(form, model=model, protocol=how if how in PROTOCOLS else PROTOCOLS[0]) as call:
            calling = asyncio.create_task(call("start_task" if how == "cancel_task" else "execute_vnc_task", task="Go"))
            await eventually(lambda: form.state.name)
            if how == "cancel_task":
                assert (await call("cancel_task", task_id=(await calling)["task_id"]))["status"] == "cancelled"
            calling.cancel()
            result = await eventually(lambda: Timeline.read(list_runs(Path("runs"))[0]).result)
            typed = form.state.name
            await asyncio.sleep(0.3)
            assert (result.status, form.state.name) == ("cancelled", typed)
            assert len(typed) < 2000


async def test_desktops_work_at_once_and_tasks_on_one_take_turns(form):
    release = threading.Event()
    with open_form() as other, ChatServer([lambda _: release.wait(120) and DONE]) as model:
        for name, each in {"one": form, "alias": form, "two": other}.items():
            Store(environment()).set(name, each.address, each.password)
        async with serving(model=model, memory=False) as call:
            names = {"first": "one", "second": "alias", "third": "one", "fourth": "one", "beside": "two"}
            tasks = {task: await call("start_task", task=f"<{task}>", hostname=name) for task, name in names.items()}
            await eventually(lambda: len(model.requests) == 2)
            assert [task["status"] for task in tasks.values()] == ["running", "queued", "queued", "queued", "running"]
            assert (await call("cancel_task", task_id=tasks["third"]["task_id"]))["status"] == "cancelled"
            following = asyncio.create_task(call("task_status", task_id=tasks["first"]["run_id"], wait=30))
            await asyncio.sleep(0.2)
            following.cancel()  # which is not to cancel the task
            release.set()
            statuses = [(await call.outcome(task))["status"] for task in tasks.values()]
    assert statuses == ["succeeded", "succeeded", "cancelled", "succeeded", "succeeded"]
    asked = [re.search("<(first|second|third|fourth|beside)>", text_of(request))[1] for request in model.requests]
    assert asked[2:] == ["second", "fourth"]


async def test_only_named_and_stored_desktops_are_reached(form, monkeypatch):
    monkeypatch.setenv("VNC_PASSWORD", form.password)
    monkeypatch.setenv("DISPLAY", form.sandbox.env["DISPLAY"])
    monkeypatch.setenv("XAUTHORITY", form.sandbox.env["XAUTHORITY"])
    port = form.address.rpartition(":")[2]
    async with serving() as call:
        listed = await call("list_desktops")
        assert (listed["desktops"], "--desktop" in listed["message"]) == ([], True)
        for desktop in (None, "", "local", "sandbox", form.address, f"vnc://localhost:{port}"):
            for tool, more in (("screenshot", {}), ("start_task", {"task": "x"}), ("play_routine", {"steps": []})):
                assert "No desktop is on offer" in (await call(tool, desktop=desktop, **more))["error"]
        assert not Path("runs").exists()

        Store(environment()).set("lab", form.address, form.password)
        listed = await call("list_desktops")
        assert [each["name"] for each in listed["desktops"]] == ["lab"]
        assert form.password not in str(listed)
        for desktop in (None, "lab", "localhost", f"vnc://localhost:{port}"):
            assert (await call("click", desktop=desktop, **at(form, "Count")))["ok"]
        for desktop in ("local", "sandbox", "la"):
            assert "On offer: 'lab'" in (await call("screenshot", desktop=desktop))["error"]
    async with serving("sandbox", server={"stored": False}) as call:
        assert "On offer: 'sandbox'" in (await call("screenshot", desktop="lab"))["error"]


@pytest.mark.parametrize("variable", ["DESKHAND_DESKTOP", "VNC_SERVER"])
async def test_the_environment_names_the_default_desktop(form, monkeypatch, variable):
    monkeypatch.setenv(variable, form.address)
    monkeypatch.setenv("VNC_PASSWORD", form.password)
    async with serving(server={"stored": False}) as call:
        assert (await call("click", **at(form, "Count")))["ok"]
    assert form.state.clicked == ["Count"]


async def test_a_missing_key_and_a_lost_desktop_are_named():
    with open_form() as gone:
        pass
    async with serving(gone, provider="anthropic") as call:
        assert "ANTHROPIC_API_KEY" in (await call("start_task", task="x"))["error"]
        for _ in range(2):
            result = await call("screenshot")
            assert result["is_error"]
            assert gone.address in result["error"]
