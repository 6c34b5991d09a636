"""What there is to learn from: actions, each with the screen before and after it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import UsageError
from deskhand.core.events import Acted, Event, Intended, Observed
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import encode
from deskhand.vision.detector import Detections

Shot = Path | bytes
"""A frame as a PNG, since a long recording would not fit in memory as pixels."""

_SLIP = 5
"""Pixels that a hand moves in the course of a click."""


@lru_cache(maxsize=4)
def frame_of(shot: Shot) -> Frame:
    try:
        return encode.decode(shot.read_bytes() if isinstance(shot, Path) else shot)
    except (OSError, UsageError):
        raise UsageError(f"The frame {shot if isinstance(shot, Path) else ''} is missing or damaged.") from None


class Snapshots:
    """Detects what is on each shot once, however often the takes are gone through."""

    def __init__(self, screen: ScreenReader) -> None:
        self.screen = screen
        self._found: dict[Shot, Detections] = {}

    def of(self, shot: Shot) -> Snapshot:
        if shot not in self._found:
            self._found[shot] = self.screen.read(frame_of(shot)).found
        return self.screen.assemble(frame_of(shot), self._found[shot])


@dataclass(frozen=True)
class Take:
    action: Action
    before: Shot
    after: Shot
    """The last screen before the next input, so that a slow application's answer is on it."""
    waited: float = 0
    """Seconds of deliberate waiting afterwards."""


def from_journal(folder: Path, events: Iterable[Event]) -> list[Take]:
    takes: list[Take] = []
    before, pointer = folder, None
    for event in events:
        latest = None
        if isinstance(event, Intended | Observed):
            latest = before = folder / Path(event.frame).name
        elif isinstance(event, Acted) and event.step.number:
            action = event.step.action
            if action.sends_input:
                takes.append(Take(_placed(action, pointer), before, before))
            elif takes and isinstance(action, actions.Wait):
                takes[-1] = replace(takes[-1], waited=takes[-1].waited + action.seconds)
            latest = folder / Path(event.step.frame).name if event.step.frame else None
            pointer = event.step.pointer
        if takes and latest:
            takes[-1] = replace(takes[-1], after=latest)
    return takes


def joined(takes: Sequence[Take]) -> list[Take]:
    """With what was done in pieces put together: a press and a release, or the parts of one text."""
    whole: list[Take] = []
    for take in takes:
        action = take.action
        if isinstance(action, actions.MouseUp) and (start := _held_since(whole, action)) is not None:
            path = [point for each in [*whole[start:], take] for point in each.action.points]
            whole[start:] = [replace(take, action=gesture(path, action.button), before=whole[start].before)]
        elif whole and _carries_on(earlier := whole[-1].action, action):
            assert isinstance(earlier, actions.Type) and isinstance(action, actions.Type)
            typed = action.model_copy(update={"text": earlier.text + action.text})
            whole[-1] = replace(take, action=typed, before=whole[-1].before)
        else:
            whole.append(take)
    return whole


def gesture(path: Sequence[Point], button: actions.Button, hold: Sequence[str] = ()) -> actions.Click | actions.Drag:
    """What a button's going down at the first point, and up at the last, amounts to."""
    start = path[0]
    if all(max(abs(point.x - start.x), abs(point.y - start.y)) <= _SLIP for point in path):
        return actions.Click(x=start.x, y=start.y, button=button, hold=hold)
    return actions.Drag(path=(start, path[-1]), button=button, hold=hold)


def _placed(action: Action, pointer: Point | None) -> Action:
    unplaced = isinstance(action, actions.PointerAction) and not action.points
    return action.model_copy(update=pointer._asdict()) if unplaced and pointer else action


def _held_since(takes: Sequence[Take], release: actions.MouseUp) -> int | None:
    for index in reversed(range(len(takes))):
        action = takes[index].action
        if not isinstance(action, actions.Move):
            pressed = isinstance(action, actions.MouseDown) and action.button == release.button and action.points
            return index if pressed else None
    return None


def _carries_on(first: Action, second: Action) -> bool:
    typing = isinstance(first, actions.Type) and isinstance(second, actions.Type)
    return (
        typing and not {"\n", "\t"} & set(getattr(first, "text", "")) and not getattr(second, "text", "")[:1].isspace()
    )
