"""A routine, and the values that it is played with."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskhand.core.documents import DocumentError, suggest
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.outcomes import Cursor, Section
from deskhand.locators.pictures import Picture
from deskhand.routines import flow, template
from deskhand.routines.forms import strings, with_values
from deskhand.routines.params import Param
from deskhand.routines.steps import RoutineStep, Type
from deskhand.screen.reader import ScreenReader

VERSION = 1
DEFAULT_TIMEOUT = 15.0


@dataclass(frozen=True)
class Routine:
    name: str
    description: str
    params: Mapping[str, str | None]
    """Each parameter's default. None means that it must be given."""
    steps: tuple[RoutineStep, ...] = field(repr=False)
    timeout: float
    """Seconds to wait for each target and each expected result."""
    text: str = field(repr=False)
    images: Mapping[str, Picture] = field(repr=False)
    """Its own and those of the routines that it calls, by their paths from its folder."""
    path: Path | None = None
    declared: Mapping[str, Param] = field(default_factory=dict, repr=False)
    setup: tuple[RoutineStep, ...] = field(default=(), repr=False)
    cleanup: tuple[RoutineStep, ...] = field(default=(), repr=False)
    interruptions: tuple[flow.Interruption, ...] = field(default=(), repr=False)
    vetted: bool = False
    """Whether each of its actions is judged as a model's is, and put to a person if it is risky."""
    called: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The text of each routine that it calls, likewise."""

    @property
    def secret_params(self) -> list[str]:
        return [name for name, param in self.declared.items() if param.secret]

    @property
    def secrets(self) -> tuple[str, ...]:
        """The names of those that it takes from the environment or the keyring."""
        texts = (text for _, step in self.walk() if isinstance(step, Type | flow.Call) for text in strings(step))
        return tuple(dict.fromkeys(name for text in texts for name in template.secret_names(text)))

    @property
    def reads(self) -> tuple[str, ...]:
        """The names of the values that it puts in its result."""
        return tuple(flow.reads([step for _, step in self.walk(calls=False)]))

    @property
    def outcomes(self) -> bool:
        """Whether it can end under a name."""
        return any(isinstance(step, flow.Stop) for _, step in self.walk())

    @property
    def needs_ocr(self) -> bool:
        return any(step.needs_ocr for _, step in self.walk())

    def section(self, name: Section) -> tuple[RoutineStep, ...]:
        return {"setup": self.setup, "steps": self.steps}.get(name, self.cleanup)

    def walk(self, *, calls: bool = True) -> Iterator[tuple[Cursor, RoutineStep]]:
        """Yield every step. An interruption counts as an `if`."""
        for at, block in self._trees():
            for here, step in flow.walk(block, at, calls=calls):
                yield here, step
                if calls and isinstance(step, flow.Call):
                    yield from flow.walk(_as_steps(step.called.interruptions), Cursor(section="interruption"))

    def bind(self, values: Mapping[str, object] | None = None) -> dict[str, str]:
        """Return a value for each parameter. Raises `UsageError` for one that is missing, unknown, or of no use."""
        given = {name: str(value) for name, value in (values or {}).items() if value is not None}
        for name in given.keys() - self.params.keys():
            hint = suggest(name, self.params) if self.params else "It takes none."
            raise UsageError(f"{self.name} has no parameter {name[:60]!r}. {hint}")
        bound = {name: default for name, default in self.params.items() if default is not None} | given
        if missing := [name for name in self.params if name not in bound]:
            raise UsageError(f"{self.name} needs a value for: {', '.join(missing)}. Use --set {missing[0]}=VALUE.")
        self.check(bound)
        return bound

    def check(self, values: Mapping[str, str]) -> None:
        """Raise `UsageError` if these values are not allowed, or a step that uses only them could not be played."""
        for name, value in values.items():
            concealed = isinstance(value, template.Concealed)
            if name in self.declared and not concealed and (fault := self.declared[name].fault(value)):
                raise UsageError(f"{name} {fault}")
        fixed = values.keys() - set(self.reads)
        for at, step in self.walk(calls=False):
            if isinstance(step, flow.Call):
                known = {name for name, text in step.with_ if set(template.names(text)) <= fixed}
                step.called.check({n: v for n, v in step.arguments(_Open(values)).items() if n in known})
            # A branch may be there for just those values that a step in another could not take.
            elif len(at.path) == 1 and step.names and set(step.names) <= fixed and not self._may_stop_before(at):
                try:
                    step.check(values)
                except ActionError as error:
                    raise DocumentError(
                        self.name, step.line, f"In {str(at).lower()} ({step.command}): {error}"
                    ) from None

    def require_readable(self, values: Mapping[str, str], screen: ScreenReader) -> None:
        """Raise `UsageError` if a step looks for words in a script that cannot be read. Typing them is no fault."""
        for at, step in self.walk():
            sought = " ".join(template.fill(each, _Open(values)) for each in step.sought)
            screen.require_readable(sought, f"What {str(at).lower()} of {self.name} looks for")

    def outline(self, values: Mapping[str, str]) -> list[str]:
        """Return the tree of steps as lines, under the numbers that messages give them."""
        lines = []
        for at, block in self._trees():
            heading = {"steps": "Steps:" * bool(self.setup), "interruption": "Interruptions:"}
            lines += [
                heading.get(at.section, f"{at.section.capitalize()}:") * bool(block),
                *_outline(block, at, values),
            ]
        return list(filter(None, lines))

    def pack(self) -> dict[str, Any]:
        """Return it with its images and the routines that it calls, as data for JSON."""
        images = {name: base64.b64encode(picture.data).decode() for name, picture in self.images.items()}
        called = {"called": dict(self.called)} if self.called else {}
        return {"version": VERSION, "name": self.name, "text": self.text, "images": images, **called}

    @classmethod
    def unpack(cls, packed: Mapping[str, Any]) -> "Routine":
        """Return a routine that `pack` gave, checked as a file is. No file is read."""
        from deskhand.routines.loading import unpack

        return unpack(packed)

    def _trees(self) -> Iterator[tuple[Cursor, Sequence[RoutineStep]]]:
        sections: tuple[Section, ...] = ("setup", "steps", "cleanup")
        yield from ((Cursor(section=name), self.section(name)) for name in sections)
        yield Cursor(section="interruption"), _as_steps(self.interruptions)

    def _may_stop_before(self, at: Cursor) -> bool:
        earlier = self.section(at.section)[: at.path[0] - 1]
        return any(step.blocks for step in earlier) and any(isinstance(s, flow.Stop) for _, s in flow.walk(earlier, at))


class _Open(dict[str, str]):
    """Values in which one that is not known yet is empty."""

    def __missing__(self, name: str) -> str:
        return ""


def _as_steps(interruptions: Sequence[flow.Interruption]) -> list[RoutineStep]:
    return [flow.If(when=each.when, then=each.steps, line=each.steps[0].line) for each in interruptions]


def _outline(block: Sequence[RoutineStep], at: Cursor, values: Mapping[str, str], first: int = 1) -> Iterator[str]:
    indent = "   " * len(at.path)
    for number, step in enumerate(block, first):
        yield f"{indent}{at.down(number).number}. {step.describe(values)}"
        own = values
        if isinstance(step, flow.Call):
            own = {**step.arguments(_Open()), **{name: with_values(text, values) for name, text in step.with_}}
        for heading, start, inner in flow.numbered(step):
            if heading and (inner or isinstance(step, flow.OneOf)):
                yield f"{indent}   {with_values(heading, values)}:"
            yield from _outline(inner, at.down(number), own, start)
