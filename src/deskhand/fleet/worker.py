"""A worker: takes desktops, lets DBOS hand it their tasks, and keeps in touch with the database while it works."""

import asyncio
import contextlib
import hashlib
import secrets
import socket
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from filelock import FileLock, Timeout

from deskhand.api.setup import Setup
from deskhand.api.task_job import model_for
from deskhand.core.errors import UsageError
from deskhand.core.text import count
from deskhand.core.threads import in_daemon_thread
from deskhand.fleet import heap
from deskhand.fleet.database import Database, DatabaseError, fleet_folder
from deskhand.fleet.desktop_worker import DesktopWorker, Postponed, WorkerContext
from deskhand.fleet.names import desktop_key, plain_name, route
from deskhand.fleet.queues import Executor
from deskhand.fleet.retrying import persist
from deskhand.fleet.status import LEASE_SECONDS
from deskhand.fleet.worker_store import Assignments, HandedOver, OfferedDesktop, WorkerStore
from deskhand.runs import pruning
from deskhand.runs.files import write_private
from deskhand.safety.credentials import resolve
from deskhand.settings import Options, load_settings

BEAT_SECONDS = 0.5
SILENCE_SECONDS = LEASE_SECONDS / 2
"""With no word from the database for so long, input pauses: well before anybody may hand the desktops over."""
RECLAIM_SECONDS = 5
PRUNE_SECONDS = 60
SHUTDOWN_SECONDS = 5
MAX_DESKTOPS = 1000


@dataclass(frozen=True, kw_only=True)
class WorkerSetup:
    desktops: Sequence[str]
    pool: str | None = None
    name: str | None = None
    patience: float = 10
    allow_checks: bool = False


