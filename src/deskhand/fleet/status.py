"""Reading the fleet from any machine, a page at a time. This does not load DBOS."""

import json
from collections import Counter
from typing import Any

import sqlalchemy as sa

from deskhand.core.errors import UsageError
from deskhand.core.text import one_line
from deskhand.fleet import sealing
from deskhand.fleet.database import Database
from deskhand.fleet.names import desktop_key, plain_name
from deskhand.fleet.submission import Submission
from deskhand.fleet.tables import BEGUN, STATES, DatabaseRow, batches, desktops, tasks, workers

MAX_PAGE = 100_000
LEASE_SECONDS = 15
"""A worker that has been silent for so long has stopped its input, and its desktops may be handed over."""
FILTERS = (*STATES, "problems", "unknown", "succeeded", "cancelled", "repaired")
MOST_SUBMITS = 12

_DETAILS = ("batch", "row", "params", "pool", "worker", "run_dir", "question")


def named(connection: sa.Connection, name: str) -> sa.ColumnElement[bool]:
    """Return the condition for the task of that id, or for all the rows that were submitted under it."""
    if name.isprintable():
        for column in (tasks.c.id, tasks.c.batch):
            if connection.scalar(sa.select(column).where(column == name).limit(1)):
                return column == name
    raise UsageError(f"There is no task {name[:60]!r}. `deskhand fleet status` lists them.")


def status(
    database: Database,
    name: str | None = None,
    *,
    state: str | None = None,
    desktop: str | None = None,
    pool: str | None = None,
    search: str = "",
    limit: int = 100,
    before: int | None = None,
) -> dict[str, Any]:
    """Return the latest `limit` tasks, oldest first. `earlier` is the `before` of the preceding page."""
    if not 1 <= limit <= MAX_PAGE or not 0 <= (before or 0) < 2**31:
        raise UsageError(f"A page is 1 to {MAX_PAGE:,} tasks, before a number that an earlier page gave.")
    if state not in (None, *FILTERS):
        raise UsageError(f"A state is one of {', '.join(FILTERS)}.")
    with database.reading() as connection:
        scope = [named(connection, name)] if name is not None else []
        if desktop is not None:
            key = desktop_key(desktop)
            names = connection.scalars(sa.select(desktops.c.key).where(desktops.c.address == key))
            scope.append(tasks.c.desktop.in_([key, *names]))
        if pool is not None:
            scope.append(tasks.c.pool == plain_name(pool, "pool"))
        page = [
            *scope,
            _in_state(state),
            *map(_has_word, search.split()),
            *([tasks.c.seq < before] if before is not None else []),
        ]
        found = connection.execute(_listing().where(*page).order_by(tasks.c.seq.desc()).limit(limit + 1)).all()
        return {
            "tasks": [_task(row) for row in reversed(found[:limit])],
            "earlier": found[limit - 1].seq if len(found) > limit else None,
            "counts": _counts(connection, scope),
            **_workers_and_desktops(database, connection),
        }


def counts(database: Database, name: str) -> dict[str, Any]:
    with database.reading() as connection:
        return _counts(connection, [named(connection, name)])


def submits(database: Database, name: str | None = None) -> list[dict[str, Any]]:
    """Return the latest submits with their counts, the unfinished first. With `name`, that one, titled in full."""
    unfinished = batches.c.id.in_(sa.select(tasks.c.batch).where(tasks.c.state.in_(("queued", *BEGUN))))
    latest = sa.select(batches.c.id, batches.c.title, batches.c.submitted)
    latest = latest.order_by(unfinished.desc(), batches.c.submitted.desc()).limit(MOST_SUBMITS)
    with database.reading() as connection:
        if name is not None:
            latest = latest.where(batches.c.id.in_(sa.select(tasks.c.batch).where(named(connection, name))))
        found = [dict(row._mapping) for row in connection.execute(latest)]
        for each in found:
            each["counts"] = _counts(connection, [tasks.c.batch == each["id"]])
            if name is not None and each["title"].endswith("..."):
                each["title"] = Submission.read(
                    str(connection.scalar(sa.select(batches.c.work).filter_by(id=each["id"])))
                ).title
    return found


def results(database: Database, name: str) -> list[dict[str, Any]]:
    """Return every task under that id, in the row file's order."""
    with database.reading() as connection:
        return [_task(row) for row in connection.execute(_listing().where(named(connection, name)).order_by("row"))]


