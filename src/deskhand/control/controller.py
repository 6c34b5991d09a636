"""The one way to a desktop, for the agent, routines, MCP and JSON-RPC alike.

An action is validated, judged by the policy, put to a person if need be, checked against the present screen,
recorded as an intent, sent, settled and recorded as a result. An author's own action (`act`) skips only the person and
the check of the screen; a model's (`vet`, then `carry_out`) skips nothing.
"""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from time import monotonic

from deskhand.control.claim import claim
from deskhand.control.deadline import Deadline
from deskhand.control.failsafe import Failsafe
from deskhand.control.freshness import Freshness
from deskhand.control.gate import Gate
from deskhand.control.labels import label_at
from deskhand.control.pause import Pause
from deskhand.control.rollback import Rollback
from deskhand.core.actions import Action, Click, MouseDown, Move, Named, PointerAction, SetClipboard, Type, Wait
from deskhand.core.errors import ActionError, DeskhandError, DesktopError
from deskhand.core.events import Acted, Intended
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Outcome, Proposed, Step
from deskhand.desktops.base import Desktop
from deskhand.desktops.gestures import Gestures
from deskhand.runs.recorder import Recorder
from deskhand.safety.policy import Guard, Policy, Verdict
from deskhand.safety.secrets import PLACEHOLDER, Secrets
from deskhand.screen import matching
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.vision import onnx
from deskhand.vision.marks import masked
from deskhand.vision.ocr import Text
from deskhand.vision.settle import CLOCK_SECONDS, PATIENCE, Proof, Watcher, compare


@dataclass(frozen=True)
class Cleared:
    """An action that may be sent now."""

    proposed: Proposed
    frame: Frame
    approved: bool = False


@dataclass
class Carryover:
    """What a run leaves for the next one on the same open desktop, which then need not wait to find it out."""

    pointer: Point | None = None
    settled: Frame | None = None


