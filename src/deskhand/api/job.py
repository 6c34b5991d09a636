"""What a run does with its desktop. From `prepare` on, the methods stand in the order in which `Run` calls them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal

from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.core.errors import UsageError
from deskhand.core.outcomes import Halt, Reuse, Section, Value
from deskhand.desktops.sandbox import Sandbox
from deskhand.runs.recorder import RunRecorder
from deskhand.runs.timeline import Timeline


class Job(ABC):
    """A model's task, a routine, or the session of an MCP client."""

    kind: Literal["task", "routine", "session"]
    task: str
    provider: str | None = None
    model: str | None = None
    holds_desktop = True
    """False for a job that claims the desktop for each action instead."""
    reads_screen = False
    """Whether to make a first reading, which loads the networks, while the screen settles."""
    given: Mapping[str, Value] = {}
    """A routine's values, for the journal."""
    secrets: Mapping[str, str] = {}
    """Those of this run alone."""
    values: dict[str, Value] | None = None
    repair: str | None = None
    warnings: tuple[str, ...] = ()
    outcome: str | None = None
    reuse: Reuse | None = None
    halted_in: Section | None = None
    """These six go into the result."""

    def require_model(self) -> None:
        """Raise `UsageError` unless there is a model to hear a correction."""
        raise UsageError(f"A {self.kind} has no model to correct.")

    def preview(self) -> str | None:
        """Return what a dry run says, if that needs no desktop."""
        return None

    async def prepare(self, recorder: RunRecorder) -> None:  # noqa: B027 (many jobs have nothing to load)
        """Load what the job needs, before the time limit starts."""

    async def open(self, controller: Controller, sandbox: Sandbox | None) -> None:  # noqa: B027
        """Start what is to be worked on, before the time limit does."""

    @abstractmethod
    async def work(self, controller: Controller, recorder: RunRecorder, deadline: Deadline) -> str | None:
        """Do the work, and return the answer. Every ending but success raises `Halt` or a `DeskhandError`.

        It is called again if a correction comes while the run is being checked.
        """

    async def clean_up(self, ending: Halt) -> Halt:
        """Tidy up after the checks, however the work has ended, and return the ending."""
        return ending

    async def close(self) -> None:  # noqa: B027
        """Release what the job holds, however the run ends."""

    def stopped(self, reason: str, timeline: Timeline) -> Halt:
        """Return the ending of a run that was told to stop."""
        return Halt("cancelled", reason)

    async def ended(self, timeline: Timeline) -> None:  # noqa: B027
        """Learn from the run, once its result is in the timeline."""
