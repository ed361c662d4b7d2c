use smallvec::SmallVec;

use crate::ComponentType;
use crate::storage::Store;

/// A query's claim on one component type.
#[derive(Clone, Copy)]
pub struct Access {
    pub(crate) component: ComponentType,
    pub(crate) writes: bool,
}

/// Hands a query the stores that it reads and writes, by type index.
pub trait Lender<'w> {
    /// A store to read, if the world has it.
    fn shared(&mut self, index: usize) -> Option<&'w dyn Store>;

    /// A store to write, if the world has it.
    fn unique(&mut self, index: usize) -> Option<&'w mut dyn Store>;
}

impl<'w> Lender<'w> for &'w [Option<Box<dyn Store>>] {
    #[inline]
    fn shared(&mut self, index: usize) -> Option<&'w dyn Store> {
        self.get(index)?.as_deref()
    }

    /// Only queries that do not write borrow from a shared slice.
    fn unique(&mut self, _index: usize) -> Option<&'w mut dyn Store> {
        None
    }
}

enum Loan<'w> {
    Shared(&'w dyn Store),
    Unique(Option<&'w mut dyn Store>),
}

/// The stores of one query, borrowed all at once.
#[derive(Default)]
pub(crate) struct Borrows<'w>(SmallVec<[(usize, Loan<'w>); 16]>);

impl<'w> Borrows<'w> {
    /// `accesses` has each type once, in rising order of index.
    pub(crate) fn of(stores: &'w mut [Option<Box<dyn Store>>], accesses: &[Access]) -> Self {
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
    pub(crate) fn push(&mut self, access: Access, store: &'w mut dyn Store) {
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

impl<'w> Lender<'w> for Borrows<'w> {
    #[inline]
    fn shared(&mut self, index: usize) -> Option<&'w dyn Store> {
        match self.0.iter().find(|loan| loan.0 == index)?.1 {
            Loan::Shared(store) => Some(store),
            Loan::Unique(_) => None,
        }
    }

    #[inline]
    fn unique(&mut self, index: usize) -> Option<&'w mut dyn Store> {
        match &mut self.0.iter_mut().find(|loan| loan.0 == index)?.1 {
            Loan::Unique(store) => store.take(),
            Loan::Shared(_) => None,
        }
    }
}
