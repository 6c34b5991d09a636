"""Tell a cursor leaving the picture from the effect of an action.

TigerVNC paints the cursor into the picture until a client has moved the pointer, and does not say where it is. Left
alone, the first click of every connection would seem to have changed the screen.
"""

import asyncio

from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Rect
from deskhand.desktops.vnc.link import Link
from deskhand.vision.changes import changes

Patch = tuple[Rect, Pixels]

_LARGEST_CURSOR = 48
_PATIENCE = 0.25
_ONE_MORE_FRAME = 0.03


async def uncovered(link: Link, before: Frame) -> list[Patch]:
    """Return what was under the cursor. Call it after the first move, and before any button goes down."""
    await link.flush()
    if await link.wait(lambda: link.latest is not before, _PATIENCE):
        await asyncio.sleep(_ONE_MORE_FRAME)  # that change may have been a hover effect
    if (after := link.latest) is None:
        return []
    found = await asyncio.to_thread(changes, before, after)
    small = [change.rect.grow(2) for change in found if max(change.rect.width, change.rect.height) <= _LARGEST_CURSOR]
    return [(rect, after.pixels[rect.slices].copy()) for rect in small]


def patched(frame: Frame, patches: list[Patch]) -> Frame:
    if not patches or any(frame.pixels[rect.slices].shape != patch.shape for rect, patch in patches):
        return frame
    pixels = frame.pixels.copy()
    for rect, patch in patches:
        pixels[rect.slices] = patch
    return Frame(pixels)
