"""Steps as a file that a person can read, with their pictures in a folder beside it."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from deskhand.core.errors import UsageError
from deskhand.core.text import one_line
from deskhand.learning.learner import LearnedRoutine
from deskhand.locators.pictures import Picture
from deskhand.routines import writing
from deskhand.routines.routine import VERSION
from deskhand.routines.steps import RoutineStep

_WIDTH = 120


class Writer:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.images: dict[str, bytes] = {}

    def routine(self, learned: LearnedRoutine) -> str:
        head: dict[str, Any] = {"version": VERSION, "description": learned.description, "params": dict(learned.params)}
        head = {key: value for key, value in (head | {"vetted": learned.vetted}).items() if value}
        if self._path.suffix.lower() == ".json":
            return (
                json.dumps(head | {"steps": list(map(self.data, learned.steps))}, indent=2, ensure_ascii=False) + "\n"
            )
        notes = ["".join(f"  # This step {one_line(doubt)}\n" for doubt in each.weak) for each in learned.verdicts]
        written = (note + self.steps([step], "  ") for step, note in zip(learned.steps, notes, strict=True))
        return f"{_dump(head, flow=False)}steps:\n{''.join(written)}"

    def steps(self, steps: Sequence[RoutineStep], indent: str) -> str:
        lines = []
        for step in steps:
            first, *rest = (line for entry in self.data(step).items() for line in entry_lines(*entry, len(indent) + 2))
            lines += [f"{indent}- {first}\n", *(f"{indent}  {line}\n" for line in rest)]
        return "".join(lines)

    def json_steps(self, steps: Sequence[RoutineStep]) -> list[str]:
        return [json.dumps(self.data(step), ensure_ascii=False) for step in steps]

    def data(self, step: RoutineStep) -> dict[str, Any]:
        return writing.as_data(step, self._name)

    def save_images(self, named_in: str | None = None) -> None:
        """Write the pictures: all of them, or those that this text names."""
        for name, data in self.images.items():
            if named_in is not None and name not in named_in:
                continue
            (self._path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (self._path.parent / name).write_bytes(data)

    def save(self, learned: LearnedRoutine) -> None:
        """Write the routine. A routine that is there already is kept as NAME.bak, since a person may have edited it."""
        path, data = self._path, self.routine(learned).encode()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self.save_images()
            if path.is_file() and (old := path.read_bytes()) not in (b"", data):
                path.with_name(f"{path.name}.bak").write_bytes(old)
            path.write_bytes(data)
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}.") from None

    def _name(self, picture: Picture, words: str) -> str:
        """Name a picture for its content, so that learning again never changes that of a routine that is kept."""
        word = "".join(re.findall(r"[a-z0-9]+", words.lower())[:1])[:16] or "image"
        name = f"{self._path.stem}.images/{word}-{hashlib.sha256(picture.data).hexdigest()[:6]}.png"
        self.images[name] = picture.data
        return name


def entry_lines(key: str, value: object, indent: int) -> list[str]:
    """Return a key with its value: on one line if it fits, and otherwise with a line for each of its own keys."""
    line = _dump({key: value}, flow=True).strip()[1:-1]
    if not isinstance(value, Mapping) or indent + len(line) <= _WIDTH:
        return [line]
    return [f"{key}:", *(f"  {line}" for entry in value.items() for line in entry_lines(*entry, indent + 2))]


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.Node:
        odd = not text.isprintable() or "{{" in text
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if odd else None)


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(data: object, *, flow: bool) -> str:
    return yaml.dump(data, Dumper=_Dumper, default_flow_style=flow, allow_unicode=True, sort_keys=False, width=10**9)
