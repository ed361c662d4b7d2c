//! JSON text.
//!
//! serde_json cannot report every mistake with its byte offset, keep unknown fields, skip comments
//! or write a NaN, and its behaviour changes with features that any crate in a program may turn on.
//! So the text layer is our own. Paths, suggestions and messages are only built once something is
//! wrong.

mod migrate;
mod problem;
mod raw;
mod reader;
mod reference;
mod spelling;
mod text;
mod tree;
mod unknown;
mod write_error;
mod writer;

pub use migrate::{migrate_components, migrate_text};
pub use problem::Problem;
pub use raw::Raw;
pub(crate) use reader::{Key, Number, keeps_number_text, non_finite};
pub use reader::{Kind, Reader};
pub(crate) use reference::{ByHandle, Names, Resolve, look_up, unknown_name};
pub use spelling::suggest;
pub(crate) use spelling::{LONGEST_LOOSE, letters, same_loosely, short_name, type_head};
pub use text::{StableHash, clip, clip_to, line_and_column};
pub(crate) use tree::Member;
pub use tree::{Node, Tree, strings_in, unchecked_tree};
pub use unknown::UnknownReferences;
pub(crate) use unknown::{Step, UnknownFields};
pub use write_error::WriteError;
pub(crate) use writer::Bookmark;
pub use writer::Writer;

/// How many arrays and objects may nest inside one value, such as a component, read or written.
pub const MAX_DEPTH: usize = 100;

/// How many `Option`s and newtypes may nest. They take stack, though no brackets.
pub(crate) const MAX_WRAPPERS: usize = 4 * MAX_DEPTH;

/// The derive refuses these as the names of fields and cannot import them, so it defines them.
const RESERVED_KEYS: [&str; 2] = ecs_derive::__reserved_keys!();

/// The key that marks a component as disabled.
pub const ENABLED_KEY: &str = RESERVED_KEYS[0];

/// The key that holds a component which has no room for [`ENABLED_KEY`] of its own.
pub const VALUE_KEY: &str = RESERVED_KEYS[1];

pub(crate) fn is_reserved(key: &str) -> bool {
    RESERVED_KEYS.contains(&key)
}
