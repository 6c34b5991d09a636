// The person's mouse and keys, while this page holds the desktop.
import { button as makeButton, el, form, modal } from "../dom.js";
import { link } from "../server.js";

const BUTTONS = ["left", "middle", "right", "back", "forward"];
const MODIFIERS = { ctrlKey: "ctrl", altKey: "alt", shiftKey: "shift", metaKey: "super" };
// The browser has already applied these to the next key.
const SILENT = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Fn|Dead|Compose|Process|Unidentified)$/;
const LEAVE = "F8";
const PIXELS_A_CLICK = 100;

const send = (action) => link.send({ type: "input", action });
const held = (event) => Object.keys(MODIFIERS).filter((name) => event[name]).map((name) => MODIFIERS[name]);

export class Takeover {
  #holding = null;
  #down = new Map(); // for each button that is down, the modifiers that went down with it
  #at = null;
  #wheel = 0;

  constructor(screen) {
    const { canvas } = screen;
    Object.assign(this, { screen, canvas });
    this.input = el("input", { type: "password", placeholder: "Paste a password or a code", maxLength: 2000, required: true });
    Object.assign(this.input, { ariaLabel: "Text to type", autocomplete: "one-time-code" });
    const typeIt = () => {
      send({ type: "type", text: this.input.value });
      this.input.value = "";
      canvas.focus({ preventScroll: true });
    };
    const key = (label, keys) => makeButton("", null, label, () => send({ type: "press", keys }));
    const goOn = () => {
      link.send({ type: "unblock" });
      canvas.focus({ preventScroll: true });
    };
    this.note = el("span", {}, "Your keys are not recorded.");
    this.problem = el("div.blocked", { hidden: true }, el("p.notice.bad", { role: "alert" }), makeButton("", null, "Go on", goOn));
    this.element = el(
      "section.ask.held",
      { hidden: true, tabIndex: -1 },
      el("h2", {}, "You have the desktop"),
      el("p", {}, "Click and type on the screen. ", this.note, " ", el("kbd", {}, LEAVE), " or ", el("kbd", {}, "Shift+Tab"), " leaves it."),
      this.problem,
      form("form.line", typeIt, this.input, el("button", {}, "Type it")),
      el("div.actions.repeats", {}, key("Enter", "enter"), key("Tab", "tab"), key("Shift+Tab", "shift+tab"), key("Super", "super"), key("Ctrl+Alt+Del", "ctrl+alt+delete")),
    );
  }

  /** `blocked` says why the desktop is being sent nothing, until the person has read that. */
  hold(on, blocked) {
    if (this.problem.firstChild.textContent !== (blocked ?? "")) {
      this.problem.firstChild.textContent = blocked ?? "";
      this.problem.hidden = !blocked;
      this.problem.scrollIntoView({ block: "nearest" });
    }
    if (on === Boolean(this.#holding)) return;
    const { canvas } = this;
    if (!on && [canvas, this.input].includes(document.activeElement)) catchKeys();
    this.#holding?.abort();
    this.#holding = on ? new AbortController() : null;
    this.#down.clear();
    this.input.value = "";
    this.element.hidden = !on;
    canvas.classList.toggle("held", on);
    canvas.role = on ? "application" : "img";
    if (!on) return canvas.removeAttribute("tabindex");

    const listeners = {
      pointerdown: (event) => this.#onButtons(event),
      pointerup: (event) => this.#onButtons(event),
      pointermove: (event) => this.#onButtons(event), // a second button comes as a move
      pointercancel: () => this.#releaseAll(),
      blur: () => this.#releaseAll(),
      contextmenu: (event) => event.preventDefault(),
      mouseup: (event) => event.preventDefault(), // or the back button would leave this page
      wheel: (event) => this.#onWheel(event),
      keydown: (event) => this.#onKey(event),
    };
    for (const [type, listener] of Object.entries(listeners)) {
      canvas.addEventListener(type, listener, { signal: this.#holding.signal, passive: false });
    }
    canvas.tabIndex = 0;
    canvas.focus({ preventScroll: true });
  }

  #onButtons(event) {
    const { at, inside } = this.screen.locate(event);
    if (!inside && !this.#down.size) return;
    const button = BUTTONS[event.button];
    const isDown = Boolean(event.buttons & [1, 4, 2, 8, 16][event.button]);
    this.#at = at;
    if (!button) return send({ type: "move", ...at });
    if (!isDown) return this.#release(button);
    const keys = held(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.#down.set(button, keys);
    if (keys.length) send({ type: "key_down", keys });
    send({ type: "mouse_down", button, ...at });
  }

  #release(button) {
    const keys = this.#down.get(button);
    if (!this.#down.delete(button)) return;
    send({ type: "mouse_up", button, ...this.#at });
    if (keys.length) send({ type: "key_up", keys });
  }

  #releaseAll() {
    for (const button of [...this.#down.keys()]) this.#release(button);
  }

  #onWheel(event) {
    event.preventDefault();
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    this.#wheel += (sideways ? event.deltaX : event.deltaY) / (event.deltaMode ? 3 : PIXELS_A_CLICK);
    const clicks = Math.trunc(this.#wheel);
    if (!clicks) return;
    this.#wheel -= clicks;
    const direction = (sideways ? ["left", "right"] : ["up", "down"])[Number(clicks > 0)];
    send({ type: "scroll", direction, clicks: Math.min(30, Math.abs(clicks)), hold: held(event), ...this.screen.locate(event).at });
  }

  /** Each key is a whole press, so none can be left down by a page that loses the keyboard. */
  #onKey(event) {
    if (SILENT.test(event.key)) return;
    event.preventDefault();
    if (event.key === LEAVE) return this.input.focus();
    if (event.key === "Tab" && held(event).join() === "shift") return this.element.focus();
    const isCharacter = [...event.key].length === 1;
    // AltGr, and Option on a Mac, make characters and not shortcuts.
    const composed = event.getModifierState("AltGraph") || (event.altKey && navigator.platform.startsWith("Mac"));
    const isText = isCharacter && (composed || !(event.ctrlKey || event.altKey || event.metaKey));
    send(isText ? { type: "type", text: event.key } : { type: "press", keys: [...held(event), event.key] });
  }
}

/** The person may be half-way through a password, whose other keys must reach nothing on this page. */
function catchKeys() {
  const text = el("div", { tabIndex: -1, autofocus: true }, el("h2", {}, "You no longer have the desktop"));
  const dialog = modal("You no longer have the desktop", text);
  text.append(
    el("p", {}, "The take-over has been ended from elsewhere, or the connection was lost. What you type now goes nowhere."),
    el("footer", {}, makeButton("", null, "Close (Esc)", () => dialog.close())),
  );
  dialog.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key !== "Escape") event.preventDefault();
  };
}
