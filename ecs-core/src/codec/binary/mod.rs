//! Values as bytes, with no names between them.
//!
//! Only a derived type whose fields are all [`Plain`](super::layout::Plain) has such a form. Its [`Encoding`]
//! goes into the file, so that a program without the type can still turn its values into JSON.

mod encoding;
mod read;
mod to_json;
mod write;

pub(crate) use encoding::Encoding;
pub use read::{ByteReader, Damaged, SomeFields, read_built};
pub(crate) use to_json::Stored;
pub use write::ByteWriter;

#[cfg(feature = "net")]
pub(crate) use super::layout::channels::Collection;
