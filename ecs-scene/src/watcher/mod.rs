//! Reloads a scene when its file is saved.

mod changes;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, path};

use changes::Changes;
use ecs_core::World;

use crate::diagnostic::SceneError;
use crate::load::{SceneInstance, SceneLoader, emit_on_error};
use crate::world::SceneExt;

/// How long a file must rest before it is read, so that a save in several writes counts as one.
const DEBOUNCE: Duration = Duration::from_millis(100);

/// Applies each saved edit of a scene file to its running instance.
///
/// It follows editors that write in place, in several steps or by renaming, and symbolic links.
/// The world changes only inside [`poll`](Self::poll), which never waits.
///
/// ```no_run
/// use ecs_scene::SceneWatcher;
/// use ecs_scene::prelude::*;
///
/// # fn main() -> Result<(), SceneError> {
/// let mut world = World::new();
/// let mut level = world.load_scene("level.json")?;
/// let mut watcher = SceneWatcher::new("level.json")?;
/// loop {
///     if let Some(Err(error)) = watcher.poll(&mut world, &mut level) {
///         eprintln!("{error}");
///     }
///     world.update(1.0 / 60.0);
/// }
/// # }
/// ```
pub struct SceneWatcher {
    path: PathBuf,
    loader: SceneLoader,
    changes: Changes,
    /// Whether the last result was an error. Undoing a broken edit is news, though it changes nothing.
    failed: bool,
    /// Whether the folder is gone. Nothing reports its return, so each poll must look for it.
    lost: bool,
}

impl SceneWatcher {
    /// Starts to watch a file. An edit made since its scene was loaded is picked up too.
    ///
    /// # Errors
    /// The file's folder does not exist, or the system refuses to watch it.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        // Absolute, so that the program may change its working folder.
        let path =
            path::absolute(path).map_err(|error| SceneError::io("watch the file", path, &error))?;
        let changes = Changes::watch(&path)?;
        changes.note();
        Ok(Self {
            path,
            loader: SceneLoader::new(),
            changes,
            failed: false,
            lost: false,
        })
    }

    /// Reads the file with the size limit of `loader`. The other options are the instance's own.
    #[must_use]
    pub fn loader(mut self, loader: SceneLoader) -> Self {
        self.loader = loader;
        self
    }

    /// [Reloads](SceneExt::reload) `instance` if the file has changed and then rested for a tenth of
    /// a second. Call it once a frame. `None` means that there is no news.
    ///
    /// # Errors
    /// The edit is broken, or the file is gone. Nothing has changed, and the watching goes on.
    pub fn poll(
        &mut self,
        world: &mut World,
        instance: &mut SceneInstance,
    ) -> Option<Result<(), SceneError>> {
        if Instant::now() < self.changes.latest()? + DEBOUNCE {
            return None;
        }
        // A fresh watch follows a link that now points elsewhere, or a folder that was made anew.
        // It starts before the read, so that no write can fall between the two.
        let read = match Changes::watch(&self.path) {
            Ok(changes) => {
                (self.changes, self.lost) = (changes, false);
                self.loader.read(&self.path)
            }
            Err(error) => {
                self.changes.note();
                if std::mem::replace(&mut self.lost, true) {
                    return None;
                }
                Err(error)
            }
        };
        let result = match read {
            Ok(scene)
                if !self.failed && scene.source().text() == instance.scene().source().text() =>
            {
                return None;
            }
            Ok(scene) => world.reload(instance, &scene),
            Err(error) => emit_on_error(Err(error), world),
        };
        self.failed = result.is_err();
        Some(result)
    }
}

impl fmt::Debug for SceneWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneWatcher")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
