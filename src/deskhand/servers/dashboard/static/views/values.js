// The fields for a routine's values.
import { el, field } from "../dom.js";

/** One for each parameter, filled from `given` or else with its default. With `optional`, each may stay empty. */
export function valueFields(params, given = {}, optional = false) {
  return params.map(({ name, default: usual, secret, choices, about }) => {
    const value = Object.hasOwn(given, name) ? given[name] : ((!optional && usual) || "");
    const common = { name, required: usual === null && !optional, title: about };
    if (!choices.length) return field(name, el("input", { ...common, value, type: secret ? "password" : "text", autocomplete: "off" }));
    const options = [...new Set([...(usual && !optional ? [] : [""]), ...choices, value])];
    return field(name, el("select", common, options.map((each) => new Option(each, each, false, each === value))));
  });
}

/** The values of the fields within `root` that `selector` matches. */
export function valuesIn(root, selector = "[name]") {
  return Object.fromEntries([...root.querySelectorAll(selector)].map(({ name, value }) => [name, value]));
}

export const NOT_SECRET = "[name]:not([type=password])";
