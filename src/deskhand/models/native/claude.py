"""Anthropic's Messages API, with the computer toolset or one of the single tools before it."""

from collections.abc import Collection, Sequence
from typing import Any

import anthropic

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import ActionError
from deskhand.core.exclusions import excludes
from deskhand.models import prices, wire
from deskhand.models.endpoint import Endpoint
from deskhand.models.failures import Fault, context_full, refusal, strange
from deskhand.models.native.api import CLICKS, Api, Call, Reply, Result
from deskhand.models.profiles import CLAUDE_TOOLSET, claude_tool
from deskhand.models.view import Picture, View
from deskhand.models.wire import Json, count, mapping, mappings

_KEYS = ("text", "key")
# Each member of the toolset, and the fields that it takes.
_MEMBERS = dict.fromkeys(CLICKS, ("coordinate", *_KEYS)) | {
    "left_click_drag": ("coordinate", "start_coordinate", *_KEYS),
    "mouse_move": ("coordinate", *_KEYS),
    "left_mouse_down": ("coordinate",),
    "left_mouse_up": ("coordinate",),
    "scroll": ("coordinate", "scroll_direction", "scroll_amount", *_KEYS),
    "type": ("text",),
    "key": ("repeat", *_KEYS),
    "hold_key": ("duration", *_KEYS),
    "wait": ("duration",),
    "zoom": ("region",),
    "screenshot": (),
    "cursor_position": (),
}
_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
    "computer_20241022": "computer-use-2024-10-22",
}
_PROBLEMS = {
    "max_tokens": wire.CUT_OFF,
    "schema_enforcement_failed": "The reply did not fit the tool's schema.",
    "server_timeout": "The reply took too long, and was cut off.",
}
_CACHE = {"type": "ephemeral"}


class Claude(Api):
    def __init__(self, endpoint: Endpoint, excluded: Collection[str]) -> None:
        super().__init__(endpoint, excluded)
        self._version = claude_tool(endpoint.model)
        self._toolset = self._version == CLAUDE_TOOLSET
        self._client = anthropic.AsyncAnthropic(
            api_key=endpoint.key or wire.NO_KEY,
            base_url=endpoint.url,
            http_client=wire.open_client(endpoint),
            timeout=wire.TIMEOUT,
            max_retries=0,
        )

    def user(self, text: str, pictures: Sequence[Picture]) -> list[Any]:
        return [{"role": "user", "content": [_text(text), *map(_image, pictures)]}]

    def answer(self, results: Sequence[Result], screen: Picture, notes: str) -> list[Any]:
        blocks = [self._result(result) for result in results]
        # An error holds only text, and of the toolset's members only screenshot and zoom return an image.
        hosts = [
            block
            for block, result in zip(blocks, results, strict=True)
            if result.ran and (result.call.name == "screenshot" or not (self._toolset or result.zoom))
        ]
        if hosts:
            hosts[-1]["content"] += [_text("The screen after all of these calls:"), _image(screen)]
        else:
            blocks.append(_image(screen))
        return [{"role": "user", "content": [*blocks, _text(notes)] if notes else blocks}]

    def _result(self, result: Result) -> Json:
        content = [_image(result.zoom) if result.zoom else _text(result.text)]
        block = {"type": "tool_result", "tool_use_id": result.call.id, "content": content, "is_error": not result.ran}
        return block | {"toolset_name": "computer"} if self._toolset and not result.call.is_function else block

    def _tool(self, view: View) -> Json:
        if self._toolset:
            withheld = {name: {"enabled": False} for name in _MEMBERS if excludes(name, self.excluded)}
            return {"type": self._version, "configs": withheld} if withheld else {"type": self._version}
        size = {"display_width_px": view.image.width, "display_height_px": view.image.height}
        zoom = {"enable_zoom": "zoom" not in self.excluded} if self._version == "computer_20251124" else {}
        return {"type": self._version, "name": "computer"} | size | zoom

    async def send(self, items: Sequence[Any], view: View) -> Reply:
        request: Json = {
            "model": self.endpoint.model,
            "max_tokens": 8192,
            "system": [_text(self.system) | {"cache_control": _CACHE}],
            "tools": [
                self._tool(view),
                *(
                    {"name": name, "description": about, "input_schema": schema}
                    for name, about, schema in self.functions
                ),
            ],
            "messages": list(items),
            "cache_control": _CACHE,  # the API moves this breakpoint to the end, so no earlier message changes
        }
        if self._toolset or (self._version == "computer_20251124" and "4-5" not in self.endpoint.model):
            request |= {"thinking": {"type": "adaptive", "display": "summarized"}, "max_tokens": 16_000}
        return await self._create(request, _BETAS.get(self._version))

    async def ask(self, system: str, text: str) -> Reply:
        """Return the reply to one message, with no tool and no image."""
        request = {"model": self.endpoint.model, "max_tokens": 8192, "system": system, "messages": self.user(text, ())}
        return await self._create(request, None)

    async def _create(self, request: Json, beta: str | None) -> Reply:
        try:
            if not beta:
                response = await self._client.messages.with_raw_response.create(**request)
                return self._read(wire.body_of(response.http_response))
            older = await self._client.beta.messages.with_raw_response.create(**request, betas=[beta])
            return self._read(wire.body_of(older.http_response))
        except anthropic.APIStatusError as error:
            raise Fault.answered(error.status_code, error.body, error.response.headers) from None
        except anthropic.APIConnectionError as error:
            raise Fault.unanswered(error) from None

    def _read(self, message: Any) -> Reply:
        if not isinstance(mapping(message).get("content"), list):
            raise strange(self.endpoint, message)
        blocks, stop = mappings(message["content"]), str(message.get("stop_reason"))
        text = "\n".join(str(block.get("text", "")) for block in blocks if block.get("type") == "text")
        if stop == "refusal":
            raise refusal(self.endpoint, str(mapping(message.get("stop_details")).get("explanation") or text))
        if stop == "model_context_window_exceeded":
            raise context_full(self.endpoint)
        counts = mapping(message.get("usage"))
        read, written = count(counts.get("cache_read_input_tokens")), count(counts.get("cache_creation_input_tokens"))
        sent, received = count(counts.get("input_tokens")) + read + written, count(counts.get("output_tokens"))
        return Reply(
            items=[{"role": "assistant", "content": blocks}],
            usage=prices.usage(self.endpoint, sent, received, cache_read=read, cache_written=written),
            calls=[_call(block) for block in blocks if block.get("type") == "tool_use"],
            text=text,
            thinking="\n".join(str(block["thinking"]) for block in blocks if block.get("thinking")),
            problem=_PROBLEMS.get(stop, ""),
            paused=stop == "pause_turn" and all(block.get("type") != "tool_use" for block in blocks),
        )

    def actions(self, call: Call, view: View) -> list[tuple[str, Action]]:
        name, given = call.name, call.arguments
        if name not in _MEMBERS:
            raise ActionError("There is no such action.")
        fields = _MEMBERS[name]
        if stray := [key for key, value in given.items() if key not in ("action", *fields) and value not in (None, "")]:
            # Without this, a click or a text aimed through the wrong field would land wherever the last one did.
            raise ActionError(f"It has no field {stray[0][:40]!r}. It takes: {', '.join(fields) or 'none'}.")
        return [(name, action) for action in _translate(name, given, view)]

    async def close(self) -> None:
        await self._client.close()


