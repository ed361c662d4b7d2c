//! A copy of numbered rows, which shares with the copy before it all that was not written since.

use std::sync::Arc;

use smallvec::SmallVec;

/// A full clone of type `B`, the base, and patches with the values `P` of the rows written since.
///
/// A new patch takes in the ones before it that are not much larger. So there are few, and a write
/// is copied a logarithmic number of times, however many rows there are.
pub struct Patched<B, P> {
    len: usize,
    base: Arc<B>,
    /// Oldest first.
    patches: Vec<Arc<Patch<P>>>,
}

struct Patch<P> {
    /// Sorted. Some may be past the end of a later copy.
    rows: Vec<u32>,
    values: P,
}

/// The rows below `len`, sorted and each once.
fn sorted(mut rows: Vec<u32>, len: usize) -> Vec<u32> {
    rows.retain(|&row| (row as usize) < len);
    // The stable sort merges the parts that are sorted already.
    rows.sort();
    rows.dedup();
    rows
}

impl<B, P> Patched<B, P> {
    pub(crate) fn new(len: usize, base: B) -> Arc<Self> {
        Arc::new(Self {
            len,
            base: Arc::new(base),
            patches: Vec::new(),
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn base(&self) -> &B {
        &self.base
    }

    pub(crate) fn is_patched(&self) -> bool {
        !self.patches.is_empty()
    }

    /// The copy of what now has `len` rows, of which these were written since this one. `clone` gets
    /// sorted rows. Returns `None` if a new base is cheaper.
    pub(crate) fn next(
        self: Arc<Self>,
        len: usize,
        mut written: Vec<u32>,
        clone: impl FnOnce(&[u32]) -> P,
    ) -> Option<Arc<Self>> {
        if written.is_empty() && len == self.len {
            return Some(self);
        }
        let patched: usize = self.patches.iter().map(|it| it.rows.len()).sum();
        if 2 * (patched + written.len() + self.len.saturating_sub(len)) > len {
            return None;
        }
        let mut patches = self.patches.clone();
        while let Some(last) = patches.pop_if(|it| 2 * it.rows.len() < 3 * written.len()) {
            written.extend_from_slice(&last.rows);
        }
        let rows = sorted(written, len);
        if !rows.is_empty() {
            let values = clone(&rows);
            patches.push(Arc::new(Patch { rows, values }));
        }
        let base = Arc::clone(&self.base);
        Some(Arc::new(Self { len, base, patches }))
    }

    /// The sorted rows of `target` that may differ in what now has `len` rows, of which these were
    /// written since this copy. Returns `None` if all may.
    pub(crate) fn rows_to(
        &self,
        target: &Self,
        len: usize,
        mut written: Vec<u32>,
    ) -> Option<Vec<u32>> {
        if !Arc::ptr_eq(&self.base, &target.base) {
            return None;
        }
        let pairs = self.patches.iter().zip(&target.patches);
        let common = pairs.take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        for patch in self.patches[common..]
            .iter()
            .chain(&target.patches[common..])
        {
            written.extend_from_slice(&patch.rows);
        }
        written.extend(len as u32..target.len as u32);
        Some(sorted(written, target.len))
    }

    /// The sorted rows that are not the base's.
    pub(crate) fn patched_rows(&self) -> Vec<u32> {
        let rows = self.patches.iter().flat_map(|it| &it.rows);
        sorted(rows.copied().collect(), self.len)
    }

    pub(crate) fn reader(&self) -> PatchReader<'_, P> {
        PatchReader(self.patches.iter().rev().map(|it| (&**it, 0)).collect())
    }
}

/// Each patch, newest first, with the place in it of the first row that may yet be asked for.
pub(crate) struct PatchReader<'a, P>(SmallVec<[(&'a Patch<P>, usize); 8]>);

impl<'a, P> PatchReader<'a, P> {
    /// The values that have a row and its place among them, unless it is the base's. Rows must come
    /// in rising order.
    pub(crate) fn find(&mut self, row: u32) -> Option<(&'a P, usize)> {
        for (patch, next) in &mut self.0 {
            if patch.rows.get(*next).is_some_and(|&it| it < row) {
                *next += patch.rows[*next..].partition_point(|&it| it < row);
            }
            if patch.rows.get(*next) == Some(&row) {
                *next += 1;
                return Some((&patch.values, *next - 1));
            }
        }
        None
    }
}
