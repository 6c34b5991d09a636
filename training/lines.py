"""Lines of text as screens show them, for the recogniser: small type, hinted in every way, with carets and borders."""

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import freetype
import numpy as np

from deskhand.core.frame import Pixels
from deskhand.core.geometry import Rect
from deskhand.vision import alphabet, ink
from training import words

_USUAL = re.compile(
    r"(DejaVuSans|DejaVuSansMono|LiberationSans|NotoSans|OpenSans|Cantarell|Roboto|Inter|tahoma)(-Regular|-Bold|bd)?"
)
_OTHERS = re.compile(
    r"(DejaVu(Sans|Serif)|Liberation|Noto(Sans|Serif)(Mono)?-|NotoMono|OpenSans-|Cantarell-|Roboto-|Inter-|Carlito|Caladea"
    r"|Lato-|Hack-|FiraCode|Nimbus|URWGothic|P052|C059|Ubuntu|SourceSans|tahoma)(?!.*(Thin|Hair|Extra|Black|Heavy|Math)).*"
)
_BITMAPS = re.compile(r"(6x13B?|7x1[34]|8x1[36]|9x1[58]|10x20|(helv|cour|tim)[RB]1[024])\.pcf|terminus-.*")
_FOREIGN = [(0x4E00, 0x7000), (0x3041, 0x30FA), (0xAC00, 0xC000), (0x5D0, 0x5EA), (0x627, 0x64A), (0x10D0, 0x10F0),
            (0x1EA4, 0x1EF9), (0x25A0, 0x25C8), (0x2600, 0x2700), (0x2713, 0x2718)]  # fmt: skip
_HINTING = {
    "light": freetype.FT_LOAD_TARGET_LIGHT, "full": freetype.FT_LOAD_TARGET_NORMAL,
    "none": freetype.FT_LOAD_NO_HINTING, "mono": freetype.FT_LOAD_TARGET_MONO,
}  # fmt: skip
_SIZES = [10, 11, 11, 11, 12, 12, 12, 13, 13, 13, 13, 14, 14, 15, 15, 16, 17, 18, 20, 22, 26, 32]
_THIRDS = 3
"""Glyphs are drawn three times as wide, so that they can be placed between pixels."""


class Line(NamedTuple):
    image: Pixels
    text: str


@cache
def _fonts(pattern: re.Pattern[str]) -> list[str]:
    files = [*Path("/usr/share/fonts").rglob("*.*"), *Path("/usr/share/wine/fonts").glob("*.ttf")]
    return sorted(
        str(f) for f in files if f.suffix in (".ttf", ".otf", ".otb", ".gz", ".ttc") and pattern.fullmatch(f.stem)
    )


_face = cache(freetype.Face)


@lru_cache(maxsize=1)
def _sized(font: str, size: int) -> freetype.Face:
    face = _face(font)
    face.set_pixel_sizes(0, size) if face.is_scalable else face.select_size(size % face.num_fixed_sizes)
    return face


@lru_cache(maxsize=600_000)
def _glyph(font: str, size: int, hinting: str, letter: str) -> tuple[Pixels, int, int, float] | None:
    """Return its shades, how far it stands from the pen to the right and up, and how far it moves the pen."""
    if not (index := (face := _sized(font, size)).get_char_index(letter)):
        return None
    smooth = hinting != "mono" and face.is_scalable
    face.load_glyph(index, _HINTING[hinting] | freetype.FT_LOAD_NO_BITMAP * smooth)
    slot = face.glyph
    if slot.format != freetype.FT_GLYPH_FORMAT_BITMAP:
        slot.render(freetype.FT_RENDER_MODE_LCD if smooth else freetype.FT_RENDER_MODE_MONO)
    bitmap, shades = slot.bitmap, np.zeros((0, 0), np.uint8)
    if bitmap.rows and bitmap.width:
        shades = np.ctypeslib.as_array(bitmap._FT_Bitmap.buffer, (bitmap.rows, bitmap.pitch))
        if bitmap.pixel_mode == freetype.FT_PIXEL_MODE_MONO:
            shades = 255 * np.unpackbits(shades, axis=1)
        shades = shades[:, : bitmap.width].repeat(1 if smooth else _THIRDS, axis=1)
    advance = slot.linearHoriAdvance / 65536 if smooth and hinting != "full" else slot.advance.x / 64
    return shades, slot.bitmap_left, slot.bitmap_top, advance


