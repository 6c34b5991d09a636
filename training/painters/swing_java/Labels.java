import java.awt.*;
import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.List;
import javax.swing.*;
import javax.swing.border.TitledBorder;
import javax.swing.table.JTableHeader;

/** Reads the labels of a painted sheet from its components, its recorded text and its pixels. */
class Labels {
  private final List<String> controls = new ArrayList<>(), texts = new ArrayList<>(), panes = new ArrayList<>();
  private final JComponent sheet;
  private final BufferedImage image;
  private final double scale;
  private final List<TextRecorder.Line> lines;

  Labels(JComponent sheet, BufferedImage image, double scale, List<TextRecorder.Line> lines) {
    this.sheet = sheet;
    this.image = image;
    this.scale = scale;
    this.lines = lines;
    lines.forEach(this::text);
    visit(sheet);
  }

  String json() {
    return "{\"role\": \"%s\", \"titled\": false, \"scale\": %s, \"controls\": %s, \"texts\": %s, \"panes\": %s}"
        .formatted(sheet.getClientProperty("popup") != null ? "popup" : "window", scale, controls, texts, panes);
  }

  private void add(List<String> layer, Rectangle box, String more) {
    box = box.intersection(new Rectangle(image.getWidth(), image.getHeight()));
    if (!box.isEmpty()) layer.add("{\"box\": [%d, %d, %d, %d], %s}".formatted(box.x, box.y, box.width, box.height, more));
  }

  private void control(String kind, Rectangle box, boolean enabled, String flag, boolean value) {
    add(controls, box, "\"kind\": \"%s\", \"enabled\": %b, \"%s\": %b".formatted(kind, enabled, flag, value));
  }

  private void control(String kind, Rectangle box, boolean enabled) { control(kind, box, enabled, "selected", false); }
  private void pane(String kind, Rectangle box) { add(panes, box, "\"kind\": \"%s\"".formatted(kind)); }

  private void text(TextRecorder.Line line) {
    Component under = SwingUtilities.getDeepestComponentAt(sheet, (int) (line.box().getCenterX() / scale), (int) (line.box().getCenterY() / scale));
    if (!(under instanceof JComponent owner) || under instanceof JPasswordField) return;
    Object role = owner == sheet ? null : owner instanceof JTable || owner instanceof JTree || owner instanceof JList ? "cell" : owner.getClientProperty("role");
    boolean cut = line.clipped() || line.dotted() && !(owner instanceof AbstractButton);
    add(texts, line.box(), "\"enabled\": %b, \"cut_off\": %b%s".formatted(owner.isEnabled(), cut, role == null ? "" : ", \"role\": \"" + role + "\""));
  }

  /** What shows of a part of a component, in the image's pixels. */
  private Rectangle placed(JComponent component, Rectangle part) {
    Rectangle box = SwingUtilities.convertRectangle(component, part.intersection(component.getVisibleRect()), sheet);
    return new Rectangle((int) (box.x * scale), (int) (box.y * scale), (int) Math.round(box.width * scale), (int) Math.round(box.height * scale));
  }

  /** The part of a box that differs from its corner: a look may leave room around what it draws. */
  private Rectangle ink(Rectangle box) {
    box = box.intersection(new Rectangle(image.getWidth(), image.getHeight()));
    var found = new Rectangle(0, 0, -1, -1);
    if (box.isEmpty()) return found;
    var back = new Color(image.getRGB(box.x, box.y));
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++) {
        var colour = new Color(image.getRGB(x, y));
        if (Math.abs(colour.getRed() - back.getRed()) + Math.abs(colour.getBlue() - back.getBlue()) > 16) found.add(new Rectangle(x, y, 1, 1));
      }
    return found;
  }

  private Rectangle outline(Rectangle box) {
    Rectangle drawn = ink(box);
    return drawn.width > box.width - 20 * scale && drawn.height > box.height - 20 * scale ? drawn : box;
  }

  /** A slider without the value that a look may write above it. */
  private Rectangle belowValue(Rectangle box) {
    for (var line : lines)
      if (box.contains(line.box().getCenterX(), line.box().getCenterY()))
        return box.intersection(new Rectangle(box.x, line.box().y + line.box().height, box.width, box.height));
    return box;
  }

  /** The mark of a check box or a radio button: the ink beside its words. */
  private Rectangle mark(AbstractButton button, Rectangle box) {
    var side = new Rectangle(box);
    for (var line : lines)
      if (box.contains(line.box().getCenterX(), line.box().getCenterY())) {
        if (button.getHorizontalTextPosition() != SwingConstants.LEFT) side.width = Math.min(side.width, line.box().x - box.x - 1);
        else side.setBounds(line.box().x + line.box().width + 1, box.y, box.x + box.width - line.box().x - line.box().width - 1, box.height);
      }
    if (button instanceof JMenuItem) side.grow(-(int) Math.ceil(scale), -(int) Math.ceil(2 * scale));
    return ink(side);
  }

  private void visit(JComponent component) {
    Rectangle box = placed(component, new Rectangle(component.getSize()));
    boolean on = component.isEnabled();
    if (!component.isVisible() || box.isEmpty()) return;
    if (component instanceof JMenuItem item) {
      control("menuitem", box, on, "selected", item.isArmed());
      if (item instanceof JCheckBoxMenuItem || item instanceof JRadioButtonMenuItem)
        control(item instanceof JCheckBoxMenuItem ? "checkbox" : "radio", mark(item, box), on, "checked", item.isSelected());
    } else if (component instanceof JCheckBox || component instanceof JRadioButton) {
      var toggle = (AbstractButton) component;
      control(toggle instanceof JCheckBox ? "checkbox" : "radio", mark(toggle, box), on, "checked", toggle.isSelected());
    } else if (component instanceof AbstractButton button)
      control(button.getText().isEmpty() ? "icon" : "button", button.getParent() instanceof JToolBar ? box : outline(box), on, "selected", button.isSelected());
    else if (component instanceof JTextField field)
      control("field", outline(box), on, "hidden", field instanceof JPasswordField && field.getDocument().getLength() > 0);
    else if (component instanceof JComboBox) control("list", outline(box), on);
    else if (component instanceof JSpinner) control("spinbox", outline(box), on);
    else if (component instanceof JSlider) control("slider", outline(belowValue(box)), on);
    else if (component instanceof JScrollBar) control("scrollbar", box, true);
    else container(component, box);
  }

  private void container(JComponent component, Rectangle box) {
    if (component instanceof JScrollPane pane) pane(pane.getViewport().getView() instanceof JTextArea ? "area" : "table", box);
    if (component instanceof JTableHeader header)
      for (int x = 0; x < header.getColumnModel().getColumnCount(); x++) control("heading", placed(header, header.getHeaderRect(x)), true);
    if (component instanceof JTabbedPane tabs)
      for (int x = 0; x < tabs.getTabCount(); x++) control("tab", placed(tabs, tabs.getBoundsAt(x)), true, "selected", x == tabs.getSelectedIndex());
    if (component instanceof JList<?> list && list == sheet)
      for (int y = 0; y < list.getModel().getSize(); y++) control("menuitem", placed(list, list.getCellBounds(y, y)), true, "selected", list.isSelectedIndex(y));
    if (component.getBorder() instanceof TitledBorder) {
      int above = (int) (scale * component.getInsets().top / 2) - 2;
      pane("group", new Rectangle(box.x + 2, box.y + above, box.width - 4, box.height - above - 2));
    }
    for (Component child : component.getComponents()) if (child instanceof JComponent part) visit(part);
  }
}
