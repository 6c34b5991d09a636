"""Memory's SQLite file. Each use opens it briefly, so any number of runs can share it."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Record
from deskhand.core.paths import user_folder
from deskhand.runs.memory.words import weigh, words

MEMORY_VERSION = 1
MAX_NOTE = 1000
MAX_ROUTINES = 1000

# Attempts, notes and routines are numbered in one series, so that a number alone says what to forget.
_SCHEMA = (
    "CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, key TEXT NOT NULL,"
    " date TEXT NOT NULL, weight REAL NOT NULL, rank INTEGER NOT NULL, fields TEXT NOT NULL, UNIQUE (kind, key))",
    "CREATE TABLE words (word TEXT NOT NULL, item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,"
    " weight REAL NOT NULL, PRIMARY KEY (word, item)) WITHOUT ROWID",
    "CREATE INDEX words_by_item ON words (item)",
    f"PRAGMA user_version = {MEMORY_VERSION}",
)


class Attempt(Record):
    run_id: str
    date: str
    task: str
    status: str
    """A run's status, or computer-agent's word for an imported one. Only `succeeded` is a success."""
    verified: bool | None = None
    steps: int = 0
    provider: str = ""
    error: str = ""
    key_steps: tuple[Any, ...] = ()
    """Sentences; imported ones stay as they came."""
    apps: tuple[str, ...] = ()

    @property
    def outcome(self) -> str:
        if self.status == "succeeded":
            return "succeeded, and a check passed" if self.verified else "succeeded by the model's word, not checked"
        if self.status == "completed":  # computer-agent says this of a run that hit its step limit, too
            return "ended, not known to have succeeded"
        return f"did not succeed ({self.status})"

    @property
    def rank(self) -> int:
        """How much its steps are worth following."""
        if not self.key_steps:
            return 0
        return (3 if self.verified else 2) if self.status == "succeeded" else int(self.status == "completed")


class Note(Record):
    app: str
    note: str
    date: str


class KnownRoutine(Record):
    path: Path
    task: str
    params: dict[str, str | None]
    date: str


class Match(NamedTuple):
    id: int
    likeness: float
    """From 0 to 1."""
    rank: int


def memory_path(env: Mapping[str, str]) -> Path:
    return user_folder("data", env) / "memory.sqlite"


def now() -> str:
    return datetime.now().isoformat(timespec="seconds")


class MemoryStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Make one transaction. The lock is taken first: SQLite does not wait for a reader that turns writer."""
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def add_attempt(self, attempt: Attempt) -> int:
        """Store an attempt, and return its number. A resumed run replaces its earlier self."""
        # One that never got to the screen says nothing about the task, so it is listed but never recalled.
        untried = attempt.status in ("error", "cancelled") and not attempt.steps
        weights = {} if untried else weigh(attempt.task)
        return self._add("attempt", attempt.run_id, attempt, weights, attempt.rank)

    def add_note(self, note: Note) -> int:
        if not words(note.app) or len(note.app) > 100:
            raise UsageError("Name the note's application in up to 100 characters, as tasks name it.")
        if not note.note.strip() or len(note.note) > MAX_NOTE:
            raise UsageError(f"A note is 1 to {MAX_NOTE:,} characters; this one has {len(note.note.strip()):,}.")
        return self._add("note", _note_key(note), note)

    def add_routine(self, path: Path, task: str, params: Mapping[str, str | None]) -> int:
        # Only what the task spells out: any other value may be something that the person would not have kept.
        said = {
            name: value if value and value.casefold() in task.casefold() else None for name, value in params.items()
        }
        return self._add("routine", str(path), KnownRoutine(path=path, task=task, params=said, date=now()))

    def has(self, item: Attempt | Note) -> bool:
        key = ("note", _note_key(item)) if isinstance(item, Note) else ("attempt", item.run_id)
        return bool(self._database.execute("SELECT 1 FROM items WHERE kind = ? AND key = ?", key).fetchone())

    def attempts(self, limit: int = -1) -> dict[int, Attempt]:
        """Return the attempts by number, newest first, as `notes` and `routines` do."""
        return {id_: Attempt.model_validate_json(fields) for id_, fields in self._newest("attempt", limit)}

    def notes(self) -> dict[int, Note]:
        return {id_: Note.model_validate_json(fields) for id_, fields in self._newest("note")}

    def routines(self) -> dict[int, KnownRoutine]:
        return {id_: KnownRoutine.model_validate_json(fields) for id_, fields in self._newest("routine", MAX_ROUTINES)}

    def attempt(self, id_: int) -> Attempt | None:
        row = self._database.execute("SELECT fields FROM items WHERE id = ?", (id_,)).fetchone()
        return Attempt.model_validate_json(row[0]) if row else None

    def alike(self, task: str, least: float) -> list[Match]:
        """Return the attempts that share at least this part of their words' weight with the task, newest first."""
        if not (weights := weigh(task)):
            return []
        query = f"""
            WITH task (word, weight) AS (VALUES {", ".join(["(?, ?)"] * len(weights))}),
            common AS (SELECT item, sum(min(task.weight, words.weight)) AS shared
                       FROM task CROSS JOIN words USING (word) GROUP BY item)
            SELECT id, 2 * shared / (weight + ?) AS likeness, rank FROM common CROSS JOIN items ON id = item
            WHERE likeness >= ? AND (shared >= 1 OR likeness > 0.99) ORDER BY date DESC, id DESC"""
        values = [*(part for pair in weights.items() for part in pair), float(sum(weights.values())), least]
        return [Match(*row) for row in self._database.execute(query, values)]

    def forget(self, name: str) -> int:
        """Delete an item by its number, run id or routine's path. Return how many went."""
        number = int(name) if name.isdecimal() and len(name) < 19 else None
        keys = (number, name, str(Path(name).resolve()))
        return self._database.execute("DELETE FROM items WHERE id = ? OR key IN (?, ?)", keys).rowcount

    def _newest(self, kind: str, limit: int = -1) -> list[tuple[int, str]]:
        query = "SELECT id, fields FROM items WHERE kind = ? ORDER BY date DESC, id DESC LIMIT ?"
        return self._database.execute(query, (kind, limit)).fetchall()

    def _add(
        self,
        kind: str,
        key: str,
        item: Attempt | Note | KnownRoutine,
        weights: Mapping[str, float] | None = None,
        rank: int = 0,
    ) -> int:
        weights = weights or {}
        self._database.execute("DELETE FROM items WHERE kind = ? AND key = ?", (kind, key))
        row = (kind, key, item.date, sum(weights.values()), rank, item.model_dump_json())
        id_ = self._database.execute("INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
        assert id_ is not None
        self._database.executemany("INSERT INTO words VALUES (?, ?, ?)", [(w, id_, n) for w, n in weights.items()])
        return id_


def _note_key(note: Note) -> str:
    return json.dumps([note.app.casefold(), note.note])


@contextlib.contextmanager
def open_memory(env: Mapping[str, str], patience: float = 10) -> Iterator[MemoryStore]:
    """Open the file, waiting `patience` seconds for another process's lock. Any fault is a `UsageError`."""
    path = memory_path(env)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # Only when it is new: closing any handle on a file drops this process's locks on it, other threads' too.
        with contextlib.suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        with contextlib.closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")  # what is forgotten must leave the file
            store = MemoryStore(database)
            if _version(database) == 0:
                with store.writing():
                    for statement in _SCHEMA if _version(database) == 0 else ():
                        database.execute(statement)
            if _version(database) > MEMORY_VERSION:
                raise UsageError(f"{path} was written by a newer Deskhand. Upgrade to use it.")
            yield store
    except OSError as error:
        raise UsageError(f"Cannot use {path}: {error.strerror}.") from None
    except sqlite3.OperationalError as error:
        raise UsageError(f"Cannot use {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        raise UsageError(f"{path} is damaged: {error}. `deskhand memory forget --all` starts it afresh.") from None


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
