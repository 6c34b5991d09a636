// The list of runs. The server searches, so the page holds only what it shows.
import { el, reconcile } from "./dom.js";
import { count, countSteps, when } from "./format.js";
import { link, runPage } from "./server.js";

const PAGE = 60;
const MOST = 5000;

/** The last word from the server, for a view that opens between two. */
export const latest = { list: null };

export function showHistory(root) {
  const [input, list, total, more] = ["input", "ul", ".count", ".more"].map((selector) => root.querySelector(selector));
  const kinds = [...root.querySelectorAll(".switch button")];
  const search = { type: "list", query: "", show: "all", limit: PAGE };
  const ask = (change) => link.wish({ ...Object.assign(search, change) });
  const markOpen = () => {
    for (const row of list.querySelectorAll("a")) row.ariaCurrent = row.hash === location.hash ? "page" : null;
  };

  input.oninput = () => ask({ query: input.value, limit: PAGE });
  more.onclick = () => ask({ limit: Math.min(MOST, search.limit * 3) });
  for (const button of kinds) {
    button.onclick = () => {
      for (const each of kinds) each.ariaPressed = each === button;
      ask({ show: button.value, limit: PAGE });
    };
  }
  root.onkeydown = (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea, select, canvas, dialog, .held")) return;
    event.preventDefault();
    input.focus();
  });
  addEventListener("hashchange", markOpen);

  link.on("list", (found) => {
    latest.list = found;
    reconcile(list, found.runs, ({ id }) => el("li", {}, el("a", { href: runPage(id) })), fill);
    markOpen();
    more.hidden = found.runs.length >= Math.min(MOST, found.found);
    const shown = found.runs.length < found.total ? `${found.runs.length.toLocaleString("en")} of ` : "";
    total.textContent = !found.total ? "No runs yet." : !found.found ? "No run matches." : shown + count(found.total, "run");
    if (found.unread) total.textContent = `Reading ${count(found.unread, "older run")}…`;
  });
  ask({});
}

function fill(item, run) {
  const about = [run.desktop && countSteps(run), run.kind !== "task" && run.kind, run.desktop].filter(Boolean);
  item.firstChild.title = [run.task, run.values].filter(Boolean).join("\n");
  item.firstChild.dataset.status = run.status;
  item.firstChild.replaceChildren(
    el("span.task", {}, run.task),
    el("time", {}, when(run.started)),
    el("span.values", { hidden: !run.values }, run.values),
    el("span.about", {}, el("b", {}, run.status.replace("_", " ")), about.map((part) => ` · ${part}`)),
  );
}
