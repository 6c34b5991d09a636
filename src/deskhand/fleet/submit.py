"""Putting work in the queue. All of a submit is one transaction: its tasks are all there, or none is."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from deskhand.core.errors import UsageError
from deskhand.core.text import one_line
from deskhand.fleet import sealing
from deskhand.fleet.database import Database
from deskhand.fleet.names import desktop_key, plain_name, spelling
from deskhand.fleet.queues import Queues, new_workflow_id
from deskhand.fleet.status import LEASE_SECONDS, named
from deskhand.fleet.submission import Submission, known_secrets
from deskhand.fleet.tables import batches, desktops, tasks, workers
from deskhand.routines import Routine
from deskhand.safety.secrets import PLACEHOLDER, placeholder

MAX_KEY = 200
MAX_DESKTOP_ROWS = 10_000
"""For one desktop, where each row is enqueued at once. A pool takes as many as a row file can hold."""
Params = Mapping[str, str]


@dataclass(frozen=True)
class Receipt:
    id: str
    """The task's; for rows, that of them all."""
    tasks: list[str]
    repeated: bool
    served: bool
    """Whether a worker is running for the desktop, or for one in the pool."""


def submit(
    database: Database,
    work: Submission,
    params: Params | Sequence[Params] | None = None,
    *,
    desktop: str | None = None,
    pool: str | None = None,
    key: str | None = None,
    env: Mapping[str, str],
) -> Receipt:
    """Queue a task, or with a list of `params` one for each. Refuses work that spells out a secret of `env`."""
    if (desktop is None) == (pool is None):
        raise UsageError("Say where the work goes: either --desktop or --pool.")
    if key is not None and not (key.strip() and key.isprintable() and len(key) <= MAX_KEY):
        raise UsageError(f"A key is 1 to {MAX_KEY} printable characters.")
    batch = secrets.token_hex(5)
    rows = params if isinstance(params, Sequence) else [params or {}]
    if desktop is not None and len(rows) > MAX_DESKTOP_ROWS:
        raise UsageError(
            f"One submit gives a desktop at most {MAX_DESKTOP_ROWS:,} rows. Use --pool, or split the file."
        )
    texts = [work.task, work.expect_text, work.check, key, (work.routine or {}).get("text")]
    secret = Routine.unpack(work.routine).secret_params if work.routine else []
    _refuse_secrets([*texts, *(value for row in rows for name, value in row.items() if name not in secret)], work, env)
    where = plain_name(pool, "pool") if pool is not None else desktop_key(desktop or "")
    stored = work.stored()
    keyed = [sealing.fingerprinted(row, secret, env) for row in rows]
    digest = hashlib.sha256(json.dumps([stored, keyed, where, pool], sort_keys=True).encode()).hexdigest()
    listed, sealed = rows is params, [sealing.sealed(row, secret, env) for row in rows]
    new: list[dict[str, Any]] = [
        {"id": f"{batch}-{number}", "row": number, "params": row} if listed else {"id": batch, "params": row}
        for number, row in enumerate(sealed, 1)
    ]
    queues = Queues(database)
    with database.writing() as connection:
        record = {"id": batch, "key": key, "digest": digest, "title": one_line(work.title, 200), "work": stored}
        adding = database.insert(batches).values(**record, submitted=database.now).on_conflict_do_nothing()
        if not connection.scalar(adding.returning(batches.c.id)):
            return _repeat(connection, key, digest)
        if desktop is None:
            _add(connection, queues, [task | {"batch": batch, "pool": pool} for task in new])
        else:
            where = _take_turn(database, connection, where)
            place = {"batch": batch, "desktop": where, "spelling": spelling(desktop)}
            _add(connection, queues, [task | place for task in new])
        theirs = desktops.c.pool == pool if desktop is None else desktops.c.key == where
        return Receipt(batch, [task["id"] for task in new], False, _is_served(database, connection, theirs))


