//! From a world to a scene, and from there to a file.

mod atomic;
mod background;
mod format;
mod os;
mod scene;
mod selection;
mod text;

use std::path::Path;

pub(crate) use atomic::create_folder;
pub use background::PendingSave;
use ecs_core::World;
use ecs_core::scene_support::Block;
pub(crate) use os::retry_while_held;
pub(crate) use selection::{export, stream_out};
pub(crate) use text::Draft;

use crate::diagnostic::SceneError;
use crate::parse::pending;

/// The JSON of a save, and its blocks if it is binary. `file` is only for messages.
pub(crate) fn contents(
    world: &World,
    file: &str,
    is_binary: bool,
) -> Result<(String, Vec<Block>), SceneError> {
    let mut draft = Draft::new(file, is_binary);
    draft.world(world, None)?;
    draft.finish()
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), SceneError> {
    pending::wait_for(path);
    atomic::replace(path, bytes).map_err(|error| SceneError::io("save", path, &error))
}
