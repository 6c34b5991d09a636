"""A person's hold on a run: between actions, with the clock stopped."""

import asyncio
from time import monotonic

from deskhand.control.deadline import Deadline


class Pause:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._going = asyncio.Event()
        self._going.set()
        self.sending = asyncio.Lock()
        """Held from an action's intent to its result. Whoever takes over the desktop waits for it."""
        self.overtaken: str | None = None
        """Why whatever was decided on the last frame no longer stands."""

    @property
    def on(self) -> bool:
        return not self._going.is_set()

    def set(self, on: bool) -> None:
        if on != self.on:
            self._deadline.hold(1 if on else -1)
        if on:
            self._going.clear()
            self.overtaken = "A person paused the run, and may have used the desktop."
        else:
            self._going.set()

    async def wait(self) -> float:
        """Wait until the run goes on, and return for how many seconds that was."""
        began = monotonic()
        while self.on:
            await self._going.wait()
        return monotonic() - began
