// The editors of single values.

import { clickEnded, explain, notify } from "./api.js";
import { pickEntity, pickPrefab } from "./dialogs.js";
import { entityLink, h, iconButton, setText, toggle } from "./dom.js";
import { Digits, HANDLE, print, targets } from "./json.js";

/** @import { Assign, Editor, Json } from "./types.js" */

let problems = 0;

/**
 * Puts a place for the game's refusal below some controls.
 * @param {HTMLElement} control The one that the refusal is about.
 * @param {HTMLElement[]} others
 */
export function withProblem(control, ...others) {
  const problem = h("p", { class: "problem", role: "alert", id: `problem-${++problems}` });
  control.setAttribute("aria-errormessage", problem.id);
  /** @param {string} text */
  const show = (text) => {
    problem.textContent = text;
    control.ariaInvalid = text ? "true" : null;
  };
  return {
    element: h("div", { class: "field" }, h("div", { class: "controls" }, control, ...others), problem),
    clear: () => show(""),
    /**
     * @param {Promise<unknown>} change
     * @returns {Promise<boolean>} Whether the game accepted it.
     */
    async attempt(change) {
      const refusal = await change.then(() => "", explain);
      await clickEnded();
      show(refusal);
      if (refusal && !control.isConnected) notify(refusal, "error");
      return !refusal;
    },
  };
}

/**
 * A box that follows the game's value until it is typed in. Enter or leaving it applies the text,
 * and Escape goes back to the value.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {Assign} assign
 * @param {(typed: string, original: string) => string} toJson
 * @returns {Editor<string>}
 */
function liveText(input, assign, toJson) {
  const { element, attempt, clear } = withProblem(input);
  const moved = h("p", { class: "moved" });
  element.append(moved);
  input.spellcheck = false;
  input.autocomplete = "off";
  /** The game's value when the box last showed it. */
  let original = "";
  let live = "";
  // A value that the game keeps changing holds still under the caret.
  let held = false;
  /** @type {string | null} */
  let sent = null;

  const isDirty = () => input.classList.contains("dirty");
  function show() {
    // A box has only LF.
    const isShown = input.value === live.replace(/\r\n?/g, "\n");
    if (!isDirty() && (isShown || !held)) {
      original = live;
      assign.pin?.();
      if (!isShown) input.value = live;
      if (!isShown && document.activeElement === input) input.select();
    }
    setText(moved, live === original ? "" : `The game now has ${live}`);
  }
  async function commit() {
    const text = input.value;
    if (!isDirty() || text === sent) return;
    sent = text;
    if ((await attempt(assign(toJson(text, original)))) && input.value === text) {
      input.classList.remove("dirty");
      held = false;
      original = live = input instanceof HTMLTextAreaElement ? withLineEnds(text, original) : text;
    }
  }

  for (const type of ["focus", "pointerdown"]) input.addEventListener(type, () => (held = true));
  input.addEventListener("input", () => {
    input.classList.add("dirty");
    sent = null;
    input.ariaInvalid = null;
  });
  input.addEventListener("blur", () => {
    held = false;
    // Going to another window, such as the game's, is not leaving the box.
    if (document.activeElement !== input) commit();
  });
  /** @type {HTMLElement} */ (input).addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      sent = null;
      commit();
    } else if (event.key === "Escape") {
      input.classList.remove("dirty");
      held = false;
      clear();
      show();
    } else {
      // The result of an undo or a redo is to be seen.
      held = !((event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key));
    }
  });
  return {
    element,
    update(text) {
      live = text;
      show();
    },
  };
}

/**
 * Gives a box's text the line ends of the value that it was. A new line gets that of its neighbour.
 * @param {string} text
 * @param {string} original
 */
