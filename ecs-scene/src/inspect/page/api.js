// Calls to the game. The page's own address holds the token, so relative addresses carry it.

/** @import { Outcome } from "./types.js" */

/** The game has answered, and says no. */
export class Refusal extends Error {}

/** Tells this page's lists and log from those of another tab. */
export const pageId = crypto.randomUUID();

/** Raises `change` after each edit, and `select` to show an entity or a prefab. */
export const signals = new EventTarget();

/**
 * @param {string} id
 * @param {boolean} leavesView Whether a narrow window is to show its form in the place of the present view.
 */
export function select(id, leavesView = true) {
  signals.dispatchEvent(new CustomEvent("select", { detail: { id, leavesView } }));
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
 * Does something once the edits before it are done, so that all apply in the order given.
 * @template T
 * @param {() => Promise<T>} action
 */
export function inTurn(action) {
  const done = lastEdit.then(action);
  lastEdit = done.catch(() => {});
  return done;
}

/** How many edits the game has yet to answer. */
export let pendingEdits = 0;

/**
 * @param {unknown} request Or a function that makes it when its turn has come.
 * @param {() => void} [accepted] Runs before the next edit.
 */
export function edit(request, accepted) {
  pendingEdits += 1;
  return inTurn(async () => {
    /** @type {Outcome} */
    const outcome = await call(request instanceof Function ? request() : request).finally(() => (pendingEdits -= 1));
    accepted?.();
    if (outcome.select) select(outcome.select, document.body.dataset.view !== "map");
    const news = [outcome.summary, outcome.notice].filter(Boolean).join(" ");
    // What an earlier notice said may no longer hold.
    if (news || Date.now() - noticeTime > 1500) notify(news);
    signals.dispatchEvent(new Event("change"));
  });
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

let [noticeTimer, noticeTime] = [0, 0];

/**
 * @param {string} text
 * @param {"info" | "error"} [kind]
 */
export function notify(text, kind = "info") {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.textContent = text;
  notice.className = kind;
  noticeTime = Date.now();
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => notice.replaceChildren(), 7000);
}

let press = Promise.resolve();
document.addEventListener(
  "pointerdown",
  ({ target }) => {
    if (target instanceof HTMLCanvasElement) return;
    press = new Promise((resolve) => {
      const end = () => setTimeout(resolve);
      for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, end, { once: true });
      setTimeout(resolve, 2000);
    });
  },
  true,
);

/** Waits for the end of a click, which is lost if what is under the pointer moves meanwhile. */
export const clickEnded = () => press;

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
