"""Find the JSON in a reply, among prose, code fences, tags and thinking.

The danger is in being too helpful: a scanner that skips what it cannot parse finds the first action inside a broken
list, and runs half a batch. So anything that opens like JSON must parse whole, or the reply is refused.
"""

import json
import re
from collections.abc import Collection
from typing import Any

from deskhand.core.errors import ActionError

LONGEST = 150_000

_STRING = r'"(?:[^"\\]|\\.)*+"'
_OPENING = r"""\{\s*+(?:"|'|\w++\s*+:)|(?:\[\s*+){1,4}(?:\{|"[^"\n]{0,200}+"\s*+,)"""
_MARK = re.compile(rf"(?P<json>{_OPENING})|(?P<think><think(?:ing)?>)|</think(?:ing)?>")
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}}"]', re.S)
# A string that is never closed is passed over whole, or each quote in it would start another search to the end.
_TRAILING_COMMA = re.compile(rf"({_STRING}?)|,(?=\s*+[\]}}])", re.S)
_THOUGHT_END = re.compile(r"</think(?:ing)?>")
_WRAPPING = re.compile(r"```\w*|</?\w+>|<\|\w+\|>|\[TOOL_CALLS\]")
_CODE = re.compile(r"```(?:python|py|javascript|js|bash|sh)\s++(?![\[{])|^import \w|^from [\w.]+ import ", re.M)
_ACTION_KEYS = {"type", "action", "actions", "action_type", "arguments", "function", "x", "y", "coordinate", "text"}


class NoAction(ActionError):
    """The reply is only prose."""

    def __init__(self, prose: str) -> None:
        super().__init__('The reply holds no JSON action with a "type".')
        self.prose = prose


def loads(text: str) -> Any:
    """Parse JSON, forgiving only what has a single reading: a trailing comma, or a raw line break in a string."""
    _check_length(text)
    try:
        return json.loads(
            _TRAILING_COMMA.sub(lambda match: match[1] or "", text), strict=False, object_pairs_hook=_once
        )
    except json.JSONDecodeError as error:
        raise ActionError(f"The reply is not valid JSON: {error.msg}, near {error.doc[error.pos :][:30]!r}.") from None
    except (RecursionError, ValueError):
        raise ActionError("The reply's JSON is nested too deeply, or holds too long a number.") from None


def _check_length(text: str) -> None:
    if len(text) > LONGEST:
        raise ActionError("The reply is too long.")


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise ActionError(f"The field {name[:40]!r} is given twice.")
        fields[name] = value
    return fields


def extract(text: str, kinds: Collection[str]) -> tuple[list[Any], str]:
    """Return the JSON values that hold a reply's actions, and the prose around them.

    JSON that has nothing of an action about it, such as a quotation from the screen, is prose.
    """
    _check_length(text)
    values: list[Any] = []
    gaps = [""]
    for prose, source in _pieces(text):
        gaps[-1] += prose
        value = loads(source) if source else None
        if any(isinstance(item, dict) and item.keys() & {*_ACTION_KEYS, *kinds} for item in _items(value)):
            values.append(value)
            gaps.append("")
        else:
            gaps[-1] += source
    if any(_CODE.search(gap) for gap in gaps):
        raise ActionError("The reply is program code, and code is never run.")
    if not values:
        raise NoAction(gaps[0].strip()) if gaps[0].strip() else ActionError("The reply is empty.")
    gaps = [_WRAPPING.sub("", gap).strip(" \t\r\n,") for gap in gaps]
    if any(gaps[1:-1]):  # steps, alternatives or a correction: only the prose could say which
        if any(value != values[0] for value in values):
            raise ActionError("The reply has actions in several places. Put those to run in one list.")
        del values[1:]
    return values, " ".join(filter(None, gaps))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _pieces(text: str) -> list[tuple[str, str]]:
    """Return pairs of prose and the JSON source after it. What a model only thought about is left out."""
    pieces: list[tuple[str, str]] = []
    position = 0
    while mark := _MARK.search(text, position):
        prose = text[position : mark.start()]
        if mark["json"]:
            position = _end(text, mark.start())
            pieces.append((prose, text[mark.start() : position]))
        elif not mark["think"]:  # some chat templates open the thinking themselves, so all before this was thought
            pieces, position = [], mark.end()
        elif closed := _THOUGHT_END.search(text, mark.end()):
            position = closed.end()
            pieces.append((prose, ""))
        else:
            raise ActionError("The reply ends while still thinking.")
    return [*pieces, (text[position:], "")]


def _end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] == '"':
            break
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if not depth:
            return token.end()
    raise ActionError("The reply's JSON is incomplete: a bracket or a quote is never closed.")
