//! Reliable pieces of plain numbers, written field by field.
//!
//! Each field has its least number and a count of bits, and then what each value has above that. Neighbours tend to be
//! alike, and a field in which all are equal takes no bit.

use super::form::Form;
use super::schema::{FieldSchema, TypeSchema};
use super::wire::{Cursor, PieceHead, put};
use super::{Result, bad, bits};

/// A piece with fewer values has no flag that says whether it is packed.
const FEWEST: u32 = 8;

/// How a field stands in a piece that is not packed.
#[derive(Clone, Copy)]
enum Number {
    Byte,
    /// Floats have their sign moved to the lowest bit, so that those of both signs lie together.
    F32,
    F64,
    Variable,
    /// A count of a precision's steps. The bytes of a float that has none follow a 0.
    Steps,
}

impl Number {
    fn of(field: &FieldSchema) -> Option<Self> {
        Some(match field.form {
            Form::F32 | Form::F64 if field.precision > 0.0 => Self::Steps,
            Form::F32 => Self::F32,
            Form::F64 => Self::F64,
            Form::Bool | Form::Bytes(1) => Self::Byte,
            Form::Integer { .. } | Form::Entity => Self::Variable,
            _ => return None,
        })
    }

    fn read(self, from: &mut Cursor) -> Option<u64> {
        match self {
            Self::Byte => from.byte().ok().map(u64::from),
            Self::F32 => Some(u32::from_le_bytes(from.array().ok()?).rotate_left(1).into()),
            Self::F64 => Some(u64::from_le_bytes(from.array().ok()?).rotate_left(1)),
            Self::Variable => from.number().ok(),
            Self::Steps => from.number().ok().filter(|&it| it > 0),
        }
    }

    fn write(self, number: u64, out: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Byte => out.push(number.try_into().ok()?),
            Self::F32 => out.extend(u32::try_from(number).ok()?.rotate_right(1).to_le_bytes()),
            Self::F64 => out.extend(number.rotate_right(1).to_le_bytes()),
            Self::Steps if number == 0 => return None,
            Self::Variable | Self::Steps => put(out, number),
        }
        Some(())
    }
}

/// The fields of a piece that has the flag.
fn layout(head: &PieceHead, of: &TypeSchema) -> Option<Vec<Number>> {
    let fields = head
        .fields
        .filter(|&it| it != 0 && head.slots.count_ones() >= FEWEST)?;
    bits(fields)
        .map(|nth| Number::of(of.fields.get(nth)?))
        .collect()
}

/// Copies a piece, packed if that makes it shorter.
pub(super) fn pack(piece: &[u8], of: &TypeSchema, out: &mut Vec<u8>) {
    let mut rows = Cursor(piece);
    let head =
        PieceHead::read(&mut rows, u32::MAX as usize >> 3).expect("the server has just written it");
    let Some(layout) = layout(&head, of) else {
        return out.extend_from_slice(piece);
    };
    let packed = columns(&layout, head.slots.count_ones() as usize, rows)
        .filter(|it| it.len() < rows.0.len());
    head.write(out);
    out.push(packed.is_some().into());
    out.extend_from_slice(packed.as_deref().unwrap_or(rows.0));
}

fn columns(layout: &[Number], count: usize, mut rows: Cursor) -> Option<Vec<u8>> {
    let all = layout.iter().cycle().take(count * layout.len());
    let numbers: Vec<_> = all.map(|it| it.read(&mut rows)).collect::<Option<_>>()?;
    let mut out = Vec::new();
    for first in 0..layout.len() {
        let column = || numbers[first..].iter().step_by(layout.len());
        let least = *column().min()?;
        let width = u64::BITS - (column().max()? - least).leading_zeros();
        put(&mut out, least);
        put(&mut out, width.into());
        let (mut pending, mut filled) = (0_u128, 0);
        for number in column() {
            pending |= u128::from(number - least) << filled;
            filled += width;
            while filled >= 8 {
                out.push(pending as u8);
                (pending, filled) = (pending >> 8, filled - 8);
            }
        }
        out.extend((filled > 0).then_some(pending as u8));
    }
    Some(out)
}

/// Reads what follows the head of a packed piece, and gives its values as any other piece has them.
pub(super) fn unpack(
    head: &PieceHead,
    of: &TypeSchema,
    from: &mut Cursor,
) -> Result<Option<Vec<u8>>> {
    let layout = match layout(head, of) {
        Some(layout) if from.flag()? => layout,
        _ => return Ok(None),
    };
    let count = head.slots.count_ones() as usize;
    let mut columns = Vec::new();
    for number in layout {
        let (least, width) = (from.number()?, from.below(65)?);
        columns.push((
            number,
            least,
            width,
            from.take((count * width).div_ceil(8))?,
        ));
    }
    let mut rows = Vec::new();
    for nth in 0..count {
        for &(number, least, width, bytes) in &columns {
            let (start, end) = (nth * width, (nth + 1) * width);
            let around = bytes[start / 8..end.div_ceil(8)].iter();
            let around = around.rfold(0, |all, &byte| all << 8 | u128::from(byte));
            let above = (around >> (start % 8) & ((1 << width) - 1)) as u64;
            least
                .checked_add(above)
                .and_then(|it| number.write(it, &mut rows))
                .ok_or_else(|| bad("a number is out of range"))?;
        }
    }
    Ok(Some(rows))
}
