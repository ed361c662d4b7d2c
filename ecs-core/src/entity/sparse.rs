use super::Entity;
use crate::shareable::{Rows, Shareable};

const PAGE: usize = 64;

/// A value for each slot, stored in pages so that entities without one cost next to nothing.
///
/// It ignores generations: the caller checks that the entity is alive, and clears the value when
/// it dies.
#[derive(Clone)]
pub(crate) struct SparseMap<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
}

impl<T> Default for SparseMap<T> {
    fn default() -> Self {
        Self { pages: Vec::new() }
    }
}

impl<T: Default> SparseMap<T> {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&T> {
        self.in_slot(entity.index())
    }

    #[inline]
    pub(crate) fn in_slot(&self, index: usize) -> Option<&T> {
        Some(&self.pages.get(index / PAGE)?.as_ref()?[index % PAGE])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let page = self.pages.get_mut(entity.index() / PAGE)?.as_mut()?;
        Some(&mut page[entity.index() % PAGE])
    }

    pub(crate) fn entry(&mut self, entity: Entity) -> &mut T {
        self.slot_mut(entity.index())
    }

    pub(crate) fn slot_mut(&mut self, index: usize) -> &mut T {
        let page = index / PAGE;
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, || None);
        }
        // Built on the heap: a page of large values would not fit on the stack.
        let blank = || {
            let values: Box<[T]> = (0..PAGE).map(|_| T::default()).collect();
            values.try_into().ok().expect("a page has this length")
        };
        &mut self.pages[page].get_or_insert_with(blank)[index % PAGE]
    }

    /// Each slot's index with its value, in the pages that exist.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        let pages = self.pages.iter().enumerate();
        pages
            .filter_map(|(nth, page)| Some((nth * PAGE..).zip(&**page.as_ref()?)))
            .flatten()
    }

    #[inline]
    pub(crate) fn take(&mut self, entity: Entity) -> Option<T> {
        self.get_mut(entity).map(std::mem::take)
    }
}

impl<T: Clone + Default> Rows for SparseMap<T> {
    type Row = T;

    fn row_count(&self) -> usize {
        self.pages.len() * PAGE
    }

    fn row(&self, index: usize) -> T {
        self.in_slot(index).cloned().unwrap_or_default()
    }

    fn set_row(&mut self, index: usize, row: T) {
        *self.slot_mut(index) = row;
    }

    fn truncate(&mut self, len: usize) {
        self.pages.truncate(len / PAGE);
    }
}

impl<T: Clone + Default> Shareable<SparseMap<T>> {
    #[inline]
    pub(crate) fn entry(&mut self, entity: Entity) -> &mut T {
        self.for_row(entity.index()).entry(entity)
    }
}
