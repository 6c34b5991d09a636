"""One append-only file a run: JSON Lines, with the frames beside it.

An intent reaches the disk before its input is sent, so whatever kills the process, the journal shows what may have
happened. The writer holds a lock, which is how other processes tell a live run from a dead one.
"""

import contextlib
import json
import logging
import os
import secrets
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from deskhand.core.errors import ActionError, UsageError
from deskhand.core.events import JOURNAL_VERSION, Event, Finished, Intended, Started
from deskhand.runs.files import private, recording

JOURNAL = "journal.jsonl"
FIRST_FRAME = "step_000_initial.png"
Listener = Callable[[Event], object]

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_FREE_TEXT = {
    "task", "text", "thought", "reason", "flag", "risk", "detail", "message", "reply", "error", "answer", "check",
    "expect_text", "tooltip", "target", "label", "option", "expect", "line", "correction", "problem",
}  # fmt: skip
"""The keys whose values may spell out a secret."""


def new_run_folder(runs_dir: Path) -> Path:
    folder = runs_dir / f"{datetime.now():%Y%m%d_%H%M%S}_{secrets.token_hex(4)}"
    try:
        folder.mkdir(0o700, parents=True)
    except OSError as error:
        raise UsageError(f"Cannot make a run folder in {runs_dir}: {error.strerror}.") from None
    return folder


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / ".lock", mode=0o600, thread_local=False)


def is_live(folder: Path) -> bool:
    try:
        with _lock(folder).acquire(timeout=0.02):
            return False
    except Timeout:
        return True
    except OSError:  # a copy on read-only storage
        return False


class Journal:
    """Writes a run's journal, and holds its lock."""

    def __init__(self, folder: Path, redact: Callable[[str], str] | None = None) -> None:
        self.folder = folder
        self.listeners: list[Listener] = []
        self._redact = redact
        self._lock = _lock(folder)
        with recording(folder):
            try:
                self._lock.acquire(timeout=1)
            except Timeout:
                raise UsageError(f"The run {folder.name} is still going in another process.") from None
            self._file = open(folder / JOURNAL, "ab", buffering=0, opener=private)  # noqa: SIM115
            self._whole = (folder / JOURNAL).read_bytes().rfind(b"\n") + 1

    def append(self, event: Event) -> Event:
        """Write an event, tell the listeners, and return it as it was stored: without secrets."""
        fields = self._clean(event.model_dump(mode="python"))
        event = _EVENT.validate_python(fields)
        line = event.model_dump_json().encode() + b"\n"
        with recording(self.folder):
            self._file.truncate(self._whole)  # drops the torn line that a crash or a full disk leaves
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
            # An input that only prepares can be sent again, so a power cut may take its line.
            if isinstance(event, Finished) or (isinstance(event, Intended) and event.proposed.role != "to prepare"):
                os.fsync(self._file.fileno())
        self._whole += len(line)
        for listener in list(self.listeners):
            try:
                listener(event)
            except Exception:  # somebody's progress display must not break a run half-way through an action
                logging.getLogger("deskhand").exception("A listener failed, and gets no more events.")
                self.listeners.remove(listener)
        return event

    def close(self) -> None:
        self._file.close()
        self._lock.release()

    def _clean(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            answered = value.get("event") == "answered"  # its `answer` is a fixed word
            return value if answered else {name: self._clean(each, name) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._clean(each, key) for each in value]
        if not isinstance(value, str):
            return value
        text = value.encode(errors="backslashreplace").decode()  # JSON from a model can hold half a surrogate pair
        return self._redact(text) if self._redact and key in _FREE_TEXT else text


def damaged(folder: Path, line: int) -> UsageError:
    return UsageError(f"{folder / JOURNAL} is damaged at line {line}.")


def parse_event(line: bytes, folder: Path, number: int) -> Event:
    """Return the event on a journal's line of that number. Raises `UsageError`."""
    try:
        if number == 1 and json.loads(line)["version"] > JOURNAL_VERSION:
            raise UsageError(f"{folder / JOURNAL} was written by a newer Deskhand. Upgrade to read it.")
        event = _EVENT.validate_json(line)
    except (ValueError, KeyError, TypeError, RecursionError, ActionError):
        raise damaged(folder, number) from None
    if isinstance(event, Started) != (number == 1):
        raise damaged(folder, number)
    return event


def read_start(folder: Path) -> Started | None:
    """Return a journal's first event, if it has one that can be read."""
    with contextlib.suppress(OSError, UsageError), (folder / JOURNAL).open("rb") as file:
        return cast(Started, parse_event(file.readline(), folder, 1))
    return None


def read_journal(folder: Path) -> list[Event]:
    """Return the event of every whole line. The first is always `Started`."""
    try:
        with (folder / JOURNAL).open("rb") as file:
            events = [parse_event(line, folder, n) for n, line in enumerate(file, 1) if line.endswith(b"\n")]
    except OSError as error:
        raise UsageError(f"{folder} is not a run's folder: {JOURNAL}: {error.strerror}.") from None
    if not events:
        raise UsageError(f"{folder / JOURNAL} holds no run.")
    return events
