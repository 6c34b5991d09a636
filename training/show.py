"""Draw the labels on some sheets, to check a painter by eye: python -m training.show OUT.png SHEET.json..."""

import json
import sys
from pathlib import Path

from PIL import Image, ImageDraw

_COLOURS = {"panes": "#00a000", "controls": "#ff0000", "texts": "#0060ff"}
_WIDTH = 1900


def marked(labels: Path) -> Image.Image:
    image, sheet = Image.open(labels.with_suffix(".png")).convert("RGB"), json.loads(labels.read_text())
    draw = ImageDraw.Draw(image)
    for layer, colour in _COLOURS.items():
        for thing in sheet[layer]:
            x, y, width, height = thing["box"]
            draw.rectangle((x, y, x + max(1, width) - 1, y + max(1, height) - 1), outline=colour)
            flags = [name[:3] for name in ("checked", "selected", "hidden", "cut_off") if thing.get(name)]
            name = (thing.get("kind") or thing.get("role") or "")[:4]
            draw.text((x, y - 9), " ".join([name, *flags, "off" * (thing.get("enabled") is False)]), fill=colour)
    return image


def main(out: str, *sheets: str) -> None:
    page, x, y, bottom = Image.new("RGB", (_WIDTH, 8000), "grey"), 0, 0, 0
    for image in (marked(Path(sheet)) for sheet in sheets):
        if x + image.width > _WIDTH:
            x, y = 0, bottom + 8
        page.paste(image, (x, y))
        x, bottom = x + image.width + 8, max(bottom, y + image.height)
    page.crop((0, 0, _WIDTH, bottom)).save(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
