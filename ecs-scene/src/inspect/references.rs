//! References between entities, which must outlast a destroy and its undo.
//!
//! A handle that has died stays dead, so an entity comes back with a new one. What held the old one
//! is then given the new.

use std::iter::successors;

use ecs_core::reflect::{entity_in_slot, slot_count};
use ecs_core::{Entity, World};
use foldhash::{HashMap, HashSet};

use super::SLICE;
use super::target::Target;

/// Walking a value can take as long as looking at this many entities.
const COST_OF_A_VALUE: usize = 8;

/// For each entity that was destroyed and brought back, the handle that it then got.
#[derive(Default)]
pub(super) struct Successors(HashMap<Entity, Entity>);

impl Successors {
    pub fn record(&mut self, old: impl Iterator<Item = Entity>, new: &[Entity]) {
        self.0.extend(old.zip(new.iter().copied()));
        // After a rollback a handle can be issued again, which must not close a circle.
        new.iter().for_each(|entity| _ = self.0.remove(entity));
    }

    /// [`latest`](Self::latest) as a table, which can be asked while the world changes.
    pub fn table(&self, world: &World) -> impl Fn(Entity) -> Entity + use<> {
        let table: HashMap<_, _> = self
            .0
            .keys()
            .map(|&old| (old, self.latest(world, old)))
            .collect();
        move |entity| table.get(&entity).copied().unwrap_or(entity)
    }

    /// A handle that a rollback has brought back to life stands for itself.
    pub fn latest(&self, world: &World, entity: Entity) -> Entity {
        let next = |old: &Entity| self.0.get(old).copied().filter(|_| !world.is_alive(*old));
        successors(Some(entity), next).last().unwrap_or(entity)
    }
}

/// A search, a slice in each poll, for the values that refer to any of some entities, or to one that may die with them.
pub(super) struct ReferrerScan {
    subjects: HashSet<Entity>,
    next_slot: usize,
    /// By the entity that they refer to.
    referrers: HashMap<Entity, Vec<Target>>,
}

impl ReferrerScan {
    pub fn new(subjects: HashSet<Entity>) -> Self {
        Self {
            subjects,
            next_slot: 0,
            referrers: HashMap::default(),
        }
    }

    /// Does one slice.
    pub fn advance(&mut self, world: &mut World) -> Option<Vec<Target>> {
        if self.subjects.is_empty() {
            return Some(Vec::new());
        }
        let mut cost = 0;
        while self.next_slot < slot_count(world) {
            if cost >= 2 * SLICE {
                return None;
            }
            cost += 1;
            if let Some((_, entity)) = entity_in_slot(world, self.next_slot) {
                for target in Target::components(world, entity) {
                    cost += COST_OF_A_VALUE;
                    self.examine(world, target);
                }
            }
            self.next_slot += 1;
        }
        Target::resources()
            .into_iter()
            .for_each(|resource| self.examine(world, resource));
        let (mut pending, mut found, mut seen) = (
            Vec::from_iter(self.subjects.iter().copied()),
            Vec::new(),
            HashSet::default(),
        );
        while let Some(entity) = pending.pop() {
            let referrers = self.referrers.remove(&entity).unwrap_or_default();
            let owners = referrers.iter().map(|it| it.entity);
            pending.extend(
                owners
                    .chain(world.children(entity))
                    .filter(|&it| self.subjects.insert(it)),
            );
            found.extend(
                referrers
                    .into_iter()
                    .filter(|it| seen.insert((it.of, it.entity))),
            );
        }
        Some(found)
    }

    fn examine(&mut self, world: &mut World, target: Target) {
        (target.of).for_each_entity(world, target.entity, |it| {
            if it != Entity::NONE {
                self.referrers.entry(it).or_default().push(target)
            }
        });
    }
}
