"""Keys to key events, as a real keyboard would send them.

Shift is pressed for the characters that need it. A virtual machine depends on that, and other servers put it right
where their layout differs. The keysym sent is the one that the key gives with the modifiers held, since a server that
sees `t` with Shift down "corrects" it by lifting Shift or by turning Caps Lock on.
"""

from collections.abc import Iterable

from deskhand.core.address import VncOptions
from deskhand.core.keys import KEYSYMS, keysym
from deskhand.core.systems import System
from deskhand.desktops import layouts
from deskhand.desktops.vnc.link import Link
from deskhand.rfb import messages
from deskhand.rfb.events import Encoding

_ON_A_MAC = {"super": keysym("alt"), "alt": 0xFFE7}
"""Its servers take Alt for Command, and Meta for Option."""


class Keyboard:
    def __init__(self, link: Link, options: VncOptions, system: System | None) -> None:
        self._link, self._options, self.system = link, options, system
        self._positions = layouts.positions(options.layout)
        self.held: dict[str, list[str]] = {}
        """For each key that is down, what was really pressed for it."""
        self._caps_lock_before: bool | None = None

    @property
    def improvises(self) -> bool:
        """Whether it is a server like x11vnc, which lends a spare keycode to any character while it has one."""
        return Encoding.POINTER_POSITION in self._link.client.features and not self._by_position

    def lacks(self, keys: Iterable[str]) -> list[str]:
        """Return the keys that the server might drop without a word."""
        if self._options.typing == "keys":
            return []
        absent = [key for key in keys if key not in self._positions]
        if self._by_position or self._link.client.is_qemu:
            return absent
        # X servers find a spare keycode for the odd ASCII character that a layout has only as a dead key.
        lends = not self._link.client.is_wayvnc
        return [key for key in absent if not (key in KEYSYMS or (key.isascii() and lends))]

    def down(self, key: str) -> None:
        if key not in self.held:
            self.held[key] = self._presses(key)
        if key == "capslock":
            self._caps_lock_before = self._link.client.caps_lock
        self._link.send(b"".join(self._event(each, True) for each in self.held[key]))

    def up(self, key: str) -> None:
        self._link.send(b"".join(self._event(each, False) for each in reversed(self.held.pop(key, [key]))))

    async def hear_caps_lock(self) -> None:
        """Wait for the guest to report Caps Lock after a press, since what is typed next depends on it."""
        if (before := self._caps_lock_before) is not None:
            await self._link.wait(lambda: self._link.client.caps_lock != before, 1)

    def tap(self, key: str) -> list[bytes]:
        """Return the events that type one character, given that Caps Lock is off."""
        presses = self._with_modifier(key)
        return [self._event(each, True) for each in presses] + [self._event(each, False) for each in reversed(presses)]

    def _presses(self, key: str) -> list[str]:
        presses = self._with_modifier(layouts.shifted(key, self._options.layout) if "shift" in self.held else key)
        if self._link.client.caps_lock and not self._by_position and len(key) == len(key.swapcase()) == 1:
            presses[-1] = presses[-1].swapcase()
        return presses

    def _with_modifier(self, key: str) -> list[str]:
        modifier = self._positions[key].modifier if key in self._positions else None
        if modifier is None or modifier in self.held or (modifier == "altgr" and not self._by_position):
            return [key]
        return [modifier, key]

    @property
    def _by_position(self) -> bool:
        client = self._link.client
        return Encoding.QEMU_KEYS in client.features and (client.is_qemu or self._options.typing == "scancodes")

    def _event(self, key: str, down: bool) -> bytes:
        symbol = _ON_A_MAC.get(key, keysym(key)) if self.system == "macos" else keysym(key)
        # Left to choose, wayvnc presses a dollar key that X11 applications have no keycode for.
        dollar = key == "$" and self._link.client.is_wayvnc and Encoding.QEMU_KEYS in self._link.client.features
        if (self._by_position or dollar) and key in self._positions:
            return messages.qemu_key(symbol, self._positions[key].scancode, down)
        return messages.key(symbol, down)
