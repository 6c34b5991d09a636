"""Tasks and routines: whole runs, which take turns on a desktop."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from mcp_types import CallToolResult

from deskhand.api.job import Job
from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.safety.credentials import Destination
from deskhand.servers.mcp import replies
from deskhand.servers.mcp.desktops import Desktops
from deskhand.servers.mcp.operations import Operation, Operations


async def enqueue(
    operations: Operations, desktops: Desktops, target: Destination, make: Callable[[Setup], Job], **limits: float
) -> Operation:
    """Queue a run for its desktop.

    Whatever is wrong with the request or the set-up is raised here, not when the turn comes.
    """
    setup, lease = desktops.setup(target, **limits), desktops.lease(target)
    job = await asyncio.to_thread(make, setup)

    async def do(operation: Operation) -> CallToolResult:
        async with lease.lock:
            settings = setup.settings | {"on_event": operation.untold.append}
            operation.run = Run(job, await desktops.ready(replace(setup, settings=settings)))
            return replies.data((await operation.run.result()).to_dict() | {"task_id": operation.id})

    operation = operations.begin(target.name, do, setup.settings["step_limit"] if job.kind == "task" else None)
    lease.queue.append(operation)
    operation.task.add_done_callback(lambda _: lease.queue.remove(operation))
    return operation
