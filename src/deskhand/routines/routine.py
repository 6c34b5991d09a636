"""A routine's file, checked as a whole, and the values that it is played with."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from deskhand.core.documents import DocumentError, Node, parse_document, read_file, suggest
from deskhand.core.errors import ActionError, UsageError
from deskhand.core.text import decode_text
from deskhand.locators import pictures
from deskhand.locators.pictures import Picture
from deskhand.routines import template
from deskhand.routines.reader import StepReader, entries, seconds
from deskhand.routines.steps import Step
from deskhand.screen.reader import ScreenReader

VERSION = 1
MAX_STEPS = 10_000
MAX_IMAGE_PIXELS = 100_000_000
"""Of all a routine's images together."""
DEFAULT_TIMEOUT = 15.0
KEYS = ("steps", "actions", "version", "params", "name", "description", "timeout", "$schema")


@dataclass(frozen=True)
class Routine:
    name: str
    description: str
    params: Mapping[str, str | None]
    """Each parameter's default. None means that it must be given."""
    steps: tuple[Step, ...] = field(repr=False)
    timeout: float
    """Seconds to wait for each target and each expected result."""
    text: str = field(repr=False)
    images: Mapping[str, Picture] = field(repr=False)
    path: Path | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        typed = (step.params["text"] for step in self.steps if step.command == "type")
        return tuple(dict.fromkeys(name for text in typed for name in template.secret_names(text)))

    @property
    def reads(self) -> tuple[str, ...]:
        """The names of the values that it puts in its result."""
        return tuple(dict.fromkeys(step.into for step in self.steps if step.into))

    def bind(self, values: Mapping[str, object] | None = None) -> dict[str, str]:
        """A value for each parameter. Raises `UsageError` for one that is missing, unknown, or of no use to a step."""
        given = {name: str(value) for name, value in (values or {}).items() if value is not None}
        for name in given.keys() - self.params.keys():
            hint = suggest(name, self.params) if self.params else "It takes none."
            raise UsageError(f"{self.name} has no parameter {name[:60]!r}. {hint}")
        bound = {name: default for name, default in self.params.items() if default is not None} | given
        if missing := [name for name in self.params if name not in bound]:
            raise UsageError(f"{self.name} needs a value for: {', '.join(missing)}. Use --set {missing[0]}=VALUE.")
        for number, step in enumerate(self.steps, 1):
            try:
                if (used := set(template.names(" ".join(step.texts())))) and used <= bound.keys():
                    step.check(bound)
            except ActionError as error:
                raise DocumentError(self.name, step.line, f"In step {number} ({step.command}): {error}") from None
        return bound

    def require_readable(self, values: Mapping[str, str], screen: ScreenReader) -> None:
        """Raise `UsageError` if a step looks for words in a script that cannot be read. Typing them is no fault."""
        known = {name: "" for step in self.steps for name in template.names(" ".join(step.sought))} | dict(values)
        for number, step in enumerate(self.steps, 1):
            sought = " ".join(template.fill(each, known) for each in step.sought)
            screen.require_readable(sought, f"What step {number} of {self.name} looks for")

    def pack(self) -> dict[str, Any]:
        """With its images, as data for JSON."""
        images = {name: base64.b64encode(picture.data).decode() for name, picture in self.images.items()}
        return {"version": VERSION, "name": self.name, "text": self.text, "images": images}

    @classmethod
    def unpack(cls, packed: Mapping[str, Any]) -> Self:
        """Checked as a file is. No file is read."""

        def image(name: str) -> bytes:
            if name not in packed.get("images", {}):
                raise UsageError(f"The image {name} did not come with the routine.")
            return base64.b64decode(packed["images"][name])

        try:
            if packed.get("version", VERSION) != VERSION:
                raise UsageError("This routine was packed by a newer Deskhand. Upgrade to play it.")
            return cls._parse(packed["text"].encode(), str(packed.get("name", "The routine")), image, None)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise UsageError("This is not a packed routine.") from None

    @classmethod
    def _parse(cls, data: bytes, name: str, image: Callable[[str], bytes], path: Path | None) -> Self:
        root, images = parse_document(data, name), dict[str, Picture]()

        def picture(file: str) -> Picture:
            if file not in images:
                images[file] = Picture.decode(file, image(file))
                if sum(each.rect.area for each in images.values()) > MAX_IMAGE_PIXELS:
                    raise UsageError(f"The images together are past the limit of {MAX_IMAGE_PIXELS:,} pixels.")
            return images[file]

        fields = _fields(root)
        reader = StepReader(picture)
        steps = tuple(reader.step(node, number) for number, node in enumerate(step_nodes(root), 1))
        about = fields.get("description") or fields.get("name")
        timeout = seconds(fields["timeout"], "timeout") if "timeout" in fields else DEFAULT_TIMEOUT
        params = _params(fields.get("params"), steps, name)
        return cls(
            name, about.text("description") if about else "", params, steps, timeout, decode_text(data), images, path
        )