def picture(database: Database, task: str, request: str | None = None) -> bytes | None:
    """Return the screen of a task's question, as a PNG. With `request`, only if that is still the one."""
    with database.reading() as connection:
        waiting = sa.select(tasks.c.picture, tasks.c.question).where(
            named(connection, task), tasks.c.state == "waiting"
        )
        found = connection.execute(waiting).first()
    # Compared here: a server that is not UTF-8 cannot look inside JSON that has an accent.
    return bytes(found.picture) if found and found.picture and request in (None, found.question["id"]) else None


def _listing() -> sa.Select[*tuple[Any, ...]]:
    title = sa.select(batches.c.title).where(batches.c.id == tasks.c.batch).scalar_subquery().label("title")
    return sa.select(
        *(tasks.c[name] for name in ("seq", "id", "desktop", "spelling", "state", "result", *_DETAILS)), title
    )


def _in_state(state: str | None) -> sa.ColumnElement[bool]:
    if state == "problems":
        return sa.and_(tasks.c.state == "finished", tasks.c.status.not_in(("succeeded", "cancelled")))
    if state in ("unknown", "succeeded", "cancelled"):
        return sa.and_(tasks.c.state == "finished", tasks.c.status == state)
    if state == "repaired":  # as text, since a server that is not UTF-8 cannot look inside JSON that has an accent
        return sa.cast(tasks.c.result, sa.Text).contains('"repair": "')
    return sa.true() if state is None else tasks.c.state == state


def _has_word(word: str) -> sa.ColumnElement[bool]:
    """Return the condition that a task has this in its id, title, values or result."""
    spellings = {json.dumps(each)[1:-1] for each in (word, word.lower(), word.upper(), word.capitalize())}
    stored = [sa.cast(column, sa.Text) for column in (tasks.c.id, tasks.c.params, tasks.c.result)]
    titled = sa.select(batches.c.id).where(batches.c.title.icontains(one_line(word), autoescape=True))
    held = (column.icontains(each, autoescape=True) for column in stored for each in spellings)
    return sa.or_(tasks.c.batch.in_(titled), *held)


def _task(row: DatabaseRow) -> dict[str, Any]:
    first = {"id": row.id, "desktop": row.spelling or row.desktop, "state": row.state, "result": row.result}
    return first | {name: getattr(row, name) for name in ("title", *_DETAILS)} | {"params": sealing.masked(row.params)}


def _counts(connection: sa.Connection, scope: list[sa.ColumnElement[bool]]) -> dict[str, Any]:
    grouped = sa.select(tasks.c.state, tasks.c.status, sa.func.count()).where(*scope).group_by("state", "status")
    states, statuses = Counter[str](), dict[str, int]()
    for state, ending, count in connection.execute(grouped):
        states[state] += count
        if ending:
            statuses[ending] = count
    return {state: states[state] for state in STATES} | {"statuses": statuses}


def _workers_and_desktops(database: Database, connection: sa.Connection) -> dict[str, Any]:
    known = connection.execute(sa.select(workers, (database.now - workers.c.seen).label("age")).order_by("name")).all()
    owned = connection.execute(sa.select(desktops).where(desktops.c.worker.is_not(None)).order_by("key")).all()
    busy = dict(connection.execute(sa.select(tasks.c.desktop, tasks.c.id).where(tasks.c.state.in_(BEGUN))).all())
    troubles = {worker.name: worker.troubles for worker in known}
    sizes = Counter(desktop.worker for desktop in owned)
    return {
        "workers": [
            {
                "name": worker.name,
                "state": "silent"
                if worker.age > LEASE_SECONDS and worker.state in ("working", "draining")
                else worker.state,
                "seconds_since_seen": round(worker.age, 1),
                "desktops": sizes[worker.name],
            }
            for worker in known
            if sizes[worker.name] or (worker.state == "working" and worker.age <= LEASE_SECONDS)
        ],
        "desktops": [
            {
                "name": desktop.key,
                "pool": desktop.pool,
                "worker": desktop.worker,
                "task": busy.get(desktop.key),
                "trouble": troubles.get(desktop.worker, {}).get(desktop.key),
            }
            for desktop in owned
        ],
    }
