"""What the screen detector takes in and gives out. Training and detection both go by this file.

For each cell of 4x4 pixels the network gives one number a channel:

- for text lines and for controls: whether the cell is in the core of one, how far its four sides are, and what it is.
  Cores are much smaller than the things themselves, so neighbours that touch still come apart;
- for windows and panes, which are larger than the network's view: whether one of their sides runs through the cell.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Pixels

CELL = 4
STRIDE = 32
"""The network's coarsest step. Its input is a multiple of this, both ways."""
REACH = (192, 128)
"""The outputs for a square of `STRIDE` depend on no cell farther from it than this many pixels, across and down."""

KINDS = (
    "button", "icon", "field", "spinbox", "list", "checkbox", "switch", "radio", "tab", "menuitem", "slider",
    "scrollbar", "heading",
)  # fmt: skip
ROLES = ("text", "link", "placeholder", "cell", "title", "legend")
PANES = ("window", "popup", "area", "table", "group")
CONTROL_FLAGS = ("checked", "selected", "disabled", "hidden", "dimmed")
TEXT_FLAGS = ("disabled", "cut_off", "dimmed")


class Layer:
    """The channels of one sort of thing."""

    def __init__(self, first: int, classes: tuple[str, ...], flags: tuple[str, ...]) -> None:
        self.class_names, self.flag_names = classes, flags
        self.core = first
        self.sides = slice(first + 1, first + 5)
        """Left, top, right and bottom, each as asinh(distance / CELL)."""
        self.classes = slice(first + 5, first + 5 + len(classes))
        self.flags = slice(self.classes.stop, self.classes.stop + len(flags))


TEXTS = Layer(0, ROLES, TEXT_FLAGS)
CONTROLS = Layer(TEXTS.flags.stop, KINDS, CONTROL_FLAGS)
EDGES = slice(CONTROLS.flags.stop, CONTROLS.flags.stop + 4 * len(PANES))
"""Left, top, right and bottom of each kind of pane."""
CHANNELS = EDGES.stop

_FAINT_FIRST = (255 * np.tanh(np.sqrt(np.arange(256) / 48))).astype(np.uint8)


def features(pixels: Pixels) -> Pixels:
    """Return the network's input: red, green, blue and edges, the pixels of each cell side by side as 64 channels.

    Faint edges are amplified, because many themes outline a field in a shade or two of grey.
    """
    steps = cv2.morphologyEx(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    planes = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA), np.uint8)
    planes[:, :, 3] = cv2.LUT(steps, _FAINT_FIRST)
    rows, columns = pixels.shape[0] // CELL, pixels.shape[1] // CELL
    return planes.reshape(rows, CELL, columns, 4 * CELL).transpose(0, 2, 1, 3).reshape(rows, columns, -1)


def chance(logits: NDArray[Any]) -> NDArray[Any]:
    result: NDArray[Any] = 0.5 + 0.5 * np.tanh(logits / 2)
    return result


def logit(share: float) -> float:
    return math.log(share / (1 - share))
