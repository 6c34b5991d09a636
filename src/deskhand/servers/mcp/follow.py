"""One tool call, staying with a piece of work until it ends, needs a person, or the client's time is nearly up.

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
from deskhand.servers.mcp.stream import Stream
from deskhand.servers.mcp.work import Work

CALL_SECONDS = 45
"""Several clients give up on a call after a minute."""
GRACE_SECONDS = 20
"""How long a call waits for an answer from elsewhere before it returns to say where one can be given."""
MOST_ROUNDS = 8
"""Clients stop answering one call's questions after ten."""
MOST_TICKETS = 1000

Reply = CallToolResult | InputRequiredResult


@dataclass(frozen=True)
class Following:
    work: Work
    seconds: float = CALL_SECONDS
    """How long to stay with work that needs nobody."""
    owns: bool = True
    """Whether cancelling the call cancels the work."""
    rounds: int = 0


class Follower:
    def __init__(self) -> None:
        self._tickets: dict[str, tuple[Following, str]] = {}

    def redeem(self, params: CallToolRequestParams) -> Following:
        """Pass on the answer in a repeated call, and return what that call was following."""
        if not (ticket := self._tickets.pop(params.request_state or "", None)):
            raise UsageError("This answer belongs to no open question, so nothing was approved.")
        following, request_id = ticket
        if response := (params.input_responses or {}).get("approval"):
            following.work.answer(request_id, approval.read_answer(response))
        return following

    async def follow(self, context: ServerRequestContext, following: Following, *, logs: bool) -> Reply:
        work, stream = following.work, Stream(context, following.work, logs=logs)
        began = monotonic()
        try:
            while True:
                done = work.task.done()
                await stream.catch_up()
                if done:
                    return work.result()
                if waiting := work.waiting:
                    if reply := await self._seek_answer(context, following, waiting, stream, began):
                        return reply
                elif monotonic() - began >= following.seconds:
                    return status(work)
                else:
                    await asyncio.wait([work.task], timeout=0.05)
        except asyncio.CancelledError:
            if following.owns:
                work.cancel("The client cancelled the call, or went away. If it timed out, use start_task instead.")
            raise

    async def _seek_answer(
        self, context: ServerRequestContext, following: Following, waiting: Waiting, stream: Stream, began: float
    ) -> Reply | None:
        """None once the run has gone on."""
        work = following.work
        await stream.say(approval.how_to_answer(work, waiting))
        if approval.can_ask(context) and context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return status(work) if following.rounds >= MOST_ROUNDS else self._ticket(following, waiting)
        if approval.can_ask(context):
            asking = asyncio.create_task(_elicit(context, work, waiting))
            until = math.inf if following.seconds == math.inf else began + CALL_SECONDS
            try:
                while work.waiting is waiting and not asking.done() and monotonic() < until:
                    await asyncio.wait([asking], timeout=0.05)
                    await stream.catch_up()
            finally:
                asking.cancel()
        until = min(monotonic() + GRACE_SECONDS, began + min(following.seconds, CALL_SECONDS))
        while work.waiting is waiting and monotonic() < until:
            await asyncio.sleep(0.05)
            await stream.catch_up()
        return status(work) if work.waiting is waiting else None

    def _ticket(self, following: Following, waiting: Waiting) -> InputRequiredResult:
        if len(self._tickets) >= MOST_TICKETS:
            del self._tickets[next(iter(self._tickets))]
        ticket = secrets.token_urlsafe(24)
        self._tickets[ticket] = replace(following, rounds=following.rounds + 1), waiting.id
        questions = {"approval": approval.question(following.work, waiting)}
        return InputRequiredResult(input_requests={**questions}, request_state=ticket)


async def _elicit(context: ServerRequestContext, work: Work, waiting: Waiting) -> None:
    # A client that fails to ask has not said no: the run goes on waiting for an answer from elsewhere.
    with contextlib.suppress(MCPError, ValueError, UsageError):
        related = ServerMessageMetadata(related_request_id=context.request_id)
        response = await context.session.send_request(approval.question(work, waiting), ElicitResult, metadata=related)
        work.answer(waiting.id, approval.read_answer(response))


def status(work: Work) -> CallToolResult:
    """Of work that has not ended, with what to do next."""
    run, waiting = work.run, work.waiting
    fields: dict[str, object] = {
        "success": False,
        "status": "waiting" if waiting else "running" if run else "queued",
        "task_id": work.id,
        "desktop": work.desktop,
    }
    if run:
        fields |= {"run_id": run.id, "run_dir": str(run.folder), "steps": run.timeline.steps}
        fields["last_steps"] = [one_line(f"{step.action}: {step.effect}", 400) for step in run.timeline.history[-3:]]
    advice = f"Call task_status with task_id {work.id!r} for the outcome, or cancel_task to stop it."
    before = f"{approval.how_to_answer(work, waiting)} Tell the user." if waiting else "It has not ended yet."
    return replies.data(fields | {"message": f"{before} {advice}"})
