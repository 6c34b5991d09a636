"""Asking a person. Only an explicit yes approves."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deskhand.core.actions import Action, Named, SetClipboard, Type
from deskhand.core.events import Answer
from deskhand.core.threads import call_either

Mode = Literal["always", "auto", "never"]
"""Ask before every action, before risky ones, or not at all."""


@dataclass(frozen=True)
class ApprovalRequest:
    id: str
    run_id: str
    action: Action
    reason: str
    """The model's own."""
    risk: str | None
    """Why the policy or the provider wants a person to look. None when the run asks about every action."""
    frame: Path
    """The screen with the action marked."""


Approver = Callable[[ApprovalRequest], Awaitable[Answer | bool | None] | Answer | bool | None]
"""Answers "yes" or True, "skip", or None for "nobody is here to ask". Anything else is no."""


def whole_text(action: Action) -> str | None:
    """Return the text, where the action's description cuts it short. Nobody should approve what they cannot read."""
    text = action.text if isinstance(action, Type | SetClipboard | Named) else ""
    return text if text and repr(text) not in str(action) else None


async def consult(approver: Approver, request: ApprovalRequest) -> Answer | None:
    answer: object = await call_either(approver, request)
    if answer is None:
        return None
    return "yes" if answer is True or answer == "yes" else "skip" if answer == "skip" else "no"
