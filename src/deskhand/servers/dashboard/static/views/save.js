// The dialog that turns a run into a routine.
import { ask, button, el, field } from "../dom.js";
import { request, studioPage } from "../server.js";
import { draft } from "./start.js";

export function saveAsRoutine(run) {
  const words = run.task.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["routine"];
  const name = el("input", { value: words.slice(0, 5).join("-").slice(0, 60), required: true, maxLength: 60 });
  const params = el("textarea", { rows: 3, placeholder: "customer=Ada Lovelace" });

  async function save(dialog) {
    const pairs = params.value.split("\n").filter((line) => line.trim()).map((line) => line.match(/^([^=]+)=(.*)$/));
    if (pairs.includes(null)) throw new Error("Write each parameter on a line of its own, as name=value.");
    const given = Object.fromEntries(pairs.map(([, key, value]) => [key.trim(), value.trim()]));
    const saved = await request("/api/routines", { run: run.id, name: name.value, params: given });
    Object.assign(draft, { kind: "routine", routine: saved.file, desktop: run.desktop });
    const close = button("", null, "Close", () => dialog.close());
    const made = Object.entries(saved.params).map(([key, value]) => el("li", {}, el("code", {}, key), ` was "${value}"`));
    dialog.replaceChildren(el("div", {},
      el("h2", {}, "Saved"),
      el("p", {}, "The routine is in ", el("code", {}, saved.path), "."),
      el("p", {}, made.length ? "Its parameters:" : "It has no parameters, so it does exactly the same each time."),
      made.length > 0 && el("ul.params", {}, made),
      saved.notes.map((note) => el("p.notice.warn", {}, note)),
      el("footer", {}, close, el("a.button", { href: studioPage(saved.file) }, "Edit it"), el("a.button", { href: "#/" }, "Play it…")),
    ));
    close.focus();
    return false;
  }

  ask(
    "Save as routine", "Save", save,
    el("p.hint", {}, "A routine repeats these steps without a model, and checks the screen at each one."),
    field("Name", name),
    field("Parameters (optional)", params),
    el("p.hint", {}, "Values of this run that should be different next time. Without any, the task's quoted text is used."),
  );
}
