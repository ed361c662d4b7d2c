//! The check that a value which has just been written comes back.

use std::hash::BuildHasher;

use super::tally::Tally;
use super::{ByBits, Encoder, Write, Written};
use crate::codec::decode::{Codec, Decoded, Form, Slot, Target, read_component};
use crate::entity::Entity;
use crate::json::{Names, Problem, Reader, Resolve, UnknownFields, WriteError, Writer};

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
        let mut slot = Slot::new(self.codec);
        let reading = original.read_back(&mut slot, self.codec.form, self.is_plain(), text);
        let copy = |encoder: &mut Encoder<'_>| match &slot.value {
            Some(value) => (self.write)(value, encoder),
            None => Ok(()),
        };
        original.judge(reading, &copy)
    }
}

/// What reading gave, and all that it found wrong.
type Reading = (Option<Decoded<()>>, Vec<Problem>);

#[cold]
fn refusal(problems: &[Problem]) -> WriteError {
    let problem = problems.iter().find(|problem| problem.is_error());
    let (path, why) = problem.map_or(("", ""), |problem| (problem.path(), problem.message()));
    let mut error = WriteError::new(format!("this would not load again: {why}"));
    error.prefix_path(path);
    error
}

impl Original<'_> {
    fn read_back(&self, target: &mut dyn Target, form: Form, plain: bool, text: &str) -> Reading {
        let (mut reader, mut problems) = (Reader::new(text), Vec::new());
        let read = read_component(target, form, plain, &mut reader, self, &mut problems);
        (read, problems)
    }

    fn judge(&self, (read, problems): Reading, copy: Write<'_>) -> Written {
        let read = read.ok_or_else(|| refusal(&problems))?;
        // Otherwise the type asked for each part by its kind, and got it.
        let is_in_doubt = read.guessed || self.has_null_in_some || !problems.is_empty();
        if is_in_doubt && self.names.must_be_exact() {
            self.compare(copy, read.unknown.as_deref())?;
        }
        Ok(())
    }

    /// Fails at a part that `copy` lacks, but for `unread` fields, which the type only writes.
    fn compare(&self, copy: Write<'_>, unread: Option<&UnknownFields>) -> Written {
        let mut unused = Writer::compact();
        unused.reserve(256);
        let empty = unused.bookmark();
        let mut compare = |is_quick: bool, has_indexes| {
            let mut tally = Tally {
                counts: (!is_quick).then(Default::default),
                has_indexes,
                has_dead: self.has_dead,
                ..Tally::default()
            };
            unused.rewind(empty);
            let mut encoder = Encoder::new(&mut unused, &ByBits);
            encoder.tally = Some(&mut tally);
            copy(&mut encoder)?;
            tally.subtracts = true;
            let mut encoder = Encoder::new(&mut unused, self.names);
            (encoder.tally, encoder.unknown) = (Some(&mut tally), unread);
            (self.write)(&mut encoder).map(|()| tally.sum)
        };
        if compare(true, false).is_ok_and(|sum| sum == 0) {
            return Ok(());
        }
        // Without indexes, the blame falls on the last item of its kind, not on the one at fault.
        (compare(false, false).map(drop)).or_else(|error| compare(false, true).and(Err(error)))
    }
}

/// Takes each name that a load would find for an entity of its own.
impl Resolve for Original<'_> {
    fn resolve(&self, name: &str, _at: usize) -> Option<Entity> {
        let bits = foldhash::quality::FixedState::default().hash_one(name);
        (self.names.resolves(name)).then(|| Entity::from_bits(bits | 1 << 32))
    }
}
