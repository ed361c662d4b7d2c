//! Entities that have been streamed out, and are neither alive nor dead.
//!
//! An absent entity keeps its slot, as a reserved one does, with its name and its links in the hierarchy.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{EntityBatch, World};
use crate::dispatch::{Cause, EntityDestroyed, EntityRemoved};
use crate::entity::Entity;
use crate::shareable::Rows;

/// What a world remembers of a part until it returns.
#[derive(Default)]
pub struct AwaitedPart {
    /// Its entities, some of which may have died.
    pub members: Vec<Entity>,
    /// The entities outside it that it refers to.
    pub targets: Vec<Entity>,
}

#[derive(Clone, Default)]
pub(crate) struct Absent {
    /// Each with its own flag of activity.
    pub(crate) entities: HashMap<Entity, bool>,
    pub(crate) parts: BTreeMap<Arc<str>, Arc<AwaitedPart>>,
    /// How many parts have been streamed out, which tells two with the same contents apart.
    pub(crate) streamed: u32,
}

/// It changes seldom, so it has no rows and is copied whole.
impl Rows for Absent {
    type Row = ();

    fn row_count(&self) -> usize {
        0
    }

    fn row(&self, _: usize) {}

    fn set_row(&mut self, _: usize, (): ()) {}

    fn truncate(&mut self, _: usize) {}
}

impl World {
    /// Whether the entity has been streamed out, and has neither returned nor died.
    ///
    /// It is not alive, so it has no components and matches no query. But it keeps its name and its place in
    /// the hierarchy, references to it stay, and [`remove_entity`](Self::remove_entity) destroys it.
    #[inline]
    pub fn is_absent(&self, entity: Entity) -> bool {
        !self.absent.entities.is_empty() && self.absent.entities.contains_key(&entity)
    }

    /// Whether the entity is alive or absent.
    #[inline]
    pub(crate) fn is_member(&self, entity: Entity) -> bool {
        self.is_alive(entity) || self.is_absent(entity)
    }

    /// The names of the parts that have an absent entity, sorted. Their files are the ones that this game,
    /// and a save of it, still needs.
    pub fn awaited_parts(&self) -> Vec<String> {
        let parts = self.absent.parts.iter();
        let awaited = parts.filter(|(_, part)| part.members.iter().any(|&it| self.is_absent(it)));
        awaited.map(|(name, _)| name.to_string()).collect()
    }

    /// The absent entities, in creation order.
    pub(crate) fn absent_entities(&self) -> Vec<Entity> {
        let mut entities = Vec::from_iter(self.absent.entities.keys().copied());
        self.storage.slots.sort(&mut entities);
        entities
    }

    /// Makes the entities of `part` absent, children first and with the hooks and events of a destroy. Their other live
    /// descendants, which are transient, die.
    pub(crate) fn stream_out_now(&mut self, name: &str, roots: &[Entity], part: AwaitedPart) {
        let (members, cause) = (
            HashSet::from_iter(part.members.iter().copied()),
            Cause::Unloaded,
        );
        self.absent.parts.insert(name.into(), part.into());
        self.absent.streamed = self.absent.streamed.wrapping_add(1);
        for &root in roots {
            for entity in Vec::from_iter(self.hierarchy.children_first(root)) {
                if members.contains(&entity) {
                    self.detach_components(entity, cause);
                    self.deliver(EntityDestroyed { entity, cause });
                    self.evict(entity);
                    self.deliver(EntityRemoved { entity, cause });
                } else if self.is_alive(entity) {
                    for child in Vec::from_iter(self.children(entity)) {
                        self.relink(
                            child,
                            self.parent(entity),
                            self.parent(entity).map(|_| entity),
                        );
                    }
                    self.destroy_one(entity, cause);
                }
            }
        }
        if self.bus.has_entity_listeners() {
            // The hooks will make those again.
            self.bus.unsubscribe_among(&members, &mut self.panic);
        }
    }

    /// Makes absent an entity whose components are detached, or were never attached.
    pub(crate) fn evict(&mut self, entity: Entity) {
        let (is_active, serial) = (self.is_active(entity), self.serials.of_entity(entity));
        self.absent.entities.insert(entity, is_active);
        self.set_hidden(entity, false);
        self.forget_contents(entity);
        if self.origins.get(entity).is_some() {
            self.origins.remove(entity);
        }
        self.serials.end((entity, None));
        match self.watches.tombstone_mut(entity, serial) {
            Some(values) => self
                .storage
                .evict(entity, |store, at| values.push(store.take_row(at))),
            None => self
                .storage
                .evict(entity, |store, at| store.drop_row(at, &mut self.panic)),
        }
    }

    /// Like [`place_batch`](Self::place_batch), for the absent `entities` of a part. They keep their places in creation
    /// order, and `on_dead` acts for what has died meanwhile.
    pub(crate) fn receive_part(
        &mut self,
        name: &str,
        batch: &mut EntityBatch,
        entities: &[Entity],
    ) -> Option<bool> {
        let orders = Vec::from_iter(
            entities
                .iter()
                .map(|&it| (it.index() as u32, self.storage.slots.order(it))),
        );
        let is_observed = self.place_batch(batch, entities, &|it| it, None)?;
        self.storage.slots.set_orders(orders.into_iter());
        entities
            .iter()
            .for_each(|entity| _ = self.absent.entities.remove(entity));
        entities
            .iter()
            .for_each(|&entity| self.inherit_inactivity(entity));
        if let Some(part) = self.absent.parts.remove(name) {
            let dead = part
                .members
                .iter()
                .chain(&part.targets)
                .filter(|&&it| !self.is_member(it));
            let dead = Vec::from_iter(dead.map(|&it| (it, Cause::Destroyed)));
            self.dead_targets.extend(dead);
        }
        Some(is_observed)
    }
}
