//! One value to and from JSON, and its shape. It knows nothing of a world.

pub(crate) mod data;
pub(crate) mod json;
pub mod schema;
