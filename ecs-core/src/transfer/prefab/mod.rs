//! The prefabs that a world has loaded: as data to read, and as entities to spawn.
//!
//! Inheritance, overrides and patches are a matter of files, which `ecs-scene` settles. A world sees the
//! outcome: a [`Blueprint`], the flat list of the entities that one spawn makes.

mod blueprint;
mod data;
mod renames;
mod spawn;
mod table;
mod value;

pub use blueprint::{Blueprint, BlueprintEntity};
pub use data::Prefabs;
pub use table::{Prefab, PrefabChanges, PrefabSource};
pub use value::PrefabValue;
