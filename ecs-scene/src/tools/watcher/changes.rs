//! Tells from their metadata when files have changed and come to rest.
//!
//! The system's notifications would miss a network drive, and a replaced or relinked folder above
//! the file. A scene has few files, so looking at them is cheap.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const INTERVAL: Duration = Duration::from_millis(50);

/// How long a file must rest before it is read, so that a save in several writes counts as one.
const DEBOUNCE: Duration = Duration::from_millis(100);

/// FAT counts time in steps of two seconds, and a second edit within one step may leave no trace.
const COARSEST_STEP: Duration = Duration::from_secs(2);

/// Why the files should be read now.
#[derive(Debug, PartialEq)]
pub(super) enum Due {
    Changed,
    /// They look the same, but that is no proof.
    Recheck,
}

#[derive(PartialEq)]
struct Stamp {
    target: Option<PathBuf>,
    length: u64,
    modified: Option<SystemTime>,
    /// These tell an edit whose program put the old time back.
    #[cfg(unix)]
    inode_and_ctime: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            target: path.canonicalize().ok(),
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode_and_ctime: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

pub(super) struct Changes {
    /// `None` for a file that is missing.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    looked: Instant,
    due: Option<(Instant, Due)>,
}

impl Changes {
    /// Starts as if the file had just changed.
    pub fn new(path: &Path, now: Instant) -> Self {
        Self {
            stamps: [(path.to_owned(), Stamp::of(path))].into(),
            looked: now,
            due: Some((now + DEBOUNCE, Due::Changed)),
        }
    }

    pub fn poll(&mut self, now: Instant) -> Option<Due> {
        let gap = now - self.looked;
        if gap < INTERVAL {
            return None;
        }
        self.looked = now;
        let mut changed = false;
        for (path, stamp) in &mut self.stamps {
            let old = std::mem::replace(stamp, Stamp::of(path));
            changed |= old != *stamp;
        }
        if changed {
            // For a caller that polls seldom, the files' own times say whether they have rested.
            let is_old = |time: SystemTime| time.elapsed().is_ok_and(|age| age >= DEBOUNCE);
            let rested = gap >= DEBOUNCE && self.times().all(is_old);
            self.due = Some((if rested { now } else { now + DEBOUNCE }, Due::Changed));
        }
        let (_, due) = self.due.take_if(|(at, _)| *at <= now)?;
        let is_coarse = |time: SystemTime| {
            time.duration_since(UNIX_EPOCH)
                .is_ok_and(|it| it.subsec_nanos() == 0)
        };
        if due == Due::Changed && self.times().any(is_coarse) {
            self.due = Some((now + COARSEST_STEP, Due::Recheck));
        }
        Some(due)
    }

    /// Looks at these files too from now on, or at these alone if they are `all`.
    pub fn follow(&mut self, files: &[&Path], all: bool) {
        self.stamps
            .retain(|path, _| !all || files.contains(&&**path));
        for &path in files {
            if !self.stamps.contains_key(path) {
                self.stamps.insert(path.to_owned(), Stamp::of(path));
                // It may have changed between being read and this first look.
                self.due
                    .get_or_insert((self.looked + DEBOUNCE, Due::Recheck));
            }
        }
    }

    fn times(&self) -> impl Iterator<Item = SystemTime> {
        self.stamps
            .values()
            .flatten()
            .filter_map(|stamp| stamp.modified)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each poll gives, one a second.
    fn polls(changes: &mut Changes) -> [Option<Due>; 4] {
        [(); 4].map(|()| changes.poll(changes.looked + Duration::from_secs(1)))
    }

    #[test]
    fn a_file_with_a_coarse_time_is_read_again_after_that_step() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (nanos, again) in [(0, Some(Due::Recheck)), (1000, None)] {
            file.as_file()
                .set_modified(UNIX_EPOCH + Duration::new(1 << 30, nanos))
                .unwrap();
            let mut changes = Changes::new(file.path(), Instant::now());
            assert_eq!(polls(&mut changes), [Some(Due::Changed), None, again, None]);
        }
    }

    #[test]
    fn a_further_file_is_followed_until_a_full_list_leaves_it_out() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["a", "b"].map(|name| folder.path().join(name));
        let mut changes = Changes::new(&first, Instant::now());
        polls(&mut changes);
        changes.follow(&[&second], false);
        assert_eq!(polls(&mut changes), [Some(Due::Recheck), None, None, None]);
        fs::write(&second, "1").unwrap();
        assert!(polls(&mut changes).contains(&Some(Due::Changed)));
        changes.follow(&[&first], true);
        fs::write(&second, "22").unwrap();
        assert!(!polls(&mut changes).contains(&Some(Due::Changed)));
    }
}
