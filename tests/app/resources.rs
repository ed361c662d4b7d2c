//! Saved resources in the JSON Schema.

use ecs_scene::SceneSchema;
use ecs_scene::prelude::*;

use crate::support::json;

#[derive(Resource, Default)]
#[resource(version = 2)]
struct TideResource {
    height: u8,
}

#[test]
fn the_schema_knows_the_saved_resources() {
    let scene = |members| {
        json(&format!(
            r#"{{ "formatVersion": 2, "resources": {{ {members} }} }}"#
        ))
    };
    let mut world = World::new();
    world.insert_resource(TideResource::default());
    for strict in [false, true] {
        let schema = json(&SceneSchema::new().strict(strict).to_json());
        let validator = jsonschema::validator_for(&schema).unwrap();
        assert!(validator.is_valid(&json(&world.to_json().unwrap())));
        assert!(validator.is_valid(&scene(r#""TideResource": { "height": 1 }"#)));
        assert!(!validator.is_valid(&scene(r#""Tide": { "height": 256 }"#)));
        assert_eq!(validator.is_valid(&scene(r#""Odd": 1"#)), !strict);
    }
}
