//! Which systems run, and in what order.

use crate::support::*;

macro_rules! systems {
    ($($(#[$attribute:meta])* $name:ident $method:ident $line:literal;)*) => {$(
        #[derive(Default)]
        struct $name;

        $(#[$attribute])*
        impl System for $name {
            fn $method(&mut self, world: &mut World, _: f32) {
                note(world, $line);
            }
        }
    )*};
}

systems! {
    #[system] FirstSystem on_update "first";
    #[system(after = FirstSystem)] SecondSystem on_update "second";
    #[system(after = SecondSystem)] ThirdSystem on_update "third";
    #[system(after = ThirdSystem, before = LastSystem)] BetweenSystem on_update "between";
    LastSystem on_update "last";
    #[system(after = FirstSystem)] StepSystem on_fixed_update "step";
    #[system] AntSystem on_update "ant";
    #[system] BeeSystem on_update "bee";
    #[system] CatSystem on_update "cat";
}

#[derive(Component, Clone)]
struct AntComponent;
#[derive(Component, Clone)]
struct BeeComponent;
#[derive(Component, Clone)]
struct CatComponent;

fn order(world: &mut World) -> String {
    world.update(0.0);
    trace(world)
}

fn with(component: &str) -> Scene {
    parse(&format!(
        r#"{{ "entities": {{ "{component}": {{ "components": {{ "{component}": {{}} }} }} }} }}"#
    ))
}

#[test]
fn an_order_holds_through_systems_that_the_world_lacks() {
    let mut world = empty();
    world.add_system(LastSystem);
    world.add_system(ThirdSystem);
    world.add_system(FirstSystem);
    assert_eq!(order(&mut world), "first third last");
}

#[test]
fn a_rule_that_can_never_hold_earns_one_warning() {
    logged("");
    let mut world = empty();
    world.add_system(StepSystem);
    world.add_system(FirstSystem);
    world.update(0.0);
    world.add_system(LastSystem);
    world.update(1.0);
    assert_eq!(logged("StepSystem cannot run after FirstSystem").len(), 1);
}

#[test]
fn a_restore_gives_every_world_the_systems_of_the_saved_one() {
    let (mut played, _) = load(&with("Bee"));
    played.add_system(LastSystem);
    played.instantiate(&with("Ant")).unwrap();
    played.remove_entity(id(&played, "Bee"));
    played.add_system_fn(|world, _| {
        _ = world.set_system_enabled::<LastSystem>(world.find("Ant").is_none())
    });
    assert_eq!(order(&mut played), "bee last ant");

    for earlier in [&[][..], &["Cat", "Ant"], &["Ant", "Bee"]] {
        let mut world = empty();
        world.add_system(LastSystem);
        earlier
            .iter()
            .for_each(|it| _ = world.instantiate(&with(it)).unwrap());
        world.add_system_fn(|_, _| {});
        world.restore_scene(&save(&played)).unwrap();
        assert_eq!(world.to_json().unwrap(), played.to_json().unwrap());
        assert_eq!(order(&mut world), "bee ant");
        world.set_system_enabled::<LastSystem>(true);
        assert_eq!(order(&mut world), "bee last ant");
    }
}

#[test]
fn a_save_names_no_system_that_its_components_would_start() {
    let (mut world, _) = load(&with("Ant"));
    world.instantiate(&with("Bee")).unwrap();
    assert_eq!(saved(&world)["formatVersion"], 1);
    world.remove_entity(id(&world, "Ant"));
    assert_eq!(
        saved(&world)["saveState"],
        json!({ "systems": { "AntSystem": 0 } })
    );
}

#[test]
fn a_program_that_lacks_a_system_saves_its_name_again() {
    let state = json!({ "systems": { "ModSystem": 0 }, "switches": { "ModSystem": false } });
    let mut world = empty();
    world
        .restore_scene(&parse(&format!(
            r#"{{ "formatVersion": 3, "save": true, "saveState": {state} }}"#
        )))
        .unwrap();
    assert_eq!(saved(&world)["saveState"], state);
}

#[test]
fn the_system_of_a_prefab_starts_again_once_an_entity_needs_it() {
    let (mut world, _) = load(&level(
        r#""prefabs": { "Cat": { "components": { "Cat": {} } } }"#,
    ));
    world.restore_scene(&save(&World::new())).unwrap();
    assert_eq!(order(&mut world), "");
    world.spawn_prefab("Cat").unwrap();
    assert_eq!(order(&mut world), "cat");
}

#[derive(Component, Clone)]
struct ShopComponent;

#[derive(Default)]
struct ShopSystem;

#[system]
impl System for ShopSystem {
    fn on_initialize(&mut self, ctx: &mut SystemContext<Self>) {
        ctx.insert_resource(PurseResource { gold: 5, limit: 9 });
        ctx.create_entity("Clerk").unwrap();
    }
}

#[test]
fn a_system_that_a_restore_starts_does_not_undo_or_repeat_what_the_save_has() {
    let (mut played, _) = load(&with("Shop"));
    played.resource_mut::<PurseResource>().unwrap().gold = 70;
    assert_eq!(
        restored(&played).to_json().unwrap(),
        played.to_json().unwrap()
    );

    // This save is from a game that never ran the system.
    let mut older = World::new();
    older.spawn(ShopComponent);
    played.restore_scene(&save(&older)).unwrap();
    assert_eq!(
        played.resource(),
        Some(&PurseResource { gold: 5, limit: 9 })
    );
    assert_eq!(
        restored(&older).to_json().unwrap(),
        played.to_json().unwrap()
    );
}
