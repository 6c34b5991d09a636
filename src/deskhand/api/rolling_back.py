"""`--rollback`: undo the edits of a run that has failed."""

import contextlib

from deskhand.control.controller import Controller
from deskhand.control.deadline import Deadline
from deskhand.control.rollback import Rollback
from deskhand.core.actions import Press
from deskhand.core.errors import DeskhandError
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Halt, Proposed

ROLLBACK_SECONDS = 60


async def roll_back(controller: Controller, rollback: Rollback) -> str:
    """Undo what can be undone, and record and return how far that went."""

    async def press(chord: str) -> Frame:
        await controller.act(Proposed(action=Press(keys=chord), reason="Rollback"), full_wait=True)
        return await controller.frame()

    try:
        await controller.release()
        async with Deadline(ROLLBACK_SECONDS).running():
            summary = f"Rollback: {await rollback.undo(await controller.observe(), press)}"
    except (DeskhandError, Halt) as error:
        summary = f"Rollback: Not completed. {error}"
    with contextlib.suppress(DeskhandError):
        controller.recorder.note(summary)
    return summary
