"""Try a model on a built-in picture: whether it answers, whether it sees, and how it counts coordinates."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from deskhand.core.actions import Action, Named
from deskhand.core.errors import ModelError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Size
from deskhand.core.outcomes import Step, Usage
from deskhand.models.base import BadReply, Model, Notify, Observation
from deskhand.models.served import ServedModel
from deskhand.models.view import View

SIZE = Size(1280, 720)
DISC, RADIUS = Point(900, 200), 60
"""Its place is within range both in pixels and on a grid, and neither reading is near the other."""
SECONDS = 20
"""For waiting out a rate limit."""

_BY_NAME = "Click Continue."
_BY_SIGHT = "Click the middle of the red disc, by its coordinates. Only if you have no image, click Continue by name."


@dataclass
class Report:
    checks: dict[str, tuple[bool, str]] = field(default_factory=dict)
    """Whether each passed, and what was seen or what would mend it."""
    usage: Usage = field(default_factory=Usage)

    @property
    def passed(self) -> bool:
        return all(passed for passed, _ in self.checks.values())


def picture() -> Frame:
    pixels = np.full((SIZE.height, SIZE.width, 3), 240, np.uint8)
    for centre, colour in ((DISC, (220, 30, 30)), ((300, 200), (30, 90, 220)), ((600, 400), (30, 160, 60))):
        cv2.circle(pixels, centre, RADIUS, colour, -1, cv2.LINE_AA)
    for left, label in ((400, "Cancel"), (700, "Continue")):
        cv2.rectangle(pixels, (left, 580), (left + 120, 616), (150, 150, 150))
        cv2.putText(pixels, label, (left + 22, 604), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0), 1, cv2.LINE_AA)
    return Frame(pixels)


async def probe(model: Model, notify: Notify) -> Report:
    """Make one call, or two if the first is unusable or only asks to look. Nothing is sent to any desktop."""
    report, frame, results, notes = Report(), picture(), list[Step](), list[str]()
    action, problem = None, "It proposed no click."
    for _ in range(2):
        try:
            await model.start(notify)
            task = _BY_NAME if model.reads_text else _BY_SIGHT
            proposal = await model.propose(
                Observation(task, frame, results, results, notes=notes, seconds_left=SECONDS, notify=notify)
            )
        except ModelError as error:
            report.checks["key and model"] = False, str(error)
            return report
        except BadReply as error:
            report.usage, problem, results, notes = report.usage + error.usage, str(error), [], [str(error)]
            continue
        report.usage += proposal.usage
        aimed = (each.action for each in proposal.actions if each.action.points or isinstance(each.action, Named))
        if (action := next(aimed, None)) or proposal.finish:
            break
        results, notes = [Step(**dict(each), outcome="done", changed=False) for each in proposal.actions], []
    report.checks["key and model"] = True, f"{model.provider} answers as {model.name}."
    if model.reads_text:
        report.checks["vision"] = True, "None is used: it gets the screen in words."
        hit = isinstance(action, Named) and "continue" in str(action).lower()
        report.checks["names"] = hit, f"It proposed: {action}." if action else f"{problem} Choose another with --model."
    else:
        assert isinstance(model, ServedModel) and model.framing
        report.checks |= _aim(action, problem, model.framing.view(SIZE), is_native=model.is_native)
    return report


def _aim(action: Action | None, problem: str, view: View, *, is_native: bool) -> dict[str, tuple[bool, str]]:
    blind = "If it cannot see, use --dialect names."
    if not action or not action.points:
        return {"vision": (False, f"{'It went by name, as if it had no image.' if action else problem} {blind}")}
    point, said = action.points[0], view.to_model(action.points[0])
    rule, sees = "a grid of thousandths" if view.grid else "pixels", {"vision": (True, "It found the red disc.")}
    if math.dist(point, DISC) <= RADIUS:
        return sees | {"coordinates": (True, f"They are read as {rule}.")}
    space, other = (view.image, "pixels") if view.grid else (Size(1000, 1000), "grid")
    if math.dist((said.x * SIZE.width / space.width, said.y * SIZE.height / space.height), DISC) <= RADIUS:
        cure = f"Use --coordinates {other}" + ", with --dialect json" * is_native
        return sees | {"coordinates": (False, f"They are not {rule}. {cure}.")}
    miss = f"It clicked {said}, and the disc is at {view.to_model(DISC)}. If it aims poorly, try --detect. {blind}"
    return {"vision": (False, miss)}
