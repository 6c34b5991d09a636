"""Reach a server and get through its handshake, with a deadline on every step and a plain word for every failure."""

import asyncio
from dataclasses import replace

from deskhand.core.errors import DesktopError
from deskhand.desktops.streams import SocketStream, Stream, WebSocketStream, describe
from deskhand.desktops.trust import FirstSight, Trust, secure_anonymously
from deskhand.desktops.vnc.address import VncAddress
from deskhand.rfb.handshake import Login, StartTls, Welcome, handshake


async def dial(address: VncAddress, login: Login, trust: Trust) -> tuple[Stream, Welcome, bytes]:
    """The open stream, what the server said of itself, and any bytes that came after that."""
    private = address.on_this_machine or address.scheme == "wss"
    login = replace(login, private=private, needs_certificate=trust.expects_certificate)
    try:
        return await _Call(address, trust).make(login)
    except FirstSight:
        return await _Call(address, trust).make(login)


class _Call:
    _stream: Stream

    def __init__(self, address: VncAddress, trust: Trust) -> None:
        self._address, self._trust = address, trust
        self._timeout = address.options.timeout
        self._buffer = b""
        self._heard = False

    async def make(self, login: Login) -> tuple[Stream, Welcome, bytes]:
        self._stream = await SocketStream.open(self._address)
        try:
            welcome = await self._converse(login)
        except BaseException:
            self._stream.close()
            raise
        return self._stream, welcome, self._buffer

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
        data, self._buffer = self._buffer[:length], self._buffer[length:]
        return data
