//! serde's `Deserializer` for the decoder: scalars here, containers in their own modules.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::value::MapDeserializer;
use serde::de::{Deserializer, Visitor};

use super::{DecodeError, Decoder};
use crate::codec::layout::Layout;
use crate::codec::layout::channels::{
    BufferedNames, ENTITY_TOKEN, NUMBER_TOKEN, PREFAB_TOKEN, RAW_VALUE_TOKEN, is_from_serde_json,
    is_optional_entity, take_layout,
};
use crate::entity::Entity;
use crate::json::{Kind, Problem, Resolve, keeps_number_text, look_up, non_finite, unknown_name};

type Read<V> = Result<V, DecodeError>;

pub(super) fn entity_named(refs: &dyn Resolve, name: &str, span: Range<usize>) -> Read<Entity> {
    look_up(refs, name, span.start).map_err(|meant| {
        Problem::error(span, unknown_name(name))
            .with_suggestion(meant)
            .into()
    })
}

/// The present name of the prefab that a file calls `name`.
pub(super) fn prefab_named<'a>(
    refs: &dyn Resolve,
    name: Cow<'a, str>,
    span: Range<usize>,
) -> Read<Cow<'a, str>> {
    match refs.prefab(&name, span.start) {
        Ok(present) => Ok(present.map_or(name, |it| it.to_string().into())),
        Err(mut problem) => {
            problem.set_span(span);
            Err(problem.into())
        }
    }
}

#[inline]
pub(super) fn visit_text<'de, V: Visitor<'de>>(text: Cow<'de, str>, visitor: V) -> Read<V::Value> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

/// Hands text to serde_json in the way that its own deserializer does.
fn visit_token<'de, V: Visitor<'de>>(token: &str, text: &str, visitor: V) -> Read<V::Value> {
    visitor.visit_map(MapDeserializer::new([(token, text)].into_iter()))
}

impl<'de> Decoder<'de> {
    fn entity(&mut self) -> Read<Entity> {
        if self.reader.null() {
            return Ok(Entity::NONE);
        }
        let start = self.reader.position();
        let name = self.string("the name of an entity")?;
        entity_named(self.refs, &name, start..self.reader.position())
    }

    fn prefab(&mut self) -> Read<Cow<'de, str>> {
        let start = self.reader.offset();
        let name = self.string("the name of a prefab")?;
        prefab_named(self.refs, name, start..self.reader.position())
    }

    /// Consumes a `""` that stands for no entity.
    fn empty_reference(&mut self) -> bool {
        let mut ahead = self.reader.clone();
        let found =
            ahead.string().is_ok_and(|name| name.is_empty()) && self.refs.resolve("", 0).is_none();
        if found {
            self.reader = ahead;
        }
        found
    }

    fn any_number<V: Visitor<'de>>(&mut self, visitor: V) -> Read<V::Value> {
        let number = self.reader.number("a number")?;
        if let Some(value) = number.plain() {
            visitor.visit_u64(value)
        } else if let Some(value) = number.plain() {
            visitor.visit_i64(value)
        } else if is_from_serde_json::<V::Value>() && keeps_number_text() {
            visit_token(NUMBER_TOKEN, number.text(), visitor)
        } else {
            visitor.visit_f64(number.f64()?)
        }
    }

    fn any_string<V: Visitor<'de>>(&mut self, visitor: V) -> Read<V::Value> {
        let text = self.reader.string()?;
        if let Some(value) = non_finite(&text)
            && !is_from_serde_json::<V::Value>()
        {
            self.retry.met_non_finite = true;
            if self.retry.non_finite_as_floats {
                return visitor.visit_f64(value.into());
            }
        }
        visit_text(text, visitor)
    }

    #[inline]
    fn derived<V: Visitor<'de>>(&mut self, layout: &'static Layout, visitor: V) -> Read<V::Value> {
        let mut members = self.members(layout, None)?;
        let value = visitor.visit_map(&mut members)?;
        members.finish()?;
        Ok(value)
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.reader.integer(stringify!($type), $type::MIN, $type::MAX)?)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visitor.$visit(self.reader.$type()?)
        }
    )*};
}

macro_rules! strings {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
            visit_text(self.string("a string")?, visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Decoder<'de> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.guessed = true;
        self.was_buffered |= !is_from_serde_json::<V::Value>();
        let kind = self.reader.peek()?;
        BufferedNames::note_offset(self.reader.position());
        match kind {
            Kind::Null => self.deserialize_unit(visitor),
            Kind::Bool => self.deserialize_bool(visitor),
            Kind::Number => self.any_number(visitor),
            Kind::String => self.any_string(visitor),
            Kind::Array => self.list(None, visitor),
            Kind::Object => self.map(visitor),
        }
    }

    integers! {
        deserialize_i8 visit_i8 i8  deserialize_i16 visit_i16 i16  deserialize_i32 visit_i32 i32
        deserialize_i64 visit_i64 i64  deserialize_i128 visit_i128 i128
        deserialize_u8 visit_u8 u8  deserialize_u16 visit_u16 u16  deserialize_u32 visit_u32 u32
        deserialize_u64 visit_u64 u64  deserialize_u128 visit_u128 u128
    }

    floats! { deserialize_f32 visit_f32 f32  deserialize_f64 visit_f64 f64 }

    strings! { deserialize_char deserialize_str deserialize_string }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.reader.boolean()?)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.reader.null()
            || (self.reader.token() == b'"'
                && is_optional_entity::<V::Value>()
                && self.empty_reference())
        {
            visitor.visit_none()
        } else {
            self.wrapped(|decoder| visitor.visit_some(decoder))
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.reader.null() {
            visitor.visit_unit()
        } else {
            Err(self.reader.mismatch("`null`").into())
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        self.no_fields()?;
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Read<V::Value> {
        if name == ENTITY_TOKEN {
            visitor.visit_u64(self.entity()?.to_bits())
        } else if name == PREFAB_TOKEN {
            visitor.visit_str(&self.prefab()?)
        } else if name == RAW_VALUE_TOKEN {
            visit_token(
                name,
                self.reader.raw_at_depth(self.depth)?.as_str(),
                visitor,
            )
        } else if let Some(layout) = take_layout(name) {
            self.derived(layout, visitor)
        } else {
            self.wrapped(|decoder| visitor.visit_newtype_struct(decoder))
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.list(None, visitor)
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Read<V::Value> {
        self.list(Some(length), visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Read<V::Value> {
        match take_layout(name) {
            Some(layout) => self.derived(layout, visitor),
            None => self.list(Some(length), visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.map(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        match take_layout(name) {
            Some(layout) => self.derived(layout, visitor),
            None => self.record(fields, visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Read<V::Value> {
        match take_layout(name) {
            Some(layout) => self.derived(layout, visitor),
            None => self.foreign_enum(variants, visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        self.ignored = Some(self.reader.skip()?.start);
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! { bytes byte_buf identifier }
}
