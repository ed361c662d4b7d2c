//! One component of one entity, ready to be read.

use std::ops::Range;

use ecs_core::reflect::{Patched, Problem, Raw, ValueType};
use ecs_core::scene_support::{PrefabValue, apply_override, is_missing_field};

use super::inherit::InheritedEntry;
use super::migrate::{self, Decode, Migrated, text_at};
use crate::diagnostic::clipped;
use crate::parse::{ComponentNode, Scene};
use crate::prefab::Inherited;

/// It is written in the scene, inherited from a prefab, or both.
pub(crate) struct Entry<'s> {
    pub scene: &'s Scene,
    /// What messages call the entity.
    pub entity: &'s str,
    pub node: Option<&'s ComponentNode>,
    pub inherited: Option<InheritedEntry<'s>>,
    /// Whether the entity's prefab is broken, and may be what was to give the other fields.
    pub may_be_partial: bool,
    /// The type, if this program has one.
    pub known: Option<ValueType>,
    /// The name as typed.
    pub name: &'s str,
    /// `None` in a hand-written file, which is taken as current.
    pub version: Option<u32>,
    /// What takes the place of the text of `node`, after a migration of the whole entity.
    pub migrated: Option<Box<Migrated>>,
}

impl<'s> Entry<'s> {
    /// One that inherits nothing.
    #[inline]
    pub fn written(
        scene: &'s Scene,
        entity: &'s str,
        node: &'s ComponentNode,
        known: Option<ValueType>,
        version: Option<u32>,
    ) -> Self {
        Self {
            scene,
            entity,
            node: Some(node),
            inherited: None,
            may_be_partial: false,
            known,
            name: &scene.index().component_names[node.name()],
            version,
            migrated: None,
        }
    }

    /// The name that a save gives it.
    pub fn name(&self) -> &str {
        match (self.known, &self.migrated) {
            (Some(known), _) => known.name(),
            (None, Some(migrated)) => &migrated.name,
            (None, None) => self.name,
        }
    }

    /// What the file writes, or what a migration has made of that.
    pub fn value_text(&self) -> &str {
        match (&self.migrated, self.node) {
            (Some(migrated), _) => &migrated.text,
            (None, node) => node.map_or("", |node| &self.text(node)[node.value()]),
        }
    }

    /// Where it stands, and its path.
    pub fn place(&self) -> (Range<usize>, String) {
        match (self.node, &self.inherited) {
            (None, Some(inherited)) => inherited.place(),
            (node, _) => (node.map_or(0..0, ComponentNode::key), self.path()),
        }
    }

    pub fn path(&self) -> String {
        format!("{}.{}", clipped(self.entity), clipped(self.name()))
    }

    /// The prefab's value, if there is no override.
    #[inline]
    pub fn unchanged(&self) -> Option<&'s PrefabValue> {
        self.inherited
            .as_ref()
            .filter(|_| self.node.is_none())?
            .value
            .value()
    }

    /// The type and the file's version of it, if that is an older one.
    #[inline]
    pub fn outdated(&self) -> Option<(ValueType, u32)> {
        self.known
            .zip(self.version)
            .filter(|(known, from)| *from < known.version())
    }

    /// The text up to the end of the value. After a speculative scan, this is what refutes a wrong
    /// guess: the value then has no end in it.
    #[inline]
    pub fn text(&self, node: &ComponentNode) -> &'s str {
        &self.scene.source().text()[..node.value().end]
    }

    /// Gives `decode` the value in its current version, and gives what it reports the full path.
    #[inline]
    pub fn read<T>(&self, problems: &mut Vec<Problem>, decode: impl Decode<T>) -> Option<T> {
        let first = problems.len();
        let value = match &self.inherited {
            Some(inherited) => inherited.read(self, problems, decode),
            None => self.read_written(self.node?, problems, decode),
        };
        if self.may_be_partial {
            problems
                .extract_if(first.., |problem| is_missing_field(problem))
                .for_each(drop);
        }
        value
    }

    #[inline]
    fn read_written<T>(
        &self,
        node: &ComponentNode,
        problems: &mut Vec<Problem>,
        decode: impl Decode<T>,
    ) -> Option<T> {
        let (text, first) = (self.text(node), problems.len());
        let value = match (&self.migrated, self.outdated()) {
            (Some(migrated), _) => migrated.read(node, problems, decode),
            (None, Some((known, from))) => migrate::read(known, from, text, node, problems, decode),
            (None, None) => decode(&mut text_at(text, node.value().start), problems),
        };
        if problems.len() > first {
            let path = self.path();
            for problem in &mut problems[first..] {
                problem.prefix_path(&path);
            }
        }
        value
    }

    /// The value as it is written.
    fn raw(&self, problems: &mut Vec<Problem>) -> Option<Raw> {
        self.read(problems, |text, problems| {
            text.reader.raw().map_err(|it| problems.push(it)).ok()
        })
    }

    /// What the file writes, in its current version, and the place of that.
    pub fn current_text(&self, problems: &mut Vec<Problem>) -> Option<(String, Range<usize>)> {
        let node = self.node?;
        if self.outdated().is_some() {
            return Some((self.raw(problems)?.as_str().to_owned(), node.key()));
        }
        Some((self.text(node)[node.value()].to_owned(), node.value()))
    }

    /// Lays what the file writes over `base`.
    #[inline]
    pub fn merge(
        &self,
        base: &Inherited,
        patched: &mut Patched,
        problems: &mut Vec<Problem>,
    ) -> Option<()> {
        let node = self.node?;
        let merged = match self.outdated() {
            Some((known, from)) => {
                let message = format!(
                    "an override cannot be migrated from version {from} to {}",
                    known.version()
                );
                let help =
                    "a migration needs the whole value; write the override in the current form";
                Err(Problem::error(node.key(), message).with_help(help.to_owned()))
            }
            None => {
                let given = (self.text(node), node.value().start);
                apply_override(given, base.shape(), &base.json, patched)
            }
        };
        merged
            .map_err(|problem| problems.push(problem.with_path(self.path())))
            .ok()
    }
}
