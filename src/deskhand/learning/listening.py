"""Hear a person's clicks and keys on an X11 display, through its RECORD extension. Nothing is written to disk."""

import contextlib
import ctypes
import ctypes.util
import math
import threading
import time
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from Xlib import X
from Xlib.error import ConnectionClosedError
from Xlib.ext import record
from Xlib.protocol import rq

from deskhand.core.errors import UsageError
from deskhand.core.geometry import Point
from deskhand.core.keys import KEYSYMS, MODIFIERS
from deskhand.desktops.base import BUTTON_NUMBERS, WHEEL_NUMBERS
from deskhand.desktops.local import xguard
from deskhand.learning.transcript import Stroke

_BUTTONS = {number: name for name, number in BUTTON_NUMBERS.items()}
_WHEELS = {number: name for name, number in WHEEL_NUMBERS.items()}
_HELD = {"ctrl": X.ControlMask, "alt": X.Mod1Mask, "shift": X.ShiftMask, "super": X.Mod4Mask}
_NAMES = {number: name for name, number in KEYSYMS.items() if name not in (*MODIFIERS, "capslock", "numlock", "space")}
_NAMES |= {0xFE20: "tab", 0xFF8D: "enter"}
_KEYPAD = {0xFFAA + index: sign for index, sign in enumerate("*+,-./0123456789")}
_ACCENTS = {
    0xFE50 + index: accent for index, accent in enumerate("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a")
}


class Listener:
    """Calls `heard` from a thread of its own."""

    def __init__(self, env: Mapping[str, str], heard: Callable[[Stroke], None]) -> None:
        with xguard.authority(env):
            self._asking, self._hearing = xguard.connect(env["DISPLAY"]), xguard.connect(env["DISPLAY"])
        self._heard = heard
        self._lag = math.inf
        if not self._hearing.has_extension("RECORD"):
            raise UsageError("This X server has no RECORD extension, so it cannot be recorded.")
        wanted = dict.fromkeys(("core_requests", "core_replies", "delivered_events", "errors"), (0, 0))
        span: dict[str, Any] = {"ext_requests": (0, 0, 0, 0), "ext_replies": (0, 0, 0, 0), **wanted}
        span |= {"device_events": (X.KeyPress, X.MotionNotify), "client_started": False, "client_died": False}
        self._context = self._hearing.record_create_context(0, [record.AllClients], [span])
        self._accent = ""
        self._ready = threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()
        self._ready.wait(10)

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the display may be what ended the recording
            self._asking.record_disable_context(self._context)
            self._asking.flush()
            self._thread.join(5)
            self._asking.close()
            self._hearing.close()

    def _listen(self) -> None:
        with contextlib.suppress(ConnectionClosedError, OSError):
            self._hearing.record_enable_context(self._context, self._receive)

    def _receive(self, reply: Any) -> None:
        self._ready.set()
        data = reply.data if reply.category == record.FromServer and not reply.client_swapped else b""
        while len(data) >= 32:
            event, data = rq.EventField("").parse_binary_value(data, self._hearing.display, None, None)
            at = Point(event.root_x, event.root_y)
            # By the server's clock: heard late, a click would seem to follow the very frame that it caused.
            self._lag = min(self._lag, time.monotonic() - event.time / 1000)
            held = tuple(name for name, mask in _HELD.items() if event.state & mask)
            stroke = Stroke(event.time / 1000 + self._lag, at, held)
            if event.type == X.KeyPress and (key := self._key(event.detail, event.state)):
                self._heard(replace(stroke, key=key))
            elif event.type == X.ButtonPress and event.detail in _WHEELS:
                self._heard(replace(stroke, wheel=_WHEELS[event.detail]))
            elif event.type in (X.ButtonPress, X.ButtonRelease) and event.detail in _BUTTONS:
                self._heard(replace(stroke, button=_BUTTONS[event.detail], down=event.type == X.ButtonPress))

    def _key(self, code: int, state: int) -> str:
        # Asked each time: VNC servers and xdotool map a spare key for each character that the layout lacks.
        symbols = [*self._asking.get_keyboard_mapping(code, 1)[0], *[0] * 8]
        first = 4 if state & X.Mod5Mask and symbols[4] else 2 if state >> 13 & 3 and symbols[2] else 0
        lower, upper = symbols[first], symbols[first + 1] or symbols[first]
        shifted = bool(state & X.ShiftMask) != bool(upper in _KEYPAD and state & X.Mod2Mask)
        chord = state & (X.ControlMask | X.Mod1Mask | X.Mod4Mask)
        symbol = upper if shifted and not chord else lower
        if symbol in _ACCENTS:
            self._accent = _ACCENTS[symbol]
            return ""
        if not (character := _KEYPAD.get(symbol) or ("" if symbol in _NAMES else _character(symbol))):
            return _NAMES.get(symbol, "")
        if not chord and (state & X.LockMask or (shifted and not symbols[first + 1])):
            character = character.swapcase() if len(character.swapcase()) == 1 else character
        accent, self._accent = self._accent, ""
        return unicodedata.normalize("NFC", character + accent)[0]


def _character(symbol: int) -> str:
    if symbol < 0x100 or symbol >> 24 == 1 or symbol == 0x20AC:
        character = chr(symbol & 0x1FFFFF) if symbol & 0xFFFFFF <= 0x10FFFF else ""
    elif library := _xkbcommon():  # the older numbers of Cyrillic, Greek and the rest
        character = chr(library.xkb_keysym_to_utf32(symbol))
    else:
        character = ""
    return character if character.isprintable() else ""


@cache
def _xkbcommon() -> ctypes.CDLL | None:
    name = ctypes.util.find_library("xkbcommon")
    return ctypes.CDLL(name) if name else None
