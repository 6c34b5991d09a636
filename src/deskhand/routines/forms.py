"""The forms that a step's values take in a file, and the targets and expectations among them.

A field of a step that is annotated with a `Form` is one of its keys. The reader, the writer and the JSON Schema all go
by those annotations, so a key is declared once.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache
from typing import Annotated, Any, NamedTuple, Self, get_type_hints

from deskhand.core.errors import ActionError
from deskhand.core.geometry import Point, Rect
from deskhand.locators import targets
from deskhand.locators.pictures import Picture
from deskhand.routines import template
from deskhand.routines.template import Values
from deskhand.screen.matching import literal


class Form(NamedTuple):
    name: str
    """Of the reader's method, and of the schema's definition."""
    about: str = ""


class Key(NamedTuple):
    field: str
    form: Form
    required: bool


def keys_of(kind: type) -> dict[str, Key]:
    """Return a class's keys by the names that they have in a file."""
    return _keys(kind)


@cache
def _keys(kind: Any) -> dict[str, Key]:
    hints = get_type_hints(kind, include_extras=True)
    return {
        each.name.rstrip("_"): Key(each.name, hints[each.name].__metadata__[0], each.default is MISSING)
        for each in fields(kind)
        if hasattr(hints[each.name], "__metadata__")
    }


@dataclass(frozen=True)
class Target(targets.Target):
    """A target as a file has it, with its `{{name}}`s still in it."""

    text: Annotated[str, Form("phrase", "All that it says. * stands for anything.")] = ""
    label: Annotated[str, Form("phrase", "The caption beside a field or a list.")] = ""
    kind: Annotated[str, Form("kind")] = ""
    row: Annotated[str, Form("phrase", "Words in the same row.")] = ""
    near: Annotated[str, Form("phrase", "Words in the same row, or heading it.")] = ""
    tooltip: Annotated[str, Form("phrase", "What an icon says under the pointer.")] = ""
    nth: Annotated[int, Form("count", "Which match, in reading order, from 1.")] = 0
    of: Annotated[int, Form("count", "How many matches there must be.")] = 0
    within: Annotated[str, Form("phrase", "The title of its window or group.")] = ""
    neighbours: Annotated[tuple[str, ...], Form("phrases", "At least one must be on the screen.")] = ()
    image: Annotated[Picture | None, Form("image", "A file, from the routine's folder.")] = None
    at: Annotated[Rect | None, Form("place", "Where it was: x, y, width, height.")] = None
    offset: Annotated[Point | None, Form("offset", "From its middle: right, down.")] = None

    def filled(self, values: Values) -> Self:
        for name in template.names(" ".join([*self.naming, self.within])):
            if not values.get(name, name).strip():
                raise ActionError(f"{name} is empty, so it cannot say what to aim at.")
        text, label, row, near, within = _all((*self.naming, self.within), values)
        neighbours = _all(self.neighbours, values)
        return replace(
            self,
            text=text,
            label=label,
            row=row,
            near=near,
            within=within,
            neighbours=neighbours,
            tooltip=_all((self.tooltip,), values)[0],
        )


@dataclass(frozen=True)
class Expect(targets.Expect):
    """An expectation as a file has it, with its `{{name}}`s still in it."""

    text: Annotated[tuple[str, ...], Form("phrases", "Somewhere on the screen. * is anything and # a number.")] = ()
    line: Annotated[tuple[str, ...], Form("phrases", "A whole line.")] = ()
    gone: Annotated[tuple[str, ...], Form("phrases", "Not on the screen.")] = ()
    order: Annotated[tuple[str, ...], Form("phrases", "Labels, in reading order.")] = ()
    image: Annotated[Picture | None, Form("image")] = None
    change: Annotated[bool, Form("flag")] = False
    checked: Annotated[bool | None, Form("flag")] = None
    typed: Annotated[bool | None, Form("flag")] = None
    value: Annotated[str | None, Form("text", "What a field that reformats its text should show.")] = None

    def filled(self, values: Values) -> Self:
        text, line, gone, order = (_all(each, values) for each in (self.text, self.line, self.gone, self.order))
        value = self.value and template.fill(self.value, values)
        return replace(self, text=text, line=line, gone=gone, order=order, value=value)

    def describe(self) -> str:
        said = [f'{"no " * (words in self.gone)}"{words}"' for words in self.words]
        return " ".join([*said, *([f"the image {self.image.name}"] if self.image else [])])


ON_SCREEN = ("text", "line", "gone", "order", "image")
"""The keys of an expectation that need no input to be about."""


def strings(value: object) -> Iterator[str]:
    """Yield every text in a key's value, but for those of steps within it."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | tuple | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from strings(item)
    elif is_dataclass(value) and not isinstance(value, type):
        yield from strings(getattr(value, "params", ()))
        for key in keys_of(type(value)).values():
            yield from strings(getattr(value, key.field)) if key.form.name != "steps" else ()


def each_text(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, Mapping):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def with_values(text: str, values: Values) -> str:
    """Return a text with those of its values that are known."""
    return template.fill(text, {name: values.get(name, template.slot(name)) for name in template.names(text)})


def _all(texts: tuple[str, ...], values: Values) -> tuple[str, ...]:
    return tuple(template.fill(text, values, literal) for text in texts)
