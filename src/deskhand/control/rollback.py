"""Take back a failed run's edits, in the window where they were made, and put the clipboard back."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic

from deskhand.control.freshness import is_dialog_sized
from deskhand.control.undo import Checkpoint, Keyboard, leading_blanks, undo_edits
from deskhand.core.actions import Action, Press, SetClipboard, Type
from deskhand.core.errors import ActionError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.core.systems import System, command_key, shortcut
from deskhand.core.text import count
from deskhand.desktops.base import Desktop
from deskhand.vision.changes import changes, clear_changes, has_new_edge

_KEPT = 12  # checkpoints, of two frames each; five undos do not reach further back
_BLINK_SECONDS = 2
_ENTER = Press(keys="enter")
_EDITING = {"backspace", "delete", "enter", "tab", "space"}
_MOVING = {"left", "right", "up", "down", "home", "end"}


class Rollback:
    def __init__(self, desktop: Desktop) -> None:
        self._desktop = desktop
        self._checkpoints: deque[Checkpoint] = deque(maxlen=_KEPT)
        self._edits = 0
        self._clipboard: str | None = None
        self._caret: Rect | None = None
        self._undoing = False

    async def find_caret(self, action: Action, look: Callable[[], Awaitable[Frame]]) -> None:
        """Note where the caret is before an edit.

        Spaces and line breaks are invisible: only the caret's place can show that they have been undone.
        """
        self._caret = None
        editing = self._checkpoints and _is_edit(self._checkpoints[-1].action, self._desktop.system)
        if leading_blanks([action]) and not editing:
            first, deadline = await look(), monotonic() + _BLINK_SECONDS
            while not self._caret and monotonic() < deadline:
                await asyncio.sleep(0.1)
                self._caret = next((each.rect for each in changes(first, await look()) if each.is_caret), None)

    async def checkpoint(self, action: Action, frame: Frame) -> Checkpoint | None:
        if self._undoing or not action.sends_input:
            return None
        if not self._checkpoints:
            self._clipboard = await self._desktop.clipboard()
        self._edits += _is_edit(action, self._desktop.system)
        self._checkpoints.append(Checkpoint(action, frame, await self._desktop.active_window(), self._caret))
        return self._checkpoints[-1]

    async def undo(self, now: Frame, press: Keyboard) -> str:
        """Returns what was restored and what was not, in words."""
        if not self._checkpoints:
            return "Nothing was sent, so there is nothing to undo."
        self._undoing = True
        edits = self._within_reach(now, await self._desktop.active_window())
        system = self._desktop.system
        parts = [await undo_edits(edits, now, lambda chord: press(shortcut(chord, system)))] if edits else []
        if left := self._edits - len(edits):
            parts.append(f"{count(left, 'edit')} not undone: in another window, or too far back.")
        if not all(
            _is_edit(each.action, system) or _stays_in_window(each.action, system) for each in self._checkpoints
        ):
            parts.append("Clicks and shortcuts cannot be undone.")
        return " ".join([*parts, await self._restore_clipboard()])

    def _within_reach(self, now: Frame, window: str | None) -> list[Checkpoint]:
        """Return the latest edits, oldest first, for as far back as the keyboard has stayed in this window."""
        edits: list[Checkpoint] = []
        later, system = now, self._desktop.system
        for each in reversed(self._checkpoints):
            after = each.after or later
            if window is not None:
                same_window = each.window == window
            else:  # over VNC, a window that comes, goes or takes the keyboard shows only as a wide change
                same_window = not _window_moved(after, later) and not _left_window(
                    each.action, each.before, after, system
                )
            if not same_window:
                break
            if _is_edit(each.action, system):
                edits.insert(0, each)
            later = each.before
        return edits

    async def _restore_clipboard(self) -> str:
        if self._clipboard is None:
            return "The clipboard was not restored: this desktop did not say what it held."
        if await self._desktop.clipboard() == self._clipboard:
            return "The clipboard is as it was."
        try:
            await self._desktop.set_clipboard(self._clipboard)
        except ActionError as error:
            return f"The clipboard was not restored: {error}"
        return "The clipboard was restored."


def _window_moved(before: Frame, after: Frame) -> bool:
    return any(
        is_dialog_sized(rect) or (rect.width >= 300 and rect.height >= 12) for rect in clear_changes(before, after)
    )


def _is_edit(action: Action, system: System | None) -> bool:
    if isinstance(action, Press):
        *held, key = action.keys
        pasting = held in (["ctrl"], [command_key(system)]) and key in ("v", "x")
        return pasting or (
            set(held) <= {"shift", "ctrl" if key in _EDITING else ""} and (key in _EDITING or len(key) == 1)
        )
    return isinstance(action, Type)


def _left_window(action: Action, before: Frame, after: Frame, system: System | None) -> bool:
    if _is_edit(action, system):  # typing can shift a whole page of text, but only a window has long straight edges
        ends_line = action.text.endswith(("\n", "\t")) if isinstance(action, Type) else action == _ENTER
        return ends_line and _window_moved(before, after) and has_new_edge(before, after)
    return not _stays_in_window(action, system) and _window_moved(before, after)


def _stays_in_window(action: Action, system: System | None) -> bool:
    if isinstance(action, Press):
        return action.keys in (("ctrl", "a"), (command_key(system), "a")) or (
            action.keys[-1] in _MOVING and set(action.keys[:-1]) <= {"ctrl", "shift"}
        )
    return isinstance(action, SetClipboard)
