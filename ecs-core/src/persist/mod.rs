//! Worlds to and from JSON: the registry of names, access by name, import and export, and the data
//! from files that no type claims. It reaches a world through `world`'s crate-wide methods alone.

mod commit;
mod definition;
mod diff;
mod duplicate;
mod edit;
pub mod editor;
mod events;
mod export;
pub mod format;
mod generated_keys;
mod import;
mod instance;
mod keys;
mod metadata;
mod named;
mod parents;
mod patch;
mod prefab;
mod prefab_spawn;
mod prefab_value;
mod record;
mod references;
mod registry;
mod remains;
mod resource;
mod resource_files;
mod resource_type;
mod scenes;
mod snapshot;
mod thread_probe;
mod unknown;
mod values;

pub use definition::{Definition, EntityFields, Json, Migrated, Saved, entity_migration, migrated};
pub use diff::Difference;
pub use events::EventSubmission;
pub use export::{are_in_creation_order, write_entity, write_known_keys, write_versions};
pub use instance::{ImportInstance, SceneChange, find_restored};
pub use keys::{Misread, Missing, stand_in};
pub use parents::ImportParents;
pub use prefab::{Prefab, define_prefab, prefab_named, prefab_names, use_component};
pub use prefab_spawn::{Blueprint, BlueprintEntity};
pub use prefab_value::PrefabValue;
pub use record::SceneRecord;
pub use registry::{ComponentSubmission, register};
pub use resource::{
    AnyResource, CloneResource, Resource, ResourceDefinition, ResourceSubmission, register_resource,
};
pub use resource_files::{ExportResources, ImportResources};
pub use resource_type::ResourceType;
pub use snapshot::Snapshot;
pub use thread_probe::{NotThreadSafe, ThreadProbe};
