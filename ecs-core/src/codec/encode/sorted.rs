//! Maps and sets, whose items are written as they come and then put in order if they
//! are known to have none of their own.

use std::ops::Range;

use serde::ser::{Serialize, SerializeMap};

use super::{ByBits, Encoder, Written};
use crate::codec::layout::channels::{Collection, is_tag};
use crate::json::{Bookmark, Reader, Step, UnknownFields, WriteError, Writer, clip};

/// Puts integers by value, then all else by its text.
fn rank(integer: Option<i128>, text: &str) -> (bool, Option<i128>, &str) {
    (integer.is_none(), integer, text)
}

struct Key {
    text: String,
    integer: Option<i128>,
    entity: Option<u64>,
}

impl Key {
    /// The key for a value whose JSON is `json`. `None` for a dead entity.
    fn of(json: &str, entity: Option<u64>) -> Result<Option<Self>, WriteError> {
        let refused = match json.bytes().next() {
            Some(b'n') if entity.is_some() => return Ok(None),
            Some(b'n') => "`None` or `()`",
            Some(b'[') => "a list or a tuple",
            Some(b'{') => "a struct, a map or a variant with data",
            first => {
                let string = (first == Some(b'"')).then(|| Reader::new(json).string().ok());
                let text = string.flatten().unwrap_or(json.into()).into_owned();
                let integer = json.parse().ok();
                return Ok(Some(Self {
                    text,
                    integer,
                    entity,
                }));
            }
        };
        Err(WriteError::new(format!(
            "the key of a map is {refused}, and JSON keys are strings: use text, a number, an \
             entity or a variant without data, or store a list of pairs"
        )))
    }

    fn rank(&self) -> impl Ord {
        rank(self.integer, &self.text)
    }
}

/// Writes the entries of a map.
pub struct Map<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    unknown: Option<&'a UnknownFields>,
    start: Bookmark,
    /// Each key, and where its value's text is, from the start of the map's.
    entries: Vec<(Key, Range<usize>)>,
    /// The key whose value is due, which is `Some(None)` for a dead entity.
    key: Option<Option<Key>>,
    collection: Collection,
}

impl<'e, 'a> Map<'e, 'a> {
    pub(super) fn begin(
        encoder: &'e mut Encoder<'a>,
        collection: Collection,
    ) -> Result<Self, WriteError> {
        encoder.count("map")?;
        encoder.begin_object()?;
        Ok(Self {
            unknown: encoder.unknown.take(),
            start: encoder.writer.bookmark(),
            encoder,
            entries: Vec::new(),
            key: None,
            collection,
        })
    }

    fn written(&self) -> usize {
        self.encoder.writer.len() - self.start.length
    }
}

impl SerializeMap for Map<'_, '_> {
    type Ok = ();
    type Error = WriteError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        let (entities, nth) = (self.encoder.entities, self.entries.len());
        self.key = Some(self.encoder.inspect(key, |json, encoder| {
            if encoder.names.is_search() {
                return Key::of(&nth.to_string(), None);
            }
            Key::of(
                json,
                (encoder.entities != entities).then_some(encoder.last_entity),
            )
        })?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        let no_key = || WriteError::new("a map's value came before its key");
        let Some(key) = self.key.take().ok_or_else(no_key)? else {
            // Entities in the value are already counted as unnamed, if serde has buffered it.
            let mut unused = Writer::compact();
            let mut encoder = Encoder::new(&mut unused, &ByBits);
            encoder.depth = self.encoder.depth;
            return value.serialize(&mut encoder);
        };
        if self.unknown.is_some() && is_tag::<T>() {
            self.encoder.note_key(&key.text, true);
        }
        self.encoder.key(&key.text);
        let from = self.written();
        let step = (key.entity).map_or_else(|| Step::Name(key.text.as_str().into()), Step::Number);
        let result = self.encoder.child(value, self.unknown, step);
        result.map_err(|error| error.under(&key.text))?;
        self.entries.push((key, from..self.written()));
        Ok(())
    }

    fn end(mut self) -> Written {
        let mut keys: Vec<&str> = self.entries.iter().map(|(key, _)| &*key.text).collect();
        keys.sort_unstable();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            let message = format!("two keys of a map are both written as `{}`", clip(pair[0]));
            return Err(WriteError::new(message));
        }
        let by_entities = self.entries.iter().any(|(key, _)| key.entity.is_some());
        if self.collection.is_sorted_on_save(by_entities)
            && !self.entries.iter().is_sorted_by_key(|(key, _)| key.rank())
        {
            self.entries
                .sort_unstable_by(|a, b| a.0.rank().cmp(&b.0.rank()));
            let text = self.encoder.take_back(self.start);
            for (key, value) in &self.entries {
                self.encoder.writer.key(&key.text);
                self.encoder.writer.again(&text[value.clone()]);
            }
        }
        if let Some(unknown) = self.unknown {
            let is_free = |name: &str| self.entries.iter().all(|(key, _)| key.text != name);
            self.encoder
                .unknown_fields(unknown.fields.iter().filter(|(name, _)| is_free(name)))?;
        }
        self.encoder.end_object();
        Ok(())
    }
}

impl Encoder<'_> {
    /// Writes the items of a set. Those that dead entities have made equal are written once, as
    /// a load would leave them.
    pub(super) fn set(
        &mut self,
        items: impl IntoIterator<Item: Serialize>,
        collection: Collection,
    ) -> Written {
        self.begin_array()?;
        let (start, unknown) = (self.writer.bookmark(), self.unknown.take());
        let (entities, dead) = (self.entities, self.dead_entities);
        let was_in_set =
            (self.tally.as_mut()).map(|tally| std::mem::replace(&mut tally.is_in_set, true));
        let hashes = unknown.and_then(|it| it.items.as_ref()?.get());
        let places = hashes.map(|all| all.iter().copied().zip(0..).collect());
        let mut spans = Vec::new();
        for (index, item) in (0..).zip(items) {
            self.writer.element();
            let from = self.writer.len() - start.length;
            let origin = places
                .as_ref()
                .and_then(|it| self.origin_in_set(it, &|encoder| item.serialize(encoder)));
            self.child(
                &item,
                origin.and(unknown),
                Step::Number(origin.unwrap_or(index)),
            )
            .map_err(|error| error.at_index(index))?;
            spans.push(from..self.writer.len() - start.length);
        }
        if let (Some(tally), Some(was_in_set)) = (&mut self.tally, was_in_set) {
            tally.is_in_set = was_in_set;
        }
        let sorts = collection.is_sorted_on_save(self.entities != entities);
        if sorts || self.dead_entities != dead {
            self.rewrite_items(start, spans, sorts, self.dead_entities != dead);
        }
        self.end_array();
        Ok(())
    }

    fn rewrite_items(
        &mut self,
        start: Bookmark,
        spans: Vec<Range<usize>>,
        sorts: bool,
        merges: bool,
    ) {
        let text = self.take_back(start);
        let items = spans.into_iter().map(|span| text[span].trim_start());
        let mut seen = foldhash::HashSet::default();
        let items = items.filter(|&item| !merges || seen.insert(item));
        let mut items: Vec<_> = items.map(|item| rank(item.parse().ok(), item)).collect();
        if sorts {
            items.sort_unstable();
        }
        for (.., item) in items {
            self.writer.element();
            self.writer.again(item);
        }
    }

    fn take_back(&mut self, start: Bookmark) -> String {
        let text = self.writer.since(start.length).to_owned();
        self.writer.rewind(start);
        text
    }
}
