//! Reading a component again, for types whose `Deserialize` stops at the first mistake.
//!
//! A foreign struct cannot be told to carry on after a bad field, nor to take its default for a
//! `null`. So the decoder notes the field's offset and starts over, and this time does not show
//! that field.

use std::collections::BTreeMap;

use super::{Decoder, Mark, null_means_default};
use crate::json::Problem;

/// What one reading leaves for the next.
#[derive(Default)]
pub(super) struct Retry {
    /// Absent until it is needed, since even an empty map takes time to drop.
    hidden: Option<BTreeMap<usize, Hidden>>,
    /// Counts the changes that make another reading worth while.
    pub(super) changes: usize,
    /// Whether a string such as `"NaN"` went to a visitor that did not say what it wanted.
    pub(super) met_non_finite: bool,
    /// Whether such strings go to it as floats.
    pub(super) non_finite_as_floats: bool,
}

struct Hidden {
    problems: Vec<Problem>,
    /// Whether it is a `null` that may yet turn out to have a default.
    may_default: bool,
}

impl Retry {
    pub(super) fn show_all(&mut self) {
        self.hidden = None;
    }
}

impl Decoder<'_> {
    /// Hides the value that has just failed from the next reading, unless a part of it has been
    /// hidden since `changes`: then the rest of it is still to be seen.
    #[cold]
    pub(super) fn hide(&mut self, mark: Mark, changes: usize, may_default: bool) {
        if self.retry.changes == changes {
            let problems = self.problems[mark.problems..].to_vec();
            self.retry.hidden.get_or_insert_default().insert(
                mark.start,
                Hidden {
                    problems,
                    may_default,
                },
            );
            self.retry.changes += 1;
        }
    }

    /// If the next value is hidden, logs what it caused, passes it, and tells whether it failed.
    #[inline]
    pub(super) fn pass_hidden(&mut self, name: &str) -> Option<bool> {
        self.retry.hidden.as_ref()?;
        let mark = self.mark();
        let hidden = self.retry.hidden.as_ref()?.get(&mark.start)?;
        let failed = !hidden.may_default;
        if failed {
            self.problems.extend(hidden.problems.iter().cloned());
        } else {
            self.problems
                .push(null_means_default(mark.start).with_path(name.to_owned()));
        }
        self.pass(mark);
        Some(failed)
    }

    /// The value hidden at `offset` turned out to be required.
    pub(super) fn deny_default(&mut self, offset: usize) {
        if let Some(hidden) = (self.retry.hidden.as_mut()).and_then(|all| all.get_mut(&offset))
            && std::mem::take(&mut hidden.may_default)
        {
            self.problems.extend(hidden.problems.iter().cloned());
            self.retry.changes += 1;
        }
    }
}
