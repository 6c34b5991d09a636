"""What a run's journal holds, one event a line. The terminal, reports, logs and recovery all read these."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from deskhand.core.geometry import Rect, Size
from deskhand.core.outcomes import Cursor, Proposal, Proposed, Record, RunResult, Step, Usage, Value

JOURNAL_VERSION = 2
MAX_TASK = 20_000

Answer = Literal["yes", "no", "skip"]


class BaseEvent(Record):
    time: datetime = Field(default_factory=lambda: datetime.now().astimezone())

    @field_validator("time")
    @classmethod
    def _on_every_clock(cls, time: datetime) -> datetime:
        if not 1970 <= time.year < 3000:  # further out, timestamps and sums of times overflow
            raise ValueError("is out of range")
        return time


class Started(BaseEvent):
    event: Literal["started"] = "started"
    version: int = JOURNAL_VERSION
    run_id: str
    kind: Literal["task", "routine", "session"] = "task"
    task: str
    desktop: str
    provider: str | None = None
    model: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    """What `deskhand resume` needs. Never a password or a key."""
    values: dict[str, Value] = Field(default_factory=dict)
    """Those that a routine is played with. Never a secret one."""

    @field_validator("settings")
    @classmethod
    def _names_what_is_left_out(cls, settings: dict[str, Any]) -> dict[str, Any]:
        names = settings.get("not_stored", [])
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise ValueError("not_stored must be a list of names")
        return settings


class Resumed(BaseEvent):
    event: Literal["resumed"] = "resumed"


class Paused(BaseEvent):
    """The run was paused, or with `paused` false went on."""

    event: Literal["paused"] = "paused"
    paused: bool


class Observed(BaseEvent):
    """A frame was stored that is not the result of an action: the first one, or a screen that moved by itself."""

    event: Literal["observed"] = "observed"
    frame: str
    size: Size


class Asked(BaseEvent):
    """A model call began."""

    event: Literal["asked"] = "asked"
    frame: str


class Replied(BaseEvent):
    event: Literal["replied"] = "replied"
    proposal: Proposal
    seconds: float


class Refused(BaseEvent):
    """A model's reply could not be used."""

    event: Literal["refused"] = "refused"
    error: str
    reply: str
    usage: Usage


class Waiting(BaseEvent):
    """An action waits for a person."""

    event: Literal["waiting"] = "waiting"
    id: str
    proposed: Proposed
    risk: str | None = None
    """Why it is risky. None when the run asks about every action."""
    frame: str
    """The screen with the action marked."""


class Answered(BaseEvent):
    event: Literal["answered"] = "answered"
    id: str
    answer: Answer


class Intended(BaseEvent):
    """An action that is about to be sent, on disk first. With no `Acted` after it, its outcome is unknown."""

    event: Literal["intended"] = "intended"
    number: int
    proposed: Proposed
    frame: str
    """The screen just before."""


class Acted(BaseEvent):
    event: Literal["acted"] = "acted"
    step: Step


class Reached(BaseEvent):
    """A routine has come to a step, or to a round of a loop."""

    event: Literal["reached"] = "reached"
    at: Cursor
    text: str
    step: dict[str, Any] | None = None
    """As in a routine's file, with its values. Only for one that acts or reads."""


class Passed(BaseEvent):
    """A routine's step is over, or has made its decision. A run that is resumed takes this as it stands."""

    event: Literal["passed"] = "passed"
    at: Cursor
    command: str
    values: dict[str, Value] = Field(default_factory=dict)
    """What it read."""
    branch: int | None = None
    """Which one was taken, from 0."""
    text: str = ""


class Halted(BaseEvent):
    """A routine's step did not find the screen as it needs it."""

    event: Literal["halted"] = "halted"
    at: Cursor
    text: str
    problem: str
    frame: str
    places: tuple[Rect, ...] = ()
    """What the problem is about, such as each of several matches."""
    sent: bool = False
    """Whether the step had sent its input, or a part of it."""
    routine: str | None = None
    """The file that has the step, which may have been called."""
    line_number: int = 0
    values: dict[str, str] = Field(default_factory=dict)
    """Those that the routine had then. Never a secret one."""


class Checked(BaseEvent):
    event: Literal["checked"] = "checked"
    passed: bool
    detail: str


class Noted(BaseEvent):
    event: Literal["noted"] = "noted"
    message: str
    correction: str | None = None
    """A person's words for the model, which hold for the rest of the run."""


class Finished(BaseEvent):
    event: Literal["finished"] = "finished"
    result: RunResult


Event = Annotated[
    Started | Resumed | Observed | Asked | Replied | Refused | Waiting | Answered | Intended | Acted | Checked | Noted
    | Reached | Passed | Halted | Paused | Finished,
    Field(discriminator="event"),
]  # fmt: skip
