//! What derived code calls in order to read a value, so that the macros expand to little.
//!
//! A derive describes its type in a `Layout`, and implements `Build` with one function that fills
//! the fields from a `FieldSource`. Matching keys, finding duplicates, keeping unknown fields and
//! reporting mistakes are the source's work. A component or an event is then read through a
//! [`Codec`], and a `Data` type through `deserialize`.
//!
//! Writing is ordinary serde calls: on any `Serializer` for `Data`, and on an `Encoder` otherwise.

mod arrays;
mod foreign;
mod probe;
mod swap;
mod through_json;

pub use swap::{SwapFn, TextChange};

pub(crate) use through_json::Mapped;

pub use super::decode::Codec;
pub use super::layout::{AsComponent, AsResource};

/// All that generated code needs in order to read and write values.
pub mod private {
    pub use serde;

    pub use super::Codec;
    pub use super::arrays::{Route, Routed};
    pub use super::foreign::deserialize;
    pub use super::probe::{Probe, ProbeFallback};
    pub use super::swap::{SwapFields, TextChange, swap_whole};
    pub use super::through_json::{ThroughJson, for_each_written, read_mapped};
    pub use crate::codec::binary::read_built;
    pub use crate::codec::encode::Encoder;
    pub use crate::codec::layout::trace::{Trace, trace};
    pub use crate::codec::layout::{
        AsComponent, AsData, AsEvent, AsResource, Build, Field, FieldSource, Layout, Plain, Style,
        Variant,
    };
    pub use crate::json::WriteError;
}