class Worker:
    """Drives many desktops from their queues. There is one to a process, as there is of DBOS."""

    def __init__(self, plan: WorkerSetup, options: Options, say: Callable[[str], None]) -> None:
        """Join the fleet. Blocks, and raises `UsageError` for whatever is wrong with the set-up."""
        settings = load_settings(options)
        env, self._say = settings["env"], say
        age = None if settings["prune_older_than"] is None else pruning.parse_age(settings["prune_older_than"])
        self._runs_dir, self._retention = settings["runs_dir"].absolute(), (age, settings["prune_keep"])
        setup = Setup.load({**options, "desktop": "sandbox"})  # the policy and the secrets
        if options.get("provider") or options.get("model"):  # otherwise it may only ever play routines
            model_for(setup, say)
        offers = _offers(plan, settings["password"], env)
        heap.keep_small()
        self._given = {offer.key: text for text, offer in offers.items()}
        self._password, self._folder = settings["password"], fleet_folder(env)
        self._database = Database(env)
        machine = _machine(self._folder)
        self.name = plain_name(plan.name, "worker") if plan.name is not None else _name(machine, offers)
        try:
            self._lock = self._lock_of(self.name).acquire(timeout=1)
        except Timeout:
            raise UsageError(f"The worker {self.name} is running already.") from None
        self._store = WorkerStore(self._database, self.name, machine)
        for refusal in self._store.join([*offers.values()], self._is_running):
            say(f"Left out: {refusal}")
        own: Options = {**options, "env": env, "password": None, "runs_dir": self._runs_dir}
        self._context = WorkerContext(
            self._store, own | {"wait_for_person": True}, plan.patience, plan.allow_checks, say
        )
        self._desktops: dict[str, DesktopWorker] = {}
        self._stop_reason: str | None = None
        self._stopped_at = 0.0
        self._fault: Exception | None = None
        self._heard, self._away = monotonic(), False
        self._desktop_freed = asyncio.Event()

    def drain(self) -> None:
        """Begin nothing more, and end once the runs in progress have."""
        if not self._context.closing.is_set():
            self._context.closing.set()
            self._say("Draining: runs in progress will finish. Signal again to stop their input at once.")

    def stop(self, reason: str) -> None:
        self._context.closing.set()
        if not self._stop_reason:
            self._stop_reason, self._stopped_at = reason, monotonic()
        for each in self._desktops.values():
            if each.run:
                each.run.stop(reason)

    async def work(self) -> None:
        """Work until drained or stopped. Raises `HandedOver` after a handover.

        DBOS's threads and parked workflows outlive this, so the process should then end.
        """
        self._executor = Executor(self._database, self._store.executor, self._perform)
        await self._apply(await persist(self._store.beat, "working", {}))
        self._say(f"Worker {self.name} is ready, with {count(len(self._desktops), 'desktop')}.")
        duties = [asyncio.create_task(each) for each in (self._beat(), self._deal(), self._reclaim(), self._watch())]
        if self._retention != (None, None):
            duties.append(asyncio.create_task(self._prune()))
        try:
            while not self._may_end():
                for ended in (await asyncio.wait(duties, timeout=0.1))[0]:
                    ended.result()
                if self._fault:
                    raise self._fault
        except Exception as error:
            self.stop(str(error))
            while not self._may_end():
                await asyncio.sleep(0.05)
            raise
        finally:
            for duty in duties:
                duty.cancel()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SHUTDOWN_SECONDS):
                await persist(self._store.leave)

    def _may_end(self) -> bool:
        if self._stop_reason and monotonic() > self._stopped_at + SHUTDOWN_SECONDS:
            return True  # the journals have the results, and the next start records them
        return self._context.closing.is_set() and not any(each.busy.locked() for each in self._desktops.values())

    async def _perform(self, task_id: str, workflow: str) -> None:
        """Carry out a task, as DBOS's step. It returns only when this workflow has nothing left to do."""
        try:
            if not (task := await persist(self._store.fetch, task_id, workflow)):
                return
            if desktop := self._desktops.get(task.desktop):
                # A cancelled workflow frees DBOS's queue while its step may still be opening the desktop.
                async with desktop.busy:
                    if self._context.closing.is_set():
                        raise Postponed
                    await desktop.perform(task)
                if not task.pool:
                    self._executor.wake(desktop.key, eagerly=True)
                self._desktop_freed.set()
                heap.sweep()
                return
        except Postponed:
            pass
        except Exception as error:  # DBOS would record it as the workflow's end, and the task would never finish
            self._fault = self._fault or error
        await asyncio.Event().wait()  # left pending, for the desktop's next worker to recover

    async def _beat(self) -> None:
        while True:
            state = "draining" if self._context.closing.is_set() else "working"
            troubles = {key: each.trouble for key, each in self._desktops.items() if each.trouble}
            asked = monotonic()
            try:
                assigned = await in_daemon_thread(self._store.beat, state, troubles)
            except DatabaseError as error:
                self._lose_touch(str(error))
            else:
                self._heard = asked
                await self._apply(assigned)
                if self._away and monotonic() - asked < SILENCE_SECONDS:
                    self._away = False
                    self._say("The database is back.")
                    await self._pause_all(False)
            await asyncio.sleep(BEAT_SECONDS)

    async def _watch(self) -> None:
        """Pause all runs while the database is away: none could be cancelled, and a desktop may be handed over."""
        while True:
            if monotonic() - self._heard > SILENCE_SECONDS:
                self._lose_touch("The fleet's database is not answering.")
            if self._away:
                await self._pause_all(True)
            await asyncio.sleep(0.1)

    def _lose_touch(self, why: str) -> None:
        if not self._away:
            self._away = True
            self._say(f"{why.rstrip('.')}. Work is paused until it is back.")

    async def _pause_all(self, paused: bool) -> None:
        changing: list[Awaitable[None]] = [
            each.run.pause(paused)
            for each in self._desktops.values()
            if each.run and not (paused and each.run.timeline.paused)
        ]
        await asyncio.gather(*changing, return_exceptions=True)

    async def _apply(self, assigned: Assignments) -> None:
        for order in assigned.orders:
            if owner := self._desktops.get(order.desktop):
                owner.hear(order)
        if gone := self._desktops.keys() - {desktop.key for desktop in assigned.desktops}:
            raise HandedOver(f"Another worker has taken {min(gone)}, so {self.name} has stopped.")
        if new := [desktop for desktop in assigned.desktops if desktop.key not in self._desktops]:
            for desktop in new:
                await persist(self._store.queues.register, desktop.key)
                given = self._given.get(desktop.key)
                # --password was meant for the desktops that were named with it.
                way, password = (given, self._password) if given else (desktop.route, None)
                self._desktops[desktop.key] = DesktopWorker(self._context, desktop.key, way, desktop.pool, password)
                self._heard = monotonic()
                if not given:
                    self._say(f"Took over {desktop.key}.")
            self._executor.listen(self._desktops)
        for desktop in assigned.desktops:
            if (
                desktop.has_work
                and not self._desktops[desktop.key].busy.locked()
                and not self._context.closing.is_set()
            ):
                self._executor.wake(desktop.key)

    async def _deal(self) -> None:
        """Give pools' tasks to desktops as they come free, so that a slow or dead one holds up no other."""
        while True:
            self._desktop_freed.clear()
            for pool in {each.pool for each in self._desktops.values() if each.pool}:
                free = [key for key, each in self._desktops.items() if each.pool == pool and each.free]
                if free and not self._context.closing.is_set():
                    for key in await persist(self._store.deal, pool, free):
                        self._executor.wake(key, eagerly=True)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    await self._desktop_freed.wait()

    async def _reclaim(self) -> None:
        while True:
            if self._desktops and not self._away:
                await persist(self._store.reclaim, [*self._desktops])
            await asyncio.sleep(RECLAIM_SECONDS)

    async def _prune(self) -> None:
        while True:
            began = monotonic()
            try:
                pruned = await in_daemon_thread(pruning.prune, self._runs_dir, *self._retention)
                if pruned.removed:
                    self._say(f"Removed {count(len(pruned.removed), 'old run')}.")
                for name, why in list(pruned.failed.items())[:1]:
                    self._say(f"Cannot remove the run {name}: {why}.")
            except UsageError as error:
                self._say(str(error))
            await asyncio.sleep(max(PRUNE_SECONDS, 50 * (monotonic() - began)))  # a large folder, less often

    def _lock_of(self, name: str) -> FileLock:
        """Return the lock that a worker of this name holds for its life."""
        digest = hashlib.sha256(name.encode()).hexdigest()[:24]
        return FileLock(self._folder / f"{digest}.lock", mode=0o600, thread_local=False)

    def _is_running(self, name: str) -> bool:
        try:
            with self._lock_of(name).acquire(timeout=0.1):
                return False
        except Timeout:
            return True


