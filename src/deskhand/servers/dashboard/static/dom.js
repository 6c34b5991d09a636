// Building the page. A child that is a string becomes text, never markup.

/** `el("a.button", {href}, "Text")`. Properties with a dash are set as attributes. Empty children are left out. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const ICONS = {
  pause: "M5.5 3v10m5-10v10",
  play: "M4.5 2.8v10.4L13 8z",
  stop: "M3.5 3.5h9v9h-9z",
  pointer: "M4 2.5v10l2.7-2.4 1.7 3.7 1.9-.9-1.7-3.6H12z",
  download: "M8 2.5v8m-3.5-3L8 11l3.5-3.5M3 13.5h10",
  repeat: "M13.5 8a5.5 5.5 0 1 1-1.7-4m.7-2v2.7H9.8",
  routine: "M3 4h10M3 8h6m-6 4h5m3-2.5v4l3-2z",
  home: "M2.5 2.5H7V7H2.5zM9 2.5h4.5V7H9zM2.5 9H7v4.5H2.5zM9 9h4.5v4.5H9z",
  screens: "M2 3h12v8H2zm3.5 10.5h5M8 11v2.5",
  pencil: "m10.5 2.5 3 3L6 13l-3.5.5L3 10zm-1.5 1.5 3 3",
  record: "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zm0 2a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3zM8 7.5v1",
  undo: "M5.5 3 2.5 6l3 3m-3-3h7a3.5 3.5 0 0 1 0 7H7",
  redo: "m10.5 3 3 3-3 3m3-3h-7a3.5 3.5 0 0 0 0 7H9",
  plus: "M8 3v10M3 8h10",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  indent: "M3 8h10M9 4l4 4-4 4",
  outdent: "M13 8H3m4-4L3 8l4 4",
  bin: "M3 4.5h10M6.5 4.5v-2h3v2m-5 0 .6 9h5.8l.6-9",
  table: "M2.5 3h11v10h-11zm0 3.5h11m-11 3h11M6.5 3v10",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12m0-9.5h4.8M8 7h6M8 9.5h5.8M8 12h4.4",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries({ viewBox: "0 0 16 16", class: "icon", "aria-hidden": "true" }).forEach((pair) => svg.setAttribute(...pair));
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export const field = (label, control) => el("label.field", {}, el("span", {}, label), control);

/** A button with an icon, a label or both. With only an icon, `title` names it. */
export function button(classes, symbol, label, onclick, title) {
  const named = title ? { title, ariaLabel: label || title.replace(/ \(.*/, "") } : {};
  return el(`button${classes}`, { type: "button", onclick, ...named }, symbol && icon(symbol), label);
}

/** Milliseconds in which what has just appeared takes no click: the second half of a double click was not meant for it. */
const GUARD = 500;

export function guard(buttons) {
  for (const each of buttons) {
    clearTimeout(each.guarding);
    each.ariaDisabled = true;
    each.guarding = setTimeout(() => (each.ariaDisabled = false), GUARD);
  }
}

/** Shows each control for which `offered()` is true. If that changes which there are, all but a `.danger` are guarded. */
export function offer(controls) {
  const changed = controls.filter(([control, offered]) => control.hidden === Boolean(offered()));
  for (const [control] of changed) control.hidden = !control.hidden;
  if (changed.length) guard(controls.map(([control]) => control).filter((control) => !control.matches(".danger")));
}

/** Drops clicks on what is guarded, and the second of a double click on any button but those made to be repeated. */
export function dropStrayClicks() {
  const drop = (event) => {
    const control = event.target.closest("button, .button");
    if (control?.ariaDisabled !== "true" && !(control && event.detail > 1 && !control.closest(".transport, .repeats"))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", drop, { capture: true });
}

/** Opens a modal dialog, which goes when it is closed or the view is left. */
export function modal(label, ...children) {
  const dialog = el("dialog.card", { ariaLabel: label, onclose: () => dialog.remove() }, ...children);
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return dialog;
}

/** A modal form, which closes once `submit` has succeeded, unless that returns false. */
export function ask(title, verb, submit, ...children) {
  const footer = el("footer", {}, button("", null, "Cancel", () => dialog.close()), el("button.primary", {}, verb));
  const send = async () => (await submit(dialog)) === false || dialog.close();
  const dialog = modal(title, form("form", send, el("h2", {}, title), ...children, footer));
  return dialog;
}

/** Opens a list of `[label, action]` at a point of the window. */
export function popup({ x, y }, heading, choices) {
  const before = document.activeElement;
  const choose = (action) => () => {
    list.hidePopover();
    action();
  };
  const items = choices.map(([label, action]) => el("button", { role: "menuitem", onclick: choose(action) }, label));
  const list = el("div.popup.card", { popover: "auto", role: "menu", ariaLabel: heading }, el("small", {}, heading), items);
  list.addEventListener("beforetoggle", ({ newState }) => newState === "closed" && before.focus({ preventScroll: true }));
  list.ontoggle = ({ newState }) => newState === "closed" && list.remove();
  list.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    items.at((items.indexOf(event.target) + step) % items.length).focus();
  };
  document.querySelector("main").append(list);
  list.showPopover();
  list.style.left = `${Math.max(8, Math.min(x, innerWidth - list.offsetWidth - 8))}px`;
  list.style.top = `${Math.max(8, Math.min(y, innerHeight - list.offsetHeight - 8))}px`;
  items[0]?.focus();
}

/** A bar of `[status, count]` parts of a total. */
export function progress(parts, total) {
  const done = parts.reduce((sum, [, number]) => sum + number, 0);
  const bar = el("div.progress", { role: "progressbar", ariaLabel: "Finished", ariaValueMax: total, ariaValueNow: done });
  for (const [status, number] of parts) {
    bar.appendChild(el("span", { "data-status": status, title: `${number} ${status}` })).style.width = `${(100 * number) / total}%`;
  }
  return bar;
}

export const badge = (status) => el("span.badge", { "data-status": status }, status.replace("_", " "));

/** Makes `list` show `items`, each with an `id`, touching only what has changed: focus and scrolling survive. */
export function reconcile(list, items, create, fill) {
  const known = new Map([...list.children].map((child) => [child.dataset.id, child]));
  const wanted = new Set(items.map((item) => item.id));
  for (const [id, child] of known) if (!wanted.has(id)) child.remove();
  let next = list.firstElementChild;
  for (const item of items) {
    const child = known.get(item.id) ?? create(item);
    const drawn = JSON.stringify(item);
    child.dataset.id = item.id;
    if (child.drawn !== drawn) fill(Object.assign(child, { drawn }), item);
    if (child === next) next = next.nextElementSibling;
    else list.insertBefore(child, next);
  }
}

let toastTimer;

export function toast(text, tone = "bad") {
  const place = document.querySelector("#toast");
  place.replaceChildren(el(`p.notice.${tone}`, { onclick: () => place.replaceChildren() }, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => place.replaceChildren(), 4000 + 50 * text.length);
}

/** A form that sends once at a time, and shows its own errors without losing what was typed. */
export function form(selector, submit, ...children) {
  const problem = el("p.notice.bad", { role: "alert", hidden: true });
  const made = el(selector, {}, ...children, problem);
  made.onsubmit = async (event) => {
    event.preventDefault();
    if (made.ariaBusy === "true") return;
    made.ariaBusy = problem.hidden = true;
    try {
      await submit();
    } catch (error) {
      Object.assign(problem, { textContent: error.message, hidden: false });
    } finally {
      made.ariaBusy = false;
    }
  };
  return made;
}
