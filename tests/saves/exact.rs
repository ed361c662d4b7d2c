//! Binary saves with the features that are older than they.

use crate::support::*;

#[derive(Component, Clone)]
struct LampComponent {
    #[component(skip)]
    glow: Entity,
}

impl Lifecycle for LampComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.glow = ctx.spawn(Transient);
        ctx.set_parent(self.glow, ctx.owner());
    }
}

fn level(health: i32) -> Scene {
    parse(&format!(
        r#"{{ "formatVersion": 3, "name": "Crypt", "fog": 1,
        "prefabs": {{ "Orc": {{ "components": {{ "Health": {{ "current": {health} }} }}, "children": {{ "Axe": {{}} }} }} }},
        "entities": {{ "Grok": {{ "prefab": "Orc" }}, "grunt": {{ "prefab": "Orc", "unnamed": true }} }} }}"#
    ))
}

fn healths(world: &World) -> Vec<i32> {
    world
        .query::<&HealthComponent>()
        .map(|it| it.current)
        .collect()
}

#[test]
fn a_level_is_reloaded_adopted_and_unloaded_after_a_binary_restore() {
    let mut world = World::new();
    let mut instance = world.instantiate(&level(1)).unwrap();
    let (save, json) = (binary(&world), world.to_json().unwrap());
    assert_eq!(
        (save.name(), save.metadata("fog")),
        (Some("Crypt"), Some(json!(1)))
    );
    world.restore_scene(&save).unwrap();
    assert_eq!(world.to_json().unwrap(), json);
    world.reload(&mut instance, &level(2)).unwrap();
    assert_eq!(healths(&world), [2, 2]);
    world.unload(&instance);
    assert!(world.is_empty());

    let mut world = restored(&save);
    assert_eq!(world.prefab_of(id(&world, "Grok")), Some("Orc"));
    let mut adopted = SceneLoader::new().adopt(&level(1), &world).unwrap();
    world.reload(&mut adopted, &level(3)).unwrap();
    assert_eq!(healths(&world), [3, 3]);
}

#[test]
fn a_binary_save_is_instantiated_rebound_and_reloaded_as_its_json_is() {
    let mut played = World::new();
    played.instantiate(&level(1)).unwrap();
    let (first, mut world) = (binary(&played), World::new());
    let mut instance = world.restore_scene(&first).unwrap();
    assert_eq!(instance.entities(), played.entities());
    let grok = id(&played, "Grok");
    played.get_mut::<HealthComponent>(grok).unwrap().current = 9;
    world.reload(&mut instance, &binary(&played)).unwrap();
    assert_eq!(healths(&world), [9, 1]);

    let mut instance = world.restore_scene(&first).unwrap();
    instance.rebind(&played);
    assert_eq!(instance.entities()[0], grok);
    SceneLoader::new()
        .prefix("b/")
        .instantiate(&first, &mut world)
        .unwrap();
    assert_eq!(world.parent(id(&world, "b/Grok/Axe")), world.find("b/Grok"));
}

#[test]
fn hooks_make_transient_entities_again_with_their_handles() {
    let mut world =
        load(r#""A": { "components": { "Lamp": {} } }, "B": { "components": { "Lamp": {} } }"#);
    let mut copy = restored(&binary(&world));
    assert_eq!(
        get::<LampComponent>(&copy, "B").glow,
        get::<LampComponent>(&world, "B").glow
    );
    assert_eq!(
        (copy.len(), copy.spawn(Transient)),
        (4, world.spawn(Transient))
    );
}

#[test]
fn a_restore_emits_what_a_json_one_does_and_watches_and_indexes_follow() {
    let played = load(
        r#""A": { "tags": ["t"], "components": { "Health": {}, "Aim": { "at": "B" } } }, "B": { "parent": "A" }"#,
    );
    let [first, second] = [binary(&played), parse(&played.to_json().unwrap())].map(|save| {
        let mut world = load(r#""Old": { "components": { "Health": {} } }"#);
        let mut watch = world.watch(Filter::new().with::<HealthComponent>());
        watch.poll(&mut world);
        let (old, events) = (id(&world, "Old"), log(&mut world, "*"));
        world.restore_scene(&save).unwrap();
        let changes = watch.poll(&mut world);
        assert_eq!(
            (changes.removed(), changes.added()),
            (&[old][..], &[id(&world, "A")][..])
        );
        world.remove_entity(id(&world, "B"));
        assert_eq!(get::<AimComponent>(&world, "A").at, None);
        events()
    });
    assert_eq!(first, second);
}

#[test]
fn a_pause_and_a_time_scale_that_the_game_set_come_back() {
    let mut world = World::new();
    world.add_system_fn(|world, _| {
        world.set_time_scale(0.5);
        world.pause();
    });
    world.update(0.01);
    let copy = restored(&binary(&world));
    assert_eq!(
        (copy.is_paused(), copy.time_scale(), copy.fixed_alpha()),
        (true, 0.5, world.fixed_alpha())
    );
}

#[test]
fn a_value_that_would_not_come_back_fails_with_its_path() {
    #[derive(Component)]
    struct GridComponent {
        cells: std::collections::BTreeMap<(u8, u8), u8>,
    }

    let mut world = load(r#""Map": {}"#);
    world
        .add(
            id(&world, "Map"),
            GridComponent {
                cells: [((1, 2), 3)].into(),
            },
        )
        .unwrap();
    let error = world.to_bytes().unwrap_err();
    assert_eq!(error.to_string(), world.to_json().unwrap_err().to_string());
    assert_says(&error, "Map.Grid.cells");
}

#[test]
fn a_renamed_prefab_is_followed() {
    #[derive(Component)]
    struct StockComponent(std::collections::BTreeMap<PrefabRef, u8>);

    let mut world = World::new();
    world.spawn(StockComponent(
        [("Loaf".into(), 1), ("Bread".into(), 2), ("Bun".into(), 3)].into(),
    ));
    let save = binary(&world);
    world.instantiate(&parse(r#"{ "formatVersion": 3, "prefabs": { "Bread": { "alias": ["Loaf"] }, "Roll": { "alias": ["Bun"] } } }"#)).unwrap();
    let entity = world.restore_scene(&save).unwrap().entities()[0];
    assert!(
        world
            .get::<StockComponent>(entity)
            .unwrap()
            .0
            .keys()
            .eq(&["Bread", "Loaf", "Roll"])
    );
}

#[test]
fn a_text_comes_back_from_its_bytes() {
    let scene = Scene::from_bytes("level.sav", level(4).to_bytes().unwrap()).unwrap();
    assert_eq!(scene.to_json().unwrap(), level(4).to_json().unwrap());
    assert_eq!(healths(&restored(&scene)), [4, 4]);
}

#[test]
fn a_rollback_leaves_no_handle_of_a_dropped_spawn_in_a_skipped_field() {
    let mut world = load(r#""A": { "components": { "Lamp": {} } }"#);
    let (snapshot, glow) = (
        world.snapshot().unwrap(),
        get::<LampComponent>(&world, "A").glow,
    );
    let undone: [fn(&mut World); 3] = [
        |world| _ = world.remove_entity(id(world, "A")),
        |world| _ = world.stream_out([id(world, "A")]).unwrap(),
        |world| _ = world.restore_scene(&binary(world)).unwrap(),
    ];
    for change in undone {
        change(&mut world);
        world.rollback(&snapshot).unwrap();
        assert_eq!(get::<LampComponent>(&world, "A").glow, glow);
    }
}
