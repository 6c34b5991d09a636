import java.awt.*;
import java.nio.file.*;
import java.util.ArrayList;
import java.util.List;
import javax.swing.*;
import javax.swing.table.JTableHeader;
import javax.swing.text.JTextComponent;

/** A Java agent that lists a Swing program's controls, in Swing's own pixels, whenever the file $PROBE_ASK appears. */
public class Probe {
    static List<String> controls;

    public static void premain(String arguments) {
        Thread thread = new Thread(() -> {
            try {
                for (;; Thread.sleep(150)) {
                    if (!Files.deleteIfExists(Path.of(System.getenv("PROBE_ASK")))) continue;
                    List<String> surfaces = new ArrayList<>();
                    EventQueue.invokeAndWait(() -> list(surfaces));
                    Files.writeString(Path.of(System.getenv("PROBE_ANSWER")), surfaces + "\n");
                }
            } catch (Exception error) {
                error.printStackTrace();
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    static void list(List<String> surfaces) {
        for (Window window : Window.getWindows()) {
            if (!window.isShowing() || !(window instanceof RootPaneContainer root)) continue;
            controls = new ArrayList<>();
            walk(root.getRootPane(), new ArrayList<>());
            surfaces.add("{\"box\":" + json(place(root.getRootPane())) + ",\"controls\":" + controls + "}");
        }
    }

    /** `covers` are the menus and inner frames that lie over the component within its own window. */
    static void walk(Component any, List<Rectangle> covers) {
        if (!any.isShowing() || !(any instanceof JComponent each)) return;
        if (each instanceof JLayeredPane) {
            List<Rectangle> above = new ArrayList<>(covers);
            for (Component layer : each.getComponents()) {
                walk(layer, above);
                if (layer.isShowing()) above.add(place(layer));
            }
        } else if (!describe(each, covers)) {
            if (each instanceof JTabbedPane tabs) {
                for (int n = 0; n < tabs.getTabCount(); n++) {
                    if (tabs.getBoundsAt(n) == null) continue;
                    add(each, moved(tabs.getBoundsAt(n), each), covers, "tab", "name", tabs.getTitleAt(n),
                        "selected", n == tabs.getSelectedIndex(), "enabled", tabs.isEnabledAt(n));
                }
            }
            for (Component part : each.getComponents()) walk(part, covers);
        }
    }

    static boolean describe(JComponent each, List<Rectangle> covers) {
        Rectangle box = place(each);
        String caption = each.getClientProperty("labeledBy") instanceof JLabel label && label.isShowing()
            ? label.getText() : null;
        if (each instanceof JComboBox<?> list) {
            String value = list.isEditable() ? typed(list.getEditor().getEditorComponent()) : chosen(list);
            add(each, box, covers, "list", "name", caption, "value", value);
        } else if (each instanceof JSpinner spinner) {
            String value = spinner.getEditor() instanceof JSpinner.DefaultEditor editor
                ? typed(editor.getTextField()) : null;
            add(each, box, covers, "spinbox", "name", caption, "value", value);
        } else if (each instanceof JTextField) {
            add(each, box, covers, "field", "name", caption, "value", typed(each));
        } else if (each instanceof JTextComponent text) {
            boolean framed = each.getParent() instanceof JViewport && text.isEditable();
            add(each, framed ? place(each.getParent()) : box, covers, framed ? "area" : "ignore");
        } else if (each instanceof JMenuItem item) {
            add(each, box, covers, "menuitem", "name", item.getText());
            if (each instanceof JCheckBoxMenuItem || each instanceof JRadioButtonMenuItem)
                add(each, new Rectangle(box.x, box.y, box.height + 4, box.height), covers, "ignore");
        } else if (each instanceof AbstractButton button) {
            boolean worded = button.getText() != null && !button.getText().isBlank();
            if ((each instanceof JCheckBox || each instanceof JRadioButton) && button.getIcon() == null)
                add(each, box, covers, each instanceof JCheckBox ? "checkbox" : "radio",
                    "name", worded ? button.getText() : caption, "checked", button.isSelected(), "with_caption", true);
            else add(each, box, covers, worded ? "button" : "icon", "name", button.getText());
        } else if (each instanceof JSlider) {
            add(each, box, covers, "slider", "name", caption);
        } else if (each instanceof JScrollBar bar) {
            add(each, box, covers, bar.getVisibleAmount() < bar.getMaximum() - bar.getMinimum()
                ? "scrollbar" : "ignore");
        } else if (each instanceof JTree tree) {
            add(each, box, covers, "ignore");
            for (int n = 0; n < tree.getRowCount(); n++) {
                Object node = tree.getPathForRow(n).getLastPathComponent();
                Component cell = tree.getCellRenderer().getTreeCellRendererComponent(tree, node, false, false, true,
                    n, false);
                if (cell instanceof JLabel label) add(each, moved(tree.getRowBounds(n), each), covers, "item", "name",
                    label.getText());
            }
        } else if (each instanceof JTable || each instanceof JList || each instanceof JTableHeader
            || drawsItself(each)) {
            add(each, box, covers, "ignore");
        } else return false;
        return true;
    }

    static boolean drawsItself(JComponent each) {
        String type = each.getClass().getName();
        if (type.endsWith("TitlePane")) return true;
        return each.getComponentCount() == 0 && !type.startsWith("javax.") && !(each instanceof JLabel);
    }

    static String typed(Component any) {
        if (!(any instanceof JTextField field) || any instanceof JPasswordField) return null;
        return fitting(field, field.getText(), field.getInsets().left + field.getInsets().right);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static String chosen(JComboBox list) {
        Component cell = list.getRenderer().getListCellRendererComponent(new JList(), list.getSelectedItem(), -1,
            false, false);
        return cell instanceof JLabel label && label.getText() != null ? fitting(list, label.getText(), 20) : null;
    }

    static String fitting(JComponent each, String text, int margin) {
        return each.getFontMetrics(each.getFont()).stringWidth(text) <= each.getWidth() - margin ? text : null;
    }

    static void add(JComponent each, Rectangle box, List<Rectangle> covers, String kind, Object... more) {
        StringBuilder entry = new StringBuilder("{\"kind\":" + json(kind) + ",\"box\":" + json(box));
        entry.append(",\"clip\":" + json(moved(each.getVisibleRect(), each)) + ",\"enabled\":" + each.isEnabled());
        entry.append(",\"covers\":" + covers.stream().map(Probe::json).toList());
        for (int n = 0; n < more.length; n += 2) entry.append("," + json(more[n]) + ":" + json(more[n + 1]));
        controls.add(entry + "}");
    }

    static Rectangle place(Component each) {
        return new Rectangle(each.getLocationOnScreen(), each.getSize());
    }

    static Rectangle moved(Rectangle box, Component from) {
        Point corner = from.getLocationOnScreen();
        return new Rectangle(box.x + corner.x, box.y + corner.y, box.width, box.height);
    }

    static String json(Object value) {
        if (value instanceof Rectangle box) return List.of(box.x, box.y, box.width, box.height).toString();
        if (!(value instanceof String text)) return String.valueOf(value);
        if (text.startsWith("<html>")) text = text.replaceAll("<[^>]*>", "");
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
