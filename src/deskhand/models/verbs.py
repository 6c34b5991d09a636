"""The named actions as a model is offered them: in a prompt, in a schema, and as function tools."""

from collections.abc import Collection

from deskhand.core.actions import VERBS, Named
from deskhand.core.errors import ActionError
from deskhand.core.exclusions import excludes
from deskhand.models.wire import Json, object_of
from deskhand.vision import onnx

ADVICE = (
    "A target is what a control says, or the caption beside a field or a list. Where several are alike, it is an "
    'object such as {"text": "Delete", "row": "Ann Lee"}, with any of: text, label, kind, row, near, within, nth. An '
    "action with a target waits for it and checks its own effect, so one reply can fill in a whole form and send it."
)

_TEXT = {"type": "string"}
_WORDS = dict.fromkeys(("text", "label", "kind", "row", "near", "within"), _TEXT) | {"nth": {"type": "integer"}}
_TARGET = {"anyOf": [_TEXT, object_of(_WORDS, optional=_WORDS)]}
_TOOLS = {"click_target" if verb == "click" else verb: verb for verb in VERBS}
"""Gemini's own tool has a `click`."""


def offered(excluded: Collection[str]) -> list[str]:
    return [verb for verb in VERBS if not excludes(verb, excluded)] if onnx.available() else []


def fields_of(verb: str, target: Json = _TARGET) -> Json:
    """Return the schema of each of a verb's fields."""
    argument = VERBS[verb].argument
    return ({} if verb == "menu" else {"target": target}) | ({argument: _TEXT} if argument else {})


def example(verb: str) -> str:
    fields = "".join(f', "{name}": "..."' for name in fields_of(verb))
    return f'{{"type": "{verb}"{fields}}} - {VERBS[verb].about}'


def tools(excluded: Collection[str]) -> list[tuple[str, str, Json]]:
    """Return the name, the description and the parameters of each function tool."""
    return [
        (name, f"By name, with no coordinates: {VERBS[verb].about}.", object_of(fields_of(verb)))
        for name, verb in _TOOLS.items()
        if verb in offered(excluded)
    ]


def from_call(name: str, arguments: Json) -> Named | None:
    """Return the action that a call to one of `tools` stands for, or None for a call to another."""
    if not (verb := _TOOLS.get(name)):
        return None
    argument = VERBS[verb].argument
    if stray := arguments.keys() - {"target", argument, "intent", "safety_decision"}:
        raise ActionError(f"It has no field {min(stray)[:40]!r}.")
    return Named(verb=verb, target=arguments.get("target"), text=arguments.get(argument) if argument else "")
