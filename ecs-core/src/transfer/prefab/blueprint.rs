//! From a blueprint to the batch of one instance.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::value::{PrefabValue, placeholder, target_of};
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::unknown_name;
use crate::storage::{AnyComponent, Buffer, Bundle, ComponentType};
use crate::world::{EntityBatch, Overrides, UnknownData, World};

/// What one spawn of a prefab makes.
#[derive(Default)]
pub struct Blueprint {
    /// The root first, and each parent before its children.
    pub entities: Vec<BlueprintEntity>,
    /// The names of the entities outside it that it refers to.
    pub outside: Vec<String>,
    /// Why it cannot be spawned, if that is known.
    pub refusal: Option<String>,
}

/// One entity of a [`Blueprint`].
pub struct BlueprintEntity {
    /// An index into the blueprint's entities.
    pub parent: Option<usize>,
    /// The prefab that it is an instance of.
    pub prefab: Option<Arc<str>>,
    /// Its own flag.
    pub is_active: bool,
    /// Its tags.
    pub tags: Vec<Arc<str>>,
    /// Each component, with the target of each of its references: an index into the blueprint's
    /// `entities` followed by its `outside`.
    pub values: Vec<(Arc<PrefabValue>, Vec<usize>)>,
    /// Its unknown components and keys, if it has any.
    pub unknown: Option<Arc<UnknownData>>,
    /// The strings in its unknown components and fields that mean one of the `entities`, sorted for each
    /// component: the name of that, the string, and the index.
    pub mentions: Vec<(String, String, usize)>,
}

/// The entities of one spawn, followed by those outside it that it refers to.
pub(super) type Handles = SmallVec<[Entity; 4]>;

/// A blueprint, with what every spawn would otherwise work out again.
pub(super) struct Plan {
    blueprint: Blueprint,
    /// Whether a value lacks a required field.
    is_incomplete: bool,
    /// If every value can be cloned, an instance with placeholders for its handles, once it is made.
    instance: Option<OnceLock<EntityBatch>>,
    /// The values of the root, once they are read.
    root: OnceLock<EntityBatch>,
}

impl BlueprintEntity {
    fn values<'a>(
        &'a self,
        replaced: &'a [ComponentType],
    ) -> impl Iterator<Item = &'a (Arc<PrefabValue>, Vec<usize>)> {
        (self.values.iter()).filter(|(value, _)| !replaced.contains(&value.component))
    }
}

impl Plan {
    pub(super) fn new(blueprint: Blueprint) -> Self {
        let values = || {
            blueprint
                .entities
                .iter()
                .flat_map(|entity| &entity.values)
                .map(|it| &it.0)
        };
        Self {
            is_incomplete: blueprint.refusal.is_some()
                || values().any(|value| value.lacks.is_some()),
            instance: values().all(|value| value.is_cloned()).then(OnceLock::new),
            root: OnceLock::new(),
            blueprint,
        }
    }

    pub(super) fn root(&self) -> &BlueprintEntity {
        &self.blueprint.entities[0]
    }

    pub(super) fn root_value<C: AnyComponent>(&self) -> Option<&C> {
        let batch = self.root.get_or_init(|| {
            let mut batch = EntityBatch::default();
            batch.push_row(Entity::NONE, true);
            for (value, targets) in &self.root().values {
                _ = value.add_to(&mut batch, &vec![Entity::NONE; targets.len()]);
            }
            batch.add_required();
            batch
        });
        let nth = batch.types(0).iter().position(|it| it.is::<C>())?;
        let (column, position) = batch.cell(0, nth)?;
        Some(
            (column as &dyn Any)
                .downcast_ref::<Buffer<C>>()?
                .get(position),
        )
    }

    /// The handles of a spawn whose root is given the `replaced` types, or why there can be none.
    #[inline]
    pub(super) fn handles(
        &self,
        find: impl Fn(&str) -> Option<Entity>,
        replaced: &[ComponentType],
    ) -> Result<Handles, String> {
        let mut handles = Handles::from_elem(Entity::NONE, self.len());
        let mut is_doubtful = self.is_incomplete;
        for name in &self.blueprint.outside {
            let found = find(name);
            is_doubtful |= found.is_none();
            handles.push(found.unwrap_or(Entity::NONE));
        }
        if is_doubtful {
            self.check(&handles[self.len()..], replaced)?;
        }
        Ok(handles)
    }

