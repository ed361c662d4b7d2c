//! Typed queries, `each` and filters.

use ecs_scene::prelude::*;

use crate::support::*;

fn movers(world: &World) -> Vec<Entity> {
    sorted(
        world
            .query::<(Entity, &PositionComponent, &VelocityComponent)>()
            .map(|(entity, ..)| entity),
    )
}

#[test]
fn a_query_yields_the_entities_that_have_all_its_components() {
    let mut world = World::new();
    let both = world.spawn((at(1.0), moving(2.0)));
    let more = world.spawn((health(1), moving(3.0), at(10.0)));
    let still = world.spawn(at(5.0));
    world.spawn(moving(1.0));
    for (position, velocity) in world.query_mut::<(&mut PositionComponent, &VelocityComponent)>() {
        position.x += velocity.x;
    }
    let x = |entity| world.get::<PositionComponent>(entity).unwrap().x;
    assert_eq!([both, more, still].map(x), [3.0, 13.0, 5.0]);
}

#[test]
fn a_query_shows_later_adds_and_removes() {
    let mut world = World::new();
    assert_eq!(movers(&world), []);
    let entity = world.spawn(at(0.0));
    world.add(entity, moving(1.0)).unwrap();
    assert_eq!(movers(&world), [entity]);
    world.add(entity, DeadTag).unwrap();
    assert_eq!(movers(&world), [entity]);
    world.remove::<PositionComponent>(entity);
    assert_eq!(movers(&world), []);
}

#[test]
fn names_and_types_select_the_same_entities_in_any_order() {
    let mut world = World::new();
    let expected = [
        world.spawn((at(0.0), moving(0.0), DeadTag)),
        world.spawn((moving(0.0), at(0.0))),
    ];
    world.spawn(at(0.0));
    let filters = [
        Filter::new()
            .with::<PositionComponent>()
            .with::<VelocityComponent>(),
        Filter::new()
            .with::<VelocityComponent>()
            .with::<PositionComponent>(),
        Filter::named(["position", "velocity"]).unwrap(),
        Filter::named(["Velocity", "POSITION"]).unwrap(),
    ];
    for filter in &filters {
        assert_eq!(world.matching(filter), expected);
    }
    assert_eq!(movers(&world), sorted(expected));
}

#[test]
fn a_marker_takes_no_bytes_and_filters_as_a_term_or_as_a_method() {
    assert_eq!(size_of::<DeadTag>(), 0);
    let mut world = World::new();
    let (living, dead) = (world.spawn(health(1)), world.spawn((health(0), DeadTag)));
    assert_eq!(
        world
            .query::<Entity>()
            .with::<DeadTag>()
            .collect::<Vec<_>>(),
        [dead]
    );
    assert_eq!(
        world
            .query::<Entity>()
            .without::<DeadTag>()
            .collect::<Vec<_>>(),
        [living]
    );
    assert_eq!(
        world.query::<(Entity, With<DeadTag>)>().collect::<Vec<_>>(),
        [(dead, ())]
    );
    assert_eq!(
        world
            .query::<(Entity, Without<DeadTag>)>()
            .collect::<Vec<_>>(),
        [(living, ())]
    );
    assert_eq!(
        world
            .query::<Entity>()
            .with::<DeadTag>()
            .without::<HealthComponent>()
            .count(),
        0
    );
}

#[test]
fn an_optional_term_is_none_where_the_component_is_missing() {
    let mut world = World::new();
    let entities = [
        world.spawn(at(0.0)),
        world.spawn((at(0.0), health(1))),
        world.spawn(health(2)),
    ];
    for health in world.query_mut::<Option<&mut HealthComponent>>().flatten() {
        health.current *= 10;
    }
    let rows = world.query::<(Entity, Option<&HealthComponent>, Option<&VelocityComponent>)>();
    let found = sorted(rows.map(|(entity, health, velocity)| {
        (
            entity,
            health.map(|health| health.current),
            velocity.is_some(),
        )
    }));
    assert_eq!(
        found,
        [
            (entities[0], None, false),
            (entities[1], Some(10), false),
            (entities[2], Some(20), false)
        ]
    );
}

