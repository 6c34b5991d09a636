// Talking to the dashboard: requests, and one WebSocket that mends itself.

// The link's page brings a key. Unlike the cookie, no other port of this host can read it from `localStorage`.
const given = document.querySelector("meta[name=key]");
if (given.content) localStorage.pageKey = given.content;
given.remove();

export const keyed = (path) => `${path}${path.includes("?") ? "&" : "?"}key=${localStorage.pageKey ?? ""}`;
export const studioPage = (...parts) => ["#/studio", ...parts.map(encodeURIComponent)].join("/");
export const runPage = (id) => `#/runs/${encodeURIComponent(id)}`;
export const runApi = (id, order) => `/api/runs/${encodeURIComponent(id)}/${order}`;
export const runFile = (id, name) => keyed(`/runs/${encodeURIComponent(id)}/${encodeURIComponent(name)}`);

/** A POST if there is a body. Throws an error with the server's own words, and its `status`. */
export async function request(path, body) {
  const post = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(keyed(path), post).catch(() => {
    throw new Error("The dashboard is not answering.");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.error ?? `The dashboard answered ${response.status}.`), { status: response.status });
}

class Link extends EventTarget {
  #socket;
  #wishes = new Map();
  #failures = 0;

  connect() {
    const socket = (this.#socket = new WebSocket(keyed(`ws://${location.host}/ws`)));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#failures = 0;
      this.#emit("online");
      this.#wishes.forEach((wish) => this.send(wish));
    };
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.#emit("frame", data);
      const message = JSON.parse(data);
      this.#emit(message.type, message);
    };
    socket.onclose = async () => {
      this.#emit("offline", { locked: false });
      // A browser does not say why a WebSocket was refused.
      const failure = await request("/api/runs?limit=1").then(() => null, (error) => error);
      if (failure?.status === 401) this.#emit("offline", { locked: true });
      setTimeout(() => this.connect(), Math.min(3000, 250 * 2 ** this.#failures++));
    };
  }

  /** Dropped while offline: a click must never arrive late. */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** What the page is looking at. Said again after every reconnection. */
  wish(message) {
    this.#wishes.set(message.type, message);
    this.send(message);
  }

  on(type, listener, signal) {
    this.addEventListener(type, (event) => listener(event.detail), { signal });
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

export const link = new Link();
