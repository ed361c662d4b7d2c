//! Where the parts of a scene lie in its text. A few flat lists, whatever the number of entities.

use std::ops::Range;

use ecs_core::format::{Problem, Raw};

/// A JSON string in the text, quotes included.
#[derive(Clone, Copy)]
pub(crate) struct Text {
    start: u32,
    end: u32,
    /// An index into `Index::unescaped`, or `PLAIN` if the text between the quotes is the value.
    unescaped: u32,
}

impl Text {
    const PLAIN: u32 = u32::MAX;

    pub fn span(self) -> Range<usize> {
        widen(&(self.start..self.end))
    }
}

pub(crate) struct EntityNode {
    pub key: Text,
    pub named: bool,
    pub active: bool,
    pub(super) tags: Range<u32>,
    pub(super) components: Range<u32>,
    pub uncommon: Option<Box<Uncommon>>,
}

/// What few entities have.
#[derive(Default)]
pub(crate) struct Uncommon {
    pub unknown_keys: Vec<(String, Raw)>,
    pub versions: Vec<Version>,
}

impl EntityNode {
    pub fn unknown_keys(&self) -> &[(String, Raw)] {
        self.uncommon
            .as_ref()
            .map_or(&[], |uncommon| &uncommon.unknown_keys)
    }

    pub fn versions(&self) -> &[Version] {
        self.uncommon
            .as_ref()
            .map_or(&[], |uncommon| &uncommon.versions)
    }
}

#[derive(PartialEq)]
pub(crate) struct ComponentNode {
    /// An index into `Index::component_names`.
    pub(super) name: u32,
    pub(super) key: Range<u32>,
    pub(super) value: Range<u32>,
}

impl ComponentNode {
    pub fn name(&self) -> usize {
        self.name as usize
    }

    pub fn key(&self) -> Range<usize> {
        widen(&self.key)
    }

    pub fn value(&self) -> Range<usize> {
        widen(&self.value)
    }
}

/// An entry of `componentVersions`.
pub(crate) struct Version {
    /// An index into `Index::component_names`.
    pub name: usize,
    pub key: Range<usize>,
    pub number: u32,
}

#[derive(Default)]
pub(crate) struct Index {
    pub name: Option<String>,
    pub format_version: Option<u32>,
    pub versions: Vec<Version>,
    /// The top-level keys that a save writes back, `name` among them.
    pub metadata: Vec<(String, Raw)>,
    /// If the file is a save slot, its keys beside `sceneData`.
    pub slot: Vec<(String, Raw)>,
    pub entities: Vec<EntityNode>,
    /// Each spelling of a component's name, once.
    pub component_names: Vec<String>,
    /// Mistakes in the structure, which the load reports together with its own.
    pub problems: Vec<Problem>,
    pub(super) components: Vec<ComponentNode>,
    pub(super) tags: Vec<Text>,
    pub(super) unescaped: Vec<String>,
}

impl Index {
    pub fn components_of(&self, entity: &EntityNode) -> &[ComponentNode] {
        &self.components[widen(&entity.components)]
    }

    pub fn tags_of(&self, entity: &EntityNode) -> &[Text] {
        &self.tags[widen(&entity.tags)]
    }

    /// Records the string at `span`, whose value is `value`.
    pub(super) fn text(&mut self, value: &str, span: Range<usize>) -> Text {
        // Every escape is longer than what it stands for.
        let unescaped = if value.len() + 2 == span.len() {
            Text::PLAIN
        } else {
            self.unescaped.push(value.to_owned());
            self.unescaped.len() as u32 - 1
        };
        let Range { start, end } = narrow(span);
        Text {
            start,
            end,
            unescaped,
        }
    }

    pub(super) fn text_of<'a>(&'a self, text: Text, source: &'a str) -> &'a str {
        match text.unescaped {
            Text::PLAIN => &source[text.start as usize + 1..text.end as usize - 1],
            nth => &self.unescaped[nth as usize],
        }
    }
}

/// Offsets and counts fit, since longer texts are refused before they are indexed.
pub(super) fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
