"""The picture that updates paint on, and the frame last taken from it.

Readers see only `frame`, which is replaced whole at the end of an update: never a half-painted screen.
"""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Rect, Size
from deskhand.rfb.wire import ProtocolError

MAX_PIXELS = 1 << 26  # two 8K screens


class Canvas:
    def __init__(self, size: Size) -> None:
        self.resize(size)

    def resize(self, size: Size) -> None:
        if size.rect.area > MAX_PIXELS:
            raise ProtocolError(f"a {size} screen is over the limit of {MAX_PIXELS} pixels")
        self.frame: Frame | None = None
        self.complete = False
        """Whether a screenful has been painted since the size was set."""
        self.size = size
        self._pixels = np.zeros((size.height, size.width, 3), np.uint8)
        self.errors: NDArray[np.uint8] | None = None
        """How far from exact each pixel may be, as `Tight.decode` tells it. None until there has been a JPEG."""
        self._painted = 0
        self._damage: Rect | None = None

    def view(self, region: Rect) -> Pixels:
        if region.right > self.size.width or region.bottom > self.size.height:
            raise ProtocolError(f"a rectangle of {region} lies outside the {self.size} screen")
        return self._pixels[region.slices]

    def paint(self, region: Rect) -> Pixels:
        """Return the pixels for a decoder to write to."""
        target = self.view(region)
        if region.area:
            self._painted += region.area
            self._damage = self._damage.union(region) if self._damage else region
        return target

    def note_error(self, region: Rect, error: int) -> None:
        if error and self.errors is None:
            self.errors = np.zeros(self._pixels.shape[:2], np.uint8)
        if self.errors is not None:
            self.errors[region.slices] = error

    def publish(self) -> None:
        damage, self._damage = self._damage, None
        if damage is None:
            return
        # Servers resend areas that have not changed.
        if self.frame is None or cv2.norm(self.frame.pixels[damage.slices], self.view(damage), cv2.NORM_INF):
            self.frame = Frame(self._pixels.copy())
        self.complete |= self._painted >= self.size.rect.area


def from_wire(data: bytes, width: int) -> Pixels:
    """Return rows of pixels in the format that we ask servers for, as RGB."""
    return cast(Pixels, cv2.cvtColor(np.frombuffer(data, np.uint8).reshape(-1, width, 4), cv2.COLOR_BGRA2RGB))


def fill(target: Pixels, rgb: bytes) -> None:
    # Whole rows: numpy is ten times slower at repeating three bytes.
    target[:] = np.frombuffer(rgb * target.shape[1], np.uint8).reshape(-1, 3)


def look_up(palette: Pixels, indices: Pixels) -> Pixels:
    if indices.max() >= len(palette):
        raise ProtocolError("a pixel names a colour that is not in its palette")
    return palette.take(indices, axis=0)
