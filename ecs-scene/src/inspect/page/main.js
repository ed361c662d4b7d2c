// Puts the page together, and keeps it in step with the game.

import { eventLog, systemList } from "./activity.js";
import { call, command, edit, explain, notify, pageId, Poller, select, send, signals } from "./api.js";
import { cards } from "./cards.js";
import { ask, pickPrefab } from "./dialogs.js";
import { byId, emptyState, h, setText } from "./dom.js";
import { entityPanel } from "./entity.js";
import { numberField } from "./fields.js";
import { targets } from "./json.js";
import { EntityTree } from "./tree.js";

/** @import { Catalog, Details, Editor, View } from "./types.js" */

/** Milliseconds without an answer, after which the page says so. */
const PATIENCE = 2500;

const STATES = {
  running: ["Running", ""],
  paused: ["Paused", ""],
  waiting: ["Not responding", "The game is not calling poll. It may be loading, or at a breakpoint."],
  stopped: ["Stopped", "The game has stopped. These are its last values; its next run prints a new address."],
};

/** @type {Catalog} */
const catalog = await call("catalog");
setText(byId("title"), catalog.title);
document.title = `${catalog.title} – Inspector`;

/** @type {{ id: string, panel: Editor<Details | null> } | null} */
let selected = null;
/** @type {number | null} */
let matches = null;
let isPaused = false;
/** Counts what makes the answer under way out of date. It is awaited still, for its events. */
let edits = 0;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const eventFilter = /** @type {HTMLInputElement} */ (byId("event-filter"));
const tree = new EntityTree("tree", search, { choose: open, move: inspect, count: (count) => (matches = count) });
const resources = cards(catalog.resources, null);
const showSystems = systemList();
const logEvents = eventLog(eventFilter);
const timeScale = numberField("Time scale", (json) => edit({ control: { timeScale: json } }));
const viewer = new Poller(refresh, 100);

byId("entities").append(tree.element);
byId("entity").append(emptyState("No entity is selected", "Choose one in the list to see and edit its components."));
byId("resources").append(
  h("div", { class: "sheet" }, resources.element),
  emptyState("No saved resources", "Those that derive Resource appear here once the world has them."),
);
byId("time-scale").append(h("span", { class: "muted" }, "Speed"), timeScale.element);

/** @param {keyof typeof STATES} state */
function setState(state) {
  const [name, outage] = STATES[state];
  document.body.dataset.state = state;
  setText(byId("state"), name);
  setText(byId("outage"), outage);
  byId("outage").hidden = !outage;
}

/** @param {AbortSignal} signal */
async function refresh(signal) {
  const request = {
    page: pageId,
    entity: selected?.id ?? null,
    resources: document.body.dataset.view === "resources",
    eventFilter: eventFilter.value,
  };
  const asked = edits;
  const timer = setTimeout(() => setState("waiting"), PATIENCE);
  /** @type {View} */
  let view;
  try {
    view = await call({ view: request }, signal);
  } catch (error) {
    // A server that is gone never comes back with the same token.
    if (!signal.aborted && !(await isServed())) stop();
    throw error;
  } finally {
    clearTimeout(timer);
  }
  logEvents(view.events, view.skippedEvents);
  if (asked === edits) show(view, request.resources);
  else viewer.restart();
}

function isServed() {
  return fetch("icon.svg").then(
    ({ ok }) => ok,
    () => false,
  );
}

function hasStopped() {
  return document.body.dataset.state === "stopped";
}

function stop() {
  viewer.stop();
  tree.poller.stop();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  for (const control of document.querySelectorAll(".needs-game :is(input, textarea, select, button:not(.fold))")) {
    control.setAttribute("disabled", "");
  }
  setState("stopped");
}

/**
 * @param {View} view
 * @param {boolean} hasResources
 */
