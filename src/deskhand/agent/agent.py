"""What happens in each of the loop's four nodes. Each returns the name of the next."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from deskhand.agent.limits import Limits
from deskhand.agent.loop_detector import LoopDetector
from deskhand.agent.unanswered import UnansweredInputs
from deskhand.control.controller import Cleared, Controller
from deskhand.control.deadline import Deadline
from deskhand.control.pause import CORRECTED
from deskhand.core.actions import Action, Named, Zoom
from deskhand.core.events import Asked, Refused, Replied
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Finish, Halt, Proposed, Step
from deskhand.models.base import BadReply, Model, Observation, PlainReply
from deskhand.runs.logs import summarise

Next = Literal["observe", "propose", "gate", "act", "end"]

MOST_BAD_REPLIES = 4


@dataclass
class _Turn:
    """One frame, the model's reply to it, and what has come of that so far."""

    frame: Frame
    corrections_heard: int = 0
    pending: deque[Proposed] = field(default_factory=deque)
    finish: Finish | None = None
    cleared: Cleared | None = None
    results: list[Step] = field(default_factory=list)
    zooms: dict[int, Frame] = field(default_factory=dict)


class Agent:
    _turn: _Turn

    def __init__(
        self,
        task: str,
        model: Model,
        controller: Controller,
        limits: Limits,
        deadline: Deadline,
        *,
        play_named: Callable[[Cleared], Awaitable[Step]],
        notes: Iterable[str] = (),
        briefing: str = "",
        history: Iterable[Step] = (),
        dry_run: bool = False,
        read_tooltip: Callable[[Action], Awaitable[str]] | None = None,
    ) -> None:
        """`notes` are told to the model on its first call."""
        self.answer = ""
        self._notes, self._read_tooltip, self._play_named = list(notes), read_tooltip, play_named
        self._task, self._model, self._controller = task, model, controller
        self._limits, self._deadline, self._briefing, self._dry_run = limits, deadline, briefing, dry_run
        self._history = _without_parts(history)
        self._loops, self._unanswered = LoopDetector(), UnansweredInputs(controller.screen)
        self._last_turn: _Turn | None = None
        self._bad_replies = 0
        self._prose = ""
        """What the model said in place of its last reply, which may be its answer."""
        self._watched_for_clocks = False

    async def observe(self) -> Next:
        self._turn = _Turn(await self._controller.observe())
        if self._controller.moved_by_itself:
            self._loops.screen_moved()
            self._unanswered.clear()
            self._mention_late_change()
        return "propose"

    async def propose(self) -> Next:
        turn, last, recorder = self._turn, self._last_turn, self._controller.recorder
        self._limits.before_call()
        corrections = [f"A correction from the person who gave you the task: {each}" for each in recorder.corrections]
        observation = Observation(
            task=self._task,
            frame=turn.frame,
            history=self._history,
            results=last.results if last else (),
            zooms=last.zooms if last else {},
            notes=tuple(map(self._controller.secrets.redact, [*corrections, *self._notes])),
            briefing=self._briefing,
            system=self._controller.desktop.system,
            seconds_left=self._deadline.seconds_left,
            notify=recorder.note,
            screen=self._controller.screen,
            redact=self._controller.secrets.redact,
        )
        self._last_turn, turn.corrections_heard = turn, len(corrections)
        self._notes.clear()
        recorder.emit(Asked(frame=await recorder.keep(turn.frame)))
        started = monotonic()
        try:
            proposal = await self._model.propose(observation)
            if not proposal.actions and not proposal.finish:
                raise BadReply("The reply held no action.", proposal.usage)
        except BadReply as error:
            return self._ask_again(error)
        recorder.emit(Replied(proposal=proposal, seconds=monotonic() - started))
        self._limits.after_call(proposal.usage)
        if self._dry_run:
            raise Halt("dry_run", f"Nothing was sent. The model's first proposal: {summarise(proposal)}")
        self._bad_replies = 0
        turn.pending.extend(map(self._controller.secrets.redact_proposed, proposal.actions))
        turn.finish, prose, self._prose = proposal.finish, self._prose, ""
        if turn.finish and not turn.finish.text:
            turn.finish = Finish(done=turn.finish.done, text=prose)
        return self._onward()

    async def gate(self) -> Next:
        self._limits.before_step()
        turn = self._turn
        batch = [each.action for each in turn.pending]
        due = None if turn.results else await asyncio.to_thread(self._unanswered.due, batch, turn.frame)
        proposed = turn.pending.popleft()
        if due and (stale := await self._controller.look_again(proposed, due)):
            return await self._take(stale)
        if self._read_tooltip and (tooltip := await self._read_tooltip(proposed.action)):
            proposed = proposed.model_copy(update={"tooltip": tooltip})
        if self._is_corrected():
            return await self._take(self._controller.refuse(proposed, "stale", f"{CORRECTED} Look again."))
        verdict = await self._controller.vet(proposed)
        if isinstance(verdict, Step):
            return await self._take(verdict)
        turn.cleared = verdict
        return "act"

    async def act(self) -> Next:
        turn = self._turn
        assert turn.cleared
        named = isinstance(turn.cleared.proposed.action, Named)
        step = await (self._play_named if named else self._controller.carry_out)(turn.cleared)
        if isinstance(step.action, Zoom) and step.number:
            turn.zooms[len(turn.results)] = turn.cleared.frame.crop(step.action.region)
        if step.outcome == "done" and step.action.sends_input:
            self._unanswered.note(step, turn.cleared.frame)
        return await self._take(step)

    def _is_corrected(self) -> bool:
        """Return whether a correction has come since the model was asked.

        The Controller forgets one at its next look, and a named action takes several looks of its own.
        """
        return len(self._controller.recorder.corrections) > self._turn.corrections_heard

    def _mention_late_change(self) -> None:
        """Tell the model that the screen has changed after all, if its last input seemed to change nothing."""
        results = self._last_turn.results if self._last_turn else []
        if results and (step := results[-1]).changed is False and step.action.sends_input:
            late = {"detail": "That was at first: the screen has changed since, so do not repeat it unseen."}
            results[-1] = self._history[-1] = step.model_copy(update=late)

    async def _take(self, step: Step) -> Next:
        turn = self._turn
        steps = [step]
        if step.outcome in ("done", "missed"):
            self._limits.after_step()
        if step.outcome != "done":  # the rest of the batch, and any claim to be done, counted on this action
            steps += [
                self._controller.refuse(each, "dropped", "An earlier action did not run.") for each in turn.pending
            ]
            turn.pending.clear()
            turn.finish = None
        turn.results += steps
        self._history += steps
        if step.outcome == "denied" or step.outcome == "blocked":
            raise Halt(step.outcome, f"Did not {step.action}. {step.detail}")
        if warning := self._loops.note(step):
            self._notes.append(warning)
        repeating = self._loops.in_a_row == 2 and step.number and not turn.pending and not turn.finish
        if repeating and not self._watched_for_clocks:
            self._watched_for_clocks = True
            await self._controller.watch()
        return self._onward()

    def _onward(self) -> Next:
        if self._turn.pending:
            return "gate"
        if not (finish := self._turn.finish) or self._controller.pause.overtaken or self._is_corrected():
            return "observe"
        if not finish.done:
            raise Halt("failed", finish.text or "The model gave up without saying why.")
        self.answer = finish.text
        return "end"

    def _ask_again(self, error: BadReply) -> Next:
        self._controller.recorder.emit(Refused(error=str(error), reply=error.reply[:20_000], usage=error.usage))
        self._limits.after_call(error.usage)
        self._bad_replies += 1
        if isinstance(error, PlainReply):
            if self._prose:
                said = "\n".join(dict.fromkeys([self._prose, error.reply]))
                raise Halt("failed", f"The model did not say that the task is done. It said: {said}", said)
            self._prose = error.reply
        if self._bad_replies >= MOST_BAD_REPLIES:
            raise Halt(
                "error",
                f"{MOST_BAD_REPLIES} replies in a row could not be used. The last: {error}",
                self._prose or None,
            )
        self._notes.append(f"Your last reply was refused, and nothing was done. {error}")
        return "observe"


def _without_parts(history: Iterable[Step]) -> list[Step]:
    """Return the steps without the inputs of each named action that came to its end."""
    steps: list[Step] = []
    for step in history:
        while isinstance(step.action, Named) and steps and steps[-1].at and steps[-1].at.section == "model":
            if steps[-1].outcome == "unknown":
                break
            steps.pop()
        steps.append(step)
    return steps
