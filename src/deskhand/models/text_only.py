"""The label dialect for a model on a server that takes no images."""

from collections.abc import Sequence

from deskhand.core.outcomes import Proposal, Usage
from deskhand.models.base import ModelSettings, Observation
from deskhand.models.chat import ChatClient
from deskhand.models.labels.chat import Message
from deskhand.models.labels.model import LabelModel, is_small
from deskhand.models.listing import reader_for
from deskhand.models.wire import Json


class TextOnlyModel(LabelModel):
    _asked_about: Observation

    def __init__(self, client: ChatClient, settings: ModelSettings, known_as: str) -> None:
        endpoint = client.endpoint
        super().__init__(
            self._complete,
            provider=endpoint.provider.name,
            name=endpoint.model,
            excluded_actions=settings.excluded_actions,
            screen=reader_for(settings),
            guided=is_small(known_as),
        )
        self._chat_client = client

    async def propose(self, observation: Observation) -> Proposal:
        self._asked_about = observation  # retries need its deadline
        return await super().propose(observation)

    async def _complete(self, messages: Sequence[Message], schema: Json) -> tuple[str, Usage]:
        answer = await self._chat_client.complete(messages, self._asked_about, schema=schema, longest=2048)
        return answer.text, answer.usage
