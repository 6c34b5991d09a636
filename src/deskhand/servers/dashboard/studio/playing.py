"""Play the routine that is being edited: one step, from a step on, or once for each row of a file."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from starlette.concurrency import run_in_threadpool

from deskhand.api.routines import PlayOptions, batch, start_routine
from deskhand.api.rows import Verdict
from deskhand.api.run import Run
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.events import Event, Halted, Reached, Started
from deskhand.core.outcomes import RunResult, Value
from deskhand.routines import Routine, flow, steps, template
from deskhand.rows.ledger import describe
from deskhand.rows.results import RowResult, RowsResult
from deskhand.servers.dashboard.studio.outline import StepNode
from deskhand.settings import Options

MOST_ROWS_SHOWN = 200
"""Of those that succeeded, and as many of the others."""
_FIRST_ROWS = 20
"""Of a table that was read."""


class EditorPlayback:
    """One start, and what the page is told of it. It follows a batch as `api.rows` expects."""

    def __init__(self, options: Options, secrets: Mapping[str, str], env: Mapping[str, str]) -> None:
        """Prepare a start. `secrets` are for it alone, in place of those in the environment or the keyring."""
        given = {f"DESKHAND_SECRET_{name}": value for name, value in secrets.items() if value}
        self._options: Any = {**options, "on_event": self._hear, "env": {**env, **given}}
        self.stop: Callable[[str], None] = lambda _: None
        self.task: asyncio.Task[None] | None = None
        self.read: dict[str, Value] = {}
        self._state: dict[str, Any] = {"going": True, "run": None, "at": None, "halted": None, "result": None}
        self._counts, self._notices = Counter[str](), list[str]()
        self._rows = {success: deque[dict[str, Any]](maxlen=MOST_ROWS_SHOWN) for success in (True, False)}
        self._verdict: asyncio.Future[Verdict] | None = None

    @property
    def is_going(self) -> bool:
        return bool(self._state["going"])

    @property
    def asks(self) -> bool:
        return bool(self._state.get("question"))

    def state(self) -> dict[str, Any]:
        rows = sorted([*self._rows[True], *self._rows[False]], key=lambda row: row["row"])
        return self._state | {"rows": rows, "counts": dict(self._counts), "notices": list(self._notices)}

    async def play(self, routine: Routine, values: Mapping[str, str], first: int | None = None) -> Run:
        """Begin a run. Of `values`, those that the routine has no use for are left out."""
        skipped = flow.reads([*routine.setup, *routine.steps[: first - 1]]) if first and first > 1 else []
        given = {name: value for name, value in values.items() if name in routine.params or name in skipped}
        run = await start_routine(routine, given, **cast(PlayOptions, self._options | {"from_step": first}))
        self.stop, self.task = run.stop, asyncio.create_task(self._see_through(run.result))
        return run

    async def play_rows(self, routine: Routine, values: Mapping[str, str], file: Path, **more: bool) -> None:
        rows = await run_in_threadpool(lambda: batch(routine, values, file, self, **self._options | more))
        self._state |= {"file": file.name, "total": 0}
        self.stop, self.task = rows.stop, asyncio.create_task(self._see_through(rows.finish))

    def answer(self, row: int, verdict: Verdict) -> None:
        """Say what becomes of a row that may have been entered already."""
        if not self._verdict or self._verdict.done() or self._state["question"]["row"] != row:
            raise UsageError("That row is no longer being asked about.")
        self._verdict.set_result(verdict)

    def notice(self, message: str) -> None:
        self._notices.append(message)

    def starting(self, count: int, total: int) -> None:
        self._state["total"] = count

    def ended(self, result: RowResult) -> None:
        row = _row(result)
        self._counts[row["status"]] += 1
        self._rows[result.success].append(row)

    async def ask(self, result: RowResult) -> Verdict:
        self._verdict, self._state["question"] = asyncio.get_running_loop().create_future(), _row(result)
        try:
            return await self._verdict
        finally:
            self._state["question"] = None

    def _hear(self, event: Event) -> None:
        if isinstance(event, Started):
            self._state |= {"run": event.run_id, "halted": None}
        elif isinstance(event, Reached):
            self._state["at"] = {
                "section": event.at.section,
                "number": event.at.number,
                "text": f"{event.at}: {event.text}",
            }
        elif isinstance(event, Halted):
            self._state["halted"] = self._state["halted"] or self._state["at"]

    async def _see_through(self, finish: Callable[[], Any]) -> None:
        ending: dict[str, Any] = {"status": "error"}
        try:
            result: RunResult = await finish()
            self.read, ending = (
                result.values or {},
                result.model_dump(include={"status", "error", "answer", "warnings"}),
            )
            ending["tables"] = [rows[:_FIRST_ROWS] for rows in self.read.values() if rows and not isinstance(rows, str)]
            if isinstance(result, RowsResult):
                ending["results_file"] = result.results_file
                for row in (row for row in result.rows if row.status == "unknown" and row.row not in self._listed()):
                    self._rows[False].append(_row(row))
        except DeskhandError as error:
            ending["error"] = str(error)
        finally:
            self._state |= {"going": False, "at": None, "result": ending}
            self._options, self.stop = None, lambda _: None  # which held the secrets

    def _listed(self) -> set[int]:
        return {row["row"] for row in self._rows[False]}


def alone(routine: Routine, node: StepNode) -> tuple[Routine, int]:
    """Return a routine that needs no more than one of its steps does, and the number under which that is played."""
    step = next(each for at, each in routine.walk(calls=False) if at == node.at)
    inner = [each for _, each in flow.walk([step], node.at, calls=False)]
    names = [name for each in inner for name in each.names]
    loops = {each.as_ for _, each in routine.walk(calls=False) if isinstance(each, flow.ForEach)}
    if any(name.partition(".")[0] in loops for name in names) or isinstance(step, flow.ForEach):
        raise UsageError("This step works on a table's rows. Play from the step that reads the table.")
    read = set(flow.reads([step]))
    params = {name: routine.params.get(name) for name in names if name not in read and not template.is_cell(name)}
    number = node.at.path[0]
    padded = (*[steps.Method(command="ping")] * (number - 1), step)  # never played: they keep its number
    declared = {name: each for name, each in routine.declared.items() if name in params}
    return replace(routine, steps=padded, setup=(), cleanup=(), params=params, declared=declared), number


def _row(result: RowResult) -> dict[str, Any]:
    """Return a row for the page. One that was stopped after it had begun may have been entered: `unknown`."""
    status = "unknown" if result.status == "cancelled" and result.steps else result.status
    said = result.error or result.outcome or result.answer
    return {"row": result.row, "status": status, "values": describe(result.params), "said": said, "run": result.run_id}
