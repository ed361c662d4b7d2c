// The selected entity or prefab.

import { command, edit } from "./api.js";
import { cards } from "./cards.js";
import { askName } from "./dialogs.js";
import { button, entityLink, h, iconButton, isPrefab, keyed, nameOf, setText, toggle } from "./dom.js";
import { entityField } from "./fields.js";
import { fileAndLine } from "./origins.js";
import { createPrefab } from "./prefabs.js";

/** @import { Details, Editor, Label, Schema } from "./types.js" */

/** @type {(name: string, ...controls: HTMLElement[]) => HTMLElement} */
const fact = (name, ...controls) =>
  h("div", { class: "row" }, h("span", { class: "name" }, name), h("div", { class: "value" }, ...controls));

/** @param {Details} details */
function whereWritten({ source }) {
  if (!source || source.isSpawned) return "In no level. Edits last until the game ends.";
  return source.place ? fileAndLine(source.place) : "Only in its parent's prefab";
}

/**
 * @param {string} entity
 * @param {Schema[]} schemas
 * @returns {Editor<Details | null>} Given `null`, it keeps the last values and says that they are.
 */
export function entityPanel(entity, schemas) {
  /** @type {Details | null} */
  let last = null;
  const ofPrefab = isPrefab(entity);
  const title = h("h2", {}, entity);
  const handle = h("span", { class: "count" });
  const active = toggle("Active", (on) => command({ edit: { activate: { entity, on } } }));
  const parent = ofPrefab
    ? entityLink()
    : entityField("parent", (parent) => edit({ edit: { reparent: { entity, parent } } }));
  const [tags, file, base] = [tagList(entity), h("span", { class: "muted" }), entityLink()];
  const components = cards(schemas, entity, () => last?.source ?? null);
  /** @type {Editor<Iterable<[string, Label]>>} */
  const children = keyed(h("span", { class: "chips links" }), entityLink);

  const rename = iconButton("rename", "Rename", () =>
    askName(last?.name ? "Rename" : "Give it a name", last?.name ?? "", "Rename", (name) =>
      edit({ edit: { rename: { entity, name } } }),
    ),
  );
  const destroy = button("trash", ofPrefab ? "Delete" : "Destroy", () => command({ edit: { destroy: entity } }));
  destroy.className = "danger";
  const duplicate = button("copy", "Duplicate", () => command({ edit: { duplicate: entity } }));
  const makePrefab = button("prefab", "Make prefab", () =>
    askName("Make a prefab of it", "", "Create", (name) => edit({ edit: { makePrefab: { entity, name } } })),
  );
  const addChild = button("add", "Add child", () => createPrefab(`Add a child to ${last?.name}`, `${last?.name}/`));
  addChild.className = "plain";

  const [parentRow, baseRow] = [fact("Parent", parent.element), fact(ofPrefab ? "Base" : "Prefab", base.element)];
  const facts = [fact("File", file), baseRow, fact("Active", active.element), parentRow, fact("Tags", tags.element)];
  facts[0].classList.add("needs-level");
  if (ofPrefab) facts.push(fact("Children", children.element, addChild));
  const actions = h("div", { class: "actions" }, ...(ofPrefab ? [] : [makePrefab, duplicate]), destroy);
  const content = h(
    "fieldset",
    { hidden: "" },
    h("div", { class: "heading" }, h("div", {}, title, rename, handle), actions),
    h("div", { class: "rows facts" }, ...facts),
    components.element,
  );
  const fate = ofPrefab ? "This prefab has been deleted or renamed." : "This entity has been destroyed.";
  const gone = h("p", { class: "banner", role: "status", hidden: "" }, fate);
  return {
    element: h("div", { class: "sheet" }, gone, content),
    update(details) {
      gone.hidden = details !== null;
      content.disabled = details === null;
      if (!details) {
        // A field that has the focus as it is disabled never hears that it has lost it.
        if (content.querySelector(".dirty")) setText(gone, `${fate} What you were typing was not applied.`);
        return;
      }
      last = details;
      content.hidden = false;
      setText(title, nameOf(details));
      const kind = details.prefab === null ? "" : `, an instance of ${details.prefab}`;
      setText(handle, ofPrefab ? "prefab" : (details.name ? details.id : "unnamed") + kind);
      setText(file, whereWritten(details));
      file.title = details.source?.place?.file ?? "";
      base.update(details.source?.counterpart ?? null);
      baseRow.hidden = !details.source?.counterpart;
      parentRow.hidden = ofPrefab && !details.parent;
      makePrefab.hidden = !details.source || details.source.isSpawned || details.source.isInherited;
      active.update(details.active);
      parent.update(details.parent);
      tags.update(details.tags);
      children.update(
        details.children.map((child) => [child.id, { ...child, name: child.id.split("/").at(-1) ?? "" }]),
      );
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
  function apply() {
    if (input.value.trim()) set(input.value.trim(), true);
    input.value = "";
  }
  input.addEventListener("blur", () => document.activeElement === input || apply());
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.value = "";
    else if (event.key === "Enter" && !event.isComposing) apply();
  });
  return {
    element: h("div", { class: "contents" }, chips.element, input),
    update: (tags) => chips.update(tags.map((tag) => [tag, null])),
  };
}
