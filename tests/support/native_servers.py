"""Strict stand-ins for the three native APIs. Each rejects what the real one is documented to reject.

A reply is the final text, a list of calls (each a name and its arguments, perhaps `flagged`), a dict of fields that
replace those of a plain response, `Http`, or a callable that returns one of those.
"""

import base64
import hashlib
import json
import math
import re
import struct

from deskhand.vision.encode import decode
from tests.support.loopback import Http, Rejection, ScriptedServer

KEY = "test-key-0123456789"
WARNING = "This would accept the terms."


def flagged(call):
    return (*call, WARNING)


def require(condition, message):
    if not condition:
        raise Rejection(message)


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _walk(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _walk(inner)


def images_in(value):
    """The media type and bytes of each image in any API's request, in order."""
    found = []
    for part in _walk(value):
        if "image_url" in part:
            url = part["image_url"]["url"] if isinstance(part["image_url"], dict) else part["image_url"]
            found.append(re.fullmatch(r"data:(.*?);base64,(.*)", url).groups())
        elif "data" in part and (kind := part.get("media_type") or part.get("mimeType") or part.get("mime_type")):
            found.append((kind, part["data"]))
    return [(kind, base64.urlsafe_b64decode(data)) for kind, data in found]


def size_of(image):
    kind, data = image
    require(data.startswith(b"\x89PNG" if kind == "image/png" else b"\xff\xd8"), "The image is not of its media type.")
    return struct.unpack(">II", data[16:24]) if kind == "image/png" else tuple(decode(data).size)


def words_in(value):
    """All of a request, or part of one, as text and without its images."""
    return re.sub(r"[\w+/=-]{300,}", "", json.dumps(value, ensure_ascii=False))


class NativeServer(ScriptedServer):
    key_header = ""
    history = ""
    """The field that holds the conversation."""

    def __init__(self, replies, **options):
        super().__init__(replies, **options)
        self.issued = {}

    def answer(self, path, headers, data):
        if headers.get(self.key_header, "").removeprefix("Bearer ") != KEY:
            return Http(401, self.error(f"Incorrect API key provided: {headers.get(self.key_header)}"))
        return super().answer(path, headers, data)

    def render(self, reply, body):
        if isinstance(reply, dict):
            return self.response("Partly.", [], body) | reply
        return self.response(reply, [], body) if isinstance(reply, str) else self.response("I will act.", reply, body)

    def latest(self):
        """What the last request added to the conversation."""
        items = self.requests[-1][self.history]
        start = max((index for index, item in enumerate(items) if self.is_from_model(item)), default=-1)
        return items[start + 1 :]

    def is_from_model(self, item):
        return item["role"] != "user"


class AnthropicServer(NativeServer):
    key_header, history = "authorization", "messages"
    TOOLS = (
        (r"claude-(\w+-5|opus-4-8)", "computer_toolset_20260801", None),
        (r"claude-(sonnet-4-6|opus-4-[567])", "computer_20251124", "computer-use-2025-11-24"),
        (r"claude-haiku-4-5", "computer_20250124", "computer-use-2025-01-24"),
    )

    def serves(self, path):
        return path == "/v1/messages"

    def error(self, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def check(self, path, headers, body):
        if "tools" not in body:
            return
        tool, *functions = body["tools"]
        require(all(each.keys() == {"name", "description", "input_schema"} for each in functions), "Bad custom tool.")
        version, beta = next((tool, beta) for name, tool, beta in self.TOOLS if re.match(name, body["model"]))
        require(tool["type"] == version, f"{body['model']} does not take {tool['type']}")
        require(not beta or beta in headers.get("anthropic-beta", ""), "The tool's beta header is missing.")
        require("anthropic-version" in headers and body.get("max_tokens"), "A required field is missing.")
        require(not {"temperature", "top_p", "top_k"} & body.keys(), "Sampling parameters are not supported.")
        require("thinking" not in body or "4-5" not in body["model"], "Adaptive thinking is not supported.")
        fields = {"name", "display_width_px", "display_height_px"} if beta else set()
        optional = {"enable_zoom"} if version == "computer_20251124" else set() if beta else {"configs"}
        require(fields <= tool.keys() <= {"type", "cache_control"} | fields | optional, "Bad tool fields.")
        require(sum("cache_control" in part for part in _walk(body)) <= 4, "Too many cache breakpoints.")
        require(int(headers["content-length"]) <= 32e6, "The request is too large.")
        images = images_in(body)
        edge, tokens = (1568, 1568) if beta else (2000 if len(images) > 20 else 2576, 4784)
        for width, height in map(size_of, images):
            fits = max(width, height) <= edge and math.ceil(width / 28) * math.ceil(height / 28) <= tokens
            require(fits, "An image is too large.")
        require(all(part["text"].strip() for part in _walk(body) if part.get("type") == "text"), "Empty text block.")
        self._check_turns(body, toolset=not beta)

    def _check_turns(self, body, toolset):
        messages, waiting = body["messages"], []
        require(messages[0]["role"] == messages[-1]["role"] == "user", "Must start and end with the user.")
        for index, message in enumerate(messages):
            blocks = message["content"]
            if message["role"] == "assistant":
                require(not waiting, "A tool_use has no tool_result.")
                signature = blocks[0].get("signature")
                require(self.issued.get(signature) == blocks, "The assistant's content was changed.")
                require(signature.endswith(self._prefix(body, index)), "What came before a thinking block changed.")
                waiting = [block for block in blocks if block["type"] == "tool_use"]
                continue
            results = [block for block in blocks if block["type"] == "tool_result"]
            require(results == blocks[: len(results)], "Tool results must come first.")
            require([r["tool_use_id"] for r in results] == [c["id"] for c in waiting], "Results do not match calls.")
            for call, result in zip(waiting, results, strict=True):
                require(result.get("toolset_name") == call.get("toolset_name"), "Bad toolset_name.")
                may_show = not result.get("is_error") and (not toolset or call["name"] in ("screenshot", "zoom"))
                require(may_show or not images_in(result), "This result may hold only text.")
            waiting = []

    def _prefix(self, body, length):
        # Hashing the first and the last is enough: each earlier message was the last for some other block.
        return _digest([body["system"], body.get("tools"), length, body["messages"][length - 1]])

    def response(self, text, calls, body):
        number, toolset = len(self.issued), "name" not in body.get("tools", [{}])[0]
        signature = f"{number}-{self._prefix(body, len(body['messages']))}"
        content = [{"type": "thinking", "thinking": "", "signature": signature}, {"type": "text", "text": text}]
        for index, (name, given) in enumerate(calls):
            member = {"toolset_name": "computer", "name": name, "input": given}
            single = {"name": "computer", "input": {"action": name} | given}
            own = any(tool.get("name") == name for tool in body["tools"][1:])
            call = {"name": name, "input": given} if own else member if toolset else single
            content.append({"type": "tool_use", "id": f"toolu_{number}_{index}"} | call)
        self.issued[signature] = content
        usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 50}
        stop = "tool_use" if calls else "end_turn"
        return {"type": "message", "role": "assistant", "content": content, "stop_reason": stop, "usage": usage}


class OpenAIServer(NativeServer):
    base, key_header, history = "/v1", "authorization", "input"

    def serves(self, path):
        return path == f"{self.base}/responses"

    def is_from_model(self, item):
        return "id" in item

    def check(self, path, headers, body):
        tool, *functions = body["tools"]
        require(all(each["type"] == "function" and each["parameters"] for each in functions), "Bad function tool.")
        if "preview" in body["model"]:
            require({"display_width", "display_height", "environment"} < tool.keys(), "Bad preview tool.")
            require(body.get("truncation") == "auto", "truncation must be auto.")
        else:
            require(tool == {"type": "computer"}, "Unknown tool parameter.")
        require("temperature" not in body, "Unsupported parameter: temperature.")
        require(sum(part.get("type") == "input_image" for part in _walk(body)) <= 1, "More than one image input.")
        require(all(max(size_of(image)) <= 6000 for image in images_in(body)), "An image is too large.")
        waiting, items = {}, body["input"]
        for index, item in enumerate(items):
            if "id" in item:
                require(self.issued.get(item["id"]) == item, "An output item was changed.")
                require(item["type"] != "reasoning" or "encrypted_content" in item, "Item not found: store is false.")
                require(item["type"] == "reasoning" or "id" in items[index - 1], "Its reasoning item is missing.")
            if item.get("type") == "computer_call":
                waiting[item["call_id"]] = item["pending_safety_checks"] or []
            elif item.get("type") == "function_call":
                waiting[item["call_id"]] = None
            elif item.get("type") == "function_call_output":
                require(waiting.pop(item["call_id"], "") is None, "No such function call.")
            elif item.get("type") == "computer_call_output":
                require(item["call_id"] in waiting, "No such computer call.")
                require(item["output"]["type"] == "computer_screenshot" and images_in(item), "An image is required.")
                acknowledged = item.get("acknowledged_safety_checks", [])
                require(acknowledged == waiting.pop(item["call_id"]), "Unacknowledged safety check.")
        require(not waiting, "No tool output found for a computer call.")

    def response(self, text, calls, body):
        number = len(self.issued)
        output = [{"type": "reasoning", "id": f"rs_{number}", "summary": []}]
        if "reasoning.encrypted_content" in body.get("include", ()):
            output[0]["encrypted_content"] = f"sealed-{number}"
        functions = [call for call in calls if any(tool.get("name") == call[0] for tool in body["tools"])]
        for index, (name, given) in enumerate(functions):
            ids = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
            output.append({"type": "function_call", **ids, "name": name, "arguments": json.dumps(given)})
        if calls := [call for call in calls if call not in functions]:
            listed = [{"type": name} | given for name, given, *_ in calls]
            checks = [{"id": "sc_1", "code": "sensitive_domain", "message": call[2]} for call in calls if call[2:]]
            call = {"type": "computer_call", "id": f"cu_{number}", "call_id": f"call_{number}", "status": "completed"}
            call |= {"action": listed[0]} if "preview" in body["model"] else {"actions": listed}
            output.append(call | {"pending_safety_checks": checks or None})
        elif not functions:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            output.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
        self.issued |= {item["id"]: item for item in output}
        usage = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 900}, "output_tokens": 50}
        return {"id": f"resp_{number}", "object": "response", "status": "completed", "output": output, "usage": usage}


