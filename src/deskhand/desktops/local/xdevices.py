"""An X display's screen, mouse and keyboard, through XTEST. Every call returns once the server has acted on it."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

import mss
from Xlib import X
from Xlib.error import DisplayError

from deskhand.core.actions import Button, Direction
from deskhand.core.errors import DesktopError, UsageError
from deskhand.core.geometry import Point, Rect
from deskhand.desktops.base import BUTTON_NUMBERS, WHEEL_NUMBERS
from deskhand.desktops.local import xguard
from deskhand.desktops.local.capture import Capturer, MssCapturer, XlibCapturer
from deskhand.desktops.local.desktop import WAYLAND
from deskhand.desktops.local.xkb import Xkb
from deskhand.desktops.local.xkeys import Keymap
from deskhand.desktops.text import NEW_KEYMAP, refusal


class XDevices:
    def __init__(self, name: str, env: Mapping[str, str]) -> None:
        self._name, self._env = name, env
        try:
            with xguard.authority(env):
                self._display = xguard.connect(name)
        except (DisplayError, OverflowError) as error:
            why = getattr(error, "msg", error)
            why = why.decode(errors="replace").strip() if isinstance(why, bytes) else why
            raise DesktopError(f"Cannot open the X display {name!r}: {why}") from None
        self._root = self._display.screen().root
        try:
            # Asked of the server, since a nested or virtual X display works inside a Wayland session too.
            if self._display.query_extension("XWAYLAND") or self._has_xwayland_output():
                raise UsageError(WAYLAND)
            if not self._display.has_extension("XTEST"):
                raise UsageError(f"The X display {name} has no XTEST extension, so it takes no input. Use VNC.")
            self._xkb = Xkb(self._display)
        except UsageError:
            self._display.close()
            raise
        self._keymap = Keymap(self._display, self._xkb)
        self._guard = xguard.KeyGuard(name, env)
        self._keys: dict[str, list[int]] = {}
        self._buttons: set[int] = set()

    @property
    def holding_keys(self) -> bool:
        return bool(self._keys)

    def monitors(self) -> Sequence[Rect]:
        size = self._root.get_geometry()
        whole = Rect(0, 0, size.width, size.height)
        listed = self._listed_monitors()
        each = [Rect(one.x, one.y, one.width_in_pixels, one.height_in_pixels).intersect(whole) for one in listed]
        return [whole, *([area for area in each if area.area] or [whole])]

    def capturer(self) -> Capturer:
        try:
            with xguard.authority(self._env):
                return MssCapturer(mss.MSS(display=self._name))
        except (mss.ScreenShotError, OSError):
            return XlibCapturer(self._display.screen())

    def check(self, keys: Sequence[str], buttons: Sequence[Button]) -> None:
        if keys and (lacking := self.provide(keys)):
            raise refusal(lacking, "The keyboard layout lacks it, and has no keycode to spare.", secret=False)

    def lacks(self, keys: Sequence[str]) -> list[str]:
        self._keymap.refresh()
        return self._keymap.lacks(keys)

    def provide(self, keys: Sequence[str]) -> list[str]:
        """Lend keycodes to the keys that the layout lacks. If there are too few, return those keys."""
        if not (lacking := self.lacks(keys)) or not self._keymap.lend(keys, self._keycodes_down):
            return lacking
        self._note()
        time.sleep(NEW_KEYMAP)
        return []

    def move(self, to: Point) -> None:
        self._display.xtest_fake_input(X.MotionNotify, root=self._root, x=to.x, y=to.y)
        self._sync()

    def button(self, button: Button, down: bool) -> None:
        number = self._physical(BUTTON_NUMBERS[button])
        (self._buttons.add if down else self._buttons.discard)(number)
        self._note()
        self._display.xtest_fake_input(X.ButtonPress if down else X.ButtonRelease, number)
        self._sync()

    def wheel(self, direction: Direction) -> None:
        number = self._physical(WHEEL_NUMBERS[direction])
        self._display.xtest_fake_input(X.ButtonPress, number)
        self._display.xtest_fake_input(X.ButtonRelease, number)
        self._sync()

    def key(self, key: str, down: bool) -> None:
        if down:
            if not self._keymap.keycodes(key):
                self.check([key], ())
            self._keys.setdefault(key, self._not_down(self._keymap.keycodes(key)))
            self._note()
            with self._xkb.first_layout(without_caps_lock=False):
                self._send(X.KeyPress, self._keys[key])
        else:
            self._send(X.KeyRelease, self._keys.pop(key, self._keymap.keycodes(key)[-1:])[::-1])
        self._sync()
        self._note()

    def tap(self, keys: Sequence[str]) -> None:
        with self._xkb.first_layout(without_caps_lock=True):
            for key in keys:
                keycodes = self._not_down(self._keymap.keycodes(key))
                self._send(X.KeyPress, keycodes)
                self._send(X.KeyRelease, keycodes[::-1])
        self._sync()

    def shift_insert(self) -> None:
        self.key("shift", True)
        self.tap(["insert"])
        self.key("shift", False)

    def pointer(self) -> Point:
        place = self._root.query_pointer()
        return Point(place.root_x, place.root_y)

    def active_window(self) -> str | None:
        active = self._root.get_full_property(self._display.get_atom("_NET_ACTIVE_WINDOW"), X.AnyPropertyType)
        if active and active.format == 32 and active.value:
            window = active.value[0]
        else:  # no window manager
            window = getattr(self._display.get_input_focus().focus, "id", 0)
        return hex(window) if window else None

    def close(self) -> None:
        try:
            if self._keymap.lent:  # the last keys may not have been looked up yet
                time.sleep(max(0, max(self._keymap.lent.values()) + 1 - time.monotonic()))
            xguard.undo(self._display, self._keycodes_down, [*self._buttons], [*self._keymap.lent])
        finally:
            self._guard.dismiss()
            self._display.close()

    def _listed_monitors(self) -> Any:
        return self._root.xrandr_get_monitors().monitors if hasattr(self._root, "xrandr_get_monitors") else []

    def _has_xwayland_output(self) -> bool:
        """Return whether an output is named for Xwayland, its only sign before it had an extension of that name."""
        return any(self._display.get_atom_name(one.name).startswith("XWAYLAND") for one in self._listed_monitors())

    @property
    def _keycodes_down(self) -> list[int]:
        return [keycode for keycodes in self._keys.values() for keycode in keycodes]

    def _not_down(self, keycodes: list[int]) -> list[int]:
        """Return those that are not down, so that a modifier that is held already stays held."""
        return [code for code in keycodes[:-1] if code not in self._keycodes_down] + keycodes[-1:]

    def _physical(self, number: int) -> int:
        """Return the button that means `number`, which on a left-handed mouse is another."""
        mapping = list(self._display.get_pointer_mapping())
        return mapping.index(number) + 1 if number in mapping else number

    def _send(self, kind: int, keycodes: Sequence[int]) -> None:
        for keycode in keycodes:
            self._display.xtest_fake_input(kind, keycode)

    def _note(self) -> None:
        self._guard.note(self._keycodes_down, [*self._buttons], [*self._keymap.lent])

    def _sync(self) -> None:
        self._display.sync()
        while self._display.pending_events():  # every client is told of keymap changes, and must drain them
            self._display.next_event()
