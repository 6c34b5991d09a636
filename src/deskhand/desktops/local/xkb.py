"""The four XKB requests that python-xlib lacks.

The core protocol blurs a second layout into the first one's AltGr level, and cannot set Caps Lock without pressing it.
"""

import contextlib
import struct
from collections.abc import Iterator
from typing import Any

from Xlib import X
from Xlib.protocol import rq

from deskhand.core.errors import UsageError

_CORE_KEYBOARD = 0x100
_XTEST_KEYBOARD = 5
"""Its layout is the one that applies to our keys, and can differ from that of the keyboard last typed on."""
_KEYSYMS = 2


def _request(minor: int, *fields: Any) -> Any:
    return rq.Struct(rq.Card8("opcode"), rq.Opcode(minor), rq.RequestLength(), *fields)


def _reply(*fields: Any) -> Any:
    return rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), *fields)


class _UseExtension(rq.ReplyRequest):  # type: ignore[misc]
    _request = _request(0, rq.Card16("major"), rq.Card16("minor"))
    _reply = _reply(rq.Pad(24))


class _GetState(rq.ReplyRequest):  # type: ignore[misc]
    _request = _request(4, rq.Card16("device"), rq.Pad(2))
    _reply = _reply(rq.Pad(3), rq.Card8("locks"), rq.Pad(1), rq.Card8("group"), rq.Pad(18))


class _LatchLockState(rq.Request):  # type: ignore[misc]
    _request = _request(
        5, rq.Card16("device"), rq.Card8("affect"), rq.Card8("locks"), rq.Bool("regroup"), rq.Card8("group"), rq.Pad(6)
    )


class _GetMap(rq.ReplyRequest):  # type: ignore[misc]
    _request = _request(8, rq.Card16("device"), rq.Card16("parts"), rq.Pad(20))
    _reply = _reply(rq.Pad(9), rq.Card8("first"), rq.Pad(2), rq.Card8("count"), rq.Pad(19), rq.Binary("keys"))


class Xkb:
    def __init__(self, display: Any) -> None:
        if not (extension := display.query_extension("XKEYBOARD")):
            raise UsageError("This X server has no XKB extension, so its keyboard cannot be read. Reach it over VNC.")
        self._common = {"display": display.display, "opcode": extension.major_opcode}
        _UseExtension(**self._common, major=1, minor=0)

    def keymap(self) -> dict[int, tuple[int, ...]]:
        """Return each keycode's keysyms in the first layout: alone, with Shift, with AltGr, with both.

        Empty if unused.
        """
        reply = _GetMap(**self._common, device=_XTEST_KEYBOARD, parts=_KEYSYMS)
        data, at, keymap = reply._data["keys"], 0, {}
        for keycode in range(reply.first, reply.first + reply.count):
            width, count = struct.unpack_from("=5xBH", data, at)
            keysyms = struct.unpack_from(f"={count}I", data, at + 8)
            keymap[keycode] = keysyms[: min(width, 4)] if any(keysyms) else ()
            at += 8 + 4 * count
        return keymap

    @contextlib.contextmanager
    def first_layout(self, *, without_caps_lock: bool) -> Iterator[None]:
        state = _GetState(**self._common, device=_CORE_KEYBOARD)
        caps = state.locks & X.LockMask if without_caps_lock else 0
        if caps or state.group:
            _LatchLockState(**self._common, device=_CORE_KEYBOARD, affect=caps, locks=0, regroup=True, group=0)
        yield
        if caps or state.group:
            _LatchLockState(
                **self._common, device=_CORE_KEYBOARD, affect=caps, locks=caps, regroup=True, group=state.group
            )
