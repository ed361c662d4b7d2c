//! A rollback, with hooks and watches.

use crate::support::*;

#[derive(Data, Clone, Default)]
struct Channel {
    #[data(skip)]
    handle: u32,
}

/// It has one handle in a field of its own, and one further inside.
#[derive(Component, Clone, Default)]
struct SoundComponent {
    volume: u8,
    #[component(skip)]
    handle: u32,
    echo: Channel,
}

impl Lifecycle for SoundComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let device = ctx.resource_mut::<Device>().unwrap();
        (self.handle, self.echo.handle) = (device.open(), device.open());
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        let device = ctx.resource_mut::<Device>().unwrap();
        device.close(self.handle);
        device.close(self.echo.handle);
    }
}

fn open(world: &World) -> &[u32] {
    &world.resource::<Device>().unwrap().open
}

#[test]
fn an_unload_after_an_undone_load_leaves_the_entity_with_the_reused_handle() {
    let mut world = World::new();
    let before = world.snapshot().unwrap();
    let instance = world
        .instantiate(&level(r#""entities": { "Orc": {} }"#))
        .unwrap();
    world.rollback(&before).unwrap();
    let hero = world.create_entity("Hero").unwrap().id();
    world.unload(&instance);
    assert!(world.is_alive(hero) && instance.entities() == [hero]);
}

#[test]
fn each_outside_handle_is_closed_once_through_any_undos() {
    let mut world = empty();
    let horn = world.spawn(SoundComponent::default());
    let first = world.snapshot().unwrap();
    world.get_mut::<SoundComponent>(horn).unwrap().volume = 3;
    let second = world.snapshot().unwrap();
    world.remove_entity(horn);
    world.rollback(&second).unwrap();
    let third = world.snapshot().unwrap();
    for (snapshot, volume) in [
        (&first, 0),
        (&first, 0),
        (&third, 3),
        (&second, 3),
        (&third, 3),
    ] {
        world.rollback(snapshot).unwrap();
        let sound = world.get::<SoundComponent>(horn).unwrap();
        assert_eq!(
            (open(&world), sound.volume),
            (&[sound.handle, sound.echo.handle][..], volume)
        );
    }
    world.remove_entity(horn);
    assert!(open(&world).is_empty());
}

#[test]
fn a_component_that_was_replaced_since_the_snapshot_runs_both_hooks() {
    let mut world = empty();
    let horn = world.spawn(SoundComponent::default());
    let before = world.snapshot().unwrap();
    world.add(horn, SoundComponent::default()).unwrap();
    world.rollback(&before).unwrap();
    assert_eq!(open(&world), [5, 6]);
}

#[test]
fn a_watch_tells_an_entity_from_another_with_its_handle() {
    let health = |current| HealthComponent { current, max: 0 };
    let mut world = World::new();
    let mut watch = world.watch(Filter::new().tracking::<HealthComponent>());
    let before = world.snapshot().unwrap();
    let first = world.spawn(health(1));
    let with_first = world.snapshot().unwrap();
    watch.poll(&mut world);

    world.rollback(&before).unwrap();
    assert_eq!(world.spawn(health(2)), first);
    let changes = watch.poll(&mut world);
    assert_eq!(
        [changes.removed(), changes.added(), changes.changed()],
        [&[first][..], &[first], &[]]
    );
    assert_eq!(world.last::<HealthComponent>(first), Some(&health(1)));

    world.rollback(&with_first).unwrap();
    let changes = watch.poll(&mut world);
    assert_eq!([changes.removed(), changes.added()], [[first]; 2]);

    world.rollback(&before).unwrap();
    world.rollback(&with_first).unwrap();
    assert!(watch.poll(&mut world).removed().is_empty());
}

#[test]
fn a_difference_is_found_whenever_the_checksums_differ() {
    let build = |names: [&str; 2]| {
        let mut world = World::new();
        names
            .into_iter()
            .for_each(|name| _ = world.create_entity(name));
        world
    };
    let (mut world, mut other) = (build(["A", "B"]), build(["B", "A"]));
    assert_ne!(world.checksum().unwrap(), other.checksum().unwrap());
    let before = world.snapshot().unwrap();
    assert_eq!(
        before.diff(&other.snapshot().unwrap())[0].to_string(),
        r#"entities: ["A","B"] -> ["B","A"]"#
    );
    world.remove_entity(id(&world, "A"));
    world.create_entity("A").unwrap();
    assert_eq!(before.diff(&world.snapshot().unwrap()).len(), 1);
}

#[test]
fn a_reference_by_name_is_read_as_the_entity_that_was_written() {
    let mut world = World::new();
    let unnamed = world.spawn(());
    let named = ["#0v0", "\u{1}#0v0", ""].map(|name| world.create_entity(name).unwrap().id());
    for target in [unnamed].into_iter().chain(named) {
        let (from, to) = (
            world.spawn(AimComponent { at: Some(target) }),
            world.spawn(()),
        );
        world
            .add_named(to, "Aim", &world.get_named(from, "Aim").unwrap().unwrap())
            .unwrap();
        assert_eq!(world.get::<AimComponent>(to).unwrap().at, Some(target));
    }
}
