"""What the Controller writes to: events, and frames under the names that people expect."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from deskhand.core.events import Event, Intended, Noted, Observed
from deskhand.core.frame import Frame
from deskhand.runs.files import recording, require_room, write_private
from deskhand.runs.frames import TileStore, has_frame, make_whole
from deskhand.runs.journal import FIRST_FRAME, Journal
from deskhand.runs.timeline import Timeline
from deskhand.vision.encode import png


class Recorder:
    """A recorder that keeps nothing, for a desktop that a program drives directly, which is not a run."""

    steps = 0
    corrections: Sequence[str] = ()
    """All that a person has sent to the model."""

    def emit(self, event: Event) -> None:
        pass

    def note(self, message: str) -> None:
        self.emit(Noted(message=message))

    async def keep(self, frame: Frame) -> str:
        """Store a frame that is being looked at or acted on, unless it is the last one stored. Returns its name."""
        return ""

    async def keep_after(self, number: int, frame: Frame) -> str | None:
        self.steps = number
        return None


class RunRecorder(Recorder):
    """Writes a run's events to its journal, and its frames to its folder: as changes, if given `tiles`."""

    def __init__(self, journal: Journal, timeline: Timeline, tiles: TileStore | None = None) -> None:
        self.journal, self.timeline = journal, timeline
        self.steps, self.corrections = timeline.steps, timeline.corrections
        journal.listeners.insert(0, timeline.add)
        self._tiles = tiles
        self._last: tuple[Frame, str] | None = None
        self._encoded: tuple[Frame, bytes] | None = None
        self._largest = 0
        """The most bytes that a frame has taken."""

    @property
    def folder(self) -> Path:
        return self.journal.folder

    def emit(self, event: Event) -> None:
        if isinstance(event, Intended):  # or the input would be sent, and its result lost
            require_room(self.folder, 2 * self._largest)
        self.journal.append(event)

    async def keep(self, frame: Frame) -> str:
        if self._last and self._last[0] is frame:
            return self._last[1]
        name = await self._save(self._new_name("seen") if self.timeline.first_frame else FIRST_FRAME, frame)
        self._last = frame, name
        self.emit(Observed(frame=name, size=frame.size))
        return name

    async def keep_after(self, number: int, frame: Frame) -> str:
        self.steps = number
        self._last = frame, await self._save(f"step_{number:03}_after.png", frame)
        return self._last[1]

    async def keep_aside(self, purpose: str, frame: Frame) -> str:
        """Store a frame for a person to open, under a name that no other has."""
        return await self.make_whole(await self._save(self._new_name(purpose), frame))

    async def make_whole(self, name: str) -> str:
        """See that a stored frame is a file of its name, and return that."""
        with recording(self.folder):
            await asyncio.to_thread(make_whole, self.folder / name)
        return name

    def close(self) -> None:
        self.journal.close()
        self._last = self._encoded = None

    def _new_name(self, purpose: str) -> str:
        count = 1
        while has_frame(self.folder / (name := f"step_{self.steps:03}_{purpose}_{count}.png")):
            count += 1
        return name

    async def _save(self, name: str, frame: Frame) -> str:
        with recording(self.folder):
            size = await asyncio.to_thread(self._tiles.save if self._tiles else self._write, self.folder / name, frame)
        self._largest = max(self._largest, size)
        return name

    def _write(self, path: Path, frame: Frame) -> int:
        encoded = self._encoded = self._encoded if self._encoded and self._encoded[0] is frame else (frame, png(frame))
        write_private(path, encoded[1])
        return len(encoded[1])
