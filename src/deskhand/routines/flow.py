"""The steps that decide what comes next, and the table of all kinds of step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from deskhand.control.commands import COMMANDS
from deskhand.core.errors import ActionError
from deskhand.core.outcomes import Cursor
from deskhand.locators.conditions import Sign
from deskhand.routines import comparing, steps, template
from deskhand.routines.forms import ON_SCREEN, Expect, Form, Target
from deskhand.routines.steps import RoutineStep
from deskhand.routines.template import Values

MAX_ROUNDS = 100_000
_TESTS = ("equals", "contains", "above", "below")

Steps = Annotated[tuple[RoutineStep, ...], Form("steps")]


@dataclass(frozen=True)
class Condition(Expect):
    """An expectation, or a comparison of a value."""

    value: Annotated[str | None, Form("text", "What is compared, such as {{total}}.")] = None
    target: Annotated[Target | None, Form("target", "A thing that is there, or with `checked`, a box.")] = None
    equals: Annotated[str | None, Form("text", "The very same text.")] = None
    contains: Annotated[str | None, Form("text")] = None
    above: Annotated[str | None, Form("text", "A number.")] = None
    below: Annotated[str | None, Form("text", "A number.")] = None
    decimal: Annotated[str, Form("decimal", "The value's decimal mark, where 1,250 could be either.")] = ""

    @property
    def tests(self) -> dict[str, str]:
        return {name: given for name in _TESTS if (given := getattr(self, name)) is not None}

    @property
    def looks(self) -> bool:
        """Whether it is about the screen."""
        return bool(self.words or self.image or self.target)

    def sign(self, values: Values) -> Sign:
        target = self.target and self.target.filled(values)
        if target and self.checked is not None:
            target = replace(target, kind=target.kind or "checkbox")
        seen = Expect(**{key: getattr(self, key) for key in ON_SCREEN}, checked=self.checked)
        return Sign(seen.filled(values), target)

    def compares(self, values: Values) -> bool:
        """Return whether its comparisons hold. Raises `Doubt`."""
        value = values.get(self.value or "", template.fill(self.value or "", values))
        return all(
            comparing.holds(value, name, template.fill(other, values), self.decimal)
            for name, other in self.tests.items()
        )

    def validate(self) -> None:
        if self.change or self.typed is not None or (self.checked is not None and not self.target):
            raise ActionError("A condition takes no `change` or `typed`, and `checked` only with a `target`.")
        if (self.value is None) == bool(self.tests) or not (self.tests or self.looks):
            raise ActionError("Give a `value` with `equals`, `contains`, `above` or `below`, or words such as `text`.")
        for bound in (self.above, self.below):
            if bound is not None and not template.names(bound) and not comparing.numbers(bound):
                raise ActionError(f"`above` and `below` take a number, which {bound[:60]!r} is not.")

    def describe(self) -> str:
        state = {None: "", True: " is ticked", False: " is not ticked"}[self.checked]
        tests = [f'"{self.value}" {"is " * (n in _TESTS[2:])}{n} "{other}"' for n, other in self.tests.items()]
        return " and ".join(filter(None, [super().describe(), f"{self.target}{state}" if self.target else "", *tests]))


When = Annotated[Condition, Form("condition")]


@dataclass(frozen=True)
class Case:
    when: When
    then: Steps = ()


@dataclass(frozen=True)
class Interruption:
    when: When
    steps: Steps


@dataclass(frozen=True, kw_only=True)
class Decision(RoutineStep):
    @property
    def conditions(self) -> list[Condition]:
        raise NotImplementedError

    @property
    def targets(self) -> list[Target]:
        return [each.target for each in self.conditions if each.target]

    @property
    def sought(self) -> list[str]:
        return [*super().sought, *(words for each in self.conditions for words in each.words)]


@dataclass(frozen=True, kw_only=True)
class If(Decision):
    command: str = "if"
    when: When
    then: Steps = ()
    else_: Steps = ()

    @property
    def conditions(self) -> list[Condition]:
        return [self.when]

    @property
    def blocks(self) -> Mapping[str, tuple[RoutineStep, ...]]:
        return {"then": self.then, "else": self.else_}

    def validate(self) -> None:
        if not (self.then or self.else_):
            raise ActionError("It needs steps under `then` or `else`.")

    def _said(self, values: Values) -> Iterator[str]:
        yield self.when.describe()


@dataclass(frozen=True, kw_only=True)
class OneOf(Decision):
    command: str = "one_of"
    cases: Annotated[tuple[Case, ...], Form("cases")]

    @property
    def conditions(self) -> list[Condition]:
        return [case.when for case in self.cases]

    @property
    def blocks(self) -> Mapping[str, tuple[RoutineStep, ...]]:
        return {f"case {n}, {case.when.describe()}": case.then for n, case in enumerate(self.cases, 1)}

    def _said(self, values: Values) -> Iterator[str]:
        yield ", ".join(each.describe() for each in self.conditions)


@dataclass(frozen=True, kw_only=True)
class Repeat(Decision):
    command: str = "repeat"
    until: When
    max: Annotated[int, Form("count", "The most rounds. Reaching it is drift.")] = 100
    steps: Steps

    @property
    def conditions(self) -> list[Condition]:
        return [self.until]

    @property
    def blocks(self) -> Mapping[str, tuple[RoutineStep, ...]]:
        return {"": self.steps}

    def validate(self) -> None:
        if self.max > MAX_ROUNDS:
            raise ActionError(f"`max` is past the limit of {MAX_ROUNDS:,}.")

    def _said(self, values: Values) -> Iterator[str]:
        yield f"until {self.until.describe()}, at most {self.max} times"


@dataclass(frozen=True, kw_only=True)
class ForEach(RoutineStep):
    command: str = "for_each"
    in_: Annotated[str, Form("name", "A table that was read.")]
    as_: Annotated[str, Form("name", "With `row`, {{row.Amount}} is a cell.")] = "row"
    steps: Steps

    @property
    def blocks(self) -> Mapping[str, tuple[RoutineStep, ...]]:
        return {"": self.steps}

    def _said(self, values: Values) -> Iterator[str]:
        yield f"{self.as_} in {self.in_}"


@dataclass(frozen=True, kw_only=True)
class Call(RoutineStep):
    command: str = "call"
    routine: Annotated[str, Form("text", "Another file, from this one's folder.")]
    with_: Annotated[tuple[tuple[str, str], ...], Form("arguments", "Values for its parameters.")] = ()
    called: Any = field(default=None, repr=False, compare=False)
    """That file's `Routine`."""

    @property
    def blocks(self) -> Mapping[str, tuple[RoutineStep, ...]]:
        return {"": self.called.steps}

    def arguments(self, values: Values) -> dict[str, str]:
        """Return the values that the called routine begins with. A secret is handed on by its placeholder."""
        given = {name: default for name, default in self.called.params.items() if default is not None}
        for name, text in self.with_:
            value = template.fill(text, values)
            given[name] = template.Concealed(value) if name in self.called.secret_params and value else value
        return given

    def _said(self, values: Values) -> Iterator[str]:
        yield self.routine
        yield "with " * bool(self.with_) + ", ".join(f'{name}="{text}"' for name, text in self.with_)


