use smallvec::SmallVec;

use super::Subscription;

/// Subscriptions in the order in which they were made.
///
/// One that ends stays in the list until most have, so that ending a million is linear.
#[derive(Default)]
pub(super) struct Subscribers {
    entries: SmallVec<[Subscription; 1]>,
    ended: usize,
}

impl Subscribers {
    #[inline]
    pub(super) fn entries(&self) -> &[Subscription] {
        &self.entries
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn push(&mut self, subscription: Subscription) {
        self.entries.push(subscription);
    }

    /// Notes that one entry has ended. Returns whether none is left.
    pub(super) fn end_one(&mut self, is_live: impl Fn(Subscription) -> bool) -> bool {
        self.ended += 1;
        if self.ended * 2 > self.entries.len() {
            self.entries.retain(|entry| is_live(*entry));
            self.ended = 0;
        }
        self.is_empty()
    }
}
