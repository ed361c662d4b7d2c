//! `set_name`, `remove_name` and `insert_child`.

use ecs_scene::prelude::*;

use crate::support::*;

fn camp(max: i32) -> Scene {
    let orc = format!(
        r#""Grok": {{ "components": {{ "Health": {{ "maxHp": {max} }} }},
        "children": {{ "Sword": {{ "components": {{ "Health": {{ "maxHp": {max} }} }} }} }} }},
        "Hat": {{ "parent": "Grok" }}, "Fire": {{ "components": {{ "Weapon": {{ "target": "Grok" }} }} }}"#
    );
    parse(&level("", &orc))
}

fn played() -> (World, SceneInstance) {
    let mut world = World::new();
    let instance = world.instantiate(&camp(1)).unwrap();
    (world, instance)
}

#[test]
fn descendants_that_are_named_by_the_path_follow() {
    let (mut world, _) = played();
    let (grok, before) = (id(&world, "Grok"), world.snapshot().unwrap());
    world.set_name(grok, "Ann").unwrap();
    assert_eq!(children(&world, "Ann"), ["Ann/Sword", "Hat"]);
    assert_eq!((world.find("Grok"), world.find("Grok/Sword")), (None, None));
    assert_eq!(
        saved(&world)["entities"]["Fire"]["components"]["Weapon"]["target"],
        "Ann"
    );

    // The new name is that of a descendant, which gives it up.
    world.set_name(grok, "Ann/Sword").unwrap();
    assert_eq!(children(&world, "Ann/Sword"), ["Ann/Sword/Sword", "Hat"]);
    assert!(world.remove_name(grok) && !world.remove_name(grok));
    assert!(
        world
            .children(grok)
            .map(|it| world.name(it))
            .eq([None, Some("Hat")])
    );
    world.rollback(&before).unwrap();
    assert_eq!(children(&world, "Grok"), ["Grok/Sword", "Hat"]);
}

#[test]
fn a_taken_name_changes_nothing() {
    let (mut world, _) = played();
    let grok = id(&world, "Grok");
    world.create_entity("Ann/Sword").unwrap();
    let before = world.to_json().unwrap();
    assert_says(
        &world.set_name(grok, "Fire").unwrap_err(),
        "\"Fire\" already exists",
    );
    assert_says(
        &world.set_name(grok, "Ann").unwrap_err(),
        "\"Ann/Sword\" already exists",
    );
    world.set_name(grok, "Grok").unwrap();
    assert_eq!(world.to_json().unwrap(), before);
    assert!(world.set_name(Entity::NONE, "Nobody").is_err());
}

#[test]
fn queued_calls_act_in_their_order() {
    let (mut world, _) = played();
    let [grok, fire, hat] = ["Grok", "Fire", "Hat"].map(|it| id(&world, it));
    let change = |mut commands: Commands| {
        commands.remove_entity(fire);
        commands.set_name(grok, "Fire");
        commands.insert_child(grok, 0, hat);
    };
    world.run(change).unwrap();
    assert_eq!(children(&world, "Fire"), ["Hat", "Fire/Sword"]);
}

#[test]
fn a_renamed_entity_is_still_its_scenes() {
    type Route = fn(World, SceneInstance) -> (World, SceneInstance);
    fn rename(mut world: World) -> World {
        world.set_name(id(&world, "Grok"), "Ann").unwrap();
        world.create_entity("Grok").unwrap();
        world
    }
    fn adopt(world: World) -> (World, SceneInstance) {
        let instance = SceneLoader::new().adopt(&camp(1), &world).unwrap();
        (world, instance)
    }
    fn join(saved: World) -> (World, SceneInstance) {
        let ((mut world, instance), json) = (played(), saved.to_json().unwrap());
        world.restore_scene(&parse(&json)).unwrap();
        (world, instance)
    }
    let routes: [Route; 7] = [
        |world, instance| (rename(world), instance),
        |world, _| adopt(rename(world)),
        |world, _| adopt(restored(&rename(world))),
        |world, _| join(rename(world)),
        |world, _| adopt(rename(restored(&world))),
        |world, _| adopt(restored(&restored(&rename(restored(&world))))),
        |world, _| join(rename(restored(&world))),
    ];
    for (nth, route) in routes.into_iter().enumerate() {
        let (world, instance) = played();
        let (mut world, mut instance) = route(world, instance);
        assert_eq!(
            restored(&world).to_json().unwrap(),
            world.to_json().unwrap(),
            "{nth}"
        );
        world.reload(&mut instance, &camp(9)).unwrap();
        assert_eq!(
            [health(&world, "Ann"), health(&world, "Ann/Sword")],
            [(0, 9); 2],
            "{nth}"
        );
        world.unload(&instance);
        assert_eq!(world.entities(), [id(&world, "Grok")], "{nth}");
    }
}

#[test]
fn an_entity_that_gains_or_loses_a_name_is_still_its_scenes() {
    let scene = parse(&level("", r#""A": { "unnamed": true }, "B": {}"#));
    let mut world = World::new();
    let entities = world.instantiate(&scene).unwrap().entities().to_vec();
    world.set_name(entities[0], "Ann").unwrap();
    world.remove_name(entities[1]);
    let mut world = restored(&world);
    let instance = SceneLoader::new().adopt(&scene, &world).unwrap();
    assert_eq!(instance.entities(), world.entities());
    world.unload(&instance);
    assert!(world.is_empty());
}

#[test]
fn a_child_is_inserted_at_its_place() {
    let mut world = clean("", r#""P": { "children": { "A": {}, "B": {} } }, "C": {}"#);
    let [parent, a, c] = ["P", "P/A", "C"].map(|it| id(&world, it));
    world.insert_resource(Vec::<Option<usize>>::new());
    world.on(move |moved: &ParentChanged, ctx| {
        let place = ctx.children(parent).position(|it| it == moved.entity);
        ctx.resource_mut::<Vec<Option<usize>>>()
            .unwrap()
            .push(place);
    });
    world.insert_child(parent, 1, c).unwrap();
    assert_eq!(children(&world, "P"), ["P/A", "C", "P/B"]);
    world.insert_child(parent, 1, a).unwrap();
    assert_eq!(children(&restored(&world), "P"), ["C", "P/A", "P/B"]);
    world.insert_child(parent, usize::MAX, c).unwrap();
    assert_eq!(children(&world, "P"), ["P/A", "P/B", "C"]);
    assert_eq!(world.resource(), Some(&vec![Some(1_usize)]));
    assert_says(&world.insert_child(a, 0, parent).unwrap_err(), "descendant");
}
