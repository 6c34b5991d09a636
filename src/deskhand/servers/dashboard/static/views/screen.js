// The live screen: patches, in the format that screen.py gives, put together and shown on a canvas.
import { el } from "../dom.js";
import { link } from "../server.js";

export class LiveScreen {
  canvas = el("canvas", { role: "img", ariaLabel: "The live screen" });
  #whole = new OffscreenCanvas(1, 1);
  #drawing = Promise.resolve();

  constructor() {
    new ResizeObserver(() => this.#present()).observe(this.canvas);
  }

  /** Patches are drawn in order, however long each takes to decode. */
  draw(data) {
    return (this.#drawing = this.#drawing.catch(() => {}).then(() => this.#draw(data)));
  }

  get size() {
    return { width: this.#whole.width, height: this.#whole.height };
  }

  /** Where in the window a pixel of the desktop is shown. */
  place({ x, y }) {
    const box = this.canvas.getBoundingClientRect();
    const along = (at, side) => (at - side / 2) * this.#scale;
    return { x: box.x + box.width / 2 + along(x, this.#whole.width), y: box.y + box.height / 2 + along(y, this.#whole.height) };
  }

  /** The pixel of the desktop under the pointer. The picture is centred in the canvas's box, with bars beside it. */
  locate({ clientX, clientY }) {
    const { width, height } = this.#whole;
    const box = this.canvas.getBoundingClientRect();
    const x = Math.floor((clientX - box.x - box.width / 2) / this.#scale + width / 2);
    const y = Math.floor((clientY - box.y - box.height / 2) / this.#scale + height / 2);
    const at = { x: Math.max(0, Math.min(x, width - 1)), y: Math.max(0, Math.min(y, height - 1)) };
    return { at, inside: at.x === x && at.y === y };
  }

  get #scale() {
    const box = this.canvas.getBoundingClientRect();
    return Math.min(box.width / this.#whole.width, box.height / this.#whole.height);
  }

  async #draw(data) {
    const header = new DataView(data);
    const [x, y, width, height] = [0, 4, 8, 12].map((offset) => header.getUint32(offset));
    const image = await createImageBitmap(new Blob([data.slice(16)]));
    resize(this.#whole, width, height);
    this.#whole.getContext("2d").drawImage(image, x, y);
    image.close();
    this.#present();
    // A hidden tab gets no animation frames, and so asks for no more pictures.
    requestAnimationFrame(() => link.send({ type: "shown" }));
  }

  /** Browsers shrink a canvas so crudely that small text loses strokes, so it is drawn at the size that it is shown. */
  #present() {
    const scale = Math.min(1, this.#scale * devicePixelRatio || 1);
    const [width, height] = [this.#whole.width, this.#whole.height].map((side) => Math.ceil(side * scale));
    resize(this.canvas, width, height);
    const context = this.canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(this.#whole, 0, 0, width, height);
  }
}

/** Setting a canvas's size clears it, even if the size is the same. */
function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
