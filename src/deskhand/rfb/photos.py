"""Which parts of a picture that came as JPEG are not a photograph, and so must come again exactly.

On a slow line the first picture is asked for at JPEG's highest quality, which is a third of the size where there is a
wallpaper. A server makes JPEG of whatever has many colours, smooth text included.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect

TILE = 32
_JPEG_ERROR = 3
_BACKGROUND = 0.3
"""The share of a tile in one colour, from which it counts as something drawn on a background."""
_CONTRAST = 24


def inexact(pixels: Pixels, errors: NDArray[np.uint8]) -> list[Rect]:
    """Return the runs of tiles to fetch again. `errors` is the canvas's: 0 exact, 1 fine JPEG, 2 coarse JPEG."""
    height, width = errors.shape
    tiles = [
        [Rect(x, y, min(TILE, width - x), min(TILE, height - y)) for x in range(0, width, TILE)]
        for y in range(0, height, TILE)
    ]
    error = np.array([[errors[tile.slices].max() for tile in row] for row in tiles])
    drawn = np.array([[_is_drawn(pixels[tile.slices]) for tile in row] for row in tiles], np.uint8)
    near = cv2.dilate(drawn, np.ones((3, 3), np.uint8))  # a window's edge can be a small part of its tile
    runs: list[Rect] = []
    for row, column in np.argwhere((error > 1) | ((error > 0) & (near > 0))):
        tile = tiles[row][column]
        joined = runs and runs[-1].y == tile.y and runs[-1].right == tile.x
        runs.append(runs.pop().union(tile) if joined else tile)
    return runs


def _is_drawn(tile: Pixels) -> bool:
    colours = tile.reshape(-1, 3).astype(np.int16)
    distance = np.abs(colours - np.median(colours, axis=0)).max(axis=1)
    plain, furthest = (distance <= _JPEG_ERROR).mean(), distance.max()
    return bool(furthest <= 1 or (plain >= _BACKGROUND and furthest >= _CONTRAST))
