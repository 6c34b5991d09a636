"""A labelled picture: a painter's sheet, a framed window or a whole desktop."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from PIL import Image

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect
from deskhand.vision import maps

RARITY = {
    "text": 0.2, "cell": 0.3, "icon": 0.6, "button": 0.6, "menuitem": 0.7, "field": 1.5, "list": 2, "spinbox": 3,
    "switch": 6, "slider": 3, "radio": 1.5, "link": 3, "tab": 2, "placeholder": 4,
    "title": 3, "area": 2, "hidden": 5, "window": 2, "popup": 2,
}  # fmt: skip
"""How much more often than its share each sort of thing is trained on."""
_LAYERS = ("panes", "controls", "texts")


@dataclass(frozen=True)
class Thing:
    name: str
    """A control's kind, a text's role or a pane's kind."""
    rect: Rect
    flags: frozenset[str] = frozenset()
    """Those of `maps`, and "unclear" for what is too far covered to be learned from."""

    def flagged(self, *flags: str) -> Self:
        return replace(self, flags=self.flags | set(flags))


@dataclass
class Sheet:
    pixels: Pixels
    scale: float = 1
    popup: bool = False
    titled: bool = False
    things: list[Thing] = field(default_factory=list)

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    def paste(self, other: "Sheet", x: int, y: int) -> None:
        """Put another sheet over this one, cut to fit. What it hides is the caller's concern."""
        place = other.rect._replace(x=x, y=y).intersect(self.rect)
        if place.area:
            self.pixels[place.slices] = other.pixels[place._replace(x=place.x - x, y=place.y - y).slices]
        self.things += [replace(t, rect=t.rect._replace(x=t.rect.x + x, y=t.rect.y + y)) for t in other.things]

    def resized(self, factor: float) -> "Sheet":
        method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        pixels = cv2.resize(self.pixels, None, fx=factor, fy=factor, interpolation=method)
        things = [replace(t, rect=Rect(*(round(value * factor) for value in t.rect))) for t in self.things]
        return replace(self, pixels=pixels, scale=self.scale * factor, things=things)


class Stored:
    """A sheet on disk. Its labels are kept in memory, and its pixels are decoded at each use."""

    def __init__(self, labels: Path) -> None:
        self.painter = labels.stem.partition("-")[0]
        self._path, self._things = labels.with_suffix(".png"), list[Thing]()
        self._said = json.loads(labels.read_text())
        self.popup, self.scale = self._said["role"] == "popup", self._said["scale"]
        names = {each.get("kind") or each.get("role") for layer in _LAYERS for each in self._said[layer]}
        names |= {"hidden" for each in self._said["controls"] if each.get("hidden")}
        self.interest = 1 + sum(RARITY.get(name, 0) > 1 and RARITY[name] / 4 for name in names)
        """How often it is drawn, against a sheet with only common things on it."""
        with Image.open(self._path) as image:
            self.area = image.width * image.height

    def load(self) -> Sheet:
        pixels = cv2.imread(str(self._path), cv2.IMREAD_COLOR_RGB)
        self._things = self._things or _things(self._said, pixels)
        return Sheet(pixels, self.scale, self.popup, bool(self._said.get("titled")), list(self._things))


def _things(said: dict, pixels: Pixels) -> list[Thing]:
    things, whole = [], Rect(0, 0, pixels.shape[1], pixels.shape[0])
    for layer in _LAYERS:
        for each in said[layer]:
            rect = Rect(*map(round, each["box"])).intersect(whole)
            rect = ink_of(pixels, rect) if layer == "texts" and rect.area else rect
            flags = {name for name in (*maps.CONTROL_FLAGS, *maps.TEXT_FLAGS) if each.get(name)}
            flags |= {"disabled"} if each.get("enabled") is False else set()
            if rect.area:
                things.append(Thing(each.get("kind") or each.get("role") or "text", rect, frozenset(flags)))
    return things


def ink_of(pixels: Pixels, box: Rect) -> Rect:
    """Return the bounds of what stands out from the background in `box`."""
    patch = (
        pixels[box.slices][:, :, 0] if pixels.shape[2] == 1 else cv2.cvtColor(pixels[box.slices], cv2.COLOR_RGB2GRAY)
    )
    rim = np.sort(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]))
    contrast = np.abs(patch.astype(np.int16) - rim[len(rim) // 2])
    x, y, width, height = cv2.boundingRect((contrast > max(14, 0.33 * contrast.max())).astype(np.uint8))
    return Rect(box.x + x, box.y + y, width, height)
