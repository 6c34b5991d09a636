"""The applications, their looks, and the split.

The split was fixed before any still was taken. Work on the reader looks only at the development set.
"""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.screens.looks import Look
from benchmarks.screens.scenes import gtk, gtk4, qt, swing, tk, web, wine
from benchmarks.screens.stage import Stage

DEVELOPMENT, HELD_OUT = "development", "held-out"


@dataclass(frozen=True)
class Application:
    split: str
    toolkit: str
    scenes: Callable[[Stage], None]
    looks: list[Look]


_TABLE = [
    (DEVELOPMENT, "GTK 3", gtk.mousepad, {"light": 100, "dark": 150}),
    (DEVELOPMENT, "GTK 3", gtk.galculator, {"classic": 100, "flat": 200}),
    (DEVELOPMENT, "GTK 3", gtk.thunar, {"flat": 125, "flatdark": 100}),
    (DEVELOPMENT, "Qt", qt.keepassxc, {"light": 100, "dark": 150}),
    (DEVELOPMENT, "Qt", qt.sqlitebrowser, {"light": 125, "classic": 100}),
    (DEVELOPMENT, "GTK 3", gtk.libreoffice, {"light": 100, "flatdark": 125}),
    (DEVELOPMENT, "GTK 2", gtk.gimp, {"dark": 100}),
    (DEVELOPMENT, "GTK 3", gtk.inkscape, {"dark": 100}),
    (DEVELOPMENT, "GTK 4", gtk4.texteditor, {"light": 100, "dark": 200}),
    (DEVELOPMENT, "Swing", swing.jconsole, {"light": 100, "flat": 200}),
    (DEVELOPMENT, "Tk", tk.idle, {"light": 100, "classic": 150}),
    (DEVELOPMENT, "Wine", wine.winecfg, {"light": 100, "classic": 150}),
    (DEVELOPMENT, "Wine", wine.notepad, {"light": 125, "classic": 100}),
    (DEVELOPMENT, "web", web.django, {"light": 100, "dark": 125}),
    (HELD_OUT, "GTK 3", gtk.gnucash, {"light": 100, "dark": 125}),
    (HELD_OUT, "GTK 3", gtk.filezilla, {"classic": 100, "flat": 150}),
    (HELD_OUT, "Qt", qt.qbittorrent, {"light": 100, "dark": 200}),
    (HELD_OUT, "GTK 4", gtk4.calculator, {"light": 125, "dark": 100}),
    (HELD_OUT, "Swing", swing.jedit, {"light": 100, "flat": 200}),
    (HELD_OUT, "Tk", tk.gitgui, {"light": 100, "classic": 125}),
    (HELD_OUT, "Wine", wine.wordpad, {"light": 100, "classic": 150}),
    (HELD_OUT, "web", web.adminer, {"light": 100, "flat": 150}),
]
APPLICATIONS = {
    scenes.__name__: Application(split, toolkit, scenes, [Look(*each) for each in looks.items()])
    for split, toolkit, scenes, looks in _TABLE
}
