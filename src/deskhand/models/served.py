"""A model behind an HTTP API, in the best dialect that it has: its native tool, else JSON, else names.

The dialect is chosen from the model's name and from what its server says. Where that turns out wrong on the first call,
the next one down takes over, and the person is told.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Proposal
from deskhand.models import prices, profiles
from deskhand.models.abilities import ask_abilities
from deskhand.models.base import BadReply, Model, ModelSettings, Notify, Observation
from deskhand.models.chat import ChatClient, Completion
from deskhand.models.endpoint import UNNAMED, Endpoint
from deskhand.models.failures import NoTool, TextOnly, persist
from deskhand.models.json_dialect.model import JsonModel
from deskhand.models.listing import Lister
from deskhand.models.names import Chat, Message, NamesModel
from deskhand.models.native.api import Api
from deskhand.models.native.model import NativeModel
from deskhand.models.view import Framing
from deskhand.models.wire import Json
from deskhand.vision import onnx

if TYPE_CHECKING:
    from deskhand.models.native.claude import Claude


class ServedModel(Model):
    def __init__(self, endpoint: Endpoint, settings: ModelSettings) -> None:
        if settings.dialect == "names":
            onnx.require("--dialect names")
        elif settings.dialect and endpoint.provider.api == "anthropic":
            raise UsageError("Every Claude model has a computer tool, so --dialect json is not for anthropic.")
        self.provider, self.name = endpoint.provider.name, endpoint.model or UNNAMED
        self.priced = prices.is_priced(endpoint)
        self.framing: Framing | None = None  # none for a model that cannot see
        self._endpoint, self._settings = endpoint, settings
        self._lister = Lister(settings) if settings.detect else None
        self._dialect: Model | None = None
        self._client: ChatClient | None = None
        self._claude: Claude | None = None  # for the names dialect, since Anthropic's API is not the compatible one

    @property
    def is_native(self) -> bool:
        return isinstance(self._dialect, NativeModel)

    async def start(self, notify: Notify) -> None:
        if self._dialect:
            return
        if self._settings.dialect and self._endpoint.provider.api == "anthropic":
            self._claude = cast("Claude", await asyncio.to_thread(self._native_api))
            self._use_names(self._ask_claude, notify)
        elif not self._settings.dialect and profiles.has_native_tool(self._endpoint):
            if self._settings.coordinates:
                notify(f"--coordinates is ignored: {self.name}'s computer tool has its own rule.")
            self.framing = profiles.native_framing(self._endpoint)
            # An SDK takes seconds to import.
            self._dialect = NativeModel(await asyncio.to_thread(self._native_api), self.framing)
        else:
            await self._use_chat(notify)

    async def propose(self, observation: Observation) -> Proposal:
        await self.start(observation.notify)
        assert self._dialect
        try:
            proposal = await self._dialect.propose(await self._with_listing(observation))
            return proposal if self._endpoint.model else proposal.model_copy(update={"model": self.name})
        except NoTool:
            if not self.is_native or self._endpoint.provider.api == "anthropic":
                raise
            observation.notify(f"{self.name} has no computer tool that works here. Using the JSON dialect.")
            await self._dialect.close()
            await self._use_chat(observation.notify)
        except TextOnly:
            if not isinstance(self._dialect, JsonModel) or self._settings.dialect:
                raise
            self._use_names(self._ask_server, observation.notify)
        return await self.propose(observation)

    async def close(self) -> None:
        parts = self._dialect, self._client, self._claude
        self._dialect = self._client = self._claude = None
        for part in parts:
            if part:
                await part.close()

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
        if (self._settings.dialect or ("json" if abilities.sees else "names")) == "names":
            self._use_names(self._ask_server, notify)
            return
        self.framing = profiles.json_framing(f"{self.name} {abilities.name}", self._settings.coordinates)
        self._dialect = JsonModel(client, self.framing, self._settings.excluded_actions)

    def _use_names(self, chat: Chat, notify: Notify) -> None:
        if not self._settings.dialect:
            notify(f"{self.name} takes no images. It will be given the screen in words.")
        self._dialect, self.framing, self.reads_text = NamesModel(chat, self._settings.excluded_actions), None, True

    async def _ask_server(self, messages: Sequence[Message], schema: Json, observation: Observation) -> Completion:
        assert self._client
        return await self._client.complete(messages, observation, schema=schema)

    async def _ask_claude(self, messages: Sequence[Message], _schema: Json, observation: Observation) -> Completion:
        assert self._claude
        ask = partial(self._claude.ask, *(message["content"] for message in messages))
        reply = await persist(ask, self._endpoint, observation)
        if reply.problem:
            raise BadReply(reply.problem, reply.usage, reply.text)
        return Completion(reply.text, (), reply.thinking, reply.usage)

    async def _with_listing(self, observation: Observation) -> Observation:
        if not (self._lister and self.framing):
            return observation
        frame = observation.frame
        listing = await asyncio.to_thread(self._lister.describe, frame, self.framing.view(frame.size))
        return replace(observation, notes=(*observation.notes, listing))
