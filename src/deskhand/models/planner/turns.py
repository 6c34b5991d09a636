"""Lets a clause be carried out as plain steps, one after another, although the agent asks for a proposal at a time."""

import asyncio
from collections.abc import Callable, Sequence

from deskhand.core.actions import Action, Wait
from deskhand.core.outcomes import Proposal, Proposed, Step
from deskhand.core.systems import System, command_key
from deskhand.models.planner.binding import Screen
from deskhand.models.planner.questions import Questions
from deskhand.screen import dialogs

STARTING = [1, 2, 4, 8]
"""Seconds to wait for a program."""


class GiveUp(Exception):
    """The task cannot be done, or there is no evidence that it has been."""


class Turns:
    def __init__(self, screen: Screen, system: System | None, questions: Questions) -> None:
        self.command_key, self.questions = command_key(system), questions
        self.screen = self.before = screen
        """Now, and before the last input."""
        self.heading = self.doubt = ""
        """The reason that is given for each action, and why the run may not end on the last one."""
        self.output: list[str] = []
        """What the last input printed, if it ran a command."""
        self.answers: list[str] = []
        self.after_keys = False
        """Whether the last input was a key. One that selects or opens something also says where text goes."""
        self.waits = [1]
        """The seconds that the last input still has to show its effect."""
        self.proposals: asyncio.Queue[Proposal | Exception] = asyncio.Queue()
        self.results: asyncio.Queue[tuple[Screen, Sequence[Step]]] = asyncio.Queue()

    async def act(self, action: Action, *, may_miss: bool = False) -> bool:
        """Return whether the screen changed or, with `may_miss`, whether it worked. Give up if it brings an error."""
        decided_on = self.screen
        while True:
            before = self.screen
            self.proposals.put_nowait(Proposal(actions=(Proposed(action=action, reason=self.heading),)))
            self.screen, (step,) = await self.results.get()
            if step.outcome != "stale" or _title(self.screen) != _title(decided_on) or "correction" in step.detail:
                break
        if step.outcome != "done" and not (may_miss and step.outcome == "missed"):
            raise GiveUp(f"Could not {action}: {step.effect}")
        if action.sends_input:
            self.before, self.output, self.waits = before, [], [1, 2]
            self.after_keys = action.type == "press"
            self.doubt = "" if step.changed else self.doubt
        standing = self.before.rows()
        for row in self.screen.rows(self.before) if action.type != "scroll" else ():
            word = dialogs.word_of_trouble(row)
            if word and row not in standing and word[0].lower() not in self.screen.task.lower():
                raise GiveUp(f'The screen says "{row}".')
        return step.outcome == "done" if may_miss else bool(step.changed)

    def news(self) -> list[str]:
        """Return the lines that have come since the last input."""
        return self.screen.rows(self.before)

    async def until(self, look: Callable[[], object]) -> bool:
        """Return whether `look` finds anything before the last input has had its time."""
        while not (found := bool(look())) and self.waits:
            await self.act(Wait(seconds=self.waits.pop(0)))
        return found


def _title(screen: Screen) -> str:
    return front.title if (front := dialogs.front(screen.snapshot)) else ""
