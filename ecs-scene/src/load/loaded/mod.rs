//! The scenes that a world has loaded: which entities, metadata and resources each one owns.
//!
//! This is state of the world, so a rollback puts it back, and a [`SceneInstance`] only names its
//! entry. The world keeps the scenes' prefabs and the systems that they started in the same way.
//!
//! After a restore, the entries say only what the file does. An instance joins the entry that it matches,
//! and adds nothing that a save would show.
//!
//! [`SceneInstance`]: super::SceneInstance

mod adopt;
mod entry;
#[cfg(feature = "edit")]
mod file;
mod list;
mod outline;
mod records;
mod resources;
mod restore;

pub(crate) use entry::{LoadedScene, next_id};
pub(crate) use list::LoadedScenes;
pub(crate) use resources::GivenResources;
pub(crate) use restore::SavedScenes;
