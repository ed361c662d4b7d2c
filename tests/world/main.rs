//! The world without scene files, as a user sees it.

#![forbid(unsafe_code)]

mod columns;
mod commands;
mod destructors;
mod entities;
mod events;
mod fixed_step;
mod hierarchy;
mod hooks;
mod lifecycle;
mod model;
mod named;
mod on_dead;
mod panics;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "rayon")]
mod parallel_systems;
mod queries;
mod queue;
mod respawn;
mod signals;
mod snapshots;
mod sparse;
mod states;
mod support;
mod system_params;
mod systems;
mod tracking;
mod views;
mod watches;
