"""What a window manager and a desktop draw around applications: frames, title bars, task bars, wallpaper, pointers."""

import colorsys
import re
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect
from training import words
from training.sheets import Sheet, Thing, ink_of

Colour = tuple[int, int, int]

_FONTS = re.compile(r"(DejaVuSans|LiberationSans|NotoSans|OpenSans|Roboto|Inter|Cantarell|Carlito)(-Regular|-Bold)?")
_ARROW = np.array([(0, 0), (0, 16), (4, 12), (7, 19), (10, 18), (7, 11), (12, 11)])


@cache
def _files(folder: str, pattern: str) -> list[Path]:
    return sorted(Path(folder).glob(pattern))


@cache
def _font_files() -> list[Path]:
    return [path for path in _files("/usr/share/fonts", "**/*.[to]tf") if _FONTS.fullmatch(path.stem)]


_font = cache(ImageFont.truetype)


def colour(rng: Random, light: tuple[float, float] = (0.05, 0.95), strong: float = 0.7) -> Colour:
    hue = rng.choice([rng.random(), rng.uniform(0.55, 0.65)])
    red, green, blue = colorsys.hls_to_rgb(hue, rng.uniform(*light), rng.uniform(0, strong))
    return round(255 * red), round(255 * green), round(255 * blue)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def _shaded(width: int, height: int, first: Colour, second: Colour, *, across: bool = False) -> Pixels:
    ramp = np.linspace(first, second, width if across else height).astype(np.uint8)
    return cv2.resize(ramp[None] if across else ramp[:, None], (width, height), interpolation=cv2.INTER_NEAREST)


def _write(sheet: Sheet, place: Rect, text: str, font: ImageFont.FreeTypeFont, ink: Colour, *, centred: bool) -> Thing:
    """Write a line in `place`, shortened to fit."""
    whole = text
    while len(text) > 4 and font.getlength(text) > place.width:
        text = text[:-5] + "..."
    image = Image.fromarray(sheet.pixels[place.slices])
    left = max(0, (place.width - font.getlength(text)) / 2) if centred else 0
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).text((left, place.height / 2), text, 255, font, anchor="lm")
    image.paste(ink, mask=mask)
    sheet.pixels[place.slices] = image
    rect = ink_of(np.array(mask)[:, :, None], Rect(0, 0, *image.size))
    return Thing(
        "text", rect._replace(x=rect.x + place.x, y=rect.y + place.y), frozenset(["cut_off"] * (text != whole))
    )


def _icon(rng: Random, sheet: Sheet, place: Rect) -> None:
    if place.area and place.intersect(sheet.rect) == place:
        icon = Image.open(rng.choice(_files("/usr/share/icons", "*/48x48/*/*.png"))).convert("RGBA").resize(place[2:])
        under = Image.fromarray(sheet.pixels[place.slices])
        under.paste(icon, mask=icon)
        sheet.pixels[place.slices] = under


