use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_scene::prelude::*;

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct AimComponent {
    at: Entity,
    #[component(skip)]
    heat: u8,
}

#[derive(Component, Clone, Default)]
#[component(columns)]
struct DriftComponent {
    x: f32,
}

#[derive(Component, Clone)]
#[component(sparse)]
struct DazedTag;

#[derive(Component, Clone)]
struct BoundComponent {
    #[component(on_dead = destroy)]
    to: Entity,
}

#[derive(Component)]
#[component(transient)]
struct SocketComponent(#[expect(dead_code)] u16);

/// Logs whether its parent and its target are there when it is attached.
#[derive(Component, Clone, Default)]
struct WitnessComponent;

impl Lifecycle for WitnessComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let seen = (ctx.cause(), ctx.children(ctx.owner()).count());
        if let Some(log) = ctx.resource_mut::<Vec<(Cause, usize)>>() {
            log.push(seen);
        }
    }
}

const CAMP: &str = r#"{ "formatVersion": 2, "entities": {
    "Tree": {},
    "Orc": {
        "tags": ["enemy"], "mood": 1.50,
        "components": { "Aim": { "at": "Tree", "spread": 2 }, "Witness": {}, "Modded": [1] },
        "children": {
            "Axe": { "active": false, "components": { "Aim": { "at": "Orc", "_enabled": false } } },
            "Cape": { "components": { "Drift": { "x": 3 }, "DazedTag": {} } }
        }
    }
} }"#;

fn camp() -> (World, SceneInstance, Entity) {
    let mut world = World::new();
    let instance = world.instantiate(&Scene::parse(CAMP).unwrap()).unwrap();
    let orc = world.find("Orc").unwrap();
    (world, instance, orc)
}

#[test]
fn a_batch_carries_all_of_an_entity_to_another_world() {
    let (mut world, _, orc) = camp();
    world.get_mut::<AimComponent>(orc).unwrap().heat = 9;
    let axe = world.find("Orc/Axe").unwrap();
    let mut batch = world.copy_entities([axe, orc, orc]).unwrap();
    assert_eq!(
        Vec::from_iter(batch.names()),
        ["Orc", "Orc/Axe", "Orc/Cape"]
    );

    let mut other = World::new();
    other.insert_resource(Vec::<(Cause, usize)>::new());
    let spare = other.spawn(());
    let tree = other.create_entity("Tree").unwrap().id();
    other.remove_entity(spare);
    let placed = other
        .insert_batch(&mut batch, Cause::Loaded, |_| tree)
        .unwrap();
    assert_eq!(other.to_json().unwrap(), world.to_json().unwrap());
    assert_eq!(
        other.get::<AimComponent>(placed[0]),
        Some(&AimComponent { at: tree, heat: 9 })
    );
    assert_eq!(other.resource(), Some(&vec![(Cause::Loaded, 2_usize)]));
}

#[test]
fn a_batch_with_a_name_that_is_taken_changes_nothing() {
    let (mut world, _, orc) = camp();
    let before = world.to_json().unwrap();
    let mut batch = world.copy_entities([orc]).unwrap();
    batch.retain_names(|name| name == "Orc/Cape");
    let error = world
        .insert_batch(&mut batch, Cause::Added, |it| it)
        .unwrap_err();
    assert!(error.to_string().contains("Orc/Cape"), "{error}");
    assert_eq!(world.to_json().unwrap(), before);

    batch.retain_names(|_| false);
    let placed = world
        .insert_batch(&mut batch, Cause::Added, |it| it)
        .unwrap();
    assert_eq!((placed.len(), batch.entities().len()), (3, 0));
}

#[test]
fn what_is_taken_comes_back_with_all_that_died_with_it() {
    let (mut world, instance, orc) = camp();
    let mut ghost = world.create_entity("Ghost").unwrap();
    ghost.add(BoundComponent { to: orc });
    let before = world.to_json().unwrap();
    world.add(orc, SocketComponent(80)).unwrap();

    let mut batch = world.take_entity(orc).unwrap();
    assert_eq!(world.entities().len(), 1);
    assert_eq!(batch.left_out(), [ComponentType::of::<SocketComponent>()]);
    let placed = world
        .insert_batch(&mut batch, Cause::Restored, |it| it)
        .unwrap();
    assert_eq!(world.to_json().unwrap(), before);
    assert_eq!(world.referrers::<BoundComponent>(placed[0]), [placed[3]]);

    world.unload(&instance);
    assert_eq!(world.entities(), []);
}

#[test]
fn a_taken_child_returns_to_its_place_or_to_no_parent() {
    let (mut world, _, orc) = camp();
    let mut batch = world.take_entity(world.find("Orc/Axe").unwrap()).unwrap();
    let axe = world
        .insert_batch(&mut batch, Cause::Restored, |it| it)
        .unwrap()[0];
    assert_eq!(world.children(orc).next(), Some(axe));

    let mut batch = world.take_entity(axe).unwrap();
    world.remove_entity(orc);
    let axe = world
        .insert_batch(&mut batch, Cause::Restored, |it| it)
        .unwrap()[0];
    assert_eq!(world.parent(axe), None);
}

