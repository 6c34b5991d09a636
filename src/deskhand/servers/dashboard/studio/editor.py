"""One routine that is open in the studio, with its desktop and whatever is going on there."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool

from deskhand.api.rows import Verdict
from deskhand.api.setup import Setup
from deskhand.control.claim import claim
from deskhand.control.controller import Controller
from deskhand.core.actions import Action
from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.core.outcomes import Value
from deskhand.core.text import one_line
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.servers.dashboard.studio import splicing
from deskhand.servers.dashboard.studio.document import Document
from deskhand.servers.dashboard.studio.mending import Mend
from deskhand.servers.dashboard.studio.playing import EditorPlayback
from deskhand.servers.dashboard.studio.recording import Choice, Recording
from deskhand.servers.dashboard.takeover import SharedDesktop, Takeover
from deskhand.settings import Options, Settings
from deskhand.vision import onnx

T = TypeVar("T")


class Editor(SharedDesktop):
    def __init__(self, path: Path, settings: Settings) -> None:
        """Open the routine. Blocks."""
        super().__init__()
        self.document, self.screen, self._env = Document(path), ScreenReader(settings["recogniser"]), settings["env"]
        self.recording: Recording | None = None
        self.playback: EditorPlayback | None = None
        self.mend: Mend | None = None
        """While it is set, pages show the screen of that halt in place of the live one."""
        self._read: dict[str, Value] = {}
        self._mend_state: dict[str, Any] | None = None
        self._controller: Controller | None = None
        self._options: Options = {}
        self._desktop_name: str | None = None
        self._connection, self._claim = contextlib.AsyncExitStack(), contextlib.ExitStack()
        self._editing = asyncio.Lock()

    @property
    def controller(self) -> Controller | None:
        return self._controller

    @property
    def texts(self) -> dict[str, str]:
        """What the steps that were played have read, for those that are tried after them."""
        read = self._read | (self.playback.read if self.playback else {})
        return {name: value for name, value in read.items() if isinstance(value, str)}

    def state(self) -> dict[str, Any]:
        return self.document.state() | {
            "desktop": self._desktop_name,
            "recording": self.recording and self.recording.state(),
            "playback": self.playback and self.playback.state(),
            "mend": self.mend and self._mend_state,
        }

    async def frame(self) -> Frame | None:
        return self.mend.snapshot.frame if self.mend else await super().frame()

    async def snapshot(self) -> Snapshot:
        onnx.require("Reading the screen")
        if self.mend:
            return self.mend.snapshot
        return await run_in_threadpool(self.screen.read, await self._connected().frame())

    async def edit(self, change: Callable[[Document], T], revision: int | None = None) -> T:
        """Change the routine. With `revision`, only if it is still as the page saw it."""
        async with self._editing:
            if revision not in (None, self.document.revision):
                raise UsageError("The routine has changed meanwhile, so that was not done. Try again.")
            return await run_in_threadpool(change, self.document)

    async def connect(self, name: str, options: Options) -> None:
        await self.disconnect("Another desktop was chosen.")
        async with self._changing:
            await self._connection.aclose()  # that of a second page which was as quick
            setup = await run_in_threadpool(Setup.load, options)
            desktop, sandbox = await self._connection.enter_async_context(setup.open())
            desktop.name = name if sandbox else desktop.name
            self._controller, self._desktop_name = Controller(desktop, setup.policy), name
            self._options = {**options, "desktop": desktop, "password": None}

    async def disconnect(self, reason: str) -> None:
        if self.playback and self.playback.task:
            self.playback.stop(reason)
            await asyncio.wait([self.playback.task])
        await self._end_takeover()
        if self.recording:
            await self.recording.stop()
        self._controller = self._desktop_name = None
        await self._connection.aclose()

    async def close(self, reason: str) -> None:
        self.discard()
        await self.disconnect(reason)

    def discard(self) -> None:
        """Drop the recording, the halt that is being mended, and the account of what has been played."""
        if self.recording:
            self.recording.discard()
        self.recording = self.mend = None
        if self.playback and not self.playback.is_going:
            self._read, self.playback = self._read | self.playback.read, None

    async def begin_mend(self, run: Path) -> None:
        onnx.require("Mending")
        self.require_idle()
        await self._end_takeover()
        mend = await self.edit(lambda document: Mend.of(run, document, self.screen))
        self._mend_state, self.mend = await run_in_threadpool(mend.as_json), mend

    def record(self) -> None:
        onnx.require("Recording a routine")
        self.require_idle()
        self.discard()
        routine = self.document.now.routine
        taken = [*routine.params, *routine.reads, *map(str.lower, routine.secrets)] if routine else []
        self.recording = Recording(self._connected(), self.screen, taken)

    async def stop_recording(self) -> None:
        await self.hand_back()
        if self.recording and not self.takeover:
            await self.recording.stop()

    def keep_recording(self, block: splicing.Path, index: int, choices: Sequence[Choice]) -> dict[str, Any]:
        """Put the recording's steps into the routine. Call it through `edit`."""
        if not self.recording:
            raise UsageError("There is no recording.")
        learned, write = self.recording.learn(choices), self.document.writer.data
        notes = [[f"This step {one_line(doubt)}" for doubt in each.weak] for each in learned.verdicts]
        items = [splicing.Item.of(write(step), own) for step, own in zip(learned.steps, notes, strict=True)]
        self.document.insert(block, index, items, learned.params)
        self.recording = None
        return {"count": len(items), "notes": learned.cautions}

    def repair(self, point: Point) -> dict[str, Any]:
        """Aim the halted step at a point, and save unless the person should look first. Call it through `edit`."""
        if not (halt := self.mend):
            raise UsageError("No step is being mended.")
        was_saved, lost = self.document.is_saved, halt.repair(self.document, point)
        self.mend = None
        why = None if was_saved else "The routine has other changes, so it has not been saved."
        if lost:
            why = f"The step no longer depends on {lost[0]}, so it has not been saved. Check its target."
        try:
            if not why:
                self.document.save()
        except UsageError as error:
            why = str(error)
        return {"path": halt.node.path, "unsaved": why}

    async def answer(self, row: int, verdict: Verdict) -> None:
        """Say what becomes of a row that may have been entered, with the desktop free for the rows."""
        await self._hand_back_for_playing()
        if self.playback:
            self.playback.answer(row, verdict)

    @contextlib.asynccontextmanager
    async def playing(self, secrets: Mapping[str, str]) -> AsyncIterator[EditorPlayback]:
        """Yield a playback to begin, with the desktop free for it."""
        self._connected()
        await self._hand_back_for_playing()
        async with self._changing:
            self.require_idle()
            yield (playback := EditorPlayback(self._options, secrets, self._env))
            self.discard()
            self.playback = playback

    def require_idle(self) -> None:
        if self.playback and self.playback.is_going:
            raise UsageError("The routine is playing. Stop it first.")
        if self.recording:
            raise UsageError("There is a recording. Add its steps to the routine first, or discard it.")

    def _connected(self) -> Controller:
        if not self._controller:
            raise UsageError("Connect to a desktop first.")
        return self._controller

    async def _hand_back_for_playing(self) -> None:
        await self.hand_back()
        if self.takeover:
            raise UsageError("An input of yours has failed, so nothing was played.")

    async def _begin_takeover(self, holder: object) -> Takeover:
        # Whoever is asked about a row may need to look it up, or to clear what it left.
        if not (self.recording or (self.playback and self.playback.asks)):
            self.require_idle()
        controller, self.mend = self._connected(), None
        self._claim.enter_context(claim(controller.desktop, f"a person who is editing {self.document.path.name}"))
        return Takeover(controller, holder, self._hear)

    async def _end_takeover(self) -> None:
        with self._claim:
            await super()._end_takeover()

    def _hear(self, action: Action, time: float) -> None:
        if self.recording and not self.recording.is_stopped:
            self.recording.hear(action, time)
