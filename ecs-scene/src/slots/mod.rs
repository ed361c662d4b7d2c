//! Named saves in a folder, one file each: `{"name", "timestamp", "sceneData", "sceneName",
//! "metadata"}`.

mod autosave;
mod events;
mod file_name;
mod folder;
mod list;

use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

pub use autosave::AutosaveSystem;
use ecs_core::World;
use ecs_core::reflect::{Raw, Reader};
use ecs_core::scene_support::Block;
pub use events::SaveLoadEvents;
use folder::Folder;
pub use list::{SlotInfo, SlotList};
use serde_json::Value;

use crate::diagnostic::{SceneError, SceneErrorKind};
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::{SCENE_NAME, pack, pending};
use crate::save::{self, Draft, PendingSave};

/// A folder of named saves. Any text is safe as a slot's name.
///
/// Whatever fails here also emits `saveload.error`, if it was given a world.
///
/// ```no_run
/// use ecs_scene::prelude::*;
///
/// let mut world = World::new();
/// let slots = SaveSlots::new("saves");
/// slots.save(&mut world, "Before the boss")?;
/// for slot in slots.list()?.slots() {
///     println!("{} at {}", slot.name(), slot.timestamp());
/// }
/// slots.load(&mut world, "Before the boss")?;
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SaveSlots {
    folder: Folder,
    /// The autosave whose end has not been told yet, and whether it makes a new slot. Clones share it.
    pending: Arc<Mutex<Option<(PendingSave, bool)>>>,
}

impl SaveSlots {
    /// The name of the slot that [`autosave`](Self::autosave) writes.
    pub const AUTOSAVE: &str = "autosave";

