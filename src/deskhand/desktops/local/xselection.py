"""The X11 clipboard, as a process of its own.

X has no store: whoever copied must stay to answer each paste. So, like xclip, this process outlives Deskhand if it
holds the clipboard then, and ends when something else is copied. It answers each line of JSON with another.
"""

import json
import os
import select
import sys
import time
from collections.abc import Callable
from typing import Any

from Xlib import X, Xatom
from Xlib.protocol.event import SelectionNotify
from Xlib.protocol.request import SetSelectionOwner

from deskhand.desktops.local.xguard import connect

Content = dict[int, tuple[int, int, Any]]
"""For each form in which it can be pasted: a type, the bits in a unit, and the data."""

_PIECE = 60_000
_MAX_BYTES = 1 << 25
_PATIENCE = 2.0
_NOT_CONTENT = ("TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY")


class Selections:
    def __init__(self, display: Any) -> None:
        self._display, self._atom = display, display.get_atom
        display.set_error_handler(lambda *_: None)  # a window may close while it is being answered
        self._window = display.screen().root.create_window(0, 0, 1, 1, 0, 0, event_mask=X.PropertyChangeMask)
        self._clipboard = self._atom("CLIPBOARD")
        self._owned: dict[int, Content] = {}
        self._saved: dict[int, Content] = {}
        self._fetches = 0

    def read(self) -> str | None:
        if self._display.get_selection_owner(self._clipboard) == X.NONE:
            return ""
        deadline = time.monotonic() + _PATIENCE
        for target, encoding in ((self._atom("UTF8_STRING"), "utf-8"), (Xatom.STRING, "latin-1")):
            if (found := self._fetch(self._clipboard, target, deadline)) and found[0] == target:
                return bytes(found[2]).decode(encoding, "replace")
        return None

    def write(self, text: str) -> None:
        self._own(self._clipboard, self._text(text))

    def save(self) -> None:
        self._saved = {selection: self._copy(selection) for selection in (self._clipboard, Xatom.PRIMARY)}

    def offer(self, text: str) -> None:
        """Offer the text in both selections: Shift+Insert pastes the primary in a terminal, the clipboard elsewhere."""
        for selection in (self._clipboard, Xatom.PRIMARY):
            self._own(selection, self._text(text))

    def restore(self) -> None:
        for selection, content in self._saved.items():
            if selection in self._owned:  # otherwise something newer has been copied
                self._own(selection, content)
        self._saved = {}

    def fetches(self) -> int:
        return self._fetches

    def holds_clipboard(self) -> bool:
        return self._clipboard in self._owned

    def serve(self) -> None:
        pending, listening = b"", True
        while listening or self.holds_clipboard():
            if self._display.pending_events():
                self._handle(self._display.next_event())
            elif 0 in select.select([self._display, 0] if listening else [self._display], [], [])[0]:
                data = os.read(0, 1 << 16)
                *lines, pending = (pending + data).split(b"\n")
                listening = bool(data)
                for command, *arguments in map(json.loads, lines):
                    print(json.dumps(getattr(self, command)(*arguments)), flush=True)
                if not listening:
                    self.restore()  # in case Deskhand died in mid-paste

    def _text(self, text: str) -> Content:
        utf8, mime = self._atom("UTF8_STRING"), self._atom("text/plain;charset=utf-8")
        content = {target: (target, 8, text.encode()) for target in (utf8, mime)}
        if max(text, default=" ") <= "\xff":
            content[Xatom.STRING] = Xatom.STRING, 8, text.encode("latin-1")
        return content

    def _own(self, selection: int, content: Content) -> None:
        owner = self._window if content else X.NONE
        SetSelectionOwner(display=self._display.display, window=owner, selection=selection, time=X.CurrentTime)
        self._display.sync()
        self._owned.pop(selection, None)
        if content:
            self._owned[selection] = content

    def _copy(self, selection: int) -> Content:
        """Return every form of a selection, so that a copied picture survives too."""
        if selection in self._owned:
            return self._owned[selection]
        deadline = time.monotonic() + _PATIENCE
        listed = self._fetch(selection, self._atom("TARGETS"), deadline)
        targets = set(listed[2] if listed and listed[1] == 32 else ()) - set(map(self._atom, _NOT_CONTENT))
        first = (self._atom("UTF8_STRING"), self._atom("image/png"))  # in case time runs out
        ordered = sorted(targets, key=lambda target: target not in first)
        return {target: found for target in ordered if (found := self._fetch(selection, target, deadline))}

    def _fetch(self, selection: int, target: int, deadline: float) -> tuple[int, int, Any] | None:
        if time.monotonic() > deadline:
            return None
        box = self._atom("DESKHAND_SELECTION")
        self._window.convert_selection(selection, target, box, X.CurrentTime)
        answer = self._await(lambda event: event.type == X.SelectionNotify and event.target == target, deadline)
        if not answer or not answer.property or not (piece := self._take(box)):
            return None
        if piece.property_type != self._atom("INCR"):
            return piece.property_type, piece.format, piece.value
        data = b""
        while len(data) < _MAX_BYTES and self._await(_is_new_value, deadline):
            if (piece := self._take(box)) and piece.format == 8:
                if not piece.value:
                    return piece.property_type, 8, data
                data += piece.value
        return None

    def _take(self, box: int) -> Any:
        return self._window.get_property(box, X.AnyPropertyType, 0, _MAX_BYTES // 4, delete=True)

    def _await(self, wanted: Callable[[Any], bool], deadline: float) -> Any:
        self._display.flush()
        while (left := deadline - time.monotonic()) > 0:
            if not self._display.pending_events():
                select.select([self._display], [], [], left)
            elif wanted(event := self._display.next_event()):
                return event
            else:
                self._handle(event)
        return None

    def _handle(self, event: Any) -> None:
        if event.type == X.SelectionClear and self._display.get_selection_owner(event.atom) != self._window:
            self._owned.pop(event.atom, None)
        if event.type != X.SelectionRequest:
            return
        content, box = self._owned.get(event.selection, {}), event.property or event.target
        if event.target == self._atom("TARGETS"):
            event.requestor.change_property(box, Xatom.ATOM, 32, [event.target, *content])
        elif event.target in content:
            kind, bits, data = content[event.target]
            for start in range(0, max(1, len(data)), _PIECE):
                mode = X.PropModeAppend if start else X.PropModeReplace
                event.requestor.change_property(box, kind, bits, data[start : start + _PIECE], mode)
            self._fetches += 1
        else:
            box = X.NONE
        same = {name: getattr(event, name) for name in ("time", "requestor", "selection", "target")}
        event.requestor.send_event(SelectionNotify(**same, property=box))
        self._display.flush()


def _is_new_value(event: Any) -> bool:
    return bool(event.type == X.PropertyNotify and event.state == X.PropertyNewValue)


if __name__ == "__main__":
    Selections(connect(sys.argv[1])).serve()
