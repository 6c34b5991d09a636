"""A stop is at once, lets go of every key, and leaves the record."""

import asyncio
import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import deskhand
from tests.support import cli
from tests.support.chat_server import ChatServer, text_of
from tests.support.form import until
from tests.support.scripted import DONE, drive, model_flags, model_options, outcomes, typed

LONG = "The Quick Brown Fox " * 1000


def assert_stopped_typing(form):
    arrived = form.state.name
    assert 0 < len(arrived) < len(LONG)
    assert LONG.startswith(arrived)
    assert len(form.events("KeyPress")) == len(form.events("KeyRelease"))


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 1)])
def test_a_signal_stops_long_text(form, number, code):
    with (
        ChatServer([[form.click("Name"), typed(LONG)], DONE]) as server,
        cli.start_deskhand("run", "Type", *form.flags, *model_flags(server), "--no-hitl", "--json") as process,
    ):
        form.wait_for_a_key()
        process.send_signal(number)
        result = json.loads(process.communicate()[0])
    assert (process.returncode, result["status"]) == (code, "cancelled")
    assert "cancelled" in Path(result["run_dir"], "report.html").read_text()
    assert Path(result["run_dir"], "step_002_after.png").exists()
    assert_stopped_typing(form)


def test_ctrl_c_stops_a_model_call(form):
    with (
        ChatServer([lambda _: server.closing.wait() and DONE]) as server,
        cli.start_deskhand("run", "Think", *form.flags, *model_flags(server)) as process,
    ):
        until(lambda: server.requests)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (process.returncode, "cancelled" in output, "Traceback" in errors) == (130, True, False)


@pytest.fixture
def local(form, monkeypatch):
    """The form's display, as this machine's own."""
    for name in ("DISPLAY", "XAUTHORITY"):
        monkeypatch.setenv(name, form.sandbox.env[name])
    return form


def test_the_pointer_in_the_corner_stops_a_local_run(local):
    with (
        ChatServer([[local.click("Name"), typed(LONG)], DONE]) as server,
        cli.start_deskhand("run", "Type", "--desktop", "local", *model_flags(server), "--no-hitl", "--json") as process,
    ):
        local.wait_for_a_key()
        subprocess.run(["xdotool", "mousemove", "0", "0"], check=True)
        result = json.loads(process.communicate()[0])
    assert (result["status"], "corner" in result["error"]) == ("cancelled", True)
    assert_stopped_typing(local)


def test_the_corner_stops_a_program_too_until_the_pointer_leaves(local):
    def reach_for_the_corner():
        local.wait_for_a_key()
        subprocess.run(["xdotool", "mousemove", "0", "0"], check=True)

    x, y = local.centre("Name")
    with deskhand.connect("local") as desktop, ThreadPoolExecutor() as person:
        desktop.click(x, y)
        person.submit(reach_for_the_corner)
        for text in (LONG, "more"):
            with pytest.raises(deskhand.DesktopError, match="corner"):
                desktop.type(text)
        assert_stopped_typing(local)
        subprocess.run(["xdotool", "mousemove", "300", "300"], check=True)
        desktop.click(*local.centre("Save"))
    assert local.state.clicked == ["Save"]


def test_the_agents_own_visit_to_the_corner_is_not_a_stop(local):
    with ChatServer([{"type": "move", "x": 0, "y": 0}, local.click("Save"), DONE]) as server:
        _, result = cli.deskhand_json("run", "Go", "--desktop", "local", *model_flags(server), "--no-hitl")
    assert (result["status"], local.state.clicked) == ("succeeded", ["Save"])


async def test_a_key_left_down_is_released_when_the_run_ends(form):
    class Holding(deskhand.Model):
        async def propose(self, observation):
            hold = deskhand.Proposed(action=deskhand.actions.KeyDown(keys="shift"))
            return deskhand.Proposal(actions=[hold], finish=deskhand.Finish(done=False))

    async with deskhand.aconnect(**form.options) as driver:  # open throughout, so the server cannot be who lets go
        await deskhand.arun("Hold", desktop=driver.controller.desktop, model=Holding())
        assert form.events("KeyPress") == form.events("KeyRelease") == [["Shift_L"]]


async def test_a_second_run_is_told_who_has_the_desktop(form):
    with ChatServer([lambda _: server.closing.wait() and DONE]) as server:
        first = await deskhand.start("Think", **form.options, **model_options(server))
        await asyncio.to_thread(until, lambda: server.requests)
        other_name = form.address.replace("127.0.0.1", "localhost")
        flags = ["--desktop", other_name, "--password", form.password, *model_flags(server)]
        _, second = await asyncio.to_thread(cli.deskhand_json, "run", "Also", *flags)
        await asyncio.to_thread(cli.deskhand, "runs", "stop", first.id)
        assert (await first.result()).status == "cancelled"
    assert (second["status"], first.id in second["error"]) == ("error", True)
    assert (await drive(form, [DONE]))[0].success


async def test_after_a_pause_or_a_correction_the_model_decides_afresh(form):
    release = [asyncio.Event(), asyncio.Event()]
    loop = asyncio.get_running_loop()

    def held(event):
        return lambda _: asyncio.run_coroutine_threadsafe(event.wait(), loop).result() and form.click("Count")

    with ChatServer([*map(held, release), form.click("Save"), DONE]) as server:
        run = await deskhand.start("Go", **form.options, **model_options(server))
        await asyncio.to_thread(until, lambda: server.requests)
        await run.pause()
        assert run.timeline.status == "paused"
        release[0].set()
        await asyncio.to_thread(until, lambda: run.timeline.history)
        await run.pause(False)
        await asyncio.to_thread(until, lambda: len(server.requests) == 2)
        run.tell("Use Save instead")
        release[1].set()
        result = await run.result()
    assert (outcomes(result), form.state.clicked) == (["stale", "stale", "done"], ["Save"])
    assert "Use Save instead" in text_of(server.requests[2])