@dataclass(frozen=True, kw_only=True)
class Stop(RoutineStep):
    command: str = "stop"
    outcome: Annotated[str, Form("text", "The name of this ending, for the results.")] = ""
    fail: Annotated[bool, Form("flag", "True ends it as failed.")] = False

    def _said(self, values: Values) -> Iterator[str]:
        yield from (self.outcome and f'with "{self.outcome}"', "as failed" * self.fail)


KINDS: dict[str, type[RoutineStep]] = {
    **dict.fromkeys(COMMANDS, steps.Method),
    **dict.fromkeys(("click", "move", "scroll", "mouse_down", "mouse_up"), steps.Pointer),
    "drag": steps.Drag, "type": steps.Type, "screenshot": steps.Screenshot, "clipboard": steps.Clipboard,
    "select": steps.Select, "check": steps.Check, "uncheck": steps.Check, "menu": steps.Menu,
    "expect": steps.Await, "read": steps.Read, "read_table": steps.ReadTable,
    "if": If, "one_of": OneOf, "for_each": ForEach, "repeat": Repeat, "call": Call, "stop": Stop,
}  # fmt: skip


def numbered(step: RoutineStep) -> Iterator[tuple[str, int, tuple[RoutineStep, ...]]]:
    """Yield each list of steps within a step, with its heading and the number of its first."""
    first = 1
    for heading, block in step.blocks.items():
        yield heading, first, block
        first += len(block)


def walk(
    block: Sequence[RoutineStep], at: Cursor, first: int = 1, *, calls: bool = True
) -> Iterator[tuple[Cursor, RoutineStep]]:
    """Yield every step of a tree, with its place."""
    for number, step in enumerate(block, first):
        yield at.down(number), step
        for _, start, inner in numbered(step) if calls or not isinstance(step, Call) else ():
            yield from walk(inner, at.down(number), start, calls=calls)


def reads(block: Sequence[RoutineStep]) -> list[str]:
    """Return the names of the values that these steps may read."""
    return list(dict.fromkeys(into for _, step in walk(block, Cursor()) if (into := getattr(step, "into", ""))))
