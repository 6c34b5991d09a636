"""Playing a routine as a run, and learning one from a run."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Unpack

from deskhand.api.blocking import Background
from deskhand.api.run import Job, Run
from deskhand.api.setup import Setup
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.environment import environment
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Halt, RunResult
from deskhand.routines import Routine, load_routine
from deskhand.routines.healing import Healer
from deskhand.routines.learning import takes
from deskhand.routines.learning.lesson import Lesson, study
from deskhand.routines.learning.writing import Writer
from deskhand.routines.player import Player
from deskhand.runs.journal import read_journal
from deskhand.runs.memory import remember_routine
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.story import LIVE, Story
from deskhand.safety.secrets import Secrets
from deskhand.screen.reader import ScreenReader
from deskhand.settings import Options, Settings
from deskhand.vision import onnx

Params = Mapping[str, object] | None

_NO_TIME_LIMIT = 1e9


class RoutineJob(Job):
    kind = "routine"

    def __init__(
        self,
        routine: Routine,
        params: Params,
        setup: Setup,
        *,
        strict: bool = False,
        heal: bool = False,
        save: Callable[[Path], Path] = Path,
    ) -> None:
        """Quick, and raises `UsageError` for what can be known beforehand. `save` says where a screenshot goes."""
        if strict and heal:
            raise UsageError("--strict reports every change and --heal works around them. Choose one.")
        self._routine, self._params, self._setup = routine, routine.bind(params), setup
        self._strict, self._save = strict, save
        self.task = f"Play {routine.name}"
        self._repairer = None
        if heal:
            from deskhand.api.healing import ModelRepairer

            onnx.require("--heal")
            self._repairer = ModelRepairer(setup)
        if any(step.needs_ocr for step in routine.steps):
            onnx.require(f"{routine.name} reads the screen, which")
            routine.require_readable(self._params, setup.reader())
        given = {name.upper() for name in setup.secrets.names}
        missing = [name for name in routine.secrets if name.upper() not in given]
        if missing and not setup.settings.dry_run:
            raise UsageError(f"{routine.name} types the secret {missing[0]}, which it has not been given.")

    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str | None:
        routine, settings = self._routine, self._setup.settings
        if settings.dry_run:
            listed = (f"{number}. {step.describe(self._params)}" for number, step in enumerate(routine.steps, 1))
            raise Halt("dry_run", "\n".join(["Nothing was sent. The steps:", *listed]))
        limit = settings.step_limit if "step_limit" in settings.model_fields_set else None
        player = Player(
            routine,
            self._params,
            controller,
            recorder,
            strict=self._strict,
            step_limit=limit,
            save=self._save,
        )
        healer = None
        if self._repairer:
            repair = functools.partial(self._repairer.repair, controller, deadline)
            player.healer = healer = Healer(routine, player.values, controller, recorder, repair)
        try:
            await player.play()
        finally:
            self.repair = str(healer.diff) if healer and healer.diff else None
            self.warnings = tuple(player.warnings)
            self.values = player.read if routine.reads else None
        return "\n".join(f"{name}: {value}" for name, value in player.read.items()) or None


def routine_setup(routine: Routine, options: Options) -> Setup:
    """With the secrets that the routine types, and without the limits that are there to stop a model. Blocks."""
    settings = Settings.load(options)
    named = () if settings.dry_run else routine.secrets
    fields = {name: getattr(settings, name) for name in settings.model_fields_set - {"step_limit", "timeout"}}
    fields |= {"secrets": tuple(dict.fromkeys([*settings.secrets, *named]))}
    fields |= {"timeout": options.get("timeout") or _NO_TIME_LIMIT}
    fields |= {"step_limit": settings.step_limit} if options.get("step_limit") else {}
    return Setup.of(Settings.model_validate(fields))


async def start_routine(
    routine: Routine | str | Path,
    params: Params = None,
    *,
    strict: bool = False,
    heal: bool = False,
    resume: str | Path | None = None,
    **options: Unpack[Options],
) -> Run:
    """Begin to play a routine and return at once, with a handle to follow or stop it.

    `resume` is the folder of a run of this routine, with these values, that was cut short. No input is sent again.
    """

    def prepare() -> tuple[RoutineJob, Setup]:
        loaded = routine if isinstance(routine, Routine) else load_routine(routine)
        loaded.bind(params)  # a fault in the routine's own use comes before one in the set-up
        if resume is not None:
            _require_cut_short(Story.read(Path(resume)))
        setup = routine_setup(loaded, options)
        return RoutineJob(loaded, params, setup, strict=strict, heal=heal), setup

    job, setup = await asyncio.to_thread(prepare)
    return Run(job, setup, resume=None if resume is None else Path(resume))


async def aplay(
    routine: Routine | str | Path,
    params: Params = None,
    *,
    strict: bool = False,
    heal: bool = False,
    resume: str | Path | None = None,
    **options: Unpack[Options],
) -> RunResult:
    """Play a routine to its end. A fault in it or in the set-up raises `UsageError`; every other ending is a result."""
    return await (await start_routine(routine, params, strict=strict, heal=heal, resume=resume, **options)).finish()


def play(
    routine: Routine | str | Path,
    params: Params = None,
    *,
    strict: bool = False,
    heal: bool = False,
    resume: str | Path | None = None,
    **options: Unpack[Options],
) -> RunResult:
    """The blocking form of `aplay`."""
    with Background() as background:
        return background.wait(aplay(routine, params, strict=strict, heal=heal, resume=resume, **options))


def learn(run_dir: str | Path, output: str | Path, params: Params = None) -> Path:
    """Write the routine that repeats a successful run. Blocks.

    `params` names values that the run typed or clicked. Without it, the task's quoted text is tried.
    """
    learn_lesson(Path(run_dir), Path(output), params)
    return Path(output)


def learn_lesson(run_dir: Path, output: Path, params: Params) -> Lesson:
    events = read_journal(run_dir)
    story, env = Story.of(run_dir, events), environment()
    started = story.started
    if story.status != "succeeded":
        raise UsageError(f"Only a run that succeeded can be learned. The status of {started.run_id} is {story.status}.")
    secrets = Secrets()
    with contextlib.suppress(UsageError):  # without their values, only those seen being typed can be left out
        secrets = Secrets.load(started.settings.get("secrets", ()), env)
    lesson = study(
        takes.from_journal(run_dir, events),
        started.task,
        {name: str(value) for name, value in params.items()} if params else None,
        redact=secrets.redact,
        expect_text=started.settings.get("expect_text"),
        snapshots=takes.Snapshots(
            ScreenReader(Settings.load({"recogniser": started.settings.get("recogniser")}).recogniser)
        ),
    )
    save_lesson(lesson, output, env if started.settings.get("memory", True) else None)
    return lesson


def save_lesson(lesson: Lesson, output: Path, env: Mapping[str, str] | None) -> None:
    """With an `env`, memory is told of the routine."""
    Writer(output).save(lesson)
    load_routine(output)
    if env is not None and (notice := remember_routine(output, lesson.description, dict(lesson.params), env)):
        logging.getLogger("deskhand").warning(notice)


def _require_cut_short(story: Story) -> None:
    started, status = story.started, story.status
    if started.kind != "routine" or status in (*LIVE, "succeeded", "dry_run"):
        raise UsageError(f"The run {started.run_id} is a {started.kind} whose status is {status}: it cannot go on.")
