//! Values that both the game and the program set, and that a rollback treats by who did.

use super::SystemKey;

/// Who makes a change.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// A call from outside any system, callback or load.
    Program,
    /// A system, a callback or a load.
    Game,
    /// The `on_initialize` of a system that a scene starts.
    Starting(SystemKey),
}

/// The pause, the time scale, or a system's switch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Setting<T> {
    pub(crate) value: T,
    /// What the program set last, and how often it has set it.
    pub(crate) by_program: T,
    version: u64,
}

impl<T: Copy> Setting<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self {
            value,
            by_program: value,
            version: 0,
        }
    }

    /// Returns the old value.
    pub(crate) fn set(&mut self, value: T, author: Author) -> T {
        if author == Author::Program {
            (self.by_program, self.version) = (value, self.version + 1);
        }
        std::mem::replace(&mut self.value, value)
    }

    /// The value after a rollback to when it was `then`.
    pub(crate) fn rolled_back(&self, then: &Self) -> T {
        if self.version == then.version {
            then.value
        } else {
            self.by_program
        }
    }
}
