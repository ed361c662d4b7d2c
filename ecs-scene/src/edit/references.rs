//! Finding the names of entities in what a file writes, and giving them others.

use std::cell::LazyCell;
use std::ops::Range;

use ecs_core::reflect::{Lookup, Node, ValueType};
use ecs_core::scene_support::strings_in;
use ecs_core::schema::Shape;
use foldhash::{HashMap, HashSet};

use super::guide::{Guide, unwrapped};
use super::site::Kind;
use super::text::Splice;
use super::{Result, SceneEditor, quote};
use crate::diagnostic::quoted;
use crate::parse::{ComponentNode, EntityNode, Scene};

/// The names in a prefab with more entities are not compared.
const LARGEST_TO_WALK: u64 = 10_000;

/// The new name for an old one, if it has one.
pub(super) type Renaming<'a> = &'a dyn Fn(&str) -> Option<String>;

/// `key` with `new` in the place of `old`, if it is that or a path below it.
pub(super) fn rebased(key: &str, old: &str, new: &str) -> Option<String> {
    let rest = key
        .strip_prefix(old)
        .filter(|it| it.is_empty() || it.starts_with('/'))?;
    Some([new, rest].concat())
}

impl SceneEditor {
    /// Each string of a value that names an entity. Where the type hides its shape, its decoder tells.
    pub(super) fn references_in(&self, of: ValueType, value: Node) -> Vec<(Range<usize>, String)> {
        let decoded =
            LazyCell::new(|| HashSet::from_iter(self.decode(of, value.text()).1.into_values()));
        let (shape, mut found) = (of.shape(), Vec::new());
        let mut pending = vec![(unwrapped(value), Guide::new(Some(&shape)))];
        while let Some((node, guide)) = pending.pop() {
            match guide.shape {
                None => {}
                Some(Shape::Entity) => {
                    found.extend(node.string().map(|it| (node.span(), it.into_owned())))
                }
                Some(Shape::Any | Shape::Tagged) => {
                    for (at, name) in strings_in(node.text(), 0)
                        .into_iter()
                        .filter(|it| decoded.contains(&*it.1))
                    {
                        let (span, start) = (
                            Node::at(node.text(), at).map_or(at..at, Node::span),
                            node.span().start,
                        );
                        found.push((start + span.start..start + span.end, name.into_owned()));
                    }
                }
                Some(shape) => {
                    let has_entity_keys = matches!(shape, Shape::Map { key, .. } if **key == Shape::Entity)
                        && node.is_object();
                    for (nth, ((key, value), [span, _])) in
                        node.children().into_iter().zip(node.spans()).enumerate()
                    {
                        pending.push((
                            value,
                            guide.child(&if node.is_array() {
                                nth.to_string().into()
                            } else {
                                key.clone()
                            }),
                        ));
                        found.extend(has_entity_keys.then(|| (span, key.into_owned())));
                    }
                }
            }
        }
        found.retain(|it| !it.1.is_empty());
        found
    }

    pub(super) fn redirect(&self, of: ValueType, value: Node, renaming: Renaming) -> Vec<Splice> {
        let references = self.references_in(of, value).into_iter();
        references
            .filter_map(|(span, name)| Some((span, quote(&renaming(&name)?))))
            .collect()
    }

    fn redirect_all(
        &self,
        file: &Scene,
        values: &[ComponentNode],
        lookup: fn(&str) -> Lookup,
        renaming: Renaming,
    ) -> Vec<Splice> {
        let known = values.iter().filter_map(|it| {
            let text = file.source().text();
            let value = text[it.value()]
                .contains('"')
                .then(|| Node::at(text, it.value().start))??;
            Some(self.redirect(
                lookup(&file.index().component_names[it.name()]).found()?,
                value,
                renaming,
            ))
        });
        known.flatten().collect()
    }

    /// The changes to what an entity or a prefab writes, its children and its `parent` included.
    pub(super) fn redirect_family(
        &self,
        file: &Scene,
        root: &EntityNode,
        renaming: Renaming,
    ) -> Vec<Splice> {
        let values = file
            .index()
            .family(root)
            .map(|it| file.index().components_of(it));
        let mut splices = Vec::from_iter(
            values.flat_map(|it| self.redirect_all(file, it, Lookup::component, renaming)),
        );
        splices.extend(
            root.parent()
                .and_then(|it| Some((it.span(), quote(&renaming(file.text_of(it))?)))),
        );
        splices
    }

