"""Carry FreeRDP's encrypted bytes to the server, to learn what FreeRDP does not tell: whether the server still speaks.

It poses as a SOCKS proxy, so that FreeRDP keeps the real host's name for Kerberos and for the gateway. Whatever it is
asked for, it leads to one place.
"""

import asyncio
import contextlib
import math
from time import monotonic

from deskhand.core.address import Address, AddressOptions
from deskhand.core.errors import DesktopError
from deskhand.desktops.streams import open_socket
from deskhand.rfb.wire import CHUNK

_GRANTED = b"\5\0\0\1" + bytes(6)
_LOCKSTEP = 3
"""The first few messages of a connection each wait for an answer, which gives the round trip."""


class Relay:
    def __init__(self, target: Address[AddressOptions]) -> None:
        self.heard = monotonic()
        """When the server last sent anything."""
        self.round_trip = math.inf
        self.hung_up: float | None = None
        """When the line to the server ended, or could not be opened."""
        self._target = target
        self._spoke = 0.0
        self._answers = 0
        self._transports: list[asyncio.WriteTransport] = []

    async def start(self) -> int:
        """Listen on loopback, and return the port."""
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0, limit=CHUNK)
        return int(self._listener.sockets[0].getsockname()[1])

    def stop_listening(self) -> None:
        self._listener.close()

    def close(self) -> None:
        self.stop_listening()
        for transport in self._transports:
            transport.abort()  # a polite close would hand stale input to a server that thaws

    async def _serve(self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        self._transports.append(to_client.transport)
        with contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            await _hear_request(client, to_client)
            try:
                server, to_server = await open_socket(self._target)
            except DesktopError:
                self.hung_up = self.hung_up or monotonic()
            else:
                self._transports.append(to_server.transport)
                to_client.write(_GRANTED)
                await asyncio.gather(self._up(client, to_server), self._down(server, to_client))
        to_client.close()

    async def _up(self, client: asyncio.StreamReader, to_server: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(to_server):
            while data := await client.read(CHUNK):
                self._spoke = self._spoke or monotonic()
                to_server.write(data)
                await to_server.drain()

    async def _down(self, server: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(to_client):
            while data := await server.read(CHUNK):
                self.heard = monotonic()
                if self._spoke and self._answers < _LOCKSTEP:
                    self.round_trip = min(self.round_trip, self.heard - self._spoke)
                    self._spoke, self._answers = 0, self._answers + 1
                to_client.write(data)
                await to_client.drain()
        self.hung_up = self.hung_up or monotonic()


async def _hear_request(client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
    """Read a SOCKS 5 greeting and request (RFC 1928), and drop the address in it."""
    await client.readexactly((await client.readexactly(2))[1])
    to_client.write(b"\5\0")
    *_, kind, first = await client.readexactly(5)
    await client.readexactly({1: 3, 4: 15}.get(kind, first) + 2)
