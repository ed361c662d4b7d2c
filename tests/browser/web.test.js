// The web example, as `.ci/browser` has built it, beside its native build.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { after, test } from "node:test";

import { browser, root } from "./support.js";

/** @import { AddressInfo } from "node:net" */
/** @import { TestContext } from "node:test" */

const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const folder = resolve(root, "examples/web/page");
const files = new Map([
  ["/", ["text/html", `${folder}/index.html`]],
  ["/main.js", ["text/javascript", `${folder}/main.js`]],
  ["/game.js", ["text/javascript", `${folder}/game.js`]],
  ["/towers.wasm", ["application/wasm", `${target}/cross/wasm32-unknown-unknown/debug/towers.wasm`]],
]);

const server = createServer((request, response) => {
  const file = files.get(request.url ?? "");
  if (file) response.writeHead(200, { "content-type": file[0] }).end(readFileSync(file[1]));
  else response.writeHead(404).end();
}).listen(0, "127.0.0.1");
await once(server, "listening");
after(() => server.close());

/** @param {TestContext} t */
async function open(t) {
  const page = await browser.newPage();
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.clock.install();
  await page.goto(`http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/`);

  /** @param {string} name */
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const fingerprint = () => page.locator("#fingerprint", { hasText: "checksum" }).innerText();
  await fingerprint();
  return {
    page,
    press,
    fingerprint,
    buildOnTheFord: () => page.locator("canvas").click({ position: { x: 10 * 32, y: 9 * 32 } }),
    /** @param {number} seconds */
    async play(seconds) {
      await press("Play");
      // Half a second at a time, so that each frame catches up many fixed steps.
      for (let nth = 0; nth < 2 * seconds; nth++) await page.clock.fastForward(500);
      await press("Pause");
    },
    /**
     * Checks the page against the native build after as many ticks, and returns their number.
     * @param {string[]} plots
     */
    async compareWithNative(...plots) {
      const shown = await fingerprint();
      const ticks = shown.match(/\d+/)?.[0] ?? "";
      assert.equal(shown, execFileSync(`${target}/debug/web`, [ticks, ...plots], { encoding: "utf8" }).trim());
      return Number(ticks);
    },
  };
}

test("a game reaches the native build's checksum, and goes on from its save after a reload", async (t) => {
  const { page, press, fingerprint, buildOnTheFord, play, compareWithNative } = await open(t);
  await buildOnTheFord();
  await play(4);
  const savedAt = await compareWithNative("Ford");
  assert.ok(savedAt >= 200);
  assert.match(await page.locator("#score").innerText(), /[1-9]\d* on the road/);
  await press("Save");
  const saved = await fingerprint();

  await page.reload();
  assert.equal(await fingerprint(), saved);
  await play(10);
  assert.ok((await compareWithNative("Ford")) >= savedAt + 500);
  assert.match(await page.locator("#score").innerText(), /^[1-9]\d* points/);
});

test("a binary save of the native build opens, and the game goes on as it would have there", async (t) => {
  const { page, play, compareWithNative } = await open(t);
  const save = `${target}/web.sav`;
  execFileSync(`${target}/debug/web`, ["300", "Ford"], { env: { ...process.env, SAVE: save } });
  await page.getByLabel("Open a save").setInputFiles(save);
  await page.locator("#news", { hasText: "Restored" }).waitFor();
  assert.equal(await compareWithNative("Ford"), 300);
  await play(5);
  assert.ok((await compareWithNative("Ford")) >= 500);
});

test("the canvas shows a tower once it is built, and undo rolls the game back", async (t) => {
  const { page, press, fingerprint, buildOnTheFord, play } = await open(t);
  const colour = () =>
    page.evaluate(() => document.querySelector("canvas")?.getContext("2d")?.getImageData(320, 288, 1, 1).data.join());
  const [start, empty] = [await fingerprint(), await colour()];
  await buildOnTheFord();
  await play(3);
  assert.equal(await colour(), "89,204,255,255");
  await press("Undo tower");
  assert.deepEqual([await fingerprint(), await colour()], [start, empty]);
});

test("a broken save is reported and kept, and the game starts afresh", async (t) => {
  const { page, compareWithNative } = await open(t);
  const broken = '{"entities": {"<b>Orc</b>": {"components": {"Location": {"x": "left"}}}}}';
  await page.evaluate((save) => localStorage.setItem("towers.save", save), broken);
  await page.reload();
  assert.equal(await compareWithNative(), 0);
  assert.match(await page.locator("#news").innerText(), /<b>Orc<\/b>.*Location\.x/);
  assert.equal(await page.evaluate(() => localStorage.getItem("towers.save")), broken);
});
