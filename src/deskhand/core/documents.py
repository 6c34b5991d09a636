"""The one reader of the YAML and JSON that people write.

YAML's own typing turns `no` into false, `007` into 7 and `1.10` into 1.1, and forgets where a value stood. Here a
scalar keeps its characters until the caller says what it should be, and every value can name its line in an error.
"""

import difflib
import json
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from deskhand.core.errors import UsageError
from deskhand.core.text import decode_text

MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 40
MAX_VALUES = 200_000
"""Keys count too, and an alias counts as all that it stands for. So do its characters, against `MAX_BYTES`."""

_TOO_DEEP = f"Values are nested deeper than the limit of {MAX_DEPTH}."
_NUMBER = re.compile(r"[-+]?(\d{1,18}(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")
_NO_COMMENT = re.compile(r" (#[^\s#].*|# \d.*)|[ \t]+(#\d.*)")
_WINDOWS_PATH = re.compile(r'(?<![\w\\])[A-Za-z]:\\(?![ux][0-9a-fA-F]{2})[a-zA-Z0]\w|^"\\\\[\w.-]+\\[a-z]\w')
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class DocumentError(UsageError):
    """Something is wrong at a line of a file."""

    def __init__(self, source: str, line: int, problem: str) -> None:
        super().__init__(f"{source}, line {line}: {problem}")


def suggest(word: str, choices: Collection[str]) -> str:
    """Return a sentence to follow "Unknown ...": the nearest choice, or else all of them."""
    close = difflib.get_close_matches(word[:60].lower(), choices, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(choices)}."


@dataclass(frozen=True, slots=True)
class Node:
    """A value and where it stands. Each reader raises `DocumentError`, calling the value `what`."""

    value: "str | list[Node] | dict[str, Node] | None"
    """None for `null`, `~` and nothing at all. Numbers and booleans are their characters."""
    source: str
    line: int
    quoted: bool = False
    """Tells `"7"` from `7`, for the rare caller that cares."""
    key_lines: dict[str, int] = field(default_factory=dict)
    column: int = 0
    comment: str = ""
    """What follows it after a `#`, if that may have been meant as a part of it."""

    def error(self, problem: str, key: str | None = None) -> DocumentError:
        """Return an error at this value's line, or at the line of one of its keys."""
        return DocumentError(self.source, self.line if key is None else self.key_lines[key], problem)

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise self._not("text", what, " Put it in quotes if it is meant as text.")
        return self.value

    def words(self, what: str) -> str:
        """Return text that is typed or looked for, in which a slip of YAML would go unnoticed."""
        text = self.text(what)
        if self.comment:
            whole = json.dumps(f"{text} {self.comment}"[:100], ensure_ascii=False)
            raise self.error(
                f"In {what}, YAML takes {self.comment[:60]!r} for a comment. Put the text in quotes, as {whole}, "
                "or if it is a comment, put a space after the #."
            )
        if not self.quoted and re.fullmatch("[“„][^“”]*[”“]|‘[^‘’]*’", text):
            raise self.error(f"In {what}, the quotes are curly, so they are part of the text. Use straight ones.")
        return text

    def number(self, what: str) -> float:
        if not (isinstance(self.value, str) and _NUMBER.fullmatch(text := self.value.strip())):
            raise self._not("a number", what)
        if not math.isfinite(number := float(text)):
            raise self._not("a smaller number", what)
        return number

    def integer(self, what: str) -> int:
        number = self.number(what)
        if not number.is_integer() or abs(number) >= 2**53:
            raise self._not("a whole number of at most 15 digits", what)
        return int(number)

    def boolean(self, what: str) -> bool:
        if not isinstance(self.value, str) or self.value.lower() not in _BOOLEANS:
            raise self._not("true or false", what)
        return _BOOLEANS[self.value.lower()]

    def sequence(self, what: str) -> "list[Node]":
        if not isinstance(self.value, list):
            raise self._not("a list", what)
        return self.value

    def mapping(self, what: str, keys: Collection[str] | None = None) -> "dict[str, Node]":
        """Return its keys and values. With `keys`, any other key is an error."""
        if not isinstance(self.value, dict):
            raise self._not("a mapping (`key: value`)", what)
        for key in self.value:
            if keys is not None and key not in keys:
                raise self.error(f"Unknown key {key[:60]!r} in {what}. {suggest(key, keys)}", key)
        return self.value

    def plain(self) -> object:
        """Return it as ordinary lists, dicts, strings and None."""
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value

    def _not(self, expected: str, what: str, hint: str = "") -> DocumentError:
        kinds = {list: "a list", dict: "a mapping", type(None): "empty"}
        found = repr(self.value[:60]) if isinstance(self.value, str) else kinds[type(self.value)]
        return self.error(f"Expected {expected} for {what}, but it is {found}.{hint}")


