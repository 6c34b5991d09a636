"""What every desktop must do, judged by what a real X application received."""

import asyncio
import contextlib
import itertools
import string

import pytest
import pytest_asyncio

from deskhand.core.actions import (
    Click,
    Drag,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    Move,
    Press,
    Scroll,
    SetClipboard,
    Type,
)
from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.geometry import Rect
from deskhand.desktops.gestures import Gestures
from tests.support import rdp_servers, vnc_servers
from tests.support.witnesses import Xev, eventually, opened

SERVERS = vnc_servers.SERVERS | rdp_servers.SERVERS
UNICODE = ("x11", "tigervnc", "wayvnc", "windows")
SHIFT, CAPS_LOCK, CTRL, LEFT_BUTTON = 1, 2, 4, 0x100
CJK = "".join(map(chr, range(0x4E00, 0x4E20)))

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module", params=list(SERVERS))
def stage(request):
    with SERVERS[request.param]() as server:
        app = Xev(server)
        app.marker = "F9" if request.param in rdp_servers.SERVERS else app.marker  # RDP has no plain Pause
        yield request.param, server, app


@pytest.fixture
def kind(stage):
    return stage[0]


@pytest.fixture
def server(stage):
    return stage[1]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def kept(stage):
    """One desktop for all the tests where logging in takes seconds."""
    async with opened(stage[1]) if stage[0] in rdp_servers.SERVERS else contextlib.nullcontext() as desktop:
        yield desktop


@pytest_asyncio.fixture(loop_scope="module")
async def desktop(request, server, kept):
    shared = kept and "closing" not in request.node.name
    async with contextlib.nullcontext(kept) if shared else opened(server) as desktop:
        yield desktop


@pytest.fixture
def gestures(desktop):
    return Gestures(desktop)


@pytest_asyncio.fixture(loop_scope="module")
async def app(stage, gestures):
    await stage[2].ready(gestures)
    return stage[2]


async def settled(app, gestures, look):
    """What `look` gives once everything sent so far has arrived: a last key marks the end."""
    await gestures.perform(Press(keys=app.marker))
    assert await eventually(lambda: f"-{app.marker}" in app.strokes())
    return [each for each in look() if app.marker not in each]


def near(seen, wanted):
    """wayvnc turns pixels into fractions of the screen and back."""
    return all(abs(a - b) <= 1 for a, b in zip(seen, wanted, strict=True))


async def test_frames_show_true_colours_and_are_the_same_object_until_the_screen_changes(server, desktop, app):
    async def centre():
        return tuple((await desktop.frame()).crop(Rect(500, 150, 20, 20)).pixels[10, 10])

    async def still():
        first = await desktop.frame()
        await asyncio.sleep(0.1)
        return first is await desktop.frame()

    window = server.launch("xterm", "-bg", "#c81e5a", "-geometry", "200x60+0+0", "-e", "sleep", "600")
    assert await eventually(centre, (0xC8, 0x1E, 0x5A)) == (0xC8, 0x1E, 0x5A)
    server.stop(window)
    assert await eventually(centre, (255, 255, 255)) == (255, 255, 255)
    assert (await desktop.frame()).size == (800, 600)
    assert await eventually(still)


async def test_each_click_is_one_press_and_one_release_at_its_place(app, gestures):
    for button, x in (("left", 0), ("middle", 433), ("right", 799)):
        await gestures.perform(Click(x=x, y=599, button=button))
    assert await settled(app, gestures, app.buttons) == ["+1", "-1", "+2", "-2", "+3", "-3"]
    assert all(near(event.at, (x, 599)) for event, x in zip(app.events("ButtonPress"), (0, 433, 799), strict=True))


async def test_double_and_triple_clicks(app, gestures):
    await gestures.perform(Click(x=200, y=200, clicks=2))
    await gestures.perform(Click(x=300, y=200, clicks=3, button="right"))
    assert await settled(app, gestures, app.buttons) == ["+1", "-1"] * 2 + ["+3", "-3"] * 3


async def test_a_click_can_hold_modifiers_and_can_stay_where_the_pointer_is(app, gestures):
    await gestures.perform(Click(x=200, y=210, hold="ctrl+shift"))
    await gestures.perform(Click())
    await settled(app, gestures, app.buttons)
    held, plain = app.events("ButtonPress")
    assert (held.state, plain.state, plain.at) == (CTRL | SHIFT, 0, held.at)


