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

/**
 * @param {import("node:test").TestContext} t
 * @param {object} components
 * @param {Parameters<typeof inspect>[3]} [options]
 */
async function subject(t, components, options) {
  const inspector = await inspect(t, "every-shape", { entities: { Subject: { components }, Other: {} } }, options);
  await inspector.select("Subject");
  return { ...inspector, written: () => JSON.parse(inspector.read()).entities.Subject.components };
}

test("a map keyed by entity and a recursive type go into the level", async (t) => {
  const { button, select, enter, pick, name, saveLevel, written } = await subject(t, { Plan: {} });
  await button("Add to Plan.grudges").click();
  await pick("Other");
  await enter("Plan.grudges.Other", "3");
  await button("Add to Plan.root.steps").click();
  await button("Add to Plan.root.steps.0.steps").click();
  await enter("Plan.root.steps.0.steps.0.name", "deep");
  await select("Other");
  await button("Rename").click();
  await name("Foe");
  await saveLevel();
  assert.deepEqual(written().Plan, { root: { steps: [{ name: "", steps: [{ name: "deep" }] }] }, grudges: { Foe: 3 } });
});

test("the level gets what was typed, and not what a hook makes of it or adds", async (t) => {
  const { page, button, field, enter, origin, saveLevel, written } = await subject(t, { Dial: { value: 1 } });
  await field("Sprite").getByText("transient", { exact: true }).waitFor();
  await enter("Dial.value", "500");
  await shows(field("Dial.value"), "10");
  await origin("Dial.value").getByText("changed from 500").waitFor();
  await button("Remove Sprite").click();
  await page.locator("#notice", { hasText: "Sprite" }).waitFor();
  await saveLevel();
  assert.deepEqual(written(), { Dial: { value: 500 } });
  await button("Revert Dial.value").click();
  await shows(field("Dial.value"), "0");
  await button("Undo").click();
  await button("Keep Dial.value in the level").click();
  await saveLevel();
  assert.deepEqual(written(), { Dial: { value: 10 } });
});

test("a position in whole numbers is dragged by whole numbers", async (t) => {
  const { page, field, pixel } = await subject(t, { Cell: { column: 1, row: 2 } }, { command: "edit" });
  await refreshes(page);
  await page.mouse.move(...(await pixel(1, 2)));
  await page.mouse.down();
  await page.mouse.move(...(await pixel(3.4, -0.6)), { steps: 3 });
  await page.mouse.up();
  await shows(field("Cell.column"), "3");
  await shows(field("Cell.row"), "-1");
});

test("a panic in play goes back to the edited level", async (t) => {
  const { page, button, field, saveLevel, written } = await subject(t, { Queue: {} }, { command: "edit" });
  await field("Queue.isFatal").click();
  await button("Play").click();
  await refreshes(page, 5);
  await page.locator("#state", { hasText: "Editing" }).waitFor();
  await saveLevel();
  assert.deepEqual(written(), { Queue: { isFatal: true } });
});

const queue = (/** @type {string[]} */ ...names) => ({ Queue: { items: names.map((name) => ({ name })) } });

/**
 * Has the game take an item away, as from another page.
 * @param {import("playwright-core").Page} page
 */
const shift = (page) =>
  page.evaluate(async () => {
    const change = { entity: "#0v0", name: "Queue", path: ["shifts"], operation: { set: "1" } };
    await fetch("api", { method: "POST", body: JSON.stringify({ edit: { change } }) });
  });

test("an edit follows its item when the list shifts, and is refused if the item has gone", async (t) => {
  const { page, field, save, saveLevel, written } = await subject(t, queue("a", "b", "c", "d"));
  await field("Queue.items.1.count").fill("7");
  await shift(page);
  await shows(field("Queue.items.0.name"), "b");
  await page.keyboard.press("Enter");
  await shows(field("Queue.items.0.count"), "7");
  await field("Queue.items.0.count").fill("8");
  await shift(page);
  await shows(field("Queue.items.0.name"), "c");
  await page.keyboard.press("Enter");
  await page.getByText("the game has changed or removed this item").waitFor();
  assert.deepEqual((await save()).entities.Subject.components.Queue.items, [
    { name: "c", count: 0 },
    { name: "d", count: 0 },
  ]);
  await page.keyboard.press("Escape");
  await saveLevel();
  assert.deepEqual(written().Queue.items, [{ name: "a" }, { name: "b", count: 7 }, { name: "c" }, { name: "d" }]);
});

test("text keeps its line ends, and a paste keeps the rest", async (t) => {
  const { page, field, save } = await subject(t, { Hero: { motto: "one\r\ntwo\nthree" } });
  await field("Hero.motto").focus();
  await page.keyboard.press("Control+End");
  await refreshes(page);
  await page.keyboard.insertText("!");
  await page.keyboard.press("Enter");
  assert.equal((await save()).entities.Subject.components.Hero.motto, "one\r\ntwo\nthree!");
});

