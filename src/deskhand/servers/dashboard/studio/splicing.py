"""Change one value or one list item of a YAML or JSON text, and leave every other character where it is.

A path is the keys and indexes that lead to a value. A list's item owns the comment lines just above it.
"""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from deskhand.core.errors import UsageError
from deskhand.learning.writing import entry_lines

Path = Sequence[str | int]

_BY_HAND = "Change it in the routine's text."
_ALIAS = f"That part of the file has an alias (`*name`) in it. {_BY_HAND}"


@dataclass(frozen=True)
class Item:
    """An item on its way into a list, in the form for each kind of list."""

    block: str
    """Whole lines, with the dash at the margin."""
    flow: str

    @classmethod
    def of(cls, data: dict[str, Any], comments: Sequence[str] = ()) -> "Item":
        lines = [line for key, value in data.items() for line in entry_lines(key, value, 4)]
        notes = "".join(f"# {comment}\n" for comment in comments)
        return cls(f"{notes}- " + "\n  ".join(lines) + "\n", _json(data))


def insert(text: str, path: Path, index: int, item: Item) -> str:
    """Put an item into a list, which is made if it is not there."""
    root = _compose(text)
    node, holder = _find(root, path), _find(root, path[:-1]) if path else None
    if not (isinstance(node, yaml.SequenceNode) and node.value):
        if node and node.value and node.tag != "tag:yaml.org,2002:null":
            raise UsageError(f"That is no list of steps. {_BY_HAND}")
        if not holder or _is_flow(holder):
            return _put(text, root, path, f"[{item.flow}]")
        return _put(text, root, path, "\n" + _indented(item.block, holder.start_mark.column + 2).rstrip("\n"))
    items = node.value
    if not node.flow_style:
        spans = [_lines_of(text, each) for each in items]
        at = spans[index][0] if index < len(items) else spans[-1][1]
        lines = _indented(item.block, spans[0][2])
        return text[:at] + "\n" * (at == len(text) and not text.endswith("\n")) + lines + text[at:]
    if index >= len(items):
        return _spliced(text, (_end(text, items[-1]),) * 2, _comma(text, items[-1]) + item.flow)
    return _spliced(text, (items[index].start_mark.index,) * 2, item.flow + _comma(text, items[index]))


def remove(text: str, path: Path) -> tuple[str, Item]:
    """Take an item out of its list, and return it too."""
    root = _compose(text)
    node, holder, index = _find(root, path), _find(root, path[:-1]), path[-1]
    if not (node and isinstance(holder, yaml.SequenceNode) and isinstance(index, int)):
        raise UsageError("That step is no longer there.")
    own = text[node.start_mark.index : _end(text, node)]
    if holder.flow_style:
        spans = [(each.start_mark.index, _end(text, each)) for each in holder.value]
        return _without(text, spans, index), Item("- " + own.replace("\n", "\n  ") + "\n", own)
    start, end, indent = _lines_of(text, node)
    lines = re.sub(rf"(?m)^ {{0,{indent}}}", "", text[start:end]).removesuffix("\n") + "\n"
    empty = "[]\n" if len(path) == len(holder.value) == 1 else ""
    return text[:start] + empty + text[end:], Item(lines, own if _is_flow(node) else _json(_plain(node)))


def assign(text: str, path: Path, value: object) -> str:
    """Give a key its value, or with None take it out. Mappings on the way to it are made as needed."""
    root = _compose(text)
    holder = _find(root, path[:-1])
    if not isinstance(holder, yaml.MappingNode):
        if not isinstance(path[-1], str) or len(path) < 2:
            raise UsageError(f"There is no such key. {_BY_HAND}")
        return text if value is None else assign(text, path[:-1], {path[-1]: value})
    keys = [key.value for key, _ in holder.value]
    if value is not None:
        return _put(text, root, path, _json(value) if _is_json(text) else _inline(value))
    if path[-1] not in keys:
        return text
    if len(keys) == 1 and len(path) > 1 and isinstance(path[-2], str):
        return assign(text, path[:-1], None)
    spans = [(key.start_mark.index, _end(text, each)) for key, each in holder.value]
    start, end = spans[index := keys.index(path[-1])]
    if holder.flow_style or text[_line_start(text, start) : start].strip():
        return _without(text, spans, index)
    return text[: _line_start(text, start)] + text[_line_end(text, end) :]


def under_steps(text: str) -> str:
    """Return a routine that is a bare list as a mapping, which can have parameters."""
    root = _compose(text)
    if not isinstance(root, yaml.SequenceNode):
        return text
    if root.flow_style:
        return _spliced(
            text,
            (root.start_mark.index, _end(text, root)),
            f'{{"steps": {text[root.start_mark.index : _end(text, root)]}}}',
        )
    start = _line_start(text, root.start_mark.index)
    return f"{text[:start]}steps:\n{text[start:]}"


