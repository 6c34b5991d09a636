"""Something that a client has asked for. It outlives the call that began it, so that a later call can pick it up."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable

from mcp_types import CallToolResult

from deskhand.api.run import Run
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.events import Answer, Event, Waiting
from deskhand.core.outcomes import Halt
from deskhand.runs.catalog import send_answer
from deskhand.servers.mcp import replies

MOST_UNFINISHED = 100
MOST_REMEMBERED = 200

Work = Callable[["Operation"], Awaitable[CallToolResult]]


class Operation:
    def __init__(self, desktop: str, do: Work, step_limit: int | None) -> None:
        self.id, self.desktop = secrets.token_hex(8), desktop
        self.run: Run | None = None
        """Set when its turn comes."""
        self.step_limit = step_limit
        self.untold: list[Event] = []
        """Events that no client has been sent yet."""
        self._answered: str | None = None
        self.cancelled: str | None = None
        """The reason, once it has been."""
        self.task = asyncio.create_task(self._carry_out(do))

    @property
    def waiting(self) -> Waiting | None:
        """The action that needs a person, if nobody has answered through us yet."""
        waiting = self.run.timeline.waiting if self.run and not self.task.done() else None
        return waiting if waiting and waiting.id != self._answered else None

    def answer(self, request_id: str, answer: Answer) -> None:
        """Pass an answer on. One that comes after the run has gone on counts for nothing."""
        if self.run and self.waiting and self.waiting.id == request_id:
            send_answer(self.run.folder, answer, request_id)
            self._answered = request_id

    def cancel(self, reason: str) -> None:
        """Cancel it. Input stops at once."""
        self.cancelled = self.cancelled or reason
        if self.run and not self.task.done():
            self.run.stop(reason)
        elif not self.task.cancelling():
            self.task.cancel()

    def result(self) -> CallToolResult:
        if self.task.cancelled():
            about = {"task_id": self.id, "error": f"{self.cancelled} Nothing was sent."}
            return replies.data({"success": False, "status": "cancelled", **about})
        return self.task.result()

    async def _carry_out(self, do: Work) -> CallToolResult:
        try:
            return await do(self)
        except Halt as halt:
            return replies.data({"success": False, "status": halt.status, "task_id": self.id, "error": halt.reason})
        except DeskhandError as error:
            return replies.failure(str(error))
        except Exception as error:
            logging.getLogger("deskhand").debug("Unexpected error", exc_info=error)
            return replies.failure(f"{type(error).__name__}: {error}")


class Operations:
    """All unfinished operations, and the latest that have finished."""

    def __init__(self) -> None:
        self._by_id: dict[str, Operation] = {}
        self._closed = False

    def begin(self, desktop: str, do: Work, step_limit: int | None = None) -> Operation:
        if self._closed:
            raise UsageError("The server is shutting down.")
        finished = [operation for operation in self._by_id.values() if operation.task.done()]
        if len(self._by_id) - len(finished) >= MOST_UNFINISHED:
            raise UsageError(f"{MOST_UNFINISHED} tasks are unfinished already. Wait for some, or cancel them.")
        for old in finished[:-MOST_REMEMBERED]:
            self.forget(old)
        operation = Operation(desktop, do, step_limit)
        self._by_id[operation.id] = operation
        return operation

    def find(self, task_id: str) -> Operation:
        """Return an operation by its id, or by its run's."""
        for operation in reversed(self._by_id.values()):
            if task_id.strip() in (operation.id, operation.run and operation.run.id):
                return operation
        raise UsageError(
            f"This server has no task {task_id[:100]!r}. It remembers the last {MOST_REMEMBERED}, until it restarts."
        )

    def forget(self, operation: Operation) -> None:
        self._by_id.pop(operation.id, None)

    async def close(self, reason: str) -> None:
        self._closed = True
        for operation in self._by_id.values():
            operation.cancel(reason)
        await asyncio.gather(*(operation.task for operation in self._by_id.values()), return_exceptions=True)
