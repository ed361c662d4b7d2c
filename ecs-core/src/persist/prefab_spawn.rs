//! From a blueprint to entities.
//!
//! Every value is pushed to its column before the first entity is placed. A `Clone` that panics, or
//! a value that cannot be read, so leaves nothing to undo but the ends of some columns.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use smallvec::SmallVec;

use super::prefab_value::PrefabValue;
use super::unknown::UnknownComponent;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{Raw, unknown_name};
use crate::storage::{Bundle, ComponentType};
use crate::world::World;

/// What one spawn of a prefab makes.
#[derive(Default)]
pub struct Blueprint {
    /// The root first, and each parent before its children.
    pub entities: Vec<BlueprintEntity>,
    /// The names of the entities outside it that it refers to.
    pub outside: Vec<String>,
}

/// One entity of a [`Blueprint`].
pub struct BlueprintEntity {
    /// An index into the blueprint's entities.
    pub parent: Option<usize>,
    /// Whether queries see it.
    pub is_active: bool,
    /// Its tags.
    pub tags: Vec<Arc<str>>,
    /// Each component, with the target of each of its references: an index into the blueprint's
    /// `entities` followed by its `outside`.
    pub values: Vec<(Arc<PrefabValue>, Vec<usize>)>,
    /// The name, data and version of each component that no type claims.
    pub unknown_components: Vec<(String, Raw, Option<u32>)>,
    /// The keys that the format does not know.
    pub unknown_keys: Vec<(String, Raw)>,
}

/// A blueprint, with what every spawn would otherwise work out again.
pub(super) struct Plan {
    nodes: Vec<Node>,
    outside: Vec<String>,
    /// Whether a value lacks a required field.
    is_incomplete: bool,
}

struct Node {
    entity: BlueprintEntity,
    types: Vec<ComponentType>,
    /// Whether it has tags or unknown data.
    has_side_data: bool,
    /// The table of the last spawn. It is a guess, since a restore numbers the tables anew.
    table: AtomicU32,
}

/// The entities of one spawn, followed by those outside it that it refers to.
pub(super) struct Handles(SmallVec<[Entity; 4]>);

impl Handles {
    /// Returns the root.
    #[inline]
    pub(super) fn reserve(&mut self, plan: &Plan, reserve: impl FnMut() -> Entity) -> Entity {
        self.0[..plan.nodes.len()].fill_with(reserve);
        self.0[0]
    }
}

impl Node {
    fn new(entity: BlueprintEntity) -> Self {
        Self {
            types: entity
                .values
                .iter()
                .map(|(value, _)| value.component)
                .collect(),
            has_side_data: !entity.tags.is_empty()
                || !entity.unknown_components.is_empty()
                || !entity.unknown_keys.is_empty(),
            table: AtomicU32::new(0),
            entity,
        }
    }

    #[inline]
    fn values<'a>(
        &'a self,
        replaced: &'a [ComponentType],
    ) -> impl Iterator<Item = &'a (Arc<PrefabValue>, Vec<usize>)> {
        let values = self.entity.values.iter();
        values.filter(|(value, _)| !replaced.contains(&value.component))
    }

    #[inline]
    fn table(&self, world: &mut World, types: &[ComponentType]) -> u32 {
        let (guess, tables) = (self.table.load(Relaxed), &world.storage().tables);
        if tables.all().get(guess as usize).is_some_and(|table| {
            !table.is_set()
                && table.is_active() == self.entity.is_active
                && table.types().len() == types.len()
        }) && (types.iter()).all(|component| tables.has(guess as usize, component.index()))
        {
            return guess;
        }
        let table = world.table_for(self.entity.is_active, types);
        self.table.store(table, Relaxed);
        table
    }

    #[inline]
    fn push(
        &self,
        world: &mut World,
        table: u32,
        handles: &[Entity],
        nth: usize,
        replaced: &[ComponentType],
    ) -> Result<(), String> {
        for (value, targets) in self.values(replaced) {
            value.push(world, table, handles[nth], &|nth| handles[targets[nth]])?;
        }
        if self.has_side_data {
            self.add_side_data(world, handles[nth]);
        }
        Ok(())
    }

    fn add_side_data(&self, world: &mut World, entity: Entity) {
        for tag in &self.entity.tags {
            world.tag_reserved(entity, tag);
        }
        for (name, data, version) in &self.entity.unknown_components {
            world.unknown_mut(entity).components.push(UnknownComponent {
                name: name.as_str().into(),
                data: data.clone(),
                version: *version,
            });
        }
        for (key, value) in &self.entity.unknown_keys {
            (world.unknown_mut(entity).keys).push((key.as_str().into(), value.clone()));
        }
    }
}

