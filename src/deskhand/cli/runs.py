"""`deskhand runs`: list, show and prune runs, and answer one that is waiting."""

import shlex
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter, validators

from deskhand.cli import flags
from deskhand.cli.output import print_json, print_table, say
from deskhand.core.errors import UsageError
from deskhand.core.text import count, one_line

if TYPE_CHECKING:
    from deskhand.core.events import Answer
    from deskhand.runs.timeline import Timeline

app = App(name="runs", help="List, show and prune runs, and answer one that is waiting.")

Name = Annotated[str, Parameter(name="RUN", help="A run's folder, its id or a part of it, or `last`.")]


@app.default
@app.command(name="list")
def list_(
    *,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1), help="How many to show.")] = 20,
    runs_dir: flags.RunsDir = None,
    as_json: flags.Json = False,
) -> None:
    """List the latest runs, newest first."""
    from deskhand.runs.catalog import list_runs

    folder = _folder(runs_dir)
    rows = [_row(run) for run in list_runs(folder)[:limit]]
    if as_json:
        print_json({"runs": rows})
    elif not rows:
        say(f"There are no runs in {folder}.")
    else:
        cells = [(row["run_id"], row["status"], row["steps"], one_line(row["task"], 100)) for row in rows]
        print_table(("Run", "Status", "Steps", "Task"), cells)


@app.command
def show(run: Name = "last", /, *, runs_dir: flags.RunsDir = None, as_json: flags.Json = False) -> None:
    """Show a run's steps and outcome. Also brings its reports up to date, as a killed run needs."""
    import contextlib

    from deskhand.runs.frames import FOLDER
    from deskhand.runs.reports import REPORT, write_reports
    from deskhand.runs.timeline import Timeline
    from deskhand.safety.approval import whole_text

    timeline = Timeline.read(locate(run, runs_dir))
    if not timeline.result or not (timeline.folder / REPORT).exists() or (timeline.folder / FOLDER).exists():
        with contextlib.suppress(OSError):
            write_reports(timeline)
    steps = [*timeline.history, *([timeline.cut_off] if timeline.cut_off and timeline.status == "interrupted" else [])]
    if as_json:
        print_json(_summary(timeline) | {"history": [step.model_dump(mode="json") for step in steps]})
        return
    say(one_line(timeline.started.task), "bold")
    say(f"Run {timeline.started.run_id} on {timeline.started.desktop}: {timeline.status}")
    for step in steps:
        say(one_line(f"{(step.at or step.number or '-')!s:>3}  {step.action}: {step.effect}"))
    if (waiting := timeline.waiting) and timeline.status == "waiting":
        say(f"Waiting to {waiting.proposed.action}. {waiting.risk or ''}", "yellow")
        if text := whole_text(waiting.proposed.action):
            say(f"All of it: {text!r}")
        say(f"Reason: {one_line(waiting.proposed.reason)}\nScreen: {timeline.folder / waiting.frame}")
        say(f"To approve just this: deskhand runs approve {shlex.quote(str(timeline.folder))} --request {waiting.id}")
    for text in (timeline.result.answer, timeline.result.error) if timeline.result else ():
        if text:
            say(text)
    say(f"Report: {timeline.folder / REPORT}")


@app.command
def approve(run: Name, /, *, request: flags.Request = None, runs_dir: flags.RunsDir = None) -> None:
    """Say yes to the action that a run is waiting on. `runs show` says what that is."""
    _answer(run, runs_dir, "yes", request, "Approved")


@app.command
def deny(run: Name, /, *, request: flags.Request = None, runs_dir: flags.RunsDir = None) -> None:
    """Say no, which ends the run."""
    _answer(run, runs_dir, "no", request, "Denied")


@app.command
def skip(run: Name, /, *, request: flags.Request = None, runs_dir: flags.RunsDir = None) -> None:
    """Leave the action out, and let the run go on."""
    _answer(run, runs_dir, "skip", request, "Skipped")


@app.command
def stop(run: Name, /, *, runs_dir: flags.RunsDir = None) -> None:
    """Stop a run that another process is driving."""
    from deskhand.runs.catalog import send_stop

    send_stop(folder := locate(run, runs_dir), "Stopped with `deskhand runs stop`.")
    say(f"Told the run {folder.name} to stop.")


@app.command
def prune(
    *,
    older_than: str | None = None,
    keep: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    dry_run: bool = False,
    runs_dir: flags.RunsDir = None,
    as_json: flags.Json = False,
) -> int:
    """Remove old runs. Those stay that are going on, were cut off, ended unknown, or are needed by unfinished rows.

    Parameters
    ----------
    older_than
        Only runs that ended at least so long ago, such as 12h, 30d or 8w.
    keep
        Leave the newest so many, however old.
    dry_run
        Say what would go, and remove nothing.
    """
    from deskhand.runs import pruning

    age = None if older_than is None else pruning.parse_age(older_than)
    pruned = pruning.prune(_folder(runs_dir), age, keep, dry_run=dry_run)
    if as_json:
        print_json(asdict(pruned) | {"dry_run": dry_run})
    else:
        for name in pruned.removed if dry_run else ():
            say(one_line(name))
        done = "Would remove" if dry_run else "Removed"
        say(f"{done} {count(len(pruned.removed), 'run')}, {pruned.freed_bytes / 1e6:,.1f} MB.")
        for why, number in Counter(pruned.kept.values()).items():
            say(f"Kept {count(number, 'run')}: {why}.", "dim")
        for name, why in pruned.failed.items():
            say(one_line(f"Cannot remove {name}: {why}."), "red")
    return 1 if pruned.failed else 0


def locate(run: str, runs_dir: Path | None) -> Path:
    from deskhand.runs.catalog import find_run

    return find_run(run, _folder(runs_dir))


def _folder(runs_dir: Path | None) -> Path:
    from deskhand.settings import load_settings

    return load_settings({"runs_dir": runs_dir})["runs_dir"]


def _answer(run: str, runs_dir: Path | None, answer: "Answer", request: str | None, verb: str) -> None:
    from deskhand.runs.catalog import send_answer

    say(f"{verb}: {send_answer(locate(run, runs_dir), answer, request).proposed.action}")


def _row(folder: Path) -> dict[str, Any]:
    from deskhand.runs.catalog import title_of
    from deskhand.runs.timeline import Timeline

    try:
        return _summary(Timeline.read(folder))
    except UsageError as error:  # one damaged run must not hide the others
        known = {"run_id": folder.name, "run_dir": str(folder), "task": title_of(folder)}
        return known | {"success": False, "status": "unreadable", "steps": 0, "error": str(error)}


def _summary(timeline: "Timeline") -> dict[str, Any]:
    return (timeline.result.to_dict() if timeline.result else {"success": False}) | {
        "run_id": timeline.started.run_id,
        "run_dir": str(timeline.folder),
        "status": timeline.status,
        "steps": timeline.steps,
        "task": timeline.started.task,
    }
