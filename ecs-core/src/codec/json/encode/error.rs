use std::fmt;

use crate::codec::json::problem::{clip, clip_to, prefix_path};

/// A value that cannot be written as JSON, or could not be read again.
#[derive(Clone, Debug)]
pub struct WriteError(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    path: String,
    message: String,
}

impl WriteError {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            path: String::new(),
            message: message.into(),
        }))
    }

    /// The path of the value, such as `Player.Inventory.items[2]`.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// What is wrong with the value.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Puts the path of an enclosing value in front of this one's.
    pub fn prefix_path(&mut self, prefix: &str) {
        prefix_path(&mut self.0.path, prefix);
    }

    #[cold]
    pub(super) fn under(mut self, name: &str) -> Self {
        self.prefix_path(&clip(name));
        self
    }

    #[cold]
    pub(super) fn at_index(self, index: u64) -> Self {
        self.under(&format!("[{index}]"))
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_empty() {
            write!(f, "{}: ", self.path())?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for WriteError {}

impl serde::ser::Error for WriteError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(clip_to(&message.to_string(), 240))
    }
}
