// Each job of the page, on the towers example.

import assert from "node:assert/strict";
import { test } from "node:test";

import { eventually, inspect, refreshes, shows } from "./support.js";

/**
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
const towers = (t, options) => inspect(t, "towers", "examples/towers/level.json", options);

/** @param {import("playwright-core").Page} page */
const listed = (page) => page.locator("#entities [role=treeitem] .label").allTextContents();

test("the tree unfolds, and is searched by name, tag and component", async (t) => {
  const { page, field, row } = await towers(t);
  await row("Bastion").locator(".arrow").click();
  assert.equal(await row("Bastion/Gun").getAttribute("aria-level"), "2");
  for (const [search, found] of Object.entries({
    WATCH: ["Watchtower", "Watchtower/Gun"],
    "prefab:cann": ["Bastion"],
    PriceComponent: ["Watchtower", "Bastion"],
    "tag:tower": ["Watchtower", "Bastion"],
    "has:Plot -ill": ["Ford", "Gate"],
    dragon: [],
  })) {
    await field("Search entities").fill(search);
    await eventually(() => listed(page), found);
  }
  await page.getByText("No match").waitFor();
});

test("a value is edited, refused, undone and redone while the game runs", async (t) => {
  const { page, button, field, select, enter, save } = await towers(t);
  const gun = async () => {
    const { aim, range, shot } = (await save()).entities["Bastion/Gun"].components.Gun;
    return [aim, range, shot.damage];
  };
  await select("Bastion/Gun");
  await page.getByText("How far it shoots, in tiles.").waitFor();
  await enter("Gun.range", "7.5");
  await field("Gun.aim").selectOption("first");
  await enter("Gun.shot.damage", "31");

  await field("Gun.shot.damage").fill("-1");
  await page.keyboard.press("Enter");
  await page
    .locator(".field", { has: field("Gun.shot.damage") })
    .getByText(/Gun\.shot\.damage: .*-1/)
    .waitFor();
  await page.keyboard.press("Escape");
  await shows(field("Gun.shot.damage"), "31");
  assert.deepEqual(await gun(), ["first", 7.5, 31]);

  await button("Undo").click();
  await shows(field("Gun.shot.damage"), "30");
  await page.keyboard.press("Control+z");
  await shows(field("Gun.aim"), "strongest");
  await button("Redo").click();
  await eventually(gun, ["first", 7.5, 30]);
});

test("a reference is a link, and has a picker", async (t) => {
  const { page, button, field, row, select, pick, save } = await towers(t);
  await select("Last wave");
  await button("Choose Wave.road").click();
  await pick("Mill");
  assert.equal((await save()).entities["Last wave"].components.Wave.road, "Mill");
  await field("Search entities").fill("");
  await field("Wave").getByRole("button", { name: "Mill" }).click();
  await shows(field("Location.x"), "18.0");
  assert.equal(await row("Mill").getAttribute("aria-selected"), "true");
  await page.goBack();
  await field("Wave.enemy").filter({ hasText: "Warlord" }).waitFor();
});

test("a prefab is chosen from those that can be spawned", async (t) => {
  const { page, button, select, pick, save } = await towers(t);
  await select("Last wave");
  await page.locator("#entity", { hasText: "an instance of Finale" }).waitFor();
  await button("Choose Wave.enemy").click();
  await page.getByRole("option", { name: "Orc" }).waitFor();
  assert.equal(await page.getByRole("option", { name: "Creature" }).count(), 0);
  await pick("Wolf");
  assert.equal((await save()).entities["Last wave"].components.Wave.enemy, "Wolf");
  await button("Clear Wave.enemy").click();
  await eventually(async () => (await save()).entities["Last wave"].components.Wave.enemy, "");
});

test("components and tags are added, switched and removed", async (t) => {
  const { page, button, field, select, pick, enter, save } = await towers(t);
  await select("Hill");
  await button("Add component").click();
  await pick("HitPoints");
  await enter("HitPoints.max", "9");
  await field("HitPoints is enabled").click();
  await button("Remove Plot").click();
  await field("Add a tag").fill("high");
  await page.keyboard.press("Enter");
  await button("Remove tag plot").click();
  await field("Active").click();
  await eventually(async () => (await save()).entities.Hill, {
    instanceOf: "Plot",
    active: false,
    tags: ["high"],
    components: { HitPoints: { current: 0, max: 9, _enabled: false }, Location: { x: 10, y: 4 } },
  });
});

