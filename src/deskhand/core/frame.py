"""One picture of a screen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deskhand.core.errors import ActionError
from deskhand.core.geometry import Rect, Size

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Frame:
    """RGB pixels, shaped (height, width, 3), that nobody writes to again.

    Frames compare by identity: a desktop hands out the same frame until its screen changes, which makes
    "has anything happened?" free.
    """

    pixels: Pixels

    @property
    def size(self) -> Size:
        return Size(self.pixels.shape[1], self.pixels.shape[0])

    def crop(self, region: Rect) -> "Frame":
        """Return the part of `region` that is on the screen."""
        if not region.intersect(self.size.rect).area:
            raise ActionError(f"The region {region} is outside the {self.size} screen.")
        return Frame(np.ascontiguousarray(self.pixels[region.slices]))
