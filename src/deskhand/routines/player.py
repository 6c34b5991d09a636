"""Play one step: wait for its target, act once, and see that it led where it should. Anything else is drift."""

import asyncio
import base64
import contextlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol, TypeVar

from deskhand.control import commands
from deskhand.control.controller import Controller
from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.events import Halted
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Halt, Proposed, Role, Status, Value
from deskhand.core.spreadsheets import write_table
from deskhand.locators import answers, choices, fields, focus, inputs, locate, reading, waiting
from deskhand.locators.actor import Actor, Input, Interrupted
from deskhand.locators.finding import Scrolling, find
from deskhand.routines import steps, template, uncertain
from deskhand.routines.flow import If, OneOf
from deskhand.routines.forms import Expect, Target
from deskhand.routines.progress import Sent
from deskhand.routines.turn import Turn
from deskhand.runs.recorder import RunRecorder
from deskhand.screen.parts import INPUTS
from deskhand.screen.queries import Found, Miss, Trouble
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import onnx
from deskhand.vision.settle import Proof

OPTIONAL_SECONDS = 3.0
"""How long the target of an optional step has to show, unless the step says."""
MOST_INTERRUPTIONS = 20
"""In one step."""

_ENDINGS: dict[str, Status] = {"invalid": "error", "denied": "denied", "skipped": "denied"}
_IDLE = {"click": "Nothing was clicked.", "type": "Nothing was typed."}

T = TypeVar("T")


class Healer(Protocol):
    async def heal(self, turn: Turn, miss: Miss) -> bool:
        """Return whether the step has been done another way. If not, `miss.advice` says why."""


@dataclass(frozen=True)
class Playback:
    """What all the steps of a run share."""

    controller: Controller
    recorder: RunRecorder
    warnings: list[str]
    strict: bool = False
    step_limit: int | None = None
    save: Callable[[Path], Path] = Path
    """Says where a step's file really goes."""
    healer: Healer | None = None
    vetted: bool = False
    """Whether a model wrote or filled in the steps, which are then judged like its own actions."""


class _Overtaken(Exception):
    """A person had the desktop since it was last looked at, so the step starts again."""


