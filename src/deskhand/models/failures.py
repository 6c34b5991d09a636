"""Why a call to a provider failed, and whether waiting will help.

Every API's errors come here as a `Fault`, so that all providers retry alike and name a cause in the same words.
"""

import asyncio
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import TypeVar

from deskhand.core.errors import ModelError
from deskhand.core.text import one_line
from deskhand.models.base import Observation
from deskhand.models.endpoint import Endpoint

T = TypeVar("T")

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 600

_BAD_KEY = re.compile(r"api.?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect).{0,10}api.?key", re.I)
_NO_CREDIT = re.compile(r"insufficient.(quota|balance|funds)|credit balance|billing.hard.limit", re.I)
_NO_MODEL = re.compile(
    r"model.{0,120}(not.found|not exist|decommissioned|deprecated|retired|no longer)|(invalid|unknown).model"
    r"|not_found_error|DeploymentNotFound",
    re.I,
)
_FULL = re.compile(
    r"context.(length|window|size)|prompt is too long|too many tokens|token count.{0,40}exceeds|request.too.large", re.I
)
_OVER_LIMIT = re.compile(
    r"(?P<output>output )?tokens per min[^:]{0,20}: Limit (?P<limit>\d+), (Used \d+, )?Requested (?P<asked>\d+)", re.I
)
_NO_ITEM = re.compile(r"items are not persisted|item with id.{0,120}not found", re.I)
_REFUSED = re.compile(r"content.(filter|policy|management policy)", re.I)
_BLIND = re.compile(
    r"(image|vision|multi-?modal).{0,60}(not supported|unsupported|only supported)|mmproj|not a multimodal"
    r"|(not support|missing data required for).{0,30}(image|vision|multi-?modal)|unknown variant .image_url",
    re.I,
)
_NO_TOOL = re.compile(
    r"computer.{0,60}(not supported|not enabled|unsupported)|(not support|unsupported).{0,40}computer", re.I
)


