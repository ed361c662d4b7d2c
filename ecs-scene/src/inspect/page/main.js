// Puts the page together, and keeps it in step with the game.

import { eventLog, systemList } from "./activity.js";
import {
  call,
  clickEnded,
  command,
  edit,
  explain,
  inTurn,
  notify,
  pageId,
  Poller,
  select,
  send,
  signals,
} from "./api.js";
import { cards } from "./cards.js";
import { changeList } from "./changes.js";
import { ask, pickPrefab } from "./dialogs.js";
import { byId, dismiss, emptyState, h, isPrefab, setText } from "./dom.js";
import { entityPanel } from "./entity.js";
import { numberField } from "./fields.js";
import { targets } from "./json.js";
import { WorldMap } from "./map.js";
import { prefabList } from "./prefabs.js";
import { EntityTree } from "./tree.js";

/** @import { Catalog, Details, Editor, View } from "./types.js" */

/** Milliseconds without an answer, after which the page says so. */
const PATIENCE = 2500;

/** The views that share one column of a wide window. */
const SHEETS = ["entity", "resources", "prefabs", "changes"];

const STATES = {
  running: ["Running", ""],
  paused: ["Paused", ""],
  editing: ["Editing", ""],
  waiting: ["Not responding", "The game is not calling poll. It may be loading, or at a breakpoint."],
  stopped: [
    "Stopped",
    "The game has stopped. These are the last values that the page received; its next run prints a new address.",
  ],
};

/** @type {Catalog} */
const catalog = await call("catalog");
setText(byId("title"), catalog.title);
document.title = `${catalog.title} – Inspector`;

/** @type {{ id: string, name?: string | null, panel: Editor<Details | null> } | null} */
let selected = null;
/** @type {number | null} */
let matches = null;
/** @type {View | null} */
let latest = null;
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
const changes = changeList();
const listDefinitions = prefabList();
const map = catalog.components.some(({ position }) => position) ? new WorldMap(catalog.components) : null;
const prefabs = new Poller(async () => void (await Promise.all([listDefinitions(), map?.listPrefabs()])), 3000);
const pollers = [viewer, tree.poller, changes.poller, prefabs, ...(map ? [map.poller] : [])];
document.body.classList.toggle("has-map", map !== null);

byId("entities").append(tree.element);

byId("resources").append(h("div", { class: "sheet" }, resources.element));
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
    resources: document.body.dataset.sheet === "resources",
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
  logEvents(view, request.eventFilter);
  await clickEnded();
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
  for (const poller of pollers) poller.stop();
  // No other entity can be fetched, and the resources are only fetched while they are on show.
  tree.element.inert = true;
  if (document.body.dataset.sheet !== "resources") {
    byId("resources").replaceChildren(
      emptyState("No last values", "The resources were not on show when the game stopped."),
    );
  }
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  for (const control of document.querySelectorAll(
    ".needs-game :is(input, textarea, select, canvas, button:not(.fold))",
  )) {
    control.setAttribute("disabled", "");
  }
  setState("stopped");
}

/**
 * @param {View} view
 * @param {boolean} hasResources
 */
function show(view, hasResources) {
  const [before, isPaused, isEditing] = [latest, view.paused, view.mode === "editing"];
  latest = view;
  if (before && before.revision !== view.revision) [changes.poller, prefabs].forEach((poller) => poller.restart());
  if (before && before.world !== view.world) return findSelectedAgain();
  setState(isEditing ? "editing" : isPaused ? "paused" : "running");
  document.body.dataset.mode = view.mode;
  document.body.classList.toggle("has-level", view.hasLevel);
  setText(byId("steps"), `step ${view.steps.toLocaleString("en")}`);
  setText(byId("play"), isEditing ? "Play" : "Stop");
  byId("play").dataset.icon = isEditing ? "play" : "stop";
  byId("play").title = isEditing ? "Run the game on the edited level" : "Go back to the edited level";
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
  if (selected && view.entity) selected.name = view.entity.name;
  if (hasResources) resources.update(view.resources);
  showSystems(view.systems, isPaused);
}

/** In a new world, a handle may be another entity's. */
async function findSelectedAgain() {
  if (!selected || isPrefab(selected.id)) return;
  const { name } = selected;
  inspect(null);
  const id = name ? await call({ find: name }) : null;
  if (selected) return;
  inspect(id);
  tree.reveal(id);
}

