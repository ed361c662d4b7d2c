// The prefabs that the level and its includes define.

import { call, edit, select } from "./api.js";
import { askName } from "./dialogs.js";
import { button, byId, emptyState, h, keyed } from "./dom.js";

/**
 * Asks for the name and the base of a prefab, or of a prefab's child.
 * @param {string} title
 * @param {string} parent What precedes the name in its key.
 */
export async function createPrefab(title, parent) {
  /** @type {string[][]} */
  const names = await Promise.all([call("prefabs"), parent ? [] : call("definitions")]);
  const options = [...new Set(names.flat())].sort().map((name) => h("option", { value: name }, name));
  const base = h(
    "select",
    { "aria-label": "Inherits from" },
    h("option", { value: "" }, "Inherits from nothing"),
    ...options,
  );
  askName(
    title,
    "",
    "Create",
    (name) => edit({ edit: { createPrefab: { key: parent + name, base: base.value || null } } }),
    base,
  );
}

/** @returns {() => Promise<void>} Fetches the list again. */
export function prefabList() {
  const list = keyed(h("ul", { class: "definitions" }), (name) => {
    const open = button("prefab", name, () => select(`prefab:${name}`));
    return { element: h("li", {}, open), update() {} };
  });
  const add = button("add", "New prefab", () => createPrefab("New prefab", ""));
  add.className = "wide";
  const none = emptyState("No prefabs", "Make one here, or from an entity of the level.");
  byId("prefabs").append(h("div", { class: "sheet" }, list.element, none, add));
  return async () => {
    /** @type {string[]} */
    const names = await call("definitions");
    list.update(names.map((name) => [name, null]));
  };
}
