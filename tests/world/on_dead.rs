//! References that look after themselves.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Default, Clone)]
struct ChaseComponent {
    #[component(on_dead = clear)]
    target: Option<Entity>,
    #[component(on_dead = remove)]
    leash: Entity,
    #[component(on_dead = destroy)]
    summoner: Entity,
    unwatched: Entity,
}

fn chasing(target: Entity) -> ChaseComponent {
    ChaseComponent {
        target: Some(target),
        ..Default::default()
    }
}

fn summoned(summoner: Entity) -> ChaseComponent {
    ChaseComponent {
        summoner,
        ..Default::default()
    }
}

fn target(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<ChaseComponent>(entity).unwrap().target
}

#[test]
fn a_death_clears_removes_or_destroys_as_the_field_says() {
    let mut world = World::new();
    let boss = world.spawn(());
    let hound = world.spawn(ChaseComponent {
        unwatched: boss,
        ..chasing(boss)
    });
    let pet = world.spawn(ChaseComponent {
        leash: boss,
        ..chasing(boss)
    });
    let imp = world.spawn(ChaseComponent {
        leash: boss,
        ..summoned(boss)
    });
    let bystander = world.spawn(ChaseComponent {
        unwatched: boss,
        ..chasing(hound)
    });
    world.set_active(hound, false);
    assert_eq!(world.referrers::<ChaseComponent>(boss), [hound, pet, imp]);
    assert_eq!(world.referrers::<PositionComponent>(boss), []);

    world.remove_entity(boss);
    assert_eq!(
        (target(&world, hound), target(&world, bystander)),
        (None, Some(hound))
    );
    assert_eq!(world.get::<ChaseComponent>(hound).unwrap().unwatched, boss);
    assert!(world.is_alive(pet) && !world.has::<ChaseComponent>(pet) && !world.is_alive(imp));
    assert_eq!(world.referrers::<ChaseComponent>(boss), []);
}

#[test]
fn a_collection_loses_the_entry() {
    #[derive(Component, Debug, PartialEq)]
    struct SquadComponent {
        #[component(on_dead = clear)]
        leader: Entity,
        #[component(on_dead = clear)]
        list: Vec<Entity>,
        #[component(on_dead = clear)]
        threat: VecDeque<(Entity, u8)>,
        #[component(on_dead = clear)]
        seats: [Option<Entity>; 1],
        #[component(on_dead = clear)]
        set: HashSet<Entity>,
        #[component(on_dead = clear, skip)]
        sorted: BTreeSet<Entity>,
        #[component(on_dead = clear)]
        ranks: BTreeMap<Entity, u8>,
        #[component(on_dead = clear)]
        roles: HashMap<String, Entity>,
        #[component(on_dead = clear)]
        guards: HashMap<Entity, Entity>,
    }
    let squad = |members: &[Entity], first: Option<Entity>| SquadComponent {
        leader: first.unwrap_or_default(),
        list: members.repeat(2),
        threat: members.iter().map(|&one| (one, 1)).collect(),
        seats: [first],
        set: members.iter().copied().collect(),
        sorted: members.iter().copied().collect(),
        ranks: members.iter().map(|&one| (one, 1)).collect(),
        roles: members.iter().map(|&one| (one.to_string(), one)).collect(),
        guards: members
            .iter()
            .copied()
            .zip(members.iter().copied().rev())
            .collect(),
    };
    let mut world = World::new();
    let [a, b, c] = [(); 3].map(|()| world.spawn(()));
    let owner = world.spawn(squad(&[a, b, c], Some(a)));
    world.remove_entity(a);
    let expected = SquadComponent {
        guards: [(b, b)].into(),
        ..squad(&[b, c], None)
    };
    assert_eq!(world.get::<SquadComponent>(owner), Some(&expected));
}

