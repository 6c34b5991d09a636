"""Which rows have been begun, so that none is entered twice.

An append-only file: a line reaches the disk before a row's run may act, and another when the run has ended. A row with
only the first is judged by its run's journal. Rows are known by their values, not their places, so the row file can be
sorted or added to; each of several identical rows has a slot of its own.
"""

import contextlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Record, RunResult
from deskhand.rows.rules import has_acted
from deskhand.runs import pruning
from deskhand.runs.files import RecordError, private, write_private
from deskhand.runs.timeline import Timeline

PROGRESS_VERSION = 1


class Entry(Record):
    """The last line for a slot is the one that holds."""

    slot: int
    values: dict[str, str]
    routine: str
    """Its path from the row file's folder."""
    desktop: str
    run_dir: str
    result: RunResult | None = None
    sent: bool = True
    """False only when it is certain that no input left."""

    @property
    def finished(self) -> bool:
        return bool(self.result and self.result.success)

    def ended(self, timeline: Timeline) -> "Entry":
        # With the folder's whole path, since the next start may be from another working folder.
        result = timeline.result and timeline.result.model_copy(update={"run_dir": self.run_dir})
        return self.model_copy(update={"result": result, "sent": has_acted(timeline)})


class Earlier(NamedTuple):
    entry: Entry
    same: bool
    """False if the row has other columns now, or is written differently, as after a spreadsheet dropped its zeros."""


class ProgressFile:
    def __init__(self, path: Path | None) -> None:
        """Only reads. To write, use `open_progress`. With no path, nothing is kept."""
        self.path = path
        self.entries: dict[int, Entry] = {}
        """As the file had them when it was opened: by slot, in the order in which they last changed."""
        self._whole = self._slots = 0
        try:
            data = path.read_bytes() if path and path.exists() else b""
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
        self._whole = data.rfind(b"\n") + 1
        for number, line in enumerate(data.split(b"\n")[:-1], 1):
            try:
                if number > 1:
                    self._hold(Entry.model_validate_json(line))
                elif json.loads(line)["version"] > PROGRESS_VERSION:
                    raise UsageError(f"{path} was written by a newer Deskhand. Upgrade to go on with these rows.")
            except (ValueError, KeyError, TypeError, RecursionError):
                raise UsageError(
                    f"{path} is damaged at line {number}, so it is not known which rows were entered. "
                    "Take those that were out of the row file, and use --again."
                ) from None
        for entry in self.entries.values():
            if not entry.finished:  # its run may have ended unrecorded, or been resumed by hand
                with contextlib.suppress(UsageError):  # without its journal, it stays as it was
                    self.entries[entry.slot] = entry.ended(Timeline.read(Path(entry.run_dir)))

    def new_slot(self) -> int:
        return self._slots + 1

    def record(self, entry: Entry) -> None:
        header = b"" if self._whole else json.dumps({"version": PROGRESS_VERSION}).encode() + b"\n"
        data = header + entry.model_dump_json().encode() + b"\n"
        try:
            if self.path:
                with open(self.path, "ab", opener=private) as file:
                    file.truncate(self._whole)  # drops the torn line that a crash or a full disk leaves
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise RecordError(f"Cannot record the progress in {self.path}: {error.strerror}.") from None
        self._whole += len(data)
        if earlier := self.entries.get(entry.slot):
            pruning.release(Path(earlier.run_dir))
        if self.path:
            pruning.release(Path(entry.run_dir)) if entry.finished else pruning.protect(Path(entry.run_dir), self.path)
        self._slots = max(self._slots, entry.slot)

    def match(self, rows: Sequence[Mapping[str, str]]) -> list[Earlier | None]:
        """Return for each row's values, the slot that it had before."""
        found: list[Earlier | None] = [None] * len(rows)
        # Where there are fewer identical rows than slots, those that may have been entered come first.
        free = {e.slot: e for e in sorted(self.entries.values(), key=lambda e: (not e.finished, not e.sent, e.slot))}
        now = frozenset(rows[0] if rows else ())
        before = sorted({frozenset(entry.values) for entry in free.values()}, key=lambda names: -len(names & now))
        for names, same in [(now, True), *((names, False) for names in before if names & now)]:
            shared, waiting = sorted(names & now), defaultdict[tuple[str, ...], list[Entry]](list)
            for entry in reversed(free.values()):
                if entry.values.keys() == names:
                    waiting[_key(entry.values, shared, same)].append(entry)
            for index, values in enumerate(rows):
                if waiting and not found[index] and (entries := waiting.get(_key(values, shared, same))):
                    found[index] = Earlier(free.pop(entries.pop().slot), same)
        return found

    def _hold(self, entry: Entry) -> None:
        self.entries.pop(entry.slot, None)
        self.entries[entry.slot] = entry
        self._slots = max(self._slots, entry.slot)


def _key(values: Mapping[str, str], names: Sequence[str], exact: bool) -> tuple[str, ...]:
    return tuple(values[name] if exact else _loosely(values[name]) for name in names)


def _loosely(value: str) -> str:
    """Return a key that is the same before and after a spreadsheet has changed zeros, dates and accents."""
    value = re.sub(r"([.,]\d*?)0+$", r"\1", value.casefold())
    parts = [part.lstrip("0") for part in re.findall(r"[0-9]+|[a-z]+", value)]
    return " ".join(sorted(filter(None, parts))) or value


@contextlib.contextmanager
def open_progress(path: Path, *, afresh: bool = False) -> Iterator[ProgressFile]:
    """Open a progress file for one process at a time, since two would each enter every row."""
    lock = FileLock(path.with_name(f".{path.name}.lock"), mode=0o600, thread_local=False)
    with contextlib.ExitStack() as stack:
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            stack.enter_context(lock.acquire(blocking=False))
            if afresh:
                write_private(path, b"")
        except Timeout:
            raise UsageError(f"Another process is running these rows, and recording them in {path}.") from None
        except OSError as error:
            raise UsageError(f"Cannot record the progress in {path}: {error.strerror}.") from None
        yield ProgressFile(path)
