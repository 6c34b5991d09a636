"""Keys to X11 keycodes, lending unused keycodes to the characters that the layout lacks."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from deskhand.core.keys import keysym
from deskhand.desktops.local.xkb import Xkb

_LAST_TYPING_KEY = 61
"""Higher keycodes repeat a few characters, on keys that a virtual machine in a window would not know."""
_REUSE_AFTER = 5.0
"""An application looks a keycode up when it gets round to the event, so the meaning must hold until then."""


class Keymap:
    def __init__(self, display: Any, xkb: Xkb) -> None:
        self._display, self._xkb = display, xkb
        self._places: dict[int, tuple[int, int]] = {}
        self._unused: list[int] = []
        self.lent: dict[int, float] = {}
        """When each keycode that we have given a meaning was last used."""

    def refresh(self) -> None:
        keymap = self._xkb.keymap()
        self._unused = [keycode for keycode, keysyms in keymap.items() if not keysyms and keycode > 8]
        self.lent = {keycode: used for keycode, used in self.lent.items() if keymap[keycode]}
        places = [(keycode, level) for keycode, keysyms in keymap.items() for level in range(len(keysyms))]
        places.sort(key=lambda place: (place[0] > _LAST_TYPING_KEY, place[1], place[0]), reverse=True)
        self._places = {keymap[keycode][level]: (keycode, level) for keycode, level in places}

    def lacks(self, keys: Iterable[str]) -> list[str]:
        return [key for key in dict.fromkeys(keys) if not self._presses(key)]

    def keycodes(self, key: str) -> list[int]:
        """Return what to press for a key, modifiers first."""
        keycodes = self._presses(key)
        if keycodes and keycodes[-1] in self.lent:
            self.lent[keycodes[-1]] = time.monotonic()
        return keycodes

    def lend(self, keys: Sequence[str], held: Iterable[int]) -> bool:
        """Make all of `keys` available and return True, or change nothing."""
        lacking = self.lacks(keys)
        busy = {*held, *(keycode for key in set(keys) for keycode in self._presses(key))}
        idle = [code for code, used in self.lent.items() if code not in busy and time.monotonic() - used > _REUSE_AFTER]
        free = self._unused + idle
        if len(lacking) > len(free):
            return False
        for key, keycode in zip(lacking, free, strict=False):
            self._display.change_keyboard_mapping(keycode, [(keysym(key), keysym(key))])
            self.lent[keycode] = time.monotonic()
        if lacking:
            self.refresh()
        return not self.lacks(keys)

    def _presses(self, key: str) -> list[int]:
        if (place := self._places.get(keysym(key))) is None:
            return []
        keycode, level = place
        modifiers = [self._places.get(keysym(name)) for bit, name in ((1, "shift"), (2, "altgr")) if level & bit]
        return [*(modifier[0] for modifier in modifiers if modifier), keycode] if all(modifiers) else []
