"""Put sheets together into whole desktops: windows that overlap, open menus, and dialogs that dim what is behind."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from random import Random

import cv2
import numpy as np

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect, Size
from deskhand.vision import maps
from training import decorations
from training.sheets import Sheet, Stored, Thing

SMALLEST = Size(448, 256)
"""Of a desktop, and the size of the crops that are trained on."""


@dataclass
class Desktop:
    sheet: Sheet
    """With the controls and texts that still show."""
    panes: list[tuple[Thing, list[Rect]]] = field(default_factory=list)
    """Each window or pane, and the windows that were put over it."""

    def put(self, window: Sheet, x: int, y: int, kind: str | None) -> Rect:
        place = window.rect._replace(x=x, y=y)
        for _, covers in self.panes:
            covers.append(place)
        self.sheet.things = [left for thing in self.sheet.things if (left := _uncovered(thing, place))]
        self.sheet.paste(window, x, y)
        panes = [thing for thing in self.sheet.things if thing.name in maps.PANES]
        self.panes += [(pane, []) for pane in [*panes, *([Thing(kind, place)] if kind else [])]]
        self.sheet.things = [thing for thing in self.sheet.things if thing.name not in maps.PANES]
        return place


class Composer:
    def __init__(self, folder: Path, rng: Random) -> None:
        self._rng, self._sheets = rng, defaultdict[bool, list[Stored]](list)
        for stored in map(Stored, sorted(folder.glob("*.json"))):
            self._sheets[stored.popup].append(stored)
        self._shares = list(accumulate(stored.interest for stored in self._sheets[False]))

    def desktop(self) -> Desktop:
        rng, bare = self._rng, self._rng.random() < 0.15  # a kiosk or a console has no window manager
        first = self._window(active=rng.random() < 0.6, bare=bare)
        room = (0, 0) if rng.random() < 0.15 else (rng.randint(20, 200), rng.randint(20, 160))
        width = max(SMALLEST.width, first.rect.width + room[0]) // maps.CELL * maps.CELL
        height = max(SMALLEST.height, first.rect.height + room[1]) // maps.CELL * maps.CELL
        if bare and not first.titled:
            x, y = (
                rng.choice([0, rng.randint(0, max(0, free))])
                for free in (width - first.rect.width, height - first.rect.height)
            )
            desktop = Desktop(Sheet(np.full((height, width, 3), first.pixels[-1, -1], np.uint8), first.scale))
            desktop.put(first, x, y, None)
            behind = desktop.sheet.rect
        else:
            desktop = Desktop(decorations.wallpaper(rng, width, height, first.scale))
            if room[0] and rng.random() < 0.25:
                self._put(desktop, self._window(active=False), desktop.sheet.rect.grow(200))
            behind = self._put(desktop, first, desktop.sheet.rect)
        for _ in range(rng.choice([0, 0, 1, 1, 1, 2])):
            dims = rng.random() < 0.3
            dialog = self._window(active=True, bare=dims and rng.random() < 0.7, within=behind)
            if dims and dialog.rect.area < 0.7 * behind.area:
                _dim(rng, desktop, behind if rng.random() < 0.7 else desktop.sheet.rect)
            self._put(desktop, dialog, behind.grow(0 if dims else 60))
            if dims:
                break
        else:
            if rng.random() < 0.3:
                self._put(desktop, self._varied(self._popup(first.scale)), behind)
        if room[1] and rng.random() < 0.15:
            bar = decorations.task_bar(rng, width, first.scale)
            desktop.put(bar, 0, rng.choice([0, height - bar.rect.height]), None)
        for _ in range(rng.randrange(3)):
            decorations.draw_pointer(rng, desktop.sheet.pixels)
        return desktop

    def _popup(self, scale: float) -> Sheet:
        drawn = self._rng.choices(self._sheets[True], k=6)
        return min(drawn, key=lambda stored: abs(stored.scale - scale)).load()

    def _window(self, *, active: bool, bare: bool = False, within: Rect | None = None) -> Sheet:
        drawn = self._rng.choices(self._sheets[False], cum_weights=self._shares, k=6 if within else 1)
        fitting = [each for each in drawn if within and each.area < self._rng.choice([0.2, 0.5]) * within.area]
        sheet = self._varied((fitting[0] if fitting else min(drawn, key=lambda each: each.area)).load())
        return sheet if sheet.titled or bare else decorations.framed(self._rng, sheet, active=active)

    def _varied(self, sheet: Sheet) -> Sheet:
        """Return it in other colours, and sometimes resampled as a viewer that scales the screen would."""
        rng = self._rng
        if rng.random() < 0.15:
            sheet.pixels = np.ascontiguousarray(sheet.pixels[:, :, rng.sample(range(3), 3)])
        if rng.random() < 0.4:
            levels = (np.arange(256) / 255) ** rng.uniform(0.75, 1.35) * rng.uniform(240, 262)
            levels = 255 - levels if rng.random() < 0.15 else levels
            sheet.pixels = cv2.LUT(sheet.pixels, np.clip(levels, 0, 255).astype(np.uint8))
        zoom = rng.uniform(2, 3.4) / sheet.scale  # a browser's zoom goes further than any desktop's scale
        if rng.random() < 0.12 and zoom < 2.5 and sheet.rect.area * zoom**2 < 2_500_000:
            return sheet.resized(zoom)
        return sheet.resized(rng.uniform(0.85 if sheet.scale == 1 else 0.65, 1.3)) if rng.random() < 0.12 else sheet

    def _put(self, desktop: Desktop, window: Sheet, within: Rect) -> Rect:
        rng, pixels = self._rng, desktop.sheet.pixels
        x = within.x + rng.randint(*sorted((0, within.width - window.rect.width)))
        y = within.y + rng.randint(0, max(0, within.height - window.rect.height))
        place = window.rect._replace(x=x, y=y)
        if rng.random() < 0.4:
            _shadow(rng, pixels, place)
        radius = rng.choice([0, 0, 0, 4, 8, 12])
        corners = [(x, y, -1, -1), (place.right - radius, y, 1, -1), (x, place.bottom - radius, -1, 1)]
        corners += [(place.right - radius, place.bottom - radius, 1, 1)]
        under = [(rect := Rect(a, b, radius, radius), pixels[rect.slices].copy(), c, d) for a, b, c, d in corners]
        desktop.put(window, x, y, "popup" if window.popup else "window")
        outside = np.hypot(*np.mgrid[:radius, :radius] + 0.5) > radius
        for rect, old, across, down in under:
            if radius and rect.intersect(desktop.sheet.rect) == rect:
                pixels[rect.slices][outside[::down, ::across]] = old[outside[::down, ::across]]
        return place.intersect(desktop.sheet.rect)


def _shadow(rng: Random, pixels: Pixels, place: Rect) -> None:
    size, depth = rng.randint(2, 14), rng.uniform(0.01, 0.04)
    for step in range(1, size + 1):
        ring = place.grow(step)._replace(y=place.y - step // 2)
        for side in (ring._replace(height=1), ring._replace(y=ring.bottom - 1, height=1), ring._replace(width=1),
                     ring._replace(x=ring.right - 1, width=1)):  # fmt: skip
            pixels[side.slices] = pixels[side.slices] * (1 - depth * (size + 1 - step) ** 2 / size)


def _dim(rng: Random, desktop: Desktop, region: Rect) -> None:
    veil, share = rng.choice([0, 0, 0, 0, 30, 128, 170, 255]), rng.uniform(0.25, 0.7)
    levels = np.arange(256) * (1 - share) + veil * share
    desktop.sheet.pixels[region.slices] = cv2.LUT(desktop.sheet.pixels[region.slices], levels.astype(np.uint8))
    things = desktop.sheet.things
    desktop.sheet.things = [t.flagged("dimmed") if region.contains(t.rect.centre) else t for t in things]


def _uncovered(thing: Thing, cover: Rect) -> Thing | None:
    """Return the largest part of a thing that a window leaves to be seen."""
    own = thing.rect
    if not own.intersect(cover).area:
        return thing
    sides = [(own.x, own.y, cover.x, own.bottom), (cover.right, own.y, own.right, own.bottom)]
    sides += [(own.x, own.y, own.right, cover.y), (own.x, cover.bottom, own.right, own.bottom)]
    part = max((Rect.between(*side) for side in sides), key=lambda rect: rect.area)
    if not part.area:
        return None
    is_text = thing.name in maps.ROLES
    if part.area + own.intersect(cover).area < own.area or part.height < 0.75 * own.height or part.width < own.height:
        return thing.flagged("unclear")
    if is_text:
        return replace(thing, rect=part).flagged(*["cut_off"] * (part.width < own.width))
    return replace(thing, rect=part) if part.width > 0.6 * own.width else thing.flagged("unclear")
