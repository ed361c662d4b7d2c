//! The steps by which an import changes the world.

use std::mem::take;

use super::import::{Import, ImportMode};
use crate::dispatch::{Author, Cause, SceneLoaderEvents, SystemKey};
use crate::entity::Entity;
use crate::json::{ByHandle, Reader};
use crate::reflect::ValueType;
use crate::world::{UnknownData, World};

impl Import<'_> {
    /// Starts the systems of the components that the file uses, puts every entity in place, and
    /// then runs their hooks and events in the order of the file.
    ///
    /// `load` is higher than that of any earlier load, or absent for the edit of one. Unknown data
    /// from an earlier load has the first claim on the key of an unnamed entity.
    pub fn commit(mut self, name: Option<String>, load: Option<u64>) {
        self.finish_row();
        let (mut batch, mut handles) = (take(&mut self.batch), take(&mut self.declared));
        if self.exact.is_some() || self.returning.is_some() {
            handles.clone_from(&batch.ids);
        }
        assert!(
            batch.ids == handles,
            "an import begins each entity that it declares, in that order"
        );
        if let Some(staging) = &mut self.staging {
            staging.names.publish(take(&mut self.keys.named));
        }
        self.free_before = None;
        let (is_restore, mut names) =
            (self.mode == ImportMode::Restore, take(&mut self.keys.named));
        let (prefabs, in_new_prefabs) = take(&mut self.prefabs);
        let has_renames = prefabs.has_renames;
        let cause = self.cause;
        let is_used = &|name: &str| self.used_names.contains(name);
        self.world.as_the_game(|stages| {
            // A state is left before the entities come, and entered after.
            let is_nested = std::mem::replace(&mut stages.world().states.are_held, true);
            // Names are published before any user code that could take one of them.
            if !is_restore {
                stages.world().names.publish(take(&mut names));
            }
            // A part is placed before any user code, which could destroy its absent entities.
            let is_return = self.returning.is_some();
            let loaded = |world: &mut World| {
                world.deliver_with(|| SceneLoaderEvents::Loaded { name: name.clone() })
            };
            if !is_return {
                stages.run(loaded);
            }
            if is_restore {
                let (afresh, in_prefabs) = (
                    stages.world().authors_of_others(&self.resources),
                    stages.world().prefab_components(),
                );
                let is_in_prefab = |name: &str| in_prefabs.contains(name);
                stages.stop_unsaved_systems(&self.systems, is_used, &is_in_prefab, &afresh);
                stages.run(World::clear_for_restore);
            }
            // A save has what its systems did when they started, so they must not do it a second time.
            let is_undone = is_restore
                && self.is_save
                && self.starts_systems
                && stages.lacks_systems(&self.systems, is_used);
            if !is_undone {
                stages.world().names.publish(take(&mut names));
            }
            stages.run(|world| {
                if is_restore {
                    world.reset_resources();
                }
                prefabs.apply(world, in_new_prefabs);
                if has_renames {
                    world.holding_queue(World::rename_prefab_refs);
                }
                self.before_systems
                    .drain(..)
                    .for_each(|step| world.holding_queue(step));
            });
            let entering = if is_nested || is_restore || is_return {
                Vec::new()
            } else {
                stages.exit_states()
            };

            let mut resources = Vec::new();
            if is_undone {
                let texts = self
                    .resources
                    .iter()
                    .filter_map(|&it| Some((it, it.to_json(stages.world(), Entity::NONE).ok()??)));
                resources.extend(texts);
            }
            if !is_return {
                stages.start_saved_systems(&self.systems, is_used, self.starts_systems);
            }
            if is_undone {
                stages.run(|world| world.undo_initializing(&resources));
                stages.world().names.publish(names);
            }
            if is_restore {
                stages.arrange_saved_systems(&self.systems, is_used);
            }

            if self.exact.is_some() && !stages.world().is_empty() {
                // Listeners have spawned in slots that the file needs.
                stages.run(|world| world.undo_initializing(&[]));
            }
            stages.run(|world| {
                let exact = self.exact.as_ref().zip(self.staging.as_mut());
                let exact = exact.map(|(exact, staging)| (exact, exact.prepare(world, staging)));
                let placed = match &self.returning {
                    Some(name) => world.receive_part(name, &mut batch, &handles),
                    None => world.place_batch(&mut batch, &handles, &|it| it, None),
                };
                if placed.is_some() {
                    self.absent.iter().for_each(|&entity| world.evict(entity));

                    exact
                        .iter()
                        .for_each(|(exact, tables)| exact.arrange(world, *tables));
                }
                batch.unknown.clear();
                self.keys.pin(world, &handles, load);
                let first = handles.first().filter(|_| placed.is_some());
                world.first_unannounced = first.map(|&it| world.storage.slots.order(it));
                self.before_hooks
                    .drain(..)
                    .for_each(|step| world.holding_queue(step));
                world.first_unannounced = None;
                if has_renames || self.is_save {
                    world.rename_children((!has_renames).then_some(&handles));
                }
                if placed == Some(true) || world.has_listeners::<SceneLoaderEvents>() {
                    let mut rows = Vec::from_iter(0..handles.len());
                    if exact.is_some() {
                        rows.sort_by_key(|&row| world.storage.slots.order(handles[row]));
                    }
                    world.notify_placed(&batch, &handles, rows.into_iter(), cause, true);
                }
            });
            if let Some(exact) = &self.exact {
                stages.run(|world| exact.finish(world));
            }
            if is_return {
                stages.start_saved_systems(&self.systems, is_used, self.starts_systems);
                stages.run(loaded);
            }
            if is_restore {
                // The file has what starting systems and hooks did to its states the first time.
                stages
                    .world()
                    .states
                    .cancel(|id| self.resources.iter().any(|it| it.0.id == id));
            }
            if !is_nested {
                stages.enter_states(entering);
            }
        });
    }
}

impl World {
    /// Clears the world, and forgets all of its past that could show in an order: which tables it
    /// made, and which slots it freed.
    fn clear_for_restore(&mut self) {
        #[cfg(feature = "net")]
        self.timeline.restore(&self.storage.slots);
        self.clear_now();
        self.storage.drop_tables();
        self.storage.slots.finish_restart();
    }

    /// The systems that inserted a saved resource as they started, other than these.
    fn authors_of_others(&self, resources: &[ValueType]) -> Vec<SystemKey> {
        let others = ValueType::resources()
            .into_iter()
            .filter(|it| !resources.contains(it));
        let systems = others.filter_map(|it| match self.resources.author(&it.0.id)? {
            Author::Starting(system) => Some(system),
            Author::Program | Author::Game => None,
        });
        systems.collect()
    }

    fn reset_resources(&mut self) {
        self.unknown.of_resources = UnknownData::default();
        for resource in ValueType::resources() {
            let author = self.resources.author(&resource.0.id);
            self.catching(|world| resource.reset_resource(world, author == Some(Author::Program)));
        }
    }

    /// Takes away the entities that starting systems have made, and gives `resources` their texts back.
    fn undo_initializing(&mut self, resources: &[(ValueType, String)]) {
        let scenes = self.scene_state().take();
        self.clear_for_restore();
        *self.scene_state() = scenes;
        for (resource, json) in resources {
            if let Some(value) = resource.read(&mut Reader::new(json), &ByHandle, &mut Vec::new()) {
                _ = value.assign(self, Entity::NONE, Cause::Restored);
            }
        }
    }
}
