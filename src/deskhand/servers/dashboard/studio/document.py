"""A routine that is being edited: its text, the earlier texts for undo, and its file. Everything here blocks."""

import codecs
import contextlib
import functools
import os
import shutil
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from deskhand.core.documents import MAX_BYTES, parse_document, read_file
from deskhand.core.errors import UsageError
from deskhand.core.text import decode_text, encoding_of
from deskhand.learning.writing import Writer
from deskhand.locators import pictures
from deskhand.locators.pictures import Picture
from deskhand.routines import Routine, load_routine
from deskhand.routines.loading import parse_routine
from deskhand.routines.reader import Reader
from deskhand.routines.routine import VERSION
from deskhand.runs.files import write_private
from deskhand.servers.dashboard.routine_folder import parameters
from deskhand.servers.dashboard.studio import outline, splicing
from deskhand.servers.dashboard.studio.outline import Block, StepNode
from deskhand.servers.dashboard.studio.splicing import Item

MOST_UNDOS = 200
_EMPTY = f"version: {VERSION}\nsteps:\n"


class Conflict(UsageError):
    """The file has been changed elsewhere."""


@dataclass(frozen=True)
class Version:
    """One text of the routine, and what it reads as."""

    text: str
    sections: list[Block] = field(default_factory=list)
    routine: Routine | None = None
    problem: str = ""
    """Why there is no routine."""

    def walk(self) -> Iterator[StepNode]:
        return (each for block in self.sections for step in block.steps for each in step.walk())

    def step(self, path: splicing.Path) -> StepNode:
        if not (found := next((each for each in self.walk() if each.path == tuple(path)), None)):
            raise UsageError("That step is no longer there.")
        return found

    def playable(self) -> Routine:
        if not self.routine:
            raise UsageError(self.problem)
        return self.routine

    @functools.cached_property
    def as_json(self) -> dict[str, Any]:
        routine = self.routine
        values = routine and {"params": parameters(routine), "secrets": routine.secrets}
        blocks = [block.as_json() for block in self.sections]
        return {"text": self.text, "sections": blocks, "problem": self.problem, "values": values}