test("refused text keeps nothing on the screen, and its message is seen", async (t) => {
  const { page, button, field, row } = await subject(t, { ...queue("a", "b", "c"), Dial: {}, Plan: {} });
  await field("Dial.value").fill("x");
  await button("Remove Dial").click();
  await field("Dial").waitFor({ state: "detached" });

  // The message goes away between the press and the release.
  await field("Queue.shifts").fill("y");
  await page.keyboard.press("Enter");
  await field("Queue").locator(".problem:not(:empty)").waitFor();
  await field("Queue.shifts").fill("0");
  await field("Queue.isFatal").scrollIntoViewIfNeeded();
  await button("Add to Plan.root.steps").click({ delay: 400 });
  await field("Plan.root.steps.0.name").waitFor();

  await button("Remove Queue.items.0").dblclick({ delay: 200 });
  await refreshes(page);
  await shows(field("Queue.items.0.name"), "b");

  await field("Search entities").fill("");
  await field("Queue.shifts").fill("z");
  await row("Other").click();
  await page.locator("#notice", { hasText: "Queue.shifts" }).waitFor();
});

test("a download waits for the edits that a stalled game has yet to take", async (t) => {
  const { page, game, field, save } = await subject(t, { Hero: {} });
  game.kill("SIGSTOP");
  for (const name of ["health", "seed", "speed"]) await field(`Hero.${name}`).fill("5");
  const saved = save();
  await page.getByText("The game is not calling poll.").waitFor();
  game.kill("SIGCONT");
  const { health, seed, speed } = (await saved).entities.Subject.components.Hero;
  assert.deepEqual([health, seed, speed], [5, 5, 5]);
});

test("the page marks what is not live", async (t) => {
  const { page, game, button, field, row } = await subject(t, { Clock: {}, ...queue() });
  await field("Clock.ticks").focus();
  await page.getByText(/The game now has \d+/).waitFor();
  await field("QueueSystem").click();
  await page.getByText("off, but hears events").waitFor();

  await field("Filter events").fill("update.start");
  const updates = async () => (await page.locator("#event-list li:visible .time").allTextContents()).map(Number);
  await eventually(async () => (await updates()).length > 3, true);
  await page.evaluate(() => {
    for (const end = Date.now() + 2600; Date.now() < end;);
  });
  await page.getByText("Nothing was recorded for a while").waitFor();
  await refreshes(page);
  const numbers = await updates();
  assert.deepEqual(
    numbers,
    numbers.toSorted((a, b) => a - b),
  );

  await field("Search entities").fill("");
  const box = await row("Other").boundingBox();
  game.kill();
  await page.getByText("The game has stopped.").waitFor();
  await page.mouse.click((box?.x ?? 0) + 50, (box?.y ?? 0) + 10);
  assert.equal(await page.locator("[role=treeitem][aria-selected=true] .label").innerText(), "Subject");
  await button("Resources").click();
  await page.getByText("No last values").waitFor();
});

test("the log filters by handle, unfolds a row, and keeps it through a flood", async (t) => {
  const { page, field } = await subject(t, queue("long ".repeat(100), "x".repeat(5000)));
  const rows = page.locator("#event-list li:visible", { hasText: "queue.shifted" });
  for (const count of [1, 2]) {
    await shift(page);
    await eventually(() => rows.count(), count);
  }
  await rows.getByText(/no payload: it has \d+ bytes/).waitFor();
  await field("Filter events").fill("");
  await page.getByText(/Earlier world.update.start events were dropped/).waitFor();
  await field("Filter events").fill("#0v0 shifted");
  assert.equal(await rows.count(), 2);
  await rows.first().locator("code").click();
  assert.ok(
    await rows
      .first()
      .locator("code")
      .evaluate((it) => it.scrollWidth <= it.clientWidth),
  );
});

test("the tree keeps its selected row while others die", async (t) => {
  const stones = Array.from({ length: 200 }, (_, nth) => [`Pile/Stone ${nth}`, { parent: "Pile" }]);
  const rubble = Array.from({ length: 50 }, (_, nth) => [`Rubble ${nth}`, { components: { Summoned: { by: "Pin" } } }]);
  const entities = Object.fromEntries([["Pin", {}], ...rubble, ["Pile", {}], ...stones]);
  const { page, field, row, select } = await inspect(t, "every-shape", { formatVersion: 2, entities });
  await select("Pile/Stone 150");
  await field("Search entities").fill("");
  await eventually(() => row("Pile/Stone 150").locator(".label").innerText(), "Stone 150");
  const place = await row("Pile/Stone 150").boundingBox();
  await page.evaluate(() => fetch("api", { method: "POST", body: '{"edit":{"destroy":"#0v0"}}' }));
  await page.locator("#count", { hasText: "201" }).waitFor();
  await refreshes(page, 8);
  assert.deepEqual(await row("Pile/Stone 150").boundingBox(), place);

  await page.getByRole("tree").focus();
  await page.keyboard.press("Delete");
  await row("Pile/Stone 150").waitFor({ state: "detached" });
  await page.keyboard.press("ArrowDown");
  await page.getByRole("heading", { name: "Pile/Stone 151", level: 2 }).waitFor();
  await page.keyboard.press("ArrowLeft");
  await page.getByRole("heading", { name: "Pile", exact: true, level: 2 }).waitFor();
});

test("the tag box, the search and a map's keys behave as other fields do", async (t) => {
  const { page, button, field, save } = await subject(t, { Hero: { skills: { bow: 1 } } });
  await field("Add a tag").fill("no");
  await page.keyboard.press("Escape");
  await page.keyboard.type("yes");
  await page.keyboard.press("Tab");
  assert.deepEqual((await save()).entities.Subject.tags, ["yes"]);
  await page.keyboard.type("/Oth");
  await shows(field("Search entities"), "Oth");
  await button("Add to Hero.skills").click();
  await field("Key").fill("bow");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog", { name: "Add to Hero.skills" }).getByText("that key already").waitFor();
});
