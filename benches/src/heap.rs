//! The system allocator, with counters that stay off during the races.
//!
//! A race pays one untaken branch for each call. Growing and zeroing stay the system's own, so
//! every contender touches the pages that it would in any program.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

static COUNTING: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counted;

#[global_allocator]
static ALLOCATOR: Counted = Counted;

#[inline]
fn note(old: usize, new: usize) {
    if COUNTING.load(Relaxed) {
        count(old, new);
    }
}

#[cold]
#[inline(never)]
fn count(old: usize, new: usize) {
    let change = new as isize - old as isize;
    PEAK.fetch_max(HELD.fetch_add(change, Relaxed) + change, Relaxed);
    ALLOCATIONS.fetch_add(usize::from(new > 0), Relaxed);
}

// SAFETY: each method hands its arguments to `System` unchanged, and `note` allocates nothing.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(layout.size(), size);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}

/// Counts from zero for as long as it lives. There is one at a time.
pub struct Meter(());

impl Meter {
    pub fn start() -> Self {
        HELD.store(0, Relaxed);
        PEAK.store(0, Relaxed);
        ALLOCATIONS.store(0, Relaxed);
        assert!(!COUNTING.swap(true, Relaxed), "a meter is already running");
        Self(())
    }

    pub fn held(&self) -> isize {
        HELD.load(Relaxed)
    }

    pub fn allocations(&self) -> usize {
        ALLOCATIONS.load(Relaxed)
    }

    /// The most bytes held since the last call.
    pub fn take_peak(&self) -> isize {
        PEAK.swap(self.held(), Relaxed)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        COUNTING.store(false, Relaxed);
    }
}
