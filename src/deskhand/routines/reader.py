"""From a document's values to steps. Whatever is wrong is named with its line, before anything is sent."""

import contextlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from deskhand.control.commands import COMMANDS
from deskhand.core.actions import MAX_SECONDS
from deskhand.core.documents import DocumentError, Node, suggest
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Cursor
from deskhand.locators.choices import menu_path
from deskhand.locators.pictures import Picture
from deskhand.routines import template
from deskhand.routines.flow import KINDS, Call, Case, Condition, Interruption
from deskhand.routines.forms import ON_SCREEN, Expect, Target, keys_of
from deskhand.routines.params import Param
from deskhand.routines.steps import Await, Method, Pointer, Read, RoutineStep
from deskhand.screen import parts

MAX_STEPS = 10_000
MAX_DEPTH = 12
MAX_WORDS = 500
MAX_WILDCARDS = 12
MAX_MENU_ITEMS = 8

TARGET_KINDS = (*parts.KINDS, "text", "word", "canvas")
SPELLINGS = {"s": "screenshot", "sleep": "wait", "wait_for": "expect"}
REMARKS = ("note", "name", "description", "comment")
SCROLL_KEYS = ("amount", "axis", "x", "y", "target")
_WORDS = ("key", "keys", "hold")
_OTHER_SPELLINGS = {"neighbors": "neighbours", "as": "into", "move_duration": "moveDuration"}

T = TypeVar("T")


def method_keys(command: str) -> list[str]:
    """Return the parameters of the JSON-RPC method of that name, if there is one."""
    return [each.alias or key for key, each in COMMANDS[command].model_fields.items()] if command in COMMANDS else []


def beside_target(kind: type[RoutineStep]) -> list[str]:
    """Return the keys of a target that may also stand beside it."""
    return ["near", "row", "within", *["label"] * (kind is Read)] if "target" in keys_of(kind) else []


def entries(node: Node, what: str, keys: Collection[str]) -> dict[str, Node]:
    """Return a mapping whose keys may be in any letter case."""
    known = {a: b for a, b in _OTHER_SPELLINGS.items() if b in keys} | {key.lower(): key for key in keys}
    found = {}
    for key, value in node.mapping(what).items():
        if not (name := known.get(key.strip().lower())):
            raise node.error(f"Unknown key {key[:60]!r} in {what}. {suggest(key, keys)}", key)
        if name in found:
            raise node.error(f"{name!r} is in {what} twice. Keep one of them.", key)
        found[name] = value
    return found


