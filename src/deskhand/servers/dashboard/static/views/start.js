// The form that starts a task or a routine.
import { el, field, form, icon } from "../dom.js";
import { request, runPage } from "../server.js";
import { NOT_SECRET, valueFields, valuesIn } from "./values.js";

const ASKING = { always: "Before every action", auto: "Before risky actions", never: "Never" };

/** What the form opens with. It outlives the form and a reload, so nothing that was chosen reverts. */
export const draft = { kind: "task", task: "", desktop: "", approval: "", routine: "", values: {} };
Object.assign(draft, JSON.parse(sessionStorage.draft ?? "{}"));
addEventListener("pagehide", () => (sessionStorage.draft = JSON.stringify(draft)));

export function startForm() {
  const task = el("textarea", { rows: 3, maxLength: 20000, required: true, value: draft.task });
  task.placeholder = "Open the text editor, write today's date and save it as notes.txt";
  const [desktop, approval, routine] = [0, 1, 2].map(() => el("select", { required: true }));
  const values = el("div.fields");
  const [about, model] = [el("p.hint"), el("p.hint")];
  const parts = {
    task: el("fieldset", {}, field("What should be done?", task), model),
    routine: el("fieldset", {}, field("Routine", routine), about, values),
  };
  const asking = field("Ask me", approval);
  const start = el("button.primary", {}, icon("play"), "Start");
  const kinds = Object.keys(parts).map((kind) =>
    el("button", { type: "button", value: kind, onclick: () => choose(kind) }, kind === "task" ? "Task" : "Routine"),
  );
  let routines = { routines: [], folder: "" };

  function choose(kind) {
    draft.kind = kind;
    for (const [name, part] of Object.entries(parts)) part.hidden = part.disabled = name !== kind;
    for (const button of kinds) button.ariaPressed = button.value === kind;
    asking.hidden = approval.disabled = kind !== "task";
    start.disabled = kind === "routine" && !routines.routines.length;
  }

  function showRoutine() {
    const chosen = routines.routines.find(({ file }) => file === routine.value);
    const none = `There are no routines in ${routines.folder}. Record one in the Studio, or open a run that succeeded and choose "Save as routine".`;
    routine.parentElement.hidden = !chosen;
    about.textContent = chosen ? (chosen.error ?? chosen.about) : none;
    about.className = chosen?.error ? "notice bad" : "hint";
    values.replaceChildren(...valueFields(chosen?.fields ?? [], draft.values[routine.value]));
  }

  async function submit() {
    const { id } = await (draft.kind === "task"
      ? request("/api/runs", { task: task.value, desktop: desktop.value, approval: approval.value })
      : request("/api/routines/play", { file: routine.value, params: valuesIn(values), desktop: desktop.value }));
    draft.task = "";
    location.hash = runPage(id);
  }

  async function load() {
    const [choices, found] = await Promise.all([request("/api/choices"), request("/api/routines")]);
    routines = found;
    model.textContent = `Model: ${choices.model}`;
    offerChoices(desktop, choices.desktops, draft.desktop, (name) => name);
    offerChoices(approval, choices.approvals, draft.approval, (mode) => ASKING[mode]);
    routine.append(...found.routines.map(({ file }) => new Option(file, file, false, file === draft.routine)));
    showRoutine();
    choose(draft.kind);
  }

  const made = form(
    "form.card.start",
    submit,
    el("header", {}, el("h2", {}, "New run"), el("div.switch", { role: "group", ariaLabel: "Kind of run" }, kinds)),
    Object.values(parts),
    el("footer", {}, field("Desktop", desktop), asking, start),
  );
  for (const [name, control] of Object.entries({ task, desktop, approval, routine })) control.oninput = () => (draft[name] = control.value);
  values.oninput = () => (draft.values[routine.value] = valuesIn(values, NOT_SECRET));
  routine.onchange = showRoutine;
  task.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) made.requestSubmit();
  };
  choose(draft.kind);
  load().catch((error) => Object.assign(made.lastChild, { textContent: error.message, hidden: false }));
  return made;
}

/** What an earlier run had may not be on offer here, and another must not take its place unnoticed. */
function offerChoices(select, choices, chosen, label) {
  if (chosen && !choices.includes(chosen)) select.append(new Option("Choose one…", ""));
  select.append(...choices.map((each) => new Option(label(each), each, false, each === chosen)));
}
