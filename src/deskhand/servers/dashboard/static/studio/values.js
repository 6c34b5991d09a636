// The values that the routine is tried with. They stay in this page's memory.
import { ask, button, el, field } from "../dom.js";
import { NOT_SECRET, valueFields, valuesIn } from "../views/values.js";
import { same } from "./routine.js";

const entered = new Map();

export class Values {
  #params = el("div.fields");
  #secrets = el("div.fields");
  #drawn = null;

  constructor(routine) {
    const hint = el("p.hint", {}, "The routine is tried with these, which are not saved. A step uses one as ", el("code", {}, "{{name}}"), ".");
    const add = button(".quiet", "plus", "Add a parameter", () => declare(routine));
    this.element = el("div.values.card", {}, this.#params, this.#secrets, hint, add);
    const given = entered.get(routine.file) ?? entered.set(routine.file, {}).get(routine.file);
    this.#params.oninput = ({ target }) => {
      if (target.type !== "password") given[target.name] = target.value;
      routine.select(routine.selected); // the matches depend on them
    };
    let mending = null;
    routine.watch(({ values, mend }) => {
      const isNewHalt = mend && mend.run !== mending;
      mending = mend?.run;
      if (isNewHalt) Object.assign(given, mend.values);
      if (this.#drawn && (!values || (same(values, this.#drawn) && !isNewHalt))) return;
      const { params, secrets } = (this.#drawn = values ?? { params: [], secrets: [] });
      const [typed, hidden] = [valuesIn(this.#params, "[type=password]"), valuesIn(this.#secrets)];
      const open = Object.entries(given).filter(([name]) => !params.some((each) => each.name === name && each.secret));
      this.#params.replaceChildren(...valueFields(params, { ...Object.fromEntries(open), ...typed }));
      this.#secrets.replaceChildren(...secrets.map((name) => secretField(name, hidden[name])));
    });
  }

  /** The first field that has no value. */
  get empty() {
    return this.element.querySelector("[name]:invalid, [type=password]:placeholder-shown");
  }

  /** A field for each secret, filled in as this tab's is. */
  secretFields() {
    return Object.entries(valuesIn(this.#secrets)).map((pair) => secretField(...pair));
  }

  get open() {
    return valuesIn(this.#params, NOT_SECRET);
  }

  /** A required value that is empty is left out, so that the routine asks for it and types no blank. */
  get forPlaying() {
    return { values: valuesIn(this.#params, "[name]:valid"), secrets: valuesIn(this.#secrets) };
  }
}

function secretField(name, value = "") {
  const input = el("input", { name, value, type: "password", autocomplete: "off", placeholder: "From the environment or keyring" });
  return field(`Secret ${name}`, input);
}

function declare(routine) {
  const [name, usual] = [el("input", { required: true, maxLength: 100 }), el("input")];
  const add = () => routine.edit("declare", { name: name.value.trim(), default: usual.value });
  ask("Add a parameter", "Add", add, field("Name", name), field("Default (optional)", usual));
}
