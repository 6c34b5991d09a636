"""A routine's text as a tree for the page. A step that is wrong keeps its place, with the reason beside it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from deskhand.core.documents import Node
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Cursor, Section
from deskhand.routines import flow
from deskhand.routines.forms import Expect, Target, keys_of
from deskhand.routines.reader import TARGET_KINDS, Reader, method_keys
from deskhand.routines.steps import Await, RoutineStep

Path = tuple[str | int, ...]

_NESTED: dict[str, type] = {"target": Target, "expect": Expect, "condition": flow.Condition}
_EDITED = ("text", "phrase", "phrases", "name", "menu", "kind", "flag", "count", "seconds", *_NESTED)
_NUMBERS = ("x", "y", "clicks", "amount", "repeat", "seconds", "duration", "interval")
_LEFT_TO_TEXT = ("settle", "start", "end", "via", "region", "moveDuration", "neighbours", "order", "change", "decimal")


@dataclass
class StepNode:
    path: Path
    at: Cursor
    node: Node
    step: RoutineStep | None = None
    """Without the steps within it."""
    problem: str = ""
    blocks: "list[Block]" = field(default_factory=list)

    def walk(self) -> "Iterator[StepNode]":
        yield self
        for block in self.blocks:
            for each in block.steps:
                yield from each.walk()

    def as_json(self) -> dict[str, Any]:
        data = self.node.plain()
        command = self.step.command if self.step else str(_key(self.node, "command")[1].value or "")
        expect = None if isinstance(self.step, Await) else getattr(self.step, "expect", None)
        return {
            "path": self.path, "number": self.at.number, "section": self.at.section, "command": command, "data": data,
            "text": self.step.describe({}) if self.step else command, "problem": self.problem,
            "expects": expect and expect.describe(), "blocks": [block.as_json() for block in self.blocks],
        }  # fmt: skip


@dataclass
class Block:
    heading: str
    path: Path
    steps: list[StepNode]

    def as_json(self) -> dict[str, Any]:
        return {"heading": self.heading, "path": self.path, "steps": [each.as_json() for each in self.steps]}


def sections(root: Node, reader: Reader) -> list[Block]:
    """Return a routine's lists of steps, whether or not the file has them yet."""
    if not isinstance(root.value, dict):
        return [_block("Steps", (), root, Cursor(), 1, reader)]
    names: tuple[Section, ...] = ("setup", "steps", "cleanup")
    keys = [_key(root, "actions" if name == "steps" and _key(root, "actions")[1].value else name) for name in names]
    found = [
        _block(name.capitalize(), (key,), node, Cursor(section=name), 1, reader)
        for name, (key, node) in zip(names, keys, strict=True)
    ]
    key, interruptions = _key(root, "interruptions")
    for index, each in enumerate(_items(interruptions)):
        (own, steps), at = _key(each, "steps"), Cursor(section="interruption", path=(index + 1,))
        heading = f"Interruption {index + 1}: {_condition(each, reader)}"
        found.append(_block(heading, (key, index, own), steps, at, 1, reader))
    return found


def forms() -> dict[str, Any]:
    """Return the keys that the page has a field for: those of each command, and of the forms that have keys."""
    commands = {}
    for command, kind in flow.KINDS.items():
        own = [_field(key, "number" if key in _NUMBERS else "text") for key in method_keys(command)]
        fields = [*own, *_fields(Expect)[:3]] if kind is Await else own
        fields += [each for each in _fields(kind) if (kind, each["key"]) != (Await, "expect")]
        fields = [each for each in fields if each["key"] not in _LEFT_TO_TEXT]
        commands[command] = {"fields": fields, "bare": getattr(kind, "bare", "text")}
    return {"commands": commands, "kinds": TARGET_KINDS, **{name: _fields(kind) for name, kind in _NESTED.items()}}


def _fields(kind: type) -> list[dict[str, str]]:
    keys = keys_of(kind).items()
    return [_field(name, *key.form) for name, key in keys if key.form.name in _EDITED and name not in _LEFT_TO_TEXT]


def _field(key: str, form: str, about: str = "") -> dict[str, str]:
    return {"key": key, "form": form, "about": about}


def _block(heading: str, path: Path, node: Node, at: Cursor, first: int, reader: Reader) -> Block:
    steps = [_step((*path, index), at.down(first + index), each, reader) for index, each in enumerate(_items(node))]
    return Block(heading, path, steps)


def _step(path: Path, at: Cursor, node: Node, reader: Reader) -> StepNode:
    made, inner = StepNode(path, at, node), list(_inner_lists(node, reader))
    for heading, way, steps in inner:
        first = 1 + sum(len(block.steps) for block in made.blocks)
        made.blocks.append(_block(heading, (*path, *way), steps, at, first, reader))
    try:
        made.step = reader.step(_hollowed(node) if inner else node, at)
    except UsageError as error:
        made.problem = str(error).partition(": ")[2]
    return made


def _inner_lists(node: Node, reader: Reader) -> Iterator[tuple[str, Path, Node]]:
    kind = flow.KINDS.get(str(_key(node, "command")[1].value).strip().lower())
    for name, key in keys_of(kind).items() if kind else ():
        own, value = _key(node, name)
        if key.form.name == "steps":
            yield "" if name == "steps" else name, (own,), value
        for index, case in enumerate(_items(value) if key.form.name == "cases" else ()):
            then, steps = _key(case, "then")
            yield f"when {_condition(case, reader)}", (own, index, then), steps


def _hollowed(node: Node) -> Node:
    """Return a step with a stand-in for each step within it, whose faults are its own."""
    ping = replace(node, value={"command": replace(node, value="ping")})

    def hollow(key: str, value: Node) -> Node:
        inner = [_hollowed(each) if key == "cases" else ping for each in _items(value)]
        return replace(value, value=inner) if inner and key in ("then", "else", "steps", "cases") else value

    pairs = node.value.items() if isinstance(node.value, dict) else ()
    return replace(node, value={key: hollow(key.lower(), value) for key, value in pairs})


def _condition(holder: Node, reader: Reader) -> str:
    with contextlib.suppress(UsageError):
        return reader.condition(_key(holder, "when")[1], "when").describe()
    return "?"


def _key(node: Node, name: str) -> tuple[str, Node]:
    """Return a key as the file spells it, with its value, which is empty if it is not there."""
    pairs = node.value.items() if isinstance(node.value, dict) else ()
    return next(((key, each) for key, each in pairs if key.strip().lower() == name), (name, replace(node, value=None)))


def _items(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else []
