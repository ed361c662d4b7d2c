//! Handles and names for entities that queued work will place.
//!
//! A system shares the world with others, so it cannot reserve anything there. The handles of its
//! spawns are predicted here, and reserved when it ends. A callback has the world to itself, and
//! reserves each one at once.

use foldhash::{HashMap, HashSet};

use crate::entity::Entity;
use crate::world::{World, WorldError};

/// What has been promised to queued work, and is not yet reserved in the world.
#[derive(Default)]
pub(crate) struct Reservations {
    handles: usize,
    /// Absent until a name is involved.
    names: Option<Box<NameChanges>>,
}

#[derive(Default)]
struct NameChanges {
    /// The names of predicted entities, in order, and the last of those to get each name.
    claims: Vec<(Entity, Box<str>)>,
    owners: HashMap<Box<str>, Entity>,
    /// Entities whose removal is queued, and whose names are therefore free.
    leaving: HashSet<Entity>,
}

impl Reservations {
    #[inline]
    pub(crate) fn handle(&mut self, world: &World) -> Entity {
        self.handles += 1;
        world.storage.slots.upcoming(self.handles - 1)
    }

    pub(super) fn named_handle(&mut self, world: &World, name: &str) -> Result<Entity, WorldError> {
        let names = self.names.get_or_insert_default();
        let owner = names.owners.get(name).copied();
        let owner = owner.or_else(|| world.names.last_claimant(name));
        if owner.is_some_and(|owner| !names.leaving.contains(&owner)) {
            let name = name.to_owned();
            return Err(WorldError::NameTaken { name });
        }
        let entity = self.handle(world);
        let names = self.names.get_or_insert_default();
        names.claims.push((entity, name.into()));
        names.owners.insert(name.into(), entity);
        Ok(entity)
    }

    #[inline]
    pub(super) fn release_name(&mut self, world: &World, entity: Entity) {
        if world.names.has(entity) || self.names.as_ref().is_some_and(|it| !it.claims.is_empty()) {
            self.names.get_or_insert_default().leaving.insert(entity);
        }
    }

    /// Reserves it all. Nothing else may have been reserved since the first prediction.
    #[inline]
    pub(super) fn apply(&mut self, world: &mut World) {
        for _ in 0..std::mem::take(&mut self.handles) {
            world.reserved.push(world.storage.slots.reserve());
        }
        if let Some(names) = &mut self.names {
            names.apply(world);
        }
    }
}

impl NameChanges {
    fn apply(&mut self, world: &mut World) {
        for &entity in &self.leaving {
            if world.exists(entity) {
                world.release_name(entity);
            }
        }
        for (entity, name) in self.claims.drain(..) {
            let claimed = world.names.claim(entity, &name);
            claimed.expect("the name was free when it was promised");
            if self.leaving.contains(&entity) {
                world.release_name(entity);
            }
        }
        self.owners.clear();
        self.leaving.clear();
    }
}
