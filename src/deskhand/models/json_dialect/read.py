"""Turn the JSON of a reply into a proposal.

Models drift towards the vocabulary they were trained on, so other spellings with one meaning are accepted. A field that
we do not understand is refused: `"modifier": "ctrl"`, quietly dropped, would be a different click.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from deskhand.core.actions import (
    VERBS,
    Action,
    Click,
    Drag,
    MouseDown,
    MouseUp,
    Move,
    Named,
    Press,
    Screenshot,
    Scroll,
    Type,
    Wait,
    Zoom,
)
from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point
from deskhand.core.keys import MODIFIERS, parse_key
from deskhand.core.outcomes import Finish, Proposal, Proposed
from deskhand.models.json_dialect.extract import extract, loads
from deskhand.models.json_dialect.syntaxes import calls_in
from deskhand.models.view import View, number, wheel_clicks

LONGEST_BATCH = 100

_SPELLINGS = {
    "click": "left_click right_click middle_click double_click triple_click tap",
    "move": "mouse_move move_to hover", "drag": "left_click_drag drag_and_drop", "type": "type_text write input",
    "press": "key keypress key_press press_key", "hotkey": "key_combination shortcut", "scroll": "hscroll",
    "wait": "sleep", "zoom": "", "screenshot": "take_screenshot",
    "done": "finish finished complete answer terminate", "fail": "failed give_up",
    "fill": "", "select": "", "check": "tick", "uncheck": "untick", "menu": "",
}  # fmt: skip
_KINDS = {spelling: kind for kind, others in _SPELLINGS.items() for spelling in (kind, *others.split())}
_REASONS = ("reasoning", "reason", "thought", "thoughts", "thinking", "explanation", "intent", "rationale")
_REMARKS = ("description", "observation", "comment", "note", "label", "element", "target", "confidence", "id", "step")
_ARGUMENTS = ("arguments", "parameters", "params", "args", "input")
_POINTS = ("coordinate", "coordinates", "position", "point", "point_2d")
_HOLDS = ("hold", "modifiers", "keys")
_INNER = ("x", "y", "coordinate", "button", "double", "clicks", "modifier", "repeat", "press_enter", *_HOLDS)
"""These change what an action does, so around it they cannot pass for remarks."""
_VERDICTS = ("success", "succeeded", "done", "complete", "completed")


class _Fields:
    """An action's fields, each taken at most once, so that what is left over can be refused."""

    def __init__(self, fields: dict[str, Any], view: View) -> None:
        self.left = {name.lower(): value for name, value in fields.items() if value is not None}
        self.view = view
        if any(value not in (None, self.left.get(name.lower())) for name, value in fields.items()):
            raise ActionError("A field is given twice, with different values.")

    def take(self, *names: str, default: Any = None) -> Any:
        found = [self.left.pop(name) for name in names if name in self.left]
        if any(value != found[0] for value in found[1:]):
            raise ActionError(f"Give only one of {', '.join(names)}.")
        return found[0] if found else default

    def need(self, *names: str) -> Any:
        if (value := self.take(*names)) is None:
            raise ActionError(f"{names[0]} is missing.")
        return value

    def switch(self, *names: str) -> bool:
        value = str(self.take(*names, default=False)).lower()
        if value not in ("true", "false", "1", "0"):
            raise ActionError(f"{names[0]} must be true or false.")
        return value in ("true", "1")

    def words(self, *names: str) -> str:
        return " ".join(str(self.left.pop(name)) for name in names if name in self.left)

    def point(self, xs: Sequence[str] = ("x",), ys: Sequence[str] = ("y",), pairs: Sequence[str] = _POINTS) -> Point:
        x, y, pair = self.take(*xs), self.take(*ys), self.take(*pairs)
        if pair is not None and (x, y) != (None, None):
            raise ActionError(f"Give the point once, as {xs[0]} and {ys[0]}.")
        if isinstance(x, list) and y is None:  # Qwen's habit
            pair = x
        if pair is not None:
            return self.view.pair(pair)
        return self.view.point(number(x, xs[0]), number(y, ys[0]))

    def has_point(self) -> bool:
        return any(name in self.left for name in ("x", "y", *_POINTS))

    def hold(self) -> Any:
        return self.take(*_HOLDS) or ()


