// Lays sheets out on the page and reads their labels from the browser's layout.
const pen = document.createElement("canvas").getContext("2d");
const unseen = new Highlight(); // Slivers of clipped lines, too thin to label, are painted transparent.
CSS.highlights.set("unseen", unseen);

const edges = ({ left, top, right, bottom }) => [left, top, right, bottom];
const meet = (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];

/** The ranges of a text node's lines, without the spaces at their ends. */
function lines(node) {
  const span = (start, end) => {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return range;
  };
  const found = [];
  let top = -Infinity;
  const add = (start, end) => {
    const rects = span(start, end).getClientRects();
    if (!rects.length) return;
    if (rects[rects.length - 1].top > rects[0].top + 3 && end - start > 1) {
      for (let at = start; at < end; at++) add(at, at + 1);
    } else if (rects[rects.length - 1].top > top + 3) {
      found.push(span(start, end));
      top = rects[rects.length - 1].top;
    } else found.at(-1).setEnd(node, end);
  };
  for (const word of node.data.matchAll(/\S+/g)) add(word.index, word.index + word[0].length);
  return found;
}

/** The box of a line's ink, with a pixel to spare. */
function ink(range, style, scale) {
  const rect = range.getBoundingClientRect();
  pen.font = `${style.fontStyle} ${style.fontWeight} ${parseFloat(style.fontSize) * scale}px ${style.fontFamily}`;
  const size = pen.measureText(range.toString());
  const baseline = rect.top + (rect.height * size.fontBoundingBoxAscent) / (size.fontBoundingBoxAscent + size.fontBoundingBoxDescent);
  const below = Math.max(size.actualBoundingBoxDescent, style.textDecorationLine === "underline" ? 2 * scale : 0);
  return [rect.left - Math.max(0, size.actualBoundingBoxLeft), baseline - size.actualBoundingBoxAscent - 1, rect.right, baseline + below + 1];
}

function measure(sheet, { look, form }) {
  const crop = edges(sheet.getBoundingClientRect()).map(Math.round);
  const labels = { role: form.type === "menu" ? "popup" : "window", titled: Boolean(form.titled), scale: look.scale, controls: [], texts: [], panes: [], crop };
  const box = (shown) => {
    const [left, top, right, bottom] = shown.map(Math.round);
    return [left - crop[0], top - crop[1], right - left, bottom - top];
  };
  function addTexts(span, clip, enabled, style) {
    for (const range of span.firstChild ? lines(span.firstChild) : []) {
      const whole = ink(range, style, look.scale), shown = meet(whole, clip), cut = shown[2] < whole[2] - 1.5;
      if (shown[3] - shown[1] < 0.75 * (whole[3] - whole[1]) || (cut && shown[2] - shown[0] < 9 * look.scale) || shown[2] <= shown[0]) unseen.add(range);
      else labels.texts.push({ box: box(shown), role: span.dataset.role, enabled, cut_off: cut });
    }
  }
  function visit(element, clip, enabled) {
    const whole = edges(element.getBoundingClientRect()), shown = meet(whole, clip), style = getComputedStyle(element);
    enabled &&= !element.classList.contains("off");
    if (element.pane && element.tagName === "FIELDSET") shown[1] += element.firstChild.getBoundingClientRect().height / 2 - look.scale;
    if (element.control || element.pane) {
      const thin = shown[2] - shown[0] < Math.min(10, whole[2] - whole[0] - 1) || shown[3] - shown[1] < 0.6 * (whole[3] - whole[1]);
      if (thin) return void (element.style.visibility = "hidden");
      if (element.control) labels.controls.push({ ...element.control, box: box(shown), enabled });
      else labels.panes.push({ kind: element.pane, box: box(shown) });
    }
    if (style.overflowX !== "visible") clip = style.overflowY === "visible" ? [shown[0], clip[1], shown[2], clip[3]] : shown;
    if (element.classList.contains("text")) addTexts(element, clip, enabled, style);
    for (const child of element.children) visit(child, clip, enabled);
  }
  visit(sheet, crop, true);
  return labels;
}

function makeSheet(job) {
  [state, look] = [job.seed, job.look];
  iconSet = pick(has("windows") ? ["colour"] : look.family === "desktop" ? ["colour", ...Object.keys(GLYPHS)] : Object.keys(GLYPHS));
  const content = styled(el(`look ${look.classes}`, build(job.form)), { zoom: look.scale });
  for (const [name, value] of Object.entries(look.vars)) content.style.setProperty(`--${name}`, value);
  return document.body.appendChild(el("sheet", content));
}

/** Shows as many of the jobs as fit, dropping those that are too large. `left` are the ones to offer again. */
function paint(jobs) {
  document.body.replaceChildren();
  unseen.clear();
  const sheets = jobs.map(makeSheet), sizes = sheets.map((sheet) => sheet.getBoundingClientRect());
  const free = [[0, 0, innerWidth, innerHeight]], placed = [], left = [];
  for (const index of [...jobs.keys()].sort((a, b) => sizes[b].height - sizes[a].height)) {
    const [width, height, scale] = [Math.ceil(sizes[index].width) + 2, Math.ceil(sizes[index].height) + 2, jobs[index].look.scale];
    const sensible = width <= Math.min(1100 * scale, innerWidth) && height <= Math.min(800 * scale, innerHeight);
    const room = sensible ? free.findIndex((space) => space[2] >= width && space[3] >= height) : -1;
    if (room < 0) {
      sheets[index].remove();
      if (sensible) left.push(index);
      continue;
    }
    const [x, y, across, down] = free[room];
    free.splice(room, 1, [x + width, y, across - width, height], [x, y + height, across, down - height]);
    styled(sheets[index], { left: `${x}px`, top: `${y}px` });
    placed.push(index);
  }
  return JSON.stringify({ left, sheets: placed.map((index) => measure(sheets[index], jobs[index])) });
}
