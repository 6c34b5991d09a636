"""The JSON Schema of routines, made from the steps' classes. `python -m deskhand.routines.schema` writes it."""

import json
from pathlib import Path
from typing import Any

from deskhand.routines import flow, reader
from deskhand.routines.forms import ON_SCREEN, Expect, Target, keys_of
from deskhand.routines.params import Param
from deskhand.routines.steps import Await

PATH = Path(__file__).with_name("routine.schema.json")

Json = dict[str, Any]

_METHOD_FORMS = {
    "text": "text", "button": "text", "axis": "text", "key": "phrases", "keys": "phrases", "hold": "phrases",
    "settle": "flag", "start": "point", "end": "point", "via": "points", "region": "region",
}  # fmt: skip
"""The other parameters of methods are numbers."""


def schema() -> Json:
    def either(*choices: Json) -> Json:
        return {"anyOf": list(choices)}

    def list_of(item: Json, length: int | None = None) -> Json:
        return {"type": "array", "items": item} | ({"minItems": length, "maxItems": length} if length else {})

    text, number, phrases, steps = map(_ref, ("text", "number", "phrases", "steps"))
    sides = {"type": "object", "additionalProperties": number}
    forms = {
        "text": {"type": ["string", "number", "boolean"]},
        "number": {"type": ["number", "string"], "pattern": r"^\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*$|\{\{"},
        "flag": {"type": ["boolean", "string"], "pattern": r"^(true|false|yes|no|on|off)$|\{\{"},
        **dict.fromkeys(("phrase", "name", "image"), text),
        **dict.fromkeys(("count", "seconds"), number),
        "phrases": either(text, list_of(text)),
        "texts": list_of(text),
        "menu": phrases,
        "kind": {"enum": list(reader.TARGET_KINDS)},
        "decimal": {"enum": [".", ","]},
        "place": list_of(number, 4),
        "offset": list_of(number, 2),
        "region": either(_ref("place"), sides),
        "point": either(_ref("offset"), sides),
        "points": list_of(_ref("point")),
        "arguments": {"type": "object", "additionalProperties": text},
        "scroll": either({"enum": ["up", "down"]}, {"type": "object", "required": ["amount"]}),
        "target": either(text, _object(Target)),
        "expect": either(phrases, _object(Expect)),
        "condition": either(phrases, _object(flow.Condition)),
        "cases": list_of(_object(flow.Case)),
        "steps": list_of(_ref("step")) | {"maxItems": reader.MAX_STEPS},
        "step": either(*map(_step, flow.KINDS)),
    }
    params = {"type": ["object", "null"], "additionalProperties": either(text, {"type": "null"}, _object(Param))}
    keys = {"$schema": text, "version": {"enum": [1, "1", "1.0"]}, "name": text, "description": text, "timeout": number}
    keys |= {"params": params, **dict.fromkeys(("setup", "steps", "actions", "cleanup"), steps)}
    keys |= {"vetted": _ref("flag"), "interruptions": list_of(_object(flow.Interruption))}
    whole = {"type": "object", "additionalProperties": False, "properties": keys}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Deskhand routine, version 1",
        "anyOf": [steps, whole | {"oneOf": [{"required": ["steps"]}, {"required": ["actions"]}]}],
        "$defs": forms,
    }


def written() -> str:
    """Return the schema with a line for each definition, and for each kind of step."""
    whole = schema()
    forms = whole.pop("$defs")
    kinds = ",\n".join(f"   {json.dumps(each)}" for each in forms.pop("step")["anyOf"])
    lines = [f"  {json.dumps(name)}: {json.dumps(form)}," for name, form in forms.items()]
    return "\n".join([json.dumps(whole)[:-1] + ', "$defs": {', *lines, '  "step": {"anyOf": [', kinds, "]}}}\n"])


def _ref(form: str, about: str = "") -> Json:
    return {"$ref": f"#/$defs/{form}"} | ({"description": about} if about else {})


def _object(kind: type) -> Json:
    keys = keys_of(kind)
    return {
        "type": "object",
        "additionalProperties": False,
        "required": [name for name, key in keys.items() if key.required],
        "properties": {name: _ref(*key.form) for name, key in keys.items()},
    }


def _step(command: str) -> Json:
    kind = flow.KINDS[command]
    found, spellings = _object(kind), [command, *(a for a, b in reader.SPELLINGS.items() if b == command)]
    any_case = "|".join("".join(f"[{letter}{letter.upper()}]" for letter in each) for each in spellings)
    own = {"command": {"anyOf": [{"enum": spellings}, {"type": "string", "pattern": f"^({any_case})$"}]}}
    own |= {name: _ref(_METHOD_FORMS.get(name, "number")) for name in reader.method_keys(command)}
    own |= {name: _object(Target)["properties"][name] for name in reader.beside_target(kind)}
    if kind is Await or command == "wait":
        own |= {name: _object(Expect)["properties"][name] for name in ON_SCREEN} | {"target": _ref("target")}
    properties = own | found["properties"] | dict.fromkeys(reader.REMARKS, _ref("text"))
    return found | {"required": ["command", *found["required"]], "properties": properties}


if __name__ == "__main__":
    PATH.write_text(written())
