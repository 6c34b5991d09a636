import java.awt.*;
import java.awt.font.TextAttribute;
import java.io.File;
import java.util.*;
import java.util.List;
import javax.swing.*;
import javax.swing.table.*;
import javax.swing.tree.*;

/** Builds the nodes of a form with Swing's components. */
class Widgets {
  private static final Set<String> WIDE = Set.of("form", "group", "tabs", "table", "area", "row", "column", "keypad", "menubar", "toolbar", "statusbar");
  private final Random random;
  private int gap;

  Widgets(Random random) { this.random = random; }

  JComponent build(Node node) {
    JComponent component = switch (node.text("type")) {
      case "window" -> window(node);
      case "column" -> line(node.list("children"), false, "");
      case "row" -> line(node.list("children"), true, node.text("align"));
      case "statusbar" -> framed(line(node.list("children"), true, ""), BorderFactory.createLoweredBevelBorder());
      case "form" -> form(node);
      case "group" -> group(node);
      case "tabs" -> tabs(node);
      case "label", "link" -> label(node);
      case "paragraph" -> paragraph(node);
      case "button", "icon" -> button(node);
      case "checkbox", "switch", "radio" -> toggle(node);
      case "field" -> field(node);
      case "spinbox" -> new JSpinner(new SpinnerNumberModel(node.number("value") / Math.pow(10, node.whole("digits")), 0, 99999, 1));
      case "list" -> list(node);
      case "slider" -> new JSlider(0, 100, (int) (100 * node.number("fraction")));
      case "progress" -> new JProgressBar(new DefaultBoundedRangeModel((int) (100 * node.number("fraction")), 0, 0, 100));
      case "area" -> area(node);
      case "table" -> table(node);
      case "icons" -> icons(node);
      case "keypad" -> keypad(node);
      case "menubar" -> menubar(node);
      case "toolbar" -> toolbar(node);
      case "separator" -> new JToolBar.Separator();
      case "menu" -> menu(node);
      default -> new JPanel();
    };
    component.setEnabled(node.enabled());
    return component;
  }

  private Icon picture(int size) {
    File[] files = new File("/usr/share/icons/Tango/%dx%1$d/actions".formatted(size)).listFiles((folder, name) -> name.endsWith(".png"));
    Arrays.sort(files);
    return new ImageIcon(files[random.nextInt(files.length)].getPath());
  }

  private static JComponent framed(JComponent component, javax.swing.border.Border border) {
    component.setBorder(border);
    return component;
  }

  private static JComponent role(JComponent component, String role) {
    component.putClientProperty("role", role);
    return component;
  }

  private static String[] strings(List<Node> nodes) { return nodes.stream().map(Node::text).toArray(String[]::new); }

  private JComponent window(Node node) {
    gap = node.whole("spacing") / 2;
    int margin = node.whole("margin");
    return framed(line(node.list("children"), false, ""), BorderFactory.createEmptyBorder(margin, margin, margin, margin));
  }

  private JComponent line(List<Node> children, boolean across, String align) {
    var panel = new JPanel(new GridBagLayout());
    var place = new GridBagConstraints();
    place.weightx = 1;
    if (align.equals("end") || align.equals("centre")) panel.add(Box.createGlue(), place);
    boolean filled = align.equals("end") || align.equals("fill");
    for (Node child : children) {
      boolean wide = WIDE.contains(child.text("type")) || child.is("grow");
      place.gridx = across ? GridBagConstraints.RELATIVE : 0;
      place.anchor = GridBagConstraints.WEST;
      place.fill = wide || align.equals("fill") ? GridBagConstraints.BOTH : GridBagConstraints.NONE;
      place.weightx = !across || wide || align.equals("fill") ? 1 : 0;
      place.weighty = across || child.is("grow") ? 1 : 0;
      int side = gap + (Set.of("label", "link").contains(child.text("type")) ? 6 : 1);
      place.insets = across ? new Insets(0, side, 0, side) : new Insets(gap, 0, gap, 0);
      panel.add(build(child), place);
      filled |= wide;
    }
    place.weightx = 1;
    if (across && !filled) panel.add(Box.createGlue(), place);
    return panel;
  }

  private JComponent form(Node node) {
    var panel = new JPanel(new GridBagLayout());
    boolean above = node.text("captions").equals("above");
    for (Node row : node.list("rows"))
      for (int x = 0; x < 2; x++) {
        Node child = row.items().get(x);
        var place = new GridBagConstraints();
        place.gridx = above ? 0 : x;
        place.weightx = x;
        place.insets = new Insets(gap, 3, gap, 3);
        place.anchor = x == 0 && node.text("captions").equals("right") ? GridBagConstraints.EAST : GridBagConstraints.WEST;
        if (node.is("fill") && Set.of("field", "list", "area").contains(child.text("type"))) place.fill = GridBagConstraints.HORIZONTAL;
        panel.add(build(child), place);
      }
    return panel;
  }

