//! Values in messages.
//!
//! A value travels in the form of a binary save, but for three things: wide integers take as many bytes as they need,
//! a float with a precision is a count of those steps, and an entity is its slot on the server plus one, or 0.

use super::wire::{Cursor, put, put_text};
use super::{Result, bad};
use crate::codec::binary::{Collection, Encoding};
use crate::entity::Entity;

fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63).cast_unsigned()
}

fn unzigzag(number: u64) -> i64 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

/// An [`Encoding`] as the functions here need it, without the parts that take no bytes.
pub(super) enum Form {
    Bytes(usize),
    Bool,
    Char,
    F32,
    F64,
    Integer {
        width: usize,
        is_signed: bool,
    },
    Entity,
    Text,
    Option(Box<Self>),
    /// The parts of an item, or a key and a value. The flag says that an entity which is none takes the item along.
    List(Vec<Self>, bool),
    Tuple(Vec<Self>),
    Enum(Vec<Self>),
}

/// How many steps a float is, unless it is too large or no number.
#[inline]
fn steps(number: f64, precision: f64) -> Option<i64> {
    let steps = number / precision;
    // `round` is a call on most targets.
    (steps.abs() < 1e15).then(|| (steps + 0.5_f64.copysign(steps)) as i64)
}

fn unsigned(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Form {
    pub fn of(encoding: &Encoding) -> Self {
        let all = |parts: &mut dyn Iterator<Item = &Encoding>| {
            Self::Tuple(
                parts
                    .filter(|it| it.width() != Some(0))
                    .map(Self::of)
                    .collect(),
            )
        };
        match encoding {
            &Encoding::Scalar(name, width) => match name {
                "bool" => Self::Bool,
                "char" => Self::Char,
                "f32" => Self::F32,
                "f64" => Self::F64,
                "entity" => Self::Entity,
                "string" | "prefab" => Self::Text,
                _ if matches!(width, 2 | 4 | 8) => Self::Integer {
                    width,
                    is_signed: name.starts_with('i'),
                },
                _ => Self::Bytes(width),
            },
            Encoding::Option(inner) => Self::Option(Self::of(inner).into()),
            Encoding::List(collection, item) => {
                Self::List(vec![Self::of(item)], *collection != Collection::Other)
            }
            Encoding::Map(_, entry) => Self::List(entry.iter().map(Self::of).collect(), true),
            Encoding::Tuple(items) => all(&mut items.iter()),
            Encoding::Struct(fields) => all(&mut fields.iter().map(|it| &it.1)),
            Encoding::Enum(variants) => {
                Self::Enum(variants.iter().map(|it| all(&mut it.1.iter())).collect())
            }
        }
    }

    pub fn has(&self, test: fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Option(inner) => inner.has(test),
                Self::List(parts, _) | Self::Tuple(parts) | Self::Enum(parts) => {
                    parts.iter().any(|it| it.has(test))
                }
                _ => false,
            }
    }

    /// Passes a saved value from `at` on, and shows `visit` each float and each entity. Returns where it ends.
    pub fn walk(
        &self,
        bytes: &mut [u8],
        at: usize,
        visit: &mut impl FnMut(&Self, &mut [u8]),
    ) -> usize {
        let count = |bytes: &[u8]| {
            let mut rest = Cursor(&bytes[at..]);
            (
                rest.number().unwrap_or(0) as usize,
                bytes.len() - rest.0.len(),
            )
        };
        match self {
            Self::Bytes(width) | Self::Integer { width, .. } => at + width,
            Self::Bool => at + 1,
            Self::Char => at + 4,
            Self::F32 | Self::F64 | Self::Entity => {
                let end = at + if matches!(self, Self::F32) { 4 } else { 8 };
                visit(self, &mut bytes[at..end]);
                end
            }
            Self::Text => count(bytes).0 + count(bytes).1,
            Self::Option(_) if bytes[at] == 0 => at + 1,
            Self::Option(inner) => inner.walk(bytes, at + 1, visit),
            Self::List(parts, _) => {
                let (count, first) = count(bytes);
                (0..count)
                    .flat_map(|_| parts)
                    .fold(first, |at, part| part.walk(bytes, at, visit))
            }
            Self::Tuple(parts) => parts
                .iter()
                .fold(at, |at, part| part.walk(bytes, at, visit)),
            Self::Enum(variants) => {
                let (nth, data) = count(bytes);
                variants[nth].walk(bytes, data, visit)
            }
        }
    }

    /// Gives a float the value that a client will have, so that a smaller change is none.
    #[inline]
    pub fn round(&self, bytes: &mut [u8], precision: f64) {
        let rounded =
            |number: f64| steps(number, precision).map_or(number, |it| it as f64 * precision);
        if let (Self::F32, Some(bytes)) = (self, bytes.first_chunk_mut()) {
            *bytes = (rounded(f32::from_le_bytes(*bytes).into()) as f32).to_le_bytes();
        } else if let (Self::F64, Some(bytes)) = (self, bytes.first_chunk_mut()) {
            *bytes = rounded(f64::from_le_bytes(*bytes)).to_le_bytes();
        }
    }

    /// From the saved form to that of a message. `number` gives 0 for an entity that the client cannot see.
    #[inline]
    pub fn pack(
        &self,
        from: &mut Cursor,
        precision: f64,
        number: &dyn Fn(Entity) -> u64,
        out: &mut Vec<u8>,
    ) -> Result {
        match self {
            Self::F32 if precision == 0.0 => out.extend_from_slice(&from.array::<4>()?),
            Self::F32 | Self::F64 if precision > 0.0 => {
                let bytes = from.take(if matches!(self, Self::F32) { 4 } else { 8 })?;
                let float = Cursor(bytes).array().map(f64::from_le_bytes).ok();
                let float = float.unwrap_or_else(|| f32::from_bits(unsigned(bytes) as u32).into());
                let steps = steps(float, precision);
                put(out, steps.map_or(0, |it| zigzag(it) + 1));
                out.extend(steps.map_or(bytes, |_| &[]));
            }
            &Self::Integer { width, is_signed } => {
                let (number, unused) = (unsigned(from.take(width)?), 64 - 8 * width);
                put(
                    out,
                    if is_signed {
                        zigzag((number << unused).cast_signed() >> unused)
                    } else {
                        number
                    },
                );
            }
            _ => self.pack_other(from, precision, number, out)?,
        }
        Ok(())
    }

    fn pack_other(
        &self,
        from: &mut Cursor,
        precision: f64,
        number: &dyn Fn(Entity) -> u64,
        out: &mut Vec<u8>,
    ) -> Result {
        let is_none = |form: &Self, mut at: Cursor| {
            matches!(form, Self::Entity)
                && at
                    .array()
                    .is_ok_and(|it| number(Entity::from_bits(u64::from_le_bytes(it))) == 0)
        };
        match self {
            Self::Entity => put(
                out,
                number(Entity::from_bits(u64::from_le_bytes(from.array()?))),
            ),
            Self::Option(inner) => {
                let is_some = from.flag()?;
                let is_sent = is_some && !is_none(inner, *from);
                out.push(is_sent.into());
                match (is_some, is_sent) {
                    (_, true) => inner.pack(from, precision, number, out)?,
                    (true, false) => _ = from.take(8)?,
                    _ => {}
                }
            }
            Self::List(parts, drops) => {
                let (mut items, mut kept) = (Vec::new(), 0);
                for _ in 0..from.number()? {
                    let (start, is_dropped) = (items.len(), *drops && is_none(&parts[0], *from));
                    parts
                        .iter()
                        .try_for_each(|it| it.pack(from, precision, number, &mut items))?;
                    if is_dropped {
                        items.truncate(start)
                    } else {
                        kept += 1
                    }
                }
                put(out, kept);
                out.append(&mut items);
            }
            Self::Tuple(parts) => parts
                .iter()
                .try_for_each(|it| it.pack(from, precision, number, out))?,
            Self::Enum(variants) => {
                let nth = from.below(variants.len())?;
                put(out, nth as u64);
                variants[nth].pack(from, precision, number, out)?;
            }
            _ => self.copy(from, out)?,
        }
        Ok(())
    }

    /// For what is the same in both forms.
    fn copy(&self, from: &mut Cursor, out: &mut Vec<u8>) -> Result {
        match self {
            Self::Text => put_text(out, from.text()?),
            Self::Bool => out.push(from.flag()?.into()),
            Self::Char => {
                let bytes = from.array()?;
                char::from_u32(u32::from_le_bytes(bytes))
                    .ok_or_else(|| bad("a character is none"))?;
                out.extend(bytes);
            }
            Self::Bytes(width) => out.extend(from.take(*width)?),
            _ => out.extend(from.take(if matches!(self, Self::F32) { 4 } else { 8 })?),
        }
        Ok(())
    }

    /// The reverse of [`pack`](Self::pack), for bytes that anybody may have made.
    #[inline]
    pub fn unpack(
        &self,
        from: &mut Cursor,
        precision: f64,
        entity: &dyn Fn(u32) -> Result<Entity>,
        out: &mut Vec<u8>,
    ) -> Result {
        match self {
            Self::F32 if precision == 0.0 => out.extend_from_slice(&from.array::<4>()?),
            Self::F32 | Self::F64 if precision > 0.0 => match from
                .number()?
                .checked_sub(1)
                .map(|it| unzigzag(it) as f64 * precision)
            {
                Some(float) if matches!(self, Self::F32) => {
                    out.extend_from_slice(&(float as f32).to_le_bytes())
                }
                Some(float) => out.extend_from_slice(&float.to_le_bytes()),
                None => self.copy(from, out)?,
            },
            &Self::Integer { width, is_signed } => {
                let number = from.number()?;
                if width < 8 && number >> (8 * width) != 0 {
                    return Err(bad("an integer is out of range"));
                }
                out.extend_from_slice(
                    &(if is_signed {
                        unzigzag(number).cast_unsigned()
                    } else {
                        number
                    })
                    .to_le_bytes()[..width],
                );
            }
            _ => self.unpack_other(from, precision, entity, out)?,
        }
        Ok(())
    }

    fn unpack_other(
        &self,
        from: &mut Cursor,
        precision: f64,
        entity: &dyn Fn(u32) -> Result<Entity>,
        out: &mut Vec<u8>,
    ) -> Result {
        let (count, parts) = match self {
            Self::Entity => {
                let entity = from
                    .u32()?
                    .checked_sub(1)
                    .map_or(Ok(Entity::NONE), entity)?;
                out.extend(entity.to_bits().to_le_bytes());
                return Ok(());
            }
            Self::Option(inner) => (Some(from.below(2)?), std::slice::from_ref(&**inner)),
            Self::List(parts, _) => (Some(from.length()?), &parts[..]),
            Self::Tuple(parts) => (None, &parts[..]),
            Self::Enum(variants) => {
                let nth = from.below(variants.len())?;
                put(out, nth as u64);
                (None, &variants[nth..=nth])
            }
            _ => return self.copy(from, out),
        };
        count.into_iter().for_each(|it| put(out, it as u64));
        (0..count.unwrap_or(1))
            .flat_map(|_| parts)
            .try_for_each(|it| it.unpack(from, precision, entity, out))
    }
}
