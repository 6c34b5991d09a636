"""One live connection: keeps the picture current in the background, and knows when the server has gone.

A link never recovers. Once `failure` is set it stays set, and whoever wants to carry on makes a new link.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from deskhand.core.errors import DesktopError
from deskhand.core.frame import Frame
from deskhand.desktops.streams import describe
from deskhand.desktops.text import JITTER
from deskhand.desktops.vnc.address import VncAddress
from deskhand.desktops.vnc.dial import Connection
from deskhand.rfb import messages, photos
from deskhand.rfb.client import Client
from deskhand.rfb.events import Encoding, Updated
from deskhand.rfb.parser import Parser

# For this long after the server last spoke, silence is taken to mean that nothing has changed. After that we ask,
# because it may be frozen or busy with a large update. A fence is answered at once, so it can be used more often.
_TRUSTED_SILENCE = 0.25
_TRUSTED_SILENCE_WITH_FENCES = 0.03
_SLOWEST_ANSWER = 10
"""A server that keeps talking may take this many timeouts over an answer, as a big screen on a thin line does."""
_TICK = 0.25
_SLOW = 0.015
"""From this round trip on, a line is slow enough to be worth hiding."""
_AHEAD = 0.03
_LARGE_UPDATE = 200 * 200


class Link:
    def __init__(self, address: VncAddress, connection: Connection) -> None:
        welcome = connection.welcome
        self.client = Client(welcome.size, welcome.name)
        self.is_apple, self.round_trip = welcome.apple, connection.round_trip
        self.failure: str | None = None
        self.frozen = False
        self._address, self._stream = address, connection.stream
        self._parser = Parser(welcome.size)
        self._parser.feed(connection.early)
        self._decoder = ThreadPoolExecutor(1, "deskhand-vnc")
        self._heard = time.monotonic()
        self._news = asyncio.Event()
        self._large_update = False
        self._asking_until = 0.0
        self._asker: asyncio.TimerHandle | None = None
        self.send(self.client.start(address.options.encoding, jpeg=self.slow))
        self._receiver = asyncio.create_task(self._receive())

    @property
    def latest(self) -> Frame | None:
        return self._parser.canvas.frame

    @property
    def slow(self) -> bool:
        return self.round_trip >= _SLOW

    async def first_frame(self) -> None:
        """Return once the whole screen is in, and all of it but its photographs exactly."""
        asked_for_jpeg = self.slow
        await self._painted()
        canvas = self._parser.canvas
        if asked_for_jpeg and (errors := canvas.errors) is not None and (frame := canvas.frame):
            runs = await asyncio.to_thread(photos.inexact, frame.pixels, errors.copy())
            self.send(b"".join(messages.request_update(run, incremental=False) for run in runs))
            # Not for ever: some servers send JPEG whatever they are asked.
            await self.wait(lambda: not any(errors[run.slices].any() for run in runs), self._address.options.timeout)
            await self._painted()
        self._large_update = False

    async def frame(self) -> Frame:
        await self.catch_up()
        if self._large_update and self.slow:  # TigerVNC holds back what follows until it hears that this one is in
            self._large_update = False
            await self.flush()
        return await self._painted()

    async def catch_up(self) -> None:
        """Return once what the server last said can be taken for the present."""
        self.check()
        self._ask_ahead()
        client, silence = self.client, time.monotonic() - self._heard
        trusted = _TRUSTED_SILENCE_WITH_FENCES if Encoding.FENCE in client.features else _TRUSTED_SILENCE
        if silence <= (self._address.options.timeout / 2 if client.costly_probes else trusted):
            return
        if not self.slow or client.costly_probes or silence > trusted + 1.5 * self.round_trip:
            await self.flush()
        elif not client.unanswered_probe:  # asked in good time, its answer is in before anyone has to wait for it
            self.send(client.probe()[1])

    async def _painted(self) -> Frame:
        parser, canvas = self._parser, self._parser.canvas
        if (updates := parser.updates) % 2:  # on a thin line, an update in transit would pass for a still screen
            await self._answer(lambda: parser.updates > updates)
        while (frame := canvas.frame) is None or not canvas.complete:
            await self._answer(lambda: canvas.frame is not None)
            # A screen with gaps between its monitors is never painted all over.
            if not await self.wait(lambda: canvas.complete, self._address.options.timeout / 2):
                canvas.complete = canvas.frame is not None
        return frame

    def check(self) -> None:
        if self.failure is not None:
            raise DesktopError(f"Lost {self._address}. {self.failure}")

    def send(self, data: bytes) -> None:
        self.check()
        try:
            if data:
                self._stream.write(data)
        except (OSError, DesktopError) as error:
            self._fail(describe(error) if isinstance(error, OSError) else str(error))
            self.check()

    async def flush(self) -> None:
        """Return once the server has read all that was sent."""
        client = self.client
        if Encoding.FENCE not in client.features:  # its answers carry no number, so an earlier one would pass for ours
            await self._answer(lambda: not client.unanswered_probe)
        (number, question), asked = client.probe(), time.monotonic()
        self.send(question)
        self._ask_ahead()
        await self._answer(lambda: self.client.probes_answered >= number)
        if Encoding.FENCE in self.client.features:
            self.round_trip = min(self.round_trip, time.monotonic() - asked)

    async def pace(self) -> None:
        """Return once what is sent next will not reach the server in the same instant as what was sent last."""
        if self.slow or self.client.costly_probes:
            await asyncio.sleep(_AHEAD / 2 + JITTER * self.round_trip)
        else:
            await self.flush()

    async def wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Return whether something that the server says makes `condition` true in time."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self.check()
                    await self._news.wait()
        return condition()

    async def close(self) -> None:
        self._fail("The connection was closed.")
        self._receiver.cancel()
        await asyncio.wait([self._receiver])

    async def _answer(self, condition: Callable[[], bool]) -> None:
        # Counted in ticks, not by the clock: time for which this process was held up is not the server's fault.
        timeout = self._address.options.timeout
        silent = waited = 0.0
        heard = self._heard
        while not await self.wait(condition, _TICK):
            silent, heard = (silent + _TICK if heard == self._heard else 0), self._heard
            waited += _TICK
            if silent >= timeout or waited >= _SLOWEST_ANSWER * timeout:
                self.frozen = True
                self._fail(f"Timed out: the server has not answered for {waited:g} s.")
                self.check()

    def _ask_ahead(self) -> None:
        """Keep requests for updates on their way for a while. Otherwise each update waits a round trip for its own."""
        if self.slow:
            self._asking_until = time.monotonic() + self.round_trip + _TICK
            self._asker = self._asker or asyncio.get_running_loop().call_later(_AHEAD, self._ask)

    def _ask(self) -> None:
        self._asker = None
        with contextlib.suppress(DesktopError):
            if self._parser.updates % 2 == 0:  # or the line is busy, and more would only queue up
                self.send(messages.request_update(self.client.size.rect, incremental=True))
            if time.monotonic() < self._asking_until:
                self._asker = asyncio.get_running_loop().call_later(_AHEAD, self._ask)

    def _fail(self, reason: str) -> None:
        if self.failure is None:
            self.failure = reason
            self._stream.close()
            self._announce()

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def _receive(self) -> None:
        loop, parser = asyncio.get_running_loop(), self._parser
        try:
            while True:
                while not parser.hungry:
                    if event := await loop.run_in_executor(self._decoder, parser.next_event):
                        self.send(self.client.handle(event, complete=parser.canvas.complete))
                        self._large_update |= (
                            isinstance(event, Updated) and event.changed and event.area > _LARGE_UPDATE
                        )
                        self._announce()
                if not (data := await self._stream.read()):
                    raise DesktopError("The server closed the connection.")
                self._heard = time.monotonic()
                parser.feed(data)
        except OSError as error:
            self._fail(describe(error))
        except DesktopError as error:
            self._fail(str(error))
        except asyncio.CancelledError:
            pass  # a cancelled task keeps its traceback, and so this link's pixels, until a full garbage collection
        finally:
            self._fail("The connection was closed.")
            parser.abandon()
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                self._decoder.submit(parser.close)
            self._decoder.shutdown(wait=False)
