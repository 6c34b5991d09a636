"""Old, odd and failing servers, played by a fake that records what it was sent."""

import asyncio
import contextlib
import gc
import socket
import threading
import tracemalloc
import weakref

import numpy as np
import psutil
import pytest

from deskhand.api.driver import AsyncDriver
from deskhand.control.controller import Controller
from deskhand.core.actions import Click, Drag, KeyDown, Move, Press, SetClipboard, Type
from deskhand.core.errors import ActionError, DesktopError
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from deskhand.desktops.vnc import link
from tests.support.fake_vnc import FakeVnc, cut_text, raw, rect, update
from tests.support.vnc_servers import free_port
from tests.support.witnesses import eventually


@contextlib.asynccontextmanager
async def connected(server, options="timeout=30", **login):
    desktop = await open_desktop(f"{server.address}?{options}", env={}, **login)
    try:
        yield desktop
    finally:
        await desktop.close()


@pytest.mark.parametrize("version", ["003.003", "003.005", "003.007", "003.008", "003.889", "005.000"])
@pytest.mark.parametrize("security", [1, 2])
async def test_every_version(version, security):
    with FakeVnc(version=version, types=[security], password="longer than eight") as server:
        async with connected(server, password="longer than eight") as desktop:
            assert np.array_equal((await desktop.frame()).pixels, server.pixels)


@pytest.mark.parametrize("types", [(30, 33, 36, 35), (19, 129, 5)])
async def test_logins_with_a_user_name(types):
    with FakeVnc(version="003.889", types=types, username="zoë", password="pa ss") as server:
        async with connected(server, username="zoë", password="pa ss") as desktop:
            assert (await desktop.frame()).size == (64, 48)
        with pytest.raises(DesktopError, match="rejected the user name or password"):
            await open_desktop(server.address, username="zoë", password="other", env={})


async def test_a_wrong_password_a_closed_port_and_a_silent_listener_are_three_errors():
    with FakeVnc(types=[2], password="right") as server, pytest.raises(DesktopError, match="rejected the password"):
        await open_desktop(server.address, password="wrong", env={})
    assert server.connections == 1
    with pytest.raises(DesktopError, match="Connection refused"):
        await open_desktop(f"localhost::{free_port()}", env={})
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(DesktopError, match="said nothing"):
        await open_desktop(f"127.0.0.1::{silent.getsockname()[1]}?timeout=1", env={})
    with pytest.raises(DesktopError, match="No such file"):
        await open_desktop("unix:missing.sock", env={})


@pytest.mark.parametrize(
    "first",
    [
        update(rect(0, 0, 64, 48, -223)),
        update(rect(0, 0, 64, 48, -308, b"\1\0\0\0" + bytes(16))),
        update(),
        update(rect(0, 0, 64, 8, 0, bytes(64 * 8 * 4))),
    ],
    ids=["size", "extended size", "nothing", "a strip"],
)
async def test_the_first_frame_is_real_pixels_whatever_the_first_update_holds(first):
    with FakeVnc(first_replies=[first]) as server:
        async with connected(server) as desktop:
            assert np.array_equal((await desktop.frame()).pixels, server.pixels)


async def test_a_server_that_never_paints_is_an_error():
    with FakeVnc(first_replies=[b""]) as server, pytest.raises(DesktopError, match="has not answered"):
        await open_desktop(f"{server.address}?timeout=1", env={})


async def test_a_screen_with_a_gap_that_is_never_painted_is_still_shown():
    strip = update(rect(0, 0, 64, 8, 0, raw(np.full((8, 64, 3), 9, np.uint8))))
    with FakeVnc(first_replies=[strip] * 3) as server:
        async with connected(server, "timeout=3") as desktop:
            assert (await desktop.frame()).pixels[:, 1, 0].tolist() == [9] * 8 + [0] * 40


async def test_an_update_in_transit_is_waited_for(monkeypatch):
    monkeypatch.setattr(link, "_TRUSTED_SILENCE", 600)  # the answer to a probe would land in the middle of it
    message = update(rect(0, 0, 64, 48, 0, bytes(64 * 48 * 4)))
    with FakeVnc() as server:
        async with connected(server) as desktop:

            async def held_up():
                looks.append(asyncio.create_task(desktop.frame()))
                return (await asyncio.wait(looks[-1:], timeout=0.2))[1]

            looks = []
            server.send(message[:100])
            assert await eventually(held_up)
            server.send(message[100:])
            assert not (await looks[-1]).pixels.any()


async def test_input_is_not_sent_again_after_a_reconnect():
    with FakeVnc() as server:
        async with connected(server) as desktop:
            gestures = Gestures(desktop)
            server.hang_up_on = lambda event: event == ("pointer", 1, 5, 5)
            looking = asyncio.create_task(eventually(lambda: desktop.frame() if server.connections < 2 else True, True))
            with pytest.raises(DesktopError, match="Lost"):
                await gestures.perform(Drag(path=((5, 5), (50, 40)), duration=30))
            await looking
            await gestures.perform(Press(keys="a"))
    assert server.connections == 2
    assert server.input == [("pointer", 0, 5, 5), ("pointer", 1, 5, 5), ("key", True, 97), ("key", False, 97)]


async def test_a_key_held_across_a_reconnect_is_not_passed_over():
    with FakeVnc() as server:
        async with connected(server) as desktop:
            await (gestures := Gestures(desktop)).perform(KeyDown(keys="ctrl"))
            server.hang_up()
            await eventually(lambda: desktop.frame() if server.connections < 2 else True, True)
            with pytest.raises(DesktopError, match="held down"):
                await gestures.perform(Click(x=1, y=1))
            assert not any(event[0] == "pointer" for event in server.input)
            await gestures.perform(Press(keys="ctrl+a"))
            assert server.input[-4:-2] == [("key", True, 0xFFE3), ("key", True, 97)]


