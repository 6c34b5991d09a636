"""What `import deskhand` offers. Whatever is listed here keeps working in every later release."""

from deskhand.api.blocking import Driver, connect, play, resume, run
from deskhand.api.blocking_locators import Locator, expect
from deskhand.api.driver import AsyncDriver, aconnect
from deskhand.api.graph_node import graph
from deskhand.api.learning import learn
from deskhand.api.locators import AsyncLocator, LocatorError
from deskhand.api.routines import aplay, start_routine
from deskhand.api.run import Run
from deskhand.api.starting import aresume, arun, start
from deskhand.core import actions, events
from deskhand.core.errors import ActionError, DeskhandError, DesktopError, ModelError, UsageError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect, Size
from deskhand.core.outcomes import Finish, Proposal, Proposed, RunResult, Step, Usage
from deskhand.desktops.base import Desktop
from deskhand.desktops.sandbox import Sandbox
from deskhand.models.base import BadReply, Model, Observation
from deskhand.routines import Routine, load_routine
from deskhand.safety.approval import ApprovalRequest
from deskhand.settings import Options

__all__ = [
    "ActionError",
    "ApprovalRequest",
    "AsyncDriver",
    "AsyncLocator",
    "BadReply",
    "DeskhandError",
    "Desktop",
    "DesktopError",
    "Driver",
    "Finish",
    "Frame",
    "Locator",
    "LocatorError",
    "Model",
    "ModelError",
    "Observation",
    "Options",
    "Point",
    "Proposal",
    "Proposed",
    "Rect",
    "Routine",
    "Run",
    "RunResult",
    "Sandbox",
    "Size",
    "Step",
    "Usage",
    "UsageError",
    "aconnect",
    "actions",
    "aplay",
    "aresume",
    "arun",
    "connect",
    "events",
    "expect",
    "graph",
    "learn",
    "load_routine",
    "play",
    "resume",
    "run",
    "start",
    "start_routine",
]
