// The studio: its list of routines, and with `#/studio/FILE` the editor. `#/studio/FILE/RUN` mends that run's halt.
import { el, field, form, icon } from "../dom.js";
import { request, studioPage } from "../server.js";
import { showEditor } from "../studio/editor.js";

export const menu = { label: "Studio", icon: "pencil" };

export async function show(main, file, signal, run) {
  try {
    await (file ? showEditor(main, file, signal, run) : showList(main, signal));
  } catch (error) {
    const back = el("a.button", { href: studioPage() }, "Go to the routines");
    const said = el("div.empty", {}, el("h1", {}, "This cannot be opened"), el("p", {}, error.message), back);
    if (!signal.aborted) main.replaceChildren(el("div.page", {}, said));
  }
}

async function showList(main, signal) {
  const [{ folder, routines }, { open }] = await Promise.all([request("/api/routines"), request("/api/studio")]);
  if (signal.aborted) return;
  const name = el("input", { required: true, maxLength: 60, placeholder: "enter-order", autocomplete: "off" });
  const create = async () => (location.hash = studioPage((await request("/api/studio", { name: name.value, new: true })).file));
  const unsaved = Object.keys(open).filter((file) => !routines.some((each) => each.file === file));
  const items = [...unsaved.map((file) => ({ file, about: "Not saved yet." })), ...routines].map(({ file, about, error }) =>
    el("li", {}, el("a", { href: studioPage(file) },
      el("div.badges", {}, el("h3", {}, file), open[file]?.changed && el("span.badge.warn", {}, "unsaved changes"),
        open[file]?.desktop && el("span.badge", {}, `connected to ${open[file].desktop}`)),
      el(error ? "p.bad" : "p.plain", {}, error ?? about),
    )),
  );
  const none = el("div.empty", {}, icon("routine"), el("h3", {}, "No routines yet"),
    el("p", {}, "Name one above, connect to a desktop, and do the job once. It then repeats with no model."));
  main.append(el("div.page.routines", {},
    el("h1", {}, "Studio"),
    form("form.card.start", create, el("h2", {}, "New routine"), el("footer", {}, field("Name", name), el("button.primary", {}, icon("plus"), "Create"))),
    el("section", {}, el("h2", {}, "Routines ", el("small", {}, `in ${folder}`)), items.length ? el("ul.card", {}, items) : none),
  ));
}
