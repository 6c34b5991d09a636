// The fleet: its workers and desktops, its queue, and whatever waits for a person. `#/fleet/ID` shows one submit.
import { badge, el, icon, progress, reconcile, toast } from "../dom.js";
import { clock, count, when } from "../format.js";
import { keyed, request, runPage } from "../server.js";
import { Question } from "./question.js";

export const menu = { label: "Fleet", icon: "screens" };

const BEAT = 1000;
const FILTERS = {
  "": "All", queued: "Queued", running: "Running", succeeded: "Succeeded", repaired: "Repaired", problems: "Problems",
  unknown: "Unknown", cancelled: "Cancelled",
};
const api = (id, order) => `/api/fleet/${encodeURIComponent(id)}/${order}`;
const number = (value) => value.toLocaleString("en");

export function show(main, id, signal) {
  const view = { state: "", pages: [], earlier: null, asked: 0 };
  const problem = el("p.notice.bad", { role: "alert", hidden: true });
  const [tiles, questions, workers, tasks] = [el("dl.tiles"), el("ul.questions"), el("ul.workers"), el("ul.queue.card")];
  const none = el("p.hint", {}, "No tasks to show.");
  const turn = (label, change) => el("button", { onclick: () => refresh(change()) }, label);
  const newer = turn("Newer", () => view.pages.pop());
  const older = turn("Older", () => view.pages.push(view.earlier));
  const filters = Object.entries(FILTERS).map(([state, label]) =>
    Object.assign(turn(label, () => Object.assign(view, { state, pages: [] })), { value: state }),
  );
  const search = el("input", { type: "search", placeholder: "Search values and results", ariaLabel: "Search tasks", maxLength: 200 });
  search.oninput = () => refresh((view.pages = []));
  const submits = el("ul.submits.card");
  const staff = el("section", { hidden: Boolean(id) }, el("h2", {}, "Workers"), workers);
  const content = el(
    "div.content", { hidden: true }, tiles, questions,
    el("section", {}, el("h2", {}, id ? "Submit" : "Submits"), submits), staff,
    el("section", {},
      el("header", {}, el("h2", {}, "Tasks"), search, el("div.switch", { role: "group", ariaLabel: "Which tasks" }, filters)),
      tasks, none, el("div.actions", {}, newer, older),
    ),
  );
  const unused = el(
    "div.empty", { hidden: true }, icon("screens"), el("h3", {}, "No fleet yet"),
    el("p", {}, "Queue work with ", el("code", {}, "deskhand fleet submit"), ", or set ",
      el("code", {}, "DESKHAND_DATABASE_URL"), " to see your team's."),
  );
  const title = el("h1", {}, id ? [el("a", { href: "#/fleet" }, "Fleet"), ` / ${id}`] : "Fleet");
  main.append(el("div.page.fleet", {}, el("header", {}, title), problem, unused, content));

  function draw(page) {
    unused.hidden = !page.unused;
    content.hidden = Boolean(page.unused);
    if (page.unused) return;
    const { queued, running, waiting, finished, statuses } = page.counts;
    const { succeeded = 0, unknown = 0, cancelled = 0 } = statuses;
    const tile = (name, value, tone) => el(`div.card${value && tone ? tone : ""}`, {}, el("dt", {}, name), el("dd", {}, number(value)));
    tiles.replaceChildren(
      tile("Total", queued + running + waiting + finished), tile("Queued", queued), tile("Running", running), tile("Waiting for you", waiting, ".warn"),
      tile("Succeeded", succeeded), tile("Unknown", unknown, ".bad"),
      tile("Other problems", finished - succeeded - unknown - cancelled, ".bad"), tile("Cancelled", cancelled),
    );
    submits.parentElement.hidden = !page.submits.length;
    submits.classList.toggle("one", Boolean(id));
    reconcile(submits, page.submits, createSubmit, fillSubmit);
    questions.hidden = !page.waiting.length;
    // A question that moves up under the pointer is drawn anew, so that for a moment it takes no answer.
    if ([...questions.children].some((item, place) => item.dataset.id !== page.waiting[place]?.id)) questions.replaceChildren();
    reconcile(questions, page.waiting, createQuestion, fillQuestion);
    const byWorker = page.workers.map(({ name, state, seconds_since_seen }) => ({
      id: name, state, silence: state === "silent" && clock(seconds_since_seen),
      desktops: page.desktops.filter((desktop) => desktop.worker === name),
    }));
    reconcile(workers, byWorker.length ? byWorker : [{ id: "" }], () => el("li"), fillWorker);
    reconcile(tasks, page.tasks.toReversed(), createTask, fillTask);
    tasks.hidden = !(none.hidden = page.tasks.length > 0);
    for (const button of filters) button.ariaPressed = button.value === view.state;
    view.earlier = page.earlier;
    [newer.hidden, older.hidden] = [!view.pages.length, !page.earlier];
  }

  async function refresh() {
    const asked = ++view.asked;
    const query = new URLSearchParams({ id, state: view.state, search: search.value, before: view.pages.at(-1) ?? "" });
    const page = await request(`/api/fleet?${query}`).catch((error) => error);
    if (asked !== view.asked) return;
    problem.hidden = !(page instanceof Error);
    content.classList.toggle("stale", !problem.hidden);
    if (problem.hidden) draw(page);
    else if (problem.textContent !== page.message) problem.textContent = page.message;
  }

  (async () => {
    while (!signal.aborted) {
      if (!document.hidden) await refresh();
      await new Promise((resolve) => setTimeout(resolve, BEAT));
    }
  })();
}

