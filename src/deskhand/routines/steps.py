"""The steps that do one thing on the screen: a class for each kind, with only its own keys. See also `flow`."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

from deskhand.control.commands import Command, parse_command
from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point, Rect
from deskhand.core.text import printable
from deskhand.routines import template
from deskhand.routines.forms import Expect, Form, Target, each_text, strings, with_values
from deskhand.routines.template import Values

_STAND_INS = {"button": "left", "axis": "vertical", "key": "ctrl", "keys": "ctrl", "hold": "ctrl"}

Into = Annotated[str, Form("name", "The name of the value that is read.")]


@dataclass(frozen=True, kw_only=True)
class RoutineStep:
    command: str
    timeout: Annotated[float | None, Form("seconds", "Seconds to wait for the target, and for the result.")] = None
    line: int = field(default=0, compare=False)
    column: int = field(default=0, compare=False)

    @property
    def blocks(self) -> "Mapping[str, tuple[RoutineStep, ...]]":
        """The steps within it, each list under its heading. They are numbered on from one list to the next."""
        return {}

    @property
    def targets(self) -> list[Target]:
        return []

    @property
    def sought(self) -> list[str]:
        """The words that it looks for on the screen."""
        return [
            each
            for target in self.targets
            for each in (*target.naming, target.within, target.tooltip, *target.neighbours)
            if each
        ]

    @property
    def needs_ocr(self) -> bool:
        return bool(self.sought) or any(target.needs_ocr for target in self.targets)

    @property
    def names(self) -> list[str]:
        """The values that it uses itself."""
        return [name for text in strings(self) for name in template.names(text)]

    def validate(self) -> None:
        """Raise the `ActionError` that playing it would, whatever the values."""
        self.check(dict.fromkeys(self.names, "1"))

    def check(self, values: Values) -> None:
        """Raise the `ActionError` that playing it with these values would."""
        for target in self.targets:
            target.filled(values)

    def describe(self, values: Values) -> str:
        return " ".join([self.command, *(with_values(each, values) for each in self._said(values) if each)])

    def _said(self, values: Values) -> Iterator[str]:
        yield from ()


@dataclass(frozen=True, kw_only=True)
class Checked(RoutineStep):
    """A step that may say what it should lead to."""

    expect: Annotated[Expect | None, Form("expect")] = None

    @property
    def sought(self) -> list[str]:
        return [*super().sought, *(self.expect.words if self.expect else ())]

    def validate(self) -> None:
        expect = self.expect or Expect()
        aimed = bool(self.targets)
        if isinstance(self, Select | Check | Menu) and (expect.checked, expect.typed, expect.value) != (None,) * 3:
            raise ActionError("It proves its own effect, so it takes no `checked`, `typed` or `value`.")
        if expect.value is not None and not (aimed and self.command == "type"):
            raise ActionError("`value` is for a `type` step with a `target`.")
        if expect.checked is not None and not (aimed and self.command == "click"):
            raise ActionError("`checked` needs a click on a `target`.")
        if expect.typed and self.command != "type":
            raise ActionError("`typed` is only for a `type` step.")
        super().validate()


@dataclass(frozen=True, kw_only=True)
class Aimed(Checked):
    bare: ClassVar[str] = "text"
    """The key that `target: Save` is short for."""
    preposition: ClassVar[str] = ""

    target: Annotated[Target | None, Form("target")] = None
    scroll: Annotated["Pointer | None", Form("scroll", "How to bring the target into view.")] = None
    optional: Annotated[bool, Form("flag", "True leaves the step out when its target is not there.")] = False

    @property
    def targets(self) -> list[Target]:
        return [each for each in (self.target, self.scroll and self.scroll.target) if each]

    @property
    def implied_kind(self) -> str:
        return ""

    @property
    def aimed(self) -> Target | None:
        """Its target, with the kind that the step implies."""
        target = self.target
        return replace(target, kind=target.kind or self.implied_kind) if target and target.needs_ocr else target

    def validate(self) -> None:
        if not self.target and (self.scroll or self.optional or isinstance(self, Select | Check)):
            raise ActionError("It needs a `target`.")
        if self.scroll:
            self.scroll.validate()
        super().validate()

    def _said(self, values: Values) -> Iterator[str]:
        yield from super()._said(values)
        yield f"{'over' if self.command == 'scroll' else self.preposition} {self.target}".strip() * bool(self.target)


@dataclass(frozen=True, kw_only=True)
class Method(Checked):
    """A JSON-RPC method, whose parameters are keys of the step."""

    params: Mapping[str, Any] = field(default_factory=dict)

    @property
    def needs_ocr(self) -> bool:
        proves = self.expect and (self.expect.typed or self.expect.checked is not None)
        return super().needs_ocr or bool(proves) or self.command == "find_text"

    def method(self, values: Values, at: Point | None = None, to: Point | None = None) -> Command:
        """Raises `ActionError`. `at` and `to` are where the targets were found."""
        params = each_text(self.params, lambda text: template.fill(text, values))
        return parse_command(self.command, params | self._placed(at, to))

    def validate(self) -> None:
        def stand_in(key: str, given: Any) -> Any:
            return each_text(given, lambda text: _STAND_INS.get(key, "1") if template.names(text) else text)

        plain = replace(self, params={key: stand_in(key, given) for key, given in self.params.items()})
        super(Method, plain).validate()

    def check(self, values: Values) -> None:
        super().check(values)
        self.method(values, *(Point(0, 0) if getattr(self, key, None) else None for key in ("target", "to")))

    def _placed(self, at: Point | None, to: Point | None) -> dict[str, Any]:
        return {}

    def _said(self, values: Values) -> Iterator[str]:
        for name, value in each_text(self.params, lambda text: with_values(text, values)).items():
            if name in ("key", "keys"):
                yield "+".join(value if isinstance(value, list) else [value])
            else:
                yield template.quote(repr(value[:200]) if name == "text" else f"{name}={value}")


@dataclass(frozen=True, kw_only=True)
class Pointer(Aimed, Method):
    """A click, a move, a turn of the wheel, or a button's going down or up."""

    @property
    def ticks(self) -> bool | None:
        """The state that the click gives a check box, if it is such a step."""
        return self.expect.checked if self.expect else None

    @property
    def implied_kind(self) -> str:
        return "checkbox" * (self.ticks is not None)

    def validate(self) -> None:
        if self.target and self.params.keys() & {"x", "y", "start"}:
            raise ActionError("Give either a `target` or a point, not both.")
        super().validate()

    def _placed(self, at: Point | None, to: Point | None) -> dict[str, Any]:
        return at._asdict() if at else {}


