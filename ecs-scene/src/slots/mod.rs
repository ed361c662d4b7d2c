//! Named saves in a folder, one file each: `{"name", "timestamp", "sceneData", "sceneName",
//! "metadata"}`.

mod autosave;
mod events;
mod file_name;
mod list;

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

pub use autosave::AutosaveSystem;
use ecs_core::World;
use ecs_core::reflect::{Problem, Raw, Reader, Writer};
pub use events::SaveLoadEvents;
pub use list::{SlotInfo, SlotList};
use serde_json::Value;

use crate::diagnostic::{SceneError, SceneErrorKind, quoted};
use crate::load::{SceneInstance, SceneLoader};
use crate::parse::SCENE_NAME;
use crate::save;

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
    folder: PathBuf,
    loader: SceneLoader,
}

impl SaveSlots {
    /// The name of the slot that [`autosave`](Self::autosave) writes.
    pub const AUTOSAVE: &str = "autosave";

    /// The slots in `folder`, which the first save creates.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self {
            folder: folder.as_ref().to_owned(),
            loader: SceneLoader::new(),
        }
    }

    /// Reads and loads slots with the options of `loader`.
    #[must_use]
    pub fn loader(mut self, loader: SceneLoader) -> Self {
        self.loader = loader;
        self
    }

    /// The file of a slot, whether or not it exists. It lies directly in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(file_name::encode(name))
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
        let slot = || name.to_owned();
        world.emit(SaveLoadEvents::Saving { slot: slot() });
        let existed = self.path(name).exists();
        emit_on_error(self.write(world, name, metadata), world, name)?;
        if !existed {
            world.emit(SaveLoadEvents::SlotCreated { slot: slot() });
        }
        world.emit(SaveLoadEvents::Saved { slot: slot() });
        Ok(())
    }

    /// Saves the world in the slot [`AUTOSAVE`](Self::AUTOSAVE). [`AutosaveSystem`] calls this.
    ///
    /// # Errors
    /// As [`save`](Self::save).
    pub fn autosave(&self, world: &mut World) -> Result<(), SceneError> {
        self.save(world, Self::AUTOSAVE)?;
        let slot = Self::AUTOSAVE.to_owned();
        world.emit(SaveLoadEvents::Autosave { slot });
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
            .own_path(name)
            .and_then(|path| self.loader.restore(path, world));
        let instance = emit_on_error(restored, world, name)?;
        world.emit(SaveLoadEvents::Loaded { slot: slot() });
        Ok(instance)
    }

    /// Deletes a slot, or a file that [`SlotList::damaged`] names, and says whether there was one.
    ///
    /// # Errors
    /// The file system refused.
    pub fn delete(&self, world: &mut World, name: &str) -> Result<bool, SceneError> {
        let removed = self.own_path(name).and_then(|mut path| {
            if !path.exists() {
                path = list::damaged_file(&self.folder, name, &self.loader).unwrap_or(path);
            }
            match save::retry_while_held(|| fs::remove_file(&path)) {
                Ok(()) => Ok(true),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
                Err(error) => Err(SceneError::io("delete the slot", &path, &error)),
            }
        });
        let removed = emit_on_error(removed, world, name)?;
        if removed {
            let slot = name.to_owned();
            world.emit(SaveLoadEvents::SlotDeleted { slot });
        }
        Ok(removed)
    }

    /// Reads every `.json` file in the folder. A folder that does not exist has no slots.
    ///
    /// # Errors
    /// The folder cannot be read. A damaged slot is no error: see [`SlotList::damaged`].
    pub fn list(&self) -> Result<SlotList, SceneError> {
        SlotList::read(&self.folder, &self.loader)
    }

    /// The slot's file, unless another long name with the same hash has taken it.
    fn own_path(&self, name: &str) -> Result<PathBuf, SceneError> {
        let path = self.path(name);
        if file_name::is_shortened(&file_name::encode(name))
            && let Ok(scene) = self.loader.read(&path)
            && let Some(owner) = list::stored_name(&scene)
            && owner != name
        {
            let message = format!("this file belongs to the slot {}", quoted(&owner));
            return Err(SceneError::unplaced(
                SceneErrorKind::Io(io::ErrorKind::AlreadyExists),
                &path.to_string_lossy(),
                Problem::error(0..0, message).with_help("choose another name".to_owned()),
            ));
        }
        Ok(path)
    }

    fn write(&self, world: &World, name: &str, metadata: &Value) -> Result<(), SceneError> {
        let path = self.own_path(name)?;
        let file = path.to_string_lossy();
        let metadata = Reader::new(&metadata.to_string())
            .raw()
            .map_err(|problem| {
                let problem = problem.with_path("metadata".to_owned());
                SceneError::unplaced(SceneErrorKind::Unsavable, &file, problem)
            })?;

        let mut writer = Writer::new();
        writer.begin_object();
        writer.key("name");
        writer.string(name);
        writer.key("timestamp");
        writer.unsigned(timestamp());
        writer.key("sceneData");
        // babylonjsmarket opens a slot only if its scene has the slot's name.
        let own_name = save::write_scene(world, Some(name), &mut writer, &file)?;
        writer.key(SCENE_NAME);
        writer.raw(&own_name.unwrap_or_else(Raw::null));
        writer.key("metadata");
        writer.raw(&metadata);
        writer.end_object();
        let json = save::finish(writer, &file)?;

        save::create_folder(&self.folder)
            .map_err(|error| SceneError::io("create the folder", &self.folder, &error))?;
        save::write_file(&path, &json)
    }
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