const order = (id, what, body) => request(api(id, what), body).catch((error) => toast(error.message));

function cancelButton(id, label, question) {
  // Rows move as work goes on, so a click may land on another than was meant.
  return el("button.danger", { onclick: () => confirm(question) && order(id, "cancel", {}) }, label);
}

function createQuestion({ id }) {
  const question = new Question((reply) => order(id, "answer", reply), null);
  const screen = el("a", { target: "_blank", title: "Open at full size" }, el("img", { alt: "The screen, with the action marked" }));
  return Object.assign(el("li.card", {}, screen, el("div", {}, el("p.hint"), question.element)), { question });
}

function fillQuestion(item, { id, desktop, title, question }) {
  const screen = item.firstChild;
  screen.hidden = !question.picture;
  if (question.picture) screen.href = screen.firstChild.src = keyed(`${api(id, "screen")}?request=${encodeURIComponent(question.id)}`);
  const withheld = question.picture ? "" : " The screen is not shown here, as it may hold a secret.";
  item.querySelector(".hint").textContent = `${id} on ${desktop}: ${title}${withheld}`;
  item.question.show(question);
}

function fillWorker(item, { id, state, silence, desktops }) {
  item.className = id ? "card" : "";
  if (!id) return item.replaceChildren(el("p.notice.warn", {}, "No worker has a desktop. Start one with ", el("code", {}, "deskhand fleet worker")));
  const chip = ({ name, pool, task, trouble }) => {
    const status = trouble ? "trouble" : task ? "running" : "idle";
    return el("li.badge", { "data-status": status, title: [status, task, pool && `pool ${pool}`].filter(Boolean).join(" · ") }, name);
  };
  const busy = desktops.filter((desktop) => desktop.task).length;
  const parts = [
    el("header", {}, el("h3", {}, id), badge(state), el("small", {}, `${count(desktops.length, "desktop")}, ${number(busy)} busy`)),
    el("ul.chips", {}, desktops.map(chip)),
    ...desktops.filter((desktop) => desktop.trouble).map(({ name, trouble }) => el("p.notice.bad", {}, el("b", {}, name), trouble)),
    silence && el("p.notice.bad", {}, `Silent for ${silence}. Start it again, or run `, el("code", {}, `deskhand fleet handover ${id}`)),
  ];
  item.replaceChildren(...parts.filter(Boolean));
}

function createSubmit({ id }) {
  return el("li", {}, el("div.text"), cancelButton(id, "Cancel all", `Cancel everything of ${id} that has not finished?`));
}

function fillSubmit(item, { id, title, submitted, counts: { queued, running, waiting, finished, statuses } }) {
  const total = queued + running + waiting + finished;
  const tally = Object.entries({ ...statuses, running, waiting, queued }).filter(([, some]) => some);
  item.firstChild.replaceChildren(
    el("h3", { title }, el("a", { href: `#/fleet/${encodeURIComponent(id)}` }, title)),
    progress(Object.entries(statuses), total),
    el("small", {}, `${number(finished)} of ${number(total)} finished: ${tally.map(([word, some]) => `${number(some)} ${word}`).join(", ")} · ${id} · ${when(submitted)}`),
  );
  item.lastChild.hidden = finished === total;
}

function createTask({ id }) {
  return el("li", {}, el("div"), el("div.text"), cancelButton(id, "Cancel", `Cancel ${id}?`));
}

function fillTask(item, { id, batch, desktop, pool, state, title, params, result, worker, run_dir, run, has_run }) {
  const pairs = (values) => Object.entries(values ?? {}).map(([name, value]) => `${name}: ${value}`).join(" · ");
  const where = desktop ?? `pool ${pool}`;
  const outcome = result && (result.error ?? result.outcome ?? result.answer);
  const parts = [
    el("h3", { title }, title, el("span", {}, pairs(params))),
    outcome && el(result.error && result.status !== "cancelled" ? "p.bad" : "p.plain", {}, outcome),
    el("small", {}, el("a", { href: `#/fleet/${encodeURIComponent(batch)}` }, id), ` · ${where}`,
      result?.verified && " · checked", run_dir && " · ",
      run_dir && (has_run ? el("a", { href: runPage(run) }, "Open the run") : `on the machine of ${worker}: ${run_dir}`)),
  ];
  item.children[0].replaceChildren(
    badge(result?.status ?? state),
    result?.repair ? el("span.badge.warn", { title: `A model repaired a step. Review ${result.repair}` }, "repaired") : "",
  );
  item.children[1].replaceChildren(...parts.filter(Boolean));
  item.children[2].hidden = state === "finished";
}
