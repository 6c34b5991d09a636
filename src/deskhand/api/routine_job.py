"""A routine as the job of a run."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from deskhand.api.job import Job
from deskhand.api.launch import launch, require_launchable
from deskhand.api.setup import Setup
from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Cursor, Halt, Section, Value
from deskhand.desktops.sandbox import Sandbox
from deskhand.routines import Routine, flow, params
from deskhand.routines.player import Playback
from deskhand.routines.progress import Progress
from deskhand.routines.runner import Runner, Stopped
from deskhand.routines.steps import RoutineStep
from deskhand.rows.rules import CLEANED_AFTER
from deskhand.runs.journal import read_journal
from deskhand.runs.recorder import RunRecorder
from deskhand.settings import NO_TIME_LIMIT, Options, load_settings
from deskhand.vision import onnx

Params = Mapping[str, object] | None


@dataclass(frozen=True, kw_only=True)
class PlayMode:
    """How a routine is played."""

    strict: bool = False
    heal: bool = False
    from_step: int | None = None
    to_step: int | None = None
    launch: str | None = None
    before: Sequence[Section] = ("setup",)
    """What is played before the steps."""
    known: Mapping[str, Value] = field(default_factory=dict)
    """What `setup` has read in an earlier row's run."""
    vetted: bool = False
    """Whether a model has chosen the values."""
    is_row: bool = False
    """A row that has been entered has succeeded, whatever becomes of its `cleanup`."""
    save: Callable[[Path], Path] = Path
    """Says where a step's file really goes."""


class RoutineJob(Job):
    kind = "routine"

    def __init__(self, routine: Routine, given: Params, setup: Setup, mode: PlayMode | None = None) -> None:
        """Bind the routine's values. Raises `UsageError` for what can be known beforehand."""
        self._routine, self._setup, self._mode = routine, setup, (mode := mode or PlayMode())
        if mode.strict and mode.heal:
            raise UsageError("--strict reports every change and --heal works around them. Choose one.")
        self.task, bound = f"Play {routine.name}", bind(routine, given, mode)
        hidden = {name: bound[name] for name in routine.secret_params if bound[name]}
        self.secrets = {params.secret_name(name): value for name, value in hidden.items()}
        self._texts = bound | {name: params.concealed(name) for name in hidden}
        self.given = {**mode.known, **{name: value for name, value in bound.items() if name not in hidden}}
        self._repairer = None
        if mode.heal:
            from deskhand.api.healing import ModelRepairer

            onnx.require("--heal")
            self._repairer = ModelRepairer(setup)
        if mode.launch is not None:
            require_launchable(setup, mode.launch)
        self.reads_screen = routine.needs_ocr and not setup.settings["dry_run"]
        if routine.needs_ocr:
            onnx.require(f"{routine.name} reads the screen, which")
            routine.require_readable(self._texts, setup.reader())
        missing = [name for name in routine.secrets if name.upper() not in map(str.upper, setup.secrets.names)]
        if missing and not setup.settings["dry_run"]:
            raise UsageError(f"{routine.name} types the secret {missing[0]}, which it has not been given.")
        self._runner: Runner | None = None
        self._warnings: list[str] = []

    def come_after(self, before: Sequence[Section], known: Mapping[str, Value]) -> None:
        """Say what is left to play before the steps, once the desktop has been looked at."""
        self._mode, self.given = replace(self._mode, before=before, known=known), {**known, **self.given}

    def preview(self) -> str:
        return "\n".join(["Nothing was sent. The steps:", *self._routine.outline(self._texts)])

    async def open(self, controller: Controller, sandbox: Sandbox | None) -> None:
        if self._mode.launch and not self._setup.settings["dry_run"]:
            await launch(self._mode.launch, controller, sandbox, self._setup)

    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str | None:
        routine, settings, mode = self._routine, self._setup.settings, self._mode
        if settings["dry_run"]:
            raise Halt("dry_run", self.preview())
        limit = settings["step_limit"] if "step_limit" in settings["chosen"] else None
        playback = Playback(controller, recorder, self._warnings, mode.strict, limit, mode.save)
        playback = replace(playback, vetted=mode.vetted or routine.vetted)
        if self._repairer:
            from deskhand.learning.healing import Healer

            repair = functools.partial(self._repairer.repair, controller, deadline)
            playback = replace(playback, healer=Healer(controller, recorder, repair, self._note_repair))
        progress, before = Progress.of(read_journal(recorder.folder)), mode.before
        if progress.reached:  # it goes on as it began
            begun: list[Section] = [at.section for at in progress.reached if at.section in ("recovery", "setup")]
            before = list(dict.fromkeys([*begun, *(() if progress.has_begun("steps") else before)]))
        if progress.was_abandoned:
            raise Halt("drift", "This run halted, and its `cleanup` has begun since, so it cannot go on.")
        values = {**recorder.timeline.started.values, **mode.known, **self._texts}
        self._runner = runner = Runner(routine, values, playback, progress)
        for section in before if mode.from_step in (None, 1) else ():
            await self._play_around(runner, section)
        with self._reporting(runner):
            try:
                await runner.play("steps", slice((mode.from_step or 1) - 1, mode.to_step))
            except Stopped as stop:
                self.outcome = stop.outcome
                if stop.failed:
                    raise Halt("failed", str(stop)) from None
        said = (
            f"{name}: {len(v):,} rows" if isinstance(v, list) else f"{name}: {v}" for name, v in runner.read.items()
        )
        return "\n".join(said) or None

    async def clean_up(self, ending: Halt) -> Halt:
        """Play `cleanup`, but not after a stop or an unknown outcome: a person must see the screen as it was left."""
        runner, whole = self._runner, self._mode.to_step in (None, len(self._routine.steps))
        if not (runner and whole and self._routine.cleanup) or self.halted_in:
            return ending
        if ending.status not in CLEANED_AFTER:
            return ending
        try:
            await self._play_around(runner, "cleanup")
        except Halt as halt:
            if ending.status != "succeeded":
                return Halt(ending.status, f"{ending.reason} Then: {halt.reason}")
            return Halt("succeeded" if self._mode.is_row else halt.status, f"The steps succeeded. {halt.reason}")
        return ending

    async def _play_around(self, runner: Runner, section: Section) -> None:
        """Play `setup` or `cleanup`. Anything but its end is a halt in that section."""
        self.halted_in = section
        with self._reporting(runner):
            try:
                await runner.play(section)
            except Stopped as stop:
                if stop.failed:
                    raise Halt("failed", str(stop)) from None
        self.halted_in = None

    @contextlib.contextmanager
    def _reporting(self, runner: Runner) -> Iterator[None]:
        try:
            yield
        finally:
            self.warnings = tuple(self._warnings)
            self.values = dict(runner.read) if self._routine.reads else None

    def _note_repair(self, diff: Path) -> None:
        self.repair = str(diff)


