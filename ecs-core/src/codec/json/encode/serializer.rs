//! serde's `Serializer` for the encoder: scalars here, containers in their own modules.

use std::any::type_name;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::compound::{Array, Record};
use super::key::Key;
use super::sorted::Map;
use super::{Encoder, WriteError, Written};
use crate::codec::json::kept::Step;
use crate::codec::json::{ENTITY_TOKEN, NUMBER_TOKEN, RAW_VALUE_TOKEN, type_head};

/// The shortest JSON that reads back as `value`.
#[inline]
pub(super) fn f64_text(value: f64, buffer: &mut zmij::Buffer) -> &str {
    if value.is_finite() {
        buffer.format_finite(value)
    } else {
        non_finite(value)
    }
}

#[inline]
pub(super) fn f32_text(value: f32, buffer: &mut zmij::Buffer) -> &str {
    // The one size whose shortest digits round to its neighbour when they pass through an `f64`,
    // as they do in a migration and in serde's buffer.
    const MISREAD: u32 = 0x15AE_43FD;
    if !value.is_finite() {
        non_finite(value.into())
    } else if value.abs().to_bits() == MISREAD {
        buffer.format_finite(f64::from(value))
    } else {
        buffer.format_finite(value)
    }
}

#[cold]
fn non_finite(value: f64) -> &'static str {
    if value.is_nan() {
        r#""NaN""#
    } else if value > 0.0 {
        r#""Infinity""#
    } else {
        r#""-Infinity""#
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
        serialize_u8 u8  serialize_u16 u16  serialize_u32 u32  serialize_u64 u64  serialize_u128 u128
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Written {
        self.writer.boolean(value);
        Ok(())
    }

    fn serialize_f32(self, value: f32) -> Written {
        self.writer.token(f32_text(value, &mut zmij::Buffer::new()));
        Ok(())
    }

    fn serialize_f64(self, value: f64) -> Written {
        self.writer.token(f64_text(value, &mut zmij::Buffer::new()));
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
            .kept
            .is_some_and(|kept| kept.child(&Step::Name(variant.into())).is_some())
        {
            return Record::begin(self, Some(variant))?.close();
        }
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Written {
        if name != ENTITY_TOKEN {
            return self.wrapped(value);
        }
        match self.name_of(Key::entity_bits(value)?) {
            Some(name) => self.serialize_str(&name),
            None => self.serialize_unit(),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Written {
        self.begin_variant(variant)?;
        self.child(value, self.kept, Step::Name(variant.into()))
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

    /// serde gives a set no call of its own, so the type's name is all there is to tell it by.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let name = type_name::<I>();
        match if name.starts_with("&alloc::vec::") {
            "Vec"
        } else {
            type_head(name)
        } {
            "HashSet" => self.set(items, false),
            "BTreeSet" => self.set(items, true),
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
        let mut map = Map::begin(self, type_head(type_name::<I>()) == "IndexMap")?;
        entries
            .into_iter()
            .try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        map.end()
    }
}
