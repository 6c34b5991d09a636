"""The server's clipboard, and pasting as the way to type what no key gives.

A server either fetches our text when an application pastes, which proves the paste, or takes a copy as soon as it hears
of it. xrdp in front of a VNC server does the second, and keeps only the Latin-1 characters without saying so.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from time import monotonic

from deskhand.core.address import RdpOptions
from deskhand.core.errors import ActionError, DeskhandError, DesktopError
from deskhand.core.frame import Frame
from deskhand.desktops.local.xclipboard import XClipboard
from deskhand.desktops.rdp.session import Session
from deskhand.desktops.text import NOT_SHOWN, check_clipboard_text, shows_change

NO_CLIPBOARD = "This server shares no clipboard."
_IF_WINDOWS = "If this is Windows, add ?os=windows to the address."


class Clipboard:
    def __init__(self, selections: XClipboard, session: Session, options: RdpOptions) -> None:
        self._ask, self._session, self._options = selections.ask, session, options
        self._takes_copies = False
        self._used = False

    async def read(self) -> str | None:
        text: str | None = await self._ask("read")
        await self._session.check()
        return text or ("" if self._used and text is not None else None)

    async def write(self, text: str) -> None:
        check_clipboard_text(text)
        await self._ask("save")
        if why := await self.objection(text):
            await self._ask("restore")
            raise ActionError(why)
        await self._ask("keep")

    async def objection(self, text: str) -> str | None:
        """Put `text` on the clipboard, and return why it might not come out the same, if so."""
        if await self._offer(text) is None:
            return NO_CLIPBOARD
        highest = "" if self._options.os == "windows" else max(text, default="")
        if self._takes_copies and highest > "\xff":
            return f"This server's clipboard may keep only Latin-1 text. {_IF_WINDOWS}"
        return f"xrdp's clipboard loses a text with an emoji in it. {_IF_WINDOWS}" if highest > "\uffff" else None

    @contextlib.asynccontextmanager
    async def borrowed(self) -> AsyncIterator[None]:
        await self._ask("save")
        try:
            yield
        finally:
            with contextlib.suppress(DeskhandError):
                await asyncio.shield(self._ask("restore"))

    async def paste(
        self, text: str, press: Callable[[], Awaitable[None]], look: Callable[[], Awaitable[Frame]]
    ) -> bool:
        """Paste with `press`, and say whether an application took the text."""
        copied, timeout = await self._offer(text), self._options.timeout
        if copied is None:
            return False
        fetches, before = await self._ask("fetches"), await look()
        await press()
        if copied or await self._fetched(fetches, timeout):
            if not await shows_change(look, before, timeout):
                raise DesktopError(NOT_SHOWN)
        elif await shows_change(look, before, 0):
            raise DesktopError("The text was not typed, and Shift+Insert may have pasted something else.")
        else:
            return False
        await asyncio.sleep(0.15)  # an application may read the clipboard several times over
        return True

    async def _offer(self, text: str) -> bool | None:
        """Say whether the server took a copy at once. None if it has no clipboard."""
        session = self._session
        patience = min(2, (1.5 if self._takes_copies else 0.3) + 2 * session.round_trip)
        fetches = await self._ask("fetches")
        copied: bool | None = await self._ask("announce", text, patience)
        await session.check()
        if copied is None:
            return None
        if not (copied or self._used):  # however slow a server is, it has had its chance once it answers a question
            await session.confirm()
            copied = await self._fetched(fetches, 0.1)
        self._takes_copies, self._used = self._takes_copies or copied, True
        if copied:
            await asyncio.sleep(0.15)  # for FreeRDP to pass it on, and for applications to hear of it
        return copied

    async def _fetched(self, fetches: int, seconds: float) -> bool:
        deadline = monotonic() + seconds
        while await self._ask("fetches") == fetches:
            await self._session.check()
            if monotonic() > deadline:
                return False
            await asyncio.sleep(0.01)
        return True
