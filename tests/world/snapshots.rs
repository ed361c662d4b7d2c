//! Snapshots, rollback, checksums and differences.

use std::cell::Cell;

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Resource, Clone, Default, PartialEq, Debug)]
struct TallyResource {
    /// Depends on the order of all that was mixed in.
    mixed: u32,
}

fn mix(ctx: &mut WorldContext, value: u32) -> u32 {
    let tally = ctx.resource_mut::<TallyResource>().unwrap();
    tally.mixed = (tally.mixed.rotate_left(7) ^ value)
        .wrapping_mul(0x9E37_79B9)
        .wrapping_add(1);
    tally.mixed >> 8
}

/// Hears every ping, and the death of the entity that it was spawned beside.
#[derive(Component, Clone)]
struct EarComponent {
    id: u32,
    neighbour: Entity,
}

impl Lifecycle for EarComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        mix(ctx, self.id);
        ctx.listen(|this: &mut Self, _: &Ping, ctx| this.id = mix(ctx, this.id));
        ctx.listen_to(
            self.neighbour,
            |this: &mut Self, _: &EntityDestroyed, ctx| this.id = mix(ctx, 1),
        );
    }
}

fn game() -> World {
    let mut world = World::new();
    world.insert_resource(TallyResource::default());
    world.spawn_batch((0..12).map(|x| at(x as f32)));
    world.add_system_fn(|world, _| {
        let is_crowded = world.len() > 40;
        world.each::<(Entity, &mut PositionComponent)>(|(entity, place), ctx| {
            let roll = mix(ctx, place.x as u32);
            place.x = (roll % 1000) as f32;
            match roll % 16 {
                0 | 1 if is_crowded => ctx.remove_entity(entity),
                0 | 2 => {
                    _ = ctx.spawn((
                        at(1.0),
                        EarComponent {
                            id: roll,
                            neighbour: entity,
                        },
                    ))
                }
                1 => ctx.emit(Ping(roll)),
                3 => ctx.add(entity, moving(1.0)),
                4 => ctx.add(entity, health(1)),
                5 => ctx.add(entity, DeadTag),
                6 => ctx.remove::<VelocityComponent>(entity),
                7 => ctx.remove::<EarComponent>(entity),
                _ => {}
            }
        });
    });
    world
}

#[test]
fn a_game_that_rolls_back_and_replays_at_every_tick_keeps_the_checksums_of_a_straight_run() {
    let mut straight = game();
    let mut checksums = vec![straight.checksum().unwrap()];
    for _ in 0..60 {
        straight.update(0.01);
        checksums.push(straight.checksum().unwrap());
    }
    assert!(checksums.windows(2).all(|pair| pair[0] != pair[1]));

    let mut world = game();
    let mut snapshots = vec![world.snapshot().unwrap()];
    for tick in 1..=60_usize {
        for back in (1..=8).filter_map(|ticks| tick.checked_sub(ticks)) {
            world.rollback(&snapshots[back]).unwrap();
            snapshots.truncate(back + 1);
            for expected in &checksums[back + 1..=tick] {
                world.update(0.01);
                assert_eq!(
                    world.checksum().unwrap(),
                    *expected,
                    "from {back} to {tick}"
                );
                snapshots.push(world.snapshot().unwrap());
            }
        }
    }
    assert_eq!(world.to_json().unwrap(), straight.to_json().unwrap());
    assert_eq!(world.fixed_alpha(), straight.fixed_alpha());
}

/// Gets a ticket from outside the snapshot's state when it is attached.
#[derive(Component, Clone, Default)]
struct GuestComponent {
    visits: u32,
    #[component(skip)]
    ticket: u32,
    #[component(skip)]
    subscription: Option<Subscription>,
}

