"""Builds single Tk widgets, and notes how to read each one's labels once it is painted."""

import textwrap
import tkinter as tk
from random import Random
from tkinter import ttk

from training.forms import Node
from training.painters.tk_labels import Labels
from training.painters.tk_look import Look, icon_paths


def _enabled(node: Node) -> Node:
    return {"enabled": node.get("enabled", True)}


class Widgets:
    def __init__(self, look: Look, rng: Random) -> None:
        self.look, self.rng = look, rng
        self.kit = ttk if look.theme else tk
        self.readings: list[tuple] = []
        self.focused: tk.Misc | None = None
        self._kept: list[object] = []  # Tk forgets images and variables that Python drops.

    def _read(self, *reading: object) -> None:
        self.readings.append(reading)

    def _keep(self, thing):
        self._kept.append(thing)
        return thing

    def _picture(self, size: int = 16) -> tk.PhotoImage:
        return self._keep(tk.PhotoImage(file=self.rng.choice(icon_paths(size if self.look.scale < 1.5 else 32))))

    def _control(self, widget: tk.Widget, kind: str, node: Node, **more: object) -> tk.Widget:
        if not node.get("enabled", True):
            widget.state(["disabled"]) if isinstance(widget, ttk.Widget) else widget.configure(state="disabled")
        self._read(Labels.control, widget, kind, _enabled(node) | more)
        return widget

    def label(self, parent: tk.Misc, node: Node, **more: object) -> tk.Widget:
        frame = tk.Frame(parent)
        label = tk.Label(frame, text=node["text"], padx=0, pady=0, borderwidth=1, justify="left", anchor="w")
        if node.get("icon"):
            tk.Label(frame, image=self._picture(32 if "\n" in node["text"] else 16)).pack(side="left", padx=3)
        if node.get("bold") or node.get("size", 1) != 1:
            size = -round(self.look.size * node.get("size", 1))
            label.configure(font=(self.look.family, size, "bold" if node.get("bold") else "normal"))
        if more.get("role") == "link":
            label.configure(
                font=(self.look.family, -self.look.size, "underline"), fg="#8ab4ff" if self.look.dark else "blue"
            )
        label.configure(state="normal" if node.get("enabled", True) else "disabled")
        label.pack(side="left")
        self._read(Labels.label, label, _enabled(node) | more)
        return frame

    def link(self, parent: tk.Misc, node: Node) -> tk.Widget:
        return self.label(parent, node, role="link")

    def paragraph(self, parent: tk.Misc, node: Node) -> tk.Widget:
        return self.label(parent, node | {"text": textwrap.fill(node["text"], self.rng.randint(30, 60))})

    def button(self, parent: tk.Misc, node: Node) -> tk.Widget:
        if node["type"] == "icon":
            flat = {"style": "Toolbutton"} if self.look.theme else {"relief": "flat"}
            return self._control(
                self.kit.Button(
                    parent, image=self._picture(self.rng.choice([16, 22])), **(flat if node["flat"] else {})
                ),
                "icon",
                node,
            )
        button = self.kit.Button(parent, text=node["text"].split("\n")[0] if self.look.theme else node["text"])
        if node.get("default"):
            button.configure(default="active")
        if node.get("hover"):
            button.state(["active"]) if self.look.theme else button.configure(state="active")
        if not self.look.theme and not self.look.dark and self.rng.random() < 0.1:
            button.configure(background=self.rng.choice(["lightblue", "palegreen", "orange", "white", "salmon"]))
        self._read(Labels.button, button, 0, _enabled(node))
        return self._control(button, "button", node)

    def toggle(self, parent: tk.Misc, node: Node) -> tk.Widget:
        options = {"text": node["text"], "variable": self._keep(tk.IntVar(value=int(node["checked"]))),
                   "state": "normal" if node["enabled"] else "disabled"}  # fmt: skip
        radio = node["type"] == "radio"
        widget = self.kit.Radiobutton(parent, value=1, **options) if radio else self.kit.Checkbutton(parent, **options)
        self._read(Labels.toggle, widget, "radio" if radio else "checkbox", node["checked"], _enabled(node))
        return widget

    def _entry(self, widget: tk.Entry, kind: str, node: Node, words: str) -> tk.Widget:
        hidden = bool(node.get("hidden") and words)
        widget.delete(0, "end")
        widget.insert(0, words)
        if hidden:
            widget.configure(show=self.rng.choice("**•●"))
        else:
            self._read(Labels.entry, widget, _enabled(node))
        if node["focus"] and not self.focused:
            self.focused = widget
            if node.get("selected"):
                widget.selection_range(0, "end")
        return self._control(widget, kind, node, hidden=hidden)

    def field(self, parent: tk.Misc, node: Node) -> tk.Widget:
        fits = len(node["text"]) < node["width"] - 2
        justify = {"end": "right", "centre": "center"}.get(node["align"], "left") if fits else "left"
        return self._entry(self.kit.Entry(parent, width=node["width"], justify=justify), "field", node, node["text"])

    def spinbox(self, parent: tk.Misc, node: Node) -> tk.Widget:
        words = f"{node['value'] / 10 ** node['digits']:.{node['digits']}f}"
        return self._entry(self.kit.Spinbox(parent, width=len(words) + self.rng.randint(1, 8)), "spinbox", node, words)

    def dropdown(self, parent: tk.Misc, node: Node) -> tk.Widget:
        if node["editable"] or (self.look.theme and self.rng.random() < 0.7):
            box = ttk.Combobox(parent, width=max(4, len(node["text"]) + self.rng.randint(0, 8)))
            self._entry(box, "list", node | {"focus": node["focus"] and node["editable"]}, node["text"])
            box.state(["!readonly" if node["editable"] else "readonly"])
            return box
        chosen = self._keep(tk.StringVar(value=node["text"]))
        menu = self.kit.OptionMenu(parent, chosen, node["text"])
        if not self.look.theme:
            menu.configure(anchor="w", highlightthickness=1)
        self._read(Labels.option, menu, _enabled(node))
        return self._control(menu, "list", node)

    def slider(self, parent: tk.Misc, node: Node) -> tk.Widget:
        slider = self.kit.Scale(parent, from_=0, to=100, orient="horizontal", length=self.rng.randint(100, 240))
        slider.set(node["fraction"] * 100)
        if self.look.theme:
            return self._control(slider, "slider", {})
        slider.configure(showvalue=self.rng.random() < 0.7)
        self._read(Labels.scale, slider, {})
        return slider

    def progress(self, parent: tk.Misc, node: Node) -> tk.Widget:
        return ttk.Progressbar(parent, value=node["fraction"] * 100)

    def picture(self, parent: tk.Misc, _: Node) -> tk.Widget:
        canvas = tk.Canvas(parent, width=200, height=160, background=self.look.paper)
        for _ in range(self.rng.randint(1, 8)):
            draw = self.rng.choice([canvas.create_oval, canvas.create_line, canvas.create_polygon])
            points = [self.rng.randrange(400) for _ in range(4 if draw == canvas.create_oval else 8)]
            draw(*points, fill=f"#{self.rng.randrange(2**24):06x}")
        return canvas

    icons = picture

    def _scrolled(self, frame: tk.Frame, widget: tk.Widget, kind: str) -> tk.Widget:
        if self.rng.random() < 0.6:
            bar = self._control(self.kit.Scrollbar(frame), "scrollbar", {})
            widget.configure(yscrollcommand=bar.set)
            bar.pack(side="right", fill="y")
        widget.pack(fill="both", expand=True)
        self._read(Labels.pane, frame, kind)
        return frame

    def area(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame = tk.Frame(parent)
        area = tk.Text(
            frame,
            width=self.rng.randint(20, 40),
            height=self.rng.randint(3, 8),
            wrap="word" if node["wrap"] else "none",
        )
        if node["monospace"]:
            area.configure(font=("DejaVu Sans Mono", -self.look.size))
        area.insert("1.0", "\n".join(node["lines"]))
        self._read(Labels.area, area, {})
        return self._scrolled(frame, area, "area")

    def table(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame, height = tk.Frame(parent), self.rng.randint(4, 9)
        if (len(node["numeric"]) == 1 and not node["headings"]) or self.rng.random() < 0.2:
            box = tk.Listbox(frame, height=height, width=self.rng.randint(12, 24))
            box.insert(0, *(row[0] for row in node["rows"]))
            if node["selected"] is not None:
                box.selection_set(node["selected"])
            self._read(Labels.listbox, box)
            return self._scrolled(frame, box, "table")
        first = int(node["tree"])
        names = ["#0"] * first + [f"c{x}" for x in range(first, len(node["numeric"]))]
        show = ["tree"] * first + ["headings"] * bool(node["headings"])
        tree, items = ttk.Treeview(frame, columns=names[first:], show=show, height=height), []
        for x, name in enumerate(names):
            words = node["headings"][x] if node["headings"] else ""
            width = max(self.look.font.measure(words) + 16, self.look.size * self.rng.randint(6, 12))
            tree.column(name, width=width, anchor="e" if node["numeric"][x] and name != "#0" else "w")
            tree.heading(name, text=words)
        for row in node["rows"]:
            above = self.rng.choice(["", items[0]]) if items and first else ""
            items.append(tree.insert(above, "end", text=row[0], values=row[first:], open=True))
        if node["selected"] is not None:
            tree.selection_set(items[node["selected"]])
        self._read(Labels.tree, tree, items)
        return self._scrolled(frame, tree, "table")
