"""VNC's bytes in a WebSocket, with the headers that the web server in front of it asks for."""

import contextlib
import re
from pathlib import Path
from urllib.parse import quote

from deskhand.core.address import WebSocketOptions
from deskhand.core.errors import AuthError, DesktopError, UsageError
from deskhand.desktops.streams import Stream
from deskhand.desktops.vnc.address import VncAddress

KASM = "This is KasmVNC, whose mouse messages differ from VNC's. Run TigerVNC or x11vnc on that desktop instead."
_LONGEST_FILE = 16_384


def headers_of(address: VncAddress) -> dict[str, str]:
    """Return the headers to send. Their file is read at each connection, so that a ticket in it can be renewed."""
    secure = address.scheme == "wss"
    origin = address.authority.removesuffix(":443" if secure else ":80")
    headers = {"Origin": f"{'https' if secure else 'http'}://{origin}"}  # libvncserver refuses a client with none
    if not isinstance(address.options, WebSocketOptions) or not (path := address.options.headers):
        return headers
    if not (secure or address.on_this_machine):
        raise UsageError("headers= would cross the network unencrypted. Use wss://, or an SSH tunnel.")
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_LONGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read headers from {path!r}: {error.strerror}.") from None
    if len(text) > _LONGEST_FILE:
        raise UsageError(f"{path!r} is over the limit of {_LONGEST_FILE} characters for a file of headers.")
    for number, line in enumerate(text.splitlines(), 1):
        if match := re.fullmatch(r"([\w-]+): *([ -~]*)", line.strip(), re.ASCII):
            headers[match[1].title()] = match[2]
        elif line.strip():  # not quoted, since it may be a secret
            raise UsageError(f"Line {number} of {path!r} is not a header such as `Cookie: name=value`.")
    return headers


async def is_kasm(stream: Stream, address: VncAddress) -> bool:
    """Ask for the page beside the WebSocket: only a plain web answer carries KasmVNC's name."""
    page = _quoted(address.path.partition("?")[0].rpartition("/")[0])
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers_of(address).items())
    stream.write(f"GET {page}/ HTTP/1.1\r\nHost: {address.authority}\r\n{lines}Connection: close\r\n\r\n".encode())
    return b"\nserver: kasmvnc" in (await stream.read()).lower()


class WebSocketStream:
    def __init__(self, inner: Stream, address: VncAddress) -> None:
        from websockets.client import ClientProtocol
        from websockets.typing import Subprotocol
        from websockets.uri import WebSocketURI

        self._inner = inner
        path, _, query = address.path.partition("?")
        uri = WebSocketURI(address.scheme == "wss", address.host, address.port, _quoted(path), _quoted(query))
        self._protocol = ClientProtocol(uri, subprotocols=[Subprotocol("binary")], max_size=1 << 26)
        request = self._protocol.connect()
        request.headers.update(headers_of(address))
        self._protocol.send_request(request)
        self._flush()

    async def read(self) -> bytes:
        from websockets.frames import DATA_OPCODES, Frame

        while self._protocol.close_rcvd is None and (data := await self._inner.read()):
            self._protocol.receive_data(data)
            if problem := self._protocol.handshake_exc or self._protocol.parser_exc:
                if (status := getattr(getattr(problem, "response", None), "status_code", 0)) in (401, 403):
                    raise AuthError(
                        f"The web server refused the WebSocket (HTTP {status}). Its ticket may have expired, or it "
                        "may want a cookie or an Authorization header: give those with ?headers=FILE."
                    )
                raise DesktopError(f"The WebSocket failed: {str(problem)[:200]!r}.")
            self._flush()
            frames = [event for event in self._protocol.events_received() if isinstance(event, Frame)]
            if payload := b"".join(frame.data for frame in frames if frame.opcode in DATA_OPCODES):
                return payload
        return b""

    def write(self, data: bytes) -> None:
        from websockets.exceptions import InvalidState

        with contextlib.suppress(InvalidState):  # it is closing, which the next read reports
            self._protocol.send_binary(data)
        self._flush()

    def close(self) -> None:
        self._inner.close()

    def _flush(self) -> None:
        if data := b"".join(self._protocol.data_to_send()):
            self._inner.write(data)


def _quoted(part: str) -> str:
    return quote(part, safe="%/:=&?~+!$,;'@()*[]")
