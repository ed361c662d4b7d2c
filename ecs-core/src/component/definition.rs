use std::fmt::Display;

use serde_json::Value;

use super::{AnyComponent, Hooks, Ref};
use crate::codec::data::Codec;
use crate::codec::json::{Encoder, WriteError};

pub(super) type Migrate = fn(u32, &mut Value) -> Result<(), String>;

/// Exchanges the saved fields that the function picks by their names in a file.
type SwapFields<C> = fn(&mut C, &mut C, &dyn Fn(&str) -> bool);

/// All that the derive knows of a component type.
pub struct Definition<C: AnyComponent> {
    /// The name in a scene.
    pub name: &'static str,
    /// The name in Rust, without path or parameters.
    pub type_name: &'static str,
    /// Former names in a scene.
    pub aliases: &'static [&'static str],
    /// The doc comment.
    pub doc: &'static str,
    /// The version of the saved form.
    pub version: u32,
    /// Brings an older saved form up to date.
    pub migrate: Option<Migrate>,
    /// Present if the type implements `Lifecycle`.
    pub hooks: Option<Hooks<C>>,
    /// Absent if the type is transient.
    pub json: Option<Json<C>>,
}

/// How a component goes to and from JSON.
pub struct Json<C: AnyComponent> {
    /// Reads a value.
    pub codec: Codec<C>,
    /// Writes a stored value.
    pub write: fn(Ref<'_, C>, &mut Encoder) -> Result<(), WriteError>,
    /// Lets an edit change some fields and leave the others exactly as they are.
    pub swap_fields: SwapFields<C>,
}

/// The `swap_fields` of a type that has no named fields to pick from.
pub fn swap_whole<C>(a: &mut C, b: &mut C, _picked: &dyn Fn(&str) -> bool) {
    std::mem::swap(a, b);
}

/// Lets a migration fail with any error that can be displayed.
pub fn migrated<E: Display>(result: Result<(), E>) -> Result<(), String> {
    result.map_err(|error| error.to_string())
}
