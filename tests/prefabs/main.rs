//! Format 2: prefabs, includes and the hierarchy in files.

mod activity;
mod duplicate;
mod format;
mod hierarchy;
mod includes;
mod limits;
mod mistakes;
mod names;
mod overrides;
mod references;
mod reload;
mod spawning;
mod support;
