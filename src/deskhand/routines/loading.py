"""Read a routine's file, with its images and the files that it calls, and check it as a whole."""

import base64
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from deskhand.core.documents import MAX_BYTES, Node, parse_document, read_file
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Cursor, Section
from deskhand.core.text import decode_text
from deskhand.locators import pictures
from deskhand.locators.pictures import Picture
from deskhand.routines import flow, template
from deskhand.routines.names import NameCheck
from deskhand.routines.params import Param
from deskhand.routines.reader import MAX_DEPTH, MAX_STEPS, Reader, entries
from deskhand.routines.routine import DEFAULT_TIMEOUT, VERSION, Routine

MAX_IMAGE_PIXELS = 100_000_000
"""Of all a routine's images together."""
SECTIONS: tuple[Section, ...] = ("setup", "steps", "cleanup")
KEYS = (
    *SECTIONS,
    "actions",
    "interruptions",
    "version",
    "params",
    "name",
    "description",
    "timeout",
    "vetted",
    "$schema",
)

Fetch = Callable[[str, int], bytes]
"""Returns the file at a path from the routine's folder, up to about that many bytes."""


def load_routine(path: str | Path) -> Routine:
    """Read a JSON or YAML routine and its images. Raises `UsageError`, naming the line, for any fault in it."""
    path = Path(path)
    return parse_routine(read_file(path), str(path), lambda name, most: read_file(path.parent / name, most), path)


def parse_routine(data: bytes, name: str, fetch: Fetch, path: Path | None = None) -> Routine:
    loader = _Loader(fetch, path)
    routine = loader.parse(data, name, path.name if path else "")
    called, vetted = loader.called.items(), any(each.vetted for each in (routine, *loader.called.values()))
    return replace(routine, images=loader.images, called={file: each.text for file, each in called}, vetted=vetted)


def unpack(packed: Mapping[str, Any]) -> Routine:
    def fetch(name: str, _most: int) -> bytes:
        if name in packed.get("called", {}):
            return str(packed["called"][name]).encode()
        if name not in packed.get("images", {}):
            raise UsageError(f"The file {name} did not come with the routine.")
        return base64.b64decode(packed["images"][name])

    try:
        if packed.get("version", VERSION) != VERSION:
            raise UsageError("This routine was packed by a newer Deskhand. Upgrade to play it.")
        return parse_routine(packed["text"].encode(), str(packed.get("name", "The routine")), fetch)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise UsageError("This is not a packed routine.") from None


class _Loader:
    def __init__(self, fetch: Fetch, path: Path | None) -> None:
        self._fetch, self._folder = fetch, path and path.parent
        self.images: dict[str, Picture] = {}
        self.called: dict[str, Routine] = {}
        self._callers: list[str] = []

    def parse(self, data: bytes, source: str, file: str) -> Routine:
        """Read one routine. `file` is its path from the first routine's folder."""
        root, folder = parse_document(data, source), posixpath.dirname(file)
        reader = Reader(
            lambda name: self._picture(posixpath.join(folder, name)),
            lambda name: self._call(posixpath.normpath(posixpath.join(folder, name))),
        )
        fields = _fields(root)
        self._callers.append(file)
        blocks = {name: reader.section(fields[name], Cursor(section=name)) for name in SECTIONS if name in fields}
        if not blocks["steps"]:
            raise fields["steps"].error("The routine has no steps.")
        about = fields.get("description") or fields.get("name")
        routine = Routine(
            source,
            about.text("description") if about else "",
            {},
            blocks["steps"],
            reader.seconds(fields["timeout"], "timeout") if "timeout" in fields else DEFAULT_TIMEOUT,
            decode_text(data),
            {},
            self._folder and self._folder / file,
            setup=blocks.get("setup", ()),
            vetted="vetted" in fields and reader.flag(fields["vetted"], "vetted"),
            cleanup=blocks.get("cleanup", ()),
            interruptions=reader.interruptions(fields["interruptions"]) if "interruptions" in fields else (),
        )
        self._callers.pop()
        _require_within_limits(routine, root)
        return _with_params(routine, _declared(fields["params"], reader) if "params" in fields else None)

    def _picture(self, file: str) -> Picture:
        if file not in self.images:
            self.images[file] = Picture.decode(file, self._fetch(file, pictures.MAX_BYTES))
            if sum(each.rect.area for each in self.images.values()) > MAX_IMAGE_PIXELS:
                raise UsageError(f"The images together are past the limit of {MAX_IMAGE_PIXELS:,} pixels.")
        return self.images[file]

    def _call(self, file: str) -> Routine:
        if template.names(file):
            raise UsageError("A routine is checked before it runs, so no value can choose which file it calls.")
        if file in self._callers:
            raise UsageError(f"The calls go round in a cycle: {' > '.join([*filter(None, self._callers), file])}.")
        if len(self._callers) >= MAX_DEPTH:
            raise UsageError(f"Calls are nested deeper than the limit of {MAX_DEPTH}.")
        if file not in self.called:
            source = str(self._folder / file) if self._folder else file
            self.called[file] = self.parse(self._fetch(file, MAX_BYTES), source, file)
        return self.called[file]


def _fields(root: Node) -> dict[str, Node]:
    if isinstance(root.value, list):
        return {"steps": root}
    fields = {}
    if isinstance(root.value, dict):
        if "command" in root.value:
            raise root.error("A routine is a list of steps. Put `- ` before this one, or [ ] around it.")
        # First, since a later version may well have keys that this one does not know.
        version = next((node for key, node in root.value.items() if key.lower() == "version"), None)
        if version and version.value is not None and version.number("version") != VERSION:
            raise version.error(
                f"This Deskhand reads version {VERSION} of routines. Upgrade it, or correct the version."
            )
        fields = {key: node for key, node in entries(root, "the routine", KEYS).items() if node.value is not None}
    if ("steps" in fields) == ("actions" in fields):
        raise root.error("A routine is a list of steps, or a mapping with one list under `steps` (or `actions`).")
    return fields | {"steps": fields.get("steps") or fields["actions"]}


def _require_within_limits(routine: Routine, root: Node) -> None:
    for count, (at, _) in enumerate(routine.walk(), 1):
        if count > MAX_STEPS:
            raise root.error(f"With its calls written out, the routine is past the limit of {MAX_STEPS:,} steps.")
        if len(at.path) > MAX_DEPTH:
            raise root.error(f"With its calls written out, steps are nested deeper than the limit of {MAX_DEPTH}.")


def _declared(node: Node, reader: Reader) -> dict[str, Param]:
    for name in node.mapping("params"):
        if not template.NAME.fullmatch(name):
            raise node.error(f"{name[:60]!r} cannot name a parameter. Use letters, digits and `_`.", name)
    return {name: reader.param(each, f"the parameter {name}") for name, each in node.mapping("params").items()}


def _with_params(routine: Routine, declared: Mapping[str, Param] | None) -> Routine:
    """Return the routine with its parameters. Without a `params` section, each name that the steps use is required."""
    has_loops = any(isinstance(step, flow.ForEach) for _, step in routine.walk(calls=False))
    check = NameCheck(routine.name, declared, has_loops=has_loops)
    for name in SECTIONS:
        check.block(routine.section(name), Cursor(section=name))
    for number, each in enumerate(routine.interruptions, 1):
        at = Cursor(section="interruption", path=(number,))
        check.uses(each.when, each.steps[0].line, at)
        check.block(each.steps, at)
    return replace(routine, params={name: each.default for name, each in check.params.items()}, declared=check.params)
