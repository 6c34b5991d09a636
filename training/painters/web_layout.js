// Builds the nodes that hold others: windows, forms, tables, menus and the parts of a web page.
function build(node) {
  const element = (CONTROLS[node.type] ?? LAYOUTS[node.type])(node);
  if (node.grow) element.classList.add("grow");
  return element;
}
const built = (node) => node.children.map(build);
const wrapping = (words) => el("wrap", text(words));

function cell(node, words, x, y) {
  const first = x === 0, element = el(`cell ${node.numeric[x] ? "numeric" : ""}`);
  if (first && node.tree) element.append(styled(el("twig", chance(0.5) && arrow(pick(["right", "down"]))), { marginLeft: `${y ? between(0, 2) * 14 : 0}px` }));
  if (first && node.checks) element.append(mark({ type: "checkbox", checked: chance(0.5) }));
  if (first && node.icon) element.append(picture(14));
  element.append(text(words, first && node.links && y !== node.selected ? "link" : "cell", "short"));
  return element;
}

function table(node) {
  const web = look.family !== "desktop" && !node.grow && node.numeric.length > 1 && node.rows.length > 0;
  const columns = node.numeric.map(() => node.cells ? "76px" : node.narrow ? `${between(75, 130)}px` : web ? "auto" : "max-content");
  const grid = el(`cells ${node.grid ? "lined" : ""} ${node.cells ? "spread" : ""}`);
  if (!web && chance(0.5) || columns.length === 1) columns[columns.length - 1] = "minmax(max-content, 1fr)";
  grid.style.gridTemplateColumns = (node.numbered ? "max-content " : "") + columns.join(" ");
  const heading = (words, x) => control(el(`head ${node.numeric[x] ? "numeric" : ""}`, text(words, undefined, "short"), chance(0.08) && arrow("down")), "heading");
  if (node.headings.length) grid.append(el("line", node.numbered && el("head"), node.headings.map(heading)));
  const shown = { ...node, links: web && chance(0.3), tree: node.tree && !web };
  node.rows.slice(0, web ? 8 : 25).forEach((row, y) => grid.append(el(
    `line ${y === node.selected && !web ? "current" : node.stripes && y % 2 ? "stripe" : ""}`,
    node.numbered && el(web ? "cell" : "head", text(String(y + 1), "cell")), row.map((words, x) => cell(shown, words, x, y)))));
  if (web) return pane(styled(el("plain", grid), { alignSelf: has("native") ? "start" : "" }), "table");
  const box = el(`frame ${chance(0.4) && !has("classic") ? "soft" : ""}`, el("view", grid), node.rows.length > 7 && scrollbar());
  return pane(styled(box, { minHeight: `${between(80, 170)}px`, minWidth: `${Math.min(360, 70 + 65 * columns.length)}px` }), "table");
}

function menuItem(node, item, selected) {
  const ticked = item.checked && control(el(`tick ${item.radio ? "round" : ""}`), item.radio ? "radio" : "checkbox", { checked: true });
  const lead = !node.plain && el("lead", ticked || (item.icon && picture()));
  const tail = !node.plain && [!item.submenu && item.shortcut && text(item.shortcut, undefined, "shortcut"), el("more", item.submenu && arrow("right"))];
  const element = el(`item ${selected ? "current" : ""} ${item.enabled === false ? "off" : ""}`, lead, text(item.text, undefined, "name"), tail);
  return control(element, "menuitem", { selected });
}

