//! Replaces a file so that a crash at any moment leaves the old one or the new one.
//!
//! The new bytes go to a temporary file in the same folder, which is synced and renamed over the
//! file. It is marked as in use while its writer lives, so a later save can tell and delete an abandoned one.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::os;
use crate::parse::{folder_of, follow_links};

const TEMP_PREFIX: &str = ".ecs-save-";
const TEMP_SUFFIX: &str = ".tmp";

pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe is written to, never replaced. A folder gives its error here.
        return OpenOptions::new().write(true).open(path)?.write_all(bytes);
    }
    if let Some(old) = &old {
        check_writable(path, old)?;
    }
    let target = follow_links(path)?;
    let folder = folder_of(&target);
    delete_abandoned_temp_files(folder);

    let (temp, mut file) = create_temp_file(folder, old.is_some())?;
    let replaced = fill(&mut file, &target, old.as_ref(), bytes)
        .and_then(|()| os::retry_while_held(|| fs::rename(&temp, &target)));
    // An open handle may keep others from the file, and syncing the folder takes a while.
    drop(file);
    if replaced.is_err() {
        let _ = fs::remove_file(&temp);
    }
    replaced.map(|()| sync_folder(folder))
}

/// `fs::create_dir_all`, with each new folder's own entry synced.
pub(crate) fn create_folder(folder: &Path) -> io::Result<()> {
    let missing: Vec<_> = folder.ancestors().take_while(|up| !up.exists()).collect();
    fs::create_dir_all(folder)?;
    for created in missing {
        sync_folder(folder_of(created));
    }
    Ok(())
}

/// A rename asks only the folder's permission, so it would replace a file that is protected.
fn check_writable(path: &Path, old: &Metadata) -> io::Result<()> {
    // Root can open any file, so the mode counts too.
    if old.permissions().readonly() {
        return Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "the file is read-only",
        ));
    }
    match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
        _ => Ok(()),
    }
}

fn create_temp_file(folder: &Path, replaces: bool) -> io::Result<(PathBuf, File)> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    if replaces {
        // The old file may be private, so nobody else may open the new one before it has that mode.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    loop {
        let (process, nth) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let temp = folder.join(format!("{TEMP_PREFIX}{process}-{nth}{TEMP_SUFFIX}"));
        match options.open(&temp) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            opened => return Ok((temp, opened?)),
        }
    }
}

fn fill(temp: &mut File, target: &Path, old: Option<&Metadata>, bytes: &[u8]) -> io::Result<()> {
    os::mark_in_use(temp);
    if let Some(old) = old {
        os::copy_permissions(target, old, temp)?;
    }
    temp.write_all(bytes)?;
    os::sync(temp)
}

/// Makes a rename last. By now the new file is in place, so a failure is not that of the save.
fn sync_folder(folder: &Path) {
    if let Err(error) = os::open_folder(folder).and_then(|folder| os::sync(&folder)) {
        log::warn!("cannot sync the folder {folder:?}: {error}");
    }
}

/// Frees the space that killed saves took. Whatever cannot be deleted is left.
fn delete_abandoned_temp_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temp = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(TEMP_PREFIX) && name.ends_with(TEMP_SUFFIX));
        // An empty file may belong to a writer that is just about to mark it.
        if is_temp
            && entry
                .metadata()
                .is_ok_and(|it| it.is_file() && it.len() > 0)
            && os::is_abandoned(&entry.path())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
