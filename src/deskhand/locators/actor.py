"""What the verbs work with on one desktop: a way to send input, and what is remembered from one verb to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from deskhand.control.controller import Controller
from deskhand.core.actions import Action
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.core.outcomes import Role
from deskhand.screen.queries import Found
from deskhand.screen.snapshot import Snapshot
from deskhand.vision.settle import Proof


class Send(Protocol):
    async def __call__(self, action: Action, role: Role = "", *, settle: bool | Proof = True) -> bool:
        """Carry the action out through the Controller, or raise. Return whether the screen changed."""


class Interrupted(Exception):
    """Something has come up that the author has said how to deal with."""


@dataclass
class Input:
    """An input that has been sent, and that the application may yet answer."""

    before: Frame
    found: Found | None = None
    typed: str | None = None
    """None for a secret, whose value is never looked for."""
    commits: bool = False
    """Whether it may set something going, as a click on a button does and a click into a field does not."""
    since: Frame | None = None
    """The screen before the fields that it commits were set."""
    foreseen: Sequence[str] = ()
    """Words that are no trouble, since the author has written them."""
    last: bool = False
    """No later step is there to answer a dialog, or to be stopped by one."""
    answered: bool = False
    closed: bool = False
    """Nothing more is to be waited for: it has been proved, or watched for a refusal."""


@dataclass
class SetField:
    """A field or a list that has been set and not yet committed."""

    name: str
    rect: Rect
    value: str = field(repr=False)
    """What it must hold."""
    typed: str = field(repr=False)
    """What it may show until the focus leaves it."""
    secret: bool = False
    reading: str | None = field(default=None, repr=False)
    """How it was read when the clipboard showed that it was right."""
    focused: bool = True
    hint: str = ""
    """What it showed when it was empty. Any other words in it are its value, however pale."""


@dataclass
class Actor:
    controller: Controller
    send: Send
    warn: Callable[[str], None]
    is_interrupted: Callable[[Frame], bool] | None = None
    fields: list[SetField] = field(default_factory=list)
    before_fields: Frame | None = None
    unlisted: Snapshot | None = None
    """The screen before the last field was set, for as long as a list of suggestions may yet drop from it."""
    last: Input | None = None
    standing: dict[tuple[str, Rect], Rect | None] = field(default_factory=dict)
    """Words of trouble that showed before an input, each with its place and the window that it was in."""

    def forget_fields(self) -> None:
        self.fields, self.before_fields, self.unlisted = [], None, None
