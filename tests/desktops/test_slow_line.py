"""Steps across a line with delay, jitter and little bandwidth, which is sometimes cut. Speeds are in a benchmark."""

import contextlib
import json
import struct
from pathlib import Path

import numpy as np
import pytest

import deskhand
from deskhand.control.controller import Controller
from deskhand.core.actions import Click, Move, Type
from deskhand.core.errors import DesktopError
from deskhand.vision import settle
from tests.support.counter import WORDS, background, counter
from tests.support.form import until
from tests.support.rdp_servers import xrdp
from tests.support.slow_line import SlowLine
from tests.support.vnc_servers import tigervnc, x11vnc
from tests.support.witnesses import eventually, opened

CLICK = Click(x=700, y=500)


@contextlib.asynccontextmanager
async def far_away(start, round_trip, *, photo=False):
    pixels = background(800, 600, photo)
    with start() as server, counter(server, pixels) as app, SlowLine(server.address, round_trip, 5) as line:
        server.address = line.address
        async with opened(server) as desktop:
            controller = Controller(desktop)
            try:
                yield controller, app, line, pixels
            finally:
                await controller.release()


@pytest.mark.parametrize(("start", "round_trip"), [(tigervnc, 0.04), (tigervnc, 0.15), (x11vnc, 0.15), (xrdp, 0.15)])
async def test_each_input_arrives_once_and_its_step_shows_the_effect(start, round_trip, monkeypatch):
    monkeypatch.setattr(settle, "QUIET", 0.3)  # a busy machine paints slowly
    if start is x11vnc:  # it polls its screen, and on a busy machine reports a change late
        monkeypatch.setattr("deskhand.control.controller.PATIENCE", settle.LIMIT)
    async with far_away(start, round_trip) as (controller, app, _, _):
        await controller.desktop.move(CLICK.points[0])
        for action in (CLICK, Type(text="1000 llamas"), CLICK):
            assert (await controller.act(action, full_wait=True)).changed
            assert app.is_current(await controller.frame())
        assert app.inputs == ["click", *"1000 llamas", "click"]


@pytest.mark.parametrize("start", [tigervnc, x11vnc])
async def test_a_wallpaper_comes_small_and_text_comes_exactly(start):
    async with far_away(start, 0.04, photo=True) as (controller, app, line, pixels):
        frame = await controller.frame()
        assert line.downloaded < pixels.nbytes / 2
        assert np.array_equal(frame.pixels[WORDS.slices], pixels[WORDS.slices]) and app.is_current(frame)
        assert np.abs(frame.pixels[450:].astype(int) - pixels[450:]).max() <= 5


async def test_a_cut_between_steps_is_mended_and_one_inside_a_step_is_unknown():
    async with far_away(tigervnc, 0.04) as (controller, app, line, _):
        await controller.act(Move(x=700, y=500))
        link = controller.desktop._link
        line.cut()
        assert await eventually(lambda: link.failure)  # a cut in the same instant as a click would be inside its step
        assert (await controller.act(CLICK)).outcome == "done"
        line.cut_on = lambda data: b"\4\1\0\0\0\0\0a" in data
        with pytest.raises(DesktopError, match="Lost"):
            await controller.act(Type(text="a"))
        line.cut_on = lambda data: False
        await controller.act(Type(text="b"))
        assert await eventually(lambda: app.inputs, ["click", "a", "b"]) == ["click", "a", "b"]


@pytest.mark.parametrize(("after", "status"), [("Count is 1", "succeeded"), (None, "unknown")])
def test_a_cut_inside_a_routines_step_is_unknown_unless_a_later_expect_proves_it(form, after, status):
    x, y = form.centre("Count")
    steps = [{"command": "click", "x": x, "y": y}, *([{"command": "expect", "text": after}] if after else [])]
    Path("r.json").write_text(json.dumps({"steps": steps, "timeout": 60}))
    pressed = False

    def is_the_release(data):
        nonlocal pressed
        pressed |= b"\5\1" + (place := struct.pack(">HH", x, y)) in data
        if cut := pressed and data.rfind(b"\5\0" + place) > data.rfind(b"\5\1" + place):
            pressed = False
        return cut

    with SlowLine(form.address, 0.04, 5) as line:
        line.cut_on = is_the_release
        result = deskhand.play("r.json", desktop=f"{line.address}?timeout=30", password=form.password)
    assert result.status == status, result.error
    assert until(lambda: form.state.clicked) == ["Count"] and line.connections >= 1 + bool(after)


async def test_a_cut_inside_an_rdp_step_is_not_taken_for_a_click_that_changed_nothing():
    async with far_away(xrdp, 0.15) as (controller, app, line, _):
        await controller.frame()
        line.cut_on = lambda data: line.cut() or setattr(line, "cut_on", lambda data: False)
        with pytest.raises(DesktopError, match="connection dropped"):
            await controller.act(CLICK)
        assert (await controller.act(Type(text="b"))).outcome == "done"
        assert await eventually(lambda: app.inputs, ["b"]) == ["b"]
