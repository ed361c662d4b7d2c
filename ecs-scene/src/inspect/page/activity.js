// What the game is doing: its systems and its events.

import { command } from "./api.js";
import { byId, entityLink, h, keyed, setText, toggle } from "./dom.js";
import { parse, print } from "./json.js";

/** @import { Editor, LoggedEvent, SystemInfo } from "./types.js" */

/** How many events the log keeps. */
const LOG_LENGTH = 500;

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
      update({ enabled, micros }) {
        control.update(enabled);

        element.classList.toggle("inactive", !enabled);
        share.style.setProperty("--share", `${total && (100 * (micros ?? 0)) / total}%`);
        setText(time, !enabled ? "off" : micros ? duration(micros) : "–");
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
 * @returns {(events: LoggedEvent[], skipped: number) => void}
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
    const text = item.dataset.text ?? "";
    item.hidden = !words.every((word) => (word.startsWith("-") ? !text.includes(word.slice(1)) : text.includes(word)));
  }
  const showCount = () =>
    setText(byId("event-count"), String(list.querySelectorAll("[data-text]:not([hidden])").length));
  filter.addEventListener("input", () => {
    list.querySelectorAll("li").forEach(applyFilter);
    follow();
    showCount();
  });
  byId("clear-events").addEventListener("click", () => {
    list.replaceChildren();
    showCount();
  });

  /** @param {LoggedEvent} event */
  function entry({ update, name, subject, payload }) {
    const head = h("div", {}, h("span", { class: "label" }, name));
    if (subject) {
      const link = entityLink();
      link.update({ ...subject, alive: true });
      head.append(link.element);
    }
    const item = h(
      "li",
      {},
      h("span", { class: "time", title: "Updates since the page opened" }, String(update)),
      head,
    );
    const fields = parse(payload ?? "{}");
    if (subject && fields instanceof Map) fields.delete("entity");
    const text = print(fields);
    if (text !== "{}") item.append(h("code", { title: text }, text));
    item.dataset.text = `${name} ${subject?.name ?? ""}`.toLowerCase();
    applyFilter(item);
    return item;
  }

  return (events, skipped) => {
    if (!events.length && !skipped) return;

    list.append(...events.map(entry));
    if (skipped)
      list.append(
        h("li", { class: "skipped" }, `${skipped.toLocaleString("en")} more were skipped; narrow the filter`),
      );
    while (list.childElementCount > LOG_LENGTH) list.firstElementChild?.remove();
    follow();
    showCount();
  };
}
