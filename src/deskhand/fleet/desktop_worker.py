"""One desktop of a worker, carrying out one task at a time.

DBOS repeats a step that was cut off, so `perform` may be called any number of times for one task. What it does
depends on the task's `run_dir`, which is committed before any input is sent:

    not set                           start a run
    set, and the journal has ended    record that result
    set, and the journal was cut off  go on from there: nothing in it is sent again
    set, and no such journal here     `unknown`
"""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic

from deskhand.api.run import Run
from deskhand.api.setup import Setup
from deskhand.control.claim import claim
from deskhand.core.actions import Type
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.events import Answer
from deskhand.core.outcomes import Halt, RunResult, Status, Value
from deskhand.core.text import one_line, printable
from deskhand.desktops.base import Desktop
from deskhand.fleet.jobs import Fenced, FencedRoutine, make_job, open_submission, stopped_row
from deskhand.fleet.names import desktop_key, tokens_in
from deskhand.fleet.orders import without_run
from deskhand.fleet.retrying import persist
from deskhand.fleet.submission import scrubber
from deskhand.fleet.tables import DatabaseRow
from deskhand.fleet.worker_store import WorkerStore
from deskhand.routines import flow
from deskhand.rows import rules
from deskhand.runs import pruning
from deskhand.runs.files import require_room
from deskhand.runs.frames import TileStore
from deskhand.runs.timeline import Timeline
from deskhand.safety.approval import ApprovalRequest, whole_text
from deskhand.safety.credentials import Destination, Store, resolve
from deskhand.safety.secrets import PLACEHOLDER
from deskhand.settings import Options
from deskhand.vision.marks import masked

TRY_AGAIN_SECONDS = 5
"""Between attempts to open a desktop. VNC servers lock out a client that fails quickly and often."""
LONGEST_REST = 60
MAX_PICTURE = 8 << 20
_ROOM = 16 << 20
"""Bytes that must be free for a task to begin."""


@dataclass(frozen=True)
class WorkerContext:
    """What a worker's desktops share."""

    store: WorkerStore
    options: Options
    patience: float
    """Seconds that a task waits for its own desktop to answer."""
    allow_checks: bool
    say: Callable[[str], object]
    closing: asyncio.Event = field(default_factory=asyncio.Event)


class Unavailable(DeskhandError):
    """The desktop cannot take a task now. Nothing was sent."""


class Postponed(Exception):
    """The worker is closing. The task stays as it is, for the next one."""