def retry(database: Database, name: str, *, even_if_acted: bool = False) -> tuple[list[str], int]:
    """Queue again what did not succeed. Returns the tasks' ids, and how many were left for having sent input."""
    queues = Queues(database)
    with database.writing() as connection:
        chosen = named(connection, name)
        failed = sa.select(tasks).where(chosen, tasks.c.state == "finished", tasks.c.status != "succeeded")
        found = connection.execute(failed.order_by(tasks.c.seq).with_for_update()).all()
        if even_if_acted and not connection.scalar(sa.select(tasks.c.id).where(tasks.c.id == name)):
            raise UsageError("--force takes one task at a time, since each needs a look at what it left behind.")
        again = [task for task in found if even_if_acted or task.acted is None]
        for desktop in {task.desktop for task in again if not task.pool}:
            _take_turn(database, connection, desktop)
        if again:  # a new place in the order, at the back
            connection.execute(tasks.delete().where(tasks.c.id == sa.bindparam("old")), [{"old": t.id} for t in again])
            kept = ("id", "batch", "row", "params", "pool", *(() if again[0].pool else ("desktop", "spelling")))
            _add(connection, queues, [{name: getattr(task, name) for name in kept} for task in again])
    return [task.id for task in again], len(found) - len(again)


def _take_turn(database: Database, connection: sa.Connection, key: str) -> str:
    """Lock a desktop's row, so that turns rise in the order of commits, and return its own key."""
    known = sa.select(desktops.c.key).where(desktops.c.worker.is_not(None))
    if not connection.scalar(known.where(desktops.c.key == key)):
        names = connection.scalars(known.where(desktops.c.address == key).limit(2)).all()
        if len(names) > 1:
            raise UsageError(f"{key} is both {names[0]} and {names[1]}, on different machines. Give the name.")
        key = names[0] if names else key
    database.lock_desktop(connection, key)
    return key


def _is_served(database: Database, connection: sa.Connection, theirs: sa.ColumnElement[bool]) -> bool:
    at_work = sa.select(workers.c.name).where(
        workers.c.state == "working", database.now - workers.c.seen <= LEASE_SECONDS
    )
    return bool(connection.scalar(sa.select(desktops.c.key).where(theirs, desktops.c.worker.in_(at_work)).limit(1)))


def _add(connection: sa.Connection, queues: Queues, new: list[dict[str, Any]]) -> None:
    """Insert tasks, and queue their workflows. A pool's get those later, as they are dealt."""
    direct = "desktop" in new[0]
    new = [task | {"state": "queued", "workflow": new_workflow_id() if direct else None} for task in new]
    connection.execute(tasks.insert(), new)
    if direct:
        turns = dict(connection.execute(sa.select(tasks.c.id, tasks.c.seq).filter_by(batch=new[0]["batch"])).all())
        for task in new:
            queues.enqueue(connection, task["desktop"], task["workflow"], task["id"], turns[task["id"]])


def _repeat(connection: sa.Connection, key: str | None, digest: str) -> Receipt:
    first = connection.execute(sa.select(batches.c.id, batches.c.digest).where(batches.c.key == key)).one()
    if first.digest != digest:
        raise UsageError(f"The key {key!r} was used for other work, {first.id}. Nothing was queued.")
    ids = connection.scalars(sa.select(tasks.c.id).where(tasks.c.batch == first.id).order_by(tasks.c.row))
    return Receipt(first.id, list(ids), True, True)


def _refuse_secrets(texts: Iterable[str | None], work: Submission, env: Mapping[str, str]) -> None:
    if not all(re.fullmatch(r"[\w-]{1,100}", name, re.ASCII) for name in work.secrets):
        raise UsageError("--secret takes only a name. The value goes in DESKHAND_SECRET_NAME, on the worker.")
    everything = PLACEHOLDER.sub("\0", "\0".join(filter(None, texts)))
    for name, value in known_secrets(env).items():
        if value in everything:
            raise UsageError(
                f"The work holds the value of the secret {name}, and would put it in the database. "
                f"Write {placeholder(name)} in the task or in the routine's step."
            )
