//! The name of a prefab, and those of its bases.

use std::iter::successors;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

/// A chain may be long, and each reference in a prefab asks it for a name. So it is never walked for that.
pub(crate) struct Lineage {
    pub name: Arc<str>,
    /// That name, and then its former ones in order.
    names: Box<[Arc<str>]>,
    pub base: Option<Arc<Lineage>>,
    /// How many bases it has.
    depth: usize,
    /// A base further up, chosen so that any is reached in a logarithmic number of steps.
    shortcut: Option<Arc<Lineage>>,
    /// The depths at which each name stands, among all the prefabs with the same first base.
    depths: Arc<Mutex<HashMap<Arc<str>, Vec<usize>>>>,
}

impl Lineage {
    pub fn new(names: &[Arc<str>], base: Option<Arc<Self>>) -> Arc<Self> {
        let two_hops = base.as_ref().and_then(|base| {
            let middle = base.shortcut.as_ref()?;
            let far = middle.shortcut.as_ref()?;
            (base.depth - middle.depth == middle.depth - far.depth).then_some(far)
        });
        let lineage = Self {
            name: names[0].clone(),
            names: names.into(),
            depth: base.as_ref().map_or(0, |base| base.depth + 1),
            shortcut: two_hops.or(base.as_ref()).cloned(),
            depths: base
                .as_ref()
                .map_or_else(Arc::default, |base| base.depths.clone()),
            base,
        };
        let mut all = lineage
            .depths
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        for name in names {
            let depths = all.entry(name.clone()).or_default();
            depths.extend((!depths.contains(&lineage.depth)).then_some(lineage.depth));
        }
        drop(all);
        Arc::new(lineage)
    }

    /// Itself, and then its bases.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        successors(Some(self), |it| it.base.as_deref())
    }

    /// Whether it or one of its bases has or had the name.
    pub fn has(&self, name: &str) -> bool {
        let all = self.depths.lock().unwrap_or_else(PoisonError::into_inner);
        all.get(name).into_iter().flatten().any(|&depth| {
            let mut way = successors(Some(self), |it| {
                it.shortcut
                    .as_deref()
                    .filter(|far| far.depth >= depth)
                    .or(it.base.as_deref())
            });
            way.find(|it| it.depth <= depth).is_some_and(|it| {
                *it.name == *name
                    || it.names[1..]
                        .binary_search_by(|it| (**it).cmp(name))
                        .is_ok()
            })
        })
    }
}

/// A chain may be of any length, so it is not dropped by recursion.
impl Drop for Lineage {
    fn drop(&mut self) {
        self.shortcut = None;
        while let Some(mut base) = self.base.take().and_then(Arc::into_inner) {
            self.base = base.base.take();
        }
    }
}
