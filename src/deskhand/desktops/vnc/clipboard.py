"""The server's clipboard, and pasting as a way to type what no key gives."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.keys import parse_chord
from deskhand.core.systems import shortcut
from deskhand.desktops.text import NOT_SHOWN, check_clipboard_text, shows_change
from deskhand.desktops.vnc.keyboard import Keyboard
from deskhand.desktops.vnc.link import Link
from deskhand.rfb.client import is_latin_1
from deskhand.rfb.events import Clip
from deskhand.vision.changes import changes

MAX_PASTE = 200_000
"""In bytes. TigerVNC ignores a clipboard over 256 KiB."""
_NEW_CLIPBOARD = 0.05
"""Applications hear of a new clipboard a moment after the server does."""
_READING = 0.15
"""An application may read the clipboard several times over, so it is left be until after the text shows."""
_FIRST_ECHO = 1.0
_ASKS = 4


class Clipboard:
    def __init__(self, link: Link, keyboard: Keyboard, timeout: float) -> None:
        self._link, self._client, self._keyboard, self._timeout = link, link.client, keyboard, timeout
        self._echoes: bool | None = None

    @property
    def fetches(self) -> bool:
        """Whether the server asks for our text when it is pasted, which proves the paste.

        QEMU offers that whether or not the guest has an agent to pass it on.
        """
        return Clip.NOTIFY in self._client.clipboard_abilities and not self._client.is_qemu

    async def can_paste(self, sample: str) -> bool:
        """Return whether a paste could be proved.

        Call it while the clipboard is `borrowed`, as it may try `sample` there.
        """
        if self._echoes is None and not self.fetches:
            self._echoes = await self._store(sample, _FIRST_ECHO + self._link.round_trip)
        return self.fetches or bool(self._echoes)

    @property
    def may_echo(self) -> bool:
        """Return whether the server may send our own text back.

        libvncserver offers to send a text back, also under a server such as x11vnc that never gets it.
        """
        client = self._client
        return client.is_wayvnc or (Clip.REQUEST in client.clipboard_abilities and not client.is_qemu)

    async def read(self) -> str | None:
        await (self._link.catch_up() if self._link.slow else self._link.flush())
        if self._client.clipboard_waiting:
            self._link.send(self._client.request_clipboard())
            await self._link.wait(lambda: not self._client.clipboard_waiting, self._timeout / 2)
        return self._client.clipboard

    async def write(self, text: str) -> None:
        check_clipboard_text(text)
        if len(text.encode()) + text.count("\n") > MAX_PASTE:
            raise ActionError(f"A VNC clipboard holds at most {MAX_PASTE} bytes.")
        if is_latin_1(text) or Clip.NOTIFY in self._client.clipboard_abilities:
            self._link.send(self._client.offer_clipboard(text))
        elif not await self._store(text, self._timeout / 3):
            raise ActionError("This server's clipboard takes only Latin-1 text.")

    @contextlib.asynccontextmanager
    async def borrowed(self) -> AsyncIterator[None]:
        before = await self.read()
        try:
            yield
        finally:
            if self.fetches or self._echoes:
                with contextlib.suppress(DesktopError):
                    self._link.send(self._client.offer_clipboard(before))

    async def paste(self, text: str) -> bool:
        """Return whether an application took the text. Shift+Insert pastes in terminals too, unlike Ctrl+V."""
        if not self.fetches:
            return await self._paste_copy(text)
        fetches = self._client.clipboard_fetches
        self._link.send(self._client.offer_clipboard(text))
        await self._link.pace()
        await asyncio.sleep(_NEW_CLIPBOARD)
        before = self._link.latest
        self._press_paste()
        if not await self._link.wait(lambda: self._client.clipboard_fetches > fetches, self._timeout):
            after = self._link.latest
            found = await asyncio.to_thread(changes, before, after) if before and after else []
            if not all(change.is_caret for change in found):
                raise DesktopError(
                    "The text was not typed, and Shift+Insert may have pasted something else. "
                    "Does the server refuse the clipboard (TigerVNC's AcceptCutText)?"
                )
            return False
        await self._link.pace()
        await self._link.wait(lambda: self._link.latest is not before, 1 + self._link.round_trip)
        await asyncio.sleep(_READING)
        return True

    async def _store(self, text: str, seconds: float) -> bool:
        """Give the text to a server that keeps a copy, and say whether it sent just that back."""
        link, client, before = self._link, self._client, self._client.clipboard
        if not self.may_echo:
            return False
        link.send(client.give_clipboard(text))
        for _ in range(_ASKS):
            if not client.is_wayvnc:  # it sends it back unasked
                link.send(client.request_clipboard())
            if await link.wait(lambda: client.clipboard == text, seconds / _ASKS):
                return True
        client.clipboard = client.clipboard or before
        return False

    async def _paste_copy(self, text: str) -> bool:
        """Paste through a server that keeps a copy: it must send the text back, and then the screen must change."""
        link = self._link
        if not await self._store(text, self._timeout):
            raise DesktopError("The text did not reach the server's clipboard, so it was not pasted.")
        await asyncio.sleep(3 * _NEW_CLIPBOARD)
        before = await link.frame()
        self._press_paste()
        if not await shows_change(link.frame, before, self._timeout):
            raise DesktopError(NOT_SHOWN)
        await asyncio.sleep(_READING)
        return True

    def _press_paste(self) -> None:
        keys = parse_chord(shortcut("shift+insert", self._keyboard.system))
        for key in keys:
            self._keyboard.down(key)
        for key in reversed(keys):
            self._keyboard.up(key)
