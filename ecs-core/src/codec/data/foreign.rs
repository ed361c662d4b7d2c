//! `Deserialize` for `Data` types: field sources over serde's access traits, for any format.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::UnitDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess,
    SeqAccess, Unexpected, VariantAccess, Visitor,
};
use smallvec::{SmallVec, smallvec};

use crate::codec::layout::channels::{layout_was_taken, with_layout};
use crate::codec::layout::{AsData, Build, FieldSource, Named, Style, Variant, find};

/// The body of a `Data` type's `Deserialize::deserialize`.
///
/// # Errors
/// Fails if the input is not a `T`.
pub fn deserialize<'de, T: Build<AsData>, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let layout = T::LAYOUT;
    let visitor = Body((!layout.is_enum).then_some(0), PhantomData);
    with_layout(layout, || {
        if layout.is_enum {
            return input.deserialize_enum(layout.name, layout.names, visitor);
        }
        let Variant { style, names, .. } = layout.variants[0];
        match style {
            Style::Newtype => input.deserialize_newtype_struct(layout.name, visitor),
            Style::Tuple => input.deserialize_tuple_struct(layout.name, names.len(), visitor),
            Style::Unit | Style::Record => input.deserialize_struct(layout.name, names, visitor),
        }
    })
}

/// Visits a struct, an enum, or the content of one variant, whose index it holds once that is known.
struct Body<T>(Option<usize>, PhantomData<T>);

impl<'de, T: Build<AsData>> Visitor<'de> for Body<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", T::LAYOUT.name)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        // Our decoder never asks for the content of one variant.
        let is_ours = layout_was_taken() && self.0.is_none() == T::LAYOUT.is_enum;
        let variant = match self.0 {
            Some(variant) => variant,
            None => match map.next_key_seed(Lookup(T::LAYOUT.variants))? {
                Some(Ok(variant)) if is_ours => variant,
                _ => return Err(Error::invalid_type(Unexpected::Map, &self)),
            },
        };
        let body = &T::LAYOUT.variants[variant];
        let seen = (!is_ours).then(|| smallvec![false; body.fields.len()]);
        T::build(variant, &mut FromMap { map, body, seen })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        let Some(variant) = self.0 else {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        };
        T::build(variant, &mut FromSeq(seq, &T::LAYOUT.variants[variant], 0))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        match self.0 {
            Some(variant) if T::LAYOUT.variants[variant].style == Style::Newtype => {
                T::build(variant, &mut FromValue(Some(input)))
            }
            _ => Err(Error::invalid_type(Unexpected::NewtypeStruct, &self)),
        }
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
        // `typetag` passes the name of the enum again for the content, which has another layout.
        layout_was_taken();
        let (variant, content) = access.variant_seed(Lookup(T::LAYOUT.variants))?;
        let variant = variant.map_err(|name| Error::unknown_variant(&name, T::LAYOUT.names))?;
        let body = &T::LAYOUT.variants[variant];
        let visitor = Self(Some(variant), PhantomData);
        match body.style {
            Style::Unit => {
                content.unit_variant()?;
                T::build(variant, &mut FromValue(None::<UnitDeserializer<_>>))
            }
            Style::Newtype => content.newtype_variant_seed(visitor),
            Style::Tuple => content.tuple_variant(body.names.len(), visitor),
            Style::Record => content.struct_variant(body.names, visitor),
        }
    }
}

impl<'de, T: Build<AsData>> DeserializeSeed<'de> for Body<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        self.visit_newtype_struct(input)
    }
}

/// The index of a field or a variant, or else its unknown name.
type Key = Result<usize, String>;

/// Reads the name of a field or a variant.
struct Lookup<N: 'static>(&'static [N]);

impl<'de, N: Named> DeserializeSeed<'de> for Lookup<N> {
    type Value = Key;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Key, D::Error> {
        input.deserialize_identifier(self)
    }
}

impl<N: Named> Visitor<'_> for Lookup<N> {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a field or a variant")
    }

    #[inline]
    fn visit_u64<E: Error>(self, index: u64) -> Result<Key, E> {
        let known = usize::try_from(index).ok().filter(|&at| at < self.0.len());
        Ok(known.ok_or_else(|| index.to_string()))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Key, E> {
        Ok(find(self.0, name).ok_or_else(|| name.to_owned()))
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<Key, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}

struct FromMap<A> {
    map: A,
    body: &'static Variant,
    /// Absent if `map` is our decoder, which reports mistakes itself and carries on after them.
    seen: Option<SmallVec<[bool; 32]>>,
}

impl<'de, A: MapAccess<'de>> FieldSource<'de> for FromMap<A> {
    type Error = A::Error;

    fn next_field(&mut self) -> Result<Option<usize>, A::Error> {
        let fields = self.body.fields;
        while let Some(key) = self.map.next_key_seed(Lookup(fields))? {
            let Ok(index) = key else {
                self.map.next_value::<IgnoredAny>()?;
                continue;
            };
            if (self.seen.as_mut()).is_some_and(|seen| std::mem::replace(&mut seen[index], true)) {
                return Err(Error::duplicate_field(fields[index].name));
            }
            return Ok(Some(index));
        }
        let mut fields = fields.iter().zip(self.seen.as_deref().unwrap_or_default());
        match fields.find(|&(field, &seen)| field.required && !seen) {
            Some((field, _)) => Err(Error::missing_field(field.name)),
            None => Ok(None),
        }
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, A::Error> {
        match self.map.next_value() {
            Err(_) if self.seen.is_none() => Ok(None),
            result => result.map(Some),
        }
    }
}

/// The fields of a variant in their order, with the index of the next.
struct FromSeq<A>(A, &'static Variant, usize);

impl<'de, A: SeqAccess<'de>> FieldSource<'de> for FromSeq<A> {
    type Error = A::Error;

    fn next_field(&mut self) -> Result<Option<usize>, A::Error> {
        Ok((self.2 < self.1.fields.len()).then_some(self.2))
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, A::Error> {
        let field = &self.1.fields[self.2];
        self.2 += 1;
        match self.0.next_element()? {
            None if field.required => Err(Error::missing_field(field.name)),
            value => Ok(value),
        }
    }
}

/// The one field of a newtype, or none.
struct FromValue<D>(Option<D>);

impl<'de, D: Deserializer<'de>> FieldSource<'de> for FromValue<D> {
    type Error = D::Error;

    fn next_field(&mut self) -> Result<Option<usize>, D::Error> {
        Ok(self.0.is_some().then_some(0))
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, D::Error> {
        self.0.take().map(T::deserialize).transpose()
    }
}
