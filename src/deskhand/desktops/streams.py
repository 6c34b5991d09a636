"""Byte streams that stack: a socket, TLS on any stream, and a WebSocket on any stream.

They stack because VeNCrypt starts TLS in mid-conversation, and that conversation may itself be inside a WebSocket.
"""

import asyncio
import contextlib
import os
import socket
import ssl
from typing import Protocol

from deskhand.core.address import SCHEMES, Address, Options
from deskhand.core.errors import DesktopError
from deskhand.rfb.wire import CHUNK


class Stream(Protocol):
    async def read(self) -> bytes:
        """Some bytes, or none at the end."""

    def write(self, data: bytes) -> None:
        """Never waits, so cancelling cannot cut a message in two."""

    def close(self) -> None: ...


async def open_socket(address: Address[Options]) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """Connect within the address's timeout, or raise a `DesktopError` that says why not."""
    timeout = address.options.timeout
    try:
        async with asyncio.timeout(timeout):
            if address.scheme == "unix":
                if not hasattr(asyncio, "open_unix_connection"):
                    raise DesktopError("This system has no Unix sockets.")
                return await asyncio.open_unix_connection(address.path, limit=CHUNK)
            reader, writer = await asyncio.open_connection(address.host, address.port, limit=CHUNK)
    except TimeoutError:
        raise DesktopError(f"Timed out: the host did not answer within {timeout:g} s.") from None
    except OSError as error:
        # With several addresses for one name, asyncio joins their errors into one that has no number.
        if isinstance(error, ConnectionRefusedError) or (error.errno is None and "Connect call failed" in str(error)):
            server = f"the {SCHEMES[address.scheme].kind.upper()} server" if address.scheme in SCHEMES else "it"
            raise DesktopError(f"Connection refused. Is {server} listening there?") from None
        raise DesktopError(describe(error)) from None
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return reader, writer


def describe(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason or error})."
    if isinstance(error, socket.gaierror):
        return "The host's name was not found."
    return f"{os.strerror(error.errno) if error.errno else error}."


class SocketStream:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def open(cls, address: Address[Options]) -> "SocketStream":
        return cls(*await open_socket(address))

    async def read(self) -> bytes:
        return await self._reader.read(4 * CHUNK)

    def write(self, data: bytes) -> None:
        if self._writer.transport.get_write_buffer_size() > 16 * CHUNK:
            raise DesktopError("The server has stopped reading.")
        self._writer.write(data)

    def close(self) -> None:
        # Not a polite close, which would wait for a frozen server and then hand it stale input.
        self._writer.transport.abort()


class TlsStream:
    def __init__(self, inner: Stream, context: ssl.SSLContext, hostname: str | None) -> None:
        self._inner = inner
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=hostname)

    async def start(self) -> bytes:
        """Shakes hands, and returns the server's certificate if it has one."""
        while True:
            try:
                self._tls.do_handshake()
            except ssl.SSLWantReadError:
                if not await self._exchange():
                    raise DesktopError("The server hung up while starting TLS.") from None
            else:
                self._flush()
                return self._tls.getpeercert(binary_form=True) or b""

    async def read(self) -> bytes:
        data = bytearray()
        while True:
            try:
                while record := self._tls.read(1 << 14):
                    data += record
            except ssl.SSLWantReadError:
                if not data and await self._exchange():
                    continue
            return bytes(data)

    def write(self, data: bytes) -> None:
        self._tls.write(data)
        self._flush()

    def close(self) -> None:
        self._inner.close()

    def _flush(self) -> None:
        if data := self._outgoing.read():
            self._inner.write(data)

    async def _exchange(self) -> bool:
        self._flush()
        return bool(self._incoming.write(await self._inner.read()))


class WebSocketStream:
    def __init__(self, inner: Stream, address: Address[Options]) -> None:
        from websockets.client import ClientProtocol
        from websockets.typing import Subprotocol
        from websockets.uri import WebSocketURI

        self._inner = inner
        path, _, query = address.path.partition("?")
        uri = WebSocketURI(address.scheme == "wss", address.host, address.port, _quoted(path), _quoted(query))
        self._protocol = ClientProtocol(uri, subprotocols=[Subprotocol("binary")], max_size=1 << 26)
        self._protocol.send_request(self._protocol.connect())
        self._flush()

    async def read(self) -> bytes:
        from websockets.frames import DATA_OPCODES, Frame

        while self._protocol.close_rcvd is None and (data := await self._inner.read()):
            self._protocol.receive_data(data)
            if problem := self._protocol.handshake_exc or self._protocol.parser_exc:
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
    from urllib.parse import quote

    return quote(part, safe="%/:=&?~+!$,;'@()*[]")
