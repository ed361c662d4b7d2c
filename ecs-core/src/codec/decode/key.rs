//! The key of a map: always a string in JSON, whatever its type in Rust.

use std::borrow::Cow;

use serde::de::value::StrDeserializer;
use serde::de::{Deserializer, Error, Unexpected, Visitor};

use super::DecodeError;
use super::deserializer::{entity_named, prefab_named, visit_text};
use crate::codec::layout::channels::{ENTITY_TOKEN, PREFAB_TOKEN, take_layout};
use crate::codec::layout::find;
use crate::json::{MAX_WRAPPERS, Number, Reader, Resolve, Step, non_finite};

pub(super) struct KeyDecoder<'a, 'de> {
    pub(super) text: Cow<'de, str>,
    pub(super) refs: &'a dyn Resolve,
    pub(super) offset: usize,
    /// Receives the key as a save spells it, so that two spellings of one key are duplicates.
    pub(super) step: &'a mut Step<'de>,
    pub(super) guessed: &'a mut bool,
    /// Whether the map has a key, as typed or as an earlier one has been read.
    pub(super) has_key: &'a dyn Fn(&str) -> bool,
    pub(super) wrappers: usize,
}

impl KeyDecoder<'_, '_> {
    fn number(&self) -> Result<Number<'_>, DecodeError> {
        let number = Reader::new(&self.text).number("").ok();
        let whole_key = number.filter(|number| number.text() == self.text);
        whole_key.ok_or_else(|| self.mismatch("a number as the key"))
    }

    fn mismatch(&self, expected: &str) -> DecodeError {
        Error::invalid_value(Unexpected::Str(&self.text), &expected)
    }

    fn unwrapped(mut self) -> Result<Self, DecodeError> {
        self.wrappers += 1;
        if self.wrappers > MAX_WRAPPERS {
            Err(self.mismatch("a simpler key"))
        } else {
            Ok(self)
        }
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
            let value = self.number()?.integer(stringify!($type), $type::MIN, $type::MAX)?;
            *self.step = Step::Name(value.to_string().into());
            visitor.$visit(value)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
            visitor.$visit(match non_finite(&self.text) {
                Some(value) => value.into(),
                None => self.number()?.$type()?,
            })
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyDecoder<'_, 'de> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        *self.guessed = true;
        visit_text(self.text, visitor)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visit_text(self.text, visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visit_text(self.text, visitor)
    }

    integers! {
        deserialize_i8 visit_i8 i8  deserialize_i16 visit_i16 i16  deserialize_i32 visit_i32 i32
        deserialize_i64 visit_i64 i64  deserialize_i128 visit_i128 i128
        deserialize_u8 visit_u8 u8  deserialize_u16 visit_u16 u16  deserialize_u32 visit_u32 u32
        deserialize_u64 visit_u64 u64  deserialize_u128 visit_u128 u128
    }

    floats! { deserialize_f32 visit_f32 f32  deserialize_f64 visit_f64 f64 }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        let value = self
            .text
            .parse()
            .map_err(|_| self.mismatch("`true` or `false` as the key"))?;
        visitor.visit_bool(value)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DecodeError> {
        visitor.visit_some(self.unwrapped()?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        if name == PREFAB_TOKEN {
            let present = prefab_named(self.refs, self.text.clone(), self.offset..self.offset)?;
            // A former name stays beside the present one, or an entry would be lost.
            let name = if present != self.text && (self.has_key)(&present) {
                self.text
            } else {
                present
            };
            *self.step = Step::Name(name.clone());
            return visitor.visit_str(&name);
        } else if name != ENTITY_TOKEN {
            return visitor.visit_newtype_struct(self.unwrapped()?);
        }
        let bits = entity_named(self.refs, &self.text, self.offset..self.offset)?.to_bits();
        *self.step = Step::Number(bits);
        visitor.visit_u64(bits)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let index = match take_layout(name) {
            Some(layout) => find(layout.variants, &self.text),
            None => find(variants, &self.text),
        };
        let Some(&variant) = index.and_then(|index| variants.get(index)) else {
            return visitor.visit_enum(StrDeserializer::new(&self.text));
        };
        *self.step = Step::Name(variant.into());
        visitor.visit_enum(StrDeserializer::new(variant))
    }

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
