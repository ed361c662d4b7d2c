//! Handles, the slots behind them, names, tags, the hierarchy, the prefabs of instances, and the walk
//! over the handles in a value. Nothing here knows of components.

mod handle;
mod hierarchy;
mod map_entities;
mod names;
mod origins;
mod prefab_ref;
mod slots;
mod sparse;
mod tags;
mod walker;

pub use handle::Entity;
pub(crate) use hierarchy::{Hierarchy, HierarchyCopy};
pub use map_entities::{EntityMapper, Leaf, MapEntities, Own, Skip, Walk};
pub(crate) use names::{NameIndex, Names};
pub(crate) use origins::Origins;
pub use prefab_ref::PrefabRef;
pub(crate) use slots::{FreeList, SlotsCopy};
pub use slots::{Location, Slots};
pub(crate) use sparse::SparseMap;
pub(crate) use tags::Tags;
pub use walker::{NoWalk, WalkProbe, Walker};
