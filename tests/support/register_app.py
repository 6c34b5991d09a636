"""A Tk form with one field. Enter saves it to a file, with the time, and clears it. See `register.py`."""

import json
import sys
import time
import tkinter as tk
from pathlib import Path

folder = Path(sys.argv[1])
root = tk.Tk()
root.attributes("-fullscreen", True)
root.option_add("*Font", ("DejaVu Sans", 14))
text = tk.StringVar()
tk.Label(root, text="Name").place(x=20, y=22)
field = tk.Entry(root, textvariable=text)
field.place(x=100, y=20, width=360, height=32)
status = tk.Label(root, text="Ready")
status.place(x=20, y=160)


def save(_event):
    refused = text.get().startswith("bad")
    if not refused:
        with (folder / "saved").open("a") as saved:
            saved.write(json.dumps([text.get(), time.monotonic()]) + "\n")
    status["text"] = "Kept back" if refused else "Saved"
    text.set("")


def tell():
    if root.focus_get() is field and root.winfo_width() == root.winfo_screenwidth():
        (folder / "typed").write_text(text.get())
    else:
        field.focus_force()
        root.after(50, tell)


field.bind("<Return>", save)
field.bind("<Escape>", lambda _: text.set(""))
text.trace_add("write", lambda *_: tell())
root.after(50, tell)
root.mainloop()
