"""The small images that targets keep.

A learned picture holds only the target and the words that identify it; the rest is painted out, so that it carries no
typed values. The PNG also records which words it shows. It therefore stops counting as soon as a person edits the
target's words or a parameter takes another value, and can never lead to the thing that was meant last time.
"""

import io
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from PIL import Image, PngImagePlugin
from pydantic import BaseModel, Field

from deskhand.core.errors import UsageError
from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Point, Rect, bounds

MAX_BYTES = 4 * 2**20
MAX_PIXELS = 4096 * 2160
_KEY = "deskhand"


class Legend(BaseModel, frozen=True):
    """What a learned picture shows. Places are in the picture's own pixels."""

    version: int = Field(1, le=1)
    naming: tuple[str, ...]
    """The target's `naming` when it was learned."""
    parts: tuple[Rect, ...] = Field(min_length=1, max_length=8)
    """The first is the one to search for; the others must be beside it."""
    neighbour: Rect | None = None
    subject: Rect
    point: Point
    around: tuple[str, ...] = ()
    """Words near it, as a target's `neighbours`."""
    rivals: int = 0
    """How many other places on that screen resembled the first part."""


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    data: bytes = field(repr=False)
    pixels: Pixels = field(repr=False)
    legend: Legend | None = None

    @classmethod
    def decode(cls, name: str, data: bytes) -> Self:
        if len(data) > MAX_BYTES:
            raise UsageError(f"The image {name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        try:
            with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "BMP")) as image:
                if image.width * image.height > MAX_PIXELS or min(image.size) < 4:
                    raise UsageError(f"The image {name} must be from 4x4 pixels to the area of a 4096x2160 screen.")
                legend = Legend.model_validate_json(image.info[_KEY]) if _KEY in image.info else None
                picture = cls(name, data, np.array(image.convert("RGB")), legend)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise UsageError(f"{name} is not a PNG, JPEG or BMP image that this Deskhand can read.") from None
        if any(not part.area or part.intersect(picture.rect) != part for part in picture.parts):
            raise UsageError(f"The image {name} has been cropped or resized since it was learned.")
        return picture

    @classmethod
    def cut(cls, frame: Frame, legend: Legend) -> Self:
        """Cut a picture out of a frame. `legend` is in the frame's pixels."""
        shown = [*legend.parts, *filter(None, [legend.neighbour])]
        whole = bounds(shown)
        pixels = np.full((whole.height, whole.width, 3), 255, np.uint8)
        back = Point(-whole.x, -whole.y)
        for part in shown:
            pixels[moved(part, back).slices] = frame.pixels[part.slices]
        places = {
            "parts": tuple(moved(part, back) for part in legend.parts),
            "neighbour": legend.neighbour and moved(legend.neighbour, back),
            "subject": moved(legend.subject, back),
            "point": Point(legend.point.x - whole.x, legend.point.y - whole.y),
        }
        legend, notes, file = legend.model_copy(update=places), PngImagePlugin.PngInfo(), io.BytesIO()
        notes.add_itxt(_KEY, legend.model_dump_json())
        Image.fromarray(pixels).save(file, "PNG", pnginfo=notes)
        return cls("", file.getvalue(), pixels, legend)

    @cached_property
    def rect(self) -> Rect:
        return Frame(self.pixels).size.rect

    @property
    def parts(self) -> tuple[Rect, ...]:
        """Everything that is not painted out."""
        if not self.legend:
            return (self.rect,)
        return *self.legend.parts, *filter(None, [self.legend.neighbour])


def moved(rect: Rect, by: Point) -> Rect:
    return rect._replace(x=rect.x + by.x, y=rect.y + by.y)
