//! Prefabs once their inheritance is settled, and scenes with their instances spelt out.
//!
//! A [`Template`] shares with its base all that it does not change, so it stays small however
//! many entities it stands for. The loader builds them from the [`Sources`] that scenes have given, and
//! the world keeps both for spawns and for later scenes.

mod blueprint;
mod expanded;
mod former;
mod inherited;
mod lineage;
mod resolved;
mod sources;

use std::sync::{Arc, OnceLock};

use ecs_core::reflect::{Raw, ValueType};
pub(crate) use expanded::{Borrowed, Expanded, Expander, Purpose};
use foldhash::{HashMap, HashSet};
pub(crate) use former::{FormerChildren, FormerKeys};
pub(crate) use inherited::{Draft, Form, Inherited, Layer, Reference};
pub(crate) use lineage::Lineage;
pub(crate) use resolved::Resolved;
pub(crate) use sources::{Contribution, Meaning, Part, SourceView, Sources, file_id};

/// The most entities that the prefabs of one scene, or one prefab, may expand to.
pub(crate) const MAX_ENTITIES: u64 = 5_000_000;

/// The most memory that the names of those entities, and all that they inherit, may take.
pub(crate) const MAX_BYTES: u64 = 1 << 30;

/// A prefab, or one of its descendants.
#[derive(Clone)]
pub(crate) struct Template {
    /// The prefab that it is, or is an instance of.
    pub lineage: Option<Arc<Lineage>>,
    pub named: bool,
    pub active: bool,
    pub tags: Vec<Arc<str>>,
    pub components: Vec<Arc<Inherited>>,
    pub unknown_keys: Vec<(String, Raw)>,
    pub children: Vec<(Arc<str>, Arc<Template>)>,
    pub former_children: FormerChildren,
    /// The components that patches have omitted. Whatever builds on it may still omit them too.
    pub patched_out: Vec<Arc<Inherited>>,
    /// A hash of the former names of all its descendants, or 0 if they have none.
    pub renames: u64,
    /// A value in it or in a descendant that lacks a required field.
    pub incomplete: Option<Arc<Inherited>>,
    /// About how much memory the things take that one entity inherits from it.
    pub own_bytes: u64,
    pub size: Size,
    /// Whether it lacks a part because of a mistake that has been reported.
    pub is_broken: bool,
    /// The index of each child, once one is looked up.
    pub places: OnceLock<HashMap<Arc<str>, usize>>,
}

/// What an instance of a template comes to, descendants included.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub entities: u64,
    pub bytes: u64,
    /// The length of all names, if the root's is empty.
    pub name_bytes: u64,
}

impl Size {
    /// Adds an instance whose root has a name of this length.
    pub fn add(&mut self, other: Self, name: usize) {
        let names = other.entities.saturating_mul(name as u64);
        self.entities = self.entities.saturating_add(other.entities);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.name_bytes = (self.name_bytes.saturating_add(other.name_bytes)).saturating_add(names);
    }
}

impl Template {
    pub fn empty() -> Self {
        Self {
            lineage: None,
            named: true,
            active: true,
            tags: Vec::new(),
            components: Vec::new(),
            unknown_keys: Vec::new(),
            children: Vec::new(),
            own_bytes: 0,
            size: Size::default(),
            is_broken: false,
            former_children: FormerChildren::default(),
            patched_out: Vec::new(),
            renames: 0,
            incomplete: None,
            places: OnceLock::new(),
        }
    }

    /// The stand-in for a prefab that is unknown, or is refused.
    pub fn broken() -> Arc<Self> {
        let mut broken = Self::empty();
        broken.is_broken = true;
        broken.finish()
    }

    /// The child that has or had a name, with the one that it has.
    pub fn child(&self, name: &str) -> Option<(&str, &Template)> {
        let places = || {
            self.children
                .iter()
                .map(|it| it.0.clone())
                .zip(0..)
                .collect()
        };
        let (name, child) = &self.children[*self
            .places
            .get_or_init(places)
            .get(self.former_children.present(name)?)?];
        Some((name, child))
    }

    /// Whether a path such as `Tower/Flag` leads to a descendant.
    pub fn has_descendant(&self, path: &str) -> bool {
        path.split('/')
            .try_fold(self, |parent, name| Some(parent.child(name)?.1))
            .is_some()
    }

    /// The index of each of its components, by [`Inherited::key`].
    pub fn component_places(&self) -> HashMap<Result<ValueType, &str>, usize> {
        let keys = self
            .components
            .iter()
            .map(|it| Inherited::key(it.known(), &it.name));
        keys.zip(0..).collect()
    }

    /// Its unknown keys, with `own` added or in their place.
    pub fn unknown_keys_with(&self, own: &[(String, Raw)]) -> Vec<(String, Raw)> {
        let replaced: HashSet<&String> = own.iter().map(|(key, _)| key).collect();
        let kept = self
            .unknown_keys
            .iter()
            .filter(|(key, _)| !replaced.contains(key));
        kept.chain(own).cloned().collect()
    }

    /// Works out its size, and all else that depends on its descendants.
    pub fn finish(mut self) -> Arc<Self> {
        // Each takes its entries in the loader's lists and in the world's, beside its text.
        let tags = self.tags.iter().map(|tag| 64 + tag.len());
        let components = self.components.iter().map(|it| it.weight);
        let keys = self
            .unknown_keys
            .iter()
            .map(|(key, value)| 192 + 2 * (key.len() + value.as_str().len()));
        self.places = OnceLock::new();
        self.renames = self.former_children.hash();
        let mut values = self.components.iter();
        self.incomplete = values
            .find(|it| it.value().is_some_and(|it| it.lacks().is_some()))
            .cloned();
        let former = (self.former_children.len() > 0).then_some(64);
        self.own_bytes = tags
            .chain(components)
            .chain(keys)
            .chain(former)
            .sum::<usize>() as u64;
        self.size = Size {
            entities: 1,
            bytes: self.own_bytes,
            name_bytes: 0,
        };
        for (name, child) in &self.children {
            self.size.add(child.size, name.len() + 1);
            self.renames = self.renames.wrapping_add(child.renames.wrapping_mul(31));
            self.incomplete = self.incomplete.take().or_else(|| child.incomplete.clone());
        }
        Arc::new(self)
    }

    /// The prefabs that make it as large as it is, outermost first.
    pub fn heaviest_chain(&self) -> Vec<&str> {
        let path = std::iter::successors(Some(self), |template| {
            let children = template.children.iter().map(|(_, child)| &**child);
            children.max_by_key(|child| (child.size.entities, child.size.bytes))
        });
        path.filter_map(|template| Some(&*template.lineage.as_ref()?.name))
            .collect()
    }
}

/// Children may nest to any depth, so they are not dropped by recursion.
impl Drop for Template {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.children);
        while let Some((_, child)) = orphans.pop() {
            if let Some(mut child) = Arc::into_inner(child) {
                orphans.append(&mut child.children);
            }
        }
    }
}
