"""Paints forms with Tk, in its classic widgets or a ttk theme. Needs Debian's Python and an X display."""

import json
import sys
import tkinter
from pathlib import Path
from random import Random

from PIL import Image, ImageGrab

from training import forms
from training.forms import Node
from training.painters.tk_labels import Labels
from training.painters.tk_layout import Builder
from training.painters.tk_look import Look


def _paint(root: tkinter.Tk, rng: Random) -> tuple[Image.Image, Node] | None:
    """None for a form that comes out too large."""
    form, look = forms.sheet(rng), Look(root, rng)
    builder = Builder(look, rng)
    window = builder.menu(root, form) if form["type"] == "menu" else builder.window(root, form)
    try:
        root.update()
        width, height = window.winfo_width(), window.winfo_height()
        if width > 1100 * look.scale or height > min(800 * look.scale, root.winfo_screenheight()):
            return None
        if builder.focused:
            builder.focused.focus_force()
        for _ in range(3):  # Asking for the pointer waits for the X server, whose answers bring more to draw.
            root.winfo_pointerxy()
            root.update()
        image = ImageGrab.grab((0, 0, width, height)).convert("RGB")
        labels = Labels(image, look)
        for read, *arguments in builder.readings:
            read(labels, *arguments)
        role = "popup" if form["type"] == "menu" else "window"
        return image, {"role": role, "titled": False, "scale": look.scale, **labels.layers}
    finally:
        window.destroy()


def main(folder: str, count: str, seed: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    root, tries = tkinter.Tk(), 0
    root.withdraw()
    for number in range(1, int(count) + 1):
        sheet = None
        while not sheet:
            sheet, tries = _paint(root, Random(f"tk {seed} {tries}")), tries + 1
        path = Path(folder, f"tk-{number:05}.png")
        sheet[0].save(path, compress_level=1)
        path.with_suffix(".json").write_text(json.dumps(sheet[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
