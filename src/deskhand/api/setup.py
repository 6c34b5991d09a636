"""From settings to parts. Whatever can be wrong with the set-up is found here, before a run has a folder."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from typing import Self

from deskhand.control.controller import Carryover
from deskhand.core.exclusions import DEFAULT_EXCLUDED
from deskhand.core.geometry import Rect
from deskhand.desktops.base import Desktop
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.sandbox import Sandbox
from deskhand.runs.frames import TileStore
from deskhand.safety.credentials import Destination, resolve
from deskhand.safety.policy import Policy, load_policy
from deskhand.safety.secrets import Secrets
from deskhand.screen.reader import ScreenReader
from deskhand.settings import Options, Settings, load_settings
from deskhand.vision import onnx


@dataclass(frozen=True)
class Setup:
    settings: Settings = field(repr=False)
    target: Destination | Desktop
    policy: Policy
    secrets: Secrets
    held: tuple[Desktop, Sandbox | None] | None = None
    """Opened and claimed by the caller, for several runs in turn."""
    screen: ScreenReader | None = None
    """Shared by such runs, so that each reads only what has changed since the last."""
    tiles: TileStore = field(default_factory=TileStore)
    """Likewise, so that each stores only what has changed."""
    carryover: Carryover | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Build the parts. It may wait on the keyring, so keep it off the event loop."""
        desktop, excluded = settings["desktop"], settings["excluded_actions"]
        screen = ScreenReader(settings["recogniser"])
        if settings["expect_text"]:
            onnx.require("--expect-text")
            screen.require_readable(settings["expect_text"], "--expect-text")
        policy = load_policy(settings["policy"], DEFAULT_EXCLUDED if excluded is None else excluded)
        return cls(
            settings,
            desktop if isinstance(desktop, Desktop) else resolve(desktop, settings["password"], settings["env"]),
            replace(policy, masks=(*policy.masks, *map(Rect._make, settings["masks"]))),
            Secrets.load(settings["secrets"], settings["env"]),
        )

    @classmethod
    def load(cls, options: Options) -> Self:
        """Load the settings and build the parts. Blocks."""
        return cls.of(load_settings(options))

    def reader(self) -> ScreenReader:
        return self.screen or ScreenReader(self.settings["recogniser"])

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[Desktop, Sandbox | None]]:
        """Open the desktop, and its sandbox if it has one.

        A desktop that the caller passed in is the caller's to close.
        """
        target = self.target
        if self.held:
            yield self.held
            return
        if isinstance(target, Desktop):
            yield target, None
            return
        async with contextlib.AsyncExitStack() as stack:
            sandbox = await stack.enter_async_context(Sandbox()) if target.address == "sandbox" else None
            desktop = await (
                sandbox.open()
                if sandbox
                else open_desktop(
                    target.address, password=target.password, username=target.username, env=self.settings["env"]
                )
            )
            stack.push_async_callback(desktop.close)
            yield desktop, sandbox
