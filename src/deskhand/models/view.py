"""The screen as one model sees it, and the way back from its coordinates to screen pixels.

Every point that a model names passes through `View.point`. One outside the image is refused, never clamped: a clamped
point is a click on something that the model did not choose.
"""

import base64
import math
import re
from dataclasses import dataclass

from deskhand.core.errors import ActionError
from deskhand.core.frame import Frame
from deskhand.core.geometry import Point, Rect, Size, rescale
from deskhand.core.systems import System
from deskhand.vision import encode

_GRID = Size(1000, 1000)
_PLACE = re.compile(r"(?<=[ (])\((\d+), (\d+)\)")
_LARGEST_PNG = 1_000_000
_PIXELS_PER_CLICK = 114
"""What one click of the wheel scrolls in a browser."""


@dataclass(frozen=True)
class Framing:
    """How a model takes images and names places in them."""

    grid: int | None = None
    """The highest coordinate, for a model that counts in thousandths of the image. None for pixels."""
    factor: int = 1
    """The model's own preprocessing rounds each side to this. Doing it first keeps its pixels equal to ours."""
    long: int = 1280
    short: int = 720
    """A large screen shrinks until its long side is `long` or its short side is `short`, whichever comes first."""
    edge: int = 2000
    area: int = 2_000_000
    """Hard limits, on either side and on the number of pixels."""
    png_only: bool = False

    def image_size(self, screen: Size) -> Size:
        wanted = max(self.long / max(screen), self.short / min(screen))
        scale = min(1.0, wanted, self.edge / max(screen), math.sqrt(self.area / screen.rect.area))
        return Size(*(max(1, round(side * scale / self.factor)) * self.factor for side in screen))

    def view(self, screen: Size, system: System | None = None) -> "View":
        return View(screen, self.image_size(screen), self.grid, self.png_only, system)


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str

    @classmethod
    def of(cls, frame: Frame, size: Size, png_only: bool = False) -> "Picture":
        """Return the frame at that size: as a PNG, which keeps text sharp, unless a photograph makes that too large."""
        scaled = encode.resize(frame, size)
        data = encode.png(scaled)
        if png_only or len(data) <= _LARGEST_PNG:
            return cls(data, "image/png")
        return cls(encode.jpeg(scaled, 80), "image/jpeg")

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@dataclass(frozen=True)
class View:
    screen: Size
    image: Size
    grid: int | None = None
    png_only: bool = False
    system: System | None = None

    @property
    def space(self) -> Size:
        """What the model's coordinates count."""
        return _GRID if self.grid else self.image

    @property
    def rule(self) -> str:
        if self.grid:
            return f"x and y each run from 0 to {self.grid} across the screenshot, whatever its size"
        width, height = self.image
        return f"the screenshot is {self.image} pixels: x runs from 0 to {width - 1} and y from 0 to {height - 1}"

    def picture(self, frame: Frame) -> Picture:
        return Picture.of(frame, self.image, self.png_only)

    def close_up(self, crop: Frame) -> Picture:
        """Return a zoom's crop: enlarged a little when small, and never larger than a screenshot."""
        return Picture.of(crop, Size(crop.size.width * 3, crop.size.height * 3).fit(self.image))

    def point(self, x: object, y: object) -> Point:
        across, down = number(x, "x"), number(y, "y")
        right, bottom = (self.grid, self.grid) if self.grid else (self.image.width - 1, self.image.height - 1)
        if not (0 <= across <= right and 0 <= down <= bottom):
            raise ActionError(f"The point ({across:g}, {down:g}) is out of range: {self.rule}.")
        if max(across, down) <= 1 and (across % 1 or down % 1):
            raise ActionError(f"({across:g}, {down:g}) looks like fractions of the screen, but {self.rule}.")
        if self.grid:
            width, height = self.screen
            return Point(min(int(across * width / 1000), width - 1), min(int(down * height / 1000), height - 1))
        return rescale(Point(round(across), round(down)), self.image, self.screen)

    def pair(self, value: object, name: str = "coordinate") -> Point:
        """Return the screen pixel for a point written as `[x, y]` or as `{"x": ..., "y": ...}`."""
        if isinstance(value, dict):
            return self.point(value.get("x"), value.get("y"))
        if isinstance(value, list) and len(value) == 2:
            return self.point(*value)
        raise ActionError(f"{name} must be [x, y].")

    def region(self, corners: object) -> Rect:
        if not isinstance(corners, list) or len(corners) != 4:
            raise ActionError("region must be [left, top, right, bottom].")
        left, top, right, bottom = (number(value, "region") for value in corners)
        if not (0 <= left < right <= self.space.width and 0 <= top < bottom <= self.space.height):
            raise ActionError(f"region must be [left, top, right, bottom], not empty and in range: {self.rule}.")
        across, down = self.screen.width / self.space.width, self.screen.height / self.space.height
        box = Rect.between(int(left * across), int(top * down), math.ceil(right * across), math.ceil(bottom * down))
        return box.intersect(self.screen.rect)

    def to_model(self, point: Point) -> Point:
        """Return a screen pixel in the model's coordinates."""
        return rescale(point, self.screen, self.space)

    def message(self, text: str) -> str:
        """Return one of our messages with its places in the model's coordinates, and without the path of a frame."""
        text = text.partition(" Screen: ")[0]
        return _PLACE.sub(lambda place: str(self.to_model(Point(int(place[1]), int(place[2])))), text)


def wheel_clicks(pixels: float) -> int:
    return max(1, round(abs(pixels) / _PIXELS_PER_CLICK))


def number(value: object, name: str) -> float:
    if value is None:
        raise ActionError(f"{name} is missing.")
    try:
        if isinstance(value, int | float | str) and not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except (ValueError, OverflowError):
        pass
    raise ActionError(f"{name} must be a number.")