class Controller:
    def __init__(
        self,
        desktop: Desktop,
        policy: Policy | None = None,
        secrets: Secrets | None = None,
        recorder: Recorder | None = None,
        *,
        gate: Gate | None = None,
        pause: Pause | None = None,
        rollback: Rollback | None = None,
        history: Iterable[Step] = (),
        holder: str | None = None,
        screen: ScreenReader | None = None,
        carryover: Carryover | None = None,
    ) -> None:
        """A run claims its desktop for as long as it lasts. With `holder`, it is claimed for each `act` instead."""
        self.desktop = desktop
        self.secrets = secrets or Secrets()
        self.recorder = recorder or Recorder()
        self.gestures = Gestures(desktop)
        self.screen = screen or ScreenReader()
        self.pause = pause or Pause(Deadline(None))
        policy = policy or Policy()
        self._guard = Guard(policy)
        self._gate, self._rollback, self._holder = gate, rollback, holder
        self._capture = _masking(desktop, policy.masks)
        self._watcher = Watcher(self._capture)
        self._watching: asyncio.Task[None] | None = None
        self._carryover = carryover = carryover or Carryover()
        self.gestures.position, self._settled = carryover.pointer, carryover.settled
        self._freshness: Freshness | None = None
        self.moved_by_itself = False
        """Whether `observe` found that the screen had changed again since it last settled."""
        self.failsafe = Failsafe(desktop)
        self.remember(history)

    @property
    def aim(self) -> tuple[Point, ...]:
        """Where the latest pointer action goes."""
        return self.failsafe.aim

    def remember(self, steps: Iterable[Step]) -> None:
        """Tell the policy of earlier steps: a command that they half typed is still on the screen."""
        for step in steps:
            if step.number:
                self._guard.sent(step.action)

    async def frame(self) -> Frame:
        """Return the screen this instant, with masks applied."""
        return await self._capture()

    async def observe(self) -> Frame:
        """Return the screen once it has settled. A model's next actions are checked against this frame."""
        await self.pause.wait_to_look()
        frame = await self._watcher.look()
        self.moved_by_itself = bool(self._watcher.animated.without(await compare(self._settled or frame, frame)))
        if self.moved_by_itself or not self._settled:
            frame, _ = await self._settle(frame, patience=0 if self._settled else 0.2)
        self._freshness = Freshness(frame, await self.desktop.active_window(), self._watcher.animated.known())
        await self.recorder.keep(frame)
        return frame

    async def settled(self, before: Frame, proof: Proof | None = None) -> Frame:
        """Return the screen once it is quiet, after an input that was sent without waiting for that."""
        return (await self._settle(before, patience=0, proof=proof))[0]

    async def snapshot(self, frame: Frame | None = None) -> Snapshot:
        """Return the reading of `frame`, or of the screen this instant."""
        return await asyncio.to_thread(self.screen.read, frame or await self.frame())

    @contextlib.asynccontextmanager
    async def borrowed_clipboard(self) -> AsyncIterator[bool]:
        """Empty the clipboard, and put its text back afterwards. Yield whether it can be used.

        These are not recorded as actions, since the text may be somebody's password.
        """
        old, usable = await self.desktop.clipboard(), False
        with contextlib.suppress(ActionError):
            if self._guard.judge(Proposed(action=SetClipboard(text="")), pointer=None, label=None).level == "allow":
                await self.desktop.set_clipboard("")
                usable = True
        try:
            yield usable
        finally:
            if usable:
                with contextlib.suppress(DeskhandError):
                    await self.desktop.set_clipboard(old or "")

    async def point_at(self, point: Point) -> bool:
        """Move the pointer in order to see, where the policy and the desktop allow it. Return whether they did.

        It is not recorded as an action, since it is a part of looking.
        """
        move = Move(x=max(0, point.x), y=max(0, point.y))
        if (
            self.pause.on
            or self._guard.judge(Proposed(action=move), pointer=self.gestures.position, label=None).level != "allow"
        ):
            return False
        with contextlib.suppress(ActionError):  # a console may have no pointer that can be placed
            async with self.pause.sending:
                await self._send(move)
            return True
        return False

    async def find_text(self, text: str, frame: Frame | None = None) -> list[Text]:
        """Return each place that shows these words, on `frame` or on the screen this instant."""
        seen = frame or await self.frame()
        await asyncio.to_thread(self.screen.require_readable, text, "The text to find")
        return await asyncio.to_thread(lambda: matching.find(self.screen.read(seen).texts, text))

    async def watch(self, seconds: float = CLOCK_SECONDS) -> None:
        """Keep still, to learn what moves by itself."""
        await self._watcher.watch(seconds)

    async def act(
        self, action: Action | Proposed, *, settle: bool | Proof = True, full_wait: bool = False, vetted: bool = False
    ) -> Step:
        """Carry out the author's own action or, if `vetted`, judge it as a model's first.

        Without `settle`, the step's `changed` is None. A proof of the result there makes the wait shorter.
        """
        proposed = action if isinstance(action, Proposed) else Proposed(action=action)
        await self.pause.wait()
        if why := self.pause.overtaken:  # the target was found before that, and may have moved
            return self.refuse(proposed, "stale", f"{why} Look again.")
        if vetted:
            await self.observe()
            cleared = await self.vet(proposed)
            return (
                cleared
                if isinstance(cleared, Step)
                else await self.carry_out(cleared, settle=settle, full_wait=full_wait)
            )
        frame = await self._watcher.look()
        verdict = await self._judge(proposed, frame, read_label=False)
        if isinstance(verdict, Step):
            return verdict
        with claim(self.desktop, self._holder) if self._holder else contextlib.nullcontext():
            return await self.carry_out(Cleared(proposed, frame), settle=settle, full_wait=full_wait)

    async def vet(self, proposed: Proposed) -> Cleared | Step:
        """Clear a model's action to be sent, or return the step that says why not."""
        frame = await self._watcher.look()
        verdict = await self._judge(proposed, frame, read_label=True)
        if isinstance(verdict, Step):
            return verdict
        risk = verdict.reason if verdict.level == "ask" else None
        asking = self._gate.must_ask(proposed, risk) if self._gate else bool(risk) or proposed.flag is not None
        if asking:
            if stale := await self._check_fresh(proposed, frame):  # nobody should be asked about the past
                return stale
            if not self._gate:
                return self.refuse(proposed, "denied", f"There is nobody to ask. {risk or proposed.flag}")
            if refusal := await self._gate.ask(proposed, risk, frame, self._points(proposed.action)):
                return self.refuse(proposed, *refusal)
        if self._rollback:
            await self._rollback.find_caret(proposed.action, self._watcher.look)
        frame = await self._watcher.look()
        return await self._check_fresh(proposed, frame) or Cleared(proposed, frame, approved=asking)

    async def look_again(self, proposed: Proposed, until: float) -> Step | None:
        """Watch the whole screen until that time. Refuse the action if it has changed since the model saw it."""
        while self._freshness:
            late = monotonic() >= until
            if await self._freshness.has_changed(await self._watcher.look()):
                why = "The screen has changed since you saw it, perhaps in late answer to the same input. Look again."
                return self.refuse(proposed, "stale", why)
            if late:
                break
            await asyncio.sleep(0.1)
        return None

    async def carry_out(self, cleared: Cleared, *, settle: bool | Proof = True, full_wait: bool = True) -> Step:
        async with self.pause.sending:
            if self.pause.on:  # it came while the action was being cleared, and the desktop may be in other hands
                return self.refuse(cleared.proposed, "stale", "A person paused the run. Look again.")
            return await self._carry_out(cleared, settle, full_wait)

    async def _carry_out(self, cleared: Cleared, settle: bool | Proof, full_wait: bool) -> Step:
        proposed, action, before = cleared.proposed, cleared.proposed.action, cleared.frame
        number, started = self.recorder.steps + 1, monotonic()
        checkpoint = await self._rollback.checkpoint(action, before) if self._rollback else None
        self.recorder.emit(Intended(number=number, proposed=proposed, frame=await self.recorder.keep(before)))
        step = Step(**dict(proposed), outcome="unknown", number=number, approved=cleared.approved)
        try:
            await self._send(action)
            before = self.desktop.baseline(before)
            patience = PATIENCE if action.sends_input and not isinstance(action, SetClipboard) else 0
            proof = settle if callable(settle) else None
            after, changed = await self._settle(before, patience, full_wait, proof) if settle else (before, None)
            name = await self.recorder.keep_after(number, after)
        except ActionError as error:
            return self.refuse(proposed, "invalid", str(error))
        except BaseException as error:
            await self._record_cut_off(step, number, str(error) if isinstance(error, DeskhandError) else "")
            raise
        result = {
            "changed": changed,
            "frame": name,
            "pointer": self.gestures.position,
            "seconds": monotonic() - started,
        }
        step = step.model_copy(update={"outcome": "done", **result})
        self.recorder.emit(Acted(step=step))
        if checkpoint:
            checkpoint.after = after
        if self._freshness:
            self._freshness.expect(action, after, await self.desktop.active_window())
        return step

    async def _record_cut_off(self, step: Step, number: int, why: str) -> None:
        self.recorder.steps, name = number, None
        with contextlib.suppress(DeskhandError, TimeoutError):
            async with asyncio.timeout(1):
                frame = await self._capture()
            name = await self.recorder.keep_after(number, frame)
        with contextlib.suppress(DeskhandError):
            self.recorder.emit(Acted(step=step.model_copy(update={"detail": why, "frame": name})))

    def refuse(self, proposed: Proposed, outcome: Outcome, why: str) -> Step:
        step = Step(**dict(proposed), outcome=outcome, detail=self.secrets.redact(why), pointer=self.gestures.position)
        self.recorder.emit(Acted(step=step))
        return step

    async def release(self) -> None:
        """Let go of every key and button, and stop watching. The desktop stays open."""
        self._stop_watching()
        with contextlib.suppress(DesktopError):
            await self.gestures.release()
        self._guard.released()
        self._carryover.pointer, self._carryover.settled = self.gestures.position, self._settled

    async def _judge(self, proposed: Proposed, frame: Frame, *, read_label: bool) -> Verdict | Step:
        action = proposed.action
        try:
            action.check_within(frame.size)
            self._filled(action)
        except ActionError as error:
            return self.refuse(proposed, "invalid", str(error))
        label = None
        if (
            read_label
            and isinstance(action, Click | MouseDown)
            and (points := self._points(action))
            and onnx.available()
        ):
            label = await asyncio.to_thread(lambda: proposed.tooltip or label_at(self.screen.read(frame), points[0]))
        verdict = await asyncio.to_thread(self._guard.judge, proposed, pointer=self.gestures.position, label=label)
        if verdict.level in ("block", "excluded"):
            return self.refuse(proposed, "blocked" if verdict.level == "block" else "excluded", verdict.reason)
        return verdict

    async def _check_fresh(self, proposed: Proposed, frame: Frame) -> Step | None:
        if not self._freshness:
            return None
        action, window = proposed.action, await self.desktop.active_window()
        why = await self._freshness.objection(action, self._points(action), frame, window, self.gestures.position)
        why = self.pause.overtaken or why
        return self.refuse(proposed, "stale", f"{why} Look again.") if why else None

    def _points(self, action: Action) -> tuple[Point, ...]:
        here = self.gestures.position
        return action.points or ((here,) if here and isinstance(action, PointerAction) else ())

    def _filled(self, action: Action) -> Action:
        if not isinstance(action, Type | SetClipboard | Named) or not PLACEHOLDER.search(action.text):
            return action
        if isinstance(action, SetClipboard):
            raise ActionError("A secret can be typed, but never goes on the clipboard.")
        return action.model_copy(update={"text": self.secrets.fill(action.text)})

    async def _send(self, action: Action) -> None:
        if isinstance(action, Named):
            raise ActionError(
                "A named action is for a model to propose. Use a locator, such as `field(...).fill(...)`."
            )
        if isinstance(action, Wait):
            await asyncio.sleep(action.seconds)
        elif action.sends_input:
            self._stop_watching()
            self.failsafe.note(action)
            filled = self._filled(action)
            secret = isinstance(filled, Type) and self.secrets.redact(filled.text) != filled.text
            sending = self.gestures.perform(filled, secret=secret)
            await (self.failsafe.guard(sending) if self._holder else sending)  # a run watches the corner itself
            self._guard.sent(action)

    async def _settle(
        self, before: Frame, patience: float, full_wait: bool = False, proof: Proof | None = None
    ) -> tuple[Frame, bool]:
        self._stop_watching()
        settled = await self._watcher.settle(
            before, patience=patience, full_wait=full_wait, lag=self.desktop.lag, proof=proof
        )
        self._settled = settled.frame
        self._watching = asyncio.create_task(self._watch_while_idle())
        return settled.frame, bool(settled.changes)

    async def _watch_while_idle(self) -> None:
        with contextlib.suppress(DeskhandError):  # whoever next uses the desktop will hear of it
            await self.watch()

    def _stop_watching(self) -> None:
        if self._watching:
            self._watching.cancel()
            self._watching = None


def _masking(desktop: Desktop, masks: Sequence[Rect]) -> Callable[[], Awaitable[Frame]]:
    """Return a capture that applies the masks.

    Not a method: the Watcher would then hold its Controller, and the cycle would keep a finished run's frames.
    """
    hide = functools.lru_cache(1)(lambda frame: masked(frame, masks))

    async def capture() -> Frame:
        return hide(await desktop.frame())

    return capture if masks else desktop.frame
