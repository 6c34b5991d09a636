// Builds single controls. An element's `control` or `pane` property is its label; `data-role` is that of its texts.
let state = 0, look, pictures = [], iconSet;

function random() {
  state = (state + 0x6d2b79f5) | 0;
  let t = Math.imul(state ^ (state >>> 15), 1 | state);
  t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
}
const chance = (p) => random() < p;
const between = (low, high) => low + Math.floor(random() * (high - low + 1));
const pick = (items) => items[between(0, items.length - 1)];
const has = (name) => look.classes.split(" ").includes(name);
const flags = (node) => ["focus", "hover", "checked", "pressed", "default"].filter((name) => node[name]).join(" ") +
  (node.enabled === false ? " off" : "");

function el(classes, ...children) {
  const element = document.createElement("div");
  element.className = classes;
  element.append(...children.flat().filter(Boolean));
  return element;
}
const tag = (name, properties) => Object.assign(document.createElement(name), properties);
const styled = (element, style) => (Object.assign(element.style, style), element);
const control = (element, kind, more) => Object.assign(element, { control: { kind, ...more } });
const pane = (element, kind) => Object.assign(element, { pane: kind });

function text(words, role, classes = "") {
  const span = tag("span", { className: `text ${role ?? ""} ${classes}`, textContent: words });
  if (role) span.dataset.role = role;
  return span;
}

async function loadPictures(addresses) {
  pictures = addresses.map((src) => tag("img", { src }));
  await Promise.all(pictures.map((image) => image.decode()));
}

/** As a web font it loses the bitmaps that it has for small sizes, and is antialiased. */
async function loadSmoothTahoma(base64) {
  document.fonts.add(await new FontFace("Smooth Tahoma", `url(data:font/ttf;base64,${base64})`).load());
}

const codes = (list) => list.split(" ").map((code) => String.fromCharCode(parseInt(code, 16)));
const GLYPHS = {
  FontAwesome: codes("f002 f004 f005 f006 f007 f00d f013 f014 f015 f016 f017 f019 f01e f021 f023 f02b f02f f030 f036 f03a " +
    "f03e f040 f044 f04b f04c f053 f054 f05a f060 f061 f064 f067 f068 f06e f071 f073 f075 f079 f07b f07c f08e f0b0 f0c1 " +
    "f0c4 f0c5 f0c6 f0c7 f0c9 f0e0 f0e2 f0f3 f112 f141 f142 f1e0 f1f8 f003 f08a f0e5 f114"),
  "Material Icons": codes("e8b6 e5cd e5d2 e5d3 e5d4 e5d5 e5c4 e5c8 e5cb e5cc e145 e15b e872 e3c9 e88a e8b8 e7fd e7f4 e0be " +
    "e161 e166 e15a e14d e14e e14f e2c7 e2c4 e80d e838 e83a e87d e88f e8ad e8f4 e897 e037 e034 e152 e157 e226 e8ff e8fd"),
};

/** A picture: a glyph of an icon font, drawn by CSS so that it is no text node, or a coloured icon. */
function picture(size = 16, set = iconSet) {
  const box = { width: `${size}px`, height: `${size}px`, flex: "none" };
  if (set === "colour") {
    const fitting = pictures.filter((image) => image.naturalWidth > 16 === size > 18);
    if (fitting.length) return styled(pick(fitting).cloneNode(), box);
    set = "FontAwesome";
  }
  const glyph = el("glyph");
  glyph.dataset.glyph = pick(GLYPHS[set]);
  return styled(glyph, { ...box, font: `${set === "FontAwesome" ? size - 2 : size}px/${size}px "${set}"` });
}

const closer = () => control(el("closer"), "icon");
const arrow = (direction) => el(`arrow ${direction}`);

/** The browser's own widget, empty, behind words that can be measured. */
const backdrop = (name, node, more) =>
  has("native") && tag(name, { className: "backdrop", disabled: node.enabled === false, ...more });

function entry(node, words, role) {
  const shown = node.hidden && words ? el("dots") : text(words, role, node.focus && node.selected && !role ? "marked" : "");
  if (node.hidden && words) shown.dataset.glyph = (has("classic") ? pick(["*", "●"]) : pick(["•", "•", "●"])).repeat(Math.min(words.length, 12));
  const caret = node.focus && !node.selected && chance(0.7) && el("caret");
  const content = el("content", role ? [caret, shown] : [shown, caret]);
  return styled(content, { justifyContent: { end: "safe end", centre: "safe center" }[node.align] ?? "start" });
}

