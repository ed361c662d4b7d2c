//! What the world holds and allocates, as the allocator counts it on the test's own thread.

#![forbid(unsafe_code)]

use allocation_counter::measure;
use ecs_scene::prelude::*;

#[derive(Component, Default)]
struct PositionComponent {
    x: f32,
    y: f32,
}

#[derive(Component, Default)]
struct HealthComponent {
    current: i32,
    max: i32,
}

#[derive(Component)]
struct EnemyTag;

#[derive(Event)]
struct Healed {
    entity: Entity,
    amount: i32,
}

/// The bytes that `work` leaves allocated, less those that it frees.
fn growth(work: impl FnOnce()) -> i64 {
    measure(work).bytes_current
}

/// What one more entity costs. Arrays double, so at a power of two they have no spare capacity, and
/// the difference between two such sizes leaves out the fixed cost of a world too.
fn bytes_per_entity(spawn: fn(&mut World) -> Entity) -> f64 {
    const HALF: u32 = 1 << 14;
    let mut world = World::new();
    let mut spawn_half = || (0..HALF).for_each(|_| _ = spawn(&mut world));
    spawn_half();
    growth(spawn_half) as f64 / f64::from(HALF)
}

#[test]
fn an_unnamed_entity_takes_at_most_24_bytes_beyond_its_components() {
    let bytes = bytes_per_entity(|world| {
        world.spawn((PositionComponent::default(), HealthComponent::default()))
    });
    assert!(bytes > 16.0 && bytes <= 16.0 + 24.0, "{bytes} bytes");
}

#[test]
fn a_marker_takes_no_bytes() {
    assert_eq!(
        bytes_per_entity(|world| world.spawn(EnemyTag)),
        bytes_per_entity(|world| world.spawn(()))
    );
}

#[test]
fn columns_take_the_bytes_of_their_fields_and_no_padding() {
    #[derive(Component, Default)]
    #[component(columns)]
    struct Place {
        x: f32,
        y: f32,
    }

    #[derive(Component, Default)]
    #[component(columns)]
    struct Life {
        current: i32,
        max: i32,
    }

    #[derive(Component, Default)]
    #[component(columns)]
    struct Armor {
        value: f32,
    }

    #[derive(Component, Default)]
    #[component(columns)]
    struct Padded {
        wide: f64,
        narrow: u8,
    }

    let bare = bytes_per_entity(|world| world.spawn(()));
    let soldier = bytes_per_entity(|world| {
        world.spawn((Place::default(), Life::default(), Armor::default()))
    });
    assert_eq!(soldier - bare, 20.0);
    assert_eq!(
        bytes_per_entity(|world| world.spawn(Padded::default())) - bare,
        9.0
    );
}

#[test]
fn a_million_entities_that_pass_by_a_polled_watch_leave_nothing_behind() {
    const WAVE: usize = 1000;
    let mut world = World::new();
    let mut watch = world.watch(Filter::new().with::<EnemyTag>());
    let mut living = Vec::new();
    let mut total_removed = 0;
    let held = growth(|| {
        for wave in 0..1000 {
            for entity in living.drain(..) {
                world.remove_entity(entity);
            }
            living = world.spawn_batch((0..WAVE).map(|_| {
                (
                    EnemyTag,
                    HealthComponent {
                        current: wave,
                        max: 0,
                    },
                )
            }));
            let changes = watch.poll(&mut world);
            assert_eq!(changes.added().len(), WAVE);
            for &entity in changes.removed() {
                assert_eq!(
                    world.last::<HealthComponent>(entity).unwrap().current,
                    wave - 1
                );
                total_removed += 1;
            }
        }
    });
    assert_eq!((world.len(), total_removed), (WAVE, 999_000));
    // Room for three waves in arrays that double. One byte for each of the million would not fit.
    assert!(held < 500 * WAVE as i64, "{held} bytes");
}

#[test]
fn names_tags_and_listeners_go_with_their_entities() {
    #[derive(Component)]
    struct FollowerComponent {
        leader: Entity,
    }

    impl Lifecycle for FollowerComponent {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            ctx.listen(|_: &mut Self, _: &Healed, _| {});
            ctx.listen_to(self.leader, |_: &mut Self, _: &EntityDestroyed, _| {});
        }
    }

    let mut world = World::new();
    let leader = world.spawn(());
    let mut churn = |numbers: std::ops::Range<u32>| {
        for nth in numbers {
            let mut entity = world.create_entity(format!("follower {nth}")).unwrap();
            let entity = entity
                .add(FollowerComponent { leader })
                .tag(format!("tag {nth}"))
                .id();
            world.on_entity(entity, |_: &Healed, _| {});
            world.set_enabled::<FollowerComponent>(entity, false);
            world.remove_entity(entity);
        }
    };
    churn(0..1000);
    let held = growth(|| churn(1000..51_000));
    assert!(
        held < 25_000,
        "{held} bytes for 50,000 entities that are gone"
    );
}

