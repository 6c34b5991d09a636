"""What `play_routine` may play: a file from the operator's folder, or steps that the client wrote.

A routine normally has its author's authority. Whatever a client wrote or filled in has a model's: it names no file,
gets only the secrets on offer, and needs a person for anything risky.
"""

import contextlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from deskhand.api.job import Job
from deskhand.api.routine_job import PlayMode, RoutineJob
from deskhand.api.setup import Setup
from deskhand.core.documents import suggest
from deskhand.core.errors import UsageError
from deskhand.routines import Routine, load_routine, template
from deskhand.routines.steps import Saving

MOST_LISTED = 200


class OfferedRoutines:
    """The routines of the operator's folder. Every method blocks."""

    def __init__(self, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise UsageError(f"--routines takes a folder, and {folder} is not one.")
        self.folder = folder and folder.resolve()

    def describe(self) -> list[dict[str, object]]:
        return [_describe(name, path) for name, path in [*self._files().items()][:MOST_LISTED]]

    def tools(self, taken: Collection[str]) -> dict[str, Routine]:
        """Return each routine that loads, by a tool's name that is not `taken`."""
        found: dict[str, Routine] = {}
        for path in [*self._files().values()][:MOST_LISTED]:
            name = re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)[:48]
            while name in taken or name in found:
                name = f"routine_{name}"
            with contextlib.suppress(UsageError):
                found[name[:64]] = self._load(path)
        return found

    def job(self, name: str | None, steps: Sequence[object] | None, params: Mapping[str, object], setup: Setup) -> Job:
        if (name is None) == (steps is None):
            raise UsageError("Give either `routine` or `steps`.")
        if name is not None:
            routine = self._load(self._find(name))
        else:
            routine = Routine.unpack({"name": "An MCP client's steps", "text": json.dumps(steps, indent=1)})
        if missing := [key for key, default in routine.params.items() if default is None and key not in params]:
            raise UsageError(f"The routine needs a value in `params` for: {', '.join(missing)}.")
        _check_paths(routine, {*params, *routine.reads}, written_by_client=name is None)
        return RoutineJob(routine, params, setup, PlayMode(vetted=name is None or bool(params)))

    def _load(self, path: Path) -> Routine:
        routine = load_routine(path)
        for file in routine.called:
            if not (self.folder and (path.parent / file).resolve().is_relative_to(self.folder)):
                raise UsageError(f"{path.name} calls {file}, which is outside the routines on offer.")
        return routine

    def _files(self) -> dict[str, Path]:
        """Return the folder's routines by name, without links that lead out of it."""
        if not (folder := self.folder):
            return {}
        found = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in (".json", ".yaml", ".yml"))
        return {path.name: path for path in found if path.is_file() and path.resolve().is_relative_to(folder)}

    def _find(self, name: str) -> Path:
        files = self._files()
        matches = [path for path in files.values() if name in (path.name, path.stem, str(path))]
        if len(matches) == 1:
            return matches[0]
        hint = suggest(name[:100], files) if files else "The server's operator offers some with --routines FOLDER."
        raise UsageError(f"{name[:100]!r} does not name one of the routines on offer. {hint}")


def _describe(name: str, path: Path) -> dict[str, object]:
    try:
        routine = load_routine(path)
    except UsageError:  # not quoted: the file may be something other than a routine
        return {"name": name, "error": "This is not a valid routine."}
    return {"name": name, "description": routine.description, "params": dict(routine.params)}


def _check_paths(routine: Routine, supplied: set[str], *, written_by_client: bool) -> None:
    for at, step in routine.walk():
        if not isinstance(step, Saving):
            continue
        if step.path and written_by_client:
            raise UsageError(f"{at} has a `path`, which a client may not choose. The run keeps every frame.")
        confined = not step.path.startswith("{{") and step.path.lower().endswith((".png", ".csv", ".xlsx"))
        if not confined and (
            names := {name for name in template.names(step.path) if name in supplied or len(at.path) > 1}
        ):
            raise UsageError(
                f"In {str(at).lower()}, {min(names)} would choose which file is written, and a client may not."
            )
