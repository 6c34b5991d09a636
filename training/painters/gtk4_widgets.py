"""Build the parts of a form that are GTK 4's and libadwaita's own."""

from gi.repository import Adw, Gdk, Gio, GLib, Gtk, Pango

from training import forms, words
from training.forms import Node
from training.painters import native
from training.painters.gtk_widgets import CENTRE, DOWN, START, Shared, holding, padded, styled


def _within(widget: Gtk.Widget) -> list[Gtk.Widget]:
    return [inner for child in widget for inner in (child, *_within(child))]


class Builder(Shared):
    def finish(self, window: Gtk.Window) -> None:
        """Set the states that need a window that shows."""
        for step in self.later:
            step()
        window.set_focus(None)
        window.set_mnemonics_visible(self.mnemonics)
        if self.chance(0.94):
            window.unset_state_flags(Gtk.StateFlags.BACKDROP)
        if self.focused and self.focused[1]["type"] == "field":
            widget, node = self.focused
            widget.grab_focus()
            widget.select_region(0 if node["selected"] else len(node["text"]), -1)

    def window(self, node: Node) -> Gtk.Widget:
        body = padded(Gtk.Box(orientation=DOWN, spacing=node["spacing"], vexpand=True), node["margin"])
        holding(body, *map(self.build, node["children"]))
        self.titled = self.chance(0.6)
        root = holding(Gtk.Box(orientation=DOWN), self.header(node["title"]) if self.titled else None, body)
        Gtk.Window(child=root, title=node["title"], default_width=node["width"], default_height=node["height"] or -1)
        return styled(root, "background")

    def header(self, title: str) -> Gtk.Widget:
        bar = styled(Gtk.HeaderBar(), "flat" * self.chance(0.25))
        if self.chance(0.2):
            bar.set_title_widget(self.switcher([words.caption(self.rng, 1) for _ in range(self.rng.randint(2, 3))], 0))
        elif self.chance(0.3):
            bar.set_title_widget(Adw.WindowTitle(title=title, subtitle=words.value(self.rng)))
        for make in self.rng.choices([forms.icon, forms.icon, forms.button], k=self.rng.randint(0, 4)):
            self.rng.choice([bar.pack_start, bar.pack_end])(self.build(make(self.rng)))
        return bar

    def form(self, node: Node) -> Gtk.Widget:
        if not Adw.is_initialized() or self.chance(0.4):
            return super().form(node)
        rows = styled(Gtk.ListBox(selection_mode=Gtk.SelectionMode.NONE, hexpand=True, valign=START), "boxed-list")
        for caption, child in node["rows"]:
            title = GLib.markup_escape_text(caption["text"].rstrip(":"))
            if child["type"] == "field" and self.chance(0.5):
                row = Adw.EntryRow(title=title, text=child["text"], name="field")
            else:
                subtitle = GLib.markup_escape_text(words.sentence(self.rng, 5)) * self.chance(0.3)
                row = Adw.ActionRow(title=title, subtitle=subtitle)
                row.add_suffix(self.build(child | {"type": "switch"} if child["type"] == "checkbox" else child))
            row.set_properties(sensitive=caption["enabled"], width_request=380)
            rows.append(row)
        return rows

    def checkbox(self, node: Node) -> Gtk.Widget:
        button = Gtk.CheckButton(active=node["checked"], valign=CENTRE, halign=START)
        if node["type"] == "radio":
            button.other = Gtk.CheckButton(group=button)
        if node["box_after"]:
            return holding(Gtk.Box(spacing=self.gap), self.words(node["text"]), button)
        button.set_label(node["text"] or None)
        return button

    radio = checkbox

    def list(self, node: Node) -> Gtk.Widget:
        if node["editable"]:
            combo = Gtk.ComboBoxText(has_entry=True, valign=CENTRE)
            combo.get_child().set_text(node["text"])
            return combo
        return Gtk.DropDown(model=Gtk.StringList.new([node["text"]]), valign=CENTRE)

    def picture(self, node: Node) -> Gtk.Widget:
        image = native.canvas(node["seed"])
        pixels = GLib.Bytes.new(image.tobytes())
        texture = Gdk.MemoryTexture.new(*image.size, Gdk.MemoryFormat.R8G8B8, pixels, 3 * image.width)
        return Gtk.Picture(paintable=texture)

    def table(self, node: Node) -> Gtk.Widget:
        if not node["headings"]:
            return self.listbox(node | {"rows": [row[:1] for row in node["rows"]]})

        def fill(_, item: Gtk.ListItem, x: int) -> None:
            label = Gtk.Label(label=node["rows"][item.get_position()][x], xalign=node["numeric"][x], hexpand=True)
            label.set_ellipsize(Pango.EllipsizeMode.END)
            item.set_child(holding(Gtk.Box(spacing=6), self.image() if node["icon"] and not x else None, label))

        rows = Gtk.SingleSelection(autoselect=False, model=Gtk.StringList.new([""] * len(node["rows"])))
        if node["selected"] is not None:
            rows.set_selected(node["selected"])
        view = Gtk.ColumnView(model=rows, show_row_separators=node["grid"], show_column_separators=node["grid"])
        for x, title in enumerate(node["headings"]):
            factory, width = Gtk.SignalListItemFactory(), self.rng.randint(130, 180)
            factory.connect("bind", fill, x)
            view.append_column(Gtk.ColumnViewColumn(title=title, factory=factory, expand=True, fixed_width=width))
        return self.scrolled(styled(view, "data-table" * node["narrow"]), "table", 110 + 60 * len(node["headings"]))

    def toolbar(self, node: Node) -> Gtk.Widget:
        return holding(styled(Gtk.Box(), "toolbar"), *map(self.build, node["children"]))

    def menubar(self, node: Node) -> Gtk.Widget:
        model = Gio.Menu()
        for text in node["items"]:
            model.append_submenu(text, Gio.Menu())
        return Gtk.PopoverMenuBar(menu_model=model)

    def menu(self, node: Node) -> Gtk.Widget:
        model, actions = Gio.Menu(), Gio.SimpleActionGroup()
        for n, entry in enumerate(node["items"]):
            if entry.get("separator") or not n:
                model.append_section(None, section := Gio.Menu())
            item, action = Gio.MenuItem.new(entry["text"], f"menu.item{n}"), Gio.SimpleAction(name=f"item{n}")
            if entry.get("submenu"):
                item = Gio.MenuItem.new_submenu(entry["text"], Gio.Menu())
            elif entry.get("checked") is not None and entry["radio"]:
                state = GLib.Variant("s", str(entry["checked"]))
                action = Gio.SimpleAction.new_stateful(f"item{n}", state.get_type(), state)
                item.set_detailed_action(f"menu.item{n}::True")
            elif entry.get("checked") is not None:
                action = Gio.SimpleAction.new_stateful(f"item{n}", None, GLib.Variant("b", entry["checked"]))
            elif entry.get("shortcut"):
                *held, key = entry["shortcut"].split("+")
                item.set_attribute_value("accel", GLib.Variant("s", "".join(f"<{name}>" for name in held) + key))
            action.set_enabled(entry.get("enabled", True))
            actions.add_action(action)
            section.append_item(item)
        menu = Gtk.PopoverMenu.new_from_model_full(model, Gtk.PopoverMenuFlags.NESTED)
        menu.set_properties(autohide=False, has_arrow=False)
        Gtk.Window(child=Gtk.MenuButton(popover=menu)).insert_action_group("menu", actions)
        self.later.append(menu.popup)
        items = [item for item in _within(menu) if item.get_css_name() == "modelbutton"]
        if node["selected"] is not None and node["items"][node["selected"]].get("enabled", True):
            self.later.append(lambda: items[node["selected"]].set_state_flags(Gtk.StateFlags.SELECTED, False))
        return menu.get_first_child()
