// What the game is doing: its systems and its events.

import { command } from "./api.js";
import { byId, entityLink, h, keyed, setText, toggle } from "./dom.js";
import { parse, print } from "./json.js";

/** @import { Editor, LoggedEvent, SystemInfo, View } from "./types.js" */

/** How many rows of each kind the log keeps, so that a frequent event pushes out no other. */
const LOG_LENGTH = 300;

/** @param {number} micros */
function duration(micros) {
  return micros < 1000 ? `${micros.toFixed(1)} µs` : `${(micros / 1000).toFixed(2)} ms`;
}

/** @returns {(systems: SystemInfo[], isPaused: boolean) => void} */
export function systemList() {
  let total = 0;
  /** @type {(key: string, first: SystemInfo) => Editor<SystemInfo>} */
  const create = (_, { id: system, name }) => {
    const control = toggle(name, (on) => command({ control: { system: { system, on } } }));
    const [share, time] = [h("span", { class: "share" }), h("span", { class: "time" })];
    const element = h("li", {}, control.element, h("span", { class: "label", title: name }, name), share, time);
    return {
      element,
      update({ enabled, listens, micros }) {
        control.update(enabled);
        share.hidden = !enabled;

        element.classList.toggle("inactive", !enabled);
        share.style.setProperty("--share", `${total && (100 * (micros ?? 0)) / total}%`);
        setText(time, !enabled ? (listens ? "off, but hears events" : "off") : micros ? duration(micros) : "–");
      },
    };
  };
  const rows = keyed(byId("system-list"), create);
  /** @type {SystemInfo[]} */
  let systems = [];
  return (latest, isPaused) => {
    // One update's time jumps about too much to be read.
    systems = latest.map((system) => {
      const average = systems.find(({ id }) => id === system.id)?.micros;
      if (average && isPaused && !system.micros) return { ...system, micros: average };
      return average && system.micros ? { ...system, micros: 0.8 * average + 0.2 * system.micros } : system;
    });
    total = systems.reduce((sum, { micros }) => sum + (micros ?? 0), 0);
    rows.update(systems.map((system) => [String(system.id), system]));
    setText(byId("system-count"), String(systems.length));
    setText(byId("system-total"), total ? duration(total) : "");
  };
}

/**
 * The filter decides what the game records from now on, and which of the recorded events show.
 * @param {HTMLInputElement} filter
 * @returns {(view: View, filter: string) => void} The filter is the one that the request has sent.
 */
export function eventLog(filter) {
  const [list, scroller] = [byId("event-list"), byId("event-scroll")];

  // The log follows its end, unless it has been scrolled back.
  let [isFollowing, followedTo] = [true, 0];
  function follow() {
    if (isFollowing) scroller.scrollTop = scroller.scrollHeight;
    followedTo = scroller.scrollTop;
  }
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop === followedTo) return;
    isFollowing = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 24;
  });
  new ResizeObserver(follow).observe(scroller);

  /** @param {HTMLElement} item */
  function applyFilter(item) {
    const words = filter.value
      .toLowerCase()
      .split(/\s+/)
      .filter((word) => word && word !== "-");
    const { text, handle } = item.dataset;
    const has = (/** @type {string} */ word) => text?.includes(word) || word === handle;
    item.hidden =
      text !== undefined && !words.every((word) => (word.startsWith("-") ? !has(word.slice(1)) : has(word)));
  }
  const showCount = () =>
    setText(byId("event-count"), String(list.querySelectorAll("[data-handle]:not([hidden])").length));
  filter.addEventListener("input", () => {
    list.querySelectorAll("li").forEach(applyFilter);
    follow();
    showCount();
  });
  byId("clear-events").addEventListener("click", () => {
    list.replaceChildren();
    kinds.clear();
    showCount();
  });

  /** @param {LoggedEvent} event */
  function entry({ update, name, subject, payload, problem }) {
    const head = h("div", {}, h("span", { class: "label" }, name));
    if (subject) {
      const link = entityLink();
      link.update({ ...subject, alive: true });
      head.append(link.element);
    }
    const item = h("li", {}, h("span", { class: "time", title: "The number of the update" }, String(update)), head);
    const fields = parse(payload ?? "{}");
    if (subject && fields instanceof Map) fields.delete("entity");
    const text = print(fields);
    if (text !== "{}") item.append(h("code", {}, text));
    if (problem) item.append(h("code", { class: "dropped" }, `no payload: ${problem}`));
    // A click unfolds a row that is cut short.
    item.addEventListener("click", () => getSelection()?.isCollapsed !== false && item.classList.toggle("whole"));
    item.dataset.handle = subject?.id ?? "";
    item.dataset.text = `${name} ${subject?.name ?? ""}`.toLowerCase();
    applyFilter(item);
    return item;
  }

  /** @type {Map<string, HTMLElement[]>} */
  const kinds = new Map();
  /** @type {(kind: string, item: HTMLElement) => void} */
  const append = (kind, item) => {
    const items = kinds.get(kind) ?? [];
    kinds.set(kind, items);
    list.append(item);
    if (items.push(item) <= LOG_LENGTH) return;
    if (kind && !items[0].classList.contains("skipped")) {
      const mark = h(
        "li",
        { class: "skipped", "data-text": items[0].dataset.text ?? "" },
        `Earlier ${kind} events were dropped`,
      );
      applyFilter(mark);
      items[0].replaceWith(mark);
      items[0] = mark;
    } else {
      items.splice(kind ? 1 : 0, 1)[0].remove();
      if (kind) items[1].before(items[0]);
    }
  };
  const gap = (/** @type {string} */ text) => append("", h("li", { class: "skipped" }, text));
  /** @type {string | null} */
  let recorded = null;

  return ({ events, skippedEvents: skipped, isNewLog }, filter) => {
    const count = list.childElementCount;
    if (isNewLog && count) gap("Nothing was recorded for a while");
    for (const event of events) append(event.name, entry(event));
    if (skipped) gap(`${skipped.toLocaleString("en")} more were skipped; narrow the filter`);
    if (recorded !== filter && count) {
      if (list.lastElementChild?.classList.contains("filter")) list.lastElementChild.remove();
      gap(filter.trim() ? `Recorded from here: ${filter}` : "All events are recorded from here");
      list.lastElementChild?.classList.add("filter");
    } else if (!events.length && !skipped && !isNewLog) {
      recorded = filter;
      return;
    }
    recorded = filter;
    follow();
    showCount();
  };
}
