"""macOS and Windows as a desktop, through pynput. What only one system needs is in `systems`."""

import time
from collections.abc import Sequence
from typing import Any

import mss

from deskhand.core.actions import Button, Direction
from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point, Rect
from deskhand.core.keys import KEYPAD, KEYSYMS
from deskhand.desktops.local.capture import Capturer, MssCapturer
from deskhand.desktops.local.desktop import LocalDesktop
from deskhand.desktops.local.systems import System
from deskhand.desktops.local.worker import DisplayThread
from deskhand.desktops.text import bursts, check_clipboard_text, keys_of, refusal

_KEY_NAMES = {
    "super": "cmd", "altgr": "alt_gr", "escape": "esc", "pageup": "page_up", "pagedown": "page_down",
    "capslock": "caps_lock", "numlock": "num_lock", "scrolllock": "scroll_lock", "print": "print_screen",
    "kpenter": "enter", "volumedown": "media_volume_down", "volumemute": "media_volume_mute",
    "volumeup": "media_volume_up",
}  # fmt: skip
_BUTTON_NAMES = {"back": "x1", "forward": "x2"}
_WHEEL = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
_SAME_CLICK = 0.2
_KEY_DELAY = 0.004
"""Both systems drop events from a queue that fills."""


class PynputDevices:
    def __init__(self, system: System) -> None:
        from pynput import keyboard, mouse

        self._system, self._key_names, self._button_names = system, keyboard.Key, mouse.Button
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        self._key_code = keyboard.KeyCode
        self._keys: list[str] = []
        self._buttons: set[Button] = set()
        self._series: tuple[Button, float] | None = None

    def monitors(self) -> Sequence[Rect]:
        with mss.MSS() as screens:  # a new one each time, as it remembers what it first saw
            return [Rect(each["left"], each["top"], each["width"], each["height"]) for each in screens.monitors]

    def capturer(self) -> Capturer:
        return MssCapturer(mss.MSS())

    def check(self, keys: Sequence[str], buttons: Sequence[Button]) -> None:
        for key in keys:
            self._key(key)
        for button in buttons:
            self._button(button)

    def move(self, to: Point) -> None:
        self._mouse.position, self._series = tuple(to), None

    def button(self, button: Button, down: bool) -> None:
        if not down:
            self._mouse.release(self._button(button))
            self._buttons.discard(button)
            return
        if self._series is None or self._series[0] != button or time.monotonic() - self._series[1] > _SAME_CLICK:
            self._mouse.__enter__()  # macOS sees a double click only if the sender counts, which this starts afresh
        self._series = button, time.monotonic()
        self._buttons.add(button)
        self._mouse.press(self._button(button))

    def wheel(self, direction: Direction) -> None:
        dx, dy = _WHEEL[direction]
        self._mouse.scroll(dx * self._system.rightwards * self._system.wheel_click, dy * self._system.wheel_click)

    def key(self, key: str, down: bool) -> None:
        presses = [self._key(key)]
        # With Shift, pynput would send a character and not its key, and that makes no shortcut.
        if len(key) == 1 and (found := self._system.key_of(key)):
            code, shifted = found
            presses = [self._key("shift")] * (shifted and "shift" not in self._keys) + [self._key_code.from_vk(code)]
        for each in presses if down else presses[::-1]:
            self._keyboard.touch(each, down)
        self._keys = [held for held in self._keys if held != key] + [key] * down

    def tap(self, key: str) -> None:
        locked = len(key) == 1 and key != key.swapcase() and self._system.caps_lock()
        for each in ["capslock", key, "capslock"] if locked else [key]:
            self._keyboard.tap(self._key(each))
        if len(key) == 1 and self._system.is_dead(key):
            self._keyboard.tap(self._key("space"))

    def pointer(self) -> Point:
        return Point(*map(round, self._mouse.position))

    def active_window(self) -> str | None:
        return self._system.active_window()

    def close(self) -> None:
        for button in list(self._buttons):
            self.button(button, False)
        for key in self._keys[::-1]:
            self.key(key, False)

    def _key(self, key: str) -> Any:
        if key not in KEYSYMS or key in KEYPAD:
            return KEYPAD.get(key, key)
        if (found := getattr(self._key_names, _KEY_NAMES.get(key, key), None)) is None:
            raise ActionError(f"{self._system.name} has no {key} key.")
        return found

    def _button(self, button: Button) -> Any:
        if (found := getattr(self._button_names, _BUTTON_NAMES.get(button, button), None)) is None:
            raise ActionError(f"{self._system.name} has no {button} button.")
        return found


class PortableDesktop(LocalDesktop):
    def __init__(self, worker: DisplayThread, system: System, monitor: int | None) -> None:
        """Blocks, so it is called on the worker."""
        system.get_ready()
        self._system, self._pynput = system, PynputDevices(system)
        super().__init__(worker, self._pynput, monitor)
        self.system = system.kind

    @property
    def identity(self) -> str:
        return "local"

    async def type(self, text: str, *, interval: float | None = None, secret: bool = False) -> None:
        keys = keys_of(text, secret=secret)
        if lacking := [key for key in keys if len(key) == 1 and ord(key) > self._system.last_character]:
            raise refusal(lacking, f"On {self._system.name}, set the clipboard and paste it instead.", secret=secret)
        async for (key,) in bursts(keys, interval or _KEY_DELAY, self.flush):
            await self._worker.run(self._pynput.tap, key)

    async def clipboard(self) -> str | None:
        import pyperclip

        return str(await self._worker.run(pyperclip.paste))

    async def set_clipboard(self, text: str) -> None:
        import pyperclip

        check_clipboard_text(text)
        await self._worker.run(pyperclip.copy, text)
