"""What was proposed, what became of it, and how a run ended."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, computed_field

from deskhand.core.actions import Action
from deskhand.core.geometry import Point

Status = Literal[
    "succeeded", "failed", "denied", "blocked", "stuck", "drift", "unknown", "step_limit", "timeout", "budget",
    "cancelled", "dry_run", "error",
]  # fmt: skip


class Record(BaseModel):
    """A value that journals store: it may gain a field with a default, but never loses or renames one."""

    # Each class is built on first use, since a command uses few of them and should start at once.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


Rows = list[dict[str, str]]
Value = str | Rows
"""What a routine reads from the screen: a text, or a table."""
Role = Literal["", "to prepare", "in part"]
"""Input "to prepare" can safely be sent twice, and input "in part" has more to come."""
Section = Literal["recovery", "setup", "steps", "cleanup", "interruption", "model"]
""""recovery" is the routine's `cleanup`, run for an earlier row that was cut off. "model" has named actions."""


class Cursor(Record):
    """Where a run stands in its routine. No two of a run's steps share one."""

    section: Section = "steps"
    path: tuple[int, ...] = ()
    """The step's number at each level of the tree."""
    rounds: tuple[int, ...] = ()
    """The count of each loop that it is in."""
    occasion: int = 0
    """Counts a run's interruptions."""

    def down(self, number: int) -> "Cursor":
        return self.model_copy(update={"path": (*self.path, number)})

    def in_round(self, count: int) -> "Cursor":
        return self.model_copy(update={"rounds": (*self.rounds, count)})

    @property
    def number(self) -> str:
        return ".".join(map(str, self.path))

    def __str__(self) -> str:
        step = {"steps": "Step", "recovery": "Cleanup step"}.get(self.section, f"{self.section.capitalize()} step")
        return f"{step} {self.number}" + (f", round {'.'.join(map(str, self.rounds))}" if self.rounds else "")


class Usage(Record):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """None when the price is unknown."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        costs = [usage.cost_usd for usage in (self, other) if usage.model_calls]
        known = [cost for cost in costs if cost is not None]
        return Usage(
            model_calls=self.model_calls + other.model_calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=sum(known) if known and known == costs else None,
        )


class Proposed(Record):
    """An action that somebody wants carried out."""

    action: Action
    reason: str = ""
    name: str = ""
    """What the dialect called it (`click_at`, `navigate`), so that exclusions match the user's word for it."""
    flag: str | None = None
    """The provider's own safety warning. A flagged action runs only after a person's yes."""
    at: Cursor | None = None
    """The routine's step that it is a part of."""
    role: Role = ""
    tooltip: str = ""
    """Of the icon that it clicks."""


class Finish(Record):
    """The model's word that it has done the task, or cannot. Nothing has been checked yet."""

    done: bool
    text: str = ""


class Proposal(Record):
    """One reply of a model. With both actions and a finish, the finish holds only if every action ran."""

    actions: tuple[Proposed, ...] = ()
    finish: Finish | None = None
    thought: str = ""
    usage: Usage = Usage(model_calls=1)
    model: str | None = None
    """Its name, where the run began without one and its server has since said."""


Outcome = Literal[
    "done",  # carried out
    "unknown",  # cut off after the intent was recorded: it may or may not have arrived
    "missed",  # a named action that found no target, or did not have its effect; `detail` says what was sent
    "invalid",  # this and the rest: nothing was sent
    "excluded",
    "blocked",
    "denied",
    "skipped",
    "stale",  # the screen had moved on
    "dropped",  # an earlier action of its batch did not run
]


class Step(Proposed):
    """A proposed action and what became of it."""

    outcome: Outcome
    number: int | None = None
    """Counts from 1 the actions that were, or may have been, carried out. A named action has none: its inputs do."""
    changed: bool | None = None
    detail: str = ""
    """Why it did not run, or what else there is to say."""
    approved: bool = False
    """True only if a person said yes to this very action."""
    pointer: Point | None = None
    """Where the pointer was afterwards, if known."""
    frame: str | None = None
    """The file in the run's folder that shows the settled screen afterwards."""
    seconds: float = 0

    @property
    def effect(self) -> str:
        """The outcome in words, for people and models alike."""
        if self.outcome == "unknown":
            return f"cut off; it may or may not have happened. {self.detail}".strip()
        if self.outcome == "missed":
            return f"it {self.detail}"
        if self.outcome != "done":
            return f"not run ({self.outcome}). {self.detail}".strip()
        seen = {True: "the screen changed", False: "nothing changed", None: "sent"}[self.changed]
        return f"{seen}. {self.detail}" if self.detail else seen


class Reuse(Record):
    """What `--reuse` made of a run."""

    way: Literal["model", "routine", "routine, then model"]
    kept: bool = False
    """Whether a routine is now kept for this wording."""
    routine: str | None = None
    """Its file."""
    note: str = ""
    saved: Usage | None = None
    """What the model used for the task when it was learned, and did not use this time."""
    seconds_saved: float | None = None


class RunResult(Record):
    status: Status
    verified: bool | None = None
    """None when no check was given."""
    answer: str | None = None
    error: str | None = None
    steps: int = 0
    run_id: str
    run_dir: str
    usage: Usage = Usage()
    values: dict[str, Value] | None = None
    """What a routine read from the screen, by name."""
    repair: str | None = None
    """The diff that `--heal` wrote."""
    warnings: tuple[str, ...] | None = None
    """The steps of a routine that passed on weak proof."""
    outcome: str | None = None
    """The name that a routine's `stop` gave to its ending."""
    reuse: Reuse | None = None
    halted_in: Section | None = None
    """Set if that was a routine's `setup` or `cleanup`, after which no further row can run."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        return self.status == "succeeded"

    def to_dict(self) -> dict[str, Any]:
        unused = {
            name for name in ("values", "repair", "warnings", "halted_in", "reuse") if getattr(self, name) is None
        }
        return {"success": self.success} | self.model_dump(mode="json", exclude=unused)


class Halt(Exception):
    """Ends a run with a status other than `succeeded`, from wherever the reason is found."""

    def __init__(self, status: Status, reason: str | None, answer: str | None = None) -> None:
        super().__init__(reason)
        self.status, self.reason, self.answer = status, reason, answer