def read_reply(text: str, calls: Sequence[dict[str, Any]], view: View) -> Proposal:
    """Return what a reply proposes. Raises `ActionError`, in words meant for the model, if any part of it is bad."""
    if not calls:
        calls, text = calls_in(text)
    values, prose = (list(calls), text.strip()) if calls else extract(text, _SPELLINGS)
    thoughts = [prose]
    items = [item for value in values for item in _unwrap(value, thoughts, 0)]
    if not 0 < len(items) <= LONGEST_BATCH:
        raise ActionError(f"A reply must hold from 1 to {LONGEST_BATCH} actions.")
    actions: list[Proposed] = []
    finish = None
    for index, (name, given) in enumerate(items, 1):
        if finish:
            raise ActionError("Nothing may follow done or fail.")
        if (kind := _KINDS.get(name)) is None:
            raise ActionError(f"There is no action {name[:40]!r}. The actions are: {', '.join(_SPELLINGS)}.")
        fields = _Fields(given, view)
        try:
            if kind in ("done", "fail"):
                finish, reason = _finish(kind, fields)
            else:
                reason = fields.words(*_REASONS) or fields.words("description")
                why = reason or " ".join(thoughts).strip()[:1000]
                actions += [Proposed(action=action, name=kind, reason=why) for action in _actions(kind, name, fields)]
        except ActionError as error:
            raise ActionError(f"Action {index} ({kind}): {error}") from None
        if len(items) == 1 and not any(thoughts):
            thoughts.append(reason)
    return Proposal(actions=tuple(actions), finish=finish, thought=" ".join(filter(None, thoughts)))


def _plain(name: object) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(name, str) else ""


