use crate::support::*;

const VALLEY: &str = r#"
    "Hero": { "components": { "Aim": { "at": "Cave/Bat" } } },
    "Hill": { "children": { "Tree": {} } },
    "Cave": { "parent": "Hill", "tags": ["dark"], "children": {
        "Bat": { "components": { "Health": { "current": 3, "wings": 2 }, "Aim": { "at": "rat" }, "Modded": { "foe": "Hero" } } } } },
    "Well": { "parent": "Hill" },
    "rat": { "unnamed": true, "components": { "Friend": { "of": "Cave/Bat" } } }"#;

fn rat(world: &World) -> Entity {
    world.matching(&Filter::new().with::<FriendComponent>())[0]
}

fn without_cave() -> (World, Scene) {
    let mut world = load(VALLEY);
    let part = world.stream_out([id(&world, "Cave")]).unwrap();
    (world, part)
}

fn entities(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.to_json().unwrap()).unwrap()["entities"].take()
}

#[test]
fn an_absent_entity_keeps_its_name_its_place_and_the_references_to_it() {
    let (world, part) = without_cave();
    for world in copies(&world).into_iter().chain([world]) {
        let (cave, bat) = (id(&world, "Cave"), id(&world, "Cave/Bat"));
        assert!(
            world.is_absent(bat)
                && !world.is_alive(bat)
                && world.get::<HealthComponent>(bat).is_none()
        );
        assert_eq!((world.len(), world.tags(cave).count()), (5, 0));
        assert_eq!(world.children(id(&world, "Hill")).nth(1), Some(cave));
        assert_eq!(get::<AimComponent>(&world, "Hero").at, Some(bat));
        assert_eq!(world.awaited_parts(), [part.name().unwrap()]);
    }
}

#[test]
fn a_part_returns_whole_from_either_format_and_after_either_restore() {
    let (world, part) = without_cave();
    let folder = tempfile::tempdir().unwrap();
    part.save(folder.path().join("a")).unwrap();
    part.save_binary(folder.path().join("b")).unwrap();
    for file in ["a", "b"] {
        for mut world in copies(&world).into_iter().chain([without_cave().0]) {
            world.load_scene(folder.path().join(file)).unwrap();
            assert_eq!(entities(&world), entities(&load(VALLEY)));
            assert!(
                world.awaited_parts().is_empty()
                    && !world.to_json().unwrap().contains(part.name().unwrap())
            );
        }
    }
}

#[test]
fn hooks_and_events_have_the_causes_and_a_watch_follows() {
    #[derive(Component)]
    struct DoorComponent;
    impl Lifecycle for DoorComponent {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            let cause = ctx.cause();
            ctx.resource_mut::<Vec<Cause>>().unwrap().push(cause);
        }
        fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
            self.on_attach(ctx);
        }
    }

    let mut world = World::new();
    world.insert_resource(Vec::<Cause>::new());
    let (door, mut watch) = (
        world.spawn(DoorComponent),
        world.watch(Filter::new().with::<DoorComponent>()),
    );
    let glow = world.spawn(Transient);
    world.set_parent(glow, door).unwrap();
    watch.poll(&mut world);
    let part = world.stream_out([door]).unwrap();
    assert!(!world.is_alive(glow) && !world.is_absent(glow));
    assert_eq!(watch.poll(&mut world).removed(), [door]);
    world.instantiate(&part).unwrap();
    assert_eq!(watch.poll(&mut world).added(), [door]);
    assert_eq!(
        world.resource::<Vec<Cause>>().unwrap()[1..],
        [Cause::Unloaded, Cause::Restored]
    );
}

#[test]
fn on_dead_acts_for_what_died_meanwhile() {
    let (mut world, part) = without_cave();
    world.remove_entity(rat(&world));
    let newcomer = world.spawn(FriendComponent::default());
    assert_eq!(rat(&world), newcomer);
    for mut world in copies(&world).into_iter().chain([world]) {
        world.instantiate(&part).unwrap();
        assert_eq!(get::<AimComponent>(&world, "Cave/Bat").at, None);
    }
}

