//! Tools that a program adds to its own `main`.

#[cfg(feature = "cli")]
pub(crate) mod cli;
pub(crate) mod schema;
#[cfg(feature = "watch")]
pub(crate) mod watcher;

mod notes;
