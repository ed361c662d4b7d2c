//! The world without scene files, as a user sees it.

#![forbid(unsafe_code)]

mod columns;
mod destructors;
mod entities;
mod events;
mod hooks;
mod lifecycle;
mod model;
mod named;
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
mod watches;
