use crate::support::*;

#[derive(Component, Clone, Default, PartialEq, Debug)]
pub struct PlaceComponent {
    pub x: u8,
    #[component(on_dead = remove)]
    pub on: Option<Entity>,
}

#[derive(Component, Clone, Default, PartialEq, Debug)]
#[component(sparse, requires(PlaceComponent))]
pub struct NeedsComponent(pub u8);

#[derive(Component, Clone, Default)]
#[component(requires(NeedsComponent))]
pub struct ColonistComponent;

impl Lifecycle for ColonistComponent {
    fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
        let (x, needs) = (
            ctx.get::<PlaceComponent>(ctx.owner()).unwrap().x,
            ctx.get::<NeedsComponent>(ctx.owner()).unwrap().0,
        );
        note(ctx, format!("colonist:{x},{needs}"));
    }
}

#[derive(Default)]
struct NeedsSystem;

#[system]
impl System for NeedsSystem {}

fn at(x: u8) -> PlaceComponent {
    PlaceComponent { x, on: None }
}

fn ann(components: &str) -> Scene {
    level(&format!(
        r#""prefabs": {{ "P": {{ "components": {{ "Colonist": {{}} }} }} }}, "entities": {{ "Ann": {{ "components": {{ {components} }} }} }}"#
    ))
}