async def test_hovering_presses_nothing(app, gestures):
    await gestures.perform(Move(x=123, y=321))
    assert await settled(app, gestures, app.buttons) == []
    assert near(app.events("MotionNotify")[-1].at, (123, 321))


async def test_a_drag_follows_its_path_and_takes_its_time(app, gestures):
    await gestures.perform(Drag(path=((100, 100), (300, 100), (300, 400)), duration=0.5, move_duration=0.1))
    assert await settled(app, gestures, app.buttons) == ["+1", "-1"]
    press, release = app.events("ButtonPress", "ButtonRelease")
    trail = [event.at for event in app.events("MotionNotify") if event.state & LEFT_BUTTON]
    assert near(press.at, (100, 100)) and near(release.at, (300, 400))
    assert len(trail) > 2 and all(abs(y - 100) <= 1 or abs(x - 300) <= 1 for x, y in trail)


async def test_a_button_stays_down_between_actions(app, gestures):
    for action in (MouseDown(x=100, y=100), Move(x=150, y=150), MouseUp(x=200, y=200)):
        await gestures.perform(action)
    assert await settled(app, gestures, app.buttons) == ["+1", "-1"]
    assert near(app.events("ButtonRelease")[0].at, (200, 200))


async def test_scrolling_is_wheel_clicks_at_the_place_and_no_keys(app, gestures):
    for direction in ("up", "down"):
        await gestures.perform(Scroll(x=600, y=300, direction=direction, clicks=5))
    assert await settled(app, gestures, app.strokes) == []
    presses = app.events("ButtonPress")
    assert [event.detail for event in presses] == ["4"] * 5 + ["5"] * 5
    assert all(near(event.at, (600, 300)) for event in presses)


async def test_scrolling_sideways_falls_back_on_shift(kind, app, gestures):
    for direction in ("left", "right"):
        await gestures.perform(Scroll(x=600, y=300, direction=direction, clicks=2))
    await settled(app, gestures, app.strokes)
    left, right = (("6", 0), ("7", 0)) if kind in ("x11", "tigervnc", "windows") else (("4", SHIFT), ("5", SHIFT))
    assert [(event.detail, event.state) for event in app.events("ButtonPress")] == [left, left, right, right]


@pytest.mark.parametrize(("button", "number"), [("back", 8), ("forward", 9)])
async def test_a_side_button_arrives_or_is_refused(app, gestures, button, number):
    expected = [f"+{number}", f"-{number}"]
    try:
        await gestures.perform(Click(x=200, y=200, button=button))
    except ActionError:
        expected = []
    assert await settled(app, gestures, app.buttons) == expected


async def test_key_names_from_every_vocabulary(kind, app, gestures):
    names = {
        "Enter": "Return", "Return": "Return", "escape": "Escape", "ESC": "Escape", "Page_Down": "Next",
        "pagedown": "Next", "ArrowDown": "Down", "Control+A": "Control_L a", "alt+F5": "Alt_L F5",
        "win+r": "Super_L r", "cmd+c": "Super_L c", "ctrl+-": "Control_L minus", "ctrl++": "Control_L Shift_L plus",
    }  # fmt: skip
    for name in names:
        await gestures.perform(Press(keys=name))
    with pytest.raises(ActionError, match="Unknown key"):
        await gestures.perform(Press(keys="ctrl+nonsense"))
    keys = await settled(app, gestures, app.strokes)
    assert [key[1:] for key in keys if key[0] == "+"] == " ".join(names.values()).split()
    assert sum(key[0] == "-" for key in keys) == len(keys) / 2


async def test_a_shifted_chord_leaves_caps_lock_off(app, gestures):
    for _ in range(2):
        await gestures.perform(Press(keys="ctrl+shift+t"))
        await gestures.perform(Type(text="echo hi"))
    await settled(app, gestures, app.strokes)
    assert app.text() == "\x14echo hi" * 2
    assert [event.state for event in app.events("KeyPress") if event.detail == "T"] == [CTRL | SHIFT] * 2
    assert not any(event.state & CAPS_LOCK for event in app.events())


async def test_keys_can_be_held_and_repeated(app, gestures):
    for action in (KeyDown(keys="shift"), Press(keys="a", repeat=2), Press(keys="shift+1"), Press(keys="b")):
        await gestures.perform(action)
    await gestures.perform(KeyUp(keys="shift"))
    await gestures.perform(Press(keys="ctrl", duration=0.2))
    await gestures.perform(Press(keys="c"))
    await settled(app, gestures, app.strokes)
    assert app.text() == "AA!Bc"


