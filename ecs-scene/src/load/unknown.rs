//! Data that no type claims: keeping it, and warning where a save must explain it.

use std::ops::Range;

use ecs_core::reflect::{Problem, Raw, UnknownValue};
use ecs_core::scene_support::{AmbiguousReference, Import, unknown_data_mut};
use ecs_core::{Entity, World};
use foldhash::HashMap;

use crate::diagnostic::quoted;

/// Warns of the unknown data that `import` has seen since the last call, which is at `place`.
#[inline]
pub(crate) fn report_ambiguous(
    import: &mut Import,
    notes: &mut Vec<Problem>,
    place: impl FnOnce() -> (Range<usize>, String),
) {
    let found = import.take_ambiguous();
    if !found.is_empty() {
        notes.extend(warnings(found, place()));
    }
}

#[cold]
fn warnings(
    mut found: Vec<AmbiguousReference>,
    (span, path): (Range<usize>, String),
) -> Vec<Problem> {
    found.sort_unstable();
    found.dedup();
    let warnings = found.into_iter().map(|reference| {
        let (message, help) = match reference {
            AmbiguousReference::Unprefixed(name) => (
                format!("this holds {}, the name of one of the scene's entities, and is not prefixed", quoted(&name)),
                "data that no type claims is kept as it is; a save says which entity this means, and so needs format 3",
            ),
            AmbiguousReference::KeyTaken(key) => (
                format!("this holds {}, the key of an unnamed entity, which another entity has in saves", quoted(&key)),
                "a save says which entity this means, and so needs format 3; to avoid that, give the entity a name",
            ),
        };
        let warning = Problem::warning(span.clone(), message).with_path(path.clone());
        warning.with_help(help.to_owned())
    });
    warnings.collect()
}

/// New items by name. `None` drops the old one.
type Changes<T> = Vec<(Box<str>, Option<T>)>;

/// Changes to the unknown data of one entity, or of the resources.
#[derive(Default)]
pub(crate) struct UnknownEdits {
    pub keys: Changes<(Box<str>, Raw)>,
    pub values: Changes<UnknownValue>,
}

impl UnknownEdits {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.values.is_empty()
    }

    pub fn apply(self, world: &mut World, owner: Option<Entity>) {
        if !self.is_empty()
            && let Some(unknown) = unknown_data_mut(world, owner)
        {
            set_by_name(&mut unknown.keys, self.keys, |kept| &kept.0);
            set_by_name(&mut unknown.values, self.values, |kept| &kept.name);
            if owner.is_none() {
                // Several scenes bring resources, in any order.
                unknown.values.sort_by(|a, b| a.name.cmp(&b.name));
            }
        }
    }
}

/// An item keeps its place, and a new one comes last.
fn set_by_name<T>(list: &mut Vec<T>, changes: Changes<T>, name: fn(&T) -> &str) {
    let mut places: HashMap<Box<str>, usize> =
        list.iter().map(|it| name(it).into()).zip(0..).collect();
    let mut items: Vec<Option<T>> = list.drain(..).map(Some).collect();
    for (name, item) in changes {
        let place = *places.entry(name).or_insert_with(|| {
            items.push(None);
            items.len() - 1
        });
        items[place] = item;
    }
    list.extend(items.into_iter().flatten());
}
