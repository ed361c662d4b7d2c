//! `reflect`, as a tool outside the project sees it.

#![forbid(unsafe_code)]

mod batches;
mod map_entities;
mod patches;
mod value_types;
