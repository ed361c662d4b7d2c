//! `version` and `migrate` reach the loader.

use ecs_scene::prelude::*;

use crate::assert_mentions;

#[derive(Component)]
#[component(version = 2, migrate = Self::upgrade)]
struct Fuel {
    litres: u64,
}

impl Fuel {
    fn upgrade(from: u32, value: &mut Value) -> Result<(), Box<dyn std::error::Error>> {
        let barrels = value["barrels"]
            .as_u64()
            .ok_or(format!("no barrels in version {from}"))?;
        *value = serde_json::json!({"litres": barrels * 159});
        Ok(())
    }
}

#[derive(Component)]
#[component(version = 3)]
struct Oil {
    litres: u64,
}

fn load_version_one(components: &str) -> Result<World, SceneError> {
    let entities = format!(r#"{{"It": {{"components": {{{components}}}}}}}"#);
    let scene = Scene::parse(format!(r#"{{"formatVersion": 1, "entities": {entities}}}"#))?;
    let mut world = World::new();
    world.instantiate(&scene)?;
    Ok(world)
}

#[test]
fn an_old_form_goes_through_migrate() {
    let world = load_version_one(r#""Fuel": {"barrels": 2}"#).unwrap();
    assert_eq!(
        world.get::<Fuel>(world.find("It").unwrap()).unwrap().litres,
        318
    );
    assert_eq!(ComponentType::of::<Fuel>().value_type().version(), 2);
}

#[test]
fn the_error_of_a_migration_is_shown() {
    let error = load_version_one(r#""Fuel": {}"#).err().unwrap();
    assert_mentions(&error.to_string(), &["no barrels in version 1"]);
}

#[test]
fn without_migrate_an_old_form_is_read_as_it_is() {
    let world = load_version_one(r#""Oil": {"litres": 4}"#).unwrap();
    assert_eq!(
        world.get::<Oil>(world.find("It").unwrap()).unwrap().litres,
        4
    );
}