  private JComponent group(Node node) {
    JComponent panel = new JPanel(new BorderLayout());
    panel.add(line(List.of(node.get("child")), false, ""));
    if (node.is("framed")) return role(framed(panel, BorderFactory.createTitledBorder(node.text("text"))), "legend");
    panel.add(role(new JLabel(node.text("text")), "legend"), BorderLayout.NORTH);
    return panel;
  }

  private JComponent tabs(Node node) {
    var tabs = new JTabbedPane(Map.of("top", JTabbedPane.TOP, "bottom", JTabbedPane.BOTTOM, "left", JTabbedPane.LEFT).get(node.text("side")));
    for (String title : strings(node.list("titles"))) tabs.addTab(title, new JPanel(new BorderLayout()));
    tabs.setSelectedIndex(node.whole("selected"));
    ((JPanel) tabs.getSelectedComponent()).add(node.is("grow") ? build(node.get("child")) : line(List.of(node.get("child")), false, ""));
    return tabs;
  }

  private JComponent label(Node node) {
    var label = new JLabel(node.text("text"), node.is("icon") ? picture(16) : null, SwingConstants.LEFT);
    if (node.has("size") && node.number("size") != 1) label.setFont(label.getFont().deriveFont((float) Math.round(12 * node.number("size"))));
    if (!node.text("type").equals("link")) return label;
    label.setForeground(new Color(0x0033cc));
    if (random.nextBoolean()) label.setFont(label.getFont().deriveFont(Map.of(TextAttribute.UNDERLINE, TextAttribute.UNDERLINE_ON)));
    return role(label, "link");
  }

  private JComponent paragraph(Node node) {
    var lines = new JPanel(new GridLayout(0, 1));
    for (String line : node.text("text").replaceAll("(.{35,}?) ", "$1\n").split("\n")) lines.add(new JLabel(line));
    var panel = new JPanel(new FlowLayout(FlowLayout.LEFT, 8, 2));
    if (node.is("icon")) panel.add(new JLabel(picture(32)));
    panel.add(lines);
    return panel;
  }

  private JComponent button(Node node) {
    String words = node.text("text").split("\n")[0];
    AbstractButton button = node.is("pressed") ? new JToggleButton(words, true) : new JButton(words) {
      @Override public boolean hasFocus() { return node.is("focus"); }
      @Override public boolean isDefaultButton() { return node.is("default"); }
    };
    if (node.is("icon") || words.isEmpty()) button.setIcon(picture(node.is("flat") && words.isEmpty() ? 22 : 16));
    if (words.isEmpty()) button.setMargin(new Insets(2, 2, 2, 2));
    else if (random.nextInt(5) == 0) button.setDisplayedMnemonicIndex(0);
    button.getModel().setRollover(node.is("hover"));
    return button;
  }

  private JComponent toggle(Node node) {
    JToggleButton toggle = node.text("type").equals("radio") ? new JRadioButton(node.text("text")) : new JCheckBox(node.text("text"));
    toggle.setSelected(node.is("checked"));
    if (node.is("box_after")) toggle.setHorizontalTextPosition(SwingConstants.LEFT);
    return toggle;
  }

  private JComponent field(Node node) {
    JTextField field = node.is("hidden") ? new JPasswordField(node.text("text")) : new JTextField(node.text("text")) {
      @Override public boolean hasFocus() { return node.is("focus"); }
    };
    field.setColumns(Math.max(3, node.whole("width") * 2 / 3));
    field.setCaretPosition(node.text("text").length() < field.getColumns() ? node.text("text").length() : 0);
    if (node.text("align").equals("end")) field.setHorizontalAlignment(SwingConstants.RIGHT);
    if (node.is("focus") && node.is("selected")) field.selectAll();
    field.getCaret().setBlinkRate(0);
    field.getCaret().setSelectionVisible(node.is("focus"));
    field.getCaret().setVisible(node.is("focus"));
    return field;
  }

  private JComponent list(Node node) {
    var list = new JComboBox<>(new String[] {node.text("text"), "m".repeat(3 + random.nextInt(8))});
    list.setEditable(node.is("editable"));
    return list;
  }

  private JComponent scrolled(JComponent view, int width) {
    var pane = new JScrollPane(view);
    pane.setPreferredSize(new Dimension(width, 70 + random.nextInt(90)));
    pane.setMinimumSize(pane.getPreferredSize());
    return pane;
  }

  private JComponent area(Node node) {
    var area = new JTextArea(String.join("\n", strings(node.list("lines"))));
    if (node.is("monospace")) area.setFont(new Font(Font.MONOSPACED, Font.PLAIN, 11 + random.nextInt(4)));
    area.setLineWrap(node.is("wrap"));
    area.setWrapStyleWord(true);
    area.setEnabled(node.enabled());
    return scrolled(area, 160 + random.nextInt(140));
  }