def _offers(plan: WorkerSetup, password: str | None, env: Mapping[str, str]) -> dict[str, OfferedDesktop]:
    if len(plan.desktops) > MAX_DESKTOPS:
        raise UsageError(f"A worker takes at most {MAX_DESKTOPS:,} desktops.")
    pool = None if plan.pool is None else plain_name(plan.pool, "pool")
    offers, seen = dict[str, OfferedDesktop](), dict[str, str]()
    for text in dict.fromkeys(plan.desktops):
        key, address = desktop_key(text), desktop_key(resolve(text, password, env).address)
        if address in seen:
            raise UsageError(f"{seen[address]} is given twice, the second time as {key}. Leave one out.")
        offers[text], seen[address] = OfferedDesktop(key, address, route(text), pool), key
    return offers


def _machine(folder: Path) -> str:
    """Return this machine's name.

    It is kept with the data, since a container's host name changes. Workers that share it can see each other's locks.
    """
    path = folder / "machine"
    with FileLock(folder / "machine.lock", mode=0o600):
        if not path.exists():
            write_private(path, f"{socket.gethostname()}/{secrets.token_hex(6)}".encode())
        return path.read_text(errors="replace").strip()


def _name(machine: str, offers: Mapping[str, OfferedDesktop]) -> str:
    """Return a name for a worker. The same command gives the same name."""
    digest = hashlib.sha256(repr([machine, sorted(offer.key for offer in offers.values())]).encode()).hexdigest()
    return f"{machine.partition('/')[0].partition('.')[0][:40]}-{digest[:6]}"
