"""The operating systems that a desktop may run, and the shortcuts that differ between them."""

from typing import Literal

System = Literal["windows", "macos", "linux"]

SYSTEMS: dict[System, str] = {"windows": "Windows", "macos": "macOS", "linux": "Linux"}

_ON_A_MAC = {
    "home": "super+left", "end": "super+right", "shift+home": "super+shift+left", "shift+end": "super+shift+right",
    "ctrl+home": "super+up", "ctrl+end": "super+down",
    "ctrl+shift+home": "super+shift+up", "ctrl+shift+end": "super+shift+down",
    "alt+left": "super+[", "alt+right": "super+]", "shift+insert": "super+v",
}  # fmt: skip


def command_key(system: System | None) -> str:
    """Return the modifier of copy, paste, undo and the like."""
    return "super" if system == "macos" else "ctrl"


def shortcut(chord: str, system: System | None) -> str:
    """Return the chord that does on `system` what `chord` does on a PC.

    This is for shortcuts that Deskhand chooses. Keys that a person or a model named are sent as they are.
    """
    return _ON_A_MAC.get(chord, chord.replace("ctrl+", "super+")) if system == "macos" else chord