def framed(rng: Random, inside: Sheet, *, active: bool) -> Sheet:
    """Return the sheet with a random title bar and border. An inactive window's title is paler."""
    unit, own = inside.scale if rng.random() < 0.7 else 1, tuple(inside.pixels[1, inside.rect.width // 2].tolist())
    bar, border = round(rng.uniform(17, 34) * unit), rng.choice([0, 1, 1, 1, 1, 1, 1, 2, 3, 4])
    foot = rng.choice([border, border + rng.randint(3, 6)])
    neutral = [own, (255, 255, 255), colour(rng, (0.75, 0.95), 0.08), colour(rng, (0.1, 0.3), 0.1)]
    paint = rng.choice(neutral + [colour(rng, (0.2, 0.7), 0.9)] * (4 if active else 0))
    ink = (255, 255, 255) if sum(paint) < 470 else mix((0, 0, 0), paint, rng.uniform(0, 0.2))
    ink = ink if active else mix(ink, paint, rng.uniform(0.3, 0.6))
    width, height = inside.rect.width + 2 * border, inside.rect.height + bar + border + foot
    rim = rng.choice([paint, own, mix(paint, (0, 0, 0), 0.4), (150, 150, 150)])
    window = Sheet(_shaded(width, height, rim, rim), inside.scale)
    if border:
        cv2.rectangle(window.pixels, (0, 0), (width - 1, height - 1), mix(rim, (0, 0, 0), rng.uniform(0, 0.7)))
    strip = Rect(border, border, inside.rect.width, bar)
    second = mix(paint, rng.choice([(0, 0, 0), (255, 255, 255)]), rng.choice([0, 0, 0.1, 0.25]))
    window.pixels[strip.slices] = _shaded(strip.width, bar, paint, second, across=rng.random() < 0.25)
    if rng.random() < 0.25:  # gloss
        upper = strip._replace(height=bar // 2)
        window.pixels[upper.slices] = _shaded(
            strip.width, upper.height, mix(paint, (255, 255, 255), 0.3), mix(paint, (255, 255, 255), 0.1)
        )
    if foot > border:  # a handle, with a grip at each end
        window.pixels[-foot] = window.pixels[-foot:, 25:26] = window.pixels[-foot:, -26:-25] = mix(rim, (0, 0, 0), 0.5)
    if rng.random() < 0.4:
        window.pixels[strip.bottom - 1, strip.x : strip.right] = mix(paint, (0, 0, 0), 0.25)
    window.paste(inside, border, strip.bottom)
    free = _window_buttons(rng, window, strip, paint, ink)
    if free.width > 3 * bar:
        font = _font(rng.choice(_font_files()), max(10, round(min(bar * 0.62, rng.uniform(11, 15) * unit))))
        said = rng.choice(
            [words.caption(rng, 4), f"{words.value(rng)} - {words.caption(rng, 2)}", words.sentence(rng, 8)]
        )
        title = _write(window, free, said, font, ink, centred=rng.random() < 0.6)
        window.things.append(Thing("title", title.rect, title.flags).flagged(*["disabled"] * (not active)))
    return window


def _window_buttons(rng: Random, window: Sheet, strip: Rect, paint: Colour, ink: Colour) -> Rect:
    """Draw the close, maximise and minimise buttons. Return the room that is left for the title."""
    style, count = rng.choice(["flat", "flat", "boxed", "boxed", "round", "lights"]), rng.choice([1, 2, 3, 3])
    side = round(strip.height * rng.uniform(0.6, 0.85))
    pitch = round(side * (rng.uniform(1.05, 2) if style == "flat" else rng.uniform(1.08, 1.4)))
    half, weight = max(3, round(side * rng.uniform(0.17, 0.3))), rng.choice([1, 1, 2])
    for index in range(count):
        x = strip.x + 4 + index * pitch if style == "lights" else strip.right - 3 - side - index * pitch
        rect = Rect(x, strip.centre.y - side // 2, side, side)
        (x, y), pixels = rect.centre, window.pixels
        if style == "boxed":
            pixels[rect.slices] = mix(paint, (255, 255, 255), 0.2)
            cv2.rectangle(pixels, rect, mix(paint, (0, 0, 0), 0.35))
        elif style != "flat":
            lights = [(255, 95, 87), (254, 188, 46), (40, 200, 64)]
            fill = lights[index] if style == "lights" else mix(paint, ink, 0.15)
            cv2.circle(pixels, (x, y), round(side * 0.42), fill, -1, cv2.LINE_AA)
        cross = [[(x - half, y - half), (x + half, y + half)], [(x - half, y + half), (x + half, y - half)]]
        square = [[(x - half, y - half), (x + half, y - half), (x + half, y + half), (x - half, y + half)]]
        if style != "lights":
            lines = [cross, square, [[(x - half, y + half), (x + half, y + half)]]][index]
            cv2.polylines(pixels, np.array(lines), True, ink, weight)
        window.things.append(Thing("icon", rect))
    left, right = strip.x + 6, strip.right - 8 - count * pitch
    if style == "lights":
        left, right = left + count * pitch + 4, strip.right - 6
    elif rng.random() < 0.6:
        _icon(rng, window, Rect(strip.x + 3, strip.centre.y - side // 2, side, side))
        left += side + 2
    return Rect.between(left, strip.y, right, strip.bottom)


@cache
def _clouds(seed: int) -> Pixels:
    rng, noise, small = Random(seed), np.random.default_rng(seed), np.zeros((300, 400, 3), np.float32)
    for grain in (3, 9, 40, 200):
        layer = noise.normal(0, rng.uniform(0, 90) / grain**0.35, (grain, grain, 1)) * noise.uniform(0.4, 1, 3)
        small += cv2.resize(layer.astype(np.float32), (400, 300), interpolation=cv2.INTER_CUBIC)
    return np.clip(small + colour(rng), 0, 255).astype(np.uint8)


def wallpaper(rng: Random, width: int, height: int, scale: float) -> Sheet:
    """Return an empty desktop: plain, shaded or as busy as a photograph, perhaps with icons on it."""
    first, sort = colour(rng, (0, 0.9)), rng.random()
    pixels = _shaded(width, height, first, first if sort < 0.5 else colour(rng))
    if sort > 0.7:
        pixels = cv2.resize(_clouds(rng.randrange(200)), (width, height))
    desktop, unit = Sheet(pixels, scale), round(16 * scale)
    font, ink = _font(rng.choice(_font_files()), round(12 * scale)), (255, 255, 255) if sum(first) < 500 else (0, 0, 0)
    for row in range(rng.choice([0, 0, 0, 2, 4])):
        if (6 * row + 6) * unit < height and 7 * unit < width:
            _icon(rng, desktop, Rect(2 * unit, (6 * row + 1) * unit, 3 * unit, 3 * unit))
            place = Rect(unit // 2, (6 * row + 4) * unit + 2, 6 * unit, unit + 4)
            desktop.things.append(_write(desktop, place, words.caption(rng, 2), font, ink, centred=True))
    return desktop


def task_bar(rng: Random, width: int, scale: float) -> Sheet:
    paint, height = rng.choice([colour(rng, (0.05, 0.25), 0.3), colour(rng, (0.75, 0.95), 0.1)]), rng.randint(24, 44)
    height, ink = round(height * scale), (235, 235, 235) if sum(paint) < 400 else (20, 20, 20)
    bar, x = Sheet(_shaded(width, height, paint, paint), scale), 4
    font, side = _font(rng.choice(_font_files()), round(rng.uniform(11, 15) * scale)), round(height * 0.65)
    for worded in [False] * rng.randint(0, 5) + [True] * rng.randint(0, 4):
        rect = Rect(x, 2, rng.randint(4, 6) * height if worded else height - 4, height - 4)
        if rect.right > width - 3 * height:
            break
        bar.pixels[rect.slices] = mix(paint, ink, rng.uniform(0.08, 0.25) * worded)
        _icon(rng, bar, Rect(x + (rect.height - side) // 2, (height - side) // 2, side, side))
        bar.things.append(Thing("button" if worded else "icon", rect))
        if worded:
            place = Rect.between(x + height, 2, rect.right - 4, rect.bottom)
            bar.things.append(_write(bar, place, words.caption(rng, 4), font, ink, centred=False))
        x = rect.right + 4
    clock, place = (
        f"{rng.randrange(24):02}:{rng.randrange(60):02}",
        Rect(max(0, width - 3 * height), 0, 3 * height, height),
    )
    bar.things.append(_write(bar, place.intersect(bar.rect), clock, font, ink, centred=True))
    return bar


def draw_pointer(rng: Random, pixels: Pixels) -> None:
    """Some servers paint the pointer into the frame. It is neither a letter nor an icon."""
    x, y = rng.randrange(pixels.shape[1]), rng.randrange(pixels.shape[0])
    fill, line = rng.sample([(0, 0, 0), (255, 255, 255)], 2)
    if rng.random() < 0.7:
        shape = (_ARROW * rng.uniform(0.85, 1.4) + (x, y)).astype(np.int32)
        cv2.fillPoly(pixels, [shape], fill)
        cv2.polylines(pixels, [shape], True, line, 1, rng.choice([cv2.LINE_AA, cv2.LINE_8]))
    else:
        beam = np.array([[(x, y), (x, y + 14)], [(x - 3, y - 1), (x + 3, y - 1)], [(x - 3, y + 15), (x + 3, y + 15)]])
        for ink, weight in ((line, 2), (fill, 1)):
            cv2.polylines(pixels, beam, False, ink, weight)
