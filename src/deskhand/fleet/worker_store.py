"""A worker's dealings with the database. Methods block, and each is safe to repeat if its reply was lost.

Each transaction begins by renewing the worker's row, and fails if `handover` has taken that away. So a worker that was
given up for lost can begin nothing and overwrite nothing.
"""

import contextlib
import secrets
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.outcomes import RunResult
from deskhand.fleet.database import Database
from deskhand.fleet.names import is_relative
from deskhand.fleet.orders import NO_QUESTION, UNDEALT, ending
from deskhand.fleet.queues import Queues, new_workflow_id
from deskhand.fleet.tables import BEGUN, DatabaseRow, batches, desktops, tasks, workers

_HAS_WORK = sa.exists().where(tasks.c.desktop == desktops.c.key, tasks.c.state.in_(("queued", *BEGUN)))


class HandedOver(DeskhandError):
    """This worker's desktops have been handed over."""


@dataclass(frozen=True, order=True)
class OfferedDesktop:
    """A desktop that a worker can drive. The fields are those of its row."""

    key: str
    address: str
    route: str | None
    pool: str | None


@dataclass(frozen=True)
class Assignments:
    """What the database has for a worker."""

    desktops: Sequence[DatabaseRow]
    """`key`, `route`, `pool` and `has_work` of each that is this worker's."""
    orders: Sequence[DatabaseRow]
    """`id`, `desktop`, `cancel` and `answer` of each task in progress on them."""


