"""Steps as the data of a file: the reverse of `reader`."""

import json
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from deskhand.core.documents import parse_document
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Cursor
from deskhand.locators.pictures import Picture
from deskhand.routines import template
from deskhand.routines.forms import Target, each_text, keys_of
from deskhand.routines.reader import Reader
from deskhand.routines.steps import Await, Method, RoutineStep

Name = Callable[[Picture, str], str | None]
"""Returns the file of a picture, given the words that it shows. None leaves it out."""

_FIRST, _LAST = ("command", "target"), ("scroll", "optional", "expect", "timeout")


def as_data(step: RoutineStep, name: Name) -> dict[str, Any]:
    """Return a step with each of its values in its shortest form."""
    data = {"command": step.command, **(step.params if isinstance(step, Method) else {}), **_mapping(step, name)}
    if isinstance(step, Await):
        data |= _mapping(step.expect, name) if step.expect and data.pop("expect") else {}
    elif list(data.get("expect", ())) == ["text"]:
        data["expect"] = data["expect"]["text"]
    if list(data.get("target", ())) == [bare := getattr(step, "bare", "")]:
        data["target"] = data["target"][bare]
    return dict(
        sorted(data.items(), key=lambda pair: _FIRST.index(pair[0]) - 9 if pair[0] in _FIRST else pair[0] in _LAST)
    )


def for_journal(step: RoutineStep, values: template.Values) -> dict[str, Any]:
    """Return a step as it was played, with its values and without its pictures."""

    def value(text: str) -> str:
        hidden = isinstance(text, template.Concealed)
        return text if hidden else template.SECRET.sub(lambda secret: f"{{{{{secret[0]}}}}}", template.quote(text))

    def filled(text: str) -> str:
        return template.fill(text, values, value) if template.names(text) else text

    data: dict[str, Any] = each_text(as_data(step, lambda *_: None), filled)
    return data


def from_journal(data: dict[str, Any]) -> RoutineStep | None:
    """Return the step that `for_journal` wrote, or None if only a picture said what it aimed at."""

    def nothing(name: str) -> Any:
        raise UsageError(f"{name} is not in the journal.")

    try:
        return Reader(nothing, nothing).section(parse_document(json.dumps([data]).encode(), ""), Cursor())[0]
    except UsageError:
        return None


def _mapping(thing: Any, name: Name) -> dict[str, Any]:
    defaults, data = {each.name: each.default for each in fields(thing)}, dict[str, Any]()
    for key, (field, form, _) in keys_of(type(thing)).items():
        value = getattr(thing, field)
        if value == defaults[field]:
            continue
        if isinstance(value, Picture):
            value = name(value, thing.text or thing.label or thing.tooltip if isinstance(thing, Target) else "")
        elif form.name in ("target", "expect"):
            value = _mapping(value, name)
        elif form.name == "scroll":
            value = {key: each for key, each in as_data(value, name).items() if key != "command"}
            value = {3: "up", -3: "down"}.get(value["amount"], value) if len(value) == 1 else value
        elif form.name == "menu" and not any(">" in item for item in value):
            value = " > ".join(value)
        elif isinstance(value, tuple):
            value = value[0] if form.name == "phrases" and len(value) == 1 else list(value)
        data |= {} if value is None else {key: value}
    return data
