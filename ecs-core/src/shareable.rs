//! State that snapshots copy whole, and share with each other for as long as it does not change.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

const COPIED: u32 = 1;

/// A value that knows whether a snapshot holds a copy of it. Any mutable access counts as a change.
#[derive(Default)]
pub(crate) struct Shareable<T> {
    value: T,
    copy: Weak<T>,
    /// Who has seen it as it is: [`COPIED`], and above that the number of one observer. A change so costs one store.
    seen: u32,
}

impl<T: Clone> Shareable<T> {
    /// A copy, which is the last one again if nothing has changed since.
    pub(crate) fn share(&mut self) -> Arc<T> {
        let last = self.copy.upgrade().filter(|_| self.seen & COPIED != 0);
        let copy = last.unwrap_or_else(|| Arc::new(self.value.clone()));
        (self.copy, self.seen) = (Arc::downgrade(&copy), self.seen | COPIED);
        copy
    }

    /// Whether it is known to equal `copy`.
    pub(crate) fn is(&self, copy: &Arc<T>) -> bool {
        self.seen & COPIED != 0 && self.copy.as_ptr() == Arc::as_ptr(copy)
    }

    pub(crate) fn restore(&mut self, copy: &Arc<T>) {
        if !self.is(copy) {
            self.value.clone_from(copy);
            (self.copy, self.seen) = (Arc::downgrade(copy), COPIED);
        }
    }

    /// Whether it may have changed since this observer last asked. Their numbers start at 1.
    #[cfg(feature = "net")]
    pub(crate) fn has_changed_for(&mut self, observer: u32) -> bool {
        let seen = self.seen & COPIED | observer << 1;
        std::mem::replace(&mut self.seen, seen) != seen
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
        self.seen = 0;
        &mut self.value
    }
}