function scrollbar(across) {
  const thumb = styled(el("thumb"), { flex: `0 0 ${between(15, 60)}%` });
  const track = el("track", styled(el(""), { flex: `0 0 ${pick([0, 0, between(0, 40)])}%` }), thumb);
  const ends = (across ? ["left", "right"] : ["up", "down"]).map((direction) => el("step", arrow(direction)));
  return control(el(`scrollbar ${across ? "across" : ""}`, ends[0], track, ends[1]), "scrollbar");
}

function mark(node) {
  const kind = node.type === "switch" && (has("native") || has("windows")) ? "checkbox" : node.type;
  const real = kind !== "switch" && (has("native") || has("native-marks"));
  const box = real
    ? tag("input", { type: kind, checked: node.checked, disabled: node.enabled === false, className: `real ${flags(node)}` })
    : el(`mark ${kind} ${flags(node)}`);
  return control(box, kind, { checked: node.checked });
}

function toggle(node) {
  const parts = [mark(node), node.text && text(node.text)];
  return el(`toggle ${flags(node)}`, node.box_after ? parts.reverse() : parts);
}

function button(node, ...content) {
  const real = has("native") && !node.flat;
  const element = real ? tag("button", { disabled: node.enabled === false }) : el("");
  element.className = `${real ? "real-button" : "button"} ${node.type} ${node.flat ? "flat" : ""} ${flags(node)}`;
  element.append(...content.filter(Boolean));
  if (has("design") && !node.flat && chance(0.15)) element.style.setProperty("--accent", `hsl(${between(0, 360)} 65% 42%)`);
  return control(element, node.type, { selected: Boolean(node.pressed && !real) });
}

const CONTROLS = {
  checkbox: toggle,
  radio: toggle,
  switch: toggle,
  button(node) {
    const icon = node.icon && (node.flat || chance(0.5)) && picture(node.size);
    const flat = node.flat && Boolean(icon);
    const element = button({ ...node, flat }, icon, el("lines", node.text.split("\n").map((line) => text(line))));
    return styled(element, { flexDirection: node.below ? "column" : "row" });
  },
  icon: (node) => button(node, picture(node.size ?? (has("design") ? pick([16, 18, 20]) : 16))),
  field(node) {
    const words = node.text || node.placeholder, icon = node.icon && !has("native") && picture(14);
    const parts = [entry({ ...node, hidden: node.hidden && node.text }, words, node.text ? undefined : "placeholder"), icon];
    const floating = node.floating && text(node.floating, undefined, "floating");
    const field = el(`input field ${floating ? "tall" : ""} ${flags(node)}`, backdrop("input", node), floating, chance(0.5) ? parts : parts.reverse());
    field.style.width = `calc(${node.width}ch + 2 * var(--pad) + ${icon ? 20 : 4}px)`;
    return control(field, "field", { hidden: Boolean(node.hidden && node.text) });
  },
  spinbox(node) {
    const words = (node.value / 10 ** node.digits).toFixed(node.digits) + (has("native") ? "" : node.suffix);
    const steps = el("steps", el("step", arrow("up")), el("step", arrow("down")));
    const box = el(`input spinbox ${flags(node)}`, backdrop("input", node), entry({ ...node, selected: chance(0.4) }, words), steps);
    return control(styled(box, { width: `calc(${words.length + between(1, 6)}ch + 2 * var(--pad) + 18px)` }), "spinbox");
  },
  list(node) {
    const editable = node.editable && !has("native");
    const content = entry({ focus: node.focus && (editable || has("classic")), selected: true }, node.text);
    const parts = [node.icon && !has("native") && picture(14), content, el("step drop", !has("native") && arrow("down"))];
    const list = el(`input list ${editable ? "" : "fixed"} ${flags(node)}`, backdrop("select", node), parts);
    return control(styled(list, { minWidth: `${between(44, 150)}px` }), "list");
  },
  slider(node) {
    const slider = has("native") || has("native-marks")
      ? tag("input", { type: "range", value: node.fraction * 100, disabled: node.enabled === false, className: flags(node) })
      : el(`slider ${flags(node)}`, el("rail"), el("knob"));
    slider.style.setProperty("--at", node.fraction);
    return control(styled(slider, { width: `${between(90, 200)}px` }), "slider");
  },
  progress: (node) => has("native") ? tag("progress", { value: node.fraction })
    : el("progress", styled(el(""), { width: `${node.fraction * 100}%` })),
  label(node) {
    const words = text(node.text, undefined, node.width ? "short" : "");
    if (node.width) words.style.maxWidth = `${node.width}ch`;
    const label = el(`label ${node.enabled === false && look.family === "desktop" ? "off" : ""}`, node.icon && picture(), words);
    return styled(label, { fontWeight: node.bold ? "bold" : "", fontSize: `${node.size ?? 1}em` });
  },
  link: (node) => el("label", text(node.text, "link")),
  separator: () => el("separator"),
};
