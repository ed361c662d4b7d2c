//! Adding, reading and removing typed components.

use super::World;
use crate::entity::Entity;
use crate::storage::{
    AnyComponent, Columns, ComponentType, Fields, FieldsMut, Mut, Ref, RowLookup, STORED, Store,
};

impl World {
    /// An entity's component: `&C`, or for a `columns` component a reference to each field.
    #[inline]
    pub fn get<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>> {
        let location = self.storage.locate::<C>(entity)?;
        self.storage.store::<C>()?.get(location)
    }

    /// An entity's component, to change. No hook runs and no event is emitted.
    #[inline]
    pub fn get_mut<C: AnyComponent>(&mut self, entity: Entity) -> Option<Mut<'_, C>> {
        let location = self.storage.locate::<C>(entity)?;
        self.storage.store_mut::<C>()?.get_mut(location)
    }

    /// Whether the entity is alive and has the component.
    #[inline]
    pub fn has<C: AnyComponent>(&self, entity: Entity) -> bool {
        self.has_type(entity, ComponentType::of::<C>())
    }

    #[inline]
    pub(crate) fn has_type(&self, entity: Entity, component: ComponentType) -> bool {
        self.storage.find(entity, component).is_some()
    }

    /// Each field of a `#[component(columns)]` type, indexed by entity.
    ///
    /// A component that is stored whole counts as one [`Field`](crate::Field). For many look-ups in
    /// a row, indexing that is faster than [`get`](Self::get).
    #[inline]
    pub fn fields<C: AnyComponent>(&self) -> Fields<'_, C> {
        let lookup = RowLookup {
            slots: &self.storage.slots,
            names: &self.names,
            tables: &self.storage.tables,
            component: ComponentType::of::<C>(),
        };
        C::Columns::fields(self.storage.store::<C>().map(Store::columns), lookup)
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
        let lookup = RowLookup {
            slots: &self.storage.slots,
            names: &self.names,
            tables: &self.storage.tables,
            component,
        };
        let store = self.storage.stores[component.index()].as_deref_mut();
        let store = store.and_then(|store| store.typed_mut::<C>());
        let (columns, marks) = store.expect(STORED).columns_and_marks();
        if let Some(marks) = marks {
            let tables = &self.storage.tables;
            let with_type = (0..tables.all().len()).filter(|&id| tables.has(id, component.index()));
            with_type.for_each(|id| marks.mark_table(id));
        }
        columns.fields_mut(lookup)
    }
}
