"""Logins, certificates, pasting and mishaps over RDP, on real servers. The gestures are in `test_contract`."""

import asyncio
import contextlib
import json
import os
import signal
import socket
import ssl
import struct
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

from deskhand.core.actions import Click, Press, Type
from deskhand.core.errors import ActionError, DesktopError, UsageError
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from tests.support.cli import deskhand, start_deskhand
from tests.support.rdp_servers import CHANNEL_SOCKETS, shadow, xrdp
from tests.support.slow_line import SlowLine
from tests.support.sockets import serving, tls_server
from tests.support.vnc_servers import PASSWORD, free_port, wait_for
from tests.support.witnesses import Xev, eventually, gtk_field, opened, terminal

ODD_PASSWORD = "pä ss/,:'w0rd"


async def attempt(address, password=PASSWORD):
    desktop = await open_desktop(address, password=password, env=os.environ)
    await desktop.close()


async def types_exactly(gestures, field, text):
    field.forget()
    await gestures.perform(Type(text=text))
    assert await eventually(field.text, text) == text


def port_of(server):
    return int(server.address.partition("?")[0].rpartition(":")[2])


async def test_accents_arrive_and_what_the_clipboard_would_drop_is_refused():
    with xrdp() as server, terminal(server) as field:
        async with opened(server) as desktop:
            await field.ready(gestures := Gestures(desktop))
            await gestures.perform(Press(keys="capslock"))
            await types_exactly(gestures, field, "Grüße\nPlain\nañejo\n")
            with pytest.raises(ActionError, match=r"nothing was typed.*Latin-1"):
                await gestures.perform(Type(text="ok\n日本\n"))
            await types_exactly(gestures, field, "é\n")


@pytest.mark.skipif(os.getuid() != 0, reason=f"xrdp-chansrv needs to write in {CHANNEL_SOCKETS}")
async def test_any_text_arrives_where_the_application_fetches_it_and_the_clipboard_is_put_back():
    with xrdp(channels=True) as server:
        server.manage_windows()
        with gtk_field(server) as field:
            async with opened(server) as desktop:
                await field.ready(gestures := Gestures(desktop))
                server.launch("sh", "-c", "printf 'mine ✓' | xclip -quiet -selection clipboard")
                assert await eventually(desktop.clipboard, "mine ✓") == "mine ✓"
                await types_exactly(gestures, field, "é 日本 €\n")
                with pytest.raises(ActionError, match="emoji"):
                    await gestures.perform(Type(text="ok 😀"))
                paste = ("sh", "-c", "timeout 5 xclip -o -selection clipboard; true")
                assert await eventually(lambda: asyncio.to_thread(server.run, *paste), "mine ✓") == "mine ✓"


async def test_a_domain_a_layout_and_the_size_of_a_shared_screen():
    with shadow("1400x900", "de", domain="CORP", password=ODD_PASSWORD) as server, terminal(server) as field:
        async with opened(server, "domain=CORP&layout=de") as desktop:
            assert (await desktop.frame()).size == (1400, 900)
            await field.ready(gestures := Gestures(desktop))
            await types_exactly(gestures, field, "Grüße, y-z @ € {[|]}\n")


async def test_each_way_of_not_getting_in_has_its_own_error():
    with shadow() as server:
        with pytest.raises(DesktopError, match=r"Authentication failed.*wrong user name or password"):
            await attempt(f"{server.address}?timeout=30", "wrong")
        with SlowLine(server.address) as line, pytest.raises(DesktopError, match="not the pinned 0000"):
            await attempt(f"{line.address}?fingerprint={'0' * 64}&timeout=30")
        assert line.connections == 1  # the one that carries no password
    with pytest.raises(DesktopError, match="Connection refused"):
        await attempt(f"rdp://ann@127.0.0.1:{free_port()}")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(DesktopError, match="frozen, or not an RDP"):
        await attempt(f"rdp://ann@127.0.0.1:{silent.getsockname()[1]}?timeout=0.5")
    with pytest.raises(UsageError, match="needs a user and a password"):
        await attempt("rdp://127.0.0.1:1")


def confirm(protocol):
    return bytes.fromhex("03000013 0ed00000123400 02000800") + struct.pack("<I", protocol)


async def test_no_password_goes_to_a_changed_certificate_or_to_a_server_without_one(tmp_path):
    protocol, heard = 1, []

    def serve(peer):
        peer.recv(999)
        peer.sendall(confirm(protocol))
        # A new certificate each time: the first that is pinned is not the one that FreeRDP then meets.
        heard.append(tls_server(tmp_path).wrap_socket(peer, server_side=True).recv(999))

    with serving(serve) as port:
        address = f"rdp://ann@127.0.0.1:{port}?timeout=30"
        with pytest.raises(DesktopError, match="certificate was not accepted"):
            await attempt(address)
        with pytest.raises(DesktopError, match=r"not the pinned .* delete"):
            await attempt(address.replace("ann", "bob"))
        protocol = 0
        with pytest.raises(DesktopError, match="neither NLA nor TLS"):
            await attempt(address)
    assert all(len(data) < 10 for data in heard)


