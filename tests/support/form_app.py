"""A Tk application that tells the tests what input it got. Run by the system's Python: see `form.py`."""

import json
import socket
import sys
import time
import tkinter as tk
from pathlib import Path
from random import Random

root = tk.Tk()
root.title("Form")
root.attributes("-fullscreen", True)
root.option_add("*Font", ("DejaVu Sans", 12))
events, clicked, widgets = [], [], {}
agreed = tk.BooleanVar()


def place(name, widget, x, y, **size):
    widgets[name] = widget
    widget.place(x=x, y=y, **size)
    return widget


def button(name, x, y, then=lambda: None):
    def press():
        clicked.append(name)
        then()

    return place(name, tk.Button(root, text=name, command=press), x, y, width=120, height=36)


def say(text):
    status["text"] = text


status = place("status", tk.Label(root, text="Ready", anchor="w"), 40, 420, width=500)
tk.Label(root, text="Name").place(x=40, y=44)
name = place("Name", tk.Entry(root), 150, 40, width=400, height=32)
tk.Label(root, text="Password").place(x=40, y=94)
password = place("Password", tk.Entry(root, show="*"), 150, 90, width=400, height=32)
place("Agree", tk.Checkbutton(root, text="Agree", variable=agreed), 40, 150)
button("Save", 40, 220, lambda: say("Saved"))
button("Delete", 340, 220, lambda: say("Deleted"))
button("Count", 40, 320, lambda: say(f"Count is {clicked.count('Count')}"))
button(
    "Slow", 340, 320, lambda: root.after(300, lambda: widgets["Slow"].config(bg="#00a000", activebackground="#00a000"))
)
place("blank", tk.Frame(root), 700, 500, width=200, height=100)

for kind in ("ButtonPress", "ButtonRelease"):
    root.bind_all(f"<{kind}>", lambda e, kind=kind: events.append([kind, e.num, e.x_root, e.y_root]), add=True)
for kind in ("KeyPress", "KeyRelease"):
    root.bind_all(f"<{kind}>", lambda e, kind=kind: events.append([kind, e.keysym]), add=True)
# While keys pour in, Tk answers no order, so this goes by a file.
root.bind_all("<KeyPress>", lambda _: Path(f"{sys.argv[1]}.typed").touch(), add=True)


def every(milliseconds, work):
    work()
    root.after(milliseconds, every, milliseconds, work)


def clock():
    label = place("clock", tk.Label(root), 1000, 20)
    every(100, lambda: label.config(text=time.strftime("%H:%M:%S")))


def spinner():
    label, turns = place("spinner", tk.Label(root, font=("DejaVu Sans Mono", 20)), 1000, 100), iter(range(10**9))
    every(60, lambda: label.config(text="|/-\\"[next(turns) % 4]))


def video():
    screen, random = place("video", tk.Frame(root), 760, 180, width=420, height=260), Random(1)
    every(40, lambda: screen.config(bg=f"#{random.randrange(1 << 24):06x}"))


def dialog():
    box = place("dialog", tk.Frame(root, bd=2, relief="solid"), 620, 260, width=360, height=140)
    tk.Label(box, text="An update is ready").pack(pady=10)
    field = tk.Entry(box)
    field.pack()
    field.focus_force()


def mac_keys():
    name.bind("<Alt-Right>", lambda _: name.icursor("end") or "break")
    name.bind("<Alt-Shift-Left>", lambda _: name.selection_range(0, "insert") or "break")


def state():
    boxes = {key: [w.winfo_rootx(), w.winfo_rooty(), w.winfo_width(), w.winfo_height()] for key, w in widgets.items()}
    values = {"name": name.get(), "password": password.get(), "agreed": agreed.get(), "status": status["text"]}
    ready = bool(root.winfo_viewable() and root.focus_displayof()) and root.winfo_width() == root.winfo_screenwidth()
    return {"events": events, "clicked": clicked, "boxes": boxes, "ready": ready, **values}


ORDERS = {
    "state": lambda: None,
    "clock": clock,
    "spinner": spinner,
    "video": video,
    "dialog": dialog,
    "mac_keys": mac_keys,
    "say": say,
    "late": lambda key, wait: widgets[key].config(command=lambda: (clicked.append(key), root.after(wait, say, "Paid"))),
    "configure": lambda key, options: widgets[key].config(**options),
    "move": lambda key, x, y: widgets[key].place(x=x, y=y),
}
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()


def serve(*_):
    connection, _ = server.accept()
    with connection, connection.makefile("rw") as stream:
        order, *arguments = json.loads(stream.readline())
        ORDERS[order](*arguments)
        root.update()
        root.winfo_pointerxy()  # a round trip: the X server has drawn it, and has sent us all earlier input
        root.update()
        stream.write(json.dumps(state()))


root.tk.createfilehandler(server, tk.READABLE, serve)
root.mainloop()
