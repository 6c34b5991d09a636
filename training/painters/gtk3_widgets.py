"""Build the parts of a form that are GTK 3's own."""

from gi.repository import Gdk, GdkPixbuf, GLib, Gtk

from training import forms, words
from training.forms import Node
from training.painters import native
from training.painters.gtk3_labels import MarkCell, TextCell
from training.painters.gtk_widgets import CENTRE, DOWN, START, Shared, holding, styled


def draw_headings(view: Gtk.TreeView, context) -> None:
    """A table leaves its headings out when it is drawn anywhere but on the screen."""
    for column in view.get_columns() if view.get_headers_visible() else []:
        context.save()
        context.translate(*column.get_button().translate_coordinates(view, 0, 0))
        column.get_button().draw(context)
        context.restore()


class Builder(Shared):
    def finish(self, window: Gtk.Window) -> None:
        """Set the states that need a window that shows."""
        for step in self.later:
            step()
        window.set_mnemonics_visible(self.mnemonics)
        window.set_focus(None)
        if self.chance(0.06) and isinstance(window, Gtk.OffscreenWindow):
            window.set_state_flags(Gtk.StateFlags.BACKDROP, False)
            return
        window.unset_state_flags(Gtk.StateFlags.BACKDROP)
        if self.focused:
            widget, node = self.focused
            event = Gdk.Event.new(Gdk.EventType.FOCUS_CHANGE)
            event.focus_change.in_, event.focus_change.window = True, window.get_window()
            window.set_focus_visible(True)
            widget.send_focus_change(event)
            if node["type"] == "field":
                widget.select_region(0 if node["selected"] else len(node["text"]), -1)

    def window(self, node: Node) -> Gtk.Widget:
        body = Gtk.Box(orientation=DOWN, spacing=node["spacing"], margin=node["margin"], expand=True)
        holding(body, *map(self.build, node["children"]))
        self.titled = self.chance(0.3)
        bars = self.header(node["title"]) if self.titled else None, self.infobar() if self.chance(0.06) else None
        window = holding(Gtk.OffscreenWindow(), holding(Gtk.Box(orientation=DOWN), *bars, body))
        window.set_default_size(node["width"] * self.zoom, node["height"] * self.zoom or -1)
        return window

    def header(self, title: str) -> Gtk.Widget:
        bar = styled(Gtk.HeaderBar(title=title, show_close_button=self.chance(0.8)), "titlebar")
        if self.chance(0.25):
            bar.set_subtitle(words.value(self.rng))
        elif self.chance(0.2):
            bar.set_custom_title(self.switcher([words.caption(self.rng, 1) for _ in range(self.rng.randint(2, 3))], 0))
        for make in self.rng.choices([forms.icon, forms.icon, forms.button], k=self.rng.randint(0, 4)):
            self.rng.choice([bar.pack_start, bar.pack_end])(self.build(make(self.rng)))
        if self.chance(0.15):
            steps = [Gtk.ToggleButton(label=words.word(self.rng), active=last) for last in (False, False, True)]
            bar.pack_start(styled(holding(Gtk.Box(valign=CENTRE), *steps), "linked", "path-bar"))
        return bar

    def infobar(self) -> Gtk.Widget:
        bar = Gtk.InfoBar(message_type=self.rng.randrange(4), show_close_button=self.chance(0.5))
        bar.get_content_area().add(Gtk.Label(label=words.sentence(self.rng, 6)))
        bar.add_button(words.caption(self.rng, 1), 1)
        return bar

    def checkbox(self, node: Node) -> Gtk.Widget:
        radio = node["type"] == "radio"
        button = (Gtk.RadioButton if radio else Gtk.CheckButton)(valign=CENTRE, halign=START)
        if radio:
            button.other = Gtk.RadioButton(group=button, active=not node["checked"])
        button.set_active(node["checked"])
        node["hover"] = False  # Some themes draw a halo, which would pass for the mark's outline.
        if node["box_after"]:
            return holding(Gtk.Box(spacing=self.gap), self.words(node["text"]), button)
        return holding(button, self.words(node["text"]) if node["text"] else None)

    radio = checkbox

    def list(self, node: Node) -> Gtk.Widget:
        store = Gtk.ListStore(str, str)
        store.append([node["text"], self.rng.choice(self.names)])
        if node["editable"]:
            return Gtk.ComboBox(model=store, has_entry=True, entry_text_column=0, active=0, valign=CENTRE)
        combo = Gtk.ComboBox(model=store, active=0, valign=CENTRE, width_request=self.rng.randint(60, 170))
        if node["icon"]:
            combo.pack_start(cell := Gtk.CellRendererPixbuf(xpad=2), False)
            combo.add_attribute(cell, "icon-name", 1)
        combo.pack_start(cell := TextCell(), True)
        combo.add_attribute(cell, "text", 0)
        return combo

    def picture(self, node: Node) -> Gtk.Widget:
        image = native.canvas(node["seed"])
        pixels = GLib.Bytes.new(image.tobytes())
        return Gtk.Image(pixbuf=GdkPixbuf.Pixbuf.new_from_bytes(pixels, 0, False, 8, *image.size, 3 * image.width))

    def table(self, node: Node) -> Gtk.Widget:
        count = len(node["numeric"])
        if count == 1 and not node["headings"] and self.chance(0.6):
            return self.listbox(node)
        store, parent = Gtk.TreeStore(*[str] * (count + 1), bool), None
        view = Gtk.TreeView(model=store, headers_visible=bool(node["headings"]), show_expanders=node["tree"],
                            enable_grid_lines=3 * node["grid"], enable_search=False)  # fmt: skip
        rows, names = [], self.rng.choices(self.names, k=3)
        for row in node["rows"]:
            parent = parent if node["tree"] and self.chance(0.6) else None
            rows.append(store.append(parent, [*row, self.rng.choice(names), self.chance(0.5)]))
            parent = parent or rows[-1]
        for x, numeric in enumerate(node["numeric"]):
            column = Gtk.TreeViewColumn(title=(node["headings"] or [""] * count)[x])
            column.set_properties(resizable=True, clickable=True)
            if x == 0 and node["checks"]:
                column.pack_start(cell := MarkCell(radio=self.chance(0.15)), False)
                column.add_attribute(cell, "active", count + 1)
            if x == 0 and node["icon"]:
                column.pack_start(cell := Gtk.CellRendererPixbuf(xpad=2), False)
                column.add_attribute(cell, "icon-name", count)
            column.pack_start(cell := TextCell(xalign=numeric, ellipsize=3 * node["narrow"]), True)
            column.add_attribute(cell, "text", x)
            column.set_min_width(self.rng.randint(75, 130))
            column.set_sort_indicator(self.chance(0.15))
            view.append_column(column)
        view.connect_after("draw", draw_headings)
        view.expand_all()
        if node["selected"] is not None:
            view.get_selection().select_iter(rows[node["selected"]])
        return self.scrolled(view, "table", 110 + 60 * count)

    def toolbar(self, node: Node) -> Gtk.Widget:
        bar = styled(Gtk.Toolbar(show_arrow=False), "primary-toolbar" * self.chance(0.4))
        for child in node["children"]:
            look = {"size": node["size"], "below": node["captions"] == "below"} if child.get("flat") else {}
            bar.add(holding(Gtk.ToolItem(), self.build(child | look)))
        return bar

    def menubar(self, node: Node) -> Gtk.Widget:
        items = [holding(Gtk.MenuItem(), self.words(text)) for text in node["items"]]
        if self.chance(0.15):
            self.rng.choice(items).set_state_flags(Gtk.StateFlags.PRELIGHT, False)
        return holding(Gtk.MenuBar(), *items)

    def menu(self, node: Node) -> Gtk.Widget:
        menu = Gtk.Menu(reserve_toggle_size=not node["plain"], width_request=self.rng.randint(80, 220))
        for n, entry in enumerate(node["items"]):
            if entry.get("separator") and n:
                menu.add(Gtk.SeparatorMenuItem())
            if entry.get("checked") is not None:
                item = Gtk.CheckMenuItem(active=entry["checked"], draw_as_radio=entry["radio"])
            else:
                item = (
                    Gtk.ImageMenuItem(image=self.image(), always_show_image=True)
                    if entry.get("icon")
                    else Gtk.MenuItem()
                )
            item.set_properties(use_underline=True, label="_" + entry["text"], sensitive=entry.get("enabled", True))
            if entry.get("submenu"):
                item.set_submenu(Gtk.Menu())
            elif entry.get("shortcut"):
                *held, key = entry["shortcut"].split("+")
                item.get_child().set_accel(*Gtk.accelerator_parse("".join(f"<{name}>" for name in held) + key))
            if n == node["selected"] and item.get_sensitive():
                self.later.append(lambda item=item: item.set_state_flags(Gtk.StateFlags.PRELIGHT, False))
            menu.add(item)
        return menu
