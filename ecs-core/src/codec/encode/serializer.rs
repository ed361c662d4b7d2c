//! serde's `Serializer` for the encoder: scalars here, containers in their own modules.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::compound::{Array, Record};
use super::sorted::Map;
use super::{Encoder, Written};
use crate::codec::json::{Step, WriteError};
use crate::codec::layout::channels::{Collection, ENTITY_TOKEN, NUMBER_TOKEN, RAW_VALUE_TOKEN};

/// The one `f32` whose shortest digits round to its neighbour when they pass through an `f64`, as
/// they do in a migration and in serde's buffer.
const MISREAD: u32 = 0x15AE_43FD;

#[cold]
fn non_finite(value: f64) -> &'static str {
    if value.is_nan() {
        "NaN"
    } else if value > 0.0 {
        "Infinity"
    } else {
        "-Infinity"
    }
}

macro_rules! integers {
    ($($method:ident $type:ident)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Written {
            self.writer.token(itoa::Buffer::new().format(value));
            Ok(())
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
        Ok(())
    }

    #[inline]
    fn serialize_u64(self, value: u64) -> Written {
        if std::mem::take(&mut self.entity_is_due) {
            self.entity(value);
        } else {
            self.writer.unsigned(value);
        }
        Ok(())
    }

    fn serialize_f32(self, value: f32) -> Written {
        if !value.is_finite() || value.abs().to_bits() == MISREAD {
            return self.serialize_f64(value.into());
        }
        self.writer.token(zmij::Buffer::new().format_finite(value));
        Ok(())
    }

    fn serialize_f64(self, value: f64) -> Written {
        if !value.is_finite() {
            return self.serialize_str(non_finite(value));
        }
        self.writer.token(zmij::Buffer::new().format_finite(value));
        Ok(())
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Written {
        self.writer.string(value);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.collect_seq(value)
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.wrapped(value)
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        self.writer.token("null");
        Ok(())
    }

    fn serialize_unit_struct(self, _: Name) -> Written {
        Record::begin(self, None)?.close()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Written {
        // A variant that has lost its data in a newer version still carries that of an old file.
        if self
            .unknown
            .is_some_and(|unknown| unknown.child(&Step::Name(variant.into())).is_some())
        {
            return Record::begin(self, Some(variant))?.close();
        }
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Written {
        self.entity_is_due = name == ENTITY_TOKEN;
        self.wrapped(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Written {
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
    fn serialize_tuple(self, _: usize) -> Result<Array<'e, 'a>, WriteError> {
        Array::begin(self, None)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Array<'e, 'a>, WriteError> {
        Array::begin(self, None)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Array<'e, 'a>, WriteError> {
        Array::begin(self, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Map<'e, 'a>, WriteError> {
        Map::begin(self, false)
    }

    #[inline]
    fn serialize_struct(self, name: Name, _: usize) -> Result<Record<'e, 'a>, WriteError> {
        if name == NUMBER_TOKEN || name == RAW_VALUE_TOKEN {
            Ok(Record::of_text(self))
        } else {
            Record::begin(self, None)
        }
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Record<'e, 'a>, WriteError> {
        Record::begin(self, Some(variant))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        match Collection::of::<I>() {
            Collection::HashSet => self.set(items, false),
            Collection::BTreeSet => self.set(items, true),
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
        let mut map = Map::begin(self, Collection::of::<I>() == Collection::IndexMap)?;
        entries
            .into_iter()
            .try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        map.end()
    }
}
