"""A VNC server as a `Desktop`, across reconnections.

Looking, or starting an action, mends a broken connection. An action under way never moves to a new one: half a drag on
one connection and half on the next would be a wrong click.
"""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from deskhand.core.actions import Button, Direction
from deskhand.core.errors import ActionError, AuthError, DesktopError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.core.systems import System
from deskhand.desktops.base import BUTTON_NUMBERS, WHEEL_NUMBERS, Desktop
from deskhand.desktops.text import refusal
from deskhand.desktops.trust import Trust
from deskhand.desktops.vnc.address import VncAddress
from deskhand.desktops.vnc.clipboard import Clipboard
from deskhand.desktops.vnc.cursor import Patch, patched, uncovered
from deskhand.desktops.vnc.dial import dial
from deskhand.desktops.vnc.keyboard import Keyboard
from deskhand.desktops.vnc.link import Link
from deskhand.desktops.vnc.typist import HINT, QEMU_EVENT, Typist
from deskhand.rfb import messages
from deskhand.rfb.events import Encoding
from deskhand.rfb.handshake import Login

_RELATIVE_MOUSE = (
    "This virtual machine has only a relative mouse, so the pointer would land in the wrong place. "
    "Use the keyboard, or give it a tablet (QEMU: -usb -device usb-tablet)."
)


async def connect(
    address: VncAddress, password: str | None = None, *, username: str | None = None, pins: Path | None = None
) -> "VncDesktop":
    """Return once the first frame is in. `pins` is the folder for certificates that are trusted at first sight."""
    login, trust = Login(password, address.username or username), Trust(address, pins)
    try:
        return VncDesktop(address, login, trust, await _open(address, login, trust))
    except DesktopError as error:
        raise DesktopError(f"Cannot connect to {address}. {str(error).removeprefix(f'Lost {address}. ')}") from None


async def _open(address: VncAddress, login: Login, trust: Trust) -> Link:
    connection = await dial(address, login, trust)
    try:
        link = Link(address, connection)
    except BaseException:
        connection.stream.close()
        raise
    try:
        await link.first_frame()
    except BaseException:
        await link.close()
        raise
    return link


def _system(link: Link, address: VncAddress) -> System | None:
    return address.options.os or ("macos" if link.is_apple else None)


class _Input:
    """The keys and buttons of one connection."""

    def __init__(self, link: Link, address: VncAddress) -> None:
        self.link = link
        self.keyboard = Keyboard(link, address.options, _system(link, address))
        self.clipboard = Clipboard(link, self.keyboard, address.options.timeout)
        self.typist = Typist(link, self.keyboard, self.clipboard, address.options)
        self.buttons = 0
        self.at: Point | None = None

    def point(self, buttons: int, at: Point | None = None) -> None:
        client = self.link.client
        # Our own last move comes first: a late report from the server must not carry off a click.
        client.pointer = self.at = at or self.at or client.pointer or client.size.rect.centre
        self.buttons = buttons
        self.link.send(messages.pointer(self.at, buttons, extended=Encoding.EXTENDED_BUTTONS in client.features))

    def wheel(self, direction: Direction) -> None:
        held = self.buttons
        self.point(held | 1 << WHEEL_NUMBERS[direction] - 1)
        self.point(held)

    def release(self) -> None:
        for key in reversed(list(self.keyboard.held)):
            self.keyboard.up(key)
        if self.buttons:
            self.point(0)