@cache
def _dictionary(name: str) -> list[str]:
    return [word for word in Path("/usr/share/dict", name).read_text().split()[::7] if len(word) < 12]


@cache
def _source() -> list[str]:
    """Return lines of Python's own library: code, and English with its punctuation."""
    files = sorted(Path(string.__file__).parent.glob("[a-z]*.py"))
    return [
        line.strip("# ")
        for path in files
        for line in path.read_text().splitlines()[::5]
        if line.isascii() and line.strip()
    ]


@cache
def _doubtful_words() -> list[str]:
    return [each for each in words.dictionary() if each[0] in "oOiIl"]


def _word(rng: Random, script: str) -> str:
    if script in ("ngerman", "french", "ukrainian"):
        word = rng.choice(_dictionary(script))
        # Russian has four letters that Ukrainian lacks.
        word = re.sub("[іїє]", lambda _: rng.choice("ыыэёъи"), word) if rng.random() < 0.7 else word
    else:
        word = "".join(rng.choices(script, k=rng.randint(2, 9)))
    return rng.choices([word, word.capitalize(), word.upper()], [5, 4, 1])[0]


def _code(rng: Random) -> str:
    letters = rng.choice([string.ascii_uppercase, string.ascii_uppercase, string.ascii_letters, string.ascii_lowercase])
    pool = letters + string.digits * 2 + "-" * 3 + "".join(set("O0I1lS5B8") & set(letters + string.digits)) * 2
    pool = "OOO00IIll11oS5B8-" + rng.choice([letters, letters[:9]]) if rng.random() < 0.6 else pool
    return "".join(rng.choices(sorted(pool), k=rng.randint(2, 10)))


def _number(rng: Random) -> str:
    shape = rng.choice(
        [
            "#",
            "##",
            "####",
            "######",
            "-#",
            "-##.##",
            "#.#",
            "#,###.##",
            "#.###,##",
            "##,##",
            "##:##",
            "##/##/####",
            "(###) ###-####",
            "+## ### ####",
            "##%",
            "€##.##",
            "## €",
            "−##.#",
            "(##.##)",
            "##.#.##.###",
            "# ###",
        ]
    )
    return re.sub("#", lambda _: rng.choice("00112345678999"), shape)


def _text(rng: Random) -> str:
    sort = rng.choices(
        ["caption", "value", "sentence", "number", "code", "key", "signs", "script", "source"],
        [20, 8, 6, 12, 22, 9, 5, 11, 7],
    )[0]
    if sort == "script":
        scripts = ["ngerman", "french", "ukrainian", alphabet.GREEK, alphabet.ACCENTED + "aeinrstlokz" * 6 + "ı"]
        script = rng.choices(scripts, [1, 1, 4, 3, 3])[0]
        text = " ".join(_word(rng, script) if rng.random() < 0.85 else _number(rng) for _ in range(rng.randint(1, 3)))
    elif sort == "signs":
        signs = string.punctuation * 2 + alphabet.SYMBOLS + "_-./:" * 6
        parts = [rng.choice([words.caption(rng, 1), words.word(rng), _number(rng)]) for _ in range(rng.randint(1, 3))]
        text = "".join(
            rng.choice(["", "", " "]) + rng.choice(signs) + rng.choice(["", "", " "]) + part for part in parts
        )
        text = text[rng.choice([0, 0, 2]) :] + rng.choice(["", rng.choice(signs)])
    elif sort == "source":
        keys = "+".join([*rng.sample(["Ctrl", "Shift", "Alt"], rng.randint(1, 2)), rng.choice(string.ascii_uppercase)])
        path = f" {rng.choice('|/>-›')} ".join(words.caption(rng, 2) for _ in range(2))
        text = rng.choices([rng.choice(_source()), keys, path], [5, 1, 2])[0]
    elif sort == "key":
        text = rng.choice(
            [
                words.key(rng),
                "".join(rng.choices("acemnoooorsuvwxz", k=rng.randint(2, 6))),
                rng.choice(string.printable[:62]),
                rng.choice(string.digits + "+-=/*×÷.,"),
            ]
        )
    else:
        makers = {"caption": words.caption, "value": words.value, "number": _number, "code": _code}
        text = makers[sort](rng) if sort in makers else words.sentence(rng, 6)
    if sort == "caption" and rng.random() < 0.2:  # words in which a capital could be a digit or an l
        text = f"{rng.choice(_doubtful_words()).capitalize()} {_number(rng)}"
    if sort in ("caption", "script"):
        text += rng.choices(
            ["", ":", "...", "…", "?", f" {_number(rng)}", f" {_code(rng)}", f" ({words.word(rng)})"],
            [12, 3, 1, 1, 0.3, 2, 1, 1],
        )[0]
    return " ".join(text.split())[:44].strip()