/**
 * @param {string} id
 * @param {string | null} title
 */
function showStep(id, title) {
  byId(id).toggleAttribute("disabled", !title);
  byId(id).title = title ?? `Nothing to ${id}`;
}

/**
 * @param {string} view
 * @param {boolean} leavesView Whether a narrow window goes there too.
 */
function showView(view, leavesView = true) {
  const { dataset } = document.body;
  if (leavesView) dataset.view = view;
  if (SHEETS.includes(view)) dataset.sheet = view;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.ariaCurrent = String(tab.getAttribute("data-view") === dataset.view);
    tab.classList.toggle("open", tab.getAttribute("data-view") === dataset.sheet);
  }
}

/** @param {string | null} id */
function inspect(id) {
  if (selected?.id === id || hasStopped()) return;
  history.replaceState(null, "", addressOf(id));
  const panel = id ? entityPanel(id, catalog.components) : null;
  selected = id && panel ? { id, panel } : null;
  if (map) map.selected = id;
  for (const old of [...byId("entity").children]) dismiss(old);
  byId("entity").append(
    panel?.element ?? emptyState("No entity is selected", "Choose one in the list to see and edit its components."),
  );
  outdate();
}

/** @param {string | null} id */
function addressOf(id) {
  return id?.startsWith("#") ? id : `#${encodeURIComponent(id ?? "")}`;
}

function outdate() {
  edits += 1;
  viewer.hasten();
}

/**
 * @param {string} id
 * @param {boolean} [leavesView]
 */
function open(id, leavesView) {
  if (hasStopped()) return;
  if (location.hash !== addressOf(id)) history.pushState(null, "", addressOf(id));
  inspect(id);
  showView("entity", leavesView);
}

signals.addEventListener("select", (event) => {
  const { id, leavesView } = /** @type {CustomEvent<{ id: string, leavesView: boolean }>} */ (event).detail;
  open(id, leavesView);
  if (!hasStopped()) tree.reveal(isPrefab(id) ? null : id);
});
signals.addEventListener("change", () => {
  outdate();
  tree.poller.restart();
});
eventFilter.addEventListener("input", outdate);

/** The address ends in the selected entity's handle, so Back and Reload work. */
function followAddress() {
  if (/^#\d{1,9}v\d{1,9}$/.test(location.hash)) select(location.hash);
  else if (location.hash.startsWith("#prefab%3A"))
    select(new URLSearchParams(`id=${location.hash.slice(1)}`).get("id") ?? "");
}
window.addEventListener("popstate", followAddress);

/**
 * @param {string} request
 * @param {string} extension
 */
async function download(request, extension) {
  const link = h("a", { download: `${catalog.title}.${extension}` });
  link.href = URL.createObjectURL(await (await inTurn(() => send(request))).blob());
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
  // Each run of the game has another port, and so another `localStorage`. Cookies know no ports.
  document.cookie = `inspector-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=strict`;
  map?.redraw();
}

const theme = document.cookie.match(/inspector-theme=(light|dark)/)?.[1];
if (theme) document.documentElement.dataset.theme = theme;

/** @type {Record<string, () => unknown>} */
const actions = {
  play: () => command({ control: { play: latest?.mode === "editing" } }),
  save: async () => (await changes.save()) || showView("changes"),
  pause: () => latest?.mode === "editing" || command({ control: { pause: !latest?.paused } }),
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
  if ((event.ctrlKey || event.metaKey) && key === "s") {
    // What is being typed goes in first.
    target.blur();
    actions.save();
  } else if (event.ctrlKey || event.metaKey) {
    // Text that is being typed has the browser's own undo.
    if (target.matches(".dirty, [type=search], .new-tag") || (key !== "z" && key !== "y")) return;
    actions[key === "y" || event.shiftKey ? "redo" : "undo"]();
  } else if (target.matches("input, textarea, select")) {
    return;
  } else if (key === "/") {
    if (!search.checkVisibility()) showView("entities");
    search.focus();
    search.select();
  } else if (key === "p" || key === ".") {
    actions[key === "p" ? "pause" : "step"]();
  } else if (key === "delete" && (target === tree.element || target.matches("canvas")) && selected) {
    command({ edit: { destroy: selected.id } });
  } else {
    return;
  }
  event.preventDefault();
});

showView("entities");
for (const poller of pollers) poller.restart();
followAddress();
if (!selected) inspect(null);
