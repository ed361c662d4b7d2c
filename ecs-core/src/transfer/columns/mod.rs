//! The entities of a binary save: their values as a column of bytes for each type, and their exact layout.
//!
//! The rest of such a save is JSON, which `ecs-scene` writes and reads. So are the entities that have unknown data, and the
//! absent ones. `docs/binary-format.md` specifies it all.

mod directory;
mod restore;
mod saved;
mod to_json;
mod write;

pub use directory::Block;
pub use restore::ColumnPlan;
pub(super) use restore::ExactRestore;
pub use saved::SavedColumns;
pub use to_json::ConversionError;
pub use write::ColumnWriter;
