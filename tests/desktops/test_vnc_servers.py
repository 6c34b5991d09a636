"""Encodings, security, transports and mishaps, on real servers."""

import asyncio
import signal

import cv2
import numpy as np
import pytest
from Xlib import X

from deskhand.core.actions import Click, Type
from deskhand.core.address import ENCODINGS
from deskhand.core.errors import DesktopError, UsageError
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from deskhand.desktops.local import xguard
from deskhand.desktops.vnc import cursor
from deskhand.vision.changes import changes
from tests.support.certificates import make_certificate
from tests.support.vnc_servers import PASSWORD, SERVERS, free_port, tigervnc, wait_for, wayvnc
from tests.support.witnesses import Xev, eventually, opened, terminal


def picture() -> np.ndarray:
    """Noise, a gradient, flat colour, and text in few and in many colours: each takes its own path in an encoder."""
    pixels = np.full((330, 470, 3), 240, np.uint8)
    pixels[:70] = np.random.default_rng(0).integers(0, 256, (70, 470, 3))
    pixels[70:130] = np.linspace((0, 255, 40), (255, 0, 90), 470)
    for row in range(10):
        cv2.putText(pixels, "The quick brown fox", (5, 150 + 18 * row), 0, 0.6, (row // 5 * 20 * row, 0, 0))
        pixels[130 + 20 * row :, 300 + 15 * row :] = (25 * row, 90, 200 - 9 * row)
    return pixels


def show(display, pixels: np.ndarray):
    height, width, _ = pixels.shape
    screen = display.screen()
    backing = screen.root.create_pixmap(width, height, 24)
    pen = backing.create_gc()
    for y, row in enumerate(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA)):
        backing.put_image(pen, 0, y, width, 1, X.ZPixmap, 24, 0, row.tobytes())
    window = screen.root.create_window(0, 0, width, height, 0, 24, background_pixmap=backing, override_redirect=True)
    window.map()
    display.sync()
    return window


@pytest.mark.parametrize("kind", ["tigervnc", "x11vnc", "tightvnc"])
async def test_every_encoding_gives_exactly_the_pixels_on_the_screen(kind):
    pixels = picture()

    async def shows(desktop, x, y):
        return np.array_equal((await desktop.frame()).pixels[y : y + 330, x : x + 470], pixels)

    with SERVERS[kind]() as server:
        display = xguard.connect(server.env["DISPLAY"])
        window = show(display, pixels)
        for step, encoding in enumerate(ENCODINGS):
            async with opened(server, f"encoding={encoding}") as desktop:
                await Gestures(desktop).perform(Click(x=799, y=599))  # a cursor that we have not moved may be drawn in
                assert await eventually(lambda: shows(desktop, 13 * step, 7 * step)), encoding  # noqa: B023
                window.configure(x=13 * (step + 1), y=7 * (step + 1))  # servers send a move as a copy
                display.sync()
                assert await eventually(lambda: shows(desktop, 13 * step + 13, 7 * step + 7)), encoding  # noqa: B023
        display.close()


async def size_of(address, home, password=PASSWORD, username=None):
    address += ("&" if "?" in address else "?") + "timeout=30"
    desktop = await open_desktop(address, password=password, username=username, env={"DESKHAND_HOME": str(home)})
    try:
        return (await desktop.frame()).size
    finally:
        await desktop.close()


@pytest.mark.parametrize("security", ["None", "VncAuth", "TLSNone", "TLSVnc", "X509None", "X509Vnc"])
async def test_each_security_type(security, tmp_path):
    certificate, key, _ = make_certificate(tmp_path)
    with tigervnc("-SecurityTypes", security, "-X509Cert", certificate, "-X509Key", key) as server:
        assert await size_of(server.address, tmp_path) == (800, 600)
        if "Vnc" in security:
            with pytest.raises(DesktopError, match="rejected the password"):
                await size_of(server.address, tmp_path, "wrong")
            with pytest.raises(DesktopError, match="needs a password"):
                await size_of(server.address, tmp_path, None)


async def test_a_certificate_is_pinned_at_first_sight_and_may_not_change_or_vanish(tmp_path):
    port, (certificate, key, _) = free_port(), make_certificate(tmp_path)
    secure = ("-SecurityTypes", "X509Vnc", "-X509Cert", certificate, "-X509Key", key)
    with tigervnc(*secure, port=port) as server:
        assert await size_of(server.address, tmp_path) == await size_of(server.address, tmp_path)
    with tigervnc(port=port) as server, pytest.raises(DesktopError, match="should have a certificate"):
        await size_of(server.address, tmp_path)
    (tmp_path / "other").mkdir()
    other, _, other_fingerprint = make_certificate(tmp_path / "other")
    fingerprint = make_certificate(tmp_path)[2]
    with tigervnc(*secure, port=port) as server:
        for options, complaint in (
            ("", f"has SHA-256 {fingerprint}.*delete {tmp_path}"),
            (f"?fingerprint={other_fingerprint}", "not the pinned"),
            (f"?ca={other}", "not trusted"),
        ):
            with pytest.raises(DesktopError, match=complaint):
                await size_of(server.address + options, tmp_path)
        with pytest.raises(UsageError, match="Cannot read certificates"):
            await size_of(f"{server.address}?ca=missing.pem", tmp_path)
        assert await size_of(f"{server.address}?fingerprint={fingerprint}", tmp_path) == (800, 600)
        assert await size_of(f"{server.address}?ca={certificate}", tmp_path) == (800, 600)


async def test_a_user_name_and_password_over_tls(tmp_path):
    def configure(folder):
        certificate, key, _ = make_certificate(folder)
        return f"enable_auth=true\nusername=ann\npassword=pw\nprivate_key_file={key}\ncertificate_file={certificate}\n"

    with wayvnc(configure=configure) as server:
        assert await size_of(f"vnc://ann@{server.address.replace('::', ':')}", tmp_path, "pw") == (800, 600)
        with pytest.raises(DesktopError, match=r"user name or password|closed"):  # wayvnc 0.5 answers with junk
            await size_of(server.address, tmp_path, "wrong", "ann")
        with pytest.raises(DesktopError, match="needs a user name"):
            await size_of(server.address, tmp_path, "pw")


async def test_unix_sockets_and_websockets(tmp_path):
    certificate, key, fingerprint = make_certificate(tmp_path)
    with tigervnc("-SecurityTypes", "TLSVnc", "-rfbunixpath", tmp_path / "vnc") as server:
        port = free_port()
        target = server.address.replace("::", ":")
        server.listen(port, "websockify", "--cert", certificate, "--key", key, f"127.0.0.1:{port}", target)
        with pytest.raises(DesktopError, match="not trusted"):
            await size_of(f"wss://127.0.0.1:{port}", tmp_path)
        with terminal(server) as field:
            for address in (
                f"unix:{tmp_path}/vnc?timeout=30",
                f"ws://127.0.0.1:{port}/websockify?token=hush&timeout=30",
                f"wss://127.0.0.1:{port}?fingerprint={fingerprint}&timeout=30",
            ):
                desktop = await open_desktop(address, password=PASSWORD, env={})
                await field.ready(gestures := Gestures(desktop))
                await gestures.perform(Type(text="Über\n"))
                assert await eventually(field.text, "Über\n") == "Über\n"
                assert "hush" not in desktop.name
                await desktop.close()


async def test_a_resize_a_bell_and_a_remote_copy_leave_it_working():
    with tigervnc() as server:
        app = Xev(server, "1280x1024")
        async with opened(server) as desktop:

            async def size():
                frame = await desktop.frame()
                return frame.size if frame.pixels[-1, -1].all() else "not painted"

            await app.ready(gestures := Gestures(desktop))
            display = xguard.connect(server.env["DISPLAY"])
            display.bell()
            display.close()
            server.launch("sh", "-c", "echo copied | xclip -quiet -selection clipboard")
            for width, height in ((1280, 1024), (640, 480)):
                server.run("xrandr", "-s", f"{width}x{height}")
                assert await eventually(size, (width, height)) == (width, height)
                app.forget()
                await gestures.perform(Click(x=width - 1, y=height - 1))
                assert (await eventually(lambda: app.events("ButtonPress")))[0].at == (width - 1, height - 1)
            assert await eventually(desktop.clipboard, "copied\n") == "copied\n"


async def test_the_cursor_leaving_the_picture_is_not_the_effect_of_the_first_click(monkeypatch):
    monkeypatch.setattr(cursor, "_PATIENCE", 60)
    with tigervnc() as server:
        server.run("xsetroot", "-solid", "grey", "-cursor_name", "left_ptr")
        async with opened(server) as desktop:
            before = await desktop.frame()
            await Gestures(desktop).perform(Click(x=10, y=10))
            baseline = desktop.baseline(before)
            assert changes(before, baseline)
            assert changes(baseline, await desktop.frame()) == []
            assert desktop.baseline(before) is before


async def test_a_frozen_server_is_noticed_and_then_recovered_from():
    with tigervnc() as server:
        desktop = await open_desktop(f"{server.address}?timeout=3", password=PASSWORD, env={})
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(DesktopError, match="has not answered"):
            for _ in range(600):
                await desktop.frame()
                await asyncio.sleep(0.1)
        server.process.send_signal(signal.SIGCONT)
        assert (await desktop.frame()).size == (800, 600)
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(DesktopError, match="has not answered"):
            await Gestures(desktop).perform(Click(x=5, y=5))
        await desktop.close()


async def test_a_dead_server_is_an_error_until_it_is_back():
    port = free_port()
    with tigervnc(port=port) as server:
        desktop = await open_desktop(f"{server.address}?timeout=4", password=PASSWORD, env={})
    with pytest.raises(DesktopError, match=r"Lost .* Reconnecting failed: Connection refused"):
        await eventually(desktop.frame, None)  # the last frame stands until the client hears of the loss
    with tigervnc(port=port, size="640x480") as server:
        wait_for(lambda: "Listening" in server.log(), "the new server")
        assert (await desktop.frame()).size == (640, 480)
        await desktop.close()
