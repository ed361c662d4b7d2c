//! Dense, process-wide numbers for types, so that a world can find a type's data by indexing.

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

/// A type's own copy of its number. A generic type cannot have a static, and so goes without.
pub struct IndexCache(AtomicU32);

impl IndexCache {
    const UNSET: u32 = u32::MAX;

    /// A cache that has yet to be filled.
    pub const fn unset() -> Self {
        Self::fixed(Self::UNSET)
    }

    pub(crate) const fn fixed(index: u32) -> Self {
        Self(AtomicU32::new(index))
    }
}

/// One series of numbers: components have one, and events another.
pub(crate) struct Numbering {
    first: u32,
    assigned: LazyLock<Mutex<HashMap<TypeId, u32>>>,
}

thread_local! {
    /// Spares generic types the lock. The key is a series, by its first number, and a type.
    static SEEN: RefCell<HashMap<(u32, TypeId), u32>> = RefCell::default();
}

impl Numbering {
    /// No two series may start at the same number.
    pub(crate) const fn starting_at(first: u32) -> Self {
        Self {
            first,
            assigned: LazyLock::new(Mutex::default),
        }
    }

    #[inline]
    pub(crate) fn index_of<T: 'static>(&self, cache: Option<&IndexCache>) -> usize {
        let index = match cache.map(|cache| cache.0.load(Ordering::Relaxed)) {
            Some(index) if index != IndexCache::UNSET => index,
            _ => self.look_up(TypeId::of::<T>(), cache),
        };
        index as usize
    }

    #[cold]
    fn look_up(&self, id: TypeId, cache: Option<&IndexCache>) -> u32 {
        if let Some(cache) = cache {
            let index = self.assign(id);
            cache.0.store(index, Ordering::Relaxed);
            return index;
        }
        let remembered = SEEN.try_with(|seen| {
            let mut seen = seen.borrow_mut();
            *seen
                .entry((self.first, id))
                .or_insert_with(|| self.assign(id))
        });
        remembered.unwrap_or_else(|_| self.assign(id))
    }

    fn assign(&self, id: TypeId) -> u32 {
        let mut assigned = self.assigned.lock().unwrap_or_else(PoisonError::into_inner);
        let next = self.first + assigned.len() as u32;
        *assigned.entry(id).or_insert(next)
    }
}