class Fault(Exception):
    """A failed request. `status` is None when no answer came."""

    def __init__(self, status: int | None, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.status, self.detail, self.retry_after = status, detail[:4000], retry_after

    @classmethod
    def answered(cls, status: int, body: object, headers: Mapping[str, str]) -> "Fault":
        delay = re.search(r"retryDelay\W+([\d.]+)s", str(body)[:10_000])  # Gemini says it in the body
        return cls(status, _detail(body), _retry_after(headers.get("retry-after") or (delay[1] if delay else "")))

    @classmethod
    def unanswered(cls, error: BaseException) -> "Fault":
        """Return a fault that is named after the innermost cause: SDKs wrap them all as "Connection error"."""
        chain = [error]
        while (cause := chain[-1].__cause__ or chain[-1].__context__) and len(chain) < 10:
            chain.append(cause)
        kind = Unreachable if any(type(link).__name__ in ("ConnectError", "ConnectTimeout") for link in chain) else cls
        return kind(None, next((str(link) for link in reversed(chain) if str(link)), type(error).__name__))


class Unreachable(Fault):
    """No connection was made."""


class ContextFull(ModelError):
    """A shorter request may still work."""


class TextOnly(ModelError):
    """The model takes no images."""


class NoTool(ModelError):
    """The model, or the server in front of it, has no native computer tool."""


class OverLimit(ModelError):
    """One request asks for more tokens than the account is allowed in a minute, so waiting cannot help."""

    def __init__(self, message: str, limit: int, asked: int, *, of_output: bool) -> None:
        super().__init__(message)
        self.limit, self.asked, self.of_output = limit, asked, of_output


class Unreplayable(ModelError):
    """The server fails on a conversation that is sent back to it. It may still take a new one."""


class Rejected(ModelError):
    """The server did not like the request, for a reason that we have no name for."""


def _detail(body: object) -> str:
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    if isinstance(error, dict) and error.get("message"):
        kind = next((error[key] for key in ("code", "type", "status") if isinstance(error.get(key), str)), None)
        return f"{error['message']} ({kind})" if kind else str(error["message"])
    return str(error or "")


def _retry_after(value: str) -> float | None:
    try:
        seconds = float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return max(0.0, seconds)


def scrub(text: str, endpoint: Endpoint) -> str:
    """Return a server's words, safe to show: some quote the key, whole or with its middle starred."""
    if endpoint.key and len(endpoint.key) > 3:
        text = text.replace(endpoint.key, "[key]")
    return one_line(re.sub(r"[\w-]*\*{3,}[\w-]*", "[key]", text[:4000]), 400)


def refusal(endpoint: Endpoint, detail: str) -> ModelError:
    return ModelError(f"{endpoint.provider.name} refused to go on with this task. {scrub(detail, endpoint)}".strip())


def strange(endpoint: Endpoint, answer: object) -> ModelError:
    said = scrub(str(answer), endpoint)
    return ModelError(f"{endpoint.address} did not answer as a model's API does. Check --base-url. It said: {said}")


def context_full(endpoint: Endpoint, detail: str = "") -> ContextFull:
    advice = {"ollama": " Raise OLLAMA_CONTEXT_LENGTH.", "llamacpp": " Start llama-server with a larger -c."}
    name = endpoint.provider.name
    return ContextFull(f"The model's context is full.{advice.get(name, '')} {scrub(detail, endpoint)}".strip())


def _lasting(fault: Fault, endpoint: Endpoint) -> ModelError | None:
    """Return the error for a fault that asking again cannot cure."""
    provider, status, detail = endpoint.provider, fault.status, fault.detail
    name, said = provider.name, f"It said: {scrub(detail, endpoint) or 'nothing'}"
    if status is None:
        return None
    if status == 401 or _BAD_KEY.search(detail):
        problem = "rejected the API key" if endpoint.key else "wants an API key"
        return ModelError(f"{name} {problem} (HTTP {status}). Check {provider.keys[0]}. {said}")
    if (over := _OVER_LIMIT.search(detail)) and int(over["asked"]) > int(over["limit"]):
        problem = f"The {name} account's rate limit of {int(over['limit']):,} tokens a minute is less than one request."
        cure = "Raise the limit, or send no images with --dialect names."
        of_output = bool(over["output"])
        return OverLimit(f"{problem} {cure} {said}", int(over["limit"]), int(over["asked"]), of_output=of_output)
    if _NO_ITEM.search(detail):
        return Unreplayable(f"{name} did not take back the conversation so far. {said}")
    if status == 402 or _NO_CREDIT.search(detail):
        return ModelError(f"The {name} account is out of credit or quota. {said}")
    if status == 403:
        return ModelError(f"{name} does not allow this API key to make the request (HTTP 403). {said}")
    if status in (408, 409, 429):
        return None
    if _NO_TOOL.search(detail):
        return NoTool(f"{endpoint.model} has no computer tool at {name}. Choose another with --model. {said}")
    if _BLIND.search(detail):
        return TextOnly(f"The model takes no images. {said}")
    if status == 413 or _FULL.search(detail):
        return context_full(endpoint, said)
    if status >= 500:
        return None
    if _NO_MODEL.search(detail) or (status in (404, 410) and endpoint.model and endpoint.model in detail):
        cure = f"Run `ollama pull {endpoint.model}`, or choose" if name == "ollama" else "It may be retired. Choose"
        return ModelError(f"{name} has no model {endpoint.model!r}. {cure} another with --model. {said}")
    if _REFUSED.search(detail):
        return refusal(endpoint, said)
    if status in (404, 405) or status < 400:
        kind = NoTool if status >= 400 and endpoint.url != provider.url else ModelError  # it may have only chat
        return kind(f"{endpoint.address} answered HTTP {status}. Check --base-url and --model. {said}")
    return Rejected(f"{name} rejected the request (HTTP {status}). {said}")


def _passing(fault: Fault, endpoint: Endpoint) -> str:
    name, detail = endpoint.provider.name, scrub(fault.detail, endpoint)
    if isinstance(fault, Unreachable):
        if start := endpoint.provider.start:
            return f"Cannot connect to {name} at {endpoint.address}: its server is not running. Start it with `{start}`"
        return f"Cannot connect to {name} at {endpoint.address} ({detail})"
    if fault.status is None:
        return f"The connection to {name} was lost ({detail})"
    problem = "hit its rate limit" if fault.status == 429 else "is overloaded or failing"
    return f"{name} {problem} (HTTP {fault.status}{f': {detail}' if detail else ''})"


def _attempts(fault: Fault) -> int:
    """Return how often to try.

    A server that is not there, or that broke, rarely mends. One that says when to come back usually does.
    """
    if fault.retry_after is not None:
        return 10
    return 3 if isinstance(fault, Unreachable) else 4 if fault.status == 500 else 6


async def persist(call: Callable[[], Awaitable[T]], endpoint: Endpoint, observation: Observation) -> T:
    """Make a request, again if need be, for as long as the run has time. Raises `ModelError`."""
    deadline = time.monotonic() + observation.seconds_left
    attempt = 0
    while True:
        attempt += 1
        try:
            return await call()
        except Fault as caught:
            fault = caught  # handled outside, so that no error that we raise chains to one that holds a key
        if error := _lasting(fault, endpoint):
            raise error
        problem = _passing(fault, endpoint)
        if attempt >= _attempts(fault):
            # The Responses API is reported to answer 500, and nothing more, to a conversation that it has not stored.
            kind = Unreplayable if fault.status == 500 and endpoint.provider.api == "responses" else ModelError
            raise kind(f"{problem}. Gave up after {attempt} tries.")
        backoff = FIRST_PAUSE * 2 ** (attempt - 1) * (4 if fault.status == 429 else 1) * random.uniform(1, 1.25)
        pause = backoff if fault.retry_after is None else fault.retry_after
        if pause > min(deadline - time.monotonic(), LONGEST_PAUSE):
            raise ModelError(f"{problem}. The run has no time to wait {pause:.0f} s and try again.")
        observation.notify(f"{problem}. Waiting {round(pause, 1):g} s to retry.")
        await asyncio.sleep(pause)