class AzureServer(OpenAIServer):
    base, key_header = "/openai/v1", "api-key"


class GeminiServer(NativeServer):
    key_header, history = "x-goog-api-key", "contents"

    def serves(self, path):
        return re.fullmatch(r"/v1beta/models/[\w.-]+:generateContent", path)

    def error(self, message):
        return {"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}

    def check(self, path, headers, body):
        browser = body["tools"][0]["computerUse"]["environment"] == "ENVIRONMENT_BROWSER"
        require(browser or "2.5" not in path, "This model has only the browser environment.")
        require(int(headers["content-length"]) <= 20e6, "The request is too large.")
        require(all(kind == "image/png" for kind, _ in images_in(body)), "Screenshots must be image/png.")
        require(body["contents"][-1]["role"] == "user", "Must end with the user.")
        waiting = []
        for content in body["contents"]:
            parts = content["parts"]
            require(parts, "contents.parts must not be empty.")
            if content["role"] == "model":
                require(not waiting, "A function call has no response.")
                require(self.issued.get(parts[-1].get("thoughtSignature")) == parts, "Bad thought signature.")
                waiting = [part["functionCall"] for part in parts if "functionCall" in part]
                continue
            answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
            require(len(answers) == len(waiting), "The number of responses must equal the number of calls.")
            require(not answers or (len(answers) == len(parts) and images_in(answers)), "Bad function response turn.")
            for call, answer in zip(waiting, answers, strict=True):
                require((answer["id"], answer["name"]) == (call["id"], call["name"]), "Responses do not match calls.")
                require(not browser or answer["response"].get("url"), "The response must hold the page's URL.")
                asked = "safety_decision" in call["args"]
                require(asked == ("safety_acknowledgement" in answer["response"]), "Bad safety acknowledgement.")
            waiting = []

    def response(self, text, calls, body):
        number, parts = len(self.issued), [{"text": text}]
        for index, (name, given, *warning) in enumerate(calls):
            if warning:
                given = given | {"safety_decision": {"decision": "require_confirmation", "explanation": warning[0]}}
            parts.append({"functionCall": {"id": f"call_{number}_{index}", "name": name, "args": given}})
        signature = parts[-1]["thoughtSignature"] = base64.urlsafe_b64encode(b"\xff\xfe%07d" % number).decode()
        self.issued[signature] = parts
        usage = {"promptTokenCount": 1000, "cachedContentTokenCount": 900}
        usage |= {"candidatesTokenCount": 20, "thoughtsTokenCount": 30}
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": usage}
