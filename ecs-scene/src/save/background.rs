//! Saves that another thread compresses and writes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{self, Path};
use std::sync::Arc;
use std::{fmt, io, thread};

use ecs_core::scene_support::Block;

use super::atomic;
use crate::diagnostic::SceneError;
use crate::parse::pack;
use crate::parse::pending::{self, Outcome};

/// A save that is on its way to the disk. See [`SceneExt::save_in_background`](crate::SceneExt::save_in_background).
///
/// Dropping it waits for the save, and logs its error.
#[must_use = "dropping it waits for the save"]
pub struct PendingSave(Option<Outcome>);

impl PendingSave {
    /// Calls `then` once the file is in place. Where no thread can be had, as in a browser, all is done at once.
    pub(crate) fn start(
        path: &Path,
        (json, blocks): (String, Vec<Block>),
        then: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, SceneError> {
        // The program may change its working folder meanwhile.
        let target = path::absolute(path).map_err(|error| SceneError::io("save", path, &error))?;
        let (outcome, earlier) = pending::begin(&target);
        let (path, result) = (path.to_owned(), outcome.clone());
        let job = Arc::new(move || {
            let write = || {
                let bytes = pack(&json, &blocks);
                earlier.iter().for_each(|it| _ = it.wait());
                atomic::replace(&target, &bytes).map(|()| then())
            };
            // Others wait for a result, so there has to be one.
            let written = catch_unwind(AssertUnwindSafe(write))
                .unwrap_or_else(|_| Err(io::Error::other("its thread panicked")));
            _ = result.set(written.map_err(|error| SceneError::io("save", &path, &error)));
        });
        let shared = job.clone();
        if thread::Builder::new()
            .name("save".into())
            .spawn(move || shared())
            .is_err()
        {
            job();
        }
        Ok(Self(Some(outcome)))
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> bool {
        self.0.as_ref().is_none_or(|it| it.get().is_some())
    }

    /// Blocks until the file is safely on disk.
    ///
    /// # Errors
    /// Those of the file system. The old file is then still in place.
    pub fn wait(mut self) -> Result<(), SceneError> {
        self.take_result()
    }

    fn take_result(&mut self) -> Result<(), SceneError> {
        self.0.take().map_or(Ok(()), |it| it.wait().clone())
    }
}

impl Drop for PendingSave {
    fn drop(&mut self) {
        if let Err(error) = self.take_result() {
            log::error!("{error:#}");
        }
    }
}

impl fmt::Debug for PendingSave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingSave")
            .field("is_done", &self.is_done())
            .finish()
    }
}
