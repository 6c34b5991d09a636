"""What a person can ask of the fleet from any machine. Orders are rows in the database, which workers look for."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from deskhand.core.errors import UsageError
from deskhand.core.events import Answer
from deskhand.core.outcomes import RunResult, Status
from deskhand.fleet.database import Database
from deskhand.fleet.names import is_relative
from deskhand.fleet.status import LEASE_SECONDS, named
from deskhand.fleet.tables import BEGUN, DatabaseRow, batches, desktops, tasks, workers

NO_QUESTION = {"question": None, "picture": None}
UNDEALT = {"desktop": None, "workflow": None}


def ending(result: RunResult) -> dict[str, Any]:
    """Return a finished task's columns."""
    return {"state": "finished", "status": result.status, "result": result.to_dict(), **NO_QUESTION}


def without_run(status: Status, error: str, run_dir: str | None = None) -> RunResult:
    """Return the result of a task whose run never began, or cannot be read."""
    run_id = (run_dir or "").replace("\\", "/").rpartition("/")[2]
    return RunResult(status=status, error=error, run_id=run_id, run_dir=run_dir or "")


def cancel(database: Database, name: str) -> tuple[int, int]:
    """Cancel tasks. Return how many were taken out of the queue, and how many runs were told to stop."""
    from deskhand.fleet.queues import Queues

    with database.writing() as connection:
        chosen = tasks.update().where(named(connection, name))
        cancelled = ending(without_run("cancelled", "It was cancelled before it began."))
        dropping = chosen.where(tasks.c.state == "queued").values(cancelled).returning(tasks.c.workflow)
        dropped = connection.scalars(dropping).all()
        stopping = connection.execute(chosen.where(tasks.c.state.in_(BEGUN)).values(cancel=True)).rowcount
    Queues(database).drop([workflow for workflow in dropped if workflow])
    return len(dropped), stopping


def answer(database: Database, task: str, word: Answer, request: str | None = None) -> dict[str, Any]:
    """Answer a waiting task, and return its question. The answer names that, so a late yes approves no other."""
    with database.writing() as connection:
        named(connection, task)
        one = tasks.c.id == task
        found = connection.execute(sa.select(tasks.c.state, tasks.c.question).where(one).with_for_update()).first()
        if not found:
            raise UsageError(f"{task} is all the rows of a file. Give one row's id, such as {task}-1.")
        if found.state != "waiting":
            raise UsageError(f"The task {task} is not waiting for approval. It is {found.state}.")
        question: dict[str, Any] = found.question
        if request not in (None, question["id"]):
            raise UsageError(f"The task {task} has gone on, and now waits on another action.")
        given = {"id": question["id"], "answer": word}
        connection.execute(tasks.update().where(one).values(state="running", answer=given, **NO_QUESTION))
    return question


def forget(database: Database, days: float) -> int:
    """Delete what was submitted at least so long ago and has all finished, keys included. Returns how many tasks."""
    from deskhand.fleet.queues import Queues

    with database.writing() as connection:
        then = connection.execute(sa.select(database.now)).scalar_one() - days * 86_400
        unfinished = sa.select(tasks.c.batch).where(tasks.c.state != "finished")
        old = sa.select(batches.c.id).where(batches.c.submitted <= then, batches.c.id.not_in(unfinished))
        count = connection.execute(tasks.delete().where(tasks.c.batch.in_(old), tasks.c.state == "finished")).rowcount
        connection.execute(batches.delete().where(~sa.exists().where(tasks.c.batch == batches.c.id)))
    Queues(database).forget(datetime.fromtimestamp(max(then, 0), UTC))
    return count


def hand_over(
    database: Database, lost: str, to: str | None, notify: Callable[[str], object] = lambda _: None
) -> dict[str, list[str]]:
    """Move a lost worker's desktops. Return them, and the tasks that are now `unknown`.

    With no `to`, any worker may take the desktops.
    """
    if lost == to:
        raise UsageError("Give another worker after --to.")
    with database.reading() as connection:
        first = _worker(database, connection, lost)
        if to is not None:
            _check_heir(connection, first, _worker(database, connection, to))
    # A worker that is only cut off from the database needs this long to notice, and to stop its input.
    deadline = time.monotonic() + (LEASE_SECONDS - first.age if first.process else 0)
    if deadline > time.monotonic() + 1:
        notify(f"Making sure that {lost} is silent, for up to {LEASE_SECONDS} s.")
    while True:
        with database.writing() as connection:
            if _worker(database, connection, lost, lock=True).seen != first.seen:
                raise UsageError(f"The worker {lost} is alive. Stop it first: SIGTERM lets its runs finish.")
            if time.monotonic() >= deadline:
                return _move(database, connection, lost, to)
        time.sleep(0.5)


def _check_heir(connection: sa.Connection, lost: DatabaseRow, heir: DatabaseRow) -> None:
    if heir.state != "working" or heir.age > LEASE_SECONDS:
        raise UsageError(f"The worker {heir.name} is not at work. Start it, or leave out --to.")
    if heir.machine.partition("/")[0] != lost.machine.partition("/")[0]:
        for key in filter(is_relative, connection.scalars(sa.select(desktops.c.key).filter_by(worker=lost.name))):
            raise UsageError(f"{key} would be another screen on the machine of {heir.name}. Leave out --to.")


def _worker(database: Database, connection: sa.Connection, name: str, *, lock: bool = False) -> DatabaseRow:
    query = sa.select(workers, (database.now - workers.c.seen).label("age")).where(workers.c.name == name)
    if not name.isprintable() or not (found := connection.execute(query.with_for_update() if lock else query).first()):
        raise UsageError(f"There is no worker {name[:100]!r}. `deskhand fleet status` lists them.")
    return found


def _move(database: Database, connection: sa.Connection, lost: str, to: str | None) -> dict[str, list[str]]:
    connection.execute(workers.update().filter_by(name=lost).values(state="lost", process=None, troubles={}))
    moving = desktops.update().filter_by(worker=lost).values(worker=to, handed=to is not None)
    moved = sorted(connection.scalars(moving.returning(desktops.c.key)))
    theirs = tasks.c.desktop.in_(moved)
    begun = sa.select(tasks.c.id, tasks.c.run_dir).where(theirs, tasks.c.state.in_(BEGUN))
    cut_off = connection.execute(begun.with_for_update()).all()
    for task in cut_off:
        why = f"The worker {lost} was lost with this in progress. Look at the desktop to see how far it got."
        unknown = ending(without_run("unknown", why, task.run_dir))
        connection.execute(tasks.update().filter_by(id=task.id).values(**unknown, acted=database.now))
    connection.execute(tasks.update().where(theirs, tasks.c.state == "queued", tasks.c.pool.is_not(None)), UNDEALT)
    return {"desktops": moved, "unknown": [task.id for task in cut_off]}
