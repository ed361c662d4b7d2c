//! What a scene says, in a form in which two versions can be compared, and the edits between them.
//!
//! An entity outside the scene may have died since the load. So the old version, which has no
//! `before`, may refer to any name, and the new one may go on referring to those.

use std::hash::Hash;

use ecs_core::__private::{ImportInstance, ImportResources, Missing};
use ecs_core::format::{Import, Normalized, Raw};
use ecs_core::{ComponentType, Entity};
use foldhash::{HashMap, HashSet};

use super::entry::Entry;
use super::stage::{Stage, place_of_key};
use super::{misread, resources};
use crate::scene::Scene;

/// A value that no type claims, and its version.
type Unknown = (Raw, Option<u32>);

/// One entity.
pub(super) struct Contents<'s> {
    active: bool,
    tags: Vec<(&'s str, ())>,
    keys: Vec<(&'s str, &'s Raw)>,
    components: Values,
}

/// The components of an entity, or the resources.
#[derive(Default)]
pub(super) struct Values {
    /// `None` for a value that cannot be read.
    known: Vec<(ComponentType, Option<Normalized>)>,
    unknown: Vec<(Box<str>, Unknown)>,
}

impl<'s> Contents<'s> {
    pub fn of(
        stage: &mut Stage<'s, '_>,
        scene: &'s Scene,
        nth: usize,
        before: Option<&Contents>,
    ) -> Self {
        let node = &scene.index().entities[nth];
        let (tags, keys) = (
            scene.index().tags_of(node).iter(),
            node.unknown_keys().iter(),
        );
        for (key, value) in keys.clone() {
            stage.import.mention(value);
            misread::report(&mut stage.import, &mut stage.notes, || {
                place_of_key(scene, node, key)
            });
        }
        let mut entries = Vec::new();
        (stage.components).entries(nth, &mut entries, &mut stage.problems);
        Self {
            active: node.active,
            tags: tags.map(|&tag| (scene.text_of(tag), ())).collect(),
            keys: keys.map(|(key, value)| (key.as_str(), value)).collect(),
            components: Values::of(stage, entries, before.map(|before| &before.components)),
        }
    }

    /// Stages the changes from `before`, and returns whether there are any.
    pub fn edit(&self, import: &mut Import, entity: Entity, before: &Self) -> bool {
        let (old, new) = (&before.components, &self.components);
        let mut differs = for_changes(&before.tags, &self.tags, |tag, _, new| {
            import.set_tag(entity, tag, new.is_some());
        });
        differs |= for_changes(&old.known, &new.known, |&known, old, new| match new {
            Some(Some(new)) => import.edit(entity, known, old.and_then(Option::as_ref), new),
            Some(None) => {} // a mistake, which fails the whole reload
            None => import.remove(entity, known),
        });
        differs |= for_changes(&old.unknown, &new.unknown, |name, _, new| {
            import.set_kept_component(entity, name, new.cloned());
        });
        differs |= for_changes(&before.keys, &self.keys, |key, _, new| {
            import.set_kept_key(entity, key, new.map(|&value| value.clone()));
        });
        if before.active != self.active {
            import.set_active(entity, self.active);
        }
        // Reading has reported these.
        import.take_misread();
        differs || before.active != self.active
    }
}

impl Values {
    pub fn of_resources(stage: &mut Stage, scene: &Scene, before: Option<&Self>) -> Self {
        let entries = resources::entries(stage, scene);
        Self::of(stage, entries, before)
    }

    fn of(stage: &mut Stage, entries: Vec<Entry>, before: Option<&Self>) -> Self {
        let mut values = Self::default();
        for entry in entries {
            if let Some(known) = entry.known {
                let missing = before.map_or(Missing::Any, |before| {
                    let old = before.known.iter().find(|(other, _)| *other == known);
                    old.and_then(|(_, old)| old.as_ref())
                        .map_or(Missing::None, Missing::AsIn)
                });
                let value = entry.read(&mut stage.problems, |reader, problems| {
                    (stage.import).normalize_with(missing, known, reader, problems)
                });
                values.known.push((known, value));
            } else if let Some(data) = entry.raw(&mut stage.problems) {
                stage.import.mention(&data);
                values
                    .unknown
                    .push((entry.name().into(), (data, entry.version)));
            }
            misread::report(&mut stage.import, &mut stage.notes, || entry.place());
        }
        values
    }

    /// Stages the changes from `before`.
    pub fn edit_resources(&self, import: &mut Import, before: &Self) {
        for_changes(&before.known, &self.known, |&known, old, new| match new {
            Some(Some(new)) => import.edit_resource(known, old.and_then(Option::as_ref), new),
            Some(None) => {}
            None => import.reset_resource(known),
        });
        for_changes(&before.unknown, &self.unknown, |name, _, new| {
            import.set_kept_resource(name, new.cloned());
        });
        import.take_misread();
    }
}

/// Calls `change` with the old and new value of each key that differs: first for those that are
/// gone, then for the others, both in file order. Returns whether there was one.
fn for_changes<K: Eq + Hash, V: PartialEq>(
    before: &[(K, V)],
    after: &[(K, V)],
    mut change: impl FnMut(&K, Option<&V>, Option<&V>),
) -> bool {
    if before == after {
        return false;
    }
    let remaining: HashSet<&K> = after.iter().map(|(key, _)| key).collect();
    let old: HashMap<&K, &V> = before.iter().map(|(key, old)| (key, old)).collect();
    let gone = before.iter().filter(|(key, _)| !remaining.contains(key));
    let gone = gone.map(|(key, old)| (key, Some(old), None));
    let others = after
        .iter()
        .map(|(key, new)| (key, old.get(key).copied(), Some(new)));
    let mut differs = false;
    for (key, old, new) in gone.chain(others).filter(|(_, old, new)| old != new) {
        differs = true;
        change(key, old, new);
    }
    differs
}
