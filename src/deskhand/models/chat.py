"""Chat completions, as spoken by any OpenAI-compatible server.

This is plain HTTP and not OpenAI's SDK, which takes a second to import and adds headers from `OPENAI_*` variables to
whatever server it talks to. Requests hold only what every server knows; nearly all of an answer is optional.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx2

from deskhand.core.outcomes import Usage
from deskhand.models import prices, wire
from deskhand.models.base import BadReply, Observation
from deskhand.models.endpoint import Endpoint
from deskhand.models.failures import ContextFull, Fault, OverLimit, Rejected, persist, refusal, strange
from deskhand.models.wire import Json, count, mapping, mappings

_BUDGET, _MOST_BUDGET, _CRAMPED_BUDGET, _LEAST_BUDGET = 4096, 16_384, 512, 200
"""Tokens for a reply."""


@dataclass(frozen=True)
class Completion:
    text: str
    calls: Sequence[Json]
    """Tool calls, each with `name` and `arguments`."""
    thinking: str
    usage: Usage

    @property
    def whole_text(self) -> str:
        return self.text + (json.dumps(self.calls) if self.calls else "")


class ChatClient:
    def __init__(self, endpoint: Endpoint, seed: int | None = None) -> None:
        self.endpoint = endpoint
        self._seed = seed
        self._schemas = endpoint.provider.schemas
        self._budget, self._most_budget = _BUDGET, _MOST_BUDGET
        self._http = wire.open_client(endpoint)
        self._http.headers["Content-Type"] = "application/json"
        if endpoint.key:
            self._http.headers["Authorization"] = f"Bearer {endpoint.key}"
            if endpoint.provider.name == "azure":
                self._http.headers["api-key"] = endpoint.key

    async def complete(
        self,
        messages: Sequence[Mapping[str, Any]],
        observation: Observation,
        *,
        schema: Mapping[str, Any] | None = None,
        temperature: float = 0,
    ) -> Completion:
        """Return the model's reply. Raises `BadReply` or `ModelError`.

        A server that rejects `schema` is asked again without it.
        """
        while True:
            try:
                return await self._complete(messages, observation, schema, temperature)
            except OverLimit as over:  # the reply's budget counts against the limit before any of it is used
                fits = over.limit * 4 // 5 if over.of_output else self._budget - (over.asked - over.limit) - 50
                if not _LEAST_BUDGET <= fits < self._budget:
                    raise
                self._budget = self._most_budget = fits
                observation.notify(f"The account's rate limit is low, so replies are kept to {fits:,} tokens.")
            except ContextFull:  # most servers count the reply's budget against the context. Ollama does not
                if self.endpoint.provider.name != "ollama":
                    self._budget = min(self._budget, _CRAMPED_BUDGET)
                raise

    async def _complete(
        self,
        messages: Sequence[Mapping[str, Any]],
        observation: Observation,
        schema: Mapping[str, Any] | None,
        temperature: float,
    ) -> Completion:
        provider, longest = self.endpoint.provider, self._budget
        body: Json = {"model": self.endpoint.model or "default", "messages": list(messages)}
        if provider.api == "chat":
            body |= {"max_tokens": longest, "temperature": temperature}
        else:  # OpenAI's reasoning models reject both of those
            body |= {"max_completion_tokens": longest}
        if self._seed is not None and provider.api != "gemini":
            body["random_seed" if provider.name == "mistral" else "seed"] = self._seed
        if schema and self._schemas:
            held = {"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}}
            try:
                return await persist(lambda: self._post(body | held), self.endpoint, observation)
            except Rejected:
                self._schemas = False
        return await persist(lambda: self._post(body), self.endpoint, observation)

    async def look_up(self, url: str, body: Json | None = None) -> Json:
        """Return what the server says at one of its other routes, errors included. Empty unless a JSON object."""
        try:
            response = await self._http.request("POST" if body else "GET", url, json=body)
        except httpx2.RequestError:
            return {}
        return mapping(wire.body_of(response))

    async def close(self) -> None:
        await self._http.aclose()

    async def _post(self, body: Json) -> Completion:
        route = "/v1beta/openai/chat/completions" if self.endpoint.provider.api == "gemini" else "/chat/completions"
        try:
            response = await self._http.post(self.endpoint.route(route), content=json.dumps(body))
        except httpx2.RequestError as error:
            raise Fault.unanswered(error) from None
        answer = wire.body_of(response)
        if not response.is_success:
            raise Fault.answered(response.status_code, answer, response.headers)
        if mapping(answer).get("error"):  # gateways pass an upstream failure on inside a 200
            code = mapping(answer["error"]).get("code")
            raise Fault.answered(code if isinstance(code, int) else 400, answer, response.headers)
        if not isinstance(mapping(answer).get("choices"), list):
            raise strange(self.endpoint, answer)
        return self._read(answer)

    def _read(self, answer: Json) -> Completion:
        choice = next(iter(mappings(answer["choices"])), {})
        message = mapping(choice.get("message"))
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            raise refusal(self.endpoint, str(message.get("refusal") or "Its content filter stopped the reply."))
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(str(part.get("text", "")) for part in mappings(content))
        calls = [call.get("function") for call in mappings(message.get("tool_calls"))]
        if not calls and message.get("function_call"):
            calls = [message["function_call"]]
        counts = mapping(answer.get("usage"))
        sent, received = count(counts.get("prompt_tokens")), count(counts.get("completion_tokens"))
        cached = count(mapping(counts.get("prompt_tokens_details")).get("cached_tokens"))
        sent = sent or max(0, count(counts.get("total_tokens")) - received)
        completion = Completion(
            text=content if isinstance(content, str) else json.dumps(content),
            calls=mappings(calls),
            thinking=str(message.get("reasoning_content") or message.get("reasoning") or ""),
            usage=prices.usage(self.endpoint, sent, received, cache_read=cached),
        )
        if choice.get("finish_reason") in ("length", "model_length"):
            if self._budget < _BUDGET or (not completion.calls and "{" not in completion.text):  # it was still thinking
                self._budget = min(4 * self._budget, self._most_budget)
            raise BadReply(f"{wire.CUT_OFF} Nothing was run.", completion.usage, completion.whole_text)
        return completion
