// The entity tree. The server keeps the list, and sends only the rows that are in view.

import { call, pageId, Poller } from "./api.js";
import { emptyState, h, keyed, nameOf, setText } from "./dom.js";

/** @import { Editor, Row } from "./types.js" */

/** In pixels, as in the style sheet. */
const ROW_HEIGHT = 28;

/** Rows fetched beyond each edge, so that scrolling shows no gap. */
const MARGIN = 25;

export class EntityTree {
  /** @type {string | null} */
  #current = null;
  /** @type {string | null} */
  #toReveal = null;
  /** @type {Set<string>} */
  #expanded = new Set();
  /** @type {Row[]} */
  #rows = [];
  #first = 0;
  #total = 0;
  /** The line of the current entity, or the one that it had when it left the list. */
  #line = -1;
  #isListed = false;
  /** The search that the rows are for. */
  #listed = "";
  #fetches = 0;
  #shownFetch = 0;
  /** Keys wait for the rows that those before them asked for. */
  #keys = Promise.resolve();
  #name;
  #search;
  #handlers;
  #items;
  #extent = h("div", { class: "extent", role: "none" });
  #empty = h("div", { class: "contents" });

  /**
   * @param {string} name
   * @param {HTMLInputElement} search
   * @param {{ choose(id: string): void, move?(id: string): void, count?(matches: number | null): void }} handlers
   *   `choose` is for a click or Enter, and `move` for the arrow keys.
   */
  constructor(name, search, handlers) {
    this.#name = name;
    this.#search = search;
    this.#handlers = handlers;
    this.#items = keyed(h("div", { role: "none" }), (id) => this.#item(id));
    this.#extent.append(this.#items.element);
    const attributes = { class: "tree scroll", role: "tree", tabindex: "0", "aria-label": "Entities" };
    this.element = h("div", attributes, this.#extent, this.#empty);
    this.poller = new Poller((signal) => this.#relist(signal), 300);

    const follow = () => this.#fetchRows().catch(() => {});
    this.element.addEventListener("scroll", follow);
    new ResizeObserver(follow).observe(this.element);
    this.element.addEventListener("keydown", (event) => this.#press(event));
    search.addEventListener("input", () => {
      if (!search.value) this.#toReveal = this.#current;
      this.poller.restart();
    });
    search.addEventListener("keydown", async (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      if (this.#listed !== search.value) await this.poller.restart();
      if (event.key === "ArrowDown") this.element.focus();
      await this.#moveTo(0);
      if (event.key === "Enter" && this.#total && this.#current) handlers.choose(this.#current);
    });
  }

  /**
   * Marks an entity, and brings it into view.
   * @param {string | null} id */
  reveal(id) {
    this.#mark(id);
    this.#toReveal = id;
    return this.poller.restart();
  }

  /** @param {AbortSignal} signal */
  async #relist(signal) {
    const [search, reveal, anchor] = [this.#search.value, this.#toReveal, this.#current];
    this.element.ariaBusy = String(search !== this.#listed);
    const list = { viewer: pageId + this.#name, search, expanded: [...this.#expanded], reveal, anchor };
    /** @type {{ total: number, revealed: number | null, ancestors: string[] }} */
    const { total, revealed, ancestors } = await call({ list }, signal);
    for (const id of ancestors) this.#expanded.add(id);
    const { scrollTop, clientHeight } = this.element;
    const offset = this.#line * ROW_HEIGHT - scrollTop;
    this.#extent.style.height = `${total * ROW_HEIGHT}px`;
    if (search !== this.#listed) [this.element.scrollTop, this.#line] = [0, -1];
    if (anchor === this.#current) {
      // The current row keeps its place on the screen, whatever comes and goes above it.
      const wasInView = this.#isListed && this.#line >= 0 && offset > -ROW_HEIGHT && offset < clientHeight;
      if (revealed !== null && wasInView && revealed !== this.#line)
        this.element.scrollTop = revealed * ROW_HEIGHT - offset;
      [this.#line, this.#isListed] = [revealed ?? this.#line, revealed !== null];
    }
    if (revealed !== null && reveal) this.#scrollTo(revealed);
    if (this.#toReveal === reveal) this.#toReveal = null;
    this.#listed = search;
    await this.#fetchRows();
    this.element.ariaBusy = "false";

    const isSearch = search.trim() !== "";
    this.#handlers.count?.(isSearch ? total : null);
    const empty = isSearch
      ? emptyState("No match", "Search by name, tag:name, has:Component or prefab:Name.")
      : emptyState("The world is empty", "Entities appear here as they are created.");
    if (total) this.#empty.replaceChildren();
    else if (this.#empty.textContent !== empty.textContent) this.#empty.replaceChildren(empty);
  }

  async #fetchRows() {
    const fetch = ++this.#fetches;
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - MARGIN);
    const count = Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 2 * MARGIN;
    /** @type {{ total: number, rows: Row[] }} */
    const { total, rows } = await call({ rows: { viewer: pageId + this.#name, first, count } });
    if (fetch < this.#shownFetch) return;
    [this.#shownFetch, this.#first, this.#total, this.#rows] = [fetch, first, total, rows];
    this.#render();
  }

  /** @param {string | null} id */
  #mark(id) {
    const nth = this.#rows.findIndex((row) => row.id === id);
    [this.#current, this.#line, this.#isListed] = [id, nth < 0 ? -1 : this.#first + nth, nth >= 0];
    this.#render();
  }

  #render() {
    this.#items.element.style.translate = `0 ${this.#first * ROW_HEIGHT}px`;
    this.#items.update(this.#rows.map((row) => [row.id, row]));
    this.element.setAttribute("aria-activedescendant", this.#name + this.#current);
  }

  /**
   * @param {string} id
   * @returns {Editor<Row>}
   */
  #item(id) {
    const arrow = h("span", { class: "arrow", "data-icon": "down" });
    const [name, summary] = [h("span", { class: "label" }), h("span", { class: "summary" })];
    const element = h("div", { role: "treeitem", id: this.#name + id }, arrow, name, summary);
    element.addEventListener("click", (event) => {
      if (event.target === arrow && element.ariaExpanded) return this.#expand(id, !this.#expanded.has(id));
      this.#mark(id);
      this.#handlers.choose(id);
    });
    return {
      element,
      update: (row) => {
        if (row.alive || row.absent || !name.textContent) {
          setText(name, nameOf(row).slice(this.#listed.trim() ? 0 : row.inherited));
          element.title = element.ariaLabel = nameOf(row);
          element.classList.toggle("unnamed", !row.name);
        }
        setText(summary, row.absent ? "streamed out" : row.alive ? row.summary : "destroyed");
        element.ariaLevel = String(row.depth + 1);
        element.ariaSelected = String(id === this.#current);
        element.ariaExpanded = row.hasChildren && !this.#listed.trim() ? String(this.#expanded.has(id)) : null;
        element.classList.toggle("inactive", !row.active);
        element.style.setProperty("--depth", String(Math.min(row.depth, 12)));
      },
    };
  }

  /**
   * @param {string} id
   * @param {boolean} isOpen
   */
  #expand(id, isOpen) {
    if (isOpen) this.#expanded.add(id);
    else this.#expanded.delete(id);
    return this.poller.restart();
  }

  /** @param {number} index */
  #scrollTo(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * ROW_HEIGHT;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
  }

  /** @param {number} wanted */
  async #moveTo(wanted) {
    const index = Math.max(0, Math.min(this.#total - 1, wanted));
    this.#scrollTo(index);
    if (!this.#rows[index - this.#first]) await this.#fetchRows();
    const row = this.#rows[index - this.#first];
    if (!row) return;
    this.#mark(row.id);
    this.#handlers.move?.(row.id);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    /** @type {Record<string, (index: number, row: Row | undefined) => unknown>} */
    const actions = {
      ArrowDown: (index) => this.#moveTo(index + 1),
      ArrowUp: (index) => this.#moveTo(index - 1),
      PageDown: (index) => this.#moveTo(index + page),
      PageUp: (index) => this.#moveTo(index - page),
      Home: () => this.#moveTo(0),
      End: () => this.#moveTo(Infinity),
      Enter: (_, row) => row && this.#handlers.choose(row.id),
      ArrowRight: (index, row) =>
        row?.hasChildren && (this.#expanded.has(row.id) ? this.#moveTo(index + 1) : this.#expand(row.id, true)),
      ArrowLeft: async (_, row) => {
        if (row?.hasChildren && this.#expanded.has(row.id)) return this.#expand(row.id, false);
        if (!row?.parent || !row.depth) return;
        this.#handlers.move?.(row.parent);
        await this.reveal(row.parent);
      },
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    const act = async () => {
      const find = () => this.#rows.findIndex((row) => row.id === this.#current);
      if (find() < 0 && this.#isListed) {
        this.#scrollTo(this.#line);
        await this.#fetchRows();
      }
      const nth = find();
      // What followed an entity that has died is on its line now.
      const gap =
        this.#line >= 0
          ? this.#line - Number(event.key === "ArrowDown")
          : Math.ceil(this.element.scrollTop / ROW_HEIGHT) - 1;
      const index = nth >= 0 ? this.#first + nth : gap;
      await action(index, this.#rows[nth]);
    };
    this.#keys = this.#keys.then(act).catch(() => {});
  }
}
