//! Handles, the slots behind them, names, tags, the hierarchy, and the walk over the handles in a
//! value. Nothing here knows of components.

mod handle;
mod hierarchy;
mod map_entities;
mod names;
mod slots;
mod sparse;
mod tags;
mod walker;

pub use handle::Entity;
pub(crate) use hierarchy::Hierarchy;
pub use map_entities::{EntityMapper, Leaf, MapEntities, Own, Skip, Walk};
pub(crate) use names::{NameIndex, Names};
pub(crate) use slots::FreeList;
pub use slots::{Location, Slots};
pub(crate) use sparse::SparseMap;
pub(crate) use tags::Tags;
pub use walker::{NoWalk, WalkProbe, Walker};
