// A form for any value, made from its shape.

import { Refusal } from "./api.js";
import { ask, offer, pickEntity, pickPrefab } from "./dialogs.js";
import { button, dismiss, h, help, iconButton, isBeingEdited, keyed, setText, toggle } from "./dom.js";
import { jsonField, numberField, prefabField, referenceField, switchField, textField, withProblem } from "./fields.js";
import { blanks, Digits, HANDLE, print, readable } from "./json.js";

/** @import { Assign, Editor, Field, Form, Json, Path, Shape, Shown, Variant } from "./types.js" */
/** @typedef {Form & { path: Path, list?: number }} Place */

/** How many more items of a list or a map each click shows. */
const PAGE = 50;

/** Holds a component that has no room for the format's own keys. */
const WRAPPER = "_value";

/**
 * @param {Place} place
 * @param {string} key
 * @returns {Place}
 */
const inside = (place, key) => ({ ...place, path: [...place.path, key] });

/** @param {Place} place */
const labelOf = (place) => [place.name, ...place.path.map(readable)].join(".");

/**
 * @param {Place} place
 * @returns {Assign}
 */
function assignTo(place) {
  /** @type {Shown | undefined} */
  let shown;
  const assign = (/** @type {string} */ set) => place.change(place.path, { set }, place.list, shown);
  return Object.assign(assign, { pin: () => (shown = place.shown()) });
}

/**
 * The form of a whole component or resource.
 * @param {Shape} shape
 * @param {Form} form
 * @returns {Editor<Json>}
 */
export function valueForm(shape, form) {
  const place = { ...form, path: [] };
  const field = { name: WRAPPER, doc: "", type: "", required: true, shape };
  return switching(
    (value) => value instanceof Map && value.has(WRAPPER),
    (isWrapped) => editorOf(isWrapped ? { kind: "record", name: "", fields: [field] } : shape, place),
  );
}

/**
 * Makes a new editor whenever the value becomes of another kind, unless the old one is typed in.
 * @template K
 * @param {(value: Json) => K} kindOf
 * @param {(kind: K) => Editor<Json>} create
 * @returns {Editor<Json>}
 */
function switching(kindOf, create) {
  const element = h("div", { class: "contents" });
  /** @type {{ kind: K, editor: Editor<Json> } | undefined} */
  let current;
  return {
    element,
    update(value) {
      const kind = kindOf(value);
      if (!current || current.kind !== kind) {
        if (isBeingEdited(element)) return;
        if (current) dismiss(current.editor.element);
        current = { kind, editor: create(kind) };
        element.replaceChildren(current.editor.element);
      }
      current.editor.update(value);
    },
  };
}

/**
 * A type may write another form than it reads; such a value is edited as JSON.
 * @param {Shape} shape
 * @param {Json} value
 */
function fits(shape, value) {
  switch (shape.kind) {
    case "bool":
      return typeof value === "boolean";
    case "integer":
    case "float":
      return value instanceof Digits || typeof value === "string";
    case "string":
    case "prefab":
      return typeof value === "string";
    case "list":
    case "tuple":
      return Array.isArray(value);
    case "map":
    case "record":
      return value instanceof Map;
    case "enum":
      return variantOf(shape.variants, value) !== undefined;
    default:
      return true;
  }
}

/**
 * @param {Shape} declared
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function editorOf(declared, place) {
  const shape = (declared.kind === "recursive" && place.named.get(declared.name)) || declared;
  if (shape.kind === "record" || shape.kind === "enum") {
    place = { ...place, named: new Map(place.named).set(shape.name, shape) };
  }
  return switching(
    (value) => fits(shape, value),
    (itFits) => fittingEditor(itFits ? shape : { kind: "any" }, place),
  );
}

/**
 * @param {Shape} shape
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function fittingEditor(shape, place) {
  const [label, assign] = [labelOf(place), assignTo(place)];
  switch (shape.kind) {
    case "null":
      return nothing();
    case "bool":
      return switchField(label, assign);
    case "integer":
    case "float":
      return numberField(label, assign);
    case "string":
      return textField(label, assign);
    case "prefab":
      return prefabField(label, assign);
    case "entity":
      return referenceField(label, assign);
    case "option":
      return shape.item.kind === "entity" ? referenceField(label, assign) : option(shape.item, place);
    case "list":
      return collection(null, shape.item, place);
    case "map":
      return collection(shape.key, shape.item, place);
    case "tuple":
      return isVector(shape.fields) ? vector(shape.fields, place) : record(shape.fields, place);
    case "record":
      return record(shape.fields, place);
    case "enum":
      return choice(shape.variants, place);
    default:
      return jsonField(label, assign);
  }
}

/** @returns {Editor<Json>} */
function nothing() {
  return { element: h("span", { hidden: "" }), update() {} };
}

