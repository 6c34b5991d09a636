// The routine's steps as a tree, and all that rearranges them.
import { button, el, popup } from "../dom.js";
import { same } from "./routine.js";

const NEW_STEPS = {
  Click: { command: "click", target: "OK" },
  Type: { command: "type", text: "" },
  "Select an option": { command: "select", target: "List", option: "Option" },
  "Tick a box": { command: "check", target: "Box" },
  "Choose from a menu": { command: "menu", path: "File > Open" },
  "Press a key": { command: "press", key: "enter" },
  Expect: { command: "expect", text: "Saved" },
  "Read a value": { command: "read", target: "Total", into: "total" },
  "Read a table": { command: "read_table", into: "rows" },
  Wait: { command: "wait", seconds: 1 },
  "Call a routine": { command: "call", routine: "other.yaml" },
  Stop: { command: "stop", outcome: "done" },
};
const WRAPPERS = {
  "If…": [{ command: "if", when: { text: "Saved" } }, "then"],
  "Repeat until…": [{ command: "repeat", until: { text: "Done" }, max: 20 }, "steps"],
  "For each row of a table": [{ command: "for_each", in: "rows", as: "row" }, "steps"],
};

/** For each way to move a step, where it would go: a list, and the index there of the step that it goes before. */
const MOVES = {
  up: ({ block, index }) => index > 0 && { block: block.path, index: index - 1 },
  down: ({ block, index }) => index + 1 < block.steps.length && { block: block.path, index: index + 2 },
  indent({ block, index }) {
    const lists = block.steps[index - 1]?.blocks ?? [];
    const list = lists.findLast(({ steps }) => steps.length) ?? lists[0];
    return list && { block: list.path, index: list.steps.length };
  },
  outdent: ({ parent }) => parent && { block: parent.block.path, index: parent.index + 1 },
};
const KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowRight: "indent", ArrowLeft: "outdent" };

