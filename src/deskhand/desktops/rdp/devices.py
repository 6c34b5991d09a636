"""FreeRDP's window on the private display, as a screen, a mouse and a keyboard. Every call may block.

FreeRDP passes on where a key is, not what it means. So keys are pressed by their position in the address's layout, and
the private display's own keymap plays no part.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from Xlib import X, Xutil
from Xlib.protocol.event import MapNotify

from deskhand.core.actions import Button
from deskhand.core.address import AddressOptions
from deskhand.core.errors import ActionError, DesktopError
from deskhand.core.geometry import Point, Rect
from deskhand.desktops import layouts
from deskhand.desktops.local.xdevices import XDevices
from deskhand.desktops.text import refusal

HINT = "If the desktop's keyboard has it, say so with ?layout= in the address."

# X's keycode for a key is its scancode plus 8, except for these.
_KEYCODES = {
    "kpenter": 104, "kpdivide": 106, "print": 107, "sysrq": 107, "altgr": 108, "home": 110, "up": 111, "pageup": 112,
    "left": 113, "right": 114, "end": 115, "down": 116, "pagedown": 117, "insert": 118, "delete": 119,
    "volumemute": 121, "volumedown": 122, "volumeup": 123, "pause": 127, "super": 133, "menu": 135,
    "browserback": 166, "browserforward": 167,
}  # fmt: skip


class RdpDevices(XDevices):
    def __init__(self, env: Mapping[str, str], options: AddressOptions) -> None:
        super().__init__(env["DISPLAY"], env)
        self._positions = dict(layouts.positions(options.layout))
        if options.os != "windows":  # it travels as Ctrl and Num Lock, which only Windows puts together again
            del self._positions["pause"]
        self._window: Any = None
        self.at: Point | None = None
        """Where we last put the pointer."""

    def attach(self) -> bool:
        """Give FreeRDP's window the keyboard, and say whether it has one yet."""
        for window in self._root.query_tree().children:
            if window.get_attributes().map_state == X.IsViewable:
                window.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
                self._window = window
                self._sync()
                return True
        return False

    def ask_for_repaint(self) -> None:
        """Make FreeRDP think that its window was minimised and restored, for which a server sends its screen again."""
        state = self._display.get_atom("WM_STATE")
        self._window.change_property(state, state, 32, [Xutil.IconicState, X.NONE])
        mapped = MapNotify(event=self._window, window=self._window, override=False)
        self._window.send_event(mapped, X.StructureNotifyMask)
        self._sync()

    def let_go(self) -> bool:
        """Release what was held on a connection that has gone, and say whether anything was."""
        held = bool(self._keys or self._buttons)
        self._send(X.KeyRelease, self._keycodes_down[::-1])
        self._send(X.ButtonRelease, [*self._buttons])
        self._keys.clear()
        self._buttons.clear()
        self._sync()
        return held

    def monitors(self) -> Sequence[Rect]:
        place, room = self._window.get_geometry(), self._root.get_geometry()
        if place.x + place.width > room.width or place.y + place.height > room.height:
            raise DesktopError(f"Its screen is very large. Add ?size={place.width}x{place.height} to the address.")
        return [Rect(place.x, place.y, place.width, place.height)]

    def lacks(self, keys: Sequence[str]) -> list[str]:
        return [key for key in dict.fromkeys(keys) if key not in self._positions]

    def check(self, keys: Sequence[str], buttons: Sequence[Button]) -> None:
        if lacking := self.lacks(keys):
            raise refusal(lacking, f"RDP has no such key. {HINT}", secret=False)
        if {"back", "forward"}.intersection(buttons):
            raise ActionError("An RDP server may drop the back and forward buttons. Press alt+left or alt+right.")

    def move(self, to: Point) -> None:
        self.at = to
        super().move(to)

    def button(self, button: Button, down: bool) -> None:
        if self.at and self.pointer() != self.at:  # the server has moved it, and must not carry off our click
            self.move(self.at)
        super().button(button, down)

    def key(self, key: str, down: bool) -> None:
        if down:
            self._send(X.KeyPress, self._keys.setdefault(key, self._not_down(self._keycodes(key))))
        else:
            self._send(X.KeyRelease, self._keys.pop(key, [])[::-1])
        self._sync()

    def tap(self, keys: Sequence[str]) -> None:
        """Turn Caps Lock off and leave it so: FreeRDP reads it late, and would report it as on all along."""
        locked = self._root.query_pointer().mask & X.LockMask
        for key in ["capslock", *keys] if locked else keys:
            keycodes = self._not_down(self._keycodes(key))
            self._send(X.KeyPress, keycodes)
            self._send(X.KeyRelease, keycodes[::-1])
        self._sync()

    def _keycodes(self, key: str) -> list[int]:
        scancode, modifier = self._positions[key]
        return [*(self._keycodes(modifier) if modifier else ()), _KEYCODES.get(key, scancode + 8)]

    def _note(self) -> None:
        """Do without a guard process: the private display ends when Deskhand does."""
