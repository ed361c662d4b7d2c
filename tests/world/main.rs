//! The world without scene files, as a user sees it.

#![forbid(unsafe_code)]

mod columns;
mod destructors;
mod entities;
mod events;
mod hierarchy;
mod hooks;
mod lifecycle;
mod model;
mod named;
mod on_dead;
mod panics;
#[cfg(feature = "rayon")]
mod parallel;
mod queries;
mod queue;
mod respawn;
mod signals;
mod states;
mod support;
mod systems;
mod tracking;
mod watches;
