"""Seeing a run through from a command: signals stop it, and its result becomes the exit status."""

import asyncio
import contextlib
import signal
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Protocol, TypeVar

from deskhand.cli.output import print_result

if TYPE_CHECKING:
    from deskhand.core.outcomes import RunResult

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]

R_co = TypeVar("R_co", bound="RunResult", covariant=True)


class Stoppable(Protocol[R_co]):
    """A run, or a batch of them."""

    def stop(self, reason: str) -> None: ...

    async def finish(self) -> R_co: ...


@contextlib.contextmanager
def on_signal(react: Callable[[signal.Signals], object]) -> Iterator[list[signal.Signals]]:
    """Call `react` on the running event loop at each signal. Yield the signals received so far."""
    loop, received = asyncio.get_running_loop(), list[signal.Signals]()

    def handle(number: int, _frame: object) -> None:
        received.append(signal.Signals(number))
        loop.call_soon_threadsafe(react, received[-1])

    # Under nohup, a closed terminal is not a reason to stop.
    wanted = [each for each in _SIGNALS if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, handle) for each in wanted}
    try:
        yield received
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


async def finish_with_status(run: Stoppable[R_co]) -> tuple[R_co, int]:
    """Return the result, and the exit status for it."""
    with on_signal(lambda which: run.stop(f"Stopped by {'Ctrl-C' if which == signal.SIGINT else which.name}.")) as got:
        result = await run.finish()
    return result, 0 if result.success or result.status == "dry_run" else 130 if signal.SIGINT in got else 1


def run_to_end(begin: Callable[[], Awaitable[Stoppable["RunResult"]]], as_json: bool) -> int:
    """Begin a run, wait for it and print its result. Returns the exit status."""

    async def main() -> int:
        result, status = await finish_with_status(await begin())
        with contextlib.suppress(OSError):  # the terminal may be what went away
            print_result(result, as_json)
        return status

    return asyncio.run(main())
