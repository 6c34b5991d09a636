"""A model that is shown the screen and answers in JSON.

Each request stands alone: the task, a bounded history in text, and the current frame. Its size does not grow with the
run, and it fits servers that allow few images or a small context.
"""

import asyncio
import re
from collections.abc import Collection

from deskhand.core.errors import ActionError
from deskhand.core.outcomes import Proposal
from deskhand.models import verbs
from deskhand.models.base import BadReply, Model, Observation, PlainReply
from deskhand.models.chat import ChatClient, Completion
from deskhand.models.endings import read_ending
from deskhand.models.failures import ContextFull
from deskhand.models.history import recap
from deskhand.models.json_dialect import offer
from deskhand.models.json_dialect.extract import NoAction
from deskhand.models.json_dialect.read import read_reply
from deskhand.models.prompts import ZOOMS, task_text
from deskhand.models.view import Framing, View
from deskhand.models.wire import Json


def read_completion(answer: Completion, view: View) -> Proposal:
    """Return what a reply in this dialect proposes. Raises `BadReply`."""
    try:
        proposal = read_reply(answer.text, answer.calls, view)
    except ActionError as error:
        if not isinstance(error, NoAction) or re.search(r"\w\(.*\)", error.prose):  # code is no answer
            raise BadReply(f"{error} Nothing in that reply was run.", answer.usage, answer.whole_text) from None
        if not (finish := read_ending(error.prose, is_last=False)):
            advice = 'If the task is done, reply {"type": "done", "answer": "..."}.'
            raise PlainReply(f"{error} {advice}", answer.usage, error.prose) from None
        proposal = Proposal(finish=finish)
    return proposal.model_copy(update={"usage": answer.usage, "thought": proposal.thought or answer.thinking})


class JsonModel(Model):
    def __init__(self, client: ChatClient, framing: Framing, excluded: Collection[str]) -> None:
        self._client, self._framing = client, framing
        self._system = offer.instructions(offer.WITH_POINTS, excluded)
        named = {verb: verbs.fields_of(verb) for verb in verbs.offered(excluded)}
        self._schema = offer.schema(offer.WITH_POINTS, named, excluded)
        self._cramped = False
        self._astray = False

    async def propose(self, observation: Observation) -> Proposal:
        view = self._framing.view(observation.frame.size)
        try:
            answer = await self._ask(observation, view)
        except ContextFull:
            if self._cramped:
                raise
            self._cramped = True
            observation.notify("The model's context is full. Going on with a shorter history.")
            answer = await self._ask(observation, view)
        try:
            return read_completion(answer, view)
        except BadReply:
            self._astray = True
            raise

    async def _ask(self, observation: Observation, view: View) -> Completion:
        content = await asyncio.to_thread(self._content, observation, view)
        return await self._client.complete(
            [{"role": "system", "content": self._system}, {"role": "user", "content": content}],
            observation,
            # A schema can stifle a model's thinking, so only one that has shown that it needs it is held to it.
            schema=self._schema if self._astray else None,
            temperature=0.2,
        )

    def _content(self, observation: Observation, view: View) -> list[Json]:
        zooms = list(observation.zooms.values())[1 - self._client.endpoint.provider.images :]
        history = recap(observation.history, view, 800 if self._cramped else 4000)
        sections = [
            task_text(observation),
            f"Actions so far:\n{history or 'None yet.'}",
            *observation.notes,
            f"The first image is the screen now. Coordinates: {view.rule}.",
            ZOOMS if zooms else "",
        ]
        pictures = [view.picture(observation.frame), *map(view.close_up, zooms)]
        images = [{"type": "image_url", "image_url": {"url": picture.url}} for picture in pictures]
        return [{"type": "text", "text": "\n\n".join(filter(None, sections))}, *images]
