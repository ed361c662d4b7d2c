//! Tells whether two values are built alike, by counting the serde calls that write them.
//!
//! JSON has fewer kinds than Rust, so a value can come back as another with the same text. Only
//! the kinds of its parts are compared: a type that rounds or skips its own data has chosen to.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::{Encoder, Written};
use crate::json::WriteError;

/// How many parts of each kind a value has at each path, by the hash of the two.
#[derive(Default)]
pub(super) struct Tally {
    /// Absent in a first, quick comparison, which only keeps the `sum`.
    pub(super) counts: Option<HashMap<u64, usize>>,
    /// Of those hashes. It ends as 0 if both values have the same parts.
    pub(super) sum: u64,
    /// Whether the counts are complete, and the parts of the other value are taken from them.
    pub(super) subtracts: bool,
    /// Whether an index is part of a path. If not, a set that serde hides may change its order.
    pub(super) has_indexes: bool,
    /// Whether the value has a dead entity, so that items of a set may have become one.
    pub(super) has_dead: bool,
    pub(super) is_in_set: bool,
}

impl Tally {
    #[cold]
    fn count(&mut self, part: u64) -> Written {
        let Some(counts) = &mut self.counts else {
            self.sum = match self.subtracts {
                true => self.sum.wrapping_sub(part),
                false => self.sum.wrapping_add(part),
            };
            return Ok(());
        };
        let count = counts.entry(part).or_default();
        if !self.subtracts {
            *count += 1;
        } else if *count == 0 {
            return Err(WriteError::new(
                "this would come back as another value, since JSON writes the two alike: \
                 use an enum with a tag in place of an untagged one, or of a `Some` around `null`",
            ));
        } else if !(self.has_dead && self.is_in_set) {
            *count -= 1;
        }
        Ok(())
    }
}

impl Encoder<'_> {
    /// Counts a part of this kind at the current path.
    #[inline]
    pub(super) fn count(&mut self, kind: impl Hash) -> Written {
        match &mut self.tally {
            None => Ok(()),
            Some(tally) => tally.count(hash(self.path, kind)),
        }
    }

    /// Lengthens the current path, and gives the old one to be put back.
    #[inline]
    pub(super) fn extend_path(&mut self, step: impl Hash) -> u64 {
        let outer = self.path;
        if self.tally.is_some() {
            self.path = hash(outer, step);
        }
        outer
    }
}

#[cold]
fn hash(path: u64, more: impl Hash) -> u64 {
    FixedState::default().hash_one((path, more))
}
