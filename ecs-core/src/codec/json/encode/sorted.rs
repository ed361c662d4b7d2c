//! Maps and sets, whose items are written as they come and then put in order.

use std::cmp::Ordering;
use std::ops::Range;

use serde::ser::{Serialize, SerializeMap};

use super::key::Key;
use super::{Encoder, WriteError, Written};
use crate::codec::json::UnknownFields;
use crate::codec::json::kept::Step;
use crate::codec::json::problem::clip;
use crate::codec::json::writer::Bookmark;

/// Integers by value, then all else by its text.
fn compare(a: (Option<i128>, &str), b: (Option<i128>, &str)) -> Ordering {
    (a.0.is_none(), a).cmp(&(b.0.is_none(), b))
}

struct Entry {
    integer: Option<i128>,
    key: String,
    /// Where the value's text is, from the start of the map's.
    value: Range<usize>,
}

/// Writes the entries of a map.
pub struct Map<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    kept: Option<&'a UnknownFields>,
    start: Bookmark,
    entries: Vec<Entry>,
    key: Option<Key>,
    keeps_order: bool,
}

impl<'e, 'a> Map<'e, 'a> {
    pub(super) fn begin(
        encoder: &'e mut Encoder<'a>,
        keeps_order: bool,
    ) -> Result<Self, WriteError> {
        encoder.begin_object()?;
        let (kept, start) = (encoder.kept.take(), encoder.writer.bookmark());
        Ok(Self {
            encoder,
            kept,
            start,
            entries: Vec::new(),
            key: None,
            keeps_order,
        })
    }

    /// The key as it is written, and the bits of its entity. `None` if that entity is dead.
    fn entry(&mut self) -> Result<Option<(Entry, Option<u64>)>, WriteError> {
        let (integer, key, bits) = match self.key.take() {
            Some(Key::Text(text)) => (None, text, None),
            Some(Key::Integer(value)) => (Some(value), value.to_string(), None),
            Some(Key::Entity(bits)) => match self.encoder.name_of(bits) {
                Some(name) => (None, name.into_owned(), Some(bits)),
                None => return Ok(None),
            },
            None => return Err(WriteError::new("a map's value came before its key")),
        };
        self.encoder.key(&key);
        Ok(Some((
            Entry {
                integer,
                key,
                value: 0..self.written(),
            },
            bits,
        )))
    }

    fn written(&self) -> usize {
        self.encoder.writer.len() - self.start.length
    }
}

impl SerializeMap for Map<'_, '_> {
    type Ok = ();
    type Error = WriteError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.key = Some(Key::of(key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        let Some((mut entry, bits)) = self.entry()? else {
            // Entities in the value may already be in transit, if serde has buffered it.
            let mut unused = crate::codec::json::Writer::compact();
            let depth = self.encoder.depth;
            return value.serialize(&mut Encoder {
                depth,
                ..Encoder::new(&mut unused, &super::ByBits)
            });
        };
        let step = bits.map_or_else(|| Step::Name(entry.key.as_str().into()), Step::Number);
        self.encoder
            .child(value, self.kept, step)
            .map_err(|error| error.under(&entry.key))?;
        entry.value = entry.value.end..self.written();
        self.entries.push(entry);
        Ok(())
    }

    fn end(mut self) -> Written {
        let mut keys: Vec<&str> = self.entries.iter().map(|entry| &*entry.key).collect();
        keys.sort_unstable();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            let message = format!("two keys of a map are both written as `{}`", clip(pair[0]));
            return Err(WriteError::new(message));
        }
        let order = |a: &Entry, b: &Entry| compare((a.integer, &a.key), (b.integer, &b.key));
        if !self.keeps_order && !self.entries.is_sorted_by(|a, b| order(a, b).is_le()) {
            self.entries.sort_unstable_by(order);
            let text = self.encoder.writer.rewind(self.start);
            for entry in &self.entries {
                self.encoder.writer.key(&entry.key);
                self.encoder.writer.again(&text[entry.value.clone()]);
            }
        }
        if let Some(kept) = self.kept {
            let is_free = |name: &str| self.entries.iter().all(|entry| entry.key != name);
            self.encoder
                .unknown_fields(kept.fields.iter().filter(|(name, _)| is_free(name)))?;
        }
        self.encoder.end_object();
        Ok(())
    }
}

impl Encoder<'_> {
    /// Writes the items of a set in the order of their text.
    ///
    /// A set that `has_order` is left as it is, unless it holds entities: their order as handles
    /// changes with a restore, and that of their names does not.
    pub(super) fn set<I>(&mut self, items: I, has_order: bool) -> Written
    where
        I: IntoIterator<Item: Serialize>,
    {
        self.begin_array()?;
        let (start, entities) = (self.writer.bookmark(), self.entities);
        let mut spans = Vec::new();
        for (index, item) in (0..).zip(items) {
            self.writer.element();
            let from = self.writer.len() - start.length;
            self.child(&item, None, Step::Number(index))
                .map_err(|error| error.at_index(index))?;
            spans.push(from..self.writer.len() - start.length);
        }
        if !has_order || self.entities != entities {
            self.sort_items(start, spans);
        }
        self.end_array();
        Ok(())
    }

    fn sort_items(&mut self, start: Bookmark, spans: Vec<Range<usize>>) {
        let text = self.writer.rewind(start);
        let items = spans.into_iter().map(|span| text[span].trim_start());
        let mut items: Vec<_> = items.map(|item| (item.parse().ok(), item)).collect();
        items.sort_unstable_by(|&a, &b| compare(a, b));
        for (_, item) in items {
            self.writer.element();
            self.writer.again(item);
        }
    }
}
