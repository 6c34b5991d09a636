"""What a routine says: steps, what each aims at, and what each should lead to."""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from deskhand.control.commands import Command, parse_command
from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point
from deskhand.core.text import printable
from deskhand.locators import targets
from deskhand.routines import template
from deskhand.routines.template import Values
from deskhand.screen import parts
from deskhand.screen.matching import literal

KINDS = (*parts.KINDS, "text")
_STAND_INS = {"button": "left", "axis": "vertical", "key": "ctrl", "keys": "ctrl", "hold": "ctrl"}


VERBS = ("select", "check", "uncheck", "menu")
"""The steps that are no single action, beside `expect` and `read`."""


@dataclass(frozen=True)
class Target(targets.Target):
    """With its `{{name}}`s still in it."""

    def filled(self, values: Values) -> Self:
        for name in template.names(" ".join([*self.naming, self.within])):
            if not values[name].strip():
                raise ActionError(f"{name} is empty, so it cannot say what to aim at.")
        text, label, row, near, within = _all((*self.naming, self.within), values)
        neighbours = _all(self.neighbours, values)
        return replace(self, text=text, label=label, row=row, near=near, within=within, neighbours=neighbours)


@dataclass(frozen=True)
class Expect(targets.Expect):
    """With its `{{name}}`s still in it."""

    def filled(self, values: Values) -> Self:
        text, line, gone, order = (_all(each, values) for each in (self.text, self.line, self.gone, self.order))
        value = self.value and template.fill(self.value, values)
        return replace(self, text=text, line=line, gone=gone, order=order, value=value)


@dataclass(frozen=True)
class Step:
    command: str
    """A JSON-RPC method, `expect`, `read` or one of `VERBS`."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """The method's own, with their `{{name}}`s still in them."""
    target: Target | None = None
    to: Target | None = None
    """Where a drag ends."""
    expect: Expect | None = None
    scroll: "Step | None" = None
    """How to bring the target into view."""
    optional: bool = False
    """Left out when its target is not there, as for a dialog that comes up only sometimes."""
    timeout: float | None = None
    path: str = ""
    into: str = ""
    line: int = 0

    @property
    def targets(self) -> list[Target]:
        return [each for each in (self.target, self.to, self.scroll and self.scroll.target) if each]

    @property
    def ticks(self) -> bool | None:
        """The state that it gives a check box, if it is such a step."""
        return {"check": True, "uncheck": False}.get(self.command, self.expect.checked if self.expect else None)

    @property
    def aimed(self) -> Target | None:
        """Its target, with the kind that the step implies."""
        kind = "list" if self.command == "select" else "checkbox" if self.ticks is not None else ""
        return (
            replace(self.target, kind=kind)
            if self.target and self.target.needs_ocr and kind and not self.target.kind
            else self.target
        )

    @property
    def needs_ocr(self) -> bool:
        expects = self.expect and (self.expect.words or self.expect.typed or self.expect.checked is not None)
        return (
            bool(expects) or self.command in ("find_text", *VERBS) or any(target.needs_ocr for target in self.targets)
        )

    @property
    def sought(self) -> list[str]:
        """The words that it looks for on the screen."""
        words = [each for target in self.targets for each in (*target.naming, target.within, *target.neighbours)]
        words += (
            [self.params["option"]]
            if self.command == "select"
            else self.params["path"]
            if self.command == "menu"
            else []
        )
        return [*words, *(self.expect.words if self.expect else ())]

    def texts(self) -> Iterator[str]:
        """Everything that may hold a `{{name}}`."""
        found: list[str] = [self.path, *((*self.expect.words, self.expect.value or "") if self.expect else ())]
        _each_text(self.params, found.append)
        yield from found
        for target in self.targets:
            yield from (*target.naming, target.within, *target.neighbours)
        yield from self.scroll.texts() if self.scroll else ()

    def method(self, values: Values, at: Point | None = None, to: Point | None = None) -> Command:
        """Raises `ActionError`. `at` and `to` are where the targets were found."""
        params = _each_text(self.params, lambda text: template.fill(text, values))
        if self.command == "drag":
            params |= {name: point._asdict() for name, point in (("start", at), ("end", to)) if point}
        elif at and self.command != "type":
            params |= at._asdict()
        return parse_command(self.command, params)

    def check(self, values: Values) -> None:
        """Raises the `ActionError` that playing it with these values would."""
        for target in self.targets:
            target.filled(values)
        if self.command in VERBS:
            if not all(each.strip() for each in _all(tuple(self.params.get("path") or self.params.values()), values)):
                raise ActionError("What is to be chosen cannot be empty.")
        elif self.command not in ("expect", "read"):
            self.method(values, Point(0, 0) if self.target else None, Point(0, 0) if self.to else None)
        if self.scroll:
            self.scroll.check(values)
        if self.path:
            self.file(values)

    def check_shape(self) -> None:
        """Raises the `ActionError` that playing it would, whatever the values: each gets a stand-in that fits."""

        def stand_in(key: str, given: Any) -> Any:
            fitting = _STAND_INS.get(key, "1")
            return _each_text(given, lambda text: fitting if template.names(text) else text)

        params = {key: stand_in(key, given) for key, given in self.params.items()}
        replace(self, params=params, scroll=None).check(dict.fromkeys(template.names(" ".join(self.texts())), "1"))
        if self.scroll:
            self.scroll.check_shape()

    def file(self, values: Values) -> Path:
        """Where a screenshot goes. Only a value that opens the path may hold folders."""
        first = self.path.index("}}") + 2 if self.path.startswith("{{") and "}}" in self.path else 0
        rest = template.fill(self.path[first:], values, lambda value: re.sub(r"[/\\\0]|^\.+$", "_", value))
        path = template.fill(self.path[:first], values) + rest
        with contextlib.suppress(RuntimeError):  # for a `~name` that is no user's
            if printable(path) == path:
                return Path(path).expanduser()
        raise ActionError(f"{path[:200]!r} cannot be a file's path.")

    def describe(self, values: Values) -> str:
        def shown(text: str) -> str:
            return template.fill(text, {name: template.slot(name) for name in template.names(text)} | dict(values))

        params = _each_text(self.params, shown)
        said = [repr(params.pop("text")[:200])] if isinstance(params.get("text"), str) else []
        if self.command in ("select", "menu"):
            said.append(f'"{params.pop("option")}"' if "option" in params else " > ".join(params.pop("path")))
        for name, value in params.items():
            keys = name in ("key", "keys")
            said.append("+".join(value if isinstance(value, list) else [value]) if keys else f"{name}={value}")
        if self.target:
            said.append(
                {"type": "into ", "scroll": "over ", "select": "in ", "menu": "of "}.get(self.command, "")
                + shown(str(self.target))
            )
        if self.to:
            said.append(f"to {shown(str(self.to))}")
        if self.command == "expect" and self.expect:
            said += [f'{"no " * (words in self.expect.gone)}"{shown(words)}"' for words in self.expect.words]
        return " ".join([self.command, *said, *filter(None, [shown(self.path), self.into and f"as {self.into}"])])


def _all(texts: tuple[str, ...], values: Values) -> tuple[str, ...]:
    return tuple(template.fill(text, values, literal) for text in texts)


def _each_text(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, Mapping):
        return {key: _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
