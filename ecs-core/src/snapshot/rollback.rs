//! Going back or forward to a copy, with hooks and events for the difference.
//!
//! 1. The values that differ are cloned. A panic here has changed nothing.
//! 2. What goes is detached, while all is still in place.
//! 3. The copy is put back.
//! 4. What comes is attached.
//! 5. The copy is put back once more, which undoes what the callbacks wrote, and its listeners too.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::changes::{EntityChange, without};
use super::copy::WorldCopy;
use crate::dispatch::{
    Cause, ComponentRemoved, EntityActivated, EntityDeactivated, EntityDestroyed, EntityRemoved,
    TagAdded, TagRemoved,
};
use crate::entity::{Entity, EntityMapper};
use crate::panic::PendingPanic;

use crate::storage::{ComponentType, STORED};
use crate::world::World;

const CAUSE: Cause = Cause::RolledBack;

impl World {
    /// `restore_resources` puts back the resources. It is called again if callbacks have run.
    pub(super) fn roll_back(
        &mut self,
        copy: &WorldCopy,
        restore_resources: &mut dyn FnMut(&mut World),
    ) {
        let values = self.storage.prepare_rollback(&copy.storage);
        #[cfg(feature = "net")]
        self.timeline.roll_back(
            &self.storage.slots,
            &copy.storage.slots,
            copy.moment.clone(),
        );
        // A value that the last rollback attached, and that would only be given the same again, keeps what it has acquired.
        let mut attached = std::mem::take(&mut self.serials.revived);
        attached.retain(|&(entity, one)| {
            self.storage
                .find(entity, one)
                .is_some_and(|at| values.leaves(entity, one, at))
        });
        let changes = self.changes_to(copy, &attached);
        changes
            .iter()
            .for_each(|change| self.before_rollback(change));
        self.drop_queue();
        self.keep_last_values(&changes);
        self.apply_copy(copy, values);
        self.catching(&mut *restore_resources);
        if !changes.is_empty() {
            self.bus.expect_returning(&copy.listeners);

            let first = attached.len();
            for change in &changes {
                let coming = change.coming().filter(|it| it.info().hooks.is_some());
                attached.extend(coming.map(|component| (change.entity, component)));
            }
            let held = self.held_entities(&attached[first..]);
            changes
                .iter()
                .for_each(|change| self.after_rollback(change));
            let unmade = self.unmade_entities(&attached[first..], held);
            self.drop_queue();
            self.catching(|world| world.undo_callbacks(copy, &attached, &unmade));
            self.catching(restore_resources);
        }
        attached.retain(|it| it.1.info().may_have_skipped);
        attached
            .iter()
            .for_each(|&(entity, one)| self.serials.begin((entity, Some(one))));
        self.serials.revived = attached;
        self.bus.restore(&copy.listeners, &mut self.panic);
        self.flush();
    }

    fn before_rollback(&mut self, change: &EntityChange) {
        let (entity, cause) = (change.entity, CAUSE);
        let EntityChange { before, after, .. } = change;
        match (before, after) {
            (Some(before), Some(after)) => {
                self.notify_filters(entity, false, &|filter, _, _| {
                    (before.matches(filter) && !after.matches(filter)).then_some(false)
                });
                without(&before.types, &change.staying)
                    .for_each(|&one| self.detach(entity, one, cause));
            }
            (Some(_), None) => {
                self.detach_all(entity, cause);
                self.deliver(EntityDestroyed { entity, cause });
                (self.storage.references.iter_mut()).for_each(|index| index.add_dangling(entity));
            }
            (None, _) => {}
        }
    }

