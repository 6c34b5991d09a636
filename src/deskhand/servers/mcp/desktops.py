"""The desktops that a client may reach: those that the operator has named or stored, and no other.

What a client writes only ever chooses among them. It is never dialled, so no password can be led to another server.
"""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from deskhand.api.setup import Setup
from deskhand.core.address import Address, AddressOptions, is_local, parse_address
from deskhand.core.errors import UsageError
from deskhand.desktops.sandbox import Sandbox
from deskhand.safety.credentials import Destination, Store, resolve
from deskhand.servers.mcp.operations import Operation
from deskhand.settings import Settings

_SANDBOX = Destination("sandbox", "sandbox")
NONE_ON_OFFER = (
    "No desktop is on offer. The server's operator names one with `deskhand mcp --desktop ADDRESS` or DESKHAND_DESKTOP "
    "(`sandbox` for a private one, `local` for this display), or with `deskhand credentials set NAME --server ADDRESS`."
)


@dataclass
class DesktopLease:
    """One screen, whatever its names, takes input from one operation at a time."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    queue: list[Operation] = field(default_factory=list)
    """The task or routine that has the screen, then those that wait for it."""


class Desktops:
    def __init__(self, setup: Setup, named: Sequence[str], *, stored: bool = True) -> None:
        """Contacts no desktop, but may wait on the keyring. A name that means nothing raises `UsageError`."""
        self._setup, self._env, self._stored = setup, setup.settings["env"], stored
        self._named = [*named]
        self._leases: dict[object, DesktopLease] = defaultdict(DesktopLease)
        self._sandbox = Sandbox()
        self._starting, self._reading = asyncio.Lock(), asyncio.Lock()
        if setup.settings["password"] and len(named) != 1:
            raise UsageError("--password goes with one --desktop. For several, use `deskhand credentials set`.")
        self._offered()

    async def offered(self) -> tuple[list[Destination], Destination | None]:
        """Return all of them, read afresh so that a newly stored one shows up, and the default."""
        async with self._reading:  # or calls sent together would overtake one another here
            targets = await asyncio.to_thread(self._offered)
        return targets, targets[0] if self._named or len(targets) == 1 else None

    async def find(self, wanted: str | None) -> Destination:
        """Return a desktop by its name, its address, or a host that only one has."""
        targets, default = await self.offered()
        wanted = (wanted or "").strip()
        if not wanted and default:
            return default
        if wanted and (found := [target for target in targets if target.name == wanted] or _spelled(wanted, targets)):
            return found[0]
        problem = f"{wanted[:100]!r} is not one of this server's desktops." if wanted else "Say which desktop."
        if not targets:
            raise UsageError(f"{problem} {NONE_ON_OFFER}" if wanted else NONE_ON_OFFER)
        raise UsageError(f"{problem} On offer: {', '.join(repr(target.name) for target in targets[:50])}.")

    def lease(self, target: Destination) -> DesktopLease:
        address = _address(target)
        return self._leases[address.screen if address else target.address.partition("?")[0]]

    def setup(self, target: Destination, **limits: float) -> Setup:
        settings = self._setup.settings
        changed = cast(Settings, {**settings, **limits, "chosen": settings["chosen"].union(limits)})
        return replace(self._setup, target=target, settings=changed)

    async def ready(self, setup: Setup) -> Setup:
        """Return the set-up for a run that is about to begin. The sandbox starts on first use, and stays."""
        if setup.target != _SANDBOX:
            return setup
        async with self._starting:
            if not self._sandbox.running:
                await self._sandbox.__aexit__()
                await self._sandbox.__aenter__()
                await (await self._sandbox.open()).close()
        return replace(setup, target=Destination(_SANDBOX.name, self._sandbox.address, self._sandbox.password))

    async def close(self) -> None:
        async with self._starting:
            await self._sandbox.__aexit__()

    def _offered(self) -> list[Destination]:
        named = {resolve(name, self._setup.settings["password"], self._env): None for name in self._named}
        if len(targets := {target.name: target for target in named}) < len(named):
            raise UsageError("Two of the desktops differ only in their options or tokens. Store them under names.")
        for entry in Store(self._env).list() if self._stored else ():
            with contextlib.suppress(UsageError):  # one bad entry must not hide the others
                target = resolve(entry.name, None, self._env)
                targets.setdefault(target.name, target)
        return [*targets.values()]


def _address(target: Destination) -> Address[AddressOptions] | None:
    return None if target == _SANDBOX or is_local(target.address) else parse_address(target.address)


def _spelled(wanted: str, targets: Sequence[Destination]) -> list[Destination]:
    addresses = {target: address for target in targets if (address := _address(target))}
    with contextlib.suppress(UsageError):
        screen = parse_address(wanted).screen
        return [target for target, address in addresses.items() if address.screen == screen]
    on_host = [target for target, address in addresses.items() if wanted.lower() in (address.host, address.server[1])]
    return on_host if len({addresses[target].screen for target in on_host}) == 1 else []
