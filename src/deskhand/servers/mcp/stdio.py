"""MCP on standard input and output."""

import sys
from collections.abc import AsyncIterator
from typing import Any, cast

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from deskhand.core.threads import in_daemon_thread

LONGEST_LINE = 4 << 20


async def serve_stdio(server: Server[Any]) -> None:
    """Serve until the input ends. The SDK turns stray output aside to standard error meanwhile."""
    async with stdio_server(stdin=cast(Any, _lines())) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _lines() -> AsyncIterator[str]:
    """Yield the lines of standard input.

    The SDK's own reader cannot be cancelled, so a signal would not end the process while the client is silent.
    """
    source = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    while line := await in_daemon_thread(source.readline, LONGEST_LINE):
        rest = line
        while len(rest) == LONGEST_LINE and not rest.endswith(b"\n"):  # cut short, it is answered as not being JSON
            rest = await in_daemon_thread(source.readline, LONGEST_LINE)
        yield line.decode(errors="replace")
