"""`{{name}}` in a routine's text.

A value is put in once and never looked at again, so a cell of somebody's spreadsheet cannot call up a secret or
another parameter.
"""

import re
from collections.abc import Callable, Mapping

from deskhand.safety.secrets import PLACEHOLDER

SECRET = PLACEHOLDER
Values = Mapping[str, str]

NAME = re.compile(r"[^\W\d](?:[\w -]{0,98}\w)?")
_CELL = r"(?:\.[^{}\n]{0,199}[^{}\s])?"
_SLOT = re.compile(rf"\{{{{4}}([^{{}}]{{1,200}})\}}{{4}}|\{{\{{ *({NAME.pattern}{_CELL}) *\}}\}}")


class Concealed(str):
    """A secret's placeholder, standing in for the value of a secret parameter. It alone is expanded again."""


def slot(name: str) -> str:
    return f"{{{{{name}}}}}"


def quote(text: str) -> str:
    """Escape a text, so that what looks like a parameter stays as it is."""
    return _SLOT.sub(lambda match: f"{{{{{match[0]}}}}}" if match[2] else match[0], text)


def names(text: str) -> list[str]:
    return [match[2] for match in _SLOT.finditer(text) if match[2]]


def is_cell(name: str) -> bool:
    """Return whether a name is one such as `row.Amount`. In a routine with no loop, that is plain text."""
    return "." in name


def secret_names(text: str) -> list[str]:
    return SECRET.findall(_SLOT.sub(" ", text))


def fill(text: str, values: Values, convert: Callable[[str], str] = str) -> str:
    def value(match: re.Match[str]) -> str:
        if not match[2]:
            return slot(match[1])
        return match[0] if is_cell(match[2]) and match[2] not in values else convert(values[match[2]])

    return _SLOT.sub(value, text)


def fill_for_typing(text: str, values: Values) -> list[str]:
    """Return the filled text, cut wherever a value would otherwise reach the keyboard as a secret's placeholder."""
    filled, own, end = "", set[int](), 0
    for match in [*_SLOT.finditer(text), None]:
        written = text[end : match.start() if match else None]
        own |= {len(filled) + secret.start() for secret in SECRET.finditer(written)}
        own |= {len(filled + written)} if match and isinstance(values.get(match[2]), Concealed) else set()
        filled += written + (fill(match[0], values) if match else "")
        end = match.end() if match else end
    cuts = [secret.start() + 1 for secret in SECRET.finditer(filled) if secret.start() not in own]
    return [filled[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(filled)], strict=True)]
