"""What a client can say, as bytes."""

import struct
import zlib
from collections.abc import Sequence

from deskhand.core.geometry import Point, Rect
from deskhand.rfb.events import Clip

FENCE_REQUEST = 1 << 31
FENCE_BLOCK_BEFORE = 1
FENCE_BLOCK_AFTER = 2


def set_pixel_format() -> bytes:
    """Ask for blue, green, red and a spare byte: what nearly every server holds already."""
    return struct.pack(">B3xBB??HHHBBB3x", 0, 32, 24, False, True, 255, 255, 255, 16, 8, 0)


def set_encodings(encodings: Sequence[int]) -> bytes:
    return struct.pack(f">BxH{len(encodings)}i", 2, len(encodings), *encodings)


def request_update(region: Rect, *, incremental: bool) -> bytes:
    return struct.pack(">B?HHHH", 3, incremental, *region)


def key(keysym: int, down: bool) -> bytes:
    return struct.pack(">B?2xI", 4, down, keysym)


def qemu_key(keysym: int, scancode: int, down: bool) -> bytes:
    return struct.pack(">BBHII", 255, 0, down, keysym, scancode)


def pointer(at: Point, buttons: int, *, extended: bool = False) -> bytes:
    """Return a pointer message.

    Bit n of `buttons` is X11's button n + 1. Only an extended message has room for the ninth.
    """
    if extended and buttons >> 7:
        return struct.pack(">BBHHB", 5, buttons & 0x7F | 0x80, *at, buttons >> 7)
    return struct.pack(">BBHH", 5, buttons, *at)


def fence(flags: int, payload: bytes) -> bytes:
    return struct.pack(">B3xIB", 248, flags, len(payload)) + payload


def cut_text(text: str, encoding: str) -> bytes:
    data = text.encode(encoding)
    return struct.pack(">B3xI", 6, len(data)) + data


def clipboard(flags: int, payload: bytes = b"") -> bytes:
    return struct.pack(">B3xiI", 6, -4 - len(payload), flags) + payload


def provide_clipboard(text: str) -> bytes:
    data = text.replace("\r\n", "\n").replace("\n", "\r\n").encode() + b"\0"
    stream = zlib.compressobj(1)  # left open, or libvncserver hangs up
    packed = stream.compress(struct.pack(">I", len(data)) + data) + stream.flush(zlib.Z_SYNC_FLUSH)
    return clipboard(Clip.PROVIDE | Clip.TEXT, packed)
