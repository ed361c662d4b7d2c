// What has been changed in the level's files, and not saved.

import { call, command, edit, explain, notify, pendingEdits, Poller, signals } from "./api.js";
import { button, byId, emptyState, h, setText } from "./dom.js";

/** @import { Changes } from "./types.js" */

/** The most lines of one diff that are shown. */
const LINES = 2000;

/** @param {Changes["files"][number]} file */
function diffCard({ name, diff }) {
  const lines = diff.split(/\r\n?|\n/).slice(0, -1);
  const rows = lines.slice(0, LINES).map((line) => {
    const start = line.match(/^@@ -\S+ \+(\d+)/)?.[1];
    const kind = { "+": "ins", "-": "del" }[line[0]] ?? "span";
    return start ? h("span", { class: "hunk" }, `line ${start}`) : h(/** @type {"ins"} */ (kind), {}, line);
  });
  if (lines.length > LINES) rows.push(h("span", { class: "hunk" }, `${lines.length - LINES} more lines`));
  const bar = h("div", { class: "bar" }, h("h3", { title: name }, name));
  return h("article", { "aria-label": name }, bar, h("pre", { class: "diff" }, ...rows));
}

export function changeList() {
  /** @type {Changes} */
  let shown = { files: [], conflicts: [], problems: [] };
  let [text, isOutOfDate] = ["", false];
  const unsaved = () => shown.files.filter(({ diff }) => diff);
  const [stale, sheet] = [byId("stale"), h("div", { class: "sheet cards" })];
  const [staleText, reapply] = stale.children;
  reapply.addEventListener("click", () => command({ control: "reapply" }));
  byId("changes").append(sheet);

  const discard = button("trash", "Discard all", () => {
    for (const level of new Set(unsaved().map(({ level }) => level))) command({ edit: { discard: level } });
  });
  discard.className = "danger";

  function show() {
    const [files, onDisk] = [unsaved(), shown.files.filter(({ hasChangedOnDisk }) => hasChangedOnDisk)];
    setText(
      byId("change-count"),
      shown.problems.length || shown.conflicts.length ? "!" : files.length ? String(files.length) : "",
    );
    byId("save").toggleAttribute("disabled", !files.length);
    byId("save").classList.toggle("primary", files.length > 0);
    stale.hidden = !onDisk.length;
    setText(staleText, `Changed on disk: ${onDisk.map(({ name }) => name).join(", ")}. `);
    setText(reapply, files.length ? "Apply my changes to the new text" : "Load the new text");
    const notes = [...shown.problems, ...shown.conflicts.map((place) => `Changed both on disk and here: ${place}`)];
    const none = emptyState("No unsaved changes", "What you change in a level that came from a file appears here.");
    const cards = files.length ? [...files.map(diffCard), h("div", { class: "actions" }, discard)] : [none];
    sheet.replaceChildren(...notes.map((note) => h("p", { class: "banner" }, note)), ...cards);
  }

  const poller = new Poller(async (signal) => {
    const known = shown.conflicts.length;
    shown = await call("changes", signal);
    if (shown.conflicts.length > known)
      notify(`Changed both on disk and here: ${shown.conflicts.slice(known).join(", ")}`, "error");
    isOutOfDate = false;
    if (text !== (text = JSON.stringify(shown))) show();
  }, 2000);
  signals.addEventListener("change", () => {
    isOutOfDate = true;
    poller.restart();
  });
  window.addEventListener("beforeunload", (event) => {
    if (unsaved().length || isOutOfDate || pendingEdits) event.preventDefault();
  });

  return {
    poller,
    /** @returns {Promise<boolean>} Whether the files were written. */
    async save() {
      const refusal = await edit({ control: "save" }).then(() => "", explain);
      notify(refusal || "Saved.", refusal ? "error" : "info");
      poller.restart();
      return !refusal;
    },
  };
}
