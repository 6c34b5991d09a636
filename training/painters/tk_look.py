"""A random look for Tk: widget set, theme, colours, font and scale."""

import colorsys
import tkinter
from functools import cache
from pathlib import Path
from random import Random
from tkinter import font, ttk

_FONTS = ["DejaVu Sans"] * 4 + ["Liberation Sans", "Nimbus Sans", "Noto Sans", "Open Sans", "Cantarell", "Roboto",
                                "Carlito", "Liberation Serif", "DejaVu Sans Mono"]  # fmt: skip


@cache
def icon_paths(size: int) -> list[Path]:
    return sorted(Path(f"/usr/share/icons/Tango/{size}x{size}/actions").glob("*.png"))


def _colour(hue: float, lightness: float, saturation: float) -> str:
    return "#" + "".join(f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue, lightness, saturation))


class Look:
    """Making one sets the defaults for the widgets that are made after it."""

    def __init__(self, root: tkinter.Tk, rng: Random) -> None:
        self.theme = rng.choice(["", "", "", "default", "default", "clam", "clam", "alt", "classic"])
        self.scale = rng.choices([1, 1.25, 1.5, 2], [64, 13, 13, 10])[0]
        self.size, self.family = round(rng.choice([11, 12, 12, 13, 13, 14, 16]) * self.scale), rng.choice(_FONTS)
        self.font = font.Font(font=(self.family, -self.size, "bold" if rng.random() < 0.1 else "normal"))
        self.line = self.font.metrics("linespace")
        self.dark, hue, saturation = rng.random() < 0.18, rng.random(), rng.choice([0, 0.15, 0.5])
        usual = ["#dcdad5" if self.theme == "clam" else "#d9d9d9"] * 3
        self.back = rng.choice([*usual, "#f0f0f0", _colour(hue, rng.uniform(0.75, 0.93), saturation)])
        self.fore, self.paper, self.dim = "#000000", "#ffffff", "#909090"
        if self.dark:
            self.back, self.paper = _colour(hue, rng.uniform(0.17, 0.28), saturation), _colour(hue, 0.1, saturation)
            self.fore = "#eeeeee"
        self._set_options(root)
        self._set_styles(rng)

    def _set_options(self, root: tkinter.Tk) -> None:
        root.option_clear()
        root.option_add("*font", self.font)
        colours = {
            "background": self.back,
            "highlightBackground": self.back,
            "foreground": self.fore,
            "insertOffTime": 0,
            "activeForeground": self.fore,
            "activeBackground": "#666666" if self.dark else "#ececec",
            "insertBackground": self.fore,
            "highlightColor": self.fore,
            "disabledBackground": self.back,
            "selectColor": self.fore,
            "exportSelection": 0,
        }
        papers = {"Entry": "background", "Spinbox": "background", "Listbox": "background", "Text": "background",
                  "Checkbutton": "selectColor", "Radiobutton": "selectColor"}  # fmt: skip
        for kind in (
            *papers,
            "Toplevel",
            "Frame",
            "Label",
            "Labelframe",
            "Button",
            "Menubutton",
            "Menu",
            "Scale",
            "Scrollbar",
        ):
            for name, value in (colours | ({papers[kind]: self.paper} if kind in papers else {})).items():
                root.option_add(f"*{kind}.{name}", value)
        root.option_add("*Spinbox.buttonBackground", self.back)

    def _set_styles(self, rng: Random) -> None:
        style = ttk.Style()
        style.theme_use(self.theme or "default")
        style.configure(".", background=self.back, foreground=self.fore, fieldbackground=self.paper, font=self.font,
                        insertcolor=self.fore, arrowcolor=self.fore)  # fmt: skip
        style.map(
            ".", background=[("active", "#666666" if self.dark else "#ececec")], foreground=[("disabled", self.dim)]
        )
        for name in ("TButton", "TNotebook.Tab", "Heading", "TCombobox", "TSpinbox", "TEntry"):
            style.configure(name, background=self.back, font=self.font, fieldbackground=self.paper)
            style.map(name, background=[("active", "#666666" if self.dark else "#ececec")],
                      fieldbackground=[("disabled", self.back), ("readonly", self.back)])  # fmt: skip
        style.configure("TNotebook.Tab", background="#1c1c1c" if self.dark else "#c3c3c3", padding=(6, 3))
        style.map("TNotebook.Tab", background=[("selected", self.back)], padding=[])
        for name in ("TCombobox", "TSpinbox", "TMenubutton", "TScrollbar"):
            style.configure(name, arrowcolor=self.fore)
        for name in ("TCheckbutton", "TRadiobutton"):
            style.configure(name, indicatorforeground="#000000")
        style.configure(
            "Treeview",
            background=self.paper,
            fieldbackground=self.paper,
            foreground=self.fore,
            font=self.font,
            rowheight=self.line + rng.randint(2, 7),
        )
