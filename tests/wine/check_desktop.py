"""The desktop contract and the typing table on `local`, judged by Windows programs."""

import json
import os
from types import SimpleNamespace

import pytest
import pytest_asyncio

from deskhand.core.actions import Press, SetClipboard, Type
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from tests.desktops import test_contract
from tests.support.witnesses import TEXTS, Field, Seen, Xev, eventually
from tests.wine.conftest import witness

pytestmark = test_contract.pytestmark

# These two start X programs. Their counterparts are below.
_X_ONLY = ("test_frames_show_true", "test_the_clipboard_goes")
globals().update(
    {name: test for name, test in vars(test_contract).items() if name[:5] == "test_" and not name.startswith(_X_ONLY)}
)


class Events(Xev):
    marker = "F9"

    def __init__(self, path):
        self._path, self._start = path, 0
        path.touch()

    def events(self, *kinds):
        lines = self._path.read_bytes()[self._start :].split(b"\n")[:-1]
        found = [Seen(kind, detail, tuple(at), *rest) for kind, detail, at, *rest in map(json.loads, lines)]
        return [event for event in found if not kinds or event.kind in kinds]


@pytest.fixture
def kind():
    return "windows"


@pytest_asyncio.fixture(loop_scope="module")
async def desktop():
    desktop = await open_desktop("local", env=os.environ)
    yield desktop
    await desktop.close()


@pytest.fixture
def gestures(desktop):
    return Gestures(desktop)


@pytest_asyncio.fixture(loop_scope="module")
async def app(tmp_path, gestures):
    events = Events(tmp_path / "events")
    with witness(tmp_path / "events"):

        async def has_the_keyboard():
            await gestures.perform(Press(keys="f8"))
            return "-F8" in events.strokes()

        await events.ready(gestures)
        assert await eventually(has_the_keyboard)
        await test_contract.settled(events, gestures, list)
        events.forget()
        yield events


@pytest_asyncio.fixture(loop_scope="module")
async def field(tmp_path, gestures):
    field = Field(SimpleNamespace(folder=tmp_path, log=str))
    with witness(field._path, "field"):
        await field.ready(gestures)
        yield field


async def test_frames_show_true_colours(desktop, app):
    async def centre():
        return tuple((await desktop.frame()).pixels[300, 300])

    assert await eventually(centre, (0xC8, 0x1E, 0x5A)) == (0xC8, 0x1E, 0x5A)
    assert (await desktop.frame()).size == (800, 600) and desktop.system == "windows"


async def test_the_clipboard_goes_both_ways(desktop, gestures, field):
    await gestures.perform(SetClipboard(text="Grüße 日本"))
    for action in (Press(keys="ctrl+v"), Type(text="!"), Press(keys="shift+home"), Press(keys="ctrl+c")):
        await gestures.perform(action)
    assert await eventually(desktop.clipboard, "Grüße 日本!") == "Grüße 日本!"


@pytest.mark.parametrize("name", [name for name in TEXTS if name != "German layout"])
async def test_typing(gestures, field, name):
    locks = [Press(keys="capslock")] * (name == "Caps Lock on")
    for action in (*locks, Type(text=f"{TEXTS[name]}\n"), *locks):
        await gestures.perform(action)
    assert await eventually(lambda: field.text().endswith("\n"))
    assert field.text() == f"{TEXTS[name]}\n"
