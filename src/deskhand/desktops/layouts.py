"""Where characters are on a PC keyboard.

Most servers work that out for themselves. A virtual machine's does not: it passes key positions to the guest, and adds
no Shift.
"""

from functools import cache
from typing import NamedTuple


class Position(NamedTuple):
    scancode: int
    modifier: str | None = None


# Scancodes of set 1, with the top bit in place of the E0 prefix.
_NAMED = {
    "escape": 0x01, "backspace": 0x0E, "tab": 0x0F, "enter": 0x1C, "ctrl": 0x1D, "shift": 0x2A, "alt": 0x38,
    "space": 0x39, " ": 0x39, "capslock": 0x3A, "numlock": 0x45, "scrolllock": 0x46, "sysrq": 0x54, "f11": 0x57,
    "f12": 0x58, "altgr": 0xB8, "super": 0xDB, "menu": 0xDD, "print": 0xB7, "pause": 0xC6, "home": 0xC7, "up": 0xC8,
    "pageup": 0xC9, "left": 0xCB, "right": 0xCD, "end": 0xCF, "down": 0xD0, "pagedown": 0xD1, "insert": 0xD2,
    "delete": 0xD3, "kpenter": 0x9C, "kpdivide": 0xB5, "kpmultiply": 0x37, "kpsubtract": 0x4A, "kpadd": 0x4E,
    "kpdecimal": 0x53, "kp7": 0x47, "kp8": 0x48, "kp9": 0x49, "kp4": 0x4B, "kp5": 0x4C, "kp6": 0x4D, "kp1": 0x4F,
    "kp2": 0x50, "kp3": 0x51, "kp0": 0x52, "volumemute": 0xA0, "volumedown": 0xAE, "volumeup": 0xB0,
    "browserback": 0xEA, "browserforward": 0xE9,
    **{f"f{number}": 0x3A + number for number in range(1, 11)},
}  # fmt: skip
_ROWS = ((0x29, *range(0x02, 0x0E)), range(0x10, 0x1C), (*range(0x1E, 0x29), 0x2B), (0x56, *range(0x2C, 0x36)))

# The four rows, alone, with Shift and with AltGr. A space is no character, a dead key, or one that systems disagree on.
_LAYOUTS = {
    "us": (
        ("`1234567890-=", "qwertyuiop[]", "asdfghjkl;'\\", " zxcvbnm,./"),
        ("~!@#$%^&*()_+", "QWERTYUIOP{}", 'ASDFGHJKL:"|', " ZXCVBNM<>?"),
        (),
    ),
    "gb": (
        ("`1234567890-=", "qwertyuiop[]", "asdfghjkl;'#", "\\zxcvbnm,./"),
        ('¬!"£$%^&*()_+', "QWERTYUIOP{}", "ASDFGHJKL:@~", "|ZXCVBNM<>?"),
        ("    €",),
    ),
    "de": (
        (" 1234567890ß", "qwertzuiopü+", "asdfghjklöä#", "<yxcvbnm,.-"),
        ('°!"§$%&/()=?', "QWERTZUIOPÜ*", "ASDFGHJKLÖÄ'", ">YXCVBNM;:_"),
        ("  ²³   {[]}\\", "@ €        ~", "", "|      µ"),
    ),
    "fr": (
        ("²&é\"'(-è_çà)=", "azertyuiop $", "qsdfghjklmù*", "<wxcvbn,;:!"),
        (" 1234567890°+", "AZERTYUIOP £", "QSDFGHJKLM%µ", ">WXCVBN?./§"),
        ("   #{[| \\^@]}", "  €"),
    ),
}


@cache
def positions(layout: str) -> dict[str, Position]:
    found = {key: Position(scancode) for key, scancode in _NAMED.items()}
    for modifier, rows in zip((None, "shift", "altgr"), _LAYOUTS[layout], strict=True):
        for scancodes, row in zip(_ROWS, rows, strict=False):
            for scancode, character in zip(scancodes, row, strict=False):
                found.setdefault(character, Position(scancode, modifier))
    return found


def shifted(key: str, layout: str) -> str:
    """Return what the same key gives with Shift."""
    place = positions(layout).get(key)
    if place is None or place.modifier is not None:
        return key
    wanted = Position(place.scancode, "shift")
    return next((other for other, position in positions(layout).items() if position == wanted), key)
