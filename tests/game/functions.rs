//! Ids, chains, conditions, timers, and systems for events.

use allocation_counter::measure;

use crate::support::*;

fn grow(mut trace: ResMut<Trace>, dt: f32) {
    trace.0.push(format!("grow:{dt}"));
}

#[test]
fn an_id_orders_switches_and_removes_a_function() {
    let (mut world, mut other) = (empty(), empty());
    other.add_system(grow);
    let late = world.add_system(says("late").with_priority(-1));
    world.add_system(says("last").after_id(late));
    let first = world.add_system(says("first").before_id(late).with_priority(-2));
    assert_eq!(update(&mut world, 0.0), "first late last");
    assert!(first.set_enabled(&mut world, false) && !first.is_enabled(&world));
    assert!(
        !late.remove(&mut other)
            && !late.is_enabled(&other)
            && !late.set_enabled(&mut other, false)
    );
    assert!(late.remove(&mut world) && !late.remove(&mut world) && !late.is_enabled(&world));
    assert_eq!(update(&mut world, 0.0), "last");
    assert_panics(
        || other.add_system(says("").after_id(late)),
        "another world",
    );
}

#[test]
fn each_function_of_a_chain_sees_the_commands_of_the_one_before() {
    let mut world = empty();
    let count =
        |all: View<Entity>, mut trace: ResMut<Trace>| trace.0.push(all.iter().count().to_string());
    let spawn = |mut commands: Commands| _ = commands.spawn(());
    let chain = SystemFn::new((
        count,
        spawn,
        (count, |world: &mut World| _ = world.spawn(())),
        count,
    ));
    world.add_system(chain.run_if(|all: View<Entity>| all.iter().count() == 0));
    assert_eq!([0.0; 2].map(|dt| update(&mut world, dt)), ["0 1 2", ""]);
}

#[test]
fn a_chain_goes_on_after_a_panic() {
    let mut world = empty();
    world.add_system((|_: Res<u8>| {}, grow));
    assert_panics(|| world.update(1.0), "the world has no resource u8");
    assert_eq!(trace(&mut world), "grow:1");
}

#[test]
fn a_condition_is_asked_once_at_its_systems_turn() {
    let mut world = empty();
    world.insert_resource(0_u8);
    world.add_system(|mut count: ResMut<u8>| *count += 1);
    let mut asked = 0;
    let every_other = move || {
        asked += 1;
        asked % 2 == 0
    };
    world.add_system(says("odd").run_if(|count: Res<u8>| *count % 2 == 1));
    world.add_system(
        SystemFn::new(|mut trace: ResMut<Trace>, _: Commands| trace.0.push("even".into()))
            .run_if(every_other),
    );
    world.add_system(says("never").run_if(|| false).run_if(|_: Res<u16>| true));
    assert_eq!(
        [0.0; 4].map(|dt| update(&mut world, dt)),
        ["odd", "even", "odd", "even"]
    );
    assert_panics(
        || world.add_system(says("").run_if(|_: ResMut<u8>| true)),
        "a condition only reads",
    );
}

#[derive(Default)]
struct GuardedSystem;

fn has_entities(all: View<Entity>) -> bool {
    all.iter().len() > 0
}

#[system(when = Phase::Playing, run_if = has_entities)]
impl System for GuardedSystem {
    fn on_update(&mut self, mut trace: ResMut<Trace>) {
        trace.0.push("guarded".into());
    }
}

#[test]
fn the_attribute_takes_conditions() {
    let mut world = empty();
    world.add_system(GuardedSystem);
    world.set_state(Phase::Playing);
    assert_eq!(update(&mut world, 0.0), "");
    world.spawn(());
    assert_eq!(update(&mut world, 0.0), "guarded");
    world.set_state(Phase::Over);
    assert_eq!(update(&mut world, 0.0), "");
}

#[test]
fn a_timer_on_the_fixed_step_keeps_time_at_any_frame_rate() {
    for frames in [7, 60, 144] {
        let mut world = empty();
        world.add_system(SystemFn::new(grow).fixed().every(2.0));
        (0..frames * 13).for_each(|_| world.update(0.5 / frames as f32));
        assert_eq!(trace(&mut world), "grow:2 grow:2 grow:2");
    }
    let mut world = empty();
    world.add_system(SystemFn::new(grow).every(2.0));
    assert_eq!(
        [5.0, 0.5, 0.5].map(|dt| update(&mut world, dt)),
        ["grow:4", "", "grow:2"]
    );
}

#[test]
fn a_save_keeps_timers_and_switches_under_the_systems_names() {
    let add = |world: &mut World| {
        world.add_system(SystemFn::new(grow).every(2.0));
        world.add_system(SystemFn::new(grow).every(3.0));
        world.add_system(says("crops").every(2.0).named("crops"))
    };
    let mut world = empty();
    let crops = add(&mut world);
    world.add_system(move |world: &mut World| _ = crops.set_enabled(world, false));
    world.update(2.5);
    let state = json!({ "switches": { "crops": false }, "timers": { "crops": 0.5, "grow": 0.5, "grow#2": 2.5 } });
    assert_eq!(saved(&world)["saveState"], state);

    let mut later = empty();
    later.restore_scene(&save(&world)).unwrap();
    assert_eq!(saved(&later)["saveState"], state);
    assert!(!add(&mut later).is_enabled(&later));
    assert_eq!(update(&mut later, 0.5), "grow:3");
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let mut world = empty();
    let listener = || SystemFn::new(|_: On<Ping>| {});
    assert_panics(|| world.add_system(says("").every(1.0)), "add `.named(");
    assert_panics(|| world.add_system(listener().fixed()), "it takes `On`");
    assert_panics(
        || world.add_system((grow, |_: On<Ping>| {})),
        "a chain cannot",
    );
    assert_panics(
        || world.add_system(says("").fixed().on_enter(Phase::Menu)),
        "remove `fixed`",
    );
    assert_panics(|| says("").every(0.0), "above zero");
    world.add_system(|_: On<Ping>, _: &mut World| {});
    assert_panics(|| world.emit(Ping), "neither `dt` nor the whole world");
}

