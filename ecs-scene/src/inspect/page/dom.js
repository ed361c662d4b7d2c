// Building elements. Text from the game only ever becomes text nodes and attribute values.

import { notify, select } from "./api.js";

/** @import { Editor, Label } from "./types.js" */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * @param {string} icon
 * @param {string} text
 * @param {() => void} action
 */
export function button(icon, text, action) {
  const element = h("button", { type: "button", "data-icon": icon }, text);
  // The second click of two would remove whatever has taken the place of the first thing.
  element.addEventListener("click", ({ detail }) => (detail > 1 && ["trash", "close"].includes(icon)) || action());
  return element;
}

/**
 * A button that shows only its icon.
 * @param {string} icon
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(icon, label, action) {
  const element = button(icon, "", action);
  element.className = "plain";
  element.title = element.ariaLabel = label;
  return element;
}

/**
 * A switch that shows what the game has: a click only asks for the change.
 * @param {string} label
 * @param {(on: boolean) => void} change
 * @returns {Editor<boolean>}
 */
export function toggle(label, change) {
  const element = h("button", { type: "button", role: "switch", "aria-label": label });
  element.addEventListener("click", () => change(element.ariaChecked !== "true"));
  return { element, update: (on) => (element.ariaChecked = String(on)) };
}

/** @param {Label} label */
export function nameOf(label) {
  return label.name || label.id;
}

/** @returns {Editor<Label | null>} */
export function entityLink() {
  const element = h("button", { type: "button", class: "link" });
  element.addEventListener("click", () => select(element.value));
  return {
    element,
    update(label) {
      element.value = label?.id ?? "";
      element.disabled = !label?.alive || !label.id;
      const fate = label?.absent ? "streamed out" : "destroyed";
      setText(element, !label ? "none" : label.alive ? nameOf(label) : `${nameOf(label)} (${fate})`);
    },
  };
}

/**
 * @param {string} title
 * @param {string} text
 */
export function emptyState(title, text) {
  return h("div", { class: "empty" }, h("strong", {}, title), text);
}

/**
 * The first paragraph of a doc comment, with the rest as a tooltip.
 * @param {string} doc
 */
export function help(doc) {
  const [first, ...rest] = doc.split("\n\n");
  const parts = first.replace(/\[(`[^`]*`)\](\([^)]*\))?/g, "$1").split("`");
  const nodes = parts.map((part, nth) => (nth % 2 ? h("code", {}, part) : part));
  return h("p", { class: "doc", title: rest.join("\n\n") }, ...(first ? nodes : []));
}

/**
 * Whether it holds text that has been typed, and neither accepted nor refused yet.
 * @param {Element} element
 */
export function isBeingEdited(element) {
  return element.querySelector(".dirty:not([aria-invalid])") !== null;
}

/**
 * Takes an editor off the page. A refusal that it shows goes on as a notice.
 * @param {Element} element
 */
export function dismiss(element) {
  const problem = element.querySelector(".problem:not(:empty)")?.textContent;
  if (problem) notify(problem, "error");
  element.remove();
}

/**
 * Keeps an editor in `element` for each key, and moves none needlessly, since that drops the focus.
 * @template T
 * @param {HTMLElement} element
 * @param {(key: string, value: T) => Editor<T>} create
 * @returns {Editor<Iterable<[string, T]>>}
 */
export function keyed(element, create) {
  /** @type {Map<string, Editor<T>>} */
  const editors = new Map();
  return {
    element,
    update(entries) {
      const values = new Map(entries);
      for (const [key, editor] of editors) {
        if (values.has(key) || isBeingEdited(editor.element)) continue;
        if (editor.element.contains(document.activeElement)) {
          element.tabIndex = -1;
          element.focus({ preventScroll: true });
        }
        dismiss(editor.element);
        editors.delete(key);
      }
      let next = element.firstElementChild;
      for (const [key, value] of values) {
        const editor = editors.get(key) ?? create(key, value);
        editors.set(key, editor);
        if (editor.element === next || isBeingEdited(editor.element)) {
          next = editor.element.nextElementSibling;
        } else {
          element.insertBefore(editor.element, next);
        }
        editor.update(value);
      }
    },
  };
}

/**
 * Whether an id is that of a prefab or of its child.
 * @param {string | null} id
 */
export function isPrefab(id) {
  return id?.startsWith("prefab:") ?? false;
}
