//! The files that background saves are writing. Whatever else uses one of them waits first.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::file::{folder_of, follow_links};
use crate::diagnostic::SceneError;

/// The result of a save, once it has ended.
pub(crate) type Outcome = Arc<OnceLock<Result<(), SceneError>>>;

/// Oldest first.
fn unfinished() -> MutexGuard<'static, Vec<(PathBuf, Outcome)>> {
    static ALL: Mutex<Vec<(PathBuf, Outcome)>> = Mutex::new(Vec::new());
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    all.retain(|it| it.1.get().is_none());
    all
}

/// The same for each way to one file, also where names have no case. Two files that share it only wait longer.
fn identity(path: &Path) -> PathBuf {
    let path = follow_links(path).unwrap_or_else(|_| path.to_owned());
    let folder = folder_of(&path).canonicalize().unwrap_or_default();
    folder.join(path.file_name().unwrap_or_default().to_ascii_lowercase())
}

fn latest(all: &[(PathBuf, Outcome)], file: &Path) -> Option<Outcome> {
    all.iter().rfind(|it| it.0 == file).map(|it| it.1.clone())
}

/// Notes a save, and returns its outcome and that of the save which it has to wait for.
pub(crate) fn begin(path: &Path) -> (Outcome, Option<Outcome>) {
    let (file, outcome) = (identity(path), Outcome::default());
    let mut all = unfinished();
    let earlier = latest(&all, &file);
    all.push((file, outcome.clone()));
    (outcome, earlier)
}

pub(crate) fn wait_for(path: &Path) {
    let all = unfinished().clone();
    if !all.is_empty() {
        latest(&all, &identity(path)).inspect(|it| _ = it.wait());
    }
}

pub(crate) fn wait_for_all() {
    let all = unfinished().clone();
    all.iter().for_each(|it| _ = it.1.wait());
}
