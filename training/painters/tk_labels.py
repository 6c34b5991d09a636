"""Reads the labels of painted Tk widgets, from their geometry and, where Tk does not tell, from the pixels."""

import tkinter
from collections import Counter
from itertools import groupby
from tkinter import ttk

from PIL import Image, ImageChops

from training.painters.tk_look import Look

Edges = tuple[int, int, int, int]


def _edges(widget: tkinter.Misc, inset: int = 0) -> Edges:
    x, y = widget.winfo_rootx(), widget.winfo_rooty()
    return x + inset, y + inset, x + widget.winfo_width() - inset, y + widget.winfo_height() - inset


def _ring(widget: tkinter.Misc) -> int:
    return 0 if isinstance(widget, ttk.Widget) else int(str(widget["highlightthickness"]))


def _width(widget: tkinter.Misc, words: str) -> int:
    return int(widget.tk.call("font", "measure", widget["font"], words))


class Labels:
    def __init__(self, image: Image.Image, look: Look) -> None:
        self.image, self.look = image, look
        self.layers: dict[str, list[dict]] = {"controls": [], "texts": [], "panes": []}

    def _add(self, layer: str, edges: Edges, **more: object) -> None:
        left, top, right, bottom = edges
        if right > left and bottom > top:
            self.layers[layer].append({"box": [left, top, right - left, bottom - top], **more})

    def _marks(self, edges: Edges) -> list[Edges]:
        """The pieces of ink in a region, from left to right. The background is the commonest colour of its corners."""
        if edges[2] <= edges[0] or edges[3] <= edges[1]:
            return []
        crop = self.image.crop(edges)
        corners = Counter(crop.getpixel((x, y)) for x in (crop.width - 1, 0) for y in (0, crop.height - 1))
        ink = ImageChops.difference(crop, Image.new("RGB", crop.size, corners.most_common(1)[0][0]))
        found = []
        for inked, run in groupby(enumerate(ink.getprojection()[0]), lambda column: column[1]):
            if inked:
                columns = [x for x, _ in run]
                _, top, _, bottom = ink.crop((columns[0], 0, columns[-1] + 1, crop.height)).getbbox()
                found.append((edges[0] + columns[0], edges[1] + top, edges[0] + columns[-1] + 1, edges[1] + bottom))
        return found

    def _text(self, whole: Edges, clip: Edges, **more: object) -> None:
        shown = max(whole[0], clip[0]), max(whole[1], clip[1]), min(whole[2], clip[2]), min(whole[3], clip[3])
        if shown[2] - shown[0] > 1 and shown[3] - shown[1] > 0.4 * self.look.line:
            self._add("texts", shown, cut_off=whole[2] > clip[2] + 1 or whole[0] < clip[0] - 1, **more)

    def _line(self, words: str, left: int, middle: int, clip: Edges, **more: object) -> None:
        top = middle - self.look.line // 2
        self._text((left, top, left + self.look.font.measure(words) + bool(words), top + self.look.line), clip, **more)

    def control(self, widget: tkinter.Misc, kind: str, more: dict) -> None:
        outline = _edges(widget, _ring(widget))
        if self.look.theme == "classic" and widget.winfo_class() == "TButton" and not widget["style"]:
            marks = self._marks(outline)  # This theme keeps room for the ring of a default button.
            outline = marks[0] if len(marks) == 1 else outline
        self._add("controls", outline, kind=kind, **more)

    def pane(self, widget: tkinter.Misc, kind: str) -> None:
        self._add("panes", _edges(widget), kind=kind)

    def label(self, widget: tkinter.Label, more: dict) -> None:
        """A label that is as large as its text."""
        (left, top, right, bottom), lines = _edges(widget, 1), widget["text"].split("\n")
        step = (bottom - top) // len(lines)
        for y, line in enumerate(lines):
            if line:
                self._add(
                    "texts",
                    (left, top + y * step, min(right, left + _width(widget, line) + 1), top + (y + 1) * step),
                    **more,
                )

    def button(self, widget: tkinter.Misc, picture: int, more: dict) -> None:
        """Centred words, after a picture that is `picture` wide with its gap."""
        (left, top, right, bottom), lines = _edges(widget), str(widget["text"]).split("\n")
        for y, line in enumerate(lines):
            start = (left + right + picture - self.look.font.measure(line)) // 2
            middle = (top + bottom + (2 * y + 1 - len(lines)) * self.look.line) // 2
            whole = (
                start - 1,
                middle - self.look.line // 2,
                start + self.look.font.measure(line) + 2,
                middle + (self.look.line + 1) // 2,
            )
            self._text(whole, _edges(widget, 1), **more)

    def option(self, widget: tkinter.Misc, more: dict) -> None:
        """Words at the left of a menu button."""
        inside = _edges(widget, 4)
        if widget["text"] and (marks := self._marks(inside)):
            self._line(str(widget["text"]), marks[0][0] - 1, (inside[1] + inside[3]) // 2, _edges(widget, 2), **more)

    def toggle(self, widget: tkinter.Misc, kind: str, checked: bool, more: dict) -> None:
        left, top, right, bottom = _edges(widget)
        marks = self._marks((left, top, right, bottom))
        size = max(9, marks[0][3] - marks[0][1]) if marks else 0
        own = [mark for mark in marks if mark[0] < marks[0][0] + size or not widget["text"]]
        if own:
            outline = own[0][0], min(mark[1] for mark in own), own[-1][2], max(mark[3] for mark in own)
            self._add("controls", outline, kind=kind, checked=checked, **more)
        if rest := marks[len(own) :]:
            self._add("texts", (rest[0][0] - 1, top + 1, rest[-1][2] + 1, bottom - 1), **more)

    def entry(self, widget: tkinter.Entry, more: dict) -> None:
        words, (left, top, right, bottom) = widget.get(), _edges(widget, 2)
        if not words:
            return
        middle = (top + bottom) // 2
        if isinstance(widget, ttk.Widget):
            while right > left and "textarea" not in widget.identify(right - left + 1, middle - top + 2):
                right -= 1
        elif isinstance(widget, tkinter.Spinbox):
            while right > left and widget.identify(right - left + 3, middle - top) != "entry":
                right -= 1
        start = widget.winfo_rootx() + widget.tk.getint(widget.tk.splitlist(widget.tk.call(widget, "bbox", 0))[0])
        whole = (start, top, start + self.look.font.measure(words) - (widget.focus_get() is widget), bottom)
        self._text(
            whole,
            (left, max(top, middle - self.look.line // 2), right, min(bottom, middle + (self.look.line + 1) // 2)),
            **more,
        )

    def scale(self, widget: tkinter.Scale, more: dict) -> None:
        """A classic scale that shows its value above the trough."""
        left, top, right, bottom = _edges(widget, _ring(widget))
        trough = bottom - int(widget["width"]) - 2 * int(widget["borderwidth"]) - int(widget["borderwidth"])
        self._add("controls", (left, trough, right, bottom), kind="slider", **more)
        if marks := self._marks((left, top, right, trough - 1)):
            self._add("texts", (marks[0][0] - 1, top, marks[-1][2] + 1, trough - 1), **more)

    def group(self, frame: tkinter.Misc, legend: tkinter.Label) -> None:
        left, top, right, bottom = _edges(frame)
        outside = self.look.theme == "clam"
        self._add(
            "panes",
            (left, _edges(legend)[3] if outside else top + legend.winfo_height() // 2 - 1, right, bottom),
            kind="group",
        )

    def area(self, widget: tkinter.Text, more: dict) -> None:
        (left, top, _, _), at = _edges(widget), "1.0"
        while line := widget.dlineinfo(at):
            following = widget.index(f"{at} +1 display lines display linestart")
            end = following if following.split(".")[0] == at.split(".")[0] and following != at else f"{at} lineend"
            x, y, words = left + line[0], top + line[1], widget.get(at, end).rstrip()
            self._text((x, y, x + _width(widget, words), y + line[3]), _edges(widget, 3), **more)
            if widget.compare(following, "<=", at) or widget.compare(following, ">=", "end"):
                break
            at = following

    def listbox(self, widget: tkinter.Listbox) -> None:
        left, top, _, _ = _edges(widget)
        for index in range(widget.size()):
            if box := widget.bbox(index):
                x, y = left + box[0], top + box[1]
                self._text((x, y, x + box[2], y + box[3]), _edges(widget, 2), role="cell")

    def tree(self, widget: ttk.Treeview, items: list[str]) -> None:
        (left, top, right, _), inside = _edges(widget), _edges(widget, 2)
        columns = ["#0"] * ("tree" in str(widget["show"])) + list(widget["columns"])
        heads = [y for y in range(3 * self.look.line) if widget.identify_region(12, y) == "heading"]
        x, low = left + 1, top + (heads[-1] + 1 if heads else 0)
        for column in columns:
            end = min(right - 1, x + widget.column(column, "width"))
            if heads:
                self._add("controls", (x, top + 1, end, low), kind="heading")
                words = widget.heading(column, "text")
                self._line(
                    words,
                    (x + end - self.look.font.measure(words)) // 2,
                    (top + 1 + low) // 2,
                    (x + 2, top + 2, end - 2, low - 2),
                )
            for item in items:
                if box := widget.bbox(item, column):
                    self._cell(widget, item, column, box, inside)
            x = end

    def _cell(self, widget: ttk.Treeview, item: str, column: str, box: Edges, inside: Edges) -> None:
        left, top, _, _ = _edges(widget)
        x, y, width, height = box
        words = str(
            widget.tk.call(widget, "item", item, "-text")
            if column == "#0"
            else widget.tk.call(widget, "set", item, column)
        )
        start = x + 4
        if column == "#0":
            start = next(
                (at for at in range(x, x + width) if "text" in widget.identify_element(at, y + height // 2)), x + width
            )
        elif str(widget.column(column, "anchor")) == "e":
            start = max(start, x + width - 4 - self.look.font.measure(words))
        clip = (left + x, top + y, min(left + x + width - 2, inside[2]), min(top + y + height, inside[3]))
        self._line(words, left + start, top + y + height // 2, clip, role="cell")

    def tabs(self, widget: ttk.Notebook) -> None:
        left, top, _, _ = _edges(widget)
        page = _edges(widget.nametowidget(widget.select()))[1]

        def tab_at(x: int, y: int) -> str:
            return str(widget.tk.call(widget, "identify", "tab", x, y))

        for index, run in groupby(range(widget.winfo_width()), lambda x: tab_at(x, (page - top) // 2)):
            if index:
                across = list(run)
                down = [y for y in range(page - top) if tab_at(across[len(across) // 2], y) == index]
                edges = left + across[0], top + down[0], left + across[-1] + 1, top + down[-1] + 1
                self._add("controls", edges, kind="tab", selected=int(index) == widget.index("current"))
                self._add("texts", (edges[0] + 4, edges[1] + 3, edges[2] - 4, edges[3] - 2))

    def menu(self, widget: tkinter.Menu, items: dict[int, dict], selected: int | None) -> None:
        left, _, right, end = _edges(widget, 1)
        for index, item in items.items():
            top, enabled = widget.yposition(index), item.get("enabled", True)
            bottom = widget.yposition(index + 1) if index < widget.index("end") else end
            self._add(
                "controls", (left, top, right, bottom), kind="menuitem", enabled=enabled, selected=index == selected
            )
            marks = self._marks((left + 1, top + 1, right - 1, bottom - 1))
            if item.get("checked") and marks:
                self._add(
                    "controls",
                    marks.pop(0),
                    kind="radio" if item["radio"] else "checkbox",
                    checked=True,
                    enabled=enabled,
                )
            if not marks:
                continue
            stop = marks[0][0] + self.look.font.measure(item["text"])
            self._add("texts", (marks[0][0] - 1, top + 1, stop, bottom - 1), enabled=enabled)
            if (rest := [mark for mark in marks if mark[0] > stop]) and widget.type(index) != "cascade":
                self._add("texts", (rest[0][0] - 1, top + 1, rest[-1][2] + 1, bottom - 1), enabled=enabled)
