"""What the agent asks of a model, whichever provider and dialect is behind it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from deskhand.core.choices import Coordinates, Dialect
from deskhand.core.errors import DeskhandError
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Proposal, Step, Usage
from deskhand.core.systems import System
from deskhand.screen.reader import ScreenReader

Notify = Callable[[str], None]


def _ignore(_message: str) -> None:
    pass


@dataclass(frozen=True)
class ModelSettings:
    provider: str | None = None
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    coordinates: Coordinates | None = None
    dialect: Dialect | None = None
    detect: bool = False
    recogniser: Path | None = None
    excluded_actions: Sequence[str] = ()
    """Names that the model should not be offered. The Controller refuses them whatever the model does."""
    seed: int | None = None
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The environment with `.env` merged in. Nothing below the settings layer reads `os.environ` for settings."""


@dataclass(frozen=True)
class Observation:
    task: str
    frame: Frame
    """The settled screen, at full size."""
    history: Sequence[Step] = ()
    """Everything proposed so far, oldest first. After `deskhand resume`, it is not empty on the first call."""
    results: Sequence[Step] = ()
    """One for each action of the last proposal, in order. Empty on the first call and after a `BadReply`."""
    zooms: Mapping[int, Frame] = field(default_factory=dict)
    """The full-resolution crop for each zoom in `results`, by its index there."""
    notes: Sequence[str] = ()
    """What the model must be told this turn: why its reply was refused, a loop warning, a person's correction."""
    briefing: str = ""
    """Goes with the task and holds for the whole run: the secrets that can be typed, what earlier runs learned."""
    seconds_left: float = float("inf")
    """The agent cancels the call when the time is up; this is for deciding whether a retry is worth waiting for."""
    notify: Notify = _ignore
    """Tells the person, and the journal, about a wait or a retry."""
    system: System | None = None
    """What the desktop runs, where that is known."""
    screen: ScreenReader = field(default_factory=ScreenReader)
    """Reads `frame` as the locators will."""
    redact: Callable[[str], str] = str
    """Puts placeholders for the secrets in words that were read from the screen."""


class BadReply(DeskhandError):
    """The model answered with nothing usable. The agent tells it this message and asks again, a few times."""

    def __init__(self, message: str, usage: Usage | None = None, reply: str = "") -> None:
        super().__init__(message)
        self.usage = usage or Usage(model_calls=1)
        self.reply = reply


class PlainReply(BadReply):
    """The reply is prose that says neither that the task is done nor that it is not. It may be the answer."""


class Model(ABC):
    """One conversation, for one run. Subclass it to plug in a model of your own."""

    provider: str = "custom"
    name: str = "custom"
    priced: bool = False
    """Whether each proposal's usage will carry a cost."""
    reads_text: bool = False
    """Whether it is given the screen as words, which a pointer that is painted over them would hide."""

    async def start(self, notify: Notify) -> None:  # noqa: B027 (most models have nothing to load)
        """Download or load what is needed. This does not count against the run's time limit."""

    @abstractmethod
    async def propose(self, observation: Observation) -> Proposal:
        """Return the next actions, in pixels of `observation.frame`. Raises `BadReply` or `ModelError`."""

    async def close(self) -> None:  # noqa: B027
        """Release what the model holds. Safe to call twice, and without `start`."""
