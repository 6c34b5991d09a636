"""`deskhand fleet status` and `results`."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.fleet.common import Id, open_database
from deskhand.cli.output import print_json, print_table, say, tell
from deskhand.core.errors import UsageError
from deskhand.core.text import count, one_line

if TYPE_CHECKING:
    from deskhand.fleet.database import Database

Task = Mapping[str, Any]
State = Literal["queued", "running", "waiting", "finished", "problems", "unknown", "succeeded", "cancelled", "repaired"]


def status(
    name: Annotated[str | None, Parameter(name="ID")] = None,
    /,
    *,
    state: State | None = None,
    desktop: str | None = None,
    pool: str | None = None,
    limit: int | None = None,
    before: int | None = None,
    as_json: flags.Json = False,
) -> None:
    """Show the workers, and the latest tasks.

    Parameters
    ----------
    name
        Only this task, or the rows that were submitted under this id.
    state
        Only tasks in this state. `problems` have finished, and neither succeeded nor were cancelled.
    desktop
        Only this desktop's tasks.
    pool
        Only this pool's tasks.
    limit
        How many tasks. Default: 20, or 1000 with --json.
    before
        For an earlier page: the number that the last one gave.
    """
    with open_database() as database:
        from deskhand.fleet.status import status as read

        limit = (1000 if as_json else 20) if limit is None else limit
        page = read(database, name, state=state, desktop=desktop, pool=pool, limit=limit, before=before)
        waiting = [] if as_json else read(database, name, state="waiting", desktop=desktop, pool=pool)["tasks"]
    if as_json:
        print_json(page)
        return
    if name is None:
        _print_workers(page)
    _print_tasks(page["tasks"])
    if page["earlier"]:
        say(f"For earlier tasks, add: --before {page['earlier']}", "dim")
    say(_summary(page["counts"]), "bold")
    for task in waiting:
        _print_question(task, say)


def results(
    name: Id,
    /,
    *,
    wait: bool = False,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    as_json: flags.Json = False,
) -> int:
    """Show how a task, or each row of a file, ended. Exits with 0 only if all have succeeded.

    Parameters
    ----------
    wait
        Wait until all have finished.
    output
        Also write a CSV file, with a line for each task that has finished.
    """
    with open_database() as database:
        return report(database, name, wait=wait, output=output, as_json=as_json)


def report(database: "Database", name: str, *, wait: bool, output: Path | None = None, as_json: bool) -> int:
    from deskhand.fleet import status as read

    if wait:
        _wait(database, name)
    tasks, counts = read.results(database, name), read.counts(database, name)
    success = counts["statuses"].get("succeeded") == len(tasks)
    if output:
        _write_csv(output, [task for task in tasks if task["result"]])
    if as_json:
        print_json({"id": name, "success": success, "counts": counts, "tasks": tasks})
    elif len(tasks) == 1 and (result := tasks[0]["result"]):
        say(result["status"], "bold green" if success else "bold red")
        for text in filter(None, (result["answer"], result["error"])):
            say(text)
        if result["run_dir"]:
            say(f"Record: {result['run_dir']}, on the machine of {tasks[0]['worker']}", "dim")
    else:
        _print_tasks(tasks)
        say(_summary(counts), "bold")
    return 0 if success else 1


def _wait(database: "Database", name: str) -> None:
    from deskhand.fleet import status as read
    from deskhand.fleet.database import DatabaseError

    told, asked = "", set[str]()
    while True:
        try:
            now = read.counts(database, name)
            if not (now["queued"] or now["running"] or now["waiting"]):
                return
            for task in read.status(database, name, state="waiting")["tasks"] if now["waiting"] else ():
                if task["question"]["id"] not in asked:
                    asked.add(task["question"]["id"])
                    _print_question(task, tell)
            news = _summary(now)
        except DatabaseError as error:
            news = f"{error} Trying again."
        if news != told:
            tell(told := news, "dim")
        time.sleep(0.5)


def _summary(counts: Mapping[str, Any]) -> str:
    parts = {state: counts[state] for state in ("queued", "running", "waiting")} | counts["statuses"]
    return ", ".join(f"{number:,} {word}" for word, number in parts.items() if number) or "No tasks."


def _print_workers(page: Mapping[str, Any]) -> None:
    for worker in page["workers"]:
        silent = f" for {worker['seconds_since_seen']:,.0f} s" if worker["state"] == "silent" else ""
        line = f"Worker {worker['name']}: {worker['state']}{silent}, {count(worker['desktops'], 'desktop')}"
        say(line, "red" if silent else "")
    for desktop in page["desktops"]:
        if desktop["trouble"]:
            say(one_line(f"Desktop {desktop['name']}: {desktop['trouble']}"), "red")
    if not page["workers"]:
        say("No worker has a desktop. Start one with: deskhand fleet worker --desktop ADDRESS", "yellow")


def _print_tasks(tasks: Sequence[Task]) -> None:
    def cells(task: Task) -> tuple[object, ...]:
        result = task["result"] or {}
        about = " ".join([task["title"], *(f"{name}={value}" for name, value in task["params"].items())])
        outcome = one_line(result.get("error") or result.get("outcome") or result.get("answer") or "", 200)
        where, state = task["desktop"] or f"pool {task['pool']}", result.get("status", task["state"])
        state = f"{state}, repaired" if result.get("repair") else state
        return task["id"], where, state, one_line(about, 80) + (f" -> {outcome}" if outcome else "")

    if tasks:
        print_table(("Id", "Desktop", "State", "Task"), map(cells, tasks))


def _print_question(task: Task, write: Callable[..., None]) -> None:
    question = task["question"]
    write(f"\n{task['id']} on {task['desktop']} waits to {one_line(question['action'])}", "bold yellow")
    if question["text"]:
        write(f"  All of it: {question['text']!r}")
    for label, text in (("Reason", question["reason"]), ("Risky", question["risk"])):
        if text:
            write(f"  {label}: {one_line(text)}")
    write(f"  deskhand fleet approve {task['id']} --request {question['id']}   (or deny, or skip)", "dim")


def _write_csv(path: Path, tasks: list[dict[str, Any]]) -> None:
    from deskhand.core.outcomes import RunResult
    from deskhand.rows.results import ResultsFile
    from deskhand.rows.table import Row

    params = list(dict.fromkeys(name for task in tasks for name in task["params"]))
    reads = list(dict.fromkeys(name for task in tasks for name in task["result"].get("values") or ()))
    lines = []
    for task in tasks:
        cells = (*(task["params"].get(name, "") for name in params), task["id"], task["desktop"] or "")
        lines.append((Row(task["row"] or 1, 0, task["params"], cells), RunResult.model_validate(task["result"])))
    ours = [f"{name} (fleet)" if name in params else name for name in ("task", "desktop")]
    try:
        ResultsFile(path, [*params, *ours], reads, str, any(result.outcome for _, result in lines)).write(lines)
    except OSError as error:
        raise UsageError(f"Cannot write the results to {path}: {error.strerror}.") from None
