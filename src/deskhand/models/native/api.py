"""What differs between the native computer tools: the wire format, and the names of the actions."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from deskhand.core.actions import Action
from deskhand.core.outcomes import Usage
from deskhand.models import verbs
from deskhand.models.endpoint import Endpoint
from deskhand.models.prompts import GROUND_RULES
from deskhand.models.view import Picture, View
from deskhand.models.wire import Json

SYSTEM = f"""{GROUND_RULES}
- You get a fresh screenshot after every reply, so you need not ask for one.
- Before your actions, say in one sentence what you see and what you will do.
- Nobody can answer a question. Approval for a risky action is asked for outside this conversation.
- To finish, reply without an action. Begin with "DONE:" and any answer that the task asked for, or with "FAILED:" \
and the reason."""

CONFIRM = "The provider asks for a person's confirmation."
"""For a safety flag that gives no reason."""

CLICKS = {
    "left_click": ("left", 1), "right_click": ("right", 1), "middle_click": ("middle", 1),
    "double_click": ("left", 2), "triple_click": ("left", 3),
}  # fmt: skip


@dataclass(frozen=True)
class Call:
    """One use of the tool, which the next request must answer."""

    id: str
    name: str
    arguments: Json
    reason: str = ""
    flag: str | None = None
    is_function: bool = False
    """Whether it is to one of our function tools, for an API that answers those in another way."""


@dataclass(frozen=True)
class Reply:
    items: Sequence[Any]
    """Exactly as they came, to be sent back: thinking and signatures are only valid untouched."""
    usage: Usage
    calls: Sequence[Call] = ()
    text: str = ""
    thinking: str = ""
    problem: str = ""
    """Why nothing in it may run or be kept."""
    paused: bool = False


@dataclass(frozen=True)
class Result:
    call: Call
    text: str
    ran: bool
    approved: bool = False
    """A person said yes to the flagged call."""
    as_expected: bool = False
    """The next screenshot says all that there is to say."""
    zoom: Picture | None = None


class Api(ABC):
    def __init__(self, endpoint: Endpoint, excluded: Collection[str]) -> None:
        self.endpoint = endpoint
        self.excluded = excluded
        self.functions = verbs.tools(excluded)
        self.system = SYSTEM + f"\n- Prefer the functions that take a target. {verbs.ADVICE}" * bool(self.functions)

    @abstractmethod
    def user(self, text: str, pictures: Sequence[Picture]) -> list[Any]:
        """Return the items of a plain message from the user."""

    @abstractmethod
    def answer(self, results: Sequence[Result], screen: Picture, notes: str) -> list[Any]:
        """Return the items that answer every call of the last reply."""

    def can_continue(self, results: Sequence[Result]) -> bool:
        """Return False where the API would reject any honest answer, so that the conversation must start afresh."""
        return True

    @abstractmethod
    async def send(self, items: Sequence[Any], view: View) -> Reply:
        """Send the conversation, and return the reply. Raises `Fault` or `ModelError`."""

    @abstractmethod
    def actions(self, call: Call, view: View) -> list[tuple[str, Action]]:
        """Return at least one action, each with the model's name for it. Raises `ActionError`."""

    @abstractmethod
    async def close(self) -> None: ...