    /// For each name that a prefab refers to, whether it means a part of that prefab.
    fn meanings(&self, prefab: &str) -> HashSet<(String, bool)> {
        let (root, mut found) = (
            self.resolved(prefab).map(|it| it.template),
            HashSet::default(),
        );
        let mut pending = Vec::from_iter(
            root.iter()
                .filter(|it| it.size.entities <= LARGEST_TO_WALK)
                .map(|it| vec![&**it]),
        );
        while let Some(line) = pending.pop() {
            let template = line[line.len() - 1];
            for reference in template.components.iter().flat_map(|it| &it.references) {
                let mut steps = reference.path.iter().flat_map(|it| it.split('/'));
                let part = line.iter().rev().nth(reference.depth).and_then(|&root| {
                    steps.try_fold(root, |parent, name| Some(parent.child(name)?.1))
                });
                found.insert((reference.name.clone(), part.is_some()));
            }
            pending.extend(
                template
                    .children
                    .iter()
                    .map(|it| [&line[..], &[&*it.1]].concat()),
            );
        }
        found
    }

    /// A prefab's own names come first, so a new one may take a reference from an entity, and a lost one give it to one.
    pub(super) fn keeping_meanings(
        &mut self,
        owner: Kind,
        edit: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let prefabs = self
            .prefab_names()
            .into_iter()
            .filter(|_| owner == Kind::Prefab);
        let before = Vec::from_iter(prefabs.map(|it| (it.to_owned(), self.meanings(it))));
        self.batch(|editor| {
            edit(editor)?;
            for (prefab, before) in &before {
                editor.refresh()?;
                let after = editor.meanings(prefab);
                if let Some((name, is_part)) = after
                    .difference(before)
                    .find(|(name, is_part)| before.contains(&(name.clone(), !is_part)))
                {
                    let [old, new] = if *is_part {
                        ["an entity outside it", "a part of it"]
                    } else {
                        ["a part of it", "an entity outside it"]
                    };
                    return Err(editor.refusal(format!(
                        "in the prefab {}, {} refers to {old}, and would come to mean {new}",
                        quoted(prefab),
                        quoted(name)
                    )));
                }
            }
            Ok(())
        })
    }

    /// Changes the keys at the top of `entities`, and each reference to them or their children in any file.
    pub(super) fn rename_keys(&mut self, keys: &HashMap<String, String>) -> Result {
        let former = self.scene.former_keys.clone();
        let renaming = |name: &str| {
            keys.get(name)
                .or_else(|| keys.get(&former.present(name)?))
                .cloned()
        };
        for nth in 0..self.files.len() {
            let (file, mut splices) = (&self.files[nth].scene, Vec::new());
            let index = file.index();
            for node in index.prefabs.iter().chain(&index.patches) {
                let Some(prefab) = self.resolved(file.text_of(node.key)) else {
                    continue;
                };
                let (root, captured) = (&*prefab.template, std::cell::OnceCell::new());
                let is_own = |name: &str| {
                    let first = name.split('/').next().unwrap_or(name);
                    root.lineage
                        .as_ref()
                        .is_some_and(|it| it.has(name) || it.has(first))
                        || root.has_descendant(name)
                };
                splices.extend(self.redirect_family(file, node, &|name| {
                    renaming(name).filter(|_| !is_own(name)).inspect(|new| {
                        if is_own(new) {
                            _ = captured.set(new.clone())
                        }
                    })
                }));
                if let Some(name) = captured.get() {
                    let (prefab, name) = (quoted(&prefab.names[0]), quoted(name));
                    return Err(self.refusal(format!("the prefab {prefab} refers to the entity, and there {name} means a part of the prefab")));
                }
            }
            // Only the prefabs and patches of an include count.
            if nth == 0 {
                splices.extend(self.redirect_all(
                    file,
                    &index.resources,
                    Lookup::resource,
                    &renaming,
                ));
                for node in &index.entities {
                    splices.extend(
                        keys.get(file.text_of(node.key))
                            .map(|new| (node.key.span(), quote(new))),
                    );
                    splices.extend(self.redirect_family(file, node, &renaming));
                }
            }
            self.files[nth].splice(splices);
        }
        keys.iter()
            .for_each(|(old, new)| self.note_rename(old, new));
        Ok(())
    }

    pub(super) fn note_rename(&mut self, old: &str, new: &str) {
        let earlier = Vec::from_iter(
            self.renames
                .iter()
                .filter(|it| it.1 == old)
                .map(|it| it.0.clone()),
        );
        self.renames.extend(
            earlier
                .into_iter()
                .chain([old.to_owned()])
                .map(|it| (it, new.to_owned())),
        );
    }
}
