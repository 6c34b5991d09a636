"""One step as it is about to be played: where it stands, and with which values."""

from dataclasses import dataclass

from deskhand.core.frame import Frame
from deskhand.core.outcomes import Cursor
from deskhand.locators.actor import Input
from deskhand.routines import steps, template
from deskhand.routines.flow import Decision
from deskhand.routines.forms import Expect, Target
from deskhand.routines.routine import Routine
from deskhand.screen.queries import Found


@dataclass(frozen=True)
class Turn:
    step: steps.RoutineStep
    at: Cursor
    routine: Routine
    """The one that has the step, which may have been called."""
    values: template.Values
    later: tuple[steps.RoutineStep, ...] = ()
    """The next few steps. None follow the run's last."""

    def __str__(self) -> str:
        return f"{self.at} ({self.step.describe(self.values)})"

    @property
    def heading(self) -> str:
        return f"{self.at}: {self.step.describe(self.values)}"

    @property
    def patience(self) -> float:
        return self.routine.timeout if self.step.timeout is None else self.step.timeout

    @property
    def target(self) -> Target | None:
        return self.step.aimed if isinstance(self.step, steps.Aimed) else None

    @property
    def optional(self) -> bool:
        return isinstance(self.step, steps.Aimed) and self.step.optional

    @property
    def ticks(self) -> bool | None:
        """The state that it gives a check box, if it is such a step."""
        return self.step.ticks if isinstance(self.step, steps.Check | steps.Pointer) else None

    @property
    def expect(self) -> Expect:
        return ((self.step.expect if isinstance(self.step, steps.Checked) else None) or Expect()).filled(self.values)

    @property
    def foreseen(self) -> list[str]:
        """Words that are no trouble, since they are values, or this step or the next looks for them."""
        pair = (self.step, *self.later[:1])
        expects = [step.expect for step in pair if isinstance(step, steps.Checked) and step.expect]
        expects += [each for step in pair if isinstance(step, Decision) for each in step.conditions]
        return [*(words for expect in expects for words in expect.words), *self.values.values()]

    def fill(self, text: str) -> str:
        return template.fill(text, self.values)

    def input(self, before: Frame, found: Found | None) -> Input:
        """Return the step as an input that has been sent on this screen."""
        pieces = template.fill_for_typing(self.step.text, self.values) if isinstance(self.step, steps.Type) else []
        return Input(before, found, None if any(map(template.SECRET.search, pieces)) else "".join(pieces))
