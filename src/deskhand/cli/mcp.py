"""`deskhand mcp`."""

import asyncio
import signal
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.output import tell
from deskhand.cli.running import on_signal
from deskhand.core.errors import UsageError

if TYPE_CHECKING:
    from deskhand.servers.mcp.server import DeskhandServer

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8001


def mcp(
    *,
    desktop: Annotated[list[str] | None, Parameter(alias="--vnc", group="Desktop")] = None,
    password: Annotated[flags.Password, Parameter(group="Desktop")] = None,
    no_stored: Annotated[bool, Parameter(group="Desktop")] = False,
    routines: Path | None = None,
    http: Annotated[bool, Parameter(group="HTTP")] = False,
    host: Annotated[str | None, Parameter(group="HTTP")] = None,
    port: Annotated[int | None, Parameter(group="HTTP")] = None,
    allow_host: Annotated[list[str] | None, Parameter(group="HTTP")] = None,
    model: flags.ModelFlags | None = None,
    approval: flags.ApprovalFlags | None = None,
    policy: flags.PolicyFlags | None = None,
    limits: flags.LimitFlags | None = None,
    runs_dir: flags.RunsDir = None,
    verbose: flags.Verbose = False,
) -> int:
    """Serve MCP, on standard input and output or over HTTP. Clients reach only the desktops that you name or store.

    Parameters
    ----------
    desktop
        A desktop to offer: sandbox, local, an address or a stored name. Repeat it for more; the first is the default.
        Without it: DESKHAND_DESKTOP or VNC_SERVER.
    no_stored
        Offer only the desktops named here, and not the stored ones as well.
    routines
        A folder of routines, each of which is offered as a tool. save_routine writes there.
    http
        Serve streamable HTTP at /mcp. DESKHAND_TOKEN sets a bearer token, which is needed off loopback.
    host
        Where to listen. Default: MCP_HOST, or 127.0.0.1.
    port
        Default: MCP_PORT, or 8001. 0 takes any free one.
    allow_host
        Another name or address under which clients reach this machine.
    """
    if not http and (host is not None or port is not None or allow_host):
        raise UsageError("--host, --port and --allow-host go with --http.")
    from deskhand.servers.mcp.server import DeskhandServer
    from deskhand.servers.mcp.stdio import serve_stdio

    options = flags.options(model, approval, policy, limits, password=password, runs_dir=runs_dir)
    server = DeskhandServer(options, desktop or (), stored=not no_stored, routines=routines)
    serve = _listen(server, host, port, allow_host or []) if http else lambda: serve_stdio(server.mcp)
    return asyncio.run(_see_through(server, serve))


def _listen(
    server: "DeskhandServer", host: str | None, port: int | None, more_hosts: list[str]
) -> Callable[[], Coroutine[Any, Any, None]]:
    from deskhand.servers.mcp.http import HttpServer

    env = server.env
    number = str((env.get("MCP_PORT") or DEFAULT_PORT) if port is None else port).strip()
    if not (number.isdecimal() and len(number) < 6 and int(number) < 65536):
        raise UsageError(f"The port (--port or MCP_PORT) must be a number from 0 to 65535, not {number[:40]!r}.")
    host = host or env.get("MCP_HOST") or DEFAULT_HOST
    web = HttpServer(server.mcp, host, int(number), env.get("DESKHAND_TOKEN", "").strip(), more_hosts)
    tell(f"Serving MCP at {web.url}")
    tell(f"It answers to the names {', '.join(web.hosts)}. --allow-host adds another.", "dim")
    return web.serve


async def _see_through(server: "DeskhandServer", serve: Callable[[], Coroutine[Any, Any, None]]) -> int:
    if advice := await server.advice():
        tell(advice, "yellow")
    serving, stopping = asyncio.create_task(serve()), asyncio.Event()
    serving.add_done_callback(lambda _: stopping.set())
    with on_signal(lambda _: stopping.set()) as received:
        await stopping.wait()
        await server.close()
        if not serving.done():
            await asyncio.sleep(0.1)  # for the calls in progress to tell their clients
            serving.cancel()
            await asyncio.wait([serving])
    if not serving.cancelled():
        try:
            serving.result()
        except* BrokenPipeError:  # the client has gone
            pass
    return 130 if signal.SIGINT in received else 0
