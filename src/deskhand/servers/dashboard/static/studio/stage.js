// The studio's screen: to use, to record on, or to inspect, with the selected step's matches marked.
import { button, el, icon, offer, popup } from "../dom.js";
import { link } from "../server.js";
import { LiveScreen } from "../views/screen.js";
import { Takeover } from "../views/takeover.js";
import { same } from "./routine.js";

const REST = 250;
const INSPECTING = "Point at something to see how Deskhand reads it. Click it to add a step.";
const ASKED = "Choose Use to look the row up, or to clear what it has left on the screen.";

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
  element.append(...children);
  return element;
}

export const centre = ([x, y, width, height]) => ({ x: x + (width >> 1), y: y + (height >> 1) });
export const named = ({ kind, name }) => (name ? `${kind} "${name}"` : kind);

export class Stage {
  screen = new LiveScreen();
  takeover = new Takeover(this.screen);
  /** Called with a point in place of the offer of steps, while a halt is being mended. */
  onMend = null;
  #marks = svg("svg", { class: "overlay", "aria-hidden": "true" });
  #line = el("p.status", { role: "status" });
  #seen = { things: [], matches: null };
  #pointed = null;
  #step = null;
  #asked = null;
  #frames = 0;
  #looking = false;

  constructor(routine, values, desktops) {
    Object.assign(this, { routine, values });
    const { canvas } = this.screen;
    const choice = el("select", { ariaLabel: "Desktop" }, desktops.map((name) => new Option(name, name)));
    const connect = button(".primary", null, "Connect", async () => {
      connect.disabled = true;
      await routine.tell("connect", { name: choice.value });
      connect.disabled = false;
    });
    const leave = () => routine.state.desktop !== "sandbox" || confirm("The sandbox ends, with all that is open in it. Disconnect?");
    const disconnect = button(".quiet", null, "Disconnect", () => leave() && routine.tell("disconnect"));
    const takeOver = () => (routine.state.held === "here" ? canvas.focus({ preventScroll: true }) : link.send({ type: "take_over" }));
    const record = button("", "record", "Record", async () => (await routine.tell("record")) && takeOver());
    const use = button("", null, "Use", takeOver, "Your mouse and keys go to the desktop");
    const inspect = button("", null, "Inspect", () => link.send({ type: "hand_back" }), "See what Deskhand sees, and add steps for it");
    const modes = el("div.switch", { role: "group", ariaLabel: "What the pointer does" }, use, inspect);
    const empty = el("div.empty", {}, icon("screens"), el("h3", {}, "No desktop yet"), el("p", {}, "Connect to one to record steps, point at controls, and try the routine."));
    const view = el("div.screen", {}, canvas, this.#marks, empty);
    const bar = el("div.bar", {}, choice, connect, disconnect, modes, record);
    this.element = el("section.stage", { ariaLabel: "Desktop" }, bar, view, this.#line);

    routine.watch((state) => {
      const isHeld = state.held === "here";
      if (state.desktop) choice.value = state.desktop;
      choice.disabled = Boolean(state.desktop);
      offer([[connect, () => !state.desktop], [disconnect, () => state.desktop]]);
      modes.hidden = record.hidden = !state.desktop;
      use.disabled = inspect.disabled = routine.isPlaying && !state.playback.question;
      record.disabled = routine.isPlaying || Boolean(state.recording);
      [use.ariaPressed, inspect.ariaPressed] = [isHeld, !isHeld && !state.mend && !routine.isPlaying];
      empty.hidden = Boolean(state.desktop || state.mend);
      canvas.hidden = !empty.hidden;
      this.takeover.note.textContent = state.recording?.stopped === false ? "It is being recorded." : "Your keys are not recorded.";
      this.takeover.hold(isHeld, state.blocked);
      if (!isHeld) Object.assign(canvas, { tabIndex: 0, role: "application", ariaLabel: "The screen. Arrow keys go through its controls, and Enter picks one." });
      this.#look();
    });
    link.on("frame", async (data) => {
      await this.screen.draw(data);
      const { width, height } = this.screen.size;
      view.style.setProperty("--ratio", `${width}/${height}`);
      this.#marks.setAttribute("viewBox", `0 0 ${width} ${height}`);
      this.#frames++;
      this.#look();
    }, routine.signal);
    link.on("offline", () => this.takeover.hold(false), routine.signal);
    canvas.addEventListener("pointermove", (event) => this.#point(this.#thingAt(this.screen.locate(event))));
    canvas.addEventListener("pointerleave", () => document.querySelector(".popup") || this.#point(null));
    canvas.addEventListener("click", (event) => this.screen.locate(event).inside && event.detail < 2 && this.#pick(this.screen.locate(event).at));
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Marks where this step points. It need not be in the routine yet. */
  preview(step) {
    this.#step = step;
    this.#look();
  }

  /** The thing at a point, as Deskhand reads it. */
  thingAt(at) {
    return this.#thingAt({ at, inside: true });
  }

  get #isInspecting() {
    const { held, recording } = this.routine.state;
    return held !== "here" && !recording && !this.routine.isPlaying;
  }

  /** Asks what is on the screen, one request at a time, and again if anything has changed meanwhile. */
  async #look() {
    const { routine } = this;
    const { desktop, mend, recording } = routine.state;
    const isReadable = (desktop || mend) && !recording && !routine.isPlaying && this.#frames;
    const body = isReadable ? { things: this.#isInspecting, step: mend ? null : this.#step, values: this.values.open } : {};
    if (!body.things && !body.step) [this.#seen, this.#asked] = [{ things: [], matches: null }, null];
    this.#draw();
    if (this.#looking || !(body.things || body.step) || same([body, this.#frames], this.#asked) || routine.signal.aborted) return;
    const [began, frames] = [performance.now(), this.#frames];
    [this.#looking, this.#asked] = [true, [body, frames]];
    const seen = await routine.ask("look", body).catch((error) => ({ matches: { found: false, text: error.message, boxes: [] } }));
    this.#seen = { things: seen.things ?? [], matches: seen.matches };
    this.#pointed = this.#seen.things.find(({ box }) => same(box, this.#pointed?.box)) ?? null;
    this.element.dataset.things = this.#seen.things.length;
    this.#draw();
    routine.dispatchEvent(new Event("seen"));
    // A screen that keeps moving is read at most half of the time. A change of the step does not wait for that.
    if (frames !== this.#frames) await new Promise((resolve) => setTimeout(resolve, Math.max(REST, performance.now() - began)));
    this.#looking = false;
    this.#look();
  }

  #thingAt({ at, inside }) {
    const holds = ({ box: [x, y, width, height] }) => at.x >= x - 3 && at.y >= y - 3 && at.x < x + width + 3 && at.y < y + height + 3;
    const area = ({ box }) => box[2] * box[3];
    return (inside && this.#seen.things.filter(holds).sort((a, b) => area(a) - area(b))[0]) || null;
  }

  #point(thing) {
    if (thing === this.#pointed) return;
    this.#pointed = thing;
    this.#draw();
  }

  #onKey(event) {
    const { things } = this.#seen;
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!this.#isInspecting || !things.length) return;
    if (step) this.#point(things.at(((this.#pointed ? things.indexOf(this.#pointed) : -Math.max(step, 0)) + step) % things.length));
    else if (event.key === "Enter" && this.#pointed) this.#pick(centre(this.#pointed.box));
    else return;
    event.preventDefault();
  }

  async #pick(at) {
    const { routine } = this;
    if (!this.#isInspecting) return;
    if (routine.state.mend) return this.onMend(at);
    const { offers } = (await routine.tell("offers", { ...at, values: this.values.open })) ?? {};
    if (!offers) return;
    const choices = offers.map(({ label, step }) => [label, () => routine.add(step)]);
    const [selected, aimed] = [routine.step, offers.find(({ step }) => step.target)?.step];
    if (aimed && routine.forms.commands[selected?.command]?.fields.some(({ key }) => key === "target")) {
      const value = typeof aimed.target === "string" ? { [routine.forms.commands[aimed.command].bare]: aimed.target } : aimed.target;
      choices.push([`Aim step ${selected.number} at it`, () => routine.tryEdit("change", { path: selected.path, keys: ["target"], value })]);
    }
    const thing = this.thingAt(at);
    popup(this.screen.place(at), offers.length ? (thing ? named(thing) : "Here") : "Deskhand sees nothing here", choices);
  }

  #draw() {
    const { state, isPlaying } = this.routine;
    const [{ things, matches }, pointed] = [this.#seen, this.#isInspecting && this.#pointed];
    const box = (kind, [x, y, width, height]) => svg("rect", { class: kind, x: x - 3, y: y - 3, width: width + 6, height: height + 6, rx: 3 });
    const size = Math.max(13, this.screen.size.width / 60);
    const label = ([x, y, width], number) => svg("text", { x: x + width + 7, y: y + size * 0.8, "font-size": size }, String(number + 1));
    const candidates = state.mend?.candidates ?? [];
    this.#marks.replaceChildren(
      ...(this.#isInspecting && !state.mend ? things.map((thing) => box("thing", thing.box)) : []),
      ...(matches?.boxes ?? []).map((each) => box(matches.found ? "match" : "doubt", each)),
      ...candidates.flatMap((each, number) => [box("doubt", each), label(each, number)]),
      ...(pointed ? [box("pointed", pointed.box)] : []),
    );
    const [tone, text] =
      (state.trouble && ["bad", `The desktop is not answering, so this picture is out of date. ${state.trouble}`]) ||
      (pointed && ["ink", [named(pointed), pointed.state].filter(Boolean).join(": ")]) ||
      (state.mend && ["warn", `The screen on which the run halted. It is not live.`]) ||
      (isPlaying && ["plain", state.playback.question ? ASKED : (state.playback.at?.text ?? "Starting…")]) ||
      (matches && [matches.found ? "good" : "warn", matches.text]) ||
      (state.held === "elsewhere" && ["warn", "Another page is using this desktop."]) ||
      ["plain", state.desktop && this.#isInspecting ? INSPECTING : ""];
    this.#line.className = `status ${tone}`;
    if (this.#line.textContent !== text) this.#line.textContent = this.#line.title = text;
  }
}
