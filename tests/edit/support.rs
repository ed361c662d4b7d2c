//! The types and the files that the tests edit.

// The fields are only read as JSON.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ecs_scene::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

#[derive(Component, Data, Clone, Default)]
#[component(position)]
pub struct SpotComponent {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone)]
pub struct GunComponent {
    #[component(default = 4.0, alias = "reach", radius)]
    pub range: f32,
    /// Its default is not its type's.
    #[component(default = Shot { damage: 5, speed: 9 })]
    pub shot: Shot,
    pub aim: Aim,
    pub target: Option<Entity>,
    pub label: String,
    pub spare: Option<Shot>,
}

#[derive(Data, Clone, Default)]
pub struct Shot {
    pub damage: u32,
    pub speed: u32,
}

#[derive(Component, Data, Clone, Default)]
pub enum Aim {
    #[default]
    First,
    Near {
        within: u32,
        of: Entity,
    },
}

#[derive(Component, Clone, Default)]
pub struct RouteComponent {
    pub points: Vec<SpotComponent>,
    pub grudges: BTreeMap<Entity, u8>,
    pub costs: BTreeMap<String, u8>,
}

#[derive(Component, Clone)]
#[component(requires(SpotComponent))]
pub struct PlotComponent;

#[derive(Component, Clone)]
pub struct PriceComponent {
    pub gold: u32,
}

#[derive(Component, Clone, Default)]
pub struct CoinsComponent(pub u32);

#[derive(Component, Clone, Default)]
pub struct StockComponent(pub BTreeMap<String, u8>);

#[derive(Serialize, Deserialize, Clone)]
#[serde(tag = "kind")]
pub enum Order {
    Follow { whom: Entity, note: String },
}

#[derive(Component, Clone)]
pub struct OrderComponent {
    pub order: Order,
}

#[derive(Component, Default)]
#[component(version = 2, migrate = double)]
pub struct AgedComponent {
    pub size: u32,
}

fn double(_: u32, value: &mut Value) -> Result<(), &'static str> {
    value["size"] = (2 * value["size"].as_u64().ok_or("no size")?).into();
    Ok(())
}

#[derive(Component, Default)]
pub struct BombComponent;

impl Lifecycle for BombComponent {
    fn on_attach(&mut self, _: &mut HookContext<Self>) {
        panic!("an editor runs no hook");
    }
}

#[derive(Resource, Default)]
pub struct ScoreResource {
    pub lives: u32,
    pub leader: Option<Entity>,
}

pub const PREFABS: &str = r#"{
  "formatVersion": 2,
  "prefabs": {
    "Bow": { "components": { "Gun": { "range": 4, "shot": { "damage": 8, "speed": 12 } } } },
    // Shoots at whatever is named Road.
    "Archer": {
      "tags": ["tower"],
      "components": { "Price": { "gold": 30 }, "Route": { "grudges": { "Gun": 1, "Road": 2 } } },
      "children": { "Gun": { "prefab": "Bow", "components": { "Gun": { "target": "Road" } } } }
    },
    "Cannon": { "prefab": "Archer", "children": { "Gun": { "components": { "Gun": { "reach": 5 } } } } }
  }
}
"#;

pub const LEVEL: &str = r#"{
  "formatVersion": 2,
  "include": ["prefabs.json"],
  "resources": { "Score": { "leader": "Bastion" } },
  "entities": {
    "Road": {
      "components": {
        "Route": {
          "points": [
            { "x": 0, "y": 3 }, // the start
            { "x": 8, "y": 3 }
          ]
        }
      }
    },

    "Watch": { "prefab": "Archer" }, // on the hill
    "Bastion": {
      "prefab": "Cannon",
      "children": { "Gun": { "components": { "Gun": { "shot": { "damage": 30 } } } } }
    },
    "Flag": { "parent": "Bastion", "components": { "gun": { "target": "Bastion/Gun", "label": "Bastion" } } }
  }
}
"#;

pub struct Project {
    pub folder: TempDir,
    pub editor: SceneEditor,
}

pub fn project(level: &str) -> Project {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("level.json"), level).unwrap();
    fs::write(folder.path().join("prefabs.json"), PREFABS).unwrap();
    Project {
        editor: SceneEditor::open(folder.path().join("level.json")).unwrap(),
        folder,
    }
}

impl Project {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn saved(&mut self, name: &str) -> String {
        self.editor.save().unwrap();
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The lines of the saved level that `LEVEL` lacks.
    pub fn new_lines(&mut self) -> Vec<String> {
        let text = self.saved("level.json");
        text.lines()
            .filter(|it| !LEVEL.lines().any(|old| old == *it))
            .map(|it| it.trim().to_owned())
            .collect()
    }

    pub fn loaded(&mut self) -> Value {
        self.editor.save().unwrap();
        dump(&self.path("level.json"))
    }

    /// The message of an edit that must change nothing.
    pub fn refusal(
        &mut self,
        edit: impl FnOnce(&mut SceneEditor) -> Result<(), SceneError>,
    ) -> String {
        let texts = |editor: &SceneEditor| {
            Vec::from_iter(editor.unsaved().iter().map(|it| it.1.to_owned()))
        };
        let before = texts(&self.editor);
        let error = edit(&mut self.editor).unwrap_err();
        assert_eq!(texts(&self.editor), before);
        format!("{error:#}")
    }
}

/// The save of the world that a file loads to.
pub fn dump(path: &Path) -> Value {
    let mut world = World::new();
    world.load_scene(path).unwrap();
    serde_json::from_str(&world.to_json().unwrap()).unwrap()
}