/// Heals everyone through an event that it hears itself.
#[derive(Default)]
struct HealerSystem {
    heard: usize,
}

impl System for HealerSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.listen(|this: &mut Self, _: &Healed, _| this.heard += 1);
    }

    fn on_update(&mut self, world: &mut World, _: f32) {
        world.each::<(Entity, &HealthComponent)>(|(entity, _), ctx| {
            ctx.emit(Healed { entity, amount: 1 })
        });
    }
}

#[derive(Component, Default)]
struct WitnessComponent {
    heard: usize,
}

impl Lifecycle for WitnessComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.listen(|this: &mut Self, _: &Healed, _| this.heard += 1);
    }
}

#[test]
fn a_steady_update_with_queries_and_heard_events_allocates_nothing() {
    let mut world = World::new();
    let patients = world
        .spawn_batch((0..50).map(|_| (PositionComponent::default(), HealthComponent::default())));
    let witness = world.spawn((WitnessComponent::default(), PositionComponent::default()));
    world.insert_resource(0_usize);
    world.on(|event: &Healed, ctx| {
        ctx.get_mut::<HealthComponent>(event.entity)
            .unwrap()
            .current += event.amount
    });
    world.on_entity(patients[0], |event: &Healed, ctx| {
        ctx.get_mut::<HealthComponent>(event.entity).unwrap().max += 1
    });
    world.on_named("world.update.*", |_, ctx| {
        *ctx.resource_mut::<usize>().unwrap() += 1
    });
    world.add_system(HealerSystem::default());
    world.add_system_fn(move |world, dt| {
        let wounded = world
            .query::<&HealthComponent>()
            .without::<EnemyTag>()
            .count();
        for (position, health) in
            world.query_mut::<(&mut PositionComponent, Option<&HealthComponent>)>()
        {
            position.x += health.map_or(dt, |_| wounded as f32);
        }
        world
            .query_one_mut::<&mut PositionComponent>(witness)
            .unwrap()
            .y += dt;
    });

    (0..3).for_each(|_| world.update(1.0));
    let allocations = measure(|| (0..17).for_each(|_| world.update(1.0))).count_total;
    assert_eq!(allocations, 0);

    let first = world.get::<HealthComponent>(patients[0]).unwrap();
    assert_eq!((first.current, first.max), (20, 20));
    assert_eq!(
        world.get::<WitnessComponent>(witness).unwrap().heard,
        20 * 50
    );
    assert_eq!(world.system_mut::<HealerSystem>().unwrap().heard, 20 * 50);
    assert_eq!(world.resource::<usize>(), Some(&40));
}

#[test]
fn an_event_that_nobody_hears_allocates_nothing() {
    let mut world = World::new();
    let entity = world.spawn(());
    world.emit(Healed { entity, amount: 0 });
    let allocations = measure(|| (0..100).for_each(|amount| world.emit(Healed { entity, amount })));
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_steady_update_with_parameters_commands_and_fixed_steps_allocates_nothing() {
    use ecs_scene::{Commands, ResMut, SystemFn, View};

    let mut world = World::new();
    let enemy = world.spawn((PositionComponent::default(), EnemyTag));
    let friend = world.spawn(PositionComponent::default());
    world.insert_resource(Entity::NONE);
    let chase = |mut enemies: View<(&mut PositionComponent, With<EnemyTag>)>,
                 friends: View<(&PositionComponent, Without<EnemyTag>)>| {
        for (position, ()) in &mut enemies {
            position.x += friends.iter().len() as f32;
        }
    };
    let shoot = |mut shot: ResMut<Entity>, mut commands: Commands| {
        commands.remove_entity(*shot);
        *shot = commands.spawn(HealthComponent::default());
    };
    world.add_system(SystemFn::new(chase).fixed());
    world.add_system(SystemFn::new(shoot));
    world.add_system_fn(move |world, _| {
        let meet = |mut all: View<&mut PositionComponent>| {
            let [enemy, friend] = all.get_disjoint_mut([enemy, friend]).unwrap();
            friend.y = enemy.x;
        };
        world.run(meet).unwrap();
    });

    let mut play = |updates| (0..updates).for_each(|_| world.update(1.0 / 30.0));
    play(3);
    assert_eq!(measure(|| play(17)).count_total, 0);
    assert_eq!(world.get::<PositionComponent>(friend).unwrap().y, 40.0);
    assert_eq!(world.len(), 3);
}
