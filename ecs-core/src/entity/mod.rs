//! Who exists: handles, the slots behind them, names, tags and the hierarchy. Nothing here knows of components.

mod handle;
mod hierarchy;
mod names;
mod slots;
mod sparse;
mod tags;
mod targets;

pub use handle::Entity;
pub(crate) use hierarchy::Hierarchy;
pub(crate) use names::{NameIndex, Names};
pub(crate) use slots::FreeList;
pub use slots::{Location, Slots};
pub(crate) use sparse::SparseMap;
pub(crate) use tags::Tags;
pub use targets::{MapValues, NoTargets, TargetMethods, TargetProbe};
