"""The action syntaxes that open models were trained on, rewritten as tool calls. Nothing in them is evaluated."""

import json
import re

from deskhand.core.errors import ActionError
from deskhand.models.json_dialect.extract import LONGEST, loads
from deskhand.models.wire import Json

_XML_CALL = re.compile(r"<function=(\w+)>((?:\s*+<parameter=\w+>(?>.*?</parameter>))*+)\s*+</function>", re.S)
_XML_FIELD = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.S)
_ACTION_LINE = re.compile(r"^Action: *\n?(?=\w+\()", re.M)
_ARGUMENT = re.compile(r"""(\w+)\s*=\s*('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""", re.S)
_CALL = re.compile(rf"(\w+)\(((?:\s*+{_ARGUMENT.pattern}\s*+,?)*+)\s*+\)\s*+", re.S)
_TARS_NAMES = {"left_single": "click", "left_double": "double_click", "right_single": "right_click"}
_TARS_POINTS = {"point": "start", "start_point": "start", "start_box": "start", "end_point": "end", "end_box": "end"}


def calls_in(reply: str) -> tuple[list[Json], str]:
    """Return the calls of a reply in Qwen's XML or in UI-TARS's text, if it has any, and its other text."""
    if len(reply) > LONGEST:
        return [], reply
    # A JSON action may have either of them in a text that it types.
    ahead = re.split(r'\{\s*"', reply, maxsplit=1)[0]
    outside = re.split("</think(?:ing)?>", ahead)[-1]
    text, outside = reply[len(ahead) - len(outside) :], outside.partition("<think")[0]
    if "<function=" in outside:
        found = _XML_CALL.findall(text) if text.count("<function=") <= 100 else []
        if len(found) != text.count("<function="):
            raise ActionError("A tool call in the reply is incomplete.")
        calls = [{"name": name, "arguments": _xml_fields(body)} for name, body in found]
        return calls, text.partition("<function=")[0].replace("<tool_call>", "")
    if line := _ACTION_LINE.search(outside):
        return _tars_calls(text[line.end() :].strip()), text[: line.start()].strip().removeprefix("Thought:")
    return [], reply


def _xml_fields(body: str) -> Json:
    pairs = _XML_FIELD.findall(body)
    if len(dict(pairs)) < len(pairs):
        raise ActionError("A field is given twice.")
    return {
        name: value if name == "text" else loads(value) if value.lstrip()[:1] in ("[", "{") else value.strip()
        for name, value in pairs
    }


def _tars_calls(text: str) -> list[Json]:
    calls, position = [], 0
    while position < len(text):
        if not (call := _CALL.match(text, position)):
            raise ActionError(f"Cannot read the action {text[position:][:60]!r}.")
        name, given = _TARS_NAMES.get(call[1], call[1]), dict[str, object]()
        for key, quoted in _ARGUMENT.findall(call[2]):
            value = re.sub(r"\\(.)", lambda escape: _unescaped(escape[1]), quoted[1:-1])
            if key in _TARS_POINTS:
                given[_TARS_POINTS[key] if name == "drag" or "end" in key else "coordinate"] = _point(value)
            else:
                given[key] = value.split() if key == "key" else value
        calls.append({"name": name, "arguments": given})
        position = call.end()
    return calls


def _unescaped(letter: str) -> str:
    return {"n": "\n", "'": "'", '"': '"', "\\": "\\"}.get(letter, f"\\{letter}")


def _point(text: str) -> list[float]:
    """Return `(x,y)` or `<point>x y</point>`, or the middle of a box."""
    numbers = [float(each) for each in re.findall(r"-?\d{1,9}(?:\.\d+)?", text)]
    if len(numbers) not in (2, 4):
        raise ActionError(f"{json.dumps(text[:60])} is not a point.")
    return [(numbers[0] + numbers[-2]) / 2, (numbers[1] + numbers[-1]) / 2]