test("entities are created, spawned, reparented and duplicated", async (t) => {
  const { page, button, field, row, pick, save } = await towers(t);
  await button("New").click();
  await field("Name").fill("Road");
  await button("Create").click();
  await page
    .getByRole("dialog")
    .getByText(/already exists/)
    .waitFor();
  await field("Name").fill("Keep");
  await page.keyboard.press("Enter");
  await row("Keep").waitFor();

  await button("Prefab").click();
  await pick("Twins");
  await button("Remove tag tower").waitFor();
  await button("Choose parent").click();
  await pick("Keep");
  await page.locator("[role=treeitem][aria-selected=true][aria-level='2']").waitFor();
  await button("Duplicate").click();
  await eventually(async () => {
    const entities = Object.entries((await save()).entities);
    /** @param {string} key */
    const below = (key) => entities.filter(([, { parent }]) => parent === key).map(([child]) => child);
    return below("Keep").map((tower) => below(tower).length);
  }, [2, 2]);
});

test("a destroy is undone with all that it took along", async (t) => {
  const { page, button, select, save } = await towers(t);
  await button("Pause").click();
  await button("Resume").waitFor();
  const names = ["Road", "Last wave", "Bastion", "Bastion/Gun"];
  const fates = async () => {
    const { entities } = await save();
    return names.map((name) => entities[name] && [entities[name].parent, entities[name].components.Wave?.road]);
  };
  const before = await fates();
  for (const name of ["Road", "Bastion"]) {
    await select(name);
    await button("Destroy").click();
    await page.getByText("This entity has been destroyed.").waitFor();
  }
  assert.deepEqual(
    await fates(),
    names.map(() => undefined),
  );
  await button("Undo").click();
  await button("Undo").click();
  await page.getByRole("heading", { name: "Road", level: 2 }).waitFor();
  assert.deepEqual(await fates(), before);
  assert.deepEqual(before[1], ["Waves", "Road"]);
});

test("a saved resource is edited", async (t) => {
  const { button, enter, pick, save } = await towers(t);
  await button("Resources").click();
  await enter("Score.gold", "1");
  await button("Add to Shop.towers").click();
  await pick("Bow");
  await button("Remove Shop.towers.2").click();
  await eventually(async () => (await save()).resources.Shop.towers, ["Archer", "Cannon", "Bow"]);
  assert.equal((await save()).resources.Score.gold, 1);
});

test("time is paused, stepped and scaled, and a system switched off", async (t) => {
  const { page, button, field, select, enter } = await towers(t);
  const delay = async () => Math.round(60 * Number(await field("Wave.delay").inputValue()));
  await button("Pause").click();
  await page.locator("#state", { hasText: "Paused" }).waitFor();
  await select("Last wave");
  await enter("Wave.count", "5");
  await enter("Wave.delay", "1000");
  await refreshes(page);
  assert.equal(await delay(), 60_000);
  const steps = Number((await page.locator("#steps").innerText()).replace(/\D/g, ""));
  await button("Step").click();
  await eventually(delay, 59_999);
  await enter("Time scale", "3");
  await button("Step").click();
  await eventually(delay, 59_998);
  await page.locator("#steps", { hasText: `step ${steps + 2}` }).waitFor();

  await field("send_waves").click();
  // A click asks for the opposite of what the switch shows.
  await field("send_waves").and(page.locator('[aria-checked="false"]')).waitFor();
  await button("Resume").click();
  await page.locator("#state", { hasText: "Running" }).waitFor();
  await refreshes(page);
  await page
    .locator("#system-list li", { hasText: "march" })
    .getByText(/\d (µs|ms)/)
    .waitFor();
  assert.equal(await delay(), 59_998);
  await field("send_waves").click();
  await eventually(async () => (await delay()) < 59_998, true);
});

test("events are logged, and filtered", async (t) => {
  const { page, button, field, select, enter } = await towers(t);
  await select("First wave");
  await enter("Wave.count", "1000");
  const names = async () => [...new Set(await page.locator("#event-list li:visible .label").allTextContents())];
  await page.locator("#event-list").getByText('{ "damage": 8 }').first().waitFor();
  assert.ok((await names()).includes("world.entity.created"));
  await field("Filter events").fill("hit");
  assert.deepEqual(await names(), ["enemy.hit"]);
  await field("Filter events").fill("update -start");
  await button("Clear").click();
  await eventually(names, ["world.update.end"]);
});