impl Lifecycle for GuestComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let tickets = ctx.resource_mut::<u32>().unwrap();
        *tickets += 1;
        (self.ticket, self.visits) = (*tickets, self.visits + 1);
        self.subscription =
            Some(ctx.listen(|this: &mut Self, _: &Ping, ctx| {
                note(ctx, format!("ping {}", this.ticket))
            }));
        note(ctx, format!("attach {} {:?}", self.ticket, ctx.cause()));
        ctx.spawn(DeadTag);
    }

    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        note(ctx, format!("detach {} {:?}", self.ticket, ctx.cause()));
        ctx.spawn(DeadTag);
    }
}

fn inn() -> (World, Log, [Entity; 2]) {
    let (mut world, log) = logged_world();
    world.insert_resource(0_u32);
    let guests = [(); 2].map(|()| world.spawn(GuestComponent::default()));
    log.take();
    (world, log, guests)
}

#[test]
fn hooks_run_only_for_what_goes_or_comes_and_what_they_queue_is_dropped() {
    let (mut world, log, [first, _]) = inn();
    let before = world.snapshot().unwrap();
    world.remove_entity(first);
    world.spawn(GuestComponent::default());
    let after = world.snapshot().unwrap();
    log.take();

    world.rollback(&before).unwrap();
    assert_eq!(log.take(), ["detach 3 RolledBack", "attach 4 RolledBack"]);
    let guest = world.get::<GuestComponent>(first).unwrap();
    assert_eq!((guest.visits, guest.ticket, world.len()), (1, 4, 4));
    world.emit(Ping(0));
    assert_eq!(log.take(), ["ping 4", "ping 2"]);

    world.rollback(&after).unwrap();
    world.rollback(&after).unwrap();
    assert_eq!(log.take(), ["detach 4 RolledBack", "attach 5 RolledBack"]);
}

#[test]
fn a_component_that_comes_back_can_end_its_subscription_and_one_that_was_ended_returns() {
    let (mut world, log, [first, second]) = inn();
    let subscription = |world: &World, guest| {
        world
            .get::<GuestComponent>(guest)
            .unwrap()
            .subscription
            .unwrap()
    };
    let before = world.snapshot().unwrap();
    world.remove_entity(first);
    assert!(world.off(subscription(&world, second)));
    world.rollback(&before).unwrap();
    assert!(world.off(subscription(&world, first)));
    log.take();
    world.emit(Ping(0));
    assert_eq!(log.take(), ["ping 2"]);
}

#[test]
fn the_program_s_own_listeners_and_resources_are_not_rolled_back() {
    let (mut world, log) = logged_world();
    let before = world.snapshot().unwrap();
    world.on(|_: &Ping, ctx| note(ctx, "heard"));
    world.insert_resource(7_u8);
    world.insert_resource(TallyResource::default());
    world.rollback(&before).unwrap();
    world.emit(Ping(0));
    assert_eq!(
        (log.take(), world.resource::<u8>()),
        (vec!["heard".to_owned()], Some(&7))
    );
    assert_eq!(world.resource::<TallyResource>(), None);
}

#[test]
fn events_tell_the_net_difference() {
    let (mut world, log) = logged_world();
    let orc = world
        .create_entity("Orc")
        .unwrap()
        .add(health(1))
        .add(at(0.0))
        .tag("old")
        .id();
    let before = world.snapshot().unwrap();
    let boss = world.spawn(());
    world.remove::<HealthComponent>(orc);
    world
        .entity_mut(orc)
        .unwrap()
        .add(DeadTag)
        .untag("old")
        .tag("new")
        .set_parent(boss)
        .unwrap();
    world.set_active(orc, false);
    world.set_enabled::<PositionComponent>(orc, false);
    trace(&mut world, "*");
    world.on(|event: &EntityRemoved, ctx| note(ctx, format!("{:?}", event.cause)));
    world.rollback(&before).unwrap();
    let expected = [
        "entity.destroyed",
        "entity.component.removing",
        "world.entity.removed",
        "RolledBack",
        "entity.component.removed",
        "entity.tag.removed",
        "entity.tag.added",
        "entity.parent.changed",
        "entity.activated",
        "component.PositionComponent.enabled",
        "entity.component.added",
    ];
    assert_eq!(log.take(), expected);
}

