"""One open page, over its WebSocket.

Nothing is queued for a page. It says what it is looking at, and is sent the present state of that whenever it
differs from what was last sent. So a late or reconnecting page catches up, and a slow one misses frames and holds up
nobody: the next frame is taken only when the page says that it has shown the last.
"""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Coroutine
from time import monotonic
from typing import Any

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.frame import Frame
from deskhand.core.text import printable
from deskhand.runs import viewer
from deskhand.runs.reports import viewer_parts
from deskhand.runs.timeline import LIVE
from deskhand.safety.approval import whole_text
from deskhand.servers.dashboard import fleet
from deskhand.servers.dashboard.routine_folder import RoutineFolder
from deskhand.servers.dashboard.run_index import JournalTail, Search
from deskhand.servers.dashboard.screen import patch
from deskhand.servers.dashboard.takeover import SharedDesktop, Takeover
from deskhand.servers.dashboard.web import in_words
from deskhand.servers.dashboard.workspace import Workspace

# Seconds between looks.
QUESTION_BEAT, LIST_BEAT, RUN_BEAT, FRAME_BEAT = 2, 0.5, 0.1, 1 / 20


class Page:
    def __init__(self, socket: WebSocket, workspace: Workspace) -> None:
        self._socket, self._workspace = socket, workspace
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._watched: SharedDesktop | None = None
        self._painted = asyncio.Event()
        self._trouble: str | None = None
        """Why the watched desktop gives no frames."""

    async def serve(self) -> None:
        await self._socket.accept()
        self._workspace.pages.add(self)
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                try:
                    await self._obey(json.loads(message.get("text") or ""))
                except ValidationError as error:
                    await self._complain(in_words(error))
                except (ValueError, RecursionError):
                    await self._complain("The message is not JSON.")
                except DeskhandError as error:
                    await self._complain(error)
        finally:
            self._workspace.pages.discard(self)
            await self._look_away()
            for task in self._tasks.values():
                task.cancel()

    async def _obey(self, message: object) -> None:
        """Act on a message. Whatever may take long goes in a task, or the screen would stand still meanwhile."""
        match message:
            case {"type": "shown"}:
                self._painted.set()
            case {"type": "input", "action": action}:
                self._takeover().send(action)
            case {"type": "unblock"}:
                self._takeover().unblock()
            case {"type": "list"}:
                self._start("list", self._send_list(Search.model_validate(message)))
            case {"type": "questions"}:
                self._start("questions", self._send_questions())
            case {"type": "watch", "routine": str(file)}:
                await self._look_away()
                self._start("watch", self._send_editor(file))
            case {"type": "watch", "run": str() | None as run_id}:
                await self._look_away()
                self._watched = self._workspace.driven.get(run_id or "")
                self._start("watch", self._send_run(run_id) if run_id else None)
            case {"type": "take_over"}:
                self._start("hold", self._reporting(self._desktop().take_over, self))
            case {"type": "hand_back"}:  # here and not over HTTP, so that it cannot overtake the last key
                self._start("hand_back", self._reporting(self._desktop().hand_back))
            case _:
                raise UsageError("The message is of no known type.")

    def _desktop(self) -> SharedDesktop:
        if not self._watched:
            raise UsageError("The run has ended, or another process drives it.")
        return self._watched

    def _takeover(self) -> Takeover:
        takeover = self._watched.takeover if self._watched else None
        if not takeover or takeover.holder is not self:
            raise UsageError("Input is sent only after taking over.")
        return takeover

    async def _look_away(self) -> None:
        watched, self._watched, self._trouble = self._watched, None, None
        for name in ("watch", "screen", "hold"):
            self._start(name, None)
        if handing := self._tasks.pop("hand_back", None):  # the person has said it, whatever they look at next
            await asyncio.wait([handing])
        if watched:
            await watched.let_go(self)

    async def _reporting(self, work: Callable[..., Awaitable[None]], *arguments: object) -> None:
        try:
            await work(*arguments)
        except DeskhandError as error:
            await self._complain(error)

    async def _complain(self, problem: object) -> None:
        await self._send({"type": "error", "error": str(problem)})

    def _start(self, name: str, work: Coroutine[Any, Any, None] | None) -> None:
        """Start a task in place of the one of that name."""
        if old := self._tasks.pop(name, None):
            old.cancel()
        if work:
            self._tasks[name] = asyncio.create_task(work)

    async def _send(self, message: dict[str, Any] | bytes) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # `serve` is about to hear that it has closed
            if isinstance(message, bytes):
                await self._socket.send_bytes(message)
            else:
                await self._socket.send_text(json.dumps(message))

    async def _send_list(self, search: Search) -> None:
        sent = None
        while True:
            if (found := await run_in_threadpool(self._workspace.run_index.find, search)) != sent:
                await self._send({"type": "list"} | (sent := found))
            await asyncio.sleep(LIST_BEAT)

    async def _send_questions(self) -> None:
        """Tell of what waits for a person, and may be no run in the list: the fleet's tasks, and the studio's rows."""
        sent = None
        while True:
            asking = [name for name, each in self._workspace.editors.items() if each.playback and each.playback.asks]
            waiting = {"fleet": await run_in_threadpool(fleet.questions, self._workspace), "studio": asking}
            if waiting != sent:
                await self._send({"type": "questions"} | (sent := waiting))
            await asyncio.sleep(QUESTION_BEAT)

    async def _send_run(self, run_id: str) -> None:
        rows, sent = 0, None
        try:
            tail = JournalTail(self._workspace.run_index.folder(run_id))
            while True:
                changed, own = await run_in_threadpool(tail.refresh), self._workspace.driven.get(run_id)
                control = self._hold() | {"driven": bool(own), "pausing": bool(own and own.run.pausing)}
                if tail.timeline and (changed or control != sent):
                    # The last row that was sent may since have gained its outcome.
                    state = await run_in_threadpool(describe, tail, self._workspace.routines, max(0, rows - 1))
                    await self._send({"type": "run"} | state | control)
                    rows, sent = viewer.settled(tail.timeline, tail.status), control
                    self._show_screen()
                await asyncio.sleep(RUN_BEAT)
        except UsageError as error:
            await self._send({"type": "lost", "id": run_id, "error": str(error)})

    async def _send_editor(self, file: str) -> None:
        sent: dict[str, Any] = {}
        while editor := self._workspace.editors.get(file):
            self._watched = editor
            state = editor.state() | self._hold()
            if changed := {key: value for key, value in state.items() if key not in sent or sent[key] != value}:
                await self._send({"type": "editor", "file": file} | changed)
                self._show_screen()
            sent = state
            await asyncio.sleep(RUN_BEAT)
        await self._send({"type": "lost", "id": file, "error": "It has been closed."})

    def _hold(self) -> dict[str, Any]:
        takeover = self._watched.takeover if self._watched else None
        held = takeover and ("here" if takeover.holder is self else "elsewhere")
        return {"held": held, "blocked": takeover and takeover.blocked, "trouble": self._trouble}

    def _show_screen(self) -> None:
        if self._watched and "screen" not in self._tasks:
            self._start("screen", self._send_screen(self._watched))

    async def _send_screen(self, desktop: SharedDesktop) -> None:
        painted: Frame | None = None
        while True:
            began, data = monotonic(), None
            try:
                frame, self._trouble = await desktop.frame(), None
                if frame and frame is not painted:
                    data, painted = await run_in_threadpool(patch, painted, frame), frame
            except DeskhandError as error:
                self._trouble = str(error)
            # However large the screen, a page gets at most a quarter of one core.
            rest = max(FRAME_BEAT, 3 * (monotonic() - began))
            if data:
                self._painted.clear()
                await self._send(data)
                await self._painted.wait()
            await asyncio.sleep(1 if self._trouble else min(rest, 1))


