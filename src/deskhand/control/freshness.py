"""Never act on a screen that has moved on.

Seconds pass between the frame that a model saw and its action, or minutes with an approval. Only changes that
nothing of ours caused count, so an earlier action of the same batch does not trip the later ones.
"""

from collections.abc import Sequence

from deskhand.core.actions import Action, KeyDown, Named, Press, Type
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect, Size
from deskhand.vision.animation import AnimatedRegions
from deskhand.vision.changes import only_recoloured
from deskhand.vision.marks import masked
from deskhand.vision.settle import compare

TARGET = Size(260, 40)
"""Wide, because a list that shifts by a row leaves the same button under the pointer, with another name beside it."""
SMALLEST_DIALOG = Size(120, 40)
TALLEST_CONTROL = 100


def is_dialog_sized(rect: Rect) -> bool:
    return rect.width >= SMALLEST_DIALOG.width and rect.height >= SMALLEST_DIALOG.height


class Freshness:
    """Starts from the frame that the model is shown."""

    def __init__(self, seen: Frame, window: str | None, animated: AnimatedRegions) -> None:
        self._expected, self._window, self._moving = seen, window, animated.rects
        self._acted = False
        self._foreign: list[tuple[Rect, bool]] = []
        """What has changed, and whether only in colour."""

    def expect(self, action: Action, frame: Frame, window: str | None) -> None:
        """Note the screen after one of our own actions. A wait explains a change only if input came before it."""
        self._acted = self._acted or action.sends_input
        if self._acted:
            self._expected, self._window = frame, window

    async def has_changed(self, now: Frame) -> bool:
        """Return whether anything, anywhere, has changed that none of our actions explains."""
        if now.size != self._expected.size:
            return True
        await self._look(now)
        return bool(self._foreign)

    async def objection(
        self, action: Action, points: Sequence[Point], now: Frame, window: str | None, pointer: Point | None
    ) -> str | None:
        """Return why the action must not be sent, if so."""
        if now.size != self._expected.size:
            self._expected = now
            return f"The screen's size changed to {now.size}."
        await self._look(now)
        hovered = [*points, *([pointer] if pointer else [])]
        changed = [rect for rect, shaded in self._foreign if not (shaded and any(map(rect.grow(4).contains, hovered)))]
        if isinstance(action, Type | Press | KeyDown | Named):  # a name too may now mean a thing of another window
            if window != self._window:
                return "Another window has taken the keyboard."
            if any(map(is_dialog_sized, changed)):
                return "A window or dialog changed while you were deciding."
        for point in (*points[:1], *points[-1:]):
            if any(rect.intersect(Rect.around(point, *TARGET)).area for rect in changed):
                return f"The screen around {point} changed while you were deciding."
        return None

    async def _look(self, now: Frame) -> None:
        before, self._expected = self._expected, now
        if self._moving:  # blanked, or a dialog that overlaps a video would pass for a part of it
            before, now = masked(before, self._moving), masked(now, self._moving)
        self._foreign += [
            (change.rect, change.rect.height <= TALLEST_CONTROL and only_recoloured(before, now, change.rect))
            for change in await compare(before, now)
            if not (change.is_faint or change.is_caret or _is_block_caret(before, now, change.rect))
        ]


def _is_block_caret(before: Frame, now: Frame, rect: Rect) -> bool:
    upright = rect.width <= 16 and 1.5 * rect.width <= rect.height <= 48
    return upright and not any(frame.pixels[rect.slices].std(axis=(0, 1)).any() for frame in (before, now))
