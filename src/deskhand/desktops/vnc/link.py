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
from deskhand.desktops.streams import Stream, describe
from deskhand.desktops.vnc.address import VncAddress
from deskhand.rfb.client import Client
from deskhand.rfb.events import Encoding
from deskhand.rfb.handshake import Welcome
from deskhand.rfb.parser import Parser

# For this long after the server last spoke, silence is taken to mean that nothing has changed. After that we ask,
# because it may be frozen or busy with a large update. A fence is answered at once, so it can be used more often.
_TRUSTED_SILENCE = 0.25
_TRUSTED_SILENCE_WITH_FENCES = 0.03
_SLOWEST_ANSWER = 10
"""A server that keeps talking may take this many timeouts over an answer, as a big screen on a thin line does."""
_TICK = 0.25


class Link:
    def __init__(self, address: VncAddress, stream: Stream, welcome: Welcome, early: bytes) -> None:
        self.client = Client(welcome.size, welcome.name)
        self.failure: str | None = None
        self.frozen = False
        self._address, self._stream = address, stream
        self._parser = Parser(welcome.size)
        self._parser.feed(early)
        self._decoder = ThreadPoolExecutor(1, "deskhand-vnc")
        self._heard = time.monotonic()
        self._news = asyncio.Event()
        self.send(self.client.start(address.options.encoding))
        self._receiver = asyncio.create_task(self._receive())

    @property
    def latest(self) -> Frame | None:
        return self._parser.canvas.frame

    async def frame(self) -> Frame:
        self.check()
        parser, canvas, fences = self._parser, self._parser.canvas, Encoding.FENCE in self.client.features
        if time.monotonic() - self._heard > (_TRUSTED_SILENCE_WITH_FENCES if fences else _TRUSTED_SILENCE):
            await self.flush()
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
        """Returns once the server has read all that was sent."""
        number, question = self.client.probe()
        self.send(question)
        await self._answer(lambda: self.client.probes_answered >= number)

    async def wait(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Whether something that the server says makes `condition` true in time."""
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
            parser.abandoned = True
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                self._decoder.submit(parser.close)
            self._decoder.shutdown(wait=False)
