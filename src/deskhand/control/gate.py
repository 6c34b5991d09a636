"""Puts an action to a person. Waiting is a state of the run, so the answer can come from any process."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

from deskhand.control.deadline import Deadline
from deskhand.control.pause import Pause
from deskhand.core.events import Answer, Answered, Waiting
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.core.outcomes import Outcome, Proposed
from deskhand.runs.catalog import take_answer
from deskhand.runs.recorder import RunRecorder
from deskhand.safety.approval import ApprovalRequest, Approver, Mode, consult
from deskhand.vision.marks import marked

_POLL = 0.1


@dataclass(frozen=True)
class Asking:
    mode: Mode
    approver: Approver | None
    limit: float
    """Seconds to wait for an answer."""
    wait_for_person: bool
    """Whether, with nobody to ask here, to wait for an answer from elsewhere."""


class Gate:
    def __init__(self, asking: Asking, recorder: RunRecorder, deadline: Deadline, pause: Pause) -> None:
        self._asking, self._recorder, self._deadline, self._pause = asking, recorder, deadline, pause

    def must_ask(self, proposed: Proposed, risk: str | None) -> bool:
        if proposed.flag is not None:
            return True
        mode = self._asking.mode
        if mode == "always" and proposed.at and proposed.at.section == "model":  # a part of what has been approved
            mode = "auto"
        return proposed.action.sends_input and (mode == "always" or (mode == "auto" and risk is not None))

    async def ask(
        self, proposed: Proposed, risk: str | None, frame: Frame, points: Sequence[Point]
    ) -> tuple[Outcome, str] | None:
        """Ask a person. Return None for a yes; otherwise what becomes of the action, and why."""
        if proposed.flag is not None:
            risk = f"The provider wants a person to confirm this: {proposed.flag} {risk or ''}".strip()
        if self._asking.mode == "never":
            return "denied", f"{risk} With --no-hitl nobody is asked."
        recorder = self._recorder
        name = await recorder.keep_aside("asked", marked(frame, points))
        waiting = recorder.journal.append(Waiting(id=secrets.token_hex(8), proposed=proposed, risk=risk, frame=name))
        assert isinstance(waiting, Waiting)
        folder, shown = recorder.folder, waiting.proposed
        request = ApprovalRequest(waiting.id, folder.name, shown.action, shown.reason, waiting.risk, folder / name)
        here = asyncio.ensure_future(consult(self._asking.approver or _nobody, request))
        try:
            with self._deadline.paused():
                answer, why = await self._first_answer(request.id, here)
        finally:
            here.cancel()
        if answer is None:
            return "stale", why
        recorder.emit(Answered(id=request.id, answer=answer))
        return None if answer == "yes" else ("skipped" if answer == "skip" else "denied", f"{why} {risk or ''}".strip())

    async def _first_answer(self, request_id: str, here: asyncio.Future[Answer | None]) -> tuple[Answer | None, str]:
        """Return the first answer, and where it came from. No answer means that the question has been overtaken."""
        limit, since = self._asking.limit, monotonic()
        while not (answer := take_answer(self._recorder.folder, request_id)):
            if here.done():
                if error := here.exception():
                    return "no", f"The approver failed: {error!r}."
                if answer := here.result():
                    break
                if not self._asking.wait_for_person:
                    return "no", "It needs approval, and there is nobody to ask."
            if self._pause.on:  # somebody is there, and busy
                since = monotonic()
            elif self._pause.overtaken:
                return None, self._pause.overtaken
            elif monotonic() - since > limit:
                return "no", f"Nobody answered within {limit:g} s."
            await (asyncio.sleep(_POLL) if here.done() else asyncio.wait([here], timeout=_POLL))
        return answer, "A person skipped it." if answer == "skip" else "A person said no."


async def _nobody(_request: ApprovalRequest) -> None:
    return None