def _typeset(rng: Random, text: str) -> tuple[Pixels, str, int, int]:
    """Return the line's shades, the characters that the font had, the row of the baseline and the type's size."""
    font = rng.choice(_fonts(rng.choices([_USUAL, _OTHERS, _BITMAPS], [11, 8, 1])[0]))
    size, hinting = rng.choice(_SIZES), rng.choices(list(_HINTING), [10, 4, 3, 2])[0]
    if rng.random() < 0.04:
        first, last = rng.choice(_FOREIGN)
        at, foreign = (
            rng.randint(0, len(text)),
            "".join(chr(rng.randint(first, last)) for _ in range(rng.choice([1, 1, 2, 4]))),
        )
        text = rng.choice([foreign, text[:at] + foreign + text[at:]])
        font = _fonts(re.compile("wqy-microhei" if first > 0x3000 else "DejaVuSans"))[0]
    whole = hinting in ("full", "mono") or not _face(font).is_scalable or rng.random() < 0.4
    spacing = rng.choice([0, 0, 0, 0, rng.uniform(-0.03, 0.08)]) * size
    tall = max(size, 20)
    canvas, pen, said = np.zeros((3 * tall, _THIRDS * tall * (2 * len(text) + 3)), np.uint8), 12.0, ""
    for letter in text:
        if glyph := _glyph(font, size, hinting, letter):
            shades, left, top, advance = glyph
            x = max(0, round((pen + left) * _THIRDS))
            place = canvas[max(0, 2 * tall - top) :, x:][: shades.shape[0], : shades.shape[1]]
            np.maximum(place, shades[: place.shape[0], : place.shape[1]], out=place)
            advance += spacing + (letter == " ") * rng.choice([0, 0, 0, 0, 0, 0, advance])
            pen += round(advance) if whole else advance - rng.choice([0, 0, 0, 0, 0.03 * size])
            said += ">" if letter == "›" else letter if letter in alphabet.READABLE else alphabet.UNKNOWN
    width = round(pen) + 14
    canvas = canvas[:, : width * _THIRDS]
    if rng.random() < 0.5:  # one of the three is what subpixel rendering comes to in grey
        shades = np.ascontiguousarray(canvas[:, 1::_THIRDS])
    else:
        shades = cv2.resize(canvas, (width, len(canvas)), interpolation=cv2.INTER_AREA)
    return shades, said, 2 * tall, size if _face(font).is_scalable else 14


