"""Judge each action in the light of those before it: the line being typed, the clipboard, and what is held down.

A person is asked once about one command. Text is judged as it is typed, so the Enter after it passes, unless single
keys have changed the line since.
"""

from collections.abc import Iterator
from typing import Literal

from deskhand.core.actions import (
    Action,
    Click,
    Drag,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    Move,
    PointerAction,
    Press,
    Scroll,
    SetClipboard,
    Type,
)
from deskhand.core.exclusions import excluded_as
from deskhand.core.geometry import Point
from deskhand.core.keys import CONTROL_KEYS, MODIFIERS, key_for
from deskhand.core.outcomes import Proposed
from deskhand.safety.policy.commands import NEVER_MEANT
from deskhand.safety.policy.line import Line
from deskhand.safety.policy.rules import Finding, Policy, Verdict

_Edit = Literal["none", "key", "text", "paste", "enter"]


class Guard:
    """One for each run or session."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._line = Line()
        self._changed_by_keys = False
        self._clipboard = ""
        self._held: frozenset[str] = frozenset()
        self._buttons: set[str] = set()
        self._pointer: Point | None = None

    def judge(self, proposed: Proposed, *, pointer: Point | None = None, label: str | None = None) -> Verdict:
        """Return the verdict on an action, and change nothing.

        `pointer` is where the pointer is beforehand, and `label` is the text under a click.
        """
        if name := self._excluded(proposed):
            return Verdict("excluded", f"The action {name} is excluded, so do this another way.")
        first = None
        for finding in self._findings(proposed.action, pointer or self._pointer, label):
            if finding.level == "block":
                return finding.verdict
            first = first or finding
        return first.verdict if first else Verdict("allow")

    def sent(self, action: Action) -> None:
        """Call it for each action that was carried out."""
        line, edit = self._edited(action)
        self._line = line.settled()
        if edit != "none":
            self._changed_by_keys = edit == "key"
        if isinstance(action, SetClipboard):
            self._clipboard = action.text
        elif isinstance(action, KeyDown):
            self._held |= _lower(action.keys)
        else:
            self._held -= _lower(action.keys if isinstance(action, KeyUp) else _keys(action))
        if isinstance(action, MouseDown):
            self._buttons.add(action.button)
        elif isinstance(action, MouseUp | Click | Drag):
            self._buttons.discard(action.button)
        if action.points:
            self._pointer = action.points[-1]

    def released(self) -> None:
        """Call it when every key and button has been let go without an action."""
        self._held = frozenset()
        self._buttons.clear()

    def _excluded(self, proposed: Proposed) -> str | None:
        action, excluded = proposed.action, self._policy.excluded
        if self._buttons and isinstance(action, Move | MouseUp) and action.points not in ((), (self._pointer,)):
            as_drag = Proposed(action=Drag(path=action.points * 2))
            return excluded_as(proposed, excluded) or excluded_as(as_drag, excluded)
        return excluded_as(proposed, excluded)

    def _findings(self, action: Action, pointer: Point | None, label: str | None) -> Iterator[Finding]:
        yield from self._on_pointer(action, pointer)
        if label and isinstance(action, Click | MouseDown | MouseUp):
            yield from self._policy.on_label(label)
        if keys := _keys(action):
            yield from self._policy.on_keys(_lower(keys), self._held)
        if isinstance(action, Type):
            for character in sorted(set(action.text) if self._held else CONTROL_KEYS.keys() & set(action.text)):
                yield from self._policy.on_keys(_lower((key_for(character),)), self._held)
        if isinstance(action, SetClipboard):
            yield from self._policy.on_text(action.text)
        yield from self._on_line(*self._edited(action))

    def _on_pointer(self, action: Action, pointer: Point | None) -> Iterator[Finding]:
        if not self._policy.forbidden or not isinstance(action, PointerAction | Drag):
            return
        here = () if pointer is None else (pointer,)
        if path := (here + action.points if self._buttons else action.points or here):
            yield from self._policy.on_path(path)
        elif not isinstance(action, Scroll):
            yield Finding(
                "block", "The policy forbids some regions and the pointer's place is unknown, so give x and y"
            )

    def _on_line(self, line: Line, edit: _Edit) -> Iterator[Finding]:
        if edit == "none":
            return
        on_text = self._policy.on_text
        earlier = [finding for reading in self._line.readings() for finding in on_text(reading)]
        if edit == "enter":
            yield from (finding for finding in earlier if finding.level == "block" or self._changed_by_keys)
        known = {finding[:2] for finding in earlier}
        seen = set(on_text(self._clipboard)) if edit == "paste" else set()
        for age, reading in enumerate(line.readings()):
            for finding in on_text(reading):
                if edit == "key" and finding.what.endswith(NEVER_MEANT):
                    continue  # `rm -rf /` may be on its way to `rm -rf /tmp/x`; Enter will tell
                is_news = finding[:2] not in known or (age == 0 and edit in ("text", "paste"))
                submits = edit != "key" and finding.level == "block" and "\n" in reading
                if submits or (is_news and finding not in seen):
                    yield finding

    def _edited(self, action: Action) -> tuple[Line, _Edit]:
        """Return the line after the action, and how it got there."""
        line = self._line
        if isinstance(action, Type):
            if action.text.isspace() and action.text.strip(" \t"):
                return line.typed(action.text), "enter"
            return line.typed(action.text), "text" if len(action.text) > 1 else "key"
        if isinstance(action, Click | MouseDown | Drag):
            line = line.broken()
            if action.button == "middle" and self._clipboard:
                return line.typed(self._clipboard), "paste"
        edit: _Edit = "none"
        down = self._held | _lower(_keys(action))
        for key in _keys(action):
            if key in ("enter", "kpenter") or ("ctrl" in down and key in ("m", "j")):
                return line.typed("\n"), "enter"
            if (key == "v" and not down.isdisjoint(("ctrl", "super"))) or (key == "insert" and "shift" in down):
                return (line.typed(self._clipboard), "paste") if self._clipboard else (line.broken(), edit)
            if key not in MODIFIERS:
                line = line.pressed(key, down, action.repeat if isinstance(action, Press) else 1)
                edit = "key" if line.before + line.after != self._line.before + self._line.after else edit
        return line, edit


def _keys(action: Action) -> tuple[str, ...]:
    """Return the keys that the action brings down."""
    if isinstance(action, Press | KeyDown):
        return action.keys
    return action.hold if isinstance(action, Click | Move | Scroll | Drag) else ()


def _lower(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset(key.lower() for key in keys)