class Reader:
    """Reads steps: each `Form` by the method of its name, from a node and the words for it in an error."""

    def __init__(self, picture: Callable[[str], Picture], call: Callable[[str], object]) -> None:
        self._picture, self._call = picture, call
        self._at, self._counted = Cursor(), 0
        """The step that is being read, and how many steps have been found within it."""

    def section(self, node: Node, at: Cursor) -> tuple[RoutineStep, ...]:
        self._at, self._counted = at, 0
        return self.steps(node, f"the {at.section}")

    def step(self, node: Node, at: Cursor) -> RoutineStep:
        self._at, self._counted = at, 0
        return self._step(node, str(at).lower())

    def interruptions(self, node: Node) -> tuple[Interruption, ...]:
        found = []
        for number, each in enumerate(node.sequence("the interruptions"), 1):
            self._at, self._counted = Cursor(section="interruption", path=(number,)), 0
            found.append(self._mapping(Interruption, each, f"interruption {number}"))
        return tuple(found)

    def param(self, node: Node, what: str) -> Param:
        if isinstance(node.value, dict):
            return self._mapping(Param, node, what)
        return Param(None if node.value is None else self.text(node, f"the default of {what}"))

    def steps(self, node: Node, what: str) -> tuple[RoutineStep, ...]:
        if len(nodes := node.sequence(what)) > MAX_STEPS:
            raise node.error(f"There are {len(nodes):,} steps, which is past the limit of {MAX_STEPS:,}.")
        at, counted, found = self._at, self._counted, []
        if len(at.path) >= MAX_DEPTH:
            raise node.error(f"Steps are nested deeper than the limit of {MAX_DEPTH}.")
        for number, each in enumerate(nodes, counted + 1):
            self._at, self._counted = at.down(number), 0
            found.append(self._step(each, str(self._at).lower()))
        self._at, self._counted = at, counted + len(nodes)
        return tuple(found)

    def _step(self, node: Node, what: str) -> RoutineStep:
        command = _command(node, what)
        kind, what = KINDS[command], f"{what} ({command})"
        own = [key for key in keys_of(kind) if (kind, key) != (Await, "expect")]
        keys = [*method_keys(command), *(ON_SCREEN if kind is Await else ()), *own, *beside_target(kind)]
        fields = entries(node, what, ["command", *keys, *REMARKS])
        step = self._command(command, {key: fields[key] for key in fields if key in keys}, node, what)
        if isinstance(step, Call):
            return replace(step, called=self._outside(self._call, fields["routine"], what))
        return _valid(step, node, what)

    def _command(self, command: str, fields: dict[str, Node], node: Node, what: str) -> RoutineStep:
        kind = KINDS[command]
        fields = {key: value for key, value in fields.items() if value.value is not None or key in ("text", "target")}
        given: dict[str, Any] = {"command": command, "line": node.line, "column": node.column}
        beside = {key: fields.pop(key) for key in beside_target(kind) if key in fields}
        if "target" in fields or beside:
            target = fields.pop("target", None) or Node({}, node.source, node.line)
            given["target"] = self.target(target, what, beside, getattr(kind, "bare", "text"))
        if kind is Await and (fields.keys() - {"timeout"} or "target" not in given):
            expected = {key: fields.pop(key) for key in ON_SCREEN if key in fields}
            given["expect"] = self.expect(replace(node, value=expected), what)
        if kind is Read and "target" in given and "into" not in fields:
            given["into"] = given["target"].label.strip(" :")
        if issubclass(kind, Method):
            keys = [key for key in fields if key in method_keys(command)]
            given["params"] = {key: _value(fields.pop(key), f"{key} in {what}", key) for key in keys}
        return self._build(kind, fields, node, what, **given)

    def _build(self, kind: type[T], fields: Mapping[str, Node], node: Node, what: str, **given: Any) -> T:
        for name, key in keys_of(kind).items():  # in the class's order, which is that of the steps' numbers
            if name in fields:
                given[key.field] = getattr(self, key.form.name)(fields[name], f"{name} in {what}")
            if key.required and given.get(key.field) in (None, ()):
                raise node.error(f"{what[0].upper()}{what[1:]} needs its `{name}`.")
        return kind(**given)

    def _mapping(self, kind: type[T], node: Node, what: str) -> T:
        fields = entries(node, what, [*keys_of(kind), "note"])
        nullable = {name for name, key in keys_of(kind).items() if key.form.name == "steps" or name == "default"}
        fields = {key: value for key, value in fields.items() if value.value is not None or key not in nullable}
        return _valid(self._build(kind, fields, node, what), node, what)

    def _outside(self, fetch: Callable[[str], T], node: Node, what: str) -> T:
        try:
            return fetch(node.text(what))
        except DocumentError:
            raise
        except UsageError as error:
            raise node.error(f"For {what}: {error}") from None

    def target(self, node: Node, what: str, beside: Mapping[str, Node] | None = None, bare: str = "text") -> Target:
        what = f"the target of {what}"
        fields = entries(node, what, keys_of(Target)) if isinstance(node.value, dict) else {bare: node}
        target = self._build(Target, {**fields, **(beside or {})}, node, what)
        if not (
            target.text
            or target.label
            or target.kind
            or target.image
            or target.tooltip
            or (target.within and "table" in what)
        ):
            raise node.error(f"Say what {what} is, with `text`, `label`, `kind` or `image`.")
        if target.text and target.label:
            raise node.error(f"In {what}, give either `text` (what it says) or `label` (the caption beside it).")
        return target

    def expect(self, node: Node, what: str) -> Expect:
        fields = entries(node, what, keys_of(Expect)) if isinstance(node.value, dict) else {"text": node}
        if (expect := self._build(Expect, fields, node, what)) == Expect():
            raise node.error(f"Say what is expected, as in `text: Saved`, for {what}.")
        return expect

    def condition(self, node: Node, what: str) -> Condition:
        if not isinstance(node.value, dict):
            return Condition(text=self.phrases(node, what))
        return self._mapping(Condition, node, what)

    def cases(self, node: Node, what: str) -> tuple[Case, ...]:
        return tuple(self._mapping(Case, each, f"one of the {what}") for each in node.sequence(what))

    def arguments(self, node: Node, what: str) -> tuple[tuple[str, str], ...]:
        return tuple((name, value.words(f"{name} of {what}")) for name, value in node.mapping(what).items())

    def scroll(self, node: Node, what: str) -> RoutineStep:
        if isinstance(node.value, dict):
            return self._command("scroll", entries(node, what, SCROLL_KEYS), node, what)
        if (way := node.text(what).lower()) not in ("up", "down"):
            raise node.error(f"Expected up, down or a mapping for {what}.")
        return Pointer(command="scroll", params={"amount": 3 if way == "up" else -3})

    def image(self, node: Node, what: str) -> Picture:
        return self._outside(self._picture, node, what)

    def text(self, node: Node, what: str) -> str:
        if template.secret_names(text := node.words(what)):
            raise node.error(f"A secret can only be typed, so it cannot be {what}.")
        return text

    def texts(self, node: Node, what: str) -> tuple[str, ...]:
        return tuple(self.text(each, what) for each in node.sequence(what))

    def phrase(self, node: Node, what: str) -> str:
        text = self.text(node, what).strip()
        if not text or len(text) > MAX_WORDS or text.count("*") + text.count("#") > MAX_WILDCARDS:
            raise node.error(
                f"{what.capitalize()} must be 1 to {MAX_WORDS} characters, at most {MAX_WILDCARDS} of them * or #."
            )
        return text

    def phrases(self, node: Node, what: str) -> tuple[str, ...]:
        return tuple(self.phrase(each, what) for each in (node.value if isinstance(node.value, list) else [node]))

    def menu(self, node: Node, what: str) -> tuple[str, ...]:
        path = self.phrases(node, what)
        items = path if isinstance(node.value, list) else tuple(menu_path(path[0]))
        if not items or not all(items) or len(items) > MAX_MENU_ITEMS:
            raise node.error(f"The {what} must be 1 to {MAX_MENU_ITEMS} items, with `>` between them.")
        return items

    def name(self, node: Node, what: str) -> str:
        if not template.NAME.fullmatch(name := node.text(what).removeprefix("{{").removesuffix("}}").strip()):
            raise node.error(f"For {what}, name the value in letters, digits and `_`, as in `total`.")
        return name

    def kind(self, node: Node, what: str) -> str:
        return _one_of(node, what, TARGET_KINDS)

    def decimal(self, node: Node, what: str) -> str:
        return _one_of(node, what, (".", ","))

    def flag(self, node: Node, what: str) -> bool:
        return node.boolean(what)

    def count(self, node: Node, what: str) -> int:
        if (number := node.integer(what)) < 1:
            raise node.error(f"{what.capitalize()} counts from 1.")
        return number

    def seconds(self, node: Node, what: str) -> float:
        if not 0 <= (value := node.number(what)) <= MAX_SECONDS:
            raise node.error(f"{what.capitalize()} must be from 0 to {MAX_SECONDS} seconds.")
        return value

    def place(self, node: Node, what: str) -> Rect:
        return Rect(*_pixels(node, what, Rect._fields))

    def offset(self, node: Node, what: str) -> Point:
        return Point(*_pixels(node, what, ("right", "down")))

    def region(self, node: Node, what: str) -> Rect:
        if isinstance(node.value, dict):
            sides = entries(node, what, Rect._fields)
            node = replace(node, value=[sides[side] for side in Rect._fields if side in sides])
        if min((region := self.place(node, what))[2:]) < 1:
            raise node.error(f"The {what} needs a width and a height of 1 or more.")
        return region


