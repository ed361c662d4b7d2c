//! Reloads, rollbacks, restores and copies, in combination with each other and with what the game does.

mod growth;
mod model;
mod names;
mod reload;
mod restore;
mod rollback;
mod sharing;
mod support;
mod systems;
mod time;
mod transient;
mod unknown;
