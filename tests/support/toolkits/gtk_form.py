"""A form in GTK 3, to which a test's source adds its rows. Run by the system's Python: see `apps.py`."""

import json
import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

window, column = Gtk.Window(title="Orders"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
form, status, inputs = Gtk.Grid(row_spacing=8, column_spacing=12, margin=14), Gtk.Label(label="Ready", xalign=0), {}


def did(*what):
    with Path(sys.argv[1]).open("a") as file:
        print(json.dumps(what), file=file)


def add(label, widget):
    inputs[label] = widget
    form.attach(Gtk.Label(label=label, xalign=0), 0, len(inputs), 1, 1)
    form.attach(widget, 1, len(inputs), 1, 1)
    return widget


def field(label, text=""):
    return add(label, Gtk.Entry(text=text, width_chars=28))


def choice(label, options, editable=False):
    widget = Gtk.ComboBoxText.new_with_entry() if editable else Gtk.ComboBoxText()
    for option in options:
        widget.append_text(option)
    widget.set_active(0)
    return add(label, widget)


def box(label, checked=False):
    inputs[label] = widget = Gtk.CheckButton(label=label, active=checked)
    form.attach(widget, 0, len(inputs), 2, 1)
    return widget


def values():
    getters = {Gtk.ComboBoxText: "get_active_text", Gtk.CheckButton: "get_active", Gtk.Switch: "get_active"}
    return {label: getattr(each, getters.get(type(each), "get_text"))() for label, each in inputs.items()}


save = Gtk.Button(label="Save", halign=Gtk.Align.END)
save.connect("clicked", lambda _: (did("Save", values()), status.set_text("Saved")))
exec(sys.argv[2])
form.attach(status, 0, 50, 1, 1)
form.attach(save, 1, 50, 1, 1)
column.add(form)
window.add(column)
window.move(60, 60)
window.show_all()
GLib.timeout_add(300, did, "ready")
Gtk.main()
