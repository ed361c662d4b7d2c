//! The key of a map, which JSON needs as a string.

use serde::ser::{Impossible, Serialize, Serializer};

use super::WriteError;
use super::serializer::{f32_text, f64_text};
use crate::codec::json::reference::arrived;
use crate::codec::json::{ENTITY_TOKEN, MAX_WRAPPERS};

pub(super) enum Key {
    Text(String),
    /// An integer, which sorts by its value.
    Integer(i128),
    /// The bits of an entity.
    Entity(u64),
}

impl Key {
    #[inline]
    pub(super) fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, WriteError> {
        value.serialize(KeyEncoder { wrappers: 0 })
    }

    /// The bits of the entity that came as the newtype [`ENTITY_TOKEN`] around `content`.
    #[inline]
    pub(super) fn entity_bits<T: Serialize + ?Sized>(content: &T) -> Result<u64, WriteError> {
        arrived();
        match Self::of(content)? {
            Self::Integer(bits) => Ok(bits as u64),
            _ => Err(WriteError::new("an entity's bits are not a number")),
        }
    }
}

struct KeyEncoder {
    wrappers: usize,
}

impl KeyEncoder {
    fn wrapped<T: Serialize + ?Sized>(self, value: &T) -> Result<Key, WriteError> {
        if self.wrappers >= MAX_WRAPPERS {
            return Err(super::too_deep());
        }
        value.serialize(Self {
            wrappers: self.wrappers + 1,
        })
    }
}

#[cold]
fn refused(what: &str) -> WriteError {
    WriteError::new(format!(
        "the key of a map is {what}, and JSON keys are strings: use text, a number, an entity or \
         a variant without data, or store a list of pairs"
    ))
}

macro_rules! integers {
    ($($method:ident $type:ident)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<Key, WriteError> {
            Ok(Key::Integer(value.into()))
        }
    )*};
}

macro_rules! refuse {
    ($($method:ident($($parameter:ty),*) -> $result:ty, $what:literal;)*) => {$(
        fn $method(self, $(_: $parameter),*) -> Result<$result, WriteError> {
            Err(refused($what))
        }
    )*};
}

type Never = Impossible<Key, WriteError>;
type Name = &'static str;

impl Serializer for KeyEncoder {
    type Ok = Key;
    type Error = WriteError;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    integers! {
        serialize_i8 i8  serialize_i16 i16  serialize_i32 i32  serialize_i64 i64
        serialize_i128 i128  serialize_u8 u8  serialize_u16 u16  serialize_u32 u32  serialize_u64 u64
    }

    refuse! {
        serialize_bytes(&[u8]) -> Key, "bytes";
        serialize_none() -> Key, "`None`";
        serialize_unit() -> Key, "`()`";
        serialize_unit_struct(Name) -> Key, "a struct";
        serialize_seq(Option<usize>) -> Never, "a list";
        serialize_tuple(usize) -> Never, "a tuple";
        serialize_tuple_struct(Name, usize) -> Never, "a tuple struct";
        serialize_tuple_variant(Name, u32, Name, usize) -> Never, "a variant with data";
        serialize_map(Option<usize>) -> Never, "a map";
        serialize_struct(Name, usize) -> Never, "a struct";
        serialize_struct_variant(Name, u32, Name, usize) -> Never, "a variant with data";
    }

    fn serialize_u128(self, value: u128) -> Result<Key, WriteError> {
        Ok(value
            .try_into()
            .map_or_else(|_| Key::Text(value.to_string()), Key::Integer))
    }

    fn serialize_bool(self, value: bool) -> Result<Key, WriteError> {
        Ok(Key::Text(value.to_string()))
    }

    fn serialize_f32(self, value: f32) -> Result<Key, WriteError> {
        self.serialize_str(f32_text(value, &mut zmij::Buffer::new()).trim_matches('"'))
    }

    fn serialize_f64(self, value: f64) -> Result<Key, WriteError> {
        self.serialize_str(f64_text(value, &mut zmij::Buffer::new()).trim_matches('"'))
    }

    fn serialize_char(self, value: char) -> Result<Key, WriteError> {
        Ok(Key::Text(value.into()))
    }

    fn serialize_str(self, value: &str) -> Result<Key, WriteError> {
        Ok(Key::Text(value.into()))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Key, WriteError> {
        self.wrapped(value)
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Result<Key, WriteError> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<Key, WriteError> {
        if name == ENTITY_TOKEN {
            Key::entity_bits(value).map(Key::Entity)
        } else {
            self.wrapped(value)
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        _: &T,
    ) -> Result<Key, WriteError> {
        Err(refused("a variant with data"))
    }
}
