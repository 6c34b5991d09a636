"""From a person's presses and releases to the actions that they amount to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.core import actions
from deskhand.core.actions import Action, Button, Direction
from deskhand.core.geometry import Point
from deskhand.learning.recorded import RecordedInput, Shot, gesture

_DOUBLE_CLICK = 0.4
_PAUSE = 2.0
"""A person who waits this long may be waiting for the application. The rest is time to think."""


@dataclass(frozen=True)
class Stroke:
    """One thing that a hand did. It is a key, a button's going down or up, or a click of the wheel."""

    time: float
    at: Point
    held: tuple[str, ...] = ()
    key: str = ""
    """A character, with Shift already applied, or a key's name."""
    button: Button | None = None
    down: bool = True
    wheel: Direction | None = None
    before: Shot = b""


def transcribe(strokes: Sequence[Stroke], last: Shot) -> list[RecordedInput]:
    done: list[tuple[Action, Stroke, float]] = []
    pressed: dict[Button, Stroke] = {}
    for stroke in strokes:
        if stroke.button and stroke.down:
            pressed[stroke.button] = stroke
            continue
        first = pressed.pop(stroke.button, None) if stroke.button else stroke
        if not first:
            continue
        action = _action(first, stroke)
        if done and (merged := _merged(done[-1][0], action, first.time - done[-1][2])):
            done[-1] = merged, done[-1][1], stroke.time
        else:
            done.append((action, first, stroke.time))
    inputs = [RecordedInput(action, first.before, last) for action, first, _ in done]
    for index, (_, following, _) in enumerate(done[1:]):
        waited = following.time - done[index][2]
        inputs[index] = replace(inputs[index], after=following.before, waited=_PAUSE * (waited > _PAUSE))
    return [each for each in inputs if not (isinstance(each.action, actions.Type) and not each.action.text)]


def _action(first: Stroke, last: Stroke) -> Action:
    if first.button:
        return gesture([first.at, last.at], first.button, first.held)
    if first.wheel:
        return actions.Scroll(x=first.at.x, y=first.at.y, direction=first.wheel, clicks=1, hold=first.held)
    if len(first.key) == 1 and set(first.held) <= {"shift"}:
        return actions.Type(text=first.key)
    return actions.Press(keys=(*first.held, first.key))


def _merged(first: Action, second: Action, seconds: float) -> Action | None:
    match first, second:
        case actions.Type(), actions.Type():
            return actions.Type(text=first.text + second.text)
        case actions.Type(), actions.Press(keys=("backspace",)) if first.text:
            return actions.Type(text=first.text[:-1])
        case actions.Press(), actions.Press() if first.keys == second.keys and first.keys[-1] not in ("enter", "tab"):
            return first.model_copy(update={"repeat": first.repeat + 1}) if first.repeat < 1000 else None
        case actions.Scroll(), actions.Scroll() if (first.direction, first.hold) == (second.direction, second.hold):
            return first.model_copy(update={"clicks": first.clicks + 1}) if first.clicks < 1000 else None
        case actions.Click(), actions.Click() if first.button == second.button and seconds < _DOUBLE_CLICK:
            still = isinstance(gesture([*first.points, *second.points], first.button), actions.Click)
            return first.model_copy(update={"clicks": first.clicks + 1}) if still and first.clicks < 3 else None
    return None
