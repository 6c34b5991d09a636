"""A person's hold on a run: between actions, with the clock stopped."""

import asyncio
from time import monotonic

from deskhand.control.deadline import Deadline

CORRECTED = "A person sent a correction."


class Pause:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._going = asyncio.Event()
        self._going.set()
        self.sending = asyncio.Lock()
        """Held from an action's intent to its result. Whoever takes over the desktop waits for it."""
        self._overtaken: str | None = None

    @property
    def overtaken(self) -> str | None:
        """Why whatever was decided on the last frame no longer stands."""
        return self._overtaken

    @property
    def on(self) -> bool:
        return not self._going.is_set()

    def set(self, on: bool) -> None:
        if on != self.on:
            self._deadline.hold(1 if on else -1)
        if on:
            self._going.clear()
            self._overtaken = "A person paused the run, and may have used the desktop."
        else:
            self._going.set()

    def note_correction(self) -> None:
        self._overtaken = CORRECTED

    async def wait_to_look(self) -> None:
        """Wait until the run goes on. The caller looks next, so nothing before this overtakes what it decides."""
        await self.wait()
        self._overtaken = None

    async def wait(self) -> float:
        """Wait until the run goes on, and return for how many seconds that was."""
        began = monotonic()
        while self.on:
            await self._going.wait()
        return monotonic() - began
