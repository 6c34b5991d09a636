"""Builds the nodes that hold others with Tk: windows, menus, rows, forms, groups and tabs."""

import tkinter as tk
from tkinter import ttk

from training.forms import Node
from training.painters.tk_labels import Labels
from training.painters.tk_widgets import Widgets

_WIDE = ("form", "group", "tabs", "table", "area", "row", "column", "keypad", "menubar", "toolbar", "statusbar")


class Builder(Widgets):
    gap = 0

    def build(self, parent: tk.Misc, node: Node) -> tk.Widget:
        kind = {"checkbox": "toggle", "radio": "toggle", "switch": "toggle", "icon": "button", "list": "dropdown"}
        return getattr(self, kind.get(node["type"], node["type"]))(parent, node)

    def window(self, root: tk.Tk, node: Node) -> tk.Toplevel:
        scale = self.look.scale
        self.gap = round(node["spacing"] * scale / 2)
        window = tk.Toplevel(root, padx=node["margin"], pady=node["margin"])
        window.overrideredirect(True)
        self.column(window, node).pack(fill="both", expand=True)
        window.update_idletasks()
        width = max(window.winfo_reqwidth(), round(node["width"] * scale))
        window.geometry(f"{width}x{max(window.winfo_reqheight(), round(node['height'] * scale))}+0+0")
        return window

    def menu(self, root: tk.Tk, node: Node) -> tk.Menu:
        menu, items, selected = tk.Menu(root, tearoff=False, activeborderwidth=1, borderwidth=1), {}, None
        if self.rng.random() < 0.5:
            menu.configure(activebackground="#4a6984", activeforeground="white")
        for place, item in enumerate(node["items"]):
            if place and item.get("separator"):
                menu.add_separator()
            options = {"label": item["text"], "state": "normal" if item.get("enabled", True) else "disabled"}
            if item.get("checked"):
                on = {"variable": self._keep(tk.IntVar(value=1)), "value" if item["radio"] else "onvalue": 1}
                menu.add(
                    "radiobutton" if item["radio"] else "checkbutton", accelerator=item["shortcut"], **options, **on
                )
            elif item.get("submenu"):
                menu.add_cascade(menu=tk.Menu(menu), **options)
            else:
                menu.add_command(accelerator=item.get("shortcut", ""), **options)
            items[menu.index("end")] = item
            if place == node["selected"] and item.get("enabled", True):
                selected = menu.index("end")
        menu.post(0, 0)
        if selected is not None:
            menu.activate(selected)
        self._read(Labels.menu, menu, items, selected)
        return menu

    def column(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame = tk.Frame(parent)
        for child in node["children"]:
            fill = "both" if child["type"] in _WIDE or child.get("grow") else "none"
            self.build(frame, child).pack(anchor="w", fill=fill, expand=child.get("grow", False), pady=self.gap)
        return frame

    def row(self, parent: tk.Misc, node: Node) -> tk.Widget:
        outer = tk.Frame(parent)
        frame, align = tk.Frame(outer), node.get("align")
        frame.pack(
            anchor="e" if align == "end" else "center",
            fill="none" if align in ("end", "centre") else "both",
            expand=True,
        )
        for child in node["children"]:
            grow = child.get("grow", False) or child["type"] in _WIDE
            fill = "both" if grow else "x" if align == "fill" else "none"
            self.build(frame, child).pack(
                side="left",
                fill=fill,
                expand=fill != "none",
                padx=max(6 if child["type"] in ("label", "link") else 1, self.gap),
            )
        return outer

    def toolbar(self, parent: tk.Misc, node: Node) -> tk.Widget:
        return self.row(parent, {"children": [child for child in node["children"] if child["type"] != "separator"][:9]})

    def statusbar(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame = self.row(parent, node)
        frame.configure(relief="sunken", borderwidth=1)
        return frame

    def menubar(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame = tk.Frame(parent, relief="raised", borderwidth=1)
        for words in node["items"]:
            item = self._control(tk.Menubutton(frame, text=words, padx=7), "menuitem", {})
            item.pack(side="left")
            self._read(Labels.button, item, 0, {})
        return frame

    def form(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame, above = tk.Frame(parent), node["captions"] == "above"
        frame.columnconfigure(0 if above else 1, weight=1)
        for y, (caption, control) in enumerate(node["rows"]):
            self.label(frame, caption).grid(
                row=2 * y, column=0, sticky="e" if node["captions"] == "right" else "w", padx=2
            )
            sticky = "ew" if node["fill"] and control["type"] in ("field", "list", "area") else "w"
            self.build(frame, control).grid(
                row=2 * y + above, column=int(not above), sticky=sticky, pady=self.gap, padx=2
            )
        return frame

    def keypad(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame = tk.Frame(parent)
        for y, row in enumerate(node["rows"]):
            for x, key in enumerate(row):
                button = self.button(frame, key)
                button.configure(width=3)
                button.grid(row=y, column=x, sticky="news")
                frame.columnconfigure(x, weight=1)
        return frame

    def group(self, parent: tk.Misc, node: Node) -> tk.Widget:
        frame = self.kit.LabelFrame(parent) if node["framed"] else tk.Frame(parent)
        legend = self.label(frame, {"text": node["text"], "bold": not node["framed"]}, role="legend")
        if node["framed"]:
            frame.configure(labelwidget=legend)
            self._read(Labels.group, frame, legend)
        else:
            legend.pack(anchor="w")
        self.column(frame, {"children": [node["child"]]}).pack(fill="both", padx=5, pady=3)
        return frame

    def tabs(self, parent: tk.Misc, node: Node) -> tk.Widget:
        book = ttk.Notebook(parent)
        for place, title in enumerate(node["titles"]):
            children = [node["child"] | {"grow": node.get("grow", False)}] * (place == node["selected"])
            page = self.column(book, {"children": children})
            page.configure(padx=5, pady=5)
            book.add(page, text=title)
        book.select(node["selected"])
        self._read(Labels.tabs, book)
        return book
