// The form, on a game with every kind of value.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { eventually, inspect, refreshes, shows } from "./support.js";

/** @param {import("node:test").TestContext} t */
async function knight(t) {
  const inspector = await inspect(t, "every-shape", "tests/inspect/level.json");
  await inspector.select("Knight");
  return { ...inspector, components: async () => (await inspector.save()).entities.Knight.components };
}

test("a 64-bit integer keeps its digits, and unknown data is shown as such", async (t) => {
  const { page, field, enter, download } = await knight(t);
  await shows(field("Hero.seed"), "18446744073709551615");
  await enter("Hero.seed", "9007199254740993");
  await enter("Hero.health", "7");
  assert.match(await download(), /"seed": 9007199254740993,/);

  assert.match(await field("Mesh").innerText(), /unknown component[^]*12345678901234567890123/);
  assert.match(await field("editorColour").innerText(), /unknown key/);
  assert.match(await page.locator(".row", { hasText: "luck" }).innerText(), /unknown\s+7/);
  assert.match(await field("Hero").innerText(), /Hit points left\./);
});

test("each kind of value has its editor", async (t) => {
  const { page, button, field, enter, components } = await knight(t);
  await enter("Hero.speed", "-.5");
  await enter("Hero.motto", 'Never "yield"');
  await field("Hero.brave").click();
  await enter("Hero.position.1", "2");
  await field("Hero.stance").selectOption("guard");
  await enter("Hero.stance.guard.radius", "Infinity");
  await button("Add to Hero.bag").click();
  await enter("Hero.bag.1.name", "map");
  await button("Remove Hero.bag.0").click();
  await shows(field("Hero.bag.0.name"), "map");
  await button("Add to Hero.skills").click();
  await field("Key").fill("__proto__");
  await page.keyboard.press("Enter");
  await enter("Hero.skills.__proto__", "3");
  await field("Hero.mount is set").click();
  await enter("Hero.mount.count", "1");
  await enter("Hero.notes", '{ "any": [1, "thing"] }');

  assert.deepEqual(
    { ...(await components()).Hero, seed: 0 },
    {
      health: 80,
      seed: 0,
      speed: -0.5,
      motto: 'Never "yield"',
      brave: true,
      position: [0, 2, 0],
      stance: { guard: { radius: "Infinity" } },
      bag: [{ name: "map", count: 0 }],
      skills: { ["__proto__"]: 3 },
      mount: { name: "", count: 1 },
      rival: null,
      notes: { any: [1, "thing"] },
      luck: 7,
    },
  );
});

test("a refresh leaves alone what is being typed, and Escape gives it up", async (t) => {
  const { page, field } = await knight(t);
  const ticks = field("Clock.ticks");
  const first = await ticks.inputValue();
  await eventually(async () => (await ticks.inputValue()) !== first, true);
  await ticks.focus();
  await page.keyboard.press("Control+a");
  for (const digit of "900") {
    await refreshes(page, 2);
    await page.keyboard.type(digit);
  }
  await page.keyboard.type("000x");
  await refreshes(page);
  assert.equal(await ticks.inputValue(), "900000x");
  await page.keyboard.press("Escape");
  assert.ok(Number(await ticks.inputValue()) < 900_000);

  await ticks.fill("900000");
  await page.keyboard.press("Tab");
  await eventually(async () => Number(await ticks.inputValue()) > 900_000, true);
});

test("a component that has no blank value is asked for", async (t) => {
  const { page, button, field, components } = await knight(t);
  await button("Add component").click();
  await page.getByRole("option", { name: "Badge" }).click();
  const badge = { rank: 2, id: "67e55044-10b1-426f-9247-bb680e5fe0c8" };
  await field("JSON").fill(JSON.stringify(badge));
  assert.match(await field("A value for Badge").getByRole("alert").innerText(), /^Badge\./);
  await button("Apply").click();
  await shows(field("Badge.rank"), "2");
  assert.deepEqual((await components()).Badge, badge);
});

test("a list of references is added to with the picker", async (t) => {
  const { button, select, pick, save } = await knight(t);
  await select("Orc");
  await button("Add to Chase.seen").click();
  await pick("Dog");
  assert.deepEqual((await save()).entities.Orc.components.Chase.seen, ["Cook", "Knight", "Camp", "Dog"]);
});

test("a long list is shown a part at a time", async (t) => {
  const bag = Array.from({ length: 60 }, (_, count) => ({ count }));
  const { button, field, select } = await inspect(t, "every-shape", {
    entities: { Mule: { components: { Hero: { bag } } } },
  });
  await select("Mule");
  assert.equal(await field("Hero.bag.59.count").count(), 0);
  await button("Show more").click();
  await shows(field("Hero.bag.59.count"), "59");
});

test("the world downloads as a binary save too", async (t) => {
  const { page, button } = await knight(t);
  const [saved] = await Promise.all([page.waitForEvent("download"), button(".sav").click()]);
  assert.match(saved.suggestedFilename(), /\.sav$/);
  const bytes = readFileSync(await saved.path());
  assert.equal(bytes.toString("latin1", 0, 4), "\x89ECS");
  assert.equal(bytes.readBigUInt64LE(12), BigInt(bytes.length));
});
