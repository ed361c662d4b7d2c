//! Reloads a scene when its file is saved.

mod changes;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, Path, PathBuf};
use std::time::Instant;
use std::{fmt, io};

use changes::{Changes, Due};
use ecs_core::World;

use crate::diagnostic::SceneError;
use crate::load::{SceneInstance, SceneLoader, emit_on_error};
use crate::parse::Scene;
use crate::world::SceneExt;

/// Applies each saved edit of a scene file to its running instance.
///
/// It follows editors that write in place, in several steps or by renaming, and symbolic links.
/// The world changes only inside [`poll`](Self::poll), which never waits for an edit.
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
    max_file_size: Option<u64>,
    changes: Changes,
    /// Whether the last result was an error. Undoing a broken edit is news, though it changes nothing.
    failed: bool,
    /// The hash of what the last read gave.
    last_read: u64,
}

impl SceneWatcher {
    /// Starts to watch a file. An edit made since its scene was loaded is picked up too.
    ///
    /// # Errors
    /// The file's folder does not exist.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let unwatchable = |error| SceneError::io("watch the file", path, &error);
        // Absolute, so that the program may change its working folder.
        let path = path::absolute(path).map_err(unwatchable)?;
        let folder = path.parent().filter(|_| path.file_name().is_some());
        let folder = folder.ok_or(io::Error::from(io::ErrorKind::IsADirectory));
        folder.and_then(Path::metadata).map_err(unwatchable)?;
        Ok(Self {
            changes: Changes::new(&path, Instant::now()),
            path,
            max_file_size: None,
            failed: false,
            last_read: 0,
        })
    }

    /// Reads the file with the size limit of `loader`. The other options are the instance's own.
    #[must_use]
    pub fn loader(mut self, loader: SceneLoader) -> Self {
        self.max_file_size = Some(loader.max_file_size);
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
        let due = self.changes.poll(Instant::now())?;
        let mut loader = instance.loader.clone();
        loader.max_file_size = self.max_file_size.unwrap_or(loader.max_file_size);
        let read = loader.read(&self.path);
        let files: Vec<&Path> = match &read {
            Ok(scene) => scene.files().filter_map(|(path, _)| path).collect(),
            // The fault may lie in a file that the edit has brought in.
            Err(error) => error
                .diagnostics()
                .iter()
                .map(|it| it.file().as_ref())
                .collect(),
        };
        self.changes.follow(&files, read.is_ok());

        let contents = hash(read.as_ref());
        let is_repeat = std::mem::replace(&mut self.last_read, contents) == contents;
        if due == Due::Recheck && is_repeat
            || !self.failed && contents == hash(Ok(&instance.scene_in(world)))
        {
            return None;
        }
        let result = emit_on_error(read, world).and_then(|scene| world.reload(instance, &scene));
        self.failed = result.is_err();
        Some(result)
    }
}

fn hash(read: Result<&Scene, &SceneError>) -> u64 {
    let mut hasher = DefaultHasher::new();
    match read {
        Ok(scene) => {
            // The text of a binary file is whole only once it has been loaded.
            let texts = scene.files().skip(usize::from(scene.checksum.is_some()));
            (scene.checksum, Vec::from_iter(texts.map(|it| it.1))).hash(&mut hasher);
        }
        Err(error) => (0xFF_u8, error.to_string()).hash(&mut hasher),
    }
    hasher.finish()
}

impl fmt::Debug for SceneWatcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneWatcher")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
