"""One conversation with a model that has a computer tool of its own, whichever API carries it.

Nothing that has been sent is ever edited. Pruning old screenshots, the usual way to bound a request, breaks the prompt
cache, and newer Claude models reject it because their thinking is bound to all that came before. So a conversation only
grows, and when it is full a new one opens with the task, the history in text and the model's own notes.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from deskhand.core.actions import Action
from deskhand.core.errors import ActionError
from deskhand.core.outcomes import Proposal, Proposed, Step
from deskhand.models import verbs
from deskhand.models.base import BadReply, Model, Observation, PlainReply
from deskhand.models.endings import read_ending
from deskhand.models.failures import ContextFull, NoTool, Unreplayable, persist
from deskhand.models.history import describe, outcome, recap
from deskhand.models.native.api import Api, Call, Reply, Result
from deskhand.models.prompts import ZOOMS, task_text
from deskhand.models.view import Framing, Picture, View
from deskhand.models.wire import can_go_back

MOST_IMAGES = 16
MOST_BYTES = 6_000_000
"""Well within what the APIs allow: all of it is uploaded again on every step."""
MOST_ZOOMS = 6

_LAST_TURN = (
    "The screenshots so far are about to be dropped. Beside your next action, write down all that you will still need: "
    "what is done, what is left, and any values that you have read."
)
_HOW_TO_END = 'Nobody can answer a question. Take the next action, or finish with "DONE:" or "FAILED:".'


@dataclass(frozen=True)
class _Conversation:
    view: View
    items: tuple[Any, ...] = ()
    images: int = 0
    size: int = 0
    calls: tuple[tuple[Call, int], ...] = ()
    """Those that await an answer, each with the number of actions that it became."""
    fault: str = ""
    """Why none of them ran."""

    def plus(self, items: Sequence[Any], pictures: Sequence[Picture] = ()) -> "_Conversation":
        size = self.size + sum(len(picture.data) for picture in pictures)
        return _Conversation(self.view, (*self.items, *items), self.images + len(pictures), size)

    def has_room(self, pictures: Sequence[Picture]) -> bool:
        after = self.plus((), pictures)
        return after.images <= MOST_IMAGES and after.size <= MOST_BYTES


class NativeModel(Model):
    def __init__(self, api: Api, framing: Framing) -> None:
        self._api, self._framing = api, framing
        self._conversation: _Conversation | None = None
        self._said: deque[str] = deque(maxlen=2)
        self._handovers: deque[str] = deque(maxlen=3)
        self._replays = True
        """False once the server has failed on a conversation that was sent back to it."""

    async def propose(self, observation: Observation) -> Proposal:
        # Nothing is stored until a reply has come, so a call that fails or is cancelled can simply be made again.
        conversation = await asyncio.to_thread(self._next, observation, self._conversation if self._replays else None)
        try:
            conversation, reply = await self._send(conversation, observation)
        except (ContextFull, Unreplayable) as error:
            if len(conversation.items) == 1:
                raise
            self._replays = isinstance(error, ContextFull)
            observation.notify(f"{error} Going on from a summary{'' if self._replays else ', at every step'}.")
            conversation = await asyncio.to_thread(self._next, observation, None)
            conversation, reply = await self._send(conversation, observation)
        proposal = self._read(conversation, reply)
        if not self._replays and {each.action.type for each in proposal.actions} == {"screenshot"}:
            raise NoTool("The model wants a screenshot as its tool's answer, which its server does not take.")
        return proposal

    async def close(self) -> None:
        await self._api.close()

    async def _send(self, conversation: _Conversation, observation: Observation) -> tuple[_Conversation, Reply]:
        async def send() -> Reply:
            reply = await self._api.send(conversation.items, conversation.view)
            if can_go_back(list(reply.items)):
                return reply
            return Reply((), reply.usage, problem="The reply holds a value that JSON cannot carry.")

        reply = await persist(send, self._api.endpoint, observation)
        if reply.paused:
            conversation, spent = conversation.plus(reply.items), reply.usage
            reply = await persist(send, self._api.endpoint, observation)
            problem = "The reply was paused twice. Carry on." if reply.paused else reply.problem
            reply = replace(reply, usage=spent + reply.usage, problem=problem)
        return conversation, reply

    def _next(self, observation: Observation, last: _Conversation | None) -> _Conversation:
        view = self._framing.view(observation.frame.size, observation.system)
        screen = view.picture(observation.frame)
        zooms = {index: view.close_up(crop) for index, crop in list(observation.zooms.items())[-MOST_ZOOMS:]}
        pictures = [screen, *zooms.values()]
        results = _results(last, observation.results, zooms) if last and last.view == view else None
        if last is None or results is None or not last.has_room(pictures) or not self._api.can_continue(results):
            opening = self._opening(observation, view, results or (), bool(zooms))
            return _Conversation(view).plus(self._api.user(opening, pictures), pictures)
        full = not last.has_room([*pictures, screen])
        notes = "\n\n".join([*observation.notes, _LAST_TURN] if full else observation.notes)
        items = self._api.answer(results, screen, notes) if results else self._api.user(notes or "Go on.", pictures)
        return last.plus(items, pictures)

    def _opening(self, observation: Observation, view: View, results: Sequence[Result], zoomed: bool) -> str:
        if self._said:
            self._handovers.append("\n".join(self._said))
            self._said.clear()
        history = recap(observation.history, view, 12_000)
        sections = [
            task_text(observation),
            f"You are part of the way through. Actions so far:\n{history}" if history else "",
            "Your own earlier notes, oldest first:\n" + "\n".join(self._handovers) if self._handovers else "",
            *(result.text for result in results if result.call.name == "cursor_position"),
            *observation.notes,
            "The first image is the screen now.",
            ZOOMS if zoomed else "",
        ]
        return "\n\n".join(filter(None, sections))

    def _read(self, conversation: _Conversation, reply: Reply) -> Proposal:
        shown = reply.text + "".join(f"\n{call.name} {call.arguments}" for call in reply.calls)
        if reply.problem or not (reply.calls or reply.text.strip()):
            self._conversation = conversation  # without the reply: an API would not take it back
            raise BadReply(f"{reply.problem or 'The reply is empty.'} Nothing was run.", reply.usage, shown)
        self._conversation = conversation = conversation.plus(reply.items)
        if reply.text.strip():
            self._said.append(reply.text.strip()[:2000])
        try:
            batches = [self._propose(call, reply, conversation.view) for call in reply.calls]
        except ActionError as error:
            fault = f"{error} Nothing in that reply was run."
            self._conversation = replace(conversation, calls=tuple((call, 0) for call in reply.calls), fault=fault)
            raise BadReply(fault, reply.usage, shown) from None
        # These APIs end a turn in the same way whether the model succeeded, gave up or wants to ask something.
        finish = None if batches else read_ending(reply.text, is_last=True)
        if not batches and not finish:
            raise PlainReply(_HOW_TO_END, reply.usage, reply.text.strip())
        self._conversation = replace(conversation, calls=tuple(zip(reply.calls, map(len, batches), strict=True)))
        return Proposal(
            actions=tuple(proposed for batch in batches for proposed in batch),
            finish=finish,
            thought="\n".join(filter(None, (reply.thinking, "" if finish else reply.text))),
            usage=reply.usage,
        )

    def _propose(self, call: Call, reply: Reply, view: View) -> list[Proposed]:
        try:
            verb = verbs.from_call(call.name, call.arguments)
            named: Sequence[tuple[str, Action]] = [(verb.verb, verb)] if verb else self._api.actions(call, view)
        except ActionError as error:
            raise ActionError(f"{call.name[:40]}: {error}") from None
        flag = call.flag
        if flag and len(named) > 1:  # one question for one call: the rest runs only if its first action does
            flag += " This goes on to: " + "; ".join(str(action) for _, action in named[1:]) + "."
        reason = call.reason or reply.text.strip()[:1000]
        return [
            Proposed(action=action, name=name, reason=reason, flag=None if index else flag)
            for index, (name, action) in enumerate(named)
        ]


def _results(last: _Conversation, steps: Sequence[Step], zooms: dict[int, Picture]) -> list[Result] | None:
    """Return what became of each call, or None if the steps are not those of the calls."""
    if len(steps) != sum(length for _, length in last.calls):
        return None
    results, start = [], 0
    for call, length in last.calls:
        own, zoom = steps[start : start + length], zooms.get(start)
        start += length
        if not own:
            results.append(Result(call, last.fault, ran=False))
            continue
        ran = all(step.outcome == "done" for step in own)
        text = "\n".join(f"{describe(step.action, last.view)} -> {outcome(step, last.view)}" for step in own)
        if ran and call.name == "cursor_position":
            where = own[0].pointer
            text = f"The pointer is at {last.view.to_model(where)}." if where else "The pointer has not been moved yet."
        elif ran and call.name == "zoom" and not zoom:
            text, ran = f"Only the last {MOST_ZOOMS} zooms of a reply are shown.", False
        expected = ran and (any(step.changed for step in own) or not any(step.action.sends_input for step in own))
        results.append(Result(call, text, ran, approved=own[0].approved, as_expected=expected, zoom=zoom))
    return results
