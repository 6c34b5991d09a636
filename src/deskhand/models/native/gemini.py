"""Gemini's computer use tool, in its desktop environment or, for older models, its browser one."""

from collections.abc import Collection, Sequence
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from deskhand.core.actions import Action
from deskhand.core.exclusions import excludes
from deskhand.models import prices, wire
from deskhand.models.endpoint import Endpoint
from deskhand.models.failures import Fault, refusal, strange
from deskhand.models.native import gemini_actions
from deskhand.models.native.api import CONFIRM, Api, Call, Reply, Result
from deskhand.models.profiles import is_older_gemini
from deskhand.models.view import Picture, View
from deskhand.models.wire import Json, count, mapping

_REFUSALS = {
    "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT",
    "ESCALATION", "PUP_LIMITED_DISABLED", "MODEL_ARMOR",
}  # fmt: skip


class Gemini(Api):
    def __init__(self, endpoint: Endpoint, excluded: Collection[str]) -> None:
        super().__init__(endpoint, excluded)
        self._older = is_older_gemini(endpoint.model)
        self._http = wire.open_client(endpoint)
        options = types.HttpOptions(base_url=endpoint.url, api_version="v1beta", httpx_async_client=self._http)
        self._client = genai.Client(vertexai=False, api_key=endpoint.key or wire.NO_KEY, http_options=options)
        offered = gemini_actions.OLDER if self._older else gemini_actions.DESKTOP
        tool = types.ComputerUse(
            environment=types.Environment.ENVIRONMENT_BROWSER if self._older else types.Environment.ENVIRONMENT_DESKTOP,
            excluded_predefined_functions=[name for name in offered if excludes(name, excluded)] or None,
        )
        functions = [
            types.FunctionDeclaration(name=name, description=about, parameters_json_schema=schema)
            for name, about, schema in self.functions
        ]
        self._config = types.GenerateContentConfig(
            system_instruction=self.system,
            tools=[types.Tool(computer_use=tool), *[types.Tool(function_declarations=functions)] * bool(functions)],
            thinking_config=types.ThinkingConfig(include_thoughts=True),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )

    def user(self, text: str, pictures: Sequence[Picture]) -> list[Any]:
        images = [types.Part.from_bytes(data=picture.data, mime_type=picture.media_type) for picture in pictures]
        return [types.Content(role="user", parts=[types.Part(text=text), *images])]

    def can_continue(self, results: Sequence[Result]) -> bool:
        """Return whether each flagged call was approved: Google documents no way to decline one."""
        return all(result.approved for result in results if result.call.flag)

    def answer(self, results: Sequence[Result], screen: Picture, notes: str) -> list[Any]:
        image = types.FunctionResponsePart.from_bytes(data=screen.data, mime_type=screen.media_type)
        parts = []
        for result in results:
            last = result is results[-1]
            # The browser environment insists on a URL, and pixels give us none.
            said: Json = {"url": "about:blank", "output" if result.ran else "error": result.text}
            if result.call.flag:
                said["safety_acknowledgement"] = "true" if self._older else True
            if last and notes:
                said["notes"] = notes
            response = types.FunctionResponse(
                id=result.call.id or None, name=result.call.name, response=said, parts=[image] if last else None
            )
            parts.append(types.Part(function_response=response))
        return [types.Content(role="user", parts=parts)]

    async def send(self, items: Sequence[Any], view: View) -> Reply:
        generate = self._client.aio.models.generate_content
        try:
            response = await generate(model=self.endpoint.model, contents=list(items), config=self._config)
        except errors.APIError as error:
            raise Fault.answered(error.code, error.details, getattr(error.response, "headers", {})) from None
        except httpx2.RequestError as error:
            raise Fault.unanswered(error) from None
        except (ValueError, TypeError, AttributeError) as error:  # the SDK trusts the shape of what it is sent
            raise strange(self.endpoint, error) from None
        return self._read(response)

    def _read(self, response: types.GenerateContentResponse) -> Reply:
        if (feedback := response.prompt_feedback) and feedback.block_reason:
            raise refusal(self.endpoint, f"It blocked the request: {feedback.block_reason.name}.")
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        stop = candidate.finish_reason.name if candidate.finish_reason else "STOP"
        if stop in _REFUSALS:
            raise refusal(self.endpoint, f"It stopped its reply: {stop}.")
        parts = (candidate.content.parts if candidate.content else None) or []
        counts = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        sent = count(counts.prompt_token_count) + count(counts.tool_use_prompt_token_count)
        received = count(counts.candidates_token_count) + count(counts.thoughts_token_count)
        problem = {"STOP": "", "MAX_TOKENS": wire.CUT_OFF}.get(stop, f"The reply could not be used ({stop}).")
        return Reply(
            items=[types.Content(role="model", parts=parts)],
            usage=prices.usage(self.endpoint, sent, received, cache_read=count(counts.cached_content_token_count)),
            calls=[self._call(part.function_call) for part in parts if part.function_call],
            text="".join(part.text for part in parts if part.text and not part.thought),
            thinking="".join(part.text for part in parts if part.text and part.thought),
            problem=problem,
        )

    def _call(self, call: types.FunctionCall) -> Call:
        given, flag = call.args or {}, None
        if given.get("safety_decision"):
            safety = mapping(given["safety_decision"])
            decision = str(safety.get("decision")).lower()
            flag = str(safety.get("explanation") or CONFIRM)
            if decision.startswith("block"):
                raise refusal(self.endpoint, flag)
            if decision in ("regular", "allow", "allowed"):  # a decision that we do not know goes to a person
                flag = None
        return Call(call.id or "", call.name or "", given, reason=str(given.get("intent") or ""), flag=flag)

    def actions(self, call: Call, view: View) -> list[tuple[str, Action]]:
        return [(call.name, action) for action in gemini_actions.translate(call.name, call.arguments, view)]

    async def close(self) -> None:
        await self._http.aclose()
        self._client.close()
