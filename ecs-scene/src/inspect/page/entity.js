// The selected entity.

import { command, edit } from "./api.js";
import { cards } from "./cards.js";
import { offer, pickName } from "./dialogs.js";
import { button, h, iconButton, keyed, nameOf, setText, toggle } from "./dom.js";
import { entityField } from "./fields.js";
import { blanks } from "./json.js";

/** @import { Details, Editor, Schema } from "./types.js" */

/**
 * @param {string} entity
 * @param {Schema[]} schemas
 * @returns {Editor<Details | null>} Given `null`, it keeps the last values and says that they are.
 */
export function entityPanel(entity, schemas) {
  /** @type {Details | null} */
  let last = null;
  const title = h("h2", {}, entity);
  const handle = h("span", { class: "count" });
  const active = toggle("Active", (on) => command({ edit: { activate: { entity, on } } }));
  const parent = entityField("parent", (parent) => edit({ edit: { reparent: { entity, parent } } }));
  const tags = tagList(entity);
  const components = cards(schemas, entity);

  const add = button("add", "Add component", () => {
    const had = new Set(last?.parts.map(({ name }) => name));
    const choices = schemas.filter(({ name, transient }) => !transient && !had.has(name));
    pickName("Add a component", choices, "It has every component that can be made from JSON.", (name) => {
      const schema = /** @type {Schema} */ (choices.find((choice) => choice.name === name));
      const values = schema.default === null ? blanks(schema.shape, new Map()) : [schema.default];
      return offer(name, values, (json) => edit({ edit: { add: { entity, name, json } } }));
    });
  });
  add.className = "wide";
  const destroy = button("trash", "Destroy", () => command({ edit: { destroy: entity } }));
  destroy.className = "danger";
  const duplicate = button("copy", "Duplicate", () => command({ edit: { duplicate: entity } }));

  /** @type {(name: string, control: HTMLElement) => HTMLElement} */
  const fact = (name, control) =>
    h("div", { class: "row" }, h("span", { class: "name" }, name), h("div", { class: "value" }, control));
  const content = h(
    "fieldset",
    { hidden: "" },
    h("div", { class: "heading" }, h("div", {}, title, handle), duplicate, destroy),
    h(
      "div",
      { class: "rows facts" },
      fact("Active", active.element),
      fact("Parent", parent.element),
      fact("Tags", tags.element),
    ),
    components.element,
    add,
  );
  const gone = h("p", { class: "banner", role: "status", hidden: "" }, "This entity has been destroyed.");
  return {
    element: h("div", { class: "sheet" }, gone, content),
    update(details) {
      gone.hidden = details !== null;
      content.disabled = details === null;
      if (!details) return;
      last = details;
      content.hidden = false;
      setText(title, nameOf(details));
      const kind = details.prefab === null ? "" : `, an instance of ${details.prefab}`;
      setText(handle, (details.name ? details.id : "unnamed") + kind);
      active.update(details.active);
      parent.update(details.parent);
      tags.update(details.tags);
      components.update(details.parts);
    },
  };
}

/**
 * @param {string} entity
 * @returns {Editor<string[]>}
 */
function tagList(entity) {
  /** @type {(tag: string, on: boolean) => void} */
  const set = (tag, on) => command({ edit: { tag: { entity, tag, on } } });
  const chips = keyed(h("span", { class: "chips" }), (tag) => {
    const remove = iconButton("close", `Remove tag ${tag}`, () => set(tag, false));
    return { element: h("span", { class: "chip" }, h("span", {}, tag), remove), update() {} };
  });
  const input = h("input", {
    class: "new-tag",
    "aria-label": "Add a tag",
    placeholder: "Add a tag",
    autocomplete: "off",
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !input.value.trim()) return;
    set(input.value.trim(), true);
    input.value = "";
  });
  return {
    element: h("div", { class: "contents" }, chips.element, input),
    update: (tags) => chips.update(tags.map((tag) => [tag, null])),
  };
}
