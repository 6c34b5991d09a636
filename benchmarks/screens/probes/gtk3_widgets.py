"""Runs inside a GTK 3 program, and lists its controls in GTK's own pixels."""

import gi

gi.require_versions({"Atk": "1.0", "Gtk": "3.0"})
from gi.repository import Atk, Gtk  # noqa: E402

BODIES = (Gtk.TreeView, Gtk.IconView, Gtk.Calendar, Gtk.DrawingArea, Gtk.ProgressBar, Gtk.LevelBar, Gtk.Layout)
PLAIN = (Gtk.Label, Gtk.Image, Gtk.Separator, Gtk.SeparatorToolItem, Gtk.Box, Gtk.Grid, Gtk.Frame, Gtk.Alignment)


def surfaces():
    windows = [each for each in Gtk.Window.list_toplevels() if each.get_mapped()]
    return [{"box": box(each), "controls": list(walk(each, None))} for each in windows]


def box(widget):
    top, own = widget.get_toplevel(), widget.get_allocation()
    _, x, y = top.get_window().get_origin()
    left, up = widget.translate_coordinates(top, 0, 0) or (-9999, -9999)
    return [x + left, y + up, own.width, own.height]


def children(widget):
    found = []
    if isinstance(widget, Gtk.Container):
        widget.forall(found.append)
    return [each for each in found if each.get_mapped() and each.get_opacity() > 0.1]


def parts(widget, kind):
    return [widget] if isinstance(widget, kind) else [part for each in children(widget) for part in parts(each, kind)]


def words(widget):
    """What is written on it: "" for nothing, and None if that is cut short or in several pieces."""
    labels = [each for each in parts(widget, Gtk.Label) if each.get_text().strip()]
    if len(labels) > 1 or any(each.get_layout().is_ellipsized() for each in labels):
        return None
    return labels[0].get_text() if labels else ""


def caption(widget):
    labels = list(widget.list_mnemonic_labels())
    if relation := widget.get_accessible().ref_relation_set().get_relation_by_type(Atk.RelationType.LABELLED_BY):
        labels += [each.get_widget() for each in relation.get_target() if isinstance(each, Gtk.Accessible)]
    for label in labels:
        if isinstance(label, Gtk.Label) and label.get_mapped() and words(label):
            return {"name": words(label), "name_box": box(label)}
    if isinstance(widget, Gtk.Entry) and not widget.get_text() and not widget.has_focus():
        return {"hint": widget.get_placeholder_text()}
    return {}


def typed(entry):
    fits = entry.get_layout().get_pixel_size()[0] <= entry.get_text_area().width
    return entry.get_text() if fits and entry.get_visibility() else None


def chosen(combo):
    if entries := parts(combo, Gtk.Entry):
        return typed(entries[0])
    for view in parts(combo, Gtk.CellView):
        cells = [each for each in view.get_cells() if isinstance(each, Gtk.CellRendererText) and each.props.visible]
        if (row := view.get_displayed_row()) is None:
            return ""
        view.get_area().apply_attributes(view.get_model(), view.get_model().get_iter(row), False, False)
        if len(cells) == 1 and view.create_pango_layout(cells[0].props.text).get_pixel_size()[0] <= box(view)[2]:
            return cells[0].props.text
    return None


def describe(widget):
    """The control that a widget is, if it is one."""
    if isinstance(widget, Gtk.ComboBox):
        return {"kind": "list", "value": chosen(widget), **caption(widget)}
    if isinstance(widget, Gtk.Box) and any(each.get_style_context().has_class("combo") for each in children(widget)):
        names = [name for each in (widget, *children(widget)) if "name" in (name := caption(each))]
        return {"kind": "list", "value": chosen(widget), **(names[0] if names else {})}  # LibreOffice builds its own
    if isinstance(widget, Gtk.Entry):
        kind = "spinbox" if isinstance(widget, Gtk.SpinButton) else "field"
        return {"kind": kind, "value": typed(widget), **caption(widget)}
    if isinstance(widget, Gtk.CheckButton) and widget.get_mode():
        kind = "radio" if isinstance(widget, Gtk.RadioButton) else "checkbox"
        name = {"name": words(widget)} if words(widget) else caption(widget)
        checked = None if widget.get_inconsistent() else widget.get_active()
        return {"kind": kind, "checked": checked, "with_caption": True, **name}
    if isinstance(widget, Gtk.Button):
        if widget.get_style_context().has_class("titlebutton"):
            return {"kind": "ignore"}
        kind = "link" if isinstance(widget, Gtk.LinkButton) else "icon" if words(widget) == "" else "button"
        return {"kind": kind, "name": words(widget)}
    if isinstance(widget, Gtk.Switch):
        return {"kind": "switch", "checked": widget.get_active(), **caption(widget)}
    if isinstance(widget, Gtk.MenuItem):
        return {"kind": "menuitem", "name": words(widget)} if words(widget) != "" else {"kind": "item"}
    if isinstance(widget, Gtk.Scale):
        return {"kind": "slider", **caption(widget)}
    if isinstance(widget, Gtk.Scrollbar):
        range_ = widget.get_adjustment()
        idle = range_.get_upper() - range_.get_lower() <= range_.get_page_size()
        return {"kind": "ignore" if idle or widget.get_style_context().has_class("overlay-indicator") else "scrollbar"}
    if isinstance(widget, Gtk.TextView):
        return {"kind": "area" if widget.get_editable() else "ignore", **caption(widget)}
    return None


