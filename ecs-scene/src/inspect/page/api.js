// Calls to the game. The page's own address holds the token, so relative addresses carry it.

/** @import { Outcome } from "./types.js" */

/** The game has answered, and says no. */
export class Refusal extends Error {}

/** Tells this page's lists and log from those of another tab. */
export const pageId = crypto.randomUUID();

/** Raises `change` after each edit, and `select` (with an id as its detail) to show an entity. */
export const signals = new EventTarget();

/** @param {string} id */
export function select(id) {
  signals.dispatchEvent(new CustomEvent("select", { detail: id }));
}

/**
 * @param {unknown} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function send(request, signal) {
  const response = await fetch("api", { method: "POST", body: JSON.stringify(request), signal });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/**
 * @param {unknown} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(request, signal) {
  return (await send(request, signal)).json();
}

/** @type {Promise<unknown>} */
let lastEdit = Promise.resolve();

/**
 * Makes an edit once those before it are done, so that they apply in the order given.
 * @param {unknown} request
 */
export function edit(request) {
  const done = lastEdit.then(async () => {
    /** @type {Outcome} */
    const outcome = await call(request);
    if (outcome.select) select(outcome.select);
    if (outcome.notice) notify(outcome.notice);
    signals.dispatchEvent(new Event("change"));
  });
  lastEdit = done.catch(() => {});
  return done;
}

/**
 * An edit with no field at which to show a refusal.
 * @param {unknown} request
 */
export function command(request) {
  edit(request).catch((error) => {
    notify(explain(error), "error");
    signals.dispatchEvent(new Event("change"));
  });
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Refusal ? error.message : "The game cannot be reached.";
}

let noticeTimer = 0;

/**
 * @param {string} text
 * @param {"info" | "error"} [kind]
 */
export function notify(text, kind = "info") {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.textContent = text;
  notice.className = kind;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => notice.replaceChildren(), 7000);
}

/** Repeats a read of the game, with one at most under way. */
export class Poller {
  #abort = new AbortController();
  #timer = 0;
  #read;
  #pause;

  /**
   * @param {(signal: AbortSignal) => Promise<void>} read
   * @param {number} pause Milliseconds from the end of one read to the start of the next.
   */
  constructor(read, pause) {
    this.#read = read;
    this.#pause = pause;
  }

  /** Reads at once, and abandons the read under way, whose answer is out of date. */
  async restart() {
    this.stop();
    const { signal } = (this.#abort = new AbortController());
    let pause = this.#pause;
    try {
      await this.#read(signal);
    } catch (error) {
      if (!signal.aborted && !(error instanceof Refusal)) console.warn(error);
      pause = 1000;
    }
    if (!signal.aborted) this.#timer = window.setTimeout(() => this.restart(), pause);
  }

  /** Reads at once, unless a read is under way. */
  hasten() {
    if (this.#timer) this.restart();
  }

  stop() {
    this.#abort.abort();
    clearTimeout(this.#timer);
    this.#timer = 0;
  }
}
