//! The half of an import that cannot fail.

use std::mem::take;

use foldhash::HashMap;

use super::import::{Declared, Import, ImportMode};
use super::instance::SceneChange;
use super::record::next_serial;
use super::resource_files;
use super::unknown::FileData;
use super::values::Values;
use crate::dispatch::{Cause, SceneLoaderEvents};
use crate::entity::Entity;
use crate::storage::ComponentType;
use crate::system::systems_named;
use crate::world::World;

impl Import<'_> {
    /// Starts the systems of the components that the file uses, puts every entity in place, and
    /// then runs their hooks and events in the order of the file.
    pub fn commit(mut self) {
        let (declared, types) = (take(&mut self.declared), take(&mut self.types));
        let mut values = take(&mut self.values);
        let (edits, name) = (take(&mut self.edits), self.name.take());
        let (scene, kept_edits) = (self.scene.take(), take(&mut self.kept_edits));
        let resource_edits = take(&mut self.resource_edits);
        let (prefabs, links) = (take(&mut self.prefabs), take(&mut self.links));
        let mentioned = self.mentioned_keys(&declared, scene.as_ref());
        self.free_before = None;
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
                stages.run(World::clear_for_restore);
                let mut restored: Vec<Entity> = names.entities().collect();
                restored.sort_unstable();
                stages.world().side_data_mut::<FileData>().restored = restored.into();
                stages.world().names_mut().publish(names);
            }
            pin_keys(stages.world(), mentioned);
            if let Some(metadata) = metadata {
                let scenes = &mut stages.world().side_data_mut::<FileData>().scenes;
                scenes.add_bare(metadata, old_metadata.as_ref());
            }
            if let Some(change) = scene {
                change_scenes(stages.world(), change);
            }
            stages.run(|world| {
                if mode == ImportMode::Restore {
                    resource_files::reset_all(world);
                }
                resource_edits
                    .into_iter()
                    .for_each(|edit| world.catching(edit));
            });
            for prefab in prefabs {
                prefab.add_to(stages.world());
            }
            for system in systems {
                if !stages.world().has_system_of((system.id)()) {
                    system.start_for_scene(stages);
                }
            }
            stages.run(|world| {
                for (child, parent) in links {
                    // A listener may have destroyed a parent that is not the file's own.
                    if world.storage().slots.locate_loosely(parent).is_some() {
                        world.link_reserved(child, parent);
                    }
                }
                let is_observed = place(world, &declared, &types, &mut values);
                kept_edits.into_iter().for_each(|edits| edits.apply(world));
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

    /// Returns the keys of unnamed entities that unknown data holds, and notes which load that data
    /// and those entities are from.
    fn mentioned_keys(
        &mut self,
        declared: &[Declared],
        scene: Option<&SceneChange>,
    ) -> HashMap<Entity, Box<str>> {
        for (_, value) in self.metadata.iter().flat_map(|metadata| metadata.iter()) {
            self.resolver().mention_all(value);
        }
        let mentioned = self.keys.mentioned.take();
        let serial = match scene {
            _ if !self.keys.has_mentions.get() => return mentioned,
            // What an edit adds belongs with what its scene had, however old that is.
            Some(SceneChange::Reload { .. }) => return mentioned,
            Some(SceneChange::Load(record) | SceneChange::RestoreSave(record)) => record.serial(),
            None => next_serial(),
        };
        for &Declared { entity, .. } in declared {
            if self.world.unknown(entity).is_some() || mentioned.contains_key(&entity) {
                self.world.unknown_mut(entity).serial = serial;
            }
        }
        mentioned
    }
}

fn pin_keys(world: &mut World, mentioned: HashMap<Entity, Box<str>>) {
    for (entity, key) in mentioned {
        if world.storage().slots.locate_loosely(entity).is_none() {
            continue;
        }
        let first = world.side_data_mut::<FileData>().pinned.get(&key).copied();
        if first.is_none_or(|first| !world.is_alive(first)) {
            (world.side_data_mut::<FileData>().pinned).insert(key.clone(), entity);
        }
        world.unknown_mut(entity).pinned_key = Some(key);
    }
}

fn change_scenes(world: &mut World, change: SceneChange) {
    let mut scenes = take(&mut world.side_data_mut::<FileData>().scenes);
    match change {
        SceneChange::Load(record) => scenes.load(&record),
        SceneChange::RestoreSave(record) => {
            let has_name = |name: &str| world.names().find(name).is_some();
            scenes.restore(record.serial(), record.metadata, has_name);
        }
        SceneChange::Reload { old, new, is_found } => scenes.reload(&old, &new, is_found),
    }
    world.side_data_mut::<FileData>().scenes = scenes;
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
