use smallvec::SmallVec;

use super::Query;

use crate::storage::{AnyStore, ComponentType};

/// A query's claim on one component type.
#[derive(Clone, Copy)]
pub struct Access {
    pub(crate) component: ComponentType,
    pub(crate) writes: bool,
}

impl Access {
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        self.component == other.component && (self.writes || other.writes)
    }
}

/// A query's claims.
pub type Accesses = SmallVec<[Access; 8]>;

/// The claims of `Q`: each type once, in rising order of index.
#[inline]
pub(crate) fn accesses_of<Q: Query>() -> Accesses {
    let mut accesses = Accesses::new();
    Q::accesses(&mut accesses);
    sort_and_check(&mut accesses, std::any::type_name::<Q>());
    accesses
}

fn sort_and_check(accesses: &mut Accesses, query: &str) {
    accesses.sort_unstable_by_key(|access| access.component.index());
    accesses.dedup_by(|a, b| {
        assert!(
            !a.clashes_with(b),
            "the query {query} borrows {} mutably and a second time; name it once",
            a.component.type_name()
        );
        a.component == b.component
    });
}

/// Hands a query the stores that it reads and writes, by type index.
pub trait StoreSource<'w> {
    /// A store to read, if the world has it.
    fn shared(&mut self, index: usize) -> Option<&'w dyn AnyStore>;

    /// A store to write, if the world has it.
    fn unique(&mut self, index: usize) -> Option<&'w mut dyn AnyStore>;
}

impl<'w> StoreSource<'w> for &'w [Option<Box<dyn AnyStore>>] {
    #[inline]
    fn shared(&mut self, index: usize) -> Option<&'w dyn AnyStore> {
        self.get(index)?.as_deref()
    }

    /// Only queries that do not write borrow from a shared slice.
    fn unique(&mut self, _index: usize) -> Option<&'w mut dyn AnyStore> {
        None
    }
}

enum Loan<'w> {
    Shared(&'w dyn AnyStore),
    Unique(Option<&'w mut dyn AnyStore>),
}

/// The stores of one query, borrowed all at once.
#[derive(Default)]
pub(crate) struct Borrows<'w>(SmallVec<[(usize, Loan<'w>); 8]>);

impl<'w> Borrows<'w> {
    /// `accesses` has each type once, in rising order of index.
    pub(crate) fn of(stores: &'w mut [Option<Box<dyn AnyStore>>], accesses: &[Access]) -> Self {
        let mut borrows = Self::default();
        let (mut rest, mut next) = (stores.iter_mut(), 0);
        for &access in accesses {
            if let Some(Some(store)) = rest.nth(access.component.index() - next) {
                borrows.push(access, &mut **store);
            }
            next = access.component.index() + 1;
        }
        borrows
    }

    #[inline]
    pub(crate) fn push(&mut self, access: Access, store: &'w mut dyn AnyStore) {
        let loan = if access.writes {
            Loan::Unique(Some(store))
        } else {
            Loan::Shared(store)
        };
        self.0.push((access.component.index(), loan));
    }

    /// The same loans for a shorter time.
    pub(crate) fn reborrow(&mut self) -> Borrows<'_> {
        let loans = self.0.iter_mut().map(|(index, loan)| match loan {
            Loan::Shared(store) => (*index, Loan::Shared(*store)),
            Loan::Unique(store) => (*index, Loan::Unique(store.as_deref_mut())),
        });
        Borrows(loans.collect())
    }
}

impl<'w> StoreSource<'w> for Borrows<'w> {
    #[inline]
    fn shared(&mut self, index: usize) -> Option<&'w dyn AnyStore> {
        match self.0.iter().find(|loan| loan.0 == index)?.1 {
            Loan::Shared(store) => Some(store),
            Loan::Unique(_) => None,
        }
    }

    #[inline]
    fn unique(&mut self, index: usize) -> Option<&'w mut dyn AnyStore> {
        match &mut self.0.iter_mut().find(|loan| loan.0 == index)?.1 {
            Loan::Unique(store) => store.take(),
            Loan::Shared(_) => None,
        }
    }
}