    /// Gives watches the values of the entities that go. No row may move, so values are cloned. One
    /// that cannot be is in no copy, so its whole column is about to go, and it is taken.
    fn keep_last_values(&mut self, changes: &[EntityChange]) {
        let mut going = Vec::new();
        for EntityChange { entity, before, .. } in changes.iter().filter(|it| it.after.is_none()) {
            let is_watched = self
                .watches
                .tombstone_mut(*entity, self.serials.of_entity(*entity))
                .is_some();
            let types = before
                .iter()
                .filter(|_| is_watched)
                .flat_map(|it| &it.types);
            going.extend(types.map(|&one| (self.storage.location(*entity, one), *entity, one)));
        }
        going.sort_by_key(|(location, ..)| std::cmp::Reverse(location.row));
        let mut kept = BTreeMap::<Entity, Vec<_>>::new();
        for (location, entity, component) in going {
            let store = self.storage.stores[component.index()]
                .as_deref_mut()
                .expect(STORED);
            self.panic.keep_first(PendingPanic::catch(|| {
                let cloned = store
                    .as_cloneable()
                    .map(|store| store.clone_value(location));
                let value = cloned.unwrap_or_else(|| store.take_row(location));
                kept.entry(entity).or_default().push(value);
            }));
        }
        for (entity, values) in kept {
            if let Some(tombstone) = self
                .watches
                .tombstone_mut(entity, self.serials.of_entity(entity))
            {
                tombstone.extend(values);
            }
        }
    }

    fn after_rollback(&mut self, change: &EntityChange) {
        let (entity, cause) = (change.entity, CAUSE);
        let EntityChange { before, after, .. } = change;
        let Some(after) = after else {
            return self.deliver(EntityRemoved { entity, cause });
        };

        let Some(before) = before else {
            return self.notify_spawn(entity, &after.types, cause, false);
        };
        for &component in without(&before.types, &change.staying) {
            self.deliver(ComponentRemoved { entity, component });
        }
        for tag in without(&before.tags, &after.tags).cloned() {
            self.deliver(TagRemoved { entity, tag });
        }
        for tag in without(&after.tags, &before.tags).cloned() {
            self.deliver(TagAdded { entity, tag });
        }
        self.notify_parent(entity, before.parent);
        match (before.is_active, after.is_active) {
            (false, true) => self.deliver(EntityActivated { entity }),
            (true, false) => self.deliver(EntityDeactivated { entity }),
            _ => {}
        }
        for component in &change.staying {
            let enabled = !after.disabled.contains(component);
            if enabled == before.disabled.contains(component) {
                self.notify_enabled(entity, *component, enabled);
            }
        }
        change
            .coming()
            .for_each(|component| self.attach(entity, component, cause));
        self.notify_filters(entity, false, &|filter, _, _| {
            (!before.matches(filter) && after.matches(filter)).then_some(true)
        });
    }

    /// The entities in each of these values, if it has skipped fields.
    fn held_entities(&mut self, values: &[(Entity, ComponentType)]) -> Vec<Vec<Entity>> {
        let mut all = vec![Vec::new(); values.len()];
        for (&(entity, component), held) in values
            .iter()
            .zip(&mut all)
            .filter(|it| it.0.1.info().may_have_skipped)
        {
            self.catching(|world| {
                component
                    .value_type()
                    .for_each_entity(world, entity, |it| held.push(it))
            });
        }
        all
    }

    /// For each entity that a hook has queued and put in its value, the one that it has replaced of those `held`
    /// before. The spawn is dropped, so its handle will be a stranger's.
    fn unmade_entities(
        &mut self,
        values: &[(Entity, ComponentType)],
        held: Vec<Vec<Entity>>,
    ) -> HashMap<Entity, Entity> {
        let mut unmade = HashMap::default();
        for (before, after) in held
            .into_iter()
            .zip(self.held_entities(values))
            .filter(|it| it.0 != it.1)
        {
            let queued = after
                .iter()
                .copied()
                .filter(|&it| self.storage.slots.is_reserved(it) && !self.is_absent(it));
            let kept = HashSet::from_iter(after.iter().copied());
            let replaced = before.into_iter().filter(|it| !kept.contains(it));
            unmade.extend(queued.zip(replaced.chain(std::iter::repeat(Entity::NONE))));
        }
        unmade
    }

    /// A component that has just been attached keeps its skipped fields: they are where its hook
    /// puts what it has acquired.
    fn undo_callbacks(
        &mut self,
        copy: &WorldCopy,
        attached: &[(Entity, ComponentType)],
        unmade: &HashMap<Entity, Entity>,
    ) {
        let map = |entity| unmade.get(&entity).copied().unwrap_or(entity);
        let (mut values, mut mapper) = (
            self.storage.prepare_rollback(&copy.storage),
            EntityMapper::new(&map),
        );
        mapper.is_identity = unmade.is_empty();
        self.storage
            .keep_skipped(&mut values, attached, &mut mapper);
        self.apply_copy(copy, values);
    }
}