test("an entity named like a script tag is shown as text", async (t) => {
  const name = "<script>document.title='hacked'</script>";
  const image = "<img src=x onerror=document.title='hacked'>";
  const components = { Wave: { road: name, enemy: image }, [image]: { [image]: name } };
  const entities = { [name]: { prefab: image, tags: [image], components } };
  const level = { formatVersion: 3, prefabs: { [image]: {} }, entities };
  const { page, button, field, row } = await inspect(t, "towers", level);
  await row(name).click();
  await field("Wave.enemy").filter({ hasText: image }).waitFor();
  await button(`Remove tag ${image}`).click();
  await field("Wave.count").fill(image);
  await page.keyboard.press("Enter");
  for (const part of ["#entities", "#entity h2", "#entity .link:enabled", "#event-list"]) {
    await page.locator(part, { hasText: name }).waitFor();
  }
  await page.locator(".problem", { hasText: "<img" }).waitFor();
  assert.equal(await page.locator("main :is(script, img)").count(), 0);
  assert.equal(await page.title(), "towers – Inspector");
});

test("the page is used with the keyboard alone", async (t) => {
  const { page, field, row } = await towers(t);
  /** @param {string[]} keys */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("p", "/", "ArrowDown");
  await page.getByRole("heading", { name: "Road", level: 2 }).waitFor();
  await press("ArrowDown", "ArrowRight", "ArrowRight");
  await shows(field("Gun.range"), "4.0");
  while ((await page.locator(":focus").getAttribute("aria-label")) !== "Gun.range") await press("Tab");
  await press("6", "Enter");
  await shows(field("Gun.range"), "6.0");
  await press("Control+z");
  await shows(field("Gun.range"), "4.0");

  await page.getByRole("tree").focus();
  await press("Delete");
  await row("Watchtower/Gun").waitFor({ state: "detached" });
  assert.equal(await page.locator("#state").innerText(), "Paused");
});

test("a narrow window shows one view at a time, and the theme can be switched", async (t) => {
  const { page, button, field, row } = await towers(t, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await row("Road").click();
  await field("Road.points.0.x").waitFor();
  for (const view of ["Entity", "Entities", "Map", "Resources", "Prefabs", "Changes", "Systems", "Events"]) {
    await button(view).click();
    const sections = page.locator("section:visible");
    assert.equal(await sections.getAttribute("aria-label"), view);
    assert.ok(await sections.evaluate((it) => Math.max(it.scrollWidth, document.body.scrollWidth) <= 360), view);
  }
  const background = () => page.locator("header").evaluate((header) => getComputedStyle(header).backgroundColor);
  assert.notEqual(await background(), "rgb(255, 255, 255)");
  await button("Switch between light and dark").click();
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.reload();
  await eventually(background, "rgb(255, 255, 255)");
});

test("an empty world, a game that hangs and one that has stopped each say so", async (t) => {
  const { page, game, button } = await inspect(t, "towers", { entities: {} });
  await page.getByText("The world is empty").waitFor();
  game.kill("SIGSTOP");
  await page.getByText("The game is not calling poll.").waitFor();
  game.kill("SIGCONT");
  await page.locator("#state", { hasText: "Running" }).waitFor();
  game.kill();
  await page.getByText("The game has stopped.").waitFor();
  assert.ok(await button("New").isDisabled());
});

test("of 100,000 entities only those in view are sent", async (t) => {
  const stones = Array.from({ length: 100_000 }, (_, x) => [`Stone ${x}`, { components: { Location: { x } } }]);
  const { page, field, row, pixel } = await inspect(t, "towers", { entities: Object.fromEntries(stones) });
  let largest = 0;
  page.on("response", (response) => (largest = Math.max(largest, Number(response.headers()["content-length"]))));
  await row("Stone 0").waitFor();
  await page.getByRole("tree").evaluate((tree) => (tree.scrollTop = tree.scrollHeight / 2));
  await row("Stone 50005").click();
  await shows(field("Location.x"), "50005.0");
  await page.keyboard.press("End");
  await shows(field("Location.x"), "99999.0");
  assert.ok((await listed(page)).length < 100);
  await field("Search entities").fill("77777");
  await eventually(() => listed(page), ["Stone 77777"]);
  await page.locator("#map-count", { hasText: "100,000" }).waitFor();
  await page.mouse.click(...(await pixel(30_000, 0)));
  await eventually(async () => Math.abs(Number(await field("Location.x").inputValue()) - 30_000) < 1000, true);
  assert.ok(largest > 0 && largest < 80_000, `${largest} bytes`);
});
