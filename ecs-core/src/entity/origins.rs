use std::sync::Arc;

use foldhash::HashMap;

use super::Entity;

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
    pub(crate) fn set(&mut self, entity: Entity, name: &Arc<str>) {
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

    pub(crate) fn remove(&mut self, entity: Entity) {
        if self.get(entity).is_some() {
            self.by_slot[entity.index()] = NONE;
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
