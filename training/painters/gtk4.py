"""Paint sheets with GTK 4: first in its own theme, then in libadwaita's, which cannot be taken off again."""

import itertools
import os
import sys
import time
from random import Random

import gi

from training import forms
from training.painters import native

os.environ.update(GTK_A11Y="none", GSETTINGS_BACKEND="memory", GIO_USE_VFS="local", GDK_BACKEND="x11",
                  GSK_RENDERER="cairo", GDK_DEBUG="gl-disable", ADW_DISABLE_PORTAL="1")  # fmt: skip
gi.require_versions({"Gtk": "4.0", "Gdk": "4.0", "GdkX11": "4.0", "Adw": "1"})
from gi.repository import Adw, Gdk, GdkX11, GLib, Gtk  # noqa: E402

from training.painters import gtk4_nodes  # noqa: E402
from training.painters.gtk4_labels import read  # noqa: E402
from training.painters.gtk4_widgets import Builder  # noqa: E402

_BATCH = 10


def dress(rng: Random, scale: float) -> list[str]:
    """Set what is slow to change. Returns some icon names."""
    display, look, dark = Gdk.Display.get_default(), Gtk.Settings.get_default().props, rng.random() < 0.35
    GdkX11.X11Display.error_trap_push(display)  # GDK also tries to resize windows that are gone.
    GdkX11.X11Display.set_surface_scale(display, 1 if scale == 1 else 2)
    GdkX11.X11Display.error_trap_pop_ignored(display)
    look.gtk_enable_animations = look.gtk_cursor_blink = look.gtk_entry_select_on_focus = False
    look.gtk_icon_theme_name = "Adwaita"
    if Adw.is_initialized():
        Adw.StyleManager.get_default().set_color_scheme(Adw.ColorScheme.FORCE_DARK if dark else Adw.ColorScheme.DEFAULT)
    else:
        look.gtk_application_prefer_dark_theme = dark
    names = sorted(name for name in Gtk.IconTheme.get_for_display(display).get_icon_names() if "symbolic" in name)
    return rng.choices(names, k=40)


def settle(root: Gtk.Widget) -> None:
    """Let two frames pass."""
    frames, context, deadline = [], GLib.MainContext.default(), time.monotonic() + 2
    root.get_root().add_tick_callback(lambda *_: frames.append(None) or len(frames) < 2)
    while time.monotonic() < deadline and (len(frames) < 2 or context.pending()):
        if not context.iteration(False):
            time.sleep(0.003)


def paint(rng: Random, icons: list[str], scale: float) -> native.Sheet | None:
    node, look, (family, points) = forms.sheet(rng), Gtk.Settings.get_default().props, native.font(rng)
    look.gtk_font_name = "Cantarell 11" if rng.random() < 0.3 else f"{family} {points}"
    look.gtk_decoration_layout = rng.choice([":close", ":minimize,maximize,close"])
    builder = Builder(rng, icons, 1)
    root = builder.build(node)
    window, sheet = root.get_root(), None
    window.show()
    settle(root)
    builder.finish(window)
    settle(root)
    if root.get_mapped() and 0 < root.get_width() <= native.LARGEST[0] and root.get_height() <= native.LARGEST[1]:
        role = "popup" if node["type"] == "menu" else "window"
        sheet = native.Sheet(gtk4_nodes.picture(root, scale), role, scale, scale, builder.titled)
        read(root, sheet)
    window.destroy()
    return sheet


def main(folder: str, count: int, seed: int) -> None:
    size = min(_BATCH, 1 + count // 6)
    for number in range(count):
        if number % size == 0:
            if number >= 0.35 * count:
                Adw.init()
            scale = native.scale_of(number // size)
            icons = dress(Random(f"gtk4 look {seed} {number}"), scale)
        tries = (paint(Random(f"gtk4 {seed} {number} {attempt}"), icons, scale) for attempt in itertools.count())
        next(filter(None, tries)).save(folder, "gtk4", number + 1)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