#[test]
fn a_system_for_an_event_keeps_the_order_of_the_bus() {
    let mut world = empty();
    world.on(|_: &Ping, ctx| note(ctx, "before"));
    let system = SystemFn::new(
        |mut trace: ResMut<Trace>, _: On<Ping>, mut commands: Commands| {
            trace.0.push("system".into());
            commands.spawn(());
        },
    );
    let id = world.add_system(system.when(Phase::Playing));
    world.on(|_: &Ping, ctx| note(ctx, format!("after:{}", ctx.query::<Entity>().count())));
    let emit = |world: &mut World| {
        world.emit(Ping);
        update(world, 1.0)
    };
    assert_eq!(emit(&mut world), "before after:0");
    world.set_state(Phase::Playing);
    world.pause();
    assert_eq!(emit(&mut world), "before system after:0");
    id.set_enabled(&mut world, false);
    assert_eq!(emit(&mut world), "before after:1");
    id.set_enabled(&mut world, true);
    id.remove(&mut world);
    assert_eq!(emit(&mut world), "before after:1");
}

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct MarkComponent(usize);

fn marked_backwards(world: &mut World) -> Vec<Entity> {
    let all = world.spawn_batch([(); 4]);
    (0..4)
        .rev()
        .for_each(|nth| world.add(all[nth], MarkComponent(nth)).unwrap());
    all
}

#[test]
fn a_system_that_hears_of_a_removal_may_write_its_sparse_type() {
    let mut world = World::new();
    let all = marked_backwards(&mut world);
    world.add_system(
        |_: On<ComponentRemoving>, mut marks: View<&mut MarkComponent>| {
            marks.iter_mut().for_each(|it| it.0 += 10)
        },
    );
    assert_eq!(world.remove(all[0]), Some(MarkComponent(10)));
    assert_eq!(world.get::<MarkComponent>(all[3]), Some(&MarkComponent(13)));
}

#[test]
fn a_system_after_a_small_one_walks_a_sparse_type_in_any_order() {
    let mut world = World::new();
    world.add_system(|| {});
    world.add_system(|mut marks: View<&mut MarkComponent>| {
        marks.iter_mut().for_each(|it| it.0 += 10)
    });
    world.update(0.0);
    let all = marked_backwards(&mut world);
    world.update(0.0);
    assert_eq!(
        Vec::from_iter(
            all.iter()
                .map(|&it| world.get::<MarkComponent>(it).unwrap().0)
        ),
        [10, 11, 12, 13]
    );
}

#[test]
fn a_steady_update_with_states_timers_and_events_allocates_nothing() {
    let mut world = World::new();
    world.set_state(Phase::Playing);
    let emit = |mut commands: Commands| {
        commands.emit(Ping);
        commands.set_state(Phase::Playing);
    };
    world.add_system(
        SystemFn::new((emit, emit))
            .when(Phase::Playing)
            .every(1.0)
            .named("both"),
    );
    world.add_system(|_: On<Ping>, _: Commands| {});
    world.update(1.0);
    assert_eq!(measure(|| world.update(1.0)).count_total, 0);
}

#[test]
fn a_loader_may_start_no_system() {
    #[derive(Component)]
    struct GuardedComponent;

    let (mut world, loader) = (empty(), SceneLoader::new().start_systems(false));
    let scene = |name| {
        level(&format!(
            r#""entities": {{ "{name}": {{ "components": {{ "Guarded": {{}} }} }} }}"#
        ))
    };
    let mut instance = loader.instantiate(&scene("A"), &mut world).unwrap();
    world.reload(&mut instance, &scene("B")).unwrap();
    loader.restore_scene(&save(&world), &mut world).unwrap();
    assert!(!world.has_system::<GuardedSystem>());
    world.restore_scene(&save(&world)).unwrap();
    assert!(world.has_system::<GuardedSystem>());
}

#[cfg(feature = "rayon")]
#[test]
fn conditions_and_indexes_see_the_systems_before_them_on_any_threads() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[component(index, transient)]
    struct Level(u8);

    let work = || std::thread::sleep(std::time::Duration::from_micros(200));
    let mut world = World::new();
    world.spawn(Level(0));
    world.insert_resource(0_u16);
    world.insert_resource(0_u32);
    world.insert_resource(0_u64);
    world.add_system(move |mut all: View<&mut Level>| {
        work();
        all.iter_mut().for_each(|it| it.0 += 1);
    });
    world.add_system(move |levels: Index<Level>, mut count: ResMut<u16>| {
        work();
        *count += levels.get(&Level(*count as u8 + 1)).count() as u16;
    });
    world.add_system(
        SystemFn::new(move |mut count: ResMut<u32>| {
            work();
            *count += 1;
        })
        .run_if(|count: Res<u16>| *count > 5),
    );
    world.add_system(
        SystemFn::new(move |mut count: ResMut<u64>| {
            work();
            *count += 1;
        })
        .run_if(|count: Res<u16>| *count < 3),
    );
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(4)
        .build()
        .unwrap();
    pool.install(|| (0..9).for_each(|_| world.update(0.0)));
    assert_eq!(
        (world.resource(), world.resource(), world.resource()),
        (Some(&9_u16), Some(&4_u32), Some(&2_u64))
    );
}
