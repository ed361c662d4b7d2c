use std::sync::Arc;

use foldhash::HashMap;

use super::Entity;
use crate::shareable::{Rows, Shareable};

/// The name of the prefab that each instance was made from.
#[derive(Clone, Default)]
pub(crate) struct Origins {
    /// An entity's generation, and an index into `names`. So a death has nothing to clear.
    by_slot: Vec<(u32, u32)>,
    names: Vec<Arc<str>>,
    indices: HashMap<Arc<str>, u32>,
    /// That of the latest `set`, since spawns come in runs.
    latest: u32,
}

/// No handle has this generation.
const NONE: (u32, u32) = (0, 0);

impl Origins {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&Arc<str>> {
        let &(generation, index) = self.by_slot.get(entity.index())?;
        (generation == entity.generation.get()).then(|| &self.names[index as usize])
    }

    #[inline]
    fn set_origin(&mut self, entity: Entity, name: &Arc<str>) {
        if !self
            .names
            .get(self.latest as usize)
            .is_some_and(|it| Arc::ptr_eq(it, name))
        {
            self.select(name);
        }
        let entry = (entity.generation.get(), self.latest);
        match self.by_slot.get_mut(entity.index()) {
            Some(slot) => *slot = entry,
            None => {
                // Ahead, so that a run of spawns in new slots seldom comes here.
                self.by_slot.resize(entity.index() + 64, NONE);
                self.by_slot[entity.index()] = entry;
            }
        }
    }

    fn select(&mut self, name: &Arc<str>) {
        let next = self.names.len() as u32;
        self.latest = self.indices.get(name).copied().unwrap_or(next);
        match self.names.get_mut(self.latest as usize) {
            Some(known) if Arc::ptr_eq(known, name) => {}
            Some(known) => *known = name.clone(),
            None => {
                self.names.push(name.clone());
                self.indices.insert(name.clone(), next);
            }
        }
    }
}

impl Shareable<Origins> {
    #[inline]
    pub(crate) fn set(&mut self, entity: Entity, name: &Arc<str>) {
        self.for_row(entity.index()).set_origin(entity, name);
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        if self.get(entity).is_some() {
            self.for_row(entity.index()).by_slot[entity.index()] = NONE;
        }
    }
}

impl Rows for Origins {
    type Row = Option<(u32, Arc<str>)>;

    fn row_count(&self) -> usize {
        self.by_slot.len()
    }

    fn row(&self, index: usize) -> Self::Row {
        let (generation, name) = self.by_slot[index];
        (self.by_slot[index] != NONE).then(|| (generation, self.names[name as usize].clone()))
    }

    fn set_row(&mut self, index: usize, row: Self::Row) {
        let entry = row.map_or(NONE, |(generation, name)| {
            self.select(&name);
            (generation, self.latest)
        });
        self.by_slot.set_row(index, entry);
    }

    fn truncate(&mut self, len: usize) {
        self.by_slot.truncate(len);
    }
}