@dataclass(frozen=True, kw_only=True)
class Drag(Pointer):
    command: str = "drag"
    to: Annotated[Target | None, Form("target", "Where it ends.")] = None

    @property
    def targets(self) -> list[Target]:
        return [*super().targets, *filter(None, [self.to])]

    def validate(self) -> None:
        if self.to and "end" in self.params:
            raise ActionError("Give either `to` or `end`.")
        super().validate()

    def _placed(self, at: Point | None, to: Point | None) -> dict[str, Any]:
        return {name: point._asdict() for name, point in (("start", at), ("end", to)) if point}

    def _said(self, values: Values) -> Iterator[str]:
        yield from (*super()._said(values), f"to {self.to}" * bool(self.to))


@dataclass(frozen=True, kw_only=True)
class Type(Aimed, Method):
    bare, preposition = "label", "into"
    command: str = "type"

    @property
    def text(self) -> str:
        return str(self.params["text"])


@dataclass(frozen=True, kw_only=True)
class Clipboard(Method):
    command: str = "clipboard"
    into: Into = ""

    def validate(self) -> None:
        if template.secret_names(self.params.get("text", "")):
            raise ActionError("A secret never goes on the clipboard.")
        super().validate()

    def _said(self, values: Values) -> Iterator[str]:
        yield from (*super()._said(values), self.into and f"as {self.into}")


@dataclass(frozen=True, kw_only=True)
class Saving(Checked):
    """A step that may write a file."""

    path: Annotated[str, Form("text", "The file to write, from the working folder.")] = ""

    def file(self, values: Values) -> Path:
        """Return the file to write. Only a value that opens the path may hold folders."""
        first = self.path.index("}}") + 2 if self.path.startswith("{{") and "}}" in self.path else 0
        rest = template.fill(self.path[first:], values, lambda value: re.sub(r"[/\\\0]|^\.+$", "_", value))
        path = template.fill(self.path[:first], values) + rest
        with contextlib.suppress(RuntimeError):  # for a `~name` that is no user's
            if printable(path) == path:
                return Path(path).expanduser()
        raise ActionError(f"{path[:200]!r} cannot be a file's path.")

    def check(self, values: Values) -> None:
        super().check(values)
        if self.path:
            self.file(values)

    def _said(self, values: Values) -> Iterator[str]:
        yield from (*super()._said(values), self.path)


