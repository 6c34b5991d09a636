"""Choose the way into this machine's display, or say why there is none."""

import sys
from collections.abc import Callable, Mapping
from typing import TypeVar

from deskhand.core.errors import UsageError
from deskhand.desktops.local.desktop import WAYLAND, LocalDesktop
from deskhand.desktops.local.worker import DisplayThread

DesktopT = TypeVar("DesktopT", bound=LocalDesktop)


async def open_local(monitor: int | None, env: Mapping[str, str]) -> LocalDesktop:
    platform: str = sys.platform
    if platform in ("darwin", "win32"):
        from deskhand.desktops.local.portable import PortableDesktop
        from deskhand.desktops.local.systems import this_system

        return await start("the display", lambda worker: PortableDesktop(worker, this_system(platform), monitor))
    display = _x_display(env)
    from deskhand.desktops.local.x11 import X11Desktop

    return await start(f"the X display {display}", lambda worker: X11Desktop(worker, display, monitor, env))


async def start(name: str, build: Callable[[DisplayThread], DesktopT]) -> DesktopT:
    worker = DisplayThread(name)
    try:
        desktop = await worker.run(build, worker)
    except BaseException:
        worker.stop(lambda: None)
        raise
    try:
        await desktop.frame()
    except BaseException:
        await desktop.close()
        raise
    return desktop


def _x_display(env: Mapping[str, str]) -> str:
    if display := env.get("DISPLAY"):
        return display
    if env.get("WAYLAND_DISPLAY") or env.get("XDG_SESSION_TYPE") == "wayland":
        raise UsageError(WAYLAND)
    raise UsageError("There is no display here: DISPLAY is not set. Use --desktop sandbox, or a VNC address.")
