//! What hooks can see and do, and that they come in pairs.

use ecs_scene::prelude::*;

use crate::support::*;

#[derive(Component, Default)]
struct CameraTargetComponent {
    target: Option<Entity>,
}

impl Lifecycle for CameraTargetComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        ctx.listen(|this: &mut Self, event: &EntityDestroyed, ctx| {
            note(ctx, "camera heard");
            if this.target == Some(event.entity) {
                this.target = None;
            }
        });
    }
}

#[test]
fn a_camera_forgets_a_target_that_dies() {
    let (mut world, _log) = logged_world();
    let [target, other] = [(); 2].map(|()| world.spawn(()));
    let cameras = [target, other].map(|target| {
        world.spawn(CameraTargetComponent {
            target: Some(target),
        })
    });
    world.remove_entity(target);
    let targets = cameras.map(|camera| world.get::<CameraTargetComponent>(camera).unwrap().target);
    assert_eq!(targets, [None, Some(other)]);
}

#[test]
fn a_hook_s_listener_ends_on_every_kind_of_detach() {
    let detachments: [fn(&mut World, Entity); 3] = [
        |world, camera| _ = world.remove::<CameraTargetComponent>(camera),
        |world, camera| _ = world.remove_entity(camera),
        |world, _| world.clear(),
    ];
    for detach in detachments {
        let (mut world, log) = logged_world();
        let camera = world.spawn(CameraTargetComponent::default());
        detach(&mut world, camera);
        let stranger = world.spawn(());
        world.remove_entity(stranger);
        assert_eq!(log.take(), NOTHING);
    }
}

#[test]
fn a_replacement_does_not_inherit_the_old_listeners() {
    let (mut world, log) = logged_world();
    let listening =
        |label| on_attach(move |ctx| _ = ctx.listen(move |_, _: &Ping, ctx| note(ctx, label)));
    let entity = world.spawn(listening("old"));
    world.add(entity, listening("new")).unwrap();
    world.emit(Ping(0));
    assert_eq!(log.take(), ["new"]);
}

#[test]
fn a_listener_made_in_on_detach_does_not_outlive_the_component() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(on_detach(|ctx| {
        _ = ctx.listen(|_, _: &Ping, ctx| note(ctx, "heard"))
    }));
    world.add(entity, ScriptComponent::default()).unwrap();
    world.emit(Ping(0));
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn listen_to_hears_only_the_events_about_one_entity() {
    let (mut world, log) = logged_world();
    let [leader, stranger] = [(); 2].map(|()| world.spawn(()));
    world.spawn(on_attach(move |ctx| {
        ctx.listen_to(leader, |_, event: &HealthEvents, ctx| {
            note(ctx, event.name())
        });
        ctx.listen_to(leader, |_, _: &EntityDestroyed, ctx| {
            note(ctx, "leader gone")
        });
    }));
    for entity in [stranger, leader] {
        world.emit(HealthEvents::Died { entity });
        world.remove_entity(entity);
    }
    assert_eq!(log.take(), ["health.died", "leader gone"]);
}

#[test]
fn a_hook_knows_its_owner_and_has_an_id_of_its_own() {
    let mut world = World::new();
    let seen = Log::new();
    let reporting = || {
        let seen: Log<(Entity, _)> = seen.clone();
        on_attach(move |ctx| seen.push((ctx.owner(), ctx.id())))
    };
    let owners = [world.spawn(reporting()), world.spawn(reporting())];
    let (reported, ids): (Vec<_>, Vec<_>) = seen.take().into_iter().unzip();
    assert_eq!(reported, owners);
    assert_ne!(ids[0], ids[1]);
    assert_eq!(
        (ids[1].entity(), ids[1].component_type().name()),
        (owners[1], "Script")
    );
}

#[test]
fn attaches_and_detaches_pair_up_on_every_path_and_name_their_cause() {
    let scene =
        Scene::parse(r#"{"entities": {"Rack": {"components": {"Axe": {"id": 4}}}}}"#).unwrap();
    let save = tempfile::tempdir().unwrap();
    let save = save.path().join("save.json");
    let (mut world, log) = logged_world();

    let entity = world.spawn(axe(1));
    world.add(entity, axe(2)).unwrap();
    world.remove::<AxeComponent>(entity);
    world.add(entity, axe(3)).unwrap();
    world.remove_entity(entity);
    let instance = world.instantiate(&scene).unwrap();
    world.unload(&instance);
    world.spawn(axe(5));
    world.clear();
    world.spawn(axe(6));
    world.save(&save).unwrap();
    world.restore(&save).unwrap();
    drop(world);

    let lives = [
        (1, "Added", "Replaced"),
        (2, "Added", "Removed"),
        (3, "Added", "Destroyed"),
        (4, "Loaded", "Unloaded"),
        (5, "Added", "Cleared"),
        (6, "Added", "Cleared"),
        (6, "Restored", "Cleared"),
    ];
    let expected = lives.map(|(id, birth, end)| {
        [
            format!("attach axe{id} {birth}"),
            format!("detach axe{id} {end}"),
        ]
    });
    assert_eq!(log.take(), expected.concat());
}

#[test]
fn a_value_that_a_bundle_replaces_before_it_arrives_stays_balanced() {
    let (mut world, log) = logged_world();
    world.spawn((axe(1), axe(2)));
    drop(world);
    assert_eq!(log.take(), ["attach axe2 Added", "detach axe2 Cleared"]);
}

macro_rules! partners {
    ($($component:ident reads $partner:ident),*) => {$(
        #[derive(Component)]
        struct $component(u32);

        impl Lifecycle for $component {
            fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
                let partner = ctx.get::<$partner>(ctx.owner()).unwrap();
                note(ctx, format!("{} sees {}", self.0, partner.0));
            }

            fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
                self.on_attach(ctx);
            }
        }
    )*};
}

