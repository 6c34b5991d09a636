"""Set a date or a time that has no caret, as in a browser.

A click selects one part, and the selection moves on as parts fill. `fields` types over one that has a caret.
"""

import re

from deskhand.core.actions import Click, Press, Type
from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect, bounds
from deskhand.core.outcomes import Role
from deskhand.locators import waiting
from deskhand.locators.actor import Actor
from deskhand.screen.fields import glyphs, selection
from deskhand.screen.parts import Control, words_of
from deskhand.screen.queries import Miss

_DATE_OR_TIME = re.compile(r"(?i)\d{1,4}([/.:-]\d{1,4}){1,2}(,? \d\d?(:\d\d){1,2})?( ?[ap]m)?")


def is_segmented(field: Control, clicked: Frame, text: str) -> bool:
    """Return whether the text has parts, and a click has selected just one part of what the field shows."""
    block = selection(clicked, field.rect) if _DATE_OR_TIME.fullmatch(text) else None
    return bool(block and block.width < bounds(glyphs(clicked, field.rect)).width / 2)


async def fill(actor: Actor, field: Control, text: str, role: Role, patience: float) -> str:
    """Type each part, move the focus on, and return what the field shows. Raises `Miss` unless that is the same."""
    controller, place, parts = actor.controller, field.rect, _parts(text)

    async def selected() -> Rect | None:
        return selection(await controller.frame(), place)

    start = glyphs(await controller.frame(), place)[0].x
    await actor.send(Click(x=start + 3, y=place.centre.y), "to prepare")
    for left, part in zip(range(len(parts), 0, -1), parts, strict=True):
        if not (before := await selected()):
            raise Miss(f'found no part of the field for "{part}"', places=[place])
        await actor.send(Type(text=part), "in part")
        if left > 1 and (now := await selected()) and now.x < before.centre.x:
            await actor.send(Press(keys="right"), "in part")
    await actor.send(Press(keys="tab"), role)  # a selected part cannot be read for certain

    def shown(frame: Frame) -> str:
        now = controller.screen.read(frame)
        said = words_of([line for line in now.lines if place.contains(line.rect.centre)])
        if not said or any(_parts(each) != parts for each in (said.text, *said.others)):
            raise Miss(f'sees the field hold "{said.text if said else ""}", where it should hold "{text}"')
        return now.field_at(place).value or ""

    return (await waiting.until(actor, shown, patience))[0]


def _parts(text: str) -> list[str]:
    """Return the numbers, of two digits at least, any AM or PM, and any part that is still blank."""
    return [each.upper().zfill(2) for each in re.findall(r"(?i)\d+|[a-z]{2,}|--", text)]
