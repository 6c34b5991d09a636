"""Build the parts of a form that GTK 3 and GTK 4 build alike.

A widget's name is the role of the texts in it, or its kind of pane.
"""

from collections.abc import Sequence
from random import Random

from gi.repository import Gdk, GLib, Gtk, Pango

from training.forms import Node

START, END, CENTRE, FILL = Gtk.Align.START, Gtk.Align.END, Gtk.Align.CENTER, Gtk.Align.FILL
DOWN, FOUR = Gtk.Orientation.VERTICAL, Gtk.get_major_version() == 4


def styled(widget: Gtk.Widget, *names: str) -> Gtk.Widget:
    for name in filter(None, names):
        widget.get_style_context().add_class(name)
    return widget


def holding(container: Gtk.Widget, *children: Gtk.Widget | None) -> Gtk.Widget:
    for child in children:
        if child is not None:
            next(getattr(container, name) for name in ("add", "append", "set_child") if hasattr(container, name))(child)
    return container


def padded(widget: Gtk.Widget, margin: int) -> Gtk.Widget:
    widget.set_properties(margin_start=margin, margin_end=margin, margin_top=margin, margin_bottom=margin)
    return widget


class Shared:
    """Has one method for each type of node. `zoom` is the part of the scale that only fonts follow."""

    def __init__(self, rng: Random, icons: list[str], zoom: float) -> None:
        self.rng, self.names, self.zoom = rng, icons, zoom
        self.titled, self.mnemonics, self.gap = False, rng.random() < 0.25, rng.randint(3, 10)
        self.later, self.focused = [], None

    def build(self, node: Node) -> Gtk.Widget:
        widget = getattr(self, node["type"])(node)
        widget.set_sensitive(node.get("enabled", True))
        if node.get("grow"):
            widget.set_properties(hexpand=True, vexpand=True)
        if node.get("hover"):
            widget.set_state_flags(Gtk.StateFlags.PRELIGHT, False)
        if node.get("focus") and node["type"] in ("field", "spinbox", "button", "icon", "area"):
            self.focused = widget.get_child() if node["type"] == "area" else widget, node
        return widget

    def chance(self, chance: float) -> bool:
        return self.rng.random() < chance

    def image(self, size: int = 16, name: str = "") -> Gtk.Image:
        return Gtk.Image(icon_name=name or self.rng.choice(self.names), pixel_size=size)

    def words(self, text: str, **properties) -> Gtk.Label:
        return Gtk.Label(label="_" * text[:1].isalpha() + text.replace("_", "__"), use_underline=True, **properties)

    def row(self, node: Node) -> Gtk.Widget:
        align, children = node.get("align"), [self.build(child) for child in node["children"]]
        box = Gtk.Box(spacing=self.gap, halign={"end": END, "centre": CENTRE}.get(align, FILL), homogeneous=bool(align))
        if all(isinstance(child, Gtk.Entry | Gtk.Button) for child in children) and self.chance(0.2):
            styled(box, "linked").set_spacing(0)
        for child in children if align else []:
            child.set_size_request(85, -1)
        return holding(box, *children)

    def column(self, node: Node) -> Gtk.Widget:
        return holding(Gtk.Box(orientation=DOWN, spacing=self.gap), *map(self.build, node["children"]))

    def group(self, node: Node) -> Gtk.Widget:
        child, legend = self.build(node["child"]), Gtk.Label(name="legend")
        legend.set_markup(("<b>{}</b>" if self.chance(0.6) else "{}").format(GLib.markup_escape_text(node["text"])))
        padded(child, self.gap)
        if node["framed"]:
            return holding(Gtk.Frame(label_widget=legend, label_xalign=self.rng.choice([0, 0.03, 0.5])), child)
        if self.chance(0.25):
            return holding(Gtk.Expander(label_widget=legend, expanded=self.chance(0.7)), child)
        legend.set_halign(START)
        return holding(Gtk.Box(orientation=DOWN), legend, child)

    def form(self, node: Node) -> Gtk.Widget:
        grid = Gtk.Grid(row_spacing=self.gap, column_spacing=self.gap + 4)
        for y, (caption, child) in enumerate(node["rows"]):
            label = self.words(caption["text"], xalign=node["captions"] == "right", sensitive=caption["enabled"])
            control = self.build(child)
            control.set_hexpand(node["fill"])
            if not node["fill"] and self.chance(0.5):
                control.set_halign(START)
            above = node["captions"] == "above"
            grid.attach(label, 0, 2 * y if above else y, 1, 1)
            grid.attach(control, *((0, 2 * y + 1) if above else (1, y)), 1, 1)
        return grid

    def keypad(self, node: Node) -> Gtk.Widget:
        gap = self.rng.randint(0, 6)
        grid = Gtk.Grid(row_spacing=gap, column_spacing=gap, row_homogeneous=True, column_homogeneous=True)
        for y, row in enumerate(node["rows"]):
            for x, key in enumerate(row):
                grid.attach(Gtk.Button(label=key["text"]), x, y, 1, 1)
        return grid

    def switch(self, node: Node) -> Gtk.Widget:
        switch = Gtk.Switch(active=node["checked"], valign=CENTRE, halign=START, margin_end=2)
        return holding(Gtk.Box(spacing=self.gap), self.words(node["text"]) if node["text"] else None, switch)

    def field(self, node: Node) -> Gtk.Widget:
        entry = Gtk.Entry(text=node["text"], width_chars=node["width"] + 3 * node["icon"], valign=CENTRE,
                          visibility=not node["hidden"], has_frame=self.chance(0.96))  # fmt: skip
        entry.set_alignment({"start": 0, "end": 1, "centre": 0.5}[node["align"]])
        if node["placeholder"] and not node["hidden"]:
            entry.set_placeholder_text(node["placeholder"])
        if node["icon"]:
            name = self.rng.choice(["edit-find-symbolic", "edit-clear-symbolic", self.rng.choice(self.names)])
            entry.set_icon_from_icon_name(self.rng.randrange(2), name)
        return entry

    def spinbox(self, node: Node) -> Gtk.Widget:
        spin = Gtk.SpinButton.new_with_range(0, 10 ** len(str(node["value"])), 1)
        spin.set_properties(digits=node["digits"], value=node["value"], valign=CENTRE)
        return spin

    def button(self, node: Node) -> Gtk.Widget:
        below = node.get("below", False)
        content = Gtk.Box(spacing=2 if below else 5, halign=CENTRE, valign=CENTRE, orientation=int(below))
        holding(content, self.image(node.get("size", 16)) if node["icon"] else None, self.words(node["text"]))
        if node["flat"] and not below and self.chance(0.1):
            holding(content, self.image(name="pan-down-symbolic"))
        button = holding(Gtk.ToggleButton(active=node["pressed"], valign=CENTRE), content)
        accent = self.rng.choice(["suggested-action", "suggested-action", "destructive-action", "default", ""])
        return styled(button, "text-button", "flat" if node["flat"] else accent * node["default"])

    def icon(self, node: Node) -> Gtk.Widget:
        if not node["flat"] and self.chance(0.12):
            (colour := Gdk.RGBA()).parse(f"#{self.rng.getrandbits(24):06x}")
            return Gtk.ColorButton(rgba=colour, valign=CENTRE)
        arrow = self.image(name="pan-down-symbolic") if self.chance(0.12) else None
        content = holding(Gtk.Box(halign=CENTRE), self.image(node.get("size", 16)), arrow)
        button = holding(Gtk.ToggleButton(active=node["pressed"], valign=CENTRE), content)
        return styled(button, "image-button", "flat" * node["flat"], "circular" * self.chance(0.03))

    def slider(self, node: Node) -> Gtk.Widget:
        scale = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
        scale.set_properties(draw_value=False, width_request=self.rng.randint(90, 220), valign=CENTRE)
        scale.set_value(100 * node["fraction"])
        return scale

    def progress(self, node: Node) -> Gtk.Widget:
        return Gtk.ProgressBar(fraction=node["fraction"], valign=CENTRE)

    def separator(self, _: Node) -> Gtk.Widget:
        return padded(Gtk.Separator(orientation=DOWN), 4)

    def label(self, node: Node) -> Gtk.Widget:
        label, weight = Gtk.Label(xalign=0), "bold" if node["bold"] else "normal"
        text = GLib.markup_escape_text(node["text"])
        label.set_markup(f'<span weight="{weight}" size="{node["size"]:.0%}">{text}</span>')
        if node["width"]:
            label.set_properties(ellipsize=Pango.EllipsizeMode.END, width_chars=node["width"], max_width_chars=1)
        return holding(Gtk.Box(spacing=4), self.image() if node["icon"] else None, label)

    def link(self, node: Node) -> Gtk.Widget:
        text = GLib.markup_escape_text(node["text"])
        return Gtk.Label(label=f'<a href="">{text}</a>', use_markup=True, name="link")

    def paragraph(self, node: Node) -> Gtk.Widget:
        label = Gtk.Label(label=node["text"], wrap=True, width_chars=30, max_width_chars=50, xalign=0)
        return holding(Gtk.Box(spacing=12), self.image(48) if node["icon"] else None, label)

    def scrolled(self, child: Gtk.Widget, kind: str, width: int = 200) -> Gtk.Widget:
        pane = Gtk.ScrolledWindow(name=kind, overlay_scrolling=False)
        pane.set_property("has-frame" if FOUR else "shadow-type", self.chance(0.75))
        if self.chance(0.15):
            pane.set_policy(Gtk.PolicyType.EXTERNAL, Gtk.PolicyType.EXTERNAL)
        elif self.chance(0.25):
            styled(pane.get_vscrollbar(), "overlay-indicator")
            styled(pane.get_hscrollbar(), "overlay-indicator")
        pane.set_size_request(width * self.zoom, self.rng.randint(80, 170) * self.zoom)
        if self.chance(0.3):
            self.later.append(lambda: pane.get_vadjustment().set_value(self.rng.randrange(150)))
        return holding(pane, child)

    def area(self, node: Node) -> Gtk.Widget:
        view = Gtk.TextView(monospace=node["monospace"], wrap_mode=2 * node["wrap"], left_margin=self.rng.randrange(9))
        view.get_buffer().set_text("\n".join(node["lines"]))
        return self.scrolled(view, "area")

    def listbox(self, node: Node) -> Gtk.Widget:
        box, margin = styled(Gtk.ListBox(), "navigation-sidebar"), self.rng.randint(2, 9)
        for (text,) in node["rows"]:
            label = Gtk.Label(label=text, ellipsize=Pango.EllipsizeMode.END)
            holding(box, holding(padded(Gtk.Box(spacing=8), margin), self.image() if node["icon"] else None, label))
        if node["selected"] is not None:
            self.later.append(lambda: box.select_row(box.get_row_at_index(node["selected"])))
        return styled(self.scrolled(box, "table", 160), "sidebar" * self.chance(0.5))

    def icons(self, node: Node) -> Gtk.Widget:
        box = styled(Gtk.FlowBox(homogeneous=True, valign=START, row_spacing=8, column_spacing=8), "view")
        for name in node["names"]:
            label = Gtk.Label(label=name, wrap=True, max_width_chars=10, justify=Gtk.Justification.CENTER)
            holding(box, holding(Gtk.Box(orientation=DOWN, spacing=4), self.image(48), label))
        return styled(self.scrolled(box, "icons"), "view")

    def switcher(self, titles: Sequence[str], current: int) -> Gtk.Widget:
        tabs = [Gtk.ToggleButton(label=title, active=n == current, name="tab") for n, title in enumerate(titles)]
        box = Gtk.Box(halign=CENTRE, valign=CENTRE, homogeneous=True)
        return styled(holding(box, *tabs), "linked", "stack-switcher")

    def tabs(self, node: Node) -> Gtk.Widget:
        child = self.build(node["child"])
        padded(child, self.gap)
        if len(node["titles"]) > 1 and self.chance(0.15):
            return holding(Gtk.Box(orientation=DOWN), self.switcher(node["titles"], node["selected"]), child)
        book = Gtk.Notebook(tab_pos=getattr(Gtk.PositionType, node["side"].upper()), show_border=self.chance(0.8))
        for n, title in enumerate(node["titles"]):
            close = holding(styled(Gtk.Button(valign=CENTRE), "flat"), self.image(name="window-close-symbolic"))
            label = Gtk.Label(label=title, hexpand=True)
            tab = holding(Gtk.Box(spacing=4, hexpand=False), label, close if node["closable"] else None)
            page = child if n == node["selected"] else Gtk.Box()
            if not FOUR:
                tab.show_all()
            page.show()
            book.append_page(page, tab)
        book.set_current_page(node["selected"])
        return book

    def statusbar(self, node: Node) -> Gtk.Widget:
        return holding(padded(Gtk.Box(spacing=24), 4), *map(self.build, node["children"]))
