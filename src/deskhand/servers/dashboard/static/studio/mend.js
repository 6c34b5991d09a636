// A halt: what its step looked for, and what there was in its place.
import { button, el, toast } from "../dom.js";
import { keyed, runPage } from "../server.js";
import { centre, named } from "./stage.js";

export function mendPanel(routine, stage) {
  const element = el("section.ask.warn.mend", { hidden: true, ariaLabel: "Mend" });
  let [drawn, candidates] = [null, []];

  stage.onMend = async (at) => {
    if (!routine.state.mend.part) return;
    const done = await routine.tell("repair", at);
    if (!done) return;
    routine.select(done.path);
    toast(done.unsaved ?? `Mended, and saved in ${routine.state.path}. To take it back, undo and save.`, done.unsaved ? "warn" : "good");
  };

  function nameCandidates() {
    routine.state.mend?.candidates.forEach((box, index) => {
      const thing = stage.thingAt(centre(box));
      candidates[index].lastChild.textContent = thing ? named(thing) : `at ${Object.values(centre(box)).join(", ")}`;
    });
  }

  routine.addEventListener("seen", nameCandidates);
  routine.watch(({ mend }) => {
    element.hidden = !mend;
    if (mend === drawn || !(drawn = mend)) return;
    candidates = mend.candidates.map((box, index) =>
      el("button", { onclick: () => stage.onMend(centre(box)) }, el("span.number", {}, String(index + 1)), el("span")),
    );
    const source = mend.picture && keyed(`${routine.api}/picture?run=${encodeURIComponent(mend.run)}`);
    const advice = mend.part
      ? `Point at the right ${mend.part === "target" ? "one" : "text"} on the screen, or choose it here. That changes the file.`
      : "Pointing cannot mend this halt. Change the step below, or put the application right.";
    element.replaceChildren(...[
      el("h2", {}, `${mend.at} halted`), el("h3", {}, mend.text), el("p", {}, mend.problem),
      mend.sought && el("p", {}, el("b", {}, "Looked for "), mend.sought),
      source && el("img", { src: source, alt: "The picture that was learned", title: "The picture that was learned" }),
      el("p", {}, advice), el("div.candidates", {}, candidates),
      el("div.actions", {}, el("a.button", { href: runPage(mend.run) }, "Open the run"), button("", null, "Leave it", () => routine.tell("discard"))),
    ].filter(Boolean));
    nameCandidates();
    routine.select(mend.path);
  });
  return element;
}
