"""QEMU passes key positions straight to its guest, which here is a boot sector that reports what it reads."""

import re

import numpy as np
import pytest

from deskhand.core.actions import Click, Drag, Press, Scroll, Type
from deskhand.core.address import ENCODINGS
from deskhand.core.errors import ActionError
from deskhand.desktops.gestures import Gestures
from tests.support.vnc_servers import qemu
from tests.support.witnesses import Guest, eventually, opened


@pytest.fixture(scope="module")
def machine():
    with qemu() as server:
        yield server


@pytest.fixture
async def desktop(machine):
    async with opened(machine) as desktop:
        yield desktop


@pytest.fixture
def trace(machine):
    """What QEMU has handed to its devices since the test began."""
    path = machine.folder / "trace"
    start = path.stat().st_size
    return lambda pattern: re.findall(pattern, path.read_text()[start:])


@pytest.mark.parametrize("text", ["Test1234!@#$ a_b (c>d) & {x}\n", "the quick fox " * 21 + "jumps\n"], ids=len)
async def test_shifted_and_long_texts_arrive_once_each(machine, desktop, text):
    guest = Guest(machine)
    await Gestures(desktop).perform(Type(text=text))
    assert await eventually(guest.text, text) == text


async def test_caps_lock_in_the_guest_is_worked_around_and_left_on(machine, desktop):
    guest, gestures = Guest(machine), Gestures(desktop)
    await gestures.perform(Press(keys="capslock"))
    assert await eventually(lambda: desktop.caps_lock)
    await gestures.perform(Type(text="aB1"))
    await gestures.perform(Press(keys="c"))
    await gestures.perform(Press(keys="capslock"))
    assert await eventually(guest.text, "aB1C") == "aB1C"
    assert await eventually(lambda: desktop.caps_lock is False)


async def test_a_character_that_no_key_gives_is_refused(desktop, trace):
    for action in (Type(text="café"), Press(keys="ctrl+é")):
        with pytest.raises(ActionError, match="'é'"):
            await Gestures(desktop).perform(action)
    await Gestures(desktop).perform(Press(keys="ctrl++"))
    await eventually(lambda: trace("ctrl, down 0"))
    assert trace(r"qcode (\w+), down 1") == ["ctrl", "shift", "equal"]


async def test_the_pointer_lands_through_a_tablet(desktop, trace):
    width, height = (await desktop.frame()).size
    gestures = Gestures(desktop)
    await gestures.perform(Click(x=width // 2, y=height // 4, button="right"))
    for axis, share in (("x", 1 / 2), ("y", 1 / 4)):
        assert abs(int(trace(rf"axis {axis}, value 0x(\w+)")[0], 16) / 0x7FFF - share) < 0.005
    await gestures.perform(Drag(path=((5, 5), (90, 90)), duration=0))
    await gestures.perform(Scroll(direction="down", clicks=2))
    assert trace(r"button ([\w-]+), down 1") == ["right", "left", "wheel-down", "wheel-down"]


async def test_its_encoders_agree(machine):
    tops = []
    for encoding in ENCODINGS:
        async with opened(machine, f"encoding={encoding}") as desktop:
            tops.append((await desktop.frame()).pixels[:16])  # the BIOS's banner, clear of the blinking cursor
    assert tops[0].any() and all(np.array_equal(top, tops[0]) for top in tops)


async def test_a_click_through_a_relative_mouse_is_refused_but_keys_work():
    with qemu(tablet=False) as machine:
        async with opened(machine) as desktop:
            guest, gestures = Guest(machine), Gestures(desktop)
            with pytest.raises(ActionError, match="usb-tablet"):
                await gestures.perform(Click(x=5, y=5))
            await gestures.perform(Type(text="ok"))
            assert await eventually(guest.text, "ok") == "ok"
