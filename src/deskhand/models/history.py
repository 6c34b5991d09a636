"""A run so far, in a few lines of text that stop growing, and in the model's own coordinates."""

from collections.abc import Sequence

from deskhand.core.actions import Action, Drag, PointerAction, Zoom
from deskhand.core.geometry import Point, Rect
from deskhand.core.outcomes import Step
from deskhand.core.text import one_line
from deskhand.models.view import View

_LINE = 700


def describe(action: Action, view: View) -> str:
    if isinstance(action, Zoom):
        box = action.region
        corners = (*view.to_model(Point(box.x, box.y)), *view.to_model(Point(box.right, box.bottom)))
        return str(action.model_copy(update={"region": Rect.between(*corners)}))
    if isinstance(action, Drag):
        return str(action.model_copy(update={"path": tuple(map(view.to_model, action.path))}))
    if isinstance(action, PointerAction) and action.points:
        return str(action.model_copy(update=view.to_model(action.points[0])._asdict()))
    return str(action)


def outcome(step: Step, view: View) -> str:
    looked = step.outcome == "done" and not step.action.sends_input and not step.changed
    return "done" if looked else view.message(step.effect)


def recap(history: Sequence[Step], view: View, budget: int = 4000) -> str:
    """Return the latest steps that fit in `budget` characters, oldest first."""
    lines: list[str] = []
    for index in reversed(range(len(history))):
        step = history[index]
        repeated = index > 0 and history[index - 1].reason == step.reason
        why = f" (your reason: {one_line(step.reason, 200)})" if step.reason and not repeated else ""
        line = one_line(f"{index + 1}. {describe(step.action, view)} -> {outcome(step, view)}", _LINE) + why
        budget -= len(line)
        if budget < 0:
            lines.append(f"({index + 1} earlier actions are not shown.)")
            break
        lines.append(line)
    return "\n".join(reversed(lines))