    /// The slots in `folder`, which the first save creates.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self {
            folder: Folder {
                path: folder.as_ref().to_owned(),
                loader: SceneLoader::new(),
                is_binary: false,
            },
            pending: Arc::default(),
        }
    }

    /// Reads and loads slots with the options of `loader`.
    #[must_use]
    pub fn loader(mut self, loader: SceneLoader) -> Self {
        self.folder.loader = loader;
        self
    }

    /// With `true`, saves are [binary](crate::SceneExt::to_bytes), in `.sav` files, and autosaves are written in the
    /// background. JSON slots are still listed and loaded, until a save replaces them.
    #[must_use]
    pub fn binary(mut self, binary: bool) -> Self {
        self.folder.is_binary = binary;
        self
    }

    /// The file that a save of a slot writes, whether or not it exists. It lies directly in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.file(name)
    }

    /// Saves the world in a slot, with empty metadata. A crash leaves the old save or the new one.
    ///
    /// # Errors
    /// As [`SceneExt::save`](crate::SceneExt::save).
    pub fn save(&self, world: &mut World, name: &str) -> Result<(), SceneError> {
        self.save_with_metadata(world, name, &Value::Object(Default::default()))
    }

    /// Saves the world in a slot, with what a load menu should show of it.
    ///
    /// # Errors
    /// As [`SceneExt::save`](crate::SceneExt::save), or the metadata is nested past the limit.
    pub fn save_with_metadata(
        &self,
        world: &mut World,
        name: &str,
        metadata: &Value,
    ) -> Result<(), SceneError> {
        let is_new = self.announce(world, name);
        let written = self
            .contents(world, name, metadata)
            .and_then(|(json, blocks)| {
                let bytes = if self.folder.is_binary {
                    pack(&json, &blocks)
                } else {
                    json.into_bytes()
                };
                save::write_file(&self.path(name), &bytes).map(|()| self.deleting_replaced(name)())
            });
        conclude(written, world, name, is_new)
    }

    /// Saves the world in the slot [`AUTOSAVE`](Self::AUTOSAVE). [`AutosaveSystem`] calls this.
    ///
    /// A [binary](Self::binary) one is written in the background. [`poll`](Self::poll), [`wait`](Self::wait) or the next
    /// autosave then emits its last events and returns its error.
    ///
    /// # Errors
    /// As [`save`](Self::save), or the last autosave has failed since. This one is then under way all the same.
    pub fn autosave(&self, world: &mut World) -> Result<(), SceneError> {
        let name = Self::AUTOSAVE;
        if !self.folder.is_binary {
            return self.save(world, name).map(|()| {
                world.emit(SaveLoadEvents::Autosave {
                    slot: name.to_owned(),
                })
            });
        }
        let (earlier, is_new) = (self.wait(world), self.announce(world, name));
        let contents = self.contents(world, name, &Value::Object(Default::default()));
        let started = contents
            .and_then(|it| PendingSave::start(&self.path(name), it, self.deleting_replaced(name)));
        let started = emit_on_error(started, world, name)?;
        *self.pending() = Some((started, is_new));
        earlier
    }

    /// Like [`wait`](Self::wait), if a background autosave has ended. [`AutosaveSystem`] calls it in each update.
    pub fn poll(&self, world: &mut World) -> Option<Result<(), SceneError>> {
        let is_done = self.pending().as_ref()?.0.is_done();
        is_done.then(|| self.wait(world))
    }

    /// Blocks until a background autosave is on disk, if there is one, and emits its last events.
    ///
    /// # Errors
    /// The file system refused. The old save is then still in place.
    pub fn wait(&self, world: &mut World) -> Result<(), SceneError> {
        let Some((pending, is_new)) = self.pending().take() else {
            return Ok(());
        };
        conclude(pending.wait(), world, Self::AUTOSAVE, is_new)?;
        world.emit(SaveLoadEvents::Autosave {
            slot: Self::AUTOSAVE.to_owned(),
        });
        Ok(())
    }

    /// Replaces the world's entities with those of a slot.
    ///
    /// # Errors
    /// As [`SceneExt::restore`](crate::SceneExt::restore).
    pub fn load(&self, world: &mut World, name: &str) -> Result<SceneInstance, SceneError> {
        let slot = || name.to_owned();
        world.emit(SaveLoadEvents::Loading { slot: slot() });
        let restored = self
            .folder
            .check_owner(name)
            .and_then(|()| self.folder.loader.restore(self.folder.latest(name), world));
        let instance = emit_on_error(restored, world, name)?;
        world.emit(SaveLoadEvents::Loaded { slot: slot() });
        Ok(instance)
    }

    /// Deletes a slot, or a file that [`SlotList::damaged`] names, and says whether there was one.
    ///
    /// # Errors
    /// The file system refused.
    pub fn delete(&self, world: &mut World, name: &str) -> Result<bool, SceneError> {
        let removed = self.folder.check_owner(name).and_then(|()| {
            let latest = self.folder.latest(name);
            let mut paths = Vec::from_iter(self.folder.files(name).filter(|it| *it != latest));
            // It goes last, so that a failure leaves no older save in its place.
            let damaged = (!latest.exists()).then(|| list::damaged_file(&self.folder, name));
            paths.push(damaged.flatten().unwrap_or(latest));
            paths
                .iter()
                .try_fold(false, |any, path| Ok(any | delete_file(path)?))
        });
        let removed = emit_on_error(removed, world, name)?;
        if removed {
            let slot = name.to_owned();
            world.emit(SaveLoadEvents::SlotDeleted { slot });
        }
        Ok(removed)
    }

    /// Reads every `.json` file in the folder, and with binary slots every `.sav` file. A folder that does not exist
    /// has no slots.
    ///
    /// # Errors
    /// The folder cannot be read. A damaged slot is no error: see [`SlotList::damaged`].
    pub fn list(&self) -> Result<SlotList, SceneError> {
        SlotList::read(&self.folder)
    }

    fn pending(&self) -> MutexGuard<'_, Option<(PendingSave, bool)>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Emits `Saving`, and returns whether the slot is a new one.
    fn announce(&self, world: &mut World, name: &str) -> bool {
        world.emit(SaveLoadEvents::Saving {
            slot: name.to_owned(),
        });
        pending::wait_for(&self.path(name));
        !self.folder.files(name).any(|it| it.exists())
    }

    /// What deletes the JSON slot that a binary save has replaced.
    fn deleting_replaced(&self, name: &str) -> impl Fn() + use<> {
        let replaced = self
            .folder
            .files(name)
            .nth(1)
            .and_then(|it| path::absolute(it).ok());
        move || {
            if let Some(Err(error)) = replaced.as_deref().map(delete_file) {
                log::warn!("{error:#}");
            }
        }
    }

    /// What the slot's file is to hold. This makes the folder too.
    fn contents(
        &self,
        world: &World,
        name: &str,
        metadata: &Value,
    ) -> Result<(String, Vec<Block>), SceneError> {
        self.folder.check_owner(name)?;
        let path = self.path(name);
        let file = path.to_string_lossy();
        let metadata = Reader::new(&metadata.to_string())
            .raw()
            .map_err(|problem| {
                let problem = problem.with_path("metadata".to_owned());
                SceneError::unplaced(SceneErrorKind::Unsavable, &file, problem)
            })?;

        let mut draft = Draft::new(&file, self.folder.is_binary);
        let writer = &mut draft.writer;
        writer.begin_object();
        writer.key("name");
        writer.string(name);
        writer.key("timestamp");
        writer.unsigned(timestamp());
        writer.key("sceneData");
        // babylonjsmarket opens a slot only if its scene has the slot's name.
        let (own_name, writer) = (draft.world(world, Some(name))?, &mut draft.writer);
        writer.key(SCENE_NAME);
        writer.raw(&own_name.unwrap_or_else(Raw::null));
        writer.key("metadata");
        writer.raw(&metadata);
        writer.end_object();
        let (contents, folder) = (draft.finish()?, &self.folder.path);

        save::create_folder(folder)
            .map_err(|error| SceneError::io("create the folder", folder, &error))?;
        Ok(contents)
    }
}

/// Returns whether there was one.
fn delete_file(path: &Path) -> Result<bool, SceneError> {
    match save::retry_while_held(|| fs::remove_file(path)) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(SceneError::io("delete the slot", path, &error)),
    }
}

/// Emits the events of a save that has ended.
fn conclude(
    result: Result<(), SceneError>,
    world: &mut World,
    name: &str,
    is_new: bool,
) -> Result<(), SceneError> {
    emit_on_error(result, world, name)?;
    if is_new {
        world.emit(SaveLoadEvents::SlotCreated {
            slot: name.to_owned(),
        });
    }
    world.emit(SaveLoadEvents::Saved {
        slot: name.to_owned(),
    });
    Ok(())
}

/// Milliseconds since 1970, or 0 in a browser, where std panics for want of a clock.
fn timestamp() -> u64 {
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return 0;
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    now.map_or(0, |since| since.as_millis() as u64)
}

/// Tells the world's listeners if something has failed.
fn emit_on_error<T>(
    result: Result<T, SceneError>,
    world: &mut World,
    name: &str,
) -> Result<T, SceneError> {
    result.inspect_err(|error| {
        world.emit(SaveLoadEvents::Error {
            slot: name.to_owned(),
            message: format!("{error:#}"),
        });
    })
}
