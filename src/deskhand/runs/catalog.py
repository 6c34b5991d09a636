"""Finding runs in a runs folder, and answering or stopping one that another process drives."""

import contextlib
import json
import os
from pathlib import Path
from typing import get_args

from deskhand.core.errors import UsageError
from deskhand.core.events import Answer, Waiting
from deskhand.runs.files import write_private
from deskhand.runs.frames import FOLDER
from deskhand.runs.journal import FIRST_FRAME, JOURNAL, read_start
from deskhand.runs.reports import METADATA
from deskhand.runs.timeline import LIVE, Timeline


def list_runs(runs_dir: Path) -> list[Path]:
    """Return the runs' folders, newest first."""
    journals = runs_dir.glob(f"*/{JOURNAL}")
    # An id tells the time to the second; its first frame orders runs within one.
    return sorted((path.parent for path in journals), key=lambda run: (run.name[:15], _born(run)), reverse=True)


def _born(folder: Path) -> float:
    return next((first.stat().st_mtime for first in (folder / FIRST_FRAME, folder / FOLDER) if first.exists()), 0)


def title_of(folder: Path) -> str:
    """Return the task of a run whose journal is damaged, or failing that its id."""
    if started := read_start(folder):
        return started.task
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads((folder / METADATA).read_bytes())["task"])
    return folder.name


def find_run(name: str | Path, runs_dir: Path) -> Path:
    """Return a run's folder, given that, its id, a part of its id that no other run has, or `last`."""
    for folder in (Path(name), runs_dir / name):
        if os.path.isfile(folder / JOURNAL):  # noqa: PTH113 (pathlib raises for a name that is too long)
            return folder
    runs = list_runs(runs_dir)
    matches = runs[:1] if name == "last" else [run for run in runs if str(name) in run.name]
    if len(matches) > 1:
        raise UsageError(f"{len(matches)} runs in {runs_dir} match {str(name)!r}. Give more of the id.")
    if not matches:
        raise UsageError(f"There is no run {str(name)!r} in {runs_dir}. `deskhand runs` lists them.")
    return matches[0]


def send_answer(folder: Path, answer: Answer, request_id: str | None = None) -> Waiting:
    """Answer the action that a live run is waiting on. With `request_id`, only if that is still the one."""
    timeline = Timeline.read(folder)
    if not timeline.waiting or timeline.status != "waiting":
        raise UsageError(f"The run {folder.name} is not waiting for approval. Its status is {timeline.status}.")
    if request_id not in (None, timeline.waiting.id):
        raise UsageError(f"The run {folder.name} has gone on, and now waits on another action.")
    write_private(folder / ".answer", json.dumps({"id": timeline.waiting.id, "answer": answer}).encode())
    return timeline.waiting


def take_answer(folder: Path, request_id: str) -> Answer | None:
    """Return another process's answer to this request. A late yes names its own, so it approves no other."""
    try:
        sent = json.loads((folder / ".answer").read_bytes())
        answer: Answer = sent["answer"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return answer if sent.get("id") == request_id and answer in get_args(Answer) else None


def send_stop(folder: Path, reason: str) -> None:
    if (status := Timeline.read(folder).status) not in LIVE:
        raise UsageError(f"The run {folder.name} is not going. Its status is {status}.")
    write_private(folder / ".stop", reason.encode())


def take_stop(folder: Path) -> str | None:
    """Return the reason, if another process has asked the run to stop."""
    try:
        reason = (folder / ".stop").read_text(errors="replace")
        (folder / ".stop").unlink()
    except OSError:
        return None
    return reason
