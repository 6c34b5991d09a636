"""Draws the truth on a still, to check it by eye."""

import json
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

COLOURS = {"button": "red", "icon": "darkorange", "field": "blue", "list": "green", "spinbox": "teal", "tab": "brown"}


def draw(still: Path) -> Image.Image:
    """Each control has its kind's first letters, its name and its state. What is ignored is tinted yellow."""
    truth, picture = json.loads(still.with_suffix(".json").read_text()), Image.open(still).convert("RGB")
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(round(10 * truth["scale"]))
    for x, y, width, height in truth["ignore"]:
        pen.rectangle((x, y, x + width, y + height), fill=(255, 220, 0, 70))
    for control in truth["controls"]:
        (x, y, width, height), colour = control["box"], COLOURS.get(control["kind"], "magenta")
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=colour, width=round(truth["scale"]))
        words = (
            control["kind"][:2] + "+" * bool(control["checked"] or control["selected"]) + "!" * (not control["enabled"])
        )
        words += f" {control['name'][:14]}" if control["name"] else ""
        words += f"={control['value'][:14]}" if control["value"] is not None else ""
        corner = (x + width, y + 4)
        pen.rectangle(pen.textbbox(corner, words, font, "rs"), fill=(255, 255, 255, 210))
        pen.text(corner, words, colour, font, "rs")
    return picture
