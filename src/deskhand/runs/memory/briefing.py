"""Choosing the little that a new run should hear. Every line of it is sent with every model call."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from deskhand.core.text import count, one_line
from deskhand.runs.memory.attempts import MAX_KEY_STEPS
from deskhand.runs.memory.store import Attempt, KnownRoutine, Match, MemoryStore, Note
from deskhand.runs.memory.words import weigh, words

SIMILAR = 0.55
"""The part of two tasks' words that they must share."""
MAX_ATTEMPTS = 3
MAX_NOTES_TEXT = 2000


@dataclass(frozen=True)
class Recalled:
    briefing: str = ""
    """For the model."""
    notices: tuple[str, ...] = ()
    """For the person."""


def brief(store: MemoryStore, task: str, desktop: str) -> Recalled:
    # To one decimal place, so that among tasks about as alike, the newest or the best comes first.
    matches = [match._replace(likeness=round(match.likeness, 1)) for match in store.alike(task, SIMILAR)]
    matches.sort(key=lambda match: -match.likeness)
    attempts = [attempt for match in matches[:MAX_ATTEMPTS] if (attempt := store.attempt(match.id))]
    lines = []
    if attempts:
        lines.append("Similar earlier attempts, as background only. They did none of this task for you:")
        lines += map(_attempt_line, attempts)
    if best := _best(store, matches):
        lines.append(f"Key steps of {_quoted(best.task)}, which {best.outcome}. The screen and values may differ now:")
        steps = (step if isinstance(step, str) else json.dumps(step, ensure_ascii=False) for step in best.key_steps)
        lines += [f"- {one_line(step, 210)}" for step in list(steps)[:MAX_KEY_STEPS]]
    apps = {app.casefold() for attempt in attempts for app in attempt.apps} | {desktop.casefold()}
    if notes := _note_lines(store.notes().values(), task, apps):
        lines += ["The user's notes:", *notes]
    routine = max(store.routines().values(), key=lambda each: _fit(each, task), default=None)
    return Recalled("\n".join(lines), (_suggestion(routine, task),) if routine and _fit(routine, task) else ())


def _quoted(task: str) -> str:
    return f"“{one_line(task, 160)}”"


def _attempt_line(attempt: Attempt) -> str:
    steps = f", {count(attempt.steps, 'step')}" if attempt.steps else ""
    return f"- {_quoted(attempt.task)}: {attempt.outcome}{steps}. {one_line(attempt.error, 210)}".strip()


def _best(store: MemoryStore, matches: list[Match]) -> Attempt | None:
    """Return the most alike attempt that has steps: a checked success before an unchecked one, then the shortest."""
    usable = [match for match in matches if match.rank > 1] or [match for match in matches if match.rank]
    near = [match for match in usable if match.likeness >= usable[0].likeness - 0.15]
    near.sort(key=lambda match: -match.rank)
    attempts = [attempt for match in near[:20] if (attempt := store.attempt(match.id))]
    return min(attempts, key=lambda attempt: (-attempt.rank, attempt.steps), default=None)


def _note_lines(notes: Iterable[Note], task: str, apps: set[str]) -> list[str]:
    """Return the notes that apply, newest first, for as long as they fit."""
    said, lines, room = set(words(task)), [], MAX_NOTES_TEXT
    for note in notes:
        if note.app.casefold() in apps or _names(said, note.app):
            line = f"- {one_line(note.app)}: {one_line(note.note)}"
            if (room := room - len(line)) < 0:
                break
            lines.append(line)
    return lines


def _names(said: set[str], app: str) -> bool:
    """Return whether these words name an application.

    "Calc" and "Chrome" name "LibreOffice Calc" and "Google Chrome"; "book" does not name "address book".
    """
    name = words(app)
    return said >= set(name) or (len(name) > 1 and name[0] in _MAKERS and said >= set(name[1:]))


_MAKERS = words("Adobe Apple GNOME Google KDE LibreOffice Microsoft Mozilla MS Windows")


def _fit(routine: KnownRoutine, task: str) -> float:
    """Return how well a routine fits: 0 unless the task is its own, give or take values and a word or two."""
    values = [word for value in routine.params.values() for word in words(value or "")]
    own = {word: weight for word, weight in weigh(routine.task).items() if word not in values}
    wanted = weigh(task)
    if not own:
        return 0
    covered = sum(weight for word, weight in own.items() if word in wanted) / sum(own.values())
    extra = sum(weight for word, weight in wanted.items() if word not in own)
    return covered if covered >= 0.85 and extra <= len(values) + 2 and routine.path.is_file() else 0


def _suggestion(routine: KnownRoutine, task: str) -> str:
    values = _values(routine, task)
    sets = [part for name in routine.params for part in ("--set", f"{name}={values.get(name, '...')}")]
    command = shlex.join(["deskhand", "play", str(routine.path), *sets])
    return f"A routine was learned for a task like this, and needs no model: {command}"


def _values(routine: KnownRoutine, task: str) -> dict[str, str]:
    """Return the task's own values, where it is worded just as the routine's was."""
    names = {value: name for name, value in routine.params.items() if value}
    if not names:
        return {}
    pieces = re.split(f"({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})", routine.task)
    if not task.startswith(pieces[0]):
        return {}
    found, rest = {}, task.removeprefix(pieces[0])
    for old, after in zip(pieces[1::2], pieces[2::2], strict=True):
        value, seen, rest = rest.partition(after) if after else (rest, "end", "")
        if not (value and seen):
            return {}
        found[names[old]] = value
    return {} if rest else found
