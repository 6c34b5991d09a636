"""The embedded engine as a model: in the names dialect or, if it is too small to lead, behind the planner."""

import asyncio
import threading
from collections.abc import Sequence

from deskhand.core.errors import ModelError, UsageError
from deskhand.core.outcomes import Proposal
from deskhand.core.paths import user_folder
from deskhand.models.base import Model, ModelSettings, Notify, Observation
from deskhand.models.chat import Completion
from deskhand.models.embedded.engine import Engine, import_bindings
from deskhand.models.embedded.store import ModelStore, check_name
from deskhand.models.names import Message, NamesModel
from deskhand.models.planner.model import PlannedModel
from deskhand.models.planner.questions import OPENING
from deskhand.models.wire import Json

_SMALLEST_TO_LEAD = 2.2e9
"""Bytes: four billion parameters at four bits."""


class EmbeddedModel(Model):
    provider, priced, reads_text = "local", True, True

    def __init__(self, name: str, settings: ModelSettings) -> None:
        check_name(name)
        threads = settings.env.get("DESKHAND_THREADS", "")
        if threads and not (threads.isdecimal() and 1 <= int(threads[:9]) <= 256):
            raise UsageError(f"DESKHAND_THREADS must be a number from 1 to 256, not {threads[:20]!r}.")
        if settings.dialect == "json":
            raise UsageError("The embedded model cannot see, so --dialect json is not for it.")
        self.name, self._settings, self._threads = name, settings, int(threads or 0)
        self._engine: Engine | None = None
        self._leads = settings.dialect == "names"
        self._conversation: Model | None = None

    async def start(self, notify: Notify) -> None:
        if self._engine:
            return
        await asyncio.to_thread(import_bindings)  # before the gigabytes
        env, loop, stop = self._settings.env, asyncio.get_running_loop(), threading.Event()
        folder = user_folder("cache", env) / "models"

        def tell(message: str) -> None:
            loop.call_soon_threadsafe(notify, message)

        try:
            file = await asyncio.to_thread(ModelStore(folder, tell, stop, env.get("HF_TOKEN")).fetch, self.name)
        finally:
            stop.set()
        self._leads = self._leads or file.stat().st_size >= _SMALLEST_TO_LEAD
        context = 8192 if self._leads else 4096  # a model that leads is shown the whole screen
        self._engine = engine = Engine(
            file, folder / "prompts", threads=self._threads, seed=self._settings.seed, context=context
        )
        await engine.start()
        if not self._leads and not await engine.recall(OPENING):
            notify("Letting the model read its instructions, once.")
            await engine.warm(OPENING)

    def conversation(self) -> Model:
        """Return a model for one run. Several can share the engine in turn, which is then loaded only once."""
        if not (engine := self._engine):
            raise ModelError("The embedded model has not been started.")

        async def chat(messages: Sequence[Message], schema: Json, _observation: Observation) -> Completion:
            text, usage = await engine.chat(messages, schema)
            return Completion(text, (), "", usage)

        model = NamesModel(chat, self._settings.excluded_actions) if self._leads else PlannedModel(engine.chat)
        model.provider, model.name, model.priced = self.provider, self.name, True
        return model

    async def propose(self, observation: Observation) -> Proposal:
        self._conversation = self._conversation or self.conversation()
        return await self._conversation.propose(observation)

    async def close(self) -> None:
        parts, self._conversation, self._engine = (self._conversation, self._engine), None, None
        for part in parts:
            if part:
                await part.close()
