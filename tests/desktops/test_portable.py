"""The macOS and Windows logic, on pynput's X11 backend. The two systems' own calls are stand-ins."""

import gc
from types import SimpleNamespace

import cv2
import mss
import numpy as np
import pytest

from deskhand.core.actions import Click, KeyDown, Press, Scroll, Type
from deskhand.core.errors import ActionError, UsageError
from deskhand.desktops.gestures import Gestures
from deskhand.desktops.local import xguard
from deskhand.desktops.local.opener import start
from deskhand.desktops.local.portable import PortableDesktop
from deskhand.desktops.local.systems import MacOS, System, Windows
from tests.support.vnc_servers import xvfb
from tests.support.witnesses import Xev, eventually


@pytest.fixture(scope="module")
def stage():
    with xvfb("1440x900") as server:
        xguard.connect(server.env["DISPLAY"]).close()  # clears what python-xlib remembers of other servers
        yield server, Xev(server, "1440x900")
        gc.collect()  # pynput closes its connections only then, and complains if the server has gone


@pytest.fixture
async def begin(stage, monkeypatch):
    monkeypatch.setenv("DISPLAY", stage[0].env["DISPLAY"])
    desktops = []

    async def begin(system):
        desktops.append(await start("the display", lambda worker: PortableDesktop(worker, system, None)))
        await stage[1].ready(gestures := Gestures(desktops[0]))
        return desktops[0], gestures, stage[1]

    yield begin
    for desktop in desktops:
        await desktop.close()


def mac(*, screen=True, accessibility=True):
    quartz = SimpleNamespace(CGPreflightScreenCaptureAccess=lambda: screen)
    return MacOS(quartz, SimpleNamespace(AXIsProcessTrusted=lambda: accessibility))


async def test_on_a_hidpi_screen_the_centre_is_the_centre(begin, monkeypatch):
    grab = mss.MSS.grab

    def doubled(capturer, area):
        pixels = cv2.resize(np.asarray(grab(capturer, area)), None, fx=2, fy=2)
        return SimpleNamespace(raw=bytearray(pixels), height=pixels.shape[0], width=pixels.shape[1])

    monkeypatch.setattr(mss.MSS, "grab", doubled)
    desktop, gestures, app = await begin(mac())
    assert (await desktop.frame()).size == (2880, 1800)
    await gestures.perform(Click(x=2879, y=1799))
    await gestures.perform(Click(x=1440, y=900))
    await eventually(lambda: len(app.buttons()) == 4)
    assert [event.at for event in app.events("ButtonPress")] == [(1439, 899), (720, 450)]
    assert await desktop.pointer() == (1440, 900)


async def test_buttons_wheel_keys_and_text(begin):
    desktop, gestures, app = await begin(System())
    for action in (
        Click(x=9, y=9, clicks=2),
        Click(button="right"),
        Scroll(direction="down", clicks=1),
        Scroll(direction="left", clicks=1),
        Type(text="Hi 1\n"),
        Press(keys="pagedown"),
        KeyDown(keys="cmd"),
    ):
        await gestures.perform(action)
    await desktop.close()
    assert await eventually(lambda: "-Super_L" in app.strokes())
    assert app.buttons()[::2] == ["+1", "+1", "+3", "+5", "+6"]
    assert app.text() == "Hi 1\n" and "+Next" in app.strokes()


async def test_what_the_system_lacks_is_refused_before_anything_is_sent(begin):
    _, gestures, app = await begin(mac())
    for action in (Type(text="ok 😀"), Press(keys="ctrl+sysrq"), Click(x=1, y=1, button="back", hold="ctrl")):
        with pytest.raises(ActionError, match="macOS"):
            await gestures.perform(action)
    await gestures.perform(Press(keys="pause"))
    assert await eventually(app.strokes, ["+Pause", "-Pause"]) == ["+Pause", "-Pause"]


async def test_windows_lifts_caps_lock_for_a_letter(begin):
    _, gestures, app = await begin(Windows(SimpleNamespace(GetKeyState=lambda _: 1, VkKeyScanW=lambda _: -1)))
    await gestures.perform(Type(text="a\n"))
    await eventually(lambda: "-Return" in app.strokes())
    assert [key.lower() for key in app.strokes() if key[0] == "+"] == ["+caps_lock", "+a", "+caps_lock", "+return"]


def test_macos_names_the_permissions_that_are_missing():
    with pytest.raises(UsageError, match="allowed Screen Recording or Accessibility for"):
        mac(screen=False, accessibility=False).get_ready()
    with pytest.raises(UsageError, match="allowed Accessibility for"):
        mac(accessibility=False).get_ready()
