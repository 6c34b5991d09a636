"""From a document's values to steps. Whatever is wrong is named with its line, before anything is sent."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from deskhand.control.commands import COMMANDS
from deskhand.core.actions import MAX_SECONDS
from deskhand.core.documents import DocumentError, Node, suggest
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.geometry import Point, Rect
from deskhand.locators.choices import menu_path
from deskhand.locators.pictures import Picture
from deskhand.routines import template
from deskhand.routines.steps import KINDS, VERBS, Expect, Step, Target

MAX_WORDS = 500
MAX_WILDCARDS = 12
MAX_MENU_ITEMS = 8

SPELLINGS = {"s": "screenshot", "sleep": "wait", "wait_for": "expect"}
REMARKS = ("note", "name", "description", "comment")
TARGET_KEYS = ("text", "label", "kind", "row", "near", "within", "neighbours", "nth", "of", "image", "at", "offset")
EXPECT_KEYS = ("text", "line", "gone", "order", "image", "change", "checked", "typed", "value")
_AIMED = ("click", "move", "scroll", "drag", "type", "mouse_down", "mouse_up", "read", *VERBS)
_WORDS = ("text", "option", "key", "keys", "hold")
_OTHER_SPELLINGS = {"neighbors": "neighbours", "as": "into", "move_duration": "moveDuration"}


def step_keys(command: str) -> list[str]:
    """The keys that a step of this command may have, other than `command` and remarks."""
    if command == "expect":
        return [*EXPECT_KEYS[:5], "target", "timeout"]
    own = [each.alias or key for key, each in COMMANDS[command].model_fields.items()] if command in COMMANDS else []
    extra = {"screenshot": ["path"], "drag": ["to"], "read": ["label", "into"], "clipboard": ["into"]}.get(command, [])
    extra = {"select": ["option"], "menu": ["path"]}.get(command, extra)
    aiming = ["target", "near", "row", "within", "scroll", *(["optional"] if command != "read" else [])]
    return [*own, *extra, *(aiming if command in _AIMED else []), "expect", "timeout"]


def entries(node: Node, what: str, keys: Collection[str]) -> dict[str, Node]:
    """A mapping whose keys may be in any letter case."""
    known = {key.lower(): key for key in keys} | {a: b for a, b in _OTHER_SPELLINGS.items() if b in keys}
    found = {}
    for key, value in node.mapping(what).items():
        if not (name := known.get(key.strip().lower())):
            raise node.error(f"Unknown key {key[:60]!r} in {what}. {suggest(key, keys)}", key)
        if name in found:
            raise node.error(f"{name!r} is in {what} twice. Keep one of them.", key)
        found[name] = value
    return found


class StepReader:
    def __init__(self, picture: Callable[[str], Picture]) -> None:
        self._picture = picture

    def step(self, node: Node, number: int) -> Step:
        what = f"step {number}"
        command = _command(node, what)
        what = f"{what} ({command})"
        fields = entries(node, what, ["command", *step_keys(command), *REMARKS])
        fields = {key: value for key, value in fields.items() if key not in ("command", *REMARKS)}
        step = self._step(command, fields, node, what)
        try:
            step.check_shape()
        except ActionError as error:
            raise node.error(f"In {what}: {error}") from None
        return step

    def _step(self, command: str, fields: dict[str, Node], node: Node, what: str) -> Step:
        fields = {key: value for key, value in fields.items() if value.value is not None or key in ("text", "target")}
        step = Step(command, line=node.line)
        if wait := fields.pop("timeout", None):
            step = replace(step, timeout=seconds(wait, f"timeout in {what}"))
        if command == "expect":
            target = self._target(fields.pop("target"), what, {}) if "target" in fields else None
            expect = self._expect(fields, node, what) if fields or not target else None
            return replace(step, target=target, expect=expect)
        if expected := fields.pop("expect", None):
            is_mapping = isinstance(expected.value, dict)
            parts = entries(expected, f"expect in {what}", EXPECT_KEYS) if is_mapping else {"text": expected}
            step = replace(step, expect=self._expect(parts, expected, what))
        step = self._aim(step, fields, node, what)
        if command in VERBS:
            return self._verb(step, fields, node, what)
        if step.expect and step.expect.value is not None and not (step.target and command == "type"):
            raise node.error(f"In {what}, `value` is for a `type` step with a `target`.")
        if path := fields.pop("path", None):
            step = replace(step, path=path.text(f"path in {what}"))
        if into := fields.pop("into", None):
            step = replace(step, into=into.text(f"into in {what}"))
        elif command == "read" and step.target:
            step = replace(step, into=step.target.label.strip(" :"))
        if (step.into or command == "read") and not template.NAME.fullmatch(step.into):
            raise node.error(f"In {what}, name the value in letters, digits and `_`, as in `into: total`.")
        if step.expect and step.expect.checked is not None and not (step.target and command == "click"):
            raise node.error(f"In {what}, `checked` needs a click on a `target`.")
        if step.expect and step.expect.typed and command != "type":
            raise node.error(f"In {what}, `typed` is only for a `type` step.")
        params = {key: _value(value, f"{key} in {what}", key) for key, value in fields.items()}
        return replace(step, params=params)

    def _verb(self, step: Step, fields: dict[str, Node], node: Node, what: str) -> Step:
        needed = {"select": "option", "menu": "path"}.get(step.command)
        if needed and needed not in fields:
            raise node.error(f"{what.capitalize()} needs its `{needed}`.")
        if step.command != "menu" and not step.target:
            raise node.error(f"{what.capitalize()} needs a `target`.")
        if step.expect and (step.expect.checked, step.expect.typed, step.expect.value) != (None, None, None):
            raise node.error(
                f"{what.capitalize()} proves its own effect, so it takes no `checked`, `typed` or `value`."
            )
        if step.command == "menu":
            path = _phrases(fields["path"], f"path in {what}")
            items = list(path) if isinstance(fields["path"].value, list) else menu_path(path[0])
            if not items or not all(items) or len(items) > MAX_MENU_ITEMS:
                raise fields["path"].error(
                    f"The path in {what} must be 1 to {MAX_MENU_ITEMS} items, with `>` between them."
                )
            return replace(step, params={"path": items})
        return replace(step, params={"option": _phrase(fields["option"], f"option in {what}")} if needed else {})

    def _aim(self, step: Step, fields: dict[str, Node], node: Node, what: str) -> Step:
        """Takes from `fields` all that says where the step goes."""
        beside: dict[str, Node] = {key: fields.pop(key) for key in ("near", "row", "within", "label") if key in fields}
        if "to" in fields:
            if "end" in fields:
                raise node.error(f"In {what}, give either `to` or `end`.")
            step = replace(step, to=self._target(fields.pop("to"), what, {}))
        if "target" not in fields and "label" not in beside:
            if beside or fields.keys() & {"scroll", "optional"} or step.command == "read":
                raise node.error(f"{what.capitalize()} needs a `target`.")
            return step
        if fields.keys() & {"x", "y", "start"}:
            raise node.error(f"In {what}, give either a `target` or a point, not both.")
        given = fields.pop("target", None) or Node({}, node.source, node.line)
        target = self._target(given, what, beside, "label" if step.command in ("type", "read", "select") else "text")
        if step.command == "read" and not target.label:
            raise given.error(f"In {what}, say what to read with `label`.")
        scroll = self._scroll(fields.pop("scroll"), f"scroll in {what}") if "scroll" in fields else None
        optional = "optional" in fields and fields.pop("optional").boolean(f"optional in {what}")
        return replace(step, target=target, scroll=scroll, optional=optional)

    def _scroll(self, node: Node, what: str) -> Step:
        if isinstance(node.value, dict):
            keys = ("amount", "axis", "x", "y", "target")
            return self._step("scroll", entries(node, what, keys), node, what)
        if (way := node.text(what).lower()) not in ("up", "down"):
            raise node.error(f"Expected up, down or a mapping for {what}.")
        return Step("scroll", {"amount": 3 if way == "up" else -3}, line=node.line)

    def _target(self, node: Node, step: str, beside: Mapping[str, Node], plain: str = "text") -> Target:
        what = f"the target of {step}"
        if isinstance(node.value, dict):
            fields = entries(node, what, TARGET_KEYS) | dict(beside)
        else:
            fields = {plain: node, **beside}
        parts: dict[str, Any] = {}
        for key, value in fields.items():
            parts[key] = self._part(key, value, f"{key} in {what}")
        target = Target(**parts)
        if not (target.text or target.label or target.kind or target.image):
            raise node.error(f"Say what {what} is, with `text`, `label`, `kind` or `image`.")
        if target.text and target.label:
            raise node.error(f"In {what}, give either `text` (what it says) or `label` (the caption beside it).")
        return target

    def _part(self, key: str, node: Node, what: str) -> object:
        match key:
            case "image":
                return self._image(node, what)
            case "neighbours":
                return _phrases(node, what)
            case "at":
                return Rect(*_integers(node, what, "x, y, width, height"))
            case "offset":
                return Point(*_integers(node, what, "right, down"))
            case "nth" | "of":
                if (number := node.integer(what)) < 1:
                    raise node.error(f"{what.capitalize()} counts from 1.")
                return number
            case "kind":
                if (kind := node.text(what).lower()) not in KINDS:
                    raise node.error(f"Unknown {what}: {kind[:60]!r}. {suggest(kind, KINDS)}")
                return kind
        return _phrase(node, what)

    def _expect(self, fields: Mapping[str, Node], node: Node, step: str) -> Expect:
        parts: dict[str, Any] = {}
        for key, value in fields.items():
            what = f"{key} in what {step} expects"
            if key in ("change", "checked", "typed"):
                parts[key] = value.boolean(what)
            elif key == "value":
                parts[key] = value.text(what)
                if template.secret_names(parts[key]):
                    raise value.error(f"A secret can only be typed, so it cannot be {what}.")
            else:
                parts[key] = self._image(value, what) if key == "image" else _phrases(value, what)
        if (expect := Expect(**parts)) == Expect():
            raise node.error(f"Say what {step} expects, as in `text: Saved`.")
        return expect

    def _image(self, node: Node, what: str) -> Picture:
        try:
            return self._picture(node.text(what))
        except DocumentError:
            raise
        except UsageError as error:
            raise node.error(f"For {what}: {error}") from None


def seconds(node: Node, what: str) -> float:
    if not 0 <= (value := node.number(what)) <= MAX_SECONDS:
        raise node.error(f"{what.capitalize()} must be from 0 to {MAX_SECONDS} seconds.")
    return value


def _command(node: Node, what: str) -> str:
    known = [*COMMANDS, "expect", "read", *VERBS, *SPELLINGS]
    fields = {key.strip().lower(): value for key, value in node.mapping(what).items()}
    if "command" not in fields:
        meant = next((key for key in fields if key in known), "click")
        raise node.error(f"{what.capitalize()} has no `command`. Write it as `command: {meant}`.")
    written = fields["command"].text(f"the command of {what}")
    name = written.strip().lower().replace("-", "_").replace(" ", "_")
    if name not in known:
        raise fields["command"].error(f"Unknown command {written[:60]!r} in {what}. {suggest(name, known)}")
    waits_for_text = SPELLINGS.get(name, name) == "wait" and fields.keys() & {"text", "gone", "target"}
    return "expect" if waits_for_text else SPELLINGS.get(name, name)


def _value(node: Node, what: str, key: str) -> object:
    """Words keep their characters; whatever else looks like a number is one, in quotes or not."""
    if key == "text":
        return node.text(what)
    if isinstance(node.value, list):
        return [_value(item, what, key) for item in node.value]
    if isinstance(node.value, dict):
        sides = entries(node, what, ("x", "y", "width", "height"))
        return {name: _value(item, what, name) for name, item in sides.items()}
    if key in _WORDS:
        return node.text(what)
    with contextlib.suppress(DocumentError):
        number = node.number(what)
        return int(number) if number.is_integer() else number
    return node.value


def _phrase(node: Node, what: str) -> str:
    text = node.text(what).strip()
    if not text or len(text) > MAX_WORDS or text.count("*") + text.count("#") > MAX_WILDCARDS:
        raise node.error(
            f"{what.capitalize()} must be 1 to {MAX_WORDS} characters, at most {MAX_WILDCARDS} of them * or #."
        )
    if template.secret_names(text):
        raise node.error(f"A secret can only be typed, so it cannot be {what}.")
    return text


def _phrases(node: Node, what: str) -> tuple[str, ...]:
    return tuple(_phrase(each, what) for each in (node.value if isinstance(node.value, list) else [node]))


def _integers(node: Node, what: str, meaning: str) -> list[int]:
    numbers = [item.integer(what) for item in node.sequence(what)]
    if len(numbers) != meaning.count(",") + 1 or any(abs(number) > 100_000 for number in numbers):
        raise node.error(f"Expected [{meaning}] in pixels for {what}.")
    return numbers
