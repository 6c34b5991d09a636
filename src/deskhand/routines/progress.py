"""How far a routine got, going by its run's journal."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from deskhand.core.events import Acted, Event, Intended, Noted, Passed, Reached, Started
from deskhand.core.outcomes import Cursor, Role, Section, Step

_OLD_REASON = re.compile(r"Step (\d+)(, to prepare|, in part)?: ")
_OLD_READING = re.compile(r"Step (\d+) read (.+?): (\".*\")", re.DOTALL)
_OLD_ROLES: dict[str | None, Role] = {None: "", ", to prepare": "to prepare", ", in part": "in part"}


@dataclass(frozen=True)
class Sent:
    """A step's last input that cannot be sent twice."""

    step: Step
    role: Role
    before: str
    """The frame before it."""


@dataclass
class Progress:
    passed: dict[Cursor, Passed] = field(default_factory=dict)
    sent: dict[Cursor, Sent] = field(default_factory=dict)
    reached: list[Cursor] = field(default_factory=list)

    def has_begun(self, section: Section) -> bool:
        return any(at.section == section for at in self.reached)

    @property
    def was_abandoned(self) -> bool:
        """Whether `cleanup` began with a step unfinished, whose screen it has taken away."""
        return self.has_begun("cleanup") and Cursor() not in self.passed

    @classmethod
    def of(cls, events: Sequence[Event]) -> "Progress":
        started, progress, before = events[0], cls(), ""
        assert isinstance(started, Started)
        for event in events:
            if isinstance(event, Intended):
                before = event.frame
            elif isinstance(event, Reached | Passed) and event.at.section == "model":
                continue
            elif isinstance(event, Reached):
                progress.reached.append(event.at)
            elif isinstance(event, Passed):
                progress.passed[event.at] = event
            elif isinstance(event, Acted) and event.step.number:
                step = progress._placed(event.step) if started.version == 1 else event.step
                # A model's action is a part of its repair of the step that was reached.
                own = step.at if step.at and step.at.section != "model" else None
                at, role = (own, step.role) if own else (progress._current(), "in part")
                if step.action.sends_input and role != "to prepare":
                    progress.sent[at] = Sent(step, role, before)
            elif started.version == 1 and isinstance(event, Noted) and (old := _OLD_READING.fullmatch(event.message)):
                progress._reach(int(old[1]))
                at = progress.reached[-1]
                progress.passed[at] = Passed(at=at, command="", values={old[2]: json.loads(old[3])})
        return progress

    def _current(self) -> Cursor:
        return self.reached[-1] if self.reached else Cursor(path=(1,))

    def _placed(self, step: Step) -> Step:
        """Return a step of a version 1 journal, which has its place only in words, with its cursor."""
        if step.at or not (old := _OLD_REASON.match(step.reason)):
            if not step.at:  # a repair, of a step that had not sent anything and so left no mark
                self._reach(self._current().path[0] + (self._current() in self.sent))
            return step
        self._reach(int(old[1]))
        return step.model_copy(update={"at": self.reached[-1], "role": _OLD_ROLES[old[2]]})

    def _reach(self, number: int) -> None:
        for earlier in (Cursor(path=(each,)) for each in range(self._current().path[0], number)):
            self.passed.setdefault(earlier, Passed(at=earlier, command=""))
        self.reached.append(Cursor(path=(number,)))
