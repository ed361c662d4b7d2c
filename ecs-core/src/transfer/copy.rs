//! Taking entities out of a world as a batch, and putting a batch in.

use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::dispatch::{Cause, EntityDestroyed, Owner};
use crate::entity::{Entity, EntityMapper};
use crate::json::{ByHandle, Reader};
use crate::reflect::value_info::Source;
use crate::storage::{AnyBuffer, ComponentType};
use crate::world::{Annotations, EntityBatch, Link, UnknownData, World, WorldError};

impl World {
    /// Copies an entity with its descendants, and returns the copy, which has the same parent.
    ///
    /// The copies are unnamed. A reference to one of the originals becomes one to its copy. A
    /// component that is not `Clone` is copied as a save would, so its skipped fields start afresh.
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component)]
    /// struct WieldedComponent {
    ///     by: Entity,
    /// }
    ///
    /// let mut world = World::new();
    /// let orc = world.spawn(());
    /// let sword = world.spawn(WieldedComponent { by: orc });
    /// world.set_parent(sword, orc)?;
    ///
    /// let twin = world.duplicate(orc)?;
    /// let its_sword = world.children(twin).next().unwrap();
    /// assert_eq!(world.get::<WieldedComponent>(its_sword).unwrap().by, twin);
    /// # Ok::<(), WorldError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the entity is dead, or a component is neither `Clone` nor can be written as JSON.
    #[doc(alias = "clone")]
    pub fn duplicate(&mut self, entity: Entity) -> Result<Entity, WorldError> {
        let mut batch = self.copy_entities([entity])?;
        batch.retain_names(|_| false);
        Ok(self.insert_batch(batch, Cause::Added, |entity| entity)?[0])
    }

    /// Copies entities and their descendants into a batch, each once, parents before their children.
    ///
    /// Values are cloned. One that is not `Clone` is copied as a save would.
    ///
    /// # Errors
    ///
    /// If an entity is dead, or a component is neither `Clone` nor can be written as JSON.
    pub fn copy_entities(
        &mut self,
        roots: impl IntoIterator<Item = Entity>,
    ) -> Result<EntityBatch, WorldError> {
        let roots = Vec::from_iter(roots);
        let mut below = HashSet::default();
        for &entity in &roots {
            if !self.is_alive(entity) {
                return Err(WorldError::DeadEntity { entity });
            } else if roots.len() > 1 && !below.contains(&entity) {
                below.extend(self.descendants(entity));
            }
        }
        let outermost = roots.into_iter().filter(|&root| below.insert(root));
        let entities = outermost.flat_map(|root| [root].into_iter().chain(self.descendants(root)));
        let mut batch = EntityBatch::default();
        for entity in Vec::from_iter(entities) {
            self.copy_row(entity, false, &mut batch);
            if let Some(&component) = batch.left_out.first() {
                return Err(WorldError::Uncopyable { component });
            }
        }
        Ok(batch)
    }

    /// Destroys an entity, and returns it in a batch with its descendants and with all that hooks and
    /// `on_dead` fields destroyed with them. [`insert_batch`](Self::insert_batch) brings them back.
    ///
    /// The batch has what a save would, since what `on_detach` has released must not come back. So
    /// skipped fields start afresh, and transient components are [left out](EntityBatch::left_out).
    ///
    /// # Errors
    ///
    /// If the entity is dead.
    pub fn take_entity(&mut self, entity: Entity) -> Result<EntityBatch, WorldError> {
        if !self.is_alive(entity) {
            return Err(WorldError::DeadEntity { entity });
        }
        let mut batch = EntityBatch::default();
        batch.taken_from = Some(self.id);
        for member in Vec::from_iter([entity].into_iter().chain(self.descendants(entity))) {
            self.copy_row(member, true, &mut batch);
        }
        let family: HashSet<Entity> = batch.ids.iter().copied().collect();
        let batch = Arc::new(Mutex::new(batch));
        let shared = Arc::clone(&batch);
        let listener = self.subscribe(
            None,
            Owner::Nobody,
            move |event: &EntityDestroyed, world| {
                if !family.contains(&event.entity) {
                    let mut batch = shared.lock().unwrap_or_else(PoisonError::into_inner);
                    world.copy_row(event.entity, true, &mut batch);
                }
            },
        );
        // A hook's panic waits for the flush in `off`, so that the listener ends in any case.
        self.catching(|world| _ = world.remove_entity(entity));
        self.off(listener);
        Ok(take(
            &mut *batch.lock().unwrap_or_else(PoisonError::into_inner),
        ))
    }

    /// Adds the entities of a batch under new handles, and returns those in the batch's order. All are
    /// in place before the first hook runs.
    ///
    /// References and parents within the batch follow. `outside` says what any other entity becomes:
    /// itself in the world that the batch came from, and [`Entity::NONE`] or a counterpart in another.
    /// An entity whose parent is dead gets none.
    ///
    /// # Errors
    ///
    /// If a name is taken, or a value whose references must change cannot be written as JSON. The
    /// world is then unchanged.
    pub fn insert_batch(
        &mut self,
        mut batch: EntityBatch,
        cause: Cause,
        outside: impl Fn(Entity) -> Entity,
    ) -> Result<Vec<Entity>, WorldError> {
        if let Some(name) = batch.names().find(|name| self.names.find(name).is_some()) {
            return Err(WorldError::NameTaken {
                name: name.to_owned(),
            });
        }
        // User code runs in the mapping, so nothing is reserved until that is over.
        let handles =
            Vec::from_iter((0..batch.ids.len()).map(|nth| self.storage.slots.upcoming(nth)));
        let own: HashMap<Entity, Entity> = batch
            .ids
            .iter()
            .copied()
            .zip(handles.iter().copied())
            .collect();
        let map = |entity| match own.get(&entity) {
            Some(&handle) => handle,
            None if entity == Entity::NONE => entity,
            None => outside(entity),
        };
        // A parent outside must be alive already, or a new handle with its bits could close a cycle.
        batch
            .links
            .retain(|link| own.contains_key(&link.parent) || self.is_alive(map(link.parent)));
        batch.map_entities(&map)?;
        for _ in &handles {
            self.storage.slots.reserve();
        }
        for (row, name) in batch.named_rows() {
            // Of two that had one name in turn, the first gets it.
            _ = self.names.claim(handles[row], name);
        }
        if batch.taken_from == Some(self.id) {
            let mut scenes = self.scene_state();
            *scenes = scenes
                .take()
                .map(|it| it.renewed(&|old| own.get(&old).copied()));
        }
        self.move_in(batch, &handles, &|entity| entity, cause);
        self.flush();
        Ok(handles)
    }

    /// Adds a live entity to a batch.
    fn copy_row(&mut self, entity: Entity, is_taken: bool, batch: &mut EntityBatch) {
        batch.push_row(entity, self.is_active(entity));
        self.name(entity)
            .into_iter()
            .for_each(|name| batch.add_name(name));
        self.tags(entity).for_each(|tag| batch.add_tag(tag));
        if let Some(parent) = self.parent(entity) {
            let before = self.next_sibling(entity).filter(|_| is_taken);
            batch.links.push(Link {
                child: entity,
                parent,
                before,
            });
        }
        if let Some(unknown) = self.unknown_data(Some(entity)) {
            *batch.unknown_mut() = UnknownData {
                fields: Default::default(),
                pinned_key: unknown.pinned_key.clone().filter(|_| is_taken),
                ..unknown.clone()
            };
        }
        for component in self.storage.types_of(entity).into_owned() {
            let is_cloned = component.info().can_clone && !is_taken;
            let copy =
                |column: &mut dyn AnyBuffer| self.copy_value(entity, component, is_cloned, column);
            if !batch.add_value(component, copy) && !batch.left_out.contains(&component) {
                batch.left_out.push(component);
            }
        }
    }

    fn copy_value(
        &mut self,
        entity: Entity,
        component: ComponentType,
        is_cloned: bool,
        column: &mut dyn AnyBuffer,
    ) -> Option<Annotations> {
        let (of, enabled) = (component.value_type(), !self.is_disabled(entity, component));
        let unknown = if is_cloned {
            let location = self.storage.location(entity, component);
            column.push_clone(&mut self.storage, location);
            self.unknown_fields(Some(entity), of.0.id)
                .cloned()
                .map(Box::new)
        } else {
            let text = of.to_json(self, entity).ok()??;
            (of.0.decode)(column, &mut Reader::new(&text), &ByHandle, &mut Vec::new())?.unknown
        };
        Some(Annotations { enabled, unknown })
    }
}

impl EntityBatch {
    /// Redirects its values' references and its links.
    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) -> Result<(), WorldError> {
        let mut unknown = take(&mut self.unknown);
        for (row, data) in &mut unknown {
            for (nth, component) in self.types(*row).iter().enumerate() {
                let of = component.value_type();
                if let Some((fields, (column, position))) =
                    data.fields_of(of.0.id).zip(self.cell(*row, nth))
                {
                    let fields = of.mapped_unknown(Source::Buffer(column, position), fields, map);
                    Arc::make_mut(data).set_fields(of.0.id, fields);
                }
            }
        }
        self.unknown = unknown;
        for link in &mut self.links {
            (link.child, link.parent, link.before) =
                (map(link.child), map(link.parent), link.before.map(map));
        }
        for column in self.columns_mut() {
            let mut mapper = EntityMapper::new(map);
            column.map_entities(&mut mapper);
            if mapper.has_failed {
                let component = column.component();
                return Err(WorldError::Uncopyable { component });
            }
        }
        Ok(())
    }
}
