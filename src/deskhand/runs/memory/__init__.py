"""What earlier runs can tell a new one.

These three calls block, so keep them off the event loop. They never raise: memory is a help, and a database that is
damaged, locked or read-only becomes a notice and not a failed run.
"""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from deskhand.runs.memory.attempts import attempt_of
from deskhand.runs.memory.briefing import Recalled, brief
from deskhand.runs.memory.store import MemoryStore, memory_path, open_memory
from deskhand.runs.timeline import Timeline

__all__ = ["Recalled", "recall", "remember", "remember_routine"]

_READ_SECONDS = 3


def recall(task: str, env: Mapping[str, str], desktop: str = "") -> Recalled:
    """Return what is known of like tasks, with the notes that the task or the desktop names."""
    try:
        if not memory_path(env).exists():
            return Recalled()
        with open_memory(env, _READ_SECONDS) as store:
            return brief(store, task, desktop)
    except Exception as error:
        return Recalled(notices=(_notice("Going on without memory.", error),))


def remember(timeline: Timeline, env: Mapping[str, str]) -> str | None:
    """Keep a model's finished run, from its journal, which holds no secret's value. Returns a notice if that failed."""
    if timeline.started.kind != "task" or not timeline.result or timeline.result.status == "dry_run":
        return None
    return _write(env, "This run", lambda store: store.add_attempt(attempt_of(timeline)))


def remember_routine(path: Path, task: str, params: Mapping[str, str | None], env: Mapping[str, str]) -> str | None:
    """Keep a routine, for a like task to be pointed to. `params` has each parameter's value in `task`."""
    return _write(env, "The routine", lambda store: store.add_routine(path.resolve(), task, params))


def _write(env: Mapping[str, str], what: str, write: Callable[[MemoryStore], object]) -> str | None:
    try:
        with open_memory(env) as store, store.writing():
            write(store)
    except Exception as error:
        return _notice(f"{what} was not remembered.", error)
    return None


def _notice(consequence: str, error: Exception) -> str:
    logging.getLogger("deskhand").debug("Memory failed", exc_info=error)
    return f"{consequence} {error}"
