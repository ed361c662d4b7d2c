//! From bytes to JSON by their [`Encoding`] alone. The JSON encoder does the writing, so the text is that of a save.

use std::slice::Iter;

use serde::ser::{Serialize, Serializer};

use super::{ByteReader, Damaged, Encoding};
use crate::codec::encode::encode;
use crate::codec::layout::channels::Collection;
use crate::entity::Entity;
use crate::json::{Names, UnknownFields, WriteError, Writer};

/// A value whose type is not at hand.
pub(crate) enum Stored<'a> {
    Null,
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
    Char(char),
    Text(&'a str),
    Entity(Entity),
    List(Collection, Vec<Self>),
    Map(Collection, Vec<(Self, Self)>),
    /// The name of a variant with data, and that.
    Variant(Box<(Self, Self)>),
}

impl<'a> Stored<'a> {
    /// `budget` is how much JSON may still be made. Fields that take no bytes could make any amount.
    pub(crate) fn read(
        encoding: &'a Encoding,
        reader: &mut ByteReader<'a>,
        budget: &mut u64,
    ) -> Result<Self, Damaged> {
        let name = |name: &'a str, budget: &mut u64| {
            *budget = budget.saturating_sub(name.len() as u64 + 4);
            Self::Text(name)
        };
        *budget = budget
            .checked_sub(2)
            .ok_or(Damaged)
            .inspect_err(|_| *budget = 0)?;
        Ok(match encoding {
            Encoding::Scalar(name, width) => Self::scalar(name, *width, reader)?,
            Encoding::Option(inner) if reader.flag()? => Self::read(inner, reader, budget)?,
            Encoding::Option(_) => Self::Null,
            Encoding::List(collection, item) => {
                let items = (0..reader.length()?).map(|_| Self::read(item, reader, budget));
                Self::List(*collection, items.collect::<Result<_, _>>()?)
            }
            Encoding::Map(collection, entry) => {
                let entries = (0..reader.length()?).map(|_| {
                    Ok((
                        Self::read(&entry[0], reader, budget)?,
                        Self::read(&entry[1], reader, budget)?,
                    ))
                });
                Self::Map(*collection, entries.collect::<Result<_, _>>()?)
            }
            Encoding::Tuple(items) => {
                let items = items.iter().map(|item| Self::read(item, reader, budget));
                Self::List(Collection::Other, items.collect::<Result<_, _>>()?)
            }
            Encoding::Struct(fields) => {
                let fields = fields.iter().map(|(key, field)| {
                    Ok((name(key, budget), Self::read(field, reader, budget)?))
                });
                Self::Map(Collection::Other, fields.collect::<Result<_, _>>()?)
            }
            Encoding::Enum(variants) => match variants.get(reader.count()?).ok_or(Damaged)? {
                (variant, None) => name(variant, budget),
                (variant, Some(data)) => {
                    Self::Variant((name(variant, budget), Self::read(data, reader, budget)?).into())
                }
            },
        })
    }

    fn scalar(name: &str, width: usize, reader: &mut ByteReader<'a>) -> Result<Self, Damaged> {
        match name {
            "bool" => return reader.flag().map(Self::Bool),
            "string" | "prefab" => return reader.text().map(Self::Text),
            _ => {}
        }
        let mut bytes = [0; 16];
        bytes[..width].copy_from_slice(reader.take(width)?);
        let (bits, unused) = (u128::from_le_bytes(bytes), 128 - 8 * width);
        Ok(match name {
            "char" => Self::Char(char::from_u32(bits as u32).ok_or(Damaged)?),
            "f32" => Self::F32(f32::from_bits(bits as u32)),
            "f64" => Self::F64(f64::from_bits(bits as u64)),
            "entity" => Self::Entity(Entity::from_bits(bits as u64)),
            _ if name.starts_with('i') => Self::Signed((bits << unused).cast_signed() >> unused),
            _ => Self::Unsigned(bits),
        })
    }

    /// Writes it as a whole component.
    pub(crate) fn write(
        &self,
        enabled: bool,
        names: &dyn Names,
        writer: &mut Writer,
    ) -> Result<(), WriteError> {
        // The object of a variant has no room for `_enabled`.
        let mut wrapper = UnknownFields::default();
        wrapper.beside = Some(Vec::new());
        let wrapper = Some(&wrapper).filter(|_| !enabled && matches!(self, Self::Variant(_)));
        encode(
            &|encoder| self.serialize(encoder),
            None,
            enabled,
            wrapper,
            names,
            writer,
        )
    }
}

/// Declares the iterators by whose names the encoder knows how to sort a collection.
macro_rules! collections {
    ($($name:ident)*) => {$(
        struct $name<I>(I);

        impl<I: Iterator> Iterator for $name<I> {
            type Item = I::Item;

            fn next(&mut self) -> Option<I::Item> {
                self.0.next()
            }
        }
    )*};
}

collections! { StoredHash StoredTree }

fn pairs<'s, 'a>(
    entries: Iter<'s, (Stored<'a>, Stored<'a>)>,
) -> impl Iterator<Item = (&'s Stored<'a>, &'s Stored<'a>)> {
    entries.map(|(key, value)| (key, value))
}

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => to.serialize_none(),
            Self::Bool(value) => value.serialize(to),
            Self::Signed(value) => value.serialize(to),
            Self::Unsigned(value) => value.serialize(to),
            Self::F32(value) => value.serialize(to),
            Self::F64(value) => value.serialize(to),
            Self::Char(value) => value.serialize(to),
            Self::Text(value) => value.serialize(to),
            Self::Entity(value) => value.serialize(to),
            Self::List(Collection::Hash, items) => to.collect_seq(StoredHash(items.iter())),
            Self::List(Collection::BTree, items) => to.collect_seq(StoredTree(items.iter())),
            Self::List(_, items) => to.collect_seq(items),
            Self::Map(Collection::Hash, entries) => {
                to.collect_map(StoredHash(pairs(entries.iter())))
            }
            Self::Map(Collection::BTree, entries) => {
                to.collect_map(StoredTree(pairs(entries.iter())))
            }
            Self::Map(_, entries) => to.collect_map(pairs(entries.iter())),
            Self::Variant(variant) => {
                to.collect_map(pairs(std::slice::from_ref(&**variant).iter()))
            }
        }
    }
}
