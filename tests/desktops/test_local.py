"""What is particular to this machine's own X display."""

import os
import signal
import sys

import psutil
import pytest

from deskhand.core.actions import Click, SetClipboard, Type
from deskhand.core.errors import DesktopError, UsageError
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from deskhand.desktops.local import worker
from deskhand.desktops.sandbox import Sandbox
from tests.support.vnc_servers import tigervnc, wayvnc, xvfb
from tests.support.witnesses import Xev, eventually, opened, terminal

MANY = "".join(chr(0x4E00 + index) for index in range(99))


@pytest.fixture
def server():
    with xvfb() as server:
        yield server


async def test_a_target_on_the_second_monitor_is_hit(server):
    server.run("xrandr", "--setmonitor", "left", "500/50x600/60+0+0", "screen")
    server.run("xrandr", "--setmonitor", "right", "300/30x400/40+500+100", "none")
    app = Xev(server)
    async with opened(server) as whole, opened(server, "?monitor=2") as second:
        assert ((await whole.frame()).size, (await second.frame()).size) == ((800, 600), (300, 400))
        assert whole.identity == second.identity
        await app.ready(Gestures(whole))
        await Gestures(second).perform(Click(x=10, y=20))
        assert (await eventually(lambda: app.events("ButtonPress")))[0].at == (510, 120)
        assert (await whole.pointer(), await second.pointer()) == ((510, 120), (10, 20))
    with pytest.raises(UsageError, match="no monitor 3: this display has 2"):
        await open_desktop("local?monitor=3", env=server.env)


async def test_it_follows_a_resize():
    with tigervnc() as server:
        desktop = await open_desktop("local", env=server.env)
        server.run("xrandr", "-s", "1280x1024")
        server.run("xsetroot", "-solid", "#c81e5a")
        frame = await desktop.frame()
        assert frame.size == (1280, 1024) and tuple(frame.pixels[-1, -1]) == (0xC8, 0x1E, 0x5A)
        await desktop.close()


async def test_a_display_that_needs_a_cookie():
    async with Sandbox(launcher=False) as sandbox:
        with pytest.raises(DesktopError, match="Cannot open the X display"):
            await open_desktop("local", env={"DISPLAY": sandbox.env["DISPLAY"]})
        desktop = await open_desktop("local", env=sandbox.env)
        await desktop.set_clipboard("in")
        assert await desktop.clipboard() == "in"
        await desktop.close()


async def test_the_active_window_follows_the_focus(server):
    server.manage_windows()
    async with opened(server) as desktop:
        with terminal(server) as field:
            await field.ready(Gestures(desktop))
            first = await eventually(desktop.active_window)

            async def moved():
                return await desktop.active_window() not in (None, first)

            with terminal(server):
                assert await eventually(moved)
            assert await eventually(desktop.active_window, first) == first


async def test_borrowed_keycodes_are_given_back(server):
    keymap = ("xmodmap", "-pke")
    async with opened(server) as desktop:
        with terminal(server) as field:
            await field.ready(gestures := Gestures(desktop))
            before = server.run(*keymap)
            await gestures.perform(Type(text="pä日\n"), secret=True)
            await desktop.close()
            assert await eventually(field.text, "pä日\n") == "pä日\n"
    assert server.run(*keymap) == before


HOLD = """
import asyncio, os
from deskhand.core.actions import KeyDown, MouseDown
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
async def main():
    gestures = Gestures(await open_desktop("local", env=os.environ))
    await gestures.perform(KeyDown(keys="ctrl"))
    await gestures.perform(MouseDown(x=50, y=50))
    await asyncio.sleep(600)
asyncio.run(main())
"""


async def test_nothing_stays_held_after_a_kill(server):
    app = Xev(server)
    async with opened(server) as desktop:
        await app.ready(Gestures(desktop))
    holder = server.launch(sys.executable, "-c", HOLD)
    assert await eventually(app.buttons) == ["+1"]
    holder.kill()
    assert await eventually(app.strokes, ["+Control_L", "-Control_L"]) == ["+Control_L", "-Control_L"]
    assert app.buttons() == ["+1", "-1"]


async def test_a_copied_picture_survives_a_paste_and_our_exit(server):
    def clipboard(form):
        return server.run("sh", "-c", f"timeout 5 xclip -o -selection clipboard -t {form}; true")

    picture = "not really a picture " * 100_000  # large enough to be handed over in pieces
    (server.folder / "picture").write_text(picture)
    server.launch("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png", server.folder / "picture")
    assert await eventually(lambda: "image/png" in clipboard("TARGETS"))
    async with opened(server) as desktop:
        with terminal(server) as field:
            await field.ready(gestures := Gestures(desktop))
            await gestures.perform(Type(text=MANY))
            assert await eventually(field.text, MANY) == MANY
    assert len(clipboard("image/png")) == len(picture)


async def test_the_clipboard_outlives_us_until_the_next_copy(server):
    async with opened(server) as desktop:
        await Gestures(desktop).perform(SetClipboard(text="kept"))
    assert server.run("xclip", "-o", "-selection", "clipboard") == "kept"
    server.launch("sh", "-c", "echo next | xclip -quiet -selection clipboard")

    def helpers():
        return [child for child in psutil.Process().children() if child.name().startswith("python")]

    assert await eventually(helpers, []) == []


async def test_a_frozen_display_and_a_dead_one_are_errors(server, monkeypatch):
    async with opened(server) as desktop:
        server.process.send_signal(signal.SIGSTOP)
        with monkeypatch.context() as patch, pytest.raises(DesktopError, match="Timed out"):
            patch.setattr(worker, "TIMEOUT", 0.5)
            await desktop.frame()
        server.stop(server.process)
        with pytest.raises(DesktopError):
            await Gestures(desktop).perform(Click(x=1, y=1))


async def test_wayland_and_no_display_say_what_to_do_instead():
    with pytest.raises(UsageError, match="DISPLAY is not set"):
        await open_desktop("local", env={})
    with pytest.raises(DesktopError, match="Cannot open the X display 'nonsense'"):
        await open_desktop("local", env={"DISPLAY": "nonsense"})
    with pytest.raises(UsageError, match="wayvnc"):
        await open_desktop("local", env={"WAYLAND_DISPLAY": "wayland-0"})
    with wayvnc() as server:
        server.run("xhost", f"+si:localuser:#{os.getuid()}")
        with pytest.raises(UsageError, match="wayvnc"):  # through Xwayland, only X11 windows could be worked
            await open_desktop("local", env=server.env)
