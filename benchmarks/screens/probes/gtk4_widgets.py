"""Runs inside a GTK 4 program, and lists its controls in GTK's own pixels, from the corner of each X window."""

import gi

gi.require_version("Gtk", "4.0")
gi.require_version("GdkX11", "4.0")
from gi.repository import GdkX11, Gtk  # noqa: E402

BODIES = (Gtk.TreeView, Gtk.ListBase, Gtk.ColumnView, Gtk.DrawingArea, Gtk.WindowControls, Gtk.FlowBox)


def surfaces():
    windows = [each for each in Gtk.Window.list_toplevels() if each.get_mapped()]
    natives = windows + [popover for each in windows for popover in parts(each, Gtk.Popover)]
    return [
        {"window": GdkX11.X11Surface.get_xid(each.get_surface()), "controls": list(walk(each, None))}
        for each in natives
    ]


def box(widget):
    native = widget.get_native()
    (_, own), (x, y) = widget.compute_bounds(native), native.get_surface_transform()
    return [round(each) for each in (own.get_x() + x, own.get_y() + y, own.get_width(), own.get_height())]


def children(widget):
    found, each = [], widget.get_first_child()
    while each is not None:
        found += [each] if each.get_mapped() and each.get_opacity() > 0.1 else []
        each = each.get_next_sibling()
    return found


def parts(widget, kind):
    if isinstance(widget, kind):
        return [widget]
    inner = [each for each in children(widget) if kind is Gtk.Popover or not isinstance(each, Gtk.Popover)]
    return [part for each in inner for part in parts(each, kind)]


def words(widget):
    """What is written on it: "" for nothing, and None if that is cut short or in several pieces."""
    labels = [each for each in parts(widget, Gtk.Label) if each.get_text().strip() and each.get_css_name() == "label"]
    if len(labels) > 1 or any(each.get_layout().is_ellipsized() for each in labels):
        return None
    return labels[0].get_text() if labels else ""


def caption(widget):
    """Its mnemonic label, or the title of the row of settings that stands for it."""
    for label in widget.list_mnemonic_labels():
        if isinstance(label, Gtk.Label) and label.get_mapped():
            return {"name": words(label), "name_box": box(label)}
    row = widget.get_ancestor(Gtk.ListBoxRow)
    if row and row.find_property("activatable-widget") and row.get_property("activatable-widget") is widget:
        return {"name": row.get_property("title").replace("_", "")}
    return {
        "hint": next((text.get_placeholder_text() for text in parts(widget, Gtk.Text) if not text.get_text()), None)
    }


def typed(widget):
    text = parts(widget, Gtk.Text)[0]
    fits = text.create_pango_layout(text.get_text()).get_pixel_size()[0] <= text.get_width()
    return text.get_text() if fits and text.get_visibility() else None


def describe(widget):
    """The control that a widget is, if it is one."""
    style = widget.get_css_name()
    if isinstance(widget, Gtk.DropDown | Gtk.ComboBox):
        return {"kind": "list", "value": words(widget) or None, **caption(widget)}
    if style in ("entry", "spinbutton") and parts(widget, Gtk.Text):
        return {"kind": "field" if style == "entry" else "spinbox", "value": typed(widget), **caption(widget)}
    if isinstance(widget, Gtk.CheckButton):
        marks = [each for each in children(widget) if each.get_css_name() in ("check", "radio")]
        if not marks or widget.has_css_class("theme-selector") or box(marks[0])[2] > 30:
            return {"kind": "ignore"}
        kind = "radio" if marks[0].get_css_name() == "radio" else "checkbox"
        name = {"name": words(widget)} if words(widget) else caption(widget)
        return {"kind": kind, "checked": widget.get_active(), "box": box(marks[0]), **name}
    if style == "modelbutton":
        return {"kind": "menuitem", "name": words(widget)}
    if isinstance(widget, Gtk.Button):
        kind = "link" if isinstance(widget, Gtk.LinkButton) else "icon" if words(widget) == "" else "button"
        return {"kind": kind, "name": words(widget) or widget.get_tooltip_text() if kind == "icon" else words(widget)}
    if isinstance(widget, Gtk.Switch):
        return {"kind": "switch", "checked": widget.get_active(), **caption(widget)}
    if isinstance(widget, Gtk.Scale):
        return {"kind": "slider", **caption(widget)}
    if isinstance(widget, Gtk.Scrollbar):
        return {"kind": "ignore" if widget.has_css_class("overlay-indicator") else "scrollbar"}
    if isinstance(widget, Gtk.TextView):
        return {"kind": "area" if widget.get_editable() else "ignore"}
    if style == "tab":
        return {
            "kind": "tab",
            "name": words(widget),
            "selected": bool(widget.get_state_flags() & Gtk.StateFlags.SELECTED),
        }
    return {"kind": "ignore"} if isinstance(widget, BODIES) else None


def walk(widget, clip):
    own = box(widget)
    base = {"box": own, "clip": clip, "enabled": widget.is_sensitive()}
    if control := describe(widget):
        yield base | control
        if control["kind"] in ("tab", "field", "menuitem"):
            marks = [
                each
                for each in children(widget) + parts(widget, Gtk.Button)
                if each.get_css_name() in ("image", "button")
            ]
            yield from (base | {"kind": "ignore", "box": box(each)} for each in marks)
        if control["kind"] == "menuitem" and widget.get_property("role"):  # it has a tick or a dot
            yield base | {"kind": "ignore", "box": [*own[:2], own[3] + 6, own[3]]}
        return
    if isinstance(widget, Gtk.Popover):  # other windows show through its margin
        surface, (x, y, width, height) = widget.get_surface(), box(children(widget)[0])
        across, down = surface.get_width(), surface.get_height()
        margins = ([0, 0, across, y], [0, 0, x, down], [x + width, 0, across, down], [0, y + height, across, down])
        yield from ({"kind": "ignore", "box": each} for each in margins)
    elif widget.get_overflow() == Gtk.Overflow.HIDDEN or isinstance(widget, Gtk.ScrolledWindow):
        clip = common(clip or own, own)
    found = [control for each in children(widget) if not isinstance(each, Gtk.Popover) for control in walk(each, clip)]
    if isinstance(widget, Gtk.ListBoxRow) and all(each["kind"] == "ignore" for each in found):
        yield base | {"kind": "ignore"}
    yield from found


def common(a, b):
    x, y = max(a[0], b[0]), max(a[1], b[1])
    return [x, y, max(0, min(a[0] + a[2], b[0] + b[2]) - x), max(0, min(a[1] + a[3], b[1] + b[3]) - y)]
