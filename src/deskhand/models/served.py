"""A model behind an HTTP API, in the best dialect that it has: its native tool, else JSON, else labels.

The dialect is chosen from the model's name and from what its server says. Where that turns out wrong on the first call,
the next one down takes over, and the person is told.
"""

import asyncio
from dataclasses import replace

from deskhand.core.outcomes import Proposal
from deskhand.models import prices, profiles
from deskhand.models.abilities import ask_abilities
from deskhand.models.base import Model, ModelSettings, Notify, Observation
from deskhand.models.chat import ChatClient
from deskhand.models.endpoint import UNNAMED, Endpoint
from deskhand.models.failures import NoTool, TextOnly
from deskhand.models.json_dialect.model import JsonModel
from deskhand.models.listing import Lister
from deskhand.models.native.api import Api
from deskhand.models.native.model import NativeModel
from deskhand.models.view import Framing


class ServedModel(Model):
    def __init__(self, endpoint: Endpoint, settings: ModelSettings) -> None:
        self.provider, self.name = endpoint.provider.name, endpoint.model or UNNAMED
        self.priced = prices.is_priced(endpoint)
        self._endpoint, self._settings = endpoint, settings
        self._lister = Lister(settings) if settings.detect else None
        self._dialect: Model | None = None
        self._framing: Framing | None = None  # none for a model that cannot see
        self._client: ChatClient | None = None
        self._known_as = self.name  # with whatever its server calls it

    async def start(self, notify: Notify) -> None:
        if self._dialect:
            return
        if profiles.has_native_tool(self._endpoint):
            if self._settings.coordinates:
                notify(f"--coordinates is ignored: {self.name}'s computer tool has its own rule.")
            self._framing = profiles.native_framing(self._endpoint)
            # An SDK takes seconds to import.
            self._dialect = NativeModel(await asyncio.to_thread(self._native_api), self._framing)
        else:
            await self._use_chat(notify)

    async def propose(self, observation: Observation) -> Proposal:
        await self.start(observation.notify)
        assert self._dialect
        try:
            proposal = await self._dialect.propose(await self._with_listing(observation))
            return proposal if self._endpoint.model else proposal.model_copy(update={"model": self.name})
        except NoTool:
            if not isinstance(self._dialect, NativeModel) or self._endpoint.provider.api == "anthropic":
                raise
            observation.notify(f"{self.name} has no computer tool here. Using the JSON dialect.")
            await self._dialect.close()
            await self._use_chat(observation.notify)
        except TextOnly:
            if not isinstance(self._dialect, JsonModel):
                raise
            await self._use_labels(observation.notify)
        return await self.propose(observation)

    async def close(self) -> None:
        dialect, client, self._dialect, self._client = self._dialect, self._client, None, None
        if dialect:
            await dialect.close()
        if client:
            await client.close()

    def _native_api(self) -> Api:
        api: type[Api]
        if self._endpoint.provider.api == "anthropic":
            from deskhand.models.native.claude import Claude as api
        elif self._endpoint.provider.api == "gemini":
            from deskhand.models.native.gemini import Gemini as api
        else:
            from deskhand.models.native.responses import Responses as api
        return api(self._endpoint, self._settings.excluded_actions)

    async def _use_chat(self, notify: Notify) -> None:
        self._client = client = ChatClient(self._endpoint, self._settings.seed)
        abilities = await ask_abilities(client, notify)
        if abilities.name and not self._endpoint.model:
            self.name = abilities.name
            client.endpoint = replace(self._endpoint, model=self.name)
            notify(f"The server's model is {self.name}.")
        self._known_as = f"{abilities.size} {self.name} {abilities.name}"
        if not abilities.sees:
            await self._use_labels(notify)
            return
        self._framing = profiles.json_framing(self._known_as, self._settings.coordinates)
        self._dialect = JsonModel(client, self._framing, self._settings.excluded_actions)

    async def _use_labels(self, notify: Notify) -> None:
        from deskhand.models.text_only import TextOnlyModel

        assert self._client
        notify(f"{self.name} takes no images. It will be given the screen as text, read by OCR.")
        self._dialect, self._framing = TextOnlyModel(self._client, self._settings, self._known_as), None
        self.reads_text = True
        await self._dialect.start(notify)

    async def _with_listing(self, observation: Observation) -> Observation:
        if not (self._lister and self._framing):
            return observation
        frame = observation.frame
        listing = await asyncio.to_thread(self._lister.describe, frame, self._framing.view(frame.size))
        return replace(observation, notes=(*observation.notes, listing))
