"""Starts TigerVNC and a window manager on a free display, for one user alone."""

import asyncio
import secrets
import shlex
import shutil
import socket
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from deskhand.core.errors import DesktopError, UsageError
from deskhand.core.geometry import Point, Size
from deskhand.desktops.base import Desktop
from deskhand.desktops.connect import open_desktop
from deskhand.desktops.private_display import START_SECONDS, PrivateDisplay
from deskhand.desktops.sandbox.launcher import applications, write_bar
from deskhand.rfb.auth import password_file

INSTALL = "sudo apt-get install tigervnc-standalone-server openbox tint2 xterm fonts-dejavu-core"

# No key bindings and one workspace: every key reaches the application, and a scroll cannot make the windows vanish.
_OPENBOX = """<openbox_config xmlns="http://openbox.org/3.4/rc">
<focus><focusNew>yes</focusNew></focus><placement><center>yes</center></placement>
<theme><name>Clearlooks</name><titleLayout>LMC</titleLayout><animateIconify>no</animateIconify></theme>
<desktops><number>1</number></desktops>
<keyboard>
<keybind key="A-F4"><action name="Close"/></keybind><keybind key="A-Tab"><action name="NextWindow"/></keybind>
</keyboard>
<mouse>

<context name="Client"><mousebind button="Left" action="Press">{raise_}</mousebind>
<mousebind button="Right" action="Press">{raise_}</mousebind></context>
<context name="Titlebar"><mousebind button="Left" action="Press">{raise_}</mousebind>
<mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
<mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind></context>
<context name="Top Right Bottom Left TRCorner BRCorner TLCorner BLCorner">
<mousebind button="Left" action="Drag"><action name="Resize"/></mousebind></context>
<context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
<context name="Maximize"><mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind></context>
</mouse></openbox_config>""".format(raise_='<action name="Focus"/><action name="Raise"/>')


class Sandbox:
    """Use it with `with` or `async with`. Applications get a throwaway home folder and none of Deskhand's variables."""

    address: str
    password: str
    home: Path
    env: dict[str, str]
    """What a program needs in its environment to show on this desktop."""

    def __init__(self, size: tuple[int, int] = (1280, 800), *, launcher: bool = True) -> None:
        self.size = Size(*size)
        if not all(64 <= side <= 8192 for side in self.size):
            raise UsageError(f"A sandbox's sides must be 64 to 8192 pixels, not {self.size}.")
        self._launcher = launcher and bool(shutil.which("tint2") and applications())
        self._display: PrivateDisplay | None = None

    @property
    def running(self) -> bool:
        return self._display is not None and self._display.running

    def start(self) -> None:
        server = shutil.which("Xtigervnc") or shutil.which("Xvnc")
        if sys.platform != "linux" or not server or not shutil.which("openbox"):
            raise UsageError(f"The sandbox needs Linux with TigerVNC and Openbox. On Debian or Ubuntu: {INSTALL}")
        self._display = display = PrivateDisplay("sandbox")
        try:
            self._start_server(display, server)
            self._start_window_manager(display)
        except BaseException:
            self.stop()
            raise

    async def open(self) -> Desktop:
        """Connect, once there is something to see."""
        desktop = await open_desktop(f"{self.address}?os=linux", password=self.password, env={})
        try:
            await desktop.move(Point(self.size.width - 1, 0))  # until it has moved, TigerVNC paints it into the frames
            deadline = time.monotonic() + START_SECONDS
            while self._launcher and time.monotonic() < deadline and (await desktop.frame()).pixels[-20].max() < 200:
                await asyncio.sleep(0.02)  # until the bar's light buttons are drawn
        except BaseException:
            await desktop.close()
            raise
        return desktop

    def launch(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
        """Start a program on this desktop. It ends with the sandbox."""
        if not shutil.which(command[0]):
            raise UsageError(f"{command[0]} is not installed.")
        if not self._display:
            raise DesktopError("The sandbox is not running.")
        self._display.launch(command, self.env | dict(env or {}))

    def stop(self) -> None:
        display, self._display = self._display, None
        if display:
            display.stop()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    async def __aenter__(self) -> Self:
        starting = asyncio.ensure_future(asyncio.to_thread(self.start))
        try:
            await asyncio.shield(starting)
        except asyncio.CancelledError:  # a thread cannot be cancelled: let it finish, then undo its work
            await asyncio.gather(starting, return_exceptions=True)
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.stop)

    def _start_server(self, display: PrivateDisplay, server: str) -> None:
        folder = display.folder
        self.home, self.password = folder / "home", secrets.token_urlsafe(6).replace("-", "x")
        (folder / "password").write_bytes(password_file(self.password))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        options = (
            f"-geometry {self.size} -depth 24 -rfbport {port} -interface 127.0.0.1 -localhost "
            "-SecurityTypes VncAuth -AlwaysShared -SendPrimary=0 -desktop Deskhand"
        )
        display.start("TigerVNC", [server, *options.split(), "-PasswordFile", f"{folder}/password"])
        self.env = display.env | {
            "SHELL": shutil.which("bash") or "/bin/sh",
            # With the user's own bus, an editor would open its window in the copy that runs on their real screen.
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "GSETTINGS_BACKEND": "keyfile",
            "NO_AT_BRIDGE": "1",
        }
        self.address = f"127.0.0.1::{port}"

    def _start_window_manager(self, display: PrivateDisplay) -> None:
        folder = display.folder
        (folder / "openbox").write_text(_OPENBOX)
        self.launch(
            ["openbox", "--config-file", folder / "openbox", "--startup", f"touch {shlex.quote(f'{folder}/up')}"]
        )
        if not _wait_for(folder / "up"):
            raise display.failure("Openbox")
        if self._launcher:
            self.launch(["tint2", "-c", write_bar(folder)])


def _wait_for(path: Path) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return path.exists()