class Player:
    """Plays steps, and remembers between them the fields that were set and the input that may yet be answered."""

    def __init__(
        self,
        playback: Playback,
        attend: Callable[[], Awaitable[bool]] | None = None,
        is_interrupted: Callable[[Frame], bool] | None = None,
    ) -> None:
        """`attend` deals with an interruption and returns whether there was one. `is_interrupted` only looks."""
        self._playback, self._controller, self._recorder = playback, playback.controller, playback.recorder
        self._attend = attend
        self.actor = Actor(playback.controller, self._act, self.warn, is_interrupted)
        self._turn: Turn
        self._sent: Role | None = None
        """The role of the step's last input that cannot be sent twice, if there has been one."""
        self._settable = False
        """Whether the step is setting a control, which comes to the same if it starts again."""

    @contextlib.asynccontextmanager
    async def taking(self, turn: Turn, sent: Role | None = None) -> AsyncIterator[None]:
        """Make this the current step, and turn whatever goes wrong in it into a `Halt`."""
        self._turn, self._sent = turn, sent
        try:
            yield
        except Miss as miss:
            frame = await self._record_halt(miss)
            sends = isinstance(turn.step, steps.Aimed | steps.Method) and not isinstance(turn.step, steps.Read)
            idle = _IDLE.get(turn.step.command, "Nothing was sent." * sends)
            done = {None: idle, "": "The step itself was carried out."}.get(self._sent, "The step was left half done.")
            said = [f"{turn} {miss}".removesuffix(".") + ".", done * (not str(miss).startswith("was not sent"))]
            raise Halt("drift", " ".join(filter(None, [*said, miss.advice, f"Screen: {frame}"]))) from None
        except ActionError as error:
            raise Halt("error", f"{turn} cannot be carried out. {error}") from None

    async def _record_halt(self, miss: Miss) -> Path:
        """Record all that is needed to mend the step, and return the file of the screen."""
        turn, recorder = self._turn, self._recorder
        name = await recorder.make_whole(await recorder.keep(await self._controller.frame()))
        file = turn.routine.path and str(turn.routine.path.resolve())
        where = {"at": turn.at, "routine": file, "line_number": turn.step.line, "text": turn.step.describe(turn.values)}
        values = {key: self._controller.secrets.redact(value) for key, value in turn.values.items()}
        what = {"problem": str(miss), "frame": name, "places": miss.places, "sent": self._sent is not None}
        recorder.emit(Halted.model_validate(where | what | {"values": values}))
        return recorder.folder / name

    async def attended(self, attempt: Callable[[], Awaitable[T]], again: Callable[[], bool] = lambda: True) -> T:
        """Deal with interruptions before an attempt and during it. After one, try again if `again` allows."""
        for _ in range(MOST_INTERRUPTIONS):
            if self._attend and await self._attend():
                continue
            try:
                return await attempt()
            except _Overtaken:
                await self._controller.observe()
                return await self.attended(attempt, again)
            except (Miss, Interrupted) as stop:
                dealt_with = bool(self._attend and await self._attend()) or isinstance(stop, Interrupted)
                if not (dealt_with and again()):
                    raise (stop if isinstance(stop, Miss) else Miss("was interrupted half-way")) from None
        raise Miss(f"was interrupted {MOST_INTERRUPTIONS} times")

    async def play(self, turn: Turn) -> dict[str, Value]:
        """Return what the step has read."""
        read: dict[str, Value] = {}

        async def begin() -> Input | None:
            if self._sent == "" and not self._settable:  # only the wait after its last input was interrupted
                return self.actor.last
            self._sent, self._settable = None, False
            return await self._begin(read)

        async with self.taking(turn):
            try:
                sent = await self.attended(begin, lambda: self._sent != "in part" or self._settable)
            except _LeftOut:
                return {}
            await self.attended(lambda: self._verify(sent))
        return read

    async def catch_up(self, turn: Turn, sent: Sent) -> None:
        """Finish a step that an earlier process had begun. Nothing that it may have sent is sent again."""
        async with self.taking(turn, ""):
            self.actor.last = await self.attended(lambda: uncertain.catch_up(self.actor, turn, sent, self._recorder))

    async def finish(self) -> None:
        """After the last step, see that its field has kept its text, and that its input is not refused."""

        async def look() -> None:
            await inputs.leave_field(self.actor)
            await inputs.check_fields(self.actor)
            if (sent := self.actor.last) and not sent.closed:
                await answers.confirm(self.actor, Expect(), replace(sent, last=True), self._turn.patience)

        if self.actor.fields or (self.actor.last and self.actor.last.commits and not self.actor.last.closed):
            async with self.taking(self._turn, self._sent):
                await self.attended(look)

    def warn(self, problem: str) -> None:
        self._playback.warnings.append(f"{self._turn} {problem}")
        self._recorder.note(f"Warning: {self._playback.warnings[-1]}")

    async def _begin(self, read: dict[str, Value]) -> Input | None:
        """Carry the step out, and return the input that the application may answer."""
        turn, step = self._turn, self._turn.step
        if isinstance(step, steps.Read | steps.ReadTable):
            read |= await self._read(step)
            return None
        if isinstance(step, steps.Await):
            await self._find(step.target, use=False)
            await waiting.uncover(self._controller)
            return self.actor.last
        try:
            found, frame = await self._find(turn.target, getattr(step, "scroll", None), use=step.command != "move")
            if found and step.command in ("click", "mouse_down") and await inputs.leave_field(self.actor, found):
                found, frame = await self._find(turn.target)  # the focus may have taken the view with it
            to, _ = await self._find(step.to if isinstance(step, steps.Drag) else None)
        except Miss as miss:
            return await self._without_target(miss)
        try:
            return await self._do(found, to, frame, read)
        except DesktopError as error:
            if self._sent is None:
                raise
            if not await uncertain.went_through(self.actor, turn, sent := turn.input(frame, found)):
                raise uncertain.unknown(turn, str(error)) from None
            return sent

    async def _find(
        self, target: Target | None, scroll: steps.Pointer | None = None, *, use: bool = True
    ) -> tuple[Found | None, Frame]:
        if not target:
            return None, await self._controller.frame()
        turn, scrolling = self._turn, None
        patience = OPTIONAL_SECONDS if turn.optional and turn.step.timeout is None else turn.patience
        if scroll:
            method = scroll.method(turn.values, Point(0, 0) if scroll.target else None)
            assert isinstance(method, commands.Scroll)
            action = method.action()
            assert isinstance(action, actions.Scroll)
            scrolling = Scrolling(action, scroll.target and scroll.target.filled(turn.values))
        target = target.filled(turn.values)
        return await find(self.actor, target, patience, scroll=scrolling, strict=self._playback.strict, use=use)

    async def _without_target(self, miss: Miss) -> Input:
        turn, healer = self._turn, self._playback.healer
        if turn.optional and miss.absent:
            self._recorder.note(f"{turn} is optional, and was left out: it {miss}.")
            raise _LeftOut
        if isinstance(miss, Trouble) or not healer:
            raise miss
        sent = Input(await self._controller.frame(), commits=True, foreseen=turn.foreseen)
        async with answers.glimpsing(self.actor, turn.expect, sent) as glimpses:
            if not await healer.heal(turn, miss):
                raise miss
        self._sent, self.actor.last, sent.closed = "", sent, bool(glimpses)
        self.actor.forget_fields()
        if glimpses and isinstance(glimpses[0], Miss):
            raise glimpses[0]
        return sent

    async def _do(self, found: Found | None, to: Found | None, frame: Frame, read: dict[str, Value]) -> Input:
        actor, turn, step, patience = self.actor, self._turn, self._turn.step, self._turn.patience
        if isinstance(step, steps.Menu):
            return await self._menu([turn.fill(each) for each in step.path], found)
        if found and (isinstance(step, steps.Select) or turn.ticks is not None):
            self._settable = True
            if isinstance(step, steps.Select):
                await choices.select(actor, found, frame, turn.fill(step.option), patience)
            elif not await choices.set_checked(actor, found, bool(turn.ticks), patience):
                self._recorder.note(f"{turn} is not needed: the box is that way already.")
            return Input(frame, found)
        assert isinstance(step, steps.Method)
        method = step.method(turn.values, found.point if found else None, to.point if to else None)
        if isinstance(method, commands.Type) and isinstance(step, steps.Type):
            return await self._type(step, method, found, frame)
        if isinstance(method, commands.Input):
            sent = await inputs.send(actor, method.action(), found, settle=method.settle, expect=turn.expect)
            if step.command == "click" and method.settle:
                await answers.require_enabled(actor, sent, patience)
            return sent
        read |= await self._ask(step, method)
        return Input(frame)

    async def _menu(self, path: list[str], owner: Found | None) -> Input:
        last = self.actor.last
        try:
            return await choices.choose(self.actor, path, owner, self._turn.patience)
        finally:
            self._settable = self.actor.last is last and self._sent != ""  # no item has been taken yet

    async def _ask(self, step: steps.Method, method: commands.Command) -> dict[str, Value]:
        """Carry out a step that sends nothing to the application."""
        if isinstance(method, commands.Clipboard) and method.text is not None:
            await self._act(actions.SetClipboard(text=method.text), settle=False)
        elif isinstance(step, steps.Screenshot):
            await self._act(actions.Screenshot())
            image = base64.b64decode((await method.run(self._controller))["image"])
            await self._write(step, lambda path: path.write_bytes(image))
        else:
            data = await method.run(self._controller)
            if isinstance(step, steps.Clipboard) and step.into:
                if data["text"] is None:
                    raise ActionError("This desktop does not say what is on its clipboard.")
                return {step.into: self._controller.secrets.redact(data["text"])}
            if isinstance(method, commands.FindText):
                places = ", ".join(f"({each['x']}, {each['y']})" for each in data["matches"])
                self._recorder.note(f"{self._turn}: {places or 'not found'}")
        return {}

    async def _type(self, step: steps.Type, method: commands.Type, found: Found | None, frame: Frame) -> Input:
        actor, turn = self.actor, self._turn
        pieces, sent, expect = template.fill_for_typing(step.text, turn.values), turn.input(frame, found), turn.expect
        # A document or a terminal has no caption, and is typed into where it is clicked.
        if found and found.kind in INPUTS and (found.kind != "area" or (step.target and step.target.label)):
            own, pieces = _split_at(pieces, "\t" if found.kind == "area" else "\t\n")
            entry = fields.Entry(
                own, expect.value, expect.typed is not False, method.interval, self._wants_list, more=bool(pieces)
            )
            self._settable = True
            await fields.fill(actor, found, frame, entry, turn.patience)
            self._settable, sent = False, replace(sent, typed=None)
        else:
            if found:
                await inputs.send(actor, actions.Click(x=found.point.x, y=found.point.y), found, role="to prepare")
            if sent.typed is None and onnx.available():
                await focus.require_for_secret(actor)
        for left, piece in zip(range(len(pieces), 0, -1), pieces, strict=True):
            typing = actions.Type(text=piece, interval=method.interval)
            last = await inputs.send(
                actor, typing, role="in part" if left > 1 else "", settle=method.settle and left == 1
            )
            actor.last = sent = replace(sent, commits=last.commits, since=last.since)
        if expect.typed and not (found and found.kind in INPUTS):
            await self.attended(
                lambda: answers.confirm(actor, Expect(typed=True), replace(sent, commits=False), turn.patience)
            )
        return sent

    def _wants_list(self, snapshot: Snapshot, place: Rect) -> bool:
        """Return whether the next step takes from the suggestions that have come up, by an arrow key or a click."""
        turn = self._turn
        step = next((each for each in turn.later if each.command not in ("wait", "expect")), None)
        if not isinstance(step, steps.Method):
            return False
        if not isinstance(step, steps.Pointer) or step.command != "click":
            return str(step.params.get("key", step.params.get("keys"))).lower() in ("down", "up")
        with contextlib.suppress(Miss, KeyError, ActionError):
            if step.target:
                return place.contains(locate.by_reading(step.target.filled(turn.values), snapshot).point)
            method = step.method(turn.values)
            return isinstance(method, commands.Input) and any(map(place.contains, method.action().points))
        return False

    async def _act(self, action: Action, role: Role = "", *, settle: bool | Proof = True) -> bool:
        """Return whether the screen changed."""
        turn, limit, begun = self._turn, self._playback.step_limit, self._sent
        if limit and self._recorder.steps >= limit:
            raise Halt("step_limit", f"The limit of {limit} steps was reached.")
        self._sent = role if action.sends_input and role != "to prepare" else begun
        proposed = Proposed(action=action, reason=turn.heading, at=turn.at, role=role)
        step = await self._controller.act(proposed, settle=settle, vetted=self._playback.vetted)
        if step.outcome == "stale":
            self._sent = begun
            raise _Overtaken if begun is None else Miss("was interrupted half-way by a pause")
        if step.outcome != "done":
            raise Halt(_ENDINGS.get(step.outcome, "blocked"), f"{turn} was {step.effect}")
        return bool(step.changed)

    async def _verify(self, sent: Input | None) -> None:
        """Wait for the step's expectation. The verbs have proved a tick and a typed text already."""
        turn, following = self._turn, next(iter(self._turn.later), None)
        expect = replace(turn.expect, checked=None, typed=None, value=None)
        if sent and sent.closed and not isinstance(turn.step, steps.Await):  # it showed during a repair
            return
        if sent:
            sent.foreseen = [*sent.foreseen, *turn.foreseen]
            sent.last = not any(step.command not in ("wait", "screenshot") for step in turn.later)
            # An optional step is there for a dialog that the author knows of.
            known = isinstance(following, steps.Aimed) and following.optional
            sent.commits &= not known or bool(expect.line or expect.gone or expect.change)
        unwatched = isinstance(turn.step, steps.Method) and turn.step.params.get("settle") is False
        if expect != Expect() or not (unwatched or isinstance(following, If | OneOf)):  # a decision looks for itself
            await answers.confirm(self.actor, expect, sent, turn.patience)

    async def _read(self, step: steps.Read | steps.ReadTable) -> dict[str, Value]:
        turn, redact = self._turn, self._controller.secrets.redact
        target = (step.target or Target()).filled(turn.values)
        if isinstance(step, steps.Read):
            if step.scroll:
                await self._find(Target(text=f"{target.label} *", nth=1), step.scroll, use=False)
            return {step.into: redact(await reading.read_text(self.actor, step.region or target, turn.patience))}
        table = await reading.read_table(self.actor, target, [turn.fill(each) for each in step.columns], turn.patience)
        headings = list(map(redact, table.headings))
        rows = [[redact(cell) for cell in row] for row in table.rows]
        await self._write(step, lambda path: write_table(path, headings, rows))
        return {step.into: [dict(zip(headings, row, strict=True)) for row in rows]} if step.into else {}

    async def _write(self, step: steps.Saving, write: Callable[[Path], object]) -> None:
        if not step.path:
            return
        path = self._playback.save(step.file(self._turn.values))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            await asyncio.to_thread(write, path)
        except OSError as error:
            raise ActionError(f"Cannot write {path}: {error.strerror}.") from None
        self._recorder.note(f"Saved {path}")


class _LeftOut(Exception):
    """The step is optional, and its target is not there."""


def _split_at(pieces: list[str], keys: str) -> tuple[list[str], list[str]]:
    """Return the pieces before the first of these keys, and the rest from it on."""
    for index, piece in enumerate(pieces):
        if key := re.search(f"[{keys}]", piece):
            return [*pieces[:index], piece[: key.start()]], [piece[key.start() :], *pieces[index + 1 :]]
    return pieces, []
