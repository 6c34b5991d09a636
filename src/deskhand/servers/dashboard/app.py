"""Puts the routes together, and serves them on the event loop that drives the runs."""

import asyncio
import contextlib
import errno
import logging
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from deskhand.core.errors import DeskhandError, UsageError
from deskhand.runs.viewer import TEMPLATES
from deskhand.servers.dashboard import fleet, routines, runs
from deskhand.servers.dashboard.access import Access, Guarded
from deskhand.servers.dashboard.page import LIST_BEAT
from deskhand.servers.dashboard.run_index import NotFound
from deskhand.servers.dashboard.studio import routes as studio
from deskhand.servers.dashboard.web import LARGEST_BODY
from deskhand.servers.dashboard.workspace import Workspace
from deskhand.servers.http import Uvicorn

PORT = 7860
ROUTES = [*runs.ROUTES, *routines.ROUTES, *fleet.ROUTES, *studio.ROUTES]
"""A new view adds its routes here, and itself to `VIEWS` in static/main.js."""

_STATIC = Path(__file__).with_name("static")
# By hand, because Windows takes these from its registry, where a script is often text/plain.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}


@dataclass(frozen=True)
class Dashboard:
    workspace: Workspace
    access: Access
    port: int

    def link(self, *, once: bool = False) -> str:
        token = self.access.ticket() if once else self.access.token
        return f"http://127.0.0.1:{self.port}/?token={quote(token, safe='')}"


@contextlib.asynccontextmanager
async def serving(workspace: Workspace, port: int | None = None) -> AsyncIterator[Dashboard]:
    """Serve the dashboard, and on leaving stop its runs. Without a port, on the usual one or else any."""
    with _listen(port) as listener:
        port = int(listener.getsockname()[1])
        access = Access(workspace.settings["env"].get("DESKHAND_TOKEN", "").strip(), port)
        config = uvicorn.Config(
            Guarded(_application(workspace), access),
            lifespan="off",
            log_config=None,
            access_log=False,  # it would hold the token
            proxy_headers=False,
            server_header=False,
            ws="websockets-sansio",
            ws_max_size=LARGEST_BODY,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        logging.getLogger("uvicorn.error").setLevel(logging.ERROR)
        server = Uvicorn(config)
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield Dashboard(workspace, access, port)
        finally:
            await workspace.close("The dashboard was closed.")
            if workspace.pages:
                await asyncio.sleep(2.5 * LIST_BEAT)  # for them to hear how the runs ended
            server.should_exit = True
            await task


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", PORT if port is None else port))
    except OverflowError:
        raise UsageError(f"Port {port} is out of range: ports run from 0 to 65535.") from None
    except OSError as error:
        if port is None:
            return _listen(0)
        why = "another program is using it" if error.errno == errno.EADDRINUSE else errno.errorcode[error.errno or 0]
        raise UsageError(f"Cannot serve on port {port}: {why}. Choose another, or --port 0 for any.") from None


def _application(workspace: Workspace) -> Starlette:
    files = {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.suffix in _TYPES}
    files |= {name: TEMPLATES / name for name in ("theme.css", "viewer.css", "viewer.js")}

    async def static(request: Request) -> Response:
        if not (path := files.get(request.path_params["name"])):
            raise NotFound("There is no such file.")
        return FileResponse(path, media_type=_TYPES[path.suffix])

    def index(request: Request) -> Response:
        return HTMLResponse(files["index.html"].read_text(encoding="utf-8").replace("{key}", request.scope["page_key"]))

    routes = [Route("/", index), Route("/static/{name:path}", static), *ROUTES]
    expected = (DeskhandError, HTTPException, OSError, ClientDisconnect)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, _explain))
    app.state.workspace = workspace
    return app


def _explain(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    status = 404 if isinstance(error, NotFound) else 500 if isinstance(error, OSError) else 400
    said = f"{error.filename or 'The dashboard'}: {error.strerror}." if isinstance(error, OSError) else str(error)
    return JSONResponse({"error": said.encode(errors="backslashreplace").decode()}, status)
