"""A step that is being learned, with the facts that decide whether it is kept and what it should lead to."""

from dataclasses import dataclass, field
from typing import Any

from deskhand.core import actions
from deskhand.core.actions import Action
from deskhand.learning.outcomes import Outcome
from deskhand.learning.recorded import RecordedInput
from deskhand.learning.wording import Wording
from deskhand.routines.flow import KINDS
from deskhand.routines.forms import Expect, Target
from deskhand.routines.steps import Checked, Method
from deskhand.screen.queries import Found


@dataclass(frozen=True)
class Draft:
    step: Checked
    done: RecordedInput
    """With the screen on which the step's target was described as its `before`."""
    found: Found | None = None
    outcome: Outcome = field(default_factory=Outcome)
    layout: tuple[str, ...] = ()
    """The controls that Tab goes through, in order."""
    premise: Expect | None = None
    """What the screen said that the step is an answer to."""
    masked: bool = False
    lit: bool = False
    """The words that were clicked changed their colours. That may be a hover, or a row being selected."""

    @property
    def target(self) -> Target | None:
        return getattr(self.step, "target", None)

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.step.params) if isinstance(self.step, Method) else {}

    @property
    def key(self) -> str:
        return str(self.params["key"]) if self.step.command == "press" else ""

    def is_at(self, other: "Draft") -> bool:
        return bool(self.found and other.found and self.found.rect.intersect(other.found.rect).area)


def as_step(action: Action, wording: Wording, **more: Any) -> Checked:
    """Return an action as a step. One that is given a `target` has no point."""
    params: dict[str, Any] = action.model_dump(mode="json", exclude_defaults=True, exclude={"type"})
    if "hold" in params:
        params["hold"] = "+".join(params["hold"])
    match action:
        case actions.Type() | actions.SetClipboard():
            params["text"] = wording.typed(action.text)
        case actions.Press() | actions.KeyDown() | actions.KeyUp():
            params = {"key": "+".join(params.pop("keys")), **params}
        case actions.Scroll():
            params.pop("clicks", None)
            way = params.pop("direction")
            params["amount"] = action.clicks if way in ("up", "left") else -action.clicks
            params |= {"axis": "horizontal"} if way in ("left", "right") else {}
        case actions.Drag():
            start, *via, end = params.pop("path")
            params.pop("move_duration", None)
            params |= {"start": start, "end": end} | ({"via": via} if via else {})
    placed = ("x", "y", "start", "end", "via") if more.get("target") else ()
    kind: Any = KINDS[action.type]
    step: Checked = kind(command=action.type, params={k: v for k, v in params.items() if k not in placed}, **more)
    return step
