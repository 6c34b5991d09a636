"""A worker's calls to the database, from its event loop. While the database is away they wait, and none is lost."""

import asyncio
import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from deskhand.core.threads import in_daemon_thread
from deskhand.fleet.database import DatabaseError

RETRY_SECONDS = 1.0

P = ParamSpec("P")
T = TypeVar("T")


async def persist(call: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    while True:
        try:
            return await in_daemon_thread(functools.partial(call, *arguments, **named))
        except DatabaseError:
            await asyncio.sleep(RETRY_SECONDS)
