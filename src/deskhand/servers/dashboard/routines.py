"""The routes that list, play and save routines."""

from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from deskhand.api.learning import learn_run
from deskhand.api.routines import start_routine
from deskhand.core.errors import DeskhandError
from deskhand.core.events import Paused
from deskhand.core.text import count, one_line
from deskhand.routines import load_routine
from deskhand.runs.journal import read_journal
from deskhand.servers.dashboard.routine_folder import parameters
from deskhand.servers.dashboard.web import AsciiResponse, Body, read_body, workspace_of

_BY_HAND = "This run was paused. Whatever a person did then is not in the routine."


class Play(Body):
    file: str
    desktop: str
    params: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)


class Save(Body):
    run: str
    name: str
    params: dict[str, str] = {}  # noqa: RUF012


def list_routines(request: Request) -> Response:
    folder = workspace_of(request).routines
    found = [_describe(name, path) for name, path in folder.files().items()]
    return AsciiResponse({"folder": f"{folder.path}/", "routines": found})


async def play(request: Request) -> Response:
    workspace, wanted = workspace_of(request), await read_body(request, Play)
    path = await run_in_threadpool(workspace.routines.find, wanted.file)
    run = await start_routine(path, wanted.params, **await workspace.options_for(wanted.desktop))
    workspace.adopt(run)
    return JSONResponse({"id": run.id}, 201)


async def save(request: Request) -> Response:
    workspace, wanted = workspace_of(request), await read_body(request, Save)
    run, path = workspace.run_index.folder(wanted.run), workspace.routines.new(wanted.name)
    learned = await run_in_threadpool(learn_run, run, path, wanted.params or None)
    paused = any(isinstance(event, Paused) for event in await run_in_threadpool(read_journal, run))
    notes = [one_line(caution) for caution in (*learned.cautions, *[_BY_HAND] * paused)]
    return JSONResponse({"file": path.name, "path": str(path), "params": dict(learned.params), "notes": notes}, 201)


def _describe(name: str, path: Path) -> dict[str, Any]:
    try:
        routine = load_routine(path)
    except DeskhandError as error:  # one damaged routine must not hide the others
        return {"file": name, "error": one_line(str(error))}
    about = one_line(f"{count(len(routine.steps), 'step')}, no model. {routine.description or ''}".strip())
    return {"file": name, "about": about, "params": routine.params, "fields": parameters(routine)}


ROUTES = [
    Route("/api/routines", list_routines),
    Route("/api/routines", save, methods=["POST"]),
    Route("/api/routines/play", play, methods=["POST"]),
]
