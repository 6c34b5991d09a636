"""What a policy holds, and what it says of a text, a chord, a label or a place, each taken alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import regex

from deskhand.core.geometry import Point, Rect
from deskhand.core.text import one_line
from deskhand.safety.policy.chords import chord_effect, completes
from deskhand.safety.policy.commands import NEVER_MEANT, effects
from deskhand.safety.policy.labels import label_effect, label_words

Level = Literal["allow", "ask", "block"]

PATTERN_SECONDS = 1


@dataclass(frozen=True)
class Verdict:
    level: Literal["allow", "ask", "block", "excluded"]
    reason: str = ""
    """One plain sentence, for a person and for the model."""


class Finding(NamedTuple):
    level: Level
    what: str
    subject: str = ""
    """The command that does it."""

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.level, f"{self.what}: {one_line(self.subject, 160)}" if self.subject else f"{self.what}.")


@dataclass(frozen=True)
class Rule:
    """One entry of a policy file. Exactly one of `text`, `keys` and `label` is set."""

    level: Level
    line: int
    reason: str = ""
    text: regex.Pattern[str] | None = None
    keys: frozenset[str] | None = None
    label: regex.Pattern[str] | None = None

    def finding(self, thing: str) -> Finding:
        does = "forbids" if self.level == "block" else "asks about"
        return Finding(self.level, f"Line {self.line} of the policy {does} {thing}{_because(self.reason)}")


@dataclass(frozen=True)
class Region:
    rect: Rect
    reason: str = ""

    def crossed(self, start: Point, end: Point) -> bool:
        """Return whether the straight line between two pixels touches it."""
        enters, leaves = 0.0, 1.0
        for origin, target, low, high in (
            (start.x, end.x, self.rect.x, self.rect.right),
            (start.y, end.y, self.rect.y, self.rect.bottom),
        ):
            if max(origin, target) < low or min(origin, target) >= high:
                return False
            if origin != target:
                near, far = sorted((2 * (edge - origin) - 1) / (2 * (target - origin)) for edge in (low, high))
                enters, leaves = max(enters, near), min(leaves, far)
        return enters <= leaves


@dataclass(frozen=True)
class Policy:
    """The built-in rules, and what a policy file adds. An `allow` lifts a built-in `ask`, and nothing else."""

    masks: tuple[Rect, ...] = ()
    excluded: frozenset[str] = frozenset()
    rules: tuple[Rule, ...] = ()
    forbidden: tuple[Region, ...] = ()

    def on_text(self, text: str) -> Iterator[Finding]:
        if not text.strip():
            return
        allowed = []
        for rule in self.rules:
            if rule.text and rule.level == "allow":
                allowed.append(rule.text)
            elif rule.text:
                try:
                    if rule.text.search(text, timeout=PATTERN_SECONDS):
                        yield rule.finding("this text")
                except TimeoutError:
                    yield rule.finding("this text, because its pattern took too long to rule it out")
        lines: dict[int, bool] = {}
        for what, span in effects(text):
            subject = text[span].strip(" \t\n;")
            if what in NEVER_MEANT:
                yield Finding("block", f"The text {what}", subject)
                continue
            if allowed and (start := text.rfind("\n", 0, span.start) + 1) not in lines:
                lines[start] = _allows(allowed, text[start : (text + "\n").find("\n", span.stop - 1)])
            if not (allowed and (lines[start] or _allows(allowed, subject))):
                yield Finding("ask", f"The text {what}", subject)

    def on_keys(self, pressed: frozenset[str], held: frozenset[str]) -> Iterator[Finding]:
        down = pressed | held
        chord = "+".join(
            sorted(down, key=lambda key: (key not in ("ctrl", "alt", "shift", "super"), key != "ctrl", key))
        )
        for rule in self.rules:
            if rule.keys and rule.level != "allow" and completes(rule.keys, pressed, held):
                yield rule.finding(f"pressing {chord}")
        effect = chord_effect(pressed, held)
        if effect and not any(rule.level == "allow" and rule.keys == down for rule in self.rules):
            yield Finding("ask", f"Pressing {chord} {effect}")

    def on_label(self, label: str) -> Iterator[Finding]:
        words, shown = label_words(label), f'"{one_line(label.strip(), 80)}"'
        for rule in self.rules:
            if rule.label and rule.level != "allow" and rule.label.search(words):
                yield rule.finding(f"clicking {shown}")
        allowed = any(rule.level == "allow" and rule.label and rule.label.fullmatch(words) for rule in self.rules)
        if not allowed and (effect := label_effect(label)):
            yield Finding("ask", f"Clicking {shown} probably {effect}")

    def on_path(self, path: tuple[Point, ...]) -> Iterator[Finding]:
        for region in self.forbidden:
            if any(map(region.crossed, path, path[1:] or path)):
                yield Finding("block", f"The policy keeps the pointer out of {region.rect}{_because(region.reason)}")


def _because(reason: str) -> str:
    return f" ({one_line(reason.strip().rstrip('.'), 300)})" if reason else ""


def _allows(patterns: list[regex.Pattern[str]], command: str) -> bool:
    try:
        return any(pattern.fullmatch(command.strip(" \t\n;"), timeout=PATTERN_SECONDS) for pattern in patterns)
    except TimeoutError:
        return False
