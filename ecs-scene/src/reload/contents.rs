//! What a scene says, in a form in which two versions can be compared, and the edits between them.
//!
//! An entity outside the scene may have died since the load. So the old version, which has no
//! `before`, may refer to any name, and the new one may go on referring to those.

use std::cell::RefCell;
use std::hash::Hash;

use ecs_core::reflect::{Patch, Problem, Raw, Tree, UnknownValue, ValueType};
use ecs_core::scene_support::{
    Import, UnknownReferences, assign_changes, is_required, read_exact, references_of,
    set_references, take_away,
};
use ecs_core::{Cause, Entity, World};
use foldhash::{HashMap, HashSet};

use crate::load::entry::Entry;
use crate::load::loaded::GivenResources;
use crate::load::stage::{Stage, place_of_key};
use crate::load::unknown::{UnknownEdits, report_ambiguous};
use crate::parse::Scene;

/// A value with its defaults filled in and its references resolved, so that two spellings of one
/// value are equal.
#[derive(Clone)]
struct Exact {
    json: String,
    enabled: bool,
    /// The names in it that stand for dead entities.
    dead: HashSet<Box<str>>,
    references: UnknownReferences,
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        (&self.json, self.enabled) == (&other.json, other.enabled)
    }
}

/// One entity.
pub(super) struct Contents<'s> {
    active: bool,
    tags: Vec<(&'s str, ())>,
    keys: Vec<(&'s str, &'s Raw)>,
    components: SceneValues,
}

/// The components of an entity, or the resources.
#[derive(Default)]
pub(super) struct SceneValues {
    /// `None` for a value that cannot be read.
    known: Vec<(ValueType, Option<Exact>)>,
    unknown: Vec<(Box<str>, UnknownValue)>,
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
            report_ambiguous(&mut stage.import, &mut stage.notes, || {
                place_of_key(scene, node, key)
            });
        }
        let entries = stage.entries(nth);
        Self {
            active: node.active,
            tags: tags.map(|&tag| (scene.text_of(tag), ())).collect(),
            keys: keys.map(|(key, value)| (key.as_str(), value)).collect(),
            components: SceneValues::of(stage, entries, before.map(|before| &before.components)),
        }
    }

    /// Stages the changes from `before`, and returns whether there are any.
    pub fn edit(&self, import: &mut Import, entity: Entity, before: &Self) -> bool {
        let mut differs = for_changes(&before.tags, &self.tags, |&tag, _, new| {
            let (set, tag) = (
                if new.is_some() {
                    World::tag
                } else {
                    World::untag
                },
                tag.to_owned(),
            );
            import.before_hooks(move |world| _ = set(world, entity, tag));
        });
        let mut unknown = UnknownEdits::default();
        for_changes(&before.keys, &self.keys, |&key, _, new| {
            (unknown.keys).push((key.into(), new.map(|&value| (key.into(), value.clone()))));
        });
        differs |= (self.components).edit(import, Some(entity), &before.components, unknown);
        let active = self.active;
        if before.active != active {
            import.before_hooks(move |world| _ = world.set_active(entity, active));
        }
        differs || before.active != active
    }
}

impl SceneValues {
    pub fn of(stage: &mut Stage, entries: Vec<Entry>, before: Option<&Self>) -> Self {
        let mut values = Self::default();
        for entry in entries {
            if let Some(known) = entry.known {
                let old =
                    before.map(|before| before.known.iter().find(|it| it.0 == known)?.1.as_ref());
                values
                    .known
                    .push((known, Exact::read(stage, &entry, known, old)));
            } else if let Some(unknown) = stage.read_unknown(&entry) {
                values.unknown.push((unknown.name.clone(), unknown));
            }
            report_ambiguous(&mut stage.import, &mut stage.notes, || entry.place());
        }
        values
    }

    /// Gives these resources each that only the `other` version has, if other scenes give it too: as it was
    /// before this scene overrode it, or else as the other version has it.
    pub fn add_shared(
        &mut self,
        other: &Self,
        given: &GivenResources,
        is_shared: impl Fn(ValueType) -> bool,
    ) {
        for (of, value) in &other.known {
            if self.known.iter().all(|it| it.0 != *of) {
                let mut value = value.clone();
                match given.base_of(*of).zip(value.as_mut()) {
                    Some((base, value)) => value.json = base.to_string(),
                    None if is_shared(*of) => {}
                    None => continue,
                }
                self.known.push((*of, value));
            }
        }
    }

