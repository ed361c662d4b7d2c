// Editing a level's files, on the towers example.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { changedLines, eventually, inspect, refreshes, shows } from "./support.js";

/**
 * @param {import("node:test").TestContext} t
 * @param {Parameters<typeof inspect>[3]} [options]
 */
async function towers(t, options) {
  const inspector = await inspect(t, "towers", "examples/towers/level.json", options);
  return { ...inspector, level: inspector.read(), prefabs: inspector.read("prefabs/towers.json") };
}

test("a gun's range that is changed in mid-wave is saved as one line", async (t) => {
  const { page, button, select, enter, origin, read, saveLevel, level, prefabs } = await towers(t);
  await page.locator("#event-list").getByText("enemy.hit").first().waitFor();
  await select("Bastion/Gun");
  await origin("Gun.range").getByText("from Cannon, towers.json:24").waitFor();
  await origin("Gun.cooldown").getByText("default").waitFor();
  await enter("Gun.range", "7.5");
  await origin("Gun.range").getByText("override, level.json:33").waitFor();
  await button("Changes").click();
  await page.locator("#changes ins", { hasText: '"range": 7.5' }).waitFor();
  assert.equal(await page.locator("#changes :is(ins, del)").count(), 2);
  assert.equal(read(), level);
  await saveLevel();
  assert.deepEqual(changedLines(level, read()), [
    '"children": { "Gun": { "components": { "Gun": { "range": 7.5, "shot": { "damage": 30 } } } } }',
  ]);
  assert.equal(read("prefabs/towers.json"), prefabs);

  await button("Undo").click();
  await saveLevel();
  assert.equal(read(), level);
});

test("a field is kept, applied to its prefab and reverted, and each is undone", async (t) => {
  const { button, field, select, enter, origin, read, saveLevel, save, level, prefabs } = await towers(t);
  await select("Last wave");
  await origin("Wave.delay").getByText("changed from 26.0").waitFor();
  await button("Pause").click();
  await button("Resume").waitFor();
  await button("Reset Wave.delay").click();
  await shows(field("Wave.delay"), "26.0");
  await button("Step").click();
  await button("Keep Wave.delay in the level").click();
  await saveLevel();
  assert.match(changedLines(level, read()).join(), /^"Last wave": [^\n]*"delay": 25\.98\d* } } }$/);
  await button("Undo").click();

  await select("Watchtower/Gun");
  await enter("Gun.shot.speed", "20");
  await button("Apply Gun.shot.speed to the prefab").click();
  await origin("Gun.shot.speed").getByText("from Archer, towers.json:10").waitFor();
  assert.equal((await save()).entities["Bastion/Gun"].components.Gun.shot.speed, 7);
  await saveLevel();
  assert.equal(read(), level);
  assert.deepEqual(changedLines(prefabs, read("prefabs/towers.json")), [
    '"children": { "Gun": { "prefab": "Bow", "components": { "Gun": { "shot": { "speed": 20 } } } } }',
  ]);
  await button("Undo").click();
  await origin("Gun.shot.speed").getByText("override").waitFor();
  await button("Revert Gun.shot.speed").click();
  await shows(field("Gun.shot.speed"), "12.0");
  await saveLevel();
  assert.deepEqual([read(), read("prefabs/towers.json")], [level, prefabs]);
});

test("an enemy that the game has spawned changes no file, until its prefab is given the value", async (t) => {
  const { page, button, field, enter, read, saveLevel } = await towers(t);
  const before = read("prefabs/enemies.json");
  await field("fire_guns").click();
  await field("Search entities").fill("prefab:Orc");
  await page.getByRole("treeitem").first().click();
  await enter("Enemy.speed", "0.5");
  await page.getByText("In no level.").waitFor();
  assert.ok(await button("Save").isDisabled());
  await button("Apply Enemy.speed to the prefab").click();
  await saveLevel();
  assert.equal(read("prefabs/enemies.json"), before.replace('"speed": 2', '"speed": 0.5'));
});

