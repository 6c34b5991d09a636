"""A form in Tk, to which a test's source adds its rows. Run by the system's Python: see `apps.py`."""

import json
import sys
import tkinter as tk
from pathlib import Path
from tkinter import ttk

window, inputs = tk.Tk(), {}
window.title("Orders")
window.geometry("+60+60")
status = tk.Label(window, text="Ready")


def did(*what):
    with Path(sys.argv[1]).open("a") as file:
        print(json.dumps(what), file=file)


def add(label, widget):
    inputs[label] = widget
    tk.Label(window, text=label).grid(row=len(inputs), column=0, sticky="w", padx=12, pady=6)
    widget.grid(row=len(inputs), column=1, sticky="we", padx=12)
    return widget


def field(label, text=""):
    (widget := tk.Entry(window, width=30)).insert(0, text)
    return add(label, widget)


def choice(label, options, editable=False):
    (widget := ttk.Combobox(window, values=options, state="normal" if editable else "readonly")).current(0)
    return add(label, widget)


def box(label, checked=False):
    inputs[label] = state = tk.BooleanVar(value=checked)
    tk.Checkbutton(window, text=label, variable=state).grid(row=len(inputs), column=0, sticky="w", padx=6)


def save():
    did("Save", {label: each.get() for label, each in inputs.items()})
    status.config(text="Saved")


exec(sys.argv[2])
status.grid(row=50, column=0, sticky="w", padx=12, pady=10)
tk.Button(window, text="Save", command=save).grid(row=50, column=1, sticky="e", padx=12, pady=10)
window.after(300, did, "ready")
window.mainloop()
