//! Arrays: lists of any length, and tuples.

use std::marker::PhantomData;
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::{DeserializeSeed, SeqAccess, Visitor};

use super::error::items;
use super::unknown::Unknown;
use super::{DecodeError, Decoder, Mark, Segment, split};
use crate::codec::layout::channels::Collection;
use crate::codec::layout::trace::placeholder;
use crate::json::{Problem, Step};

struct Elements<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    /// The length of a tuple.
    length: Option<usize>,
    count: usize,
    unknown: Unknown<'de>,
    failed: bool,
    closed: bool,
}

impl<'de> Decoder<'de> {
    #[inline]
    pub(super) fn list<V: Visitor<'de>>(
        &mut self,
        length: Option<usize>,
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let start = self.mark();
        self.enter(b'[', "an array")?;
        let unknown = Unknown::default();
        let mut elements = Elements {
            decoder: self,
            length,
            count: 0,
            unknown,
            failed: false,
            closed: false,
        };
        let value = visitor.visit_seq(&mut elements)?;
        elements.close(start, Collection::of::<V::Value>)?;
        Ok(value)
    }

    /// Leaves an array, and counts the elements that were left in it.
    #[inline]
    pub(super) fn pass_elements(&mut self) -> Result<usize, DecodeError> {
        let mut count = 0;
        while self.next_element()? {
            self.pass_next();
            count += 1;
        }
        Ok(count)
    }
}

impl<'de> Elements<'_, 'de> {
    #[inline]
    fn advance(&mut self) -> Result<bool, DecodeError> {
        self.closed = self.closed || !self.decoder.next_element()?;
        if self.closed && self.failed && self.length.is_none() {
            return Err(DecodeError::LOGGED);
        }
        Ok(!self.closed)
    }

    #[inline]
    fn read<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Option<S::Value> {
        let (mark, changes) = (self.decoder.mark(), self.decoder.retry.changes);
        let (value, error) = split(seed.deserialize(&mut *self.decoder));
        if error.is_some() || !self.decoder.is_clean(mark) {
            self.recover(mark, changes, error);
        }
        self.count += 1;
        value
    }

    #[cold]
    fn recover(&mut self, mark: Mark, changes: usize, error: Option<DecodeError>) {
        let failed = error.is_some();
        let unknown = self
            .decoder
            .recover(mark, error, Segment::Index(self.count));
        self.unknown
            .add_child(Step::Number(self.count as u64), unknown);
        self.failed |= failed;
        if failed && self.length.is_some() {
            self.decoder.hide(mark, changes, false);
        }
    }

    #[inline]
    fn close(&mut self, start: Mark, of: fn() -> Collection) -> Result<(), DecodeError> {
        let surplus = if self.closed {
            0
        } else {
            self.decoder.pass_elements()?
        };
        if surplus > 0 {
            let message = format!(
                "expected {}, found {}",
                items(self.count),
                self.count + surplus
            );
            return Err(
                Problem::error(start.start..self.decoder.reader.position(), message).into(),
            );
        }
        if self.failed {
            return Err(DecodeError::LOGGED);
        }
        if self.decoder.problems.len() != start.problems {
            self.pass_up_unknown(of());
        }
        Ok(())
    }

    #[cold]
    fn pass_up_unknown(&mut self, collection: Collection) {
        let Some(mut unknown) = self.unknown.take() else {
            return;
        };
        unknown.is_unordered = matches!(
            collection,
            Collection::Hash | Collection::BTree | Collection::BinaryHeap
        );
        // The items of a tuple keep their places; those of a list or an array may move.
        if self.length.is_none() || collection == Collection::Array {
            unknown.items = Some(OnceLock::new());
        }
        self.decoder.unknown = Some(unknown);
    }
}

impl<'de> SeqAccess<'de> for Elements<'_, 'de> {
    type Error = DecodeError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DecodeError> {
        if !self.advance()? {
            return Ok(None);
        }
        if self.length.is_some() && self.decoder.pass_hidden("").is_some() {
            // A tuple cannot do without an item, so it gets any value in order to reach the next.
            self.failed = true;
            self.count += 1;
            return placeholder(seed).map(Some).ok_or(DecodeError::LOGGED);
        }
        self.read(seed).map(Some).ok_or(DecodeError::LOGGED)
    }

    /// With no seed to use up, a list can go on to the next item after a bad one.
    #[inline]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, DecodeError> {
        if self.length.is_some() {
            return self.next_element_seed(PhantomData);
        }
        while self.advance()? {
            if let Some(value) = self.read(PhantomData) {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}
