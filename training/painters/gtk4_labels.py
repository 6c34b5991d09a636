"""Ask GTK 4 widgets where their controls, lines of text and panes are. Every part of a control is a widget."""

from gi.repository import Gtk

from training.painters import gtk4_nodes
from training.painters.native import Box, Sheet, overlap

_WHOLES = {"entry": "field", "spinbutton": "spinbox", "dropdown": "list", "combobox": "list", "switch": "switch",
           "scale": "slider", "scrollbar": "scrollbar"}  # fmt: skip
_KINDS = _WHOLES | {"check": "checkbox", "radio": "radio", "tab": "tab", "modelbutton": "menuitem", "item": "menuitem"}
_ROLES = {"legend": "legend", "link": "link", "table": "cell"}
_STATE = Gtk.StateFlags


def _children(widget: Gtk.Widget) -> list[Gtk.Widget]:
    return [child for child in widget if child.get_mapped() and child.get_opacity() > 0.2]


def _has_words(widget: Gtk.Widget) -> bool:
    return isinstance(widget, Gtk.Label) or any(map(_has_words, _children(widget)))


def _kind(widget: Gtk.Widget) -> str | None:
    if widget.get_name() in ("tab", "field"):
        return widget.get_name()
    if widget.get_css_name() != "button":
        return _KINDS.get(widget.get_css_name())
    return "heading" if widget.get_parent().get_css_name() == "header" else "button" if _has_words(widget) else "icon"


def read(root: Gtk.Widget, sheet: Sheet) -> None:
    top = root.get_parent()
    corner = root.compute_bounds(top)[1].origin
    left, up = corner.x, corner.y

    def walk(widget: Gtk.Widget, clip: Box, role: str | None, part: bool) -> None:
        bounds = widget.compute_bounds(top)[1]
        box = bounds.get_x() - left, bounds.get_y() - up, bounds.get_width(), bounds.get_height()
        kind = None if part else _kind(widget)
        role = _ROLES.get(widget.get_name(), None if kind else role)
        if widget.get_css_name() == "placeholder":
            role = "placeholder"
        elif {"title", "subtitle"} & set(widget.get_css_classes()) and widget.get_ancestor(Gtk.HeaderBar):
            role = "title" if widget.has_css_class("title") else None
        if widget.get_overflow() == Gtk.Overflow.HIDDEN or isinstance(widget, Gtk.TextView):
            clip = overlap(clip, box)
        if kind:
            _control(widget, kind, box, clip, sheet)
        elif widget.get_name() in ("area", "table"):
            sheet.pane(widget.get_name(), box, clip)
        elif isinstance(widget, Gtk.Frame) or widget.has_css_class("boxed-list"):
            sheet.pane("group", box, clip)
        typed = isinstance(widget, Gtk.Text) and widget.get_text() and widget.get_visibility()
        if typed or isinstance(widget, Gtk.Label | Gtk.TextView):
            x, y = widget.get_parent().translate_coordinates(top, 0, 0)
            cut_off = isinstance(widget, Gtk.Label) and widget.get_layout().is_ellipsized()
            for ink in gtk4_nodes.lines(widget, x - left, y - up):
                sheet.text(ink, clip, role, widget.is_sensitive(), cut_off)
        for child in _children(widget):
            walk(child, clip, role, part or kind in _WHOLES.values())

    walk(root, sheet.whole, None, False)


def _control(widget: Gtk.Widget, kind: str, box: Box, clip: Box, sheet: Sheet) -> None:
    flags, state = widget.get_state_flags(), {"enabled": widget.is_sensitive()}
    if kind in ("checkbox", "radio", "switch"):
        state["checked"] = bool(flags & _STATE.CHECKED)
    elif kind == "menuitem":
        state["selected"] = bool(flags & _STATE.SELECTED)
    elif isinstance(widget, Gtk.Entry):
        state["hidden"] = not widget.get_visibility() and bool(widget.get_text())
    else:
        state["selected"] = bool(flags & _STATE.CHECKED)
    if kind == "slider" or widget.get_parent().get_css_name() == "modelbutton" or widget.has_css_class("left"):
        box = sheet.drawn(box if kind == "slider" else (box[0], box[1], box[2] + 2, box[3]))
    sheet.control(kind, box, clip, **state)