#[test]
fn required_components_arrive_on_every_route_unless_given_or_there() {
    let mut world = empty();
    world.spawn(ColonistComponent);
    world.spawn((ColonistComponent, at(9), at(1)));
    world.spawn_batch([2, 3].map(|x| (ColonistComponent, at(x))));
    world
        .add_entity(
            EntityBuilder::new()
                .add(ColonistComponent)
                .add(NeedsComponent(4)),
        )
        .unwrap();
    let entity = world.spawn(at(5));
    world.add(entity, ColonistComponent).unwrap();
    world.duplicate(entity).unwrap();
    let entity = world.spawn(());
    world.add_named(entity, "Colonist", "{}").unwrap();
    assert_eq!(
        trace(&mut world).replace("colonist:", ""),
        "0,0 1,0 2,0 3,0 0,4 5,0 5,0 0,0"
    );

    world
        .instantiate(&ann(r#""Colonist": {}, "Place": { "x": 6 }"#))
        .unwrap();
    world.spawn_prefab("P").unwrap();
    world
        .spawn_prefab_with("P", (at(7), ColonistComponent))
        .unwrap();
    world
        .run(|mut commands: Commands| _ = commands.spawn(ColonistComponent))
        .unwrap();
    assert_eq!(
        trace(&mut world).replace("colonist:", ""),
        "6,0 0,0 7,0 0,0"
    );
    assert!(world.has_system::<NeedsSystem>());
}

#[test]
fn a_required_component_is_attached_first() {
    let mut world = empty();
    world.on(|event: &ComponentAdded, ctx| note(ctx, event.component.name()));
    let entity = world.spawn(());
    world.add(entity, ColonistComponent).unwrap();
    world.spawn((ColonistComponent, at(0)));
    assert_eq!(
        trace(&mut world),
        ["Place Needs colonist:0,0 Colonist"; 2].join(" ")
    );
}

#[test]
fn removing_one_that_is_still_required_is_refused() {
    let mut world = empty();
    let entity = world.spawn(ColonistComponent);
    let both =
        "NeedsComponent cannot be removed from #0v0, since its ColonistComponent requires it";
    assert_panics(|| world.remove::<NeedsComponent>(entity), both);
    assert_says(world.remove_named(entity, "Needs").unwrap_err(), both);
    assert_panics(
        || world.run(|mut commands: Commands| commands.remove::<NeedsComponent>(entity)),
        both,
    );
    world.remove::<ColonistComponent>(entity);
    assert_eq!(world.remove(entity), Some(NeedsComponent(0)));
}

#[test]
fn queued_removals_are_judged_when_the_queue_ends() {
    let mut world = empty();
    let [freed, renewed, destroyed] = [(); 3].map(|()| world.spawn(ColonistComponent));
    world
        .run(|mut commands: Commands| {
            [freed, renewed, destroyed]
                .into_iter()
                .for_each(|it| commands.remove::<PlaceComponent>(it));
            commands.remove::<NeedsComponent>(freed);
            commands.remove::<ColonistComponent>(freed);
            commands.add(renewed, at(2));
            commands.remove_entity(destroyed);
        })
        .unwrap();
    assert!(world.entity(freed).unwrap().components().is_empty());
    assert_eq!(world.get::<PlaceComponent>(renewed), Some(&at(2)));
}

#[test]
fn one_that_data_takes_away_goes_back_to_its_default() {
    let mut world = empty();
    let raft = world.spawn(());
    let entity = world.spawn((
        ColonistComponent,
        PlaceComponent {
            x: 3,
            on: Some(raft),
        },
    ));
    world.remove_entity(raft);
    assert_eq!(world.get::<PlaceComponent>(entity), Some(&at(0)));

    let mut instance = world
        .instantiate(&ann(r#""Place": { "x": 4 }, "Needs": 1"#))
        .unwrap();
    let entity = instance.entities()[0];
    world.reload(&mut instance, &ann(r#""Needs": 1"#)).unwrap();
    assert_eq!(world.get::<PlaceComponent>(entity), Some(&at(0)));
    // The edit names one field, and the game has changed the other.
    world.get_mut::<PlaceComponent>(entity).unwrap().on = Some(entity);
    world
        .reload(&mut instance, &ann(r#""Place": { "x": 5 }, "Needs": 1"#))
        .unwrap();
    assert_eq!(
        world.get::<PlaceComponent>(entity),
        Some(&PlaceComponent {
            x: 5,
            on: Some(entity)
        })
    );
    world.reload(&mut instance, &ann("")).unwrap();
    assert!(world.entity(entity).unwrap().components().is_empty());
    trace(&mut world);
    world
        .reload(
            &mut instance,
            &ann(r#""Colonist": {}, "Needs": 2, "Place": { "x": 6 }"#),
        )
        .unwrap();
    assert_eq!(trace(&mut world), "colonist:6,2");
}

#[test]
fn omit_is_refused_while_the_requirer_stays() {
    let load = |keys: &str| {
        empty().instantiate(&level(&format!(
        r#""prefabs": {{ "P": {{ "components": {{ "Place": {{}}, "Colonist": {{}} }} }} }}, "entities": {{ "A": {{ "prefab": "P", {keys} }} }}"#
    )))
    };
    assert_says(
        load(r#""omit": ["Place"]"#).unwrap_err(),
        r#""Place" cannot be omitted, since Colonist requires it"#,
    );
    load(r#""omit": ["Place", "Colonist"]"#).unwrap();
    load(r#""omit": ["Place"], "components": { "Place": {} }"#).unwrap();
}

#[test]
fn a_default_that_panics_leaves_the_world_as_it_was() {
    #[derive(Component)]
    #[component(transient)]
    struct Broken;
    impl Default for Broken {
        fn default() -> Self {
            panic!("no default")
        }
    }
    #[derive(Component)]
    #[component(requires(PlaceComponent, Broken))]
    struct Needy;

    let mut world = empty();
    let entity = world.spawn(());
    assert_panics(|| world.spawn(Needy), "no default");
    assert_panics(|| world.spawn_batch([Needy]), "no default");
    assert_panics(|| world.add(entity, Needy), "no default");
    assert_panics(
        || world.add_entity(EntityBuilder::named("N").add(Needy)),
        "no default",
    );
    let file = level(r#""entities": { "A": { "components": { "Needy": {} } } }"#);
    assert_panics(|| world.restore_scene(&file), "no default");
    let whole = world.spawn((Needy, Broken, at(1)));
    assert_eq!(
        (world.entities(), world.get::<PlaceComponent>(whole)),
        (vec![entity, whole], Some(&at(1)))
    );
    assert!(world.entity(entity).unwrap().components().is_empty());
}

#[test]
fn the_schema_tells_of_requirements_and_states() {
    let schema = ecs_scene::SceneSchema::new().to_json();
    assert_says(&schema, "(requires Place, Needs)");
    assert_says(&schema, "(a state)");
}
