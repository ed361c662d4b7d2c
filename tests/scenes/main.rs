//! Scene files, saves and slots, as a user sees them.

mod as_typed;
mod bad_input;
mod crashes;
mod events;
mod files;
mod format;
mod limits;
mod loading;
mod messages;
mod properties;
mod references;
mod released;
mod reload;
mod slots;
mod support;
mod versions;
