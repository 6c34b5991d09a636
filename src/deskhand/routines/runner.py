"""Go through a routine's tree: its branches, loops, calls and interruptions.

Each step that is over, and each decision, goes into the journal under its cursor. A run that is resumed goes through
the same tree from its start, and takes all those as they stand, so it comes to the same place with the same values.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from deskhand.core.documents import suggest
from deskhand.core.errors import UsageError
from deskhand.core.events import Passed, Reached
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Cursor, Halt, Rows, Section, Value
from deskhand.core.spreadsheets import heading_key
from deskhand.core.text import count
from deskhand.locators import answers, conditions, waiting
from deskhand.routines import flow, template, writing
from deskhand.routines.flow import Call, Condition, ForEach, If, OneOf, Repeat, Stop
from deskhand.routines.player import Playback, Player
from deskhand.routines.progress import Progress
from deskhand.routines.routine import Routine
from deskhand.routines.steps import Checked, RoutineStep
from deskhand.routines.turn import Turn
from deskhand.screen.queries import Miss

_LOOK_AHEAD = 4
"""Steps."""


class Stopped(Exception):
    def __init__(self, turn: Turn, outcome: str, failed: bool) -> None:
        super().__init__(f"{turn.at} stopped it" + f', with the outcome "{outcome}"' * bool(outcome) + ".")
        self.outcome, self.failed = outcome or None, failed


@dataclass
class _Scope:
    """The values of one routine, which may have been called."""

    routine: Routine
    texts: dict[str, str]
    tables: dict[str, Rows] = field(default_factory=dict)

    def keep(self, values: Mapping[str, Value]) -> None:
        for name, value in values.items():
            if isinstance(value, str):
                self.texts[name] = value
            else:
                self.tables[name] = value


class Runner:
    def __init__(self, routine: Routine, values: Mapping[str, Value], playback: Playback, progress: Progress) -> None:
        self.read: dict[str, Value] = {}
        self._playback, self._recorder, self._progress = playback, playback.recorder, progress
        self._scopes = [_Scope(routine, {})]
        self._scopes[0].keep(values)
        self._player = self._new_player()
        self._occasions = max((at.occasion for at in progress.reached), default=0)
        self._cut_off = next((at for at in progress.reached[::-1] if at.occasion and len(at.path) == 1), None)
        """The last interruption that an earlier process met, which it may not have finished."""
        self._live = not progress.reached

    async def play(self, section: Section, only: slice = slice(None)) -> None:
        """Play a section, or `only` some of its steps. Raises `Halt` or `Stopped` unless it comes to its end."""
        del self._scopes[1:]
        scope, self._player = self._scopes[0], self._new_player()
        try:
            block = scope.routine.section(section)[only]
            await self._block(block, (only.start or 0) + 1, Cursor(section=section), scope, ())
        except Stopped as stop:
            if not stop.failed:
                await self._finish(section)
            raise
        await self._finish(section)

    async def go_on(self, routine: Routine, section: Section = "steps", first: int = 1) -> dict[str, Value]:
        """Play another routine's steps, and leave the focus where they do. Return what they read."""
        self.read, self._scopes = {}, [_Scope(routine, self._scopes[0].texts, self._scopes[0].tables)]
        await self._block(routine.steps, first, Cursor(section=section), self._scopes[0], ())
        return self.read

    async def _finish(self, section: Section) -> None:
        await self._player.finish()
        if self._scopes[0].routine.cleanup and (at := Cursor(section=section)) not in self._progress.passed:
            self._recorder.emit(Passed(at=at, command=""))

    def _new_player(self) -> Player:
        routine = self._scopes[0].routine
        called = [step.called for _, step in routine.walk() if isinstance(step, Call)]
        if any(each.interruptions for each in (routine, *called)):
            return Player(self._playback, self._attend, lambda frame: bool(self._interruption(frame)))
        return Player(self._playback)

    async def _block(
        self, block: Sequence[RoutineStep], first: int, at: Cursor, scope: _Scope, later: Sequence[RoutineStep]
    ) -> None:
        for index, step in enumerate(block):
            following = (*block[index + 1 : index + 1 + _LOOK_AHEAD], *later)[:_LOOK_AHEAD]
            await self._step(Turn(step, at.down(first + index), scope.routine, scope.texts, following), scope)

    async def _step(self, turn: Turn, scope: _Scope) -> None:
        step = turn.step
        if isinstance(step, If | OneOf):
            branch = await self._decision(turn, lambda: self._choose(turn, step))
            _, first, block = list(flow.numbered(step))[branch]
            await self._block(block, first, turn.at, scope, turn.later)
        elif isinstance(step, ForEach):
            await self._for_each(turn, step, scope)
        elif isinstance(step, Repeat):
            await self._repeat(turn, step, scope)
        elif isinstance(step, Call):
            await self._call(turn, step, scope)
        elif isinstance(step, Stop):
            await self._reach(turn)
            raise Stopped(turn, turn.fill(step.outcome), step.fail)
        else:
            read = (self._earlier(turn) or await self._play(turn)).values
            scope.keep(read)
            self.read |= read

    def _earlier(self, turn: Turn) -> Passed | None:
        """Return what an earlier process made of this step, if it finished it."""
        passed = self._progress.passed.get(turn.at)
        if passed and passed.command not in ("", turn.step.command):
            raise Halt("unknown", f"The routine has been changed since: {str(turn.at).lower()} was {passed.command}.")
        self._live |= not passed
        return passed

    async def _reach(self, turn: Turn, text: str = "") -> None:
        unread = [name for name in turn.step.names if name not in turn.values and not template.is_cell(name)]
        if self._live:
            data = (
                writing.for_journal(turn.step, turn.values) if isinstance(turn.step, Checked) and not unread else None
            )
            self._recorder.emit(Reached(at=turn.at, text=text or turn.step.describe(turn.values), step=data))
        if unread and not isinstance(turn.step, Repeat):
            async with self._player.taking(turn):
                raise Miss(f"needs {unread[0]}, which no step has read on the way here")

    async def _play(self, turn: Turn) -> Passed:
        await self._reach(turn)
        read: dict[str, Value] = {}
        if sent := self._progress.sent.get(turn.at):
            await self._player.catch_up(turn, sent)
        else:
            read = await self._player.play(turn)
        said = [f"{name}: {count(len(v), 'row') if isinstance(v, list) else repr(v)}" for name, v in read.items()]
        passed = Passed(at=turn.at, command=turn.step.command, values=read, text="".join(f"read {s}" for s in said))
        self._recorder.emit(passed)
        return passed

    async def _decision(self, turn: Turn, decide: Callable[[], Awaitable[tuple[int, str]]]) -> int:
        if not (passed := self._earlier(turn)):
            await self._reach(turn)
            async with self._player.taking(turn):
                branch, text = await self._player.attended(decide)
            self._recorder.emit(passed := Passed(at=turn.at, command=turn.step.command, branch=branch, text=text))
        return passed.branch or 0

    async def _choose(self, turn: Turn, step: If | OneOf) -> tuple[int, str]:
        actor = self._player.actor
        if isinstance(step, If):
            if await self._holds(turn, step.when, step.timeout or 0):
                return 0, "true, so `then`"
            if step.when.looks and not isinstance(next(iter((*step.else_, *turn.later)), None), If | OneOf):
                await asyncio.to_thread(conditions.require_no_trouble, actor, await actor.controller.frame())
            return 1, "false, so `else`" if step.else_ else "false"
        possible = [number for number, each in enumerate(step.conditions) if each.compares(turn.values)]
        if not possible:
            raise Miss("has no case for these values")
        await waiting.uncover(actor.controller)
        # A case about values alone is so at once, and leaves the others no time.
        signs = [step.conditions[number].sign(turn.values) for number in possible]
        chosen = possible[await conditions.first_shown(actor, signs, turn.patience)]
        return chosen, f"case {chosen + 1}"

    async def _holds(self, turn: Turn, condition: Condition, seconds: float) -> bool:
        if not condition.compares(turn.values):
            return False
        if condition.looks:
            await waiting.uncover(self._playback.controller)
            return await conditions.is_shown(self._player.actor, condition.sign(turn.values), seconds)
        return True

    async def _repeat(self, turn: Turn, step: Repeat, scope: _Scope) -> None:
        async def is_over() -> tuple[int, str]:
            # What its own steps read is not known before the first round.
            if all(name in scope.texts or template.is_cell(name) for name in step.names) or rounds > 1:
                await answers.until_answered(self._player.actor, turn.patience if step.until.looks else 0)
                if await self._holds(turn, step.until, 0 if rounds <= step.max else turn.patience):
                    return 1, f"over after {count(rounds - 1, 'round')}"
            if rounds > step.max:
                raise Miss(f"has had its {count(step.max, 'round')}, and it is still not so")
            return 0, ""

        for rounds in range(1, step.max + 2):
            at = turn.at.in_round(rounds)
            if await self._decision(Turn(step, at, turn.routine, turn.values, turn.later), is_over):
                return
            await self._block(step.steps, 1, at, scope, (step,))

    async def _for_each(self, turn: Turn, step: ForEach, scope: _Scope) -> None:
        rows, outside = scope.tables.get(step.in_), dict(scope.texts)
        await self._reach(turn, f"{step.describe(turn.values)}: {count(len(rows or ()), 'row')}")
        async with self._player.taking(turn):
            if rows is None:
                raise Miss(f"needs {step.in_}, which no step has read on the way here")
            columns = _columns(step, list(rows[0])) if rows else {}
        fresh = set(flow.reads(step.steps)) - outside.keys() - scope.tables.keys()
        for number, row in enumerate(rows, 1):
            for name in fresh:  # what one round has read says nothing about the next
                scope.texts.pop(name, None)
                scope.tables.pop(name, None)
            scope.texts.update({name: row[heading] for name, heading in columns.items()})
            at = turn.at.in_round(number)
            if self._live:
                self._recorder.emit(Reached(at=at, text=f"{step.as_} {number} of {len(rows)}"))
            await self._block(step.steps, 1, at, scope, (step,) if number < len(rows) else turn.later)
        for name in columns:
            del scope.texts[name]
        scope.texts.update({name: outside[name] for name in columns if name in outside})

    async def _call(self, turn: Turn, step: Call, scope: _Scope) -> None:
        await self._reach(turn)
        inner = _Scope(step.called, step.arguments(turn.values))
        async with self._player.taking(turn):
            try:
                step.called.check(inner.texts)
            except UsageError as error:
                raise Miss(f"cannot begin: {error}") from None
        self._scopes.append(inner)
        await self._block(step.called.steps, 1, turn.at, inner, turn.later)
        self._scopes.pop()
        read: dict[str, Value] = {**inner.texts, **inner.tables}
        scope.keep({name: read[name] for name in flow.reads(step.called.steps) if name in read})

    def _interruption(self, frame: Frame | None) -> tuple[int, flow.Interruption, _Scope] | None:
        """Return the one that shows, or with no frame the one that was cut off, with its number. Blocks."""
        listed = ((each, scope) for scope in self._scopes for each in scope.routine.interruptions)
        for number, (each, scope) in enumerate(listed, 1):
            if not frame and self._cut_off and self._cut_off.path == (number,):
                return number, each, scope
            with contextlib.suppress(KeyError, Miss):  # for a value that is still to be read, or is no number
                when, screen = each.when, self._playback.controller.screen
                if frame and when.compares(scope.texts) and when.sign(scope.texts).shows(frame, screen):
                    return number, each, scope
        return None

    async def _attend(self) -> bool:
        """Deal with an interruption, and return whether there was one."""
        outer, controller = self._player, self._playback.controller
        resumed = self._cut_off and self._cut_off not in self._progress.passed
        await waiting.uncover(controller)
        found = await asyncio.to_thread(self._interruption, None if resumed else await controller.observe())
        self._cut_off = None
        if not found:
            return False
        number, interruption, scope = found
        self._occasions += not resumed
        at = Cursor(section="interruption", path=(number,), occasion=self._occasions)
        turn = Turn(If(when=interruption.when), at, scope.routine, scope.texts)
        self._player = player = Player(self._playback)

        def gone(frame: Frame) -> None:
            if interruption.when.sign(scope.texts).shows(frame, controller.screen):
                raise Miss("has been dealt with, and is still there")

        try:
            await self._reach(turn)
            await self._block(interruption.steps, 1, at, scope, (turn.step,))
            async with player.taking(turn):
                await waiting.until(player.actor, gone, turn.patience)
            self._recorder.emit(Passed(at=at, command="if"))
        finally:
            self._player = outer
        return True


def _columns(step: ForEach, headings: Sequence[str]) -> dict[str, str]:
    """Return the heading that each of a loop's names stands for. Raises `Miss`, before any round has been played."""
    columns = {f"{step.as_}.{heading}": heading for heading in headings}
    columns |= {step.as_: headings[0]} if len(headings) == 1 else {}
    inner = [each for _, each in flow.walk(step.steps, Cursor(), calls=False)]
    if any(isinstance(each, ForEach) and each.as_ == step.as_ for each in inner):
        inner = [each for each in step.steps if not each.blocks]
    for name in (name for each in inner for name in each.names if name not in columns):
        root, _, wanted = name.partition(".")
        alike = [heading for heading in headings if wanted and heading_key(heading) == heading_key(wanted)]
        if root == step.as_ and len(alike) != 1:
            raise Miss(f"has no column for {template.slot(name)}", suggest(wanted, headings))
        columns |= {name: alike[0]} if root == step.as_ else {}
    return columns