#[test]
fn an_absent_entity_that_dies_is_left_out() {
    for (victim, left) in [("Cave/Bat", 6), ("Hill", 2)] {
        let (mut world, part) = without_cave();
        assert!(world.remove_entity(id(&world, victim)));
        assert_eq!(get::<AimComponent>(&world, "Hero").at, None);
        assert_eq!(world.awaited_parts().len(), usize::from(victim != "Hill"));
        for mut world in copies(&world).into_iter().chain([world]) {
            world.instantiate(&part).unwrap();
            assert_eq!((world.len(), world.find("Cave/Bat")), (left, None));
        }
    }
}

#[test]
fn a_part_returns_once_and_only_where_it_is_awaited() {
    let (mut world, part) = without_cave();
    assert_says(&world.restore_scene(&part).unwrap_err(), "part of a world");
    world.instantiate(&part).unwrap();
    let again = world.stream_out([id(&world, "Cave")]).unwrap();
    assert_ne!(again.name(), part.name());
    for world in [&mut world, &mut load(VALLEY), &mut World::new()] {
        let before = world.to_json().unwrap();
        assert_says(
            &world.instantiate(&part).unwrap_err(),
            "not waiting for this part",
        );
        assert_eq!(world.to_json().unwrap(), before);
    }
    SceneLoader::new()
        .prefix("copy/")
        .instantiate(&again, &mut world)
        .unwrap();
    assert_eq!(
        world.parent(id(&world, "copy/Cave/Bat")),
        world.find("copy/Cave")
    );
    assert!(world.is_absent(id(&world, "Cave")));
}

#[test]
fn a_part_with_a_mistake_changes_nothing_and_is_still_awaited() {
    let (mut world, part) = without_cave();
    let (text, before) = (part.to_json().unwrap(), world.to_bytes().unwrap());
    for (from, to, cause) in [
        (
            r#""current": 3"#,
            r#""current": "x""#,
            "Cave/Bat.Health.current",
        ),
        (
            r#""Cave/Bat": {"#,
            r#""Cave/Owl": {"#,
            r#"lost its entity "Cave/Bat""#,
        ),
        (r#""members": ["#, r#""members": ["Owl","#, "other entities"),
    ] {
        assert_says(
            &world
                .instantiate(&parse(&text.replace(from, to)))
                .unwrap_err(),
            cause,
        );
        assert_eq!(world.to_bytes().unwrap(), before);
    }
    world.instantiate(&part).unwrap();
}

#[test]
fn a_listener_may_destroy_what_is_returning() {
    let (mut world, part) = without_cave();
    let cave = id(&world, "Cave");
    world.on(move |_: &ecs_scene::SceneLoaderEvents, ctx| ctx.remove_entity(cave));
    world.instantiate(&part).unwrap();
    assert_eq!((world.len(), world.find("Cave/Bat")), (5, None));
}

#[test]
fn a_level_keeps_its_entities_while_they_are_away() {
    let level = |health: i32| {
        parse(&format!(
            r#"{{ "entities": {{ "orc": {{ "unnamed": true, "components": {{ "Health": {{ "current": {health} }} }} }} }} }}"#
        ))
    };
    let mut world = World::new();
    let mut instance = world.instantiate(&level(1)).unwrap();
    let part = world.stream_out(world.entities()).unwrap();
    assert_says(
        &world.reload(&mut instance, &level(3)).unwrap_err(),
        "streamed it out",
    );
    world.restore_scene(&binary(&world)).unwrap();
    let orc = world.instantiate(&part).unwrap().entities()[0];
    world.reload(&mut instance, &level(3)).unwrap();
    assert_eq!(world.get::<HealthComponent>(orc).unwrap().current, 3);
    world.stream_out([orc]).unwrap();
    world.unload(&instance);
    assert!(!world.is_absent(orc) && world.awaited_parts().is_empty());
}

#[test]
fn only_a_save_has_absent_entities_and_only_the_living_leave() {
    let (mut world, _) = without_cave();
    assert_says(
        &world
            .instantiate(&parse(
                r#"{ "formatVersion": 3, "entities": { "A": { "absent": true } } }"#,
            ))
            .unwrap_err(),
        "only a save",
    );
    let before = world.to_json().unwrap();
    assert!(
        world
            .stream_out([id(&world, "Hero"), id(&world, "Cave")])
            .is_err()
    );
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn rounds_of_streaming_take_no_more_memory() {
    let mut world = load(VALLEY);
    let mut rounds = |count| {
        allocation_counter::measure(|| {
            for _ in 0..count {
                let part = world.stream_out([id(&world, "Cave")]).unwrap();
                world.instantiate(&part).unwrap();
            }
        })
    };
    rounds(50);
    assert!(rounds(1000).bytes_current < 30_000);
}

#[test]
fn a_hook_that_panics_loses_nothing() {
    #[derive(Component)]
    struct TrapComponent;
    impl Lifecycle for TrapComponent {
        fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
            assert_ne!(ctx.cause(), Cause::Unloaded);
        }
    }

    let mut world = load(VALLEY);
    world.add(id(&world, "Cave/Bat"), TrapComponent).unwrap();
    let (before, cave) = (entities(&world), id(&world, "Cave"));
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.stream_out([cave])))
            .is_err()
    );
    assert_eq!(entities(&world), before);
}

