"""Whether an unfinished row has left its text in a form, or its dialog open.

A routine that types without clearing would add the next row's name to it, save "AdaGrace", and call that a success.
"""

import contextlib
from pathlib import Path

from deskhand.core.actions import Action, Click, Press, Type
from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.core.keys import parse_chord
from deskhand.core.outcomes import Step
from deskhand.core.systems import SYSTEMS, shortcut
from deskhand.runs.frames import read_frame
from deskhand.runs.timeline import Timeline
from deskhand.screen import dialogs
from deskhand.screen.reader import ScreenReader
from deskhand.vision.changes import FAINT, changes

_ENTER = parse_chord("enter")
_CLEARING = [
    parse_chord(shortcut(keys, system))
    for system in SYSTEMS
    for keys in ("ctrl+a", "ctrl+u", "shift+home", "shift+end", "ctrl+shift+home", "backspace", "delete")
]
_LINE_HEIGHT = 60


def text_left_behind(run_dir: Path, now: Frame) -> bool:
    """Return whether a row's text still shows. False where the run's record is gone, with nothing to compare."""
    with contextlib.suppress(OSError, UsageError):
        timeline = Timeline.read(run_dir)
        for before, after in _typing(timeline):
            empty = read_frame(run_dir / before)
            if empty.size == now.size and _shows(now, empty, read_frame(run_dir / after) if after else None):
                return True
    return False


def dialog_left_open(run_dir: Path, now: Frame, screen: ScreenReader) -> str | None:
    """Return a sentence about the dialog in front, if it was not there when that row's own steps began."""
    with contextlib.suppress(OSError, UsageError, StopIteration):
        entries = Timeline.read(run_dir).entries
        first = next(each.frame for each in entries if each.frame and each.step and is_own(each.step))
        before, snapshot = screen.read(read_frame(run_dir / first)), screen.read(now)
        front = dialogs.front(snapshot)
        if front and not any(
            each.rect.is_about(front.rect, 0.8) or (front.title and each.title == front.title)
            for each in before.windows
        ):
            return dialogs.quote(snapshot, front)
    return None


def is_own(step: Step) -> bool:
    """Return whether an action may have entered something of its row, as those of `setup` and `cleanup` do not."""
    return bool(step.number and step.action.sends_input) and (not step.at or step.at.section in ("steps", "model"))


def _typing(timeline: Timeline) -> list[tuple[str, str | None]]:
    """Return the frames before and after each text that was added to a field, and not sent off with Enter."""
    steps = [(entry.step, entry.frame) for entry in timeline.entries] + [(timeline.cut_off, timeline.frame)]
    typed: list[tuple[str, str | None]] = []
    cleared = False
    for step, before in steps:
        if not (step and step.number and before and step.action.sends_input):
            continue
        action = step.action
        if step.outcome == "done" and _sends_off(action):
            typed.clear()
        elif isinstance(action, Type) and not cleared:
            typed.append((before, None if step.changed is None else step.frame))
        cleared = (
            (cleared and isinstance(action, Type))
            or (isinstance(action, Press) and action.keys in _CLEARING)
            or (isinstance(action, Click) and action.clicks == 3)
        )
    return typed


def _sends_off(action: Action) -> bool:
    return (
        action.text.endswith("\n") if isinstance(action, Type) else isinstance(action, Press) and action.keys == _ENTER
    )


def _shows(now: Frame, empty: Frame, filled: Frame | None) -> bool:
    found = [each.rect for each in changes(empty, filled or now) if not (each.is_caret or each.is_faint)]
    if not filled:  # cut off while typing: the screen is as it was then, but for one line
        return bool(found) and max(rect.bottom for rect in found) - min(rect.y for rect in found) <= _LINE_HEIGHT
    return any(_differing(now, filled, rect) < _differing(empty, filled, rect) * 0.4 for rect in found)


def _differing(first: Frame, second: Frame, rect: Rect) -> int:
    difference = abs(first.pixels[rect.slices].astype(int) - second.pixels[rect.slices])
    return int((difference.max(axis=2) >= FAINT).sum())
