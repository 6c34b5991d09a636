// A recording: its steps as they come, and then what is to become of each text that was typed.
import { button, el, field, form, guard, toast } from "../dom.js";
import { count } from "../format.js";
import { same } from "./routine.js";

const USES = { keep: "The same each time", parameter: "A parameter", secret: "A secret" };

export function recordingPanel(routine) {
  const [title, steps, hint, typed] = [el("h2"), el("ol.recorded", { ariaLabel: "Recorded steps" }), el("p"), el("div.typed")];
  const stop = button(".primary", "stop", "Stop recording", async () => {
    stop.disabled = true;
    await routine.tell("stop_recording");
    stop.disabled = false;
  });
  const keep = el("button.primary", {}, "Add the steps");
  const discard = button("", null, "Discard", () => (!steps.children.length || confirm("Discard the recording?")) && routine.tell("discard"));

  function add() {
    const choices = [...typed.children].map((each) => ({ use: each.querySelector("select").value, name: each.querySelector("input").value }));
    return routine.edit("keep", () => ({ ...routine.place, choices }), (reply) => {
      routine.select(null);
      toast([`Added ${count(reply.count, "step")}${reply.notes.length ? ". Of those:" : "."}`, ...reply.notes].join("\n"), reply.notes.length ? "warn" : "good");
    });
  }

  const element = form("form.ask.recording", add, title, steps, hint, typed, el("div.actions", {}, stop, keep, discard));
  let drawn = {};
  routine.watch(({ recording, held }) => {
    element.hidden = !recording;
    if (!recording) return (drawn = {});
    const { stopped, behind, full } = recording;
    title.textContent = stopped ? "Recorded" : held === "here" ? "Recording" : "Recording, once you choose Use again";
    element.classList.toggle("live", !stopped);
    if (!same(recording.steps, drawn.steps)) {
      steps.replaceChildren(...recording.steps.map((text) => el("li", {}, text)));
      steps.scrollTop = steps.scrollHeight;
    }
    if (!same(recording.typed, drawn.typed)) typed.replaceChildren(...recording.typed.map(choiceFor));
    if (stopped && !drawn.stopped) guard([keep, discard]);
    const idle = recording.steps.length ? "" : stopped ? "Nothing was done that had an effect." : "Do the job on the screen. Its steps appear here.";
    hint.textContent = full ? "The recording is full. Stop it, and record the rest apart." : behind ? "Reading the screen…" : idle;
    [stop.hidden, keep.hidden, drawn] = [stopped, !stopped || !recording.steps.length, recording];
  });
  return element;
}

function choiceFor({ text, caption, name }) {
  const what = `${text === null ? "Something hidden" : `"${text}"`}${caption ? ` in ${caption}` : ""}`;
  const use = el("select", {}, Object.entries(USES).map(([key, label]) => new Option(label, key)));
  const input = el("input", { value: name, required: true, maxLength: 100, ariaLabel: `The name for ${what}`, autocomplete: "off" });
  const warning = el("p.notice.warn", {}, "The screen hid this text. Unless it is a secret, it will stand in the file.");
  use.onchange = () => {
    input.hidden = input.disabled = use.value === "keep";
    input.value = use.value === "secret" ? input.value.toUpperCase() : input.value.toLowerCase();
    warning.hidden = text !== null || use.value === "secret";
  };
  use.value = text === null ? "secret" : caption ? "parameter" : "keep";
  use.onchange();
  return el("div", {}, field(what, use), input, warning);
}
