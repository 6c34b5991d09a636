// The selected step's keys, as a form. The server says which keys each command has.
import { button, el, field } from "../dom.js";
import { same } from "./routine.js";

const GROUPS = { target: "Target", to: "To", expect: "Then expect", when: "When", until: "Until" };
/** Shown even while they are empty. */
const USUAL = {
  step: ["text", "gone", "option", "path", "into", "key", "keys", "seconds", "amount", "routine", "outcome", "in", "as", "max"],
  target: ["text", "label"],
  expect: ["text"],
  condition: ["text", "gone", "value", "equals"],
};
const isMapping = (value) => value?.constructor === Object;

export function stepForm(routine, stage, play) {
  const title = el("h2");
  const body = el("div.keys");
  const more = button(".quiet", null, "All keys", () => (more.ariaPressed = body.classList.toggle("all")));
  const alone = button("", "play", "Try this step", () => play({ path: routine.selected, alone: true }));
  const onward = button("", null, "Play from here", () => play({ path: routine.selected }));
  const element = el("section.card.step-form", { hidden: true }, el("header", {}, title, more), el("div.actions", {}, alone, onward), body);
  let [shape, controls] = [null, []];

  /** The group that a key is in, as a mapping, though the file may have only the value of its usual key. */
  function group({ keys, bare }, data) {
    const value = keys.length > 1 ? data[keys[0]] : data;
    return isMapping(value) ? value : value == null ? {} : { [bare]: value };
  }

  function withEdit(control, data) {
    const [key, value] = [control.keys.at(-1), read(control)];
    const changed = Object.fromEntries(Object.entries({ ...group(control, data), [key]: value }).filter(([, each]) => each !== null));
    return control.keys.length > 1 ? { ...data, [control.keys[0]]: Object.keys(changed).length ? changed : null } : changed;
  }

  function commit(control, { path, command }) {
    const isChanged = control.isEdited && control.value !== control.written;
    control.isEdited = false;
    if (!isChanged) return;
    control.written = control.value;
    const edited = { keys: control.keys, bare: control.bare, form: control.form, value: control.value };
    routine.tryEdit("change", () => {
      const { data } = routine.steps.find((step) => same(step.path, path) && step.command === command) ?? {};
      const [outer] = control.keys;
      if (!data) return null;
      const isShort = control.keys.length > 1 && data[outer] != null && !isMapping(data[outer]);
      return isShort ? { path, keys: [outer], value: withEdit(edited, data)[outer] } : { path, keys: control.keys, value: read(edited) };
    });
  }

  function build({ path, command }) {
    const { fields = [], bare } = routine.forms.commands[command] ?? {};
    const make = (keys, { key, form, about }, usual, short) => {
      const options = { flag: ["", "true", "false"], kind: ["", ...routine.forms.kinds] }[form];
      const control = options ? el("select", {}, options.map((each) => new Option(each, each))) : el("textarea", { rows: 1, spellcheck: false });
      const made = { keys, form, bare: short, usual: usual.includes(key), control, isEdited: false, get value() { return control.value; } };
      control.ariaLabel = keys.length > 1 ? `${GROUPS[keys[0]]}: ${key}` : key;
      control.title = about;
      control.oninput = () => {
        made.isEdited = true;
        stage.preview(withEdit(made, routine.step.data));
      };
      control.onchange = control.onblur = () => commit(made, { path, command });
      control.onkeydown = (event) => {
        if (event.key !== "Enter" || event.shiftKey || options) return;
        event.preventDefault();
        control.onchange();
      };
      controls.push(made);
      return field(key, control);
    };
    const nested = fields.filter(({ form }) => form in USUAL).map(({ key, form }) => {
      const inner = routine.forms[form].filter((each) => !(each.form in USUAL));
      const usual = key === "target" && bare === "label" ? ["label", "row"] : USUAL[form];
      const made = inner.map((each) => make([key, each.key], each, usual, key === "target" ? bare : "text"));
      return el("fieldset", { name: key }, el("legend", {}, GROUPS[key]), el("div.fields", {}, made));
    });
    const own = el("div.fields", {}, fields.filter(({ form }) => !(form in USUAL)).map((each) => make([each.key], each, USUAL.step)));
    body.replaceChildren(...nested.filter(({ name }) => name !== "expect"), own, ...nested.filter(({ name }) => name === "expect"));
  }

  routine.watch((state) => {
    const { step } = routine;
    element.hidden = !step || Boolean(state.recording);
    if (!same([step?.path, step?.command], shape)) {
      for (const each of controls) each.isEdited = false; // its path may now be another step's
      [shape, controls] = [[step?.path, step?.command], []];
      if (step) build(step);
    }
    if (!step) return stage.preview(null);
    title.textContent = `${step.section === "steps" ? "Step" : `${step.section[0].toUpperCase()}${step.section.slice(1)} step`} ${step.number}: ${step.command}`;
    for (const each of controls) {
      const value = written(each, isMapping(step.data) ? group(each, step.data)[each.keys.at(-1)] : null);
      // Only a change in the routine is put in, so that what has been typed stays while its edit is on the way.
      if (!each.isEdited && each.stored !== value) each.control.value = each.written = value;
      each.stored = value;
      each.control.parentElement.classList.toggle("rare", !each.usual && !each.control.value);
    }
    const edited = controls.find((each) => each.isEdited);
    stage.preview(isMapping(step.data) ? (edited ? withEdit(edited, step.data) : step.data) : null);
    alone.disabled = onward.disabled = !state.desktop || !state.values || routine.isPlaying;
    onward.hidden = step.section !== "steps" || Boolean(step.parent);
  });
  routine.addEventListener("added", () => {
    const wanted = { type: "text", select: "option", if: "when,text", repeat: "until,text" }[routine.step?.command];
    const { control } = controls.find(({ keys }) => String(keys) === wanted) ?? {};
    control?.focus();
    control?.select();
  });
  return element;
}

/** A key's value from its field. Null takes the key out. */
function read({ keys, form, value }) {
  if (!value) return String(keys) === "text" && form === "text" ? "" : null;
  if (form === "flag") return value === "true";
  if (form === "phrases" && value.trim().includes("\n")) return value.split("\n").filter((line) => line.trim());
  return ["count", "seconds", "number"].includes(form) && Number.isFinite(Number(value)) ? Number(value) : value;
}

function written({ form }, value) {
  if (value == null) return "";
  if (form === "flag") return String(/^(true|yes|on)$/i.test(value));
  return Array.isArray(value) ? value.join({ phrases: "\n", menu: " > " }[form] ?? "+") : String(value);
}
