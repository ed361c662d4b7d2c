//! The steps of replacing a file that differ between operating systems.

use std::fs::{File, Metadata, OpenOptions};
use std::path::Path;
use std::time::Duration;
use std::{io, thread};

/// Flushes a file or folder to its disk, as far as its file system can.
pub(super) fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    #[cfg(unix)]
    {
        use rustix::io::Errno;
        let unsupported = [
            Errno::NOTSUP,
            Errno::OPNOTSUPP,
            Errno::INVAL,
            Errno::NOTTY,
            Errno::NOSYS,
        ];
        let error = synced.as_ref().err().and_then(Errno::from_io_error);
        // On macOS `sync_all` is `F_FULLFSYNC`, which a network share lacks though it has `fsync`.
        if error.is_some_and(|error| unsupported.contains(&error)) {
            return match rustix::fs::fsync(file) {
                Err(error) if !unsupported.contains(&error) => Err(error.into()),
                _ => Ok(()),
            };
        }
    }
    synced
}

/// Opens a folder so that it can be synced.
pub(super) fn open_folder(folder: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(windows)]
    {
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        // Only that flag opens a folder, and only a handle that may write can be flushed.
        std::os::windows::fs::OpenOptionsExt::custom_flags(
            &mut options,
            FILE_FLAG_BACKUP_SEMANTICS,
        )
        .write(true);
    }
    options.read(true).open(folder)
}

/// Tells [`is_abandoned`] that a file has a writer, until it is closed.
pub(super) fn mark_in_use(file: &File) {
    // On Windows the open handle is the mark. A lock there denies reads, and would outlive the rename.
    if !cfg!(windows) {
        // Where the file system has no locks, no other save can take one to delete the file either.
        let _ = file.lock();
    }
}

/// Whether no writer has the file.
pub(super) fn is_abandoned(path: &Path) -> bool {
    let mut options = OpenOptions::new();
    // Sharing nothing fails while any other handle is open.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
    // What a lock does on a handle that cannot write is unspecified.
    let file = options.write(true).open(path);
    file.is_ok_and(|file| cfg!(windows) || file.try_lock().is_ok())
}

/// On Windows, a scanner or indexer that has a file open blocks its rename or removal for a moment.
pub(crate) fn retry_while_held(action: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    // ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
    retry(if cfg!(windows) { &[5, 32, 33] } else { &[] }, action)
}

/// Tries again after one of the `transient` errors, for about a second in all.
fn retry(transient: &[i32], mut action: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for attempt in 0..10 {
        match action() {
            Err(error)
                if error
                    .raw_os_error()
                    .is_some_and(|it| transient.contains(&it)) =>
            {
                thread::sleep(Duration::from_millis(1 << attempt));
            }
            done => return done,
        }
    }
    action()
}

/// Gives `new` the owner and permissions of the file at `path`, whose metadata is `old`.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(super) fn copy_permissions(path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(new, None, Some(old.gid()));
        let _ = fchown(new, Some(old.uid()), None);
    }
    #[cfg(target_os = "linux")]
    copy_acl(path, new)?;
    if new.metadata()?.permissions() != old.permissions() {
        new.set_permissions(old.permissions())?;
    }
    Ok(())
}

/// With an ACL, the mode's group bits are the most that anyone named in it gets. Copied without
/// the ACL, they would go to the file's group.
#[cfg(target_os = "linux")]
fn copy_acl(path: &Path, new: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use rustix::io::Errno;

    const ACL: &str = "system.posix_acl_access";
    const LARGEST_ATTRIBUTE: usize = 1 << 16;
    let mut acl = vec![0; LARGEST_ATTRIBUTE];
    match getxattr(path, ACL, &mut acl[..]) {
        Ok(length) => fsetxattr(new, ACL, &acl[..length], XattrFlags::empty())?,
        // The new file may have inherited one from its folder.
        Err(Errno::NODATA) => _ = fremovexattr(new, ACL),
        Err(Errno::NOTSUP | Errno::NOSYS | Errno::NOENT) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_transient_error_is_retried_and_not_for_ever() {
        let attempts = |code, failures| {
            let mut made = 0;
            let result = retry(&[32], || {
                made += 1;
                if made > failures {
                    Ok(())
                } else {
                    Err(io::Error::from_raw_os_error(code))
                }
            });
            (made, result.is_ok())
        };
        assert_eq!(attempts(32, 3), (4, true));
        assert_eq!(attempts(2, 3), (1, false));
        assert_eq!(attempts(32, 99), (11, false));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_that_cannot_be_synced_is_no_failure() {
        let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        assert!(pipe.sync_all().is_err());
        sync(&pipe).unwrap();
    }
}
