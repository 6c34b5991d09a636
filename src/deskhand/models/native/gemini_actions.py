"""Gemini's functions as our actions. Both generations of names are understood, whichever model sends them."""

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.core.errors import ActionError
from deskhand.core.exclusions import DEFAULT_EXCLUDED
from deskhand.core.systems import shortcut
from deskhand.models.native.api import CLICKS
from deskhand.models.view import View, number, wheel_clicks
from deskhand.models.wire import Json

DESKTOP = (
    "click", "double_click", "triple_click", "middle_click", "right_click", "move", "mouse_down", "mouse_up", "type",
    "wait", "take_screenshot", "press_key", "key_down", "key_up", "hotkey", "drag_and_drop", "scroll",
)  # fmt: skip
OLDER = (
    "click_at", "hover_at", "type_text_at", "key_combination", "scroll_document", "scroll_at", "drag_and_drop",
    "wait_5_seconds", *DEFAULT_EXCLUDED,
)  # fmt: skip

_CLICKS = CLICKS | {"click": ("left", 1), "click_at": ("left", 1), "double_click_at": ("left", 2)}
_SHORTCUTS = {"go_back": "alt+left", "go_forward": "alt+right", "open_web_browser": "browser"}
_SEARCH_PAGE = "https://www.google.com"


def translate(name: str, given: Json, view: View) -> list[Action]:
    def at() -> Json:
        return view.pair(given)._asdict()

    if name in _CLICKS:
        button, clicks = _CLICKS[name]
        if given.get("button") not in (None, button):
            raise ActionError(f"It uses the {button} button, and no other.")
        return [actions.Click(**at(), button=button, clicks=clicks)]
    if name in _SHORTCUTS:
        return [actions.Press(keys=shortcut(_SHORTCUTS[name], view.system))]
    keys = given.get("keys", given.get("key"))
    match name:
        case "move" | "hover_at":
            return [actions.Move(**at())]
        case "mouse_down":
            return [actions.MouseDown(**at())]
        case "mouse_up":
            return [actions.MouseUp(**at())]
        case "drag_and_drop" if "start_x" in given:
            start = view.point(given["start_x"], given.get("start_y"))
            return [actions.Drag(path=(start, view.point(given.get("end_x"), given.get("end_y"))))]
        case "drag_and_drop":
            end = view.point(given.get("destination_x"), given.get("destination_y"))
            return [actions.Drag(path=(view.pair(given), end))]
        case "scroll" | "scroll_at" | "scroll_document":
            where = view.screen.rect.centre._asdict() if name == "scroll_document" else at()
            return [actions.Scroll(**where, direction=given.get("direction"), clicks=_scroll_clicks(name, given))]
        case "type" if given.get("x") is not None:
            raise ActionError("It types where the keyboard is, and takes no point. Click the field first.")
        case "type":
            return _typing(given.get("text"), _switch(given, "press_enter", False))
        case "type_text_at":
            clear = (
                (shortcut("ctrl+a", view.system), "backspace") if _switch(given, "clear_before_typing", True) else ()
            )
            typing = _typing(given.get("text"), _switch(given, "press_enter", True))
            return [actions.Click(**at()), *(actions.Press(keys=chord) for chord in clear), *typing]
        case "press_key" | "hotkey" | "key_combination":
            return [actions.Press(keys=keys)]
        case "key_down":
            return [actions.KeyDown(keys=keys)]
        case "key_up":
            return [actions.KeyUp(keys=keys)]
        case "wait" | "wait_5_seconds":
            return [actions.Wait(seconds=given.get("seconds", 1) if name == "wait" else 5)]
        case "take_screenshot":
            return [actions.Screenshot()]
        case "navigate" | "search":
            url = given.get("url") if name == "navigate" else _SEARCH_PAGE
            if not (isinstance(url, str) and url.strip() and url.isprintable()):
                raise ActionError("url must be one line of text.")
            return [actions.Press(keys=shortcut("ctrl+l", view.system)), *_typing(url, enter=True)]
        case _:
            raise ActionError("There is no such function.")


def _typing(text: object, enter: bool) -> list[Action]:
    return [actions.Type(text=text), actions.Press(keys="enter")] if enter else [actions.Type(text=text)]


def _switch(given: Json, name: str, default: bool) -> bool:
    value = default if given.get(name) is None else given[name]
    if not isinstance(value, bool):
        raise ActionError(f"{name} must be true or false.")
    return value


def _scroll_clicks(name: str, given: Json) -> int:
    """Return how far to scroll. Google's documents and samples disagree on the field, so each is read."""
    if "magnitude_in_wheel_clicks" in given:
        return round(number(given["magnitude_in_wheel_clicks"], "magnitude_in_wheel_clicks"))
    pixels = given.get("magnitude_in_pixels", given.get("magnitude", 300 if name == "scroll" else 800))
    return wheel_clicks(number(pixels, "magnitude"))