class Document:
    def __init__(self, path: Path) -> None:
        """Read the file, which need not be there yet."""
        self.path, self.revision = path, 0
        self.writer = Writer(path)
        """It holds the pictures of new steps until they are saved."""
        self._undos: deque[str] = deque(maxlen=MOST_UNDOS)
        self._redos: list[str] = []
        self._stored = self._on_disk()
        self._saved_text = self._decoded(self._stored)
        self.now = self._read(self._saved_text)

    @property
    def is_saved(self) -> bool:
        return self._stored is not None and self.now.text == self._saved_text

    @property
    def is_changed(self) -> bool:
        return self.now.text != self._saved_text

    def state(self) -> dict[str, Any]:
        flags = {"changed": self.is_changed, "can_undo": bool(self._undos), "can_redo": bool(self._redos)}
        return self.now.as_json | flags | {"revision": self.revision, "path": str(self.path)}

    def reader(self) -> Reader:
        return Reader(self.picture, lambda name: load_routine(self.path.parent / name))

    def picture(self, name: str) -> Picture:
        return Picture.decode(name, self._fetch(name, pictures.MAX_BYTES))

    def replace_text(self, text: str) -> None:
        """Make an edit, which can be undone."""
        if len(text) > MAX_BYTES:
            raise UsageError(f"A routine is at most {MAX_BYTES // 2**20} MB.")
        if text != self.now.text:
            self._undos.append(self.now.text)
            self._redos.clear()
            self._show(text)

    def insert(self, path: splicing.Path, index: int, items: Sequence[Item], params: Mapping[str, str] = {}) -> None:
        text = self.now.text
        for offset, item in enumerate(items):
            text = splicing.insert(text, path, index + offset, item)
        for name, default in params.items():
            text = self._with_param(text, name, default)
        self._edit(text)

    def delete(self, path: splicing.Path) -> None:
        self._edit(splicing.remove(self.now.text, self.now.step(path).path)[0])

    def move(self, path: splicing.Path, to: splicing.Path, index: int) -> splicing.Path:
        """Put a step before the one that now has this index in the list `to`. Return its new path."""
        (*home, place), goal = self.now.step(path).path, [*to, index]
        if goal[: len(path)] == list(path) and len(goal) > len(path):
            raise UsageError("A step cannot go inside itself.")
        if goal[: len(home)] == home and len(goal) > len(home) and int(goal[len(home)]) > int(place):
            goal[len(home)] = int(goal[len(home)]) - 1
        text, item = splicing.remove(self.now.text, path)
        self._edit(splicing.insert(text, goal[:-1], int(goal[-1]), item))
        return goal

    def wrap(self, path: splicing.Path, outer: dict[str, Any], key: str) -> None:
        """Put a step under this key of a new one, which takes its place."""
        *home, place = self.now.step(path).path
        text = splicing.insert(self.now.text, home, int(place), Item.of(outer))
        text, item = splicing.remove(text, [*home, int(place) + 1])
        self._edit(splicing.insert(text, [*path, key], 0, item))

    def assign(self, changes: Sequence[tuple[splicing.Path, object]]) -> None:
        text = self.now.text
        for path, value in changes:
            text = splicing.assign(text, path, value)
        self._edit(text)

    def declare(self, name: str, default: str | None) -> None:
        self._edit(self._with_param(self.now.text, name, default))

    def undo(self) -> None:
        if self._undos:
            self._redos.append(self.now.text)
            self._show(self._undos.pop())

    def redo(self) -> None:
        if self._redos:
            self._undos.append(self.now.text)
            self._show(self._redos.pop())

    def reload(self) -> None:
        """Take the file as it is now. Undo brings the edited text back."""
        stored = self._on_disk()
        self._stored, self._saved_text = stored, self._decoded(stored)
        self.replace_text(self._saved_text)

    def save(self) -> None:
        """Write the file, unless it could not be played or has been changed elsewhere."""
        if not self.now.routine:
            raise UsageError(f"It was not saved, since it could not be played. {self.now.problem}")
        data, path = self._encoded(), self.path.resolve()
        if self._on_disk() != self._stored:
            raise Conflict(f"{self.path} has been changed elsewhere since it was opened, so it was not saved.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.writer.save_images(self.now.text)
            write_private(new := path.with_name(f".{path.name}.new"), data)
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, new)
            new.replace(path)
        except OSError as error:
            raise UsageError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._stored, self._saved_text = data, self.now.text

    def copy_to(self, path: Path) -> None:
        """Write the text to another file of the same folder, as it is."""
        path.parent.mkdir(parents=True, exist_ok=True)
        self.writer.save_images(self.now.text)
        with path.open("x", encoding="utf-8") as file:
            file.write(self.now.text)

    def rescue(self) -> Path | None:
        """Write unsaved changes beside the file, under a name that nothing plays, and return that."""
        if not self.is_changed:
            return None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.writer.save_images(self.now.text)
        write_private(path := self.path.with_name(f"{self.path.name}.unsaved"), self.now.text.encode())
        return path

    def _with_param(self, text: str, name: str, default: str | None) -> str:
        """Return the text with a parameter declared.

        Without a `params` section each name is a parameter, so the first that is declared brings the others.
        """
        root = parse_document((text := splicing.under_steps(text)).encode(), self.path.name).plain()
        if isinstance(root, dict) and root.get("params"):
            return text if name in root["params"] else splicing.assign(text, ["params", name], default or {})
        implied = dict(self.now.routine.params) if self.now.routine else {}
        return splicing.assign(text, ["params"], implied | {name: default})

    def _edit(self, text: str) -> None:
        parse_document(text.encode(), self.path.name)
        self.replace_text(text)

    def _show(self, text: str) -> None:
        self.now, self.revision = self._read(text), self.revision + 1

    def _read(self, text: str) -> Version:
        version, data = Version(text), text.encode(errors="replace")
        try:
            version = replace(version, sections=outline.sections(parse_document(data, "routine"), self.reader()))
            return replace(version, routine=parse_routine(data, str(self.path), self._fetch, self.path))
        except UsageError as error:
            is_empty = version.sections and not any(version.walk())
            return replace(version, problem="The routine has no steps yet." if is_empty else str(error))

    def _fetch(self, name: str, most: int) -> bytes:
        return self.writer.images.get(name) or read_file(self.path.parent / name, most)

    def _on_disk(self) -> bytes | None:
        return read_file(self.path) if os.path.lexists(self.path) else None

    def _decoded(self, data: bytes | None) -> str:
        if data is None:
            return _EMPTY
        try:
            if len(data) <= MAX_BYTES:
                return decode_text(data)
        except UnicodeError:
            pass
        raise UsageError(f"{self.path} is not a text file of at most {MAX_BYTES // 2**20} MB.")

    def _encoded(self) -> bytes:
        """Return the text with the file's own line ends and, where that can hold it, in its own encoding."""
        stored = self._stored or b""
        encoding = "utf-8-sig" if stored.startswith(codecs.BOM_UTF8) else encoding_of(stored)
        text = self.now.text.replace("\n", "\r\n") if "\r\n" in stored.decode(encoding) else self.now.text
        with contextlib.suppress(UnicodeError):
            if decode_text(data := text.encode(encoding)) == self.now.text:
                return data
        return text.encode()
