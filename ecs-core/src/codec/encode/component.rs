//! The outermost value: `_enabled`, the `_value` wrapper, and the check that it loads again.

use std::hash::{DefaultHasher, Hasher};

use super::{ByBits, Encoder, Written, still_applies};
use crate::codec::decode::{Codec, decode};
use crate::codec::json::{
    Names, Problem, Reader, Resolve, UnknownFields, VALUE_KEY, WriteError, Writer,
};
use crate::codec::layout::channels::UnnamedEntities;
use crate::entity::Entity;

type Write<'a> = &'a dyn Fn(&mut Encoder<'_>) -> Written;

/// Reads a value that has just been written, and throws it away.
pub(crate) type Verify<'a> = &'a dyn ReadBack;

pub(crate) trait ReadBack {
    fn problems_in(&self, text: &str) -> Vec<Problem>;
}

impl<T> Codec<T> {
    /// The check that a written value can be read again, if this type needs one.
    pub(crate) fn verify(&self) -> Option<Verify<'_>> {
        if self.plain { None } else { Some(self) }
    }
}

impl<T> ReadBack for Codec<T> {
    fn problems_in(&self, text: &str) -> Vec<Problem> {
        let mut problems = Vec::new();
        decode(self, &mut Reader::new(text), &AnyName, &mut problems);
        problems
    }
}

/// Takes each name for an entity of its own.
struct AnyName;

impl Resolve for AnyName {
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
    unknown: Option<&UnknownFields>,
    names: &dyn Names,
    writer: &mut Writer,
) -> Written {
    let (start, unnamed) = (writer.bookmark(), UnnamedEntities::begin());
    let beside = unknown.and_then(|unknown| unknown.beside.as_deref());
    let unknown = unknown.filter(|unknown| still_applies(unknown, 0, write));
    let mut encoder = Encoder {
        unknown,
        disabled_is_due: !enabled,
        ..Encoder::new(writer, names)
    };
    write(&mut encoder)?;
    if encoder.disabled_is_due || encoder.met_reserved_key || beside.is_some() {
        encoder.writer.rewind(start);
        encoder.disabled_is_due = !enabled;
        encoder.begin_object()?;
        encoder.writer.key(VALUE_KEY);
        encoder.unknown = unknown;
        write(&mut encoder)?;
        encoder.unknown_fields(beside.into_iter().flatten())?;
        encoder.end_object();
    }
    if unnamed.any() {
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

/// Takes the fingerprints of the lists in `unknown`. Call it before the new value can change.
pub(crate) fn fingerprint_lists(write: Write<'_>, unknown: &UnknownFields) {
    if unknown.has_list() {
        // A value that cannot be written fails its save, which is the time to say so.
        let mut unused = Writer::compact();
        let _ = encode(write, None, true, Some(unknown), &ByBits, &mut unused);
    }
}