#[test]
fn enums_tuples_columns_and_generic_types_have_such_fields_too() {
    #[derive(Component, Debug, PartialEq)]
    enum MoodComponent {
        Calm,
        Angry(u8, #[component(on_dead = clear)] Option<Entity>),
    }
    #[derive(Component)]
    #[component(columns)]
    struct BeamComponent {
        #[component(on_dead = clear)]
        end: Option<Entity>,
    }
    #[derive(Component)]
    struct LinkComponent<T>(T, #[component(on_dead = remove)] Entity);

    let mut world = World::new();
    let foe = world.spawn(MoodComponent::Calm);
    let end = Some(foe);
    let owner = world.spawn((
        MoodComponent::Angry(3, end),
        BeamComponent { end },
        LinkComponent(1_u8, foe),
    ));
    world.remove_entity(foe);
    assert_eq!(
        world.get::<MoodComponent>(owner),
        Some(&MoodComponent::Angry(3, None))
    );
    assert_eq!(*world.get::<BeamComponent>(owner).unwrap().end, None);
    assert!(!world.has::<LinkComponent<u8>>(owner));
}

#[test]
fn it_does_not_matter_how_the_field_was_written() {
    let writes: [fn(&mut World, Entity, Entity); 8] = [
        |world, hound, hare| world.get_mut::<ChaseComponent>(hound).unwrap().target = Some(hare),
        |world, hound, hare| world.fields_mut::<ChaseComponent>()[hound].target = Some(hare),
        |world, hound, hare| {
            world
                .query_one_mut::<&mut ChaseComponent>(hound)
                .unwrap()
                .target = Some(hare)
        },
        |world, _, hare| {
            world
                .query_mut::<&mut ChaseComponent>()
                .for_each(|it| it.target = Some(hare))
        },
        |world, _, hare| world.each::<&mut ChaseComponent>(|it, _| it.target = Some(hare)),
        |world, hound, hare| world.add(hound, chasing(hare)).unwrap(),
        |world, hound, _| {
            world
                .set_named(hound, "Chase", r#"{"target": "Hare"}"#)
                .unwrap()
        },
        |world, hound, hare| {
            world.spawn(on_attach(move |ctx| {
                ctx.get_mut::<ChaseComponent>(hound).unwrap().target = Some(hare)
            }));
        },
    ];
    for write in writes {
        let mut world = World::new();
        let [first, old] = [(); 2].map(|()| world.spawn(()));
        let hare = world.create_entity("Hare").unwrap().id();
        let hound = world.spawn(chasing(old));
        world.remove_entity(first);
        write(&mut world, hound, hare);
        // The row moves before anybody has looked at it.
        world.add(hound, DeadTag).unwrap();
        world.remove_entity(old);
        assert_eq!(target(&world, hound), Some(hare));
        world.remove_entity(hare);
        assert_eq!(target(&world, hound), None);
    }
}

#[test]
fn a_reference_from_a_file_is_cleared() {
    let text =
        r#"{"entities": {"Hound": {"components": {"Chase": {"target": "Hare"}}}, "Hare": {}}}"#;
    let mut world = World::new();
    for _ in 0..2 {
        let instance = world.restore_scene(&Scene::parse(text).unwrap()).unwrap();
        world.remove_entity(instance.entities()[1]);
        assert_eq!(target(&world, instance.entities()[0]), None);
    }
}

#[test]
fn a_reference_that_a_dying_entity_s_hook_makes_is_cleared() {
    let mut world = World::new();
    let hare = world.spawn(on_detach(|ctx| _ = ctx.spawn(chasing(ctx.owner()))));
    world.spawn(ChaseComponent::default());
    world.remove_entity(hare);
    assert!(
        world
            .query::<&ChaseComponent>()
            .all(|it| it.target.is_none())
    );
    assert_eq!(world.len(), 2);
}

#[test]
fn the_first_such_component_may_arrive_as_its_target_dies() {
    let mut world = World::new();
    let hare = world.spawn(on_detach(|ctx| _ = ctx.spawn(chasing(ctx.owner()))));
    world.remove_entity(hare);
    assert_eq!(target(&world, world.entities()[0]), None);
}

#[test]
fn references_are_cleared_though_a_hook_panics() {
    let mut world = World::new();
    let boss = world.spawn(on_detach(|_| panic!("boom")));
    let imp = world.spawn(summoned(boss));
    let hound = world.spawn(chasing(imp));
    panic_message(|| world.remove_entity(boss));
    assert_eq!((world.len(), target(&world, hound)), (1, None));
}

#[test]
fn two_entities_that_die_with_each_other_both_die_once() {
    let (mut world, log) = logged_world();
    let first = world.spawn(axe(1));
    let second = world.spawn((axe(2), summoned(first)));
    world.add(first, summoned(second)).unwrap();
    log.take();
    world.remove_entity(first);
    assert_eq!(
        log.take(),
        ["detach axe1 Destroyed", "detach axe2 Destroyed"]
    );
    assert!(world.is_empty());
}

#[test]
fn a_long_chain_of_summoners_needs_no_stack() {
    let mut world = World::new();
    let first = world.spawn(());
    (0..100_000).fold(first, |last, _| world.spawn(summoned(last)));
    world.remove_entity(first);
    assert!(world.is_empty());
}

#[test]
fn many_followers_are_retargeted_between_the_deaths_and_all_cleared() {
    let mut world = World::new();
    let leaders = world.spawn_batch((0..100_001).map(|_| ()));
    let followers = world.spawn_batch((0..100_000).map(|_| chasing(leaders[100_000])));
    for (&follower, &leader) in followers.iter().zip(&leaders) {
        world.get_mut::<ChaseComponent>(follower).unwrap().target = Some(leader);
        world.remove_entity(leader);
        assert_eq!(target(&world, follower), None);
    }
    assert_eq!(world.referrers::<ChaseComponent>(leaders[100_000]), []);
}

#[test]
fn a_row_that_passes_to_another_entity_takes_its_references_along() {
    let mut world = World::new();
    let [hare, fox] = [(); 2].map(|()| world.spawn(()));
    let [first, second, third] = [hare, fox, hare].map(|prey| world.spawn(chasing(prey)));
    assert_eq!(world.referrers::<ChaseComponent>(hare), [first, third]);
    world.remove_entity(first);
    assert_eq!(world.referrers::<ChaseComponent>(hare), [third]);
    world.remove::<ChaseComponent>(third);
    assert_eq!(world.referrers::<ChaseComponent>(hare), []);
    assert_eq!(world.referrers::<ChaseComponent>(fox), [second]);
    world.remove_entity(hare);
    assert_eq!(target(&world, second), Some(fox));
    world.remove_entity(fox);
    assert_eq!(target(&world, second), None);
}

#[test]
fn a_handle_from_before_a_clear_is_let_go_at_the_next_death() {
    let mut world = World::new();
    let hare = world.spawn(());
    let hound = world.spawn(chasing(hare));
    assert_eq!(world.referrers::<ChaseComponent>(hare), [hound]);
    world.clear();
    let (hound, other) = (world.spawn(chasing(hare)), world.spawn(()));
    world.remove_entity(other);
    assert_eq!(target(&world, hound), None);
}
