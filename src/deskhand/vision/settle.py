"""Decide when the screen has finished reacting to an input.

No desktop can tell us that an application has repainted, so we wait for a first real change and then for quiet.
Quiet alone returns the old frame whenever the application is slow to start drawing.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import monotonic

from deskhand.core.frame import Frame
from deskhand.core.geometry import Rect
from deskhand.vision.animation import AnimatedRegions
from deskhand.vision.changes import Change, changes

POLL = 0.01
QUIET = 0.09
PROVED_QUIET = 0.035
"""Enough where the screen shows the result that was expected."""
PATIENCE = 0.55
"""How long an application has to begin reacting."""
LIMIT = 2.0
"""A screen that never stops moving is taken as it is."""
STALL = 0.3
"""A look that takes this long was not watching: the server or the line had stopped."""
_MOST_STALLS = 3
CLOCK_SECONDS = 3.3
"""Watching for this long shows up a clock that ticks once a second."""
WIDGET_AREA = 300 * 60
_MOST_PROOFS = 2
"""A pressed button and then its answer. More tries would only read an animation."""

Proof = Callable[[Frame], bool]
"""Whether a frame shows what an input was meant to bring about. It blocks."""


@dataclass(frozen=True)
class Settled:
    frame: Frame
    changes: list[Change]
    """Against the frame before the input, without a blinking caret and whatever moves by itself."""


class Watcher:
    """Looks at one screen, and learns what moves there by itself."""

    def __init__(self, capture: Callable[[], Awaitable[Frame]]) -> None:
        self._capture = capture
        self.animated = AnimatedRegions()
        self._last: Frame | None = None
        self._captured = 0.0
        self._caret_places: list[Rect] = []
        """Where the caret last blinked, or else what last changed, which is where typing leaves it."""
        self._caret_moves: list[Change] = []
        self._looking = asyncio.Lock()

    async def look(self, *, unprompted: bool = True) -> Frame:
        return (await self._look(unprompted))[0]

    async def watch(self, seconds: float) -> None:
        """Send no input meanwhile: whatever keeps changing is taken to move by itself."""
        end = monotonic() + seconds
        while monotonic() < end:
            await asyncio.sleep(0.1)
            await self.look()

    async def settle(
        self,
        before: Frame,
        *,
        patience: float = PATIENCE,
        full_wait: bool = False,
        lag: float = 0,
        proof: Proof | None = None,
    ) -> Settled:
        """Wait for the reaction to an input that has just been sent.

        A small change may be only a hover or a tick, with the real reaction still to come. `full_wait` waits out the
        patience in that case too, which is cheap beside a model call. `lag` is the desktop's: what the network adds.
        A `proof` is tried during the quiet, which it cuts short.
        """
        started = moved = monotonic()
        proved, judged, tries = False, False, 0
        # The input explains whatever was only suspected of moving by itself, and may be what sets a video going.
        self.animated, known = self.animated.known(), self.animated.known()
        frame, found = before, list[Change]()
        self._caret_moves, stalls = [], 0
        while True:
            # An animation stops holding us up once it has outlasted any plausible repaint.
            asked = monotonic()
            latest, movement = await self._look(unprompted=asked - started > PATIENCE + lag)
            now = self._captured  # time spent comparing frames is not time spent watching
            if now - asked > STALL + 2 * lag and not movement and (stalls := stalls + 1) <= _MOST_STALLS:
                started, moved = started + now - asked, now  # the reaction may have been held up with the answer
            if movement:
                moved, proved, judged = now, False, False
            if latest is not frame:
                frame, found = latest, known.without(await compare(before, latest))
            reacted = sum(change.rect.area for change in found if not change.is_faint) > (
                WIDGET_AREA if full_wait else 0
            )
            waited = now - started - lag
            quiet = (PROVED_QUIET if proved else QUIET) + lag / 4  # jitter widens the gaps within a repaint
            if (now - moved >= quiet and (reacted or waited >= patience)) or waited >= LIMIT:
                return Settled(frame, found or self._caret_moves)
            if proof and reacted and not (movement or judged) and (tries := tries + 1) <= _MOST_PROOFS:
                proved, judged = await asyncio.to_thread(proof, frame), True
                started += monotonic() - now
                continue
            due = moved + quiet - monotonic()
            await asyncio.sleep(max(due, 0.001) if now < moved + quiet and due < POLL else POLL)

    async def _look(self, unprompted: bool) -> tuple[Frame, list[Change]]:
        async with self._looking:
            frame = await self._capture()
            self._captured = monotonic()
            found = await compare(self._last or frame, frame)
            self._last = frame
            self.animated.note(found, monotonic(), unprompted=unprompted)
            movement = self.animated.without(found)
            self._follow_caret([change for change in found if change.is_caret], movement)
            return frame, movement

    def _follow_caret(self, carets: list[Change], movement: list[Change]) -> None:
        """Track the caret.

        A caret that blinks is no change. One that turns up elsewhere, after Enter or an arrow key, is.
        """
        for caret in carets:
            if self._caret_places and not any(
                place.intersect(caret.rect) == caret.rect for place in self._caret_places
            ):
                self._caret_moves = [caret]
        if carets or movement:
            self._caret_places = [each.rect.grow(1) for each in carets] + [each.rect.grow(8) for each in movement]


async def compare(before: Frame, after: Frame) -> list[Change]:
    return [] if before is after else await asyncio.to_thread(changes, before, after)