/**
 * @param {Json} value
 * @returns {[string, Json][]}
 */
function entriesOf(value) {
  if (Array.isArray(value)) return value.map((item, index) => [String(index), item]);
  return value instanceof Map ? [...value] : [];
}

/**
 * @param {HTMLElement} name
 * @param {Editor<Json>} editor
 * @param {string} doc
 * @param {Editor<void>} [origin]
 * @returns {Editor<Json>} */
function row(name, editor, doc, origin) {
  const element = h("div", { class: "row" }, name, h("div", { class: "value" }, editor.element));
  if (doc) element.append(help(doc));
  if (origin) element.append(origin.element);
  return {
    element,
    update(value) {
      editor.update(value);
      origin?.update();
    },
  };
}

/**
 * Data that no type claims.
 * @returns {Editor<Json>}
 */
export function unknownValue() {
  const element = h("code", { class: "unknown" });
  return { element, update: (value) => setText(element, print(value)) };
}

/**
 * @param {Field[]} fields
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function record(fields, place) {
  const rows = keyed(h("div", { class: "rows" }), (key) => {
    const field = fields.find(({ name }) => name === key);
    const name = h("span", { class: "name", title: field?.type ?? "" }, key);
    if (field)
      return row(name, editorOf(field.shape, inside(place, key)), field.doc, place.origin([...place.path, key]));
    name.append(" ", h("span", { class: "badge" }, "unknown"));
    return row(name, unknownValue(), "");
  });
  return {
    element: rows.element,
    update(value) {
      const given = new Map(entriesOf(value));
      // A type may leave out an option that is not set.
      const known = fields.filter(({ name, shape }) => given.has(name) || shape.kind === "option");
      rows.update(new Map([...known.map(({ name }) => /** @type {const} */ ([name, null])), ...given]));
    },
  };
}

/** @param {Field[]} fields */
function isVector(fields) {
  return fields.length <= 4 && fields.every(({ shape, doc }) => !doc && ["integer", "float"].includes(shape.kind));
}

/**
 * A few numbers, side by side.
 * @param {Field[]} fields
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function vector(fields, place) {
  const items = keyed(h("div", { class: "vector" }), (key) =>
    editorOf(fields[Number(key)]?.shape ?? { kind: "any" }, inside(place, key)),
  );
  return { element: items.element, update: (value) => items.update(entriesOf(value)) };
}

/**
 * @param {Shape} item
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function option(item, place) {
  const [label, assign] = [labelOf(place), assignTo(place)];
  const isSet = toggle(`${label} is set`, (on) =>
    attempt(
      on
        ? offer(
            label,
            blanks(item, place.named).filter((json) => json !== "null"),
            assign,
          )
        : assign("null"),
    ),
  );
  const { element, attempt } = withProblem(isSet.element);
  element.classList.add("fitted");
  const content = switching(
    (value) => value === null,
    (isNone) => (isNone ? { element: h("span", { class: "muted" }, "none"), update() {} } : editorOf(item, place)),
  );
  return {
    element: h("div", { class: "contents" }, element, content.element),
    update(value) {
      isSet.update(value !== null);
      content.update(value);
    },
  };
}

/**
 * @param {Variant[]} variants
 * @param {Json} value
 */
