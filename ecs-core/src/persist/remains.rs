//! Entities that were destroyed, kept as JSON so that an editor can bring them back.

use std::sync::mpsc;

use foldhash::{HashMap, HashSet};

use super::editor::component_json;
use super::named::read_all;
use super::references::ByName;
use super::unknown::{FileData, UnknownData};
use super::values::Values;
use crate::dispatch::{Cause, EntityDestroyed};
use crate::entity::Entity;
use crate::json::Resolve;
use crate::storage::ComponentType;
use crate::world::{World, WorldError};

/// All that a save would hold of one entity.
pub struct Remains {
    entity: Entity,
    name: Option<String>,
    is_active: bool,
    tags: Vec<String>,
    parent: Option<Entity>,
    next_sibling: Option<Entity>,
    /// Each with its exact text, and whether it was enabled.
    components: Vec<(ComponentType, String, bool)>,
    lost: Vec<ComponentType>,
    unknown: Option<UnknownData>,
}

impl Remains {
    fn of(world: &World, entity: Entity) -> Self {
        let (mut components, mut lost) = (Vec::new(), Vec::new());
        for &component in world.entity(entity).map_or(&[][..], |it| it.components()) {
            match component_json(world, entity, component) {
                Ok(Some(json)) => {
                    components.push((component, json, !world.is_disabled(entity, component)))
                }
                _ => lost.push(component),
            }
        }
        Self {
            entity,
            name: world.name(entity).map(str::to_owned),
            is_active: world.is_active(entity),
            tags: world.tags(entity).map(str::to_owned).collect(),
            parent: world.parent(entity),
            next_sibling: world.next_sibling(entity),
            components,
            lost,
            unknown: world.unknown(entity).cloned(),
        }
    }

    /// The handle that it had.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The name that it had.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its components that have no JSON.
    pub fn lost(&self) -> &[ComponentType] {
        &self.lost
    }
}

/// Destroys a live entity. Returns its remains, those of its descendants, and those of the entities
/// that hooks and `on_dead` fields destroyed with them.
pub fn destroy_keeping_remains(world: &mut World, root: Entity) -> Vec<Remains> {
    let family = [root].into_iter().chain(world.descendants(root));
    let mut remains: Vec<Remains> = family.map(|entity| Remains::of(world, entity)).collect();
    let family: HashSet<Entity> = remains.iter().map(Remains::entity).collect();
    let (sender, others) = mpsc::channel();
    let listener = world.on(move |event: &EntityDestroyed, ctx| {
        if !family.contains(&event.entity) {
            let _ = sender.send(Remains::of(ctx.world(), event.entity));
        }
    });
    // A hook's panic waits for the flush, so that the listener ends in any case.
    world.catching(|world| _ = world.remove_entity(root));
    world.off(listener);
    world.flush();
    remains.extend(others.try_iter());
    remains
}

/// Follows each reference to the entity that has taken its target's place.
struct Redirected<'a>(&'a World, &'a dyn Fn(&World, Entity) -> Entity);

impl Resolve for Redirected<'_> {
    fn resolve(&self, name: &str) -> Option<Entity> {
        Some(self.1(self.0, ByName(self.0).resolve(name)?))
    }

    fn suggest(&self, _name: &str) -> Option<String> {
        None
    }
}

/// Brings entities back with new handles, and returns those in the same order. One whose name has
/// been taken is unnamed. `latest` gives the present handle of any other entity that they mention.
///
/// The cause is `Restored`, since what an earlier `on_attach` spawned comes back too, or never went.
///
/// # Errors
///
/// If a component no longer reads. The world is then unchanged.
pub fn revive(
    world: &mut World,
    remains: &[Remains],
    latest: &dyn Fn(&World, Entity) -> Entity,
) -> Result<Vec<Entity>, WorldError> {
    let mut reserve =
        |old: &Remains| (world.reserve(old.name())).unwrap_or_else(|_| world.reserve_unnamed());
    let entities: Vec<Entity> = remains.iter().map(&mut reserve).collect();
    let pairs = || remains.iter().zip(entities.iter().copied());
    let renewed: HashMap<Entity, Entity> = pairs().map(|(old, new)| (old.entity, new)).collect();
    let latest = |world: &World, entity| {
        renewed
            .get(&entity)
            .copied()
            .unwrap_or_else(|| latest(world, entity))
    };

    let resolver = Redirected(world, &latest);
    let values: Result<Vec<_>, _> = remains.iter().map(|old| old.read(&resolver)).collect();
    let values = values.inspect_err(|_| {
        entities
            .iter()
            .rev()
            .for_each(|&it| world.cancel_reservation(it))
    })?;
    for ((old, entity), values) in pairs().zip(values) {
        old.place(world, entity, values);
    }
    for (old, entity) in pairs() {
        if let Some(parent) = old
            .parent
            .map(|it| latest(world, it))
            .filter(|&it| world.is_alive(it))
        {
            world.link_reserved(entity, parent);
        }
    }
    for (old, entity) in pairs().rev() {
        if let Some(sibling) = old.next_sibling {
            world.move_before(entity, latest(world, sibling));
        }
    }
    // A scene's instance finds them again by name, as after a restore.
    let restored = &mut world.side_data_mut::<FileData>().restored;
    let mut all: Vec<Entity> = restored.iter().chain(&entities).copied().collect();
    all.sort();
    *restored = all.into();
    for (old, entity) in pairs() {
        world.notify_spawn(entity, &old.types(), Cause::Restored);
    }
    world.flush();
    Ok(entities)
}

impl Remains {
    fn types(&self) -> Vec<ComponentType> {
        self.components.iter().map(|it| it.0).collect()
    }

    fn read(&self, resolver: &dyn Resolve) -> Result<Vec<Box<dyn Values>>, WorldError> {
        let read = |(component, json, _): &(ComponentType, String, bool)| {
            let mut value = (component.codec().new_values)();
            read_all(component.name(), json, |reader, problems| {
                value.decode(reader, resolver, problems)
            })?;
            Ok(value)
        };
        self.components.iter().map(read).collect()
    }

    fn place(&self, world: &mut World, entity: Entity, mut values: Vec<Box<dyn Values>>) {
        self.tags
            .iter()
            .for_each(|tag| world.tag_reserved(entity, tag));
        for &(component, _, enabled) in &self.components {
            world.set_disabled(entity, component, !enabled);
        }
        if let Some(unknown) = &self.unknown {
            *world.unknown_mut(entity) = unknown.clone();
        }
        let types = self.types();
        let table = world.table_for(self.is_active, &types);
        world.place_buffered(table, &[entity], &mut |component, storage| {
            if let Some(nth) = types.iter().position(|&it| it == component) {
                values[nth].store_next(storage, table as usize, 1);
            }
        });
    }
}
