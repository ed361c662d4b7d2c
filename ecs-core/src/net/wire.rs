//! The bytes of messages.
//!
//! A value travels in the form of a binary save, but for three things: wide integers take as many bytes as they need,
//! a float with a precision is a count of those steps, and an entity is its slot on the server plus one, or 0.

use super::{BLOCK, Result, bad, bits};
use crate::codec::binary::{Collection, Encoding};

use crate::entity::Entity;

/// Seven bits in each byte, the lowest first.
#[inline]
pub(super) fn put(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(super) fn put_text(out: &mut Vec<u8>, text: &str) {
    put(out, text.len() as u64);
    out.extend_from_slice(text.as_bytes());
}

fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63).cast_unsigned()
}

fn unzigzag(number: u64) -> i64 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

/// The bytes that are yet to be read.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0
            .split_off(..length)
            .ok_or_else(|| bad("it is cut short"))
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self
            .0
            .split_first_chunk()
            .ok_or_else(|| bad("it is cut short"))?;
        self.0 = rest;
        Ok(*first)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    pub fn flag(&mut self) -> Result<bool> {
        self.below(2).map(|it| it == 1)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(bad("a number is too long"))
    }

    #[inline]
    pub fn below(&mut self, limit: usize) -> Result<usize> {
        let number = self.number()?;
        if number < limit as u64 {
            Ok(number as usize)
        } else {
            Err(bad("a number is out of range"))
        }
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.below(u32::MAX as usize).map(|it| it as u32)
    }

    /// How many things follow, each of which takes a byte at least.
    pub fn length(&mut self) -> Result<usize> {
        self.below(self.0.len())
    }

    pub fn text(&mut self) -> Result<&'a str> {
        let length = self.length()?;
        str::from_utf8(self.take(length)?).map_err(|_| bad("a text is not UTF-8"))
    }

    pub fn end(self) -> Result {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(bad("it has bytes past its end"))
        }
    }
}

/// The start of a piece, which has values of one type in one block: which slots have one, and which fields each has.
#[derive(Default)]
pub(super) struct PieceHead {
    pub kind: usize,
    pub block: u32,
    pub slots: u32,
    /// Absent if each value starts with its own.
    pub fields: Option<u64>,
}

impl PieceHead {
    pub const LONGEST: usize = 24;

    /// Up to this many slots are listed, and more are a mask.
    const FEW: u32 = 3;

    pub fn write(&self, out: &mut Vec<u8>) {
        let count = Some(self.slots.count_ones())
            .filter(|&it| it <= Self::FEW)
            .unwrap_or(0);
        put(
            out,
            (self.kind as u64) << 3 | u64::from(count) << 1 | u64::from(self.fields.is_some()),
        );
        put(out, self.block.into());
        match count {
            0 => out.extend(self.slots.to_le_bytes()),
            _ => out.extend(bits(self.slots.into()).map(|it| it as u8)),
        }
        self.fields.into_iter().for_each(|it| put(out, it));
    }

    pub fn read(from: &mut Cursor, kinds: usize) -> Result<Self> {
        let (first, block) = (
            from.below(kinds << 3)?,
            from.below(u32::MAX as usize / BLOCK)? as u32,
        );
        let slots = match first >> 1 & 3 {
            0 => u32::from_le_bytes(from.array()?),
            count => {
                (0..count).try_fold(0, |slots, _| from.below(BLOCK).map(|it| slots | 1 << it))?
            }
        };
        Ok(Self {
            kind: first >> 3,
            block,
            slots,
            fields: (first & 1 == 1).then(|| from.number()).transpose()?,
        })
    }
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
