import java.util.ArrayList;
import java.util.List;
import org.w3c.dom.Element;

/** A node of a form, or one of its values. What is missing reads as empty, false or zero. */
record Node(Element element) {
  List<Node> items() {
    var items = new ArrayList<Node>();
    for (var child = element == null ? null : element.getFirstChild(); child != null; child = child.getNextSibling())
      if (child instanceof Element item) items.add(new Node(item));
    return items;
  }

  Node get(String key) {
    return items().stream().filter(item -> item.element.getTagName().equals(key)).findFirst().orElse(new Node(null));
  }

  List<Node> list(String key) { return get(key).items(); }
  String text() { return element == null ? "" : element.getTextContent(); }
  String text(String key) { return get(key).text(); }
  boolean has(String key) { return get(key).element != null; }
  boolean is(String key) { return text(key).equals("True"); }
  double number(String key) { return has(key) ? Double.parseDouble(text(key)) : 0; }
  int whole(String key) { return (int) number(key); }
  boolean enabled() { return !text("enabled").equals("False"); }
}
