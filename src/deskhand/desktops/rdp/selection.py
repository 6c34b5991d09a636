"""The private display's clipboard, as a process of its own, which never lets FreeRDP fail a server's request.

After one failed request, xrdp ignores the clipboard for good, and pastes what it had before. There are two causes:
- FreeRDP 2 announces a copy twice: at once, and when it has heard in which forms the copy comes. It drops a request
  that overlaps another, so the forms are held back until the first is served.
- An empty text. FreeRDP 2 takes a NUL for one. FreeRDP 3 takes nothing less than a space.
"""

import sys
import time
from typing import Any

from Xlib import X

from deskhand.desktops.local.xguard import connect
from deskhand.desktops.local.xselection import Content, Selections

_NOTICE = 2.0
"""For FreeRDP to notice a copy. It does not if the server shares no clipboard."""


class RdpSelections(Selections):
    _version = 2
    _patience = 1.0
    _copied: bool | None = None
    _emptied = False

    def begin(self, version: int) -> None:
        """Get ready before FreeRDP connects, which also announces the clipboard."""
        self._version, self._copied = version, None
        super()._own(self._clipboard, self._text("\0"))
        self._emptied = True

    def read(self) -> str | None:
        super().read()  # FreeRDP 3.10 can cut its first answer short, and keeps the whole text for the next
        text = super().read()
        return "" if self._emptied and self.holds_clipboard() else text

    def announce(self, text: str, patience: float) -> bool | None:
        """Offer `text`, and say whether the server took a copy within `patience`. None if it has no clipboard."""
        self._patience = patience
        self.write(text)
        return self._copied

    def keep(self) -> None:
        """Forget what was saved, so that the offer stands."""
        self._saved = {}

    def _copy(self, selection: int) -> Content:
        """Return only the text, where there is one: every further form is another trip to the server."""
        text = self.read() if selection == self._clipboard else ""
        return super()._copy(selection) if text is None else self._text(text)

    def _own(self, selection: int, content: Content) -> None:
        if selection != self._clipboard:
            return
        self._emptied = not any(len(data) for _, _, data in content.values())
        if self._emptied:
            content = self._text("\0" if self._version == 2 or self._copied is False else " ")
        super()._own(selection, content)
        self._copied = None
        if listing := self._await(self._is_listing, time.monotonic() + _NOTICE):
            self._handle(listing)

    def _handle(self, event: Any) -> None:
        if not self._is_listing(event) or not self.holds_clipboard():
            super()._handle(event)
            return
        early = self._version == 2 and self._serve_text()
        super()._handle(event)
        self._copied = self._serve_text() or early

    def _serve_text(self) -> bool:
        def wanted(event: Any) -> bool:
            return bool(event.type == X.SelectionRequest and not self._is_listing(event))

        if request := self._await(wanted, time.monotonic() + self._patience):
            super()._handle(request)
            # Each answer goes to the same property, so the next must wait until this one has been taken.
            deadline = time.monotonic() + _NOTICE
            while request.requestor.get_property(request.property, 0, 0, 0) and time.monotonic() < deadline:
                time.sleep(0.005)
        return bool(request)

    def _is_listing(self, event: Any) -> bool:
        return bool(event.type == X.SelectionRequest and event.target == self._atom("TARGETS"))


if __name__ == "__main__":
    RdpSelections(connect(sys.argv[1])).serve()