const LAYOUTS = {
  table,
  window(node) {
    const style = { padding: `${node.margin}px`, minWidth: `${node.width}px`, minHeight: `${node.height}px` };
    const element = styled(el("column window", built(node)), style);
    element.style.setProperty("--gap", `${node.spacing + (has("design") && node.margin ? 4 : 0)}px`);
    return element;
  },
  row: (node) => el(`row ${node.align ?? ""}`, built(node)),
  column: (node) => el("column", built(node)),
  split: (node) => el("split", built(node)),
  form(node) {
    const floats = has("fields-filled") || has("fields-under"), above = floats || node.captions === "above";
    const rows = node.rows.flatMap(([label, input]) => {
      if (floats && input.type === "field") return [build({ ...input, floating: label.text, width: Math.max(input.width, label.text.length + 2) })];
      const help = look.family !== "desktop" && chance(0.12) && styled(wrapping(`${label.text} ${node.rows[0][0].text}`), { fontSize: ".82em", opacity: 0.7 });
      return [el("caption", build(label)), help ? el("column", build(input), help) : build(input)];
    });
    return el(`form ${above ? "above" : node.captions} ${node.fill ? "fill" : ""}`, rows);
  },
  group(node) {
    if (!node.framed) return el("column", styled(el("label", text(node.text, "legend")), { fontWeight: "bold" }), build(node.child));
    if (has("mac")) return el("column", el("label", text(node.text, "legend")), pane(el("well", build(node.child)), "group"));
    const group = tag("fieldset"), legend = tag("legend");
    legend.append(text(node.text, "legend"));
    group.append(legend, el("column", build(node.child)));
    return pane(group, "group");
  },
  card: (node) => pane(el("card", styled(el("card-head", text(node.text, "legend")), chance(0.4) ? { background: "var(--bar)", color: "#fff", padding: "5px 12px" } : {}), el("column", build(node.child))), "group"),
  tabs(node) {
    const tabs = node.titles.map((title, index) => control(
      el(`tab ${index === node.selected ? "current" : ""}`, text(title), node.closable && closer()), "tab", { selected: index === node.selected }));
    return el(`tabs ${node.side === "bottom" ? "bottom" : ""}`, el("strip", tabs), el("column leaf", build({ ...node.child, grow: ["table", "area"].includes(node.child.type) || node.child.grow })));
  },
  paragraph: (node) => el("message", node.icon && picture(32), wrapping(node.text)),
  prose: (node) => el("wrap", node.runs.flatMap(([words, link]) => [text(words, link ? "link" : undefined), " "])),
  banner: (node) => styled(wrapping(node.text), { background: `hsl(${between(0, 360)} 100% ${between(55, 85)}%)`, color: "#000", padding: "3px" }),
  area(node) {
    const lines = node.lines.map((line, y) => el("written", text(line), node.focus && y === node.lines.length - 1 && el("caret")));
    const view = el(`view ${node.wrap ? "wrapped" : ""}`, el("writing", lines));
    if (node.monospace) view.style.fontFamily = "var(--mono), monospace";
    const bar = node.lines.length > 7 || (has("windows") && chance(0.4));
    const area = el(`frame area ${flags(node)}`, view, bar ? scrollbar() : look.family !== "desktop" && el("grip"));
    return pane(styled(area, { minHeight: `${between(45, 120)}px`, minWidth: `${between(130, 260)}px` }), "area");
  },
  terminal(node) {
    const [background, color] = pick([["#000", "#ccc"], ["#0c0c0c", "#fff"], ["#300a24", "#fff"], ["#fff", "#000"], ["#fff", "#000"], ["#012456", "#eee"], ["#1e1e1e", "#5d5"]]);
    const column = (words, last) => styled(text(words), { marginRight: last ? "1ch" : `${Math.max(3, 14 - words.length)}ch`, color: chance(0.12) ? pick(["#39f", "#2a2", "#d55"]) : "" });
    const lines = node.lines.map((line) => el("written", line.map((words, x) => column(words, x === line.length - 1))));
    lines.at(-1).append(el("block"));
    const view = styled(el("view", el("writing", lines)), { font: `${between(11, 17)}px var(--mono), monospace` });
    return pane(styled(el("split", view, chance(0.4) && scrollbar()), { background, color }), "area");
  },
  document(node) {
    const page = el("view wrapped page", el("writing", node.lines.map((line) => el("written", text(line)))));
    page.style.font = `${between(12, 18)}px ${pick(["Liberation Serif", "Carlito", "Liberation Sans"])}`;
    return el("split desk", pane(page, "area"), scrollbar());
  },
  icons: (node) => el("frame tiles", node.names.map((name) => el("tile", picture(32, "colour"), wrapping(name)))),
  picture() {
    const shape = () => styled(el(""), { position: "absolute", left: `${between(0, 80)}%`, top: `${between(0, 80)}%`, width: `${between(30, 200)}px`,
      height: `${between(30, 160)}px`, borderRadius: pick(["0", "50%"]), rotate: `${between(0, 90)}deg`, background: `hsl(${between(0, 360)} 60% 55%)` });
    return styled(el("frame", Array.from({ length: between(1, 7) }, shape)), { minWidth: "150px", overflow: "hidden" });
  },
  keypad: (node) => styled(el("keypad", node.rows.flat().map(build)), { gridTemplateColumns: `repeat(${node.rows[0].length}, 1fr)` }),
  menubar(node) {
    const open = chance(0.15) ? between(0, node.items.length - 1) : -1;
    return el("menubar", node.items.map((words, x) => control(el(`item ${x === open ? "current" : ""}`, text(words)), "menuitem", { selected: x === open })));
  },
  toolbar: (node) => el("toolbar", node.children.map((child) => build({ ...child, size: child.type === "label" ? 1 : node.size, below: node.captions === "below" }))),
  statusbar: (node) => el("statusbar", node.children.map((child) => build({ ...child, size: 1 }))),
  menu: (node) => el(`menu ${node.plain ? "options" : ""}`, node.items.flatMap((item, y) => [y > 0 && item.separator && el("divider"), menuItem(node, item, y === node.selected)])),
  titlebar: (node) => el("titlebar", text(node.text, "title"), closer()),
  navbar: (node) => el(`navbar ${chance(0.3) ? "light" : ""}`, chance(0.3) && build({ type: "icon", flat: true, size: 20 }), text(node.text, undefined, "brand"),
    node.items.map((words) => text(words, "link")), chance(0.4) && build(node.field), chance(0.4) && build({ type: "icon", flat: true, size: 20 })),
  sidebar(node) {
    const icons = chance(0.5), current = between(0, node.items.length);
    return el(`sidebar ${chance(0.4) ? "deep" : ""}`, node.items.map((words, y) => el(`label ${y === current ? "here" : ""}`, icons && picture(), text(words, "link"))));
  },
  crumbs(node) {
    const between = pick([() => text("/"), () => text("›"), () => text("|"), () => arrow("right")]);
    return el("label", node.items.flatMap((words, x) => x < node.items.length - 1 ? [text(words, "link"), between()] : [text(words)]));
  },
  badges: (node) => el("row", node.items.map((words) => styled(el("badge", text(words)), { background: `hsl(${between(0, 360)} 70% 86%)` }))),
  alert(node) {
    const hue = pick([0, 45, 130, 200]), toast = chance(0.25);
    const colours = toast ? { background: "#323232", color: "#fff" } : { background: `hsl(${hue} 65% 91%)`, color: `hsl(${hue} 60% 24%)` };
    return styled(el("alert", chance(0.4) && picture(), wrapping(node.text), chance(0.5) && closer()), colours);
  },
  folds(node) {
    const open = between(0, node.items.length);
    return el("folds", node.items.flatMap((words, y) => [
      control(el(`fold ${y === open ? "current" : ""}`, arrow(y === open ? "down" : "right"), text(words)), "button"), y === open && el("unfolded", build(node.child))]));
  },
};
