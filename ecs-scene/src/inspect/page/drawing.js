// Paints the map.

import { nameOf } from "./dom.js";

/** @import { Camera, Handle, Label, Mark, Point } from "./types.js" */

/**
 * @typedef {object} Picture
 * @property {Mark[]} marks
 * @property {(Label & { corners: Handle[] })[]} lines
 * @property {{ image: OffscreenCanvas, from: Point, to: Point } | null} crowd A pixel for each cell with an entity.
 */

/** With more marks, only the selected one has its name and its circles. */
const MAX_LABELS = 80;

/**
 * The least of 1, 5, 10, 50 and so on that takes this many pixels.
 * @param {number} pixels
 * @param {number} scale
 */
export function roundStep(pixels, scale) {
  const power = 10 ** Math.ceil(Math.log10(pixels / scale));
  return (power / 2) * scale >= pixels ? power / 2 : power;
}

/** @param {string} kind */
export function colourOf(kind) {
  const hash = [...kind].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 7);
  return `oklch(0.66 0.16 ${(hash >>> 8) % 360})`;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {Picture} picture
 * @param {string | null} selected
 */
export function draw(canvas, { centre, scale }, { marks, lines, crowd }, selected) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  // The style sheet resolves the theme's colours into these properties.
  const style = getComputedStyle(canvas);
  const [text, ground, rule] = [style.color, style.backgroundColor, style.borderTopColor];
  const [muted, accent] = [style.textDecorationColor, style.caretColor];
  /** @type {(at: Point) => Point} */
  const place = ([x, y]) => [(x - centre[0]) * scale + width / 2, (y - centre[1]) * scale + height / 2];
  /** @type {(at: Point, radius: number) => void} */
  const circle = (at, radius) => {
    pen.beginPath();
    pen.arc(...place(at), radius, 0, 2 * Math.PI);
  };
  /** @type {number[][]} */
  const taken = [];
  /** @type {(name: string, at: Point) => void} */
  const label = (name, at) => {
    const [[x, y], half] = [place(at), pen.measureText(name).width / 2];
    if (taken.some((other) => Math.abs(other[0] - x) < other[2] + half + 4 && Math.abs(other[1] - y) < 12)) return;
    taken.push([x, y, half]);
    [pen.globalAlpha, pen.lineWidth, pen.strokeStyle, pen.fillStyle] = [1, 3, ground, text];
    pen.strokeText(name, x, y + 21);
    pen.fillText(name, x, y + 21);
  };

  [pen.font, pen.lineJoin, pen.lineCap] = [`11px ${style.fontFamily}`, "round", "round"];
  const step = roundStep(48, scale);
  for (const [axis, size] of [width, height].entries()) {
    const first = Math.ceil((centre[axis] - size / 2 / scale) / step);
    for (let nth = 0; nth <= size / (step * scale); nth++) {
      const value = (first + nth) * step;
      const at = Math.round(place([value, value])[axis]);
      pen.fillStyle = rule;
      pen.fillRect(axis ? 0 : at, axis ? at : 0, axis ? width : 1, axis ? 1 : height);
      pen.fillStyle = muted;
      if (at > 24) pen.fillText(String(Number(value.toPrecision(12))), axis ? 4 : at + 4, axis ? at - 4 : 13);
    }
  }
  if (crowd) {
    const [from, to] = [place(crowd.from), place(crowd.to)];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(crowd.image, ...from, to[0] - from[0], to[1] - from[1]);
  }

  for (const { id, corners } of lines) {
    pen.strokeStyle = pen.fillStyle = id === selected ? accent : muted;
    [pen.globalAlpha, pen.lineWidth] = [0.25, 12];
    pen.beginPath();
    for (const { at } of corners) pen.lineTo(...place(at));
    pen.stroke();
    pen.globalAlpha = 1;
    for (const { at } of corners) pen.fillRect(place(at)[0] - 3, place(at)[1] - 3, 6, 6);
  }
  const detailed = marks.filter(({ isSelected }) => isSelected || marks.length <= MAX_LABELS);
  for (const { at, radii, kind, isSelected } of detailed) {
    [pen.strokeStyle, pen.fillStyle, pen.lineWidth] = [colourOf(kind), colourOf(kind), isSelected ? 1.5 : 1];
    for (const radius of radii) {
      circle(at, radius * scale);
      pen.globalAlpha = isSelected ? 0.14 : 0.06;
      pen.fill();
      pen.globalAlpha = isSelected ? 1 : 0.6;
      pen.stroke();
    }
  }
  for (const { at, kind, name, active, isSelected } of marks) {
    [pen.globalAlpha, pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [active ? 1 : 0.35, colourOf(kind), ground, 1.5];
    circle(at, name ? 6.5 : 4.5);
    pen.fill();
    pen.stroke();
    if (!isSelected) continue;
    [pen.globalAlpha, pen.strokeStyle, pen.lineWidth] = [1, accent, 2];
    circle(at, 10);
    pen.stroke();
  }
  pen.textAlign = "center";
  for (const mark of detailed.toReversed()) if (mark.name || mark.isSelected) label(nameOf(mark), mark.at);
  for (const { name, corners } of lines) if (name && corners.length) label(name, corners[0].at);
}
