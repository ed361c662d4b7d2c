//! JSON text, and one component to and from it.
//!
//! serde_json cannot report every mistake with its byte offset, keep unknown fields, skip comments
//! or write a NaN, and its behaviour changes with features that any crate in a program may turn on.
//! So the text layer is our own, and serde sits on top of it:
//!
//! | Text | serde | One component |
//! |---|---|---|
//! | [`Reader`] | [`Decoder`] | [`decode()`] |
//! | [`Writer`] | [`Encoder`] | [`encode()`] |
//!
//! Paths, suggestions and messages are only built once something is wrong.

mod decode;
mod encode;
mod kept;
mod problem;
mod raw;
mod reader;
mod reference;
mod spelling;
mod writer;

pub(crate) use decode::decode;
pub use decode::{DecodeError, Decoder};
pub use encode::{Encoder, WriteError};
pub(crate) use encode::{Verify, encode, stamp};
pub(crate) use kept::UnknownFields;
pub use problem::Problem;
pub use raw::Raw;
pub use reader::{Kind, Reader};
pub(crate) use reference::{ENTITY_TOKEN, Names, Resolve};
pub use spelling::suggest;
pub(crate) use spelling::{letters, same_loosely};
pub use writer::Writer;

/// How many arrays and objects may nest inside one value, such as a component, read or written.
pub const MAX_DEPTH: usize = 100;

/// How many `Option`s and newtypes may nest. They take stack, though no brackets.
const MAX_WRAPPERS: usize = 4 * MAX_DEPTH;

/// The key that marks a component as disabled.
pub(crate) const ENABLED_KEY: &str = "_enabled";

/// The key that holds a component which has no room for [`ENABLED_KEY`] of its own.
pub(crate) const VALUE_KEY: &str = "_value";

/// The struct name under which serde_json passes a number's text, with `arbitrary_precision`.
const NUMBER_TOKEN: &str = "$serde_json::private::Number";

/// The struct name under which serde_json passes a `RawValue`.
const RAW_VALUE_TOKEN: &str = "$serde_json::private::RawValue";

fn is_reserved(key: &str) -> bool {
    key == ENABLED_KEY || key == VALUE_KEY
}

/// The last word of a type's path, without parameters: `HashSet` for `&std::..::HashSet<u8>`.
pub(crate) fn type_head(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or(type_name);
    path.rsplit(':').next().unwrap_or(path)
}
