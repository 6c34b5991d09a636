"""Ask GTK 3 widgets that have just been drawn where their controls, lines of text and panes are."""

from collections.abc import Iterator

from gi.repository import Gtk, Pango

from training.painters.native import Box, Sheet, overlap

_ROLES = {"legend": "legend", "link": "link", "table": "cell"}
_cells: dict[Gtk.Widget, dict] = {}  # What the cells of each view drew, by their place.


def _lines(layout: Pango.Layout, x: float, y: float) -> Iterator[Box]:
    line = layout.get_iter()
    while True:
        ink = line.get_line_extents()[0]
        yield x + ink.x / Pango.SCALE, y + ink.y / Pango.SCALE, ink.width / Pango.SCALE, ink.height / Pango.SCALE
        if not line.next_line():
            return


class TextCell(Gtk.CellRendererText):
    """Notes where it puts its text."""

    def do_render(self, context, widget, background, area, flags) -> None:
        Gtk.CellRendererText.do_render(self, context, widget, background, area, flags)
        layout, (across, down) = widget.create_pango_layout(self.props.text), self.get_padding()
        if self.props.ellipsize:
            layout.set_ellipsize(self.props.ellipsize)
            layout.set_width((area.width - 2 * across) * Pango.SCALE)
        width, height = layout.get_pixel_size()
        x = area.x + across + max(0, int(self.props.xalign * (area.width - width - 2 * across)))
        y = area.y + down + max(0, (area.height - height - 2 * down) // 2)
        _cells.setdefault(widget, {})[area.x, area.y] = "text", next(_lines(layout, x, y)), layout.is_ellipsized()


class MarkCell(Gtk.CellRendererToggle):
    """Notes where it puts its check box or radio button."""

    def do_render(self, context, widget, background, area, flags) -> None:
        Gtk.CellRendererToggle.do_render(self, context, widget, background, area, flags)
        kind, zone = "radio" if self.props.radio else "checkbox", (area.x, area.y, area.width, area.height)
        _cells.setdefault(widget, {})[area.x, area.y] = kind, zone, self.props.active


def _grown(box: Box, edges: Gtk.Border, sign: int = 1) -> Box:
    left, top, right, bottom = (sign * edge for edge in (edges.left, edges.top, edges.right, edges.bottom))
    return box[0] - left, box[1] - top, box[2] + left + right, box[3] + top + bottom


def _children(widget: Gtk.Widget) -> list[Gtk.Widget]:
    children = []
    if isinstance(widget, Gtk.Expander) and not widget.get_expanded():
        children = [widget.get_label_widget()]
    elif isinstance(widget, Gtk.Container):
        widget.forall(children.append)
    return [child for child in children if child.is_drawable() and child.get_opacity() > 0.2]


def _has_words(widget: Gtk.Widget) -> bool:
    return isinstance(widget, Gtk.Label) or any(map(_has_words, _children(widget)))


def _tab_style(book: Gtk.Notebook, current: bool) -> Gtk.StyleContext:
    """A tab is not a widget, so its style is looked up by its place in the CSS tree."""
    path, style = book.get_path().copy(), Gtk.StyleContext()
    for name in ("header", "tabs", "tab"):
        path.iter_set_object_name(path.append_type(Gtk.Widget), name)
        if name == "header":
            path.iter_add_class(-1, book.get_tab_pos().value_nick)
    style.set_path(path)
    style.set_state(Gtk.StateFlags.CHECKED if current else Gtk.StateFlags.NORMAL)
    return style


def read(root: Gtk.Widget, sheet: Sheet) -> None:
    _Reader(root, sheet).walk(root, sheet.whole, None, False)
    _cells.clear()


class _Reader:
    def __init__(self, root: Gtk.Widget, sheet: Sheet) -> None:
        self.root, self.sheet = root, sheet

    def place(self, widget: Gtk.Widget) -> Box:
        x, y = widget.translate_coordinates(self.root, 0, 0)
        return x, y, widget.get_allocated_width(), widget.get_allocated_height()

    def walk(self, widget: Gtk.Widget, clip: Box, role: str | None, part: bool) -> None:
        """A `part` of a drop-down is not a control of its own."""
        box, style = self.place(widget), widget.get_style_context()
        outline = overlap(box, _grown(box, style.get_margin(style.get_state()), -1))
        role = "title" if style.has_class("title") else _ROLES.get(widget.get_name(), role)
        if isinstance(widget, Gtk.Viewport | Gtk.TreeView | Gtk.TextView):
            clip = overlap(clip, box)
        if widget.get_name() in ("area", "table"):
            self.sheet.pane(widget.get_name(), outline, clip)
        elif isinstance(widget, Gtk.Frame) and widget.get_label_widget():
            legend = self.place(widget.get_label_widget())[3] // 2
            self.sheet.pane("group", (box[0], box[1] + legend, box[2], box[3] - legend), clip)
        if not part:
            self.controls(widget, outline, clip)
        if isinstance(widget, Gtk.Button):
            role = None
        self.texts(widget, box, clip, role)
        for child in _children(widget):
            self.walk(child, clip, role, part or isinstance(widget, Gtk.ComboBox))

    def controls(self, widget: Gtk.Widget, box: Box, clip: Box) -> None:
        def add(kind: str, box: Box | None = box, **state: bool) -> None:
            self.sheet.control(kind, box, clip, enabled=widget.is_sensitive(), **state)

        x, y, width, height = box
        if isinstance(widget, Gtk.CheckButton):
            end = self.place(widget.get_child())[0] - 1 if widget.get_child() else x + width + 1
            kind = "radio" if isinstance(widget, Gtk.RadioButton) else "checkbox"
            add(kind, self.sheet.drawn((x, y, end - x, height)), checked=widget.get_active())
        elif isinstance(widget, Gtk.Button):
            kind = "tab" if widget.get_name() == "tab" else "button" if _has_words(widget) else "icon"
            pressed = isinstance(widget, Gtk.ToggleButton) and widget.get_active()
            add("heading" if isinstance(widget.get_parent(), Gtk.TreeView) else kind, selected=pressed)
        elif isinstance(widget, Gtk.SpinButton):
            add("spinbox")
        elif isinstance(widget, Gtk.Entry):
            add("field", hidden=not widget.get_visibility() and bool(widget.get_text()))
        elif isinstance(widget, Gtk.ComboBox):
            add("list")
        elif isinstance(widget, Gtk.Switch):
            add("switch", self.sheet.drawn((x, y, width + 2, height)), checked=widget.get_active())
        elif isinstance(widget, Gtk.Scale):
            add("slider", self.sheet.drawn(box))
        elif isinstance(widget, Gtk.Scrollbar):
            add("scrollbar")
        elif isinstance(widget, Gtk.MenuItem) and widget.get_child():
            add("menuitem", selected=bool(widget.get_state_flags() & Gtk.StateFlags.PRELIGHT))
            if isinstance(widget, Gtk.CheckMenuItem):
                mark = self.sheet.drawn((x + 2, y + 2, self.place(widget.get_child())[0] - x - 3, height - 4))
                add("radio" if widget.get_draw_as_radio() else "checkbox", mark, checked=widget.get_active())
        elif isinstance(widget, Gtk.Notebook):
            for n, page in enumerate(widget.get_children()):
                style = _tab_style(widget, current := n == widget.get_current_page())
                padded = _grown(self.place(widget.get_tab_label(page)), style.get_padding(style.get_state()))
                add("tab", _grown(padded, style.get_border(style.get_state())), selected=current)

    def texts(self, widget: Gtk.Widget, box: Box, clip: Box, role: str | None) -> None:
        x, y, width, height = box
        enabled = widget.is_sensitive()
        if isinstance(widget, Gtk.Entry):
            area = widget.get_text_area()
            clip = overlap(clip, (x + area.x, y, area.width, height))
            role = role if widget.get_text() else "placeholder"
        if isinstance(widget, Gtk.Label) or (isinstance(widget, Gtk.Entry) and widget.get_visibility()):
            layout, (left, top), own = widget.get_layout(), widget.get_layout_offsets(), widget.get_allocation()
            if isinstance(widget, Gtk.Label):
                left, top = left - own.x, top - own.y
            for ink in _lines(layout, x + left, y + top):
                self.sheet.text(ink, clip, role, enabled, layout.is_ellipsized())
        if isinstance(widget, Gtk.AccelLabel) and (keys := widget.get_accel_width()):
            self.sheet.text((x + width - keys, y, keys, height), clip, None, enabled)
        elif isinstance(widget, Gtk.TextView):
            self.area(widget, box, clip)
        elif isinstance(widget, Gtk.TreeView):
            left, top = widget.convert_bin_window_to_widget_coords(0, 0)
            self.cells(widget, x + left, y + top, overlap(clip, (x, y + top, width, height)), role)
        elif isinstance(widget, Gtk.CellView):
            self.cells(widget, x, y, clip, role)

    def cells(self, view: Gtk.Widget, x: float, y: float, clip: Box, role: str | None) -> None:
        for kind, (left, top, width, height), flag in _cells.get(view, {}).values():
            box = x + left, y + top, width, height
            if kind == "text":
                self.sheet.text(box, clip, role, view.is_sensitive(), cut_off=flag)
            else:
                self.sheet.control(kind, self.sheet.drawn(overlap(box, clip)), clip, checked=flag)

    def area(self, view: Gtk.TextView, box: Box, clip: Box) -> None:
        start = view.get_buffer().get_start_iter()
        while not start.is_end():
            end = start.copy()
            view.forward_display_line(end)
            place = view.get_iter_location(start)
            x, y = view.buffer_to_window_coords(Gtk.TextWindowType.WIDGET, place.x, place.y)
            ink = next(_lines(view.create_pango_layout(start.get_text(end).rstrip()), box[0] + x, box[1] + y))
            self.sheet.text(ink, clip, None, view.is_sensitive())
            if end.equal(start):
                return
            start = end