function show(view, hasResources) {
  isPaused = view.paused;
  setState(isPaused ? "paused" : "running");
  setText(byId("pause"), isPaused ? "Resume" : "Pause");
  byId("pause").dataset.icon = isPaused ? "play" : "pause";
  timeScale.update(view.timeScale);
  showStep("undo", view.undo && `Undo: ${view.undo} (Ctrl+Z)`);
  showStep("redo", view.redo && `Redo: ${view.redo} (Ctrl+Shift+Z)`);
  const counts = matches === null ? [view.entities] : [matches, view.entities];
  setText(byId("count"), counts.map((count) => count.toLocaleString("en")).join(" of "));

  targets.clear();
  for (const target of view.targets) targets.set(target.id, target);
  selected?.panel.update(view.entity);
  if (hasResources) {
    resources.update(view.resources);
    byId("resources").classList.toggle("none", !view.resources.length);
  }
  showSystems(view.systems, isPaused);
}

/**
 * @param {string} id
 * @param {string | null} title
 */
function showStep(id, title) {
  byId(id).toggleAttribute("disabled", !title);
  byId(id).title = title ?? `Nothing to ${id}`;
}

/** @param {string} view */
function showView(view) {
  document.body.dataset.view = view;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.ariaCurrent = String(tab.getAttribute("data-view") === view);
  }
}

/** @param {string} id */
function inspect(id) {
  if (selected?.id === id || hasStopped()) return;
  history.replaceState(null, "", id);
  selected = { id, panel: entityPanel(id, catalog.components) };
  byId("entity").replaceChildren(selected.panel.element);
  outdate();
}

function outdate() {
  edits += 1;
  viewer.hasten();
}

/** @param {string} id */
function open(id) {
  if (location.hash !== id) history.pushState(null, "", id);
  inspect(id);
  showView("entity");
}

signals.addEventListener("select", (event) => {
  const id = /** @type {CustomEvent<string>} */ (event).detail;
  open(id);
  if (!hasStopped()) tree.reveal(id);
});
signals.addEventListener("change", () => {
  outdate();
  tree.poller.restart();
});
eventFilter.addEventListener("input", outdate);

/** The address ends in the selected entity's handle, so Back and Reload work. */
function followAddress() {
  if (/^#\d{1,9}v\d{1,9}$/.test(location.hash)) select(location.hash);
}
window.addEventListener("popstate", followAddress);

/**
 * @param {string} request
 * @param {string} extension
 */
async function download(request, extension) {
  const link = h("a", { download: `${catalog.title}.${extension}` });
  link.href = URL.createObjectURL(await (await send(request)).blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function spawn() {
  return pickPrefab("Spawn a prefab", (name) => edit({ edit: { spawn: name } }));
}

function create() {
  const input = h("input", { "aria-label": "Name", placeholder: "Name, or nothing for an unnamed one" });
  ask("New entity", input, "Create", (name) => edit({ edit: { create: name.trim() || null } }));
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

/** @type {Record<string, () => unknown>} */
const actions = {
  pause: () => command({ control: { pause: !isPaused } }),
  step: () => command({ control: "step" }),
  undo: () => command("undo"),
  redo: () => command("redo"),
  theme: switchTheme,
  download: () => download("download", "json"),
  binary: () => download("downloadBinary", "sav"),
  create,
  spawn,
};
for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", () => Promise.resolve(action()).catch((error) => notify(explain(error), "error")));
}
for (const tab of document.querySelectorAll("nav button")) {
  tab.addEventListener("click", () => {
    showView(tab.getAttribute("data-view") ?? "entity");
    outdate();
  });
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.closest("dialog") || event.altKey || hasStopped()) return;
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) {
    // Text that is being typed has the browser's own undo.
    if (target.matches(".dirty, [type=search], .new-tag") || (key !== "z" && key !== "y")) return;
    actions[key === "y" || event.shiftKey ? "redo" : "undo"]();
  } else if (target.matches("input, textarea, select")) {
    return;
  } else if (key === "/") {
    if (!search.checkVisibility()) showView("entities");
    search.focus();
  } else if (key === "p" || key === ".") {
    actions[key === "p" ? "pause" : "step"]();
  } else if (key === "delete" && target === tree.element && selected) {
    command({ edit: { destroy: selected.id } });
  } else {
    return;
  }
  event.preventDefault();
});

showView("entities");
viewer.restart();
tree.poller.restart();
followAddress();