class VncDesktop(Desktop):
    def __init__(self, address: VncAddress, login: Login, trust: Trust, link: Link) -> None:
        self.name, self.system = str(address), _system(link, address)
        self._address, self._login, self._trust, self._link = address, login, trust, link
        self._input = _Input(link, address)
        self._reconnecting = asyncio.Lock()
        self._closed = False
        self._uncovered: list[Patch] = []

    @property
    def identity(self) -> str:
        return " ".join(map(str, self._address.screen))

    @property
    def lag(self) -> float:
        return self._link.round_trip / 2  # `flush` has waited out the round trip itself

    @property
    def knows_pointer(self) -> bool:
        return bool(self._input.at or self._link.client.pointer)

    @property
    def caps_lock(self) -> bool | None:
        """None where the server does not say."""
        return self._link.client.caps_lock

    async def frame(self) -> Frame:
        link = await self._live()
        try:
            return await link.frame()
        except DesktopError:
            if link.frozen:  # one deadline has passed already
                raise
        return await (await self._live()).frame()

    async def prepare(self, *, keys: Sequence[str] = (), buttons: Sequence[Button] | None = None) -> None:
        link = await self._live()
        if (old := self._input).link is not link:
            self._input = _Input(link, self._address)
            self._input.at = old.at if old.at and link.client.size.rect.contains(old.at) else None
            if old.keyboard.held or old.buttons:
                raise DesktopError(f"The connection to {self.name} broke while a key or button was held down.")
        if lacking := self._input.keyboard.lacks(keys):
            raise refusal(lacking, f"This server may drop it as a key. {HINT}", secret=False)
        if buttons is not None and not link.client.absolute_pointer:
            raise ActionError(_RELATIVE_MOUSE)
        if {"back", "forward"}.intersection(buttons or ()) and Encoding.EXTENDED_BUTTONS not in link.client.features:
            raise ActionError("This server has no back or forward button. Press alt+left or alt+right instead.")

    async def move(self, to: Point) -> None:
        if not self._link.client.size.rect.contains(to):
            raise ActionError(f"The point {to} is outside the {self._link.client.size} screen.")
        link = self._input.link
        before, painted = link.latest, link.client.paints_cursor
        self._input.point(self._input.buttons, to)
        if painted and before:
            self._uncovered = await uncovered(link, before)

    def baseline(self, before: Frame) -> Frame:
        patches, self._uncovered = self._uncovered, []
        return patched(before, patches)

    async def button(self, button: Button, down: bool) -> None:
        bit, held = 1 << BUTTON_NUMBERS[button] - 1, self._input.buttons
        self._input.point(held | bit if down else held & ~bit)

    @property
    def has_sideways_wheel(self) -> bool:
        return not self._link.client.five_buttons

    async def wheel(self, direction: Direction) -> None:
        self._input.wheel(direction)

    async def key(self, key: str, down: bool) -> None:
        link, keyboard = self._input.link, self._input.keyboard
        (keyboard.down if down else keyboard.up)(key)
        if link.client.is_qemu:
            await asyncio.sleep(QEMU_EVENT)
        if key == "capslock" and not down:
            await keyboard.hear_caps_lock()

    async def type(self, text: str, *, interval: float | None = None, secret: bool = False) -> None:
        await self._input.typist.type(text, interval, secret)

    async def flush(self) -> None:
        await self._input.link.flush()

    async def pace(self) -> None:
        await self._input.link.pace()

    async def clipboard(self) -> str | None:
        link = await self._live()
        return await Clipboard(link, self._input.keyboard, self._address.options.timeout).read()

    async def set_clipboard(self, text: str) -> None:
        await self._input.clipboard.write(text)

    async def limits(self) -> list[str]:
        await self.flush()
        client, layout = self._link.client, self._address.options.layout
        found = {
            _RELATIVE_MOUSE: not client.absolute_pointer,
            f"Characters that a {layout} keyboard lacks may be refused, as it does not fetch what is pasted.": (
                not self._input.clipboard.fetches and self._address.options.typing != "keys"
            ),
            "It does not report Caps Lock, so leave that off.": client.caps_lock is None,
        }
        return [limit for limit, applies in found.items() if applies]

    async def close(self) -> None:
        self._closed = True
        try:
            with contextlib.suppress(DesktopError, TimeoutError):
                self._input.release()
                async with asyncio.timeout(1):  # a server may discard what it has not read when the line drops
                    await self._input.link.flush()
        finally:
            await self._link.close()

    async def _live(self) -> Link:
        async with self._reconnecting:
            if self._link.failure is not None and not self._closed:
                await self._link.close()
                self._link = await self._reconnect()
                if self._closed:
                    await self._link.close()
        self._link.check()
        return self._link

    async def _reconnect(self) -> Link:
        deadline = time.monotonic() + self._address.options.timeout / 2
        while True:
            try:
                link = await _open(self._address, self._login, self._trust)
            except DesktopError as error:
                if isinstance(error, AuthError) or time.monotonic() > deadline:
                    raise DesktopError(f"Lost {self.name}. {self._link.failure} Reconnecting failed: {error}") from None
                await asyncio.sleep(0.25)
            else:
                return link
