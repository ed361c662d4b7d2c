//! The parts that a file format is made of. `ecs-scene` is built on this module and nothing
//! private, so another format can be too. A game needs none of it.
//!
//! To load, give an [`Import`] every entity and then their data, and commit it. To save, walk an
//! [`Export`]. The value of a component is always JSON, through a [`Reader`] or a [`Writer`].
//!
//! ```standalone_crate
//! use ecs_core::format::{Import, ImportMode, Reader};
//! use ecs_core::prelude::*;
//!
//! #[derive(Component)]
//! struct GoldComponent(u32);
//!
//! let mut world = World::new();
//! let mut import = Import::new(&mut world, ImportMode::Load, "");
//! let chest = import.declare("Chest", true).unwrap();
//! let mut problems = Vec::new();
//! import.component(chest, ComponentType::named("Gold")?, &mut Reader::new("25"), &mut problems);
//! assert!(problems.is_empty());
//! import.commit();
//! assert_eq!(world.get::<GoldComponent>(chest).unwrap().0, 25);
//! # Ok::<(), WorldError>(())
//! ```

pub use super::edit::Normalized;
pub use super::export::Export;
pub use super::import::{Import, ImportMode};
pub use super::keys::Clash;
pub use super::metadata::Metadata;
pub use super::registry::Lookup;
pub use crate::json::{Kind, MAX_DEPTH, Problem, Raw, Reader, Writer, suggest};

use super::unknown::FileData;
use crate::dispatch::{Cause, SceneLoaderEvents};
use crate::entity::Entity;
use crate::world::World;

/// Destroys those of a scene's entities that are still alive, and withdraws its metadata.
pub fn unload(world: &mut World, entities: &[Entity], metadata: &Metadata) {
    if !metadata.is_empty() {
        (world.side_data_mut::<FileData>().scenes).remove_bare(metadata);
    }
    for &entity in entities {
        world.destroy_now(entity, Cause::Unloaded);
    }
    world.flush();
}

/// Emits [`SceneLoaderEvents::Error`] for a file that was refused.
pub fn report_refusal(world: &mut World, error: &dyn std::fmt::Display) {
    world.deliver_with(|| SceneLoaderEvents::Error {
        message: error.to_string(),
    });
    world.flush();
}
