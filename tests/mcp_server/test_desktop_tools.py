import asyncio
import contextlib
import json
from pathlib import Path

import numpy as np
import pytest

import deskhand
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.runs.catalog import list_runs
from deskhand.runs.timeline import Timeline
from deskhand.servers.mcp import replies, session
from deskhand.vision.encode import png
from tests.mcp_server.clients import DONE, NO, Person, at, eventually, serving
from tests.support.chat_server import ChatServer
from tests.support.form import open_form


async def test_a_whole_task_through_the_desktop_tools_alone(monkeypatch):
    monkeypatch.setenv("DESKHAND_SECRET_PIN", "s3cr3t-77")
    with open_form((1920, 1080)) as form:
        async with serving(form, secrets=["PIN"]) as call:

            async def place(text, right=0):
                (match,) = (await call("find_text", text=text))["matches"]
                return {"x": match["x"] + right, "y": match["y"]}

            assert (await call("screenshot"))["image"].size == (1280, 720)
            await call("click", **await place("Name", right=200))
            await call("type", text="Adx")
            await call("press", key="Backspace")
            await call("type", text="a <Ü>")
            await call("hotkey", keys=["tab"])
            await call("type", text="{{secret:PIN}}")
            assert (await call("click", **await place("Save")))["changed"] is True
            assert (await call("find_text", text="Saved"))["found"]
            assert (await call("click", x=600, y=500))["ok"]
            assert (await call("scroll", amount=-2, x=None, y=None))["changed"] is False
            await call("drag", start={"x": 600, "y": 400}, end={"x": 700, "y": 500})
            zoomed = await call("zoom", region={"x": 20, "y": 140, "width": 100, "height": 40})
            assert zoomed["image"].size == (450, 180)
        state = form.state
        assert (state.name, state.password, state.clicked) == ("Ada <Ü>", "s3cr3t-77", ["Save"])
        assert form.events("ButtonRelease")[-3:] == [[5, 900, 750], [5, 900, 750], [1, 1050, 750]]
    (run,) = list_runs(Path("runs"))
    assert (Timeline.read(run).started.kind, Timeline.read(run).steps) == ("session", 11)
    assert (run / "report.html").exists()
    assert "s3cr3t-77" not in (run / "journal.jsonl").read_text()


NOISE = """
import sys, tkinter as tk
root = tk.Tk(); root.attributes("-fullscreen", True)
image = tk.PhotoImage(file=sys.argv[1])
tk.Label(root, image=image, bd=0, padx=0, pady=0).place(x=0, y=0)
root.bind("<Button>", lambda e: print(e.x_root, e.y_root, file=open(sys.argv[2], "a"), flush=True))
root.mainloop()
"""


