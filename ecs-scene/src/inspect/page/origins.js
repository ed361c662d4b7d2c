// Where the files write a field, and what can be done about it.

import { command } from "./api.js";
import { h, setText } from "./dom.js";

/** @import { Editor, Origin, Path, Place, Source } from "./types.js" */

/** @param {Place} place */
export function fileAndLine({ file, line }) {
  return `${file.split(/[/\\]/).at(-1)}:${line}`;
}

/**
 * @param {string | null} entity `null` for a resource.
 * @param {string} name
 * @param {Path} path
 * @param {() => { origin: Origin | undefined, source: Source | null }} latest
 * @returns {Editor<void>}
 */
export function originLine(entity, name, path, latest) {
  const [label, field] = [[name, ...path].join("."), { entity, name, path }];
  /** @type {(text: string, title: string, edit: () => unknown) => HTMLButtonElement} */
  const action = (text, title, edit) => {
    const element = h("button", { type: "button", class: "link", title, "aria-label": title }, text);
    element.addEventListener("click", ({ detail }) => detail > 1 || command({ edit: edit() }));
    return element;
  };
  const keep = action("Keep", `Keep ${label} in the level`, () => ({ keep: field }));
  const apply = action("Apply to prefab", `Apply ${label} to the prefab`, () => ({ apply: field }));
  const reset = action("Reset", `Reset ${label}`, () => ({ revert: [field, false] }));
  const revert = action("Revert", `Revert ${label}`, () => ({ revert: [field, true] }));
  revert.title = "Take it out of the file";
  const [where, change] = [h("span", { class: "where" }), h("span", { class: "change" })];
  const element = h("div", { class: "origin", "data-field": label }, where, change, keep, reset, apply, revert);
  return {
    element,
    update() {
      const { origin, source } = latest();
      element.hidden = !origin;
      if (!origin) return;
      const { place, isOwn, written } = origin;
      const overrides = isOwn && Boolean(source?.counterpart);
      const kind = !place ? "default" : !isOwn ? `from ${place.prefab}` : overrides ? "override" : "";
      const text = [kind, place && fileAndLine(place)].filter(Boolean).join(", ");
      setText(where, place || entity ? text : "not in the level");
      where.title = place ? `${place.file}:${place.line}` : "";
      setText(change, written === null ? "" : `changed from ${written}`);
      change.title = written === null ? "" : `The game has changed it from ${written}`;
      element.classList.toggle("own", overrides);
      keep.hidden = written === null || Boolean(source?.isSpawned);
      apply.hidden = !source?.counterpart || !(isOwn || written !== null);
      apply.title = `Apply ${label} to the prefab ${source?.counterpart?.name}`;
      reset.hidden = written === null || written === "nothing";
      reset.title = `Go back to ${written}`;
      revert.hidden = !isOwn;
    },
  };
}
