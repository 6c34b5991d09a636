// The action that waits for a person.
import { button, el, guard } from "../dom.js";

export class Question {
  #id = null;

  /** `showScreen` is called before a person can approve, in case they were looking at an earlier step's mark. */
  constructor(send, showScreen) {
    const answer = (word) => () => {
      guard(this.buttons);
      send({ request: this.#id, answer: word });
    };
    this.buttons = [
      button(".primary", null, "Approve", answer("yes"), "Carry out this action"),
      button("", null, "Skip", answer("skip"), "Leave this action out, and let the run go on"),
      button(".danger", null, "Deny", answer("no"), "End the run"),
    ];
    this.buttons[0].onpointerenter = this.buttons[0].onfocus = showScreen;
    this.text = el("div.question", { role: "alert" });
    this.element = el("section.ask", { hidden: true, tabIndex: -1, ariaLabel: "Approval" }, this.text, el("div.actions", {}, this.buttons));
  }

  /** With `takeFocus`, Tab leads to Approve. The button itself is never focused: an Enter may be on its way. */
  show(question, takeFocus) {
    this.element.hidden = !question;
    if (!question || question.id === this.#id) return;
    this.#id = question.id;
    this.element.className = `ask ${question.risk ? "bad" : "warn"}`;
    // Only the action scrolls, so that however long it is, it cannot push the risk out of sight.
    this.text.replaceChildren(
      el("h2", {}, question.risk ? "A risky action needs your approval" : "Waiting for your approval"),
      el("p.risk", { hidden: !question.risk }, question.risk),
      el("div.text", {}, el("h3", {}, question.action), question.text && el("pre", {}, question.text), question.reason && el("p", {}, question.reason)),
    );
    guard(this.buttons);
    if (takeFocus) this.element.focus({ preventScroll: true });
    if (takeFocus !== undefined) this.element.scrollIntoView({ block: "nearest" });
  }
}
