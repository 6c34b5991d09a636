"""JSON-RPC 2.0, one line a message. Requests are carried out in order, and a bad one never ends the server."""

import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any, BinaryIO, NoReturn

from deskhand.control.commands import COMMANDS, NotRun, parse_command
from deskhand.control.controller import Controller
from deskhand.core.errors import ActionError, DeskhandError
from deskhand.core.threads import in_daemon_thread

MAX_LINE = 1 << 20
MAX_BATCH = 100

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INTERNAL_ERROR = -32700, -32600, -32601, -32603
SERVER_ERROR, BLOCKED = -32000, -32001
BAD_PARAMETER = 400  # not JSON-RPC's own -32602: clients of the CUA desktop server look for this

Message = dict[str, Any]


async def serve(controller: Controller, source: BinaryIO, write: Callable[[bytes], Awaitable[object]]) -> None:
    """Answer requests until `source` ends."""
    while (line := await in_daemon_thread(_read_line, source)) != b"":
        reply = await _answer(controller, line)
        if reply:
            await write(json.dumps(reply).encode() + b"\n")


def _read_line(source: BinaryIO) -> bytes | None:
    """Return the next line, or None for one that is too long, which is passed over without being held in memory."""
    line = source.readline(MAX_LINE + 1)
    if len(line) <= MAX_LINE:
        return line
    while line and not line.endswith(b"\n"):
        line = source.readline(MAX_LINE)
    return None


async def _answer(controller: Controller, line: bytes | None) -> Message | list[Message] | None:
    if line is None:
        return _error(None, INVALID_REQUEST, f"The line is longer than {MAX_LINE:,} bytes.")
    if not line.strip():
        return None
    try:
        message = json.loads(line.decode("utf-8-sig"), parse_constant=_not_json)
    except (ValueError, RecursionError) as error:
        return _error(None, PARSE_ERROR, f"The line is not JSON: {error}")
    if not isinstance(message, list):
        return await _call(controller, message)
    if not 0 < len(message) <= MAX_BATCH:
        return _error(None, INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH} requests.")
    return [reply for request in message if (reply := await _call(controller, request))]


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")


async def _call(controller: Controller, request: object) -> Message | None:
    if not isinstance(request, dict):
        return _error(None, INVALID_REQUEST, "A request is a JSON object.")
    id_ = request.get("id")
    if type(id_) not in (str, int, float, type(None)) or id_ in (float("inf"), float("-inf")):
        return _error(None, INVALID_REQUEST, "An id is a string or a number.")
    if request.get("jsonrpc", "2.0") != "2.0" or not isinstance(method := request.get("method"), str):
        return _error(id_, INVALID_REQUEST, 'A request has a "method", and its "jsonrpc" is "2.0".')
    reply = await _run(controller, id_, method, request.get("params"))
    if "id" not in request and "error" in reply:  # a notification gets no reply, but its failure must not be silent
        logging.getLogger("deskhand").warning("A notification failed: %r", reply["error"]["message"])
    return reply if "id" in request else None


async def _run(controller: Controller, id_: object, method: str, params: object) -> Message:
    if method not in COMMANDS:
        return _error(id_, METHOD_NOT_FOUND, f"There is no method {method[:40]!r}. There are: {', '.join(COMMANDS)}.")
    if params not in (None, []) and not isinstance(params, dict):
        return _error(id_, BAD_PARAMETER, 'Give "params" by name, as an object.')
    try:
        data = await parse_command(method, params if isinstance(params, dict) else {}).run(controller)
    except ActionError as error:
        blocked = isinstance(error, NotRun) and error.step.outcome != "invalid"
        return _error(id_, BLOCKED if blocked else BAD_PARAMETER, str(error))
    except DeskhandError as error:
        return _error(id_, SERVER_ERROR, str(error))
    except Exception as error:
        logging.getLogger("deskhand").debug("Unexpected error", exc_info=error)
        return _error(id_, INTERNAL_ERROR, controller.secrets.redact(f"{type(error).__name__}: {error}"))
    return {"jsonrpc": "2.0", "id": id_, "result": {"ok": True, "data": data}}


def _error(id_: object, code: int, message: str) -> Message:
    return {"jsonrpc": "2.0", "id": id_, "error": {"code": code, "message": message}}