def trimmings(widget):
    """The boxes of the parts of a control that look like controls themselves."""
    x, y, _, height = box(widget)
    if widget.get_accessible().get_role() in (Atk.Role.CHECK_MENU_ITEM, Atk.Role.RADIO_MENU_ITEM):
        yield [x, y, height + 6, height]
    if isinstance(widget, Gtk.Entry):
        for side in (Gtk.EntryIconPosition.PRIMARY, Gtk.EntryIconPosition.SECONDARY):
            if (icon := widget.get_icon_area(side)).width > 1:
                yield [x + icon.x, y, icon.width, height]


def tabs(book):
    for number in range(book.get_n_pages()):
        label = book.get_tab_label(book.get_nth_page(number))
        if label and label.get_mapped() and (words(label) != "" or parts(label, Gtk.Image)):
            x, y, width, height = box(label)
            state = {"selected": number == book.get_current_page(), "enabled": book.is_sensitive()}
            yield {"kind": "tab", "name": words(label), "box": [x - 8, y - 3, width + 16, height + 6], **state}


def rows(view):
    """A tree's rows that show, for scenes to click."""
    model, (left, top, _, _), found = view.get_model(), box(view), []

    def note(model, path, row):
        cell = view.get_cell_area(path, view.get_column(0))
        x, y = view.convert_bin_window_to_widget_coords(cell.x, cell.y)
        texts = (
            model.get_value(row, n)
            for n in range(model.get_n_columns())
            if model.get_column_type(n).name == "gchararray"
        )
        found.extend({"kind": "item", "name": each, "box": [left + x, top + y, 60, cell.height]} for each in texts)
        return len(found) > 600

    if model is not None and view.get_n_columns():
        model.foreach(note)
    return found


def draws_itself(widget):
    """OOoFixed is where LibreOffice paints its toolbars and its sheet."""
    if isinstance(widget, (*BODIES, Gtk.ListBoxRow, Gtk.FlowBoxChild)) or widget.__gtype__.name == "OOoFixed":
        return True
    return not children(widget) and not isinstance(widget, PLAIN)


def walk(widget, clip):
    own, inner = box(widget), children(widget)
    base = {"box": own, "clip": clip, "enabled": widget.is_sensitive()}
    if control := describe(widget):
        yield base | control
        yield from (base | {"kind": "ignore", "box": each} for each in trimmings(widget))
        return
    if isinstance(widget, Gtk.Label):
        linked = "<a " in widget.get_label() or isinstance(widget.get_parent(), Gtk.Expander)
        yield base | {"kind": "ignore" if linked else "item", "name": widget.get_text()}
    elif draws_itself(widget):
        yield base | {"kind": "ignore"}
    if isinstance(widget, Gtk.TreeView):
        yield from (base | each for each in rows(widget))
        return
    if isinstance(widget, Gtk.Notebook):
        yield from (base | each for each in tabs(widget))
    if isinstance(widget, Gtk.ScrolledWindow | Gtk.Viewport):
        clip = common(clip or own, own)
    for each in inner:
        yield from walk(each, clip)


def common(a, b):
    x, y = max(a[0], b[0]), max(a[1], b[1])
    return [x, y, max(0, min(a[0] + a[2], b[0] + b[2]) - x), max(0, min(a[1] + a[3], b[1] + b[3]) - y)]
