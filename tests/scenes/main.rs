//! Scene files, saves and slots, as a user sees them.

mod adopt;
mod as_typed;
mod bad_input;
mod crashes;
mod events;
mod files;
mod format;
mod identity;
mod limits;
mod loading;
mod messages;
mod migrate_entity;
mod model;
mod properties;
mod references;
mod released;
mod reload;
mod resources;
mod restoring;
mod rollback;
mod skipped;
mod slots;
mod support;
mod versions;
