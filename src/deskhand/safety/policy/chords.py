"""Keys that end a session, lose work or delete for good when they are down together."""

_TABLE = {
    "ctrl+alt+delete ctrl+alt+kpdecimal ctrl+alt+end": "can restart the machine or lock the session",
    "ctrl+alt+backspace super+shift+q": "can end the session and lose unsaved work",
    "alt+sysrq alt+print+b alt+print+o alt+print+k alt+print+e alt+print+i alt+print+c": "sends the kernel a command",
    " ".join(f"ctrl+alt+f{number}" for number in range(1, 13)): "switches to another console",
    "ctrl+shift+delete": "opens the dialog that clears browsing data",
    "shift+delete": "deletes without using the trash",
    "super+backspace super+delete": "deletes files on macOS",
    "alt+f4 ctrl+q super+q": "closes the application, which can lose unsaved work",
    "super+alt+escape ctrl+alt+escape": "forces an application to quit",
    "super+l ctrl+alt+l": "can lock the screen",
}
_CHORDS = {frozenset(chord.split("+")): effect for chords, effect in _TABLE.items() for chord in chords.split()}


def completes(chord: frozenset[str], pressed: frozenset[str], held: frozenset[str]) -> bool:
    """Return whether the keys being pressed, with those already held, bring the whole chord down."""
    return chord <= pressed | held and not chord.isdisjoint(pressed)


def chord_effect(pressed: frozenset[str], held: frozenset[str]) -> str | None:
    return next((effect for chord, effect in _CHORDS.items() if completes(chord, pressed, held)), None)
