//! serde's `Serializer` for the encoder: scalars here, containers in their own modules.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::compound::{Array, Record};
use super::sorted::Map;
use super::{Encoder, Written};
use crate::codec::layout::channels::{
    Collection, ENTITY_TOKEN, NUMBER_TOKEN, RAW_VALUE_TOKEN, collection_name,
};
use crate::json::{Step, UnknownFields, WriteError, Writer};

/// The one `f32` whose shortest digits round to its neighbour when they pass through an `f64`, as
/// they do in a migration and in serde's buffer.
const MISREAD: u32 = 0x15AE_43FD;

#[inline]
fn write_f64(writer: &mut Writer, value: f64) {
    match value {
        _ if value.is_finite() => writer.token(zmij::Buffer::new().format_finite(value)),
        f64::INFINITY => writer.string("Infinity"),
        f64::NEG_INFINITY => writer.string("-Infinity"),
        _ => writer.string("NaN"),
    }
}

macro_rules! integers {
    ($($method:ident $type:ident)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Written {
            self.writer.token(itoa::Buffer::new().format(value));
            self.count(stringify!($type))
        }
    )*};
}

type Name = &'static str;

impl<'e, 'a> Serializer for &'e mut Encoder<'a> {
    type Ok = ();
    type Error = WriteError;
    type SerializeSeq = Array<'e, 'a>;
    type SerializeTuple = Array<'e, 'a>;
    type SerializeTupleStruct = Array<'e, 'a>;
    type SerializeTupleVariant = Array<'e, 'a>;
    type SerializeMap = Map<'e, 'a>;
    type SerializeStruct = Record<'e, 'a>;
    type SerializeStructVariant = Record<'e, 'a>;

    integers! {
        serialize_i8 i8  serialize_i16 i16  serialize_i32 i32  serialize_i64 i64  serialize_i128 i128
        serialize_u8 u8  serialize_u16 u16  serialize_u32 u32  serialize_u128 u128
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Written {
        self.writer.boolean(value);
        self.count("bool")
    }

    #[inline]
    fn serialize_u64(self, value: u64) -> Written {
        if std::mem::take(&mut self.entity_is_due) {
            return self.entity(value);
        }
        self.writer.unsigned(value);
        self.count("u64")
    }

    fn serialize_f32(self, value: f32) -> Written {
        if value.is_finite() && value.abs().to_bits() != MISREAD {
            self.writer.token(zmij::Buffer::new().format_finite(value));
        } else {
            write_f64(self.writer, value.into());
        }
        self.count("f32")
    }

    fn serialize_f64(self, value: f64) -> Written {
        write_f64(self.writer, value);
        self.count("f64")
    }

    fn serialize_char(self, value: char) -> Written {
        self.writer.string(value.encode_utf8(&mut [0; 4]));
        self.count("char")
    }

    fn serialize_str(self, value: &str) -> Written {
        self.writer.string(value);
        self.count("str")
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.count("bytes")?;
        self.collect_seq(value)
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.writer.token("null");
        self.count("None")
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let (start, dead) = (self.writer.len(), self.dead_entities);
        self.some_at = Some(start);
        self.wrapped("Some", value)?;
        self.met_null_in_some |= self.writer.since(start) == "null" && self.dead_entities == dead;
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        self.writer.token("null");
        self.count("()")
    }

    fn serialize_unit_struct(self, name: Name) -> Written {
        self.count(("unit struct", name))?;
        self.met_unit_struct = true;
        if self.unit_structs_are_null
            && self.unknown.is_none()
            && self.some_at != Some(self.writer.len())
        {
            return self.serialize_unit();
        }
        Record::begin(self, None)?.close()
    }

    fn serialize_unit_variant(self, name: Name, _: u32, variant: Name) -> Written {
        self.count((name, variant))?;
        // A variant that has lost its data in a newer version still carries that of an old file.
        let data = |unknown: &UnknownFields| unknown.child(&Step::Name(variant.into())).is_some();
        if self.unknown.is_some_and(data) {
            return Record::begin(self, Some(variant))?.close();
        }
        self.writer.string(variant);
        Ok(())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Written {
        self.entity_is_due = name == ENTITY_TOKEN;
        self.wrapped(name, value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Written {
        self.count((name, variant))?;
        self.begin_variant(variant)?;
        self.child(value, self.unknown, Step::Name(variant.into()))
            .map_err(|error| error.under(variant))?;
        self.end_object();
        Ok(())
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Array<'e, 'a>, WriteError> {
        Array::begin(self, None)
    }

    #[inline]
    fn serialize_tuple(self, length: usize) -> Result<Array<'e, 'a>, WriteError> {
        self.count(("tuple", length))?;
        Array::begin(self, None)
    }

    #[inline]
    fn serialize_tuple_struct(self, name: Name, _: usize) -> Result<Array<'e, 'a>, WriteError> {
        self.count(("tuple struct", name))?;
        Array::begin(self, None)
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Array<'e, 'a>, WriteError> {
        self.count((name, variant))?;
        Array::begin(self, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Map<'e, 'a>, WriteError> {
        Map::begin(self, Collection::Other)
    }

    #[inline]
    fn serialize_struct(self, name: Name, length: usize) -> Result<Record<'e, 'a>, WriteError> {
        self.count((name, length))?;
        if name == NUMBER_TOKEN || name == RAW_VALUE_TOKEN {
            Ok(Record::of_text(self))
        } else {
            Record::begin(self, None)
        }
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Record<'e, 'a>, WriteError> {
        self.count((name, variant))?;
        Record::begin(self, Some(variant))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        self.count(collection_name::<I>())?;
        match Collection::of::<I>() {
            set @ (Collection::Hash | Collection::BTree | Collection::IndexSet) => {
                self.set(items, set)
            }
            _ => {
                let mut array = Array::begin(self, None)?;
                items.into_iter().try_for_each(|item| array.item(&item))?;
                array.close()
            }
        }
    }

    fn collect_map<K, V, I>(self, entries: I) -> Written
    where
        K: Serialize,
        V: Serialize,
        I: IntoIterator<Item = (K, V)>,
    {
        self.count(collection_name::<I>())?;
        let mut map = Map::begin(self, Collection::of::<I>())?;
        entries
            .into_iter()
            .try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        map.end()
    }
}
