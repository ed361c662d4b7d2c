//! Objects whose keys are data.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::marker::PhantomData;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{DeserializeSeed, MapAccess, Visitor};

use super::key::KeyDecoder;
use super::unknown::Unknown;
use super::{DecodeError, Decoder, Segment, split};
use crate::json::{Reader, Step, clip};

struct Entries<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    keys: foldhash::HashMap<Step<'de>, Range<usize>>,
    /// At the start of the object, and all its keys once one needs them.
    start: Reader<'de>,
    all_typed: OnceCell<foldhash::HashSet<Cow<'de, str>>>,
    /// The current key, as typed and as a save spells it.
    typed: Cow<'de, str>,
    step: Step<'de>,
    unknown: Unknown<'de>,
    failed: bool,
    closed: bool,
}

impl<'de> Decoder<'de> {
    pub(super) fn map<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, DecodeError> {
        let start = self.reader.clone();
        self.enter(b'{', "an object")?;
        let mut entries = Entries {
            start,
            all_typed: OnceCell::new(),
            decoder: self,
            keys: foldhash::HashMap::default(),
            typed: Cow::Borrowed(""),
            step: Step::Number(0),
            unknown: Unknown::default(),
            failed: false,
            closed: false,
        };
        let value = visitor.visit_map(&mut entries)?;
        entries.close()?;
        Ok(value)
    }
}

/// Those of an object, up to its first mistake.
#[cold]
fn keys_of(mut reader: Reader<'_>) -> foldhash::HashSet<Cow<'_, str>> {
    _ = reader.begin_object();
    std::iter::from_fn(|| {
        let (key, _) = reader.next_key().ok()??;
        reader.skip().ok().map(|_| key)
    })
    .collect()
}

impl<'de> Entries<'_, 'de> {
    /// Moves to the next key, and gives its bytes.
    fn advance(&mut self) -> Result<Option<Range<usize>>, DecodeError> {
        if !self.closed
            && let Some((key, span)) = self.decoder.next_key()?
        {
            self.step = Step::Name(key.clone());
            self.typed = key;
            return Ok(Some(span));
        }
        self.closed = true;
        if self.failed {
            Err(DecodeError::LOGGED)
        } else {
            Ok(None)
        }
    }

    fn key<K: DeserializeSeed<'de>>(&mut self, seed: K, span: Range<usize>) -> Option<K::Value> {
        let text = self.typed.clone();
        let has_key = |key: &str| {
            self.keys.contains_key(&Step::Name(key.to_owned().into()))
                || self
                    .all_typed
                    .get_or_init(|| keys_of(self.start.clone()))
                    .contains(key)
        };
        let input = KeyDecoder {
            has_key: &has_key,
            text,
            refs: self.decoder.refs,
            offset: span.start,
            step: &mut self.step,
            guessed: &mut self.decoder.guessed,
            wrappers: 0,
        };
        let (key, error) = split(seed.deserialize(input));
        if let Some(problem) = error.and_then(|error| error.into_problem(span.clone())) {
            let mut problem = problem.with_path(clip(&self.typed));
            problem.set_span(span.clone());
            self.decoder.problems.push(problem);
        }
        self.failed |= key.is_none();
        key
    }

    /// Notes the current key. If it is a duplicate, logs that and passes its value.
    fn is_new(&mut self, span: Range<usize>) -> bool {
        match self.keys.entry(self.step.clone()) {
            Entry::Vacant(entry) => {
                entry.insert(span);
                true
            }
            Entry::Occupied(first) => {
                self.decoder
                    .duplicate((self.typed.clone(), span), first.get().clone());
                self.failed = true;
                false
            }
        }
    }

    fn value<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Option<V::Value> {
        let mark = self.decoder.mark();
        let (value, error) = split(seed.deserialize(&mut *self.decoder));
        if error.is_some() || !self.decoder.is_clean(mark) {
            self.failed |= error.is_some();
            let unknown = self
                .decoder
                .recover(mark, error, Segment::Name(&self.typed));
            self.unknown.add_child(self.step.clone(), unknown);
        }
        value
    }

    fn close(&mut self) -> Result<(), DecodeError> {
        while let Some(span) = self.advance()? {
            self.failed |= !self
                .unknown
                .keep(self.decoder, (self.typed.clone(), span), &[]);
        }
        self.decoder.unknown = self.unknown.take();
        Ok(())
    }
}

impl<'de> MapAccess<'de> for Entries<'_, 'de> {
    type Error = DecodeError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, DecodeError> {
        let Some(span) = self.advance()? else {
            return Ok(None);
        };
        let key = self.key(seed, span.clone()).filter(|_| self.is_new(span));
        key.map(Some).ok_or(DecodeError::LOGGED)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, DecodeError> {
        self.value(seed).ok_or(DecodeError::LOGGED)
    }

    /// With no seeds to use up, a map can go on to the next entry after a bad one.
    fn next_entry<K: Deserialize<'de>, V: Deserialize<'de>>(
        &mut self,
    ) -> Result<Option<(K, V)>, DecodeError> {
        while let Some(span) = self.advance()? {
            let key = self.key(PhantomData, span.clone());
            if self.is_new(span)
                && let (Some(key), Some(value)) = (key, self.value(PhantomData))
            {
                return Ok(Some((key, value)));
            }
        }
        Ok(None)
    }
}
