"""Questions on the terminal that a stop, or an answer from elsewhere, can interrupt."""

import asyncio
import contextlib
import os
import sys

from rich.text import Text

from deskhand.cli.output import err, tell
from deskhand.core.events import Answer
from deskhand.core.text import one_line
from deskhand.core.threads import in_daemon_thread
from deskhand.safety.approval import ApprovalRequest, whole_text

_ANSWERS: dict[str, Answer] = {"y": "yes", "yes": "yes", "n": "no", "no": "no", "s": "skip", "skip": "skip"}


class Keyboard:
    """Standard input, a line at a time."""

    def __init__(self) -> None:
        self._reading: asyncio.Future[str | None] | None = None

    async def ask(self, question: str) -> str | None:
        """Return the answer, or None at the end of the input."""
        if self._reading and self._reading.done():  # typed for a question that has since been withdrawn
            self._reading = None
        err.print(Text(question, "bold"), end=" ")
        self._reading = self._reading or asyncio.ensure_future(in_daemon_thread(_read_line))
        try:
            line = await asyncio.shield(self._reading)
        except asyncio.CancelledError:
            tell()
            raise
        self._reading = None
        if line is None or not sys.stdin.isatty():
            tell()
        return line

    async def approve(self, request: ApprovalRequest) -> Answer | None:
        discard_typeahead()
        action = request.action
        tell(f"Next: {action}", "bold")
        if text := whole_text(action):
            tell(f"  All of it: {text!r}")
        if request.reason:
            tell(f"  Reason: {one_line(request.reason, 500)}")
        if request.risk:
            tell(f"  Risky: {one_line(request.risk)}", "bold red")
        tell(f"  Screen: {request.frame}", "dim")
        while (line := await self.ask("Go ahead? [y]es, [n]o and end the run, [s]kip:")) is not None:
            if answer := _ANSWERS.get(line.lower()):
                return answer
        return None


def _read_line() -> str | None:
    # Not through sys.stdin's buffer: a thread that holds its lock makes the interpreter abort at exit.
    line = bytearray()
    with contextlib.suppress(OSError, ValueError, AttributeError):
        while not line.endswith(b"\n") and len(line) < 100_000 and (byte := os.read(sys.stdin.fileno(), 1)):
            line += byte
    return line.decode(errors="replace").strip() if line else None


def discard_typeahead() -> None:
    """Drop unread input. On the local display the model's typing can land here, and must not answer for the person."""
    if not (sys.stdin and sys.stdin.isatty()):
        return
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        ctypes.windll.kernel32.FlushConsoleInputBuffer(ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno())))
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