def load_routine(path: str | Path) -> Routine:
    """Read a JSON or YAML routine and its images. Raises `UsageError`, naming the line, for any fault in it."""
    path = Path(path)
    return Routine._parse(
        read_file(path), str(path), lambda name: read_file(path.parent / name, pictures.MAX_BYTES), path
    )


def step_nodes(root: Node) -> list[Node]:
    fields = _fields(root)
    if ("steps" in fields) == ("actions" in fields):
        raise root.error("A routine is a list of steps, or a mapping with one list under `steps` (or `actions`).")
    listed = fields.get("steps") or fields["actions"]
    if len(nodes := listed.sequence("the steps")) > MAX_STEPS:
        raise listed.error(f"There are {len(nodes):,} steps, which is past the limit of {MAX_STEPS:,}.")
    if not nodes:
        raise listed.error("The routine has no steps.")
    return nodes


def _fields(root: Node) -> dict[str, Node]:
    if not isinstance(root.value, dict):
        return {"steps": root} if isinstance(root.value, list) else {}
    if "command" in root.value:
        raise root.error("A routine is a list of steps. Put `- ` before this one, or [ ] around it.")
    # First, since a later version may well have keys that this one does not know.
    version = next((node for key, node in root.value.items() if key.lower() == "version"), None)
    if version and version.value is not None and version.number("version") != VERSION:
        raise version.error(f"This Deskhand reads version {VERSION} of routines. Upgrade it, or correct the version.")
    return {key: node for key, node in entries(root, "the routine", KEYS).items() if node.value is not None}


def _params(declared: Node | None, steps: tuple[Step, ...], source: str) -> dict[str, str | None]:
    """Without a `params` section, each name that the steps use is required."""
    params: dict[str, str | None] = {}
    if declared:
        for name, node in declared.mapping("params").items():
            if not template.NAME.fullmatch(name):
                raise declared.error(f"{name[:60]!r} cannot name a parameter. Use letters, digits and `_`.", name)
            params[name] = None if node.value is None else node.text(f"the default of {name}")
            if template.secret_names(params[name] or ""):
                raise node.error(f"A value is never expanded. Write the secret in the step, in place of {name}.")
    read: set[str] = set()
    for number, step in enumerate(steps, 1):
        for name in template.names(" ".join(step.texts())):
            if declared and name not in params and name not in read:
                problem = f"Step {number} uses {template.slot(name)}, which is not in `params`."
                raise DocumentError(source, step.line, f"{problem} {suggest(name, params) if params else ''}".strip())
            if name not in read:
                params.setdefault(name, None)
        if step.command == "clipboard" and template.secret_names(step.params.get("text", "")):
            raise DocumentError(source, step.line, f"In step {number}: a secret never goes on the clipboard.")
        read.add(step.into)
    return params
