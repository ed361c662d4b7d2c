//! What derived code calls in order to read a value, so that the macros expand to little.
//!
//! A derive describes its type in a [`Layout`] and writes one function that fills the fields from
//! a [`FieldSource`]. Matching keys, finding duplicates, keeping unknown fields and reporting
//! mistakes are the source's work. Below, `p` is `__private`.
//!
//! # A struct
//!
//! For `struct Health { #[component(alias = "hp")] max_hp: i32, #[component(default = 2)] lives:
//! u8, #[component(skip)] flash: f32 }`:
//!
//! ```text
//! impl p::Build<p::AsComponent> for Health {      // or AsData, or AsEvent: a type may be all three
//!     const LAYOUT: &'static p::Layout = {
//!         use p::ProbeFallback as _;              // wherever `Probe` is used
//!         &p::Layout {
//!             name: "Health", doc: "..", is_enum: false,
//!             names: &["Health"],                 // of the variants; a struct is its one variant
//!             variants: &[p::Variant {
//!                 name: "Health", aliases: &[], doc: "", style: p::Style::Record,
//!                 names: &["maxHp", "lives"],     // of the fields; skipped ones are not listed
//!                 fields: &[
//!                     p::Field {
//!                         name: "maxHp", aliases: &["hp"], doc: "..", rust_type: "i32",
//!                         required: p::Probe::<Self>::DEFAULT.is_none()
//!                             && p::Probe::<i32>::NONE.is_none(),
//!                         trace: p::trace::<i32>,
//!                     },
//!                     p::Field { name: "lives", required: false, .. },
//!                 ],
//!             }],
//!         }
//!     };
//!
//!     fn build<S: p::FieldSource>(variant: usize, source: &mut S) -> Result<Self, S::Error> {
//!         use p::ProbeFallback as _;
//!         let (mut f0, mut f1) = (None, None);
//!         while let Some(index) = source.next_field()? {   // always run to its end
//!             match index {
//!                 0 => f0 = source.value::<i32>()?,
//!                 _ => f1 = source.value::<u8>()?,
//!             }
//!         }
//!         if let Some(default) = p::Probe::<Self>::DEFAULT {
//!             let mut value = default();                   // assigned to, so `Drop` types work
//!             if let Some(v) = f0 { value.max_hp = v; }
//!             value.lives = S::settle(f1, Some(|| 2))?;    // its own default wins
//!             return Ok(value);
//!         }
//!         Ok(Self {
//!             max_hp: S::settle(f0, p::Probe::<i32>::NONE)?,
//!             lives: S::settle(f1, Some(|| 2))?,
//!             flash: S::settle(None, p::Probe::<f32>::DEFAULT)?,
//!         })
//!     }
//! }
//! ```
//!
//! A unit struct is a `Record` with no fields. A tuple struct is a `Tuple` whose fields are named
//! `"0"`, `"1"` and so on, or a `Newtype` if exactly one field is saved. A field with
//! `#[serde(with)]` is read and traced as a generated wrapper type that implements `Deserialize`.
//! `Probe` sees only the bounds in scope, so for a generic type the derive adds them.
//!
//! # An enum
//!
//! The layout has `is_enum: true` and a `Variant` each, in any of the four styles. `build` is
//! `match variant { 0 => .., _ => .. }`, where each arm is the loop and the constructor above,
//! without the branch on `Probe::<Self>::DEFAULT`. An arm with no saved field needs no loop.
//!
//! # Entry points
//!
//! ```text
//! // Component. `plain`: all fields are primitives, String, Entity, or arrays, Vecs and Options
//! // of them, with no `with`. Any other value is read back after it is saved.
//! p::Codec::derived(p::Probe::<Self>::DEFAULT, plain)     // needs Build<AsComponent>
//! p::Codec::serde(p::Probe::<Self>::DEFAULT)              // #[component(serde)]
//! // Event: the fields of the nth variant (0 for a struct), with no tag around them.
//! p::Codec::payload(nth)                                  // needs Build<AsEvent>
//! // Data: the body of `Deserialize::deserialize`.
//! p::deserialize::<Self, D>(deserializer)                 // needs Build<AsData>
//! ```
//!
//! # Writing
//!
//! Writing is ordinary serde calls through `p::serde`, on any `Serializer` for `Data`, and on
//! `&mut p::Encoder` (`Ok = ()`, `Error = p::WriteError`) for components and events:
//! `serialize_struct` for a `Record` (with no fields too, and for the payload of a unit variant),
//! `serialize_tuple_struct`, `serialize_newtype_struct` and the four `serialize_*_variant`.

mod build;
mod codec;
mod foreign;
mod layout;
pub(crate) mod offer;
mod probe;

pub use build::{AsComponent, AsData, AsEvent, Build, FieldSource};
pub use codec::Codec;
pub(crate) use codec::Form;
pub use layout::{Field, Layout, Style, Variant};
pub(crate) use layout::{Named, find};

/// All that generated code needs in order to read and write values.
pub mod private {
    pub use serde;

    pub use super::foreign::deserialize;
    pub use super::probe::{Probe, ProbeFallback};
    pub use super::{
        AsComponent, AsData, AsEvent, Build, Codec, Field, FieldSource, Layout, Style, Variant,
    };
    pub use crate::codec::json::{Encoder, WriteError};
    pub use crate::codec::schema::trace::trace;
}
