"""Lets the guide be written as plain steps, one after another, although the agent asks for one proposal at a time.

`act` hands its actions to the agent, and returns when the agent comes back with what became of them.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

from deskhand.core.actions import Action, Click, Wait
from deskhand.core.outcomes import Proposal, Proposed, Step
from deskhand.core.systems import System
from deskhand.models.labels import vocabulary as words
from deskhand.models.labels.screen import Screen, fold
from deskhand.models.listing import Element


class GiveUp(Exception):
    """The task cannot be done, or there is no evidence that it has been."""


class LookAgain(Exception):
    """The screen moved on before the action was sent."""


class Hands:
    def __init__(self, screen: Screen, system: System | None = None) -> None:
        self.screen, self.system = screen, system
        self.before = screen
        """The screen before the last input."""
        self.output: list[str] = []
        """What the last input printed, if it ran a command."""
        self.answers: list[str] = []
        self.heading = ""
        """Opens the reason given for each action."""
        self.doubt = ""
        """Set when an input showed no effect, and cleared by a later one that does, as a copy is by its paste."""
        self.thoughts: list[str] = []
        self.proposals: asyncio.Queue[Proposal | Exception] = asyncio.Queue()
        self.results: asyncio.Queue[tuple[Screen, Sequence[Step]]] = asyncio.Queue()
        self._waits = [1]

    @property
    def new(self) -> list[Element]:
        return self.screen.new_since(self.before)

    def thought(self) -> str:
        thoughts, self.thoughts = self.thoughts, []
        return " ".join(thoughts)

    async def act(self, why: str, *actions: Action, by_model: bool = False) -> bool:
        """Whether the last of the actions changed the screen. The record says whose choice they were."""
        before = self.screen
        steps = await self._propose(why + (" (the model's choice)" if by_model else " (by rule)"), actions)
        self.before, self.output, self._waits = before, [], [1, 2]
        self.doubt = "" if steps[-1].changed else self.doubt
        return bool(steps[-1].changed)

    async def click(self, element: Element, by_model: bool = False, **how: Any) -> bool:
        x, y = element.rect.centre
        return await self.act(f'click "{element.label}"', Click(x=x, y=y, **how), by_model=by_model)

    def be_patient(self) -> None:
        """The last input may have started a program."""
        self._waits = [1, 2, 4, 8]

    def stop_waiting(self) -> None:
        """The last input has shown all of its effect."""
        self._waits = []

    async def wait(self) -> bool:
        """Give the last input more time to show its effect. False once it has had enough."""
        if not self._waits:
            return False
        await self.pause(Wait(seconds=self._waits.pop(0)))
        return True

    async def pause(self, wait: Wait) -> None:
        await self._propose("wait for the screen", [wait])

    def check_for_trouble(self, task: str) -> None:
        """Give up if the last input brought up an error. The task's own words, once typed, are not one."""
        for line in self.screen.rows(element for element in self.new if element.kind in ("text", "link", "button")):
            found = words.TROUBLE.search(line)
            if found and found[0].lower() not in task.lower() and not self._only_moved(line):
                raise GiveUp(f'The screen says "{line}".')

    def _only_moved(self, line: str) -> bool:
        before, now = (sum(fold(line) in fold(row) for row in screen.rows()) for screen in (self.before, self.screen))
        return now <= before

    async def _propose(self, why: str, actions: Sequence[Action]) -> Sequence[Step]:
        proposed = tuple(Proposed(action=action, reason=f"{self.heading}{why}") for action in actions)
        self.proposals.put_nowait(Proposal(actions=proposed))
        self.screen, steps = await self.results.get()
        refused = next((step for step in steps if step.outcome != "done"), None)
        typed = any(step.outcome == "done" and not isinstance(step.action, Click | Wait) for step in steps)
        if not steps or (refused and refused.outcome == "stale" and not typed):
            raise LookAgain
        if refused:
            raise GiveUp(f"Could not {why}: {refused.effect}")
        return steps
