//! State that snapshots copy whole, and share with each other for as long as it does not change.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

/// A value that knows whether a snapshot holds a copy of it. Any mutable access counts as a change.
#[derive(Default)]
pub(crate) struct Shareable<T> {
    value: T,
    copy: Weak<T>,
    /// Apart from `copy`, so that a change costs one store.
    is_copied: bool,
}

impl<T: Clone> Shareable<T> {
    /// A copy, which is the last one again if nothing has changed since.
    pub(crate) fn share(&mut self) -> Arc<T> {
        let last = self.copy.upgrade().filter(|_| self.is_copied);
        let copy = last.unwrap_or_else(|| Arc::new(self.value.clone()));
        (self.copy, self.is_copied) = (Arc::downgrade(&copy), true);
        copy
    }

    /// Whether it is known to equal `copy`.
    pub(crate) fn is(&self, copy: &Arc<T>) -> bool {
        self.is_copied && self.copy.as_ptr() == Arc::as_ptr(copy)
    }

    pub(crate) fn restore(&mut self, copy: &Arc<T>) {
        if !self.is(copy) {
            self.value.clone_from(copy);
            (self.copy, self.is_copied) = (Arc::downgrade(copy), true);
        }
    }
}

impl<T> Deref for Shareable<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Shareable<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.is_copied = false;
        &mut self.value
    }
}
