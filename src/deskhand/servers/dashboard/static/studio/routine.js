// One open routine as the page knows it: its state from the server, what is selected, and the orders that change it.
import { toast } from "../dom.js";
import { link, request } from "../server.js";

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class OpenRoutine extends EventTarget {
  state = {};
  /** The path of the selected step, or of the place at a list's end. */
  selected = null;
  #revision = 0;
  #queue = Promise.resolve();

  constructor(file, forms, signal) {
    super();
    Object.assign(this, { file, forms, signal, api: `/api/studio/${encodeURIComponent(file)}` });
    link.on("editor", (changes) => changes.file === file && this.#changed(Object.assign(this.state, changes)), signal);
    link.on("online", () => (this.#revision = 0), signal);
  }

  /** Calls the listener whenever the state or the selection has changed. */
  watch(listener) {
    this.addEventListener("change", () => listener(this.state));
  }

  /** Every step, in the file's order, each with its `block`, its `index` there, and its `parent` if it has one. */
  get steps() {
    const within = (blocks, parent) =>
      blocks.flatMap((block) => block.steps.flatMap((step, index) => [Object.assign(step, { block, index, parent }), ...within(step.blocks, step)]));
    return within(this.state.sections ?? []);
  }

  get step() {
    return this.steps.find(({ path }) => same(path, this.selected));
  }

  /** Where a new step goes: after the selected one, or at the end of the steps. */
  get place() {
    if (this.selected) return { block: this.selected.slice(0, -1), index: this.selected.at(-1) + Number(Boolean(this.step)) };
    const main = this.state.sections.find(({ heading }) => heading === "Steps");
    return { block: main?.path ?? ["steps"], index: main?.steps.length ?? 0 };
  }

  get isPlaying() {
    return Boolean(this.state.playback?.going);
  }

  select(path) {
    this.selected = path;
    this.#changed();
  }

  /** Sends an order at once. Throws the server's error. */
  ask(order, body = {}) {
    return request(`${this.api}/${order}`, body);
  }

  /** Like `ask`, but an error is shown, and gives undefined. */
  tell(order, body) {
    return this.ask(order, body).catch((error) => toast(error.message));
  }

  /**
   * Sends an edit once those before it are on show, and resolves when it is. `body` may be a function, which is called
   * only then, and may return nothing to send nothing. `done` gets the reply before the next edit begins.
   */
  edit(order, body = {}, done = () => {}) {
    const send = async () => {
      const fields = typeof body === "function" ? body() : body;
      if (!fields) return null;
      const reply = await this.ask(order, { revision: this.state.revision, ...fields });
      this.#revision = reply.revision;
      while (this.state.revision < this.#revision && !this.signal.aborted) {
        await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
      }
      done(reply, fields);
      return reply;
    };
    const sent = this.#queue.then(send);
    this.#queue = sent.catch(() => {});
    return sent;
  }

  /** Like `edit`, but an error is shown. */
  tryEdit(...edit) {
    return this.edit(...edit).catch((error) => toast(error.message));
  }

  add(step) {
    return this.tryEdit("insert", () => ({ ...this.place, step }), (_, { block, index }) => {
      this.select([...block, index]);
      this.dispatchEvent(new Event("added"));
    });
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
