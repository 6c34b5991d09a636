"""Actions as presses, releases and moves, written once for every kind of desktop."""

import asyncio
import contextlib
import math
import time
from collections.abc import Sequence
from itertools import pairwise

from deskhand.core import actions
from deskhand.core.actions import Action, Button
from deskhand.core.errors import ActionError, DeskhandError, DesktopError
from deskhand.core.geometry import Point
from deskhand.desktops.base import Desktop
from deskhand.desktops.text import SAME_KEY

_BEAT = 0.012
"""Between the parts of a gesture. Some servers keep only the latest of several pointer events that come together."""
_FOCUS_DELAY = 0.1
"""Keys sent sooner than this after a click can reach the window or field that had the focus before."""
_GRIP = 0.05
"""At each end of a drag, for the application to notice the grab and the drop target."""
_LINGER = 0.25
"""Keys stay down this long after a gesture. x11vnc holds pointer events back for 0.1 s, and lets keys overtake them."""
_FEWEST_MOVES = 4
_UPRIGHT = {"left": "up", "right": "down"}


class Gestures:
    """Remembers what is held down, so that it can always be let go."""

    def __init__(self, desktop: Desktop) -> None:
        self.position: Point | None = None
        """Where we last put the pointer."""
        self._desktop = desktop
        self._keys: list[str] = []
        self._buttons: list[Button] = []
        self._clicked = -math.inf
        self._sent = False

    async def perform(self, action: Action, *, secret: bool = False) -> None:
        """Send an action, and return once the desktop has taken it. If cut short, let go of whatever it pressed."""
        keys, buttons = list(self._keys), list(self._buttons)
        self._sent = False
        try:
            action = self._upright(action)
            await self._prepare(action)
            await self._carry_out(action, secret)
            await self._desktop.flush()
        except DesktopError:
            await self.release()  # whatever was held went with the connection
            raise
        except BaseException as error:
            await self._let_go(keys, buttons)
            if isinstance(error, ActionError) and self._sent:
                raise DesktopError(f"Only part of the action was sent. {error}") from None
            raise

    def saw_focus_move(self) -> None:
        """Let keys follow the last click at once, since the screen has shown that it moved the focus."""
        self._clicked = -math.inf

    async def release(self) -> None:
        """Let go of every key and button. Never fails: a desktop that is gone holds nothing."""
        await self._let_go((), ())

    def _upright(self, action: Action) -> Action:
        """Return a sideways scroll as Shift and the upright wheel, where there is no sideways one."""
        if (
            not isinstance(action, actions.Scroll)
            or action.direction not in _UPRIGHT
            or self._desktop.has_sideways_wheel
        ):
            return action
        return action.model_copy(update={"direction": _UPRIGHT[action.direction], "hold": (*action.hold, "shift")})

    async def _prepare(self, action: Action) -> None:
        keys = action.keys if isinstance(action, actions.Press | actions.KeyDown) else getattr(action, "hold", ())
        if isinstance(action, actions.Click | actions.MouseDown | actions.MouseUp | actions.Drag):
            await self._desktop.prepare(keys=keys, buttons=[action.button])
            if not action.points and not self._desktop.knows_pointer:
                raise ActionError("This desktop does not say where its pointer is. Give x and y, or move first.")
        else:
            await self._desktop.prepare(keys=keys, buttons=[] if isinstance(action, actions.PointerAction) else None)
        if isinstance(action, actions.Type | actions.Press):
            await asyncio.sleep(max(SAME_KEY, self._clicked + _FOCUS_DELAY - time.monotonic()))

    async def _carry_out(self, action: Action, secret: bool) -> None:
        match action:
            case actions.Type():
                await self._desktop.type(action.text, interval=action.interval, secret=secret)
            case actions.SetClipboard():
                await self._desktop.set_clipboard(action.text)
            case actions.Press():
                for count in range(action.repeat):
                    if count:
                        await self._desktop.pace()
                        await asyncio.sleep(SAME_KEY)
                    pressed = await self._press(action.keys)
                    await asyncio.sleep(action.duration)
                    await self._lift(pressed)
            case actions.KeyDown():
                await self._press(action.keys)
            case actions.KeyUp():
                await self._lift(action.keys)
            case actions.MouseDown() | actions.MouseUp():
                await self._aim(action)
                await self._button(action.button, isinstance(action, actions.MouseDown))
            case actions.Click() | actions.Move() | actions.Scroll() | actions.Drag():
                pressed = await self._press(action.hold)
                await (self._drag(action) if isinstance(action, actions.Drag) else self._point(action))
                if pressed:
                    await self._desktop.flush()
                    await asyncio.sleep(_LINGER)
                await self._lift(pressed)
            case _:
                raise ActionError(f"{action.type} is not input.")

    async def _point(self, action: actions.Click | actions.Move | actions.Scroll) -> None:
        await self._aim(action)
        if isinstance(action, actions.Click):
            if action.button in self._buttons:
                await self._button(action.button, False)
            for count in range(action.clicks):
                await asyncio.sleep(_BEAT if count else 0)
                await self._button(action.button, True)
                await asyncio.sleep(_BEAT)
                await self._button(action.button, False)
        elif isinstance(action, actions.Scroll):
            for count in range(action.clicks):
                await asyncio.sleep(_BEAT if count else 0)
                self._sent = True
                await self._desktop.wheel(action.direction)

    async def _drag(self, action: actions.Drag) -> None:
        start = action.path[0]
        if action.move_duration and (origin := await self._desktop.pointer() or self.position):
            await self._glide((origin, start), action.move_duration)
        await self._move(start)
        await asyncio.sleep(_BEAT)
        await self._button(action.button, True)
        await asyncio.sleep(_GRIP)
        await self._glide(action.path, action.duration)
        await asyncio.sleep(_GRIP)
        await self._button(action.button, False)

    async def _glide(self, path: Sequence[Point], duration: float) -> None:
        """Move through every point of the path, at an even speed."""
        total = sum(math.dist(*leg) for leg in pairwise(path)) or 1
        due = time.monotonic()
        for start, end in pairwise(path):
            share = math.dist(start, end) / total
            moves = max(1, math.ceil(share * max(_FEWEST_MOVES, duration / _BEAT)))
            for move in range(1, moves + 1):
                due += duration * share / moves
                await asyncio.sleep(max(0.002, due - time.monotonic()))
                x, y = (round(a + (b - a) * move / moves) for a, b in zip(start, end, strict=True))
                await self._move(Point(x, y))

    async def _aim(self, action: actions.PointerAction) -> None:
        for point in action.points:
            await self._move(point)
            await asyncio.sleep(_BEAT)

    async def _move(self, to: Point) -> None:
        await self._desktop.move(to)
        self.position, self._sent = to, True

    async def _button(self, button: Button, down: bool) -> None:
        # Noted as held before it goes down and until it is up, so that a cancel at any point lets go of it.
        if down and button not in self._buttons:
            self._buttons.append(button)
        self._sent = True
        await self._desktop.button(button, down)
        self._clicked = time.monotonic()
        if not down and button in self._buttons:
            self._buttons.remove(button)

    async def _press(self, keys: Sequence[str]) -> list[str]:
        """Press the keys that are not down already, and return those."""
        pressed = [key for key in dict.fromkeys(keys) if key not in self._keys]
        for key in pressed:
            self._keys.append(key)
            self._sent = True
            await self._desktop.key(key, True)
        return pressed

    async def _lift(self, keys: Sequence[str]) -> None:
        for key in reversed(keys):
            await self._desktop.key(key, False)
            if key in self._keys:
                self._keys.remove(key)

    async def _let_go(self, kept_keys: Sequence[str], kept_buttons: Sequence[Button]) -> None:
        keys = [key for key in self._keys if key not in kept_keys]
        buttons = [button for button in self._buttons if button not in kept_buttons]
        if keys or buttons:
            self._keys = [key for key in self._keys if key in kept_keys]
            self._buttons = [button for button in self._buttons if button in kept_buttons]
            await asyncio.shield(self._send_releases(keys, buttons))  # a second cancel must not stop this

    async def _send_releases(self, keys: Sequence[str], buttons: Sequence[Button]) -> None:
        for button in buttons:
            with contextlib.suppress(DeskhandError):
                await self._desktop.button(button, False)
        for key in reversed(keys):
            with contextlib.suppress(DeskhandError):
                await self._desktop.key(key, False)
