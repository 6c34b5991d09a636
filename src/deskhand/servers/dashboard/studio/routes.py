"""The studio's routes. Each is an order for one open routine, whose state reaches the page over its WebSocket."""

import json
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import Field, JsonValue
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from deskhand.api.rows import Verdict
from deskhand.core.documents import MAX_BYTES, parse_document
from deskhand.core.errors import UsageError
from deskhand.core.geometry import Point
from deskhand.core.outcomes import Cursor
from deskhand.routines import template
from deskhand.servers.dashboard.run_index import NotFound
from deskhand.servers.dashboard.studio import outline, playing, pointing
from deskhand.servers.dashboard.studio.document import Conflict, Document
from deskhand.servers.dashboard.studio.editor import Editor
from deskhand.servers.dashboard.studio.recording import Choice
from deskhand.servers.dashboard.studio.splicing import Item
from deskhand.servers.dashboard.web import AsciiResponse, Body, read_body, read_bytes, workspace_of
from deskhand.servers.dashboard.workspace import Workspace
from deskhand.vision import encode

MOST_OPEN = 16
_LARGEST_ROW_FILE = 50 * 2**20

Json = dict[str, Any]
Index = Annotated[int, Field(ge=0)]
Path = Annotated[list[Index | str], Field(max_length=60)]
Values = Annotated[dict[str, str], Field(default_factory=dict)]


class Named(Body):
    name: str


class Opening(Named):
    new: bool = False


class Edit(Body):
    revision: int


class AtStep(Edit):
    path: Path


class AtPlace(Edit):
    block: Path
    index: Index


class Insertion(AtPlace):
    step: dict[str, JsonValue]


class Move(AtStep, AtPlace):
    pass


class Wrapping(AtStep):
    step: dict[str, JsonValue]
    key: Literal["then", "steps"]


class Change(AtStep):
    keys: Annotated[list[str], Field(min_length=1, max_length=2)]
    value: JsonValue


class Text(Edit):
    text: str


class Parameter(Edit, Named):
    default: str


class Keeping(AtPlace):
    choices: list[Choice]


class Look(Body):
    step: dict[str, JsonValue] | None = None
    things: bool = False
    values: Values


class Pointing(Body):
    x: Index
    y: Index
    values: Values


class Play(Edit):
    path: Path | None = None
    alone: bool = False
    rows: str | None = None
    keep_going: bool = False
    again: bool = False
    values: Values
    secrets: Values


class Answer(Body):
    row: int
    verdict: Verdict


async def connect(editor: Editor, body: Named, workspace: Workspace) -> None:
    await editor.connect(body.name, await workspace.options_for(body.name))


async def disconnect(editor: Editor, body: Body, workspace: Workspace) -> None:
    await editor.disconnect("The studio's desktop was closed.")


async def close(editor: Editor, body: Body, workspace: Workspace) -> None:
    await editor.close("The routine was closed in the studio.")
    workspace.editors = {name: each for name, each in workspace.editors.items() if each is not editor}


async def insert(editor: Editor, body: Insertion, workspace: Workspace) -> None:
    await editor.edit(lambda document: document.insert(body.block, body.index, [Item.of(body.step)]), body.revision)


async def delete(editor: Editor, body: AtStep, workspace: Workspace) -> None:
    await editor.edit(lambda document: document.delete(body.path), body.revision)


async def move(editor: Editor, body: Move, workspace: Workspace) -> Json:
    return {"path": await editor.edit(lambda document: document.move(body.path, body.block, body.index), body.revision)}


async def wrap(editor: Editor, body: Wrapping, workspace: Workspace) -> None:
    await editor.edit(lambda document: document.wrap(body.path, body.step, body.key), body.revision)


async def change(editor: Editor, body: Change, workspace: Workspace) -> None:
    await editor.edit(lambda document: document.assign([([*body.path, *body.keys], body.value)]), body.revision)


async def declare(editor: Editor, body: Parameter, workspace: Workspace) -> None:
    if not template.NAME.fullmatch(body.name):
        raise UsageError("A parameter's name is letters, digits and `_`.")
    await editor.edit(lambda document: document.declare(body.name, body.default or None), body.revision)


async def text(editor: Editor, body: Text, workspace: Workspace) -> None:
    await editor.edit(lambda document: document.replace_text(body.text), body.revision)


async def undo(editor: Editor, body: Edit, workspace: Workspace) -> None:
    await editor.edit(Document.undo, body.revision)


async def redo(editor: Editor, body: Edit, workspace: Workspace) -> None:
    await editor.edit(Document.redo, body.revision)


async def save(editor: Editor, body: Edit, workspace: Workspace) -> None:
    await editor.edit(Document.save, body.revision)


async def reload(editor: Editor, body: Body, workspace: Workspace) -> None:
    await editor.edit(Document.reload)


async def copy(editor: Editor, body: Named, workspace: Workspace) -> Json:
    path = workspace.routines.new(body.name)
    await editor.edit(lambda document: document.copy_to(path))
    return {"file": path.name}


async def look(editor: Editor, body: Look, workspace: Workspace) -> Json:
    """Return what is on the screen, and where a step points. The step need not be in the routine yet."""
    snapshot = await editor.snapshot()

    def matches() -> Json | None:
        try:
            step = editor.document.reader().step(parse_document(json.dumps(body.step).encode(), ""), Cursor(path=(1,)))
        except UsageError:
            return None
        return pointing.matches(step, snapshot, editor.screen, editor.texts | body.values)

    return {
        "things": await run_in_threadpool(pointing.things, snapshot) if body.things else None,
        "matches": await run_in_threadpool(matches) if body.step else None,
    }


