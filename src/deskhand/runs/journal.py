"""One append-only file a run: JSON Lines, with the frames beside it.

An intent reaches the disk before its input is sent, so whatever kills the process, the journal shows what may have
happened. The writer holds a lock, which is how other processes tell a live run from a dead one.
"""

import asyncio
import contextlib
import json
import logging
import os
import secrets
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from deskhand.core.errors import ActionError, DeskhandError, UsageError
from deskhand.core.events import JOURNAL_VERSION, Event, Finished, Intended, Started
from deskhand.core.frame import Frame
from deskhand.vision.encode import png

JOURNAL = "journal.jsonl"
FIRST_FRAME = "step_000_initial.png"
Listener = Callable[[Event], object]

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_FREE_TEXT = {"task", "text", "thought", "reason", "flag", "risk", "detail", "message", "reply", "error", "answer"}
_FREE_TEXT |= {"check", "expect_text", "tooltip", "target", "label", "option", "expect", "line"}


class RecordError(DeskhandError):
    """The run can no longer be recorded, so it must not act."""


def write_private(path: Path, data: bytes) -> None:
    """Whole or not at all, and for this user alone."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with open(partial, "wb", opener=private) as file:
            file.write(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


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
    def __init__(self, folder: Path, redact: Callable[[str], str] | None = None) -> None:
        self.folder = folder
        self.listeners: list[Listener] = []
        self._redact = redact
        self._encoded: tuple[Frame, bytes] | None = None
        self._lock = _lock(folder)
        with self._recording():
            try:
                self._lock.acquire(timeout=1)
            except Timeout:
                raise UsageError(f"The run {folder.name} is still going in another process.") from None
            self._file = open(folder / JOURNAL, "ab", buffering=0, opener=private)  # noqa: SIM115
            self._whole = (folder / JOURNAL).read_bytes().rfind(b"\n") + 1

    def append(self, event: Event) -> Event:
        """Returns the event as it was stored, without secrets."""
        fields = self._clean(event.model_dump(mode="python"))
        event = _EVENT.validate_python(fields)
        line = event.model_dump_json().encode() + b"\n"
        with self._recording():
            self._file.truncate(self._whole)  # drops the torn line that a crash or a full disk leaves
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
            if isinstance(event, Intended | Finished):
                os.fsync(self._file.fileno())
        self._whole += len(line)
        for listener in list(self.listeners):
            try:
                listener(event)
            except Exception:  # somebody's progress display must not break a run half-way through an action
                logging.getLogger("deskhand").exception("A listener failed, and gets no more events.")
                self.listeners.remove(listener)
        return event

    async def save_frame(self, name: str, frame: Frame) -> None:
        await asyncio.to_thread(self._save, name, frame)

    def close(self) -> None:
        self._file.close()
        self._encoded = None
        self._lock.release()

    def _save(self, name: str, frame: Frame) -> None:
        if not self._encoded or self._encoded[0] is not frame:
            self._encoded = frame, png(frame)
        with self._recording():
            write_private(self.folder / name, self._encoded[1])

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

    @contextlib.contextmanager
    def _recording(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RecordError(f"Cannot write the run's record in {self.folder}: {error.strerror}.") from None


def damaged(folder: Path, line: int) -> UsageError:
    return UsageError(f"{folder / JOURNAL} is damaged at line {line}.")


def read_journal(folder: Path) -> list[Event]:
    """Every whole line. The first event is always `Started`."""
    path = folder / JOURNAL
    try:
        lines = path.read_bytes().split(b"\n")[:-1]
    except OSError as error:
        raise UsageError(f"{folder} is not a run's folder: {JOURNAL}: {error.strerror}.") from None
    events = []
    for number, line in enumerate(lines, 1):
        try:
            if number == 1 and json.loads(line)["version"] > JOURNAL_VERSION:
                raise UsageError(f"{path} was written by a newer Deskhand. Upgrade to read it.")
            events.append(_EVENT.validate_json(line))
        except (ValueError, KeyError, TypeError, RecursionError, ActionError):
            raise damaged(folder, number) from None
    if not events or not isinstance(events[0], Started):
        raise UsageError(f"{path} holds no run.")
    return events