def read_file(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Return at most one byte more than the limit, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def read_document(path: Path) -> Node:
    return parse_document(read_file(path), str(path))


def parse_document(data: bytes, source: str) -> Node:
    """Parse YAML or JSON. `source` names the file in errors. An empty document gives a node whose value is None."""
    if len(data) > MAX_BYTES:
        raise UsageError(f"{source} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    try:
        text = decode_text(data)
    except UnicodeError:
        raise UsageError(f"{source} is not a text file in an encoding that can be told. Save it as UTF-8.") from None
    text = text.rstrip("\x1a")  # the end-of-file mark that `copy` leaves on Windows
    try:
        return _Builder(source, text).build(_json_events(text) if _is_json(text) else _yaml_events(text, source))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None


def _is_json(text: str) -> bool:
    """Return whether it is real JSON, of which YAML cannot read tabs, escaped surrogate pairs or long keys."""
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=len, object_pairs_hook=len)
    except (ValueError, RecursionError):
        return False
    return True


_Events = Iterator[tuple[int, yaml.Event]]
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|\n\s*|[\[\]{}]|[^\s,:\[\]{}]+')


def _json_events(text: str) -> _Events:
    line = start = 0
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        first, last = (yaml.Mark("", index, line, index - start, None, 0) for index in match.span())
        if token[0] == "\n":
            line, start = line + token.count("\n"), match.start() + token.rindex("\n") + 1
        elif token in "[{":
            yield (
                line + 1,
                (yaml.SequenceStartEvent if token == "[" else yaml.MappingStartEvent)(None, None, True, first),
            )
        elif token in "]}":
            yield line + 1, yaml.SequenceEndEvent()
        elif token[0] == '"':
            yield line + 1, yaml.ScalarEvent(None, None, (False, True), json.loads(token), first, last, style='"')
        else:
            yield line + 1, yaml.ScalarEvent(None, None, (True, False), token, first, last)


def _yaml_events(text: str, source: str) -> _Events:
    if odd := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise DocumentError(source, line, f"The control character {odd[0]!a} cannot stand in a file. Remove it.")
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        yield event.start_mark.line + 1 if event.start_mark else 1, event


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: str) -> DocumentError:
    lines = text.split("\n")
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    if "nesting depth" in str(error.problem):  # some builds of the parser look ahead, and meet their own limit first
        return DocumentError(source, line, _TOO_DEEP)
    problem = f"Not valid YAML or JSON: {error.problem}"
    if error.context_mark and error.context_mark.line + 1 < line:
        problem += f" ({error.context} from line {error.context_mark.line + 1})"
    if re.match(r" *\t", lines[line - 1]) and not text.lstrip().startswith(("{", "[")):
        hint = "Indent with spaces, not tabs."
    elif stray := re.search(r"(?m)^[^#\"'\n]*?(\xa0)|^[ \t]*(```|//|/\*)", "\n".join(lines[:line])[-10_000:]):
        line = line - stray.string.count("\n", stray.start())
        hint = "Replace the no-break space with a space." if stray[1] else f"Remove the line that starts {stray[2]}."
    elif "escape" in problem or "hexdecimal" in problem:
        hint = "Inside double quotes, write a backslash twice. In YAML, single quotes need no such care."
    else:
        hint = "Check the indentation, commas and brackets, and quote text that holds `: ` or starts with a symbol."
    return DocumentError(source, line, f"{problem}. {hint}")


