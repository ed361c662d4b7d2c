use std::marker::PhantomData;

use super::{Condition, Query, Sets, ViewQuery, With, Without, for_tuples};
use crate::entity::Entity;
use crate::storage::{AnyComponent, Tables};

/// A query term that keeps the entities that pass at least one filter of a tuple, as in
/// `Or<(With<A>, With<B>)>`. Its item is `()`.
///
/// A filter is [`With`], [`Without`], `Or`, or a tuple of filters that must all pass.
pub struct Or<T>(pub(super) PhantomData<fn() -> T>);

/// A term that borrows nothing, and so can stand in an [`Or`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter, so it cannot stand in `Or`",
    note = "write `With<T>` in `Or`, and `Option<&T>` beside it to read the value"
)]
pub trait FilterTerm: Query + ViewQuery {
    /// Like `Query::tables`, but a tuple needs only one of its terms to match.
    #[inline]
    fn any_tables(tables: &Tables, block: usize) -> u64 {
        Self::tables(tables, block)
    }

    /// Like `Query::matches_entity`, in the same way.
    #[inline]
    fn any_matches(tables: &Tables, id: usize, entity: Entity) -> bool {
        Self::matches_entity(tables, id, entity)
    }

    /// Like `Query::sets`, in the same way.
    fn any_sets(tables: &Tables, id: usize) -> Option<Sets> {
        Self::sets(tables, id)
    }

    /// Like `ViewQuery::condition`, in the same way.
    fn any_condition() -> Condition {
        Self::condition()
    }
}

impl<T: AnyComponent> FilterTerm for With<T> {}
impl<T: AnyComponent> FilterTerm for Without<T> {}
impl<T: FilterTerm> FilterTerm for Or<T> {}

macro_rules! tuple_filter {
    ($($term:ident $value:ident)+) => {
        impl<$($term: FilterTerm),+> FilterTerm for ($($term,)+) {
            #[inline]
            fn any_tables(tables: &Tables, block: usize) -> u64 {
                $($term::tables(tables, block))|+
            }

            #[inline]
            fn any_matches(tables: &Tables, id: usize, entity: Entity) -> bool {
                $($term::matches_entity(tables, id, entity))||+
            }

            fn any_sets(tables: &Tables, id: usize) -> Option<Sets> {
                let mut sets = Sets::new();
                $(if $term::matches(tables, id) {
                    sets.extend($term::sets(tables, id)?);
                })+
                Some(sets)
            }

            fn any_condition() -> Condition {
                Condition::never()$(.or($term::condition()))+
            }
        }
    };
}

for_tuples!(tuple_filter);
