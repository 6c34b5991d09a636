"""The tools that work by names. Each is a routine's step, played as the client's own action."""

import json
from collections.abc import Mapping
from typing import Any

from deskhand.core.errors import UsageError
from deskhand.models.view import View
from deskhand.routines import Routine, steps, template
from deskhand.routines.forms import each_text

COMMANDS = {"fill": "type", "wait_for": "expect", **{name: name for name in ("select", "check", "uncheck", "menu")}}
COMMANDS |= {name: name for name in ("click", "read_table", "clipboard")}
MOST_STEPS = 200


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


def _as_step(given: object) -> object:
    """Return a step under its command's name: it may be written with a tool's."""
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
