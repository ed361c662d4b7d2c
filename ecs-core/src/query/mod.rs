//! Reading many entities at once: typed queries, which borrow values, and filters, which name
//! entities.

mod borrows;
mod condition;
mod filter;
mod filter_terms;
mod iter;
mod matched;
mod or;
#[cfg(feature = "rayon")]
mod parallel;
mod row;
mod sparse;
mod structs;
mod terms;
mod tracking;
mod tuples;
mod view;
mod view_terms;

pub(crate) use borrows::{Access, Borrows, accesses_of};
pub use borrows::{Accesses, StoreSource};
pub use condition::Condition;
pub(crate) use filter::Facet;
pub use filter::Filter;
pub use filter_terms::{With, Without};
pub use iter::{Chunks, QueryIter};
use matched::MatchedTables;
use or::FilterTerm;
pub use or::Or;
pub use row::Row;
pub use sealed::Sealed;
use sparse::RowWalk;
pub use sparse::Sets;
pub use structs::{FromItem, QueryStruct};
use terms::WriteCursor;
pub(crate) use tracking::{Previous, Tracker};
pub(crate) use tuples::for_tuples;
pub use view::View;
pub use view_terms::{SealedView, ViewQuery};

use crate::entity::{Entity, Location};
use crate::storage::{AnyComponent, Ref, Tables};

mod sealed {
    /// Keeps `Query` to this crate and its derive.
    pub trait Sealed {}
}

/// What a query asks for: [`Entity`], `&T`, `&mut T`, `Option<Q>`, [`With`], [`Without`], [`Or`],
/// a tuple of up to twelve of these, or a struct of them with `#[derive(Query)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query",
    note = "write `&T` or `&mut T` for a component `T`, or a tuple of such terms"
)]
pub trait Query: sealed::Sealed + 'static {
    /// What the query gives for one entity.
    type Item<'w>;

    /// What the query gives for one table: a slice in place of each reference.
    type Chunk<'w>: Send;

    #[doc(hidden)]
    type Cursor<'w>;

    /// Built from `std`'s slice iterators, ranges and `Zip` alone wherever possible: `Zip` then
    /// walks them all with one index, which is what lets a loop vectorise.
    #[doc(hidden)]
    type Rows<'w>: Iterator;

    /// Whether a term is about a sparse type. A matching table then only says which entities to
    /// ask `keeps` about, and each is borrowed with `one`.
    #[doc(hidden)]
    const SPARSE: bool = false;

    #[doc(hidden)]
    fn accesses(list: &mut Accesses);

    /// Which of the 64 tables from `64 * block` on match.
    #[doc(hidden)]
    fn tables(tables: &Tables, block: usize) -> u64;

    #[doc(hidden)]
    #[inline]
    fn matches(tables: &Tables, id: usize) -> bool {
        Self::tables(tables, id / 64) >> (id % 64) & 1 == 1
    }

    /// Whether an entity of the matching table `id` passes the sparse terms.
    #[doc(hidden)]
    #[inline]
    fn keeps(_: &Tables, _id: usize, _: Entity) -> bool {
        true
    }

    #[doc(hidden)]
    #[inline]
    fn matches_entity(tables: &Tables, id: usize, entity: Entity) -> bool {
        Self::matches(tables, id) && Self::keeps(tables, id, entity)
    }

    /// Sparse sets that hold, between them, all that `keeps` keeps of the matching table `id`.
    #[doc(hidden)]
    #[inline]
    fn sets(_: &Tables, _id: usize) -> Option<Sets> {
        None
    }

    /// The chunk of one entity that matches. Entities must come in the order of their locations,
    /// and sets that are written must be sorted.
    #[doc(hidden)]
    fn one<'w>(
        cursor: &mut Self::Cursor<'w>,
        tables: &Tables,
        entity: &'w Entity,
        location: Location,
    ) -> Self::Chunk<'w>;

    #[doc(hidden)]
    fn cursor<'w>(source: &mut impl StoreSource<'w>) -> Self::Cursor<'w>;

    /// Tables must match, and come in rising order. Not for a query with a sparse term.
    #[doc(hidden)]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        tables: &Tables,
        entities: &'w [Entity],
    ) -> Self::Chunk<'w>;

    #[doc(hidden)]
    fn split_off<'w>(chunk: &mut Self::Chunk<'w>, len: usize) -> Self::Chunk<'w>;

    #[doc(hidden)]
    fn rows<'w>(chunk: Self::Chunk<'w>, len: usize) -> Self::Rows<'w>;

    #[doc(hidden)]
    fn item<'w>(row: <Self::Rows<'w> as Iterator>::Item) -> Self::Item<'w>;
}

/// A [`Query`] without `&mut`, which a shared world can answer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query that only reads",
    note = "for `&mut T`, call `query_mut` on the world"
)]
pub trait ReadOnlyQuery: Query {
    /// `None` only where a hook holds the very value that is asked for.
    #[doc(hidden)]
    fn read<'w>(values: &'w impl ValueLookup, entity: Entity) -> Option<Self::Item<'w>>;
}

/// Looks values up one by one, for a query that cannot borrow their columns.
pub trait ValueLookup {
    /// Whether a live entity matches `Q`.
    fn matches<Q: Query>(&self, entity: Entity) -> bool;

    /// An entity's component.
    fn value<C: AnyComponent>(&self, entity: Entity) -> Option<Ref<'_, C>>;
}
