"""`VNCController`: a Deskhand `Driver` behind vnc-use's methods."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, Field

import deskhand
from deskhand.core.actions import Button, Direction
from deskhand.core.systems import shortcut
from deskhand.desktops.base import BUTTON_NUMBERS
from deskhand.models.native.gemini_actions import translate
from deskhand.models.view import View, wheel_clicks

_BUTTONS: dict[int, Button] = {number: name for name, number in BUTTON_NUMBERS.items()}
_ONLY_WHEN_ASKED = {"press_enter": False, "clear_before_typing": False}


class ActionResult(BaseModel):
    success: bool
    error: str | None = None
    screenshot_png: bytes = Field(b"", repr=False)
    url: str = ""


class NotConnected(deskhand.UsageError, RuntimeError):
    pass


class VNCController:
    """vnc-use's controller, in pixels but for `execute_action`. Each input returns once the screen has settled."""

    def __init__(self) -> None:
        self._stack = contextlib.ExitStack()
        self._open: deskhand.Driver | None = None
        self._pointed = False

    def connect(self, server: str, password: str | None = None) -> Self:
        self.disconnect()
        self._open = self._stack.enter_context(deskhand.connect(server, password=password))
        return self

    def disconnect(self) -> None:
        self._open, self._pointed = None, False
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.disconnect()

    def screenshot_png(self) -> bytes:
        return self._driver.screenshot()

    def get_screen_size(self) -> tuple[int, int]:
        width, height = self._driver.frame().size
        return width, height

    def move(self, x: int, y: int) -> None:
        self._note(self._driver.move(x, y))

    def click(self, x: int, y: int, button: int = 1) -> None:
        if button not in _BUTTONS:
            raise deskhand.ActionError(f"The button must be 1 (left), 2 (middle) or 3 (right), not {button!r}.")
        self._note(self._driver.click(x, y, _BUTTONS[button]))

    def double_click(self, x: int, y: int) -> None:
        self._note(self._driver.click(x, y, clicks=2))

    def drag_and_drop(self, x0: int, y0: int, x1: int, y1: int) -> None:
        self._note(self._driver.drag((x0, y0), (x1, y1)))

    def type_text(self, text: str, press_enter: bool = False, clear_first: bool = False) -> None:
        typing = deskhand.actions.Type(text=text)  # first, so that bad text clears nothing
        for chord in (shortcut("ctrl+a", self._driver.system), "backspace") if clear_first else ():
            self._driver.act(deskhand.actions.Press(keys=chord), settle=False)
        self._driver.act(typing, settle=not press_enter)
        if press_enter:
            self._driver.press("enter")

    def key_combo(self, keys: str | Sequence[str]) -> None:
        self._driver.press(keys)

    def scroll(self, direction: Direction, magnitude: int = 800) -> None:
        """Scroll by `magnitude` pixels where the pointer was last put, or else in the middle of the screen."""
        where = () if self._pointed else self._driver.frame().size.rect.centre
        self._note(self._driver.scroll(direction, wheel_clicks(magnitude), *where))

    def execute_action(self, name: str, args: Mapping[str, Any] | None = None) -> ActionResult:
        """Carry out a vnc-use action.

        Coordinates run from 0 to 999 across the screen. A failure is a result, not an exception.
        """
        error, screenshot = None, b""
        try:
            screen = self._driver.frame().size
            view = View(screen, screen, grid=999, system=self._driver.system)
            for action in translate(name, _ONLY_WHEN_ASKED | dict(args or {}), view):
                self._note(self._driver.act(action))
        except deskhand.DeskhandError as failure:
            error = f"{name}: {failure}"
        try:
            screenshot = self.screenshot_png()
        except deskhand.DeskhandError as failure:
            error = error or f"{name} was sent, and then: {failure}"
        return ActionResult(success=error is None, error=error, screenshot_png=screenshot)

    @property
    def _driver(self) -> deskhand.Driver:
        if not self._open:
            raise NotConnected("Not connected to a VNC server. Call connect() first.")
        return self._open

    def _note(self, step: deskhand.Step) -> None:
        self._pointed = step.pointer is not None