impl Plan {
    pub(super) fn new(Blueprint { entities, outside }: Blueprint) -> Self {
        let mut values = entities.iter().flat_map(|entity| &entity.values);
        Self {
            is_incomplete: values.any(|(value, _)| value.lacks.is_some()),
            nodes: entities.into_iter().map(Node::new).collect(),
            outside,
        }
    }

    /// The handles of a spawn whose own are yet to be reserved, or why there can be no spawn.
    #[inline]
    pub(super) fn prepare(
        &self,
        find: impl Fn(&str) -> Option<Entity>,
        replaced: &[ComponentType],
    ) -> Result<Handles, String> {
        let mut handles = SmallVec::from_elem(Entity::NONE, self.nodes.len());
        let mut is_doubtful = self.is_incomplete;
        for name in &self.outside {
            let found = find(name);
            is_doubtful |= found.is_none();
            handles.push(found.unwrap_or(Entity::NONE));
        }
        if is_doubtful {
            self.check(&handles[self.nodes.len()..], replaced)?;
        }
        Ok(Handles(handles))
    }

    #[cold]
    fn check(&self, outside: &[Entity], mut replaced: &[ComponentType]) -> Result<(), String> {
        for node in &self.nodes {
            for (value, targets) in node.values(std::mem::take(&mut replaced)) {
                if let Some(lack) = &value.lacks {
                    return Err(lack.clone());
                }
                let mut targets = targets
                    .iter()
                    .filter_map(|nth| nth.checked_sub(self.nodes.len()));
                if let Some(nth) = targets.find(|&nth| outside[nth] == Entity::NONE) {
                    return Err(format!(
                        "{}: {}",
                        value.component,
                        unknown_name(&self.outside[nth])
                    ));
                }
            }
        }
        Ok(())
    }

    /// Places the entities and runs their hooks. `given` lists the types of `bundle`.
    #[inline]
    pub(super) fn build<B: Bundle>(
        &self,
        world: &mut World,
        Handles(handles): &Handles,
        bundle: B,
        given: &[ComponentType],
    ) -> Result<(), String> {
        let mut bundle = Some(bundle);
        self.build_any(world, handles, given, &mut |world, table| {
            if let Some(bundle) = bundle.take() {
                world.push_bundle(table, bundle);
            }
        })
    }

    fn build_any(
        &self,
        world: &mut World,
        handles: &[Entity],
        given: &[ComponentType],
        push_given: &mut dyn FnMut(&mut World, u32),
    ) -> Result<(), String> {
        let (root, others) = (&self.nodes[0], &self.nodes[1..]);
        let mut widened = SmallVec::<[ComponentType; 16]>::new();
        let root_types = if given.is_empty() {
            &root.types[..]
        } else {
            widened.extend_from_slice(&root.types);
            for &component in given {
                if !widened.contains(&component) {
                    widened.push(component);
                }
            }
            &widened[..]
        };
        let root_table = root.table(world, root_types);
        let mut tables = SmallVec::<[u32; 8]>::new();
        tables.push(root_table);

        let mut pushed = None;
        world.catching(|world| {
            pushed = Some(
                root.push(world, root_table, handles, 0, given)
                    .and_then(|()| {
                        if !given.is_empty() {
                            push_given(world, root_table);
                        }
                        others.iter().zip(1..).try_for_each(|(node, nth)| {
                            tables.push(node.table(world, &node.types));
                            node.push(world, tables[nth], handles, nth, &[])
                        })
                    }),
            );
        });
        if !matches!(pushed, Some(Ok(()))) {
            tables.iter().for_each(|&table| world.drop_unplaced(table));
            for &entity in handles[..self.nodes.len()].iter().rev() {
                world.cancel_reservation(entity);
            }
            // After a panic, the flush that follows does not return.
            return pushed.unwrap_or(Ok(()));
        }

        let mut is_observed = false;
        for ((node, &table), &entity) in self.nodes.iter().zip(&tables).zip(handles) {
            if let Some(parent) = node.entity.parent {
                world.link_reserved(entity, handles[parent]);
            }
            is_observed |= world.place_pushed(table, entity);
        }
        if is_observed {
            world.notify_spawn(handles[0], root_types, Cause::Added);
            for (node, &entity) in others.iter().zip(&handles[1..]) {
                world.notify_spawn(entity, &node.types, Cause::Added);
            }
        }
        Ok(())
    }
}
