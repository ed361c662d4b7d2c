//! Giving a world the reliable part of one tick.
//!
//! What goes is detached before what comes is attached, since the newcomer may take over a key that a hook has filed.
//! An entity itself goes last: no reference to it is left by then, so no `on_dead` acts, and events still find it.

use foldhash::{HashMap, HashSet};

use super::decode::{Entry, Tick};
use super::mirror::{Change, Head, Mirror};
use crate::dispatch::{Cause, Owner};
use crate::entity::Entity;
use crate::reflect::ValueType;
use crate::storage::ComponentType;
use crate::world::{IfRequired, World};

impl Mirror {
    pub fn apply(&mut self, world: &mut World, mut tick: Tick) {
        if let Some(types) = tick.types.take() {
            self.types = types;
        }
        let gone = self.take_note(&tick);
        // Before any hook, which could take one of these handles.
        let handles = tick.batch.entities().to_vec();
        handles
            .iter()
            .for_each(|_| _ = world.storage.slots.reserve());
        // As in a load, the old states are left before all else, and the new ones entered after it.
        world.in_stages(|stages| {
            let is_nested = std::mem::replace(&mut stages.world().states.are_held, true);
            stages.run(|world| self.request_states(world, &mut tick));
            let lost = tick.lost_resources.iter().filter_map(|&it| self.state(it));
            let mut entering = Vec::new();
            if !is_nested {
                lost.for_each(|it| stages.run_transition(it.0.id, false));
                entering = stages.exit_states();
            }
            stages.run(|world| self.change(world, tick, &handles, gone));
            if !is_nested {
                stages.enter_states(entering);
            }
        });
    }

    fn state(&self, kind: usize) -> Option<ValueType> {
        Some(self.types[kind].local.as_ref()?.of).filter(|it| it.is_state())
    }

    fn request_states(&self, world: &mut World, tick: &mut Tick) {
        for (entity, value) in tick.added.extract_if(.., |it| it.1.value_type.is_state()) {
            _ = value.insert(world, entity, Cause::Added);
        }
        let is_state = |it: &mut Change| it.entity == Entity::NONE && self.state(it.kind).is_some();
        for change in tick.changes.extract_if(.., is_state) {
            change.apply(world, &self.types, &tick.unpacked);
        }
    }

    fn change(&self, world: &mut World, mut tick: Tick, handles: &[Entity], gone: Vec<Entity>) {
        let old = || tick.entries.iter().filter(|it| it.old.is_some());
        // A hook that panics must not leave half a tick. Queued work comes after all of it.
        old().for_each(|it| world.holding_queue(|world| self.take_away(world, it)));
        let mut is_heard = false;
        world.holding_queue(|world| is_heard = self.place(world, &mut tick, handles, &gone));
        for change in std::mem::take(&mut tick.changes) {
            world.holding_queue(|world| change.apply(world, &self.types, &tick.unpacked));
        }
        let causes = tick.is_destroyed.iter().map(|it| match it {
            true => Cause::Destroyed,
            false => Cause::Unloaded,
        });
        let gone = Vec::from_iter(gone.into_iter().zip(causes));
        world.holding_queue(|world| self.detach(world, &tick, &gone));
        let Tick {
            entries,
            moved,
            batch,
            mut added,
            events,
            lost_resources,
            ..
        } = tick;
        if is_heard {
            let rows = 0..handles.len();
            world.holding_queue(|it| {
                it.notify_placed(&batch, handles, rows, Cause::Restored, false)
            });
        }
        added.sort_by_key(|it| it.1.value_type.required().count());
        for (entity, value) in added {
            world.holding_queue(|world| _ = value.insert(world, entity, Cause::Restored));
        }
        entries
            .iter()
            .filter(|it| it.old.is_some())
            .for_each(|it| world.holding_queue(|world| self.give(world, it)));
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
        for (entity, cause) in gone {
            world.holding_queue(|world| _ = world.destroy_now(entity, cause));
        }
        world.detached.clear();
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
    /// server has sent both. Returns whether anybody may want to hear of them.
    fn place(
        &self,
        world: &mut World,
        tick: &mut Tick,
        handles: &[Entity],
        gone: &[Entity],
    ) -> bool {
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

        world.place_batch(&mut tick.batch, handles, &|entity| entity, None) == Some(true)
    }

    /// Detaches the entities that go and the components that are replaced. Their values stay in place.
    fn detach(&self, world: &mut World, tick: &Tick, gone: &[(Entity, Cause)]) {
        let (mut going, mut seen, mut stack) = (Vec::new(), HashSet::default(), Vec::new());
        for &(root, cause) in gone {
            let start = going.len();
            stack.push(root);
            while let Some(entity) = stack.pop() {
                if world.is_alive(entity)
                    && !self.slots.contains_key(&entity)
                    && seen.insert(entity)
                {
                    going.push((entity, cause));
                    stack.extend(world.children(entity));
                }
            }
            // Children first.
            going[start..].reverse();
        }
        // Their listeners are about to end, and so hear the tick's events before the others do.
        let is_going = |owner| matches!(owner, Owner::Component(it, _) if seen.contains(&it));
        for (of, event) in tick.events.iter().filter(|_| !going.is_empty()) {
            (of.deliver_among)(world, event, &is_going);
        }
        for (entity, cause) in going {
            world.detach_components(entity, cause);
            world.detached.insert((entity, None));
        }
        for (entity, value) in &tick.added {
            let component = value.value_type.component();
            if let Some(component) = component.filter(|&it| world.has_type(*entity, it)) {
                world.detach_for_replacement(*entity, component);
                world.detached.insert((*entity, Some(component)));
            }
        }
    }

    fn component(&self, kind: usize) -> Option<ComponentType> {
        self.types[kind].local.as_ref()?.of.component()
    }

    /// What an old entity loses: components, their being enabled, tags and its activity.
    fn take_away(&self, world: &mut World, entry: &Entry) {
        let (entity, head) = (entry.entity, &entry.head);
        let Some(old) = entry.old.as_ref().filter(|_| world.is_alive(entity)) else {
            return;
        };
        let lost = old.kinds.iter().filter(|it| !head.has(it.0));
        for component in lost.filter_map(|it| self.component(it.0)) {
            world.remove_type_when_free(entity, component, IfRequired::Reset);
            // If it has to wait, this makes the flush look at it.
            world.queue.push(|_| {});
        }
        self.switch(world, entry, old, false);
        old.tags
            .iter()
            .filter(|it| !head.tags.contains(it))
            .for_each(|it| _ = world.untag(entity, it.clone()));
    }

    /// What it gains, but for components.
    fn give(&self, world: &mut World, entry: &Entry) {
        let Some(old) = entry.old.as_ref().filter(|_| world.is_alive(entry.entity)) else {
            return;
        };
        let gained = entry.head.tags.iter().filter(|it| !old.tags.contains(it));
        gained.for_each(|it| _ = world.tag(entry.entity, it.clone()));
        self.switch(world, entry, old, true);
    }

    /// Makes those changes of an entity's flags that turn one on, or those that turn one off.
    fn switch(&self, world: &mut World, entry: &Entry, old: &Head, on: bool) {
        let turned = entry.head.kinds.iter().filter(|&&(kind, enabled)| {
            enabled == on && old.kinds.contains(&(kind, !on)) && !entry.gains(kind)
        });
        for component in turned.filter_map(|it| self.component(it.0)) {
            _ = world.set_enabled_now(entry.entity, component, on);
        }
        if (old.is_active, entry.head.is_active) == (!on, on) {
            world.set_active(entry.entity, on);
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
