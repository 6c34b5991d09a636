"""The desktop tools: a client's own model at work on one desktop.

Its actions are a model's like any other: judged by the policy, put to a person when risky, and not sent to a screen
that has changed since the model last saw it. The desktop is claimed only while one is being sent.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from functools import partial
from typing import Any

from mcp_types import CallToolResult

from deskhand.api.model_steps import ModelSteps
from deskhand.control.claim import claim
from deskhand.control.commands import FindText, Input, Screenshot, parse_command
from deskhand.control.controller import Cleared, Controller
from deskhand.control.failsafe import CORNER
from deskhand.control.freshness import Freshness
from deskhand.core.actions import Action, Zoom
from deskhand.core.errors import ActionError, DesktopError, UsageError
from deskhand.core.events import Event, Intended, Observed
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, Size
from deskhand.core.outcomes import Halt, Proposed, Step
from deskhand.locators.expectations import changes_at_all
from deskhand.models.view import View
from deskhand.runs.recorder import RunRecorder
from deskhand.safety.credentials import Destination
from deskhand.screen import words
from deskhand.servers.mcp import named, replies
from deskhand.servers.mcp.desktops import Desktops
from deskhand.servers.mcp.operations import Operation
from deskhand.servers.mcp.saving import ClientLog
from deskhand.servers.mcp.session import Order, Session
from deskhand.settings import NO_TIME_LIMIT
from deskhand.vision import onnx
from deskhand.vision.animation import AnimatedRegions

MOST_MATCHES = 100
_LOOKS = ("screenshot", "zoom", "find_text", "read_screen")

Fields = dict[str, object]


class ClientDesktop:
    def __init__(self, target: Destination, desktops: Desktops) -> None:
        self._target, self._desktops, self._lease = target, desktops, desktops.lease(target)
        self._session: Session | None = None
        self._earlier: list[Step] = []
        self._in_order = asyncio.Lock()
        self._current: Operation | None = None
        self._last_seen: tuple[Controller, Frame] | None = None
        self._inputs = 0
        """How many calls to input tools are in progress."""
        self._misses = 0
        self._steps: ModelSteps | None = None

    async def call(self, name: str, given: Mapping[str, Any], log: ClientLog, operation: Operation) -> CallToolResult:
        arguments, by_name = dict(given), named.is_named(name, given)
        image = arguments.pop("image", name not in ("read_table", "clipboard")) if name not in _LOOKS else True
        if not isinstance(image, bool):
            raise UsageError("`image` is true or false.")
        command = (
            None if by_name or name == "read_screen" else parse_command(name.replace("zoom", "screenshot"), arguments)
        )
        held_up = self._current if self._current and self._current.waiting else None
        if by_name or isinstance(command, Input):
            if held_up:
                raise ActionError(
                    f"Nothing was sent: an earlier action on this desktop waits for a person. Call task_status with "
                    f"task_id {held_up.id!r} to follow it, or cancel_task to withdraw it."
                )
            self._inputs += 1
            try:
                order = partial(self._play if by_name else self._act, name, arguments, self._misses)
                return await self._in_session(partial(self._answer, order, image, log), operation)
            finally:
                self._inputs -= 1
        assert command is None or isinstance(command, Screenshot | FindText)
        if held_up and held_up.run and (controller := held_up.run.controller):
            # Past the session, which is busy, and without renewing the screen that the person is being asked about.
            return await _describe(command, controller, await controller.frame())
        return await self._in_session(partial(self._look, command, log), operation)

    async def close(self) -> None:
        if self._session:
            await self._session.end()

    async def _in_session(self, order: Order, operation: Operation) -> CallToolResult:
        async with self._in_order:
            self._current, result = operation, None
            try:
                while not result:
                    if operation.cancelled:  # just as the last session came to its own end
                        raise Halt("cancelled", operation.cancelled)
                    if not self._session or self._session.over.done():
                        operation.run = None
                        self._earlier += self._session.run.timeline.history if self._session else ()
                        self._session, self._earlier = None, self._earlier[-1000:]
                        setup = self._desktops.setup(self._target, timeout=NO_TIME_LIMIT)
                        self._session = Session(await self._desktops.ready(setup), self._earlier)
                    operation.run = self._session.run
                    result = await self._session.do(order)
                return result
            finally:
                self._current = None
                self._misses += bool(not result or result.is_error)

    async def _look(
        self, command: Screenshot | FindText | None, log: ClientLog, controller: Controller
    ) -> CallToolResult:
        if not isinstance(command, Screenshot) or not command.region:
            with _logging(controller, log):  # it may show the late answer to an input
                return await _describe(command, controller, await self._observe(controller))
        frame = await controller.frame()
        cleared = await controller.vet(Proposed(action=Zoom(region=_on_screen(command.region.rect, frame.size))))
        if isinstance(cleared, Step):
            raise ActionError(cleared.detail)
        await controller.carry_out(cleared, settle=False)
        return await _describe(command, controller, cleared.frame)

    async def _answer(
        self, order: Callable[[Controller], Awaitable[Fields]], image: bool, log: ClientLog, controller: Controller
    ) -> CallToolResult:
        before = self._last_seen[1] if self._last_seen else await controller.frame()
        with _logging(controller, log):
            fields = await order(controller)
            # A call sent together with this one was decided on the same screenshot, and is checked against that one.
            frame = await (controller.frame() if self._inputs > 1 else self._observe(controller))
        failed = not fields["ok"]
        if "error" in fields:
            fields["error"] = replies.FRAMING.view(frame.size).message(str(fields["error"]))
        if image:
            return await asyncio.to_thread(replies.pictured, fields, frame, _image_size(frame), is_error=failed)
        if onnx.available():
            old, new = await controller.snapshot(before), await controller.snapshot(frame)
            fields["screen"] = controller.secrets.redact(await asyncio.to_thread(words.what_changed, old, new))
        return replies.data(fields, is_error=failed)

    async def _act(self, name: str, given: Mapping[str, Any], misses: int, controller: Controller) -> Fields:
        seen = self._last_seen[1] if self._last_seen else await controller.frame()
        command = parse_command(name, _scaled(given, replies.FRAMING.view(seen.size)))
        assert isinstance(command, Input)
        proposed = Proposed(action=command.action())
        if misses != self._misses:  # sent together with an action that failed, and counting on it
            step = controller.refuse(proposed, "dropped", "An earlier action did not run.")
        elif proposed.action.sends_input:
            step = await self._send(proposed, controller)
            self._steps = None
        else:
            cleared = await controller.vet(proposed)
            step = cleared if isinstance(cleared, Step) else await controller.carry_out(cleared)
        return {"ok": True, "changed": step.changed} if step.outcome == "done" else _not_run(step)

    async def _play(self, name: str, given: Mapping[str, Any], misses: int, controller: Controller) -> Fields:
        before = await controller.frame()
        routine = await asyncio.to_thread(named.as_routine, name, given, replies.FRAMING.view(before.size))
        if misses != self._misses:
            return {"ok": False, "status": "dropped", "error": "Nothing was sent. An earlier action did not run."}
        if not self._steps or self._steps.controller is not controller:
            self._steps = ModelSteps(controller)
        await self._require_allowed(controller)
        try:
            async with self._holding(controller):
                read = await self._steps.play(routine)
        except Halt as halt:
            if halt.status in ("cancelled", "unknown", "timeout"):
                raise
            return {"ok": False, "status": halt.status, "error": halt.reason}
        fields: Fields = {"ok": True, "changed": changes_at_all(before, await controller.frame())}
        fields |= {"warnings": self._steps.warnings} if self._steps.warnings else {}
        return fields | (read if name != "batch" else {"values": read} if read else {})

    async def _send(self, proposed: Proposed, controller: Controller) -> Step:
        await self._require_allowed(controller)
        if why := await self._moved_between_sessions(proposed.action, controller):
            return controller.refuse(proposed, "stale", f"{why} Look again.")
        cleared = await controller.vet(proposed)
        if not isinstance(cleared, Cleared):
            return cleared
        async with self._holding(controller):
            return await controller.carry_out(cleared, full_wait=True)

    async def _require_allowed(self, controller: Controller) -> None:
        self._check_free()
        pointer = await controller.desktop.pointer()
        if pointer and CORNER.contains(pointer) and not any(map(CORNER.contains, controller.aim)):
            # The corner ends a session, but without this the next call would simply begin another.
            raise ActionError("Nothing was sent: the user has stopped you by putting the pointer in the corner.")

    @contextlib.asynccontextmanager
    async def _holding(self, controller: Controller) -> AsyncIterator[None]:
        self._check_free()
        async with self._lease.lock:
            with contextlib.ExitStack() as stack:
                try:
                    stack.enter_context(claim(controller.desktop, "an MCP client"))
                except DesktopError as error:
                    raise ActionError(f"Nothing was sent. {error}") from None
                yield

    def _check_free(self) -> None:
        """Raise if a task has the desktop.

        An action is not queued behind a task, which will leave another screen than the one it was meant for.
        """
        if self._lease.queue:
            raise ActionError(
                f"Nothing was sent: a task has this desktop. Call task_status with task_id {self._lease.queue[0].id!r} "
                "to wait for it, or cancel_task to stop it."
            )

    async def _moved_between_sessions(self, action: Action, controller: Controller) -> str | None:
        """Say whether the screen has changed since the client saw it in an earlier session.

        A new Controller vouches only for what has happened since it first looked.
        """
        if not self._last_seen or self._last_seen[0] is controller:
            return None
        freshness = Freshness(self._last_seen[1], None, AnimatedRegions())
        return await freshness.objection(action, action.points, await controller.frame(), None, None)

    async def _observe(self, controller: Controller) -> Frame:
        self._last_seen = controller, await controller.observe()
        return self._last_seen[1]


def _not_run(step: Step) -> dict[str, object]:
    return {"ok": False, "status": step.outcome, "error": f"Nothing was sent ({step.outcome}). {step.detail}"}


def _image_size(frame: Frame) -> Size:
    return replies.FRAMING.image_size(frame.size)


def _scaled(arguments: Mapping[str, Any], view: View) -> dict[str, Any]:
    """Convert from pixels of the screenshot to pixels of the screen."""
    scaled = dict(arguments)
    if "x" in scaled:
        scaled |= view.point(scaled["x"], scaled["y"])._asdict()
    for end in scaled.keys() & {"start", "end"}:
        scaled[end] = view.pair(scaled[end])._asdict()
    if "via" in scaled:
        scaled["via"] = [view.pair(point)._asdict() for point in scaled["via"]]
    return scaled


def _on_screen(region: Rect, screen: Size) -> Rect:
    view = replies.FRAMING.view(screen)
    if not (seen := region.intersect(view.image.rect)).area:
        raise ActionError(f"The region {region} is out of range: {view.rule}.")
    return view.region([seen.x, seen.y, seen.right, seen.bottom])


@contextlib.contextmanager
def _logging(controller: Controller, log: ClientLog) -> Iterator[None]:
    assert isinstance(controller.recorder, RunRecorder)
    journal, events = controller.recorder.journal, list[Event]()
    if frame := controller.recorder.timeline.frame:  # the screen that this call begins on
        events.append(Observed(frame=frame, size=Size(0, 0)))
    journal.listeners.append(events.append)
    try:
        yield
    finally:
        journal.listeners.remove(events.append)
        log.add(journal.folder, events, acted=any(isinstance(event, Intended) for event in events))


async def _describe(command: Screenshot | FindText | None, controller: Controller, frame: Frame) -> CallToolResult:
    view = replies.FRAMING.view(frame.size)
    if not command:
        onnx.require("read_screen")
        return replies.words(
            await asyncio.to_thread(lambda: controller.secrets.redact(words.in_words(controller.screen.read(frame))))
        )
    if isinstance(command, FindText):
        found = await controller.find_text(command.text, frame)
        matches = [{"text": each.text, **view.to_model(each.rect.centre)._asdict()} for each in found[:MOST_MATCHES]]
        return replies.data({"ok": True, "found": bool(found), "matches": matches})
    if not command.region:
        return await asyncio.to_thread(replies.pictured, {"ok": True}, frame, view.image)
    crop = frame.crop(_on_screen(command.region.rect, frame.size))
    fields = {"ok": True, "note": "For reading only: x and y still count pixels of the whole screenshot."}
    enlarged = Size(crop.size.width * 3, crop.size.height * 3).fit(view.image)
    return await asyncio.to_thread(replies.pictured, fields, crop, enlarged)
