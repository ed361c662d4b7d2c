//! Copies of entities that are in the world.

use std::borrow::Cow;
use std::cell::Cell;

use foldhash::HashMap;

use super::references::{ByHandle, ByName};
use super::values::{ComponentState, Values};
use crate::codec::data::Change;
use crate::dispatch::Cause;
use crate::entity::Entity;
use crate::json::{Names, Reader, Writer};
use crate::storage::ComponentType;
use crate::world::{World, WorldError};

/// The copy of each original.
type Copies = HashMap<Entity, Entity>;

/// Writes each original as its copy.
struct Redirected<'a> {
    copies: &'a Copies,
    met_one: Cell<bool>,
}

impl Names for Redirected<'_> {
    fn name(&self, entity: Entity) -> Option<Cow<'_, str>> {
        let copy = self.copies.get(&entity);
        self.met_one.set(self.met_one.get() || copy.is_some());
        ByHandle.name(*copy.unwrap_or(&entity))
    }
}

struct Copied {
    component: ComponentType,
    value: Box<dyn Values>,
    state: ComponentState,
}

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
        if !self.is_alive(entity) {
            return Err(WorldError::DeadEntity { entity });
        }
        let originals: Vec<Entity> = [entity]
            .into_iter()
            .chain(self.descendants(entity))
            .collect();
        let copies: Copies = originals
            .iter()
            .map(|&it| (it, self.reserve_unnamed()))
            .collect();
        // A panic leaves this as it is, and is passed on by the flush.
        let mut values = Err(WorldError::DeadEntity { entity });
        self.catching(|world| {
            values = originals
                .iter()
                .map(|&original| world.copy_values(original, &copies))
                .collect();
        });
        let result = values.map(|values| self.place_copies(&originals, &copies, values));
        if result.is_err() {
            originals
                .iter()
                .rev()
                .for_each(|original| self.cancel_reservation(copies[original]));
        }
        self.flush();
        result.map(|()| copies[&entity])
    }

    fn copy_values(
        &mut self,
        original: Entity,
        copies: &Copies,
    ) -> Result<Vec<Copied>, WorldError> {
        let types = self.entity(original).map(|it| it.components().to_vec());
        let types = types.into_iter().flatten();
        types
            .map(|component| self.copy_value(original, component, copies))
            .collect()
    }

    fn copy_value(
        &mut self,
        original: Entity,
        component: ComponentType,
        copies: &Copies,
    ) -> Result<Copied, WorldError> {
        let mut state = ComponentState {
            enabled: !self.is_disabled(original, component),
            unknown: self
                .unknown_fields(original, component)
                .cloned()
                .map(Box::new),
        };
        let names = Redirected {
            copies,
            met_one: Cell::new(false),
        };
        let mut writer = Writer::compact();
        let annotations = (true, state.unknown.as_deref());
        let written = component.encode(self, original, annotations, &names, &mut writer);
        let text = writer.finish();

        let mut value = (component.codec().new_values)();
        if !value.push_clone(self, original) {
            if component.is_transient() {
                return Err(WorldError::Uncopyable { component });
            }
            written?;
            state.unknown = self.read_copy(component, &text, &mut *value)?.unknown;
            return Ok(Copied {
                component,
                value,
                state,
            });
        }
        value.visit_entities(&mut |entity| *entity = *copies.get(entity).unwrap_or(entity));
        if names.met_one.get() {
            written?;
            // References in nested types are reached through the text alone.
            let mut clone = Writer::compact();
            value.encode_next(annotations, &ByHandle, &mut clone)?;
            let clone = clone.finish();
            if clone != text {
                let mut read = (component.codec().new_values)();
                state.unknown = self.read_copy(component, &text, &mut *read)?.unknown;
                value.swap_fields(&mut *read, Change::new(&clone, Some(&text)));
            }
        }
        Ok(Copied {
            component,
            value,
            state,
        })
    }

    fn read_copy(
        &self,
        component: ComponentType,
        text: &str,
        into: &mut dyn Values,
    ) -> Result<ComponentState, WorldError> {
        let state = into.decode(&mut Reader::new(text), &ByName(self), &mut Vec::new());
        state.ok_or(WorldError::Uncopyable { component })
    }

    fn place_copies(&mut self, originals: &[Entity], copies: &Copies, values: Vec<Vec<Copied>>) {
        let (mut placed, mut is_observed) = (Vec::new(), false);
        for (&original, values) in originals.iter().zip(values) {
            let copy = copies[&original];
            for tag in self.tags(original).map(str::to_owned).collect::<Vec<_>>() {
                self.tag_reserved(copy, &tag);
            }
            if let Some(unknown) = self.unknown(original) {
                let kept = (
                    unknown.components.clone(),
                    unknown.keys.clone(),
                    unknown.serial,
                );
                let unknown = self.unknown_mut(copy);
                (unknown.components, unknown.keys, unknown.serial) = kept;
            }
            if let Some(parent) = self.parent(original) {
                self.link_reserved(copy, *copies.get(&parent).unwrap_or(&parent));
            }
            let types: Vec<ComponentType> = values.iter().map(|it| it.component).collect();
            let table = self.table_for(self.is_active(original), &types);
            for Copied {
                component,
                mut value,
                state,
            } in values
            {
                self.push_unplaced(|storage| value.store_next(storage, table as usize, 1));
                state.apply(self, copy, component);
            }
            is_observed |= self.place_pushed(table, copy);
            placed.push((copy, types));
        }
        for (copy, types) in placed.iter().filter(|_| is_observed) {
            self.notify_spawn(*copy, types, Cause::Added);
        }
    }
}
