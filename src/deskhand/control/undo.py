"""Press ctrl+z until a run's edits are gone, and no further.

Pixels are all we have. Undoing stops when the edited areas look as they did before, or when an undo touches something
beside them. If they never match, whatever was undone after the closest point is redone.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from deskhand.core.actions import Action, Type
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.core.text import count
from deskhand.vision.changes import FAINT, changes, clear_changes

MOST_UNDOS = 5
_SPILL = 8  # pixels: fewer than any letter, more than the tips of a caret

Keyboard = Callable[[str], Awaitable[Frame]]
"""Presses a chord, and returns the settled screen."""


@dataclass
class Checkpoint:
    action: Action
    before: Frame
    window: str | None
    caret: Rect | None
    after: Frame | None = None
    """None if the action was cut off."""


async def undo_edits(edits: Sequence[Checkpoint], now: Frame, press: Keyboard) -> str:
    """Returns what came of it, in words."""
    goal, caret, what = edits[0].before, edits[0].caret, count(len(edits), "edit")
    edited = np.zeros(goal.pixels.shape[:2], bool)
    for each in edits:
        for rect in clear_changes(each.before, each.after or now):
            edited[rect.grow(4).slices] = True
    if not edited.any():
        return f"{what} not undone: the screen shows no trace to check an undo against."
    blanks, unseen = leading_blanks(each.action for each in edits), 0
    frames, distances = [now], [_differing(goal, now, edited)]  # before the first undo, and after each
    astray = False
    while not astray and len(frames) <= MOST_UNDOS and unseen < 2:
        now, left = frames[-1], distances[-1]
        if not left and not (blanks > 0 and _stray_caret(goal, now, caret)):
            break
        after = await press("ctrl+z")
        in_text = [rect for rect in clear_changes(now, after) if edited[rect.slices].any()]  # not a Redo button
        astray = _differing(goal, after, ~edited, in_text) > _SPILL
        astray |= not left and _is_before(_stray_caret(goal, after, caret), caret)
        blanks, unseen = blanks - (not left), 0 if changes(now, after) else unseen + 1
        frames.append(after)
        distances.append(edited.size if astray else _differing(goal, after, edited))
    kept = max(range(len(frames)), key=lambda undos: (-distances[undos], undos))
    for index in range(len(frames) - 1, kept, -1):
        if not await _redo(frames[index - 1], frames[index], press):
            return f"{what} not undone cleanly: an undo went astray and could not be redone. Check the document."
    if not distances[kept]:
        return f"{what} undone with {count(kept, 'undo')}: the screen matches the checkpoint."
    if distances[kept] == distances[0]:
        return f"{what} not undone: no undo brought the screen closer to the checkpoint."
    return f"{what} only partly undone, with {count(kept, 'undo')} of at most {MOST_UNDOS}."


def leading_blanks(actions: Iterable[Action]) -> int:
    """Return how many invisible characters these edits begin with."""
    blank = {("enter",), ("space",), ("tab",)}
    text = "".join(
        each.text if isinstance(each, Type) else " " if getattr(each, "keys", ()) in blank else "x" for each in actions
    )
    return len(text) - len(text.lstrip())


def _differing(goal: Frame, now: Frame, counted: np.ndarray, areas: Sequence[Rect] | None = None) -> int:
    """Return how many of the `counted` pixels differ: within `areas`, or else wherever there is more than a caret."""
    if goal.size != now.size:
        return counted.size
    total = 0
    for rect in clear_changes(goal, now) if areas is None else areas:
        difference = np.abs(goal.pixels[rect.slices].astype(np.int16) - now.pixels[rect.slices]).max(axis=2)
        total += int(np.count_nonzero((difference >= FAINT) & counted[rect.slices]))
    return total


async def _redo(wanted: Frame, now: Frame, press: Keyboard) -> bool:
    visible = bool(clear_changes(wanted, now))
    for chord in ("ctrl+shift+z", "ctrl+y"):
        after = await press(chord)
        if clear_changes(now, after) if visible else changes(now, after):
            return not clear_changes(wanted, after)
    return False


def _stray_caret(goal: Frame, now: Frame, caret: Rect | None) -> Rect | None:
    """Return a caret that is not where it blinked at the checkpoint. It always shows just after a key."""
    carets = (each.rect for each in changes(goal, now) if each.is_caret)
    return next((rect for rect in carets if not caret or caret.grow(2).intersect(rect) != rect), None)


def _is_before(stray: Rect | None, caret: Rect | None) -> bool:
    return bool(stray and caret and (stray.y < caret.y - 4 or (stray.y <= caret.y + 4 and stray.x < caret.x)))
