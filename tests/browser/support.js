// Starts a game with `--inspect`, and opens its page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Locator } from "playwright-core" */

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Long enough for a debug build on a busy machine. Only a failing test waits it out. */
const TIMEOUT = 30_000;

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
after(() => browser.close());

/**
 * @param {TestContext} t
 * @param {string} example
 * @param {string | object | null} level A path from the root of the repository, of which the game gets a copy; a scene; or no file.
 * @param {BrowserContextOptions & { command?: "edit", flags?: string[] }} [options]
 */
export async function inspect(t, example, level, { command, flags = [], ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "inspector-"));
  const file = typeof level === "string" ? basename(level) : "level.json";
  if (typeof level === "string") cpSync(dirname(resolve(root, level)), folder, { recursive: true });
  else if (level) writeFileSync(join(folder, file), JSON.stringify(level));
  const program = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/examples", example);
  const words = command ? [command, file] : ["run", file, "--inspect", ...flags];
  const game = spawn(program, words, { cwd: folder, stdio: ["ignore", "pipe", "inherit"] });
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, ...options });
  /** @type {string[]} */
  const errors = [];
  t.after(async () => {
    await page.close();
    game.kill("SIGKILL");
    rmSync(folder, { recursive: true });
    assert.deepEqual(errors, []);
  });
  page.setDefaultTimeout(TIMEOUT);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (/Content Security Policy|^TypeError: (?!Failed to fetch)/.test(message.text())) errors.push(message.text());
  });

  let url;
  for await (const line of createInterface(game.stdout)) {
    if ((url = line.match(/http:\/\/127\.0\.0\.1:\S+/)?.[0])) break;
  }
  assert.ok(url, "the game printed no address");
  game.stdout.resume();
  await page.goto(url);
  await page.locator("#state", { hasText: command ? "Editing" : "Running" }).waitFor();

  /** @param {string} name */
  const button = (name) => page.getByRole("button", { name, exact: true });
  /** @param {string} name */
  const read = (name = file) => readFileSync(join(folder, name), "utf8");
  /**
   * Where a point of the world is on the screen.
   * @param {number} x
   * @param {number} y
   * @returns {Promise<[number, number]>}
   */
  const pixel = (x, y) =>
    page.locator("canvas").evaluate(
      (canvas, [x, y]) => {
        const [box, [left, top, scale]] = [
          canvas.getBoundingClientRect(),
          (canvas.dataset.camera ?? "").split(" ").map(Number),
        ];
        return /** @type {[number, number]} */ ([
          box.x + box.width / 2 + (x - left) * scale,
          box.y + box.height / 2 + (y - top) * scale,
        ]);
      },
      [x, y],
    );
  /** @param {string} name */
  const field = (name) => page.getByLabel(name, { exact: true });
  /** @param {string} name */
  const row = (name) => page.locator("#entities").getByRole("treeitem", { name, exact: true });
  /** The text of the world's save, by the page's own button. */
  async function download() {
    const [saved] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
    return readFileSync(await saved.path(), "utf8");
  }
  return {
    page,
    game,
    button,
    field,
    row,
    download,
    program,
    folder,
    read,
    pixel,
    /** @type {(text: string, name?: string) => void} */
    write: (text, name = file) => writeFileSync(join(folder, name), text),
    /** Presses Save, and waits until nothing is unsaved. */
    async saveLevel() {
      await button("Save").click();
      await button("Save").and(page.locator(":disabled")).waitFor();
    },
    /**
     * Answers the dialog that asks for a name.
     * @param {string} name
     */
    async name(name) {
      await field("Name").fill(name);
      await page.keyboard.press("Enter");
      await page.getByRole("dialog").waitFor({ state: "detached" });
    },
    /** @type {(prefab: string, x: number, y: number) => Promise<void>} */
    async drop(prefab, x, y) {
      const [[left, top], box] = [await pixel(x, y), await page.locator("canvas").boundingBox()];
      await button(`Place ${prefab}`).dragTo(page.locator("canvas"), {
        targetPosition: { x: left - (box?.x ?? 0), y: top - (box?.y ?? 0) },
      });
      await page.locator("#entity .heading", { hasText: `an instance of ${prefab}` }).waitFor();
    },
    /** @param {string} field */
    origin: (field) => page.locator(`.origin[data-field="${field}"]`),
    save: async () => JSON.parse(await download()),
    /** @param {string} name */
    async select(name) {
      await field("Search entities").fill(`name:${name}`);
      await row(name).click();
      await page.getByRole("heading", { name, exact: true, level: 2 }).waitFor();
    },
    /**
     * Types a value, and waits until the game has taken it.
     * @param {string} name
     * @param {string} text
     */
    async enter(name, text) {
      await field(name).fill(text);
      await field(name).press("Enter");
      await field(name).and(page.locator(":not(.dirty)")).waitFor();
    },
    /**
     * Answers the picker that is open.
     * @param {string} name
     */
    async pick(name) {
      const dialog = page.getByRole("dialog");
      await dialog.getByLabel("Search").fill(name);
      await dialog.getByLabel(name, { exact: true }).click();
      await dialog.waitFor({ state: "detached" });
    },
  };
}

/**
 * Waits until `read` gives the expected value.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected
 */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + TIMEOUT; ; await sleep(100)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * The lines that differ between two texts with as many.
 * @param {string} before
 * @param {string} after
 */
export function changedLines(before, after) {
  const [old, lines] = [before.split("\n"), after.split("\n")];
  assert.equal(lines.length, old.length);
  return lines.filter((line, nth) => line !== old[nth]).map((line) => line.trim());
}

/**
 * @param {Locator} input
 * @param {string} text
 */
export const shows = (input, text) => eventually(() => input.inputValue(), text);

/**
 * Waits until the page has had some more answers about the world's state.
 * @param {import("playwright-core").Page} page
 */
export async function refreshes(page, count = 3) {
  for (let nth = 0; nth < count; nth++) {
    await page.waitForResponse((response) => response.request().postData()?.startsWith('{"view"') ?? false);
  }
}
