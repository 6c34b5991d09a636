"""A `Model` made of OCR and a language model that cannot see."""

import asyncio
import re
from collections.abc import Collection

from deskhand.core.outcomes import Proposal
from deskhand.models.base import BadReply, Model, Observation
from deskhand.models.labels import free, guide
from deskhand.models.labels.chat import Chat
from deskhand.models.labels.hands import Hands
from deskhand.models.labels.questions import Questions
from deskhand.models.labels.screen import Screen
from deskhand.models.labels.wording import with_secrets
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx

SMALL = 4e9
"""Parameters. A model with fewer is not left to lead."""


def is_small(name: str) -> bool:
    """Going by a size in its name, such as `llama3.2:1b`. A model that gives none is taken to be capable."""
    size = re.search(r"(?i)(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z])", name)
    return float(size[1]) * (1e9 if size[2] in "bB" else 1e6) < SMALL if size else "smollm" in name.lower()


class LabelModel(Model):
    """`guided` walks the model through the task clause by clause. By default, small models are."""

    reads_text = True

    def __init__(
        self,
        chat: Chat,
        *,
        provider: str,
        name: str,
        priced: bool = False,
        excluded_actions: Collection[str] = (),
        screen: ScreenReader | None = None,
        guided: bool | None = None,
    ) -> None:
        onnx.require("A text-only model")
        self.provider, self.name, self.priced = provider, name, priced
        self.guided = is_small(name) if guided is None else guided
        self._chat, self._excluded = chat, excluded_actions
        self._screen, self._questions = screen or ScreenReader(), Questions(chat)
        self._run: tuple[Hands, asyncio.Task[None]] | None = None

    async def propose(self, observation: Observation) -> Proposal:
        screen = await asyncio.to_thread(
            lambda: Screen.of_snapshot(self._screen.read(observation.frame), observation.task)
        )
        if not self.guided:
            return await free.propose(self._chat, observation, screen, self._excluded)
        if self._run is None:
            hands = Hands(screen, observation.system)
            self._run = hands, asyncio.create_task(self._guide(hands, observation))
        else:
            hands = self._run[0]
            hands.results.put_nowait((screen, observation.results))
        try:
            proposal = await hands.proposals.get()
            if isinstance(proposal, Exception):
                raise proposal
        except BaseException as error:
            self._stop()  # if asked again, a new guide takes up the task from the history
            if isinstance(error, BadReply):
                error.usage = self._questions.spent()
            raise
        if proposal.finish:
            self._stop()
        return proposal.model_copy(update={"thought": hands.thought(), "usage": self._questions.spent()})

    async def close(self) -> None:
        self._stop()

    def _stop(self) -> None:
        run, self._run = self._run, None
        if run:
            run[1].cancel()

    async def _guide(self, hands: Hands, observation: Observation) -> None:
        try:
            task = with_secrets(observation.task, observation.briefing)
            finish = await guide.work(task, hands, self._questions, tuple(observation.history))
            hands.proposals.put_nowait(Proposal(finish=finish))
        except Exception as error:  # raised again by `propose`, in the agent's own task
            hands.proposals.put_nowait(error)
