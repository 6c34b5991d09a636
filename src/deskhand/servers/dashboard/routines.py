"""The routes that list, play and save routines. The page names a file in the routines folder, never a path."""

import os
import re
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from deskhand.api.learning import learn_run
from deskhand.api.routines import start_routine
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.events import Paused
from deskhand.core.text import count, one_line
from deskhand.routines import load_routine
from deskhand.runs.journal import read_journal
from deskhand.servers.dashboard.library import NotFound
from deskhand.servers.dashboard.web import Body, desk_of, read_body

MOST_ROUTINES = 500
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
    folder = desk_of(request).routines_dir
    return JSONResponse({"folder": f"{folder}/", "routines": [_describe(path) for path in _files(folder).values()]})


async def play(request: Request) -> Response:
    desk, wanted = desk_of(request), await read_body(request, Play)
    if not (path := (await run_in_threadpool(_files, desk.routines_dir)).get(wanted.file)):
        raise NotFound(f"There is no routine {wanted.file[:100]!r} in {desk.routines_dir}.")
    run = await start_routine(path, wanted.params, **await desk.options_for(wanted.desktop))
    desk.adopt(run)
    return JSONResponse({"id": run.id}, 201)


async def save(request: Request) -> Response:
    desk, wanted = desk_of(request), await read_body(request, Save)
    run, name = desk.library.folder(wanted.run), wanted.name.strip().removesuffix(".yaml")
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise UsageError("A routine's name is up to 60 letters, digits, dashes and underscores.")
    if os.path.lexists(path := desk.routines_dir / f"{name}.yaml"):
        raise UsageError(f"There is already a routine {path}. Choose another name.")
    lesson = await run_in_threadpool(learn_run, run, path, wanted.params or None)
    paused = any(isinstance(event, Paused) for event in await run_in_threadpool(read_journal, run))
    notes = [one_line(caution) for caution in (*lesson.cautions, *[_BY_HAND] * paused)]
    return JSONResponse({"file": path.name, "path": str(path), "notes": notes}, 201)


def _files(folder: Path) -> dict[str, Path]:
    paths = [path for path in folder.glob("*") if path.suffix.lower() in (".yaml", ".yml", ".json") and path.is_file()]
    return {one_line(path.name): path for path in sorted(paths)[:MOST_ROUTINES]}


def _describe(path: Path) -> dict[str, Any]:
    try:
        routine = load_routine(path)
    except DeskhandError as error:  # one damaged routine must not hide the others
        return {"file": one_line(path.name), "error": one_line(str(error))}
    about = one_line(f"{count(len(routine.steps), 'step')}, no model. {routine.description or ''}".strip())
    return {"file": one_line(path.name), "about": about, "params": routine.params}


ROUTES = [
    Route("/api/routines", list_routines),
    Route("/api/routines", save, methods=["POST"]),
    Route("/api/routines/play", play, methods=["POST"]),
]
