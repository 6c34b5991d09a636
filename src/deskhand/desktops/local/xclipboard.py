"""Our end of the pipe to `xselection`, the process that holds an X display's clipboard."""

import json
import subprocess
import threading
from collections.abc import Mapping
from typing import Any

from deskhand.core.errors import DesktopError
from deskhand.desktops.local import xguard, xselection
from deskhand.desktops.local.worker import DisplayThread


class XClipboard:
    def __init__(
        self, worker: DisplayThread, display: str, env: Mapping[str, str], module: str = xselection.__name__
    ) -> None:
        self._worker, self._display, self._env = worker, display, env
        self._module = module
        self._process: subprocess.Popen[bytes] | None = None

    async def ask(self, *command: object) -> Any:
        """Call a method of `xselection.Selections`, by its name and arguments."""
        return await self._worker.run(self._exchange, command)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            # Closes its pipes, then waits for it, which may be until the next copy.
            threading.Thread(target=process.communicate, daemon=True).start()

    def _exchange(self, command: tuple[object, ...]) -> Any:
        self._process = self._process or xguard.spawn(self._module, self._display, self._env)
        assert self._process.stdin is not None and self._process.stdout is not None
        self._process.stdin.write(json.dumps(command).encode() + b"\n")
        self._process.stdin.flush()
        if not (answer := self._process.stdout.readline()):
            raise DesktopError(f"Lost the clipboard of the X display {self._display}.")
        return json.loads(answer)
