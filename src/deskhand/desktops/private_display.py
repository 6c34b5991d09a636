"""An X server that only this user can open, with a folder and programs that all end when Deskhand does."""

import json
import os
import secrets
import select
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from deskhand.core.errors import DesktopError

START_SECONDS = 30


class PrivateDisplay:
    def __init__(self, purpose: str) -> None:
        self.folder = folder = Path(tempfile.mkdtemp(prefix=f"deskhand-{purpose}-"))
        self._purpose = purpose
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("keeper.py"), folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # out of reach of the Ctrl-C or the kill that ends Deskhand
        )
        for name in ("home", "run", "tmp"):
            (folder / name).mkdir(0o700)
        self.env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(folder / "home"),
            "TMPDIR": str(folder / "tmp"),
            "XDG_RUNTIME_DIR": str(folder / "run"),
            "XAUTHORITY": str(folder / "cookie"),
            "LANG": "C.UTF-8",
        }
        """What a program needs in its environment to show on this display."""

    @property
    def running(self) -> bool:
        return self._keeper.poll() is None

    def start(self, name: str, server: Sequence[str]) -> None:
        """Run the X server on a free display, and block until it is up."""
        cookie, file, output = secrets.token_bytes(16), self.folder / "cookie", self._keeper.stdout
        file.write_bytes(_authority("", cookie))
        self.launch([*server, "-displayfd", "1", "-nolisten", "tcp", "-auth", file], self.env, reports=True)
        assert output
        display = output.readline().strip() if select.select([output], [], [], START_SECONDS)[0] else b""
        if not display.isdigit():
            raise self.failure(name)
        file.write_bytes(_authority(display.decode(), cookie))
        self.env["DISPLAY"] = f":{display.decode()}"

    def launch(self, command: Sequence[str | Path], env: Mapping[str, str], *, reports: bool = False) -> None:
        if not (self.running and self._keeper.stdin):
            raise DesktopError(f"The {self._purpose} is not running.")
        order = {"command": [str(part) for part in command], "env": env, "reports": reports}
        self._keeper.stdin.write(json.dumps(order).encode() + b"\n")

    def failure(self, program: str) -> DesktopError:
        log = self.folder / "log"
        said = log.read_text(errors="replace").strip()[-400:] if log.exists() else ""
        return DesktopError(f"{program} did not start in the {self._purpose}. {said}")

    def stop(self) -> None:
        """Block until every program has ended and the folder is gone."""
        if self._keeper.stdin and not self._keeper.stdin.closed:
            self._keeper.terminate()
            self._keeper.communicate()


def _authority(display: str, cookie: bytes) -> bytes:
    """Return an Xauthority file, without which every user of this machine could watch and type."""
    fields = (socket.gethostname().encode(), display.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
    return struct.pack(">H", 256) + b"".join(struct.pack(">H", len(field)) + field for field in fields)