def bind(routine: Routine, given: Params, mode: PlayMode) -> dict[str, str]:
    """Return the values to play with. What the steps before `from_step` would have read may be given too."""
    first, last = mode.from_step, mode.to_step
    for flag, number in (("--from-step", first), ("--to-step", last)):
        if number is not None and not 1 <= number <= len(routine.steps):
            raise UsageError(f"{flag} must be from 1 to {len(routine.steps)}, the number of steps in {routine.name}.")
    if first and last and first > last:
        raise UsageError("--from-step comes after --to-step, which leaves nothing to play.")
    skipped = flow.reads([*routine.setup, *routine.steps[: first - 1]]) if first and first > 1 else []
    read = {name: str(value) for name, value in (given or {}).items() if name in skipped and name not in routine.params}
    bound = routine.bind({name: value for name, value in (given or {}).items() if name not in read}) | read
    played = routine.steps[(first or 1) - 1 : last]
    needed = {name for _, step in flow.walk(played, Cursor(), calls=False) for name in _needs(step)}
    for name in needed & set(skipped) - bound.keys() - set(flow.reads(played)):
        raise UsageError(
            f"{name} is read before step {first}. Start earlier, or if it is no table, give it with --set."
        )
    return bound


def _needs(step: RoutineStep) -> list[str]:
    return [step.in_] if isinstance(step, flow.ForEach) else step.names


def routine_setup(routine: Routine, options: Options) -> Setup:
    """Return a set-up with the routine's secrets, and without the limits that are there to stop a model. Blocks."""
    settings = load_settings(options)
    named = () if settings["dry_run"] else routine.secrets
    settings["secrets"] = tuple(dict.fromkeys([*settings["secrets"], *named]))
    if not options.get("timeout"):
        settings["timeout"] = NO_TIME_LIMIT
    if not options.get("step_limit"):
        settings["chosen"] -= {"step_limit"}
    return Setup.of(settings)