async def test_a_click_with_no_place_is_refused_while_the_pointer_is_unknown():
    with FakeVnc() as server:
        async with connected(server) as desktop:
            with pytest.raises(ActionError, match="Give x and y"):
                await Gestures(desktop).perform(Click(hold="ctrl"))
        assert server.input == []


async def test_a_late_report_of_the_pointer_does_not_move_a_click():
    with FakeVnc() as server:
        async with connected(server) as desktop:
            await (gestures := Gestures(desktop)).perform(Move(x=20, y=30))
            server.send(update(rect(1, 2, 0, 0, -232)))
            await desktop.flush()
            await gestures.perform(Click())
        assert server.input[1:] == [("pointer", 1, 20, 30), ("pointer", 0, 20, 30)]


async def test_side_buttons_go_to_a_server_that_has_the_extension():
    with FakeVnc(first_replies=[update(rect(0, 0, 0, 0, -316))]) as server:
        async with connected(server) as desktop:
            for button in ("back", "forward"):
                await Gestures(desktop).perform(Click(x=1, y=2, button=button))
        assert [event for event in server.input if event[1]] == [("pointer", 0x80, 1, 2, bit) for bit in (1, 2)]


async def test_the_old_clipboard_is_latin_1():
    with FakeVnc() as server:
        async with connected(server) as desktop:
            await Gestures(desktop).perform(SetClipboard(text="café"))
            with pytest.raises(ActionError, match="Latin-1"):
                await Gestures(desktop).perform(SetClipboard(text="日本"))
            assert server.input == [("clipboard", b"caf\xe9")]
            server.send(cut_text("日本".encode()))
            assert await desktop.clipboard() == "日本"


@pytest.mark.parametrize(("options", "text", "keysym"), [("typing=keys", "日", 0x10065E5), ("layout=de", "ß", 0xDF)])
async def test_the_user_can_vouch_for_characters(options, text, keysym):
    with FakeVnc() as server:
        async with connected(server, options) as desktop:
            await Gestures(desktop).perform(Type(text=text))
        assert server.input == [("key", True, keysym), ("key", False, keysym)]


async def test_a_server_that_announces_no_clipboard_is_given_the_text_and_must_show_it():
    def paint(event):
        if event == ("key", True, 0xFF63):
            server.send(update(rect(0, 0, 64, 48, 0, bytes(64 * 48 * 4))))

    with FakeVnc() as server:
        server.clipboard, server.hang_up_on = b"", paint
        async with connected(server, "timeout=3") as desktop:
            await Gestures(desktop).perform(Type(text="é 日本"))
            assert server.input[1:4] == [("provided", "é 日本"), ("key", True, 0xFFE1), ("key", True, 0xFF63)]
            server.hang_up_on = lambda event: False
            server.pixels[:] = 0
            await desktop.flush()
            with pytest.raises(DesktopError, match="no sign of it"):
                await Gestures(desktop).perform(Type(text="ü"))


async def test_a_server_that_answers_with_its_whole_screen_is_seldom_asked():
    with FakeVnc() as server:
        server.whole_answers = True
        async with connected(server, "timeout=600") as desktop:
            await desktop.flush()
            requests = server.requests
            await asyncio.sleep(2 * link._TRUSTED_SILENCE)
            await desktop.frame()
            assert server.requests == requests


@pytest.mark.parametrize(("types", "options"), [((30, 33), ""), ((1,), "os=macos")])
async def test_a_mac_gets_its_own_keysyms_for_command_and_option(types, options):
    with FakeVnc(version="003.889", types=types, username="ann", password="pw") as server:
        async with connected(server, f"timeout=30&{options}", username="ann", password="pw") as desktop:
            await Gestures(desktop).perform(Press(keys="cmd+option+ctrl+a"))
            assert desktop.system == "macos"
        assert [keysym for _, down, keysym in server.input if down] == [0xFFE9, 0xFFE7, 0xFFE3, 97]


async def test_memory_threads_and_handles_stay_flat_over_200_reconnects():
    async def reconnect(times):
        for _ in range(times):
            wanted = server.connections + 1
            server.hang_up()
            while server.connections < wanted:
                await desktop.frame()
                await asyncio.sleep(0.001)
            await desktop.frame()

    def in_use():
        return threading.active_count() + psutil.Process().num_fds() + len(asyncio.all_tasks())

    with FakeVnc(size=(400, 300)) as server:
        async with connected(server) as desktop:
            gc.disable()  # a collection would hide frames that are kept alive by cycles
            tracemalloc.start()
            try:
                await reconnect(5)
                memory, before = tracemalloc.get_traced_memory()[0], in_use()
                await reconnect(200)
                assert await eventually(lambda: in_use() <= before)
                assert tracemalloc.get_traced_memory()[0] - memory < 10 * server.pixels.nbytes
            finally:
                tracemalloc.stop()
                gc.enable()


async def test_a_closed_desktop_frees_its_pixels_without_a_garbage_collection():
    gc.disable()
    try:
        with FakeVnc() as server:
            async with connected(server) as desktop:
                driver = AsyncDriver(Controller(desktop))
                frame = weakref.ref(await driver.frame())
            del desktop, driver
            assert await eventually(lambda: frame() is None)
    finally:
        gc.enable()
