//! The serde `Deserializer` of binary saves.

use std::fmt::Display;
use std::ops::Range;

use serde::de::value::U64Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use crate::codec::layout::channels::{ENTITY_TOKEN, PREFAB_TOKEN};
use crate::codec::layout::{Build, FieldSource};
use crate::entity::Entity;

/// The bytes are not what their encoding says. Whoever reads them knows what they were to be.
#[derive(Debug, thiserror::Error)]
#[error("the bytes do not fit their type")]
pub struct Damaged;

impl de::Error for Damaged {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}

type Read<T> = Result<T, Damaged>;
type Name = &'static str;

/// Reads what a [`ByteWriter`](super::ByteWriter) has written.
pub struct ByteReader<'de> {
    /// What is left.
    pub(crate) bytes: &'de [u8],
    pub(crate) map: &'de dyn Fn(Entity) -> Entity,
    /// Whether a name is a prefab's former one. Only the JSON decoder follows those, since two keys may become one.
    pub(crate) is_former: &'de dyn Fn(&str) -> bool,
}

impl<'de> ByteReader<'de> {
    pub(crate) fn new(bytes: &'de [u8]) -> Self {
        Self {
            bytes,
            map: &|entity| entity,
            is_former: &|_| false,
        }
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Read<[u8; N]> {
        let (first, rest) = self.bytes.split_first_chunk().ok_or(Damaged)?;
        self.bytes = rest;
        Ok(*first)
    }

    #[inline]
    pub(super) fn take(&mut self, length: usize) -> Read<&'de [u8]> {
        self.bytes.split_off(..length).ok_or(Damaged)
    }

    #[inline]
    pub(super) fn count(&mut self) -> Read<usize> {
        let mut number = 0_u64;
        for shift in (0..35).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return usize::try_from(number).map_err(|_| Damaged);
            }
        }
        Err(Damaged)
    }

    /// How many items follow. Each takes a byte at least.
    #[inline]
    pub(super) fn length(&mut self) -> Read<usize> {
        Some(self.count()?)
            .filter(|&it| it <= self.bytes.len())
            .ok_or(Damaged)
    }

    #[inline]
    pub(super) fn flag(&mut self) -> Read<bool> {
        match self.array()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            _ => Err(Damaged),
        }
    }

    #[inline]
    pub(crate) fn text(&mut self) -> Read<&'de str> {
        let length = self.count()?;
        str::from_utf8(self.take(length)?).map_err(|_| Damaged)
    }
}

/// Reads a component or a resource through its derived layout.
///
/// # Errors
/// If the bytes are no `T`.
#[inline]
pub fn read_built<T: Build<Role>, Role>(reader: &mut ByteReader) -> Read<T> {
    let variant = if T::LAYOUT.is_enum {
        reader.count()?
    } else {
        0
    };
    let fields = T::LAYOUT.variants.get(variant).ok_or(Damaged)?.fields.len();
    T::build(variant, &mut Parts(reader, 0..fields))
}

/// Some of the fields of a struct, by their indices.
pub struct SomeFields<'de> {
    /// Their bytes, end to end.
    pub reader: ByteReader<'de>,
    pub(crate) indices: std::slice::Iter<'de, u8>,
}

impl<'de> FieldSource<'de> for SomeFields<'de> {
    type Error = Damaged;

    #[inline]
    fn next_field(&mut self) -> Read<Option<usize>> {
        Ok(self.indices.next().map(|&it| it.into()))
    }

    #[inline]
    fn value<T: DeserializeOwned>(&mut self) -> Read<Option<T>> {
        T::deserialize(&mut self.reader).map(Some)
    }
}

/// The fields of a struct, or the items of a collection.
struct Parts<'r, 'de>(&'r mut ByteReader<'de>, Range<usize>);

impl<'de> FieldSource<'de> for Parts<'_, 'de> {
    type Error = Damaged;

    #[inline]
    fn next_field(&mut self) -> Read<Option<usize>> {
        Ok(self.1.next())
    }

    #[inline]
    fn value<T: DeserializeOwned>(&mut self) -> Read<Option<T>> {
        T::deserialize(&mut *self.0).map(Some)
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_, 'de> {
    type Error = Damaged;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        self.1
            .next()
            .map(|_| seed.deserialize(&mut *self.0))
            .transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.1.len())
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_, 'de> {
    type Error = Damaged;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        seed.deserialize(&mut *self.0)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.1.len())
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit($type::from_le_bytes(self.array()?))
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut ByteReader<'de> {
    type Error = Damaged;

    numbers! {
        deserialize_i8 visit_i8 i8  deserialize_i16 visit_i16 i16  deserialize_i32 visit_i32 i32
        deserialize_i64 visit_i64 i64  deserialize_i128 visit_i128 i128
        deserialize_u8 visit_u8 u8  deserialize_u16 visit_u16 u16  deserialize_u32 visit_u32 u32
        deserialize_u64 visit_u64 u64  deserialize_u128 visit_u128 u128
        deserialize_f32 visit_f32 f32  deserialize_f64 visit_f64 f64
    }

    /// Only a type that is not plain asks for this.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Read<V::Value> {
        Err(Damaged)
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.flag()?)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_char(char::from_u32(u32::from_le_bytes(self.array()?)).ok_or(Damaged)?)
    }

    #[inline]
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_borrowed_str(self.text()?)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.flag()? {
            visitor.visit_some(self)
        } else {
            visitor.visit_none()
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Read<V::Value> {
        if name == ENTITY_TOKEN {
            let entity = Entity::from_bits(u64::from_le_bytes(self.array()?));
            visitor.visit_u64((self.map)(entity).to_bits())
        } else if name == PREFAB_TOKEN {
            let name = self.text()?;
            if (self.is_former)(name) {
                return Err(Damaged);
            }
            visitor.visit_str(name)
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let length = self.length()?;
        self.deserialize_tuple(length, visitor)
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        visitor.visit_seq(Parts(self, 0..length))
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: Name,
        length: usize,
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let length = self.length()?;
        visitor.visit_map(Parts(self, 0..length))
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: Name,
        fields: &'static [Name],
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: Name,
        _: &'static [Name],
        visitor: V,
    ) -> Read<V::Value> {
        visitor.visit_enum(self)
    }

    serde::forward_to_deserialize_any! { str bytes byte_buf unit unit_struct identifier ignored_any }
}

impl<'de> de::EnumAccess<'de> for &mut ByteReader<'de> {
    type Error = Damaged;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self)> {
        Ok((
            seed.deserialize(U64Deserializer::new(self.count()? as u64))?,
            self,
        ))
    }
}

impl<'de> de::VariantAccess<'de> for &mut ByteReader<'de> {
    type Error = Damaged;

    #[inline]
    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self)
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [Name],
        visitor: V,
    ) -> Read<V::Value> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
