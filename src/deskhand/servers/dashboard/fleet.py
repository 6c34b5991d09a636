"""The routes of the fleet view. They use only the fleet's database, so they work from any machine."""

import asyncio
import contextlib
import functools
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from deskhand.core.errors import DeskhandError, UsageError, has_modules, require_extra
from deskhand.servers.dashboard.run_index import NotFound
from deskhand.servers.dashboard.web import AsciiResponse, Reply, read_body, workspace_of
from deskhand.servers.dashboard.workspace import Workspace

if TYPE_CHECKING:
    from deskhand.fleet.database import Database

PAGE = 50


def overview(request: Request) -> Response:
    """Serve a page of tasks, narrowed by `id`, `state` and `search`, and all that wait for a person."""
    workspace, query = workspace_of(request), request.query_params
    require_extra("fleet", "The fleet", "dbos", "sqlalchemy")
    from deskhand.fleet.database import in_use
    from deskhand.fleet.status import status, submits

    if not in_use(workspace.settings["env"]):
        return JSONResponse({"unused": True})
    if (before := query.get("before")) and not (before.isascii() and before.isdigit() and len(before) < 12):
        raise UsageError("`before` is a number that an earlier page gave.")
    database, name, state = _database(workspace), query.get("id") or None, query.get("state") or None
    page = status(
        database,
        name,
        state=state,
        search=query.get("search", "")[:200],
        limit=PAGE,
        before=int(before) if before else None,
    )
    waiting = status(database, name, state="waiting", limit=PAGE)["tasks"] if page["counts"]["waiting"] else []
    for task in page["tasks"]:
        task["run"] = _run_id(task)
        with contextlib.suppress(NotFound):
            task["has_run"] = bool(workspace.run_index.folder(task["run"]))
    return AsciiResponse(page | {"waiting": waiting, "submits": submits(database, name)})


def questions(workspace: Workspace) -> list[dict[str, str]]:
    """Return the fleet's tasks that wait for a person, or none if it cannot be reached. Blocks."""
    if not has_modules("dbos", "sqlalchemy"):
        return []
    from deskhand.fleet.database import in_use
    from deskhand.fleet.status import status

    with contextlib.suppress(DeskhandError):  # the fleet's own view says why
        if in_use(workspace.settings["env"]):
            tasks = status(_database(workspace), state="waiting", limit=PAGE)["tasks"]
            return [{"id": task["id"], "task": task["title"], "run": _run_id(task)} for task in tasks]
    return []


def _run_id(task: dict[str, Any]) -> str:
    return PureWindowsPath(task["run_dir"] or "").name  # which knows both kinds of slash


def screen(request: Request) -> Response:
    database = _database(workspace_of(request))
    from deskhand.fleet.status import picture

    if not (image := picture(database, request.path_params["id"], request.query_params.get("request"))):
        raise NotFound("That task has no screen to show.")
    return Response(image, media_type="image/png", headers={"Cache-Control": "no-store"})


async def answer(request: Request) -> Response:
    reply, database = await read_body(request, Reply), await asyncio.to_thread(_database, workspace_of(request))
    from deskhand.fleet import orders

    await asyncio.to_thread(orders.answer, database, request.path_params["id"], reply.answer, reply.request)
    return JSONResponse({})


def cancel(request: Request) -> Response:
    database = _database(workspace_of(request))
    from deskhand.fleet import orders

    dropped, stopping = orders.cancel(database, request.path_params["id"])
    return JSONResponse({"cancelled": dropped, "stopping": stopping})


def _database(workspace: Workspace) -> "Database":
    return _open(tuple(workspace.settings["env"].items()))


@functools.lru_cache(maxsize=1)
def _open(env: tuple[tuple[str, str], ...]) -> "Database":
    require_extra("fleet", "The fleet", "dbos", "sqlalchemy")
    from deskhand.fleet.database import Database

    return Database(dict(env))


ROUTES = [
    Route("/api/fleet", overview),
    Route("/api/fleet/{id}/screen", screen),
    Route("/api/fleet/{id}/answer", answer, methods=["POST"]),
    Route("/api/fleet/{id}/cancel", cancel, methods=["POST"]),
]
