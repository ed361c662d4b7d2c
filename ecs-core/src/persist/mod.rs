//! Worlds to and from JSON: the registry of names, access by name, import and export, and the data
//! from files that no type claims. It reaches a world through `world`'s crate-wide methods alone.

mod commit;
mod definition;
mod edit;
mod events;
mod export;
pub mod format;
mod import;
mod keys;
mod metadata;
mod named;
mod patch;
mod references;
mod registry;
mod thread_probe;
mod unknown;
mod values;

pub use definition::{Definition, Json, Saved, migrated, swap_whole};
pub use events::EventSubmission;
pub use export::{write_entity, write_versions};
pub use registry::{ComponentSubmission, register};
pub use thread_probe::{NotThreadSafe, ThreadProbe};
