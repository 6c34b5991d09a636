"""What a server can tell us once the handshake is over."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag

from deskhand.core.geometry import Point, Size


class Encoding(IntEnum):
    RAW = 0
    COPY_RECT = 1
    HEXTILE = 5
    ZLIB = 6
    TIGHT = 7
    ZRLE = 16
    # The rest carry no pixels: they negotiate a feature or report a state.
    FINEST_JPEG = -23
    DESKTOP_SIZE = -223
    LAST_RECT = -224
    POINTER_POSITION = -232
    CURSOR = -239
    FASTEST_COMPRESSION = -255
    QEMU_POINTER_MODE = -257
    QEMU_KEYS = -258
    LOCK_KEYS = -261
    DESKTOP_NAME = -307
    EXTENDED_DESKTOP_SIZE = -308
    FENCE = -312
    EXTENDED_BUTTONS = -316
    EXTENDED_CLIPBOARD = 0xC0A1E5CE - (1 << 32)


class Clip(IntFlag):
    """The flags of an extended clipboard message."""

    TEXT = 1
    CAPS = 1 << 24
    REQUEST = 1 << 25
    PEEK = 1 << 26
    NOTIFY = 1 << 27
    PROVIDE = 1 << 28


@dataclass(frozen=True)
class Updated:
    """An update has ended, and the canvas shows it."""

    size: Size
    resized: bool
    corner: bool
    """It painted the top left pixel, which is what a probe asks for."""
    area: int = 0
    """How many pixels it painted."""
    changed: bool = True


@dataclass(frozen=True)
class Supports:
    encoding: Encoding


@dataclass(frozen=True)
class CapsLock:
    on: bool


@dataclass(frozen=True)
class PointerMoved:
    to: Point


@dataclass(frozen=True)
class PointerMode:
    absolute: bool


@dataclass(frozen=True)
class Fence:
    flags: int
    payload: bytes


@dataclass(frozen=True)
class Copied:
    text: str | None
    """None when it is not text, or too long to keep."""


@dataclass(frozen=True)
class ClipboardMessage:
    flags: int


Event = Updated | Supports | CapsLock | PointerMoved | PointerMode | Fence | Copied | ClipboardMessage
