"""Find the lines of text, the controls, the windows and the panes on a frame, with our own trained network.

What each looks like is the network's knowledge (docs/architecture.md). This file only turns its maps into boxes.
"""

import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Frame, Pixels
from deskhand.core.geometry import Rect, merge_overlapping
from deskhand.vision import maps, onnx
from deskhand.vision.maps import CELL, REACH, STRIDE
from deskhand.vision.panes import Pane, find_panes

WEIGHTS = Path(__file__).with_name("detector.onnx")

_IN_CORE = 0.35
_PEAK = {maps.TEXTS: 0.45, maps.CONTROLS: 0.65}
"""How sure the surest cell of a core must be. A line that turns out to have no letters costs nothing."""
_SMALL, _LOW_PEAK = ("checkbox", "radio"), 0.45
"""Their cores are a cell or two, which seldom lie squarely on the grid."""
_END = 30
"""Pixels."""
_MOST_PIXELS = 3_000_000
"""For one run of the network. A larger screen is taken in bands, which bounds the memory."""
_running = threading.Semaphore(os.cpu_count() or 1)
"""A run needs about 120 MB a megapixel, and more runs than cores finish no sooner. A worker has many desktops."""


@dataclass(frozen=True)
class Box:
    rect: Rect
    name: str
    """A control's kind, or a text's role."""
    chances: Mapping[str, float] = field(default_factory=dict, repr=False, compare=False)
    """Of each flag, and of each kind or role."""
    called: str = ""
    """What a user's own model calls it."""

    def chance(self, name: str) -> float:
        return self.chances.get(name, 0)


@dataclass(frozen=True)
class Detections:
    texts: list[Box]
    controls: list[Box]
    panes: list[Pane]
    """Windows and popups are in order, from the front."""


