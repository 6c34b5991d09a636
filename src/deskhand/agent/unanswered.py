"""Inputs that seemed to change nothing. The application may only be slow, so none is repeated without a second look."""

import math
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from deskhand.core.actions import Action, Click, Named
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Step
from deskhand.locators.answers import shows_an_answer
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx

LATE_SECONDS = 3.0
"""How long an application has to answer an input, before the same one is sent again."""
_SAME_PLACE = 40
"""Pixels. A model that tries again often aims a little to one side."""


class _Sent(NamedTuple):
    action: Action
    time: float
    before: Frame | None = None
    """For a click that did change the screen, though perhaps only by a button's shade."""


class UnansweredInputs:
    def __init__(self, screen: ScreenReader) -> None:
        self._screen, self._sent = screen, list[_Sent]()

    def clear(self) -> None:
        self._sent = []

    def note(self, step: Step, before: Frame) -> None:
        """Take in an input that has just been carried out."""
        if step.changed:
            self._sent = [_Sent(step.action, monotonic(), before)] * (_clicks(step.action) and onnx.available())
        elif not any(each.action == step.action and not each.before for each in self._sent):
            self._sent.append(_Sent(step.action, monotonic()))

    def due(self, actions: Sequence[Action], now: Frame) -> float | None:
        """Return the time by which an answer should have shown, if an action repeats one that has had none. Blocks."""
        read = self._screen.read
        repeated = [each for each in self._sent if any(_repeats(action, each.action) for action in actions)]
        times = [each.time for each in repeated if not (each.before and shows_an_answer(read(each.before), read(now)))]
        return max(times) + LATE_SECONDS if times else None


def _clicks(action: Action) -> bool:
    return isinstance(action, Click) or (isinstance(action, Named) and action.verb in ("click", "menu"))


def _repeats(action: Action, earlier: Action) -> bool:
    if action.points and earlier.points and _clicks(action) and _clicks(earlier):
        return math.dist(action.points[0], earlier.points[0]) <= _SAME_PLACE
    # A click by name may be on the very thing that was clicked by its place.
    return action == earlier or (_clicks(action) and _clicks(earlier) and action.type != earlier.type)
