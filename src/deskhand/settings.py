"""Every setting of a run, and where it comes from: an argument or flag, the environment, `.env`, `config.toml`."""

import difflib
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any, Generic, Never, TypeVar, cast

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidateAs, ValidationError, with_config
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from deskhand.control.checks import Check
from deskhand.core.actions import explain
from deskhand.core.choices import Coordinates, Dialect, FrameStorage
from deskhand.core.environment import environment, read_settings
from deskhand.core.errors import UsageError
from deskhand.core.events import Event
from deskhand.core.geometry import Rect
from deskhand.core.paths import user_folder
from deskhand.desktops.base import Desktop
from deskhand.models.base import Model, ModelSettings
from deskhand.safety.approval import Approver, Mode

CONFIG_VERSION = 1
NO_TIME_LIMIT = 1e9
# What a user can set once for all runs. The rest belongs to one run, or is too dangerous to leave switched on unseen.
STANDING = (
    "desktop", "provider", "model", "base_url", "coordinates", "dialect", "policy", "step_limit", "timeout",
    "approval_timeout", "max_cost", "max_tokens", "memory", "runs_dir", "recogniser", "frames", "prune_older_than",
    "prune_keep",
)  # fmt: skip
_NOT_JOURNALED = (
    "desktop", "password", "api_key", "env", "approver", "wait_for_person", "on_event", "runs_dir", "chosen",
)  # fmt: skip
_OLDER_VARIABLES = {"provider": "MODEL_PROVIDER", "desktop": "VNC_SERVER"}


Positive = Annotated[float, Field(gt=0, le=1e9)]
Unset = TypeVar("Unset")
File = TypeVar("File")


def _not_blank(value: object) -> object:
    if isinstance(value, str) and not value.strip():  # an unset shell variable must not pass as a check
        raise ValueError("is empty, and so would always pass")
    return value


def _with_area(masks: tuple[Rect, ...]) -> tuple[Rect, ...]:
    if any(min(mask.width, mask.height) <= 0 for mask in masks):
        raise ValueError("a mask is x, y, width, height, with a width and a height above 0")
    return masks


_Names = Annotated[Sequence[str], ValidateAs(tuple[str, ...], tuple)]


@with_config(ConfigDict(arbitrary_types_allowed=True))
class _Declared(TypedDict, Generic[Unset, File], total=False):
    """Each option, with its default and its limits. One without a default is None unless it is given.

    A caller may leave any option `Unset` with None, and name a `File` with a string. In `Settings`, neither is left.
    """

    desktop: str | Desktop | None
    password: str | None
    provider: str | None
    model: str | Model | None
    base_url: str | None
    api_key: str | None
    coordinates: Coordinates | None
    dialect: Dialect | None
    detect: Annotated[bool | Unset, Field(False)]
    recogniser: File | None
    seed: int | None
    approval: Annotated[Mode | Unset, Field("auto")]
    approver: Approver | None
    approval_timeout: Annotated[Positive | Unset, Field(600.0)]
    wait_for_person: Annotated[bool | Unset, Field(False)]
    dry_run: Annotated[bool | Unset, Field(False)]
    excluded_actions: _Names | None
    """None for the default exclusions."""
    policy: File | None
    masks: Annotated[Sequence[tuple[int, int, int, int]] | Unset, ValidateAs(tuple[Rect, ...], _with_area), Field(())]
    secrets: Annotated[_Names | Unset, Field(())]
    step_limit: Annotated[int | Unset, Field(40, ge=1)]
    timeout: Annotated[Positive | Unset, Field(300.0)]
    max_cost: Positive | None
    max_tokens: Annotated[int | None, Field(ge=1)]
    expect_text: Annotated[str | None, AfterValidator(_not_blank)]
    check: Annotated[str | Check | None, AfterValidator(_not_blank)]
    rollback: Annotated[bool | Unset, Field(False)]
    memory: Annotated[bool | Unset, Field(True)]
    reuse: Annotated[bool | Unset, Field(False)]
    runs_dir: Annotated[File | Unset, Field(Path("runs"))]
    frames: Annotated[FrameStorage | Unset, Field("whole")]
    prune_older_than: str | None
    prune_keep: Annotated[int | None, Field(ge=0)]
    """These two are applied by fleet workers."""
    on_event: Callable[[Event], object] | None
    env: Mapping[str, str] | Unset


class Options(_Declared[None, str | Path], total=False):
    """The keyword arguments of the Python API. None means "not given"."""


class Settings(_Declared[Never, Path], total=False):
    """Every option, checked and filled in. It holds the password and the key, so never log it."""

    chosen: frozenset[str]
    """The names of those that somebody has set."""


_CHECKER = TypeAdapter(_Declared[Never, Path])


def load_settings(options: Options) -> Settings:
    """Return the options, with the rest from the environment, `.env`, `config.toml` and the defaults, in that order."""
    given = {name: value for name, value in options.items() if value is not None}
    _refuse_unknown(given, tuple(Options.__annotations__), "argument")
    env = environment() if (env := options.get("env")) is None else env
    standing = _config(user_folder("config", env) / "config.toml")
    for name in STANDING:
        if value := env.get(f"DESKHAND_{name.upper()}") or env.get(_OLDER_VARIABLES.get(name, "")):
            standing[name] = value
    if given.get("provider", standing.get("provider")) != standing.get("provider") and "provider" in standing:
        for name in ("model", "base_url", "coordinates", "dialect"):  # they were meant for the other provider
            standing.pop(name, None)
    try:
        checked = _CHECKER.validate_python(standing | given | {"env": env})
    except ValidationError as error:
        raise UsageError(f"Bad setting: {explain(error)}.") from None
    return cast(Settings, {**dict.fromkeys(Options.__annotations__), **checked, "chosen": frozenset(standing | given)})


def for_journal(settings: Settings) -> dict[str, Any]:
    """Return what `deskhand resume` needs: no password, no key, and nothing that lives only in this process."""
    live = {name for name in ("model", "check") if not isinstance(settings.get(name), str | None)}
    if any(mark in (settings["base_url"] or "") for mark in "@?"):  # it may carry a key
        live.add("base_url")
    if isinstance(settings["desktop"], Desktop):
        live.add("desktop")
    stored = {
        name: value.absolute() if isinstance(value, Path) else value
        for name, value in settings.items()
        if value is not None and name not in live and name not in _NOT_JOURNALED
    }
    return dict(to_jsonable_python(stored), not_stored=sorted(live))


def for_model(settings: Settings, excluded: Sequence[str] = ()) -> ModelSettings:
    """Return the part that a model is opened with. `excluded` are the actions that it is not offered."""
    shared: dict[str, Any] = {each.name: settings.get(each.name) for each in fields(ModelSettings)}
    return replace(ModelSettings(**shared), excluded_actions=excluded)


def _config(path: Path) -> dict[str, Any]:
    try:
        values = {name.replace("-", "_"): value for name, value in tomllib.loads(read_settings(path)).items()}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    if values.pop("version", CONFIG_VERSION) != CONFIG_VERSION:
        raise UsageError(f"{path} is not version {CONFIG_VERSION}, the one that this Deskhand reads.")
    _refuse_unknown(values, STANDING, f"setting in {path}")
    return values


def _refuse_unknown(values: Mapping[str, object], known: Sequence[str], what: str) -> None:
    for name in values.keys() - set(known):
        close = difflib.get_close_matches(name, known, n=1)
        raise UsageError(f"Unknown {what}: {name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