function variantOf(variants, value) {
  return variants.find(({ name, data }) => (data ? value instanceof Map && value.has(name) : value === name));
}

/**
 * @param {Variant[]} variants
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function choice(variants, place) {
  const label = labelOf(place);
  const options = variants.map(({ name, doc }) => h("option", { value: name, title: doc }, name));
  const select = h("select", { "aria-label": label }, ...options);
  const { element, attempt } = withProblem(select);
  element.classList.add("narrow");
  /** @type {Variant | undefined} */
  let shown;
  select.addEventListener("change", async () => {
    const { name, data } = variants[select.selectedIndex];
    const key = JSON.stringify(name);
    const values = data ? blanks(data, place.named).map((json) => `{ ${key}: ${json} }`) : [key];
    await attempt(offer(label, values, assignTo(place)));
    shown = undefined;
  });
  const content = switching(
    (value) => variantOf(variants, value),
    (variant) => {
      if (!variant?.data) return nothing();
      const { element, update } = editorOf(variant.data, inside(place, variant.name));
      return { element, update: (value) => update(new Map(entriesOf(value)).get(variant.name) ?? null) };
    },
  );
  return {
    element: h("div", { class: "contents" }, element, content.element),
    update(value) {
      const variant = variantOf(variants, value);
      // Assigning the same again would disturb a menu that is open.
      if (variant && variant !== shown) [select.value, select.title] = [variant.name, variant.doc];
      shown = variant;
      content.update(value);
    },
  };
}

/**
 * A map, or without `keyShape` a list.
 * @param {Shape | null} keyShape
 * @param {Shape} item
 * @param {Place} place
 * @returns {Editor<Json>}
 */
function collection(keyShape, item, place) {
  const label = labelOf(place);
  /** @type {[string, Json][]} */
  let entries = [];
  let shown = PAGE;
  if (!keyShape) place = { ...place, list: place.list ?? place.path.length };

  const rows = keyed(h("div", { class: keyShape ? "rows" : "rows list" }), (key) => {
    const at = inside(place, key);
    const editor = row(h("span", { class: "name" }, readable(key)), editorOf(item, at), "");
    const remove = () => attempt(place.change(at.path, "remove", place.list));
    editor.element.append(iconButton("trash", `Remove ${labelOf(at)}`, remove));
    return editor;
  });

  /** @param {string} key */
  const insertAt = (key) => (/** @type {string} */ insert) =>
    place.change([...place.path, key], { insert }, place.list);
  /** @param {string} key */
  async function insertBlank(key) {
    if (entries.some(([taken]) => taken === key)) throw new Refusal("there is an item with that key already");
    return offer(`${label}.${readable(key)}`, blanks(item, place.named), insertAt(key));
  }
  const add = button("add", "Add", () => {
    const [title, end] = [`Add to ${label}`, String(entries.length)];
    if (keyShape?.kind === "entity") pickEntity(title, (id) => insertBlank(HANDLE + id));
    else if (keyShape?.kind === "prefab") attempt(pickPrefab(title, insertBlank));
    else if (keyShape) ask(title, h("input", { "aria-label": "Key", placeholder: "Key" }), "Add", insertBlank);
    else if (item.kind === "entity") pickEntity(title, (id) => insertAt(end)(JSON.stringify(HANDLE + id)));
    else if (item.kind === "prefab") attempt(pickPrefab(title, (name) => insertAt(end)(JSON.stringify(name))));
    else attempt(insertBlank(end));
  });
  add.ariaLabel = `Add to ${label}`;
  const count = h("span", { class: "muted" });
  const more = button("down", "Show more", () => {
    shown += PAGE;
    show();
  });
  add.className = more.className = "plain";
  const { element, attempt } = withProblem(count, add);

  function show() {
    rows.update(entries.slice(0, shown));
    setText(count, entries.length === 1 ? "1 item" : `${entries.length.toLocaleString("en")} items`);
    more.hidden = entries.length <= shown;
  }
  return {
    element: h("div", { class: "contents" }, element, rows.element, more),
    update(value) {
      entries = entriesOf(value);
      show();
    },
  };
}
