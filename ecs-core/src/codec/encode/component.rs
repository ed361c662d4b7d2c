//! The outermost value: `_enabled`, the `_value` wrapper, and writing again where that helps.

use super::verify::{Original, Verify};
use super::{ByBits, Encoder, Write, Written};
use crate::codec::layout::channels::UnnamedEntities;
use crate::json::{Names, UnknownFields, VALUE_KEY, WriteError, Writer};

/// Writes a component as the next value of `writer`. Paths in errors are relative to it.
#[inline]
pub(crate) fn encode(
    write: Write<'_>,
    verify: Option<&dyn Verify>,
    enabled: bool,
    unknown: Option<&UnknownFields>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Written {
    let (start, unnamed) = (writer.bookmark(), UnnamedEntities::begin());
    let mut encoder = Encoder::new(writer, names);
    encoder.component(write, enabled, unknown)?;
    if unnamed.any() {
        return Err(WriteError::new(
            "an `Entity` went through another serializer, which cannot know its name: \
             pass it to the serializer that `Serialize` is given",
        ));
    }
    let Some(verify) = verify.filter(|verify| encoder.met_null_in_some || !verify.is_plain())
    else {
        return Ok(());
    };
    let original = Original {
        write,
        names,
        has_dead: encoder.dead_entities > 0,
        has_null_in_some: encoder.met_null_in_some,
    };
    let result = verify.check(&original, encoder.writer.since(start.length));
    if result.is_ok() || !encoder.met_unit_struct {
        return result;
    }
    // In an untagged enum, serde takes only `null` for a unit struct.
    encoder.writer.rewind(start);
    encoder.unit_structs_are_null = true;
    encoder.component(write, enabled, unknown)?;
    verify.check(&original, encoder.writer.since(start.length))
}

impl<'a> Encoder<'a> {
    #[inline]
    fn component(
        &mut self,
        write: Write<'_>,
        enabled: bool,
        unknown: Option<&'a UnknownFields>,
    ) -> Written {
        let start = self.writer.bookmark();
        let beside = unknown.and_then(|unknown| unknown.beside.as_deref());
        self.unknown = unknown.filter(|it| self.still_applies(it, write));
        self.disabled_is_due = !enabled;
        write(self)?;
        if self.disabled_is_due || self.met_reserved_key || beside.is_some() {
            self.writer.rewind(start);
            self.unknown = unknown.filter(|it| self.still_applies(it, write));
            self.disabled_is_due = !enabled;
            self.begin_object()?;
            self.writer.key(VALUE_KEY);
            write(self)?;
            self.unknown_fields(beside.into_iter().flatten())?;
            self.end_object();
        }
        Ok(())
    }
}

/// A value as compact JSON in which an entity is its bits. `unknown` is tied to the items and the variants
/// that the value has at the first such call.
pub(crate) fn text_by_bits(write: Write<'_>, unknown: Option<&UnknownFields>) -> Option<String> {
    compact_text(write, unknown, &ByBits)
}

/// A value as compact JSON, with no check that it reads back.
pub(crate) fn compact_text(
    write: Write<'_>,
    unknown: Option<&UnknownFields>,
    names: &dyn Names,
) -> Option<String> {
    let mut writer = Writer::compact();
    encode(write, None, true, unknown, names, &mut writer).ok()?;
    Some(writer.finish())
}
