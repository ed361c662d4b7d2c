// A card for each component, resource or piece of unknown data.

import { command, edit } from "./api.js";
import { offer, pickName } from "./dialogs.js";
import { button, h, help, iconButton, keyed, setText, toggle } from "./dom.js";
import { unknownValue, valueForm } from "./form.js";
import { blanks, parse, partOf, print } from "./json.js";
import { originLine } from "./origins.js";

/** @import { Editor, Form, Origin, Part, Path, Schema, Shown, Source } from "./types.js" */

/**
 * The cards that were folded, which stay so from one entity to the next.
 * @type {Set<string>}
 */
const folded = new Set();

/**
 * @param {Schema[]} schemas
 * @param {string | null} entity `null` for resources.
 * @param {() => Source | null} source
 * @returns {Editor<Part[]>}
 */
export function cards(schemas, entity, source = () => null) {
  /** @type {(key: string, part: Part) => Editor<Part>} */
  const create = (key, part) =>
    card(
      key,
      part,
      schemas.find(({ name }) => name === part.name),
      entity,
      source,
    );
  const list = keyed(h("div", { class: "cards" }), create);
  /** @type {Set<string>} */
  let had = new Set();
  const kind = entity ? "component" : "resource";
  const add = button("add", `Add ${kind}`, () => {
    const choices = schemas.filter(({ name, transient }) => !transient && !had.has(name));
    pickName(`Add a ${kind}`, choices, `It has every ${kind} that can be made from JSON.`, (name) => {
      const schema = /** @type {Schema} */ (choices.find((choice) => choice.name === name));
      const values = schema.default === null ? blanks(schema.shape, new Map()) : [schema.default];
      return offer(name, values, (json) => edit({ edit: { add: { entity, name, json } } }));
    });
  });
  add.className = "wide";
  return {
    element: h("div", {}, list.element, add),
    update(parts) {
      had = new Set(parts.map(({ name }) => name));
      list.update(parts.map((part) => [`${part.kind} ${part.name}`, part]));
    },
  };
}

/**
 * The list at a path, as it was shown and with what the page has set since.
 * @param {Shown} shown
 * @param {[Path, string][]} sets
 * @param {Path} path
 */
function listAsSeen({ value, edits }, sets, path) {
  for (const [path, json] of sets.slice(edits)) {
    const [holder, key] = [partOf(value, path.slice(0, -1)), path.at(-1) ?? ""];
    try {
      if (holder instanceof Map) holder.set(key, parse(json));
      else if (Array.isArray(holder)) holder[Number(key)] = parse(json);
    } catch {
      // The game takes comments and trailing commas too. It then decides by the list as it was.
    }
  }
  return { depth: path.length, json: print(partOf(value, path) ?? null, (text) => text) };
}

/**
 * @param {string} key
 * @param {Part} part
 * @param {Schema | undefined} schema
 * @param {string | null} entity
 * @param {() => Source | null} source
 * @returns {Editor<Part>}
 */
function card(key, { name, kind }, schema, entity, source) {
  const isUnknown = kind.startsWith("unknown");
  /** @type {[Path, string][]} */
  const sets = [];
  /** @type {Shown} */
  let latest = { value: null, edits: 0 };
  /** @type {Map<string, Origin>} */
  let origins = new Map();
  /** @type {Form["change"]} */
  const change = (path, operation, list, shown = latest) => {
    const seen = () => (list === undefined ? null : listAsSeen(shown, sets, path.slice(0, list)));
    const note = () => operation instanceof Object && "set" in operation && sets.push([path, operation.set]);
    return edit(() => ({ edit: { change: { entity, name, path, operation, seen: seen() } } }), note);
  };
  /** @type {Form["origin"]} */
  const origin = (path) => {
    const inside = path[0] === "_value" ? path.slice(1) : path;
    const isWrapper = path.length > 0 && !inside.length;
    return originLine(entity, name, inside, () => ({
      origin: isWrapper ? undefined : origins.get(JSON.stringify(inside)),
      source: source(),
    }));
  };
  const whole = origin([]);
  const form = isUnknown
    ? unknownValue()
    : valueForm(schema?.shape ?? { kind: "any" }, { name, change, origin, shown: () => latest, named: new Map() });
  const doc = isUnknown ? "This program has no type for it. It is kept, and saved as it is." : schema?.doc;
  const problem = h("p", { class: "doc" });
  const value = h("div", { class: "value" }, form.element);
  const body = h("div", { class: "body" }, help(doc ?? ""), value, whole.element, problem);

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
  if (kind === "component") bar.append(enabled.element);
  if (!isUnknown && !schema?.state) {
    const remove = () => command({ edit: { remove: { entity, name } } });
    bar.append(iconButton("trash", `Remove ${name}`, remove));
  }
  return {
    element: h("article", { "aria-label": name }, bar, body),
    update(part) {
      enabled.update(part.enabled ?? true);
      setText(problem, part.problem ?? "");
      value.hidden = part.json === undefined;
      origins = new Map(part.origins?.map((origin) => [JSON.stringify(origin.path), origin]));
      whole.update();
      if (part.json === undefined) return;
      latest = { value: parse(part.json), edits: sets.length };
      form.update(latest.value);
    },
  };
}