function withLineEnds(text, original) {
  const [ends, before, after] = [original.match(/\r\n?|\n/g) ?? [], original.split(/\r\n?|\n/), text.split("\n")];
  const changed = after.findIndex((line, nth) => line !== before[nth]);
  const endAfter = (/** @type {number} */ nth) => {
    const old = changed < 0 || nth < changed ? nth : nth + before.length - after.length;
    return ends[Math.max(0, Math.min(old, ends.length - 1))] ?? "\n";
  };
  return after.map((line, nth) => (nth ? endAfter(nth - 1) : "") + line).join("");
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/**
 * Text that is no number goes as a string, so that the loader says what it wants instead.
 * @param {string} typed
 */
function numberJson(typed) {
  const text = typed
    .trim()
    .replace(/^\+/, "")
    .replace(/^(-?)0*(?=\d)/, "$1")
    .replace(/^(-?)\./, "$10.")
    .replace(/(?<=\d)\.$/, "");
  return JSON_NUMBER.test(text) ? text : JSON.stringify(typed.trim());
}

/**
 * @param {string} label
 * @param {Assign} assign
 * @returns {Editor<Json>}
 */
export function numberField(label, assign) {
  const input = h("input", { class: "number", "aria-label": label });
  const { element, update } = liveText(input, assign, numberJson);
  element.classList.add("narrow");
  return { element, update: (value) => update(value instanceof Digits ? value.text : String(value)) };
}

/**
 * @param {string} label
 * @param {Assign} assign
 * @returns {Editor<Json>}
 */
export function textField(label, assign) {
  const input = h("textarea", { rows: "1", "aria-label": label });
  const { element, update } = liveText(input, assign, (text, original) => JSON.stringify(withLineEnds(text, original)));
  return { element, update: (value) => update(String(value)) };
}

/**
 * For a value whose type does not tell its form.
 * @param {string} label
 * @param {Assign} assign
 * @returns {Editor<Json>}
 */
export function jsonField(label, assign) {
  const input = h("textarea", { rows: "1", class: "json", "aria-label": label, title: "JSON" });
  const { element, update } = liveText(input, assign, (text) => text);
  return { element, update: (value) => update(print(value)) };
}

/**
 * @param {string} label
 * @param {Assign} assign
 * @returns {Editor<Json>}
 */
export function switchField(label, assign) {
  const control = toggle(label, (on) => attempt(assign(String(on))));
  const { element, attempt } = withProblem(control.element);
  return { element, update: (value) => control.update(value === true) };
}

/**
 * A link to an entity, with buttons that choose another or none.
 * @param {string} label
 * @param {(id: string | null) => Promise<unknown>} assign
 * @param {() => void} [pin]
 * @returns {Editor<import("./types.js").Label | null>}
 */
export function entityField(label, assign, pin) {
  const link = entityLink();
  const pick = iconButton("pick", `Choose ${label}`, () => {
    pin?.();
    pickEntity(`Choose ${label}`, assign);
  });
  const clear = iconButton("close", `Clear ${label}`, () => {
    pin?.();
    attempt(assign(null));
  });
  const { element, attempt } = withProblem(link.element, pick, clear);
  return {
    element,
    update(target) {
      link.update(target);
      clear.hidden = target === null;
    },
  };
}

/**
 * @param {string} label
 * @param {Assign} assign
 * @returns {Editor<Json>}
 */
export function referenceField(label, assign) {
  const { element, update } = entityField(label, (id) => assign(JSON.stringify(id && HANDLE + id)), assign.pin);
  return {
    element,
    update(value) {
      if (typeof value !== "string" || !value) update(null);
      // A prefab has names, which mean an entity only in an instance.
      else
        update(value.startsWith(HANDLE) ? (targets.get(value.slice(1)) ?? null) : { id: "", name: value, alive: true });
    },
  };
}

/**
 * The name of a prefab, with buttons that choose another or none.
 * @param {string} label
 * @param {Assign} assign
 * @returns {Editor<Json>}
 */
export function prefabField(label, assign) {
  const name = h("output", { class: "chosen", "aria-label": label, "aria-live": "off" });
  const choose = () => {
    assign.pin?.();
    attempt(pickPrefab(`Choose ${label}`, (name) => assign(JSON.stringify(name))));
  };
  const clear = iconButton("close", `Clear ${label}`, () => {
    assign.pin?.();
    attempt(assign('""'));
  });
  const { element, attempt } = withProblem(name, iconButton("prefab", `Choose ${label}`, choose), clear);
  return {
    element,
    update(value) {
      setText(name, String(value) || "none");
      name.classList.toggle("muted", value === "");
      clear.hidden = value === "";
    },
  };
}