def _unwrap(value: Any, thoughts: list[str], depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each action's name and fields, out of whatever lists, envelopes and tool calls hold them."""
    if depth > 5 or not isinstance(value, list | dict):
        raise ActionError('Each action must be a JSON object with a "type".')
    if isinstance(value, list):
        for item in value:
            yield from _unwrap(item, thoughts, depth + 1)
        return
    fields = dict(value)
    if isinstance(fields.get("actions"), str):  # encoded twice, as tool calls often are
        fields["actions"] = loads(fields["actions"])
    if len(fields) == 1 and (only := next(iter(fields))) in _SPELLINGS and isinstance(fields[only], dict):
        fields = {"name": only, "arguments": fields[only]}
    holder = next((key for key in ("actions", "action", "function") if isinstance(fields.get(key), list | dict)), None)
    if holder:
        inner = fields.pop(holder)
        if fields.get("done") or _plain(fields.get("type")) in _KINDS or {"actions", "action"} & fields.keys():
            raise ActionError('Put every action, done included, in the one "actions" list.')
        if stray := [key for key, given in fields.items() if key.lower() in _INNER and given not in (None, "", [])]:
            raise ActionError(f"Put {stray[0]!r} inside the action that it belongs to.")
        if str(fields.get("success")).lower() == "false":
            raise ActionError('If the task cannot be done, say so with a "fail" action.')
        thoughts += [str(fields[key]) for key in ("observation", *_REASONS) if fields.get(key)]
        yield from _unwrap(inner, thoughts, depth + 1)
        return
    tool = _plain(fields.pop("name", None))
    for key in _ARGUMENTS:
        if key in fields and (tool or isinstance(fields[key], dict)):
            inner = fields.pop(key) or {}
            inner = loads(inner) if isinstance(inner, str) else inner
            if not isinstance(inner, dict):
                yield from _unwrap(inner, thoughts, depth + 1)
            elif any(fields.get(name, given) != given for name, given in inner.items()):
                raise ActionError("A field is given twice, with different values.")
            else:
                yield from _unwrap({"name": tool} | fields | inner, thoughts, depth + 1)
            return
    names = {_plain(fields.pop(key)) for key in ("type", "action", "action_type") if fields.get(key)}
    names -= {"function", "tool_use"}
    if tool in _KINDS or (tool and not names):
        names.add(tool)
    if len(names) != 1:
        raise ActionError('Each action needs exactly one "type".')
    yield names.pop(), fields


def _finish(kind: str, fields: _Fields) -> tuple[Finish, str]:
    text = fields.words("answer", "text", "content", "message", "summary", "result")
    reason = fields.words(*_REASONS)
    status = _plain(fields.take("status", default="success"))
    succeeded = all(fields.switch(name) for name in _VERDICTS if name in fields.left)
    done = kind == "done" and succeeded and status in (*_VERDICTS, "ok")
    return Finish(done=done, text=text or reason), reason


def _actions(kind: str, name: str, fields: _Fields) -> list[Action]:
    actions = _build(kind, name, fields)
    if unknown := [key for key, value in fields.left.items() if key not in _REMARKS and value not in ("", [], False)]:
        raise ActionError(f"It has no field {unknown[0][:40]!r}.")
    return actions


def _build(kind: str, name: str, fields: _Fields) -> list[Action]:
    if kind == "type" and fields.left.get("target") and not fields.has_point():  # not wherever the focus happens to be
        kind = "fill"
    match kind:
        case "fill" | "select" | "check" | "uncheck" | "menu":
            if stray := fields.left.keys() & {"checked", "value"} if kind.endswith("check") else ():
                raise ActionError(f"It has no field {min(stray)!r}. Use check or uncheck.")
            argument = VERBS[kind].argument
            text = fields.need(argument, "value") if argument else ""
            if kind == "menu" and isinstance(text, list):
                text = " > ".join(map(str, text))
            named = Named(verb=kind, target=_target(fields), text=str(text) if type(text) is int else text)
            return [named, *[Press(keys="enter")] * (kind == "fill" and fields.switch("press_enter", "enter"))]
        case "click":
            return [_click(name, fields)]
        case "move":
            return [Move(**fields.point()._asdict())]
        case "drag" if fields.left.keys() - {*_REMARKS} == {"coordinate"}:  # Qwen drags from where the pointer is
            return [MouseDown(), Move(**fields.point()._asdict()), MouseUp()]
        case "drag":
            fields.left |= {"start": fields.take("start", "coordinate")} if "coordinate2" in fields.left else {}
            start = fields.point(
                ("x", "from_x", "start_x", "x1"),
                ("y", "from_y", "start_y", "y1"),
                ("start", "from", "start_coordinate"),
            )
            end = fields.point(
                ("to_x", "end_x", "x2", "destination_x"),
                ("to_y", "end_y", "y2", "destination_y"),
                ("end", "to", "end_coordinate", "coordinate", "coordinate2"),
            )
            return [Drag(path=(start, end), button=fields.take("button", default="left"), hold=fields.hold())]
        case "type":
            text = fields.need("text", "content", "value")
            focus: list[Action] = [Click(**fields.point()._asdict())] if fields.has_point() else []
            enter: list[Action] = [Press(keys="enter")] if fields.switch("press_enter", "enter") else []
            return [*focus, Type(text=str(text) if type(text) is int else text), *enter]
        case "press" | "hotkey":
            keys = fields.need("key", "keys", "text")
            keys = str(keys) if type(keys) is int else keys
            return [Press(keys=keys, repeat=fields.take("repeat", "presses", "times", "count", default=1))]
        case "scroll":
            return [_scroll(fields, sideways=name == "hscroll")]
        case "wait":
            return [Wait(seconds=number(fields.take("seconds", "time", "duration", default=1), "seconds"))]
        case "zoom":
            return [Zoom(region=fields.view.region(_corners(fields)))]
        case _:
            return [Screenshot()]


def _target(fields: _Fields) -> Any:
    """Return the target, with those of its keys that stand beside it."""
    target = fields.take("target") or fields.take("label")
    target = str(target) if type(target) is int else target
    if beside := {key: fields.take(key) for key in ("row", "near", "within", "nth", "kind") if key in fields.left}:
        return (target if isinstance(target, dict) else {"text": target}) | beside
    return target


def _click(name: str, fields: _Fields) -> Click | Named:
    prefix = name.partition("_")[0]
    button = _plain(fields.take("button")) if "button" in fields.left else None
    if prefix in ("left", "right", "middle"):
        if button not in (None, prefix):
            raise ActionError(f"{name} cannot use another button.")
        button = prefix
    named = {"double": 2, "triple": 3}.get(prefix, 1)
    clicks = fields.take("clicks", "count", default=1)
    if (implied := max(named, 2 if fields.switch("double") else 1)) > 1:
        if str(clicks) not in ("1", str(implied)):
            raise ActionError("It gives two different numbers of clicks.")
        clicks = implied
    if not _names_modifiers(fields.left.get("text")):
        fields.take("text")  # the target's label. Anthropic's vocabulary puts held keys here: those are refused.
    how = {"button": "left" if button is None else button, "clicks": clicks, "hold": fields.hold()}
    if not fields.has_point() and (target := _target(fields)):
        return Named(verb="click", target=target, **how)
    return Click(**fields.point()._asdict(), **how)


def _names_modifiers(text: object) -> bool:
    try:
        return isinstance(text, str) and parse_key(text.partition("+")[0]) in MODIFIERS
    except ActionError:
        return False


def _scroll(fields: _Fields, *, sideways: bool) -> Scroll:
    point = fields.point()._asdict() if fields.has_point() else {}
    direction = _plain(fields.take("direction", "scroll_direction"))
    in_pixels = "pixels" in fields.left
    amount = number(
        fields.take("clicks", "amount", "scroll_amount", "pixels", default=3 if direction else None), "clicks"
    )
    forward, back = ("right", "left") if sideways else ("up", "down")
    if amount < 0 and direction not in ("", back):
        raise ActionError("With a direction, clicks must be positive.")
    # Qwen's own harnesses hand `pixels` to the wheel as it is, so its models also give a few clicks under that name.
    clicks = wheel_clicks(amount) if in_pixels and abs(amount) > 20 else abs(amount)
    return Scroll(**point, direction=direction or (forward if amount > 0 else back), clicks=clicks, hold=fields.hold())


def _corners(fields: _Fields) -> object:
    region = fields.take("region", "bbox", "bbox_2d")
    if region is None or isinstance(region, dict):
        box = fields if region is None else _Fields(region, fields.view)
        x, y, width, height = (number(box.take(name), f"region's {name}") for name in ("x", "y", "width", "height"))
        return [x, y, x + width, y + height]
    return region
