//! Destroying an entity so that it can be brought back.

use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::copy::ComponentText;
use crate::dispatch::EntityDestroyed;
use crate::entity::Entity;
use crate::reflect::transient::Transient;
use crate::world::{EntityBatch, World, WorldError};

impl World {
    /// Destroys an entity, and returns it in a batch with its descendants and with all that hooks and
    /// `on_dead` fields destroyed with them. [`insert_batch`](Self::insert_batch) brings them back.
    ///
    /// The batch has what a save would, since what `on_detach` has released must not come back. So
    /// skipped fields start afresh, and transient components are [left out](EntityBatch::left_out).
    ///
    /// # Errors
    ///
    /// If the entity is dead, or a descendant is [absent](Self::is_absent).
    pub fn take_entity(&mut self, entity: Entity) -> Result<EntityBatch, WorldError> {
        if !self.is_alive(entity) {
            return Err(WorldError::DeadEntity { entity });
        }
        if let Some(entity) = self.descendants(entity).find(|&it| self.is_absent(it)) {
            return Err(WorldError::AbsentDescendant { entity });
        }
        let mut taking = Taking::default();
        (taking.batch.world, taking.batch.is_taken) = (Some(self.id), true);
        taking.add_family(self, entity);
        let taking = Arc::new(Mutex::new(taking));
        let shared = Arc::clone(&taking);
        self.before_destroy = Some(Box::new(move |world, other| {
            let mut taking = shared.lock().unwrap_or_else(PoisonError::into_inner);
            match world.has::<Transient>(other) {
                _ if other == entity => {}
                true => _ = taking.batch.omitted.insert(other),
                false => taking.add_family(world, other),
            }
        }));
        // A destroy that nobody observes takes a shorter path, which tells nothing.
        let listener = self.on(|_: &EntityDestroyed, _| {});
        // A hook's panic waits for the flush in `off`, so that both end in any case.
        self.catching(|world| _ = world.remove_entity(entity));
        self.before_destroy = None;
        self.off(listener);
        let mut taking = taking.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(take(&mut taking.batch))
    }
}

/// A call of [`World::take_entity`] in progress.
#[derive(Default)]
struct Taking {
    batch: EntityBatch,
    /// The entities that refer to a dying one, as they were before `on_dead` changed them. They may
    /// die next.
    referrers: HashMap<Entity, Vec<ComponentText>>,
}

impl Taking {
    fn add_family(&mut self, world: &mut World, root: Entity) {
        let indexed = Vec::from_iter(world.storage.references.iter().map(|it| it.component));
        for entity in world.families(&[root], &mut self.batch) {
            let texts = self.referrers.remove(&entity);
            let texts = texts.unwrap_or_else(|| ComponentText::all(world, entity));
            world.copy_row(entity, Some(texts), &mut self.batch);
            for &component in &indexed {
                world.storage.catch_up_references(component);
                for referrer in world.storage.referrers(component, entity, None) {
                    (self.referrers.entry(referrer))
                        .or_insert_with(|| ComponentText::all(world, referrer));
                }
            }
        }
    }
}
