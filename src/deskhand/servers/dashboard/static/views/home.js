// The overview: what is going on now, and a way to start something.
import { badge, el, icon, reconcile } from "../dom.js";
import { countSteps } from "../format.js";
import { latest } from "../history.js";
import { link, runFile, runPage } from "../server.js";
import { startForm } from "./start.js";

export const menu = { label: "Overview", icon: "home" };

export function show(main, _argument, signal) {
  const cards = el("ul.cards");
  const hint = el("p");
  const empty = el("div.empty", { hidden: true }, icon("screens"), el("h3", {}, "Nothing is running"), hint);
  const tiles = el("dl.tiles");
  const section = (title, ...parts) => el("section", {}, el("h2", {}, title), ...parts);
  const lastDay = section("The last 24 hours", tiles);
  main.append(el("div.page", {}, el("h1", {}, "Overview"), startForm(), section("Live", cards, empty), lastDay));

  const update = ({ live, total, day }) => {
    lastDay.hidden = !day.runs;
    tiles.replaceChildren(
      tile("Runs", day.runs.toLocaleString("en")),
      tile("Succeeded", day.succeeded.toLocaleString("en"), `${day.checked} checked`),
      tile("Problems", day.problems.toLocaleString("en"), "", day.problems ? ".bad" : ""),
      tile("Tokens", day.tokens.toLocaleString("en", { notation: "compact" })),
      day.cost === null ? tile("Cost", "unknown") : tile("Cost", `$${day.cost.toFixed(2)}`, day.unpriced && `+ ${day.unpriced} unknown`),
    );
    const needsPerson = (run) => Number(run.status === "waiting");
    reconcile(cards, live.toSorted((a, b) => needsPerson(b) - needsPerson(a)), create, fill);
    empty.hidden = live.length > 0;
    hint.replaceChildren(
      total ? "Start a run above, or with " : "There have been no runs in this folder. Start one above, or try ",
      el("code", {}, total ? "deskhand run" : "deskhand demo"),
      " in a terminal. It appears here as it begins.",
    );
  };
  link.on("list", update, signal);
  if (latest.list) update(latest.list);
}

function tile(name, value, note, tone = "") {
  return el(`div.card${tone}`, {}, el("dt", {}, name), el("dd", {}, value, note && el("small", {}, note)));
}

function create({ id }) {
  return el("li", {}, el("a.card", { href: runPage(id) }, el("div.screen", {}, el("img", { alt: "" })), el("div.text")));
}

function fill(item, run) {
  const image = item.querySelector("img");
  image.hidden = !run.frame;
  if (run.frame) image.src = runFile(run.id, run.frame);
  item.firstChild.dataset.status = run.status;
  item.querySelector(".text").replaceChildren(
    el("div.badges", {}, badge(run.status), el("small", {}, `${countSteps(run)} · ${run.desktop}`)),
    el("h3", { title: run.task }, run.task),
    el("p", { hidden: !run.waiting, title: run.waiting ?? "" }, `Wants to ${run.waiting}`),
  );
}
