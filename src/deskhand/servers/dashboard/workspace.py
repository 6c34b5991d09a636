"""All that a dashboard's pages share: its folders, its own runs, its open routines, and the desktops on offer."""

import asyncio
import contextlib
import logging
from pathlib import Path
from typing import Any, cast

from starlette.concurrency import run_in_threadpool

from deskhand.api.run import Run
from deskhand.control.controller import Controller
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.models.base import Model
from deskhand.models.endpoint import choose_provider
from deskhand.safety.approval import Mode
from deskhand.safety.credentials import Store, resolve
from deskhand.servers.dashboard.routine_folder import RoutineFolder
from deskhand.servers.dashboard.run_index import RunIndex
from deskhand.servers.dashboard.studio.editor import Editor
from deskhand.servers.dashboard.takeover import SharedDesktop, Takeover
from deskhand.settings import Options, for_model, load_settings

MOST_RUNS = 16
# These were given for the command's own run, and would be wrong for another task.
_NOT_INHERITED = ("desktop", "password", "approver", "on_event", "check", "expect_text")


class OwnRun(SharedDesktop):
    """A run of this process. A page holds its desktop only while it is paused."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run

    @property
    def controller(self) -> Controller | None:
        return self.run.controller

    async def stop(self, reason: str) -> None:
        self.run.stop(reason)
        await self._end_takeover()

    async def ended(self) -> None:
        with contextlib.suppress(DeskhandError):  # its journal tells the page why
            await self.run.result()
        await self._end_takeover()

    async def _begin_takeover(self, holder: object) -> Takeover:
        if self.controller:
            await self.run.pause()
        if not self.controller:
            raise UsageError("The run's desktop is not open.")
        return Takeover(self.controller, holder)

    async def _handed_back(self) -> None:
        await self.run.pause(False)


class Workspace:
    def __init__(self, options: Options, routines_dir: Path) -> None:
        """Set up from the command's own `options`. May wait on the keyring, so keep it off the event loop."""
        self.settings = settings = load_settings(options)
        self.run_index = RunIndex(settings["runs_dir"])
        self.routines = RoutineFolder(routines_dir)
        self.editors: dict[str, Editor] = {}
        """The routines that are open in the studio, by their files' names."""
        self.driven: dict[str, OwnRun] = {}
        self.featured: str | None = None
        """The run that a page opens on."""
        self.pages: set[Any] = set()
        self._inherited = {name: value for name, value in options.items() if name not in _NOT_INHERITED}
        self._ending: set[asyncio.Task[None]] = set()
        self.named: str | None = None
        """The desktop that the operator named, without any token in its address."""
        if isinstance(settings["desktop"], str):
            self.named = resolve(settings["desktop"], settings["password"], settings["env"]).name

    def desktops(self) -> list[str]:
        """Return the desktops on offer. Blocks. `local` is one only if named: the page is probably on that display."""
        stored = [entry.name for entry in Store(self.settings["env"]).list()]
        return list(dict.fromkeys([*([self.named] if self.named else []), *stored, "sandbox"]))

    def model(self) -> str:
        """Return who a new task's screens would be sent to, for the person to see beforehand."""
        settings = self.settings
        if isinstance(settings["model"], Model):
            return f"{settings['model'].provider} {settings['model'].name}"
        try:
            provider = choose_provider(for_model(settings), lambda _: None)
        except UsageError as error:
            return str(error)
        return f"{provider.name} {settings['model'] or ''}".strip()

    def approvals(self) -> list[Mode]:
        """Return the modes on offer, the command's own first. Only the operator can allow a run that never asks."""
        return list(dict.fromkeys([self.settings["approval"], "always", "auto"]))

    async def options_for(self, desktop: str, approval: Mode | None = None) -> Options:
        if desktop not in (known := await run_in_threadpool(self.desktops)):
            raise UsageError(f"{desktop[:100]!r} is not a known desktop. Known: {', '.join(known[:20])}.")
        if approval and approval not in self.approvals():
            raise UsageError("A run that never asks needs a dashboard that was started with --no-hitl.")
        if len(self.driven) >= MOST_RUNS:
            raise UsageError(f"One dashboard drives up to {MOST_RUNS} runs at once. For more, use `deskhand fleet`.")
        settings = self.settings
        target = {"desktop": settings["desktop"], "password": settings["password"]} if desktop == self.named else {}
        own = {"desktop": desktop, "approval": approval or settings["approval"], "wait_for_person": True}
        return cast(Options, self._inherited | own | target)

    def adopt(self, run: Run, *, featured: bool = False) -> None:
        """Let the pages steer a run of this process for as long as it lasts. They open on a `featured` one."""
        if featured:
            self.featured = run.id
        self.driven[run.id] = driven = OwnRun(run)
        ending = asyncio.create_task(driven.ended())
        self._ending.add(ending)
        ending.add_done_callback(self._ending.discard)
        ending.add_done_callback(lambda _: self.driven.pop(run.id, None))

    def own(self, run_id: str) -> OwnRun:
        if driven := self.driven.get(run_id):
            return driven
        self.run_index.folder(run_id)
        raise UsageError(f"The run {run_id} has ended, or another process drives it.")

    async def close(self, reason: str) -> None:
        await asyncio.gather(*(driven.stop(reason) for driven in list(self.driven.values())))
        await asyncio.gather(*(editor.close(reason) for editor in self.editors.values()), *self._ending)
        for editor in self.editors.values():
            with contextlib.suppress(OSError):
                if path := editor.document.rescue():
                    logging.getLogger("deskhand").warning("The studio's unsaved changes are in %s.", path)
