//! Entities on their way into a world and out of it: from a file and to one, as copies, and as the
//! instances of prefabs. Whatever comes in is an [`EntityBatch`](crate::reflect::EntityBatch).

mod columns;
mod commit;
mod copy;
mod entity_json;
mod exact_import;
mod export;
mod generated_keys;
mod import;
mod keys;
mod prefab;
pub mod scene_support;
mod selection;
mod take;

pub(crate) use entity_json::{write_entity, write_prefab};
pub(crate) use export::Export;
pub use prefab::{Prefab, Prefabs};
