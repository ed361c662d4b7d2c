//! What must not depend on the linker or the optimiser. This package has few dependencies, so that
//! it is cheap to run in release and with LTO too.

use ecs_scene::prelude::*;
use test_plugin as _;

#[test]
fn a_component_of_another_crate_loads_when_only_a_scene_names_it() {
    let text = r#"{"entities": {"Lamp": {"components": {"Lantern": {}}}}}"#;
    let mut world = World::new();
    let instance = world.instantiate(&Scene::parse(text).unwrap()).unwrap();
    assert!(instance.warnings().is_empty());

    world.update(1.0);
    let refill = r#"{"entity": "Lamp", "amount": 5}"#;
    world.emit_named("lantern.refill", refill).unwrap();

    let save: serde_json::Value = serde_json::from_str(&world.to_json().unwrap()).unwrap();
    let lantern = &save["entities"]["Lamp"]["components"]["Lantern"];
    assert_eq!(lantern["fuel"], 10 - 1 + 5);
}

#[derive(Default)]
struct Log(Vec<String>);

macro_rules! logging {
    ($($name:ident)*) => {$(
        #[derive(Component)]
        struct $name;

        impl Lifecycle for $name {
            fn on_attach(&mut self, ctx: &mut HookContext<Self>) {
                ctx.resource_mut::<Log>().unwrap().0.push(format!("+{}", stringify!($name)));
            }

            fn on_detach(&mut self, ctx: &mut HookContext<Self>) {
                ctx.resource_mut::<Log>().unwrap().0.push(format!("-{}", stringify!($name)));
            }
        }
    )*};
}

// Declared, spawned and listed in three different orders, none of them that of the names.
logging!(Fog Ammo Gun Cape Exit Boots Door);

const DETACHED: &str = "-Ammo -Boots -Cape -Door -Exit -Fog -Gun";

fn logged_world() -> World {
    let mut world = World::new();
    world.insert_resource(Log::default());
    world
}

fn take_log(world: &mut World) -> String {
    std::mem::take(&mut world.resource_mut::<Log>().unwrap().0).join(" ")
}

#[test]
fn seven_spawned_components_run_their_hooks_in_a_fixed_order() {
    let mut world = logged_world();
    let entity = world.spawn((Door, Gun, Ammo, Exit, Boots, Fog, Cape));
    let attached = "+Door +Gun +Ammo +Exit +Boots +Fog +Cape";
    assert_eq!(take_log(&mut world), attached);
    world.remove_entity(entity);
    assert_eq!(take_log(&mut world), DETACHED);
}

#[test]
fn seven_loaded_components_attach_in_file_order_and_detach_in_name_order() {
    let text = r#"{"entities": {"Hero": {"components":
        {"Gun": {}, "Boots": {}, "Fog": {}, "Ammo": {}, "Door": {}, "Cape": {}, "Exit": {}}
    }}}"#;
    let mut world = logged_world();
    world.instantiate(&Scene::parse(text).unwrap()).unwrap();
    let attached = "+Gun +Boots +Fog +Ammo +Door +Cape +Exit";
    assert_eq!(take_log(&mut world), attached);
    world.clear();
    assert_eq!(take_log(&mut world), DETACHED);
}
