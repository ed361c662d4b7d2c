//! The half of an import that cannot fail.

use std::mem::take;

use foldhash::HashMap;

use super::import::{Declared, Import, ImportMode};
use super::values::Values;
use crate::dispatch::{Cause, SceneLoaderEvents};
use crate::storage::ComponentType;
use crate::world::{World, systems_named};

impl Import<'_> {
    /// Starts the systems of the components that the file uses, puts every entity in place, and
    /// then runs their hooks and events in the order of the file.
    pub fn commit(mut self) {
        let (declared, types) = (take(&mut self.declared), take(&mut self.types));
        let mut values = take(&mut self.values);
        let (edits, name) = (take(&mut self.edits), self.name.take());
        self.pin_mentioned_keys();
        let (metadata, old_metadata) = (self.metadata.take(), self.old_metadata.take());
        let systems = systems_named(|name| self.used_names.contains(name));
        let (mode, mut names) = (self.mode, take(&mut self.keys.named));

        // Names are published before any user code that could take one of them.
        self.world.in_stages(|stages| {
            if mode == ImportMode::Load {
                stages.world().names_mut().publish(take(&mut names));
            }
            stages.run(|world| world.deliver_with(|| SceneLoaderEvents::Loaded { name }));
            if mode == ImportMode::Restore {
                stages.run(World::clear_now);
                stages.world().names_mut().publish(names);
            }
            if let Some(metadata) = metadata {
                metadata.add_to(stages.world(), old_metadata.as_ref());
            }
            for system in systems {
                if !stages.world().has_system_of((system.id)()) {
                    stages.run(system.add);
                    let system = system.type_name();
                    stages.run(|world| world.deliver(SceneLoaderEvents::SystemCreated { system }));
                }
            }
            stages.run(|world| {
                let is_observed = place(world, &declared, &types, &mut values);
                edits.into_iter().for_each(|edit| world.catching(edit));
                if is_observed || world.has_listeners::<SceneLoaderEvents>() {
                    let cause = if mode == ImportMode::Load {
                        Cause::Loaded
                    } else {
                        Cause::Restored
                    };
                    for (declared, types) in with_types(&declared, &types) {
                        world.notify_spawn(declared.entity, types, cause);
                    }
                }
            });
        });
    }

    fn pin_mentioned_keys(&mut self) {
        for (_, value) in self.metadata.iter().flat_map(|metadata| metadata.iter()) {
            self.keys.mention_all(value);
        }
        for (entity, key) in self.keys.mentioned.take() {
            if self.world.storage().slots.is_reserved(entity) {
                self.world.unknown_mut(entity).pinned_key = Some(key);
            }
        }
    }
}

fn with_types<'a>(
    declared: &'a [Declared],
    mut types: &'a [ComponentType],
) -> impl Iterator<Item = (&'a Declared, &'a [ComponentType])> {
    declared.iter().map(move |declared| {
        let own;
        (own, types) = types.split_at(declared.components as usize);
        (declared, own)
    })
}

/// Moves the values into their columns, a run of like entities at a time. Returns whether a
/// hook, a listener or a watch may want to know.
fn place(
    world: &mut World,
    declared: &[Declared],
    types: &[ComponentType],
    values: &mut [Option<Box<dyn Values>>],
) -> bool {
    let mut tables = HashMap::default();
    let (mut run, mut is_observed) = (Vec::new(), false);
    let mut entities = with_types(declared, types).peekable();
    while let Some((first, types)) = entities.next() {
        let key = (first.is_active, types);
        let table = *(tables.entry(key)).or_insert_with(|| world.table_for(first.is_active, types));
        run.clear();
        run.push(first.entity);
        while let Some((next, _)) = entities.next_if(|next| (next.0.is_active, next.1) == key) {
            run.push(next.entity);
        }
        is_observed |= world.place_buffered(table, &run, &mut |component, storage| {
            if let Some(values) = &mut values[component.index()] {
                values.store_next(storage, table as usize, run.len());
            }
        });
    }
    is_observed
}
