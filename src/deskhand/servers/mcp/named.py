"""The tools that work by names. Each is a routine's step, played as the client's own action."""

import asyncio
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deskhand.control.controller import Controller
from deskhand.core.errors import UsageError
from deskhand.core.geometry import Point
from deskhand.core.outcomes import Halt, Value
from deskhand.models.view import View
from deskhand.routines import Routine, steps, template
from deskhand.routines.forms import each_text
from deskhand.routines.player import Playback
from deskhand.routines.progress import Progress
from deskhand.routines.runner import Runner, Stopped
from deskhand.runs.recorder import RunRecorder
from deskhand.vision import onnx

COMMANDS = {"fill": "type", "wait_for": "expect", **{name: name for name in ("select", "check", "uncheck", "menu")}}
COMMANDS |= {name: name for name in ("click", "read_table", "clipboard")}
MOST_STEPS = 200

_PLACE = re.compile(r"(?<=[ (])\((\d+), (\d+)\)")


def is_named(tool: str, arguments: Mapping[str, Any]) -> bool:
    return tool == "batch" or (tool in COMMANDS and (tool != "click" or "target" in arguments))


def as_routine(tool: str, arguments: Mapping[str, Any], view: View) -> Routine:
    """Return what a call asks for, checked as a file is. Its x and y are pixels of the client's image."""
    if tool == "batch":
        if (
            arguments.keys() != {"steps"}
            or not isinstance(listed := arguments["steps"], list)
            or len(listed) > MOST_STEPS
        ):
            raise UsageError(f"batch takes `steps`: a list of at most {MOST_STEPS}.")
        listed = [_as_step(each) for each in listed]
    else:
        listed = [{**each_text(dict(arguments), template.quote), "command": COMMANDS[tool]}]
        if tool == "read_table" or (tool == "clipboard" and "text" not in arguments):
            listed[0] = {"into": "rows" if tool == "read_table" else "text"} | listed[0]
    routine = Routine.unpack({"name": tool, "text": json.dumps(_on_screen(listed, view), indent=1)})
    if any(isinstance(step, steps.Saving) and step.path for _, step in routine.walk()):
        raise UsageError("A client may not choose a `path`. The result holds what is read.")
    routine.bind({})
    return routine


def in_image(message: str, view: View) -> str:
    """Return a message with its places in pixels of the client's image, and without the path of a frame."""
    text = message.partition(" Screen: ")[0]
    return _PLACE.sub(lambda place: str(view.shown(Point(int(place[1]), int(place[2])))), text)


class ClientSteps:
    """The steps of one session. A field that one call sets is checked before a later one commits it."""

    def __init__(self, controller: Controller) -> None:
        assert isinstance(controller.recorder, RunRecorder)
        self.controller, self.warnings = controller, list[str]()
        self._playback = Playback(controller, controller.recorder, self.warnings, vetted=True)
        self._runner: Runner | None = None

    async def play(self, routine: Routine) -> dict[str, Value]:
        """Return what was read. Raises `Halt`."""
        if routine.needs_ocr:
            onnx.require("Working by names")
            await asyncio.to_thread(routine.require_readable, {}, self.controller.screen)
        self._runner = runner = self._runner or Runner(routine, {}, self._playback, Progress())
        self.warnings.clear()
        try:
            return await runner.go_on(replace(routine, timeout=min(routine.timeout, 10)))
        except Stopped as stop:
            if stop.failed:
                raise Halt("failed", str(stop)) from None
            return runner.read
        except Halt:
            self.forget()  # the client has been told, and decides what comes next
            raise

    def forget(self) -> None:
        self._runner = None


def _as_step(given: object) -> object:
    """A step may be written with a tool's name."""
    return {**given, "command": "type"} if isinstance(given, dict) and given.get("command") == "fill" else given


def _on_screen(value: Any, view: View) -> Any:
    if isinstance(value, list):
        return [_on_screen(each, view) for each in value]
    if not isinstance(value, dict):
        return value
    scaled = {
        key: view.pair(v)._asdict() if key in ("start", "end") else _on_screen(v, view) for key, v in value.items()
    }
    if {"x", "y", "width", "height"} <= value.keys() and all(isinstance(each, int) for each in value.values()):
        x, y, width, height = (value[side] for side in ("x", "y", "width", "height"))
        return view.region([x, y, x + width, y + height])._asdict()
    return scaled | view.point(value["x"], value["y"])._asdict() if {"x", "y"} <= value.keys() else scaled
