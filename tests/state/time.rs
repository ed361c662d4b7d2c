//! The pause and the time scale, which the game and the program both set.

use crate::support::*;

struct IdleSystem;

impl System for IdleSystem {}

fn settings(world: &World) -> (bool, f32, bool) {
    (
        world.is_paused(),
        world.time_scale(),
        world.is_system_enabled::<IdleSystem>(),
    )
}

fn set_all(world: &mut World) {
    world.pause();
    world.set_time_scale(0.5);
    world.set_system_enabled::<IdleSystem>(false);
}

#[test]
fn a_rollback_undoes_what_the_game_set_and_leaves_what_the_program_did() {
    let mut world = World::new();
    world.add_system(IdleSystem);
    world.add_system_fn(|world, _| set_all(world));
    let before = world.snapshot().unwrap();
    world.update(0.0);
    let after = world.snapshot().unwrap();
    world.rollback(&before).unwrap();
    assert_eq!(settings(&world), (false, 1.0, true));
    world.rollback(&after).unwrap();
    assert_eq!(settings(&world), (true, 0.5, false));

    set_all(&mut world);
    world.rollback(&before).unwrap();
    assert_eq!(settings(&world), (true, 0.5, false));

    world.resume();
    world.update(0.0);
    world.rollback(&after).unwrap();
    assert!(!world.is_paused());
}

#[test]
fn a_listeners_pause_is_the_games() {
    let mut world = World::new();
    world.on(|_: &EntityCreated, ctx| ctx.pause());
    let before = world.snapshot().unwrap();
    world.spawn(());
    world.rollback(&before).unwrap();
    assert!(!world.is_paused());
}

#[test]
fn the_remainder_of_a_paused_world_is_rolled_back() {
    let mut world = empty();
    world.set_fixed_step(1.0);
    world.add_system(
        SystemFn::new(|world: &mut World| note(world, "step"))
            .fixed()
            .unpauseable(),
    );
    world.pause();
    world.update(0.75);
    let before = world.snapshot().unwrap();
    for _ in 0..2 {
        world.update(0.5);
        assert_eq!(trace(&mut world), "step");
        world.rollback(&before).unwrap();
    }
}

/// What two fixed systems do in eight seconds, if the first calls `change` in its second step.
fn play(frames: u8, change: fn(&mut World)) -> String {
    let (mut world, mut steps) = (empty(), 0);
    world.set_fixed_step(1.0);
    world.add_system(
        SystemFn::new(move |world: &mut World| {
            steps += 1;
            note(world, "a");
            if steps == 2 {
                change(world)
            }
        })
        .fixed(),
    );
    world.add_system(SystemFn::new(|world: &mut World| note(world, "b")).fixed());
    (0..frames).for_each(|_| world.update(8.0 / f32::from(frames)));
    format!(
        "{} {}",
        trace(&mut world).replace(' ', ""),
        world.fixed_alpha()
    )
}

#[test]
fn a_change_of_time_takes_effect_when_its_step_ends_at_any_frame_rate() {
    for frames in [1, 2, 8, 32] {
        assert_eq!(play(frames, World::pause), "abab 0");
        assert_eq!(
            play(frames, |world| world.set_time_scale(0.25)),
            "ababab 0.5"
        );
        assert_eq!(
            play(frames, |world| world.set_time_scale(2.0)),
            "ab".repeat(14) + " 0"
        );
    }
}