def _disturb(rng: Random, shades: Pixels, box: Rect, base: int, size: int) -> Rect:
    """Add what toolkits draw on and around text. Return the box that the detector would give."""
    top, bottom = base - round(size * rng.uniform(0.85, 1.1)), base + max(2, round(size * rng.uniform(0.2, 0.35)))
    chance = rng.random()
    if chance < 0.12:  # the underline of a link, or of an access key
        start = box.x if chance < 0.05 else rng.choice([box.x, rng.randrange(box.x, box.right)])
        end, row = (
            box.right if chance < 0.05 else min(box.right, start + round(0.6 * size)),
            base + rng.randint(1, 1 + size // 9),
        )
        if box.height > size / 2:
            shades[row : row + 1 + size // 24, start:end] = 255
            box = box.union(Rect(start, row, end - start, 1))
    elif chance < 0.27:  # a caret
        x = rng.choices(
            [box.right + rng.randint(-1, 2), box.x - rng.randint(1, 2), rng.randint(box.x, box.right)], [8, 1, 1]
        )[0]
        shades[top:bottom, x : x + rng.choices([1, 2, size // 2 * (x >= box.right)], [6, 3, 1])[0]] = rng.choice(
            [255, 255, 160]
        )
    elif chance < 0.32:  # a selection
        start = rng.choice([box.x - 1, box.x - 1, rng.randint(box.x, box.right)])
        part = shades[top:bottom, max(0, start) : rng.choice([box.right, rng.randint(max(0, start), box.right)]) + 1]
        part[:] = (255 - part) * rng.uniform(0.5, 0.9) if rng.random() < 0.7 else np.maximum(part, rng.randint(40, 90))
    elif chance < 0.35:  # a spelling checker's wavy line
        for x in range(rng.choice([box.x, rng.randrange(box.x, box.right)]), box.right):
            shades[base + 1 + (0, 1, 2, 1)[x % 4] : base + 2 + (0, 1, 2, 1)[x % 4], x] = 170
        box = box.union(Rect(box.x, base, 1, 3))
    if rng.random() < 0.2:  # borders
        shade, gaps = rng.randint(60, 255), [rng.randint(0, 5) for _ in range(3)]
        shades[max(0, box.y - 2 - gaps[0])] = shades[min(len(shades) - 1, box.bottom + gaps[1])] = shade
        shades[:, max(0, box.x - 2 - gaps[2])] = shade
    left, up, right, down = (rng.choice([-1, 0, 0, 0, 1]) * (min(box[2:]) > 3) for _ in range(4))
    return Rect.between(box.x + left, box.y + up, box.right + right, box.bottom + down)


def line(rng: Random) -> Line | None:
    shades, said, base, size = _typeset(rng, _text(rng))
    box = Rect(*cv2.boundingRect((shades > 80).astype(np.uint8)))
    if not box.area or not said.strip():
        return None
    box = _disturb(rng, shades, box, base, size)
    paper, strength = rng.randint(0, 40), rng.choice([215, rng.randint(50, 215)])
    grey = cv2.LUT(shades, (paper + strength * np.linspace(0, 1, 256) ** rng.uniform(0.6, 1.5)).astype(np.uint8))
    chance = rng.random()
    if chance < 0.07:
        grey = cv2.imdecode(cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 92)])[1], 0)
    elif chance < 0.15:
        zoom = rng.uniform(0.8 if size > 13 else 1, 2)
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=rng.choice([cv2.INTER_LINEAR, cv2.INTER_AREA]))
        box = Rect(*(round(zoom * each) for each in box))
    lifted = ink.lift(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), box)
    text = re.sub(f"{alphabet.UNKNOWN}+", alphabet.UNKNOWN, " ".join(said.split())).translate(alphabet.TWINS)
    return Line(ink.fitted(lifted.shades, rng.uniform(0.88, 1.15))[0], text) if lifted else None


def batches(rng: Random, pixels: int) -> Iterator[list[Line]]:
    """Yield lines of about one width together, `pixels` wide in all."""
    waiting: dict[int, list[Line]] = {}
    while True:
        if drawn := line(rng):
            width = -(-drawn.image.shape[1] // 32) * 32
            waiting.setdefault(width, []).append(drawn)
            if len(waiting[width]) * max(width, 96) >= pixels:
                yield waiting.pop(width)
