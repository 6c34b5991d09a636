"""One thread for a display's blocking calls, with a deadline on each.

It is a daemon, unlike an executor's threads, so that a call stuck on a frozen display cannot keep the process alive.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

from deskhand.core.errors import DeskhandError, DesktopError

P = ParamSpec("P")
T = TypeVar("T")

TIMEOUT = 8.0


class DisplayThread:
    def __init__(self, name: str) -> None:
        self._name = name
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], object]] | None] = SimpleQueue()
        self.stopped = False
        self.frozen = False
        threading.Thread(target=self._work, name="deskhand-display", daemon=True).start()

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a job on the display's thread. Jobs run in order. One that is cancelled before it starts never runs."""
        if self.stopped:
            raise DesktopError(f"{self._name} is closed.")
        if self.frozen:
            raise DesktopError(f"Timed out: {self._name} is still not answering.")
        future: Future[T] = Future()
        self._jobs.put((future, partial(job, *args, **kwargs)))
        try:
            async with asyncio.timeout(TIMEOUT):
                return await asyncio.wrap_future(future)
        except DeskhandError:
            raise
        except TimeoutError:
            self.frozen = True
            self._jobs.put((Future(), partial(setattr, self, "frozen", False)))
            raise DesktopError(f"Timed out: {self._name} has not answered for {TIMEOUT:g} s.") from None
        except Exception as error:  # Xlib, mss and pynput each have errors of their own
            raise DesktopError(f"Lost {self._name}: {str(error) or type(error).__name__}") from error

    def stop(self, last: Callable[[], object]) -> "Future[Any]":
        """End the thread. Run `last` after the jobs that are waiting, whenever that may be."""
        self.stopped = True
        future: Future[Any] = Future()
        self._jobs.put((future, last))
        self._jobs.put(None)
        return future

    def _work(self) -> None:
        while item := self._jobs.get():
            future, job = item
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
            del item, future, job  # or the last result, a whole frame, would be kept while idle
