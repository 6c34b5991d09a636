// The editor of one routine: its desktop on one side, its steps on the other.
import { ask, button, el, field, modal, toast } from "../dom.js";
import { link, request, studioPage } from "../server.js";
import { mendPanel } from "./mend.js";
import { playbackPanel, playRows } from "./playback.js";
import { recordingPanel } from "./recording.js";
import { OpenRoutine } from "./routine.js";
import { Stage } from "./stage.js";
import { stepForm } from "./step.js";
import { stepTree } from "./tree.js";
import { Values } from "./values.js";

export async function showEditor(main, file, signal, run) {
  const [{ forms }, { desktops }] = await Promise.all([request("/api/studio", { name: file }), request("/api/choices")]);
  const routine = new OpenRoutine(file, forms, signal);
  if (run) {
    history.replaceState(null, "", studioPage(file));
    await routine.tell("mend", { name: run });
  }
  if (signal.aborted) return;
  const values = new Values(routine);
  const stage = new Stage(routine, values, desktops);
  const play = (more) =>
    routine.edit("play", () => ({ ...values.forPlaying, ...more })).catch(({ message }) => {
      if (!values.empty || !message.includes(values.empty.name)) return toast(message);
      toast(`Give ${values.empty.name} a value, and play again.`, "warn");
      showView("Values");
      values.empty.focus();
    });

  const undo = button(".quiet.repeats", "undo", "", () => routine.tryEdit("undo"), "Undo (Ctrl+Z)");
  const redo = button(".quiet.repeats", "redo", "", () => routine.tryEdit("redo"), "Redo (Ctrl+Shift+Z)");
  const saving = button(".primary", null, "Save", () => save(routine), "Save (Ctrl+S)");
  const playing = [button("", "play", "Play", () => play()), button("", "table", "Play rows…", () => playRows(routine, values))];
  const mark = el("span.badge", { role: "status" });
  const header = el("header", {},
    el("h1", {}, el("a", { href: studioPage() }, "Studio"), ` / ${file}`), mark,
    el("div.actions", {}, undo, redo, playing, saving, button(".quiet", null, "Close", () => close(routine))),
  );

  const [tree, step, text] = [stepTree(routine), stepForm(routine, stage, play), textView(routine)];
  const problem = el("p.notice.bad");
  const views = { Steps: el("div.steps", {}, tree, step), Values: values.element, Text: text };
  const tabs = Object.keys(views).map((name) => button("", null, name, () => showView(name)));
  function showView(chosen) {
    for (const [name, view] of Object.entries(views)) view.hidden = name !== chosen;
    for (const tab of tabs) tab.ariaPressed = tab.textContent === chosen;
  }
  const panels = [mendPanel(routine, stage), recordingPanel(routine), stage.takeover.element, playbackPanel(routine)];
  const editing = el("div.editing", {}, el("div.switch", { role: "group", ariaLabel: "Show as" }, tabs), problem, Object.values(views));
  const side = el("div.side", {}, panels, editing);
  const page = el("div.editor", { hidden: true }, header, stage.element, side);
  showView("Steps");
  main.append(page);

  routine.watch((state) => {
    page.hidden = false;
    [undo.disabled, redo.disabled] = [!state.can_undo, !state.can_redo];
    for (const each of playing) each.disabled = !state.desktop || !state.values || routine.isPlaying || Boolean(state.recording);
    Object.assign(mark, { textContent: state.changed ? "unsaved changes" : "saved", hidden: !state.changed && !state.values });
    mark.classList.toggle("warn", state.changed);
    problem.textContent = state.problem;
    problem.hidden = !state.problem || (state.sections.length > 0 && !routine.steps.length) || routine.steps.some((each) => each.problem);
  });
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.target.closest("canvas.held, dialog")) return;
    const key = event.key.toLowerCase();
    if (key === "s") {
      event.target.dispatchEvent(new Event("change", { bubbles: true })); // what is being typed is saved too
      save(routine);
    } else if ((key === "z" || key === "y") && !event.target.matches("input, textarea")) {
      routine.tryEdit(key === "y" || event.shiftKey ? "redo" : "undo");
    } else return;
    event.preventDefault();
  }, { signal });
  // Opening it again takes in what another program has saved meanwhile, unless there are changes here.
  addEventListener("focus", () => request("/api/studio", { name: file }).catch(() => {}), { signal });
  link.on("lost", ({ id }) => id === file && (location.hash = studioPage()), signal);
  link.wish({ type: "watch", routine: file });
  signal.addEventListener("abort", () => link.wish({ type: "watch", run: null }));
}

function textView(routine) {
  const area = el("textarea.source", { ariaLabel: "The routine's text", spellcheck: false, wrap: "off" });
  let base = null; // the text that the person began to change
  area.oninput = () => (base ??= routine.state.text);
  area.onchange = () => {
    if (base === null) return;
    const [text, began] = [area.value, base];
    base = null;
    const overwrites = () => routine.state.text !== began && !confirm("The routine was changed in another page. Replace that change?");
    routine.tryEdit("text", () => !overwrites() && { text });
  };
  routine.watch(({ text }) => base === null && area.shows !== text && (area.value = area.shows = text));
  return area;
}

function save(routine) {
  routine.edit("save").catch((error) => (error.status === 409 ? resolveConflict(routine, error.message) : toast(error.message)));
}

function resolveConflict(routine, message) {
  const then = (action) => () => {
    dialog.close();
    action();
  };
  const name = el("input", { required: true, maxLength: 60, value: `${routine.file.replace(/\.\w+$/, "")}-copy` });
  const copy = async () => (location.hash = studioPage((await routine.ask("copy", { name: name.value })).file));
  const dialog = modal("Not saved", el("div", {},
    el("h2", {}, "Not saved"), el("p", {}, message), el("p.hint", {}, "If you load the file, Undo brings your text back."),
    el("footer", {},
      button("", null, "Cancel", () => dialog.close()),
      button("", null, "Load the file", then(() => routine.tell("reload"))),
      button(".primary", null, "Save a copy…", then(() => ask("Save a copy", "Save", copy, field("Name", name)))),
    ),
  ));
}

function close(routine) {
  const { changed, recording, desktop } = routine.state;
  const lost = [changed && "its unsaved changes", recording && "the recording", desktop === "sandbox" && "its sandbox", routine.isPlaying && "what is playing"];
  if (!lost.some(Boolean) || confirm(`Close ${routine.file}, and end ${lost.filter(Boolean).join(" and ")}?`)) routine.tell("close");
}
