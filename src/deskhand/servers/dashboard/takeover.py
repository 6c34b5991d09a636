"""A person's mouse and keys, sent to a desktop. They go around the Controller, so nothing is written anywhere."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import monotonic

from deskhand.control.controller import Controller
from deskhand.core.actions import Action, Move, Type, parse_action
from deskhand.core.errors import ActionError, DeskhandError, UsageError
from deskhand.core.frame import Frame
from deskhand.desktops.gestures import Gestures

MOST_QUEUED = 2000
LONGEST_TEXT = 2000
_KINDS = ("move", "mouse_down", "mouse_up", "scroll", "type", "press", "key_down", "key_up")
_DRAIN_SECONDS = 30

Listener = Callable[[Action, float], None]
"""Is told of an input that has been sent, and of when the sending began."""


class Takeover:
    """One page's hold on a desktop: its inputs, sent in order."""

    def __init__(self, controller: Controller, holder: object, listener: Listener | None = None) -> None:
        self.holder = holder
        self.blocked: str | None = None
        """Why an input failed. The rest counted on it, so none is sent until the person has read this."""
        self._controller, self._listener = controller, listener
        self._gestures = Gestures(controller.desktop)
        self._queue: deque[Action | ActionError] = deque()
        self._sending: asyncio.Task[None] | None = None

    def send(self, fields: object) -> None:
        """Queue an input. They arrive in order; of several moves in a row, a slow desktop gets the last."""
        if self.blocked or len(self._queue) > MOST_QUEUED:
            return
        try:
            action = self._checked(fields)
            if isinstance(action, Move) and self._queue and isinstance(self._queue[-1], Move):
                self._queue.pop()
            self._queue.append(action)
        except ActionError as error:
            self._queue.append(error)
        if not self._sending or self._sending.done():
            self._sending = asyncio.create_task(self._send_all())

    def unblock(self) -> None:
        self.blocked = None

    async def drain(self) -> None:
        """Wait for what has been queued to arrive."""
        if self._sending:
            await asyncio.wait([self._sending], timeout=_DRAIN_SECONDS)

    async def end(self) -> None:
        """Drop what is still queued, and let go of every key and button."""
        if self._sending:
            self._sending.cancel()
            await asyncio.wait([self._sending])
        await self._gestures.release()
        # The policy judges a click with no coordinates by where the pointer is.
        self._controller.gestures.position = self._gestures.position or self._controller.gestures.position

    def _checked(self, fields: object) -> Action:
        action = parse_action(fields)
        if action.type not in _KINDS:
            raise ActionError(f"{action.type} is not a mouse or key event.")
        if isinstance(action, Type) and len(action.text) > LONGEST_TEXT:
            raise ActionError(f"At most {LONGEST_TEXT:,} characters can be sent at once.")
        if len(self._queue) >= MOST_QUEUED:
            raise ActionError("The desktop is not keeping up.")
        return action

    async def _send_all(self) -> None:
        while self._queue:
            action, began = self._queue.popleft(), monotonic()
            try:
                if isinstance(action, ActionError):
                    raise action
                # It may well be a password: never through the clipboard, and in no message.
                await self._gestures.perform(action, secret=True)
            except DeskhandError as error:
                if isinstance(action, Move):  # nothing counts on it
                    continue
                self.blocked = _explained(error)
                self._queue.clear()
                await self._gestures.release()
            else:
                if self._listener:
                    self._listener(action, began)


class SharedDesktop:
    """A desktop that pages watch, and that one of them at a time may hold."""

    def __init__(self) -> None:
        self.takeover: Takeover | None = None
        self._changing = asyncio.Lock()

    @property
    def controller(self) -> Controller | None:
        """The desktop's controller, while it is open."""
        raise NotImplementedError

    async def frame(self) -> Frame | None:
        return await self.controller.frame() if self.controller else None

    async def take_over(self, holder: object) -> None:
        async with self._changing:
            if self.takeover and self.takeover.holder is not holder:
                raise UsageError("Another page has taken over this desktop.")
            self.takeover = self.takeover or await self._begin_takeover(holder)

    async def hand_back(self) -> None:
        """End the take-over, whoever has it, once its input has arrived."""
        async with self._changing:
            if takeover := self.takeover:
                was_blocked = takeover.blocked
                await takeover.drain()
                if takeover.blocked and not was_blocked:  # the person believes that it all arrived
                    return
            await self._end_takeover()
            await self._handed_back()

    async def let_go(self, holder: object) -> None:
        """End a page's take-over, and no more: the person may have left the desktop half-way through something."""
        if self.takeover and self.takeover.holder is holder:
            await self._end_takeover()

    async def _begin_takeover(self, holder: object) -> Takeover:
        raise NotImplementedError

    async def _handed_back(self) -> None:
        pass

    async def _end_takeover(self) -> None:
        if takeover := self.takeover:
            self.takeover = None
            await takeover.end()


def _explained(error: DeskhandError) -> str:
    """Return why an input failed. A desktop's refusal says that nothing was typed, but the earlier keys were."""
    _, refused, why = str(error).partition("so nothing was typed. ")
    problem = f"A character cannot be typed on this desktop. {why}" if refused else str(error)
    return f"An input failed. What you typed before it has arrived, and nothing after it was sent. {problem}"
