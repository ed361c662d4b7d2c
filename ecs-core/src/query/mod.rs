//! Reading many entities at once: typed queries, which borrow values, and filters, which name
//! entities.

mod borrows;
mod filter;
mod iter;
#[cfg(feature = "rayon")]
mod parallel;
mod plan;
mod terms;
mod tuples;

pub(crate) use borrows::{Access, Borrows, Lender};
pub(crate) use filter::Facet;
pub use filter::Filter;
pub use iter::{Chunks, QueryIter};
pub(crate) use plan::{Plan, Plans};
pub use terms::{With, Without};

use crate::WorldContext;
use crate::entity::Entity;
use crate::storage::Table;

mod sealed {
    pub trait Sealed {}
}

/// What a query asks for: [`Entity`], `&T`, `&mut T`, `Option<Q>`, [`With`], [`Without`], or a
/// tuple of up to twelve of these.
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

    #[doc(hidden)]
    fn accesses(list: &mut Vec<Access>);

    #[doc(hidden)]
    fn matches(table: &Table) -> bool;

    #[doc(hidden)]
    fn cursor<'w>(lender: &mut impl Lender<'w>) -> Self::Cursor<'w>;

    /// Tables must match, and come in rising order.
    #[doc(hidden)]
    fn chunk<'w>(
        cursor: &mut Self::Cursor<'w>,
        id: usize,
        table: &Table,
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
    fn read<'w>(ctx: &'w WorldContext, table: &Table, entity: Entity) -> Option<Self::Item<'w>>;
}