class DesktopWorker:
    def __init__(
        self, context: WorkerContext, key: str, route: str | None, pool: str | None, password: str | None
    ) -> None:
        self.key, self.pool, self._route, self._password = key, pool, route, password
        self._context, self._store, self._env = context, context.store, context.options.get("env") or {}
        self._scrub = scrubber(self._env).redact
        self.busy = asyncio.Lock()
        self.run: Run | None = None
        self.trouble: str | None = None
        self._task: DatabaseRow | None = None
        self._question: tuple[str, asyncio.Future[Answer]] | None = None
        self._telling = asyncio.Lock()
        self._writes: set[asyncio.Task[None]] = set()
        self._halts, self._rests, self._rest_until = 0, 0, 0.0
        self._set_up: tuple[str, dict[str, Value]] | None = None
        """The submit whose `setup` this desktop has had last, and what that read."""
        self._uncleaned: Path | None = None
        """The run whose `cleanup` has failed here."""
        self._halted_run: str | None = None
        """The last that sent input here, if it did not succeed. The next row looks at what it left."""
        self._tiles = TileStore()

    @property
    def free(self) -> bool:
        return not self.busy.locked() and monotonic() >= self._rest_until

    def hear(self, order: DatabaseRow) -> None:
        if self.run and self._task and self._task.id == order.id:
            if order.cancel:
                self.run.stop("It was cancelled.")
            elif self._question and order.answer and order.answer["id"] == self._question[0]:
                with contextlib.suppress(asyncio.InvalidStateError):
                    self._question[1].set_result(order.answer["answer"])

    async def perform(self, task: DatabaseRow) -> None:
        """Carry out a task until it has finished, or has gone back to its pool. Call it holding `busy`."""
        self._task = task
        try:
            result, timeline = await self._outcome(task)
        except Unavailable as why:
            self._rest(str(why))
            await persist(self._store.give_back, task)
            return
        finally:
            self._task = self.run = None
        result = self._fit_to_store(result, timeline)
        acted = rules.has_acted(timeline) if timeline else task.run_dir is not None
        await persist(self._store.finish, task, result, acted=acted)
        self._release_runs(task, result, acted=acted)
        self._context.say(f"{task.id} on {self.key}: {result.status}. {one_line(result.error or '', 300)}".strip())
        self._halts = 0 if result.success else self._halts + (result.status in ("error", "drift"))
        if result.success:
            self.trouble, self._rests = None, 0
        elif self._halts >= rules.HALTS_IN_A_ROW and task.pool:
            self._rest(f"{self._halts} tasks in a row have halted here. The last: {result.error}")

    def _release_runs(self, task: DatabaseRow, result: RunResult, *, acted: bool) -> None:
        """Let the runs be pruned that neither the database nor the next row needs any longer."""
        unneeded: list[str | None] = [result.run_dir] if result.success or not acted else []
        if acted:
            unneeded += [self._halted_run, task.halted_before]
            self._halted_run = None if result.success else result.run_dir
        for run_dir in filter(None, unneeded):
            pruning.release(Path(run_dir))

    async def _outcome(self, task: DatabaseRow) -> tuple[RunResult, Timeline | None]:
        timeline = None
        if task.run_dir:
            try:
                timeline = await asyncio.to_thread(Timeline.read, Path(task.run_dir))
            except UsageError as error:
                return without_run("unknown", f"It had begun, and its journal is not here. {error}", task.run_dir), None
            if timeline.result:
                return timeline.result, timeline
            if task.cancel:
                ending = stopped_row("It was cancelled while its worker was down.", timeline)
                return _halted(ending.status, str(ending.reason), timeline), timeline
            if self.key == "sandbox" and rules.has_acted(timeline):
                return _halted("unknown", "It was cut off, and its sandbox ended with the worker.", timeline), timeline
        try:
            return await self._attempt(task)
        except Postponed:
            raise
        except Exception as error:
            if isinstance(error, Unavailable) and task.pool and not timeline:
                raise
            logging.getLogger("deskhand").debug("The task %s failed", task.id, exc_info=error)
            why = str(error) if isinstance(error, DeskhandError) else f"{type(error).__name__}: {error}"
            timeline = self.run.timeline if self.run else timeline
            if timeline and timeline.result:  # it ended, and only its reports failed
                return timeline.result, timeline
            if timeline and rules.has_acted(timeline):
                return _halted("unknown", f"It was cut off, and cannot go on. {why}", timeline), timeline
            return without_run("error", f"{why} Nothing was sent.", task.run_dir), timeline

    async def _attempt(self, task: DatabaseRow) -> tuple[RunResult, Timeline]:
        context, deadline = self._context, monotonic() + self._context.patience
        while True:
            try:
                return await self._run(task)
            except Unavailable as why:
                self.trouble = self._scrub(str(why))
                if (task.pool and not task.run_dir) or monotonic() >= deadline:
                    raise
            await asyncio.sleep(min(TRY_AGAIN_SECONDS, deadline - monotonic()))
            if context.closing.is_set():
                raise Postponed

    async def _run(self, task: DatabaseRow) -> tuple[RunResult, Timeline]:
        context, target = self._context, await asyncio.to_thread(self._target)
        self._scrub = scrubber(self._env, target.password, *tokens_in(target.address)).redact
        # `sandbox` stands in for the desktop, which has been resolved already.
        options: Options = {**context.options, "desktop": "sandbox", "approver": self._approve}
        stored, fence = await persist(self._store.submission, task.batch), functools.partial(self._commit_run, task)
        job, setup = await asyncio.to_thread(
            make_job, stored, task.params, options, fence, allow_checks=context.allow_checks, resumed=bool(task.run_dir)
        )
        setup = replace(setup, target=target, tiles=self._tiles)
        async with contextlib.AsyncExitStack() as stack:
            try:
                require_room(setup.settings["runs_dir"], _ROOM)  # or every task in the queue would end as an error
                held = await stack.enter_async_context(setup.open())
                stack.enter_context(claim(held[0], f"the fleet's task {task.id}"))
                if isinstance(job, FencedRoutine) and not task.run_dir:
                    await self._make_way(task, job, stored, held[0], setup)
            except (DeskhandError, Halt) as error:
                await job.close()
                raise Unavailable(str(error)) from None
            self.trouble = None
            result, timeline = await self._start_run(task, job, replace(setup, held=held))
        self._note_screen(task, stored, result)
        return result, timeline

    async def _make_way(
        self, task: DatabaseRow, job: FencedRoutine, stored: str, desktop: Desktop, setup: Setup
    ) -> None:
        """Tell the job what to play before its steps. Raises `Halt` if an unfinished row is in its way."""
        work, routine = open_submission(stored)
        assert routine
        known = self._set_up[1] if self._set_up and self._set_up[0] == task.batch else None
        unfinished = (
            None if self.key == "sandbox" else self._uncleaned or (task.halted_before and Path(task.halted_before))
        )
        frame = masked(await desktop.frame(), setup.policy.masks)
        before = await asyncio.to_thread(
            rules.before_row,
            routine,
            unfinished,
            frame,
            setup.reader(),
            set_up=known is not None,
            keep_going=work.keep_going,
        )
        job.come_after(before, known or {})

    def _note_screen(self, task: DatabaseRow, stored: str, result: RunResult) -> None:
        """Remember what the next task will find. Each has a sandbox of its own."""
        routine, known = open_submission(stored)[1], self._set_up[1] if self._set_up else {}
        self._uncleaned = Path(result.run_dir) if result.halted_in in ("cleanup", "recovery") else None
        if not routine or result.halted_in == "setup" or self.key == "sandbox":
            self._set_up = None
        elif not result.halted_in or result.halted_in == "cleanup":
            read = {**known, **(result.values or {})}
            self._set_up = task.batch, {name: read[name] for name in flow.reads(routine.setup) if name in read}

    async def _commit_run(self, task: DatabaseRow, folder: Path) -> None:
        pruning.protect(folder)
        if not await persist(self._store.begin, task, str(folder)):
            raise Halt("cancelled", "It was cancelled.")

    async def _start_run(self, task: DatabaseRow, job: Fenced, setup: Setup) -> tuple[RunResult, Timeline]:
        if self._context.closing.is_set():
            await job.close()
            raise Postponed
        self.run = run = Run(job, setup, resume=Path(task.run_dir) if task.run_dir else None)
        return await run.result(), run.timeline

    def _target(self) -> Destination:
        try:
            if self._route is not None:
                return resolve(self._route, self._password, self._env)
            for entry in Store(self._env).list():
                if "://" in entry.address and desktop_key(entry.address) == self.key:
                    return resolve(entry.name, None, self._env)
        except UsageError as error:
            raise Unavailable(str(error)) from None
        raise Unavailable(f"The address of {self.key} has a token. Store it on this worker: deskhand credentials set")

    def _rest(self, why: str) -> None:
        """Leave this desktop out of its pool, for longer each time. Tasks that name it still come."""
        seconds = min(TRY_AGAIN_SECONDS * 2 ** min(self._rests, 10), LONGEST_REST)
        self.trouble, self._rests, self._rest_until = one_line(self._scrub(why)), self._rests + 1, monotonic() + seconds
        self._context.say(f"{self.key} is left out of its pool for {seconds} s. {self.trouble}")

    async def _approve(self, request: ApprovalRequest) -> Answer:
        task, run, action = self._task, self.run, request.action
        assert task and run
        words = {"action": str(action), "text": whole_text(action), "reason": request.reason, "risk": request.risk}
        question = {name: value and printable(self._scrub(value)) for name, value in words.items()}
        # Once a secret has been typed, the screen may show it.
        typed = [step.action.text for step in run.timeline.history if isinstance(step.action, Type)]
        is_safe = not any(map(PLACEHOLDER.search, typed)) and request.frame.stat().st_size <= MAX_PICTURE
        picture = await asyncio.to_thread(request.frame.read_bytes) if is_safe else None
        self._question = request.id, asyncio.get_running_loop().create_future()
        self._context.say(f"{task.id} on {self.key} waits for approval to {one_line(str(question['action']), 200)}")
        self._tell(lambda: self._store.ask(task, question | {"id": request.id, "picture": is_safe}, picture))
        try:
            return await self._question[1]
        finally:
            self._tell(lambda: self._store.withdraw(task))

    def _tell(self, write: Callable[[], None]) -> None:
        """Write to the database in order, even if the question is cancelled meanwhile, as one answered here is."""

        async def write_in_turn() -> None:
            async with self._telling:
                with contextlib.suppress(DeskhandError):
                    await persist(write)

        self._writes.add(running := asyncio.create_task(write_in_turn()))
        running.add_done_callback(self._writes.discard)

    def _fit_to_store(self, result: RunResult, timeline: Timeline | None) -> RunResult:
        def clean(text: str | None) -> str | None:
            return text and self._scrub(text)

        values = result.values and {n: self._scrub(v) if isinstance(v, str) else v for n, v in result.values.items()}
        changes = {"answer": clean(result.answer), "error": clean(result.error), "values": values}
        last = timeline and (timeline.cut_off or (timeline.history[-1] if timeline.history else None))
        if (
            result.status in ("cancelled", "unknown", "error")
            and last
            and last.outcome == "unknown"
            and last.action.sends_input
        ):
            changes["error"] = f"{changes['error']} Its last action may or may not have happened."
        return result.model_copy(update=changes)


def _halted(status: Status, why: str, timeline: Timeline) -> RunResult:
    return without_run(status, why, str(timeline.folder)).model_copy(
        update={"steps": timeline.steps, "usage": timeline.usage}
    )