export function stepTree(routine) {
  const tree = el("div.tree", { role: "group", ariaLabel: "Steps" });
  const below = ({ currentTarget }) => (({ x, bottom }) => ({ x, y: bottom + 4 }))(currentTarget.getBoundingClientRect());
  const moveTo = (where) =>
    routine.tryEdit("move", () => routine.step && where(routine.step) && { path: routine.step.path, ...where(routine.step) }, ({ path }) => routine.select(path));
  const remove = () => routine.tryEdit("delete", () => routine.step && { path: routine.step.path });
  const wrap = ([step, key]) => () =>
    routine.tryEdit("wrap", () => routine.step && { path: routine.step.path, step, key }, () => routine.dispatchEvent(new Event("added")));
  const others = (event) => {
    const lists = [...routine.state.sections, ...routine.steps.flatMap((step) => step.blocks.map((block) => ({ ...block, step })))];
    const outside = lists.filter(({ path }) => !same(path, routine.step.block.path) && !same(path.slice(0, routine.selected.length), routine.selected));
    popup(below(event), "Put the step inside", [
      ...Object.entries(WRAPPERS).map(([label, wrapper]) => [label, wrap(wrapper)]),
      ...outside.slice(0, 12).map(({ heading, path, steps, step }) => [
        step ? `Step ${step.number} ${heading}` : heading, () => moveTo(() => ({ block: path, index: steps.length })),
      ]),
    ]);
  };
  const add = (event) => popup(below(event), "Add a step", Object.entries(NEW_STEPS).map(([label, step]) => [label, () => routine.add(step)]));
  const titles = { up: "Move up (Alt+↑)", down: "Move down (Alt+↓)", indent: "Into the step above (Alt+→)", outdent: "Out of its step (Alt+←)" };
  const movers = Object.keys(MOVES).map((way) => button(".quiet.repeats", way, "", () => moveTo(MOVES[way]), titles[way]));
  const needStep = [button(".quiet", null, "Nest…", others), button(".quiet.danger", "bin", "", remove, "Delete the step (Delete)")];
  const tools = el("div.tools", { role: "toolbar", ariaLabel: "Arrange the steps" }, button(".quiet", "plus", "Add", add), movers, needStep);

  let [drawn, dragged] = [null, null];
  function line(classes, path, ...parts) {
    const made = el(`div.item${classes}`, { role: "button", tabIndex: -1, path, onclick: () => routine.select(path) }, ...parts);
    made.ondragover = (event) => dragged && event.preventDefault();
    made.ondrop = () => moveTo(() => ({ block: path.slice(0, -1), index: path.at(-1) }));
    return made;
  }
  function drawStep({ path, number, section, text, expects, problem, blocks }) {
    const head = line(problem ? ".bad" : ".plain", path, el("span.number", {}, number), el("div", {}, el("span.what", {}, text), (problem || expects) && el("p", {}, problem || `then ${expects}`)));
    Object.assign(head, { draggable: true, ondragend: () => (dragged = null), at: { section, number } });
    head.ondragstart = () => routine.select((dragged = path));
    return el("li", {}, head, blocks.map((block) => drawBlock(block, block.heading)));
  }
  function drawBlock({ path, steps }, heading, empty = "Nothing yet") {
    const slot = !steps.length && el("li", {}, line(".slot", [...path, 0], empty));
    return el("div.block", {}, heading && el("h3", {}, heading), el("ol", {}, steps.map(drawStep), slot));
  }

  routine.watch(({ sections, playback }) => {
    const hadFocus = tree.contains(document.activeElement);
    if (drawn !== sections) {
      const shown = (drawn = sections).filter(({ heading, steps }) => steps.length || heading === "Steps");
      const empty = "No steps yet. Record the job, click something on the screen, or choose Add.";
      tree.replaceChildren(...shown.map((block) => drawBlock(block, shown.length > 1 && block.heading, empty)));
    }
    const items = [...tree.querySelectorAll(".item")];
    const find = (path) => items.find((item) => same(item.path, path));
    // What was selected may have been deleted.
    const current = routine.selected && (find(routine.selected) ?? find([...routine.selected.slice(0, -1), routine.selected.at(-1) - 1]));
    routine.selected = current?.path ?? null;
    const isAt = (item, at) => Boolean(at && item.at) && item.at.section === at.section && item.at.number === at.number;
    const moved = current && current.ariaCurrent !== "step";
    for (const item of items) {
      item.ariaCurrent = item === current ? "step" : null;
      item.tabIndex = item === (current ?? items[0]) ? 0 : -1;
      item.classList.toggle("playing", isAt(item, playback?.at));
      item.classList.toggle("halted", isAt(item, playback?.halted));
    }
    if (hadFocus) (current ?? items[0])?.focus({ preventScroll: true });
    const seen = tree.querySelector(".playing") ?? (moved && current);
    if (seen) tree.scrollTop = Math.min(seen.offsetTop, Math.max(tree.scrollTop, seen.offsetTop + seen.offsetHeight - tree.clientHeight));
    const { step } = routine;
    Object.values(MOVES).forEach((where, number) => (movers[number].ariaDisabled = !(step && where(step))));
    for (const each of needStep) each.disabled = !step;
  });
  tree.onkeydown = (event) => {
    const items = [...tree.querySelectorAll(".item")];
    const index = items.indexOf(event.target);
    const next = { ArrowUp: index - 1, ArrowDown: index + Number(Boolean(routine.selected)), Home: 0, End: items.length - 1, Enter: index, " ": index }[event.key];
    if (event.altKey && KEYS[event.key]) moveTo(MOVES[KEYS[event.key]]);
    else if (event.key === "Delete") remove();
    else if (event.key === "Escape") routine.select(null);
    else if (next !== undefined) routine.select((items[next] ?? event.target).path);
    else return;
    event.preventDefault();
  };
  return el("div.card.outline", {}, tools, tree);
}
