"""The label dialect over the embedded engine."""

import asyncio
import threading
from collections.abc import Sequence
from typing import Any

from deskhand.core.errors import ModelError, UsageError
from deskhand.core.outcomes import Usage
from deskhand.core.paths import user_folder
from deskhand.models.base import ModelSettings, Notify
from deskhand.models.embedded.engine import Engine, import_bindings
from deskhand.models.embedded.store import ModelStore, check_name
from deskhand.models.labels.chat import Message
from deskhand.models.labels.model import SMALL, LabelModel
from deskhand.models.labels.questions import OPENING
from deskhand.models.listing import reader_for

_BYTES_A_PARAMETER = 0.55


class EmbeddedModel(LabelModel):
    def __init__(self, name: str, settings: ModelSettings) -> None:
        check_name(name)
        threads = settings.env.get("DESKHAND_THREADS", "")
        if threads and not (threads.isdecimal() and 1 <= int(threads[:9]) <= 256):
            raise UsageError(f"DESKHAND_THREADS must be a number from 1 to 256, not {threads[:20]!r}.")
        super().__init__(
            self._ask,
            provider="local",
            name=name,
            priced=True,
            excluded_actions=settings.excluded_actions,
            screen=reader_for(settings),
        )
        self._settings, self._threads = settings, int(threads or 0)
        self.engine: Engine | None = None

    async def start(self, notify: Notify) -> None:
        if self.engine:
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
        self.guided = self.guided or file.stat().st_size < SMALL * _BYTES_A_PARAMETER
        context = 4096 if self.guided else 8192  # a model that leads is shown the whole screen
        self.engine = engine = Engine(
            file, folder / "prompts", threads=self._threads, seed=self._settings.seed, context=context
        )
        await engine.start()
        if self.guided and not await engine.recall(OPENING):
            notify("Letting the model read its instructions, once.")
            await engine.warm(OPENING)

    async def close(self) -> None:
        await super().close()
        engine, self.engine = self.engine, None
        if engine:
            await engine.close()

    async def _ask(self, messages: Sequence[Message], schema: dict[str, Any]) -> tuple[str, Usage]:
        if self.engine is None:
            raise ModelError("The embedded model has not been started.")
        return await self.engine.chat(messages, schema)
