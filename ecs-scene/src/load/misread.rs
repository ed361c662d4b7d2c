//! Warnings for unknown data that names an entity of its file, and will not once it is saved.

use std::ops::Range;

use ecs_core::__private::{ImportInstance, Misread};
use ecs_core::format::{Import, Problem};

use crate::diagnostic::quoted;

/// Warns of the unknown data that `import` has seen since the last call, which is at `place`.
#[inline]
pub(super) fn report(
    import: &mut Import,
    notes: &mut Vec<Problem>,
    place: impl FnOnce() -> (Range<usize>, String),
) {
    let found = import.take_misread();
    if !found.is_empty() {
        notes.extend(warnings(found, place()));
    }
}

#[cold]
fn warnings(mut found: Vec<Misread>, (span, path): (Range<usize>, String)) -> Vec<Problem> {
    found.sort_unstable();
    found.dedup();
    let warnings = found.into_iter().map(|misread| {
        let (message, help) = match misread {
            Misread::Unprefixed(name) => (
                format!("this holds {}, the name of one of the scene's entities, and is not prefixed", quoted(&name)),
                "data that no type claims is kept as it is; if this is a reference, it misses its entity",
            ),
            Misread::KeyTaken(key) => (
                format!("this holds {}, the key of an unnamed entity, which another entity has in saves", quoted(&key)),
                "data that no type claims is kept as it is; if this is a reference, give the entity a name",
            ),
        };
        let warning = Problem::warning(span.clone(), message).with_path(path.clone());
        warning.with_help(help.to_owned())
    });
    warnings.collect()
}