#[test]
fn the_dead_and_the_uncopyable_are_refused() {
    let (mut world, _, orc) = camp();
    world.add(orc, SocketComponent(80)).unwrap();
    let error = world.copy_entities([orc]).unwrap_err();
    assert!(error.to_string().contains("Socket"), "{error}");
    world.remove_entity(orc);
    assert!(world.copy_entities([orc]).is_err() && world.take_entity(orc).is_err());
}

#[test]
fn a_watch_sees_a_batch_and_a_rollback_undoes_it() {
    let (mut world, _, orc) = camp();
    let mut aims = world.watch(Filter::new().with::<AimComponent>());
    aims.poll(&mut world);
    let (snapshot, checksum) = (world.snapshot().unwrap(), world.checksum().unwrap());
    let mut batch = world.take_entity(orc).unwrap();
    let placed = world
        .insert_batch(&mut batch, Cause::Restored, |it| it)
        .unwrap();
    assert_eq!(aims.poll(&mut world).added(), [placed[0]]);
    world.rollback(&snapshot).unwrap();
    assert_eq!(world.checksum().unwrap(), checksum);
    assert_eq!(aims.poll(&mut world).added(), [orc]);
}

#[test]
fn a_panic_while_mapping_leaves_the_world_as_it_was() {
    let (mut world, _, orc) = camp();
    let before = world.to_json().unwrap();
    let mut batch = world.copy_entities([orc]).unwrap();
    batch.retain_names(|_| false);
    let insert = || world.insert_batch(&mut batch, Cause::Added, |_| panic!("no counterpart"));
    assert!(catch_unwind(AssertUnwindSafe(insert)).is_err());
    assert_eq!(world.to_json().unwrap(), before);
    let twin = world.duplicate(orc).unwrap();
    assert_eq!(world.children(twin).count(), 2);
}

#[test]
fn those_that_die_in_turn_come_back_as_they_were_before_the_first_death() {
    #[derive(Component)]
    struct GrudgeComponent {
        #[component(on_dead = clear)]
        against: Option<Entity>,
        #[component(on_dead = remove)]
        judge: Entity,
    }

    #[derive(Component)]
    struct LampComponent(u8);

    impl Lifecycle for LampComponent {
        fn on_detach(&mut self, _: &mut HookContext<Self>) {
            self.0 = 0;
        }
    }

    let mut world = World::new();
    let [hall, heir, witch] = [(); 3].map(|()| world.spawn(()));
    let imp = world.spawn((BoundComponent { to: witch }, LampComponent(7)));
    let grudge = GrudgeComponent {
        against: Some(witch),
        judge: imp,
    };
    world.add(heir, grudge).unwrap();
    world.add(heir, BoundComponent { to: imp }).unwrap();
    for (child, name) in [(heir, "heir"), (imp, "imp"), (witch, "witch")] {
        world.set_parent(child, hall).unwrap();
        world.tag(child, name);
    }

    let mut batch = world.take_entity(witch).unwrap();
    let placed = world
        .insert_batch(&mut batch, Cause::Restored, |it| it)
        .unwrap();
    let [witch, imp, heir] = placed[..] else {
        panic!("three entities")
    };
    assert_eq!(Vec::from_iter(world.children(hall)), [heir, imp, witch]);
    assert_eq!(world.get::<LampComponent>(imp).unwrap().0, 7);
    let grudge = world.get::<GrudgeComponent>(heir).unwrap();
    assert_eq!((grudge.against, grudge.judge), (Some(witch), imp));
}

#[test]
fn a_paste_leaves_a_living_original_in_its_scene() {
    let (mut world, instance, orc) = camp();
    let before = world.snapshot().unwrap();
    let mut batch = world.take_entity(orc).unwrap();
    world.rollback(&before).unwrap();
    batch.retain_names(|_| false);
    let pasted = world
        .insert_batch(&mut batch, Cause::Added, |it| it)
        .unwrap();
    world.unload(&instance);
    assert_eq!(world.entities(), pasted);
}

#[test]
fn unknown_data_keeps_its_unnamed_entity_in_another_world() {
    let text = r##"{ "formatVersion": 2, "entities": {
        "Cart": { "components": { "Modded": "#5" } }, "#5": { "unnamed": true, "parent": "Cart" } } }"##;
    let (mut world, mut other) = (World::new(), World::new());
    let cart = world
        .instantiate(&Scene::parse(text).unwrap())
        .unwrap()
        .entities()[0];
    let mut batch = world.copy_entities([cart]).unwrap();
    other
        .insert_batch(&mut batch, Cause::Added, |it| it)
        .unwrap();
    let [copy, original] =
        [other, world].map(|it| serde_json::from_str::<Value>(&it.to_json().unwrap()).unwrap());
    assert_eq!(copy["entities"], original["entities"]);
}
