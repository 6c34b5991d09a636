"""A run's time limit, which interrupts whatever is in progress but does not count time spent waiting for a person."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Iterator

from deskhand.core.outcomes import Halt


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds
        self._left = math.inf if seconds is None else seconds
        """As of when the clock last stopped."""
        self._timeout: asyncio.Timeout | None = None
        self._holds = 0

    @property
    def seconds_left(self) -> float:
        when = self._timeout.when() if self._timeout else None
        return self._left if when is None else when - asyncio.get_running_loop().time()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Count the time spent within. Entered again, it goes on from where it was."""
        try:
            async with asyncio.timeout(None) as timeout:
                self._timeout = timeout
                self.hold(0)
                yield
        except TimeoutError:
            if not timeout.expired():
                raise
            raise Halt("timeout", f"The time limit of {self._seconds:g} s was reached.") from None
        finally:
            self._left, self._timeout = self.seconds_left, None

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.hold(1)
        try:
            yield
        finally:
            self.hold(-1)

    def hold(self, more: int) -> None:
        """Add to the reasons for the clock to stand still, or take from them. It runs while there are none."""
        self._left, self._holds = self.seconds_left, self._holds + more
        if self._timeout and not self._timeout.expired():
            stands = self._holds or self._left == math.inf
            self._timeout.reschedule(None if stands else asyncio.get_running_loop().time() + self._left)
