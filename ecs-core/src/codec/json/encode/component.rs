//! The outermost value: `_enabled`, the `_value` wrapper, and the check that it loads again.

use std::hash::{DefaultHasher, Hasher};

use super::{ByBits, Encoder, WriteError, Written, still_applies};
use crate::Entity;
use crate::codec::data::Codec;
use crate::codec::json::reference::in_transit;
use crate::codec::json::{
    Names, Problem, Reader, Resolve, UnknownFields, VALUE_KEY, Writer, decode,
};

type Write<'a> = &'a dyn Fn(&mut Encoder<'_>) -> Written;

/// Reads a value that has just been written, and throws it away.
pub(crate) type Verify<'a> = &'a dyn ReadBack;

pub(crate) trait ReadBack {
    fn problems_in(&self, text: &str) -> Vec<Problem>;
}

impl<T> ReadBack for Codec<T> {
    fn problems_in(&self, text: &str) -> Vec<Problem> {
        let mut problems = Vec::new();
        decode(self, &mut Reader::new(text), &Anybody, &mut problems);
        problems
    }
}

/// Takes each name for an entity of its own.
struct Anybody;

impl Resolve for Anybody {
    fn resolve(&self, name: &str) -> Option<Entity> {
        let mut hasher = DefaultHasher::new();
        hasher.write(name.as_bytes());
        Some(Entity::from_bits(hasher.finish() | 1 << 32))
    }

    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }
}

/// Writes a component as the next value of `writer`. Paths in errors are relative to it.
#[inline]
pub(crate) fn encode(
    write: Write<'_>,
    verify: Option<Verify<'_>>,
    enabled: bool,
    kept: Option<&UnknownFields>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Written {
    let (start, transit) = (writer.bookmark(), in_transit());
    let beside = kept.and_then(|kept| kept.beside.as_deref());
    let kept = kept.filter(|kept| still_applies(kept, 0, write));
    let mut encoder = Encoder {
        kept,
        disabled_is_due: !enabled,
        ..Encoder::new(writer, names)
    };
    write(&mut encoder)?;
    if encoder.disabled_is_due || encoder.met_reserved_key || beside.is_some() {
        encoder.writer.rewind(start);
        encoder.disabled_is_due = !enabled;
        encoder.begin_object()?;
        encoder.writer.key(VALUE_KEY);
        encoder.kept = kept;
        write(&mut encoder)?;
        encoder.unknown_fields(beside.into_iter().flatten())?;
        encoder.end_object();
    }
    if in_transit() != transit {
        return Err(WriteError::new(
            "an `Entity` went through another serializer, which cannot know its name: \
             pass it to the serializer that `Serialize` is given",
        ));
    }
    verify.map_or(Ok(()), |verify| check(verify, writer.since(start.length)))
}

fn check(verify: Verify<'_>, text: &str) -> Written {
    let Some(problem) = verify.problems_in(text).into_iter().find(Problem::is_error) else {
        return Ok(());
    };
    let mut error = WriteError::new(format!("this would not load again: {}", problem.message()));
    error.prefix_path(problem.path());
    Err(error)
}

/// Takes the fingerprints of the lists in `kept`. Call it before the new value can change.
pub(crate) fn stamp(write: Write<'_>, kept: &UnknownFields) {
    if kept.has_list() {
        // A value that cannot be written fails its save, which is the time to say so.
        let _ = encode(
            write,
            None,
            true,
            Some(kept),
            &ByBits,
            &mut Writer::compact(),
        );
    }
}
