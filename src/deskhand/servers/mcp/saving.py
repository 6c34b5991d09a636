"""`save_routine`: what a client has done becomes a routine on offer, with no more rights than the client had."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from deskhand.api.learning import save_learned
from deskhand.api.setup import Setup
from deskhand.core.errors import UsageError
from deskhand.core.events import Event
from deskhand.learning import recorded
from deskhand.learning.learner import study

MOST_EVENTS = 20_000


@dataclass
class ClientLog:
    """What one client has done since it last saved, and the files that were written for it."""

    runs: dict[Path, list[Event]] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)
    saved: bool = False

    def add(self, folder: Path, events: list[Event], *, acted: bool) -> None:
        if acted and self.saved:
            self.runs, self.saved = {}, False
        if sum(map(len, self.runs.values())) <= MOST_EVENTS:
            self.runs.setdefault(folder, []).extend(events)

    def save(
        self, folder: Path | None, name: str, params: Mapping[str, str], about: str, setup: Setup
    ) -> dict[str, object]:
        """Learn a routine from what the client has done, and write it. Blocks."""
        name = name.removesuffix(".yaml")
        if not folder:
            raise UsageError("The server has no folder for routines. Its operator gives one with --routines.")
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,47}", name, re.ASCII):
            raise UsageError("A routine's name is up to 48 letters, digits, dashes and underscores.")
        path = folder / f"{name}.yaml"
        taken = [each for each in folder.iterdir() if each.name.lower().partition(".")[0] == name.lower()]
        if any(map(os.path.islink, taken)) or (taken and path not in self.files):
            raise UsageError(f"There is already a routine {name}, which is not this client's. Choose another name.")
        if sum(map(len, self.runs.values())) > MOST_EVENTS:
            raise UsageError("Too much has been done to make one routine of. Connect again, and do the job once.")
        done = [each for run, events in self.runs.items() for each in recorded.from_journal(run, events)]
        learned = study(done, about, params, redact=setup.secrets.redact, snapshots=recorded.Snapshots(setup.reader()))
        if not learned.is_playable:
            raise UsageError(f"Nothing was saved. {' '.join(learned.cautions)}")
        save_learned(replace(learned, vetted=True, description=setup.secrets.redact(about)), path, None)
        self.files.add(path)
        self.saved = True
        steps = [step.describe({}) for step in learned.steps]
        return {"routine": path.name, "steps": steps, "params": dict(learned.params), "cautions": learned.cautions}
