"""The routines folder. The page names a file in it, never a path. Everything here blocks."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deskhand.core.errors import UsageError
from deskhand.core.text import one_line
from deskhand.routines import Routine
from deskhand.runs.files import write_private
from deskhand.servers.dashboard.run_index import NotFound

MOST_FILES = 500
_ROUTINES = (".yaml", ".yml", ".json")
_ROWS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_UPLOADS = "uploads"


@dataclass(frozen=True)
class RoutineFolder:
    path: Path

    def files(self) -> dict[str, Path]:
        return self._listed("*", _ROUTINES)

    def find(self, name: str) -> Path:
        if not (path := self.files().get(name)):
            raise NotFound(f"There is no routine {name[:100]!r} in {self.path}.")
        return path

    def name_of(self, path: str | None) -> str | None:
        """Return the page's name for a routine's file, if it is in the folder."""
        name = os.path.basename(path or "")  # noqa: PTH119 (a journal's path may hold anything)
        own = self.files().get(name)
        return name if own and path and os.path.realpath(own) == os.path.realpath(path) else None

    def new(self, name: str) -> Path:
        """Return the path for a new routine, which no file has."""
        if not re.fullmatch(r"\w[\w-]{0,59}", name := name.strip().removesuffix(".yaml")):
            raise UsageError("A routine's name is up to 60 letters, digits, dashes and underscores.")
        if os.path.lexists(path := self.path / f"{name}.yaml"):
            raise UsageError(f"There is already a routine {path}. Choose another name.")
        return path

    def row_files(self) -> dict[str, Path]:
        found = self._listed("*", _ROWS) | self._listed(f"{_UPLOADS}/*", _ROWS)
        return {name: path for name, path in found.items() if not name.endswith(".results.csv")}

    def upload(self, name: str, data: bytes) -> str:
        """Keep a row file, in place of an earlier upload of that name, and return the page's name for it."""
        if not re.fullmatch(r"\w[\w .,()+-]{0,119}", name) or not name.lower().endswith(_ROWS):
            raise UsageError(f"A row file has a plain name that ends in one of: {', '.join(_ROWS)}.")
        (self.path / _UPLOADS).mkdir(0o700, parents=True, exist_ok=True)
        write_private(self.path / _UPLOADS / name, data)
        return f"{_UPLOADS}/{name}"

    def _listed(self, pattern: str, suffixes: tuple[str, ...]) -> dict[str, Path]:
        paths = sorted(path for path in self.path.glob(pattern) if path.suffix.lower() in suffixes and path.is_file())
        return {one_line(path.relative_to(self.path).as_posix()): path for path in paths[:MOST_FILES]}


def parameters(routine: Routine) -> list[dict[str, Any]]:
    """Return what a form needs to ask for a routine's values."""
    return [
        {
            "name": name,
            "default": each.default,
            "secret": each.secret,
            "choices": each.choices,
            "about": each.description,
        }
        for name, each in routine.declared.items()
    ]
