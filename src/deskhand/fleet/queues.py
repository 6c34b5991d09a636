"""The fleet's use of DBOS: a queue for each desktop, one workflow at a time on it, and recovery after a crash.

A workflow's one argument is a task's id, as JSON. Nothing is pickled, so whoever can write to the database cannot run
code on a worker that way, and nothing stored depends on a class of ours.
"""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from datetime import datetime

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowSerializationFormat

from deskhand.fleet.database import Database

# Stored with every workflow. DBOS runs only those of its own version, so none of these three may ever change.
APPLICATION = "deskhand"
APPLICATION_VERSION = "deskhand-1"
WORKFLOW = "deskhand.task"

POLL_SECONDS = 10.0
"""DBOS polls each queue on its own. A worker asks once for all its desktops, and wakes the queues that have work."""
_CHUNK = 2000
_JSON = WorkflowSerializationFormat.PORTABLE


def new_workflow_id() -> str:
    return secrets.token_hex(12)


class Queues:
    """The desktops' queues, for any process. Methods block."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )

    def enqueue(self, connection: sa.Connection, desktop: str, workflow: str, task: str, turn: int) -> None:
        """Queue a task's workflow. Lower turns go first, so one that is being recovered keeps its place."""
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": _queue(desktop),
            "workflow_id": workflow,
            "app_version": APPLICATION_VERSION,
            "priority": turn + 1,
            "serialization_type": _JSON,
        }
        self._client.enqueue_in_transaction(connection, options, task)

    def drop(self, workflows: Sequence[str]) -> None:
        """Take workflows out of their queues. It only saves time: one whose task has finished does nothing."""
        with self._database.explaining():
            for start in range(0, len(workflows), _CHUNK):
                self._client.cancel_workflows(list(workflows[start : start + _CHUNK]))

    def forget(self, before: datetime) -> None:
        """Delete the workflows that ended before then."""
        with self._database.explaining():
            while ended := self._client.list_workflows(
                name=WORKFLOW,
                status=["SUCCESS", "CANCELLED"],
                completed_before=before.isoformat(),
                limit=_CHUNK,
                load_input=False,
                load_output=False,
            ):
                self._client.delete_workflows([each.workflow_id for each in ended])

    def register(self, desktop: str) -> None:
        with self._database.explaining():
            self._client.register_queue(_queue(desktop), global_concurrency=1, polling_interval_sec=POLL_SECONDS)

    def reclaim(self, desktops: Collection[str], executor: str) -> None:
        """Put back the workflows that another worker took from these queues. They would block them for ever."""
        with self._database.explaining():
            taken = self._client.list_workflows(
                status="PENDING", queue_name=[*map(_queue, desktops)], load_input=False, load_output=False
            )
            if others := [each.workflow_id for each in taken if each.executor_id != executor]:
                self._client.resume_workflows(others)


class Executor:
    """DBOS itself, in a worker. Make it on the event loop on which `perform(task, workflow)` is to run."""

    def __init__(self, database: Database, name: str, perform: Callable[[str, str], Awaitable[None]]) -> None:
        self._dbos = DBOS(
            config={
                "name": APPLICATION,
                "application_version": APPLICATION_VERSION,
                "executor_id": name,
                "system_database_url": database.url.render_as_string(hide_password=False),
                "system_database_engine": database.engine,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )

        @DBOS.step(name="deskhand.perform")
        async def step(task: str, workflow: str) -> None:
            await perform(task, workflow)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None, serialization_type=_JSON)
        async def workflow(task: str) -> None:
            await step(task, str(DBOS.workflow_id))

        DBOS.listen_queues([])
        with database.explaining():
            DBOS.launch()

    def listen(self, desktops: Collection[str]) -> None:
        # `listen_queues` refuses once launched, though the list is read again every second. A handover needs this.
        self._dbos._listening_queues = [*map(_queue, desktops)]

    def wake(self, desktop: str, *, eagerly: bool = False) -> None:
        """Look at the queue now. `eagerly` looks again, once a workflow that has just ended is recorded as such."""
        for delay in (0, 0.04, 0.15) if eagerly else (0,):
            asyncio.get_running_loop().call_later(delay, self._wake, _queue(desktop))

    def _wake(self, queue: str) -> None:
        if queue in (self._dbos._listening_queues or ()):
            DBOS.wake_queue(queue)


def _queue(desktop: str) -> str:
    return f"desktop:{desktop}"
