//! Copying entities out of a world as a batch, and putting a batch in.

use std::iter::successors;
use std::mem::take;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::dispatch::Cause;
use crate::entity::{Entity, EntityMapper};
use crate::json::{ByHandle, Reader, UnknownReferences};
use crate::reflect::transient::{Transient, TransientSearch};
use crate::reflect::value_info::Source;
use crate::storage::ComponentType;
use crate::world::{Annotations, EntityBatch, Link, UnknownData, World, WorldError};

impl World {
    /// Copies an entity with its descendants, and returns the copy, which has the same parent.
    ///
    /// The copies are unnamed. A reference to one of the originals becomes one to its copy. A
    /// component that is not `Clone` is copied as a save would, so its skipped fields start afresh.
    /// Hooks run with [`Cause::Restored`], since the children that they made are copied too, unless those
    /// are [`Transient`].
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
        Ok(self.insert_batch(&mut batch, Cause::Restored, |entity| entity)?[0])
    }

    /// Copies entities and their descendants into a batch, each once, parents before their children.
    /// [`Transient`] and absent descendants are left out.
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
        let outermost = self.outermost(roots.into_iter().collect())?;
        let mut batch = EntityBatch::default();
        batch.world = Some(self.id);
        for entity in self.families(&outermost, &mut batch) {
            self.copy_row(entity, None, &mut batch);
            if let Some(&component) = batch.left_out.first() {
                return Err(WorldError::Uncopyable { component });
            }
        }
        Ok(batch)
    }

    /// Moves the entities of a batch into the world under new handles, and returns those in the batch's
    /// order. All are in place before the first hook runs.
    ///
    /// References and parents within the batch follow. `outside` says what any other entity becomes:
    /// itself in the world that the batch came from, and [`Entity::NONE`] or a counterpart in another.
    /// An entity whose parent is dead gets none.
    ///
    /// # Errors
    ///
    /// If a name is taken, or a value whose references must change cannot be written as JSON. The
    /// world and the batch are then unchanged.
    pub fn insert_batch(
        &mut self,
        batch: &mut EntityBatch,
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
        let omitted = batch.omitted.clone();
        let map = |entity| match own.get(&entity) {
            Some(&handle) => handle,
            None if entity == Entity::NONE || omitted.contains(&entity) => Entity::NONE,
            None => outside(entity),
        };
        for column in batch.columns_mut() {
            let mut trial = EntityMapper::trial(&map);
            column.map_entities(&mut trial);
            if trial.has_failed {
                let name = column.component().value_type().name();
                return Err(WorldError::Unmappable { name });
            }
        }
        let mut batch = take(batch);
        let is_at_home = batch.world == Some(self.id);
        if is_at_home && !batch.is_taken {
            // The key by which unknown data knows an entity stays with the original.
            for (_, unknown) in &mut batch.unknown {
                Arc::make_mut(unknown).pinned_key = None;
            }
        }
        // A parent outside must be alive already, or a new handle with its bits could close a cycle.
        batch
            .links
            .retain(|link| own.contains_key(&link.parent) || self.is_member(map(link.parent)));
        batch.map_entities(&map);
        for _ in &handles {
            self.storage.slots.reserve();
        }
        for (row, name) in batch.named_rows() {
            // Of two that had one name in turn, the first gets it.
            _ = self.names.claim(handles[row], name);
        }
        if is_at_home && batch.is_taken {
            // A rollback may have brought the originals back, and then they stay in their scenes.
            let renew = |old| own.get(&old).copied().filter(|_| !self.is_alive(old));
            let mut scenes = self.scene_state();
            *scenes = scenes.take().map(|it| it.renewed(&renew));
        }
        self.move_in(batch, &handles, &|entity| entity, cause);
        self.flush();
        Ok(handles)
    }

    /// Each of some live entities once, less those that are below another of them.
    pub(super) fn outermost(&self, mut roots: Vec<Entity>) -> Result<Vec<Entity>, WorldError> {
        let mut below = HashSet::default();
        for &entity in &roots {
            if !self.is_alive(entity) {
                return Err(WorldError::DeadEntity { entity });
            } else if roots.len() > 1 && !below.contains(&entity) {
                below.extend(self.descendants(entity));
            }
        }
        roots.retain(|&root| below.insert(root));
        Ok(roots)
    }

    /// The roots and their descendants, but for the transient and the absent ones, which the batch notes as omitted.
    pub(super) fn families(&self, roots: &[Entity], batch: &mut EntityBatch) -> Vec<Entity> {
        let mut search = TransientSearch::new(self);
        roots.iter().for_each(|&root| search.add_below(root));
        batch.omitted.extend(search.found);
        let all = roots
            .iter()
            .flat_map(|&root| [root].into_iter().chain(self.descendants(root)));
        let (absent, mut all): (Vec<_>, Vec<_>) = all.partition(|&it| self.is_absent(it));
        batch.omitted.extend(absent);
        all.retain(|entity| !batch.omitted.contains(entity));
        all
    }

    /// Adds a live entity to a batch, with clones of its values unless it is given their `texts`.
    pub(super) fn copy_row(
        &mut self,
        entity: Entity,
        texts: Option<Vec<ComponentText>>,
        batch: &mut EntityBatch,
    ) {
        batch.push_row(entity, self.is_active(entity));
        self.name(entity)
            .into_iter()
            .for_each(|name| batch.add_name(name));
        self.tags(entity).for_each(|tag| batch.add_tag(tag));
        if let Some(prefab) = self.origin(entity) {
            batch.set_origin(prefab.clone());
        }
        let next_kept = |step: fn(&World, Entity) -> Option<Entity>| {
            successors(step(self, entity), |&it| step(self, it))
                .find(|it| !batch.omitted.contains(it))
        };
        if let Some(parent) = next_kept(World::parent) {
            let next = next_kept(World::next_sibling).unwrap_or(Entity::NONE);
            let before = batch.is_taken.then_some(next);
            batch.links.push(Link {
                child: entity,
                parent,
                before,
            });
        }
        if let Some(unknown) = self.unknown_data(Some(entity)) {
            *batch.unknown_mut() = UnknownData {
                fields: Default::default(),
                ..unknown.clone()
            };
        }
        if let Some(texts) = texts {
            for text in texts {
                // The marker has no JSON, and nothing to release.
                if text.component.is::<Transient>() {
                    self.clone_value(entity, text.component, batch)
                } else {
                    text.add_to(batch)
                }
            }
            return;
        }
        for component in self.storage.types_of(entity).into_owned() {
            if component.info().can_clone {
                self.clone_value(entity, component, batch);
            } else {
                ComponentText::of(self, entity, component).add_to(batch);
            }
        }
    }

    fn clone_value(&mut self, entity: Entity, component: ComponentType, batch: &mut EntityBatch) {
        batch.add_value(component, |column| {
            let location = self.storage.location(entity, component);
            column.push_clone(&mut self.storage, location);
            let unknown = self.unknown_fields(Some(entity), component.info().id);
            Some(Annotations {
                enabled: !self.is_disabled(entity, component),
                unknown: unknown.cloned().map(Box::new),
            })
        });
    }
}

