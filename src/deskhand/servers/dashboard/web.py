"""What every routes module needs: the workspace, and a request's body, checked."""

import json
from typing import TypeVar, cast

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse

from deskhand.core.errors import UsageError
from deskhand.core.events import Answer
from deskhand.servers.dashboard.workspace import Workspace

LARGEST_BODY = 256 * 1024

_PROBLEMS = {
    "missing": "The {name} is missing.",
    "extra_forbidden": "This request takes no {name}.",
    "string_too_short": "The {name} is empty.",
    "string_too_long": "The {name} is longer than the limit of {max_length:,} characters.",
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Reply(Body):
    request: str
    """Which question is being answered: a late yes must not approve the next action."""
    answer: Answer


class AsciiResponse(JSONResponse):
    """JSON in ASCII, for text from a file or a row, which may hold half a surrogate pair. UTF-8 cannot."""

    def render(self, content: object) -> bytes:
        return json.dumps(content).encode()


B = TypeVar("B", bound=Body)


def workspace_of(connection: HTTPConnection) -> Workspace:
    return cast(Workspace, connection.app.state.workspace)


async def read_bytes(request: Request, limit: int = LARGEST_BODY) -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise HTTPException(413, f"That is too large to send. The limit is {limit // 1024:,} KiB.")
    return bytes(data)


async def read_body(request: Request, shape: type[B], limit: int = LARGEST_BODY) -> B:
    try:
        return shape.model_validate_json(await read_bytes(request, limit) or b"{}")
    except ValidationError as error:
        raise in_words(error) from None


def in_words(error: ValidationError) -> UsageError:
    """Return the first thing that is wrong with a request, as a sentence for a person."""
    problem = error.errors()[0]
    name = str(problem["loc"][0])[:40] if problem["loc"] else "request"
    return UsageError(
        _PROBLEMS.get(problem["type"], "The {name} is not valid.").format(name=name, **problem.get("ctx", {}))
    )
