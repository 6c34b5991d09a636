"""llama.cpp in this process.

Its bindings start a server on a random loopback port, which we lock with a random key. We talk to it over that port
rather than through its blocking calls, because closing a connection is the one way to cancel work in progress at once.
"""

import asyncio
import contextlib
import hashlib
import json
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx2

from deskhand.core.errors import ModelError, UsageError
from deskhand.core.outcomes import Usage
from deskhand.models.base import BadReply
from deskhand.models.failures import ContextFull
from deskhand.models.names import Message
from deskhand.models.wire import CUT_OFF

_LONGEST_REPLY = 400
_BATCH = 32
"""Tokens read between two looks at whether to stop. Larger batches are no faster on a CPU."""


def import_bindings() -> Any:
    # OpenMP reads this as it loads. On a busy machine, a spinning thread takes the time of the one it awaits.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    try:
        import xllamacpp
    except ImportError as error:
        if "libgomp" in str(error):
            raise UsageError(
                "The embedded model needs OpenMP's library. On Debian or Ubuntu: sudo apt-get install libgomp1"
            ) from None
        raise UsageError(f"The embedded model's llama.cpp does not load on this machine: {error}") from None
    return xllamacpp


class Engine:
    def __init__(
        self, model: Path, states: Path, *, threads: int | None = None, seed: int | None = None, context: int = 4096
    ) -> None:
        """`states` is the folder in which `warm` keeps its work."""
        self._model, self._states, self._threads, self._seed = model, states, threads, seed
        self._context = context
        self._key = secrets.token_urlsafe()
        self._server: Any = None

    async def start(self) -> None:
        if self._server is None:
            self._server = await asyncio.to_thread(self._load)

    async def close(self) -> None:
        self._server = None  # dropping the last reference stops it

    async def chat(self, messages: Sequence[Message], schema: dict[str, Any]) -> tuple[str, Usage]:
        constraint = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        reply = await self._complete(messages, max_tokens=_LONGEST_REPLY, response_format=constraint)
        counts, choice = reply["usage"], reply["choices"][0]
        usage = Usage(
            model_calls=1, input_tokens=counts["prompt_tokens"], output_tokens=counts["completion_tokens"], cost_usd=0
        )
        if choice["finish_reason"] == "length":
            raise BadReply(CUT_OFF, usage, choice["message"]["content"])
        return choice["message"]["content"] or "", usage

    async def recall(self, opening: Sequence[Message]) -> bool:
        """Load what `warm` saved for these messages. False if there is nothing usable."""
        state = self._state(opening)
        with contextlib.suppress(ModelError):
            return state.exists() and bool(await self._post("/slots/0?action=restore", {"filename": state.name}))
        return False

    async def warm(self, opening: Sequence[Message]) -> None:
        """Read the messages that every call opens with, and save the result: on two cores that takes half a minute."""
        await self._complete([*opening, {"role": "user", "content": ""}], max_tokens=1)
        state = self._state(opening)
        partial = state.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(ModelError, OSError):  # a full disk only costs the next run some time
            for outdated in self._states.glob(f"{state.name.split('-')[0]}-*"):
                outdated.unlink()
            await self._post("/slots/0?action=save", {"filename": partial.name})
            partial.replace(state)

    def _state(self, opening: Sequence[Message]) -> Path:
        file = self._model.stat()
        parts = str(self._model.resolve()), [file.st_size, file.st_mtime_ns, import_bindings().__version__, opening]
        model, version = (hashlib.sha256(json.dumps(part).encode()).hexdigest()[:16] for part in parts)
        return self._states / f"{model}-{version}.state"

    def _load(self) -> Any:
        xllamacpp = import_bindings()
        with contextlib.suppress(OSError):
            self._states.mkdir(parents=True, exist_ok=True)
        params = xllamacpp.CommonParams()
        params.model.path = str(self._model)
        params.n_ctx, params.n_parallel, params.n_batch, params.n_ubatch = self._context, 1, _BATCH, _BATCH
        params.api_keys, params.ui, params.n_threads_http = [self._key], False, 2
        params.slot_save_path, params.cache_ram_mib = f"{self._states}{os.sep}", 0
        params.verbosity, params.warmup, params.enable_reasoning = 0, False, 0
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on a CPU
        for cpu in (params.cpuparams, params.cpuparams_batch):
            cpu.n_threads, cpu.poll = self._threads or _usable_cores(), 0
        try:
            return xllamacpp.Server(params)
        except RuntimeError as error:
            raise UsageError(
                f"llama.cpp cannot load {self._model}: it is damaged, or too new or large. {error}"
            ) from None

    async def _complete(self, messages: Sequence[Message], **options: Any) -> Any:
        request = {"messages": list(messages), "temperature": 0, "seed": (self._seed or 0) % 2**31}
        return await self._post("/v1/chat/completions", request | options)

    async def _post(self, path: str, body: dict[str, Any]) -> Any:
        if self._server is None:
            raise ModelError("The embedded model has not been started.")
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        try:
            # The run's deadline cancels a slow call; this one is only for a server that has died.
            async with httpx2.AsyncClient(timeout=1800, trust_env=False, verify=False) as client:
                url = self._server.listening_address + path
                response = await client.post(url, content=json.dumps(body), headers=headers)
        except httpx2.HTTPError as error:
            raise ModelError(f"The embedded model stopped answering: {error!r}") from None
        if response.is_success:
            return response.json()
        if "exceed_context_size" in response.text:
            raise ContextFull(
                f"The task is too long for the embedded model, which reads {self._context} tokens at most."
            )
        raise ModelError(f"The embedded model failed: {response.text[:300]}")


def _usable_cores() -> int:
    """llama.cpp gains nothing from a core's second thread, and little past eight cores."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return count if count <= 4 else min(8, max(4, count // 2))