    /// Stages the changes from `before` to the components of `owner`, or without one to the resources,
    /// with the changes in `unknown`. Returns whether there are any.
    pub fn edit(
        &self,
        import: &mut Import,
        owner: Option<Entity>,
        before: &Self,
        mut unknown: UnknownEdits,
    ) -> bool {
        let (entity, mut edits) = (owner.unwrap_or(Entity::NONE), Vec::new());
        for_changes(&before.known, &self.known, |&known, old, new| {
            // A value that cannot be read fails the whole reload.
            edits.push((known, old.cloned().flatten(), new.cloned().flatten()));
        });
        // The entity that a string in unknown data names may come or go, and that is no edit of the data.
        let mut is_edited = !edits.is_empty() || !unknown.is_empty();
        for_changes(&before.unknown, &self.unknown, |name, old, new| {
            is_edited |=
                old.map(|it| (&it.data, it.version)) != new.map(|it| (&it.data, it.version));
            unknown.values.push((name.clone(), new.cloned()));
        });
        if edits.is_empty() && unknown.is_empty() {
            return false;
        }
        if owner.is_some() {
            let known = edits
                .iter()
                .filter(|edit| edit.2.is_some())
                .map(|edit| edit.0.name());
            let others = unknown
                .values
                .iter()
                .filter(|it| it.1.is_some())
                .map(|it| &*it.0);
            known
                .chain(others)
                .for_each(|name| import.use_component(name));
        }
        let mut later = |change: Box<dyn FnOnce(&mut World)>| match owner {
            Some(_) => import.before_hooks(change),
            None => import.before_systems(change),
        };
        later(Box::new(move |world| unknown.apply(world, owner)));
        // A component comes after those that it requires, so that its hook sees what the file gives them.
        edits.sort_by_key(|(of, _, after)| {
            after
                .as_ref()
                .and(of.component())
                .map(|it| it.required().len())
        });
        for (of, before, after) in edits {
            later(Box::new(move |world| match after {
                Some(after) => after.apply(world, entity, of, before),
                None => take_away(world, of, entity),
            }));
        }
        is_edited
    }
}

impl Exact {
    /// `old` is absent for the old version of a scene, and else has the value there, if any.
    fn read(
        stage: &mut Stage,
        entry: &Entry,
        of: ValueType,
        old: Option<Option<&Self>>,
    ) -> Option<Self> {
        let dead = RefCell::new(HashSet::default());
        let may_be_dead = |name: &str| {
            let may = old.is_none_or(|old| old.is_some_and(|old| old.dead.contains(name)));
            dead.borrow_mut().extend(may.then(|| name.into()));
            may
        };
        let has_dead = old.is_none_or(|old| old.is_some_and(|old| !old.dead.is_empty()));
        let value = stage.read(entry, of, has_dead.then_some(&may_be_dead))?;
        let json = value.to_json().map_err(|error| {
            let (span, path) = entry.place();
            stage
                .problems
                .push(Problem::error(span, error.to_string()).with_path(path));
        });
        Some(Self {
            json: json.ok()?,
            enabled: value.is_enabled(),
            dead: dead.take(),
            references: references_of(&value),
        })
    }

    /// Changes the fields in which it differs from `before`, and leaves the others as the game has
    /// them. Without `before`, the world gets all of it. What the game has removed stays removed.
    fn apply(self, world: &mut World, entity: Entity, of: ValueType, before: Option<Self>) {
        let read = |json: &str| {
            let mut value = read_exact(of, json)?;
            set_references(&mut value, self.references.clone());
            value.set_enabled(self.enabled);
            Some(value)
        };
        // Until the file named it, a required component stood there with its `Default`.
        let implied = || {
            let default = is_required(world, of, entity).then(|| of.schema())?;
            let json = read_exact(of, default.default()?)?.to_json().ok()?;
            Some(Self {
                json,
                enabled: true,
                ..self.clone()
            })
        };
        let Some(before) = before.or_else(implied) else {
            if let Some(value) = read(&self.json) {
                _ = value.insert(world, entity, Cause::Loaded);
            }
            return;
        };
        if before.json != self.json && of.is_in(world, entity) {
            let merged = of.to_json(world, entity).ok().flatten().and_then(|live| {
                let shape = of.shape();
                let patch = Patch::between(&before.json, &self.json, Some(&shape)).ok()?;
                read(patch.apply(&Tree::parse(&live).ok()?).ok()?.as_str())
            });
            if let Some(value) = merged {
                _ = value.assign(world, entity, Cause::Loaded);
            } else if let Some(value) = read(&self.json) {
                // The game's value has no JSON, or a type that hides its shape has had its variants mixed.
                assign_changes(value, &before.json, world, entity);
            }
        }
        if before.enabled != self.enabled {
            of.set_enabled(world, entity, self.enabled);
        }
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
