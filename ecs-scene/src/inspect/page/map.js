// The world from above: panning, zooming, selecting, moving and placing.

import { call, command, edit, explain, notify, Poller, select } from "./api.js";
import { byId, h, keyed, setText } from "./dom.js";
import { colourOf, draw, roundStep } from "./drawing.js";

/** @import { Picture } from "./drawing.js" */
/** @import { Camera, Handle, MapView, Point, Schema } from "./types.js" */

/** In pixels: how near a click has to be, how far it may slip, and the side of a cell in a crowd. */
const [REACH, SLIP, CELL] = [11, 4, 3];

/** How much more than the view is fetched, so that a pan shows no gap. */
const MARGIN = 1.4;

const MAX_PALETTE = 200;

export class WorldMap {
  /** @type {string | null} */
  selected = null;
  /** @type {Camera} */
  #camera = { centre: [12, 8], scale: 24 };
  /** @type {MapView["extent"]} */
  #extent = null;
  /** @type {Picture} */
  #picture = { marks: [], lines: [], crowd: null };
  /**
   * What is being moved stays under the pointer until the game has taken the move.
   * @type {Handle | null}
   */
  #moving = null;
  /**
   * The prefab that the next click places.
   * @type {string | null}
   */
  #armed = null;
  #isFitted = false;
  #frame = 0;
  #schemas;
  #canvas = /** @type {HTMLCanvasElement} */ (byId("map").querySelector("canvas"));
  #palette = keyed(byId("palette"), (name) => this.#chip(name));

  /** @param {Schema[]} schemas */
  constructor(schemas) {
    this.#schemas = new Map(schemas.map((schema) => [schema.name, schema]));
    this.poller = new Poller((signal) => this.#refresh(signal), 30);
    const canvas = this.#canvas;
    new ResizeObserver(() => this.redraw()).observe(canvas);
    byId("fit").addEventListener("click", () => this.#fit());
    byId("zoom-in").addEventListener("click", () => this.#zoom(1.5));
    byId("zoom-out").addEventListener("click", () => this.#zoom(1 / 1.5));
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.#zoom(2 ** (-event.deltaY / (event.deltaMode ? 12 : 400)), this.#pointAt(event));
      },
      { passive: false },
    );
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) =>
      setText(byId("pointer"), this.#snapped(this.#pointAt(event)).join(", ")),
    );
    canvas.addEventListener("pointerleave", () => setText(byId("pointer"), ""));
    canvas.addEventListener("keydown", (event) => this.#key(event));
    canvas.addEventListener("dragover", (event) => event.preventDefault());
    canvas.addEventListener("drop", (event) => {
      event.preventDefault();
      const prefab = event.dataTransfer?.getData("application/x-prefab");
      if (prefab) this.#place(prefab, this.#pointAt(event));
    });
  }

  async listPrefabs() {
    /** @type {string[]} */
    const names = await call("prefabs");
    this.#palette.update(names.slice(0, MAX_PALETTE).map((name) => [name, null]));
  }

  redraw() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      const moving = this.#moving;
      const moved =
        moving && this.#handles().find(({ id, path }) => id === moving.id && `${path}` === `${moving.path}`);
      moved?.at.splice(0, 2, .../** @type {Handle} */ (moving).at);
      if (this.#canvas.clientWidth) draw(this.#canvas, this.#camera, this.#picture, this.selected);
      this.#canvas.dataset.camera = [...this.#camera.centre, this.#camera.scale].join(" ");
    });
  }

  /** @param {string} name */
  #chip(name) {
    const element = h("button", { type: "button", draggable: "true", "aria-label": `Place ${name}` }, name);
    element.title = "Drag it onto the map, or click it and then the map";
    element.style.setProperty("--colour", colourOf(name));
    element.addEventListener("dragstart", (event) => event.dataTransfer?.setData("application/x-prefab", name));
    element.addEventListener("click", () => this.#arm(this.#armed === name ? null : name));
    return { element, update() {} };
  }

  /** @param {string | null} name */
  #arm(name) {
    this.#armed = name;
    for (const chip of this.#palette.element.children) chip.ariaPressed = String(chip.textContent === name);
    this.#canvas.classList.toggle("placing", name !== null);
    if (name !== null) this.#canvas.focus();
  }