test("leaving asks first, and a file that has changed on disk is not overwritten", async (t) => {
  const { page, button, field, select, enter, read, write, saveLevel, level } = await towers(t);
  await select("Hill");
  await enter("Location.x", "11");
  const [dialog] = await Promise.all([
    page.waitForEvent("dialog"),
    page.evaluate(() => void setTimeout(() => location.reload())),
  ]);
  assert.equal(dialog.type(), "beforeunload");
  await dialog.dismiss();

  const theirs = level.replace('"x": 10, "y": 4 } } },', '"x": 10, "y": 2 } } }, // moved');
  write(theirs);
  await button("Save").click();
  await page.locator("#notice", { hasText: "changed on disk" }).waitFor();
  assert.equal(read(), theirs);
  await button("Apply my changes to the new text").click();
  await button("Entity").click();
  await shows(field("Location.y"), "2.0");
  await saveLevel();
  assert.equal(read(), theirs.replace('"x": 10, "y": 2', '"x": 11, "y": 2'));
});

test("unsaved changes outlast a reload by the watcher, and can be discarded", async (t) => {
  const { button, field, select, enter, write, level } = await towers(t, { flags: ["--watch"] });
  await select("Hill");
  await enter("Location.x", "11");
  write(level.replace('"x": 10, "y": 4', '"x": 10, "y": 2'));
  await shows(field("Location.y"), "2.0");
  await shows(field("Location.x"), "11.0");
  await button("Changes").click();
  await button("Discard all").click();
  await button("Entity").click();
  await shows(field("Location.x"), "10.0");
  await button("Undo").click();
  await shows(field("Location.x"), "11.0");
});

test("an entity is renamed in play, with what refers to it", async (t) => {
  const { page, button, select, name, read, saveLevel, save, level } = await towers(t);
  const waves = read("prefabs/waves.json");
  await select("Road");
  await button("Rename").click();
  await name("Lane");
  await page.locator("#entity .heading", { hasText: "Lane#0v0" }).waitFor();
  assert.equal((await save()).entities["Last wave"].components.Wave.road, "Lane");
  await saveLevel();
  assert.equal(read(), level.replace('"Road"', '"Lane"'));
  assert.equal(read("prefabs/waves.json"), waves.replace('"road": "Road"', '"road": "Lane"'));

  await button("New").click();
  await name("");
  await page.locator("#entity .heading", { hasText: "unnamed" }).waitFor();
  await button("Rename").click();
  await name("Well");
  await saveLevel();
  assert.match(read(), /\n {4}"Well": \{\}\n/);
});

test("a prefab is created and edited, and its instances follow", async (t) => {
  const { page, button, field, select, enter, pick, name, drop, read, saveLevel, save } = await towers(t, {
    command: "edit",
  });
  await button("Prefabs").click();
  await button("New prefab").click();
  await field("Inherits from").selectOption("Archer");
  await name("Sniper");
  await page.getByRole("heading", { name: "Sniper", level: 2 }).waitFor();
  await drop("Sniper", 3, 8);
  await page.locator("#entity").getByRole("button", { name: "Sniper", exact: true }).click();
  await button("Add child").click();
  await name("Flag");
  await button("Add component").click();
  await pick("Price");
  await page.locator("#entity").getByRole("button", { name: "Sniper", exact: true }).click();
  await button("Gun").click();
  await enter("Gun.range", "9");
  const { entities } = await save();
  assert.deepEqual(
    [entities["Sniper/Gun"].components.Gun.range, entities["Sniper/Flag"].components],
    [9, { Price: { gold: 0 } }],
  );

  await select("Bastion");
  await button("Make prefab").click();
  await name("Keep");
  await saveLevel();
  const file = JSON.parse(read());
  assert.deepEqual(file.prefabs.Sniper, {
    prefab: "Archer",
    children: { Flag: { components: { Price: {} } }, Gun: { components: { Gun: { range: 9 } } } },
  });
  assert.deepEqual(file.entities.Bastion, { prefab: "Keep", components: { Location: { x: 14, y: 9 } } });
  assert.equal(file.prefabs.Keep.children.Gun.components.Gun.shot.damage, 30);
});

