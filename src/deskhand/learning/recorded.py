"""What there is to learn from: inputs, each with the screen before it and those after it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.events import Acted, Event, Intended, Observed, Passed, Reached
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.routines import writing
from deskhand.routines.steps import RoutineStep
from deskhand.runs.frames import read_frame
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import encode
from deskhand.vision.detector import Detections

Shot = Path | bytes
"""A frame as a PNG, since a long recording would not fit in memory as pixels."""

_SLIP = 5
"""Pixels that a hand moves in the course of a click."""
_AT_HAND = 24
"""Snapshots."""


class Snapshots:
    """Detects what is on each shot once, however often the inputs are gone through."""

    def __init__(self, screen: ScreenReader) -> None:
        self.screen = screen
        self._found: dict[Shot, Detections] = {}
        self.of: Callable[[Shot], Snapshot] = lru_cache(_AT_HAND)(self._read)

    def _read(self, shot: Shot) -> Snapshot:
        frame = read_frame(shot) if isinstance(shot, Path) else encode.decode(shot)
        if shot not in self._found:
            self._found[shot] = self.screen.read(frame).found
        return self.screen.assemble(frame, self._found[shot])

    def frame(self, shot: Shot) -> Frame:
        return self.of(shot).frame


@dataclass(frozen=True)
class RecordedInput:
    action: Action
    before: Shot
    after: Shot
    """The last screen before the next input, so that a slow application's answer is on it."""
    waited: float = 0
    """Seconds of deliberate waiting afterwards."""
    passing: tuple[Shot, ...] = ()
    """The screens between the two, on which a message may have shown for a moment."""
    tooltip: str = ""
    step: RoutineStep | None = None
    """What a routine or a client asked for by name, of which `action` is the last part."""

    @property
    def key(self) -> str:
        return "+".join(self.action.keys) if isinstance(self.action, actions.Press) else ""


def from_journal(folder: Path, events: Iterable[Event]) -> list[RecordedInput]:
    done: list[RecordedInput] = []
    before, pointer = folder, None
    named: tuple[RoutineStep | None, int, Path] = None, 0, folder
    for event in events:
        latest = None
        if isinstance(event, Intended | Observed):
            latest = before = folder / Path(event.frame).name
        elif isinstance(event, Reached):
            named = writing.from_journal(event.step) if event.step else None, len(done), before
        elif isinstance(event, Passed) and (step := named[0]) and event.branch is None:
            parts = done[named[1] :]
            last = parts[-1] if parts else RecordedInput(actions.Screenshot(), before, before)
            done[named[1] :] = [replace(last, before=parts[0].before if parts else before, step=step)]
            named = None, 0, before
        elif isinstance(event, Acted) and event.step.number:
            action = event.step.action
            if action.sends_input:
                done.append(RecordedInput(_placed(action, pointer), before, before, tooltip=event.step.tooltip))
            elif done and isinstance(action, actions.Wait) and not event.step.at:
                done[-1] = replace(done[-1], waited=done[-1].waited + action.seconds)
            latest = folder / Path(event.step.frame).name if event.step.frame else None
            pointer, before = event.step.pointer, latest or before
        if done and latest and latest != done[-1].after:
            last = done[-1]
            done[-1] = replace(
                last, after=latest, passing=(*last.passing, last.after)[last.after == last.before :][-4:]
            )
    return done


def joined(done: Sequence[RecordedInput]) -> list[RecordedInput]:
    """Return the inputs with what was done in pieces put together: a press and a release, or the parts of one text."""
    whole: list[RecordedInput] = []
    for each in done:
        action, earlier = each.action, whole[-1] if whole and not whole[-1].step else None
        if each.step or not earlier:
            whole.append(each)
        elif isinstance(action, actions.MouseUp) and (start := _held_since(whole, action)) is not None:
            path = [point for part in [*whole[start:], each] for point in part.action.points]
            whole[start:] = [replace(each, action=gesture(path, action.button), before=whole[start].before)]
        elif (text := _carried_on(earlier.action, action)) is not None:
            whole[-1] = replace(each, action=earlier.action.model_copy(update={"text": text}), before=earlier.before)
        else:
            whole.append(each)
    return whole


def gesture(path: Sequence[Point], button: actions.Button, hold: Sequence[str] = ()) -> actions.Click | actions.Drag:
    """Return what a button's going down at the first point, and up at the last, amounts to."""
    start = path[0]
    if all(max(abs(point.x - start.x), abs(point.y - start.y)) <= _SLIP for point in path):
        return actions.Click(x=start.x, y=start.y, button=button, hold=hold)
    return actions.Drag(path=(start, path[-1]), button=button, hold=hold)


def _placed(action: Action, pointer: Point | None) -> Action:
    unplaced = isinstance(action, actions.PointerAction) and not action.points
    return action.model_copy(update=pointer._asdict()) if unplaced and pointer else action


def _held_since(done: Sequence[RecordedInput], release: actions.MouseUp) -> int | None:
    for index in reversed(range(len(done))):
        action = done[index].action
        if not isinstance(action, actions.Move):
            pressed = isinstance(action, actions.MouseDown) and action.button == release.button and action.points
            return index if pressed else None
    return None


def _carried_on(first: Action, second: Action) -> str | None:
    """Return the text that a piece of typing comes to with the next, or with the correction of its end."""
    if not isinstance(first, actions.Type) or {"\n", "\t"} & set(first.text):
        return None
    if isinstance(second, actions.Type):
        return None if second.text[:1] in ("\n", "\t") else first.text + second.text
    erases = isinstance(second, actions.Press) and second.keys == ("backspace",) and second.repeat < len(first.text)
    return first.text[: -getattr(second, "repeat", 1)] if erases and not first.text.endswith("}}") else None
