use super::{AnyComponent, ComponentType};
use crate::entity::Location;
use crate::query::Lender;
use crate::storage::{Columns, Storage};

mod sealed {
    pub trait Sealed {}
}

/// What an entity is spawned with: one component, or a tuple of up to twelve bundles.
///
/// If a type comes twice, the later value replaces the earlier one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "add `#[derive(Component)]` to each type that sits on an entity"
)]
pub trait Bundle: sealed::Sealed + Send + 'static {
    #[doc(hidden)]
    const LEN: usize;

    /// The columns of every type, borrowed at once for a batch.
    #[doc(hidden)]
    type Columns<'w>;

    #[doc(hidden)]
    fn list(types: &mut Vec<ComponentType>);

    /// For a bundle that has each type once.
    #[doc(hidden)]
    fn store(self, storage: &mut Storage, table: usize);

    /// For a bundle that repeats a type.
    #[doc(hidden)]
    fn store_or_replace(self, storage: &mut Storage, location: Location);

    #[doc(hidden)]
    fn columns<'w>(lender: &mut impl Lender<'w>, table: usize, more: usize) -> Self::Columns<'w>;

    #[doc(hidden)]
    fn push(self, columns: &mut Self::Columns<'_>, table: usize);
}

impl<C: AnyComponent> sealed::Sealed for C {}

impl<C: AnyComponent> Bundle for C {
    const LEN: usize = 1;

    type Columns<'w> = &'w mut C::Columns;

    fn list(types: &mut Vec<ComponentType>) {
        types.push(ComponentType::of::<C>());
    }

    #[inline]
    fn store(self, storage: &mut Storage, table: usize) {
        storage.stored::<C>().push(table, self);
    }

    fn store_or_replace(self, storage: &mut Storage, location: Location) {
        let columns = storage.stored::<C>();
        let is_repeat = columns.rows_in(location.table()) > location.row();
        let _earlier = is_repeat.then(|| columns.swap_remove(location.table(), location.row()));
        columns.push(location.table(), self);
    }

    fn columns<'w>(lender: &mut impl Lender<'w>, table: usize, more: usize) -> &'w mut C::Columns {
        let store = lender.unique(super::index_of::<C>());
        let columns = store.and_then(|store| store.columns_mut::<C>());
        let columns = columns.expect("a table's types have stores");
        columns.reserve(table, more);
        columns
    }

    #[inline]
    fn push(self, columns: &mut &mut C::Columns, table: usize) {
        columns.push(table, self);
    }
}

macro_rules! tuple_bundle {
    ($($part:ident $index:tt)*) => {
        impl<$($part: Bundle),*> sealed::Sealed for ($($part,)*) {}

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Bundle),*> Bundle for ($($part,)*) {
            const LEN: usize = 0 $(+ $part::LEN)*;

            type Columns<'w> = ($($part::Columns<'w>,)*);

            fn list(types: &mut Vec<ComponentType>) {
                $($part::list(types);)*
            }

            #[inline]
            fn store(self, storage: &mut Storage, table: usize) {
                $(self.$index.store(storage, table);)*
            }

            fn store_or_replace(self, storage: &mut Storage, location: Location) {
                $(self.$index.store_or_replace(storage, location);)*
            }

            fn columns<'w>(lender: &mut impl Lender<'w>, table: usize, more: usize) -> Self::Columns<'w> {
                ($($part::columns(lender, table, more),)*)
            }

            #[inline]
            fn push(self, columns: &mut Self::Columns<'_>, table: usize) {
                $(self.$index.push(&mut columns.$index, table);)*
            }
        }
    };
}

/// Calls `tuple_bundle!` for every prefix of the list.
macro_rules! tuple_bundles {
    ([$($done:tt)*]) => {
        tuple_bundle!($($done)*);
    };
    ([$($done:tt)*] $part:ident $index:tt $($rest:tt)*) => {
        tuple_bundle!($($done)*);
        tuple_bundles!([$($done)* $part $index] $($rest)*);
    };
}

tuple_bundles!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
