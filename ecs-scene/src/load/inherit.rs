//! Reading a component that an entity inherits, with the entity's override if it has one.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use ecs_core::Entity;
use ecs_core::reflect::{Patched, Problem, Reader};
use ecs_core::scene_support::{ValueText, piece_at, placed};
use foldhash::HashMap;

use super::entry::Entry;
use super::migrate::Decode;
use crate::diagnostic::{clipped, quoted};
use crate::parse::shifted;
use crate::prefab::{Expanded, Form, Inherited, Template};

/// What the inherited entries of one scene share.
pub(super) struct Inheritance<'s> {
    scene: &'s Expanded,
    patched: RefCell<Patched>,
    /// The number of each child, by that of its parent and its own name. Made at the first reference that may mean one.
    children: OnceCell<HashMap<(usize, &'s str), usize>>,
    /// The scene's entities, once all are declared.
    pub entities: OnceCell<Vec<Entity>>,
}

/// What an entry inherits.
pub(crate) struct InheritedEntry<'s> {
    shared: Rc<Inheritance<'s>>,
    pub value: &'s Inherited,
    /// The number of the entity.
    nth: usize,
}

impl<'s> Inheritance<'s> {
    pub fn new(scene: &'s Expanded) -> Self {
        Self {
            scene,
            patched: RefCell::default(),
            children: OnceCell::new(),
            entities: OnceCell::new(),
        }
    }

    /// Turns the entries that the nth entity writes into all that it has: the template's in their
    /// order, and then the others.
    #[inline]
    pub fn add(self: &Rc<Self>, nth: usize, template: &'s Template, entries: &mut Vec<Entry<'s>>) {
        let (written, mut overrides) = (entries.len(), 0);
        let entity = self.scene.key(nth);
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
                inherited: Some(InheritedEntry {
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
            entry.node.is_some() || entry.inherited.is_some()
        });
    }

    /// The error says whether the child is one that is left out.
    fn child(&self, parent: usize, name: &str) -> Result<usize, bool> {
        let scene = self.scene;
        let children = self.children.get_or_init(|| {
            let all = 0..scene.index().entities.len();
            all.filter_map(|nth| Some(((scene.holder_of(nth)?, scene.own_name(nth)?), nth)))
                .collect()
        });
        let former = scene.former_keys.0.get(scene.key(parent));
        let name = former
            .map_or(Some(name), |it| it.present(name))
            .ok_or(true)?;
        children.get(&(parent, name)).copied().ok_or(false)
    }
}

impl InheritedEntry<'_> {
    /// The part of this instance that a name in the inherited text means. It is `Some(None)` for a part that
    /// the instance lacks, and `removed` gets the name of one that is left out.
    fn part_named(
        &self,
        name: &str,
        at: usize,
        removed: &OnceCell<String>,
    ) -> Option<Option<Entity>> {
        let (shared, reference) = (&self.shared, self.value.reference(name, at));
        let root = (0..reference.depth).try_fold(self.nth, |nth, _| shared.scene.holder_of(nth))?;
        let mut steps = reference.path.iter().flat_map(|path| path.split('/'));
        let part = steps.try_fold(root, |parent, name| shared.child(parent, name));
        if part == Err(true) {
            removed.get_or_init(|| name.to_owned());
        }
        (!name.is_empty() && (part != Err(false) || reference.is_own))
            .then(|| Some(shared.entities.get()?[part.ok()?]))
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
        let instance = clipped(scene.key(self.nth));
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

    /// Gives `decode` the merged text.
    pub fn read<T>(
        &self,
        entry: &Entry,
        problems: &mut Vec<Problem>,
        decode: impl Decode<T>,
    ) -> Option<T> {
        let mut patched = self.shared.patched.borrow_mut();
        let (json, pieces) = match entry.node {
            Some(_) => {
                entry.merge(self.value, &mut patched, problems)?;
                (patched.as_str(), Some(patched.pieces()))
            }
            None => (self.value.json.as_str(), None),
        };
        let removed = OnceCell::new();
        let rename = |name: &str, at: usize| {
            let (&is_inherited, at) = pieces.map_or((&true, at..at), |it| piece_at(it, at..at));
            is_inherited.then(|| self.part_named(name, at.start, &removed))?
        };
        let (reader, mut found) = (Reader::new(json), Vec::new());
        let value = decode(
            &mut ValueText {
                reader,
                rename: Some(&rename),
            },
            &mut found,
        );
        if let Some(name) = removed
            .get()
            .filter(|_| found.iter().any(Problem::is_error))
        {
            let key = self.shared.scene.index().entities[self.nth].key;
            problems.push(
                still_referred_to(key.span(), entry.name(), name).with_path(clipped(entry.entity)),
            );
            return value;
        }
        for problem in found {
            match pieces.map_or_else(
                || (&true, problem.clone()),
                |it| placed(it, problem.clone()),
            ) {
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

/// The error for a `component` that refers to a child which is left out.
pub(super) fn still_referred_to(span: Range<usize>, component: &str, name: &str) -> Problem {
    let message = format!(
        "a child that is left out is still referred to: {} names {}",
        clipped(component),
        quoted(name)
    );
    Problem::error(span, message)
        .with_help("override that reference, or omit its component".to_owned())
}