    /// How many entities a spawn makes. The caller reserves that many of the handles.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.blueprint.entities.len()
    }

    #[cold]
    fn check(&self, outside: &[Entity], mut replaced: &[ComponentType]) -> Result<(), String> {
        self.blueprint.refusal.clone().map_or(Ok(()), Err)?;
        for entity in &self.blueprint.entities {
            for (value, targets) in entity.values(std::mem::take(&mut replaced)) {
                if let Some(lack) = &value.lacks {
                    return Err(lack.clone());
                }
                let mut targets = targets.iter().filter_map(|nth| nth.checked_sub(self.len()));
                if let Some(nth) = targets.find(|&nth| outside[nth] == Entity::NONE) {
                    let name = unknown_name(&self.blueprint.outside[nth]);
                    return Err(format!("{}: {name}", value.component));
                }
            }
        }
        Ok(())
    }

    /// An instance in which the nth handle is `handle(nth)`.
    fn batch(
        &self,
        handle: &dyn Fn(usize) -> Entity,
        mut replaced: &[ComponentType],
    ) -> Result<EntityBatch, String> {
        let mut batch = EntityBatch::default();
        batch.has_no_references = true;
        for (row, entity) in self.blueprint.entities.iter().enumerate() {
            batch.push_row(handle(row), entity.is_active);
            entity.tags.iter().for_each(|tag| batch.add_tag(tag));
            entity
                .prefab
                .iter()
                .for_each(|name| batch.set_origin(name.clone()));
            batch
                .unknown
                .extend(entity.unknown.clone().map(|unknown| (row, unknown)));
            if let Some(parent) = entity.parent {
                batch.add_link(handle(row), handle(parent));
            }
            for (value, targets) in entity.values(std::mem::take(&mut replaced)) {
                batch.has_no_references &= targets.is_empty();
                let targets = Handles::from_iter(targets.iter().map(|&nth| handle(nth)));
                value.add_to(&mut batch, &targets)?;
            }
            for (name, text, target) in &entity.mentions {
                let known = entity
                    .values
                    .iter()
                    .find(|it| it.0.value_type.name() == name);
                let references = batch
                    .unknown_mut()
                    .references_of(name, known.map(|it| it.0.value_type.0.id));
                references
                    .into_iter()
                    .for_each(|all| all.push((text.as_str().into(), handle(*target))));
            }
        }
        Ok(batch)
    }

    /// Places an instance and runs its hooks. `given` lists the types of `bundle`.
    #[inline]
    pub(super) fn spawn<B: Bundle>(
        &self,
        world: &mut World,
        handles: &[Entity],
        bundle: B,
        given: &[ComponentType],
    ) -> Result<(), String> {
        if B::LEN == 0 {
            return self.place(world, handles, None);
        }
        let own = self.blueprint.entities[0].values.iter();
        let mut all = SmallVec::<[ComponentType; 16]>::from_iter(own.map(|it| it.0.component));
        for &component in given {
            if !all.contains(&component) {
                all.push(component);
            }
        }
        let mut bundle = Some(bundle);
        let push = &mut |world: &mut World, table| {
            if let Some(bundle) = bundle.take() {
                bundle.store(&mut world.storage, table as usize);
            }
            if B::LEN > 1 {
                // Of a type that comes twice, the last stays.
                world.storage.drop_unplaced(table, 1, &mut world.panic);
            }
        };
        let all = &all;
        self.place(world, handles, Some(&mut Overrides { all, given, push }))
    }

    fn place(
        &self,
        world: &mut World,
        handles: &[Entity],
        mut overrides: Option<&mut Overrides>,
    ) -> Result<(), String> {
        let (own, map) = (&handles[..self.len()], |entity| target_of(entity, handles));
        let made;
        let (batch, is_observed) = match &self.instance {
            Some(kept) => {
                let batch = match kept.get() {
                    Some(batch) => batch,
                    None => {
                        let batch = self.batch_or_cancel(world, own, &placeholder, &[])?;
                        kept.get_or_init(|| batch)
                    }
                };
                (
                    batch,
                    world.place_batch(batch, own, &map, overrides.as_deref_mut()),
                )
            }
            None => {
                let given = overrides.as_ref().map_or(&[][..], |it| it.given);
                let mut batch = self.batch_or_cancel(world, own, &|nth| handles[nth], given)?;
                let is_observed =
                    world.place_batch(&mut batch, own, &map, overrides.as_deref_mut());
                made = batch;
                (&made, is_observed)
            }
        };
        if is_observed.ok_or(UNCOPYABLE)? {
            let root_types = overrides.map_or(batch.types(0), |it| it.all);
            world.notify_spawn(own[0], root_types, Cause::Added, false);
            world.notify_placed(batch, own, 1..own.len(), Cause::Added, false);
        }
        Ok(())
    }

    /// [`batch`](Self::batch), which runs user code. If that fails, the reserved handles go back.
    #[inline(never)]
    fn batch_or_cancel(
        &self,
        world: &mut World,
        reserved: &[Entity],
        handle: &dyn Fn(usize) -> Entity,
        replaced: &[ComponentType],
    ) -> Result<EntityBatch, String> {
        let mut batch = None;
        world.catching(|_| batch = Some(self.batch(handle, replaced)));
        let batch = batch.unwrap_or_else(|| Err(UNCOPYABLE.to_owned()));
        batch.inspect_err(|_| world.cancel_reservations(reserved))
    }
}

const UNCOPYABLE: &str = "one of its values could not be copied";