async def test_a_noisy_4k_screen_fits_and_small_targets_are_hit(tmp_path):
    # In blocks as large as a pixel of the screenshot, so that scaling does not smooth it away.
    pixels = np.random.default_rng(1).integers(1, 255, (720, 1280, 3), np.uint8).repeat(3, 0).repeat(3, 1)
    targets = [Rect(2, 4, 12, 12), Rect(1907, 1001, 12, 12), Rect(3827, 2147, 12, 12)]
    for target in targets:
        pixels[target.grow(30).slices], pixels[target.slices] = 0, 255
    (tmp_path / "noise.png").write_bytes(png(Frame(pixels)))
    clicks = tmp_path / "clicks"
    with deskhand.Sandbox((3840, 2160), launcher=False) as box:
        box.launch(["/usr/bin/python3", "-c", NOISE, tmp_path / "noise.png", clicks])
        async with serving(box) as call:
            while (image := (await call("screenshot"))["image"]).pixels[-50:, -200:].std() < 40:
                await asyncio.sleep(0.2)
            assert 300_000 < len((await call.client.call_tool("screenshot")).content[1].data) < 900_000
            for target in targets:
                near = Rect.around(Point(target.centre.x // 3, target.centre.y // 3), 16, 16).intersect(image.size.rect)
                rows, columns = np.nonzero(image.pixels[near.slices].min(axis=2) > 128)
                assert (await call("click", x=near.x + round(columns.mean()), y=near.y + round(rows.mean())))["ok"]
            await eventually(lambda: clicks.exists() and len(clicks.read_text().splitlines()) == 3)
    hits = [Point(*map(int, line.split())) for line in clicks.read_text().splitlines()]
    assert all(target.contains(hit) for target, hit in zip(targets, hits, strict=True))


@pytest.mark.parametrize("shape", [(1024, 1280), (1080, 1080), (2160, 7680)])
def test_no_screen_makes_an_image_past_the_limits(shape):
    frame = Frame(np.random.default_rng(1).integers(0, 2, (*shape, 3), np.uint8) * np.uint8(255))
    size = replies.FRAMING.image_size(frame.size)
    assert len(replies.pictured({}, frame, size).content[1].data) < 900_000
    assert max(size) <= 1568
    assert size.rect.area < 1_160_000


async def test_bad_arguments_send_nothing_and_leave_the_desktop_usable(form):
    cases = [
        ("click", {"x": 1280, "y": 5}, "out of range"),
        ("click", {"x": -5, "y": 5}, "out of range"),
        ("click", {"x": 0.5, "y": 0.5}, "fractions"),
        ("click", {"x": 5}, "both x and y"),
        ("click", {"x": 5, "y": 5, "approve": True}, "no parameter 'approve'"),
        ("click", {"x": 5, "y": 5, "desktop": 7}, "desktop"),
        ("drag", {"start": {"x": 1, "y": 1}, "end": {"x": 5000, "y": 1}}, "out of range"),
        ("press", {"key": "nosuchkey"}, "nosuchkey"),
        ("type", {"text": "x" * 100_001}, "100000"),
        ("type", {"text": "{{secret:HOME}}"}, "--secret"),
        ("zoom", {}, "region"),
        ("zoom", {"region": {"x": 2000, "y": 0, "width": 5, "height": 5}}, "out of range"),
        ("move", {"x": 5, "y": 5}, "excluded"),
        ("task_status", {"task_id": "nope"}, "no task"),
        ("execute_vnc_task", {"task": "x", "password": "x"}, "password"),
        ("start_task", {"task": " "}, "plain words"),
        ("start_task", {"task": "x", "step_limit": 0}, "step_limit"),
    ]
    async with serving(form, excluded_actions=["hover_at"]) as call:
        for tool, arguments, cause in cases:
            result = await call(tool, **arguments)
            assert result["is_error"], (tool, result)
            assert cause in result["error"]
        assert form.state.events == []
        assert (await call("click", **at(form, "Slow")))["changed"]
        x, y, *_ = form.rect("Slow")
        assert tuple((await call("wait", seconds=0))["image"].pixels[y + 8, x + 8]) == (0, 160, 0)


async def test_a_click_on_what_has_moved_is_refused_and_so_are_the_calls_sent_with_it(form):
    async with serving(form) as call:
        await call("screenshot")
        where = at(form, "Save")
        await asyncio.to_thread(form.cover, "Save")
        click, keys = await asyncio.gather(call("click", **where), call("type", text="next"))
        assert (click["status"], keys["status"], form.state.events) == ("stale", "dropped", [])
        assert click["is_error"]
        assert (await call("click", **where))["ok"]  # the refusal came with a new screenshot
    assert form.state.clicked == ["Count"]


async def test_a_screenshot_counts_under_each_of_the_desktops_names(form, monkeypatch):
    monkeypatch.setenv("VNC_SERVER", form.address)
    monkeypatch.setenv("VNC_PASSWORD", form.password)
    async with serving() as call:
        await call("screenshot")
        where = at(form, "Save")
        await asyncio.to_thread(form.cover, "Save")
        assert (await call("click", desktop=form.address.partition(":")[0], **where)).get("status") == "stale"
    assert form.state.events == []


async def test_an_action_that_is_cut_off_is_not_passed_off_as_unsent():
    async with contextlib.AsyncExitStack() as stack:
        with open_form() as form:
            call = await stack.enter_async_context(serving(form))
            await call("click", **at(form, "Name"))
            typing = asyncio.create_task(call("type", text="a" * 2000, interval=0.1))
            await eventually(lambda: form.state.name)
        assert "may have happened" in (await call.outcome(await typing))["error"]
        assert "may have happened" not in (await call("type", text="b"))["error"]


async def test_the_next_session_knows_the_screen_and_the_line_of_the_last(form, monkeypatch):
    monkeypatch.setattr(session, "MOST_STEPS", 1)
    person = Person(NO)
    async with serving(form, person=person) as call:
        await call("click", **at(form, "Name"))
        await call("type", text="git push --fo")
        form.order("configure", "blank", {"bg": "red"})
        assert (await call("type", text="rce"))["status"] == "stale"
        assert (await call("type", text="rce"))["status"] == "denied"
    assert (form.state.name, len(person.asked), len(list_runs(Path("runs")))) == ("git push --fo", 1, 3)


async def test_an_open_session_leaves_the_desktop_to_others_and_yields_to_them(form):
    with ChatServer([lambda _: model.closing.wait(120) and DONE]) as model:
        async with serving(form, model=model) as call:
            await call("click", **at(form, "Count"))
            outside = await deskhand.start("Wait", **form.options, provider="llamacpp", base_url=model.url)
            await eventually(lambda: model.requests)
            assert outside.id in (await call("click", **at(form, "Count")))["error"]
            outside.stop()
            await outside.result()

            task = await call("start_task", task="Wait")
            await eventually(lambda: len(model.requests) == 2)
            assert task["task_id"] in (await call("click", **at(form, "Count")))["error"]
            assert "image" in await call("screenshot")
            await call("cancel_task", task_id=task["task_id"])
            assert (await call("click", **at(form, "Count")))["ok"]
    assert form.state.clicked == ["Count", "Count"]


async def test_the_pointer_in_the_corner_of_the_local_display_stops_every_later_call(form, monkeypatch):
    for name in ("DISPLAY", "XAUTHORITY"):
        monkeypatch.setenv(name, form.sandbox.env[name])
    async with serving("local") as call, deskhand.aconnect(**form.options) as person:
        assert (await call("click", **at(form, "Count")))["ok"]
        await person.move(0, 0)
        for _ in range(2):
            assert "corner" in (await call("click", **at(form, "Count")))["error"]
        await person.move(900, 300)
        await call("screenshot")
        assert (await call("click", **at(form, "Count")))["ok"]
    assert form.state.clicked == ["Count", "Count"]


async def test_cancelling_a_call_stops_its_typing(form):
    async with serving(form) as call:
        await call("click", **at(form, "Name"))
        typing = asyncio.create_task(call("type", text="a" * 2000, interval=0.05))
        await eventually(lambda: form.state.name)
        typing.cancel()
        await eventually(lambda: json.loads(next(Path("runs").glob("*/metadata.json")).read_text())["end_time"])
        typed = form.state.name
        await call("screenshot")
        assert (await call("type", text="b"))["ok"]
    assert form.state.name == typed + "b"
    assert len(form.events("KeyPress")) == len(form.events("KeyRelease"))


async def test_the_sandbox_lasts_across_calls_and_tasks():
    with ChatServer([DONE]) as model:
        async with serving("sandbox", model=model) as call:
            (button,) = (await call("find_text", text="Editor"))["matches"]
            await call("click", x=button["x"], y=button["y"])
            while not (await call("find_text", text="Search"))["found"]:
                await call("wait", seconds=0.2)
            assert (await call("execute_vnc_task", task="Look"))["success"]
            assert (await call("find_text", text="Search"))["found"]
