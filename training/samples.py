"""Cut desktops into batches of crops, each with what the network should say about it."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect
from deskhand.vision import maps
from deskhand.vision.maps import CELL
from training.desktops import SMALLEST, Composer, Desktop
from training.sheets import RARITY, Thing

WIDTH, HEIGHT = SMALLEST
_SHUFFLED = 400


class Sample(NamedTuple):
    cells: NDArray[np.uint8]
    dense: NDArray[np.float32]
    """For each cell: the cores of texts and of controls, where -1 is not to be learned from, then the edges."""
    texts: NDArray[np.float32]
    controls: NDArray[np.float32]
    """A row for each cell in a core: its row and column, its weight, the four distances, the class and the flags."""


def batches(composer: Composer, rng: Random, size: int) -> Iterator[list[Sample]]:
    waiting: list[Sample] = []
    while True:
        while len(waiting) < _SHUFFLED:
            waiting += _crops(composer.desktop(), rng)
        yield [waiting.pop(rng.randrange(len(waiting))) for _ in range(size)]


def _crops(desktop: Desktop, rng: Random) -> Iterator[Sample]:
    """Crops go where the things are, since most of a desktop is blank."""
    whole, things = desktop.sheet.rect, [thing for thing in desktop.sheet.things if thing.rect.area]
    edges = _edges(desktop)
    anchors = [*things, *(pane for pane, _ in desktop.panes)]
    weights = [RARITY.get(thing.name, 1) for thing in anchors]
    for _ in range(min(8, 1 + whole.area // (WIDTH * HEIGHT * 3 // 2))):
        x, y = rng.randrange(whole.width), rng.randrange(whole.height)
        if anchors and rng.random() < 0.85:
            rect = rng.choices(anchors, weights)[0].rect
            x, y = rng.choice([rect.x, rect.right]), rng.choice([rect.y, rect.bottom])
            x, y = x + rng.randint(-150, 150), y + rng.randint(-80, 80)
        x = min(max(0, x - WIDTH // 2), whole.width - WIDTH) // CELL
        y = min(max(0, y - HEIGHT // 2), whole.height - HEIGHT) // CELL
        crop = Rect(x * CELL, y * CELL, WIDTH, HEIGHT)
        inside = [thing for thing in things if thing.rect.intersect(crop).area]
        text_cores, texts = _layer([t for t in inside if t.name in maps.ROLES], crop, maps.TEXTS)
        control_cores, controls = _layer([t for t in inside if t.name in maps.KINDS], crop, maps.CONTROLS)
        dense = np.dstack([text_cores, control_cores, edges[y : y + HEIGHT // CELL, x : x + WIDTH // CELL]])
        yield Sample(maps.features(_transmitted(desktop.sheet.pixels[crop.slices], rng)), dense, texts, controls)


def _transmitted(pixels: Pixels, rng: Random) -> Pixels:
    """Return the pixels as a thrifty VNC server may send them: as JPEG, or with fewer colours."""
    chance = rng.random()
    if chance < 0.1:
        return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 92)])[1], 1)
    if chance < 0.15:
        levels = np.array(rng.choice([(31, 63, 31), (31, 63, 31), (15, 15, 15), (7, 7, 3)]))
        table = np.round(np.arange(256)[:, None] * levels / 255) * 255 / levels
        return cv2.LUT(pixels, table.astype(np.uint8)[None])
    return np.ascontiguousarray(pixels)


def _layer(things: list[Thing], crop: Rect, layer: maps.Layer) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Smaller things are drawn last, so that a tab's close button keeps its own core."""
    cores = np.zeros((HEIGHT // CELL, WIDTH // CELL), np.float32)
    owners, facts = np.zeros(cores.shape, np.int32), []
    xs, ys = (np.arange(count) * CELL + CELL / 2 for count in cores.shape[::-1])
    for number, thing in enumerate(sorted(things, key=lambda thing: -thing.rect.area)):
        shown = thing.rect.intersect(crop)
        x, y, width, height = shown.x - crop.x, shown.y - crop.y, shown.width, shown.height
        cells = slice(y // CELL, -(-(y + height) // CELL)), slice(x // CELL, -(-(x + width) // CELL))
        inset = 0.3 * min(width, height)
        across = max(2.8, width / 2 - inset) - np.abs(xs[cells[1]] - x - width / 2)
        down = max(2.8, height / 2 - inset) - np.abs(ys[cells[0]] - y - height / 2)
        core = np.clip(0.5 + np.minimum(across[None], down[:, None]) / CELL, 0, 1)
        is_text = layer is maps.TEXTS
        sliced = height < 0.7 * min(thing.rect.height, 40) or width < 0.7 * min(thing.rect.width, thing.rect.height)
        taken = core > cores[cells] if is_text else np.ones(core.shape, bool)
        cores[cells] = -1 if sliced or "unclear" in thing.flags else np.where(taken, core, cores[cells])
        owners[cells][taken] = number
        flags = [float(name in thing.flags) for name in layer.flag_names]
        if is_text and width < thing.rect.width:
            flags[layer.flag_names.index("cut_off")] = -1
        # Each thing counts nearly alike, however many cells it has.
        weight = max(1.0, float(core.sum())) ** -0.7
        facts.append([weight, x, y, x + width, y + height, layer.class_names.index(thing.name), *flags])
    rows, columns = np.nonzero(cores > 0.3)
    table = np.array(facts, np.float32).reshape(-1, 6 + len(layer.flag_names))[owners[rows, columns]]
    table[:, 1:5] = (table[:, 1:5] - np.stack([xs[columns], ys[rows]] * 2, axis=1)) * (-1, -1, 1, 1)
    return cores, np.column_stack([rows, columns, table]).astype(np.float32)


def _edges(desktop: Desktop) -> NDArray[np.float32]:
    """Each side is shared between the two nearest rows or columns of cells."""
    rows, columns = desktop.sheet.rect.height // CELL, desktop.sheet.rect.width // CELL
    edges = np.zeros((rows, columns, 4 * len(maps.PANES)), np.float32)
    xs, ys = np.arange(columns) * CELL + CELL / 2, np.arange(rows) * CELL + CELL / 2
    for pane, covers in desktop.panes:
        rect = pane.rect
        for side, at in enumerate((rect.x + 1, rect.y + 1, rect.right - 1, rect.bottom - 1)):
            (along, start, end), other = ((xs, rect.x, rect.right), ys) if side % 2 else ((ys, rect.y, rect.bottom), xs)
            shown = (along >= start) & (along < end)
            for cover in covers:
                low, high = (cover.y, cover.bottom) if side % 2 else (cover.x, cover.right)
                first, last = (cover.x, cover.right) if side % 2 else (cover.y, cover.bottom)
                shown &= ~((low <= at <= high) & (along >= first) & (along < last))
            plane = edges[:, :, 4 * maps.PANES.index(pane.name) + side]
            plane = plane if side % 2 else plane.T
            for line in np.flatnonzero(np.abs(other - at) < 5):
                plane[line] = np.maximum(plane[line], shown * min(1, (5 - abs(other[line] - at)) / 3))
    return edges
