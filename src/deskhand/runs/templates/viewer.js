// Turns a run's rows into a viewer: one screen, and the rows to step through beside it.

const icon = (path) => `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${path}"/></svg>`;
const STAGE = `
<div class="screen"><img alt=""><p></p></div>
<div class="transport">
  <button name="previous" aria-label="Previous step" title="Previous step">${icon("M10 3 5 8l5 5")}</button>
  <button name="next" aria-label="Next step" title="Next step">${icon("m6 3 5 5-5 5")}</button>
  <input type="range" min="0" aria-label="Position in the run">
  <output aria-live="off"></output>
  <span class="switch" role="group" aria-label="The screen to show">
    <button name="before">Before</button><button name="after">After</button>
  </span>
  <button name="live" title="Follow the run">Live</button>
  <button name="full" aria-label="Full screen" title="Full screen">${icon("M2 6V2h4m4 0h4v4m0 4v4h-4m-4 0H2v-4")}</button>
</div>`;

/** Shows the times within an element in the reader's own zone, as the rest of the dashboard does. */
export function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
  for (const time of root.querySelectorAll("time[datetime]")) time.textContent = format.format(new Date(time.dateTime));
}

export class Viewer {
  #index = 0;
  #following = true;
  #after = false;
  #live = null;

  /** `root` holds `.rows`; `pictureUrl` gives the address of a frame from its name. */
  constructor(root, pictureUrl) {
    this.pictureUrl = pictureUrl;
    this.list = root.querySelector(".rows");
    this.stage = Object.assign(document.createElement("div"), { className: "stage", innerHTML: STAGE });
    this.screen = this.stage.querySelector(".screen");
    this.image = this.screen.querySelector("img");
    this.slider = this.stage.querySelector("input");
    root.prepend(this.stage);
    root.classList.add("stepping");

    const buttons = {
      previous: () => this.select(this.#index - 1),
      next: () => this.select(this.#index + 1),
      before: () => this.select(this.#index, false),
      after: () => this.select(this.#index, true),
      live: () => this.select(Infinity),
      full: () => (document.fullscreenElement ? document.exitFullscreen() : this.stage.requestFullscreen()),
    };
    for (const [name, press] of Object.entries(buttons)) this.#button(name).onclick = press;
    this.slider.oninput = () => this.select(this.slider.valueAsNumber);
    this.image.onerror = () => this.#explain("This picture of the screen cannot be loaded.");
    this.list.onclick = ({ target }) => {
      const row = target.closest(".row");
      if (row) this.select([...this.list.children].indexOf(row));
    };
    this.list.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.#following && this.#reveal()).observe(this.list);
  }

  /** Call after the rows have changed. Whoever is on the last row stays there, or once a run is over goes to its halt. */
  update() {
    const halt = this.list.lastElementChild?.classList.contains("end") && this.list.querySelector(".halt");
    if (this.#following) this.select(halt ? [...this.list.children].indexOf(halt) : Infinity);
    else this.#show();
  }

  select(index, after = this.#after) {
    const last = this.list.children.length - 1;
    this.#index = Math.max(0, Math.min(index, last));
    this.#following = this.#index >= last;
    this.#after = after;
    this.#show();
    this.#reveal();
  }

  /** An element to show in place of the last row's picture, or null. */
  set live(element) {
    if (element === this.#live) return;
    this.#live?.remove();
    this.#live = element;
    if (element) this.image.after(element);
    this.#show();
  }

  #show() {
    const rows = this.list.children;
    const row = rows[Math.min(this.#index, rows.length - 1)];
    if (!row) return;
    for (const other of this.list.querySelectorAll("[aria-current]")) {
      if (other !== row) for (const name of ["aria-current", "tabindex"]) other.removeAttribute(name);
    }
    row.setAttribute("aria-current", "step");
    row.tabIndex = 0;
    this.#showScreen(row);

    const number = row.querySelector(".number").textContent;
    const isNow = row.classList.contains("now");
    const place = row.dataset.place ?? (number ? `Step ${number}` : isNow ? "Now" : row.querySelector(".when").textContent);
    this.stage.querySelector("output").value = this.slider.ariaValueText = place;
    this.slider.max = rows.length - 1;
    this.slider.value = this.#index;
    this.#button("live").hidden = !this.list.lastElementChild.classList.contains("now");
    this.#button("live").ariaPressed = isNow;
  }

  #showScreen(row) {
    const { before, after, ratio } = row.dataset;
    const showAfter = Boolean(this.#after && after);
    const isLive = Boolean(this.#live) && this.#following;
    const name = showAfter ? after : before;
    const url = name && this.pictureUrl(name);
    const failed = this.image.complete && !this.image.naturalWidth;
    if (url && (failed || this.image.getAttribute("src") !== url)) this.image.src = url;
    this.image.alt = `The screen ${showAfter ? "after" : "at"}: ${row.querySelector("h3").textContent}`;
    if (this.#live) this.#live.hidden = !isLive;
    this.#explain(url ? "" : row.classList.contains("now") ? "Waiting for the screen…" : "No picture of the screen.");
    if (ratio) this.screen.style.setProperty("--ratio", ratio);
    this.screen.querySelector(".marks")?.remove();
    const marks = !showAfter && row.querySelector(".marks");
    if (marks) this.screen.append(marks.cloneNode(true));
    this.#button("before").ariaPressed = Boolean(after) && !showAfter;
    this.#button("after").ariaPressed = showAfter;
    this.#button("before").disabled = this.#button("after").disabled = !after;
  }

  #explain(text) {
    const isLive = this.#live?.hidden === false;
    Object.assign(this.screen.querySelector("p"), { textContent: text, hidden: isLive || !text });
    this.image.hidden = isLive || Boolean(text);
  }

  /** Scrolls the list alone: scrollIntoView would move a narrow page too. */
  #reveal() {
    const { list } = this;
    const row = list.children[this.#index];
    if (!row) return;
    const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, lowest));
  }

  #onKey(event) {
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
    if (event.altKey || event.metaKey) return;
    if (event.key in moves) this.select(this.#index + moves[event.key]);
    else if (event.key === "ArrowLeft" || event.key === "ArrowRight") this.select(this.#index, event.key === "ArrowRight");
    else return;
    event.preventDefault();
    this.list.children[this.#index].focus({ preventScroll: true });
  }

  #button(name) {
    return this.stage.querySelector(`.transport [name=${name}]`);
  }
}
