//! Reading a component that an entity inherits, with the entity's override if it has one.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use ecs_core::format::{Problem, Raw, Reader};
use foldhash::{HashMap, HashSet};

use super::entry::Entry;
use crate::diagnostic::clipped;
use crate::prefab::{Form, Inherited, Merger, Rename, Template};
use crate::scene::{Scene, shifted};

/// What the inherited entries of one scene share.
pub(super) struct Inheritance<'s> {
    scene: &'s Scene,
    merger: RefCell<Merger>,
    /// The keys of all children. Made at the first reference that may mean one.
    children: OnceCell<HashSet<&'s str>>,
}

/// What an entry inherits.
pub(super) struct Heir<'s> {
    shared: Rc<Inheritance<'s>>,
    pub value: &'s Inherited,
    /// The number of the entity.
    nth: usize,
}

impl<'s> Inheritance<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        Self {
            scene,
            merger: RefCell::default(),
            children: OnceCell::new(),
        }
    }

    /// Turns the entries that the nth entity writes into all that it has: the template's in their
    /// order, and then the others.
    #[inline]
    pub fn add(self: &Rc<Self>, nth: usize, template: &'s Template, entries: &mut Vec<Entry<'s>>) {
        let (written, mut overrides) = (entries.len(), 0);
        let entity = self.key_of(nth);
        // A search is quicker for the few that an entity mostly has.
        let places: Option<HashMap<_, _>> = (written > 8).then(|| {
            entries
                .iter()
                .map(|it| Inherited::key(it.known, it.name))
                .zip(0..)
                .collect()
        });
        for value in &template.components {
            let place = match &places {
                Some(places) => places
                    .get(&Inherited::key(value.known(), &value.name))
                    .copied(),
                None => entries[..written]
                    .iter()
                    .position(|it| value.is(it.known, it.name)),
            };
            let (node, version) = place.map_or((None, None), |it| {
                (entries[it].node.take(), entries[it].version)
            });
            overrides += usize::from(place.is_some());
            entries.push(Entry {
                scene: self.scene,
                entity,
                node,
                heir: Some(Heir {
                    shared: self.clone(),
                    value,
                    nth,
                }),
                may_be_partial: template.is_broken,
                known: value.known(),
                name: &value.name,
                migrated: None,
                version: match value.form {
                    Form::Unknown {
                        version: inherited, ..
                    } => version.or(inherited),
                    Form::Known { .. } => version,
                },
            });
        }
        if overrides == written {
            entries.drain(..written);
            return;
        }
        entries.rotate_left(written);
        entries.retain_mut(|entry| {
            entry.may_be_partial = template.is_broken;
            entry.node.is_some() || entry.heir.is_some()
        });
    }

    fn key_of(&self, nth: usize) -> &'s str {
        self.scene.text_of(self.scene.index().entities[nth].key)
    }

    fn is_child(&self, key: &str) -> bool {
        let index = self.scene.index();
        let children = self.children.get_or_init(|| {
            let numbers = (0..index.entities.len()).filter(|&nth| index.holder_of(nth).is_some());
            numbers.map(|nth| self.key_of(nth)).collect()
        });
        children.contains(key)
    }
}

impl Heir<'_> {
    /// The references that mean a part of this very instance, as the scene names those.
    #[inline]
    fn renames(&self) -> Vec<Rename> {
        if self.value.references.is_empty() {
            return Vec::new();
        }
        let index = self.shared.scene.index();
        let renames = self.value.references.iter().filter_map(|reference| {
            let root = (0..reference.depth).try_fold(self.nth, |nth, _| index.holder_of(nth))?;
            let root = self.shared.key_of(root);
            let key = match &reference.path {
                None => root.to_owned(),
                Some(path) => {
                    Some([root, "/", path].concat()).filter(|key| self.shared.is_child(key))?
                }
            };
            Some((
                reference.span.clone(),
                Raw::string(&key).as_str().to_owned(),
            ))
        });
        renames.collect()
    }

    /// Moves a problem in the inherited text to the prefab that wrote it. If that is from another
    /// scene, the instance stands in.
    fn in_prefab(&self, problem: Problem) -> Problem {
        let scene = self.shared.scene;
        let (layer, mut problem) = self.value.place(problem);
        if let Some(offset) = scene.offset_of(&layer.source) {
            return shifted(problem, offset);
        }
        problem.set_span(scene.index().entities[self.nth].key.span());
        let instance = clipped(self.shared.key_of(self.nth));
        problem.with_help(format!(
            "{instance} inherits this from a prefab in {}",
            layer.source.name()
        ))
    }

    /// Where the value starts in its prefab, and its path there.
    pub fn place(&self) -> (Range<usize>, String) {
        let problem = self.in_prefab(Problem::warning(0..1, ""));
        (problem.span(), problem.path().to_owned())
    }

    /// Lends `decode` the merged text.
    pub fn read<T>(
        &self,
        entry: &Entry,
        problems: &mut Vec<Problem>,
        decode: impl FnOnce(&mut Reader, &mut Vec<Problem>) -> Option<T>,
    ) -> Option<T> {
        let mut merger = self.shared.merger.borrow_mut();
        entry.merge(&mut merger, self.value, &self.renames(), problems)?;
        let mut found = Vec::new();
        let value = decode(&mut Reader::new(merger.text()), &mut found);
        for problem in found {
            match merger.place(problem) {
                // Warnings were given when the prefab was read.
                (true, problem) => {
                    problems.extend(problem.is_error().then(|| self.in_prefab(problem)))
                }
                (false, mut problem) => {
                    problem.prefix_path(&entry.path());
                    problems.push(problem);
                }
            }
        }
        value
    }
}
