//! The check that a value which has just been written comes back.

use std::hash::BuildHasher;

use super::tally::Tally;
use super::{ByBits, Encoder, Write, Written};
use crate::codec::decode::{Codec, Decoded, decode};
use crate::codec::json::{Names, Problem, Reader, Resolve, UnknownFields, WriteError, Writer};
use crate::entity::Entity;

/// How to read a `T`, and how to write what was read.
pub(crate) struct Verifier<'a, T> {
    pub(crate) codec: &'a Codec<T>,
    pub(crate) write: &'a dyn Fn(&T, &mut Encoder<'_>) -> Written,
}

/// A [`Verifier`] of any type.
pub(crate) trait Verify {
    fn is_plain(&self) -> bool;

    /// Reads back the text of `original`.
    fn check(&self, original: &Original<'_>, text: &str) -> Written;
}

/// A value that has been written, and what the encoder saw in it.
pub(crate) struct Original<'a> {
    pub(super) write: Write<'a>,
    pub(super) names: &'a dyn Names,
    pub(super) has_dead: bool,
    pub(super) has_null_in_some: bool,
}

impl<T> Verify for Verifier<'_, T> {
    fn is_plain(&self) -> bool {
        (self.codec.is_plain)()
    }

    fn check(&self, original: &Original<'_>, text: &str) -> Written {
        let mut problems = Vec::new();
        let copy = decode(self.codec, &mut Reader::new(text), original, &mut problems);
        let Some(Decoded {
            value,
            guessed,
            unknown,
            ..
        }) = copy
        else {
            return Err(refusal(&problems));
        };
        // Otherwise the type asked for each part by its kind, and got it.
        if guessed || original.has_null_in_some || !problems.is_empty() {
            original.compare(&|encoder| (self.write)(&value, encoder), unknown.as_deref())?;
        }
        Ok(())
    }
}

#[cold]
fn refusal(problems: &[Problem]) -> WriteError {
    let problem = problems.iter().find(|problem| problem.is_error());
    let (path, why) = problem.map_or(("", ""), |problem| (problem.path(), problem.message()));
    let mut error = WriteError::new(format!("this would not load again: {why}"));
    error.prefix_path(path);
    error
}

impl Original<'_> {
    /// Fails at a part that `copy` lacks, but for `unread` fields, which the type only writes.
    fn compare(&self, copy: Write<'_>, unread: Option<&UnknownFields>) -> Written {
        let compare = |has_indexes| {
            let (mut tally, mut unused) = (Tally::default(), Writer::compact());
            (tally.has_indexes, tally.has_dead) = (has_indexes, self.has_dead);
            let mut encoder = Encoder::new(&mut unused, &ByBits);
            encoder.tally = Some(&mut tally);
            copy(&mut encoder)?;
            tally.subtracts = true;
            let mut encoder = Encoder::new(&mut unused, self.names);
            (encoder.tally, encoder.unknown) = (Some(&mut tally), unread);
            (self.write)(&mut encoder)
        };
        if !self.names.must_be_exact() {
            return Ok(());
        }
        // Without indexes, the blame falls on the last item of its kind, not on the one at fault.
        compare(false).or_else(|error| compare(true).and(Err(error)))
    }
}

/// Takes each name that a load would find for an entity of its own.
impl Resolve for Original<'_> {
    fn resolve(&self, name: &str) -> Option<Entity> {
        let bits = foldhash::quality::FixedState::default().hash_one(name);
        (self.names.resolves(name)).then(|| Entity::from_bits(bits | 1 << 32))
    }

    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }
}
