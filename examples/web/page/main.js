// Draws the game, and keeps its save in `localStorage`.

import { call, restart, update } from "./game.js";

/**
 * @typedef {{ kind: string, name: string | null, x: number, y: number, health: number | null }} Thing
 * @typedef {{ roads: [number, number][][], things: Thing[], score: string, isOver: boolean }} Picture
 */

const SAVE_KEY = "towers.save";
const MAP_WIDTH = 24;

/** Each kind's colour and radius, from the bottom layer up. */
const LOOKS = /** @type {const} */ ([
  ["plot", "#35503f", 0.7],
  ["tower", "#59ccff", 0.5],
  ["enemy", "#e63359", 0.25],
  ["boss", "#c070ff", 0.45],
  ["shot", "#ffd933", 0.1],
]);

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
pen.scale(canvas.width / MAP_WIDTH, canvas.width / MAP_WIDTH);

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @returns {Picture} */
const picture = () => JSON.parse(call("picture"));

let isPlaying = false;

function draw() {
  const { roads, things, score, isOver } = picture();
  if (isOver) isPlaying = false;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.strokeStyle = "#3a4152";
  pen.lineJoin = "round";
  for (const road of roads) {
    pen.beginPath();
    for (const [x, y] of road) pen.lineTo(x, y);
    pen.stroke();
  }
  for (const [kind, colour, radius] of LOOKS) {
    for (const { x, y, health } of things.filter((thing) => thing.kind === kind)) {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
      pen.fillStyle = "#6fe08a";
      if (health !== null) pen.fillRect(x - radius, y - radius - 0.2, 2 * radius * health, 0.1);
    }
  }
  element("score").textContent = isOver ? `Game over: ${score}` : score;
  element("play").textContent = isPlaying ? "Pause" : "Play";
  // A checksum reads the whole world.
  element("fingerprint").textContent = isPlaying ? "Playing" : call("fingerprint");
}

/**
 * Does something for the player, and shows what came of it.
 * @param {() => string} action
 */
function act(action) {
  try {
    element("news").textContent = action();
  } catch (error) {
    element("news").textContent = error instanceof Error ? error.message : String(error);
  }
  draw();
}

/** @type {Record<string, () => string>} */
const buttons = {
  play() {
    isPlaying = !isPlaying;
    return "";
  },
  undo: () => call("undo"),
  save() {
    localStorage.setItem(SAVE_KEY, call("save"));
    return "Saved";
  },
  restart() {
    restart();
    return "Restarted";
  },
};
for (const [id, action] of Object.entries(buttons)) element(id).addEventListener("click", () => act(action));

const picker = /** @type {HTMLInputElement} */ (element("open"));
picker.addEventListener("change", async () => {
  const bytes = await picker.files?.[0]?.arrayBuffer();
  picker.value = "";
  if (bytes) act(() => call("restore", new Uint8Array(bytes)));
});

canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const tile = canvas.clientWidth / MAP_WIDTH;
  const plot = picture().things.find(
    ({ kind, x, y }) => kind === "plot" && Math.hypot(x - offsetX / tile, y - offsetY / tile) < 1,
  );
  if (plot) act(() => call("build", plot.name ?? ""));
});

act(() => {
  const save = localStorage.getItem(SAVE_KEY);
  return save === null ? "Click a plot to build a tower for 50 gold." : call("restore", save);
});

let before = 0;
requestAnimationFrame(function frame(now) {
  if (isPlaying) {
    update((now - before) / 1000);
    draw();
  }
  before = now;
  requestAnimationFrame(frame);
});
