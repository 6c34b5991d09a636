"""How much a run may spend. A resumed run gets each allowance afresh."""

from dataclasses import dataclass, field

from deskhand.core.outcomes import Halt, Usage
from deskhand.core.text import count


@dataclass
class Limits:
    steps: int = 40
    tokens: int | None = None
    cost: float | None = None
    _steps_taken: int = field(default=0, init=False)
    _spent: Usage = field(default_factory=Usage, init=False)
    _last_call: Usage = field(default_factory=Usage, init=False)

    def before_step(self) -> None:
        if self._steps_taken >= self.steps:
            raise Halt("step_limit", f"The limit of {count(self.steps, 'step')} was reached before the task was done.")
        self._check(self._spent, "has been passed")

    def after_step(self) -> None:
        self._steps_taken += 1

    def before_call(self) -> None:
        """Raise `Halt` short of the cap, on the guess that a call costs what the last one did."""
        self._check(self._spent + self._last_call, "would be passed by another call")

    def after_call(self, usage: Usage) -> None:
        if not usage.model_calls:  # a dialect can finish what the last call began without another
            return
        self._spent, self._last_call = self._spent + usage, usage
        if (self.tokens is not None and not usage.tokens) or (self.cost is not None and usage.cost_usd is None):
            raise Halt("error", "The model's server did not say what the call used, so the budget cannot be kept.")

    def _check(self, usage: Usage, verb: str) -> None:
        if self.tokens is not None and usage.tokens > self.tokens:
            raise Halt("budget", f"The cap of {self.tokens:,} tokens {verb}; {self._spent.tokens:,} are used.")
        if self.cost is not None and (usage.cost_usd or 0) > self.cost:
            raise Halt("budget", f"The cap of ${self.cost:g} {verb}; ${self._spent.cost_usd or 0:.4f} is spent.")