#[test]
fn a_watch_reads_the_last_values_of_what_a_rollback_takes_away() {
    let (mut world, _log) = logged_world();
    let mut watch = world.watch(Filter::new());
    let empty = world.snapshot().unwrap();
    let spawned = [1, 2, 3].map(|id| world.spawn((axe(id), health(id as i32))));
    watch.poll(&mut world);
    world.rollback(&empty).unwrap();
    assert_eq!(watch.poll(&mut world).removed(), spawned);
    let last = |entity| {
        (
            world.last::<AxeComponent>(entity).unwrap().id,
            world.last::<HealthComponent>(entity).unwrap().current,
        )
    };
    assert_eq!(spawned.map(last), [(1, 1), (2, 2), (3, 3)]);
}

#[test]
fn a_rollback_undoes_a_restore_with_unknown_data_and_metadata() {
    let level = r#"{"sky": 1, "entities": {"Orc": {"note": 2, "components": {"Odd": 3, "Health": {"extra": 4}}}}}"#;
    let mut world = World::new();
    let orc = world
        .instantiate(&Scene::parse(level).unwrap())
        .unwrap()
        .entities()[0];
    let (before, save) = (world.snapshot().unwrap(), world.to_json().unwrap());
    world
        .restore_scene(
            &Scene::parse(r#"{"sea": 1, "entities": {"Elf": {"components": {"Position": {}}}}}"#)
                .unwrap(),
        )
        .unwrap();
    let (after, later_save) = (world.snapshot().unwrap(), world.to_json().unwrap());
    world.rollback(&before).unwrap();
    assert_eq!(
        (world.find("Orc"), world.to_json().unwrap()),
        (Some(orc), save)
    );
    world.rollback(&after).unwrap();
    assert_eq!(world.to_json().unwrap(), later_save);
}

#[test]
fn a_refusal_names_each_type_that_lacks_clone_and_another_world_s_snapshot_changes_nothing() {
    #[derive(Resource)]
    struct VaultResource(u32);
    #[derive(Component, Clone)]
    struct BoxedComponent<T>(T);
    #[derive(Component, Clone)]
    #[component(clone)]
    struct CrateComponent<T>(T);

    let (mut world, _log) = logged_world();
    let entity = world.spawn((axe(1), DeadTag, BoxedComponent(1_u8), CrateComponent(1_u8)));
    world.insert_resource(VaultResource(1));
    let message = world.snapshot().unwrap_err().to_string();
    assert_mentions(
        &message,
        &["for AxeComponent, BoxedComponent, VaultResource;"],
    );

    let refusal = world.rollback(&World::new().snapshot().unwrap());
    assert!(matches!(refusal, Err(WorldError::ForeignSnapshot { .. })) && world.is_alive(entity));
}

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
}

/// Counts its clones, and panics when 13 is cloned for a second time.
#[derive(Component)]
struct CountedComponent(u32);

impl Clone for CountedComponent {
    fn clone(&self) -> Self {
        assert!(CLONES.replace(CLONES.get() + 1) < 1000 || self.0 != 13);
        Self(self.0)
    }
}

#[test]
fn only_what_was_lent_mutably_is_cloned() {
    let mut world = World::new();
    let all = world.spawn_batch((0..1000).map(|_| CountedComponent(0)));
    let first = world.snapshot().unwrap();
    world.spawn(at(0.0));
    let _same = world.snapshot().unwrap();
    assert_eq!(CLONES.take(), 1000);

    world.get_mut::<CountedComponent>(all[7]).unwrap().0 = 1;
    let second = world.snapshot().unwrap();
    world.get_mut::<CountedComponent>(all[8]).unwrap().0 = 2;
    world.rollback(&first).unwrap();
    assert!(world.query::<&CountedComponent>().all(|it| it.0 == 0));
    world.rollback(&second).unwrap();
    assert_eq!(
        world
            .query::<&CountedComponent>()
            .map(|it| it.0)
            .sum::<u32>(),
        1
    );
    assert_eq!(CLONES.take(), 1 + 2 + 1);
}

