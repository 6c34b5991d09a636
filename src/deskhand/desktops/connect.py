"""From an address to an open desktop."""

import importlib
from collections.abc import Mapping

from deskhand.core.address import SCHEMES, is_local, parse_address, parse_monitor
from deskhand.core.paths import user_folder
from deskhand.desktops.base import Desktop


async def open_desktop(
    address: str, *, password: str | None = None, username: str | None = None, env: Mapping[str, str]
) -> Desktop:
    """Open `local`, or an address of one of the `SCHEMES`. Stored names and `sandbox` are dealt with before this."""
    if is_local(address):
        from deskhand.desktops.local.opener import open_local

        return await open_local(parse_monitor(address), env)
    remote, pins = parse_address(address), user_folder("config", env) / "certificates"
    kind = importlib.import_module(f"deskhand.desktops.{SCHEMES[remote.scheme].kind}")
    desktop: Desktop = await kind.connect(remote, password, username=username, pins=pins)
    return desktop
