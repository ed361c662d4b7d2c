//! Prefabs, patches, includes and the hierarchy in files.

mod activity;
mod aliases;
mod data;
mod duplicate;
mod format;
mod hierarchy;
mod includes;
mod limits;
mod mistakes;
mod names;
mod overrides;
mod patches;
mod references;
mod reload;
mod spawning;
mod support;