#[test]
fn a_walk_begun_with_next_goes_on_with_for_each() {
    let mut world = World::new();
    world.spawn_batch((0..3).map(health));
    world.spawn_batch((3..6).map(|nth| (health(nth), DeadTag)));
    let mut query = world.query::<&HealthComponent>();
    let mut seen = vec![query.next().unwrap().current];
    assert_eq!(query.len(), 5);
    query.for_each(|health| seen.push(health.current));
    assert_eq!(sorted(seen), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_walk_cannot_be_narrowed_once_it_has_given_an_entity() {
    let mut world = World::new();
    let mut empty = world.query::<&HealthComponent>();
    assert!(empty.next().is_none());
    assert_eq!(empty.without::<DeadTag>().count(), 0);

    world.spawn(health(1));
    let mut begun = world.query::<&HealthComponent>();
    begun.next();
    assert!(panic_message(|| begun.without::<DeadTag>().count()).contains("partly walked"));
}

#[test]
fn query_one_mut_lends_several_components_of_one_entity() {
    let mut world = World::new();
    world.spawn((at(0.0), moving(0.0)));
    let (entity, still) = (world.spawn((at(1.0), moving(2.0))), world.spawn(at(0.0)));
    let (position, velocity) = world
        .query_one_mut::<(&mut PositionComponent, &mut VelocityComponent)>(entity)
        .unwrap();
    std::mem::swap(&mut position.x, &mut velocity.x);
    assert_eq!(world.get::<PositionComponent>(entity), Some(&at(2.0)));
    assert_eq!(world.get::<VelocityComponent>(entity), Some(&moving(1.0)));
    assert!(
        world
            .query_one_mut::<(&PositionComponent, &VelocityComponent)>(still)
            .is_none()
    );
}

#[test]
fn a_query_that_borrows_a_type_twice_to_write_panics_with_its_name() {
    let mut world = World::new();
    let entity = world.spawn(health(1));
    let walked = panic_message(|| {
        world
            .query_mut::<(&mut HealthComponent, &HealthComponent)>()
            .count()
    });
    assert_mentions(walked, &["HealthComponent"]);
    let single = panic_message(|| {
        world
            .query_one_mut::<(&mut HealthComponent, Option<&mut HealthComponent>)>(entity)
            .is_some()
    });
    assert_mentions(single, &["HealthComponent"]);
    assert_eq!(
        world
            .query_mut::<(&HealthComponent, &HealthComponent)>()
            .count(),
        1
    );
}

#[test]
fn the_same_calls_give_the_same_order_in_every_world() {
    let order = || {
        let mut world = World::new();
        for nth in 0..64 {
            let entity = world.spawn(health(nth));
            let mut entity = world.entity_mut(entity).unwrap();
            if nth % 2 == 0 {
                entity.add(DeadTag);
            }
            if nth % 3 == 0 {
                entity.add(at(0.0));
            }
            if nth % 5 == 0 {
                entity.add(moving(0.0));
            }
        }
        world
            .query::<&HealthComponent>()
            .map(|health| health.current)
            .collect::<Vec<_>>()
    };
    let first = order();
    assert_eq!(first.len(), 64);
    for _ in 0..8 {
        assert_eq!(order(), first);
    }
}

#[test]
fn each_visits_every_entity_once_while_it_adds_a_marker() {
    let mut world = World::new();
    let mut entities = world.spawn_batch((0..6).map(|nth| health(nth % 2)));
    entities.push(world.spawn((health(0), DeadTag)));
    let mut visited = Vec::new();
    world.each::<(Entity, &HealthComponent)>(|(entity, health), ctx| {
        visited.push(entity);
        if health.current <= 0 {
            ctx.add(entity, DeadTag);
            ctx.spawn(HealthComponent::default());
        }
    });
    assert_eq!(sorted(visited), sorted(entities));
    assert_eq!((world.query::<&DeadTag>().count(), world.len()), (4, 11));
}

#[test]
fn each_lends_other_types_and_shares_those_that_it_reads() {
    let mut world = World::new();
    let leader = world.spawn((moving(3.0), health(0)));
    let follower = world.spawn((at(1.0), moving(2.0)));
    world.each::<(&mut PositionComponent, &VelocityComponent)>(|(position, velocity), ctx| {
        position.x += velocity.x + ctx.get::<VelocityComponent>(leader).unwrap().x;
        ctx.get_mut::<HealthComponent>(leader).unwrap().current += 1;
        assert!(ctx.has::<PositionComponent>(follower));
    });
    assert_eq!(world.get::<PositionComponent>(follower), Some(&at(6.0)));
    assert_eq!(world.get::<HealthComponent>(leader), Some(&health(1)));
}

#[test]
fn reaching_for_a_type_that_each_writes_panics_for_any_entity() {
    let mut world = World::new();
    let (holder, other) = (world.spawn(health(1)), world.spawn(at(0.0)));
    for target in [holder, other, Entity::NONE] {
        let read = panic_message(|| {
            world.each::<&mut HealthComponent>(|_, ctx| _ = ctx.get::<HealthComponent>(target))
        });
        assert_mentions(read, &["HealthComponent", "matching"]);
        let written = panic_message(|| {
            world.each::<&HealthComponent>(|_, ctx| _ = ctx.get_mut::<HealthComponent>(target))
        });
        assert_mentions(written, &["HealthComponent", "matching"]);
    }
    let queried = panic_message(|| {
        world.each::<&mut HealthComponent>(|_, ctx| _ = ctx.query::<&HealthComponent>().count())
    });
    assert_mentions(queried, &["HealthComponent", "matching"]);
    assert_eq!(
        world.get_mut::<HealthComponent>(holder),
        Some(&mut health(1))
    );
}

#[test]
fn matching_lists_in_creation_order_whatever_the_slots_and_tables() {
    let mut world = World::new();
    let fillers = world.spawn_batch((0..4).map(health));
    let first = world.spawn((at(0.0), DeadTag));
    for filler in fillers {
        world.remove_entity(filler);
    }
    let later = [
        world.spawn(at(0.0)),
        world.spawn((at(0.0), DeadTag)),
        world.spawn(at(0.0)),
    ];
    world.add(first, health(1)).unwrap();
    let expected = [first, later[0], later[1], later[2]];
    for entity in expected.into_iter().rev() {
        world.tag(entity, "all");
    }
    assert_eq!(
        world.matching(&Filter::new().with::<PositionComponent>()),
        expected
    );
    assert_eq!(world.matching(&Filter::new().tagged("all")), expected);
}

#[test]
fn a_filter_combines_components_and_tags() {
    let mut world = World::new();
    let mut enemy = |name| {
        world
            .create_entity(name)
            .unwrap()
            .add(at(0.0))
            .tag("enemy")
            .id()
    };
    let [orc, corpse, boss] = ["Orc", "Corpse", "Boss"].map(&mut enemy);
    world.add(corpse, DeadTag).unwrap();
    world.tag(boss, "boss");
    world.spawn(at(0.0));
    let threats = Filter::new()
        .with::<PositionComponent>()
        .without::<DeadTag>()
        .tagged("enemy");
    assert_eq!(world.matching(&threats), [orc, boss]);
    assert_eq!(world.matching(&threats.clone().tagged("boss")), [boss]);
    assert_eq!(world.matching(&threats.clone().not_tagged("boss")), [orc]);
    assert_eq!(world.matching(&threats.tagged("Enemy")), []);
}

#[test]
fn tags_do_not_multiply_tables() {
    let mut world = World::new();
    for nth in 0..50 {
        let entity = world.spawn(health(nth));
        world.tag(entity, format!("tag{nth}"));
    }
    let lengths: Vec<_> = world
        .query::<&HealthComponent>()
        .chunks()
        .map(<[_]>::len)
        .collect();
    assert_eq!(lengths, [50]);
}

#[test]
fn generic_code_gets_plain_references() {
    fn copy_all<T: Component + Clone>(world: &World, entity: Entity) -> (Option<T>, Vec<T>) {
        let one: Option<&T> = world.get::<T>(entity);
        (one.cloned(), world.query::<&T>().cloned().collect())
    }

    let mut world = World::new();
    let entity = world.spawn(health(3));
    assert_eq!(copy_all(&world, entity), (Some(health(3)), vec![health(3)]));
}

#[test]
fn find_goes_on_from_where_it_stopped_and_across_tables() {
    #[derive(Component)]
    struct RankComponent(u32);

    let mut world = World::new();
    world.spawn_batch((0..4).map(RankComponent));
    world.spawn_batch((4..8).map(|rank| (RankComponent(rank), DeadTag)));
    let mut ranks = world.query::<&RankComponent>();
    let mut next = |wanted| ranks.find(|rank| rank.0 == wanted).map(|_| ranks.len());
    assert_eq!([1, 5, 1].map(&mut next), [Some(6), Some(2), None]);
}
