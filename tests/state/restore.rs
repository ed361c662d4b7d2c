//! A restored game behaves as the one that played on.

use std::collections::BTreeMap;

use crate::support::*;

#[test]
fn a_resource_that_the_file_lacks_stays_only_if_the_program_inserted_it() {
    let (nothing, mut world) = (save(&World::new()), World::new());
    world.add_system_fn(|world, _| _ = world.insert_resource(PurseResource { gold: 3, limit: 3 }));
    world.update(0.0);
    world.restore_scene(&nothing).unwrap();
    assert_eq!(world.resource::<PurseResource>(), None);

    world.insert_resource(PurseResource { gold: 1, limit: 1 });
    world.update(0.0);
    world.restore_scene(&nothing).unwrap();
    assert_eq!(world.resource(), Some(&PurseResource::default()));
}

fn room(name: &str, rock: &str, max: u8) -> Scene {
    level(&format!(
        r#""name": "{name}", "sky": "{name}", "entities": {{ "{name}Door": {{}},
        "{rock}": {{ "unnamed": true, "components": {{ "Health": {{ "max": {max} }} }} }} }}"#
    ))
}

fn maxima(world: &World) -> Vec<i32> {
    world
        .entities()
        .into_iter()
        .filter_map(|it| Some(world.get::<HealthComponent>(it)?.max))
        .collect()
}

#[test]
fn unload_reload_and_adopt_find_unnamed_entities_after_a_restore() {
    let (mut world, mut cave) = load(&room("Cave", "rock", 1));
    let hall = world.instantiate(&room("Hall", "rock", 2)).unwrap();
    world.spawn(HealthComponent { current: 0, max: 3 });
    let mut other = restored(&restored(&world));
    world.restore_scene(&save(&world)).unwrap();
    assert_eq!(world.to_json().unwrap(), other.to_json().unwrap());

    let mut adopted = SceneLoader::new()
        .adopt(&room("Cave", "rock", 1), &other)
        .unwrap();
    for (world, cave) in [(&mut world, &mut cave), (&mut other, &mut adopted)] {
        world.reload(cave, &room("Cave", "rock", 9)).unwrap();
        assert_eq!(maxima(world), [9, 2, 3]);
        world.unload(cave);
        assert_eq!(
            (maxima(world), &saved(world)["sky"]),
            (vec![2, 3], &json!("Hall"))
        );
    }
    assert_eq!(world.to_json().unwrap(), other.to_json().unwrap());
    world.unload(&hall);
    assert_eq!((world.len(), saved(&world).get("sky")), (1, None));
}

