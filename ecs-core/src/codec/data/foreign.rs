//! `Deserialize` for `Data` types: field sources over serde's access traits, for any format.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess,
    SeqAccess, Unexpected, VariantAccess, Visitor,
};
use smallvec::{SmallVec, smallvec};

use super::{AsData, Build, FieldSource, Layout, Named, Style, Variant, find, offer};

/// The body of a `Data` type's `Deserialize::deserialize`.
///
/// # Errors
/// Fails if the input is not a `T`.
pub fn deserialize<'de, T: Build<AsData>, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let layout: &'static Layout = T::LAYOUT;
    let visitor = Body::<T>::of(layout, (!layout.is_enum).then_some(0));
    offer::set(Some(layout));
    let result = if layout.is_enum {
        input.deserialize_enum(layout.name, layout.names, visitor)
    } else {
        let body = &layout.variants[0];
        match body.style {
            Style::Newtype => input.deserialize_newtype_struct(layout.name, visitor),
            Style::Tuple => input.deserialize_tuple_struct(layout.name, body.names.len(), visitor),
            Style::Unit | Style::Record => {
                input.deserialize_struct(layout.name, body.names, visitor)
            }
        }
    };
    offer::set(None);
    result
}

/// Visits a struct, an enum, or the content of one variant.
struct Body<T> {
    layout: &'static Layout,
    /// Unknown until an enum's tag has been read.
    variant: Option<usize>,
    value: PhantomData<T>,
}

impl<T> Body<T> {
    fn of(layout: &'static Layout, variant: Option<usize>) -> Self {
        Self {
            layout,
            variant,
            value: PhantomData,
        }
    }
}

impl<'de, T: Build<AsData>> Visitor<'de> for Body<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", self.layout.name)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let variant = match self.variant {
            Some(variant) => variant,
            None => match map.next_key_seed(Lookup(self.layout.variants))? {
                Some(Key::Checked(variant)) => variant,
                _ => return Err(Error::invalid_type(Unexpected::Map, &self)),
            },
        };
        let body = &self.layout.variants[variant];
        let seen = smallvec![false; body.fields.len()];
        let input = PhantomData;
        T::build(
            variant,
            &mut FromMap {
                map,
                body,
                seen,
                checked: false,
                input,
            },
        )
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        let Some(variant) = self.variant else {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        };
        let body = &self.layout.variants[variant];
        T::build(
            variant,
            &mut FromSeq {
                seq,
                body,
                next: 0,
                input: PhantomData,
            },
        )
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        match self.variant {
            Some(variant) if self.layout.variants[variant].style == Style::Newtype => {
                T::build(variant, &mut FromValue(Some(input), PhantomData))
            }
            _ => Err(Error::invalid_type(Unexpected::NewtypeStruct, &self)),
        }
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
        let (variant, content) = match access.variant_seed(Lookup(self.layout.variants))? {
            (Key::Known(variant) | Key::Checked(variant), content) => (variant, content),
            (Key::Unknown(name), _) => {
                return Err(Error::unknown_variant(&name, self.layout.names));
            }
        };
        let body = &self.layout.variants[variant];
        let visitor = Self::of(self.layout, Some(variant));
        match body.style {
            Style::Unit => {
                content.unit_variant()?;
                T::build(variant, &mut NoFields(PhantomData))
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

enum Key {
    /// From our own decoder, which reports mistakes itself and carries on after them.
    Checked(usize),
    Known(usize),
    Unknown(String),
}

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
    fn visit_u128<E: Error>(self, index: u128) -> Result<Key, E> {
        match usize::try_from(index) {
            Ok(index) if index < self.0.len() => Ok(Key::Checked(index)),
            _ => Ok(Key::Unknown(index.to_string())),
        }
    }

    fn visit_u64<E: Error>(self, index: u64) -> Result<Key, E> {
        match usize::try_from(index) {
            Ok(index) if index < self.0.len() => Ok(Key::Known(index)),
            _ => Ok(Key::Unknown(index.to_string())),
        }
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Key, E> {
        Ok(find(self.0, name).map_or_else(|| Key::Unknown(name.to_owned()), Key::Known))
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<Key, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}

struct FromMap<'de, A> {
    map: A,
    body: &'static Variant,
    seen: SmallVec<[bool; 32]>,
    checked: bool,
    input: PhantomData<&'de ()>,
}

impl<'de, A: MapAccess<'de>> FieldSource for FromMap<'de, A> {
    type Error = A::Error;

    fn next_field(&mut self) -> Result<Option<usize>, A::Error> {
        let fields = self.body.fields;
        while let Some(key) = self.map.next_key_seed(Lookup(fields))? {
            self.checked = matches!(key, Key::Checked(_));
            let (Key::Checked(index) | Key::Known(index)) = key else {
                self.map.next_value::<IgnoredAny>()?;
                continue;
            };
            if std::mem::replace(&mut self.seen[index], true) {
                return Err(Error::duplicate_field(fields[index].name));
            }
            return Ok(Some(index));
        }
        let mut fields = fields.iter().zip(&self.seen);
        match fields.find(|&(field, &seen)| field.required && !seen) {
            Some((field, _)) => Err(Error::missing_field(field.name)),
            None => Ok(None),
        }
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, A::Error> {
        match self.map.next_value() {
            Err(_) if self.checked => Ok(None),
            result => result.map(Some),
        }
    }
}

struct FromSeq<'de, A> {
    seq: A,
    body: &'static Variant,
    next: usize,
    input: PhantomData<&'de ()>,
}

impl<'de, A: SeqAccess<'de>> FieldSource for FromSeq<'de, A> {
    type Error = A::Error;

    fn next_field(&mut self) -> Result<Option<usize>, A::Error> {
        Ok((self.next < self.body.fields.len()).then_some(self.next))
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, A::Error> {
        let field = &self.body.fields[self.next];
        self.next += 1;
        match self.seq.next_element()? {
            None if field.required => Err(Error::missing_field(field.name)),
            value => Ok(value),
        }
    }
}

/// The one field of a newtype.
struct FromValue<'de, D>(Option<D>, PhantomData<&'de ()>);

impl<'de, D: Deserializer<'de>> FieldSource for FromValue<'de, D> {
    type Error = D::Error;

    fn next_field(&mut self) -> Result<Option<usize>, D::Error> {
        Ok(self.0.is_some().then_some(0))
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, D::Error> {
        self.0.take().map(T::deserialize).transpose()
    }
}

struct NoFields<E>(PhantomData<E>);

impl<E: Error> FieldSource for NoFields<E> {
    type Error = E;

    fn next_field(&mut self) -> Result<Option<usize>, E> {
        Ok(None)
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, E> {
        Ok(None)
    }
}
