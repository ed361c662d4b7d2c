//! `#[component(sparse)]`. The model tests cover its hooks, events, watches and rollbacks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_scene::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::assert_mentions;

#[derive(Component, Clone, Default, PartialEq, Debug)]
struct MassComponent(u32);

#[derive(Component)]
struct HeavyTag;

#[derive(Component, Clone, Default, PartialEq, Debug)]
#[component(sparse)]
struct BurningComponent(u32);

#[derive(Component)]
#[component(sparse)]
struct WetTag;

#[derive(Component, Clone, Default)]
#[component(sparse)]
struct ChasingComponent {
    #[component(on_dead = remove)]
    prey: Entity,
}

#[derive(Query)]
struct Fire<'a> {
    entity: Entity,
    burning: &'a mut BurningComponent,
}

type Burning = BurningComponent;
type Mass = MassComponent;

/// Each burning entity's number is its slot's, so that a value in the wrong place shows.
fn burning(entity: Entity) -> Burning {
    BurningComponent(entity.to_bits() as u32)
}

/// Among many bystanders, a query walks the sets and not the tables.
fn shuffled_world(steps: &[(u8, usize)], bystanders: u32) -> World {
    let mut world = World::new();
    world.spawn_batch((0..bystanders).map(MassComponent));
    let mut all = world.spawn_batch((0..3).map(MassComponent));
    for &(action, nth) in steps {
        let entity = all[nth % all.len()];
        match action {
            0 => all.push(world.spawn(MassComponent(1))),
            1 => all.push(world.spawn(WetTag)),
            2..6 => _ = world.add(entity, burning(entity)),
            6 => _ = world.remove::<Burning>(entity),
            7 => _ = world.add(entity, HeavyTag),
            8 => _ = world.add(entity, WetTag),
            9 => _ = world.set_active(entity, nth % 2 == 0),
            10 => _ = world.remove_entity(entity),
            _ => _ = world.query_mut::<&mut Burning>().count(),
        }
    }
    world
}

