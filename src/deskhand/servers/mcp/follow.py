"""One tool call, staying with an operation until it ends, needs a person, or the client's time is nearly up.

The two protocols ask a person differently. On 2025-11-25 the server sends a request in the middle of the call. On
2026-07-28 the call returns the question, and the client calls again with the answer and our ticket. The run stands
still at its gate meanwhile, so either way it is the same run that goes on.
"""

import asyncio
import contextlib
import math
import secrets
from dataclasses import dataclass, replace
from time import monotonic

from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp_types import CallToolRequestParams, CallToolResult, ElicitResult, InputRequiredResult
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from deskhand.core.errors import UsageError
from deskhand.core.events import Waiting
from deskhand.core.text import one_line
from deskhand.servers.mcp import approval, replies
from deskhand.servers.mcp.operations import Operation
from deskhand.servers.mcp.stream import Stream

CALL_SECONDS = 45
"""Several clients give up on a call after a minute."""
GRACE_SECONDS = 20
"""How long a call waits for an answer from elsewhere before it returns to say where one can be given."""
MOST_ROUNDS = 8
"""Clients stop answering one call's questions after ten."""
MOST_TICKETS = 1000

Reply = CallToolResult | InputRequiredResult


@dataclass(frozen=True)
class Call:
    """A tool call, and the operation that it stays with."""

    operation: Operation
    seconds: float = CALL_SECONDS
    """How long to stay with an operation that needs nobody."""
    owns: bool = True
    """Whether cancelling the call cancels the operation."""
    rounds: int = 0


class OpenCalls:
    """Follows calls, and keeps a ticket for each that has returned with a question."""

    def __init__(self) -> None:
        self._tickets: dict[str, tuple[Call, str]] = {}

    def redeem(self, params: CallToolRequestParams) -> Call:
        """Pass on the answer in a repeated call, and return the call that it goes on with."""
        if not (ticket := self._tickets.pop(params.request_state or "", None)):
            raise UsageError("This answer belongs to no open question, so nothing was approved.")
        call, request_id = ticket
        if response := (params.input_responses or {}).get("approval"):
            call.operation.answer(request_id, approval.read_answer(response))
        return call

    async def follow(self, context: ServerRequestContext, call: Call, *, logs: bool) -> Reply:
        operation, stream = call.operation, Stream(context, call.operation, logs=logs)
        began = monotonic()
        try:
            while True:
                done = operation.task.done()
                await stream.catch_up()
                if done:
                    return operation.result()
                if waiting := operation.waiting:
                    if reply := await self._seek_answer(context, call, waiting, stream, began):
                        return reply
                elif monotonic() - began >= call.seconds:
                    return status(operation)
                else:
                    await asyncio.wait([operation.task], timeout=0.05)
        except asyncio.CancelledError:
            if call.owns:
                operation.cancel(
                    "The client cancelled the call, or went away. If it timed out, use start_task instead."
                )
            raise

    async def _seek_answer(
        self, context: ServerRequestContext, call: Call, waiting: Waiting, stream: Stream, began: float
    ) -> Reply | None:
        """Ask for an answer. Return what the call should reply, or None once the run has gone on."""
        operation = call.operation
        await stream.say(approval.how_to_answer(operation, waiting))
        if approval.can_ask(context) and context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return status(operation) if call.rounds >= MOST_ROUNDS else self._ticket(call, waiting)
        if approval.can_ask(context):
            asking = asyncio.create_task(_elicit(context, operation, waiting))
            until = math.inf if call.seconds == math.inf else began + CALL_SECONDS
            try:
                while operation.waiting is waiting and not asking.done() and monotonic() < until:
                    await asyncio.wait([asking], timeout=0.05)
                    await stream.catch_up()
            finally:
                asking.cancel()
        until = min(monotonic() + GRACE_SECONDS, began + min(call.seconds, CALL_SECONDS))
        while operation.waiting is waiting and monotonic() < until:
            await asyncio.sleep(0.05)
            await stream.catch_up()
        return status(operation) if operation.waiting is waiting else None

    def _ticket(self, call: Call, waiting: Waiting) -> InputRequiredResult:
        if len(self._tickets) >= MOST_TICKETS:
            del self._tickets[next(iter(self._tickets))]
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = replace(call, rounds=call.rounds + 1), waiting.id
        questions = {"approval": approval.question(call.operation, waiting)}
        return InputRequiredResult(input_requests={**questions}, request_state=ticket)


async def _elicit(context: ServerRequestContext, operation: Operation, waiting: Waiting) -> None:
    # A client that fails to ask has not said no: the run goes on waiting for an answer from elsewhere.
    with contextlib.suppress(MCPError, ValueError, UsageError):
        related = ServerMessageMetadata(related_request_id=context.request_id)
        response = await context.session.send_request(
            approval.question(operation, waiting), ElicitResult, metadata=related
        )
        operation.answer(waiting.id, approval.read_answer(response))


def status(operation: Operation) -> CallToolResult:
    """Return the status of an operation that has not ended, with what to do next."""
    run, waiting = operation.run, operation.waiting
    fields: dict[str, object] = {
        "success": False,
        "status": "waiting" if waiting else "running" if run else "queued",
        "task_id": operation.id,
        "desktop": operation.desktop,
    }
    if run:
        fields |= {"run_id": run.id, "run_dir": str(run.folder), "steps": run.timeline.steps}
        fields["last_steps"] = [one_line(f"{step.action}: {step.effect}", 400) for step in run.timeline.history[-3:]]
    advice = f"Call task_status with task_id {operation.id!r} for the outcome, or cancel_task to stop it."
    before = f"{approval.how_to_answer(operation, waiting)} Tell the user." if waiting else "It has not ended yet."
    return replies.data(fields | {"message": f"{before} {advice}"})
