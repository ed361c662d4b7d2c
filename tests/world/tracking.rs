//! Watches that report what really changed.

use std::sync::atomic::{AtomicUsize, Ordering};

use ecs_scene::prelude::*;

use crate::support::*;

fn tracked(world: &mut World) -> Watch {
    let mut watch = world.watch(Filter::new().tracking::<HealthComponent>());
    watch.poll(world);
    watch
}

fn set(world: &mut World, entity: Entity, current: i32) {
    world.get_mut::<HealthComponent>(entity).unwrap().current = current;
}

/// Each changed entity with its earlier health.
fn poll(watch: &mut Watch, world: &mut World) -> Vec<(Entity, i32)> {
    let changes = watch.poll(world);
    let before = |entity| changes.previous::<HealthComponent>(entity).unwrap().current;
    changes
        .changed()
        .iter()
        .map(|&entity| (entity, before(entity)))
        .collect()
}

#[test]
fn of_all_that_was_lent_only_what_changed_is_reported() {
    const CHOSEN: [usize; 3] = [7, 50_000, 99_999];
    fn hurt(health: &mut HealthComponent) {
        if CHOSEN.contains(&(health.max as usize)) {
            health.current -= 1;
        }
    }
    let writes: &[fn(&mut World, &[Entity])] = &[
        |world, _| world.query_mut::<&mut HealthComponent>().for_each(hurt),
        |world, _| {
            world
                .query_mut::<&mut HealthComponent>()
                .chunks()
                .flatten()
                .for_each(hurt)
        },
        |world, _| {
            world
                .each::<Option<&mut HealthComponent>>(|health, _| health.into_iter().for_each(hurt))
        },
        #[cfg(feature = "rayon")]
        |world, _| {
            world
                .query_mut::<&mut HealthComponent>()
                .par_iter()
                .for_each(hurt)
        },
        |world, all| {
            all.iter()
                .for_each(|&one| hurt(world.get_mut::<HealthComponent>(one).unwrap()))
        },
        |world, all| {
            let mut health = world.fields_mut::<HealthComponent>();
            all.iter().for_each(|&one| hurt(&mut health[one]));
        },
        |world, all| {
            CHOSEN.iter().for_each(|&nth| {
                hurt(
                    world
                        .query_one_mut::<&mut HealthComponent>(all[nth])
                        .unwrap(),
                )
            })
        },
        |world, all| {
            CHOSEN.iter().for_each(|&nth| {
                world
                    .set_named(all[nth], "Health", r#"{"current": 1}"#)
                    .unwrap()
            })
        },
        |world, all| {
            CHOSEN
                .iter()
                .for_each(|&nth| world.add(all[nth], health(2)).unwrap())
        },
        |world, all| {
            let chosen = CHOSEN.map(|nth| all[nth]);
            world.spawn(on_attach(move |ctx| {
                chosen
                    .iter()
                    .for_each(|&one| ctx.get_mut::<HealthComponent>(one).unwrap().current = 3);
            }));
        },
    ];
    let mut world = World::new();
    let all = world.spawn_batch((0..100_000).map(|max| HealthComponent { current: 100, max }));
    let mut watch = tracked(&mut world);
    for write in writes {
        let before = CHOSEN.map(|nth| {
            (
                all[nth],
                world.get::<HealthComponent>(all[nth]).unwrap().current,
            )
        });
        write(&mut world, &all);
        assert_eq!(poll(&mut watch, &mut world), before);
    }
}

#[test]
fn a_reload_is_a_change() {
    let level = |hp| {
        Scene::parse(format!(
            r#"{{"entities": {{"Orc": {{"components": {{"Health": {{"current": {hp}}}}}}}}}}}"#
        ))
        .unwrap()
    };
    let mut world = World::new();
    let mut instance = world.instantiate(&level(5)).unwrap();
    let mut watch = tracked(&mut world);
    world.reload(&mut instance, &level(6)).unwrap();
    assert_eq!(poll(&mut watch, &mut world), [(instance.entities()[0], 5)]);
}

#[test]
fn two_watches_at_different_paces_each_get_their_own_earlier_value() {
    let mut world = World::new();
    let [orc, elf] = [1, 1].map(|current| world.spawn(health(current)));
    let [mut quick, mut slow, dropped] = [(); 3].map(|()| tracked(&mut world));
    drop(dropped);
    set(&mut world, elf, 2);
    set(&mut world, orc, 2);
    assert_eq!(poll(&mut quick, &mut world), [(orc, 1), (elf, 1)]);
    set(&mut world, orc, 3);
    set(&mut world, elf, 1);
    assert_eq!(poll(&mut quick, &mut world), [(orc, 2), (elf, 2)]);
    assert_eq!(poll(&mut slow, &mut world), [(orc, 1)]);
    assert_eq!(poll(&mut slow, &mut world), []);
}

#[test]
fn an_entity_is_added_removed_or_changed_and_never_two_of_those() {
    let mut world = World::new();
    let [dying, leaving, returning, moved] =
        [1, 2, 3, 4].map(|current| world.spawn(health(current)));
    let mut watch = tracked(&mut world);
    for entity in [dying, leaving, moved] {
        set(&mut world, entity, 0);
    }
    world.remove_entity(dying);
    world.set_active(leaving, false);
    world.remove::<HealthComponent>(returning);
    world.add(returning, health(9)).unwrap();
    let new = world.spawn(health(5));
    set(&mut world, new, 6);
    let changes = watch.poll(&mut world);
    assert_eq!(
        (changes.added(), changes.removed()),
        (&[new][..], &[dying, leaving][..])
    );
    assert_eq!(changes.changed(), [returning, moved]);
    assert_eq!(changes.previous::<HealthComponent>(new), None);

    set(&mut world, leaving, 7);
    world.set_active(leaving, true);
    set(&mut world, new, 8);
    assert_eq!(poll(&mut watch, &mut world), [(new, 6)]);
}

#[test]
fn a_watch_tracks_several_types_and_columns_components() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(columns)]
    struct EmberComponent {
        heat: u8,
        note: String,
    }
    let ember = |heat| EmberComponent {
        heat,
        note: "hot".into(),
    };
    let mut world = World::new();
    let [first, second] = [1, 2].map(|heat| world.spawn((ember(heat), health(1))));
    let mut watch = world.watch(
        Filter::new()
            .tracking::<EmberComponent>()
            .tracking::<HealthComponent>(),
    );
    watch.poll(&mut world);
    world.fields_mut::<EmberComponent>().heat[first] = 9;
    set(&mut world, first, 2);
    set(&mut world, second, 2);
    let changes = watch.poll(&mut world);
    assert_eq!(changes.changed(), [first, second]);
    assert_eq!(changes.previous(first), Some(&ember(1)));
    assert_eq!(changes.previous::<EmberComponent>(second), None);
    assert_eq!(*world.get::<EmberComponent>(second).unwrap().heat, 2);
}

