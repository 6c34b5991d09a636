"""Byte streams that stack: a socket, and TLS on any stream.

They stack because VeNCrypt starts TLS in mid-conversation, and that conversation may itself be inside a WebSocket.
"""

import asyncio
import os
import socket
import ssl
from typing import Protocol

from deskhand.core.address import SCHEMES, Address, AddressOptions
from deskhand.core.errors import DesktopError
from deskhand.rfb.wire import CHUNK


class Stream(Protocol):
    async def read(self) -> bytes:
        """Return some bytes, or none at the end."""

    def write(self, data: bytes) -> None:
        """Queue the bytes. It never waits, so cancelling cannot cut a message in two."""

    def close(self) -> None: ...


async def open_socket(address: Address[AddressOptions]) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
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
    async def open(cls, address: Address[AddressOptions]) -> "SocketStream":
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
        """Shake hands, and return the server's certificate if it has one."""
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