fn kept(world: &World, keep: impl Fn(Entity) -> bool) -> Vec<Entity> {
    world.query::<Entity>().filter(|&it| keep(it)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_kind_of_query_agrees_with_asking_each_entity(steps in vec((0..12_u8, 0..40_usize), 0..80), is_crowded: bool) {
        let mut world = shuffled_world(&steps, if is_crowded { 250 } else { 0 });
        let lit = kept(&world, |it| world.has::<Burning>(it));
        let values: Vec<_> = lit.iter().map(|&it| (it, burning(it))).collect();
        let read = |world: &World| world.query::<(Entity, &Burning)>().map(|(it, b)| (it, b.clone())).collect::<Vec<_>>();
        prop_assert_eq!(&read(&world), &values);
        prop_assert_eq!(world.query::<&Burning>().skip(1).len(), lit.len().saturating_sub(1));

        let mut seen = Vec::new();
        match steps.len() % 4 {
            0 => seen.extend(world.query_mut::<(Entity, &mut Burning)>().map(|(it, b)| (it, b.clone()))),
            1 => world.each::<(Entity, &mut Burning)>(|(it, b), _| seen.push((it, b.clone()))),
            2 => world.run(|mut fires: View<Fire>| seen.extend(fires.iter_mut().map(|it| (it.entity, it.burning.clone())))).unwrap(),
            _ => seen.extend(world.query_mut::<(Entity, Option<&mut Burning>)>().filter_map(|(it, b)| Some((it, b?.clone())))),
        }
        prop_assert_eq!((&seen, &read(&world)), (&values, &values));

        let dry_or_heavy = kept(&world, |it| world.has::<HeavyTag>(it) || !world.has::<WetTag>(it));
        let found = world.query::<(Entity, Or<(With<HeavyTag>, Without<WetTag>)>)>();
        prop_assert_eq!(found.map(|it| it.0).collect::<Vec<_>>(), dry_or_heavy);
        let lit_or_wet = kept(&world, |it| world.has::<Burning>(it) || world.has::<WetTag>(it));
        let found = world.query::<(Entity, Or<(With<Burning>, With<WetTag>)>)>();
        prop_assert_eq!(found.map(|it| it.0).collect::<Vec<_>>(), lit_or_wet);
        let wet_or_heavy = kept(&world, |it| world.has::<HeavyTag>(it) || world.has::<WetTag>(it));
        let found = world.query_mut::<(Entity, Option<&mut Mass>, Or<(With<HeavyTag>, With<WetTag>)>)>();
        prop_assert_eq!(found.map(|it| it.0).collect::<Vec<_>>(), wet_or_heavy);
        let steaming = kept(&world, |it| world.has::<Burning>(it) && world.has::<WetTag>(it));
        prop_assert_eq!(world.query::<Entity>().with::<Burning>().with::<WetTag>().collect::<Vec<_>>(), steaming);
        let fuel = kept(&world, |it| world.has::<Burning>(it) && world.has::<Mass>(it));
        let both = world.query_mut::<(Entity, Option<(&mut Mass, &mut Burning)>)>();
        prop_assert_eq!(both.filter_map(|(it, both)| both.map(|_| it)).collect::<Vec<_>>(), fuel);

        for entity in world.entities() {
            let expected = world.has::<Burning>(entity).then(|| burning(entity));
            prop_assert_eq!(world.query_one_mut::<&mut Burning>(entity).cloned(), expected.clone());
            prop_assert_eq!(world.fields_mut::<Burning>().get_mut(entity).cloned(), expected.clone());
            let viewed = world.run(|mut view: View<&mut Burning>| view.get_disjoint_mut([entity]).map(|[it]| it.clone()));
            prop_assert_eq!(viewed.unwrap(), expected);
        }
    }
}

#[test]
fn adding_and_removing_moves_no_other_value() {
    let mut world = World::new();
    let all = world.spawn_batch((0..4).map(MassComponent));
    world.add(all[0], BurningComponent(1)).unwrap();
    world.add(all[1], BurningComponent(2)).unwrap();
    assert_eq!(world.remove(all[0]), Some(BurningComponent(1)));
    let chunks: Vec<_> = world.query::<(Entity, &Mass)>().chunks().collect();
    assert_eq!(chunks.iter().map(|it| it.0).collect::<Vec<_>>(), [all]);
}

#[test]
fn a_batch_keeps_each_value_with_its_entity() {
    let mut world = World::new();
    world.spawn(MassComponent(9));
    for count in 0..7 {
        let all = world.spawn_batch((0..count).map(|n| (BurningComponent(n), MassComponent(n))));
        for (entity, n) in all.into_iter().zip(0..) {
            let values = (
                world.get::<Burning>(entity).unwrap().0,
                world.get::<Mass>(entity).unwrap().0,
            );
            assert_eq!(values, (n, n));
        }
    }
    let twice = world.spawn((BurningComponent(1), BurningComponent(2), WetTag, HeavyTag));
    assert_eq!(world.get::<Burning>(twice), Some(&BurningComponent(2)));
    let names: Vec<_> = world
        .entity(twice)
        .unwrap()
        .components()
        .iter()
        .map(|it| it.name())
        .collect();
    assert_eq!(names, ["Burning", "HeavyTag", "WetTag"]);
    assert_eq!(
        (
            world.len(),
            world.entities().len(),
            world.query::<&Mass>().chunks().count()
        ),
        (23, 23, 1)
    );
}

#[test]
fn scenes_prefabs_copies_and_saves_hold_it() {
    let scene = r#"{ "formatVersion": 2,
        "prefabs": { "Torch": { "components": { "Mass": 1, "Burning": 1 }, "children": {
            "A": { "components": { "Mass": 2 } },
            "B": { "components": { "Mass": 3, "Burning": 3 } },
            "C": { "components": { "Mass": 4 } },
            "D": { "components": { "Mass": 5, "Burning": 5 } } } } },
        "entities": { "Log": { "components": { "Mass": 7, "Burning": 7 } }, "Rock": { "components": { "Mass": 8 } } } }"#;
    let mut world = World::new();
    world.instantiate(&Scene::parse(scene).unwrap()).unwrap();
    let torch = world.spawn_prefab("Torch").unwrap();
    let copy = world.duplicate(torch).unwrap();
    let values = |world: &World, it| {
        (
            world.get::<Mass>(it).unwrap().0,
            world.get::<Burning>(it).map(|it| it.0),
        )
    };
    for root in [torch, copy] {
        let found: Vec<_> = [root]
            .into_iter()
            .chain(world.children(root))
            .map(|it| values(&world, it))
            .collect();
        assert_eq!(
            found,
            [
                (1, Some(1)),
                (2, None),
                (3, Some(3)),
                (4, None),
                (5, Some(5))
            ]
        );
    }

    let (save, mut other) = (world.to_json().unwrap(), World::new());
    other.restore_scene(&Scene::parse(&save).unwrap()).unwrap();
    assert_eq!(values(&other, other.find("Log").unwrap()), (7, Some(7)));
    assert_eq!(
        (other.query::<&Burning>().count(), other.to_json().unwrap()),
        (7, save)
    );
}