def _valid(thing: T, node: Node, what: str) -> T:
    try:
        getattr(thing, "validate", bool)()
    except ActionError as error:
        raise node.error(f"In {what}: {error}") from None
    return thing


def _one_of(node: Node, what: str, choices: Collection[str]) -> str:
    if (word := node.text(what).lower()) not in choices:
        raise node.error(f"Unknown {what}: {word[:60]!r}. {suggest(word, choices)}")
    return word


def _command(node: Node, what: str) -> str:
    known = [*KINDS, *SPELLINGS]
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
    """Return a node's value.

    Words keep their characters; whatever else looks like a number is one, in quotes or not.
    """
    if key == "text":
        return node.words(what)
    if isinstance(node.value, list):
        return [_value(item, what, key) for item in node.value]
    if isinstance(node.value, dict):
        return {name: _value(item, what, name) for name, item in entries(node, what, Rect._fields).items()}
    if key in _WORDS:
        return node.text(what)
    with contextlib.suppress(DocumentError):
        number = node.number(what)
        return int(number) if number.is_integer() else number
    return node.value


def _pixels(node: Node, what: str, meaning: Collection[str]) -> list[int]:
    numbers = [item.integer(what) for item in node.sequence(what)]
    if len(numbers) != len(meaning) or any(abs(number) > 100_000 for number in numbers):
        raise node.error(f"Expected [{', '.join(meaning)}] in pixels for {what}.")
    return numbers