  private JComponent table(Node node) {
    String[][] rows = node.list("rows").stream().map(row -> strings(row.items())).toArray(String[][]::new);
    String[] firsts = Arrays.stream(rows).map(row -> row[0]).toArray(String[]::new), headings = strings(node.list("headings"));
    int selected = node.has("selected") ? node.whole("selected") : -1;
    if (node.is("tree")) return scrolled(tree(firsts, selected), 180);
    if (headings.length == 0) {
      var list = new JList<>(firsts);
      if (selected >= 0) list.setSelectedIndex(selected);
      return scrolled(list, 150);
    }
    var table = new JTable(rows, headings);
    table.setShowGrid(node.is("grid") || random.nextBoolean());
    table.setRowHeight(18 + random.nextInt(6));
    table.setFillsViewportHeight(random.nextBoolean());
    for (int x = 0; x < headings.length; x++)
      if (node.list("numeric").get(x).text().equals("True")) {
        var right = new DefaultTableCellRenderer();
        right.setHorizontalAlignment(SwingConstants.RIGHT);
        table.getColumnModel().getColumn(x).setCellRenderer(right);
      }
    if (selected >= 0) table.setRowSelectionInterval(selected, selected);
    return scrolled(table, 60 + 80 * headings.length);
  }

  private JTree tree(String[] names, int selected) {
    var nodes = new ArrayList<>(List.of(new DefaultMutableTreeNode(names.length > 0 ? names[0] : "")));
    for (int y = 1; y < names.length; y++) {
      nodes.add(new DefaultMutableTreeNode(names[y]));
      nodes.get(random.nextBoolean() ? 0 : random.nextInt(y)).add(nodes.get(y));
    }
    var tree = new JTree(nodes.get(0));
    for (int y = 0; y < tree.getRowCount(); y++) if (random.nextInt(4) > 0) tree.expandRow(y);
    tree.setSelectionRow(selected);
    return tree;
  }

  private JComponent icons(Node node) {
    var panel = new JPanel(new GridLayout(0, 3, 8, 8));
    for (String name : strings(node.list("names"))) {
      var label = new JLabel(name, picture(32), SwingConstants.CENTER);
      label.setHorizontalTextPosition(SwingConstants.CENTER);
      label.setVerticalTextPosition(SwingConstants.BOTTOM);
      panel.add(label);
    }
    return panel;
  }

  private JComponent keypad(Node node) {
    var panel = new JPanel(new GridLayout(node.list("rows").size(), 0, gap, gap));
    for (Node row : node.list("rows")) for (Node key : row.items()) panel.add(build(key));
    return panel;
  }

  private JComponent menubar(Node node) {
    var bar = new JMenuBar();
    for (String words : strings(node.list("items"))) bar.add(new JMenu(words));
    return bar;
  }

  private JComponent toolbar(Node node) {
    var bar = new JToolBar();
    bar.setFloatable(random.nextBoolean());
    bar.setRollover(random.nextBoolean());
    for (Node child : node.list("children")) {
      JComponent part = build(child);
      if (!(part instanceof AbstractButton)) part.setMaximumSize(new Dimension(part.getPreferredSize().width + 30, 28));
      if (part instanceof JLabel) part.setBorder(BorderFactory.createEmptyBorder(0, 6, 0, 6));
      bar.add(part);
    }
    return bar;
  }

  private JComponent menu(Node node) {
    List<Node> items = node.list("items");
    int selected = node.has("selected") ? node.whole("selected") : -1;
    JComponent popup;
    if (node.is("plain")) {
      var list = new JList<>(items.stream().map(item -> item.text("text")).toArray(String[]::new));
      if (selected >= 0) list.setSelectedIndex(selected);
      list.setFixedCellWidth(list.getPreferredSize().width + 50);
      popup = framed(list, BorderFactory.createLineBorder(Color.GRAY));
    } else {
      popup = new JPopupMenu() { // Shown in place, and not in a window of its own.
        @Override public boolean isVisible() { return true; }
        @Override public void setVisible(boolean visible) {}
      };
      for (int y = 0; y < items.size(); y++) {
        if (y > 0 && items.get(y).is("separator")) popup.add(new JPopupMenu.Separator());
        popup.add(item(items.get(y), y == selected));
      }
    }
    popup.putClientProperty("popup", true);
    return popup;
  }

  private JMenuItem item(Node node, boolean selected) {
    String words = node.text("text"), keys = node.text("shortcut").replace("Shift+", "shift ").replace("Ctrl+", "ctrl ");
    JMenuItem item = !node.has("checked") ? node.is("submenu") ? new JMenu(words) : new JMenuItem(words, node.is("icon") ? picture(16) : null)
        : node.is("radio") ? new JRadioButtonMenuItem(words, node.is("checked")) : new JCheckBoxMenuItem(words, node.is("checked"));
    item.setEnabled(node.enabled());
    if (!(item instanceof JMenu)) {
      item.setAccelerator(KeyStroke.getKeyStroke(keys));
      item.setArmed(selected && node.enabled());
    }
    return item;
  }
}
