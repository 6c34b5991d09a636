"""The JSON dialect's actions as a model is offered them: a line of the prompt for each, and a schema."""

from collections.abc import Collection, Mapping

from deskhand.core.exclusions import excludes
from deskhand.models import verbs
from deskhand.models.prompts import GROUND_RULES
from deskhand.models.wire import Json, object_of

Offers = Mapping[str, tuple[str, Json]]
"""For each type of action, the rest of its line and the schemas of its fields."""

_NUMBER, _TEXT = {"type": "integer"}, {"type": "string"}
_POINT = {"x": _NUMBER, "y": _NUMBER}
_WHEEL = '"clicks": -5} - wheel clicks: positive is up, negative is down'
CLICK_FIELDS: Json = {"button": {"enum": ["left", "right", "middle"]}, "double": {"type": "boolean"}}

WITHOUT_POINTS: Offers = {
    "type": ('"text": "..."} - types where the keyboard focus is', {"text": _TEXT}),
    "press": ('"key": "enter"}', {"key": _TEXT}),
    "hotkey": ('"keys": ["ctrl", "s"]}', {"keys": {"type": "array", "items": _TEXT}}),
    "scroll": (_WHEEL, {"clicks": _NUMBER}),
    "wait": ('"seconds": 2}', {"seconds": {"type": "number"}}),
    "done": ('"answer": "..."} - the task is complete; give any answer that it asked for', {"answer": _TEXT}),
    "fail": ('"reason": "..."} - the task cannot be done', {"reason": _TEXT}),
}
WITH_POINTS: Offers = {
    "click": ('"x": X, "y": Y} - may add "button": "right" or "middle", and "double": true', _POINT | CLICK_FIELDS),
    "move": ('"x": X, "y": Y}', _POINT),
    "drag": ('"x": X, "y": Y, "to_x": X, "to_y": Y}', _POINT | {"to_x": _NUMBER, "to_y": _NUMBER}),
    "zoom": (
        '"region": [LEFT, TOP, RIGHT, BOTTOM]} - shows you that part enlarged',
        {"region": {"type": "array", "items": _NUMBER, "minItems": 4, "maxItems": 4}},
    ),
    **WITHOUT_POINTS,
    "scroll": (f'"x": X, "y": Y, {_WHEEL}', _POINT | {"clicks": _NUMBER}),
}


def instructions(offers: Offers, excluded: Collection[str]) -> str:
    lines = [f'{{"type": "{name}", {rest}' for name, (rest, _) in offers.items() if not excludes(name, excluded)]
    if named := verbs.offered(excluded):
        lines += [*map(verbs.example, named), verbs.ADVICE]
    return (
        f"{GROUND_RULES}\n\nReply with JSON only: one action, or a list of actions to run in order. "
        'Start each with a short "reasoning" field. The actions:\n' + "\n".join(lines)
    )


def schema(offers: Offers, named: Mapping[str, Json], excluded: Collection[str]) -> Json:
    """Return the schema of a reply. `named` has the fields of each verb."""
    kinds = [*((name, fields) for name, (_, fields) in offers.items()), *named.items()]
    each = [
        object_of({"type": {"enum": [name]}} | fields, CLICK_FIELDS)
        for name, fields in kinds
        if not excludes(name, excluded)
    ]
    actions = {"type": "array", "items": {"anyOf": each}, "minItems": 1, "maxItems": 20}
    return object_of({"reasoning": _TEXT, "actions": actions})
