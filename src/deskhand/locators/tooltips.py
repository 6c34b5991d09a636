"""An icon's tooltip, which is the same in every theme. It is read by resting the pointer on the icon."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from time import monotonic

import cv2
import numpy as np

from deskhand.control.controller import Controller
from deskhand.core.actions import Action, Click, Move
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect, bounds
from deskhand.locators.actor import Actor
from deskhand.locators.targets import Target
from deskhand.screen import dialogs, matching
from deskhand.screen.parts import in_rows, words_of
from deskhand.screen.queries import Found
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx
from deskhand.vision.changes import clear_changes

TOOLTIP_SECONDS = 1.3
"""Toolkits show one after 0.5 to 1 s."""
MOST_ICONS = 40
_REACH = 70
"""Pixels from the pointer."""


def tooltip_at(before: Frame, now: Frame, point: Point) -> str:
    """Return the first line of the tooltip that has come up at a point, if one has. Blocks.

    It is read by itself, since it may look like a part of what it lies over.
    """
    changed = [rect for rect in clear_changes(before, now) if rect.grow(_REACH).contains(point)]
    if not changed or before.size != now.size:
        return ""
    old, new = (each.pixels[bounds(changed).slices] for each in (before, now))
    marks = (old != new).any(axis=2).astype(np.uint8)
    differs = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)) > 0
    alone = np.full((len(new) + 80, new.shape[1] + 80, 3), np.median(new[differs], axis=0), np.uint8)
    alone[40:-40, 40:-40][differs] = new[differs]
    lines = ScreenReader().read(Frame(alone)).lines
    rows = in_rows(line for line in lines if line.text and sum(map(str.isalpha, line.text.text)) > 1)
    text = words_of(rows[0][:1], "button") if 0 < len(rows) < 8 else None
    # Its frame is close around it, and may be read as a mark at either end.
    readings = {re.sub(r"^\W+|[^\w)]+$", "", each) for each in (text.text, *text.others)} if text else set()
    return readings.pop() if text and len(readings) == 1 and (text.others or not text.unsure) else ""


async def before_click(controller: Controller, action: Action) -> str:
    """Return the tooltip of the icon that is about to be clicked, so that the run can be learned by it."""
    if not (isinstance(action, Click) and action.points and onnx.available()):
        return ""
    point, before = action.points[0], await controller.snapshot()
    icon = await asyncio.to_thread(before.control_at, point)
    window = before.window_at(point)
    in_title = icon and window and window.heading and icon.rect.is_level_with(window.heading.rect)
    resting = controller.gestures.position
    if not icon or icon.kind != "icon" or in_title or (resting and icon.rect.contains(resting)):
        return ""
    text = await _read(controller, before.frame, point, controller.point_at)
    if text and await controller.point_at(resting or Point(before.frame.size.width - 8, before.frame.size.height // 3)):
        await _until(controller, lambda frame: not tooltip_at(before.frame, frame, point))
    return text


async def search(actor: Actor, target: Target) -> Found | None:
    """Return the icon that has the target's tooltip, trying those nearest to where it was first."""

    async def move(point: Point) -> bool:
        await actor.send(Move(x=point.x, y=point.y), "to prepare", settle=False)
        return True

    before = await actor.controller.snapshot(await actor.controller.observe())
    front, was = dialogs.front(before), (target.at or Rect(0, 0, 0, 0)).centre
    icons = [each for each in before.controls if each.kind == "icon" and not each.dimmed]
    icons.sort(key=lambda each: (bool(front and not front.rect.contains(each.point)), math.dist(each.point, was)))
    last = ""
    for icon in icons[:MOST_ICONS]:
        last = await _read(actor.controller, before.frame, icon.point, move, stale=last)
        if matching.closeness(last, target.tooltip):
            return Found(icon.point, icon.rect, "icon", by="tooltip", control=icon)
    return None


async def _read(
    controller: Controller, before: Frame, point: Point, move: Callable[[Point], Awaitable[bool]], stale: str = ""
) -> str:
    """Rest on a point and return its tooltip. `stale` is the tooltip of the icon before, which lingers."""
    if not await move(point._replace(x=point.x - 1)) or not await move(point):
        return ""
    await _until(controller, lambda frame: tooltip_at(before, frame, point) not in ("", stale))
    await asyncio.sleep(0.1)  # it may be fading in
    return await asyncio.to_thread(tooltip_at, before, await controller.frame(), point)


async def _until(controller: Controller, is_so: Callable[[Frame], bool]) -> None:
    end, seen = monotonic() + TOOLTIP_SECONDS, None
    while monotonic() < end:
        if (frame := await controller.frame()) is not seen and await asyncio.to_thread(is_so, seen := frame):
            return
        await asyncio.sleep(0.03)
