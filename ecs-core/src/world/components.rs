//! Adding, reading and removing typed components.

use super::{Note, World};
use crate::component::index_of;
use crate::storage::{Columns, Owners};
use crate::{AnyComponent, Cause, ComponentType, Entity, Fields, FieldsMut, Mut, Ref, WorldError};

impl World {
    /// Adds a component to an entity. A second one of a type replaces the first.
    ///
    /// # Errors
    ///
    /// If the entity is dead.
    #[inline]
    #[doc(alias = "insert")]
    pub fn add<C: AnyComponent>(&mut self, entity: Entity, component: C) -> Result<(), WorldError> {
        let is_alive = self.add_now(entity, component, Note::default(), Cause::Added);
        self.settle();
        if is_alive {
            Ok(())
        } else {
            Err(WorldError::DeadEntity { entity })
        }
    }

    /// Takes a component off an entity, after its `on_detach`.
    #[inline]
    pub fn remove<C: AnyComponent>(&mut self, entity: Entity) -> Option<C> {
        let component = self.remove_now(entity);
        self.settle();
        component
    }

    /// An entity's component: `&C`, or for a `columns` component a reference to each field.
    #[inline]
    pub fn get<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let location = self.storage.slots.locate_loosely(entity)?;
        self.storage
            .columns::<C>()?
            .get(location.table(), location.row())
    }

    /// An entity's component, to change. No hook runs and no event is emitted.
    #[inline]
    pub fn get_mut<C: AnyComponent>(&mut self, entity: Entity) -> Option<Mut<'_, C>> {
        let location = self.storage.slots.locate_loosely(entity)?;
        self.storage
            .columns_mut::<C>()?
            .get_mut(location.table(), location.row())
    }

    /// Whether the entity is alive and has the component.
    #[inline]
    pub fn has<C: AnyComponent>(&self, entity: Entity) -> bool {
        self.has_index(entity, index_of::<C>())
    }

    #[inline]
    pub(crate) fn has_index(&self, entity: Entity, index: usize) -> bool {
        self.storage
            .table_of(entity)
            .is_some_and(|table| table.has(index))
    }

    /// Each field of a `#[component(columns)]` type, indexed by entity.
    ///
    /// A component that is stored whole counts as one [`Field`](crate::Field). For many look-ups in
    /// a row, indexing that is faster than [`get`](Self::get).
    #[inline]
    pub fn fields<C: AnyComponent>(&self) -> Fields<'_, C> {
        let owners = Owners {
            slots: &self.storage.slots,
            names: &self.names,
            tables: &self.storage.tables,
            component: const { C::DEFINITION.type_name },
        };
        C::Columns::fields(self.storage.columns::<C>(), owners)
    }

    /// Each field of a `#[component(columns)]` type, mutably indexed by entity. A component that is
    /// stored whole counts as one [`FieldMut`](crate::FieldMut).
    ///
    /// ```
    /// # use ecs_core::prelude::*;
    /// #[derive(Component, Default)]
    /// #[component(columns)]
    /// struct PositionComponent {
    ///     x: f32,
    ///     y: f32,
    /// }
    ///
    /// let mut world = World::new();
    /// let player = world.spawn(PositionComponent::default());
    /// let mut position = world.fields_mut::<PositionComponent>();
    /// position.x[player] = 100.0;
    /// assert_eq!(position.x.get(player), Some(&100.0));
    /// ```
    #[inline]
    pub fn fields_mut<C: AnyComponent>(&mut self) -> FieldsMut<'_, C> {
        let component = ComponentType::of::<C>();
        self.storage.ensure_store(component);
        let owners = Owners {
            slots: &self.storage.slots,
            names: &self.names,
            tables: &self.storage.tables,
            component: component.type_name(),
        };
        let store = self.storage.stores[component.index()].as_deref_mut();
        let columns = store.and_then(|store| store.columns_mut::<C>());
        columns.expect("the store was just made").fields_mut(owners)
    }
}
