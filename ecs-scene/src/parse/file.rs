//! The files that a scene comes from.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ecs_core::reflect::Problem;

#[cfg(feature = "watch")]
use super::Scene;
use crate::diagnostic::{SceneError, SceneErrorKind};

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

#[cfg(feature = "watch")]
impl Scene {
    /// The path and text of each file that the scene was read from, for the watcher to follow.
    /// The path of a scene that came from a string is `None`.
    pub(crate) fn files(&self) -> impl Iterator<Item = (Option<&Path>, &str)> {
        let included = self.included_files().iter();
        let included = included.map(|file| (Some(&*file.path), file.source.text()));
        std::iter::once((self.path.as_deref(), self.source.text())).chain(included)
    }
}

pub(super) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, SceneError> {
    let unreadable = |error| SceneError::io("read the file", path, &error);
    super::pending::wait_for(path);
    let file = File::open(path).map_err(unreadable)?;
    if is_device(&file) {
        let message =
            format!("this is a device, not a file that ends within the limit of {limit} bytes");
        let problem = Problem::error(0..0, message);
        return Err(SceneError::unplaced(
            SceneErrorKind::TooLarge,
            &path.to_string_lossy(),
            problem,
        ));
    }
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if stated <= limit {
        let reserved = bytes.try_reserve_exact(stated as usize);
        reserved.map_err(|error| unreadable(error.into()))?;
        // A pipe states no size, and a file may grow.
        let read = file.take(limit + 1).read_to_end(&mut bytes);
        read.map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) > limit {
        return Err(too_large(&path.to_string_lossy(), limit));
    }
    Ok(bytes)
}

/// A terminal does not count: the person at it ends the text.
#[cfg(unix)]
fn is_device(file: &File) -> bool {
    use std::io::IsTerminal;
    use std::os::unix::fs::FileTypeExt;

    let kind = file.metadata().map(|metadata| metadata.file_type());
    kind.is_ok_and(|kind| kind.is_char_device() || kind.is_block_device()) && !file.is_terminal()
}

#[cfg(not(unix))]
fn is_device(_: &File) -> bool {
    false
}

pub(super) fn too_large(file: &str, limit: u64) -> SceneError {
    let message = format!("the file is larger than the limit of {limit} bytes");
    let help = "`SceneLoader::max_file_size` sets the limit, up to 4 GiB".to_owned();
    let problem = Problem::error(0..0, message).with_help(help);
    SceneError::unplaced(SceneErrorKind::TooLarge, file, problem)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|it| !it.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Unlike `fs::canonicalize`, this works for a link whose target does not exist yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many symbolic links"))
}
