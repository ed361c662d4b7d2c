//! Scenes written for babylonjsmarket load, run and come back whole.

use std::{fmt, fs};

use ecs_scene::prelude::*;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

use crate::support::{
    Folder, LEVEL, arcade, assert_has, json, real_scene_folder, real_scenes, resave,
};

// This test program knows a few of the fields that `arcade` knows.
#[derive(Component, Default)]
struct MeshPrimitiveComponent {
    position: [f32; 3],
    material: Option<Material>,
}

#[derive(Data)]
struct Material {
    diffuse_color: Option<[f32; 3]>,
}

#[derive(Component, Default)]
struct ArcCameraComponent {
    target: Option<Entity>,
}

fn resave_knowing_little(file: &str) -> String {
    let mut world = World::new();
    world.load_scene(file).unwrap();
    world.to_json().unwrap()
}

/// The keys of an object in file order, which `Value` forgets.
#[derive(Default, PartialEq, Debug)]
struct Keys(Vec<String>);

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Keys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, IgnoredAny)) = map.next_entry()? {
            self.0.push(key);
        }
        Ok(self)
    }
}

fn entity_order(text: &str) -> Keys {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        entities: Option<Keys>,
        scene_data: Option<Box<File>>,
    }
    let file: File = serde_json::from_str(text).unwrap();
    file.scene_data
        .map_or(file.entities, |scene| scene.entities)
        .unwrap()
}

#[track_caller]
fn assert_keeps(original: &Value, saved: &Value, path: &str) {
    match (original, saved) {
        (Value::Object(original), Value::Object(saved)) => {
            for (key, value) in original {
                match saved.get(key) {
                    Some(kept) => assert_keeps(value, kept, &format!("{path}.{key}")),
                    None => assert!(key == "_enabled" && value == true, "{path}.{key} is lost"),
                }
            }
        }
        (Value::Array(original), Value::Array(saved)) => {
            assert_eq!(original.len(), saved.len(), "{path}");
            for (index, (value, kept)) in original.iter().zip(saved).enumerate() {
                assert_keeps(value, kept, &format!("{path}[{index}]"));
            }
        }
        (Value::Number(original), Value::Number(saved)) => {
            let single = |number: &serde_json::Number| number.as_f64().unwrap() as f32;
            assert_eq!(single(original), single(saved), "{path}");
        }
        _ => assert_eq!(original, saved, "{path}"),
    }
}

fn assert_round_trip(file: &str, resave: fn(&str) -> String) {
    let text = fs::read_to_string(file).unwrap();
    let save = resave(file);
    let original = json(&text);
    assert_keeps(
        original.get("sceneData").unwrap_or(&original),
        &json(&save),
        file,
    );
    assert_eq!(entity_order(&text), entity_order(&save), "{file}");
    assert_eq!(
        resave(&Folder::new().write("again.json", &save)),
        save,
        "{file}"
    );
}

#[test]
fn our_level_comes_back_whole() {
    assert_round_trip(LEVEL, resave);
    assert_round_trip(LEVEL, resave_knowing_little);
}

#[test]
fn every_real_scene_comes_back_whole_from_arcade() {
    for file in real_scenes() {
        assert_round_trip(&file, resave);
    }
}

#[test]
fn every_real_scene_comes_back_whole_from_a_program_that_knows_few_fields() {
    for file in real_scenes() {
        assert_round_trip(&file, resave_knowing_little);
    }
}

#[test]
fn the_pinball_camera_ends_up_looking_at_the_ball() {
    let Some(folder) = real_scene_folder() else {
        return;
    };
    let file = folder.join("pinball.json");
    let file = file.to_str().unwrap();
    assert_has(
        &arcade(&["run", file, "--ticks", "60"]).ok(),
        "Camera looks at Ball (0, 0.5, -14)",
    );

    let save = json(&arcade(&["run", file, "--ticks", "60", "--save", "-"]).ok());
    let camera = &save["entities"]["Camera"]["components"]["ArcCamera"];
    assert_eq!(camera["target"], "Ball");
    assert_keeps(&json!([0, 0.5, -14]), &camera["lookAt"], "lookAt");
}

#[test]
fn the_wrapped_scene_is_refused_with_the_cause() {
    let Some(folder) = real_scene_folder() else {
        return;
    };
    let outcome = arcade(&["run", folder.join("refused-wrapped.json").to_str().unwrap()]);
    assert_eq!((outcome.code, outcome.out.as_str()), (Some(1), ""));
    assert_has(&outcome.err, "refused-wrapped.json:");
    assert_has(&outcome.err, "is wrapped");
}

#[test]
fn what_a_scene_leaves_out_means_what_it_means_to_babylonjsmarket() {
    let folder = Folder::new();
    let body = |physics| json!({ "components": { "Physics": physics } });
    let scene = json!({ "entities": {
        "Floor": body(json!({ "mass": 0 })),
        "Ball": body(json!({})),
        "Lift": body(json!({ "mass": 0, "motionType": "kinematic" })),
        "Boss": { "components": { "Health": { "hp": 50 }, "MeshPrimitive": { "position": { "x": 1, "z": 3 } } } },
    } });
    let file = folder.write("defaults.json", &scene.to_string());
    let save = json(&arcade(&["run", &file, "--ticks", "1", "--save", "-"]).ok());
    let components = |name: &str| &save["entities"][name]["components"];
    assert_eq!(
        ["Floor", "Ball", "Lift"].map(|it| &components(it)["Physics"]["motionType"]),
        ["static", "dynamic", "kinematic"]
    );
    assert_eq!(components("Boss")["Health"]["maxHp"].as_f64(), Some(50.0));
    assert_keeps(
        &json!({ "x": 1, "y": 0, "z": 3 }),
        &components("Boss")["MeshPrimitive"]["position"],
        "position",
    );
}
