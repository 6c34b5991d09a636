"""Reading pixels off a local screen."""

from typing import Any, Protocol

import mss

from deskhand.core.errors import UsageError
from deskhand.core.geometry import Rect, Size


class Capturer(Protocol):
    def grab(self, area: Rect) -> tuple[bytearray, Size]:
        """Return pixels as blue, green, red and a spare byte.

        On a HiDPI screen the size is a multiple of the area's.
        """

    def close(self) -> None: ...


class MssCapturer:
    def __init__(self, screens: mss.MSS) -> None:
        self._screens = screens

    def grab(self, area: Rect) -> tuple[bytearray, Size]:
        shot = self._screens.grab({"left": area.x, "top": area.y, "width": area.width, "height": area.height})
        return shot.raw, Size(shot.width, shot.height)

    def close(self) -> None:
        self._screens.close()


class XlibCapturer:
    """A capturer for the X servers that mss cannot read, such as TigerVNC's.

    mss has an older backend that can, but it ends the whole process when the server goes away.
    """

    _Z_PIXMAP, _ALL_PLANES = 2, 0xFFFFFFFF
    _STRIP = 200_000
    """In bytes. python-xlib copies all that it has of a reply at each read."""

    def __init__(self, screen: Any) -> None:
        if screen.root_depth not in (24, 32):
            raise UsageError(f"The X display has a colour depth of {screen.root_depth}; Deskhand needs 24.")
        self._root = screen.root

    def grab(self, area: Rect) -> tuple[bytearray, Size]:
        rows, raw = max(1, self._STRIP // (4 * area.width)), bytearray()
        for y in range(area.y, area.bottom, rows):
            height = min(rows, area.bottom - y)
            raw += self._root.get_image(area.x, y, area.width, height, self._Z_PIXMAP, self._ALL_PLANES).data
        return raw, Size(area.width, area.height)

    def close(self) -> None:
        """Do nothing: the connection is the caller's."""
