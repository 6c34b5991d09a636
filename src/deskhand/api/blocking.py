"""The blocking forms. The work runs on an event loop in a thread of its own, so they also work inside a running one."""

import asyncio
import concurrent.futures
import contextlib
import threading
from collections.abc import Coroutine, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, overload

from deskhand.api.blocking_locators import Scope, blocking
from deskhand.api.driver import AsyncDriver, aconnect
from deskhand.api.routine_job import Params
from deskhand.api.routines import PlayOptions, RowOptions, aplay
from deskhand.api.starting import aresume, arun
from deskhand.core.outcomes import RunResult
from deskhand.core.systems import System
from deskhand.routines import Routine
from deskhand.rows.results import RowsResult
from deskhand.rows.table import Source
from deskhand.settings import Options

T = TypeVar("T")


class Background:
    """An event loop for blocking callers."""

    def __enter__(self) -> Self:
        ready: concurrent.futures.Future[None] = concurrent.futures.Future()

        async def serve() -> None:
            self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
            ready.set_result(None)
            await self._closing.wait()

        self._thread = threading.Thread(target=lambda: asyncio.run(serve()), name="deskhand", daemon=True)
        self._thread.start()
        ready.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """Run the work and return its result.

        On Ctrl-C the work is cancelled, and has let go of the desktop by the time the interrupt goes on.
        """
        over = threading.Event()

        async def watched() -> T:
            try:
                return await work
            finally:
                over.set()

        future = asyncio.run_coroutine_threadsafe(watched(), self._loop)
        try:
            while True:  # in short waits, since Windows delivers Ctrl-C only between them
                with contextlib.suppress(TimeoutError):
                    future.exception(0.2)
                    break
        except BaseException:
            future.cancel()
            over.wait(30)
            raise
        return future.result()


def run(task: str, **options: Unpack[Options]) -> RunResult:
    """Work a task to its end. A fault in the set-up raises `UsageError`; every other ending is a result."""
    with Background() as background:
        return background.wait(arun(task, **options))


def resume(run_dir: str | Path, **options: Unpack[Options]) -> RunResult:
    """Continue after a crash, an interrupt or a limit. No input is sent again: the model looks first."""
    with Background() as background:
        return background.wait(aresume(run_dir, **options))


@overload
def play(
    routine: Routine | str | Path, params: Params = None, *, each: None = None, **options: Unpack[PlayOptions]
) -> RunResult: ...
@overload
def play(
    routine: Routine | str | Path, params: Params = None, *, each: Source, **options: Unpack[RowOptions]
) -> RowsResult: ...
def play(routine: Routine | str | Path, params: Params = None, **options: Any) -> RunResult:
    """The blocking form of `aplay`."""
    with Background() as background:
        result: RunResult = background.wait(aplay(routine, params, **options))
        return result


class Driver(Scope):
    """The blocking form of `AsyncDriver`."""

    def __init__(self, driver: AsyncDriver, background: Background) -> None:
        super().__init__(driver, background)

    act = blocking(AsyncDriver.act)
    click = blocking(AsyncDriver.click)
    move = blocking(AsyncDriver.move)
    drag = blocking(AsyncDriver.drag)
    scroll = blocking(AsyncDriver.scroll)
    type = blocking(AsyncDriver.type)
    press = blocking(AsyncDriver.press)
    frame = blocking(AsyncDriver.frame)
    screenshot = blocking(AsyncDriver.screenshot)
    find_text = blocking(AsyncDriver.find_text)
    clipboard = blocking(AsyncDriver.clipboard)
    set_clipboard = blocking(AsyncDriver.set_clipboard)

    @property
    def system(self) -> System | None:
        """What the desktop runs, where that is known."""
        system: System | None = self._inner.controller.desktop.system
        return system


def connect(address: str | None = None, /, **options: Unpack[Options]) -> contextlib.AbstractContextManager[Driver]:
    """Open a desktop, to drive it with no model."""
    return driving(aconnect(address, **options))


@contextlib.contextmanager
def driving(connection: contextlib.AbstractAsyncContextManager[AsyncDriver]) -> Iterator[Driver]:
    stack = contextlib.AsyncExitStack()
    with Background() as background:
        try:
            yield Driver(background.wait(stack.enter_async_context(connection)), background)
        finally:
            background.wait(stack.aclose())