#[test]
fn tracking_and_rollbacks_follow_writes_through_a_sort() {
    let mut world = World::new();
    let all = world.spawn_batch((0..4).map(MassComponent));
    for &entity in all.iter().rev() {
        world.add(entity, BurningComponent(1)).unwrap();
    }
    let mut watch = world.watch(Filter::new().tracking::<Burning>());
    watch.poll(&mut world);
    let (snapshot, before) = (world.snapshot().unwrap(), world.to_json().unwrap());

    world.query_mut::<&mut Burning>().nth(1).unwrap().0 = 5;
    assert_eq!(watch.poll(&mut world).changed(), [all[1]]);
    world.query_one_mut::<&mut Burning>(all[3]).unwrap().0 = 6;
    assert_eq!(watch.poll(&mut world).changed(), [all[3]]);
    world.rollback(&snapshot).unwrap();
    assert_eq!(watch.poll(&mut world).changed(), [all[1], all[3]]);
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn its_references_are_followed() {
    let mut world = World::new();
    let prey = world.spawn(());
    let wolf = world.spawn((MassComponent(1), ChasingComponent { prey }));
    assert_eq!(world.referrers::<ChasingComponent>(prey), [wolf]);
    world.remove_entity(prey);
    assert!(world.has::<Mass>(wolf) && !world.has::<ChasingComponent>(wolf));
}

#[test]
fn views_that_it_cannot_keep_apart_are_told_why() {
    let message = |run: &dyn Fn(&mut World)| {
        let panic = catch_unwind(AssertUnwindSafe(|| run(&mut World::new()))).unwrap_err();
        *panic.downcast::<String>().unwrap()
    };
    let by_filter = message(&|world| {
        _ = world.run(|_: View<(&mut Mass, With<WetTag>)>, _: View<(&Mass, Without<WetTag>)>| {});
    });
    assert_mentions(
        &by_filter,
        &[
            "MassComponent",
            "a sparse component cannot keep views apart",
        ],
    );
    let by_value = message(&|world| {
        _ = world.run(|_: View<(&mut Burning, With<Mass>)>, _: View<(&Burning, Without<Mass>)>| {});
    });
    assert_mentions(&by_value, &["the sparse BurningComponent", "take one view"]);
}

#[cfg(feature = "rayon")]
#[test]
fn threads_walk_it_in_the_serial_order() {
    let mut world = shuffled_world(&[(2, 2), (2, 0), (7, 0), (2, 1)], 0);
    let serial: Vec<_> = world.query::<&Burning>().cloned().collect();
    let parallel: Vec<_> = world
        .query_mut::<&mut Burning>()
        .par_iter()
        .map(|it| it.clone())
        .collect();
    assert_eq!((serial.len(), serial), (3, parallel));
}
