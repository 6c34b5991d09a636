"""One run of FreeRDP, and whether its server is still there.

FreeRDP shows its last picture for ever if the server freezes. The one question that it can be made to ask is for the
whole screen again, which is costly, so that is asked only when the server has been silent for a suspicious time.

A session never recovers. Once `failure` is set it stays set, and whoever wants to carry on makes a new one.
"""

import asyncio
import contextlib
import math
import os
import subprocess
from collections.abc import Awaitable, Callable
from time import monotonic

from deskhand.core.errors import AuthError, DesktopError
from deskhand.desktops.private_display import PrivateDisplay
from deskhand.desktops.rdp.freerdp import Login, final_reason, last_error
from deskhand.desktops.rdp.relay import Relay
from deskhand.desktops.rdp.security import examine, first_hop
from deskhand.vision.settle import PATIENCE

_POLL = 0.005
_UNANSWERED = 0.35
"""After an input. It is less than settling's patience, so "nothing changed" is never said of a frozen server."""
_LONGEST_BURST = 3.0
_SLOWEST_LOGIN = 10
"""A server that keeps talking may take this many timeouts to show its desktop."""


class Session:
    def __init__(self, login: Login, display: PrivateDisplay, ask_for_repaint: Callable[[], Awaitable[None]]) -> None:
        self.failure: DesktopError | None = None
        """An `AuthError` if connecting again would lock the account, or take the session back from someone."""
        self.frozen = False
        self.protocol = ""
        self.answers = True
        """Whether the server is one that repaints when asked."""
        self._login, self._display, self._ask_for_repaint = login, display, ask_for_repaint
        self._timeout = login.address.options.timeout
        self._log = display.folder / "freerdp.log"
        self._relay = Relay(first_hop(login.address))
        self._process: subprocess.Popen[bytes] | None = None
        self._shown = False
        self._first_input = self._last_input = -math.inf
        """Of the latest action."""
        self._asking = asyncio.Lock()

    @property
    def round_trip(self) -> float:
        return self._relay.round_trip

    async def open(self, attach: Callable[[], Awaitable[bool]]) -> None:
        """Log in, and return once `attach` has found FreeRDP's window and the server has painted it."""
        port = await self._relay.start()
        try:
            await self._launch(port)
            started = monotonic()
            while not await attach():
                await self.check()
                silent, waited = monotonic() - max(started, self._relay.heard), monotonic() - started
                if silent > 3 * self._timeout or waited > _SLOWEST_LOGIN * self._timeout:
                    raise DesktopError(f"Timed out: the login stalled for {silent:.0f} s.")
                await asyncio.sleep(0.02)
            self._relay.stop_listening()
            self._shown = True
            await self._silence(0.3 + 2 * self.round_trip)
            self.answers = await self._repaints()
            await self._silence(0.1 + self.round_trip)
        except BaseException:
            await self.close()
            raise

    @property
    def lost_input(self) -> bool:
        """Whether the line dropped so soon after an input that this may not have arrived."""
        relay, arrival = self._relay, self._last_input + self.round_trip
        return relay.heard < arrival and relay.hung_up is not None and relay.hung_up < arrival + PATIENCE

    def begin_action(self) -> None:
        self._first_input = -math.inf

    def note_input(self) -> None:
        self._last_input = monotonic()
        if self._first_input < 0 or self._last_input - self._first_input > _UNANSWERED:
            self._first_input = self._last_input

    async def current(self) -> None:
        """Return once FreeRDP's picture can be taken for the present."""
        now, heard = monotonic(), self._relay.heard
        unanswered = heard < self._first_input + self.round_trip < now - _UNANSWERED
        if unanswered or now - heard > self._timeout / 2:
            await self.confirm()
        # On a thin line, a picture in transit would pass for a still one.
        await self._silence(min(0.05, self.round_trip / 2))

    async def confirm(self) -> None:
        """Return once the server has shown that it is alive, and has read all that was sent."""
        asked = monotonic()
        async with self._asking:
            if self.answers and self._relay.heard < asked + self.round_trip and not await self._repaints():
                self.frozen = True
                await self._fail(DesktopError(f"Timed out: the server has not answered for {self._timeout:g} s."))
        await self.check()

    async def deliver(self) -> None:
        """See that the last input has arrived, before closing."""
        if self._relay.heard < self._last_input + self.round_trip + _UNANSWERED:
            await self.confirm()

    async def check(self) -> None:
        if self._process and not self.failure and (self._relay.hung_up or self._process.poll() is not None):
            with contextlib.suppress(subprocess.TimeoutExpired):  # for it to log what the server last said
                await asyncio.to_thread(self._process.wait, 3)
            await self._fail(self._cause())
        if self.failure:
            raise type(self.failure)(f"Lost {self._login.address}. {self.failure}")

    async def check_input(self) -> None:
        """Like `check`, within an action. Its failing tells of the doubt, which `lost_input` then need not."""
        try:
            await self.check()
        except DesktopError:
            self._last_input = -math.inf
            raise

    async def close(self) -> None:
        await self._fail(DesktopError("The connection was closed."))

    async def _launch(self, port: int) -> None:
        security = await examine(self._login.address, self._login.pins)
        self.protocol = security.protocol
        command, secret = self._login.command(security, port)
        # FreeRDP would take any certificate that an authority vouches for, beside the ones that we name.
        options = self._login.address.options
        needed = options.gateway and not options.fingerprint
        authorities = {} if needed else {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": os.devnull}
        if needed and options.ca:
            authorities = {"SSL_CERT_FILE": options.ca, "SSL_CERT_DIR": os.devnull}
        with self._log.open("wb") as log:
            # It needs no keeper: it ends with its display, and with the relay.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log,
                env=self._display.env | authorities, start_new_session=True,
            )  # fmt: skip
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(secret)

    async def _repaints(self) -> bool:
        await self._ask_for_repaint()
        asked = monotonic()
        # Counted in ticks, not by the clock: time for which this process was held up is not the server's fault.
        for _ in range(round(self._timeout / _POLL)):
            await self.check()
            if self._relay.heard > asked:
                return True
            await asyncio.sleep(_POLL)
        return False

    async def _silence(self, seconds: float) -> None:
        end = monotonic() + _LONGEST_BURST
        while (left := min(end, self._relay.heard + seconds) - monotonic()) > _POLL:
            await asyncio.sleep(left)
        await self.check()

    def _cause(self) -> DesktopError:
        log = self._log.read_text(errors="replace").replace(self._login.password, "...")
        if reason := final_reason(log):
            return AuthError(reason)
        if self._shown:
            return DesktopError(
                "The connection dropped." if self._relay.hung_up else f"FreeRDP ended. {last_error(log)}"
            )
        if self.protocol == "nla" and self._relay.hung_up and not self._login.address.options.gateway:
            return AuthError("Authentication failed: the server hung up, as some do for a wrong user name or password.")
        return AuthError(f"The login failed. {last_error(log)}")

    async def _fail(self, failure: DesktopError) -> None:
        if self.failure is None:
            self.failure = failure
            self._relay.close()
            if self._process:
                self._process.kill()
                await asyncio.to_thread(self._process.wait)
