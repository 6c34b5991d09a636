"""`~/.vnc_credentials`, in netrc's format.

The standard library reads netrc but cannot write it, and quotes the password in its errors. Here an edit cuts out or
adds one entry's text, and leaves the rest of the file, comments included, as it was.
"""

import re
from dataclasses import dataclass, field

_VALUE = r'"(?:\\.|[^"\\])*"(?!\S)|(?:\\.|\S)+'
_KEYWORDS = r"(?:machine|login|user|account|password)\b"
# vnc-use wrote values bare, so a password may be missing, or may run on to the end of its line.
_ITEM = re.compile(
    rf"""\#[^\n]*
    | (?P<default>default)(?!\S)
    | (?P<keyword>{_KEYWORDS})
      (?:(?:[ \t]+|\s+(?!\s|{_KEYWORDS}))(?P<value>{_VALUE})(?P<more>(?:[ \t]+(?!\#|{_KEYWORDS})\S+)*))?
    | (?P<stray>\S+)""",
    re.VERBOSE,
)


@dataclass
class Machine:
    name: str | None
    """None for `default`, which we never use: an unknown name must not reach some other machine."""
    fields: dict[str, str] = field(default_factory=dict, repr=False)
    spans: list[tuple[int, int]] = field(default_factory=list)


def parse(text: str) -> list[Machine]:
    """Return the file's machines. Raises `ValueError` with the number of a line that makes no sense."""
    machines: list[Machine] = []
    for item in _ITEM.finditer(text):
        if item[0].startswith("#"):
            continue
        keyword, value = item["keyword"], _unquote((item["value"] or "") + (item["more"] or ""))
        if item["default"] or keyword == "machine":
            machines.append(Machine(value if keyword else None))
        elif item["stray"] or not machines:
            raise ValueError(text.count("\n", 0, item.start()) + 1)
        else:
            machines[-1].fields["login" if keyword == "user" else keyword] = value
        machines[-1].spans.append(item.span())
    return machines


def without(text: str, name: str) -> str:
    spans = [span for machine in parse(text) if machine.name == name for span in machine.spans]
    for start, end in reversed(spans):
        before, after = text[:start].rstrip(" \t"), text[end:].lstrip(" \t")
        text = before + (re.sub(r"\A\r?\n", "", after) if before[-1:] in ("", "\n") else f" {after}")
    return text


def with_entry(text: str, name: str, fields: dict[str, str]) -> str:
    lines = [f"{keyword} {_quote(value)}\n" for keyword, value in {"machine": name, **fields}.items()]
    rest = without(text, name)
    return (f"{rest.rstrip()}\n\n" if rest.strip() else "") + "".join(lines)


def _quote(value: str) -> str:
    if re.fullmatch(r"[\w.:/@?=&%\[\]+-]+", value):
        return value
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def _unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == '"':
        value = value[1:-1]
    return re.sub(r"\\(.)", r"\1", value)
