//! Numbers, texts and the heads of pieces, as messages have them.

use super::{BLOCK, Result, bad, bits};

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
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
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
