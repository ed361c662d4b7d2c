// Starts a game with `--inspect`, and opens its page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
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
 * @param {string | object} level A path from the root of the repository, or a scene.
 * @param {BrowserContextOptions} [options]
 */
export async function inspect(t, example, level, options) {
  const folder = mkdtempSync(join(tmpdir(), "inspector-"));
  const file = typeof level === "string" ? resolve(root, level) : join(folder, "level.json");
  if (typeof level !== "string") writeFileSync(file, JSON.stringify(level));
  const program = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/examples", example);
  const game = spawn(program, ["run", file, "--inspect"], { stdio: ["ignore", "pipe", "inherit"] });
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
  await page.locator("#state", { hasText: "Running" }).waitFor();

  /** @param {string} name */
  const button = (name) => page.getByRole("button", { name, exact: true });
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
