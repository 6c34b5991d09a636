"""`deskhand rpc`."""

import asyncio
import signal
import sys
from typing import TYPE_CHECKING

from deskhand.cli import flags
from deskhand.cli.running import on_signal
from deskhand.core.threads import in_daemon_thread

if TYPE_CHECKING:
    from deskhand.settings import Options


def rpc(
    *,
    desktop: flags.DesktopFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    verbose: flags.Verbose = False,
) -> int:
    """Serve JSON-RPC 2.0 on standard input and output, one line a message."""
    return asyncio.run(_serve(flags.options(desktop, policy)))


async def _serve(options: "Options") -> int:
    from deskhand.api.driver import aconnect
    from deskhand.servers.rpc import serve

    # Files of our own: a thread left blocked inside sys.stdin or sys.stdout makes the interpreter abort at exit.
    source = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    sink = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115

    def write(line: bytes) -> None:
        sink.write(line)
        sink.flush()

    async def work() -> None:
        async with aconnect(**options) as driver:
            await serve(driver.controller, source, lambda line: in_daemon_thread(write, line))

    serving = asyncio.create_task(work())
    with on_signal(lambda _: serving.cancelling() or serving.cancel()) as received:
        await asyncio.wait([serving])
    if serving.cancelled():
        return 130 if signal.SIGINT in received else 1
    serving.result()
    return 0