test("the map selects, moves, pans and zooms, and draws a radius", async (t) => {
  const { page, button, field, pixel, read, saveLevel, level } = await towers(t, { command: "edit" });
  await page.locator("#map-count", { hasText: "6" }).waitFor();
  await refreshes(page);
  /** @type {(from: [number, number], to: [number, number]) => Promise<void>} */
  const drag = async (from, to) => {
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 4 });
    await page.mouse.up();
  };
  const isPainted = async (/** @type {number} */ x, /** @type {number} */ y) =>
    page.locator("canvas").evaluate(
      (canvas, [x, y]) => {
        const [box, pen] = [canvas.getBoundingClientRect(), /** @type {HTMLCanvasElement} */ (canvas).getContext("2d")];
        return pen?.getImageData(x - box.x, y - box.y, 1, 1).data[3] !== 0;
      },
      await pixel(x, y),
    );
  assert.deepEqual([await isPainted(13.5, 13.5), await isPainted(13.5, 14.5)], [true, false]);

  await page.mouse.click(...(await pixel(18, 7)));
  await page.getByRole("heading", { name: "Mill", level: 2 }).waitFor();
  const before = await pixel(18, 7);
  await drag(await pixel(22, 13), await pixel(20, 12));
  await page.mouse.wheel(0, -200);
  await eventually(async () => (await pixel(18, 7))[0] < before[0] - 60, true);
  await drag(await pixel(18, 7), await pixel(19, 8.5));
  await shows(field("Location.y"), "8.5");
  await drag(await pixel(16, 5), await pixel(15, 6));
  await shows(field("Road.points.4.x"), "15.0");
  await saveLevel();
  assert.deepEqual(changedLines(level, read()), [
    '{ "x": 15, "y": 6 },',
    '"Mill": { "prefab": "Plot", "components": { "Location": { "x": 19, "y": 8.5 } } },',
  ]);
  await button("Undo").click();
  await button("Undo").click();
  await saveLevel();
  assert.equal(read(), level);
});

test("Play runs the edited level, and Stop goes back to it with the edits made in play", async (t) => {
  const { page, button, field, select, enter, read, saveLevel, save, level } = await towers(t, { command: "edit" });
  await select("Road");
  await button("Destroy").click();
  await page.locator("#notice", { hasText: "no entity is named" }).waitFor();
  await select("Hill");
  await button("Destroy").click();
  await select("Last wave");
  await enter("Wave.delay", "500");
  await refreshes(page);
  await shows(field("Wave.delay"), "500.0");

  await button("Play").click();
  await eventually(async () => Number(await field("Wave.delay").inputValue()) < 499, true);
  await enter("Wave.count", "3");
  await button("Stop").click();
  await shows(field("Wave.delay"), "500.0");
  await shows(field("Wave.count"), "3");
  assert.equal(Object.keys((await save()).entities).length, 13);
  await saveLevel();
  for (let step = 0; step < 3; step++) await button("Undo").click();
  await eventually(async () => "Hill" in (await save()).entities, true);
  await saveLevel();
  assert.equal(read(), level);
});

test("a playable level is made from no file, with no JSON typed", async (t) => {
  const inspector = await inspect(t, "towers", null, { command: "edit" });
  const { page, button, field, enter, pick, name, drop, saveLevel, program, folder } = inspector;
  /** @type {(entity: string, component: string) => Promise<void>} */
  const create = async (entity, component) => {
    await button("New").click();
    await name(entity);
    await button("Add component").click();
    await pick(component);
  };
  await create("Road", "Road");
  for (const [nth, x] of ["4", "16"].entries()) {
    await button("Add to Road.points").click();
    await enter(`Road.points.${nth}.x`, x);
    await enter(`Road.points.${nth}.y`, "6");
  }
  await drop("Cannon", 9, 8);
  await create("Raid", "Wave");
  await button("Choose Wave.road").click();
  await pick("Road");
  await button("Choose Wave.enemy").click();
  await pick("Orc");
  await enter("Wave.count", "2");
  await enter("Wave.interval", "2");
  await button("Resources").click();
  await enter("Score.lives", "3");
  await button("Remove Weather").click();
  await field("Weather").waitFor({ state: "detached" });
  await button("Add resource").click();
  await pick("Weather");
  await saveLevel();

  assert.equal(
    inspector.read(),
    `{
  "formatVersion": 2,
  "resources": {
    "Score": { "lives": 3 },
    "Weather": {}
  },
  "entities": {
    "Road": { "components": { "Road": { "points": [{ "x": 4, "y": 6 }, { "x": 16, "y": 6 }] } } },
    "Cannon": { "prefab": "Cannon", "components": { "Location": { "x": 9, "y": 8 } } },
    "Raid": { "components": { "Wave": { "road": "Road", "enemy": "Orc", "count": 2, "interval": 2 } } }
  }
}
`,
  );
  const output = execFileSync(program, ["run", "level.json", "--ticks", "600"], { cwd: folder, encoding: "utf8" });
  assert.match(output, /10 points, 10 gold, 3 lives, 0 on the road/);
  await button("Play").click();
  await shows(field("Score.points"), "10");
  assert.equal(await page.locator("#state").innerText(), "Running");
});