class WorkerStore:
    def __init__(self, database: Database, name: str, machine: str) -> None:
        self.name, self.executor = name, f"{name}@{machine}"
        self.queues = Queues(database)
        self._database, self._machine, self._process = database, machine, secrets.token_hex(8)
        self._mine = sa.select(desktops.c.key).where(desktops.c.worker == name)

    def join(self, offers: Sequence[OfferedDesktop], is_running: Callable[[str], bool]) -> list[str]:
        """Take the desktops. Returns why some could not be taken.

        `is_running` tells of another worker of this machine. One of another machine counts as alive until it says
        that it has stopped, or a person says that it is lost.
        """
        database, wanted = self._database, [offer.key for offer in offers]
        with database.writing() as connection:
            me = {"machine": self._machine, "process": self._process, "state": "working", "troubles": {}}
            free = sa.or_(workers.c.machine == self._machine, workers.c.process.is_(None))
            signing = database.insert(workers).values(name=self.name, seen=database.now, **me)
            signing = signing.on_conflict_do_update(
                index_elements=["name"], set_=me | {"seen": database.now}, where=free
            )
            if not connection.scalar(signing.returning(workers.c.name)):
                raise UsageError(f"Another machine has a worker named {self.name}. {_if_lost(self.name)}")
            dropped = sa.and_(desktops.c.worker == self.name, ~desktops.c.handed, desktops.c.key.not_in(wanted))
            connection.execute(desktops.update().where(dropped).values(worker=None, pool=None))
            taken = [self._take(connection, offer, is_running) for offer in sorted(offers)]
            refusals = [why for why in taken if why]
            if refusals and not connection.scalar(self._mine.limit(1)):
                raise UsageError(refusals[0])
        return refusals

    def leave(self) -> None:
        with self._renewed() as connection:
            dealt = sa.and_(tasks.c.desktop.in_(self._mine), tasks.c.state == "queued", tasks.c.pool.is_not(None))
            connection.execute(tasks.update().where(dealt), UNDEALT)
            connection.execute(workers.update().filter_by(name=self.name).values(state="stopped", process=None))

    def beat(self, state: str, troubles: Mapping[str, str]) -> Assignments:
        with self._renewed(state=state, troubles=troubles) as connection:
            orders = sa.select(tasks.c.id, tasks.c.desktop, tasks.c.cancel, tasks.c.answer)
            return Assignments(
                connection.execute(
                    self._mine.add_columns(desktops.c.route, desktops.c.pool, _HAS_WORK.label("has_work"))
                ).all(),
                connection.execute(orders.where(tasks.c.state.in_(BEGUN), tasks.c.worker == self.name)).all(),
            )

    def deal(self, pool: str, free: Collection[str]) -> list[str]:
        """Give the pool's next tasks to those of these desktops that have none. Returns the ones that got one."""
        undealt = sa.select(tasks.c.id).filter_by(desktop=None, state="queued", pool=pool).order_by(tasks.c.seq)
        with self._database.reading() as connection:
            if not connection.scalar(undealt.limit(1)):
                return []
        with self._renewed() as connection:
            candidates = self._mine.where(desktops.c.key.in_(free), ~_HAS_WORK).with_for_update(skip_locked=True)
            idle = connection.scalars(candidates).all()
            dealt = connection.scalars(undealt.limit(len(idle)).with_for_update(skip_locked=True)).all() if idle else []
            for desktop, task in zip(idle, dealt, strict=False):
                workflow = new_workflow_id()
                connection.execute(tasks.update().filter_by(id=task).values(desktop=desktop, workflow=workflow))
                self.queues.enqueue(connection, desktop, workflow, task, 0)
        return list(idle[: len(dealt)])

    def reclaim(self, keys: Collection[str]) -> None:
        with self._renewed():  # a dismissed worker must not take workflows from its heir
            pass
        self.queues.reclaim(keys, self.executor)

    def fetch(self, task: str, workflow: str) -> DatabaseRow | None:
        """Return a task, or None if this workflow has nothing left to do.

        Its `halted_before` is the folder of the run before it on that desktop, if that is a halted row of its file.
        """
        last = tasks.alias()
        halted = sa.case((sa.and_(last.c.batch == tasks.c.batch, last.c.status != "succeeded"), last.c.run_dir))
        before = sa.select(halted).where(last.c.desktop == tasks.c.desktop, last.c.acted.is_not(None))
        halted_before = (
            before.order_by(last.c.acted.desc()).limit(1).correlate(tasks).scalar_subquery().label("halted_before")
        )
        with self._database.reading() as connection:
            return connection.execute(sa.select(tasks, halted_before).where(*_open(task, workflow))).first()

    def submission(self, batch: str) -> str:
        with self._database.reading() as connection:
            return str(connection.scalar(sa.select(batches.c.work).where(batches.c.id == batch)))

    def begin(self, task: DatabaseRow, run_dir: str) -> bool:
        """Commit a task to a run's folder. It can then only go on from that journal, and never starts afresh."""
        same_run = sa.or_(tasks.c.run_dir.is_(None), tasks.c.run_dir == run_dir)
        values = {"state": "running", "worker": self.name, "run_dir": run_dir, "answer": None, **NO_QUESTION}
        return self._change(task, values, same_run, ~tasks.c.cancel)

    def ask(self, task: DatabaseRow, question: Mapping[str, Any], picture: bytes | None) -> None:
        unanswered = sa.or_(tasks.c.answer.is_(None), tasks.c.answer["id"].as_string() != question["id"])
        self._change(task, {"state": "waiting", "question": question, "picture": picture}, unanswered)

    def withdraw(self, task: DatabaseRow) -> None:
        self._change(task, {"state": "running", **NO_QUESTION})

    def give_back(self, task: DatabaseRow) -> None:
        self._change(task, UNDEALT, tasks.c.state == "queued")

    def finish(self, task: DatabaseRow, result: RunResult, *, acted: bool) -> None:
        self._change(task, ending(result) | {"worker": self.name, "acted": self._database.now if acted else None})

    def _change(self, task: DatabaseRow, values: Mapping[str, Any], *conditions: sa.ColumnElement[bool]) -> bool:
        with self._renewed() as connection:
            if not connection.scalar(self._mine.where(desktops.c.key == task.desktop)):
                raise HandedOver(f"Another worker has taken {task.desktop}, so {self.name} has stopped.")
            changing = tasks.update().where(*_open(task.id, task.workflow), *conditions).values(**values)
            return connection.execute(changing).rowcount > 0

    @contextlib.contextmanager
    def _renewed(self, **values: object) -> Iterator[sa.Connection]:
        with self._database.writing() as connection:
            me = workers.update().filter_by(name=self.name, process=self._process)
            if not connection.execute(me.values(seen=self._database.now, **values)).rowcount:
                raise HandedOver(f"The desktops of {self.name} have been handed over, so it has stopped.")
            yield connection

    def _take(self, connection: sa.Connection, offer: OfferedDesktop, is_running: Callable[[str], bool]) -> str | None:
        key, address = offer.key, offer.address
        self._database.lock_desktop(connection, key)
        nearby = workers.c.machine == self._machine if is_relative(address) else sa.true()
        same = sa.or_(desktops.c.key == key, sa.and_(desktops.c.address == address, nearby))
        owners = sa.select(desktops.c.key, workers).join(workers, workers.c.name == desktops.c.worker).where(same)
        others = connection.execute(owners.where(workers.c.name != self.name)).all()
        for other in others:
            if other.process and other.machine != self._machine:
                return f"{key} belongs to the worker {other.name}. {_if_lost(other.name)}"
            if other.process and is_running(other.name):
                return f"{key} belongs to the worker {other.name}, which is running."
        connection.execute(desktops.update().where(desktops.c.key.in_([o.key for o in others])).values(worker=None))
        mine = asdict(offer) | {"worker": self.name, "handed": False}
        connection.execute(desktops.update().filter_by(key=key).values(mine))
        unowned = sa.select(desktops.c.key).where(desktops.c.worker.is_(None))
        aliases = connection.scalars(unowned.where(desktops.c.key.in_([address, *(o.key for o in others)]))).all()
        self._adopt(connection, key, aliases)
        return None

    def _adopt(self, connection: sa.Connection, key: str, aliases: Sequence[str]) -> None:
        """Move here the tasks that were queued under another name of this desktop, before any worker knew of that."""
        strays = sa.select(tasks.c.id, tasks.c.seq).where(tasks.c.desktop.in_(aliases), tasks.c.state != "finished")
        for task in connection.execute(strays.with_for_update()).all():
            workflow = new_workflow_id()
            connection.execute(tasks.update().filter_by(id=task.id).values(desktop=key, workflow=workflow))
            self.queues.enqueue(connection, key, workflow, task.id, task.seq)


def _open(task: str, workflow: str) -> tuple[sa.ColumnElement[bool], ...]:
    return tasks.c.id == task, tasks.c.workflow == workflow, tasks.c.state != "finished"


def _if_lost(worker: str) -> str:
    return f"If its machine is lost, run: deskhand fleet handover {worker}"
