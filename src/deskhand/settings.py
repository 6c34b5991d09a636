"""Every setting of a run, and where it comes from: an argument or flag, the environment, `.env`, `config.toml`."""

import difflib
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self, TypedDict

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from deskhand.control.checks import Check
from deskhand.core.actions import explain
from deskhand.core.choices import Coordinates, Dialect, FrameStorage
from deskhand.core.environment import environment, read_settings
from deskhand.core.errors import UsageError
from deskhand.core.events import Event
from deskhand.core.geometry import Rect
from deskhand.core.paths import user_folder
from deskhand.desktops.base import Desktop
from deskhand.models.base import Model
from deskhand.safety.approval import Approver, Mode

CONFIG_VERSION = 1
# What a user can set once for all runs. The rest belongs to one run, or is too dangerous to leave switched on unseen.
STANDING = (
    "desktop", "provider", "model", "base_url", "coordinates", "dialect", "policy", "step_limit", "timeout",
    "approval_timeout", "max_cost", "max_tokens", "memory", "runs_dir", "recogniser", "frames", "prune_older_than",
    "prune_keep",
)  # fmt: skip
_OLDER_VARIABLES = {"provider": "MODEL_PROVIDER", "desktop": "VNC_SERVER"}


class Options(TypedDict, total=False):
    """The keyword arguments of the Python API. None means "not given"."""

    desktop: str | Desktop | None
    password: str | None
    provider: str | None
    model: str | Model | None
    base_url: str | None
    api_key: str | None
    coordinates: Coordinates | None
    dialect: Dialect | None
    detect: bool | None
    recogniser: str | Path | None
    seed: int | None
    approval: Mode | None
    approver: Approver | None
    approval_timeout: float | None
    wait_for_person: bool | None
    dry_run: bool | None
    excluded_actions: Sequence[str] | None
    policy: str | Path | None
    masks: Sequence[tuple[int, int, int, int]] | None
    secrets: Sequence[str] | None
    step_limit: int | None
    timeout: float | None
    max_cost: float | None
    max_tokens: int | None
    expect_text: str | None
    check: str | Check | None
    rollback: bool | None
    memory: bool | None
    reuse: bool | None
    runs_dir: str | Path | None
    frames: FrameStorage | None
    on_event: Callable[[Event], object] | None
    env: Mapping[str, str] | None


Positive = Annotated[float, Field(gt=0, le=1e9)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    desktop: str | Desktop | None = None
    password: str | None = Field(None, repr=False)
    provider: str | None = None
    model: str | Model | None = None
    base_url: str | None = None
    api_key: str | None = Field(None, repr=False)
    coordinates: Coordinates | None = None
    dialect: Dialect | None = None
    detect: bool = False
    recogniser: Path | None = None
    seed: int | None = None
    approval: Mode = "auto"
    approver: Approver | None = None
    approval_timeout: Positive = 600
    wait_for_person: bool = False
    dry_run: bool = False
    excluded_actions: tuple[str, ...] | None = None
    """None for the default exclusions."""
    policy: Path | None = None
    masks: tuple[Rect, ...] = ()
    secrets: tuple[str, ...] = ()
    step_limit: int = Field(40, ge=1)
    timeout: Positive = 300
    max_cost: Positive | None = None
    max_tokens: int | None = Field(None, ge=1)
    expect_text: str | None = None
    check: str | Check | None = None
    rollback: bool = False
    memory: bool = True
    reuse: bool = False
    runs_dir: Path = Path("runs")
    frames: FrameStorage = "whole"
    prune_older_than: str | None = None
    prune_keep: int | None = Field(None, ge=0)
    """These two are applied by fleet workers."""
    on_event: Callable[[Event], object] | None = None
    env: Mapping[str, str] = Field(default_factory=dict, repr=False)

    @field_validator("expect_text", "check")
    @classmethod
    def _not_blank(cls, value: object) -> object:
        if isinstance(value, str) and not value.strip():  # an unset shell variable must not pass as a check
            raise ValueError("is empty, and so would always pass")
        return value

    @field_validator("masks")
    @classmethod
    def _not_empty(cls, masks: tuple[Rect, ...]) -> tuple[Rect, ...]:
        if any(min(mask.width, mask.height) <= 0 for mask in masks):
            raise ValueError("a mask is x, y, width, height, with a width and a height above 0")
        return masks

    @classmethod
    def load(cls, options: Options) -> Self:
        given = {name: value for name, value in options.items() if value is not None}
        _refuse_unknown(given, tuple(cls.model_fields), "argument")
        env = environment() if (env := options.get("env")) is None else env
        standing = _config(user_folder("config", env) / "config.toml")
        for name in STANDING:
            if value := env.get(f"DESKHAND_{name.upper()}") or env.get(_OLDER_VARIABLES.get(name, "")):
                standing[name] = value
        if given.get("provider", standing.get("provider")) != standing.get("provider") and "provider" in standing:
            for name in ("model", "base_url", "coordinates", "dialect"):  # they were meant for the other provider
                standing.pop(name, None)
        try:
            return cls.model_validate(standing | given | {"env": env})
        except ValidationError as error:
            raise UsageError(f"Bad setting: {explain(error)}.") from None

    def for_journal(self) -> dict[str, Any]:
        """Return what `deskhand resume` needs: no password, no key, and nothing that lives only in this process."""
        left_out = {"desktop", "password", "api_key", "env", "approver", "wait_for_person", "on_event", "runs_dir"}
        live = {name for name in ("model", "check") if not isinstance(getattr(self, name), str | None)}
        stored = self.model_dump(mode="json", exclude=left_out | live, exclude_none=True)
        stored |= {name: str(path.absolute()) for name in ("policy", "recogniser") if (path := getattr(self, name))}
        if self.base_url and any(mark in self.base_url for mark in "@?"):  # it may carry a key
            live.add("base_url")
            del stored["base_url"]
        if isinstance(self.desktop, Desktop):
            live.add("desktop")
        return stored | {"not_stored": sorted(live)}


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