def describe(tail: JournalTail, routines: RoutineFolder, start: int = 0) -> dict[str, Any]:
    """Return a run's present state, with its rows from `start` on."""
    timeline, status = tail.timeline, tail.status
    assert timeline
    started, (summary, rows) = timeline.started, viewer_parts(timeline, status, start)
    question = None
    if status == "waiting" and (waiting := timeline.waiting):
        action = waiting.proposed.action
        texts = {"action": str(action), "reason": waiting.proposed.reason, "risk": waiting.risk or ""}
        texts["text"] = whole_text(action) or ""
        question = {"id": waiting.id} | {name: printable(text) for name, text in texts.items()}
    was_played = started.kind == "routine" and status not in LIVE
    return {
        "id": tail.folder.name,
        "kind": started.kind,
        "task": printable(started.task),
        "desktop": started.desktop,
        "approval": started.settings.get("approval"),
        "values": {name: value for name, value in started.values.items() if isinstance(value, str)},
        "routine": was_played and routines.name_of(started.task.removeprefix("Play ")),
        "mendable": was_played and timeline.halted and routines.name_of(timeline.halted.routine),
        "status": status,
        "live": status in LIVE,
        "started": started.time.timestamp(),
        "question": question,
        "summary": summary,
        "start": start,
        "rows": rows,
    }