async def test_a_gateway_is_checked_and_then_asked_for_the_desktop(tmp_path):
    context, requests = tls_server(tmp_path), []

    def serve(peer):
        with context.wrap_socket(peer, server_side=True) as secured:
            requests.append(secured.recv(9999))
            secured.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    with serving(serve) as port:
        address = f"rdp://ann@desk.invalid?gateway=127.0.0.1:{port}&timeout=30"
        with pytest.raises(DesktopError, match=r"At the gateway.*not the pinned"):
            await attempt(f"{address}&gateway_fingerprint={'0' * 64}")
        assert not any(requests)
        with pytest.raises(DesktopError, match="Cannot connect"):
            await attempt(address)
    assert any(b"RDG_OUT_DATA /remoteDesktopGateway/" in each and b"Authorization: N" in each for each in requests)


async def test_a_frozen_server_is_an_error_and_not_an_unchanged_screen():
    with shadow() as server:
        async with opened(server, "timeout=4") as desktop:
            server.process.send_signal(signal.SIGSTOP)
            await Gestures(desktop).perform(Click(x=10, y=10))
            await asyncio.sleep(0.5)  # as long as settling waits for a reaction
            with pytest.raises(DesktopError, match="has not answered"):
                await desktop.frame()


async def test_a_dropped_line_is_mended_and_a_dead_server_is_no_black_screen():
    with shadow() as server, SlowLine(server.address) as line:
        app, server.address = Xev(server), line.address
        async with opened(server, "timeout=4") as desktop:
            await app.ready(gestures := Gestures(desktop))
            connections = line.connections
            await desktop.frame()
            await asyncio.sleep(1)  # a cut hard on an input leaves that in doubt
            line.cut()

            async def mended():
                assert (await desktop.frame()).pixels.any()
                return line.connections > connections

            assert await eventually(mended)
            await gestures.perform(Click(x=200, y=200))
            assert await eventually(app.buttons, ["+1", "-1"]) == ["+1", "-1"]
            server.process.kill()
            with pytest.raises(DesktopError, match=r"connection dropped.*Reconnecting failed"):
                await eventually(lambda: _is_black(desktop))


async def _is_black(desktop):
    return not (await desktop.frame()).pixels.any()


async def test_a_session_that_someone_else_took_is_not_taken_back(tmp_path):
    """Neither real server says so, as Windows does. A proxy in front of xrdp puts in the message."""
    context, taken, logins = tls_server(tmp_path), threading.Event(), []
    # MS-RDPBCGR 2.2.5.1.1, Set Error Info, with ERRINFO_DISCONNECTED_BY_OTHERCONNECTION.
    notice = bytes.fromhex("03000024 02f080 68000603eb7016 1600 1700 ea03 ea030100 00 01 1600 2f 00 0000 05000000")

    def serve(peer):
        with socket.create_connection(("127.0.0.1", port_of(server))) as plain:
            plain.sendall(peer.recv(999))
            peer.sendall(plain.recv(999))
            with ssl._create_unverified_context().wrap_socket(plain) as far, context.wrap_socket(peer, True) as near:
                logins.append(near)
                for each in (near, far):
                    each.settimeout(0.01)
                while not (relay(near, far) + relay(far, near) == 0 and taken.is_set()):
                    pass
                near.sendall(notice)

    def relay(source, sink):
        with contextlib.suppress(TimeoutError):
            if not (data := source.recv(1 << 16)):
                raise ConnectionError
            sink.settimeout(None)
            sink.sendall(data)
            sink.settimeout(0.01)
            return len(data)
        return 0

    with xrdp() as server, serving(serve) as port:
        desktop = await open_desktop(f"rdp://ann@127.0.0.1:{port}?timeout=30", password=PASSWORD, env=os.environ)
        try:
            before = len(logins)
            taken.set()
            for _ in range(2):
                with pytest.raises(DesktopError, match="Someone else has taken the session"):
                    await eventually(desktop.frame, None)
            assert len(logins) == before
        finally:
            await desktop.close()


def test_a_stored_desktop_plays_keeps_its_secrets_and_leaves_nothing_after_a_kill(tmp_path):
    with shadow(password=ODD_PASSWORD) as server:
        app = Xev(server)
        assert not deskhand("credentials", "set", "desk", "--server", server.address, stdin=ODD_PASSWORD).returncode
        steps = [{"command": "click", "x": 200, "y": 210}, {"command": "wait", "seconds": 60}]
        Path("r.json").write_text(json.dumps({"steps": steps}))
        with start_deskhand("play", "r.json", "--desktop", "desk") as playing:
            try:
                wait_for(lambda: app.buttons() == ["+1", "-1"] or playing.poll() is not None, "the click")
                assert playing.poll() is None, playing.stderr.read()
                children = psutil.Process(playing.pid).children(recursive=True)
                client = next(child for child in children if "freerdp" in child.name())
                env = client.environ()
                assert not any(ODD_PASSWORD in f"{child.cmdline()}{child.environ()}" for child in children)
                folder = Path(env["XAUTHORITY"]).parent
                for file in [*folder.rglob("*"), *tmp_path.rglob("*")]:
                    assert not file.is_file() or ODD_PASSWORD.encode() not in file.read_bytes()
                assert folder.stat().st_mode & 0o077 == 0
                assert subprocess.run(["xdpyinfo"], env=env, capture_output=True).returncode == 0
                assert subprocess.run(["xdpyinfo"], env=env | {"XAUTHORITY": "none"}, capture_output=True).returncode
            finally:
                playing.kill()
        wait_for(lambda: all(_has_ended(child) for child in children) and not folder.exists(), "them all to end")


def _has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True