async def offers(editor: Editor, body: Pointing, workspace: Workspace) -> Json:
    """Return the steps that could be added for the thing at a point."""
    snapshot = await editor.snapshot()

    def written(document: Document) -> list[Json]:
        taken = [*body.values, *(getattr(each.step, "into", "") for each in document.now.walk())]
        found = pointing.offers(snapshot, Point(body.x, body.y), body.values, taken)
        return [{"label": label, "step": document.writer.data(step)} for label, step in found]

    return {"offers": await editor.edit(written)}


async def record(editor: Editor, body: Body, workspace: Workspace) -> None:
    editor.record()


async def stop_recording(editor: Editor, body: Body, workspace: Workspace) -> None:
    await editor.stop_recording()


async def discard(editor: Editor, body: Body, workspace: Workspace) -> None:
    editor.discard()


async def keep(editor: Editor, body: Keeping, workspace: Workspace) -> Json:
    return await editor.edit(lambda _: editor.keep_recording(body.block, body.index, body.choices), body.revision)


async def mend(editor: Editor, body: Named, workspace: Workspace) -> None:
    await editor.begin_mend(workspace.run_index.folder(body.name))


async def repair(editor: Editor, body: Pointing, workspace: Workspace) -> Json:
    return await editor.edit(lambda _: editor.repair(Point(body.x, body.y)))


async def play(editor: Editor, body: Play, workspace: Workspace) -> None:
    version = await editor.edit(lambda document: document.now, body.revision)
    routine, first = version.playable(), None
    async with editor.playing(body.secrets) as playback:
        if body.rows is not None:
            if not editor.document.is_saved:
                raise UsageError("Save the routine first: the rows' progress is kept under its name.")
            if not (file := (await run_in_threadpool(workspace.routines.row_files)).get(body.rows)):
                raise NotFound(f"There is no row file {body.rows[:100]!r} in {workspace.routines.path}.")
            await playback.play_rows(routine, body.values, file, keep_going=body.keep_going, again=body.again)
            return
        if body.path is not None and body.alone:
            routine, first = playing.alone(routine, version.step(body.path))
        elif body.path is not None:
            if (at := version.step(body.path).at).section != "steps" or len(at.path) > 1:
                raise UsageError("Playing can begin only at a step of the main list.")
            first = at.path[0]
        workspace.adopt(await playback.play(routine, editor.texts | body.values, first))


async def stop(editor: Editor, body: Body, workspace: Workspace) -> None:
    if editor.playback:
        editor.playback.stop("Stopped from the dashboard.")


async def answer(editor: Editor, body: Answer, workspace: Workspace) -> None:
    await editor.answer(body.row, body.verdict)


async def open_routine(request: Request) -> Response:
    """Open a routine, or a new one. One that is open and unchanged is read again."""
    workspace, body = workspace_of(request), await read_body(request, Opening)
    path = workspace.routines.new(body.name) if body.new else None
    name = path.name if path else body.name
    if editor := workspace.editors.get(name):
        await editor.edit(lambda document: None if document.is_changed else document.reload())
    elif len(workspace.editors) >= MOST_OPEN:
        raise UsageError(f"Up to {MOST_OPEN} routines can be open at once. Close one of them.")
    else:
        opened = await run_in_threadpool(lambda: Editor(path or workspace.routines.find(name), workspace.settings))
        workspace.editors.setdefault(name, opened)
    return AsciiResponse({"file": name, "forms": outline.forms()})


def overview(request: Request) -> Response:
    workspace = workspace_of(request)
    states = {name: editor.state() for name, editor in list(workspace.editors.items())}
    opened = {name: {key: state[key] for key in ("changed", "desktop")} for name, state in states.items()}
    return AsciiResponse({"open": opened, "row_files": list(workspace.routines.row_files())})


async def upload(request: Request) -> Response:
    data = await read_bytes(request, _LARGEST_ROW_FILE)
    name = await run_in_threadpool(workspace_of(request).routines.upload, request.query_params.get("name", ""), data)
    return AsciiResponse({"file": name}, 201)


def picture(request: Request) -> Response:
    if not (halt := _editor(request).mend) or not (learned := halt.picture()):
        raise NotFound("No step with a picture is being mended.")
    return Response(encode.png(learned), media_type="image/png")


def _editor(request: Request) -> Editor:
    if not (editor := workspace_of(request).editors.get(request.path_params["file"])):
        raise NotFound("That routine is not open in the studio.")
    return editor


def _route(order: Callable[[Editor, Any, Workspace], Awaitable[Json | None]]) -> Route:
    shape = get_type_hints(order)["body"]

    async def endpoint(request: Request) -> Response:
        editor, body = _editor(request), await read_body(request, shape, MAX_BYTES)
        try:
            result = await order(editor, body, workspace_of(request))
        except Conflict as error:
            raise HTTPException(409, str(error)) from None
        return AsciiResponse((result or {}) | {"revision": editor.document.revision})

    return Route(f"/api/studio/{{file}}/{order.__name__}", endpoint, methods=["POST"])


_ORDERS: tuple[Any, ...] = (
    connect, disconnect, close, insert, delete, move, wrap, change, declare, text, undo, redo, save, reload, copy, look,
    offers, record, stop_recording, discard, keep, mend, repair, play, stop, answer,
)  # fmt: skip
ROUTES = [
    Route("/api/studio", overview),
    Route("/api/studio", open_routine, methods=["POST"]),
    Route("/api/rows", upload, methods=["POST"]),
    Route("/api/studio/{file}/picture", picture),
    *map(_route, _ORDERS),
]
