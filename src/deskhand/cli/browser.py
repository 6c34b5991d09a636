"""Opening the dashboard in the user's browser, but never on a display that an agent drives.

There it would cover the work, and put the dashboard's own buttons under the model's pointer.
"""

import asyncio
import contextlib
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from deskhand.cli.output import tell
from deskhand.core.address import is_local, parse_address
from deskhand.core.errors import DeskhandError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Size
from deskhand.desktops.connect import open_desktop
from deskhand.safety.credentials import resolve
from deskhand.servers.dashboard.run_index import Search
from deskhand.vision.encode import resize

if TYPE_CHECKING:
    from deskhand.api.run import Run
    from deskhand.servers.dashboard.app import Dashboard


async def offer(served: "Dashboard", run: "Run | None") -> None:
    workspace, env = served.workspace, served.workspace.settings["env"]
    # With no display, Python would start a text browser in this very terminal.
    has_browser = sys.platform in ("darwin", "win32") or any(map(env.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if not has_browser or not (sys.stdout.isatty() or sys.stderr.isatty()):
        return
    live = (await asyncio.to_thread(workspace.run_index.find, Search(limit=1)))["live"]
    own = run.timeline.started.desktop if run else workspace.named
    others = [card["desktop"] for card in live if not run or card["id"] != run.id]
    for name in filter(None, [*others, own]):
        if not await asyncio.to_thread(_may_be_here, name, env):
            continue
        if is_local(name) or name in others or not run or await _looks_the_same(run, env):
            tell(f"No browser was opened, as {name} may be this display. Use the link from another one.", "yellow")
            return
    # In a process of its own: some browsers block, or write to the standard output that --json owns.
    code = "import sys, webbrowser; webbrowser.open(sys.argv[1])"
    command, nothing = [sys.executable, "-I", "-c", code, served.link(once=True)], subprocess.DEVNULL
    subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


def _may_be_here(name: str, env: Mapping[str, str]) -> bool:
    if is_local(name) or name == "sandbox":
        return is_local(name)
    if sys.platform == "linux" and not (env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")):
        return False
    try:
        address = parse_address(resolve(name, None, env).address)
        if address.on_this_machine:
            return True
        family, kind, _, _, place = socket.getaddrinfo(address.host, 0)[0]
    except (DeskhandError, OSError):
        return False
    with contextlib.suppress(OSError), socket.socket(family, kind) as probe:
        probe.bind(place)  # only one of this machine's own addresses can be bound
        return True
    return False


async def _looks_the_same(run: "Run", env: Mapping[str, str]) -> bool:
    """Return whether a VNC server on this machine shares this display. When in doubt, it does."""
    if sys.platform != "linux" or env.get("WAYLAND_DISPLAY"):  # looking would ask the user for permission
        return True
    while not run.controller and not run.timeline.result:
        await asyncio.sleep(0.05)
    with contextlib.suppress(DeskhandError):
        display = await open_desktop("local", env=env)
        try:
            if controller := run.controller:
                return _alike(await controller.desktop.frame(), await display.frame())
        finally:
            await display.close()
    return True


def _alike(first: Frame, second: Frame) -> bool:
    """Compare two screens loosely: a server may scale the display, and they were not taken in the same instant."""
    one, other = (resize(frame, Size(64, 40)).pixels.astype(int) for frame in (first, second))
    return bool((abs(one - other).max(axis=2) < 8).mean() > 0.5)
