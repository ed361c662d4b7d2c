// A card for each component, resource or piece of unknown data.

import { command, edit } from "./api.js";
import { h, help, iconButton, keyed, setText, toggle } from "./dom.js";
import { unknownValue, valueForm } from "./form.js";
import { parse } from "./json.js";

/** @import { Editor, Form, Part, Schema } from "./types.js" */

/**
 * The cards that were folded, which stay so from one entity to the next.
 * @type {Set<string>}
 */
const folded = new Set();

/**
 * @param {Schema[]} schemas
 * @param {string | null} entity `null` for resources.
 * @returns {Editor<Part[]>}
 */
export function cards(schemas, entity) {
  /** @type {(key: string, part: Part) => Editor<Part>} */
  const create = (key, part) =>
    card(
      key,
      part,
      schemas.find(({ name }) => name === part.name),
      entity,
    );
  const { element, update } = keyed(h("div", { class: "cards" }), create);
  return { element, update: (parts) => update(parts.map((part) => [`${part.kind} ${part.name}`, part])) };
}

/**
 * @param {string} key
 * @param {Part} part
 * @param {Schema | undefined} schema
 * @param {string | null} entity
 * @returns {Editor<Part>}
 */
function card(key, { name, kind }, schema, entity) {
  const isUnknown = kind.startsWith("unknown");
  /** @type {Form["change"]} */
  const change = (path, operation) => edit({ edit: { change: { entity, name, path, operation } } });
  const form = isUnknown
    ? unknownValue()
    : valueForm(schema?.shape ?? { kind: "any" }, { name, change, named: new Map() });
  const doc = isUnknown ? "This program has no type for it. It is kept, and saved as it is." : schema?.doc;
  const problem = h("p", { class: "doc" });
  const value = h("div", { class: "value" }, form.element);
  const body = h("div", { class: "body" }, help(doc ?? ""), value, problem);

  const fold = h("button", { type: "button", class: "fold", "data-icon": "down" }, name);
  const showFold = () => (fold.ariaExpanded = String(!(body.hidden = folded.has(key))));
  fold.addEventListener("click", () => {
    if (!folded.delete(key)) folded.add(key);
    showFold();
  });
  showFold();

  const bar = h("div", { class: "bar" }, h("h3", {}, fold));
  const enabled = toggle(`${name} is enabled`, (on) => command({ edit: { enable: { entity, name, on } } }));
  enabled.element.title = "Enabled";
  if (isUnknown || schema?.transient) bar.append(h("span", { class: "badge" }, isUnknown ? kind : "transient"));
  if (schema?.state) bar.append(h("span", { class: "badge" }, "state"));
  if (schema?.requires.length) {
    bar.append(h("span", { class: "badge", title: schema.requires.join(", ") }, `requires ${schema.requires.length}`));
  }
  if (kind === "component") {
    const remove = () => command({ edit: { remove: { entity, name } } });
    bar.append(enabled.element, iconButton("trash", `Remove ${name}`, remove));
  }
  return {
    element: h("article", { "aria-label": name }, bar, body),
    update(part) {
      enabled.update(part.enabled ?? true);
      setText(problem, part.problem ?? "");
      value.hidden = part.json === undefined;
      if (part.json !== undefined) form.update(parse(part.json));
    },
  };
}
