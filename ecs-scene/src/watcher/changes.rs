//! When a file last changed, as the operating system tells it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::diagnostic::SceneError;

pub(super) struct Changes {
    latest: Arc<Latest>,
    _watcher: RecommendedWatcher,
}

#[derive(Default)]
struct Latest(Mutex<Option<Instant>>);

impl Latest {
    fn note(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }
}

impl Changes {
    pub fn watch(path: &Path) -> Result<Self, SceneError> {
        Self::start(path).map_err(|error| SceneError::io("watch the file", path, &error))
    }

    /// Watches folders, since a save by renaming ends any watch on the file itself.
    fn start(path: &Path) -> io::Result<Self> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        let mut files = vec![folder.canonicalize()?.join(name)];
        // A link can be replaced, and so can its target, which may be missing just now.
        let link = || Some(folder.join(path.read_link().ok()?));
        if let Some(target) = path.canonicalize().ok().or_else(link)
            && let (Some(folder), Some(name)) = (target.parent(), target.file_name())
        {
            files.push(folder.canonicalize()?.join(name));
        }
        let folders: Vec<PathBuf> = files
            .iter()
            .filter_map(|file| Some(file.parent()?.to_owned()))
            .collect();
        let watched = [files, folders.clone()].concat();

        let latest = Arc::new(Latest::default());
        let shared = Arc::clone(&latest);
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error or an overflow, anything may have changed.
            if event.map_or(true, |event| {
                event.need_rescan() || alters(&event, &watched)
            }) {
                shared.note();
            }
        })
        .map_err(io::Error::other)?;
        for folder in &folders {
            watcher
                .watch(folder, RecursiveMode::NonRecursive)
                .map_err(io::Error::other)?;
        }
        Ok(Self {
            latest,
            _watcher: watcher,
        })
    }

    /// Counts this moment as a change.
    pub fn note(&self) {
        self.latest.note();
    }

    pub fn latest(&self) -> Option<Instant> {
        *self.latest.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads do not count, or each reload would set off the next.
fn alters(event: &Event, watched: &[PathBuf]) -> bool {
    !event.kind.is_access() && event.paths.iter().any(|path| watched.contains(path))
}