static COMPARISONS: AtomicUsize = AtomicUsize::new(0);

/// Counts comparisons, and panics at one with 13.
#[derive(Component, Clone)]
struct FussyComponent(u32);

impl PartialEq for FussyComponent {
    fn eq(&self, other: &Self) -> bool {
        assert_ne!(other.0, 13);
        COMPARISONS.fetch_add(1, Ordering::Relaxed);
        self.0 == other.0
    }
}

#[test]
fn a_poll_looks_only_at_what_was_lent_and_a_panic_loses_nothing() {
    let mut world = World::new();
    let all = world.spawn_batch((0..1000).map(|_| FussyComponent(0)));
    let mut watch = world.watch(Filter::new().tracking::<FussyComponent>());
    watch.poll(&mut world);
    world.get_mut::<FussyComponent>(all[5]).unwrap().0 = 1;
    world.query_one_mut::<&mut FussyComponent>(all[6]);
    assert_eq!(world.query::<&FussyComponent>().count(), 1000);
    assert_eq!(watch.poll(&mut world).changed(), [all[5]]);
    assert_eq!(COMPARISONS.load(Ordering::Relaxed), 2);

    world.get_mut::<FussyComponent>(all[1]).unwrap().0 = 1;
    world.get_mut::<FussyComponent>(all[2]).unwrap().0 = 13;
    let new = world.spawn(FussyComponent(0));
    panic_message(|| watch.poll(&mut world));
    world.get_mut::<FussyComponent>(all[2]).unwrap().0 = 2;
    let changes = watch.poll(&mut world);
    assert_eq!(
        (changes.changed(), changes.added()),
        (&all[1..3], &[new][..])
    );
}
