"""The routes that list, start and steer runs, and serve their frames."""

from typing import Annotated

from pydantic import StringConstraints, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

from deskhand.api.starting import start
from deskhand.core.events import MAX_TASK
from deskhand.runs.catalog import send_answer, send_stop
from deskhand.runs.frames import read_png
from deskhand.runs.reports import REPORT, report_page
from deskhand.runs.timeline import Timeline
from deskhand.runs.viewer import frame_path
from deskhand.safety.approval import Mode
from deskhand.servers.dashboard.page import Page
from deskhand.servers.dashboard.run_index import NotFound, Search
from deskhand.servers.dashboard.web import Body, Reply, in_words, read_body, workspace_of


class NewTask(Body):
    task: str
    desktop: str
    approval: Mode | None = None


class Correction(Body):
    message: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TASK)]


async def choices(request: Request) -> Response:
    """Serve what a new run can be given."""
    workspace = workspace_of(request)
    found = {"desktops": await run_in_threadpool(workspace.desktops), "approvals": workspace.approvals()}
    return JSONResponse(found | {"model": workspace.model(), "featured": workspace.featured})


async def list_runs(request: Request) -> Response:
    try:
        search = Search.model_validate(dict(request.query_params))
    except ValidationError as error:
        raise in_words(error) from None
    return JSONResponse(await run_in_threadpool(workspace_of(request).run_index.find, search))


async def start_task(request: Request) -> Response:
    workspace, new = workspace_of(request), await read_body(request, NewTask)
    run = await start(new.task, **await workspace.options_for(new.desktop, new.approval))
    workspace.adopt(run)
    return JSONResponse({"id": run.id}, 201)


async def answer(request: Request) -> Response:
    folder, reply = workspace_of(request).run_index.folder(request.path_params["run"]), await read_body(request, Reply)
    await run_in_threadpool(send_answer, folder, reply.answer, reply.request)
    return JSONResponse({})


async def stop(request: Request) -> Response:
    workspace, run_id, reason = workspace_of(request), request.path_params["run"], "Stopped from the dashboard."
    if driven := workspace.driven.get(run_id):
        await driven.stop(reason)
    else:
        await run_in_threadpool(send_stop, workspace.run_index.folder(run_id), reason)
    return JSONResponse({})


async def pause(request: Request) -> Response:
    await workspace_of(request).own(request.path_params["run"]).run.pause()
    return JSONResponse({})


async def resume(request: Request) -> Response:
    await workspace_of(request).own(request.path_params["run"]).hand_back()
    return JSONResponse({})


async def tell(request: Request) -> Response:
    correction = await read_body(request, Correction)
    workspace_of(request).own(request.path_params["run"]).run.tell(correction.message)
    return JSONResponse({})


def report(request: Request) -> Response:
    """Serve a run's report, made afresh so that it is up to date for a live or a killed run."""
    timeline = Timeline.read(workspace_of(request).run_index.folder(request.path_params["run"]))
    headers = {"Content-Disposition": "attachment", "Content-Security-Policy": "sandbox"}
    return Response(report_page(timeline, timeline.status), headers=headers, media_type="text/html")


def frame(request: Request) -> Response:
    folder = workspace_of(request).run_index.folder(request.path_params["run"])
    if not (path := frame_path(folder, request.path_params["name"])):
        raise NotFound("The run has no such frame.")
    # Screens are private, so they stay out of the browser's cache on disk, like everything else here.
    return Response(read_png(path), media_type="image/png")


async def socket(connection: WebSocket) -> None:
    await Page(connection, workspace_of(connection)).serve()


ROUTES = [
    Route("/api/choices", choices),
    Route("/api/runs", list_runs),
    Route("/api/runs", start_task, methods=["POST"]),
    *(
        Route(f"/api/runs/{{run}}/{order.__name__}", order, methods=["POST"])
        for order in (answer, stop, pause, resume, tell)
    ),
    Route(f"/runs/{{run}}/{REPORT}", report),
    Route("/runs/{run}/{name}", frame),
    WebSocketRoute("/ws", socket),
]