  /**
   * @param {string} prefab
   * @param {Point} at
   */
  #place(prefab, at) {
    this.#arm(null);
    this.#isFitted = true;
    command({ edit: { place: [prefab, this.#snapped(at)] } });
  }

  /**
   * What is within some pixels of a point.
   * @param {Point} at
   * @param {Point} size
   * @param {AbortSignal} [signal]
   */
  async #fetch(at, size, signal) {
    const corner = (/** @type {number} */ side) =>
      /** @type {Point} */ (at.map((it, axis) => it + (side * size[axis]) / 2 / this.#camera.scale));
    const [from, to, cells] = [corner(-1), corner(1), size.map((it) => Math.min(1024, Math.ceil(it / CELL)))];
    /** @type {MapView} */
    const view = await call(
      { map: { from, to, cells, selected: this.selected?.startsWith("#") ? this.selected : null } },
      signal,
    );
    return { ...view, from, to, cells };
  }

  /** @param {AbortSignal} signal */
  async #refresh(signal) {
    const { clientWidth, clientHeight } = this.#canvas;
    if (!clientWidth || document.hidden) return;
    const view = await this.#fetch(this.#camera.centre, [clientWidth * MARGIN, clientHeight * MARGIN], signal);
    const lines = view.lines.map(({ id, component, field, of, json, ...label }) => {
      const schema = this.#schemas.get(of);
      const corners = JSON.parse(json).map(
        (/** @type {Record<string, number>} */ point, /** @type {number} */ nth) => ({
          id,
          component,
          schema,
          path: [field, String(nth)],
          at: schema?.position?.map((key) => Number(point[key])),
        }),
      );
      return { id, ...label, corners };
    });
    let crowd = null;
    if (view.gaps.length) {
      const pixels = new ImageData(view.cells[0], view.cells[1]);
      let cell = 0;
      for (const gap of view.gaps) pixels.data.set([86, 119, 232, 255], 4 * (cell += gap));
      crowd = { image: new OffscreenCanvas(pixels.width, pixels.height), from: view.from, to: view.to };
      crowd.image.getContext("2d")?.putImageData(pixels, 0, 0);
    }
    [this.#picture, this.#extent] = [{ marks: view.marks, lines, crowd }, view.extent];
    setText(byId("map-count"), view.count.toLocaleString("en"));
    // The first entity that a designer adds must not move the map.
    if (!this.#isFitted && (view.extent || document.body.dataset.mode === "editing")) this.#fit();
    this.redraw();
  }

  #fit() {
    this.#isFitted = true;
    if (!this.#extent) return;
    const [from, to] = this.#extent;
    const scales = [this.#canvas.clientWidth, this.#canvas.clientHeight].map(
      (size, axis) => (size * 0.8) / (to[axis] - from[axis]),
    );
    this.#camera.centre = [from[0] / 2 + to[0] / 2, from[1] / 2 + to[1] / 2];
    if (Number.isFinite(Math.min(...scales))) this.#camera.scale = Math.min(...scales);
    this.#zoom(1);
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed] It stays in its place.
   */
  #zoom(factor, fixed = this.#camera.centre) {
    const { centre, scale: old } = this.#camera;
    const scale = Math.max(1e-9, Math.min(1e6, old * factor));
    this.#camera = {
      scale,
      centre: /** @type {Point} */ (centre.map((it, axis) => fixed[axis] + ((it - fixed[axis]) * old) / scale)),
    };
    this.redraw();
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #pointAt({ clientX, clientY }) {
    const [{ centre, scale }, box] = [this.#camera, this.#canvas.getBoundingClientRect()];
    return [
      centre[0] + (clientX - box.x - box.width / 2) / scale,
      centre[1] + (clientY - box.y - box.height / 2) / scale,
    ];
  }

  /**
   * A point with no more digits than the zoom shows, or than the fields hold.
   * @param {Point} at
   * @param {Schema} [schema]
   */
  #snapped(at, schema) {
    const fields = schema && "fields" in schema.shape ? schema.shape.fields : [];
    const snap = (/** @type {number} */ value, /** @type {number} */ axis) => {
      const isWhole = fields.find(({ name }) => name === schema?.position?.[axis])?.shape.kind === "integer";
      const step = Math.max(roundStep(SLIP, this.#camera.scale), isWhole ? 1 : 0);
      return Number((Math.round(value / step) * step).toPrecision(12)) + 0;
    };
    return /** @type {Point} */ (at.map(snap));
  }

  /** @returns {Handle[]} */
  #handles(marks = this.#picture.marks) {
    const own = marks.map(({ id, at, component }) => ({
      id,
      at,
      component,
      path: [],
      schema: this.#schemas.get(component),
    }));
    return [...own.reverse(), ...this.#picture.lines.flatMap(({ corners }) => corners)];
  }

  /**
   * Of several in one place, the selected one.
   * @param {Handle[]} handles
   * @param {Point} point
   */
  #nearest(handles, [x, y]) {
    const pixels = (/** @type {Handle} */ { id, at }) =>
      Math.hypot(at[0] - x, at[1] - y) * this.#camera.scale - Number(id === this.selected);
    return handles.filter((it) => pixels(it) <= REACH).sort((a, b) => pixels(a) - pixels(b))[0];
  }

  /** @param {PointerEvent} down */
  #press(down) {
    const [canvas, start] = [this.#canvas, this.#pointAt(down)];
    if (this.#armed !== null) return this.#place(this.#armed, start);
    const handle =
      down.button === 0 && !canvas.hasAttribute("disabled") ? this.#nearest(this.#handles(), start) : undefined;
    const [origin, pressed] = [handle && [...handle.at], new AbortController()];
    let hasMoved = false;
    const listen = (
      /** @type {"pointerup" | "pointermove" | "pointercancel"} */ type,
      /** @type {(event: PointerEvent) => void} */ hear,
    ) => canvas.addEventListener(type, (event) => event.pointerId === down.pointerId && hear(event), pressed);
    const giveUp = () => {
      pressed.abort();
      this.#moving = null;
    };
    canvas.setPointerCapture(down.pointerId);
    canvas.addEventListener("keydown", ({ key }) => key === "Escape" && giveUp(), pressed);
    listen("pointercancel", giveUp);
    listen("pointermove", (event) => {
      hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLIP;
      if (!hasMoved) return;
      const [dx, dy] = this.#pointAt(event).map((it, axis) => it - start[axis]);
      if (handle && origin && !handle.schema?.transient)
        this.#moving = { ...handle, at: this.#snapped([origin[0] + dx, origin[1] + dy], handle.schema) };
      else this.#camera.centre = [this.#camera.centre[0] - dx, this.#camera.centre[1] - dy];
      this.redraw();
    });
    listen("pointerup", () => {
      pressed.abort();
      if (this.#moving) this.#move(this.#moving);
      else if (!hasMoved && down.button === 0) this.#choose(handle, start).catch(() => {});
    });
  }

  /**
   * @param {Handle | undefined} handle
   * @param {Point} at
   */
  async #choose(handle, at) {
    // In a crowd, only the game knows who is where.
    for (let size = 2 * REACH; this.#picture.crowd && !handle && size > 1e-3; size /= 4) {
      const { marks, gaps } = await this.#fetch(at, [size, size]);
      handle = this.#nearest(this.#handles(marks), at);
      if (!gaps.length) break;
    }
    if (handle) select(handle.id, false);
  }

  /** @param {Handle} handle */
  async #move({ id: entity, component: name, path, at, schema }) {
    const fields = schema?.position?.map((field, axis) => [field, String(at[axis])]);
    select(entity, false);
    await edit({ edit: { change: { entity, name, path, operation: { fields } } } }).catch((error) =>
      notify(explain(error), "error"),
    );
    if (this.#moving?.at === at) this.#moving = null;
    this.poller.restart();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { centre, scale } = this.#camera;
    const pan = (/** @type {number} */ x, /** @type {number} */ y) => () =>
      (this.#camera.centre = [centre[0] + (40 * x) / scale, centre[1] + (40 * y) / scale]);
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowLeft: pan(-1, 0),
      ArrowRight: pan(1, 0),
      ArrowUp: pan(0, -1),
      ArrowDown: pan(0, 1),
      "+": () => this.#zoom(1.5),
      "=": () => this.#zoom(1.5),
      "-": () => this.#zoom(1 / 1.5),
      f: () => this.#fit(),
      Escape: () => this.#arm(null),
      Enter: () => this.#armed !== null && this.#place(this.#armed, centre),
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
    this.redraw();
  }
}
