"""computer-agent's `task_memory.json`, in and out.

Its `completed` also covers runs that hit their step limit, so nothing from it counts as a success. Our own exports
carry the true outcome under a further key, `deskhand`, which computer-agent ignores.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from deskhand.core.actions import explain
from deskhand.core.documents import read_file
from deskhand.core.errors import UsageError
from deskhand.core.text import decode_text
from deskhand.runs.memory.store import MAX_NOTE, Attempt, Note
from deskhand.runs.memory.words import words

MAX_FILE = 50 << 20


class _Goal(BaseModel):
    goal: str
    date: str | None = None
    apps: list[str] | None = None


class _Session(_Goal):
    provider: str | None = None
    steps: int | None = None
    status: str | None = None
    deskhand: Attempt | None = None


class _Pattern(_Goal):
    key_actions: list[Any] | None = None
    run_id: str | None = None


class _Note(BaseModel):
    note: str
    date: str | None = None


class _File(BaseModel):
    sessions: list[_Session] = []
    app_notes: dict[str, list[_Note | str]] = {}
    goal_patterns: list[_Pattern] = []


def read_export(path: Path) -> list[Attempt | Note]:
    file = _read(path)
    seen = Counter[str]()

    def imported(goal: _Goal, **fields: Any) -> Attempt:
        # Named by what it holds, so that importing a file twice adds nothing.
        digest = hashlib.sha256(json.dumps([goal.goal, goal.date]).encode()).hexdigest()[:16]
        seen[digest] += 1
        about = {"date": goal.date or "", "task": goal.goal, "apps": goal.apps or ()}
        return Attempt.model_validate(about | fields | {"run_id": f"imported_{digest}_{seen[digest]}"})

    patterns = defaultdict[str, list[_Pattern]](list)
    for pattern in file.goal_patterns:
        if not pattern.run_id:  # ours are in their sessions already
            patterns[pattern.goal].append(pattern)
    attempts = []
    for session in reversed(file.sessions):  # the file keeps the patterns of its latest sessions
        if session.deskhand:
            attempts.append(session.deskhand)
            continue
        status = "completed" if session.status == "succeeded" else session.status or "unknown"
        steps = patterns[session.goal].pop().key_actions if status == "completed" and patterns[session.goal] else ()
        about = {"steps": session.steps or 0, "provider": session.provider or ""}
        attempts.append(imported(session, status=status, key_steps=steps or (), **about))
    for left in patterns.values():
        attempts += [imported(pattern, status="completed", key_steps=pattern.key_actions or ()) for pattern in left]
    notes = [_note(path, app, note) for app, notes in file.app_notes.items() for note in notes]
    return [*reversed(attempts), *(note for note in notes if note.note.strip())]


def _note(path: Path, app: str, note: _Note | str) -> Note:
    text, date = (note, None) if isinstance(note, str) else (note.note, note.date)
    if len(text) > MAX_NOTE or not words(app):
        raise UsageError(f"{path}: a note on {app[:100]!r} has no application or is over {MAX_NOTE:,} characters.")
    return Note(app=app, note=text, date=date or "")


def _read(path: Path) -> _File:
    if len(data := read_file(path, MAX_FILE)) > MAX_FILE:
        raise UsageError(f"{path} is larger than {MAX_FILE >> 20} MiB.")
    try:
        file = _File.model_validate_json(decode_text(data))
    except UnicodeDecodeError:
        raise UsageError(f"Cannot read {path}: it is not text.") from None
    except ValidationError as error:
        raise UsageError(f"{path} is not a task_memory.json: {explain(error)}.") from None
    if not file.model_fields_set:
        raise UsageError(f"{path} is not a task_memory.json: it has no sessions, app_notes or goal_patterns.")
    return file


def export(attempts: Iterable[Attempt], notes: Iterable[Note]) -> str:
    """Give both oldest first."""
    sessions, patterns, app_notes = [], [], defaultdict(list)
    for attempt in attempts:
        about = {"date": attempt.date, "goal": attempt.task, "apps": attempt.apps}
        status = "completed" if attempt.status == "succeeded" else attempt.status
        figures = {"provider": attempt.provider, "steps": attempt.steps, "status": status}
        sessions.append(about | figures | {"deskhand": attempt.model_dump(mode="json")})
        if attempt.rank:
            patterns.append(about | {"key_actions": attempt.key_steps, "run_id": attempt.run_id})
    for note in notes:
        app_notes[note.app].append({"note": note.note, "date": note.date})
    # ASCII, because computer-agent reads it in the platform's own encoding.
    return json.dumps({"sessions": sessions, "app_notes": app_notes, "goal_patterns": patterns}, indent=2) + "\n"
