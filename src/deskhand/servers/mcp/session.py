"""A run that lasts across tool calls, so that a client's own actions get a journal, a gate and reports."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from mcp_types import CallToolResult

from deskhand.api.job import Job
from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.errors import ActionError, DesktopError, UsageError
from deskhand.core.outcomes import Halt, Step
from deskhand.runs.recorder import RunRecorder

IDLE_SECONDS = 900
MOST_STEPS = 200
"""A report holds every frame of its run, so a long session is recorded as several."""

Order = Callable[[Controller], Awaitable[CallToolResult]]


class Session(Job):
    kind = "session"
    task = "Actions from an MCP client"
    holds_desktop = False

    def __init__(self, setup: Setup, earlier: Sequence[Step]) -> None:
        """`earlier` is the history of the session before, which may have left a command half typed."""
        self._earlier = earlier
        self._orders: asyncio.Queue[tuple[Order, asyncio.Future[CallToolResult]] | None] = asyncio.Queue()
        self.run = Run(self, setup)
        self.over = asyncio.ensure_future(self.run.result())

    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> None:
        controller.remember(self._earlier)
        while recorder.steps < MOST_STEPS and (item := await self._next()):
            order, reply = item
            try:
                reply.set_result(await order(controller))
            except (ActionError, UsageError) as error:
                reply.set_exception(error)
            # The user was given a command that approves whatever this run waits on. Run late, it must find nothing.
            if any(step.outcome == "denied" for step in recorder.timeline.history):
                return

    async def do(self, order: Order) -> CallToolResult | None:
        """Carry an order out. Return None if the session came to its natural end before it took the order."""
        reply: asyncio.Future[CallToolResult] = asyncio.Future()
        steps = self.run.timeline.steps
        self._orders.put_nowait((order, reply))
        either: list[asyncio.Future[Any]] = [reply, self.over]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if reply.done():
            return reply.result()
        result = self.over.result()
        if result.success:
            return None
        why = result.error
        if result.steps > steps:  # or the client would take it for unsent, and send it a second time
            why = f"{why} The action may have happened, in whole or in part. Look before repeating it."
        raise Halt("cancelled", why) if result.status == "cancelled" else DesktopError(why)

    async def end(self) -> None:
        self._orders.put_nowait(None)
        if not self.run.controller:  # still dialling
            self.run.stop("The server stopped.")
        await asyncio.gather(self.over, return_exceptions=True)

    async def _next(self) -> tuple[Order, asyncio.Future[CallToolResult]] | None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(IDLE_SECONDS):
                return await self._orders.get()
        return None
