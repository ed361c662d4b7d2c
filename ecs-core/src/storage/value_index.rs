//! From a value to the entities that have it.

use std::any::Any;
use std::hash::Hash;

use super::row_index::RowIndex;
use super::{AnyComponent, AnyStore, ComponentType, Gap, Owners, Storage, index_of};
use crate::entity::Location;

/// A component that says `#[component(index)]`, so that its entities can be found by its value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no index",
    note = "add `#[component(index)]` to `{Self}`, and derive `Clone`, `PartialEq`, `Eq` and `Hash`"
)]
pub trait Indexed: AnyComponent + Clone + Eq + Hash {}

impl Storage {
    /// Brings the index of `C` up to date. If the type's own code panics, the next call starts afresh.
    pub(crate) fn catch_up_values<C: Indexed>(&mut self) {
        let (nth, tables) = (index_of::<C>(), &self.tables);
        let Some(store) = self
            .stores
            .get_mut(nth)
            .and_then(|it| it.as_deref_mut()?.typed_mut::<C>())
        else {
            return;
        };
        self.indexes
            .resize_with(self.indexes.len().max(nth + 1), || None);
        let known = self.indexes[nth].take().and_then(|it| it.downcast().ok());
        let mut index: Box<RowIndex<C>> = known.unwrap_or_else(|| Box::new(RowIndex::new()));
        let marks = std::mem::take(index.marks(store.log(), tables));
        for (table, _, rows) in marks.tables(tables, nth) {
            let len = index.seen_in(table, store.rows_in(table)).len();
            for row in rows.below(len) {
                let location = Location::new(table, row);
                store.with_value(location, |value| {
                    let keys = std::slice::from_ref(value);
                    if index.seen[table][row].keys() != keys {
                        index.update(location, keys, |_| true);
                    }
                });
            }
        }
        index.finish_reading(marks, store.log(), tables);
        self.indexes[nth] = Some(index);
    }

    /// The entities that had the value when the index last caught up.
    pub(crate) fn indexed<C: Indexed>(&self, value: &C, gap: Gap) -> Owners {
        let index = self.indexes.get(index_of::<C>()).and_then(Option::as_deref);
        let index = index.and_then(|it| (it as &dyn Any).downcast_ref::<RowIndex<C>>());
        self.owners(
            index.and_then(|it| it.rows.get(value)),
            ComponentType::of::<C>(),
            gap,
        )
    }
}