@dataclass(frozen=True, kw_only=True)
class Screenshot(Saving, Method):
    command: str = "screenshot"


@dataclass(frozen=True, kw_only=True)
class Select(Aimed):
    bare, preposition, implied_kind = "label", "in", "list"
    command: str = "select"
    option: Annotated[str, Form("phrase", "What to select.")]

    @property
    def sought(self) -> list[str]:
        return [*super().sought, self.option]

    def check(self, values: Values) -> None:
        super().check(values)
        _require_choice(template.fill(self.option, values))

    def _said(self, values: Values) -> Iterator[str]:
        yield from (f'"{self.option}"', *super()._said(values))


@dataclass(frozen=True, kw_only=True)
class Check(Aimed):
    """`check` or `uncheck`."""

    implied_kind, needs_ocr = "checkbox", True

    @property
    def ticks(self) -> bool:
        return self.command == "check"


@dataclass(frozen=True, kw_only=True)
class Menu(Aimed):
    preposition = "of"
    command: str = "menu"
    path: Annotated[tuple[str, ...], Form("menu", "Its items: File > Open.")]

    @property
    def sought(self) -> list[str]:
        return [*super().sought, *self.path]

    def check(self, values: Values) -> None:
        super().check(values)
        _require_choice(*(template.fill(each, values) for each in self.path))

    def _said(self, values: Values) -> Iterator[str]:
        yield from (" > ".join(self.path), *super()._said(values))


@dataclass(frozen=True, kw_only=True)
class Read(Aimed):
    bare, needs_ocr = "label", True
    command: str = "read"
    into: Into = ""
    region: Annotated[Rect | None, Form("region", "A part of the screen, in place of a target.")] = None

    def validate(self) -> None:
        if bool(self.region) == bool(self.target and (self.target.label or self.target.kind == "area")):
            raise ActionError("Say what to read with one of `label`, `region` and `target: {kind: area}`.")
        if self.optional:
            raise ActionError("A value cannot be `optional`. Put the step under an `if`.")
        if not template.NAME.fullmatch(self.into):
            raise ActionError("Name the value in letters, digits and `_`, as in `into: total`.")
        super().validate()

    def _said(self, values: Values) -> Iterator[str]:
        yield from (*super()._said(values), f"the region {self.region}" * bool(self.region), f"as {self.into}")


@dataclass(frozen=True, kw_only=True)
class ReadTable(Saving):
    bare: ClassVar[str] = "text"
    needs_ocr = True
    command: str = "read_table"
    target: Annotated[Target | None, Form("target", "One of its headings, its caption, or words in it.")] = None
    into: Into = ""
    columns: Annotated[tuple[str, ...], Form("phrases", "The headings of those to read. Default: all.")] = ()

    @property
    def targets(self) -> list[Target]:
        return [self.target] if self.target else []

    def validate(self) -> None:
        if not (self.into or self.path):
            raise ActionError("Say where the rows go, with `into`, `path` or both.")
        if self.path and not self.path.lower().endswith((".csv", ".xlsx", "}}")):
            raise ActionError("A table is written as .csv or .xlsx.")
        super().validate()

    def _said(self, values: Values) -> Iterator[str]:
        yield from (str(self.target or ""), self.into and f"as {self.into}", self.path and f"to {self.path}")


@dataclass(frozen=True, kw_only=True)
class Await(Checked):
    """`expect`, whose expectation's keys are its own."""

    bare: ClassVar[str] = "text"
    command: str = "expect"
    target: Annotated[Target | None, Form("target")] = None

    @property
    def targets(self) -> list[Target]:
        return [self.target] if self.target else []

    def _said(self, values: Values) -> Iterator[str]:
        yield from (str(self.target or ""), self.expect.describe() if self.expect else "")


def _require_choice(*choices: str) -> None:
    if not all(each.strip() for each in choices):
        raise ActionError("What is to be chosen cannot be empty.")
