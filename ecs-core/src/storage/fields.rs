use std::ops::{Index, IndexMut};

use super::{ComponentType, Tables, VecColumns};
use crate::entity::{Entity, Location, Names, Slots};

/// Finds an entity's row for a field, and names the entity if it has none.
#[derive(Clone, Copy)]
pub struct RowLookup<'a> {
    pub(crate) slots: &'a Slots,
    pub(crate) names: &'a Names,
    pub(crate) tables: &'a Tables,
    pub(crate) component: ComponentType,
}

impl<'a> RowLookup<'a> {
    /// Makes columns indexable by entity.
    #[inline]
    pub fn field<T>(self, columns: Option<&'a VecColumns<T>>) -> Field<'a, T> {
        Field {
            columns: columns.map_or(&[], |columns| &columns.0),
            lookup: self,
        }
    }

    /// Makes columns mutably indexable by entity.
    #[inline]
    pub fn field_mut<T>(self, columns: &'a mut VecColumns<T>) -> FieldMut<'a, T> {
        FieldMut {
            columns: &mut columns.0,
            lookup: self,
        }
    }

    #[inline]
    fn locate(self, entity: Entity) -> Option<Location> {
        let location = self.slots.locate_loosely(entity)?;
        match self.component.is_sparse() {
            true => self.tables.locate_sparse(entity, self.component.index()),
            false => Some(location),
        }
    }

    #[inline]
    fn get<T>(self, columns: &[Vec<T>], entity: Entity) -> Option<&T> {
        let location = self.locate(entity)?;
        columns.get(location.table())?.get(location.row())
    }

    #[cold]
    #[track_caller]
    fn missing(self, entity: Entity) -> ! {
        let who = match self.slots.locate(entity).map(|_| self.names.get(entity)) {
            Some(Some(name)) => format!("entity {name:?} ({entity})"),
            Some(None) => format!("entity {entity}"),
            None => format!("the dead entity {entity}"),
        };
        let component = self.component.type_name();
        panic!("{who} has no {component}; call `get` in place of indexing where it may be missing")
    }
}

/// A component, or one field of a `columns` component, indexed by entity. See
/// [`World::fields`](crate::World::fields).
///
/// # Panics
///
/// Indexing panics if the entity lacks the component; [`get`](Self::get) does not.
pub struct Field<'a, T> {
    columns: &'a [Vec<T>],
    lookup: RowLookup<'a>,
}

impl<'a, T> Field<'a, T> {
    /// The entity's value, if it has the component.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&'a T> {
        self.lookup.get(self.columns, entity)
    }

    /// The whole field as bytes, with no copy: one slice for each of the
    /// [`chunks`](crate::QueryIter::chunks) of a query for the component, in the same order.
    ///
    /// # Panics
    ///
    /// If the component is sparse, since it has no chunks.
    #[cfg(feature = "bytemuck")]
    pub fn bytes(&self) -> impl Iterator<Item = &'a [u8]> + use<'a, T>
    where
        T: bytemuck::NoUninit,
    {
        let (component, tables) = (self.lookup.component, self.lookup.tables.all());
        assert!(
            !component.is_sparse(),
            "{component:?} is sparse, so it has no chunks; remove `sparse`, or walk a query"
        );
        let columns = self.columns.iter().zip(tables);
        columns
            .filter(|(column, table)| table.is_active() && !column.is_empty())
            .map(|(column, _)| bytemuck::cast_slice(column))
    }
}

impl<T> Index<Entity> for Field<'_, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, entity: Entity) -> &T {
        match self.get(entity) {
            Some(value) => value,
            None => self.lookup.missing(entity),
        }
    }
}

/// A component, or one field of a `columns` component, mutably indexed by entity. See
/// [`World::fields_mut`](crate::World::fields_mut).
///
/// # Panics
///
/// Indexing panics if the entity lacks the component; [`get`](Self::get) and
/// [`get_mut`](Self::get_mut) do not.
pub struct FieldMut<'a, T> {
    columns: &'a mut [Vec<T>],
    lookup: RowLookup<'a>,
}

impl<T> FieldMut<'_, T> {
    /// The entity's value, if it has the component.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.lookup.get(self.columns, entity)
    }

    /// The entity's value, to change, if it has the component.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let location = self.lookup.locate(entity)?;
        self.columns
            .get_mut(location.table())?
            .get_mut(location.row())
    }
}

impl<T> Index<Entity> for FieldMut<'_, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, entity: Entity) -> &T {
        match self.get(entity) {
            Some(value) => value,
            None => self.lookup.missing(entity),
        }
    }
}

impl<T> IndexMut<Entity> for FieldMut<'_, T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, entity: Entity) -> &mut T {
        let lookup = self.lookup;
        match self.get_mut(entity) {
            Some(value) => value,
            None => lookup.missing(entity),
        }
    }
}
