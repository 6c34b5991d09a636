// Lists a web page's controls, in CSS pixels from the corner of the viewport.
() => {
  const box = (r) => [r.x, r.y, r.width, r.height];
  const shows = (e) => e.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const pen = document.createElement("canvas").getContext("2d");

  // The words that are painted: not those hidden for screen readers, nor those of a list inside a label.
  const words = (e) => {
    const found = [], nodes = document.createTreeWalker(e, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode()) {
      const parent = nodes.currentNode.parentElement;
      if (shows(parent) && !parent.closest("select, textarea") && parent.getBoundingClientRect().width > 2)
        found.push(nodes.currentNode.data);
    }
    return found.join("").trim();
  };
  const fitting = (e, text, margin) => {
    const style = getComputedStyle(e);
    pen.font = style.font;
    const room = e.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight) - margin;
    return pen.measureText(text).width <= room + 1 ? text : null;
  };
  const caption = (e) => {
    const label = [...e.labels].find(words);
    if (label) return { name: words(label), name_box: box(label.getBoundingClientRect()) };
    return { hint: e.value ? null : e.placeholder };
  };

  const describe = (e) => {
    if (e.matches("thead th a, [multiple], [size]:is(select), [type=file], iframe, canvas, summary"))
        return { kind: "ignore" };
    if (e.matches("select")) return { kind: "list", value: fitting(e, e.selectedOptions[0]?.text ?? "", 12),
        ...caption(e) };
    if (e.matches("textarea")) return { kind: "area", ...caption(e) };
    if (e.matches("[type=checkbox], [type=radio]")) return { kind: e.type, checked: e.checked, ...caption(e) };
    if (e.matches("[type=range]")) return { kind: "slider", ...caption(e) };
    if (e.matches("input:is([type=submit], [type=button], [type=reset])")) return { kind: "button", name: e.value };
    if (e.matches("input:not([type=image])"))
      return { kind: "field", value: e.type === "password" ? null : fitting(e, e.value, 0), ...caption(e) };
    const name = words(e), style = getComputedStyle(e);
    if (!name || parseFloat(style.textIndent) < -100) return { kind: "icon" };
    const filled = style.backgroundColor !== "rgba(0, 0, 0, 0)" && parseFloat(style.paddingLeft) > 3;
    if (e.matches("button") || filled) return { kind: "button", name };
    if (e.getClientRects().length > 1) return { kind: "ignore" };
    // A link may be a block much wider than its words.
    const range = document.createRange();
    range.selectNodeContents(e);
    return { kind: "link", name, box: box((style.display === "inline" ? e : range).getBoundingClientRect()) };
  };

  const controls = [];
  for (const e of document.querySelectorAll("a[href], button, input, select, textarea, iframe, canvas, summary")) {
    const r = e.getBoundingClientRect(), [x, y] = [r.x + r.width / 2, r.y + r.height / 2];
    if (!shows(e)) continue;
    const covered = !e.contains(document.elementFromPoint(x, y));
    controls.push({ box: box(r), enabled: !e.disabled, ...(covered ? { kind: "ignore" } : describe(e)) });
  }
  for (const e of document.querySelectorAll("body *")) {
    const r = e.getBoundingClientRect(), bar = e.offsetHeight - e.clientHeight;
    if (shows(e) && e.scrollWidth > e.clientWidth && /auto|scroll/.test(getComputedStyle(e).overflowX) && bar > 8)
      controls.push({ kind: "scrollbar", box: [r.x, r.bottom - bar, r.width, bar] });
  }
  const { clientWidth: width, clientHeight: height } = document.scrollingElement;
  for (const each of controls) each.clip = [0, 0, width, height];
  controls.push({ kind: "scrollbar", box: [width, 0, innerWidth - width, height] });
  controls.push({ kind: "scrollbar", box: [0, height, width, innerHeight - height] });
  return controls;
}
