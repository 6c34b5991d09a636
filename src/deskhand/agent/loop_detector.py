"""Notice when a model is getting nowhere, tell it so, and in the end stop it."""

from deskhand.core.actions import Action, Wait
from deskhand.core.outcomes import Halt, Outcome, Status, Step

MOST_REPEATS = 5
MOST_REFUSALS = 5
_STATUS: dict[Outcome, Status] = {"excluded": "blocked", "stale": "stuck", "missed": "stuck"}


class LoopDetector:
    def __init__(self) -> None:
        self._fruitless: list[Action] = []
        """Carried out since the screen last changed."""
        self._last: Action | None = None
        self.in_a_row = 0
        """How often the last action has been carried out, with no other between."""
        self._refusals = 0

    def screen_moved(self) -> None:
        """Forget the actions that changed nothing: a slow application has reacted after all."""
        self._fruitless.clear()

    def note(self, step: Step) -> str | None:
        """Take in a step. Return a warning for the model, or raise `Halt`."""
        if step.outcome in ("skipped", "dropped"):
            return None
        if step.outcome != "done":
            self._refusals += 1
            if self._refusals >= MOST_REFUSALS:
                status = _STATUS.get(step.outcome, "error")
                raise Halt(status, f"{MOST_REFUSALS} actions in a row could not run. The last: {step.detail}")
            return None
        action = step.action
        self._refusals = 0 if action.sends_input else self._refusals
        self._last, self.in_a_row = action, self.in_a_row + 1 if action == self._last else 1
        if step.changed:
            self._fruitless.clear()
        if step.changed or isinstance(action, Wait):
            return None
        self._fruitless.append(action)
        # Looking after each of several attempts is not repeating oneself.
        repeats = self._fruitless.count(action) if action.sends_input else min(self.in_a_row, len(self._fruitless))
        # A clock that we had not yet noticed can make the first two look as if they did something.
        if repeats >= MOST_REPEATS or (self.in_a_row == MOST_REPEATS and repeats >= MOST_REPEATS - 2):
            raise Halt("stuck", f"The model kept repeating an action that changes nothing: {action}.")
        if repeats >= 2:
            return f"You have tried this {repeats} times and nothing changed: {action}. Try another way, or give up."
        return None
