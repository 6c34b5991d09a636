// Whatever waits for a person is told on every view, in the tab's title and icon, and if allowed by a notification.
import { button, el } from "./dom.js";
import { link, runPage, studioPage } from "./server.js";

export function callForAttention(banner) {
  const waiting = { runs: [], fleet: [], studio: [] };
  const allow = button(".quiet", null, "Notify me", () => Notification.requestPermission().then(show), "Tell me when this tab is hidden");
  let told = new Set();

  function show() {
    const fleet = waiting.fleet.filter(({ run }) => !waiting.runs.some(({ id }) => id === run));
    const all = [
      ...waiting.runs.map(({ id, task }) => ({ id, task, href: runPage(id) })),
      ...fleet.map(({ id, task }) => ({ id, task, href: "#/fleet" })),
      ...waiting.studio.map((id) => ({ id, task: `A row of ${id} may have been entered already`, href: studioPage(id) })),
    ];
    document.title = all.length ? `(${all.length}) Waiting for you · Deskhand` : "Deskhand";
    const [icon, file] = [document.querySelector("link[rel=icon]"), `/static/icon${all.length ? "-waiting" : ""}.svg`];
    if (icon.getAttribute("href") !== file) icon.href = file;
    for (const each of all) if (!told.has(each.id)) notify(each);
    told = new Set(all.map(({ id }) => id));

    const [first, ...more] = all.filter(({ href }) => href !== location.hash);
    const drawn = JSON.stringify([first, more.length, (allow.hidden = window.Notification?.permission !== "default")]);
    banner.hidden = !first;
    if (!first || banner.drawn === drawn) return;
    banner.drawn = drawn;
    const others = more.length ? el("a", { href: "#/" }, `and ${more.length} more`) : "";
    banner.replaceChildren(el("b", {}, "Waiting for you"), el("a.what", { href: first.href, title: first.task }, first.task), others, allow);
  }

  link.on("list", ({ live }) => show((waiting.runs = live.filter(({ status }) => status === "waiting"))));
  link.on("questions", ({ fleet, studio }) => show(Object.assign(waiting, { fleet, studio })));
  link.wish({ type: "questions" });
  addEventListener("hashchange", show);
}

function notify({ id, task, href }) {
  if (!document.hidden || window.Notification?.permission !== "granted") return;
  new Notification("Deskhand is waiting for you", { body: task, tag: id }).onclick = () => {
    location.hash = href;
    focus();
  };
}
