// JSON in which numbers keep their digits and objects the order of their keys.

/** @import { Json, Label, Shape } from "./types.js" */

/** A number as it is written. */
export class Digits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** Starts a reference by handle, which no entity's name can be taken for. */
export const HANDLE = "\u0001";

/**
 * The entities to which the values on show refer, by id.
 * @type {Map<string, Label>}
 */
export const targets = new Map();

/**
 * @param {string} text
 * @returns {Json}
 */
export function parse(text) {
  // Each string, key and number becomes a string whose first letter says which it was.
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  return JSON.parse(marked, (_, value) => {
    if (typeof value === "string") {
      return value.startsWith("n") ? new Digits(value.slice(1)) : value.slice(1);
    }
    if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
    return new Map(Object.entries(value).map(([key, item]) => [key.slice(1), item]));
  });
}

/**
 * The text of a value for people to edit, with references by name.
 * @param {Json} value
 * @param {(text: string) => string} [text] Stands for each string.
 * @returns {string} */
export function print(value, text = readable) {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map((item) => print(item, text)).join(", ")}]`;
  if (value instanceof Map) {
    const members = [...value].map(([key, item]) => `${print(key, text)}: ${print(item, text)}`);
    return members.length ? `{ ${members.join(", ")} }` : "{}";
  }
  return JSON.stringify(typeof value === "string" ? text(value) : value);
}

/**
 * The part of a value at the end of a path.
 * @param {Json | undefined} value
 * @param {string[]} path
 */
export function partOf(value, path) {
  for (const key of path)
    value = value instanceof Map ? value.get(key) : Array.isArray(value) ? value[Number(key)] : undefined;
  return value;
}

/**
 * The name that a reference stands for. Other text stays as it is.
 * @param {string} text
 */
export function readable(text) {
  const target = text.startsWith(HANDLE) ? targets.get(text.slice(1)) : undefined;
  return target?.alive ? target.name || target.id : text;
}

/**
 * Values to try for something new: one that leaves out what has a default, and one that does not.
 * @param {Shape} shape
 * @param {Map<string, Shape>} named
 */
export function blanks(shape, named) {
  return [...new Set([false, true].map((full) => print(blank(shape, named, full, 0))))];
}

/**
 * @param {Shape} shape
 * @param {Map<string, Shape>} named
 * @param {boolean} full
 * @param {number} depth
 * @returns {Json}
 */
function blank(shape, named, full, depth) {
  /** @param {Shape} inner */
  const of = (inner) => (depth < 8 ? blank(inner, named, full, depth + 1) : null);
  switch (shape.kind) {
    case "bool":
      return false;
    case "integer":
      return new Digits(BigInt(shape.min) > 0n ? shape.min : "0");
    case "float":
      return new Digits("0");
    case "string":
    case "prefab":
      return "";
    case "list":
      return [];
    case "map":
      return new Map();
    case "tuple":
      return shape.fields.map((field) => of(field.shape));
    case "record": {
      const fields = shape.fields.filter((field) => full || field.required);
      return new Map(fields.map((field) => [field.name, of(field.shape)]));
    }
    case "enum": {
      const variant = shape.variants.find(({ data }) => !data) ?? shape.variants[0];
      return variant?.data ? new Map([[variant.name, of(variant.data)]]) : (variant?.name ?? null);
    }
    case "recursive":
      return of(named.get(shape.name) ?? { kind: "any" });
    default:
      return null;
  }
}
