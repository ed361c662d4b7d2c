//! One value to and from JSON or bytes, and its shape. It knows nothing of a world.
//!
//! Each folder imports only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | `layout` | What a type tells us of itself, through a derive or through serde |
//! | `decode`, `encode` | serde's `Deserializer` and `Serializer`, for one component |
//! | `binary` | The same two for bytes, and the way from those to JSON |
//! | `data` | What derived code calls |
//! | `schema` | A component's shape, for tools |
//! | `patch` | A change to a value's JSON |
//! | `unseen` | The unknown fields that the decoder cannot see, or cannot place |

pub(crate) mod binary;
pub(crate) mod data;
mod decode;
mod encode;
mod layout;
pub(crate) mod patch;
pub mod schema;
mod unseen;

pub(crate) use decode::decode;
pub use decode::is_missing_field;
pub use encode::Encoder;
pub(crate) use encode::{Verifier, encode, text_by_bits};
pub(crate) use unseen::Reading;
