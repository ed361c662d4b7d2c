//! The entities that a rollback takes, brings or changes in more than their values.

use foldhash::HashSet;

use super::copy::WorldCopy;
use crate::entity::{Entity, Location};
use crate::query::Filter;
use crate::shareable::Rows;
use crate::storage::{ComponentType, with_sparse_types};
use crate::world::{SerialKey, World};

/// All that events can tell of an entity.
#[derive(PartialEq)]
pub(super) struct Facts {
    pub(super) is_active: bool,
    is_active_in_hierarchy: bool,
    pub(super) types: Vec<ComponentType>,
    pub(super) tags: Vec<String>,
    pub(super) parent: Option<Entity>,
    pub(super) disabled: Vec<ComponentType>,
}

impl Facts {
    fn now(world: &World, entity: Entity) -> Self {
        let table = &world.storage.tables[world.storage.slots.location(entity).table()];
        Self {
            is_active: table.is_active() || world.hierarchy.is_hidden(entity),
            is_active_in_hierarchy: table.is_active(),
            types: world.storage.types_of(entity).into_owned(),
            tags: world.tags.of(entity).map(str::to_owned).collect(),
            parent: world.hierarchy.parent(entity),
            disabled: world.disabled.row(entity.index()),
        }
    }

    fn then(copy: &WorldCopy, entity: Entity, location: Location) -> Self {
        let table = &copy.storage.tables[location.table()];
        let (parent, is_hidden) = copy.hierarchy.place_of(entity);
        let (_, tags) = copy.tags.get(entity.index()).unwrap_or_default();
        Self {
            is_active: table.is_active || is_hidden,
            is_active_in_hierarchy: table.is_active,
            types: with_sparse_types(&table.types, copy.storage.sparse_types(entity)).into_owned(),
            tags: tags.iter().map(|tag| tag.to_string()).collect(),
            parent,
            disabled: copy.disabled.get(entity.index()).unwrap_or_default(),
        }
    }

    pub(super) fn matches(&self, filter: &Filter) -> bool {
        filter.would_match(self.is_active_in_hierarchy, &self.types, &self.tags)
    }
}

/// An entity that goes, comes or changes in more than its values.
pub(super) struct EntityChange {
    pub(super) entity: Entity,
    pub(super) before: Option<Facts>,
    pub(super) after: Option<Facts>,
    /// The types that it has on both sides and keeps, since they have not been attached anew.
    pub(super) staying: Vec<ComponentType>,
}

impl EntityChange {
    fn new(entity: Entity, before: Option<Facts>, after: Option<Facts>) -> Self {
        Self {
            entity,
            before,
            after,
            staying: Vec::new(),
        }
    }

    pub(super) fn coming(&self) -> impl Iterator<Item = ComponentType> {
        self.after
            .iter()
            .flat_map(|it| without(&it.types, &self.staying))
            .copied()
    }
}

/// Those of `items` that `others` lacks.
pub(super) fn without<'a, T: PartialEq>(
    items: &'a [T],
    others: &'a [T],
) -> impl Iterator<Item = &'a T> {
    items.iter().filter(|item| !others.contains(item))
}

fn has_hooks(types: &[ComponentType]) -> bool {
    types.iter().any(|one| one.info().hooks.is_some())
}

impl World {
    /// The entities and the components that are not the ones that the copy has in their place.
    fn renewed_since(&self, copy: &WorldCopy) -> HashSet<SerialKey> {
        let mut renewed = HashSet::default();
        for slot in self.serials.numbers.differences(&copy.serials) {
            let now = self.serials.numbers.row(slot);
            let then = copy.serials.get(slot).unwrap_or_default();
            renewed.extend(
                without(&now, &then)
                    .chain(without(&then, &now))
                    .map(|it| it.0),
            );
        }
        renewed
    }

    /// The slots in which a hook, a listener or an index may have something to hear of. Some come twice.
    fn slots_in_doubt(&self, copy: &WorldCopy) -> Vec<usize> {
        let (now, then) = (&self.storage, &copy.storage);
        if self.is_observed() || !now.references.is_empty() {
            return [
                now.differences(then),
                self.tags.differences(&copy.tags),
                self.hierarchy.differences(&copy.hierarchy),
                self.disabled.differences(&copy.disabled),
            ]
            .concat();
        }
        if !now.tables.all().iter().any(|it| it.has_hooks)
            && !then.tables.iter().any(|it| has_hooks(&it.types))
        {
            return Vec::new();
        }
        let mut slots = now.differences(then);
        slots.retain(|&slot| {
            now.slots
                .occupant(slot)
                .is_some_and(|it| has_hooks(&now.types_of(it)))
                || then.slots.occupant(slot).is_some_and(|(entity, at)| {
                    has_hooks(&with_sparse_types(
                        &then.tables[at.table()].types,
                        then.sparse_types(entity),
                    ))
                })
        });
        slots
    }

    /// What anybody may want to hear of: what goes, and then the rest, each in creation order.
    pub(super) fn changes_to(
        &self,
        copy: &WorldCopy,
        unchanged: &[(Entity, ComponentType)],
    ) -> Vec<EntityChange> {
        let mut renewed = self.renewed_since(copy);
        for &(entity, one) in unchanged {
            renewed.remove(&(entity, Some(one)));
        }
        let mut slots = self.slots_in_doubt(copy);
        slots.extend(renewed.iter().map(|key| key.0.index()));
        slots.sort_unstable();
        slots.dedup();
        let (mut going, mut rest) = (Vec::new(), Vec::new());
        for slot in slots {
            let now = self
                .storage
                .slots
                .occupant(slot)
                .map(|it| (it, Facts::now(self, it)));
            let then = copy
                .storage
                .slots
                .occupant(slot)
                .map(|(it, at)| (it, Facts::then(copy, it, at)));
            match (now, then) {
                (Some((entity, before)), Some((other, after)))
                    if entity == other && !renewed.contains(&(entity, None)) =>
                {
                    let stays = |one: &ComponentType| {
                        after.types.contains(one) && !renewed.contains(&(entity, Some(*one)))
                    };
                    let staying = Vec::from_iter(before.types.iter().copied().filter(stays));
                    if before != after || staying != after.types {
                        rest.push(EntityChange {
                            staying,
                            ..EntityChange::new(entity, Some(before), Some(after))
                        });
                    }
                }
                (now, then) => {
                    going.extend(now.map(|(it, before)| EntityChange::new(it, Some(before), None)));
                    rest.extend(then.map(|(it, after)| EntityChange::new(it, None, Some(after))));
                }
            }
        }
        going.sort_by_key(|it| self.storage.slots.order(it.entity));
        rest.sort_by_cached_key(|it| copy.storage.slots.order(it.entity));
        going.append(&mut rest);
        going
    }
}
