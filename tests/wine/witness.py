"""A Tk window over the whole screen, which writes each event as a line of JSON. With a second argument, a field."""

import json
import sys
import tkinter as tk
from pathlib import Path

NAMES = {"Win_L": "Super_L"}
STATES = 0x1 | 0x2 | 0x4 | 0x100  # Shift, Caps Lock, Ctrl and the left button, numbered as in X

log = Path(sys.argv[1]).open("a", encoding="utf-8", newline="", buffering=1)  # noqa: SIM115
root = tk.Tk()
root.overrideredirect(True)
root.geometry("800x600+0+0")


def note(kind, event, detail="", text=""):
    state = event.state & STATES
    print(json.dumps([kind, str(detail), [event.x_root, event.y_root], state, event.time, text]), file=log)
    return "break"


def button(kind):
    return lambda event: note(kind, event, {4: 8, 5: 9}.get(event.num, event.num))


def key(kind):
    return lambda event: note(kind, event, NAMES.get(event.keysym, event.keysym), event.char)


def entered(_):
    log.write(field.get() + "\n")
    field.delete(0, "end")


if sys.argv[2:]:
    field = tk.Entry(root)
    field.pack(fill="both", expand=True)
    field.bind("<Return>", entered)
else:
    field = root
    root.configure(background="#c81e5a")
    for name in ("ButtonPress", "ButtonRelease"):
        root.bind(f"<{name}>", button(name))
    for name in ("KeyPress", "KeyRelease"):
        root.bind(f"<{name}>", key(name))
    root.bind("<Motion>", lambda event: note("MotionNotify", event))
    root.bind("<MouseWheel>", lambda event: note("ButtonPress", event, 4 if event.delta > 0 else 5))
root.after(200, field.focus_force)
root.mainloop()
