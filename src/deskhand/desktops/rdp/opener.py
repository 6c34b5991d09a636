"""From an `rdp://` address to an open desktop."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path

from deskhand.core.address import Address, RdpOptions, login_name
from deskhand.core.errors import DesktopError, UsageError
from deskhand.core.geometry import Size
from deskhand.desktops.base import Desktop
from deskhand.desktops.local.opener import start
from deskhand.desktops.private_display import PrivateDisplay
from deskhand.desktops.rdp.freerdp import Login, find_client, major_version

_ROOM = Size(3840, 2160)
"""The least size of the private display. A server that shares a real screen sends that, whatever size we ask for."""


async def connect(
    address: Address[RdpOptions], password: str | None = None, *, username: str | None = None, pins: Path | None = None
) -> Desktop:
    """Return once the first frame is in. `pins` is the folder for certificates that are trusted at first sight."""
    program = find_client()
    from deskhand.desktops.rdp.desktop import RdpDesktop  # needs Xlib, which not every system has

    address = replace(address, username=login_name(address, username))
    if not address.username or not password:
        raise UsageError(
            "RDP needs a user and a password. Write rdp://USER@HOST, and give the password with "
            "`deskhand credentials set`, VNC_PASSWORD or --password."
        )
    if re.search("[\r\n\0]", address.username + password) or len(password.encode()) > 511:
        raise UsageError("An RDP user's name and password are one line each, and the password is at most 511 bytes.")
    display = PrivateDisplay("rdp-display")
    try:
        await asyncio.to_thread(_start_xvfb, display, address.options)
        login = Login(program, await asyncio.to_thread(major_version, program, display.env), address, password, pins)
        return await start(str(address), lambda worker: RdpDesktop(worker, display, login))
    except BaseException as error:
        await asyncio.shield(asyncio.to_thread(display.stop))
        if isinstance(error, DesktopError):
            raise type(error)(f"Cannot connect to {address}. {str(error).removeprefix(f'Lost {address}. ')}") from None
        raise


def _start_xvfb(display: PrivateDisplay, options: RdpOptions) -> None:
    size = Size(*map(max, options.size, _ROOM))
    # Without auto-repeat (-r): a key that is held for a moment too long must not be sent twice.
    display.start("Xvfb", ["Xvfb", "-screen", "0", f"{size}x24", "-noreset", "-r", "-s", "0", "-extension", "GLX"])
