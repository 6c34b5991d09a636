"""Which actions a name in `--excluded-actions` stands for.

Each dialect has its own word for the same thing. Whoever excludes `type_text_at` wants no typing, whichever model runs.
"""

import re
from collections.abc import Callable, Collection

from deskhand.core.actions import VERBS, Action, Click, KeyDown, Named, Press, Type
from deskhand.core.documents import suggest
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Proposed

DEFAULT_EXCLUDED = ("open_web_browser", "navigate", "go_back", "go_forward", "search")

Test = Callable[[Action], bool]


def _kind(*types: str) -> Test:
    return lambda action: action.type in types


def _click(button: str, clicks: int | None = None) -> Test:
    return lambda action: isinstance(action, Click) and action.button == button and clicks in (None, action.clicks)


_MEANINGS: dict[str, Test] = {
    "click": _kind("click"),
    "click_at left_click": _click("left", 1),
    "double_click double_click_at": _click("left", 2),
    "triple_click": _click("left", 3),
    "right_click": _click("right"),
    "middle_click": _click("middle"),
    "move hover_at mouse_move": _kind("move"),
    "mouse_down left_mouse_down": _kind("mouse_down"),
    "mouse_up left_mouse_up": _kind("mouse_up"),
    "drag drag_and_drop left_click_drag": _kind("drag"),
    "scroll scroll_at scroll_document": _kind("scroll"),
    "type type_text type_text_at": _kind("type"),
    "press key keypress press_key key_combination key_combo": _kind("press", "key_down"),
    "hotkey": lambda action: isinstance(action, Press | KeyDown) and len(action.keys) > 1,
    "hold_key": lambda action: isinstance(action, KeyDown) or (isinstance(action, Press) and action.duration > 0),
    "key_down": _kind("key_down"),
    "key_up": _kind("key_up"),
    "clipboard": _kind("clipboard"),
    "wait wait_5_seconds": _kind("wait"),
    "screenshot take_screenshot": _kind("screenshot"),
    "zoom": _kind("zoom"),
    # These are carried out as ordinary keys, or as nothing at all, so only their names tell them apart.
    **{name: _kind() for name in (*DEFAULT_EXCLUDED, "cursor_position", *VERBS) if name != "click"},
}
_TESTS = {name: test for names, test in _MEANINGS.items() for name in names.split()}
# One dialect has both, so whoever excludes one of them means to keep the other.
_SIBLINGS = {"scroll_at", "scroll_document"}


def parse_exclusion(name: str) -> str:
    plain = re.sub(r"[\s-]+", "_", name[:60].strip()).lower()
    if plain in _TESTS:
        return plain
    raise UsageError(f"Unknown action {name[:60]!r} among the excluded actions. {suggest(plain, sorted(_TESTS))}")


def excluded_as(proposed: Proposed, excluded: frozenset[str]) -> str | None:
    """Return the name in `excluded` that covers this action."""
    if isinstance(action := proposed.action, Named):
        return next((name for name in sorted(excluded) if excludes(action.verb, [name])), None)
    for own in (proposed.name, proposed.action.type):
        if own in excluded:
            return own
    if proposed.name in ("type", "type_text_at", *DEFAULT_EXCLUDED) and not isinstance(proposed.action, Type):
        return None  # the click and keys around the text are part of that call, not a `click_at` or `key_combination`
    for name in sorted(excluded & _TESTS.keys()):
        if _TESTS[name](proposed.action) and {name, proposed.name} != _SIBLINGS:
            return name
    return None


def excludes(word: str, names: Collection[str]) -> bool:
    """Return whether every call of this name would be refused, so that a model should not be offered it."""
    if word not in _TESTS:
        return word in names
    parts = (
        ("click_at", "type", "press") if word == "fill" else ("click_at",) if word in VERBS.keys() - {"click"} else ()
    )
    if any(excludes(part, names) for part in parts):
        return True
    wider = "click" if "click" in word and "drag" not in word else word
    wider = "press" if word in ("hotkey", "hold_key", "key_down") else wider
    return any(_TESTS.get(name) in (_TESTS[word], _TESTS[wider]) and {name, word} != _SIBLINGS for name in names)
