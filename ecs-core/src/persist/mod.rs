//! Worlds to and from JSON: the registry of names, access by name, import and export, and the data
//! from files that no type claims. It reaches a world through `world`'s crate-wide methods alone.

mod commit;
mod definition;
mod edit;
mod events;
mod export;
pub mod format;
mod generated_keys;
mod import;
mod instance;
mod keys;
mod metadata;
mod named;
mod patch;
mod record;
mod references;
mod registry;
mod resource;
mod resource_files;
mod resource_type;
mod scenes;
mod thread_probe;
mod unknown;
mod values;

pub use definition::{Definition, Json, Migrated, Saved, entity_migration, migrated};
pub use events::EventSubmission;
pub use export::{write_entity, write_versions};
pub use instance::{ImportInstance, SceneChange, find_restored};
pub use keys::{Misread, Missing, stand_in};
pub use record::SceneRecord;
pub use registry::{ComponentSubmission, register};
pub use resource::{
    AnyResource, CloneResource, Resource, ResourceDefinition, ResourceSubmission, register_resource,
};
pub use resource_files::{ExportResources, ImportResources};
pub use resource_type::ResourceType;
pub use thread_probe::{NotThreadSafe, ThreadProbe};
