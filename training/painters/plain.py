"""Paint sheets with bare rectangles and type, as programs with no toolkit do: installers, kiosks, games, firmware."""

import json
import sys
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw, ImageFont

from training import words

_FONTS = ["DejaVuSans.ttf"] * 5 + ["LiberationSans-Regular.ttf"] * 2 + ["DejaVuSansMono.ttf", "DejaVuSans-Bold.ttf"]
_PAPERS = ["white", "white", "#f6f5f4", "#f0f0f0", "#d9d9d9", "#e8eef4", "#303030", "#1e1e24", "#000080"]


class Page:
    def __init__(self, rng: Random) -> None:
        self.rng, self.scale = rng, rng.choice([1, 1, 1, 1.5, 2])
        self.size = round(rng.randint(12, 17) * self.scale)
        self.font, paper = ImageFont.truetype(rng.choice(_FONTS), self.size), rng.choice(_PAPERS)
        self.image = Image.new("RGB", (rng.randint(26, 55) * self.size, rng.randint(12, 28) * self.size), paper)
        self.pen, dark = ImageDraw.Draw(self.image), sum(self.image.getpixel((0, 0))) < 300
        self.ink, self.pale = ("white", "#808080") if dark else ("black", "#a0a0a0")
        self.well = rng.choice(["#202020", "#101010"] if dark else ["white", "white", "white", "#e6e6e6"])
        self.face = rng.choice(["#505050", "#404858"] if dark else ["#e4e4e4", "#efefef", "#d9d9d9", "#d0d8e8"])
        self.line, self.accent = (
            rng.choice(["#888888", "#767676", "#aaaaaa", self.ink]),
            rng.choice(["#4a6984", "#3584e4"]),
        )
        self.tall, self.radius = round(self.size * rng.uniform(1.45, 2.5)), rng.choice([0, 0, 0, 3, 5])
        self.labels: dict[str, list[dict]] = {"controls": [], "texts": [], "panes": []}

    def text(self, x: float, y: float, text: str, colour: str = "", **facts: object) -> int:
        """Write with the line's middle at `y`. Return its width."""
        left, top, right, bottom = self.pen.textbbox((round(x), round(y)), text, self.font, "lm")
        self.pen.text((round(x), round(y)), text, colour or self.ink, self.font, "lm")
        self.labels["texts"] += [{"box": [left - 1, top - 1, right - left + 2, bottom - top + 2], **facts}] * bool(text)
        return self.width(text)

    def width(self, text: str) -> int:
        return round(self.font.getlength(text))

    def box(self, kind: str, x: int, y: int, width: int, height: int, fill: str, radius: int, **facts: object) -> None:
        top = y - height // 2
        self.pen.rounded_rectangle((x, top, x + width - 1, top + height - 1), radius, fill, self.line)
        self.labels["controls"].append({"kind": kind, "box": [x, top, width, height], **facts})

    def label(self, x: int, y: int) -> int:
        return self.text(
            x, y, self.rng.choice([words.value, words.caption, lambda rng: words.sentence(rng, 5)])(self.rng)
        )

    def display(self, y: int) -> int:
        """Write in large type, as a heading or a calculator does. Return the height."""
        rng, small = self.rng, self.font
        self.font = ImageFont.truetype(rng.choice(_FONTS), size := round(self.size * rng.uniform(1.4, 3.4)))
        text, width = rng.choice([words.number, words.key, words.value])(rng), rng.randint(12, 24) * self.size
        if rng.random() < 0.5 and self.width(text) < width - 20:
            self.box("field", 8, y + size, width, round(size * rng.uniform(1.4, 1.9)), self.well, self.radius)
        self.text(rng.choice([14, max(14, width - self.width(text))]), y + size, text)
        self.font = small
        return 2 * size

    def button(self, x: int, y: int) -> int:
        rng = self.rng
        text, enabled = rng.choice([words.caption(rng, 2), words.caption(rng, 1), words.key(rng)]), rng.random() > 0.1
        lines = [text, words.word(rng)] if rng.random() < 0.08 and self.tall > 2.2 * self.size else [text]
        width = max(map(self.width, lines)) + round(self.size * rng.uniform(0.9, 4))
        self.box(
            "button",
            x,
            y,
            width,
            self.tall + self.size // 2 * (len(lines) - 1),
            self.face,
            self.radius,
            enabled=enabled,
        )
        for n, line in enumerate(lines):
            middle = y + (n - (len(lines) - 1) / 2) * 1.15 * self.size
            self.text(x + (width - self.width(line)) / 2, middle, line, "" if enabled else self.pale, enabled=enabled)
        return width

    def field(self, x: int, y: int) -> int:
        rng, kind = self.rng, self.rng.choice(["field"] * 4 + ["list"])
        start = x + self.text(x, y, words.caption(rng, 2) + rng.choice([":", ""])) + rng.randint(6, 4 * self.size)
        value = words.value(rng) * (rng.random() < 0.6 or kind == "list")
        width = max(self.width(value) + 2 * self.tall, rng.randint(6, 20) * self.size)
        self.box(
            kind,
            start,
            y,
            width,
            self.tall,
            rng.choice([self.well, self.face if kind == "list" else self.well]),
            self.radius,
        )
        if kind == "field" and rng.random() < 0.2:
            self.labels["controls"][-1]["hidden"] = True
            marks = rng.choice("*•●") * rng.randint(2, width // self.size - 1)
            self.pen.text(
                (start + rng.randint(3, 9), y), marks, self.ink, ImageFont.truetype(_FONTS[0], self.size), "lm"
            )
        else:
            self.text(start + rng.randint(3, 9), y, value)
        if kind == "list":
            tip, half = start + width - self.size * 2 // 3, self.size // 4
            self.pen.polygon(
                [(tip - half, y - half // 2), (tip + half, y - half // 2), (tip, y + half // 2 + 1)], self.ink
            )
        return start + width - x

    def toggle(self, x: int, y: int) -> int:
        rng, side, text = self.rng, round(self.size * self.rng.uniform(0.75, 1.25)), words.caption(self.rng)
        kind, checked, after = rng.choice(["checkbox", "checkbox", "radio"]), rng.random() < 0.5, rng.random() < 0.25
        gap, mark = rng.randint(5, self.size), rng.choice(["tick", "tick", "filled", "cross", "block"])
        left = x + (self.width(text) + gap) * after
        fill = self.accent if checked and mark == "filled" and kind == "checkbox" else self.well
        self.box(kind, left, y, side, side, fill, side * (kind == "radio"), checked=checked)
        self.text(x if after else left + side + gap, y, text)
        top = y - side // 2
        a, b, c, d = left + side / 4, top + side / 4, left + side * 0.75 - 1, top + side * 0.75 - 1
        if checked and (kind == "radio" or mark == "block"):
            (self.pen.ellipse if kind == "radio" else self.pen.rectangle)((a, b, c, d), self.ink)
        elif checked and mark != "filled":
            tick = [[(a, (b + d) / 2), ((a + c) / 2 - 1, d), (c + 1, b)]]
            for stroke in tick if mark == "tick" else [[(a, b), (c, d)], [(a, d), (c, b)]]:
                self.pen.line(stroke, self.ink, rng.randint(1, 2))
        return self.width(text) + gap + side

    def paint(self) -> None:
        rng, (width, height) = self.rng, self.image.size
        makers = [self.label, self.button, self.field, self.toggle]
        weights, margin = rng.choice([[1, 0, 0, 0], [3, 2, 3, 2], [3, 2, 3, 2], [1, 3, 0, 0]]), rng.randint(6, 60)
        pitch = round(self.tall * rng.uniform(1.3, 2)) if any(weights[1:]) else round(self.size * rng.uniform(1.3, 4))
        top = self.display(4) + 8 if rng.random() < 0.5 else 0
        for y in range(top + rng.randint(self.tall // 2 + 2, 2 * self.tall), height - self.tall, pitch):
            x = margin
            while x < width - 14 * self.size and rng.random() < (0.8 if x == margin else 0.45):
                x += rng.choices(makers, weights)[0](x, y) + rng.randint(self.size + 4, 5 * self.size)
        for text in self.labels["texts"]:
            text["cut_off"] = text["box"][0] + text["box"][2] > width + 2


def main(folder: str, count: int, seed: int) -> None:
    for number in range(1, count + 1):
        page, path = Page(Random(f"plain {seed} {number}")), Path(folder, f"plain-{number:05}.png")
        page.paint()
        page.image.save(path, compress_level=1)
        path.with_suffix(".json").write_text(json.dumps({"role": "window", "scale": page.scale, **page.labels}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