async def test_a_long_text_arrives_exactly(app, gestures):
    text = (string.ascii_letters + string.digits + string.punctuation + " aaa\t\n") * 10
    await gestures.perform(Type(text=text.replace("\n", "\r\n")))
    await settled(app, gestures, app.strokes)
    assert app.text() == text


async def test_text_that_cannot_be_typed_sends_nothing(kind, app, gestures):
    for text in ["ok\0", "ok\ud800"] + ([] if kind in UNICODE else [f"ok {CJK}"]):
        with pytest.raises(ActionError, match="nothing was typed"):
            await gestures.perform(Type.model_construct(text=text, interval=None))
    assert await settled(app, gestures, app.strokes) == []


@pytest.mark.parametrize(("interval", "most"), [(0.2, 500), (None, 10_000)])
async def test_cancelling_stops_the_typing(app, gestures, interval, most):
    typing = asyncio.create_task(gestures.perform(Type(text="Ab" * 50_000, interval=interval)))
    await eventually(lambda: len(app.text()) >= 2)
    typing.cancel()
    await asyncio.wait([typing])
    await settled(app, gestures, app.strokes)
    assert 2 <= len(app.text()) < most and ("Ab" * most).startswith(app.text())
    assert app.events("KeyPress")[-1].state == 0


async def test_a_key_that_comes_twice_cannot_be_taken_for_auto_repeat(kind, app, gestures):
    for action in (Type(text="1000 llama\t\t"), Press(keys="tab", repeat=3)):
        await gestures.perform(action)
    await settled(app, gestures, app.strokes)
    pairs = itertools.pairwise(app.events("KeyPress", "KeyRelease"))
    # RDP confirms nothing, and wayvnc nothing past the compositor, so a busy machine can close the gap that we leave.
    unpaced = kind in (*rdp_servers.SERVERS, "wayvnc")
    again = [(up, down) for up, down in pairs if (up.kind, up.detail) == ("KeyRelease", down.detail)]
    assert [down.detail for up, down in again if down.time != up.time or unpaced] == ["0", "0", "l", *["Tab"] * 4]


async def test_cancelling_a_drag_lets_go_of_what_it_held_and_no_more(app, gestures):
    await gestures.perform(KeyDown(keys="shift"))
    drag = asyncio.create_task(gestures.perform(Drag(path=((100, 100), (700, 500)), duration=600, hold="ctrl")))
    await eventually(app.buttons)
    drag.cancel()
    await asyncio.wait([drag])
    await settled(app, gestures, app.strokes)
    assert app.events("KeyPress")[-1].state == SHIFT
    app.forget()
    await gestures.release()
    await settled(app, gestures, app.strokes)
    assert app.events("KeyPress")[-1].state == 0


async def test_closing_lets_go_of_everything_and_is_final(desktop, app, gestures):
    await gestures.perform(KeyDown(keys="ctrl"))
    await gestures.perform(MouseDown(x=100, y=100))
    await eventually(app.buttons)
    await desktop.close()
    await desktop.close()
    assert await eventually(app.buttons, ["+1", "-1"]) == ["+1", "-1"]
    assert await eventually(lambda: "-Control_L" in app.strokes())
    with pytest.raises(DesktopError):
        await desktop.frame()


async def test_the_clipboard_goes_both_ways(kind, server, desktop, app, gestures):
    ours, theirs = ("Grüße 日本\nline", "copied 😀") if kind in UNICODE else ("two\nlines", "copied")
    if kind == "xrdp":
        ours, theirs = "Grüße\nline", "copié"
    if kind == "shadow":
        with pytest.raises(ActionError, match="no clipboard"):
            await gestures.perform(SetClipboard(text=ours))
        return
    await gestures.perform(SetClipboard(text=ours))
    if kind == "tightvnc":  # it knows only X's old cut buffer
        assert await eventually(lambda: '"two\\nlines"' in server.run("xprop", "-root", "CUT_BUFFER0"))
        server.run("xprop", "-root", "-f", "CUT_BUFFER0", "8s", "-set", "CUT_BUFFER0", theirs)
    else:
        paste = ("sh", "-c", "timeout 5 xclip -o -selection clipboard; true")
        assert await eventually(lambda: asyncio.to_thread(server.run, *paste), ours) == ours
        server.launch("sh", "-c", f"printf %s '{theirs}' | xclip -quiet -selection clipboard")
    assert await eventually(desktop.clipboard, theirs) == theirs