class _Builder:
    """Builds from events, so that a limit is met before the parser has gone any further."""

    def __init__(self, source: str, text: str) -> None:
        self._source, self._text = source, text
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        self._values = 0
        self._characters = 0

    def build(self, events: _Events) -> Node:
        roots = (self._node(line, event, events, 1)[0] for line, event in events if isinstance(event, yaml.NodeEvent))
        filled = (root for root in roots if root.value is not None)
        root = next(filled, Node(None, self._source, 1))
        if second := next(filled, None):
            raise second.error("A second document starts here. Remove the `---` above it.")
        return root

    def _node(self, line: int, event: yaml.NodeEvent, events: _Events, depth: int) -> tuple[Node, int]:
        """Return the value that `event` starts, and how many levels it has."""
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise DocumentError(self._source, line, "This `*` names no earlier `&` anchor. Quote it if it is text.")
            node, levels, values, characters = self._anchors[event.anchor]
            self._count(line, depth + levels - 1, values, characters)
            return node, levels
        if (tag := getattr(event, "tag", None)) not in (None, "tag:yaml.org,2002:str"):
            raise DocumentError(self._source, line, "Tags are not read. Quote text that starts with `!`.")
        values, characters, levels = self._values, self._characters, 1
        if isinstance(event, yaml.ScalarEvent):
            self._count(line, depth, 1, len(event.value))
            quoted = bool(event.style or tag)
            null = not quoted and event.value in ("", "~", "null", "Null", "NULL")
            node = Node(None if null else event.value, self._source, line, quoted, comment=self._slip(line, event))
        else:
            self._count(line, depth, 1, 0)
            items = []
            for item_line, item_event in events:
                if not isinstance(item_event, yaml.NodeEvent):
                    break
                item, below = self._node(item_line, item_event, events, depth + 1)
                items.append(item)
                levels = max(levels, below + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            column = event.start_mark.column if event.start_mark else 0
            node = Node(items, self._source, line) if is_list else self._mapping(items, line, column)
        if event.anchor:
            self._anchors[event.anchor] = (node, levels, self._values - values, self._characters - characters)
        return node, levels

    def _slip(self, line: int, event: yaml.ScalarEvent) -> str:
        """Return a comment that may be the end of the text. Refuse a Windows path that has lost its backslashes."""
        assert event.start_mark and event.end_mark
        if event.style == '"' and _WINDOWS_PATH.search(self._text[event.start_mark.index : event.end_mark.index]):
            raise DocumentError(
                self._source,
                line,
                "This looks like a Windows path, but inside double quotes \\t is a Tab and \\r a Return. Write each "
                "backslash twice, or in YAML use single quotes. If a key is meant, write it as \\u0009 or \\u000a.",
            )
        rest = None if event.style else _NO_COMMENT.match(self._text, event.end_mark.index)
        return (rest[1] or rest[2]).strip() if rest else ""

    def _mapping(self, items: list[Node], line: int, column: int) -> Node:
        entries: dict[str, Node] = {}
        lines: dict[str, int] = {}
        merges: list[Node] = []
        for key, item in zip(items[::2], items[1::2], strict=True):
            if isinstance(key.value, dict):
                raise key.error("Text that starts with `{{` must be in quotes.")
            name = key.text("a key")
            if name == "<<" and not key.quoted:
                merges += item.value if isinstance(item.value, list) else [item]
            elif name in entries:
                raise key.error(f"The key {name[:60]!r} is already on line {lines[name]}. Keep one of them.")
            else:
                entries[name], lines[name] = item, key.line
        for merge in merges:
            for name, item in merge.mapping("`<<`").items():
                entries.setdefault(name, item)
                lines.setdefault(name, merge.key_lines[name])
        return Node(entries, self._source, line, key_lines=lines, column=column)

    def _count(self, line: int, depth: int, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if depth > MAX_DEPTH:
            raise DocumentError(self._source, line, _TOO_DEEP)
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            limits = f"{MAX_VALUES:,} values or {MAX_BYTES // 2**20} MB"
            raise DocumentError(
                self._source, line, f"With aliases written out, the file is past the limit of {limits}."
            )
