"""Reach a server and get through its handshake, with a deadline on every step and a plain word for every failure."""

import asyncio
import contextlib
import math
from dataclasses import replace
from time import monotonic
from typing import NamedTuple

from deskhand.core.errors import AuthError, DesktopError
from deskhand.desktops.streams import SocketStream, Stream, describe
from deskhand.desktops.trust import Trust, UnknownCertificate, secure_anonymously
from deskhand.desktops.vnc.address import VncAddress
from deskhand.desktops.vnc.websocket import KASM, WebSocketStream, is_kasm
from deskhand.rfb.handshake import Login, StartTls, Welcome, handshake


class Connection(NamedTuple):
    stream: Stream
    welcome: Welcome
    early: bytes
    """What came after the handshake."""
    round_trip: float


async def dial(address: VncAddress, login: Login, trust: Trust) -> Connection:
    if address.scheme != "unix" and address.path.partition("?")[0].endswith("/websockify"):
        await _refuse_kasm(address, trust)
    private = address.on_this_machine or address.scheme == "wss"
    login = replace(login, private=private, needs_certificate=trust.expects_certificate)
    try:
        return await _Call(address, trust).make(login)
    except UnknownCertificate:
        return await _Call(address, trust).make(login)


async def _refuse_kasm(address: VncAddress, trust: Trust) -> None:
    """Raise for KasmVNC, which passes for a VNC server and would read our mouse messages as other clicks."""
    stream, kasm = await SocketStream.open(address), False
    # Whatever else is wrong, the real connection will say.
    with contextlib.closing(stream), contextlib.suppress(OSError, DesktopError):
        async with asyncio.timeout(address.options.timeout):
            kasm = await is_kasm(await trust.secure(stream, web=True) if address.scheme == "wss" else stream, address)
    if kasm:
        raise AuthError(KASM)


class _Call:
    _stream: Stream

    def __init__(self, address: VncAddress, trust: Trust) -> None:
        self._address, self._trust = address, trust
        self._timeout = address.options.timeout
        self._buffer = b""
        self._heard = False
        self._spoke = -math.inf
        self._round_trip = math.inf

    async def make(self, login: Login) -> Connection:
        self._stream = await SocketStream.open(self._address)
        try:
            welcome = await self._converse(login)
        except BaseException:
            self._stream.close()
            raise
        return Connection(self._stream, welcome, self._buffer, self._round_trip)

    async def _converse(self, login: Login) -> Welcome:
        try:
            if self._address.scheme == "wss":
                async with asyncio.timeout(self._timeout):
                    self._stream = await self._trust.secure(self._stream, web=True)
            if self._address.scheme in ("ws", "wss"):
                self._stream = WebSocketStream(self._stream, self._address)
            return await self._shake_hands(login)
        except TimeoutError:
            if self._heard:
                raise DesktopError(f"Timed out: the handshake stalled for {self._timeout:g} s.") from None
            raise DesktopError(
                f"Timed out: something accepted the connection but said nothing for {self._timeout:g} s. "
                "It is frozen, or not a VNC server."
            ) from None
        except OSError as error:
            raise DesktopError(describe(error)) from None

    async def _shake_hands(self, login: Login) -> Welcome:
        steps = handshake(login)
        step = next(steps)
        try:
            while True:
                try:
                    async with asyncio.timeout(self._timeout):
                        answer = await self._take(step)
                except DesktopError as error:
                    step = steps.throw(error)  # the handshake may know why the server hung up
                else:
                    step = steps.send(answer)
        except StopIteration as finished:
            welcome: Welcome = finished.value
            return welcome

    async def _take(self, step: int | bytes | StartTls) -> bytes:
        if isinstance(step, int):
            return await self._read(step)
        if isinstance(step, bytes):
            self._stream.write(step)
            self._spoke = monotonic()
        elif self._buffer:
            raise DesktopError("The server sent data where TLS should have begun.")
        else:
            self._stream = await (secure_anonymously if step.anonymous else self._trust.secure)(self._stream)
        return b""

    async def _read(self, length: int) -> bytes:
        while len(self._buffer) < length:
            try:
                data = await self._stream.read()
            except ConnectionError:
                data = b""
            if not data:
                raise DesktopError("The server closed the connection during the handshake.")
            self._buffer += data
            self._heard = True
            self._round_trip, self._spoke = min(self._round_trip, monotonic() - self._spoke), -math.inf
        data, self._buffer = self._buffer[:length], self._buffer[length:]
        return data
