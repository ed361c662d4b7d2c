use std::fmt;

use super::problem::Problem;
use super::text::{clip, clip_to};

/// A value that cannot be written as JSON, or could not be read again.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct WriteError(Problem);

impl WriteError {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Problem::error(0..0, message))
    }

    /// The path of the value, such as `Player.Inventory.items[2]`.
    pub fn path(&self) -> &str {
        self.0.path()
    }

    /// What is wrong with the value.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// Puts the path of an enclosing value in front of this one's.
    pub fn prefix_path(&mut self, prefix: &str) {
        self.0.prefix_path(prefix);
    }

    #[cold]
    pub(crate) fn under(mut self, name: &str) -> Self {
        self.prefix_path(&clip(name));
        self
    }

    #[cold]
    pub(crate) fn at_index(self, index: u64) -> Self {
        self.under(&format!("[{index}]"))
    }
}

impl serde::ser::Error for WriteError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(clip_to(&message.to_string(), 240))
    }
}