/// A component as a save would have it.
pub(super) struct ComponentText {
    component: ComponentType,
    enabled: bool,
    json: Option<String>,
    references: UnknownReferences,
}

impl ComponentText {
    fn of(world: &World, entity: Entity, component: ComponentType) -> Self {
        Self {
            component,
            enabled: !world.is_disabled(entity, component),
            json: component.value_type().to_json(world, entity).ok().flatten(),
            references: world
                .unknown_fields(Some(entity), component.info().id)
                .map(|it| it.references.clone())
                .unwrap_or_default(),
        }
    }

    pub(super) fn all(world: &World, entity: Entity) -> Vec<Self> {
        let types = world.storage.types_of(entity);
        types
            .iter()
            .map(|&it| Self::of(world, entity, it))
            .collect()
    }

    fn add_to(self, batch: &mut EntityBatch) {
        let (component, enabled) = (self.component, self.enabled);
        let is_added = self.json.is_some_and(|json| {
            batch.add_value(component, |column| {
                let (decode, reader) = (component.value_type().0.decode, &mut Reader::new(&json));
                let mut unknown = decode(column, reader, &ByHandle, &mut Vec::new())?.unknown;
                if let Some(unknown) = &mut unknown {
                    unknown.references = self.references;
                }
                Some(Annotations { enabled, unknown })
            })
        });
        if !is_added && !batch.left_out.contains(&component) {
            batch.left_out.push(component);
        }
    }
}

impl EntityBatch {
    /// Redirects its values' references and its links.
    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        let mut unknown = take(&mut self.unknown);
        for (row, data) in &mut unknown {
            UnknownData::map_references(data, map);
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
            column.map_entities(&mut EntityMapper::new(map));
        }
    }
}
