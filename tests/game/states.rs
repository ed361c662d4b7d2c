use ecs_scene::reflect::Lookup;

use crate::support::*;

fn game() -> World {
    let mut world = empty();
    for (phase, word) in [
        (Phase::Menu, "menu"),
        (Phase::Playing, "play"),
        (Phase::Over, "over"),
    ] {
        let tell = move |sign| {
            SystemFn::new(
                move |mut trace: ResMut<Trace>, now: Res<Phase>, all: View<Entity>| {
                    assert_eq!(*now, phase);
                    trace.0.push(format!("{sign}{word}{}", all.iter().len()));
                },
            )
        };
        world.add_system(tell('+').on_enter(phase));
        world.add_system(tell('-').on_exit(phase));
    }
    world
}

fn set(world: &mut World, phase: Phase) -> String {
    world.set_state(phase);
    trace(world)
}

#[test]
fn a_change_leaves_one_state_and_enters_the_next() {
    let mut world = game();
    world.pause();
    let changes = [Phase::Menu, Phase::Menu, Phase::Playing].map(|it| set(&mut world, it));
    assert_eq!(changes, ["+menu0", "", "-menu0 +play0"]);
    world.resume();
    assert_eq!(update(&mut world, 1.0), "");
}

#[test]
fn a_queued_change_is_complete_before_the_next_system_runs() {
    let mut world = game();
    set(&mut world, Phase::Playing);
    world.add_system(|mut commands: Commands| {
        commands.set_state(Phase::Over);
        commands.spawn(());
    });
    world.add_system(says("playing").when(Phase::Playing));
    world.add_system(says("still").when(Phase::Menu).when(Phase::Over));
    assert_eq!(update(&mut world, 0.0), "-play1 +over1 still");
}

#[test]
fn a_change_from_an_enter_system_waits_for_the_others() {
    let mut world = game();
    world.add_system(
        SystemFn::new(|world: &mut World| world.set_state(Phase::Playing))
            .on_enter(Phase::Menu)
            .with_priority(1),
    );
    assert_eq!(set(&mut world, Phase::Menu), "+menu0 -menu0 +play0");
    world.add_system(
        SystemFn::new(|mut commands: Commands| commands.set_state(Phase::Menu))
            .on_enter(Phase::Playing),
    );
    world.set_cascade_limit(50);
    assert_panics(|| world.set_state(Phase::Menu), "keep changing it");
}

#[test]
fn a_panic_in_an_exit_system_does_not_stop_the_change() {
    let mut world = game();
    world.add_system(SystemFn::new(|| panic!("broken")).on_exit(Phase::Menu));
    set(&mut world, Phase::Menu);
    assert_panics(|| world.set_state(Phase::Over), "broken");
    assert_eq!(
        set(&mut world, Phase::Playing),
        "-menu0 +over0 -over0 +play0"
    );
}

#[test]
fn any_other_write_is_refused() {
    let (mut world, advice) = (empty(), "call `set_state`");
    assert_panics(|| world.insert_resource(Phase::Menu), advice);
    world.set_state(Phase::Playing);
    assert_panics(|| world.resource_mut::<Phase>().is_some(), advice);
    assert_panics(|| world.remove_resource::<Phase>(), advice);
    assert_panics(|| world.run(|_: ResMut<Phase>| {}), advice);
    world.on(|_: &Ping, ctx| _ = ctx.insert_resource(Phase::Over));
    assert_panics(|| world.emit(Ping), advice);
    assert_says(
        Lookup::resource("Phase")
            .found()
            .unwrap()
            .remove(&mut world, Entity::NONE)
            .unwrap_err(),
        advice,
    );
    assert_eq!(world.resource(), Some(&Phase::Playing));
}

#[test]
fn a_load_leaves_before_its_entities_come_and_enters_after() {
    let scene = |resources| {
        level(&format!(
            r#""resources": {{ {resources} }}, "entities": {{ "A": {{}} }}"#
        ))
    };
    let mut world = game();
    set(&mut world, Phase::Menu);
    let mut instance = world.instantiate(&scene(r#""Phase": "playing""#)).unwrap();
    assert_eq!(trace(&mut world), "-menu0 +play1");
    for (resources, expected) in [
        (r#""Phase": "over""#, "-play1 +over1"),
        ("", "-over1 +menu1"),
    ] {
        world.reload(&mut instance, &scene(resources)).unwrap();
        assert_eq!(trace(&mut world), expected);
    }
    let value = Lookup::resource("Phase")
        .found()
        .unwrap()
        .parse(&world, r#""over""#)
        .unwrap();
    value
        .assign(&mut world, Entity::NONE, Cause::Added)
        .unwrap();
    assert_eq!(trace(&mut world), "-menu1 +over1");
}

#[test]
fn a_restore_and_a_rollback_run_neither_kind() {
    let mut world = game();
    set(&mut world, Phase::Playing);
    let (file, snapshot) = (save(&world), world.snapshot().unwrap());
    set(&mut world, Phase::Over);
    world.restore_scene(&file).unwrap();
    assert_eq!(set(&mut world, Phase::Over), "-play0 +over0");
    world.rollback(&snapshot).unwrap();
    assert_eq!(set(&mut world, Phase::Menu), "-play0 +menu0");
}

#[test]
fn an_enter_system_may_load_a_level_or_restore_a_save() {
    let mut played = game();
    played.set_state(Phase::Playing);
    let (mut world, file) = (game(), save(&played));
    let restore = move |world: &mut World| _ = world.restore_scene(&file).unwrap();
    let load = |world: &mut World| {
        _ = world
            .instantiate(&level(
                r#""resources": { "Phase": "menu" }, "entities": { "A": {} }"#,
            ))
            .unwrap()
    };
    world.add_system(
        SystemFn::new(restore)
            .on_enter(Phase::Menu)
            .with_priority(-1),
    );
    world.add_system(says("twice").on_enter(Phase::Playing).with_priority(-2));
    world.add_system(SystemFn::new(load).on_enter(Phase::Over));
    assert_eq!(set(&mut world, Phase::Over), "+over0 -over1 +menu1");
    assert_eq!((world.resource(), world.len()), (Some(&Phase::Playing), 0));
}

#[test]
fn a_hook_does_not_change_the_state_of_a_restored_save() {
    #[derive(Component)]
    struct DragonComponent;
    impl Lifecycle for DragonComponent {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            ctx.set_state(Phase::Playing);
        }
    }

    let mut world = game();
    world.spawn(DragonComponent);
    assert_eq!(set(&mut world, Phase::Over), "+play1 -play1 +over1");
    world.restore_scene(&save(&world)).unwrap();
    assert_eq!(set(&mut world, Phase::Menu), "-over1 +menu1");
}
