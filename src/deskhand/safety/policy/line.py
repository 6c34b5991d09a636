"""The line being typed, so that a command is judged whole however many actions it takes.

A click or Tab may move to another field, or may do nothing to a terminal's line. Both are kept in mind: the line has a
reading from each place where it may have started afresh.
"""

import re
from dataclasses import dataclass, replace
from typing import Self

from deskhand.core.keys import KEYPAD

_KEPT = 4000
_STARTS = 4
_UNFINISHED = re.compile(r"(?i)^\s*(drop|delete|truncate|alter|update|set)\b[^;]*$|[\\|`^]$")
_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?', strict=True))
_CHARACTERS = {"space": " ", **KEYPAD}
_READLINE = {"e": "end", "b": "left", "f": "right", "h": "backspace", "d": "delete"}


@dataclass(frozen=True)
class Line:
    before: str = ""
    after: str = ""
    """The text on each side of the caret."""
    starts: tuple[int, ...] = (0,)
    selected: bool = False
    """After ctrl+a, which a shell takes as Home. Anywhere else it selects `after`, which the next key replaces."""

    def readings(self) -> list[str]:
        """Return the ways to read the line.

        The first is what was typed since the last break. The others reach further back, and are cut short.
        """
        texts = [self.before[start:] + self.after for start in reversed(self.starts)]
        first, *others = [self.before[self.starts[-1] :], *texts] if self.selected else texts
        return [first, *(text if len(text) <= 2 * _KEPT else text[: 2 * _KEPT].rpartition(" ")[0] for text in others)]

    def typed(self, text: str) -> Self:
        """Return the line with this text added. Whole lines stay in it, to be judged, until `settled`."""
        erased, text = _without_backspaces(text.replace("\r\n", "\n").replace("\r", "\n"))
        line = self._cut(len(self.before) - erased)
        first, newline, rest = text.partition("\n")
        if newline:
            joined = line.before + first + line.after + newline
            alone = line.before[line.starts[-1] :] + first + newline if line.selected else ""
            return replace(line, before=joined + alone + rest, after="", selected=False)
        return replace(line, before=line.before + text)

    def settled(self) -> Self:
        """Return it without the lines that Enter has ended, unless the last of them goes on."""
        ended, newline, _ = self.before.rpartition("\n")
        line = self
        if newline:
            fresh = len(ended) + 1
            start = ended.rfind("\n") + 1
            goes_on = _UNFINISHED.search(ended[start:][-_KEPT:])
            kept = sorted({start, *(at for at in self.starts if at > start), fresh}) if goes_on else [fresh]
            line = replace(self, starts=tuple(kept[-_STARTS:]))
        drop = max(line.starts[0], len(line.before) - _KEPT)
        starts = tuple(sorted({max(0, start - drop) for start in line.starts}))
        return replace(line, before=line.before[drop:], after=line.after[:_KEPT], starts=starts)

    def broken(self) -> Self:
        """Return the line after something that may have moved the focus."""
        return replace(self, starts=tuple(sorted({*self.starts, len(self.before)}))[-_STARTS:])

    def pressed(self, key: str, down: frozenset[str], times: int) -> Self:
        """Return the line as a shell's editor leaves it after this key, with `down` held."""
        if "ctrl" in down and key in ("c", "u", "k", "w", "a", "backspace"):
            return self._controlled(key, times)
        if "ctrl" in down and key in _READLINE:
            key = _READLINE[key]
        elif not down.isdisjoint(("ctrl", "alt", "super")):
            return self.broken()
        caret = len(self.before)
        moves = {"left": caret - times, "right": caret + times, "home": 0, "end": caret + len(self.after)}
        if key in moves:
            return self._moved(moves[key])
        if key == "backspace":
            return self._cut(caret - times)
        if key == "delete":
            return replace(self, after=self.after[times:])
        if len(character := _CHARACTERS.get(key, key)) > 1:
            return self.broken()
        return self.typed((_SHIFTED.get(character, character.upper()) if "shift" in down else character) * times)

    def _controlled(self, key: str, times: int) -> Self:
        if key == "c":
            return type(self)()
        if key == "u":
            return self._cut(0)
        if key == "k":
            return replace(self, after="")
        if key == "a":
            return replace(self._moved(0), selected=True)
        words = self.before.rstrip().rsplit(None, times)
        return self._cut(len(words[0]) + 1 if len(words) > times else 0)

    def _cut(self, caret: int) -> Self:
        caret = max(0, caret)
        return replace(self, before=self.before[:caret], starts=tuple(sorted({min(at, caret) for at in self.starts})))

    def _moved(self, caret: int) -> Self:
        text, caret = self.before + self.after, max(0, caret)
        return replace(self._cut(caret), before=text[:caret], after=text[caret:], selected=False)


def _without_backspaces(text: str) -> tuple[int, str]:
    """Return how many earlier characters the text erases, and what is left of it."""
    if "\b" not in text:
        return 0, text
    erased = 0
    kept: list[str] = []
    for character in text:
        if character != "\b":
            kept.append(character)
        elif not kept:
            erased += 1
        elif kept[-1] != "\n":
            kept.pop()
    return erased, "".join(kept)
