"""The routines that `--reuse` keeps: one folder each, found by the wording of its task."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock

from deskhand.core.documents import suggest
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Record, Usage
from deskhand.core.paths import user_folder
from deskhand.learning import wording
from deskhand.learning.learner import LearnedRoutine
from deskhand.learning.writing import Writer
from deskhand.routines import template
from deskhand.runs.files import write_private

ABOUT, ROUTINE = "kept.json", "routine.yaml"


class Kept(Record):
    version: Literal[1] = 1
    id: str
    pieces: tuple[str, ...]
    """The task's words before, between and after its quoted texts."""
    slots: tuple[tuple[str, str], ...]
    """For each quoted text, its parameter and its value. One with no parameter must be the same again."""
    answer: str = ""
    """The name of the value that answers the task."""
    learned: datetime
    usage: Usage
    seconds: float
    """What the model took."""

    @property
    def task(self) -> str:
        quoted = [f'"{template.slot(name) if name else value}"' for name, value in self.slots]
        return "".join(piece + after for piece, after in zip(self.pieces, [*quoted, ""], strict=True))

    def values_in(self, task: str) -> dict[str, str] | None:
        """Return the values of its parameters, if this is its task."""
        (pieces, quoted), values = wording.apart(task), dict[str, str]()
        if pieces != self.pieces:
            return None
        for (name, old), new in zip(self.slots, quoted, strict=True):
            if new != (values.setdefault(name, new) if name else old):
                return None
        return values


class KeptRoutines:
    """The store of kept routines. Every method blocks."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._folder = user_folder("data", env) / "routines"

    def path(self, kept: Kept) -> Path:
        return self._folder / kept.id / ROUTINE

    def all(self, prefix: str = "") -> Iterator[Kept]:
        """Yield the kept routines. One that is damaged, or from a later release, is passed over."""
        for path in sorted(self._folder.glob(f"{prefix}*/{ABOUT}")):
            try:
                yield Kept.model_validate_json(path.read_bytes()).model_copy(update={"id": path.parent.name})
            except (OSError, ValueError):
                continue

    def named(self, name: str) -> Kept:
        known = {each.id: each for each in self.all()}
        if len(found := [each for each in known.values() if name and each.id.startswith(name)]) != 1:
            hint = suggest(name, known) if known else "None has been kept. Use `deskhand run --reuse`."
            raise UsageError(f"{name[:60]!r} does not name one kept routine. {hint}")
        return found[0]

    def find(self, task: str) -> tuple[Kept, dict[str, str]] | None:
        fitting = ((each, each.values_in(task)) for each in self.all(_digest(wording.apart(task)[0])))
        return next(((each, values) for each, values in fitting if values is not None), None)

    def keep(self, learned: LearnedRoutine, answer: str, usage: Usage, seconds: float) -> Kept:
        """Store a routine in place of the one for the same task, whole or not at all. Raises `OSError`."""
        pieces, quoted = wording.apart(learned.description)
        names = {value: name for name, value in learned.params.items()}
        slots = tuple((names.get(value, ""), value) for value in quoted)
        own = _digest(pieces) + _digest([quoted.index(value) if name else value for name, value in slots])[:4]
        about = {"answer": answer, "learned": datetime.now().astimezone(), "usage": usage, "seconds": seconds}
        kept = Kept.model_validate({"id": own, "pieces": pieces, "slots": slots, **about})
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".") as scratch, FileLock(self._folder / ".lock"):
            Writer(Path(scratch, own, ROUTINE)).save(learned)
            write_private(Path(scratch, own, ABOUT), kept.model_dump_json(indent=1).encode())
            if (old := self._folder / own).exists():
                old.rename(Path(scratch, "old"))
            Path(scratch, own).rename(old)
        return kept

    def forget(self, kept: Kept) -> None:
        shutil.rmtree(self._folder / kept.id, ignore_errors=True)


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]
