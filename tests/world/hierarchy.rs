//! Parents and children.

use ecs_scene::prelude::*;

use crate::support::*;

/// Makes each entity that a pair names, and gives the first of the pair the second as its parent.
fn family(world: &mut World, pairs: &[(&str, &str)]) {
    for &(child, parent) in pairs {
        let [parent, child] = [parent, child].map(|name| {
            (world.find(name)).unwrap_or_else(|| world.create_entity(name).unwrap().id())
        });
        world.set_parent(child, parent).unwrap();
    }
}

fn names(world: &World, entities: impl Iterator<Item = Entity>) -> String {
    entities.map(|entity| world.name(entity).unwrap()).collect()
}

const TREE: [(&str, &str); 5] = [("b", "a"), ("c", "a"), ("d", "b"), ("e", "d"), ("f", "c")];

#[test]
fn children_are_in_the_order_attached_and_descendants_depth_first() {
    let mut world = World::new();
    family(&mut world, &TREE);
    let [a, b, c] = ["a", "b", "c"].map(|name| world.find(name).unwrap());
    assert_eq!(names(&world, world.descendants(a)), "bdecf");
    assert_eq!(names(&world, world.descendants(b)), "de");

    world.set_parent(b, a).unwrap();
    assert_eq!(names(&world, world.children(a)), "bc");
    assert!(world.remove_parent(b) && !world.remove_parent(b));
    world.set_parent(b, a).unwrap();
    assert_eq!(names(&world, world.children(a)), "cb");
    world.set_parent(b, c).unwrap();
    assert_eq!(
        (names(&world, world.descendants(a)), world.parent(b)),
        ("cfbde".into(), Some(c))
    );
}

#[test]
fn a_cycle_or_a_dead_entity_is_refused_and_changes_nothing() {
    let mut world = World::new();
    family(&mut world, &TREE);
    let [a, b, e] = ["a", "b", "e"].map(|name| world.find(name).unwrap());
    for (child, parent) in [(a, a), (a, b), (a, e), (b, e)] {
        let refusal = world.set_parent(child, parent);
        assert!(matches!(refusal, Err(WorldError::ParentCycle { .. })));
    }
    let dead = world.spawn(());
    world.remove_entity(dead);
    let heir = world.spawn(());
    world.set_parent(heir, e).unwrap();
    assert!(world.set_parent(dead, a).is_err() && world.set_parent(b, dead).is_err());
    assert!(world.parent(dead).is_none() && !world.remove_parent(dead));
    world.remove_entity(heir);
    assert_eq!(names(&world, world.descendants(a)), "bdecf");
}

#[test]
fn descendants_die_first_while_their_parents_are_readable() {
    for destroy in [
        |world: &mut World| _ = world.remove_entity(world.find("a").unwrap()),
        World::clear,
    ] {
        let (mut world, log) = logged_world();
        family(&mut world, &TREE);
        world.on(|event: &EntityDestroyed, ctx| {
            let parent = ctx
                .parent(event.entity)
                .map_or("-", |parent| ctx.name(parent).unwrap());
            note(ctx, format!("{}{parent}", ctx.name(event.entity).unwrap()));
        });
        destroy(&mut world);
        assert_eq!(log.take(), ["ed", "db", "ba", "fc", "ca", "a-"]);
        assert!(world.is_empty());
    }
}

#[test]
fn only_a_real_change_of_parent_is_an_event() {
    let mut world = World::new();
    let [child, first, second] = [(); 3].map(|()| world.spawn(()));
    let log = Log::<(Option<Entity>, Option<Entity>)>::new();
    let heard = log.clone();
    world.on_entity(child, move |event: &ParentChanged, _| {
        heard.push((event.previous, event.parent))
    });
    for parent in [first, first, second] {
        world.set_parent(child, parent).unwrap();
    }
    world.remove_parent(child);
    world.remove_parent(child);
    let expected = [
        (None, Some(first)),
        (Some(first), Some(second)),
        (Some(second), None),
    ];
    assert_eq!(log.take(), expected);
    assert_eq!(ParentChanged::NAME, "entity.parent.changed");
}

#[test]
fn a_hook_gives_its_owner_a_child_and_a_queued_cycle_is_dropped() {
    let mut world = World::new();
    let owner = world.spawn(on_attach(|ctx| {
        let child = ctx.spawn(at(1.0));
        ctx.set_parent(child, ctx.owner());
        ctx.set_parent(ctx.owner(), child);
    }));
    assert_eq!(
        (world.children(owner).count(), world.parent(owner)),
        (1, None)
    );
}

#[test]
fn a_chain_a_million_deep_needs_no_stack() {
    let mut world = World::new();
    let chain = world.spawn_batch((0..1_000_000).map(|_| ()));
    // Joining two long halves costs no more than the shorter walk.
    let (top, bottom) = chain.split_at(500_000);
    for pair in top.windows(2).chain(bottom.windows(2).rev()) {
        world.set_parent(pair[1], pair[0]).unwrap();
    }
    world.set_parent(bottom[0], top[499_999]).unwrap();
    assert!(world.descendants(chain[0]).eq(chain[1..].iter().copied()));
    assert!(world.set_parent(chain[0], chain[999_999]).is_err());
    world.remove_entity(chain[0]);
    assert!(world.is_empty());
}

#[test]
fn a_million_children_leave_one_parent_one_by_one() {
    let mut world = World::new();
    let parent = world.spawn(());
    let children = world.spawn_batch((0..1_000_000).map(|_| ()));
    for &child in &children {
        world.set_parent(child, parent).unwrap();
    }
    for &child in children.iter().skip(1).step_by(2) {
        assert!(world.remove_parent(child));
    }
    assert!(
        world
            .children(parent)
            .eq(children.iter().copied().step_by(2))
    );
    for &child in children.iter().step_by(2).rev() {
        world.remove_entity(child);
    }
    assert_eq!(world.children(parent).count(), 0);
}
