//! Enums: `"name"`, or `{"name": data}`.

use std::ops::Range;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, VariantAccess, Visitor};

use super::error::unknown_variant;
use super::unknown::Unknown;
use super::{DecodeError, Decoder, Segment, one_of};
use crate::codec::layout::{Named, find};
use crate::json::{Key, Problem, Step, clip};

impl<'de> Decoder<'de> {
    /// Reads a variant's name, and tells whether its data follows.
    fn tag(&mut self, names: &[&str]) -> Result<(Key<'de>, bool), DecodeError> {
        let start = self.mark().start;
        let expected = || one_of(names.iter().copied());
        match self.reader.token() {
            b'"' => Ok((
                (self.reader.string()?, start..self.reader.position()),
                false,
            )),
            b'{' => {
                self.enter(b'{', "an object")?;
                let key = self.next_key()?.ok_or_else(|| {
                    let message = format!("expected {}, found an empty object", expected());
                    Problem::error(start..self.reader.position(), message)
                })?;
                Ok((key, true))
            }
            _ => Err(self.reader.mismatch(&expected()).into()),
        }
    }

    /// Reads which variant of a derived enum this is, and tells whether its data follows.
    pub(super) fn variant<N: Named>(
        &mut self,
        variants: &[N],
        names: &[&str],
    ) -> Result<(usize, bool), DecodeError> {
        let ((name, span), has_data) = self.tag(names)?;
        let index = find(variants, &name).ok_or_else(|| unknown_variant(span, &name, names))?;
        Ok((index, has_data))
    }

    /// Files what the data left behind under the variant's name, and leaves the object around it.
    /// `false` if that logged an error.
    pub(super) fn leave_variant(
        &mut self,
        first_problem: usize,
        name: &str,
        has_data: bool,
    ) -> Result<bool, DecodeError> {
        if !has_data {
            return Ok(true);
        }
        self.prefix(first_problem, Segment::Name(name));
        let mut unknown = Unknown::default();
        unknown.add_child(Step::Name(name.into()), self.unknown.take());
        let mut alone = true;
        while let Some((key, span)) = self.next_key()? {
            let (name, key) = (clip(name), clip(&key));
            let message = format!("expected one variant, found `{key}` after `{name}`");
            self.problems.push(Problem::error(span, message));
            self.pass_next();
            alone = false;
        }
        self.unknown = unknown.take();
        Ok(alone)
    }

    /// Reads an enum that has its own `Deserialize`.
    pub(super) fn foreign_enum<V: Visitor<'de>>(
        &mut self,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        let (key, has_data) = self.tag(names)?;
        let known = find(names, &key.0).map(|index| names[index]);
        visitor.visit_enum(Foreign {
            decoder: self,
            key,
            known,
            has_data,
        })
    }
}

#[cold]
pub(super) fn needs_data(span: Range<usize>, name: &str) -> Problem {
    let name = clip(name);
    Problem::error(span, format!("the variant `{name}` needs data"))
        .with_help(format!(r#"write {{"{name}": ...}}"#))
}

struct Foreign<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    key: Key<'de>,
    known: Option<&'static str>,
    has_data: bool,
}

impl<'de> Foreign<'_, 'de> {
    fn data<T>(
        self,
        read: impl FnOnce(&mut Decoder<'de>) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        let name = self.known.unwrap_or(&self.key.0);
        if !self.has_data {
            return Err(needs_data(self.key.1.clone(), name).into());
        }
        let mark = self.decoder.mark();
        let (value, error) = super::split(read(self.decoder));
        if error.is_some() || !self.decoder.is_clean(mark) {
            self.decoder.unknown = self.decoder.recover(mark, error, Segment::None);
        }
        let alone = self.decoder.leave_variant(mark.problems, name, true)?;
        value.filter(|_| alone).ok_or(DecodeError::LOGGED)
    }
}

impl<'de> EnumAccess<'de> for Foreign<'_, 'de> {
    type Error = DecodeError;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Self), DecodeError> {
        // An unknown name goes to the visitor too, which may have a catch-all variant.
        let result = match self.known {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
            None => seed.deserialize(serde::de::value::StrDeserializer::new(&self.key.0)),
        };
        match result {
            Ok(variant) => Ok((variant, self)),
            Err(error) => Err(DecodeError::at(error, self.key.1)),
        }
    }
}

impl<'de> VariantAccess<'de> for Foreign<'_, 'de> {
    type Error = DecodeError;

    fn unit_variant(self) -> Result<(), DecodeError> {
        if self.has_data {
            self.data(Decoder::no_fields)
        } else {
            Ok(())
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, DecodeError> {
        self.data(|decoder| seed.deserialize(decoder))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        self.data(|decoder| decoder.deserialize_tuple(length, visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, DecodeError> {
        self.data(|decoder| decoder.record(fields, visitor))
    }
}
