//! Changes that an import makes to entities that the world has, for reloading an edited file.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::import::Import;
use super::keys::{Lenient, Missing};
use super::metadata::Metadata;
use super::patch::Decoded;
use super::unknown::UnknownComponent;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{Problem, Raw, Reader, merge};
use crate::storage::ComponentType;
use crate::world::World;

/// A component's value with its defaults filled in and its references resolved, so that two
/// spellings of one value are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Normalized {
    text: String,
    disabled: bool,
    /// The names in it that stand for dead entities.
    pub(super) missing: HashSet<Box<str>>,
}

impl Normalized {
    pub(super) fn whole(&self, component: ComponentType, world: &World) -> Option<Decoded> {
        Decoded::reread(world, component, &self.text)
    }

    /// The exact text `live`, with the changes from `before` to this.
    pub(super) fn merged(
        &self,
        before: &Self,
        live: &str,
        component: ComponentType,
        world: &World,
    ) -> Option<Decoded> {
        let merged = Decoded::reread(world, component, &merge(&before.text, &self.text, live));
        // A merge can mix two variants of an enum; the edit then wins whole.
        merged.or_else(|| self.whole(component, world))
    }
}

/// New items by name. `None` drops the old one.
type Changes<T> = Vec<(Box<str>, Option<T>)>;

/// The changes to one entity's unknown data.
pub(super) struct KeptEdits {
    entity: Entity,
    keys: Changes<(Box<str>, Raw)>,
    components: Changes<UnknownComponent>,
}

impl KeptEdits {
    pub(super) fn apply(self, world: &mut World) {
        if world.is_alive(self.entity) {
            let unknown = world.unknown_mut(self.entity);
            set_by_name(&mut unknown.keys, self.keys, |kept| &kept.0);
            set_by_name(&mut unknown.components, self.components, |kept| &kept.name);
        }
    }
}

/// Each change waits for [`commit`](Import::commit), and is dropped if its entity is dead by then.
impl Import<'_> {
    pub(super) fn later(&mut self, entity: Entity, change: impl FnOnce(&mut World) + 'static) {
        self.edits.push(Box::new(move |world| {
            if world.is_alive(entity) {
                change(world);
            }
        }));
    }

    /// Makes `key` stand for an entity that the world has, or once had.
    pub fn bind(&mut self, key: &str, entity: Entity) {
        self.keys.bind(key, entity);
    }

    /// Reads a value as [`component`](Self::component) does, but only to compare it or to
    /// [`edit`](Self::edit) with it.
    pub fn normalize(
        &mut self,
        component: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<Normalized> {
        self.read_normalized(Missing::None, component, reader, problems)
    }

    pub(super) fn read_normalized(
        &self,
        missing: Missing<'_>,
        component: ComponentType,
        reader: &mut Reader<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<Normalized> {
        let start = reader.offset();
        let resolver = Lenient {
            inner: self.resolver(),
            missing,
            used: RefCell::default(),
        };
        let decoded = Decoded::read(component, reader, &resolver, problems)?;
        let disabled = !decoded.state.enabled;
        let text = decoded
            .text()
            .map_err(|error| problems.push(Problem::error(start..start, error.to_string())));
        Some(Normalized {
            text: text.ok()?,
            disabled,
            missing: resolver.used.take(),
        })
    }

    /// Changes the fields in which `after` differs from `before`, and leaves the others as the game
    /// has them. Without `before`, or if the entity lacks the component, it gets all of `after`.
    pub fn edit(
        &mut self,
        entity: Entity,
        component: ComponentType,
        before: Option<&Normalized>,
        after: &Normalized,
    ) {
        if before == Some(after) {
            return;
        }
        self.use_type(component);
        let (before, after) = (before.cloned(), after.clone());
        self.later(entity, move |world| {
            let Some(before) = before.filter(|_| world.has_type(entity, component)) else {
                if let Some(mut value) = after.whole(component, world) {
                    value.state.enabled = !after.disabled;
                    value.add(world, entity, Cause::Loaded);
                }
                return;
            };
            if before.text != after.text {
                let live = world.exact_text(entity, component).unwrap_or_default();
                if let Some(value) = after.merged(&before, &live, component, world) {
                    value.apply(world, entity, &live, Cause::Loaded);
                }
            }
            if before.disabled != after.disabled {
                world.set_enabled_now(entity, component, !after.disabled);
            }
        });
    }

    /// Removes a component.
    pub fn remove(&mut self, entity: Entity, component: ComponentType) {
        self.later(entity, move |world| {
            _ = world.remove_type_now(entity, component)
        });
    }

    /// Adds or removes a tag.
    pub fn set_tag(&mut self, entity: Entity, tag: &str, present: bool) {
        let tag = tag.to_owned();
        self.later(entity, move |world| {
            _ = world.set_tag_now(entity, &tag, present)
        });
    }

    /// Activates or deactivates an entity.
    pub fn set_active(&mut self, entity: Entity, active: bool) {
        self.later(entity, move |world| {
            _ = world.set_active_now(entity, active)
        });
    }

    /// Changes or drops what [`keep_key`](Self::keep_key) kept.
    pub fn set_kept_key(&mut self, entity: Entity, key: &str, value: Option<Raw>) {
        value
            .iter()
            .for_each(|value| self.resolver().mention_all(value));
        let kept = value.map(|value| (key.into(), value));
        self.kept_edits_of(entity).keys.push((key.into(), kept));
    }

    /// Changes or drops what [`keep_component`](Self::keep_component) kept.
    pub fn set_kept_component(
        &mut self,
        entity: Entity,
        name: &str,
        data: Option<(Raw, Option<u32>)>,
    ) {
        let kept = data.map(|(data, version)| {
            self.use_name(name);
            self.resolver().mention_all(&data);
            UnknownComponent {
                name: name.into(),
                data,
                version,
            }
        });
        (self.kept_edits_of(entity).components).push((name.into(), kept));
    }

    fn kept_edits_of(&mut self, entity: Entity) -> &mut KeptEdits {
        let all = &mut self.kept_edits;
        if all.last().is_none_or(|last| last.entity != entity) {
            all.push(KeptEdits {
                entity,
                keys: Vec::new(),
                components: Vec::new(),
            });
        }
        all.last_mut().expect("one has been pushed")
    }

    /// Destroys an entity that the file no longer has.
    pub fn unload(&mut self, entity: Entity) {
        self.later(entity, move |world| {
            _ = world.destroy_now(entity, Cause::Unloaded)
        });
    }

    /// Makes the metadata of this import take the place of `old`.
    pub fn replace_metadata(&mut self, old: &Metadata) {
        self.old_metadata = Some(old.clone());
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
