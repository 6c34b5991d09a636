"""Watch a person work: each click and key, with the screen as it was just before. All of it stays in memory."""

import asyncio
import queue
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from time import monotonic

from deskhand.core import actions
from deskhand.core.errors import DesktopError
from deskhand.core.frame import Frame
from deskhand.desktops.base import Desktop
from deskhand.learning import drafting
from deskhand.learning.draft import Draft
from deskhand.learning.recorded import RecordedInput, Snapshots
from deskhand.learning.transcript import Stroke, transcribe
from deskhand.learning.wording import Wording
from deskhand.locators import expectations
from deskhand.safety.secrets import Secrets
from deskhand.vision import encode

STOP_KEY = "pause"
MOST_STROKES = 20_000
_POLL = 0.04
_LAST_LOOK = 0.6
"""Seconds for the application to answer the last input."""


@dataclass(frozen=True)
class Typed:
    text: str
    caption: str
    hidden: bool
    """The screen did not show it, so it is probably a password."""


async def record(
    desktop: Desktop, env: Mapping[str, str], stop: asyncio.Event, ready: Callable[[], None]
) -> list[RecordedInput]:
    """Record until `stop` is set or the Pause key is pressed. `env` names the X display that `desktop` shows."""
    from deskhand.learning.listening import Listener

    heard: queue.SimpleQueue[Stroke] = queue.SimpleQueue()
    frames = deque([(0.0, await desktop.frame())], maxlen=16)
    strokes: list[Stroke] = []
    listener = await asyncio.to_thread(Listener, env, heard.put)
    ready()
    try:
        while len(strokes) < MOST_STROKES and not (stop.is_set() and heard.empty()):
            if not listener.alive:
                raise DesktopError("The display has gone, and the recording with it.")
            if heard.empty():
                await asyncio.sleep(_POLL)
                if (frame := await desktop.frame()) is not frames[-1][1]:
                    frames.append((monotonic(), frame))
            elif (stroke := heard.get()).key == STOP_KEY:
                break
            else:
                strokes.append(await asyncio.to_thread(with_frame, stroke, list(frames), strokes[-2:]))
        stopped = monotonic()
        await asyncio.sleep(_LAST_LOOK)
        last = await asyncio.to_thread(encode.png, await desktop.frame())
    finally:
        await asyncio.to_thread(listener.close)
    inputs = transcribe(strokes, last)
    by_ctrl_c = stop.is_set() and strokes and stopped - strokes[-1].time < 2
    return _without_the_stop(inputs) if by_ctrl_c else inputs


def typed_values(inputs: Sequence[RecordedInput], snapshots: Snapshots) -> list[Typed]:
    """Return each text that was typed, with its field's caption. Blocks."""
    return typed_in(drafting.draft_all(inputs, Wording("", {}), snapshots))


def typed_in(drafted: Sequence[Draft]) -> list[Typed]:
    found: dict[str, Typed] = {}
    for draft in drafted:
        if isinstance(action := draft.done.action, actions.Type) and action.text.strip():
            target = draft.target
            expect = draft.step.expect
            # Whatever was not seen to arrive counts as hidden: a doubt must not leave a password in the file.
            hidden = draft.masked or not (expect.typed if expect else target)
            found.setdefault(action.text, Typed(action.text, target.label if target else "", hidden))
    return list(found.values())


def with_secrets(inputs: Sequence[RecordedInput], secrets: Secrets) -> list[RecordedInput]:
    def hidden(each: RecordedInput) -> RecordedInput:
        if not isinstance(each.action, actions.Type):
            return each
        return replace(each, action=actions.Type(text=secrets.redact(each.action.text)))

    return list(map(hidden, inputs))


def with_frame(stroke: Stroke, frames: Sequence[tuple[float, Frame]], earlier: Sequence[Stroke]) -> Stroke:
    """Return a stroke with the screen as it was just before. Blocks."""
    if not stroke.down or (
        len(earlier) == 2 and all(len(each.key) == 1 and not each.held for each in (*earlier, stroke))
    ):
        return replace(stroke, before=earlier[-1].before if earlier else b"")  # it carries on what is under way
    past = [frame for time, frame in frames if time <= stroke.time] or [frames[0][1]]
    chosen = past[-1]
    if stroke.button:  # back to before the pointer shaded the target, which is how playing will meet it
        for frame in reversed(past[:-1]):
            if expectations.effects(frame, past[-1], [stroke.at]):
                break
            chosen = frame
    return replace(stroke, before=encode.png(chosen))


def _without_the_stop(inputs: list[RecordedInput]) -> list[RecordedInput]:
    """Drop a final Ctrl-C, and the input that brought a terminal to the front for it."""
    if not inputs or inputs[-1].action != actions.Press(keys="ctrl+c"):
        return inputs
    back = inputs[-2].action if len(inputs) > 1 else None
    switched = isinstance(back, actions.Click) or getattr(back, "keys", ()) == ("alt", "tab")
    return inputs[: -2 if switched else -1]
