"""Flags that commands share. Fields are named as in `deskhand.Options`; None leaves a setting to its default."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from cyclopts import Parameter

from deskhand.core.choices import Coordinates, Dialect, FrameStorage
from deskhand.core.errors import UsageError

if TYPE_CHECKING:
    from deskhand.settings import Options

Json = Annotated[bool, Parameter(name="--json", help="Print one JSON object on standard output, and nothing else.")]
Verbose = Annotated[bool, Parameter(name=["--verbose", "-v"], help="Show every event, and errors in full.")]
RunsDir = Annotated[Path | None, Parameter(help="Where runs are recorded. Default: runs.")]
Frames = Annotated[
    FrameStorage | None,
    Parameter(help="Store each screen as a PNG, or only what has changed, which suits many rows. Default: whole."),
]
Request = Annotated[str | None, Parameter(help="Answer only if the question with this id is the one that waits.")]
Values = Annotated[list[str] | None, Parameter(name="--set", help="NAME=VALUE for a parameter.")]
Strict = Annotated[bool, Parameter(help="Count any change beyond position as drift.")]
MaxCost = Annotated[float | None, Parameter(help="Stop before spending more US dollars than this.")]
MaxTokens = Annotated[int | None, Parameter(help="Stop before using more tokens than this.")]
Password = Annotated[
    str | None,
    Parameter(allow_leading_hyphen=True, help="For VNC or RDP. VNC_PASSWORD or `credentials` keep it out of `ps`."),
]


@Parameter(name="*", group="Desktop")
@dataclass(frozen=True, kw_only=True)
class DesktopFlags:
    desktop: Annotated[str | None, Parameter(alias="--vnc")] = None
    """sandbox, local, host::5901, host:1, vnc://..., rdp://user@host, ws://..., unix:PATH or a stored name."""
    password: Password = None
    recogniser: Annotated[Path | None, Parameter(alias="--recognizer")] = None
    """A PaddleOCR network (ONNX), to read a script that is not built in."""


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelFlags:
    provider: Annotated[str | None, Parameter(alias="--model-provider")] = None
    """See `deskhand providers`. Default: the one whose key is set, else local."""
    model: str | None = None
    """The model's name. For local, a GGUF file or a hub name."""
    base_url: str | None = None
    """The address of the model's server."""
    coordinates: Coordinates | None = None
    """How the model gives points: pixels of the image, or a 0-999 grid."""
    dialect: Dialect | None = None
    """names sends the screen in words, and no image. json passes over a native computer tool."""
    detect: bool = False
    """Tell the model of the buttons, fields and text on the screen."""
    seed: int | None = None
    """For models that take one."""
    no_memory: bool = False
    """Do not tell the model of past runs, and do not remember this one."""
    reuse: bool = False
    """Keep a routine from a task that succeeds, and play it when the same wording comes with other quoted values."""
    max_cost: MaxCost = None
    max_tokens: MaxTokens = None


@Parameter(name="*", group="Safety")
@dataclass(frozen=True, kw_only=True)
class PolicyFlags:
    policy: Path | None = None
    """A file of further rules, forbidden regions and masks."""
    excluded_actions: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None
    """Actions that never run. With no names, everything is allowed."""
    secrets: Annotated[list[str] | None, Parameter(name="--secret")] = None
    """A name that may be typed as {{secret:NAME}}, from DESKHAND_SECRET_NAME or the keyring."""
    masks: Annotated[list[str] | None, Parameter(name="--mask")] = None
    """X,Y,WIDTH,HEIGHT of a region that neither the model nor the record sees."""


@Parameter(name="*", group="Safety")
@dataclass(frozen=True, kw_only=True)
class ApprovalFlags:
    auto: bool = False
    """Ask only before risky actions."""
    no_hitl: bool = False
    """Never ask. Risky actions run; one that the provider flags ends the run."""
    approval_timeout: float | None = None
    """Seconds to wait for a person's answer. Default: 600."""


@Parameter(name="*", group="Limits and checks")
@dataclass(frozen=True, kw_only=True)
class LimitFlags:
    step_limit: Annotated[int | None, Parameter(alias="--max-steps")] = None
    """The most actions. Default: 40."""
    timeout: float | None = None
    """The most seconds, not counting time spent waiting for a person. Default: 300."""


@Parameter(name="*", group="Limits and checks")
@dataclass(frozen=True, kw_only=True)
class CheckFlags:
    expect_text: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Succeed only if the last screen shows this."""
    check: str | None = None
    """Succeed only if this shell command exits with 0 afterwards."""


def options(*groups: Any, **others: Any) -> "Options":
    """Return the API's options for these groups of flags. A group that is None was not used on the command line."""
    values = {name: value for group in groups if group for name, value in asdict(group).items()} | others
    values = {name: value for name, value in values.items() if value is not None and value is not False}
    auto, never = values.pop("auto", False), values.pop("no_hitl", False)
    if auto or never:
        values["approval"] = "never" if never else "auto"
    if values.pop("no_memory", False):
        values["memory"] = False
    if masks := values.get("masks"):
        values["masks"] = [_region(text) for text in masks]
    if names := values.get("excluded_actions"):
        values["excluded_actions"] = [name for each in names for name in each.replace(",", " ").split()]
    return cast("Options", values)


def pairs(given: Sequence[str] | None, flag: str) -> dict[str, str]:
    """Return the names and values of a flag that takes NAME=VALUE."""
    found: dict[str, str] = {}
    for each in given or ():
        name, equals, value = each.partition("=")
        if not equals or not (name := name.strip()):
            raise UsageError(f"{flag} takes NAME=VALUE, not {each[:60]!r}.")
        if found.setdefault(name, value) != value:
            raise UsageError(f"{flag} gives {name[:60]!r} two values. Keep one of them.")
    return found


def _region(text: str) -> tuple[int, int, int, int]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise UsageError(f"--mask takes X,Y,WIDTH,HEIGHT in pixels, not {text!r}.") from None
    return x, y, width, height
