//! A destructor is user code too: if it panics, the operation completes and the world is sound.

use ecs_scene::prelude::*;

use crate::support::*;

/// Panics when it is dropped, unless another panic is under way.
struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        assert!(std::thread::panicking(), "boom");
    }
}

#[derive(Component)]
#[component(transient)]
struct ParcelComponent(u32, Option<Bomb>);

#[derive(Event)]
#[event(transient)]
struct Mailed(Bomb);

fn add_parcel(ctx: &mut WorldContext, name: &str, number: u32, bomb: Option<Bomb>) {
    let parcel = EntityBuilder::named(name).add(ParcelComponent(number, bomb));
    ctx.add_entity(parcel.add(at(number as f32))).unwrap();
}

#[test]
fn later_spawns_get_their_own_values_after_dropping_a_queued_one_has_panicked() {
    let mut world = World::new();
    world.spawn(());
    world.once(|_: &EntityDestroyed, ctx| {
        ctx.spawn(ParcelComponent(1, Some(Bomb)));
        add_parcel(ctx, "Second", 2, None);
        add_parcel(ctx, "Third", 3, Some(Bomb));
    });
    assert_eq!(panic_message(|| world.clear()), "boom");
    assert!(world.is_empty());

    world.on(|ping: &Ping, ctx| add_parcel(ctx, &format!("P{}", ping.0), ping.0, None));
    for number in 4..7 {
        world.emit(Ping(number));
        let parcel = world.find(&format!("P{number}")).unwrap();
        assert_eq!(world.get::<ParcelComponent>(parcel).unwrap().0, number);
    }
    assert_eq!((world.len(), world.find("Second")), (3, None));
    let save = Scene::parse(world.to_json().unwrap()).unwrap();
    assert_eq!(
        World::new().restore_scene(&save).unwrap().entities().len(),
        3
    );
}

#[test]
fn a_destroy_completes_though_dropping_a_listener_panics() {
    let (mut world, log) = logged_world();
    let listens = on_attach(|ctx| {
        for _ in 0..2 {
            let bomb = Bomb;
            ctx.listen(move |_, _: &Ping, ctx| {
                let _held = &bomb;
                note(ctx, "heard");
            });
        }
    });
    let doomed = world.spawn((axe(1), listens));
    let bomb = Bomb;
    world.on_entity(doomed, move |_: &HealthEvents, _| _ = &bomb);
    trace(&mut world, "world.entity.removed");
    log.take();

    assert_eq!(panic_message(|| world.remove_entity(doomed)), "boom");
    world.emit(Ping(0));
    assert_eq!(
        log.take(),
        ["detach axe1 Destroyed", "world.entity.removed"]
    );
    assert!(world.is_empty());
}

#[test]
fn a_listener_that_ends_itself_and_panics_as_it_goes_keeps_the_event_from_no_other() {
    let (mut world, log) = logged_world();
    let bomb = Bomb;
    let own = world.on(move |_: &Ping, ctx| {
        let _held = &bomb;
        ctx.off(*ctx.resource::<Subscription>().unwrap());
    });
    world.insert_resource(own);
    world.on(|_: &Ping, ctx| note(ctx, "second"));
    assert_eq!(panic_message(|| world.emit(Ping(0))), "boom");
    assert_eq!(log.take(), ["second"]);
}

#[test]
fn what_was_queued_for_an_event_whose_destructor_panics_does_not_run_later() {
    let mut world = World::new();
    world.on(|_: &Mailed, ctx| _ = ctx.spawn(()));
    assert_eq!(panic_message(|| world.emit(Mailed(Bomb))), "boom");
    world.spawn(());
    assert_eq!(world.len(), 1);
}

#[test]
fn a_bundle_that_repeats_a_type_is_whole_though_the_earlier_value_panics() {
    let mut world = World::new();
    let bundle = (
        ParcelComponent(1, Some(Bomb)),
        ParcelComponent(2, None),
        at(3.0),
    );
    assert_eq!(panic_message(|| world.spawn(bundle)), "boom");
    let rows = world.query::<(&ParcelComponent, &PositionComponent)>();
    let rows: Vec<_> = rows.map(|(parcel, place)| (parcel.0, place.x)).collect();
    assert_eq!(rows, [(2, 3.0)]);
}
