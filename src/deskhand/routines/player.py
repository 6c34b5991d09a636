"""Play a routine: wait for each target, act once, and see that it led where it should. Anything else is drift."""

import asyncio
import base64
import contextlib
import functools
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from deskhand.control import commands
from deskhand.control.controller import Controller
from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Halt, Proposed, Status
from deskhand.locators import answers, choices, expectations, fields, focus, inputs, locate, waiting
from deskhand.locators.actor import Actor, Input, Role
from deskhand.locators.finding import Scrolling, find
from deskhand.routines import marks, template
from deskhand.routines.healing import Healer
from deskhand.routines.routine import Routine
from deskhand.routines.steps import Expect, Step, Target
from deskhand.runs.journal import read_journal
from deskhand.runs.recorder import RunRecorder
from deskhand.screen import values as screen_values
from deskhand.screen.parts import INPUTS
from deskhand.screen.queries import Found, Miss, Trouble
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import encode, onnx

OPTIONAL_SECONDS = 3.0
"""How long the target of an optional step has to show, unless the step says."""

_ENDINGS: dict[str, Status] = {"invalid": "error", "denied": "denied", "skipped": "denied"}
_IDLE = {"click": "Nothing was clicked.", "type": "Nothing was typed.", "expect": "", "read": ""}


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
        self.warnings: list[str] = []
        self.healer: Healer | None = None
        self.values = dict(values)
        self._routine, self._controller, self._recorder = routine, controller, recorder
        self._strict, self._step_limit, self._save = strict, step_limit, save
        self._number, self._step = 0, routine.steps[0]
        self._sent: Role | None = None
        """The role of the step's last input that cannot be sent twice, if there has been one."""
        self._actor = Actor(controller, self._act, self._warn)

    async def play(self) -> None:
        """From where the journal left off, which for a new run is the start. Raises `Halt` unless all goes well."""
        done = await self._catch_up() if self._recorder.steps else 0
        for number, step in enumerate(self._routine.steps[done:], done + 1):
            self._number, self._step, self._sent = number, step, None
            try:
                while not await self._attempt(step):
                    await self._controller.observe()
                if not self._following:
                    await inputs.leave_field(self._actor, role="")
                    await inputs.check_fields(self._actor)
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

    @property
    def _following(self) -> tuple[Step, ...]:
        return self._routine.steps[self._number :]

    async def _attempt(self, step: Step) -> bool:
        with contextlib.suppress(_Overtaken):
            await self._play(step)
            return True
        return False

    async def _play(self, step: Step) -> None:
        if step.command == "read" and step.target:
            await self._read(step, step.target.filled(self.values))
            return
        try:
            found, frame = await self._find(step.aimed, step.scroll)
            if found and step.command in ("click", "mouse_down") and await inputs.leave_field(self._actor, found):
                found, frame = await self._find(step.aimed)  # the focus may have taken the view with it
            to, _ = await self._find(step.to)
        except Miss as miss:
            await self._without_target(step, miss)
            return
        if step.command == "expect":
            await waiting.uncover(self._controller)
            await self._verify(step.expect, self._actor.last)
            return
        try:
            sent = await self._do(step, found, to, frame)
        except DesktopError as error:
            expect, sent = self._visible_result(step, found), self._as_sent(step, frame, found)
            if self._sent is None or not await self._went_through(expect, sent):
                raise error if self._sent is None else self._unknown(str(error)) from None
        await self._verify(step.expect, sent)

    async def _find(self, target: Target | None, scroll: Step | None = None) -> tuple[Found | None, Frame]:
        if not target:
            return None, await self._controller.frame()
        step, scrolling = self._step, None
        patience = OPTIONAL_SECONDS if step.optional and step.timeout is None else self._patience
        if scroll:
            method = scroll.method(self.values, Point(0, 0) if scroll.target else None)
            assert isinstance(method, commands.Scroll)
            action = method.action()
            assert isinstance(action, actions.Scroll)
            scrolling = Scrolling(action, scroll.target and scroll.target.filled(self.values))
        use = step.command not in ("expect", "read", "move")
        return await find(
            self._actor, target.filled(self.values), patience, scroll=scrolling, strict=self._strict, use=use
        )

    async def _without_target(self, step: Step, miss: Miss) -> None:
        if step.optional and miss.absent:
            self._recorder.note(f"{self._title} is optional, and was left out: it {miss}.")
            return
        before = await self._controller.frame()
        if isinstance(miss, Trouble) or not (self.healer and await self.healer.heal(self._number, miss)):
            raise miss
        self._sent, self._actor.last = "", Input(before, commits=True)
        self._actor.forget_fields()
        await self._verify(step.expect, self._actor.last)
        await self.healer.write_diff()

    async def _do(self, step: Step, found: Found | None, to: Found | None, frame: Frame) -> Input | None:
        """Carry the step out, and return the input that the application may answer."""
        actor, patience = self._actor, self._patience
        if step.command == "menu":
            return await choices.choose(
                actor, [template.fill(each, self.values) for each in step.params["path"]], found, patience
            )
        if found and step.command == "select":
            await choices.select(actor, found, frame, template.fill(step.params["option"], self.values), patience)
            return Input(frame, found)
        if found and step.ticks is not None:
            if not await choices.set_checked(actor, found, step.ticks, patience):
                self._recorder.note(f"{self._title} is not needed: the box is that way already.")
            return Input(frame, found)
        method = step.method(self.values, found.point if found else None, to.point if to else None)
        if isinstance(method, commands.Type):
            return await self._type(method, found, frame)
        if isinstance(method, commands.Input):
            return await inputs.send(actor, method.action(), found, settle=method.settle)
        await self._ask(step, method)
        return Input(frame)

    async def _ask(self, step: Step, method: commands.Command) -> None:
        """Carry out a step that sends nothing to the application."""
        if isinstance(method, commands.Clipboard) and method.text is not None:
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

    async def _type(self, method: commands.Type, found: Found | None, frame: Frame) -> Input:
        step, actor = self._step, self._actor
        pieces = template.fill_for_typing(step.params["text"], self.values)
        sent, expect = self._as_sent(step, frame, found), (step.expect or Expect()).filled(self.values)
        # A document or a terminal has no caption, and is typed into where it is clicked.
        if found and found.kind in INPUTS and (found.kind != "area" or (step.target and step.target.label)):
            own, pieces = _split_at(pieces, "\t" if found.kind == "area" else "\t\n")
            entry = fields.Entry(
                own, expect.value, expect.typed is not False, method.interval, self._wants_list, more=bool(pieces)
            )
            await fields.fill(actor, found, frame, entry, self._patience)
            sent = replace(sent, typed=None)
        else:
            if found:
                await inputs.send(actor, actions.Click(x=found.point.x, y=found.point.y), found, role="to prepare")
            if template.secret_names(step.params["text"]) and onnx.available():
                await focus.require_for_secret(actor)
        for left, piece in zip(range(len(pieces), 0, -1), pieces, strict=True):
            typing = actions.Type(text=piece, interval=method.interval)
            last = await inputs.send(
                actor, typing, role="in part" if left > 1 else "", settle=method.settle and left == 1
            )
            actor.last = sent = replace(sent, commits=last.commits, since=last.since)
        if expect.typed and not (found and found.kind in INPUTS):
            await answers.confirm(actor, Expect(typed=True), replace(sent, commits=False), self._patience)
        return sent

    def _wants_list(self, snapshot: Snapshot, place: Rect) -> bool:
        """Return whether the next step takes from the suggestions that have come up, by an arrow key or a click."""
        if not (step := next((each for each in self._following if each.command not in ("wait", "expect")), None)):
            return False
        if step.command != "click":
            return str(step.params.get("key", step.params.get("keys"))).lower() in ("down", "up")
        with contextlib.suppress(Miss, KeyError, ActionError):
            if step.target:
                return place.contains(locate.by_reading(step.target.filled(self.values), snapshot).point)
            method = step.method(self.values)
            return isinstance(method, commands.Input) and any(map(place.contains, method.action().points))
        return False

    async def _act(self, action: Action, role: Role = "", *, settle: bool = True) -> bool:
        """Whether the screen changed."""
        if self._step_limit and self._recorder.steps >= self._step_limit:
            raise Halt("step_limit", f"The limit of {self._step_limit} steps was reached.")
        begun = self._sent
        self._sent = role if action.sends_input and role != "to prepare" else begun
        why = marks.reason(self._number, self._step.describe(self.values), role)
        step = await self._controller.act(Proposed(action=action, reason=why), settle=settle)
        if step.outcome == "stale":
            self._sent = begun
            raise _Overtaken if begun is None else Miss("was interrupted half-way by a pause")
        if step.outcome != "done":
            raise Halt(_ENDINGS.get(step.outcome, "blocked"), f"{self._title} was {step.effect}")
        return bool(step.changed)

    def _warn(self, problem: str) -> None:
        self.warnings.append(f"{self._title} {problem}")
        self._recorder.note(f"Warning: {self.warnings[-1]}")

    def _as_sent(self, step: Step, before: Frame, found: Found | None) -> Input:
        text = step.params["text"] if step.command == "type" else ""
        return Input(before, found, None if template.secret_names(text) else template.fill(text, self.values))

    async def _verify(self, expect: Expect | None, sent: Input | None) -> None:
        """The verbs have proved a tick and a typed text already."""
        later = self._following
        expect = replace(expect or Expect(), checked=None, typed=None, value=None).filled(self.values)
        if sent:
            written = [each for step in (self._step, *later[:1]) if step.expect for each in step.expect.words]
            sent.foreseen = [*sent.foreseen, *written, *self.values.values()]
            sent.last = not any(step.command not in ("wait", "screenshot") for step in later)
            # An optional step is there for a dialog that the author knows of.
            sent.commits &= not (later and later[0].optional and not (expect.line or expect.gone or expect.change))
        if self._step.command == "expect" or self._step.params.get("settle") is not False or expect != Expect():
            await answers.confirm(self._actor, expect, sent, self._patience)

    async def _read(self, step: Step, target: Target) -> None:
        if step.scroll:
            await self._find(Target(text=f"{target.label} *", nth=1), step.scroll)
        await waiting.uncover(self._controller)

        def look(frame: Frame) -> str:
            return screen_values.read(target, self._controller.screen.read(frame))

        self._keep(step.into, (await waiting.until(self._controller, look, self._patience))[0])
        await self._verify(step.expect, None)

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
        self._number, self._step, self._sent = so_far.number, self._routine.steps[so_far.number - 1], ""
        before = encode.decode((self._recorder.folder / so_far.before).read_bytes())
        found = None
        if aimed := self._step.aimed:
            with contextlib.suppress(Miss):
                found = await asyncio.to_thread(
                    locate.locate, aimed.filled(self.values), before, self._controller.screen
                )
        expect, sent = self._visible_result(self._step, found), self._as_sent(self._step, before, found)
        if so_far.role or so_far.step.outcome == "unknown":
            if so_far.role or not await self._went_through(expect, sent):
                raise self._unknown("The run was cut off.")
            self._recorder.note(f"{self._title} was cut off, but the screen shows that it went through.")
            return so_far.number
        try:
            sent.commits = inputs.may_commit(so_far.step.action) and self._step.command != "type"
            await answers.confirm(self._actor, expect, sent, self._patience)
        except Miss as miss:
            raise await self._drift(miss) from None
        return so_far.number

    def _visible_result(self, step: Step, found: Found | None) -> Expect:
        """Return all that the screen should show of a step whose verb was cut off before it could prove its effect."""
        expect = replace((step.expect or Expect()).filled(self.values), checked=step.ticks)
        if step.command == "select":
            return replace(expect, value=template.fill(step.params["option"], self.values))
        if step.command == "type" and expect.typed is None and found and found.kind in INPUTS[:-1] and not expect.value:
            return replace(
                expect, typed=not re.search("[\t\n]", template.fill(step.params["text"], self.values)) or None
            )
        return expect

    async def _went_through(self, expect: Expect, sent: Input) -> bool:
        """Only something particular, which was not so before and is now, shows that."""
        if expect.typed and not (sent.typed and sent.found):
            return False
        look = functools.partial(
            expectations.judge, replace(expect, change=False), screen=self._controller.screen, sent=sent
        )
        with contextlib.suppress(Miss):
            await asyncio.to_thread(look, sent.before)
            return False
        with contextlib.suppress(Miss, DesktopError):
            await waiting.until(self._controller, look, self._patience)
            return True
        return False

    def _unknown(self, why: str) -> Halt:
        return Halt("unknown", f"{why} {self._title} may or may not have happened, and the screen does not show which.")

    async def _drift(self, miss: Miss) -> Halt:
        frame = self._recorder.folder / await self._recorder.keep(await self._controller.frame())
        done = {None: _IDLE.get(self._step.command, "Nothing was sent."), "": "The step itself was carried out."}
        sent = "" if str(miss).startswith("was not sent") else done.get(self._sent, "The step was left half done.")
        said = f"{self._title} {miss}".removesuffix(".") + "."
        return Halt("drift", " ".join(filter(None, [said, sent, miss.advice, f"Screen: {frame}"])))


def _split_at(pieces: list[str], keys: str) -> tuple[list[str], list[str]]:
    """Return the pieces before the first of these keys, and the rest from it on."""
    for index, piece in enumerate(pieces):
        if key := re.search(f"[{keys}]", piece):
            return [*pieces[:index], piece[: key.start()]], [piece[key.start() :], *pieces[index + 1 :]]
    return pieces, []
