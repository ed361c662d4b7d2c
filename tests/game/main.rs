//! The structure of a whole game: functions as systems, states, required components and indexes.

#![forbid(unsafe_code)]

mod arrays;
mod bundles;
mod functions;
mod indexes;
mod model;
mod required;
mod states;
mod support;
