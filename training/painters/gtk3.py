"""Paint sheets with GTK 3, in many themes."""

import itertools
import os
import sys
import time
from random import Random

import cairo
import gi
from PIL import Image

from training import forms
from training.painters import native

os.environ.update(NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory", GIO_USE_VFS="local", GDK_BACKEND="x11")
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0", "GdkX11": "3.0"})
from gi.repository import Gdk, GdkX11, Gtk  # noqa: E402

from training.painters.gtk3_labels import read  # noqa: E402
from training.painters.gtk3_widgets import Builder  # noqa: E402

_OTHERS = ["Greybird", "Arc-Dark", "Breeze", "Materia", "Numix", "Yaru", "HighContrast", "Menta", "Arc", "Breeze-Dark",
           "TraditionalOk", "Yaru-dark", "Bluebird", "Materia-dark-compact", "Greybird-dark", "BlueMenta",
           "Blackbird", "Materia-light-compact", "Yaru-blue", "Arc-Darker", "HighContrastInverse",
           "TraditionalGreen", "Blue-Submarine", "BlackMATE"]  # fmt: skip
_THEMES = [name for n, other in enumerate(_OTHERS) for name in [other, "Adwaita"][: 2 - n % 2]] + ["Adwaita"]
_ICONS = ["Adwaita", "Adwaita", "breeze", "elementary-xfce", "gnome", "Tango"]
_BATCH = 15


def dress(rng: Random, theme: str, scale: float) -> list[list[str]]:
    """Set what is slow to change. Returns some icon names: colourful ones, and symbolic ones."""
    GdkX11.X11Display.set_window_scale(Gdk.Display.get_default(), 2 if scale == 2 else 1)
    look = Gtk.Settings.get_default().props
    look.gtk_enable_animations = look.gtk_cursor_blink = look.gtk_entry_select_on_focus = False
    look.gtk_application_prefer_dark_theme = theme == "Adwaita" and rng.random() < 0.3
    look.gtk_theme_name, look.gtk_icon_theme_name = theme, rng.choice(_ICONS)
    look.gtk_xft_dpi = int(96 * 1024 * (1 if scale == 2 else scale))
    look.gtk_xft_antialias, look.gtk_xft_hinting = int(rng.random() > 0.06), 1
    look.gtk_xft_hintstyle = rng.choice(["hintslight", "hintslight", "hintfull", "hintnone"])
    look.gtk_xft_rgba = rng.choice(["none", "none", "rgb"])
    icons = Gtk.IconTheme.get_default()
    names = sorted(name for context in ("Actions", "Places", "Devices") for name in icons.list_icons(context))
    sorts = [[name for name in names if ("symbolic" in name) == symbolic] or names for symbolic in (False, True)]
    return [rng.choices(sort, k=40) for sort in sorts]


def settle(window: Gtk.Window) -> None:
    """Tables and text areas measure their rows between frames."""
    for pause in (0.02, 0.02, 0):
        for _ in range(200):
            if not Gtk.events_pending():
                break
            Gtk.main_iteration()
        window.check_resize()
        time.sleep(pause)


def _ground() -> tuple[float, float, float]:
    """The theme's window colour, which shows through a menu that has none of its own."""
    found, colour = Gtk.Label().get_style_context().lookup_color("theme_bg_color")
    return (colour.red, colour.green, colour.blue) if found else (0.8, 0.8, 0.8)


def paint(rng: Random, icons: list[list[str]], scale: float) -> native.Sheet | None:
    node, look = forms.sheet(rng), Gtk.Settings.get_default().props
    look.gtk_font_name = "{} {}".format(*native.font(rng))
    look.gtk_decoration_layout = rng.choice([":close", ":minimize,maximize,close", "close,minimize,maximize:"])
    builder = Builder(rng, rng.choice(icons), 1 if scale == 2 else scale)
    root = builder.build(node)
    window = root.get_toplevel()
    unpainted = window.connect("draw", lambda *_: True)
    root.show_all()
    root.show()
    window.show()
    settle(window)
    builder.finish(window)
    settle(window)
    window.disconnect(unpainted)
    unit, width, height = 2 if scale == 2 else 1, root.get_allocated_width(), root.get_allocated_height()
    sheet = None
    if width * unit <= native.LARGEST[0] * scale and height * unit <= native.LARGEST[1] * scale:
        surface = cairo.ImageSurface(cairo.FORMAT_RGB24, width * unit, height * unit)
        surface.set_device_scale(unit, unit)
        context = cairo.Context(surface)
        context.set_source_rgb(*_ground())
        context.paint()
        root.draw(context)
        image = Image.frombytes("RGB", (width * unit, height * unit), bytes(surface.get_data()), "raw", "BGRX")
        sheet = native.Sheet(image, "popup" if node["type"] == "menu" else "window", scale, unit, builder.titled)
        read(root, sheet)
    root.destroy()
    return sheet


def main(folder: str, count: int, seed: int) -> None:
    size = min(_BATCH, 1 + count // 12)
    for number in range(count):
        if number % size == 0:
            batch = number // size + 12 * (seed - 1)
            scale = native.scale_of(batch)
            icons = dress(Random(f"gtk3 look {seed} {batch}"), _THEMES[batch % len(_THEMES)], scale)
        tries = (paint(Random(f"gtk3 {seed} {number} {attempt}"), icons, scale) for attempt in itertools.count())
        next(filter(None, tries)).save(folder, "gtk3", number + 1)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
