"""Read a policy file. Whatever is not understood is an error: a rule that is silently skipped protects nobody."""

from collections.abc import Iterable
from pathlib import Path

import regex

from deskhand.core.documents import Node, read_document
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.exclusions import parse_exclusion
from deskhand.core.geometry import Rect
from deskhand.core.keys import parse_chord
from deskhand.safety.policy.labels import label_words
from deskhand.safety.policy.rules import Level, Policy, Region, Rule

MAX_ENTRIES = 1000
MAX_RULE_LENGTH = 1000

_LEVELS: tuple[Level, ...] = ("allow", "ask", "block")
_SECTIONS = ("version", *_LEVELS, "forbidden_regions", "masked_regions", "excluded_actions")
_KINDS = ("text", "pattern", "keys", "label")
_SIDES = ("x", "y", "width", "height")
# In an `allow`, a wildcard cannot reach a second path, a second command or a parent folder.
_ALLOWED_WILDCARD = r"(?:(?!\.\.)[^\s;&|<>`$(){}])*"


def load_policy(path: Path | None, excluded_actions: Iterable[str] = ()) -> Policy:
    """Return the built-in policy with the file's additions. Each of `excluded_actions` may be a list, with commas."""
    excluded = {parse_exclusion(name) for names in excluded_actions for name in names.split(",") if name.strip()}
    root = None if path is None else read_document(path)
    if root is None or root.value is None:
        return Policy(excluded=frozenset(excluded))
    version = root.mapping("a policy").get("version")
    if version and version.number("version") != 1:
        raise version.error(f"This Deskhand reads version 1 of the policy format, not {version.value}.")
    sections = root.mapping("a policy", _SECTIONS)

    def entries(name: str) -> list[Node]:
        return _one_or_many(sections[name]) if name in sections else []

    rules = [rule for level in _LEVELS for entry in entries(level) for rule in _rules(level, entry)]
    if len(rules) > MAX_ENTRIES:
        raise root.error(f"The policy has more rules than the limit of {MAX_ENTRIES}.")
    return Policy(
        masks=tuple(_region(entry).rect for entry in entries("masked_regions")),
        excluded=frozenset(excluded.union(map(_exclusion, entries("excluded_actions")))),
        rules=tuple(rules),
        forbidden=tuple(map(_region, entries("forbidden_regions"))),
    )


def _one_or_many(node: Node) -> list[Node]:
    if not isinstance(node.value, list):
        return [] if node.value is None else [node]
    if len(node.value) > MAX_ENTRIES:
        raise node.error(f"This list is longer than the limit of {MAX_ENTRIES}.")
    return node.value


def _exclusion(node: Node) -> str:
    name = node.text("an excluded action")
    try:
        return parse_exclusion(name)
    except UsageError as error:
        raise node.error(str(error)) from None


def _reason(fields: dict[str, Node]) -> str:
    return fields["reason"].text("reason") if "reason" in fields and fields["reason"].value is not None else ""


def _region(node: Node) -> Region:
    fields = node.mapping("a region, such as {x: 0, y: 0, width: 200, height: 40}", (*_SIDES, "reason"))
    if missing := [side for side in _SIDES if side not in fields]:
        raise node.error(f"This region has no {missing[0]}. Give x, y, width and height, in screen pixels.")
    rect = Rect(*(fields[side].integer(side) for side in _SIDES))
    if min(rect.x, rect.y) < 0 or min(rect.width, rect.height) < 1:
        raise node.error("A region needs x and y of 0 or more, and a width and height of 1 or more.")
    return Region(rect, _reason(fields))


def _rules(level: Level, node: Node) -> Iterable[Rule]:
    fields = node.mapping("a rule (such as `text: rm -rf build`)", (*_KINDS, "reason"))
    kinds = [kind for kind in _KINDS if kind in fields]
    if len(kinds) != 1:
        raise node.error("A rule needs exactly one of text, pattern, keys and label. Start each rule with `- `.")
    kind, reason = kinds[0], _reason(fields)
    if kind == "keys":  # as in a hotkey, a list is the keys of one chord
        return [Rule(level, fields[kind].line, reason, keys=_chord(fields[kind]))]
    rules = []
    for value in _one_or_many(fields[kind]) or [fields[kind]]:
        text = value.words(kind)
        if kind == "label" and "," in text and not value.quoted:
            raise value.error(f"Is {text[:60]!r} one label, or several? Put one in quotes, and several in [ ].")
        if not text.strip() or len(text) > MAX_RULE_LENGTH:
            raise value.error(f"A rule's {kind} needs between 1 and {MAX_RULE_LENGTH} characters.")
        if kind == "label":
            rules.append(Rule(level, value.line, reason, label=_label(value, text)))
        else:
            pattern = _pattern(value, text if kind == "pattern" else _wildcards(level, text))
            rules.append(Rule(level, value.line, reason, text=pattern))
    return rules


def _chord(node: Node) -> frozenset[str]:
    names = [key.text("keys") for key in _one_or_many(node) or [node]]
    if len(names) > 1 and any("+" in name[1:-1] for name in names):
        raise node.error("A rule takes one chord. Give each chord its own `- keys:` line.")
    try:
        return frozenset(key.lower() for key in parse_chord(names))
    except ActionError as error:
        raise node.error(str(error)) from None


def _wildcards(level: Level, text: str) -> str:
    wildcard = _ALLOWED_WILDCARD if level == "allow" else r"[^\n]*?"
    text = text.rstrip("; \n") if level == "allow" else text.strip("* ") or text
    return r"\s+".join(wildcard.join(map(regex.escape, word.split("*"))) for word in text.split())


def _pattern(node: Node, pattern: str) -> regex.Pattern[str]:
    if "\b" in pattern:
        raise node.error(r"Inside double quotes, \b is a backspace. Write \\b, or in YAML use single quotes.")
    try:
        return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise node.error(f"Not a regular expression: {error}. For plain text, use `text:`.") from None


def _label(node: Node, text: str) -> regex.Pattern[str]:
    """Return a pattern for whole words, with or without the spaces that OCR drops."""
    letters = label_words(text).replace(" ", "")
    if not letters or "*" in text:
        raise node.error("A label needs letters or digits, and takes no wildcard. Give the words on the control.")
    if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]", letters):  # written without spaces
        return regex.compile(" ?".join(letters))
    # A long word may run into the next ("Approverequest"); a short one is too often the start of another ("Payroll").
    end = r"(?:\b|(?!e?d|ing|ment|ation)(?=\w{3}))" if len(letters) > 5 else r"(?![^\W\d])"
    return regex.compile(rf"\b{' ?'.join(letters)}{end}")
