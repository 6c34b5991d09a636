"""Play a routine: wait for each target, act once, and see that it led where it should. Anything else is drift."""

import asyncio
import base64
import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from deskhand.control import commands
from deskhand.control.controller import Controller
from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Halt, Proposed, Status
from deskhand.routines import locate, marks, results, template, waiting
from deskhand.routines.finding import Finder
from deskhand.routines.healing import Healer
from deskhand.routines.results import Deed
from deskhand.routines.routine import Routine
from deskhand.routines.steps import Expect, Step, Target
from deskhand.runs.journal import read_journal
from deskhand.runs.recorder import RunRecorder
from deskhand.screen import values as screen_values
from deskhand.screen.parts import FIELDS
from deskhand.screen.queries import Found, Miss
from deskhand.vision import encode, onnx

STALE_SECONDS = 2.0
"""When what a step expects was on the screen already, how long the application has to say something else."""
OPTIONAL_SECONDS = 3.0
"""How long the target of an optional step has to show, unless the step says."""

_ENDINGS: dict[str, Status] = {"invalid": "error", "denied": "denied", "skipped": "denied"}


class _Overtaken(Exception):
    """A person had the desktop since it was last looked at, so the step starts again."""


class Player:
    def __init__(
        self,
        routine: Routine,
        values: template.Values,
        controller: Controller,
        recorder: RunRecorder,
        *,
        strict: bool = False,
        step_limit: int | None = None,
        save: Callable[[Path], Path] = Path,
    ) -> None:
        """`save` says where a screenshot's file really goes."""
        self.read: dict[str, str] = {}
        self.healer: Healer | None = None
        self.values = dict(values)
        self._routine, self._controller, self._recorder = routine, controller, recorder
        self._strict, self._step_limit, self._save = strict, step_limit, save
        self._number, self._step, self._sent = 0, routine.steps[0], False

    async def play(self) -> None:
        """From where the journal left off, which for a new run is the start. Raises `Halt` unless all goes well."""
        done = await self._catch_up() if self._recorder.steps else 0
        for number, step in enumerate(self._routine.steps[done:], done + 1):
            self._number, self._step, self._sent = number, step, False
            try:
                while not await self._attempt(step):
                    await self._controller.observe()
            except Miss as miss:
                raise await self._drift(miss) from None
            except ActionError as error:
                raise Halt("error", f"{self._title} cannot be carried out. {error}") from None

    @property
    def _title(self) -> str:
        return f"Step {self._number} ({self._step.describe(self.values)})"

    @property
    def _patience(self) -> float:
        return self._routine.timeout if self._step.timeout is None else self._step.timeout

    async def _attempt(self, step: Step) -> bool:
        with contextlib.suppress(_Overtaken):
            await self._play(step)
            return True
        return False

    async def _play(self, step: Step) -> None:
        prepare = functools.partial(self._act, role="to prepare")
        patience = OPTIONAL_SECONDS if step.optional and step.timeout is None else self._patience
        finder = Finder(self._controller, self.values, self._strict, patience, prepare)
        if step.command == "read" and step.target:
            if step.scroll:
                await finder.find(Target(text=f"{step.target.label} *", nth=1), step.scroll)
            await self._read(step, step.target.filled(self.values))
            await self._verify(step.expect, None)
            return
        try:
            found, frame = await finder.find(_aimed(step), step.scroll)
            to, _ = await finder.find(step.to)
        except Miss as miss:
            if step.optional and miss.absent:
                self._recorder.note(f"{self._title} is optional, and was left out: it {miss}.")
                return
            before = await self._controller.frame()
            if not (self.healer and await self.healer.heal(self._number, miss)):
                raise
            self._sent = True
            await self._verify(step.expect and replace(step.expect, checked=None, typed=None), Deed(before))
            await self.healer.write_diff()
            return
        if step.command == "expect":
            await waiting.uncover(self._controller)
            await self._verify(step.expect, None)
            return
        expect, deed = self._expectation(step, found), self._deed(step, frame, found)
        if expect and found and expect.checked is not None and await self._is_ticked(found) == expect.checked:
            self._recorder.note(f"{self._title} is not needed: the box is that way already.")
            return
        try:
            await self._do(step, found, to)
        except DesktopError as error:
            if not self._sent or not await self._went_through(expect, deed):
                raise self._unknown(str(error)) if self._sent else error from None
        await self._verify(expect, deed)

    async def _is_ticked(self, found: Found) -> bool:
        """A click on a box whose state is not known could as well clear it as tick it."""

        def look(frame: Frame) -> bool:
            if (ticked := results.is_ticked(self._controller.screen.read(frame), found)) is None:
                raise Miss("cannot make out whether a box there is ticked")
            return ticked

        return (await waiting.until(self._controller, look, self._patience))[0]

    async def _do(self, step: Step, found: Found | None, to: Found | None) -> None:
        method = step.method(self.values, found.point if found else None, to.point if to else None)
        if isinstance(method, commands.Type):
            await self._type(method, found)
        elif isinstance(method, commands.Input):
            await self._act(method.action(), settle=method.settle)
        elif isinstance(method, commands.Clipboard) and method.text is not None:
            await self._act(actions.SetClipboard(text=method.text), settle=False)
        elif isinstance(method, commands.Screenshot):
            await self._act(actions.Screenshot())
            await self._screenshot(step, base64.b64decode((await method.run(self._controller))["image"]))
        else:
            data = await method.run(self._controller)
            if step.into:
                if data["text"] is None:
                    raise ActionError("This desktop does not say what is on its clipboard.")
                self._keep(step.into, data["text"])
            elif isinstance(method, commands.FindText):
                places = ", ".join(f"({each['x']}, {each['y']})" for each in data["matches"])
                self._recorder.note(f"{self._title}: {places or 'not found'}")

    async def _type(self, method: commands.Type, found: Found | None) -> None:
        pieces = template.fill_for_typing(self._step.params["text"], self.values)
        if found:
            # Three clicks select a field's text in every toolkit, where Ctrl+A does not.
            replacing = found.kind in FIELDS
            click = actions.Click(x=found.point.x, y=found.point.y, clicks=3 if replacing else 1)
            await self._act(click, "to prepare", settle=not replacing)
            if replacing and not method.text:
                await self._act(actions.Press(keys="backspace"))
                return
        for left, piece in zip(range(len(pieces), 0, -1), pieces, strict=True):
            typing = actions.Type(text=piece, interval=method.interval)
            await self._act(typing, "in part" if left > 1 else "", settle=method.settle and left == 1)

    async def _act(self, action: Action, role: str = "", *, settle: bool = True) -> bool:
        """Whether the screen changed."""
        if self._step_limit and self._recorder.steps >= self._step_limit:
            raise Halt("step_limit", f"The limit of {self._step_limit} steps was reached.")
        begun, self._sent = self._sent, self._sent or (action.sends_input and role != "to prepare")
        why = marks.reason(self._number, self._step.describe(self.values), role)
        step = await self._controller.act(Proposed(action=action, reason=why), settle=settle)
        if step.outcome == "stale":
            self._sent = begun
            raise Miss("was interrupted half-way by a pause") if begun else _Overtaken
        if step.outcome != "done":
            raise Halt(_ENDINGS.get(step.outcome, "blocked"), f"{self._title} was {step.effect}")
        return bool(step.changed)

    def _expectation(self, step: Step, found: Found | None) -> Expect | None:
        """Text typed into a field is looked for there, unless the step says otherwise or ends by leaving the field."""
        expect = step.expect or Expect()
        if step.command == "type" and expect.typed is None and found and found.kind in FIELDS and onnx.available():
            text = template.fill(step.params["text"], self.values)
            expect = replace(expect, typed="\n" not in text and "\t" not in text)
        return expect if replace(expect, typed=expect.typed or None) != Expect() else None

    def _deed(self, step: Step, before: Frame, found: Found | None) -> Deed:
        text = step.params["text"] if step.command == "type" else ""
        typed = None if template.secret_names(text) else template.fill(text, self.values)
        return Deed(before, found, typed, tuple(self.values.values()), self._number == len(self._routine.steps))

    async def _verify(self, expect: Expect | None, deed: Deed | None) -> None:
        if not expect:
            return
        look = functools.partial(results.judge, expect.filled(self.values), screen=self._controller.screen, deed=deed)
        news, frame = await waiting.until(self._controller, look, self._patience)
        if not news and await waiting.stirs(self._controller, frame, min(STALE_SECONDS, self._patience)):
            await waiting.until(self._controller, look, self._patience)

    async def _read(self, step: Step, target: Target) -> None:
        await waiting.uncover(self._controller)

        def look(frame: Frame) -> str:
            return screen_values.read(target, self._controller.screen.read(frame))

        self._keep(step.into, (await waiting.until(self._controller, look, self._patience))[0])

    def _keep(self, name: str, value: str) -> None:
        self.read[name] = self.values[name] = self._controller.secrets.redact(value)
        self._recorder.note(marks.reading(self._number, name, self.read[name]))

    async def _screenshot(self, step: Step, image: bytes) -> None:
        if not step.path:
            return
        path = self._save(step.file(self.values))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            await asyncio.to_thread(path.write_bytes, image)
        except OSError as error:
            raise ActionError(f"Cannot write {path}: {error.strerror}.") from None
        self._recorder.note(f"Saved {path}")

    async def _catch_up(self) -> int:
        """How many steps an earlier process finished. Nothing that it may have sent is sent again."""
        so_far = marks.progress(read_journal(self._recorder.folder))
        if not so_far.step or not 0 < so_far.number <= len(self._routine.steps):
            raise Halt("unknown", "The journal does not say how far this routine got.")
        self.read |= so_far.read
        self.values |= so_far.read
        if so_far.role == "to prepare" or not so_far.step.action.sends_input:
            return so_far.number - 1
        self._number, self._step, self._sent = so_far.number, self._routine.steps[so_far.number - 1], True
        before = encode.decode((self._recorder.folder / so_far.before).read_bytes())
        found = None
        if aimed := _aimed(self._step):
            with contextlib.suppress(Miss):
                found = await asyncio.to_thread(
                    locate.locate, aimed.filled(self.values), before, self._controller.screen
                )
        expect, deed = self._expectation(self._step, found), self._deed(self._step, before, found)
        if so_far.role or so_far.step.outcome == "unknown":
            if so_far.role or not await self._went_through(expect, deed):
                raise self._unknown("The run was cut off.")
            self._recorder.note(f"{self._title} was cut off, but the screen shows that it went through.")
            return so_far.number
        try:
            await self._verify(expect, deed)
        except Miss as miss:
            raise await self._drift(miss) from None
        return so_far.number

    async def _went_through(self, expect: Expect | None, deed: Deed) -> bool:
        """Only something particular, which was not so before and is now, shows that."""
        if not expect or (expect.typed and not (deed.typed and deed.found)):
            return False
        particular = replace(expect.filled(self.values), change=False)
        look = functools.partial(results.judge, particular, screen=self._controller.screen, deed=deed)
        with contextlib.suppress(Miss):
            await asyncio.to_thread(look, deed.before)
            return False
        with contextlib.suppress(Miss, DesktopError):
            await waiting.until(self._controller, look, self._patience)
            return True
        return False

    def _unknown(self, why: str) -> Halt:
        return Halt("unknown", f"{why} {self._title} may or may not have happened, and the screen does not show which.")

    async def _drift(self, miss: Miss) -> Halt:
        frame = self._recorder.folder / await self._recorder.keep(await self._controller.frame())
        idle = {"click": "Nothing was clicked.", "type": "Nothing was typed.", "expect": "", "read": ""}
        sent = "The step itself was carried out." if self._sent else idle.get(self._step.command, "Nothing was sent.")
        return Halt("drift", " ".join(filter(None, [f"{self._title} {miss}.", sent, miss.advice, f"Screen: {frame}"])))


def _aimed(step: Step) -> Target | None:
    """A step that expects a tick is aimed at a checkbox, whether or not it says so."""
    ticks = step.target and not step.target.kind and step.expect and step.expect.checked is not None
    return replace(step.target, kind="checkbox") if step.target and ticks and step.target.needs_ocr else step.target
