//! Giving a world the reliable part of one tick.
//!
//! What comes is in place before anything refers to it, and what goes does so last: no reference to it is left by
//! then, so no `on_dead` acts, and events still find it.

use foldhash::{HashMap, HashSet};

use super::decode::{Entry, Tick};
use super::mirror::Mirror;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::world::{IfRequired, World};

impl Mirror {
    pub fn apply(&mut self, world: &mut World, mut tick: Tick) {
        if let Some(types) = tick.types.take() {
            self.types = types;
        }
        let gone = self.take_note(&tick);
        // A hook that panics must not leave half a tick. Queued work comes after all of it.
        world.holding_queue(|world| self.bring(world, &mut tick, &gone));
        let Tick {
            entries,
            moved,
            mut added,
            changes,
            unpacked,
            events,
            lost_resources,
            is_destroyed,
            ..
        } = tick;
        for change in changes {
            world.holding_queue(|world| change.apply(world, &self.types, &unpacked));
        }
        added.sort_by_key(|it| it.1.value_type.required().count());
        for (entity, value) in added {
            world.holding_queue(|world| _ = value.insert(world, entity, Cause::Restored));
        }
        entries
            .iter()
            .filter(|it| it.old.is_some())
            .for_each(|it| world.holding_queue(|world| self.change_head(world, it)));
        for Entry { entity, head, .. } in moved.into_iter().map(|it| &entries[it]) {
            world.holding_queue(
                |world| match head.parent.and_then(|it| self.entities.get(&it)) {
                    Some(parent) => _ = world.set_parent(*entity, parent.0),
                    None => _ = world.remove_parent(*entity),
                },
            );
        }
        let parents = HashSet::from_iter(entries.iter().filter_map(|it| it.head.parent));
        parents
            .into_iter()
            .filter_map(|it| self.entities.get(&it))
            .for_each(|it| self.order_children(world, it.0));
        for local in lost_resources
            .into_iter()
            .filter_map(|it| self.types[it].local.as_ref())
        {
            world.holding_queue(|world| local.of.reset_resource(world, false));
        }
        for (of, event) in events {
            world.holding_queue(|world| (of.emit)(world, event));
        }
        for (entity, is_destroyed) in gone.into_iter().zip(is_destroyed) {
            let cause = if is_destroyed {
                Cause::Destroyed
            } else {
                Cause::Unloaded
            };
            world.holding_queue(|world| _ = world.destroy_now(entity, cause));
        }
        world.flush();
    }

    /// Returns the entities that go.
    fn take_note(&mut self, tick: &Tick) -> Vec<Entity> {
        self.tick = tick.number;
        let mut gone = Vec::new();
        for &slot in &tick.gone {
            let Some((entity, head)) = self.entities.remove(&slot) else {
                continue;
            };
            head.kinds
                .iter()
                .for_each(|it| self.note(it.0, slot, Entity::NONE, 0));
            self.slots.remove(&entity);
            gone.push(entity);
        }
        self.entities.reserve(tick.entries.len());
        self.slots.reserve(tick.entries.len());
        for Entry {
            slot,
            entity,
            head,
            old,
        } in &tick.entries
        {
            let lost = old
                .iter()
                .flat_map(|it| &it.kinds)
                .filter(|it| !head.has(it.0));
            lost.for_each(|it| self.note(it.0, *slot, Entity::NONE, 0));
            self.entities.insert(*slot, (*entity, head.clone()));
            self.slots.insert(*entity, *slot);
        }
        tick.lost_resources
            .iter()
            .for_each(|&it| self.note(it, 0, Entity::NONE, 0));
        tick.values
            .iter()
            .for_each(|&(kind, slot, entity)| self.note(kind, slot, entity, tick.number));
        gone
    }

    /// Places the new entities, and gives all their names. A descendant's name does not follow its parent's here: the
    /// server has sent both.
    fn bring(&self, world: &mut World, tick: &mut Tick, gone: &[Entity]) {
        let renamed = Vec::from_iter(
            tick.entries
                .iter()
                .filter(|it| it.old.as_ref().map_or(&None, |it| &it.name) != &it.head.name),
        );
        renamed.iter().filter(|it| it.old.is_some()).for_each(|it| {
            if world.is_alive(it.entity) {
                world.names.forget(it.entity)
            }
        });
        let handles = tick.batch.entities().to_vec();
        handles
            .iter()
            .for_each(|_| _ = world.storage.slots.reserve());
        let gone = HashSet::from_iter(gone.iter().filter(|_| !renamed.is_empty()));
        for entry in renamed {
            let Some(name) = entry
                .head
                .name
                .as_ref()
                .filter(|_| entry.old.is_none() || world.is_alive(entry.entity))
            else {
                continue;
            };
            if let Some(holder) = world.find(name).filter(|it| gone.contains(it)) {
                world.names.forget(holder);
            }
            if world.names.claim(entry.entity, name).is_err() {
                log::warn!(
                    "the server's {name:?} has no name here, since an entity of this world has that one"
                );
            }
        }
        // As in a load, hooks find the resources in place.
        for (entity, value) in tick.added.extract_if(.., |it| it.0 == Entity::NONE) {
            world.catching(|world| _ = value.insert(world, entity, Cause::Restored));
        }
        for change in tick.changes.extract_if(.., |it| it.entity == Entity::NONE) {
            change.apply(world, &self.types, &tick.unpacked);
        }
        world.move_in(
            std::mem::take(&mut tick.batch),
            &handles,
            &|entity| entity,
            Cause::Restored,
        );
    }

    fn change_head(
        &self,
        world: &mut World,
        Entry {
            entity, head, old, ..
        }: &Entry,
    ) {
        let (entity, Some(old)) = (*entity, old.as_ref().filter(|_| world.is_alive(*entity)))
        else {
            return;
        };
        let local = |kind: usize| {
            self.types[kind]
                .local
                .as_ref()
                .and_then(|it| it.of.component())
        };
        for component in old
            .kinds
            .iter()
            .filter(|it| !head.has(it.0))
            .filter_map(|it| local(it.0))
        {
            world.remove_type_when_free(entity, component, IfRequired::Reset);
            // If it has to wait, this makes the flush look at it.
            world.queue.push(|_| {});
        }
        for &(kind, enabled) in head
            .kinds
            .iter()
            .filter(|it| old.kinds.contains(&(it.0, !it.1)))
        {
            local(kind)
                .into_iter()
                .for_each(|it| _ = world.set_enabled_now(entity, it, enabled));
        }
        old.tags
            .iter()
            .filter(|it| !head.tags.contains(it))
            .for_each(|it| _ = world.untag(entity, it.clone()));
        head.tags
            .iter()
            .filter(|it| !old.tags.contains(it))
            .for_each(|it| _ = world.tag(entity, it.clone()));
        if old.is_active != head.is_active {
            world.set_active(entity, head.is_active);
        }
    }

    /// The server's children get its order. The world's own keep their places as far as they can.
    fn order_children(&self, world: &mut World, parent: Entity) {
        let present = Vec::from_iter(
            world
                .children(parent)
                .filter_map(|it| Some((it, *self.slots.get(&it)?))),
        );
        let mut after = HashMap::from_iter(
            present
                .iter()
                .map(|&(entity, slot)| (self.entities[&slot].1.previous, (entity, slot))),
        );
        let first = after.remove(&None);
        let wanted = Vec::from_iter(std::iter::successors(first, |it| after.remove(&Some(it.1))));
        if wanted != present {
            wanted
                .windows(2)
                .rev()
                .for_each(|pair| world.move_before(pair[0].0, pair[1].0));
        }
    }
}
