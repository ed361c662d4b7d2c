//! The descendants of an inactive entity match no query.

use std::sync::{Arc, Mutex};

use ecs_scene::prelude::*;
use proptest::prelude::*;

use crate::support::*;

#[derive(Component, Clone, Default)]
#[component(sparse)]
struct ArmedComponent;

const TRAP: &str = r#""Trap": { "active": false, "children": {
    "Hitbox": { "components": { "Walk": {}, "Armed": {} }, "children": { "Spike": { "components": { "Walk": {} } } } },
    "Decoy": { "active": false, "children": { "Bait": { "components": { "Walk": {} } } } } } }"#;

fn walkers(world: &World) -> Vec<&str> {
    let all = world.matching(&Filter::new().with::<WalkComponent>());
    assert_eq!(world.query::<&WalkComponent>().count(), all.len());
    all.into_iter()
        .map(|it| world.name(it).unwrap_or("?"))
        .collect()
}

/// What signals have said: `true` for an entity that has entered.
fn crossings(world: &mut World) -> Arc<Mutex<Vec<(Entity, bool)>>> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let (enter, exit) = (log.clone(), log.clone());
    world.on_enter(Filter::new(), move |it, _| {
        enter.lock().unwrap().push((it, true))
    });
    world.on_exit(Filter::new(), move |it, _| {
        exit.lock().unwrap().push((it, false))
    });
    log
}

#[test]
fn descendants_leave_the_queries_and_keep_their_own_flags() {
    let mut world = clean("", TRAP);
    let [trap, hitbox] = ["Trap", "Trap/Hitbox"].map(|it| id(&world, it));
    assert!(walkers(&world).is_empty());
    assert_eq!(world.query::<&ArmedComponent>().count(), 0);
    assert!(world.is_active(hitbox) && !world.is_active_in_hierarchy(hitbox));
    assert_eq!(world.to_json().unwrap().matches("\"active\"").count(), 2);
    assert!(walkers(&restored(&world)).is_empty());

    world.set_active(trap, true);
    assert_eq!(walkers(&world), ["Trap/Hitbox", "Trap/Hitbox/Spike"]);
    assert_eq!(world.query::<&ArmedComponent>().count(), 1);
}

#[test]
fn spawns_and_duplicates_start_outside_the_queries() {
    let mut world = clean(TRAP, r#""One": { "prefab": "Trap" }"#);
    let log = crossings(&mut world);
    let spawned = world.spawn_prefab("Trap").unwrap();
    let copy = world.duplicate(id(&world, "One/Hitbox")).unwrap();
    assert!(walkers(&world).is_empty() && log.lock().unwrap().is_empty());
    world.set_active(spawned, true);
    world.remove_parent(copy);
    assert_eq!(walkers(&world).len(), 4);
}

#[test]
fn only_an_entitys_own_flag_has_events() {
    let mut world = clean("", TRAP);
    let [trap, hitbox] = ["Trap", "Trap/Hitbox"].map(|it| id(&world, it));
    world.insert_resource(Vec::<Entity>::new());
    world
        .on(|it: &EntityActivated, ctx| ctx.resource_mut::<Vec<Entity>>().unwrap().push(it.entity));
    assert!(world.set_active(hitbox, false));
    let before = world.snapshot().unwrap();
    assert!(world.set_active(hitbox, true) && !world.set_active(hitbox, true));
    let between = world.snapshot().unwrap();
    world.set_active(trap, true);
    world.rollback(&before).unwrap();
    world.rollback(&between).unwrap();
    assert_eq!(world.resource(), Some(&vec![hitbox, trap, hitbox]));
}

#[test]
fn a_reload_tells_signals_of_a_new_child_once() {
    let text = |active, child| {
        level(
            "",
            &format!(r#""A": {{ "active": {active}, "children": {{ {child} }} }}"#),
        )
    };
    for was_active in [false, true] {
        let (mut world, mut instance) = load(&text(was_active, ""));
        let log = crossings(&mut world);
        world
            .reload(&mut instance, &parse(&text(!was_active, r#""B": {}"#)))
            .unwrap();
        let [a, b] = ["A", "A/B"].map(|it| id(&world, it));
        let expected = if was_active {
            vec![(a, false)]
        } else {
            vec![(a, true), (b, true)]
        };
        assert_eq!(*log.lock().unwrap(), expected);
    }
}

#[test]
fn a_deep_chain_needs_no_stack() {
    let mut world = World::new();
    let chain = Vec::from_iter((0..100_000).map(|_| world.spawn(WalkComponent)));
    chain
        .windows(2)
        .for_each(|it| world.set_parent(it[1], it[0]).unwrap());
    world.set_active(chain[1], false);
    assert_eq!(world.query::<&WalkComponent>().count(), 1);
}

proptest! {
    #[test]
    fn queries_and_signals_follow_the_ancestors(steps in prop::collection::vec((0..9_u8, 0..8_usize, 0..8_usize), 0..60)) {
        let mut world = World::new();
        let log = crossings(&mut world);
        (0..8).for_each(|_| _ = world.spawn(WalkComponent));
        let (mut snapshot, mut heard) = (world.snapshot().unwrap(), std::collections::BTreeSet::new());
        for (step, a, b) in steps {
            let all = world.entities();
            let [a, b] = [a, b].map(|nth| all.get(nth * 5 % all.len().max(1)).copied().unwrap_or_default());
            match step {
                0 | 1 => {
                    let flag = !world.is_active(a);
                    world.set_active(a, flag);
                    prop_assert_eq!(world.is_active(a), flag && world.is_alive(a));
                }
                2 | 3 => {
                    let flags = Vec::from_iter(all.iter().map(|&it| world.is_active(it)));
                    _ = world.insert_child(a, 0, b);
                    prop_assert!(all.iter().map(|&it| world.is_active(it)).eq(flags));
                }
                4 => _ = world.remove_parent(a),
                5 if all.len() < 30 => _ = world.duplicate(a),
                6 => snapshot = world.snapshot().unwrap(),
                7 => world.rollback(&snapshot).unwrap(),
                _ => _ = world.remove_entity(a),
            }
            let is_seen = |it: &Entity| std::iter::successors(Some(*it), |&it| world.parent(it)).all(|it| world.is_active(it));
            let seen = std::collections::BTreeSet::from_iter(world.entities().into_iter().filter(is_seen));
            prop_assert_eq!(&seen, &world.query::<Entity>().collect());
            for (entity, enters) in log.lock().unwrap().drain(..) {
                let is_news = if enters { heard.insert(entity) } else { heard.remove(&entity) };
                prop_assert!(is_news);
            }
            prop_assert_eq!(&seen, &heard);
        }
    }
}
