"""Two players with no language model, to show how much of a score is the model's."""

import asyncio
import json
import random
import re
from collections.abc import Sequence
from typing import Any

from deskhand.core.actions import Action, Click, Type
from deskhand.core.outcomes import Finish, Proposal, Proposed, Usage
from deskhand.models.base import Model, Observation
from deskhand.models.names import Message
from deskhand.models.planner.binding import Screen
from deskhand.models.planner.model import PlannedModel


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


class WordOverlap(Model):
    """Types the task's quotations into the fields in order, then clicks each label whose words are in the task.

    It sees the screen through the same detector as the model does.
    """

    provider, name = "baseline", "word overlap"

    def __init__(self) -> None:
        self._clicked: set[str] = set()
        self._typed = 0

    async def propose(self, observation: Observation) -> Proposal:
        screen = Screen(await asyncio.to_thread(observation.screen.read, observation.frame), observation.task)
        actions = self._next(observation.task, screen)
        finish = None if actions else Finish(done=True)
        return Proposal(actions=tuple(Proposed(action=action) for action in actions), finish=finish, usage=Usage())

    def _next(self, task: str, screen: Screen) -> list[Action]:
        said, fields = _words(task), screen.controls("field", "spinbox")
        labels = {text.text for text in screen.texts}
        quotations = [text for text in re.findall(r'"([^"]+)"', task) if text not in labels or self._typed]
        if self._typed < min(len(fields), len(quotations)):
            x, y = fields[self._typed].rect.centre
            self._typed += 1
            return [Click(x=x, y=y), Type(text=quotations[self._typed - 1])]
        ranked = []
        for element in screen.texts:
            own = _words(element.text)
            shared = [word for word in own if word in said]
            if element.text not in self._clicked and shared and 2 * len(shared) >= len(own):
                order = said.index(shared[0]), -len(shared) / len(own), element.text not in task
                ranked.append((order, element.rect, element.text))
        if not ranked:
            return []
        _, rect, label = min(ranked)
        self._clicked.add(label)
        return [Click(x=rect.centre.x, y=rect.centre.y)]


def dice(seed: int) -> Model:
    """The planner, with each of its questions answered at random."""
    chance = random.Random(seed)

    async def chat(_messages: Sequence[Message], schema: dict[str, Any]) -> tuple[str, Usage]:
        reply = {key: chance.choice(value.get("enum", [""])) for key, value in schema["properties"].items()}
        return json.dumps(reply), Usage()

    model = PlannedModel(chat)
    model.provider, model.name = "baseline", "dice"
    return model
