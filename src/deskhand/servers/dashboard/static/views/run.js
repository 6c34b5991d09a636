// One run, live or finished: the shared viewer, with the controls around it.
import { button, el, form, icon, offer, toast } from "../dom.js";
import { clock } from "../format.js";
import { link, request, runApi, runFile, studioPage } from "../server.js";
import { localiseTimes, Viewer } from "../viewer.js";
import { Question } from "./question.js";
import { saveAsRoutine } from "./save.js";
import { LiveScreen } from "./screen.js";
import { draft } from "./start.js";
import { Takeover } from "./takeover.js";

export function show(main, id, signal) {
  let state = null;
  const order = (name, body = {}) => request(runApi(id, name), body).catch((error) => toast(error.message));
  const screen = new LiveScreen();
  const takeover = new Takeover(screen);
  const question = new Question((body) => order("answer", body), () => viewer.select(Infinity));

  // Each control, and when it is offered.
  const steerable = () => state.live && state.driven;
  const controls = [
    [button("", "pause", "Pause", () => order("pause")), () => steerable() && state.status !== "paused" && !state.pausing],
    [button(".primary", "play", "Resume", () => order("resume")), () => steerable() && state.status === "paused" && !state.held],
    [button("", "pointer", "Take over", () => link.send({ type: "take_over" })), () => steerable() && !state.held],
    [button(".primary", "play", "Hand back", () => link.send({ type: "hand_back" })), () => steerable() && state.held],
    [button(".primary", "pencil", "Mend", () => (location.hash = studioPage(state.mendable, id))), () => state.mendable],
    [button(".danger", "stop", "Stop", () => order("stop")), () => state.live],
    [button("", "routine", "Save as routine", () => saveAsRoutine(state)), () => state.status === "succeeded" && state.kind !== "routine"],
    [button("", "repeat", "Run again", () => runAgain(state)), () => !state.live && (state.kind === "task" || state.routine)],
    [el("a.button", { href: runFile(id, "report.html"), download: `${id}.html` }, icon("download"), "Report"), () => !state.live],
  ];
  const summary = el("div.summary");
  const actions = el("div.actions", { role: "group", ariaLabel: "Controls" }, controls.map(([control]) => control));
  const rows = el("ol.rows", { ariaLabel: "Steps" });
  const correction = correctionForm(id);
  const elsewhere = el("p.hint");
  const trouble = el("p.notice.urgent", { role: "alert" });
  const root = el("section.viewer", {}, el("div.side", {}, trouble, question.element, takeover.element, rows, correction, elsewhere));
  const page = el("div.run", { hidden: true }, el("header", {}, summary, actions), root);
  const viewer = new Viewer(root, (name) => runFile(id, name));
  main.append(page);

  function tick() {
    if (state?.live) summary.querySelector(".clock").textContent = clock(Date.now() / 1000 - state.started);
  }

  function update(next) {
    if (next.id !== id) return;
    const [before, focused] = [state, document.activeElement];
    state = next;
    if (!page.isConnected) main.replaceChildren(page);
    page.hidden = false;
    // The only markup that comes from the server. Its template escapes all text, and is the one in report.html.
    if (state.summary !== before?.summary) {
      summary.innerHTML = state.summary;
      localiseTimes(summary);
    }
    while (rows.children.length > state.start) rows.lastElementChild.remove();
    rows.insertAdjacentHTML("beforeend", state.rows);

    const isHeld = state.held === "here" && state.live;
    if (!isHeld) takeover.hold(false);
    offer(controls);
    trouble.hidden = !state.live || !(state.trouble || state.pausing);
    trouble.className = `notice urgent ${state.trouble ? "bad" : "warn"}`;
    trouble.textContent = state.trouble
      ? `The desktop is not answering, so this picture is out of date. ${state.trouble}`
      : "Pausing once the action in progress is over. Stop ends it at once.";
    correction.hidden = !steerable() || state.kind !== "task";
    elsewhere.hidden = !state.live || (state.driven && state.held !== "elsewhere");
    elsewhere.textContent = state.held
      ? "Another page has taken over this desktop."
      : "Another process drives this run, or it is one of a batch of rows. From here you can follow its steps, answer its questions and stop it.";
    question.show(state.question, focused.matches("body, main, .row.now"));
    if (!steerable()) viewer.live = null;
    viewer.update();
    if (state.held === "here" && before?.held !== "here") viewer.select(Infinity);
    // A keyboard user must not be thrown back to the top when what they were on goes away.
    if (!focused.checkVisibility() && !document.querySelector("dialog") && document.activeElement !== question.element) {
      const heir = actions.contains(focused) ? ":not([hidden])" : "[aria-current]";
      (actions.contains(focused) ? actions : rows).querySelector(`:scope > ${heir}`)?.focus({ preventScroll: true });
    }
    takeover.hold(isHeld, state.blocked);
    tick();
  }

  async function paint(data) {
    if (!state) return; // of the run that was watched before
    await screen.draw(data);
    if (!steerable() || screen.canvas.isConnected) return;
    viewer.live = screen.canvas;
    if (state.held === "here") screen.canvas.focus({ preventScroll: true });
  }

  function explainLoss(lost) {
    if (lost.id !== id) return;
    const back = el("a.button", { href: "#/" }, "Go to the overview");
    main.replaceChildren(el("div.page", {}, el("div.empty", {}, el("h1", {}, "This run cannot be shown"), el("p", {}, lost.error), back)));
  }

  link.on("run", update, signal);
  link.on("frame", paint, signal);
  link.on("lost", explainLoss, signal);
  link.on("offline", () => takeover.hold(false), signal);
  link.wish({ type: "watch", run: id });
  const timer = setInterval(() => document.body.classList.contains("offline") || tick(), 500);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    link.wish({ type: "watch", run: null });
  });
}

function correctionForm(id) {
  const input = el("input", { placeholder: "Correct the agent…", ariaLabel: "Correction", required: true, maxLength: 20000 });
  async function send() {
    await request(runApi(id, "tell"), { message: input.value });
    input.value = "";
  }
  return form("form.line", send, input, el("button", {}, "Send"));
}

function runAgain({ kind, task, desktop, approval, routine, values }) {
  Object.assign(draft, kind === "task" ? { kind, desktop, task, approval } : { kind, desktop, routine });
  if (routine) draft.values[routine] = values;
  location.hash = "#/";
}