def _translate(name: str, given: Json, view: View) -> list[Action]:
    at = view.pair(given["coordinate"])._asdict() if given.get("coordinate") is not None else {}
    hold = given.get("text") or given.get("key") or ()
    match name:
        case "mouse_move":
            return [actions.Move(**at, hold=hold)]
        case "left_mouse_down":
            return [actions.MouseDown(**at)]
        case "left_mouse_up":
            return [actions.MouseUp(**at)]
        case "left_click_drag" if "start_coordinate" not in given:  # the first tool drags from where the pointer is
            return [actions.MouseDown(), actions.Move(**at, hold=hold), actions.MouseUp()]
        case "left_click_drag":
            path = view.pair(given["start_coordinate"], "start_coordinate"), view.pair(given.get("coordinate"))
            return [actions.Drag(path=path, hold=hold)]
        case "scroll":
            direction, clicks = given.get("scroll_direction"), given.get("scroll_amount")
            return [actions.Scroll(**at, direction=direction, clicks=clicks, hold=hold)]
        case "type":
            return [actions.Type(text=given.get("text"))]
        case "key":
            return [actions.Press(keys=hold, repeat=given.get("repeat") or 1)]
        case "hold_key":
            return [actions.Press(keys=hold, duration=given.get("duration"))]
        case "wait":
            return [actions.Wait(seconds=given.get("duration", 1))]
        case "zoom":
            return [actions.Zoom(region=view.region(given.get("region")))]
        case "screenshot" | "cursor_position":
            return [actions.Screenshot()]
        case _:
            button, clicks = CLICKS[name]
            return [actions.Click(**at, button=button, clicks=clicks, hold=hold)]


def _call(block: Json) -> Call:
    given = mapping(block.get("input"))
    name = given.get("action") if block.get("name") == "computer" else block.get("name")
    is_function = block.get("name") not in ("computer", *_MEMBERS) and not block.get("toolset_name")
    return Call(str(block.get("id")), str(name), given, is_function=is_function)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _image(picture: Picture) -> Json:
    return {"type": "image", "source": {"type": "base64", "media_type": picture.media_type, "data": picture.base64}}