def _put(text: str, root: yaml.Node, path: Path, written: str) -> str:
    """Return the text with this as the value at a path, whose last key may be new."""
    if not path:
        return _spliced(text, (root.start_mark.index, _end(text, root)), written)
    holder = _find(root, path[:-1])
    if not isinstance(holder, yaml.MappingNode):
        raise UsageError(f"There is no place for that. {_BY_HAND}")
    gap = "" if written.startswith("\n") else " "
    for key, node in holder.value:
        if key.value == path[-1]:
            colon, end = text.index(":", key.end_mark.index) + 1, _end(text, node)
            if not gap:  # a comment after the key stays there
                return (
                    text[:colon]
                    + text[end : _line_end(text, end)].rstrip("\n")
                    + written
                    + "\n"
                    + text[_line_end(text, end) :]
                )
            return _spliced(text, (colon, end), gap + written)
    entry = f"{_json(path[-1]) if _is_json(text) else _inline(path[-1])}:{gap}{written}"
    if not holder.value:
        return _spliced(text, (holder.start_mark.index + 1,) * 2, entry)
    before = next((key for key, _ in holder.value if key.value == "steps" and path[-1] in ("params", "setup")), None)
    (last_key, last), margin = holder.value[-1], " " * holder.start_mark.column
    if holder.flow_style:
        if before:
            return _spliced(text, (before.start_mark.index,) * 2, entry + _comma(text, before))
        return _spliced(text, (_end(text, last),) * 2, _comma(text, last_key) + entry)
    at = _comments_above(text, before.start_mark.index) if before else _line_end(text, _end(text, last))
    return text[:at] + "\n" * (at == len(text) and not text.endswith("\n")) + f"{margin}{entry}\n" + text[at:]


def _compose(text: str) -> yaml.Node:
    try:
        root: yaml.Node | None = yaml.compose(text.replace("\t", " "), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError:
        root = None
    if not root:
        raise UsageError(f"The file cannot be read as YAML or JSON. {_BY_HAND}")
    return root


def _find(root: yaml.Node, path: Path) -> yaml.Node | None:
    """Return the value at a path, if there is one. Raises where an alias makes its place another's too."""
    node: yaml.Node | None = root
    way = []
    for part in path:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == part), None)
        else:
            listed = isinstance(node, yaml.SequenceNode) and isinstance(part, int) and 0 <= part < len(node.value)
            node = node.value[part] if node and listed else None
        way.append(node)
    if not _aliased(root).isdisjoint([*way, *(_children(node) if node else ())]):
        raise UsageError(_ALIAS)
    return node


def _aliased(root: yaml.Node) -> set[yaml.Node]:
    seen, again, waiting = set[yaml.Node](), set[yaml.Node](), [root]
    while waiting:
        node = waiting.pop()
        waiting += () if node in seen else _children(node)
        (again if node in seen else seen).add(node)
    return again


def _children(node: yaml.Node) -> Iterator[yaml.Node]:
    for each in node.value if isinstance(node, yaml.CollectionNode) else ():
        yield from each if isinstance(each, tuple) else [each]


def _end(text: str, node: yaml.Node) -> int:
    """Return where a value's last character ends. The parser's own mark takes in the comments that follow a block."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        *earlier, last = _children(node)
        if earlier and last.start_mark.index < earlier[-1].start_mark.index:
            raise UsageError(_ALIAS)
        return _end(text, last)
    return len(text[: node.end_mark.index].rstrip())


def _lines_of(text: str, item: yaml.Node) -> tuple[int, int, int]:
    """Return the start and end of the lines of a block list's item, and the column of its dash."""
    dash = list(re.finditer(r"(?m)^( *)-(?=\s)", text[max(0, item.start_mark.index - 2000) : item.start_mark.index]))
    if not dash:
        raise UsageError(f"That list is written in an unusual way. {_BY_HAND}")
    start = max(0, item.start_mark.index - 2000) + dash[-1].start()
    return _comments_above(text, start), _line_end(text, _end(text, item)), len(dash[-1][1])


def _comments_above(text: str, index: int) -> int:
    """Return the start of the comment lines just above this place's line. Those that open the file are the file's."""
    start = own = _line_start(text, index)
    while start and text[(above := _line_start(text, start - 1)) : start].lstrip(" ").startswith("#"):
        start = above
    return start or own


def _without(text: str, spans: Sequence[tuple[int, int]], index: int) -> str:
    """Return the text without one of several parts that commas or lines separate."""
    start, end = spans[index]
    if index + 1 < len(spans):
        return _spliced(text, (start, spans[index + 1][0]), "")
    return text[: spans[index - 1][1] if index else start] + re.sub(r"^\s*," if not index else "^", "", text[end:])


def _comma(text: str, beside: yaml.Node) -> str:
    """Return what separates a new part from its neighbour: a new line, if that has one of its own."""
    margin = text[_line_start(text, beside.start_mark.index) : beside.start_mark.index]
    return ", " if margin.strip() else f",\n{margin}"


def _plain(node: yaml.Node) -> object:
    if isinstance(node, yaml.MappingNode):
        return {key.value: _plain(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each) for each in node.value]
    return None if node.tag == "tag:yaml.org,2002:null" else node.value


def _inline(value: object) -> str:
    return entry_lines("key", [value], 0)[0].removeprefix("key: [")[:-1]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _is_flow(node: yaml.Node) -> bool:
    return bool(getattr(node, "flow_style", False))


def _indented(lines: str, columns: int) -> str:
    return textwrap.indent(lines, " " * columns)


def _spliced(text: str, span: Sequence[int], new: str) -> str:
    return text[: span[0]] + new + text[span[1] :]


def _line_start(text: str, index: int) -> int:
    return text.rfind("\n", 0, index) + 1


def _line_end(text: str, index: int) -> int:
    return text.find("\n", index) + 1 or len(text)
