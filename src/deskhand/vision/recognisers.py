"""The two networks that spell a line of text.

Ours is trained on screen type in Latin, Cyrillic and Greek, and takes about a millisecond a line. The second is
PaddleOCR's, from RapidOCR's wheel, or one that the user names. It is ten times slower, and is asked only about lines
that ours is unsure of or that are in another script.
"""

from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.errors import UsageError
from deskhand.core.frame import Pixels
from deskhand.vision import alphabet, ink, onnx

WEIGHTS = Path(__file__).with_name("recogniser.onnx")

_PADDLE_HEIGHT, _PADDLE_WIDEST = 48, 4096
# These differ by a pixel, and no comparison of texts tells them apart, so a doubt between them is none.
_ALIKE = [[alphabet.CLASSES.index(each) for each in group] for group in ("-–—", "'‘’", '"“”')]
_SAME = np.eye(len(alphabet.CLASSES), dtype=bool)
for _group in _ALIKE:
    _SAME[np.ix_(_group, _group)] = True


class Character(NamedTuple):
    text: str
    x: float
    """Roughly its middle, in pixels from the left of the ink."""
    confidence: float


def spell(shades: Pixels, stretch: float = 1) -> list[Character]:
    """Read a line's ink with our own network. Twin letters come back in Latin: see `alphabet.in_own_script`."""
    image, zoom = ink.fitted(shades, stretch)
    scores = onnx.network(WEIGHTS, threads=1).run(None, {"input": image[None]})[0][0]
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    steps, classes = _decoded(chances)
    if not len(steps):
        return []
    # A letter is as sure as it shows at its best step, less the chance of some other letter at any step near it.
    own = np.where(_SAME[classes][:, None], chances[np.clip(steps[:, None] + np.arange(-1, 3), 0, len(chances) - 1)], 0)
    after = np.searchsorted(steps, np.arange(len(chances)), side="right")
    before, following = classes[np.maximum(after - 1, 0)], classes[np.minimum(after, len(steps) - 1)]
    other = np.where(_SAME[before] | _SAME[following], 0, chances)[:, 1:].sum(axis=1)
    nearest = np.searchsorted((steps[1:] + steps[:-1]) / 2, np.arange(len(chances)))
    sure = np.minimum(1, own.sum(axis=(1, 2)))
    np.minimum.at(sure, nearest, 1 - other)
    places = ((steps + 0.5) * ink.STEP - ink.MARGIN) / zoom - 1
    return [
        Character(alphabet.CLASSES[n], x, s) for n, x, s in zip(classes, places.tolist(), sure.tolist(), strict=True)
    ]


def _decoded(chances: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the steps at which a character begins, and its class. Class 0 is CTC's blank."""
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    return steps, best[steps]


class Paddle:
    """A recogniser in PaddleOCR's ONNX format, with its characters in the file's metadata as RapidOCR ships them."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path

    @cached_property
    def _network(self) -> Any:
        onnx.require("Reading the screen")
        package = find_spec("rapidocr")
        shipped = sorted(Path(str(package and package.origin)).parent.glob("models/*_rec_*.onnx"))
        if not self._path and not shipped:
            raise UsageError("This version of rapidocr holds no models. Run: pip install 'rapidocr==3.10.*'")
        return onnx.network(self._path or shipped[-1], threads=1)

    @cached_property
    def classes(self) -> list[str]:
        listed = self._network.get_modelmeta().custom_metadata_map.get("character")
        if not listed:
            raise UsageError(f"{self._path} is not a PaddleOCR recogniser: its metadata lists no characters.")
        return ["", *listed.splitlines(), " "]

    def spell(self, shades: Pixels) -> list[Character]:
        classes, height = self.classes, max(len(shades), 11)
        above, beside = round(0.7 * height - len(shades) / 2), round(0.25 * height)
        page = 255 - np.pad(shades, ((above, above), (beside, beside)))
        width = min(_PADDLE_WIDEST, max(16, round(page.shape[1] * _PADDLE_HEIGHT / len(page) / 8) * 8))
        method = cv2.INTER_AREA if len(page) > _PADDLE_HEIGHT else cv2.INTER_CUBIC
        image = cv2.resize(page, (width, _PADDLE_HEIGHT), interpolation=method).astype(np.float32) / 127.5 - 1
        chances = self._network.run(None, {self._network.get_inputs()[0].name: np.stack([image] * 3)[None]})[0][0]
        pitch = page.shape[1] / len(chances)
        return [
            Character(classes[n], (step + 0.5) * pitch - beside - 1, float(chances[step, n]))
            for step, n in zip(*(each.tolist() for each in _decoded(chances)), strict=True)
        ]
