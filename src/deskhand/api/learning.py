"""Learn a routine from a run."""

import contextlib
import logging
from collections.abc import Mapping
from pathlib import Path

from deskhand.core.environment import environment
from deskhand.core.errors import UsageError
from deskhand.learning import recorded
from deskhand.learning.drafting import OnProgress
from deskhand.learning.learner import LearnedRoutine, study
from deskhand.learning.writing import Writer
from deskhand.routines import load_routine
from deskhand.runs.journal import read_journal
from deskhand.runs.memory import remember_routine
from deskhand.runs.timeline import Timeline
from deskhand.safety.secrets import Secrets
from deskhand.screen.reader import ScreenReader
from deskhand.settings import load_settings


def learn(run_dir: str | Path, output: str | Path, params: Mapping[str, object] | None = None) -> Path:
    """Write the routine that repeats a successful run. Blocks.

    `params` names values that the run typed or clicked. Without it, the task's quoted text is tried.
    """
    learn_run(Path(run_dir), Path(output), params)
    return Path(output)


def learn_run(
    run_dir: Path, output: Path, params: Mapping[str, object] | None, progress: OnProgress | None = None
) -> LearnedRoutine:
    events = read_journal(run_dir)
    timeline, env = Timeline.of(run_dir, events), environment()
    started = timeline.started
    if timeline.status != "succeeded":
        raise UsageError(
            f"Only a run that succeeded can be learned. The status of {started.run_id} is {timeline.status}."
        )
    secrets = Secrets()
    with contextlib.suppress(UsageError):  # without their values, only those seen being typed can be left out
        secrets = Secrets.load(started.settings.get("secrets", ()), env)
    recogniser = load_settings({"recogniser": started.settings.get("recogniser")})["recogniser"]
    learned = study(
        recorded.from_journal(run_dir, events),
        started.task,
        {name: str(value) for name, value in params.items()} if params else None,
        redact=secrets.redact,
        expect_text=started.settings.get("expect_text"),
        snapshots=recorded.Snapshots(ScreenReader(recogniser)),
        progress=progress,
    )
    save_learned(learned, output, env if started.settings.get("memory", True) else None)
    return learned


def save_learned(learned: LearnedRoutine, output: Path, env: Mapping[str, str] | None) -> None:
    """Write the routine and its images. With an `env`, memory is told of the routine."""
    Writer(output).save(learned)
    if not learned.is_playable:
        return
    load_routine(output)
    if env is not None and (notice := remember_routine(output, learned.description, dict(learned.params), env)):
        logging.getLogger("deskhand").warning(notice)