partners!(KeyComponent reads LockComponent, LockComponent reads KeyComponent);

#[test]
fn siblings_read_each_other_as_they_arrive_and_as_their_entity_goes() {
    let (mut world, log) = logged_world();
    let entity = world.spawn((KeyComponent(1), LockComponent(2)));
    assert_eq!(log.take(), ["1 sees 2", "2 sees 1"]);
    world.remove_entity(entity);
    assert_eq!(log.take(), ["1 sees 2", "2 sees 1"]);
    world
        .add_entity(
            EntityBuilder::new()
                .add(KeyComponent(3))
                .add(LockComponent(4)),
        )
        .unwrap();
    drop(world);
    assert_eq!(log.take(), ["3 sees 4", "4 sees 3", "3 sees 4", "4 sees 3"]);
}

/// Adds up the values of its kind that it can reach, in a hook and in a listener.
#[derive(Component, Debug, PartialEq)]
struct CensusComponent {
    value: u32,
    others: u32,
}

impl CensusComponent {
    fn count(&mut self, ctx: &mut HookContext<Self>) {
        assert!(
            ctx.get::<Self>(ctx.owner()).is_none(),
            "its own value is `self`"
        );
        let all = ctx.matching(&Filter::new().with::<Self>());
        self.others = all
            .iter()
            .filter_map(|&entity| ctx.get::<Self>(entity))
            .map(|other| other.value)
            .sum();
        assert_eq!(
            self.others,
            ctx.query::<&Self>().map(|other| other.value).sum::<u32>()
        );
    }
}

impl Lifecycle for CensusComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        self.count(ctx);
        ctx.listen(|this: &mut Self, _: &Ping, ctx| this.count(ctx));
    }
}

#[test]
fn a_hook_reads_its_own_type_on_every_other_entity() {
    let mut world = World::new();
    let entities =
        [1, 10, 100, 1000].map(|value| world.spawn(CensusComponent { value, others: 0 }));
    let counts = |world: &World| {
        entities.map(|entity| {
            world
                .get::<CensusComponent>(entity)
                .map(|census| (census.value, census.others))
                .unwrap()
        })
    };
    assert_eq!(counts(&world), [(1, 0), (10, 1), (100, 11), (1000, 111)]);
    world.emit(Ping(0));
    assert_eq!(
        counts(&world),
        [(1, 1110), (10, 1101), (100, 1011), (1000, 111)]
    );
}

#[derive(Component, Default)]
struct ChestComponent {
    opened: bool,
}

impl Lifecycle for ChestComponent {
    fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
        self.opened = true;
        ctx.spawn(health(1));
    }
}

#[test]
fn loot_outlives_the_owner_that_drops_it() {
    let mut world = World::new();
    let chest = world.spawn(ChestComponent::default());
    world.remove_entity(chest);
    assert!(!world.is_alive(chest));
    assert_eq!(
        (world.len(), world.query::<&HealthComponent>().count()),
        (1, 1)
    );
}

#[test]
fn no_loot_drops_in_a_restore_or_a_clear() {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("save.json");
    let mut world = World::new();
    world.spawn(ChestComponent::default());
    world.save(&save).unwrap();
    world.restore(&save).unwrap();
    assert_eq!(
        (world.len(), world.query::<&ChestComponent>().count()),
        (1, 1)
    );
    world.clear();
    world.update(1.0);
    assert!(world.is_empty());
}

#[test]
fn remove_returns_the_value_as_on_detach_left_it() {
    let mut world = World::new();
    let chest = world.spawn(ChestComponent::default());
    assert!(world.remove::<ChestComponent>(chest).unwrap().opened);
}

#[test]
fn on_attach_may_destroy_its_own_entity() {
    let (mut world, log) = logged_world();
    let entity = world.spawn((on_attach(|ctx| ctx.remove_entity(ctx.owner())), axe(1)));
    assert!(!world.is_alive(entity) && world.is_empty());
    assert_eq!(log.take(), ["attach axe1 Added", "detach axe1 Destroyed"]);
}

#[test]
fn removing_a_type_that_the_world_never_stored_does_nothing() {
    let (mut world, log) = logged_world();
    trace(&mut world, "entity.component.remov*");
    let entity = world.spawn(on_attach(|ctx| ctx.remove::<AxeComponent>(ctx.owner())));
    assert_eq!(log.take(), NOTHING);
    assert_eq!(world.entity(entity).unwrap().components().len(), 1);
    assert_eq!(world.remove::<BowComponent>(entity), None);
}

#[test]
fn each_instance_of_a_generic_type_has_its_own_hooks_and_storage() {
    #[derive(Component)]
    #[component(hooks, transient)]
    struct Boxed<T: ToString + Send + Sync + 'static>(T);

    impl<T: ToString + Send + Sync + 'static> Lifecycle for Boxed<T> {
        fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
            note(ctx, self.0.to_string());
        }
    }

    let (mut world, log) = logged_world();
    let entity = world.spawn((Boxed(7_u8), Boxed("seven")));
    assert_eq!(sorted(log.take()), ["7", "seven"]);
    assert_eq!(world.remove::<Boxed<u8>>(entity).unwrap().0, 7);
    assert_eq!(world.get::<Boxed<&str>>(entity).unwrap().0, "seven");
}
