"""A run as its journal tells it so far. Every reader, live or afterwards, folds events through this."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from deskhand.core.events import (
    Acted,
    Answered,
    Asked,
    Checked,
    Event,
    Finished,
    Halted,
    Intended,
    Noted,
    Observed,
    Passed,
    Paused,
    Reached,
    Refused,
    Replied,
    Resumed,
    Started,
    Waiting,
)
from deskhand.core.outcomes import Proposal, RunResult, Step, Usage
from deskhand.runs.journal import damaged, is_live, read_journal

LIVE = ("running", "waiting", "paused")


@dataclass
class Entry:
    """One row of the timeline: a reply of the model, a step (with the reply that led to it), or a remark."""

    seconds: float
    """Since the run began."""
    frame: str | None
    """The screen at that moment, before any action."""
    proposal: Proposal | None = None
    step: Step | None = None
    remark: str = ""
    reached: Reached | None = None
    """The routine's step that the following actions belong to."""
    halted: Halted | None = None


@dataclass
class Timeline:
    folder: Path
    started: Started
    entries: list[Entry] = field(default_factory=list)
    history: list[Step] = field(default_factory=list)
    steps: int = 0
    usage: Usage = field(default_factory=Usage)
    first_frame: str | None = None
    frame: str | None = None
    """The latest one."""
    waiting: Waiting | None = None
    paused: bool = False
    intent: Intended | None = None
    """Set while an action has no result."""
    result: RunResult | None = None
    seconds: float = 0
    halted: Halted | None = None
    """The first halt since the run began or was resumed. A later one is of its `cleanup`."""
    corrections: list[str] = field(default_factory=list)
    unheard: bool = False
    """Whether a correction has come since the model was last called."""

    @classmethod
    def of(cls, folder: Path, events: Iterable[Event]) -> "Timeline":
        started, *rest = events
        assert isinstance(started, Started)
        timeline = cls(folder, started)
        for number, event in enumerate(rest, 2):
            try:
                timeline.add(event)
            except ValueError:  # costs that add up to infinity
                raise damaged(folder, number) from None
        return timeline

    @classmethod
    def read(cls, folder: Path) -> "Timeline":
        return cls.of(folder, read_journal(folder))

    @property
    def status(self) -> str:
        """A result's status, or `running`, `waiting`, `paused`, or `interrupted` if the process died."""
        if self.result:
            return self.result.status
        if not is_live(self.folder):
            return "interrupted"
        return "waiting" if self.waiting else "paused" if self.paused else "running"

    @property
    def cut_off(self) -> Step | None:
        """The action whose intent is recorded and whose result is not."""
        if not self.intent:
            return None
        return Step(**dict(self.intent.proposed), outcome="unknown", number=self.intent.number)

    def add(self, event: Event) -> None:
        self.seconds = event.time.timestamp() - self.started.time.timestamp()
        if not isinstance(event, Noted | Paused):
            self.waiting = event if isinstance(event, Waiting) else None
        match event:
            case Observed(frame=frame) | Asked(frame=frame):
                self.first_frame, self.frame = self.first_frame or frame, frame
                self.unheard &= not isinstance(event, Asked)
            case Replied(proposal=proposal):
                self.usage += proposal.usage
                if proposal.model:
                    self.started = self.started.model_copy(update={"model": proposal.model})
                self.entries.append(Entry(self.seconds, self.frame, proposal))
            case Refused():
                self.usage += event.usage
                self._remark(f"The model's reply was refused: {event.error}")
            case Intended():
                self.intent, self.steps = event, event.number
            case Acted(step=step):
                self._add_step(step)
            case Reached():
                self.entries.append(Entry(self.seconds, self.frame, reached=event))
            case Halted():
                self.halted = self.halted or event
                self.entries.append(Entry(self.seconds, event.frame, halted=event))
            case Passed():
                if event.text:
                    self._remark(f"{event.at}: {event.text}")
            case Checked():
                self._remark(f"Check {'passed' if event.passed else 'failed'}: {event.detail}")
            case Noted(message=message):
                self._remark(message)
                if event.correction:
                    self.corrections.append(event.correction)
                    self.unheard = True
            case Paused(paused=paused):
                self.paused = paused
                self._remark("Paused." if paused else "Going on.")
            case Resumed():
                self.result, self.halted, self.paused = None, None, False
                self._remark("Resumed.")
            case Finished(result=result):
                self.result = result
            case Started() | Waiting() | Answered():
                pass

    def _add_step(self, step: Step) -> None:
        last = self.entries[-1] if self.entries else None
        if last and last.proposal and not last.step:
            last.step = step
        else:
            self.entries.append(Entry(self.seconds, self.frame, step=step))
        if self.intent and not step.number:  # the desktop refused it before sending anything
            self.steps -= 1
        self.history.append(step)
        self.intent, self.frame = None, step.frame or self.frame

    def _remark(self, text: str) -> None:
        self.entries.append(Entry(self.seconds, None, remark=text))
