"""The web servers that stand in front of VNC: x11vnc's own for real, Proxmox's and KasmVNC's as stand-ins."""

import asyncio
import contextlib
import ssl

import pytest
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from deskhand.core.errors import DesktopError, UsageError
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.gestures import Gestures
from tests.support.certificates import make_certificate
from tests.support.sockets import serving
from tests.support.vnc_servers import PASSWORD, tigervnc, x11vnc
from tests.support.witnesses import opened, terminal

TICKET = "PVEVNC%3A6397E089%3A%3ApFj%2Fb%2BQ%3D%3D"
CONSOLE = f"/api2/json/nodes/pve/qemu/100/vncwebsocket?port=5900&vncticket={TICKET}"


async def test_x11vnc_takes_a_websocket_on_its_own_port():
    with x11vnc() as server, terminal(server) as field:
        server.address = f"ws://{server.address.replace('::', ':')}/websockify"
        async with opened(server) as desktop:
            await field.ready(Gestures(desktop))


@contextlib.asynccontextmanager
async def proxmox(folder, target):
    """Let in the right ticket, if it comes with a login cookie or an API token. Yield the console's address."""

    def admit(connection, request):
        known = request.headers.get("Cookie") == "PVEAuthCookie=PVE:root@pam:5F::c2ln"
        known |= request.headers.get("Authorization") == "PVEAPIToken=root@pam!desk=1234"
        return None if known and request.path == CONSOLE else connection.respond(401, "No ticket")

    async def bridge(socket):
        async def down():
            while data := await reader.read(1 << 16):
                await socket.send(data)

        reader, writer = await asyncio.open_connection(*target.split("::"))
        sending = asyncio.create_task(down())
        with contextlib.suppress(ConnectionClosed), contextlib.closing(writer):
            async for data in socket:
                writer.write(data)
        sending.cancel()

    certificate, key, fingerprint = make_certificate(folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    async with serve(bridge, "127.0.0.1", 0, ssl=context, process_request=admit, subprotocols=["binary"]) as site:
        yield f"wss://127.0.0.1:{site.sockets[0].getsockname()[1]}{CONSOLE}&fingerprint={fingerprint}&timeout=30"


async def test_a_proxmox_console_opens_with_its_ticket_and_a_cookie_or_a_token(tmp_path):
    headers = tmp_path / "headers"
    with tigervnc() as server:
        async with proxmox(tmp_path, server.address) as address:
            with pytest.raises(DesktopError, match=r"HTTP 401.*\?headers=FILE") as refused:
                await open_desktop(address, password=PASSWORD, env={})
            for line in (
                "Cookie: PVEAuthCookie=PVE:root@pam:5F::c2ln",
                "authorization: PVEAPIToken=root@pam!desk=1234",
            ):
                headers.write_text(f"{line}\r\n\r\n")
                desktop = await open_desktop(f"{address}&headers={headers}", password=PASSWORD, env={})
                assert (await desktop.frame()).size == (800, 600)
                await desktop.close()
                assert "PVE" not in f"{desktop.name} {refused.value}"
            headers.write_text("PVEAuthCookie=hush")
            with pytest.raises(UsageError, match=r"^Line 1 of [^=]*`Cookie: name=value`\.$"):
                await open_desktop(f"{address}&headers={headers}", env={})


async def test_kasmvnc_is_named_before_any_input_could_be_misread():
    def answer(peer):
        peer.recv(9999)
        peer.sendall(b"HTTP/1.1 200 OK\r\nServer: KasmVNC/4.0\r\n\r\n")

    with serving(answer) as port, pytest.raises(DesktopError, match="This is KasmVNC"):
        await open_desktop(f"ws://127.0.0.1:{port}/websockify", env={})
