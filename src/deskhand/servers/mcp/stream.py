"""A run's events as they happen: progress for every client, and log messages with small screenshots beside it."""

import asyncio
import contextlib
from time import monotonic

from mcp.server.connection import allowed_log_levels
from mcp.server.context import ServerRequestContext
from mcp_types import LoggingMessageNotification, LoggingMessageNotificationParams

from deskhand.core import events
from deskhand.core.errors import UsageError
from deskhand.core.text import one_line
from deskhand.runs.frames import read_png
from deskhand.runs.logs import describe
from deskhand.servers.mcp import replies
from deskhand.servers.mcp.operations import Operation

HEARTBEAT_SECONDS = 10
"""Many clients start their timeout afresh whenever they hear of progress."""


class Stream:
    def __init__(self, context: ServerRequestContext, operation: Operation, *, logs: bool) -> None:
        self._context, self._operation = context, operation
        self._logs = logs and "info" in allowed_log_levels(context.protocol_version, context.meta)
        self._progress, self._last_word = 0.0, monotonic()

    async def catch_up(self) -> None:
        operation = self._operation
        while operation.untold:
            await self._tell(operation.untold.pop(0))
        if monotonic() - self._last_word > HEARTBEAT_SECONDS:
            doing = (
                "Waiting for a person"
                if operation.waiting
                else "Working"
                if operation.run
                else "Waiting for the desktop"
            )
            await self._advance(doing)

    async def say(self, message: str) -> None:
        await self._advance(message)
        await self._log(message)

    async def _tell(self, event: events.Event) -> None:
        match event:
            case events.Observed(frame=frame):
                await self._show(frame)
            case events.Replied(proposal=proposal):
                if reasons := proposal.thought or " ".join(each.reason for each in proposal.actions).strip():
                    await self.say(f"Observation: {one_line(reasons)}")
            case events.Acted(step=step):
                await self.say(one_line(f"Step {step.number or '-'}: {step.action}: {step.effect}"))
                await self._show(step.frame)
            case events.Started() | events.Refused() | events.Checked() | events.Noted() | events.Finished():
                await self.say(one_line(describe(event)[0]))

    async def _show(self, frame: str | None) -> None:
        if self._logs and frame and self._operation.run:
            path = self._operation.run.folder / frame
            with contextlib.suppress(UsageError):
                await self._log(
                    f"Screenshot {frame}: {await asyncio.to_thread(lambda: replies.thumbnail(read_png(path)))}"
                )

    async def _advance(self, message: str) -> None:
        """Report progress. Progress counts steps, and must rise with each message."""
        operation, self._last_word = self._operation, monotonic()
        steps = operation.run.timeline.steps if operation.run else 0
        self._progress = round(max(self._progress + 0.001, steps), 3)
        total = operation.step_limit and max(operation.step_limit, self._progress)
        await self._context.session.report_progress(self._progress, total, message)

    async def _log(self, message: str) -> None:
        if self._logs:  # `msg` and `extra` are what fastmcp's log handlers read
            data = {"msg": message, "extra": {"task_id": self._operation.id}}
            params = LoggingMessageNotificationParams(level="info", logger="deskhand", data=data)
            await self._context.session.send_notification(
                LoggingMessageNotification(params=params), self._context.request_id
            )
