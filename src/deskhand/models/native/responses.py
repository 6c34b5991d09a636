"""The Responses API's computer tool, at OpenAI and at Azure.

The conversation is replayed with `store` off, rather than chained by `previous_response_id`: the provider keeps no copy
of the screens, and accounts with zero data retention can use it.
"""

from collections.abc import Collection, Sequence
from typing import Any

import openai

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import ActionError
from deskhand.models import prices, wire
from deskhand.models.endpoint import Endpoint
from deskhand.models.failures import Fault, refusal, strange
from deskhand.models.json_dialect.extract import loads
from deskhand.models.native.api import CONFIRM, Api, Call, Reply, Result
from deskhand.models.view import Picture, View, number, wheel_clicks
from deskhand.models.wire import Json, count, mapping, mappings

_FAILURES = {"server_error": 500, "rate_limit_exceeded": 429}


class Responses(Api):
    def __init__(self, endpoint: Endpoint, excluded: Collection[str]) -> None:
        super().__init__(endpoint, excluded)
        self._preview = "computer-use-preview" in endpoint.model
        self._detail = "auto" if self._preview else "original"  # anything less may shrink the image
        key = endpoint.key or wire.NO_KEY
        # The SDK fills in OpenAI's account headers from the environment.
        azure: Json = {"api-key": key, "OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=endpoint.url.partition("?")[0],
            default_headers=azure if endpoint.provider.name == "azure" else None,
            default_query=endpoint.query,
            http_client=wire.open_client(endpoint),
            timeout=wire.TIMEOUT,
            max_retries=0,
        )

    def user(self, text: str, pictures: Sequence[Picture]) -> list[Any]:
        images = [{"type": "input_image", "image_url": picture.url, "detail": self._detail} for picture in pictures]
        return [{"role": "user", "content": [{"type": "input_text", "text": text}, *images]}]

    def can_continue(self, results: Sequence[Result]) -> bool:
        """Return whether a computer call is there to carry the screenshot, and each flagged call was approved."""
        has_host = any(not result.call.is_function for result in results)
        return has_host and all(result.approved for result in results if result.call.flag)

    def answer(self, results: Sequence[Result], screen: Picture, notes: str) -> list[Any]:
        output = {"type": "computer_screenshot", "image_url": screen.url}
        items = []
        for result in results:
            if result.call.is_function:
                items.append({"type": "function_call_output", "call_id": result.call.id, "output": result.text})
                continue
            item: Json = {"type": "computer_call_output", "call_id": result.call.id}
            item["output"] = output if self._preview else output | {"detail": self._detail}
            if result.call.flag and result.approved:
                item["acknowledged_safety_checks"] = _checks(result.call.arguments)
            items.append(item)
        words = "\n\n".join(filter(None, [*(result.text for result in results if not result.as_expected), notes]))
        return [*items, *self.user(words, ())] if words else items

    async def send(self, items: Sequence[Any], view: View) -> Reply:
        refused = f"\n- These actions will be refused: {', '.join(self.excluded)}." if self.excluded else ""
        request: Json = {
            "model": self.endpoint.model,
            "instructions": self.system + refused,  # this tool cannot withhold an action
            "tools": [{"type": "computer"}],
            "input": list(items),
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }
        if self._preview:
            size = {"display_width": view.image.width, "display_height": view.image.height}
            request |= {
                "tools": [{"type": "computer_use_preview", "environment": "linux"} | size],
                "truncation": "auto",
            }
        request["tools"] += [
            {"type": "function", "name": name, "description": about, "parameters": schema, "strict": False}
            for name, about, schema in self.functions
        ]
        try:
            response = await self._client.responses.with_raw_response.create(**request)
        except openai.APIStatusError as error:
            raise Fault.answered(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise Fault.unanswered(error) from None
        return self._read(wire.body_of(response.http_response))

    def _read(self, response: Any) -> Reply:
        if error := mapping(mapping(response).get("error")):
            raise Fault.answered(_FAILURES.get(str(error.get("code")), 400), response, {})
        if not isinstance(mapping(response).get("output"), list):
            raise strange(self.endpoint, response)
        output = mappings(response["output"])
        parts = [part for item in output if item.get("type") == "message" for part in mappings(item.get("content"))]
        refused = [str(part.get("refusal")) for part in parts if part.get("type") == "refusal"]
        if refused or mapping(response.get("incomplete_details")).get("reason") == "content_filter":
            raise refusal(self.endpoint, " ".join(refused) or "Its content filter stopped the reply.")
        calls = [item for item in output if item.get("type") in ("computer_call", "function_call")]
        complete = all(item.get("status") in ("completed", None) for item in (response, *calls))
        counts = mapping(response.get("usage"))
        cache = mapping(counts.get("input_tokens_details"))
        return Reply(
            items=output,
            usage=prices.usage(
                self.endpoint,
                count(counts.get("input_tokens")),
                count(counts.get("output_tokens")),
                cache_read=count(cache.get("cached_tokens")),
                cache_written=count(cache.get("cache_write_tokens")),
            ),
            calls=list(map(_call, calls)),
            text="\n".join(str(part.get("text", "")) for part in parts),
            thinking="\n".join(str(part.get("text", "")) for item in output for part in mappings(item.get("summary"))),
            problem="" if complete else wire.CUT_OFF,
        )

    def actions(self, call: Call, view: View) -> list[tuple[str, Action]]:
        if call.is_function:
            raise ActionError("There is no such function.")
        listed = mappings(call.arguments.get("actions") or [call.arguments.get("action") or {"type": "screenshot"}])
        if not listed:
            raise ActionError("actions must be a list.")
        return [(given["type"], action) for given in listed for action in _translate(given, view)]

    async def close(self) -> None:
        await self._client.close()


def _call(item: Json) -> Call:
    if item.get("type") == "computer_call":
        return Call(str(item.get("call_id")), "computer", item, flag=_flag(item))
    try:
        given = mapping(loads(str(item.get("arguments"))))
    except ActionError:
        given = {}  # the model is then told what is missing
    return Call(str(item.get("call_id")), str(item.get("name")), given, is_function=True)


def _translate(given: Json, view: View) -> list[Action]:
    keys = given.get("keys") or ()
    match given.get("type"):
        case "click":
            button = "middle" if given.get("button") == "wheel" else given.get("button") or "left"
            return [actions.Click(**view.pair(given)._asdict(), button=button, hold=keys)]
        case "double_click":
            return [actions.Click(**view.pair(given)._asdict(), clicks=2, hold=keys)]
        case "move":
            return [actions.Move(**view.pair(given)._asdict(), hold=keys)]
        case "drag":
            path = given.get("path")
            points = [view.pair(point, "path") for point in path] if isinstance(path, list) else []
            return [actions.Drag(path=points, hold=keys)]
        case "scroll":
            at = view.pair(given)._asdict()
            across, down = (number(given.get(name) or 0, name) for name in ("scroll_x", "scroll_y"))
            axes = ((across, "right" if across > 0 else "left"), (down, "down" if down > 0 else "up"))
            scrolls: list[Action] = [
                actions.Scroll(**at, direction=direction, clicks=wheel_clicks(pixels), hold=keys)
                for pixels, direction in axes
                if pixels
            ]
            return scrolls or [actions.Move(**at)]
        case "keypress":
            # Every name comes in capitals, so a lone "A" is the key and not a capital letter.
            names = [key.lower() if isinstance(key, str) else key for key in keys] if isinstance(keys, list) else keys
            return [actions.Press(keys=names)]
        case "type":
            return [actions.Type(text=given.get("text"))]
        case "wait":
            return [actions.Wait(seconds=2)]
        case "screenshot":
            return [actions.Screenshot()]
        case other:
            raise ActionError(f"There is no action {str(other)[:40]!r}.")


def _checks(item: Json) -> list[Json]:
    pending = mappings(item.get("pending_safety_checks"))
    return [{key: check[key] for key in ("id", "code", "message") if key in check} for check in pending]


def _flag(item: Json) -> str | None:
    if not item.get("pending_safety_checks"):
        return None
    said = [": ".join(str(check[key]) for key in ("code", "message") if check.get(key)) for check in _checks(item)]
    return " ".join(said).strip() or CONFIRM