#[test]
fn a_rollback_whose_clone_panics_changes_nothing() {
    let (mut world, log, [guest, _]) = inn();
    let unlucky = world.spawn(CountedComponent(13));
    let before = world.snapshot().unwrap();
    world.remove_entity(unlucky);
    world.remove::<GuestComponent>(guest);
    world.spawn(GuestComponent::default());
    let save = world.to_json().unwrap();
    log.take();
    CLONES.set(1000);
    panic_message(|| world.rollback(&before));
    assert_eq!((world.to_json().unwrap(), log.take().len()), (save, 0));
    CLONES.set(0);
    world.rollback(&before).unwrap();
    assert!(world.is_alive(unlucky) && world.has::<GuestComponent>(guest));
}

fn diff(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    before.diff(after).iter().map(ToString::to_string).collect()
}

#[test]
fn a_diff_names_each_field_and_runs_no_hook() {
    let (mut world, log, [guest, _]) = inn();
    world.insert_resource(TallyResource::default());
    let orc = world
        .create_entity("Orc")
        .unwrap()
        .add(health(30))
        .tag("enemy")
        .id();
    let before = world.snapshot().unwrap();
    world.get_mut::<HealthComponent>(orc).unwrap().current = 25;
    world.get_mut::<GuestComponent>(guest).unwrap().visits = 2;
    world.resource_mut::<TallyResource>().unwrap().mixed = 3;
    world.add(orc, DeadTag).unwrap();
    world
        .create_entity("Axe\u{1b}")
        .unwrap()
        .set_parent(orc)
        .unwrap();
    let after = world.snapshot().unwrap();
    let expected = [
        "Tally.mixed: 0 -> 3",
        "#0v0.Guest.visits: 1 -> 2",
        "Orc.Health.current: 30 -> 25",
        "Orc.DeadTag: (none) -> {}",
        r#"Orc.children: (none) -> ["Axe\u001b"]"#,
        r#"Axe\u{1b}: (none) -> {"tags":[],"components":{}}"#,
    ];
    assert_eq!(diff(&before, &after), expected);
    assert_eq!((diff(&after, &after), log.take()), (vec![], vec![]));
}

#[test]
fn worlds_that_would_save_the_same_have_one_checksum_and_no_difference() {
    let mut world = game();
    (0..20).for_each(|_| world.update(0.01));
    let [parent, a, b] = [(); 3].map(|()| world.spawn(()));
    [a, b]
        .into_iter()
        .for_each(|child| world.set_parent(child, parent).unwrap());
    let mut copy = World::new();
    copy.insert_resource(TallyResource::default());
    copy.restore_scene(&Scene::parse(world.to_json().unwrap()).unwrap())
        .unwrap();
    // The hooks have mixed.
    copy.insert_resource(world.resource::<TallyResource>().unwrap().clone());
    assert_eq!(copy.checksum().unwrap(), world.checksum().unwrap());
    assert_eq!(
        diff(&world.snapshot().unwrap(), &copy.snapshot().unwrap()),
        NOTHING
    );

    world.remove_parent(a);
    world.set_parent(a, parent).unwrap();
    assert_ne!(copy.checksum().unwrap(), world.checksum().unwrap());
}

#[test]
fn a_checksum_is_the_same_in_every_process() {
    let mut world = World::new();
    world.create_entity("Orc").unwrap().add(health(30));
    assert_eq!(world.checksum().unwrap(), 7_579_188_583_930_356_997);
}
