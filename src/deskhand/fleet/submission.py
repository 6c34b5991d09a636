"""What a submit asks for, as it is stored: plain JSON, with a version."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from deskhand.core.actions import explain
from deskhand.core.errors import UsageError
from deskhand.core.events import MAX_TASK
from deskhand.safety.secrets import Secrets

MAX_BYTES = 32 << 20
_SECRET = "DESKHAND_SECRET_"
_SHORTEST = 4
"""A shorter value would be found in any text."""


class Submission(BaseModel):
    """A task or a routine, with its limits.

    The model, the policy and the approval mode are the worker's: a submitter cannot loosen them.
    """

    # A field that only a later release knows may be a limit, so it is refused rather than ignored.
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    task: str | None = Field(None, min_length=1, max_length=MAX_TASK)
    routine: dict[str, Any] | None = None
    """From `Routine.pack`."""
    strict: bool = False
    heal: bool = False
    keep_going: bool = False
    ask: bool = False
    reuse: bool = False
    secrets: tuple[str, ...] = ()
    step_limit: int | None = Field(None, ge=1)
    timeout: float | None = Field(None, gt=0, le=1e9)
    max_cost: float | None = Field(None, gt=0, le=1e9)
    max_tokens: int | None = Field(None, ge=1)
    expect_text: str | None = Field(None, pattern=r"\S", max_length=MAX_TASK)
    check: str | None = Field(None, pattern=r"\S", max_length=MAX_TASK)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if (self.task is None) == (self.routine is None):
            raise ValueError("give a task in words, or a routine")
        if self.strict and self.heal:
            raise ValueError("--strict reports every change and --heal works around them: choose one")
        return self

    @classmethod
    def of(cls, **fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise UsageError(f"Cannot submit this: {explain(error)}.") from None

    @classmethod
    def read(cls, stored: str) -> Self:
        try:
            return cls.model_validate_json(stored)
        except ValidationError:
            raise UsageError(
                "This task was submitted by a newer Deskhand, or is damaged. Upgrade the worker."
            ) from None

    def stored(self) -> str:
        text = json.dumps({"version": self.version} | self.model_dump(exclude_defaults=True), sort_keys=True)
        if len(text) > MAX_BYTES:
            raise UsageError(f"The routine and its images are past the fleet's limit of {MAX_BYTES >> 20} MiB.")
        return text

    @property
    def title(self) -> str:
        return self.task or f"Play {(self.routine or {}).get('name')}"


def known_secrets(env: Mapping[str, str]) -> dict[str, str]:
    return {
        name.removeprefix(_SECRET): value
        for name, value in env.items()
        if name.startswith(_SECRET) and len(value) >= _SHORTEST
    }


def scrubber(env: Mapping[str, str], *private: str | None) -> Secrets:
    """Return the secrets to take out of what a worker stores: a server's error may quote a key or a token."""
    keys = {name: value for name, value in env.items() if name.endswith(("_API_KEY", "_TOKEN")) and len(value) >= 12}
    given = {f"WORKER_{n}": value for n, value in enumerate(private, 1) if value and len(value) >= _SHORTEST}
    return Secrets(given | keys | known_secrets(env))
