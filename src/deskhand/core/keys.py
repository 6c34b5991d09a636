"""One name for each key, whatever a person or a model calls it.

A key is a single printable character, or one of the names in `KEYSYMS`.
"""

import difflib
import re
from collections.abc import Iterable

from deskhand.core.errors import ActionError

MODIFIERS = ("ctrl", "alt", "shift", "super", "altgr")

KEYSYMS: dict[str, int] = {
    "ctrl": 0xFFE3, "alt": 0xFFE9, "shift": 0xFFE1, "super": 0xFFEB, "altgr": 0xFE03,
    "enter": 0xFF0D, "tab": 0xFF09, "escape": 0xFF1B, "space": 0x20, "backspace": 0xFF08, "delete": 0xFFFF,
    "insert": 0xFF63, "home": 0xFF50, "end": 0xFF57, "pageup": 0xFF55, "pagedown": 0xFF56,
    "left": 0xFF51, "up": 0xFF52, "right": 0xFF53, "down": 0xFF54,
    "capslock": 0xFFE5, "numlock": 0xFF7F, "scrolllock": 0xFF14, "pause": 0xFF13, "print": 0xFF61,
    "sysrq": 0xFF15, "menu": 0xFF67,
    "kpenter": 0xFF8D, "kpmultiply": 0xFFAA, "kpadd": 0xFFAB, "kpsubtract": 0xFFAD, "kpdecimal": 0xFFAE,
    "kpdivide": 0xFFAF,
    "volumedown": 0x1008FF11, "volumemute": 0x1008FF12, "volumeup": 0x1008FF13,
    "browserback": 0x1008FF26, "browserforward": 0x1008FF27, "browser": 0x1008FF2E,
    **{f"kp{digit}": 0xFFB0 + digit for digit in range(10)},
    **{f"f{number}": 0xFFBD + number for number in range(1, 25)},
}  # fmt: skip

_SPELLINGS = {
    "ctrl": "control ctl", "alt": "option opt", "super": "win windows cmd command meta os",
    "altgr": "altgraph isolevel3shift", "enter": "return ret", "escape": "esc", "space": "spacebar",
    "backspace": "bksp", "delete": "del", "insert": "ins", "pageup": "pgup prior", "pagedown": "pgdn pgdown next",
    "left": "arrowleft leftarrow", "up": "arrowup uparrow", "right": "arrowright rightarrow",
    "down": "arrowdown downarrow", "capslock": "caps", "print": "printscreen prtsc prtscr prntscrn",
    "sysrq": "sysreq", "pause": "break", "menu": "apps contextmenu", "kpadd": "add kpplus",
    "kpsubtract": "subtract kpminus", "kpmultiply": "multiply", "kpdivide": "divide", "kpdecimal": "decimal",
    "volumedown": "xf86audiolowervolume", "volumemute": "xf86audiomute", "volumeup": "xf86audioraisevolume",
    "browserback": "xf86back", "browserforward": "xf86forward", "browser": "xf86www www",
    "+": "plus", "-": "minus dash hyphen", "=": "equal equals", ",": "comma", ".": "period dot", "/": "slash",
    "\\": "backslash", ";": "semicolon", ":": "colon", "'": "apostrophe quote", '"': "quotedbl", "`": "grave backquote",
    "[": "bracketleft", "]": "bracketright", "{": "braceleft", "}": "braceright", "(": "parenleft", ")": "parenright",
    "<": "less", ">": "greater", "_": "underscore", "*": "asterisk", "?": "question", "!": "exclam", "@": "at",
    "#": "numbersign", "$": "dollar", "%": "percent", "^": "asciicircum", "&": "ampersand", "|": "bar",
    "~": "asciitilde",
}  # fmt: skip
_NAMES = {name: name for name in KEYSYMS} | {
    spelling: key for key, spellings in _SPELLINGS.items() for spelling in spellings.split()
}
_NAMES |= {
    sided: key
    for name, key in _NAMES.items()
    if key in MODIFIERS
    for sided in (f"{name}l", f"{name}r", f"{name}left", f"{name}right", f"left{name}", f"right{name}")
}
_NAMES |= {f"{prefix}{name[2:]}": name for name in KEYSYMS if name[:2] == "kp" for prefix in ("num", "numpad")}
_LONGEST_CHORD = 200

CONTROL_KEYS = {"\n": "enter", "\r": "enter", "\t": "tab", "\b": "backspace", "\x1b": "escape"}
"""The characters of a text that are typed as named keys."""
KEYPAD = {"kpmultiply": "*", "kpadd": "+", "kpsubtract": "-", "kpdecimal": ".", "kpdivide": "/"}
KEYPAD |= {f"kp{digit}": digit for digit in "0123456789"}


def key_for(character: str) -> str:
    return "space" if character == " " else CONTROL_KEYS.get(character, character)


def parse_key(name: str) -> str:
    if (key := key_for(name)) != name:
        return key
    name = name.strip()
    if len(name) == 1 and name.isprintable():
        return name
    plain = re.sub(r"[\s_-]", "", name).lower()
    if plain in _NAMES:
        return _NAMES[plain]
    close = difflib.get_close_matches(plain[:40], KEYSYMS, n=1)
    raise ActionError(f"Unknown key {name[:40]!r}." + (f" Did you mean {close[0]!r}?" if close else ""))


def parse_chord(keys: str | Iterable[str]) -> tuple[str, ...]:
    """Return keys that go down together, from `"ctrl+shift+t"` or `["ctrl", "shift", "t"]`.

    Beside other keys a letter names its key and not its case: `Control+A` does not add Shift.
    """
    parts = [[parse_key(name) for name in _split(part)] for part in ([keys] if isinstance(keys, str) else keys)]
    chord = [key for part in parts for key in part]
    if len(chord) > 1:
        chord = [key.lower() if len(key.lower()) == 1 else key for key in chord]
    # Whoever writes ["down", "down"] or ["ctrl+a", "delete"] means one after the other, and a chord is not that.
    plain = [key for key in chord if key not in MODIFIERS]
    if len(set(plain)) < len(plain) or any(len(part) > 1 and part[-1] not in MODIFIERS for part in parts[:-1]):
        raise ActionError("The keys of a chord go down together. For one after another, use an action for each.")
    return tuple(dict.fromkeys(chord))


def _split(text: str) -> list[str]:
    if len(text) <= 1:
        return [text]
    if len(text) > _LONGEST_CHORD:
        raise ActionError(f"{text[:40]!r}... is too long to be a key or a chord. To enter text, type it.")
    names = re.split(r"(?<=[^+])\+(?=.)", text.strip())  # the last + of ctrl++ is the key
    if len(names) == 1 and (emacs := re.fullmatch(r"(?i)(ctrl|control|alt|shift|super|cmd|win)-(.+)", names[0])):
        return [emacs[1], *_split(emacs[2])]
    return names


def keysym(key: str) -> int:
    """Return the X11 keysym of a parsed key, which is also what VNC sends."""
    if key in KEYSYMS:
        return KEYSYMS[key]
    if key == "€":  # keymaps know it by an older number, which not every server equates with the Unicode one
        return 0x20AC
    code = ord(key)
    return code if code < 0x100 else 0x01000000 + code
