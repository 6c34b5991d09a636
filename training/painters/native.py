"""What the GTK and Qt painters share: fonts, scales, and a sheet that collects labels."""

import json
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw

Box = tuple[float, float, float, float]

_FONTS = {"DejaVu Sans": 10, "Cantarell": 4, "Liberation Sans": 3, "Noto Sans": 2, "Open Sans": 3, "Roboto": 2,
          "Inter": 2, "Carlito": 1, "Lato": 1, "Nimbus Sans": 0.7, "Liberation Serif": 0.5, "DejaVu Serif": 0.3,
          "DejaVu Sans Mono": 0.3, "Hack": 0.2}  # fmt: skip
MONOSPACES = ["DejaVu Sans Mono", "DejaVu Sans Mono", "Liberation Mono", "Hack"]
LARGEST = (1250, 900)


@cache
def _installed() -> dict[str, float]:
    families = subprocess.check_output(["fc-list", "--format", "%{family[0]}\n"], text=True).splitlines()
    return {name: weight for name, weight in _FONTS.items() if name in families}


def weighted(rng: Random, weights: dict):
    return rng.choices(list(weights), list(weights.values()))[0]


def font(rng: Random) -> tuple[str, int]:
    """A family, and a size in points."""
    return weighted(rng, _installed()), weighted(rng, {8: 1, 9: 4, 10: 6, 11: 3, 12: 1})


def scale_of(batch: int) -> float:
    """Scales come in turn, so that a short run has the right share of each."""
    return (1, 1.25, 1, 2, 1, 1.5, 1, 1, 2, 1, 1.25, 1, 1.5, 1, 1)[batch % 15]


def overlap(one: Box, other: Box) -> Box:
    x, y = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[0] + one[2], other[0] + other[2]), min(one[1] + one[3], other[1] + other[3])
    return x, y, max(0, right - x), max(0, bottom - y)


def union(one: Box, other: Box) -> Box:
    x, y = min(one[0], other[0]), min(one[1], other[1])
    return x, y, max(one[0] + one[2], other[0] + other[2]) - x, max(one[1] + one[3], other[1] + other[3]) - y


def canvas(seed: int) -> Image.Image:
    """Shapes on a plain ground."""
    rng = Random(seed)
    image = Image.new("RGB", (260, 200), rng.choice(["white", "white", "grey", "#303030"]))
    draw = ImageDraw.Draw(image)
    for _ in range(rng.randint(0, 9)):
        x, y, colour = rng.randrange(220), rng.randrange(170), tuple(rng.choices(range(256), k=3))
        shape = rng.choice([draw.ellipse, draw.rectangle, draw.line])
        shape((x, y, x + rng.randint(20, 150), y + rng.randint(20, 150)), fill=colour)
    return image


class Sheet:
    """A picture and its labels. Boxes come in the toolkit's units, each of which is `unit` pixels."""

    def __init__(self, image: Image.Image, role: str, scale: float, unit: float, titled: bool = False) -> None:
        self.image, self.unit = image, unit
        self.whole = (0, 0, image.width / unit, image.height / unit)
        self.labels = {"role": role, "titled": titled, "scale": scale, "controls": [], "texts": [], "panes": []}

    def control(self, kind: str, box: Box | None, clip: Box, **state: bool) -> None:
        if box and min((shown := overlap(box, clip))[2:]) >= 2:
            self.labels["controls"].append({"kind": kind, "box": self._pixels(shown), **state})

    def pane(self, kind: str, box: Box, clip: Box) -> None:
        if min((shown := overlap(box, clip))[2:]) >= 8:
            self.labels["panes"].append({"kind": kind, "box": self._pixels(shown)})

    def text(self, ink: Box, clip: Box, role: str | None = None, enabled: bool = True, cut_off: bool = False) -> None:
        """A line of which only a sliver shows, or that has the colour of its ground, is left out."""
        shown = overlap(ink, clip)
        if min(shown[2:]) <= 0 or shown[3] < 0.4 * ink[3] or shown[2] < min(3, ink[2] - 0.01):
            return
        box = self._pixels(overlap((ink[0] - 0.6, ink[1] - 0.6, ink[2] + 1.2, ink[3] + 1.2), clip))
        x, y, width, height = box
        if (
            not width * height
            or np.ptp(np.asarray(self.image.crop((x, y, x + width, y + height))), axis=(0, 1)).max() < 12
        ):
            return
        line = {"box": box, "enabled": enabled, "cut_off": cut_off or shown[2] < ink[2] - 2}
        self.labels["texts"].append(line | ({"role": role} if role else {}))

    def drawn(self, zone: Box) -> Box | None:
        """The box of what differs from the zone's ground, which is read row by row from its last column."""
        x, y, width, height = self._pixels(zone)
        if min(width, height) < 3:
            return None
        pixels = np.asarray(self.image.crop((x, y, x + width, y + height)), dtype=np.int16)
        contrast = np.abs(pixels - pixels[:, -1:]).max(axis=2)
        rows, columns = np.nonzero(contrast > min(14, max(4, contrast.max() / 3)))
        if not len(rows):
            return None
        box = x + columns.min(), y + rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1
        return tuple(float(number) / self.unit for number in box)

    def save(self, folder: str, name: str, number: int) -> None:
        path = Path(folder) / f"{name}-{number:05}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        self.image.save(path, compress_level=1)
        path.with_suffix(".json").write_text(json.dumps(self.labels))

    def _pixels(self, box: Box) -> list[int]:
        x, y, width, height = (number * self.unit for number in overlap(box, self.whole))
        return [round(x), round(y), round(x + width) - round(x), round(y + height) - round(y)]