class Detector:
    """The detection network, for one thread at a time. It works only near what has changed since the last frame."""

    def __init__(self) -> None:
        self._pixels: Pixels = np.zeros((0, 0, 3), np.uint8)
        self._things: NDArray[np.float16] = np.zeros((0, 0, 0), np.float16)
        self._edges: NDArray[np.uint8] = np.zeros((0, 0, 0), np.uint8)

    def detect(self, frame: Frame) -> Detections:
        """Return the same as a new detector would. Blocks."""
        width, height = frame.size
        pixels, old = _padded(frame.pixels), self._pixels
        whole = Frame(pixels).size.rect
        self._pixels = old[:0]  # the maps are of no frame until all of them are written
        if old.shape == pixels.shape:
            stale = merge_overlapping(_reached(rect, whole) for rect in _changed(old, pixels))
            stale = stale if sum(_reached(rect, whole).area for rect in stale) < whole.area else [whole]
        else:
            stale, cells = [whole], (whole.height // CELL, whole.width // CELL)
            self._things = np.empty((maps.EDGES.start, *cells), np.float16)
            self._edges = np.empty((4 * len(maps.PANES), *cells), np.uint8)
        for band in (band for rect in stale for band in _bands(rect)):
            with _running:
                output = _run(pixels, band)
            self._things[:, *_cells(band).slices] = output[: maps.EDGES.start]
            self._edges[:, *_cells(band).slices] = 255 * maps.chance(output[maps.EDGES])
        self._pixels = pixels
        shown = slice(None), slice(-(-height // CELL)), slice(-(-width // CELL))
        texts, controls = (_boxes(self._things[shown], layer, frame.size.rect) for layer in (maps.TEXTS, maps.CONTROLS))
        return Detections(texts, controls, find_panes(self._edges[shown], frame.size))


def _padded(pixels: Pixels) -> Pixels:
    below, right = (-side % STRIDE for side in pixels.shape[:2])
    return np.pad(pixels, ((0, below), (0, right), (0, 0)), "edge") if below or right else pixels


def _changed(old: Pixels, new: Pixels) -> list[Rect]:
    """Return where any pixel differs at all, in whole squares of the network's stride."""
    rows, columns = len(new) // STRIDE, new.shape[1] // STRIDE
    # Edges are told from 2x2 pixels, so a change at a square's rim is felt in the next square.
    felt = cv2.dilate(cv2.absdiff(old, new), np.ones((2, 2), np.uint8))
    touched = felt.reshape(rows, STRIDE, -1).max(axis=1).reshape(rows, columns, -1).any(axis=2)
    _, _, blobs, _ = cv2.connectedComponentsWithStats(touched.astype(np.uint8))
    return [Rect(*blob) for blob in (blobs[1:, :4] * STRIDE).tolist()]


def _reached(rect: Rect, whole: Rect) -> Rect:
    across, down = REACH
    return Rect.between(rect.x - across, rect.y - down, rect.right + across, rect.bottom + down).intersect(whole)


def _bands(rect: Rect) -> Iterator[Rect]:
    count = -(-rect.area // _MOST_PIXELS)
    height = -(-rect.height // (count * STRIDE)) * STRIDE
    return (rect._replace(y=y, height=height).intersect(rect) for y in range(rect.y, rect.bottom, height))


def _cells(rect: Rect, origin: Rect | None = None) -> Rect:
    left, top = (origin.x, origin.y) if origin else (0, 0)
    return Rect((rect.x - left) // CELL, (rect.y - top) // CELL, rect.width // CELL, rect.height // CELL)


def _run(pixels: Pixels, wanted: Rect) -> NDArray[np.float32]:
    whole = Frame(pixels).size.rect
    seen = _reached(wanted, whole)
    around = seen.grow(CELL).intersect(whole)
    cells = np.ascontiguousarray(maps.features(pixels[around.slices])[_cells(seen, around).slices])
    output: NDArray[np.float32] = onnx.network(WEIGHTS).run(None, {"input": cells[None]})[0][0]
    return output[:, *_cells(wanted, seen).slices]


def _boxes(output: NDArray[np.float16], layer: maps.Layer, screen: Rect) -> list[Box]:
    """Return a box for each core. All its cells vote on what it is, and those nearest a side on where that is."""
    count, labels = cv2.connectedComponents(
        (output[layer.core] > maps.logit(_IN_CORE)).astype(np.uint8), connectivity=4
    )
    rows, columns = np.nonzero(labels)
    owners, said = labels[rows, columns] - 1, output[layer.core : layer.flags.stop, rows, columns].astype(np.float64)
    core, distances = maps.chance(said[0]), CELL * np.sinh(said[1:5].clip(-2, 7))

    def mean(values: NDArray[np.float64], weights: NDArray[np.float64] = core) -> NDArray[np.float64]:
        return np.bincount(owners, values * weights, count - 1) / np.bincount(owners, weights, count - 1)

    sides = []
    for along, distance, way in zip([columns, rows] * 2, distances, (-1, -1, 1, 1), strict=True):
        outermost = np.full(count - 1, -np.inf)
        np.maximum.at(outermost, owners, way * along)
        nearness = core / (2 + outermost[owners] - way * along) ** 4
        sides.append(mean(CELL * (along + 0.5) + way * distance, nearness))
    # The middle of a wide control looks like that of any other: its arrow and its text are at the ends.
    telling = core / (1 + (np.minimum(distances[0], distances[2]).clip(0) / _END) ** 2)
    votes = np.stack([mean(each, telling) for each in said[5:]], axis=1)
    classes, flags = np.split(votes, [len(layer.class_names)], axis=1)
    classes = np.exp(classes - classes.max(axis=1, keepdims=True))
    chances = np.hstack([classes / classes.sum(axis=1, keepdims=True), maps.chance(flags)]).tolist()
    peaks = np.zeros(count - 1)
    np.maximum.at(peaks, owners, core)
    corners, names = np.rint(sides).astype(int).T.tolist(), layer.class_names + layer.flag_names
    boxes = [
        Box(
            Rect.between(*corners[n]).intersect(screen),
            names[classes[n].argmax()],
            dict(zip(names, chances[n], strict=True)),
        )
        for n in np.argsort(-np.bincount(owners, core, count - 1), kind="stable")
        if peaks[n] >= (_LOW_PEAK if names[classes[n].argmax()] in _SMALL else _PEAK[layer])
    ]
    return _without_doubles([box for box in boxes if box.rect.area])


def _without_doubles(boxes: list[Box]) -> list[Box]:
    """Join the boxes that came from pieces of one core: they are level with each other, and overlap."""
    left, top, width, height = np.array([box.rect for box in boxes]).reshape(-1, 4).T
    kept: dict[int, Box] = {}
    for n, box in enumerate(boxes):
        x, y, own_width, own_height = box.rect
        across = np.minimum(left + width, x + own_width) - np.maximum(left, x)
        down = np.minimum(top + height, y + own_height) - np.maximum(top, y)
        level = (down > 0.7 * np.maximum(height, own_height)) & (
            across > np.minimum(np.minimum(width, own_width) / 2, height)
        )
        upright = (across > 0.7 * np.maximum(width, own_width)) & (down > np.minimum(height, own_height) / 2)
        twins = [m for m in np.flatnonzero((level | upright)[:n]).tolist() if m in kept]
        if same := [m for m in twins if kept[m].name == box.name]:
            kept[same[0]] = replace(kept[same[0]], rect=kept[same[0]].rect.union(box.rect))
        elif not any(box.rect.area > 0.5 * kept[m].rect.area for m in twins):  # a small thing may lie on a large one
            kept[n] = box
    return list(kept.values())