#[test]
fn each_instance_of_one_scene_finds_its_own_unnamed_entities() {
    let bullet =
        level(r#""entities": { "b": { "unnamed": true, "components": { "Health": {} } } }"#);
    let mut world = World::new();
    let instances = [0, 1, 2].map(|max| {
        let instance = world.instantiate(&bullet).unwrap();
        world
            .get_mut::<HealthComponent>(instance.entities()[0])
            .unwrap()
            .max = max;
        instance
    });
    let file = save(&world);
    world.unload(&instances[0]);
    world.restore_scene(&file).unwrap();
    world.unload(&instances[1]);
    assert_eq!(maxima(&world), [0, 2]);
}

#[test]
fn an_unload_after_a_restore_takes_nothing_of_another_scene_or_of_the_game() {
    let door = |name: &str, more: &str| {
        level(&format!(
            r#""name": "{name}", "entities": {{ "Door": {{}} {more} }}"#
        ))
    };
    let (rock, tree) = (
        r#", "rock": { "unnamed": true }"#,
        r#", "tree": { "unnamed": true }"#,
    );
    for (own, other) in [
        (door("Cave", ""), door("Hall", "")),
        (door("Level", rock), door("Level", tree)),
    ] {
        let ((mut world, instance), (other, _)) = (load(&own), load(&other));
        world.restore_scene(&save(&other)).unwrap();
        world.unload(&instance);
        assert_eq!(world.to_json().unwrap(), other.to_json().unwrap());
    }

    let (mut world, instance) = load(&door("Cave", ""));
    world.remove_entity(id(&world, "Door"));
    world.create_entity("Door").unwrap();
    world.restore_scene(&save(&world)).unwrap();
    world.unload(&instance);
    assert_eq!(names(&world, world.entities()), "Door");
}

#[derive(Resource, Clone)]
struct StockResource<T> {
    items: Vec<T>,
}

#[test]
fn a_generic_resource_that_is_not_registered_fails_the_save_and_the_snapshot() {
    #[derive(Resource, Clone)]
    struct LocalResource<const N: usize>(u8);

    let mut world = World::new();
    world.insert_resource(LocalResource::<1>(0));
    assert_says(world.to_json().unwrap_err(), "register_resource::<");
    world.remove_resource::<LocalResource<1>>();
    world.insert_resource(StockResource { items: vec![1_u8] });
    assert_says(
        world.snapshot().unwrap_err().to_string(),
        "StockResource<u8> is not registered",
    );
    assert!(world.checksum().is_err());
    ecs_scene::register_resource::<StockResource<u8>>();
    assert_eq!(saved(&world)["resources"]["Stock"], json!({ "items": [1] }));
}

#[derive(Component, Clone, Default)]
struct MinionComponent {
    #[component(on_dead = destroy)]
    master: Entity,
    #[component(on_dead = clear)]
    grudges: BTreeMap<Entity, u8>,
}

#[test]
fn a_dead_entity_in_an_on_dead_field_has_the_same_effect_after_a_restore() {
    let mut world = World::new();
    let [first, second, _] = ["A", "B", "Fly"].map(|name| world.create_entity(name).unwrap().id());
    world.remove_entity(first);
    world.remove_entity(second);
    world.spawn(MinionComponent {
        master: first,
        ..Default::default()
    });
    world.spawn(MinionComponent {
        master: Entity::NONE,
        grudges: [(first, 1), (second, 2)].into(),
    });
    let mut copy = restored(&world);
    for _ in 0..2 {
        assert_eq!(copy.to_json().unwrap(), world.to_json().unwrap());
        for world in [&mut world, &mut copy] {
            world.find("Fly").map(|fly| world.remove_entity(fly));
        }
    }
    assert_eq!((copy.len(), &saved(&copy)["formatVersion"]), (1, &json!(1)));
}

#[test]
fn what_on_dead_destroys_has_the_cause_of_the_first_death() {
    let (mut world, instance) = load(&level(r#""entities": { "Witch": {} }"#));
    let imp = world.spawn(MinionComponent {
        master: id(&world, "Witch"),
        ..Default::default()
    });
    world.spawn(MinionComponent {
        master: imp,
        ..Default::default()
    });
    world.on(|event: &EntityDestroyed, ctx| {
        ctx.resource_mut::<Trace>()
            .unwrap()
            .0
            .push(format!("{:?}", event.cause))
    });
    world.unload(&instance);
    assert_eq!(trace(&mut world), "Unloaded Unloaded Unloaded");
}

#[derive(Component, Clone, Default)]
#[component(transient)]
struct PlanComponent(std::collections::BinaryHeap<(std::cmp::Reverse<u8>, Entity)>);

#[test]
fn a_duplicate_redirects_the_references_in_a_transient_component() {
    let mut world = World::new();
    let scout = world.spawn(());
    world
        .add(scout, PlanComponent([(std::cmp::Reverse(1), scout)].into()))
        .unwrap();
    let twin = world.duplicate(scout).unwrap();
    assert_eq!(
        world
            .get::<PlanComponent>(twin)
            .unwrap()
            .0
            .peek()
            .unwrap()
            .1,
        twin
    );
}

#[test]
fn a_slot_of_babylonjsmarket_may_name_a_target_that_has_died() {
    let slot = |fields: &str| {
        parse(&format!(
            r#"{{ "name": "S", "timestamp": 1, "sceneData": {{ "name": "S", "entities": {{
        "Camera": {{ "tags": [], "components": {{ "Aim": {{ "_enabled": false, "at": "Orc" }}, "Health": {{ {fields} }} }} }} }} }} }}"#
        ))
    };
    let mut world = World::new();
    let instance = world.restore_scene(&slot("")).unwrap();
    let camera = id(&world, "Camera");
    assert!(
        world.get::<AimComponent>(camera).unwrap().at.is_none()
            && !world.is_enabled::<AimComponent>(camera)
    );
    assert_says(
        instance.warnings(),
        "warning: Camera.Aim.at: no entity is named `Orc`",
    );
    assert!(world.restore_scene(&slot(r#""max": "x""#)).is_err());
}

#[test]
fn a_broken_save_state_is_refused_with_its_place() {
    let text =
        r#"{ "formatVersion": 3, "save": true, "saveState": { "scenes": [{ "copy": "x" }] } }"#;
    assert_says(
        World::new()
            .restore_scene(&parse(text))
            .unwrap_err()
            .diagnostics(),
        "1:73: error: saveState.scenes[0].copy",
    );
}

#[test]
fn metadata_that_is_a_word_of_format_3_is_kept() {
    let (world, _) = load(&level(
        r#""saveState": 1, "entities": { "a": { "unnamed": true } }"#,
    ));
    assert_eq!(saved(&world)["_saveState"], 1);
    assert_eq!(
        save(&restored(&world)).metadata("saveState"),
        Some(json!(1))
    );
}

#[test]
fn a_level_does_not_take_the_player_of_its_namesake() {
    for top in ["", r#""name": "level","#, r#""name": "level", "sky": 1,"#] {
        let scene = |rest: &str| {
            level(&format!(
                r#"{top} "entities": {{ "Player": {{}}, {rest} }}"#
            ))
        };
        for rest in [r#""Cave": {}"#, r#""rock": { "unnamed": true }"#] {
            let ((cave, _), (mut world, town)) = (load(&scene(rest)), load(&scene(r#""Inn": {}"#)));
            world.restore_scene(&save(&cave)).unwrap();
            world.unload(&town);
            assert_eq!(world.to_json().unwrap(), cave.to_json().unwrap());
        }
    }
}

#[test]
fn a_level_finds_its_last_entity_among_the_games() {
    let (mut world, instance) = load(&level(r#""entities": { "A": {}, "B": {}, "C": {} }"#));
    ["A", "B"]
        .into_iter()
        .for_each(|it| _ = world.remove_entity(id(&world, it)));
    world.create_entity("Own").unwrap();
    world.restore_scene(&save(&world)).unwrap();
    world.unload(&instance);
    assert_eq!(names(&world, world.entities()), "Own");
}

#[test]
fn a_scenes_name_in_the_save_state_is_a_string() {
    let text = r#"{ "formatVersion": 3, "save": true, "saveState": { "scenes": [{ "metadata": { "name": 5 } }] } }"#;
    assert_says(
        World::new()
            .restore_scene(&parse(text))
            .unwrap_err()
            .diagnostics(),
        "scenes[0].metadata.name: expected a string",
    );
}
