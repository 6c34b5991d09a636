"""A step whose input was cut off, by a crash or a lost connection. Only the screen can say whether it went through."""

import asyncio
import contextlib
import functools
import re
from dataclasses import replace

from deskhand.core.errors import DesktopError
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Halt
from deskhand.locators import answers, expectations, inputs, locate, targets, waiting
from deskhand.locators.actor import Actor, Input
from deskhand.routines import steps
from deskhand.routines.flow import OneOf
from deskhand.routines.forms import Expect
from deskhand.routines.progress import Sent
from deskhand.routines.turn import Turn
from deskhand.runs.frames import read_frame
from deskhand.runs.recorder import RunRecorder
from deskhand.screen.parts import INPUTS
from deskhand.screen.queries import Miss, passes


async def catch_up(actor: Actor, turn: Turn, last: Sent, recorder: RunRecorder) -> Input:
    """Return the last input of an earlier process, once it has led where it should. Raises `Halt` or `Miss`."""
    before, found = read_frame(recorder.folder / last.before), None
    if turn.target:
        with contextlib.suppress(Miss):
            found = await asyncio.to_thread(
                locate.locate, turn.target.filled(turn.values), before, actor.controller.screen
            )
    sent = turn.input(before, found)
    if last.role or (last.step.outcome == "unknown" and not await went_through(actor, turn, sent)):
        raise unknown(turn, "The run was cut off.")
    if last.step.outcome == "unknown":
        recorder.note(f"{turn} was cut off, but the screen shows that it went through.")
    sent.commits = inputs.may_commit(last.step.action) and not isinstance(turn.step, steps.Type | steps.Select)
    sent.foreseen = turn.foreseen
    if last.step.outcome == "done" and ((expect := _result(turn, sent)) != Expect() or not turn.later):
        await answers.confirm(actor, expect, sent, turn.patience)
    return sent


async def went_through(actor: Actor, turn: Turn, sent: Input) -> bool:
    """Return whether something particular, which was not so before, is so now.

    That is what the step expects, or an `expect` step after it, or one of the cases of a `one_of` after it.
    """
    own, following = replace(_result(turn, sent), change=False), next(iter(turn.later), None)
    proofs: list[targets.Expect] = [] if own.typed and not (sent.typed and sent.found) else [own]
    with contextlib.suppress(KeyError):  # for a value that is still to be read
        if isinstance(following, steps.Await) and following.expect:
            proofs.append(following.expect.filled(turn.values))
        elif isinstance(following, OneOf):
            proofs += [each.sign(turn.values).expect for each in following.conditions if not each.target]
    judge = functools.partial(expectations.judge, screen=actor.controller.screen, sent=sent)

    def look(frame: Frame) -> None:
        if not any(passes(judge, each, frame) for each in proofs):
            raise Miss("")

    proofs = await asyncio.to_thread(lambda: [each for each in proofs if not passes(judge, each, sent.before)])
    with contextlib.suppress(Miss, DesktopError):
        return bool(proofs and await waiting.until(actor, look, turn.patience))
    return False


def unknown(turn: Turn, why: str) -> Halt:
    return Halt("unknown", f"{why} {turn} may or may not have happened, and the screen does not show which.")


def _result(turn: Turn, sent: Input) -> Expect:
    """Return all that the screen should show of a step whose verb was cut off before it could prove its effect."""
    expect, step = replace(turn.expect, checked=turn.ticks), turn.step
    if isinstance(step, steps.Select):
        return replace(expect, value=turn.fill(step.option))
    in_field = sent.found and sent.found.kind in INPUTS[:-1]
    if isinstance(step, steps.Type) and in_field and expect.typed is None and not expect.value:
        return replace(expect, typed=not re.search("[\t\n]", turn.fill(step.text)) or None)
    return expect