#[derive(Event)]
struct Poke {
    entity: Entity,
}

/// It keeps a child, and counts the pokes of its owner.
#[derive(Component, Default)]
struct KeeperComponent {
    pet: Entity,
}

impl Lifecycle for KeeperComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        if ctx.cause() != Cause::Restored {
            self.pet = ctx.spawn(HealthComponent { current: 7 });
            ctx.set_parent(self.pet, ctx.owner());
        }
        ctx.on_entity(ctx.owner(), |_: &Poke, ctx| {
            *ctx.resource_mut::<u32>().unwrap() += 1
        });
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.remove_entity(self.pet);
    }
}

#[test]
fn what_a_hook_removes_as_it_leaves_comes_back_and_each_listener_hears_once() {
    let mut world = World::new();
    world.insert_resource(0_u32);
    let entity = world.spawn(KeeperComponent::default());
    world.on_entity(entity, |_: &Poke, ctx| {
        *ctx.resource_mut::<u32>().unwrap() += 10
    });
    let part = world.stream_out([entity]).unwrap();
    world.instantiate(&part).unwrap();
    let pet = world.get::<KeeperComponent>(entity).unwrap().pet;
    assert_eq!(
        world.get::<HealthComponent>(pet),
        Some(&HealthComponent { current: 7 })
    );
    world.emit(Poke { entity });
    assert_eq!(world.resource::<u32>(), Some(&11));

    world.stream_out([entity]).unwrap();
    assert!(world.remove_entity(entity));
    world.emit(Poke { entity });
    assert_eq!(world.resource::<u32>(), Some(&11));
}

#[test]
fn a_reload_adds_a_child_to_an_absent_entity() {
    let level = |more: &str| {
        parse(&format!(
            r#"{{ "formatVersion": 2, "entities": {{ "Cave": {{}} {more} }} }}"#
        ))
    };
    let mut world = World::new();
    let mut instance = world.instantiate(&level("")).unwrap();
    let part = world.stream_out(world.find("Cave")).unwrap();
    world
        .reload(&mut instance, &level(r#", "Bat": { "parent": "Cave" }"#))
        .unwrap();
    world.instantiate(&part).unwrap();
    assert!(instance.warnings().is_empty());
    assert_eq!(world.parent(id(&world, "Bat")), world.find("Cave"));
}

#[test]
fn an_entity_is_not_taken_without_its_absent_descendants() {
    let (mut world, part) = without_cave();
    assert_says(
        &world.take_entity(id(&world, "Hill")).err().unwrap(),
        "streamed out",
    );
    world.instantiate(&part).unwrap();
    assert_eq!(entities(&world), entities(&load(VALLEY)));
}
