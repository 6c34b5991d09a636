"""A routine's parameters: their defaults, and the values that they allow."""

from dataclasses import dataclass
from typing import Annotated

import regex

from deskhand.core.documents import suggest
from deskhand.core.errors import ActionError
from deskhand.routines import template
from deskhand.routines.forms import Form

_PATTERN_SECONDS = 1


@dataclass(frozen=True)
class Param:
    default: Annotated[str | None, Form("text", "Without one, a value must be given.")] = None
    secret: Annotated[bool, Form("flag", "It can only be typed, and is written nowhere.")] = False
    choices: Annotated[tuple[str, ...], Form("texts", "The only values that are allowed.")] = ()
    pattern: Annotated[str, Form("text", "A regular expression that all of the value must match.")] = ""
    description: Annotated[str, Form("text")] = ""

    def validate(self) -> None:
        try:
            regex.compile(self.pattern)
        except (regex.error, RecursionError) as error:
            raise ActionError(f"The pattern is no regular expression: {error}.") from None
        if self.secret and (self.default or self.choices):
            raise ActionError("A secret has no default and no choices, since those stand in the file.")
        if self.default and (fault := self.fault(self.default)):
            raise ActionError(f"The default {fault}")

    def fault(self, value: str) -> str | None:
        """Return why a value is not allowed, to follow the parameter's name. A secret one is not quoted."""
        said = "has a value that" if self.secret else f"is {value[:60]!r}, which"
        if value == self.default == "":
            return None
        if self.choices and value not in self.choices:
            return f"{said} is not one of its choices. {suggest(value, self.choices)}"
        try:
            fits = not self.pattern or regex.fullmatch(self.pattern, value, timeout=_PATTERN_SECONDS)
        except TimeoutError:
            return f"{said} takes too long to match against {self.pattern}."
        return None if fits else f"{said} does not match the pattern {self.pattern}."


def secret_name(param: str) -> str:
    """Return the name under which a secret parameter's value is kept. No secret of the environment can have it."""
    return f"param.{param.replace(' ', '·')}"


def concealed(param: str) -> template.Concealed:
    return template.Concealed(f"{{{{secret:{secret_name(param)}}}}}")
