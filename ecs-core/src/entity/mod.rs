//! Who exists: handles, the slots behind them, names and tags. Nothing here knows of components.

mod handle;
mod names;
mod slots;
mod sparse;
mod tags;

pub use handle::Entity;
pub(crate) use names::{NameIndex, Names};
pub(crate) use slots::FreeList;
pub use slots::{Location, Slots};
pub(crate) use sparse::SparseMap;
pub(crate) use tags::Tags;
