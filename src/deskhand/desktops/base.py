"""What a desktop must be able to do. Gestures are written once, above this, in `gestures`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from deskhand.core.actions import Button, Direction
from deskhand.core.errors import ActionError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point
from deskhand.core.systems import System

# X11's numbers, which are also VNC's.
BUTTON_NUMBERS: dict[Button, int] = {"left": 1, "middle": 2, "right": 3, "back": 8, "forward": 9}
WHEEL_NUMBERS: dict[Direction, int] = {"up": 4, "down": 5, "left": 6, "right": 7}


class Desktop(ABC):
    """An open desktop. Points are pixels of its frames, whatever the platform's own units are.

    Every method has a deadline. `ActionError` means that nothing was sent; `DesktopError` means that the desktop is
    gone, and that the input may or may not have arrived. Input is never sent twice.
    """

    name: str = "desktop"
    """For people and for records: never holds a password."""
    system: System | None = None
    """What it runs, where that is known. Shortcuts and the model's prompt follow it."""

    @property
    def identity(self) -> str:
        """Equal for two addresses of one screen, so that two runs can tell that they would collide."""
        return self.name

    @abstractmethod
    async def frame(self) -> Frame:
        """Return the screen now.

        Settling calls this about every 10 ms: return the same object while nothing changes.
        """

    @abstractmethod
    async def move(self, to: Point) -> None: ...

    @abstractmethod
    async def button(self, button: Button, down: bool) -> None: ...

    @abstractmethod
    async def wheel(self, direction: Direction) -> None:
        """Turn the wheel one click, where the pointer is."""

    @abstractmethod
    async def key(self, key: str, down: bool) -> None:
        """Press or release a key, as `core.keys.parse_key` names it."""

    @abstractmethod
    async def type(self, text: str, *, interval: float | None = None, secret: bool = False) -> None:
        """Deliver exactly this text, or raise `ActionError` before sending any of it.

        A secret goes as keys, never through the clipboard, and no error quotes it. Cancelling stops the input at once.
        """

    async def prepare(self, *, keys: Sequence[str] = (), buttons: Sequence[Button] | None = None) -> None:  # noqa: B027
        """Get ready for an action that uses these keys, and the pointer unless `buttons` is None.

        This is the last chance to raise `ActionError`.
        """

    async def flush(self) -> None:  # noqa: B027 (some desktops take input at once)
        """Return once the desktop has taken all the input sent so far."""

    async def pace(self) -> None:
        """Return once further input will not reach the desktop in the same instant as the last."""
        await self.flush()

    @property
    def lag(self) -> float:
        """How much longer than on loopback, in seconds, a reaction may take to show once `flush` has returned."""
        return 0

    @property
    def knows_pointer(self) -> bool:
        """Whether a button can be pressed where the pointer is, without moving it first."""
        return True

    def baseline(self, before: Frame) -> Frame:
        """Return the frame to measure the last action against: `before`, less a cursor that has left the picture."""
        return before

    @property
    def has_sideways_wheel(self) -> bool:
        return True

    async def clipboard(self) -> str | None:
        """Return the clipboard's text, or None where it cannot be known."""
        return None

    async def set_clipboard(self, text: str) -> None:
        raise ActionError(f"{self.name} has no clipboard.")

    async def pointer(self) -> Point | None:
        """Return where the pointer really is, on a desktop whose mouse a person shares. Otherwise None."""
        return None

    async def active_window(self) -> str | None:
        """Return an identifier of the window that has the keyboard, or None where it cannot be known."""
        return None

    async def limits(self) -> list[str]:
        """Return what this desktop cannot do, in sentences, for `deskhand doctor`."""
        return []

    async def close(self) -> None:  # noqa: B027 (a desktop may have nothing to close)
        """Disconnect. Safe to call twice, and after an error."""
