//! Structs that have their own `Deserialize`, known only by the names of their fields.

use std::ops::Range;

use serde::de::value::{BorrowedStrDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, MapAccess, Visitor};
use smallvec::SmallVec;

use super::unknown::Unknown;
use super::{DecodeError, Decoder, Mark, Segment, split};
use crate::codec::layout::find;
use crate::json::{Key, Step};

struct Record<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    names: &'static [&'static str],
    /// The bytes of each field's key, once met.
    keys: SmallVec<[Range<usize>; 4]>,
    /// The key whose value is due, and its field if it is known.
    current: Option<(Key<'de>, Option<&'static str>)>,
    /// The fields that the visitor is not shown, with the offsets of their values.
    hidden: Vec<(&'static str, usize)>,
    unknown: Unknown<'de>,
    failed: bool,
    closed: bool,
}

impl<'de> Decoder<'de> {
    pub(super) fn record<V: Visitor<'de>>(
        &mut self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        if self.reader.token() == b'[' {
            return self.list(Some(names.len()), visitor);
        }
        let mut record = Record::open(self, names)?;
        match visitor.visit_map(&mut record) {
            Ok(value) => record.close().map(|()| value),
            Err(error) => Err(record.explain(error)),
        }
    }

    /// Reads `null`, or an object whose fields are all unknown.
    pub(super) fn no_fields(&mut self) -> Result<(), DecodeError> {
        if self.reader.null() {
            Ok(())
        } else {
            Record::open(self, &[])?.close()
        }
    }
}

impl<'a, 'de> Record<'a, 'de> {
    fn open(
        decoder: &'a mut Decoder<'de>,
        names: &'static [&'static str],
    ) -> Result<Self, DecodeError> {
        decoder.enter(b'{', "an object")?;
        Ok(Self {
            decoder,
            names,
            keys: SmallVec::from_elem(0..0, names.len()),
            current: None,
            hidden: Vec::new(),
            unknown: Unknown::default(),
            failed: false,
            closed: false,
        })
    }

    /// Moves to the next key that the visitor should see.
    fn advance(&mut self) -> Result<(), DecodeError> {
        if let Some((key, _)) = self.current.take() {
            self.keep(key);
        }
        while !self.closed {
            let Some(key) = self.decoder.next_key()? else {
                self.closed = true;
                break;
            };
            // An unknown key goes to the visitor too: its list of fields may not be complete.
            let Some(index) = find(self.names, &key.0) else {
                self.current = Some((key, None));
                break;
            };
            if !self.keys[index].is_empty() {
                self.decoder.duplicate(key, self.keys[index].clone());
                self.failed = true;
                continue;
            }
            self.keys[index] = key.1.clone();
            let (name, offset) = (self.names[index], self.decoder.mark().start);
            let Some(failed) = self.decoder.pass_hidden(name) else {
                self.current = Some((key, Some(name)));
                break;
            };
            self.hidden.push((name, offset));
            self.failed |= failed;
        }
        Ok(())
    }

    fn keep(&mut self, key: Key<'de>) {
        self.failed |= !self.unknown.keep(self.decoder, key, self.names);
    }

    fn close(mut self) -> Result<(), DecodeError> {
        while !self.closed {
            self.advance()?;
        }
        self.decoder.unknown = self.unknown.take();
        if self.failed {
            Err(DecodeError::LOGGED)
        } else {
            Ok(())
        }
    }

    /// A field is not missing if it was hidden.
    fn explain(self, error: DecodeError) -> DecodeError {
        let Some(&(_, offset)) = self
            .hidden
            .iter()
            .find(|(name, _)| Some(*name) == error.absent_field())
        else {
            return error;
        };
        self.decoder.deny_default(offset);
        DecodeError::LOGGED
    }

    fn recover(&mut self, mark: Mark, changes: usize, error: Option<DecodeError>) {
        let Some((key, field)) = self.current.take() else {
            return;
        };
        if error.is_none() && self.decoder.ignored == Some(mark.start) {
            self.decoder.reader = self.decoder.reader.moved_to(mark.start);
            self.keep(key);
        } else if error.is_some() || !self.decoder.is_clean(mark) {
            let (name, failed) = (field.unwrap_or(&key.0), error.is_some());
            let unknown = self.decoder.recover(mark, error, Segment::Name(name));
            self.unknown.add_child(Step::Name(name.into()), unknown);
            self.failed |= failed;
            if failed && field.is_some() {
                self.decoder
                    .hide(mark, changes, self.decoder.is_null_at(mark.start));
            }
        }
    }
}

impl<'de> MapAccess<'de> for Record<'_, 'de> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, DecodeError> {
        self.advance()?;
        let Some(((typed, span), field)) = &self.current else {
            return Ok(None);
        };
        let key = match field {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
            None => seed.deserialize(StrDeserializer::new(typed)),
        };
        key.map(Some)
            .map_err(|error| DecodeError::at(error, span.clone()))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, DecodeError> {
        let (mark, changes) = (self.decoder.mark(), self.decoder.retry.changes);
        let (value, error) = split(seed.deserialize(&mut *self.decoder));
        self.recover(mark, changes, error);
        value.ok_or(DecodeError::LOGGED)
    }
}
