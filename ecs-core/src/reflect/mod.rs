//! What a tool needs in order to show and edit a world without knowing its types. The inspector and
//! the command line use nothing else.
//!
//! | Item | Is |
//! |---|---|
//! | [`ValueType`] | A component type or a saved resource type: its names and schema, and its values in a world as JSON |
//! | [`Patch`] | A change to such JSON |
//! | [`MapEntities`] | The walk over the entities that a value refers to |
//! | [`EntityBatch`] | Entities outside a world |
//! | [`systems`], [`step`] | A world's systems, and one update while it is paused |
//! | [`slot_count`], [`entity_in_slot`] | A walk over the entities that can be spread over many frames |
//! | [`Node`], [`Reader`], [`Writer`] | JSON text, with positions and exact numbers |
//!
//! The JSON of a [`ValueType`] is **exact**: it has every field, unknown ones too, and no `_enabled`.
//! A reference is U+0001 and then the handle, as in `"\u0001#12v0"`, even if its entity has a name or
//! is dead. Reading also takes names, partial values and all else that a scene may say.
//!
//! ```standalone_crate
//! use ecs_core::prelude::*;
//! use ecs_core::reflect::{Operation, Patch, Tree};
//!
//! #[derive(Component)]
//! struct BagComponent {
//!     coins: Vec<u8>,
//! }
//!
//! let mut world = World::new();
//! let hero = world.spawn(BagComponent { coins: vec![1, 2] });
//!
//! let bag = ComponentType::named("Bag")?.value_type();
//! let before = Tree::parse(&bag.to_json(&world, hero)?.unwrap())?;
//! let path = ["coins", "1"].map(String::from);
//! let after = Patch::at(&path, Operation::Set("9"))?.apply(&before)?;
//! bag.parse(&world, after.as_str())?.assign(&mut world, hero, Cause::Added)?;
//! assert_eq!(world.get::<BagComponent>(hero).unwrap().coins, [1, 9]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod definition;
pub(crate) mod events;
pub(crate) mod geometry;
mod named;
pub(crate) mod references;
pub(crate) mod registry;
#[cfg(feature = "net")]
pub(crate) mod replication;
mod slots;
pub(crate) mod thread_probe;
pub(crate) mod transient;
pub(crate) mod value;
pub(crate) mod value_info;
mod value_type;

pub use registry::Lookup;
pub use slots::{entity_in_slot, slot_count};
pub use value::DynamicValue;
pub use value_type::ValueType;

pub use crate::codec::patch::{Operation, Patch, Patched, Piece};
pub use crate::entity::{EntityMapper, MapEntities};
pub use crate::json::{Kind, MAX_DEPTH, Node, Problem, Raw, Reader, Tree, Writer};
pub use crate::system::info::{
    SystemInfo, set_system_enabled, step, step_count, step_once, systems, time_systems,
    update_count,
};
pub use crate::world::{EntityBatch, UnknownData, UnknownValue};
