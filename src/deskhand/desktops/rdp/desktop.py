"""An RDP server as a `Desktop`, across reconnections.

Looking, or starting an action, mends a dropped connection. An action under way never moves to a new one, and a session
that the server ended on purpose is never taken back.
"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator, Sequence

from deskhand.core.actions import Button, Direction
from deskhand.core.errors import AuthError, DeskhandError, DesktopError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.desktops.local.desktop import LocalDesktop
from deskhand.desktops.local.worker import DisplayThread
from deskhand.desktops.local.xclipboard import XClipboard
from deskhand.desktops.private_display import PrivateDisplay
from deskhand.desktops.rdp import selection
from deskhand.desktops.rdp.clipboard import Clipboard
from deskhand.desktops.rdp.devices import HINT, RdpDevices
from deskhand.desktops.rdp.freerdp import Login
from deskhand.desktops.rdp.session import Session
from deskhand.desktops.text import JITTER, bursts, keys_of, refusal, tap_and_paste

_APART = 0.02


class RdpDesktop(LocalDesktop):
    _clipboard: Clipboard

    def __init__(self, worker: DisplayThread, display: PrivateDisplay, login: Login) -> None:
        """Blocks, so it is called on the worker. The first look connects."""
        self._display, self._login, self._options = display, login, login.address.options
        self._x = RdpDevices(display.env, self._options)
        self._selections = XClipboard(worker, display.env["DISPLAY"], {**os.environ, **display.env}, selection.__name__)
        super().__init__(worker, self._x, None)
        self.name, self.system = str(login.address), self._options.os
        self._session: Session | None = None
        self._acting: Session | None = None
        """The session on which the present action began."""
        self._dropped_keys = self._closed = False
        self._connecting = asyncio.Lock()

    @property
    def identity(self) -> str:
        return " ".join(map(str, self._login.address.screen))

    @property
    def lag(self) -> float:
        return self._session.round_trip if self._session else 0

    @property
    def knows_pointer(self) -> bool:
        return self._x.at is not None

    @property
    def has_sideways_wheel(self) -> bool:
        """Only Windows is sure to take it: the shadow server drops it without a word."""
        return self.system == "windows"

    async def frame(self) -> Frame:
        session = await self._live()
        try:
            return await self._look(session)
        except DesktopError:
            if session.frozen or not session.failure:  # one deadline has passed already
                raise
        return await self._look(await self._live())

    async def prepare(self, *, keys: Sequence[str] = (), buttons: Sequence[Button] | None = None) -> None:
        await self.frame()
        self._acting = self._session
        self._current.begin_action()
        if self._dropped_keys:
            self._dropped_keys = False
            raise DesktopError(f"The connection to {self.name} broke while a key or button was held down.")
        await super().prepare(keys=keys, buttons=buttons)

    async def move(self, to: Point) -> None:
        async with self._sending():
            await super().move(to)

    async def button(self, button: Button, down: bool) -> None:
        async with self._sending():
            await super().button(button, down)

    async def wheel(self, direction: Direction) -> None:
        async with self._sending():
            await super().wheel(direction)

    async def key(self, key: str, down: bool) -> None:
        async with self._sending():
            await super().key(key, down)

    async def type(self, text: str, *, interval: float | None = None, secret: bool = False) -> None:
        keys = keys_of(text, secret=secret)
        interval = self._options.key_delay if interval is None else interval
        if not (lacking := self._x.lacks(keys)):
            await self._tap(keys, interval)
            return
        if secret or self._x.holding_keys:
            why = "a secret is never pasted" if secret else "it cannot be pasted while keys are held"
            raise refusal(lacking, f"The keyboard lacks it, and {why}. {HINT}", secret=secret)
        async with self._clipboard.borrowed():
            if objection := await self._clipboard.objection("".join(lacking)):
                raise refusal(lacking, f"It has to be pasted. {objection} {HINT}", secret=False)
            await tap_and_paste(keys, lacking, lambda run: self._tap(run, interval), self._paste)

    async def flush(self) -> None:
        """Check the session. RDP acknowledges no input: a server that takes none is found out by the next look."""
        await self._current.check_input()

    async def pace(self) -> None:
        await asyncio.sleep(_APART + self.lag * JITTER)

    async def clipboard(self) -> str | None:
        await self._live()
        return await self._clipboard.read()

    async def set_clipboard(self, text: str) -> None:
        await self._clipboard.write(text)

    async def pointer(self) -> None:
        return None

    async def active_window(self) -> None:
        return None

    async def limits(self) -> list[str]:
        session = await self._live()
        found = {
            f"Its keyboard is taken to be {self._options.layout}; give ?layout= for another.": True,
            "It has no NLA, so a wrong password shows as its login box and not as an error.": session.protocol != "nla",
            "It does not repaint when asked, so it would not be noticed if it froze.": not session.answers,
        }
        return [limit for limit, applies in found.items() if applies]

    async def close(self) -> None:
        closed, self._closed = self._closed, True
        try:
            if self._session and not closed:
                with contextlib.suppress(DeskhandError, TimeoutError):
                    async with asyncio.timeout(1 + 2 * self.lag):
                        if await self._worker.run(self._x.let_go):
                            self._session.note_input()
                        await self._session.deliver()
        finally:
            await asyncio.shield(self._end())

    async def _end(self) -> None:
        if self._session:
            await self._session.close()
        await super().close()
        self._selections.close()
        await asyncio.to_thread(self._display.stop)

    @property
    def _current(self) -> Session:
        session = self._acting or self._session
        assert session, "a desktop is handed out only after its first frame"
        return session

    @contextlib.asynccontextmanager
    async def _sending(self) -> AsyncIterator[None]:
        session = self._current
        await session.check_input()
        yield
        session.note_input()

    async def _tap(self, keys: list[str], interval: float | None) -> None:
        async for burst in bursts(keys, interval, self.pace):
            async with self._sending():
                await self._worker.run(self._x.tap, burst)

    async def _paste(self, text: str) -> bool:
        async def shift_insert() -> None:
            async with self._sending():
                await self._worker.run(self._x.shift_insert)

        return await self._clipboard.paste(text, shift_insert, lambda: self._look(self._current))

    async def _look(self, session: Session) -> Frame:
        try:
            await session.current()
            return await super().frame()
        finally:  # what FreeRDP leaves behind is no picture of the server
            await session.check()

    async def _live(self) -> Session:
        async with self._connecting:
            if self._closed:
                raise DesktopError(f"{self.name} is closed.")
            if self._session is None:
                self._session = await self._connect()
            try:
                await self._session.check()
            except AuthError:
                raise
            except DesktopError as lost:
                old = self._session
                self._session = await self._reconnect(old, lost)
                if old.lost_input:
                    raise DesktopError(f"{lost} The last input may not have arrived.") from None
            return self._session

    async def _connect(self) -> Session:
        session = Session(self._login, self._display, lambda: self._worker.run(self._x.ask_for_repaint))
        await self._selections.ask("begin", self._login.version)
        await session.open(lambda: self._worker.run(self._x.attach))
        if self._closed:
            await session.close()
        self._clipboard = Clipboard(self._selections, session, self._options)
        return session

    async def _reconnect(self, old: Session, lost: DesktopError) -> Session:
        self._dropped_keys |= await self._worker.run(self._x.let_go)
        deadline = time.monotonic() + self._options.timeout / 2
        while True:
            try:
                return await self._connect()
            except AuthError as error:
                old.failure = AuthError(f"{old.failure} Reconnecting failed: {_bare(error, self.name)}")
                await old.check()
            except DesktopError as error:
                if time.monotonic() > deadline:
                    raise DesktopError(f"{lost} Reconnecting failed: {_bare(error, self.name)}") from None
            await asyncio.sleep(0.25)


def _bare(error: DesktopError, name: str) -> str:
    return str(error).removeprefix(f"Lost {name}. ")
