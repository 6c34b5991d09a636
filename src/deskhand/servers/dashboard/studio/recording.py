"""Turn what a person does in the live view into steps, as they go. All of it stays in memory."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from time import monotonic
from typing import Any, Literal

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from deskhand.control.controller import Controller
from deskhand.core import actions
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.learning import editing, recording
from deskhand.learning.drafting import draft_all
from deskhand.learning.learner import LearnedRoutine, study
from deskhand.learning.proof import Prover
from deskhand.learning.recorded import RecordedInput, Snapshots
from deskhand.learning.transcript import Stroke, transcribe
from deskhand.learning.wording import Wording, parameter_name
from deskhand.routines import steps
from deskhand.safety.secrets import Secrets
from deskhand.screen.reader import ScreenReader
from deskhand.vision import encode

_POLL = 0.04
_QUIET = 0.6
"""Seconds without input, for the application to answer before the steps are worked out."""


class Choice(BaseModel):
    """What becomes of a text that was typed."""

    use: Literal["keep", "parameter", "secret"]
    name: str = ""


class Recording:
    def __init__(self, controller: Controller, screen: ScreenReader, taken: Sequence[str]) -> None:
        """Begin to record. `taken` are the names that the routine has given to values already."""
        self._controller, self._snapshots, self._taken = controller, Snapshots(screen), list(taken)
        self._frames: deque[tuple[float, Frame]] = deque(maxlen=16)
        self._heard: deque[Stroke] = deque()
        self._strokes: list[Stroke] = []
        self._at, self._held = Point(0, 0), tuple[str, ...]()
        self._steps: list[str] = []
        self._typed: list[recording.Typed] = []
        self._done: list[RecordedInput] | None = None
        """Set once it has been stopped."""
        self._read = 0
        """How many strokes the steps account for."""
        self._watching, self._reading = asyncio.create_task(self._watch()), asyncio.create_task(self._read_on())

    @property
    def is_stopped(self) -> bool:
        return self._done is not None

    def state(self) -> dict[str, Any]:
        """Return what the page shows. A text that the screen hid is not in it."""
        typed, taken = [], list(self._taken)
        for each in self._typed if self.is_stopped else ():
            taken.append(parameter_name(each.caption.encode("ascii", "ignore").decode(), taken))
            typed.append({"text": None if each.hidden else each.text, "caption": each.caption, "name": taken[-1]})
        behind, is_full = (
            bool(self._heard) or self._read < len(self._strokes),
            len(self._strokes) >= recording.MOST_STROKES,
        )
        return {"steps": self._steps, "typed": typed, "stopped": self.is_stopped, "behind": behind, "full": is_full}

    def hear(self, action: actions.Action, time: float) -> None:
        """Note an input that has reached the desktop."""
        self._at = next(iter(action.points), self._at)
        stroke = Stroke(time, self._at, self._held)
        match action:
            case actions.KeyDown() | actions.KeyUp():  # those that are held during a click
                self._held = action.keys if isinstance(action, actions.KeyDown) else ()
            case actions.MouseDown() | actions.MouseUp():
                self._heard.append(replace(stroke, button=action.button, down=isinstance(action, actions.MouseDown)))
            case actions.Scroll():
                self._heard += [replace(stroke, wheel=action.direction, held=action.hold)] * action.clicks
            case actions.Type():
                self._heard += (replace(stroke, key=key, held=()) for key in action.text)
            case actions.Press():
                self._heard.append(replace(stroke, key=action.keys[-1], held=action.keys[:-1]))

    async def stop(self) -> None:
        """Stop listening, once the application has had time to answer, and work out the last steps."""
        if self._done is None:
            await asyncio.sleep(_QUIET)
            while self._heard and self._frames and not self._watching.done():
                await asyncio.sleep(_POLL)
            self.discard()
            self._done = await self._work_out()

    def discard(self) -> None:
        self._watching.cancel()
        self._reading.cancel()

    def learn(self, choices: Sequence[Choice]) -> LearnedRoutine:
        """Return the steps, given what is to become of each typed text. Blocks."""
        if self._done is None or len(choices) != len(self._typed):
            raise UsageError("Stop the recording first, and say what each typed text is.")
        params, secrets = dict[str, str](), dict[str, str]()
        for choice, typed in zip(choices, self._typed, strict=True):
            if choice.use != "keep":
                _name(params if choice.use == "parameter" else secrets, choice, typed.text)
        hidden = Secrets(secrets)
        if any(hidden.redact(value) != value for value in params.values()):
            raise UsageError("A parameter's value has a secret in it, and would put that in the file.")
        done = recording.with_secrets(self._done, hidden)
        return study(done, "", params, redact=hidden.redact, snapshots=self._snapshots, insist=False)

    async def _watch(self) -> None:
        while len(self._strokes) < recording.MOST_STROKES:
            with contextlib.suppress(DeskhandError):  # the page is told of a desktop that has gone
                frame = await self._controller.frame()
                if not self._frames or frame is not self._frames[-1][1]:
                    self._frames.append((monotonic(), frame))
            frames = list(self._frames)
            while self._heard and frames:
                self._strokes.append(
                    await run_in_threadpool(recording.with_frame, self._heard[0], frames, self._strokes[-2:])
                )
                self._heard.popleft()
            await asyncio.sleep(_POLL)

    async def _read_on(self) -> None:
        while True:
            await asyncio.sleep(_QUIET / 4)
            if self._read < len(self._strokes) and monotonic() - self._strokes[-1].time > _QUIET:
                await self._work_out()

    async def _work_out(self) -> list[RecordedInput]:
        strokes = list(self._strokes)
        done = transcribe(strokes, await run_in_threadpool(encode.png, self._frames[-1][1])) if strokes else []
        self._steps, self._typed = await run_in_threadpool(self._draft, done)
        self._read = len(strokes)
        return done

    def _draft(self, done: Sequence[RecordedInput]) -> tuple[list[str], list[recording.Typed]]:
        drafts = draft_all(done, Wording("", {}), self._snapshots)
        typed = recording.typed_in(drafts)
        hidden = [each.text for each in typed if each.hidden]
        said = [
            replace(each.step, params={"text": "•••"})
            if isinstance(each.step, steps.Type) and getattr(each.done.action, "text", "") in hidden
            else each.step
            for each in editing.edit(drafts, Prover(self._snapshots, {}))
        ]
        return [step.describe({}) for step in said], typed


def _name(values: dict[str, str], choice: Choice, text: str) -> None:
    name = choice.name.strip().upper() if choice.use == "secret" else choice.name.strip()
    if choice.use == "secret" and not (name.isascii() and name.isidentifier() and len(name) <= 100):
        raise UsageError("A secret's name is letters, digits and `_`.")
    if values.setdefault(name, text) != text:
        raise UsageError(f"Two texts have the name {name}. Give each its own.")
