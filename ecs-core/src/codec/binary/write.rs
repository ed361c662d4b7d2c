//! The serde `Serializer` of binary saves and checksums.

use std::ops::Range;

use serde::ser::{self, Impossible, Serialize, Serializer};

use crate::codec::layout::channels::{Collection, ENTITY_TOKEN, UnnamedEntities};
use crate::entity::Entity;
use crate::json::WriteError;

type Written = Result<(), WriteError>;
type Name = &'static str;

/// Writes plain values as their [`Encoding`](super::Encoding) says.
pub struct ByteWriter<'a> {
    pub(crate) bytes: Vec<u8>,
    /// What is written for an entity. With `None` it is left out as JSON leaves out a dead one.
    map: &'a dyn Fn(Entity) -> Option<Entity>,
    /// Whether every NaN is written alike.
    has_one_nan: bool,
    /// Whether the next `u64` is the bits of an entity.
    entity_is_due: bool,
    entities: usize,
    /// Where an entity that is left out ends, if the last value was no more than that.
    gap_end: usize,
}

impl<'a> ByteWriter<'a> {
    pub(crate) fn new(map: &'a dyn Fn(Entity) -> Option<Entity>, has_one_nan: bool) -> Self {
        Self {
            bytes: Vec::new(),
            map,
            has_one_nan,
            entity_is_due: false,
            entities: 0,
            gap_end: 0,
        }
    }

    /// Starts again, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.gap_end = 0;
    }

    /// Seven bits in each byte, the lowest first.
    #[inline]
    fn count(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.count(text.len());
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn entity(&mut self, bits: u64) {
        UnnamedEntities::name_one();
        let entity = (self.map)(Entity::from_bits(bits));
        self.bytes
            .extend_from_slice(&entity.unwrap_or_default().to_bits().to_le_bytes());
        self.entities += 1;
        self.gap_end = if entity.is_none() {
            self.bytes.len()
        } else {
            0
        };
    }

    /// Whether all that has been written from `start` on is an entity that is left out.
    #[inline]
    fn is_gap(&self, start: usize) -> bool {
        self.gap_end == start + 8 && self.gap_end == self.bytes.len()
    }

    /// Writes a set or a map, in an order that depends on neither a hasher nor handles. `write` gives none for
    /// an item that is left out, and else whether its key has an entity.
    fn unordered<T>(
        &mut self,
        collection: Collection,
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Result<Option<bool>, WriteError>,
    ) -> Written {
        let (start, mut has_entities, mut spans) =
            (self.bytes.len(), false, Vec::<Range<usize>>::new());
        for item in items {
            let from = self.bytes.len() - start;
            if let Some(has_entity) = write(self, item)? {
                has_entities |= has_entity;
                spans.push(from..self.bytes.len() - start);
            }
        }
        let written = self.bytes.split_off(start);
        let mut items = Vec::from_iter(spans.into_iter().map(|span| &written[span]));
        if collection.is_sorted_on_save(has_entities) {
            items.sort_unstable();
            items.dedup();
        }
        self.count(items.len());
        items
            .into_iter()
            .for_each(|item| self.bytes.extend_from_slice(item));
        self.gap_end = 0;
        Ok(())
    }
}

#[cold]
fn not_plain() -> WriteError {
    WriteError::new("this value has no binary form")
}

macro_rules! integers {
    ($($method:ident $type:ident)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Written {
            self.bytes.extend_from_slice(&value.to_le_bytes());
            Ok(())
        }
    )*};
}

impl Serializer for &mut ByteWriter<'_> {
    type Ok = ();
    type Error = WriteError;
    type SerializeSeq = Impossible<(), WriteError>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Impossible<(), WriteError>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8 i8  serialize_i16 i16  serialize_i32 i32  serialize_i64 i64  serialize_i128 i128
        serialize_u8 u8  serialize_u16 u16  serialize_u32 u32  serialize_u128 u128
    }

    #[inline]
    fn serialize_u64(self, value: u64) -> Written {
        if std::mem::take(&mut self.entity_is_due) {
            self.entity(value);
        } else {
            self.bytes.extend_from_slice(&value.to_le_bytes());
        }
        Ok(())
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Written {
        self.serialize_u8(value.into())
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Written {
        let bits = if value.is_nan() && self.has_one_nan {
            0x7FC0 << 16
        } else {
            value.to_bits()
        };
        self.serialize_u32(bits)
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Written {
        let bits = if value.is_nan() && self.has_one_nan {
            0x7FF8 << 48
        } else {
            value.to_bits()
        };
        self.serialize_i64(bits.cast_signed())
    }

    #[inline]
    fn serialize_char(self, value: char) -> Written {
        self.serialize_u32(value.into())
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Written {
        self.text(value);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.serialize_u8(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.bytes.push(1);
        let start = self.bytes.len();
        value.serialize(&mut *self)?;
        if self.is_gap(start) {
            self.bytes.truncate(start);
            (self.bytes[start - 1], self.gap_end) = (0, 0);
        }
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: Name, index: u32, _: Name) -> Written {
        self.count(index as usize);
        Ok(())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Written {
        self.entity_is_due = name == ENTITY_TOKEN;
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        index: u32,
        _: Name,
        value: &T,
    ) -> Written {
        self.count(index as usize);
        value.serialize(self)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, WriteError> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self, WriteError> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: Name,
        index: u32,
        _: Name,
        _: usize,
    ) -> Result<Self, WriteError> {
        self.count(index as usize);
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, _: Name, _: usize) -> Result<Self, WriteError> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: Name,
        index: u32,
        _: Name,
        _: usize,
    ) -> Result<Self, WriteError> {
        self.count(index as usize);
        Ok(self)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let (mut items, collection) = (items.into_iter(), Collection::of::<I>());
        if matches!(collection, Collection::Hash | Collection::BTree) {
            return self.unordered(collection, items, |this, item| {
                let entities = this.entities;
                item.serialize(&mut *this)
                    .map(|()| Some(this.entities != entities))
            });
        }
        match items.size_hint() {
            (least, Some(most)) if least == most => self.count(most),
            _ => return Err(not_plain()),
        }
        items.try_for_each(|item| item.serialize(&mut *self))
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Written {
        self.unordered(
            Collection::of::<I>(),
            entries.into_iter(),
            |this, (key, value)| {
                let (start, entities) = (this.bytes.len(), this.entities);
                key.serialize(&mut *this)?;
                let kept = (!this.is_gap(start)).then_some(this.entities != entities);
                kept.map_or(Ok(None), |_| value.serialize(this).map(|()| kept))
            },
        )
    }

    fn serialize_bytes(self, _: &[u8]) -> Written {
        Err(not_plain())
    }

    fn serialize_unit(self) -> Written {
        Err(not_plain())
    }

    fn serialize_unit_struct(self, _: Name) -> Written {
        Err(not_plain())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq, WriteError> {
        Err(not_plain())
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, WriteError> {
        Err(not_plain())
    }
}

/// The parts of a struct or a tuple follow one another.
macro_rules! compounds {
    ($($trait:ident $method:ident $($key:ty)?;)*) => {$(
        impl ser::$trait for &mut ByteWriter<'_> {
            type Ok = ();
            type Error = WriteError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Written {
                value.serialize(&mut **self)
            }

            #[inline]
            fn end(self) -> Written {
                self.gap_end = 0;
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeTuple serialize_element;
    SerializeTupleStruct serialize_field;
    SerializeTupleVariant serialize_field;
    SerializeStruct serialize_field Name;
    SerializeStructVariant serialize_field Name;
}
